import json
import os
import re
import shlex
import signal
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest

from microgpt_tui.figures.drawing import FIGURES
from tests.support import CLEAN, COMMAND, FIXTURES, ODD_DATA, command, process, refusal


def test_train_prints_the_originals_text():
    expected = json.loads((FIXTURES / "us-names-2024.json").read_text())
    result = process("train")
    assert result.stdout.splitlines() == [
        "num docs: 31904",
        "vocab size: 27",
        "num params: 4192",
        *(f"step {step:4d} / 1000 | loss {loss:.4f}" for step, loss in enumerate(expected["losses"], start=1)),
        "",
        "--- inference (new, hallucinated names) ---",
        *(f"sample {i:2d}: {text}" for i, text in enumerate(expected["samples"], start=1)),
    ]
    assert result.stderr.startswith("names: 31,904 documents; 2,679 duplicates; 839 held out; lengths 2 to 15")


def test_input_txt_is_used_if_it_is_there():
    Path("input.txt").write_text(CLEAN, encoding="utf-8")
    result = command("train", "--steps", 1)
    assert result.stdout.startswith("num docs: 8\n") and result.stderr.startswith("input.txt:")


def test_head_ends_it_quietly():
    script = f"set -o pipefail; {shlex.join(COMMAND)} train --steps 5000000 | head -n 1"
    result = subprocess.run(["bash", "-c", script], capture_output=True, text=True, timeout=60)
    assert (result.returncode, result.stdout, len(result.stderr.splitlines())) == (0, "num docs: 31904\n", 1)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("train --steps 0", "--steps"),
        ("train --lr nan", "--lr"),
        ("train --nope", "--nope"),
        ("--pace fast", "--pace"),
        ("--pace 3 train", "--pace"),
        ("--n-head 5", "does not divide"),
        ("train --data nothing.txt", "nothing.txt: no such file"),
        ("train --data /dev/zero", "over the limit of 100 MB"),
        ("train --holdout 40000", "nothing to train on"),
        ("train --save no/folder/x", "cannot write"),
        ("train --save notes.txt", "not a checkpoint"),
        ("train --log notes.txt", "not a log"),
        ("train --resume", "no saved run"),
        ("sample notes.txt", "not a checkpoint"),
        ("figures notes.txt", "cannot write"),
        ("--tour notes.txt", "notes.txt"),
        ("", "microgpt-tui train"),
    ],
)
def test_a_mistake_gets_one_line_that_names_it(arguments, cause):
    Path("notes.txt").write_text("precious")
    assert cause in refusal(*arguments.split())
    assert Path("notes.txt").read_text() == "precious"


@pytest.mark.parametrize(
    ("flags", "when"), [("--lr 100", "at step 2"), ("--steps 1 --lr 1000000", "with the last step")]
)
def test_a_diverging_loss_is_an_error(flags, when):
    result = command("train", *flags.split())
    assert result.returncode == 1 and f"diverged {when}" in result.stderr and "sample" not in result.stdout


@pytest.mark.parametrize(("stop", "save"), [(signal.SIGINT, ["run.st"]), (signal.SIGTERM, [])])
def test_an_interrupted_run_is_saved_and_resumes_as_if_never_stopped(stop, save):
    flags = ["train", "--steps", "30000"]
    with subprocess.Popen(
        [*COMMAND, *flags, *(f"--save={p}" for p in save)], stdout=subprocess.PIPE, text=True
    ) as process:
        before = "".join(process.stdout.readline() for _ in range(10))
        process.send_signal(stop)
        before += process.stdout.read()
    assert process.returncode == 128 + stop and "sample" not in before
    after = command("train", "--resume", *save, "--log", "resumed.jsonl").stdout
    assert before + after.split("\n", 3)[3] == command(*flags, "--log", "whole.jsonl").stdout
    assert Path("resumed.jsonl").read_text() == Path("whole.jsonl").read_text()


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_a_log_on_a_full_disk_is_named_and_the_run_is_kept():
    result = command("train", "--log", "/dev/full")
    assert result.returncode == 1 and "cannot write /dev/full: No space left" in result.stderr
    assert "sample 20: jalie" in command("train", "--resume").stdout


