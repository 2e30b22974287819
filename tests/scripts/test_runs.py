"""`--model` with a script of our own. What the script prints when Python runs it is the truth to compare with."""

import json
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from microgpt_tui.experiments.experiment import Experiment
from microgpt_tui.plan import Plan
from microgpt_tui.storage import checkpoint, saves
from tests.support import command, refusal

from .edited import HUNDREDS, script

STEPS = 25
MATCHES = "the first 2 steps match the script's own execution"
UPDATE = "            weight.data -= 0.7 * weight.grad\n"
LOOP = "    for step in range(STEPS):\n"
DOCUMENT = "{WORDS[step % len(WORDS)]}"
LEAKY_RESULT = "Scalar(slope * self.data, [(self, slope)])"
NOISY = "    return times(net", "    state = [x * (random.random() > 0.2) for x in state]\n    return times(net"
EDITS = {
    "as it is": [],
    "a wrong slope": [("[(self, slope)]", "[(self, 1.0)]")],
    "math on data": [(LEAKY_RESULT, "Scalar(math.tanh(self.data), [(self, 1 - math.tanh(self.data) ** 2)])")],
    "a falling rate": [("0.7 * weight.grad", "0.7 / (1 + step) * weight.grad")],
    "momentum": [
        (LOOP, "    speeds = [0.0] * len(weights)\n" + LOOP),
        ("for weight in weights:", "for i, weight in enumerate(weights):"),
        (UPDATE, "            speeds[i] = 0.8 * speeds[i] + weight.grad\n            weight.data -= 0.1 * speeds[i]\n"),
    ],
    "random documents": [(DOCUMENT, "{random.choice(WORDS)}")],
    "a frozen matrix": [("for rows in net.values() for", 'for name, rows in net.items() if name != "key" for')],
    "a plain list of biases": [
        ("    weights = [", '    net["bias"] = [Scalar(0.1) for _ in LETTERS]\n    weights = net["bias"] + ['),
        ("in net.values() for", "in list(net.values())[:-1] for"),
        (
            'return times(net["output"], state)',
            'return [a + b for a, b in zip(times(net["output"], state), net["bias"])]',
        ),
    ],
    "cut documents": [("CONTEXT = 8", "CONTEXT = 4"), ("range(len(codes) - 1)", "range(min(CONTEXT, len(codes) - 1))")],
}


def own_losses(name, steps=STEPS):
    printed = subprocess.run([sys.executable, name, str(steps)], capture_output=True, text=True, check=True).stdout
    return [float(line.split()[1]) for line in printed.splitlines()]


def trained(name, *flags, steps=STEPS):
    result = command("train", "--quiet", "--model", name, "--log", "log.jsonl", *flags, "--", steps)
    assert result.returncode == 0, result.stderr
    lines = Path("log.jsonl").read_text(encoding="utf-8").splitlines()
    Path("log.jsonl").unlink()
    return [json.loads(line)["loss"] for line in lines], result.stderr


@pytest.mark.parametrize("name", EDITS)
def test_every_loss_is_the_one_that_the_script_prints(name):
    losses, notes = trained(script(*EDITS[name]))
    np.testing.assert_allclose(losses, own_losses("gpt.py"), rtol=1e-8)
    assert MATCHES in notes
    assert ("see microgpt-tui check" in notes) == (name == "a wrong slope")


def test_another_seed_gives_the_run_of_the_script_with_that_seed():
    losses, _ = trained(script(), "--seed", 8)
    np.testing.assert_allclose(losses, own_losses(script(("seed(3)", "seed(8)"))), rtol=1e-8)


def test_another_rate_gives_the_run_of_the_script_with_that_rate():
    losses, _ = trained(script(), "--lr", 0.2)
    np.testing.assert_allclose(losses, own_losses(script(("0.7 *", "0.2 *"))), rtol=1e-8)


