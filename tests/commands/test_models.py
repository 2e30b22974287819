import json
import re
import shlex
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import pytest

from microgpt_tui import folders
from microgpt_tui.model.model import Model
from microgpt_tui.model.variants import VARIANTS
from microgpt_tui.plan import Plan
from microgpt_tui.storage import checkpoint, saves
from microgpt_tui.storage.autosave import Autosave
from microgpt_tui.storage.checkpoint import Checkpoint
from tests.model.edits import RNN, UNUSUAL, USUAL, edited, saved
from tests.support import FIXTURES, command, plan_of, refusal
from tests.training.test_run import same_state

LEAVES_A_MARK = "\nopen('ran', 'w').close()\n"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_printed_model_trains_to_the_built_in_ones_numbers_however_it_was_saved(encoding):
    source = command("model").stdout
    assert set(re.findall(r"^from (\S+)", source, re.M)) == {
        "collections",
        "collections.abc",
        "itertools",
        "microgpt_tui.api",
    }
    Path("my_gpt.py").write_text(source, encoding=encoding, newline="\r\n")
    assert command("train", "--model", "my_gpt.py").stdout == command("train").stdout


def test_the_variants_are_listed_and_printed():
    assert [line.split()[0] for line in command("model", "--list").stdout.splitlines()] == list(VARIANTS)
    by_file = command("train", "--model", saved(command("model", "bigram").stdout))
    assert by_file.stdout == command("train", "--model", "bigram").stdout and "num params: 864" in by_file.stdout


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("model nope", "not one of original, no-position"),
        ("train --model nope", "no such file, and not one of original"),
        ("train --model .", "no such file"),
        (f"train --model {FIXTURES}/version-1.safetensors", "not a model's source"),
        ("train --model broken.py", "broken.py, line 1: SyntaxError"),
        ("figures out --model broken.py", "broken.py, line 1"),
        ("train --model http://ann:secret@127.0.0.1/m.py?key=secret", "no such file"),
        ("train --optimizer lion", "adam, sgd"),
    ],
)
def test_a_mistake_gets_one_line(arguments, cause):
    saved("def", "broken.py")
    message = refusal(*arguments.split())
    assert cause in message and "secret" not in message


def test_what_a_model_prints_goes_to_stderr_as_text():
    result = command("train", "--steps", 1, "--model", saved(edited(append="\nprint('\\x1b[2Jhello')\n")))
    assert "my_gpt.py printed: ␛[2Jhello" in result.stderr and "hello" not in result.stdout


def test_a_file_in_the_current_folder_is_not_imported_in_place_of_a_library():
    saved(LEAVES_A_MARK, "faulthandler.py")
    saved(LEAVES_A_MARK, "pickle.py")
    program = shutil.which("microgpt-tui", path=Path(sys.executable).parent)
    subprocess.run([program, "train", "--steps", "1", "--model", saved(edited())], check=True, capture_output=True)
    assert not Path("ran").exists()


@pytest.mark.parametrize("choices", [{"model": "no-mlp"}, {"optimizer": "sgd", "weight_decay": 0.1, "warmup": 70}, {}])
def test_a_checkpoint_resumes_bit_for_bit(choices):
    given = {} if choices else {"model": saved(USUAL["LayerNorm"])}
    run = plan_of(steps=100, init_std=0.05, **choices, **given).start().fork(20, {"weight_decay": 0.2})
    Checkpoint.of(run.seek(50)).write(Path("run"))
    resumed = Plan.resume(Path("run"), given).start()
    assert same_state(resumed.seek(100).state, run.seek(100).state)
    assert same_state(resumed.seek(30).state, run.seek(30).state)


def test_code_never_runs_out_of_a_checkpoint():
    source = USUAL["a gated MLP"] + LEAVES_A_MARK
    expected = command("train", "--model", saved(source), "--save", "run").stdout.splitlines()[-1]
    Path("ran").unlink()
    in_state_folder = saves.private_folder("runs") / "run-planted.safetensors"
    shutil.copy("run", in_state_folder)
    for path in ("run", in_state_folder):
        for arguments in (["sample"], ["train", "--resume"], ["figures", "out", "--resume"], ["--resume"]):
            message = refusal(*arguments, path)
            assert "--model FILE" in message and f"microgpt-tui model {path}" in message
    assert command("model", "run").stdout == source and not Path("ran").exists()
    assert len(command("sample", "run", "--model", "my_gpt.py").stdout.split()) == 20
    commented = saved(source + "# a note\n", "other.py")
    assert command("train", "--resume", "run", "--model", commented).stdout.splitlines()[-1] == expected
    for other in ("original", saved(source.replace("g.sigmoid()", "g.tanh()"), "other.py")):
        assert "another model" in refusal("sample", "run", "--model", other)
        assert "another model" in refusal("train", "--resume", "run", "--model", other)