def test_the_log_has_a_line_for_each_step():
    command("train", "--steps", 200, "--log", "log.jsonl")
    rows = [json.loads(line) for line in Path("log.jsonl").read_text().splitlines()]
    assert [row["step"] for row in rows] == list(range(1, 201))
    assert (rows[0]["loss"], rows[0]["lr"], rows[100]["lr"]) == (pytest.approx(3.3807970948), 0.01, 0.005)
    assert 2 < rows[-1]["held_out_loss"] < 3 and rows[-2]["held_out_loss"] is None


def test_sample_obeys_its_flags(trained):
    command("train", "--save", "run.st")

    def sample(*flags):
        return command("sample", "run.st", *flags).stdout.splitlines()

    many = sample("--count", 300)
    assert len(many) == 300 and sample() == many[:20] != sample("--seed", 1)
    assert sample("--top-k", 1) == sample("--top-p", 0.01) == sample("--temperature", 0, "--count", 1) * 20
    assert {text[:2] for text in sample("--prefix", "zo")} == {"zo"}
    new = sample("--new-only", "--count", 300)
    assert len(set(new) - set(trained.setup.corpus.texts)) == 300 > len(set(many) - set(trained.setup.corpus.texts))
    assert "never seen" in refusal("sample", "run.st", "--prefix", "Zo")
    assert "higher --temperature" in refusal("sample", "run.st", "--new-only", "--temperature", 0)


def test_printed_samples_hold_no_control_characters():
    Path("input.txt").write_text(ODD_DATA["coloured log"], encoding="utf-8")
    result = command("train")
    assert "␛[31mfail" in result.stdout and not re.search("[\x1b\x07\x9b]", result.stdout + result.stderr)


def test_piped_samples_are_utf_8_in_any_locale():
    Path("input.txt").write_text("さくら", encoding="utf-8")
    assert "sample 20: さくら" in process("train", env=os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0"}).stdout


def test_figures_keep_users_text_as_text():
    Path("input.txt").write_text("$x_1$\n<svg>&\nさくら\n\x1b[2J", encoding="utf-8")
    assert command("figures", "out").stdout.split() == [f"out/{name}.svg" for name in FIGURES]
    texts = ["".join(ElementTree.parse(f"out/{name}.svg").getroot().itertext()) for name in FIGURES]
    assert "step 1,000: " in texts[0] and "step 501, std" in texts[2] and "step 101" in texts[3]
    drawn = command("figures", "hot", "--temperature", 2, "--steps", 100)
    together = texts[1] + "".join(ElementTree.parse("hot/02_generated_names.svg").getroot().itertext())
    assert drawn.returncode == 0 and all(text in together for text in ("● $x_1$", "● <svg>&", "● さくら"))


@pytest.mark.parametrize(("kind", "start"), [("png", b"\x89PNG"), ("pdf", b"%PDF")])
def test_figures_from_a_checkpoint_in_other_formats(kind, start):
    result = command("figures", "out", "--resume", FIXTURES / "version-1.safetensors", "--format", kind)
    assert re.fullmatch(r"saved to .*\nits id is \w+\n", result.stderr)
    assert [path.read_bytes()[:4] for path in Path("out").iterdir()] == [start] * 6


def test_datasets_and_version():
    listed = [line.split()[0] for line in command("datasets").stdout.splitlines()]
    assert listed == ["names", "japanese-names", "makemore", "shakespeare", "reverse", "sort", "addition", "modular"]
    assert re.fullmatch(r"microgpt-tui \d+\.\d+\.\d+\n", command("--version").stdout)


def imported(code):
    result = subprocess.run([sys.executable, "-X", "importtime", *code], capture_output=True, text=True, check=True)
    return set(re.findall(r"\| +([\w.]+)\n", result.stderr))


def test_help_loads_nothing_heavy_and_the_first_frame_needs_no_numba():
    assert not imported(["-m", "microgpt_tui", "--help"]) & {"numba", "textual", "numpy"}
    modules = imported(["-c", "import microgpt_tui.commands.dashboard, microgpt_tui.ui.app"])
    assert "textual" in modules and not modules & {"numba", "matplotlib", "textual.drivers.linux_driver"}