@pytest.mark.parametrize(
    ("edits", "why"),
    [
        ([("(1 / len(surprises))", "0.1")], "not the script's own run: at step 1 its loss is"),
        ([("            weight.grad = 0.0\n", "")], "not the script's own run"),
        ([NOISY], "were not compared with the script's own"),
    ],
)
def test_a_run_that_is_not_known_to_be_the_scripts_says_so(edits, why):
    _, notes = trained(script(*edits))
    assert why in notes and MATCHES not in notes
    assert Plan.new({"model": "gpt.py"}).model.title == "≈ gpt.py"


def test_held_out_are_documents_that_no_step_reads():
    assert "nothing is held out" in trained(script())[1]
    plan = Plan.new({"model": script(HUNDREDS, ("else 500", "else 100"))})
    words = [a + b + c for a in "hot" for b in "hotswn" for c in "aeotswnr"]
    assert plan.start().setup.corpus.held_out_texts == words[-14:]


@pytest.mark.parametrize("flags", [("--n-embd", 32), ("--data", "names"), ("--optimizer", "sgd"), ("--prose",)])
def test_a_flag_that_cannot_override_the_script_says_to_edit_it(flags):
    assert f"gpt.py decides {flags[0]} itself, so edit the script" in refusal("train", "--model", script(), *flags)


def test_a_mistake_has_its_line_and_the_scripts_files_stay_as_they_were():
    assert "gpt.py, line 8: NameError" in refusal("train", "--model", script(("CONTEXT = 8", "CONTEXT = eight")))
    Path("notes.txt").write_text("mine")
    trained(script((LOOP, '    open("notes.txt", "w").write("gone")\n' + LOOP)))
    assert Path("notes.txt").read_text() == "mine"


def test_a_checkpoint_needs_the_script_and_an_autosave_does_not():
    trained(script(), "--save", "whole")
    assert "--model" in refusal("sample", "whole")
    assert len(command("sample", "whole", "--model", "gpt.py", "--count", 3).stdout.splitlines()) == 3
    assert command("train", "--resume", "whole", "--model", "gpt.py", "--steps", 30, "--", STEPS).returncode == 0
    Path("gpt.py").write_text("raise SystemExit('it was run')")
    result = command("train", "--resume", "--steps", 40)
    assert result.returncode == 0, result.stderr
    assert checkpoint.read(saves.newest()).step == 40
    assert "--from cannot" in refusal("train", "--from", "whole", "--model", script())


def test_a_checkpoint_refuses_a_script_that_computes_something_else():
    trained(script(), "--save", "whole")
    assert "gpt.py" in refusal("sample", "whole", "--model", script(("else 0.1", "else 0.2")))


def test_compared_runs_share_held_out_documents_that_none_trains_on():
    shuffled = "random.seed(3)", "random.seed(3)\nrandom.shuffle(WORDS)"
    plans = [Plan.new({"model": script(HUNDREDS, shuffled)}), Plan.new({"model": script(HUNDREDS, name="b.py")})]
    plans.append(Plan.new({"block_size": 8}, plans[0].text))
    starts = [job.start for job in Experiment(plans, n_seeds=2)._jobs()]
    corpora = [start.setup.corpus for start in starts]
    assert len({tuple(corpus.held_out_texts) for corpus in corpora}) == 1 and corpora[0].held_out_texts
    assert all(set(corpus.texts[: corpus.n_train]).isdisjoint(corpus.held_out_texts) for corpus in corpora)
    assert corpora[0].texts != corpora[3].texts and corpora[1].texts == corpora[4].texts
    assert not np.array_equal(starts[1].state.weights, starts[4].state.weights)


def test_compare_takes_scripts_and_models_on_the_same_documents_only():
    first = script(HUNDREDS)
    result = command("compare", "--model", first, "original", "--seeds", 2, "--steps", 50)
    assert len(re.findall(r"^(gpt.py|original)", result.stdout, re.MULTILINE)) == 2, result.stderr
    assert "taken out of each script's order" in result.stderr
    assert "b.py reads other documents" in refusal("compare", "--model", first, script(name="b.py"))


@pytest.mark.slow
def test_the_original_prints_what_the_built_in_model_does(original_script):
    result = command("train", "--model", original_script)
    assert MATCHES in result.stderr
    assert result.stdout == command("train", "--data", "input.txt").stdout