def test_a_checkpoint_that_claims_a_built_in_name_runs_the_built_in_model(trained):
    replace(Checkpoint.of(trained.newest), model_source=LEAVES_A_MARK + "\x1b[2J\u202e").write(Path("run"))
    assert command("sample", "run").returncode == 0 and not Path("ran").exists()
    assert not re.search("[\x1b\u202e]", command("model", "run").stdout)


def test_ones_own_autosave_resumes_after_its_file_has_changed():
    run = plan_of(model=saved(RNN)).start()
    path = Autosave(run.newest).save(run.seek(400)).path
    saved(LEAVES_A_MARK)
    resumed = Plan.resume(saves.newest(), {}).start()
    assert same_state(resumed.seek(1000).state, run.seek(1000).state) and not Path("ran").exists()
    assert Autosave(resumed.newest).save(resumed.newest).path == path
    assert command("sample", path).returncode == 0
    [copy] = (folders.state() / "models").iterdir()
    assert copy.stat().st_mode & 0o077 == 0
    copy.write_text(LEAVES_A_MARK)
    assert "--model FILE" in refusal("train", "--resume") and not Path("ran").exists()


def test_the_hint_for_a_saved_file_names_its_model():
    result = command("train", "--model", saved(RNN, "my rnn.py"), "--lr", 1e5, "--save", "run")
    flags = shlex.split(re.search("with: microgpt-tui (.*)", result.stderr)[1])
    assert flags == ["--resume", "run", "--model", str(Path("my rnn.py").absolute())]


def test_a_version_1_file_is_of_the_original():
    old = FIXTURES / "version-1.safetensors"
    assert command("model", old).stdout == command("model").stdout
    assert command("sample", old, "--model", saved(edited())).stdout == command("sample", old).stdout != ""
    assert checkpoint.read(old).settings.optimizer == "adam"


def test_the_log_has_the_rate_of_the_warm_up():
    command("train", "--steps", 10, "--warmup", 4, "--log", "log")
    rates = [json.loads(line)["lr"] for line in Path("log").read_text().splitlines()]
    assert rates[:5] == pytest.approx([0.0025, 0.0045, 0.006, 0.007, 0.006])


def test_figures_say_what_a_model_lacks():
    assert command("figures", "out", "--model", saved(RNN, "<rnn>.py"), "--steps", 50).returncode == 0
    texts = {path.name[:2]: "".join(ElementTree.parse(path).getroot().itertext()) for path in Path("out").iterdir()}
    assert "names (<rnn>.py)" in texts["01"] and "no attention" in texts["04"] and "no attention" in texts["05"]


def test_sample_passes_on_what_the_model_printed():
    command("train", "--steps", "5", "--model", saved(edited(append="print('hello')")), "--save", "run.st")
    assert command("sample", "run.st", "--model", "my_gpt.py").stderr == "my_gpt.py printed: hello\n"


CAPPED = edited(("unit.relu()", "unit.relu() - (unit - 2).relu()"))


@pytest.mark.parametrize("saved_by", ["the original", "a file", "release 0.2.0"])
def test_a_model_that_differs_only_at_trained_weights_is_refused(saved_by):
    path = FIXTURES / "version-2.safetensors" if saved_by == "release 0.2.0" else "run"
    if path == "run":
        model = "original" if saved_by == "the original" else saved(edited())
        Checkpoint.of(plan_of(model=model).start().seek(1000)).write(Path(path))
    assert checkpoint.read(Path(path)).fingerprint.matches(Model("capped.py", CAPPED))
    assert "another model than capped.py" in refusal("sample", path, "--model", saved(CAPPED, "capped.py"))
    assert "another model than capped.py" in refusal("train", "--resume", path, "--model", "capped.py")
    assert command("sample", path, "--model", saved(UNUSUAL["the original's sums"])).returncode == 0


def test_a_run_of_release_0_2_keeps_its_fixed_draws_and_a_new_one_has_noise():
    old = FIXTURES / "version-2-dropout.safetensors"
    model = saved(checkpoint.read(old).model_source)
    assert command("sample", old, "--model", model, "--count", 4).stdout.split() == ["zida", "vea", "gejer", "kaana"]
    trained_on = command("train", "--resume", old, "--model", model, "--steps", 80, "--save", "on")
    assert "held-out loss 2.6370" in trained_on.stderr
    assert command("sample", "on", "--model", model).returncode == 0
    fixed = checkpoint.read(old).losses
    assert plan_of(model=model, n_embd=4, n_head=1, steps=60).start().seek(60).history.losses[0] != fixed[0]
