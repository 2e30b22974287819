import csv
import os
import re
import shlex
import signal
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import pytest

from microgpt_tui import folders
from microgpt_tui.charts import results_table
from microgpt_tui.experiments.experiment import Experiment
from microgpt_tui.experiments.results import Outcome, Results, Row
from microgpt_tui.training.history import Evaluation
from tests.model.edits import edited, saved
from tests.support import CLEAN, COMMAND, command, plan_of, process, refusal
from tests.terminal.emulator import Terminal

SHORT = "--steps", 100


def rows_of(path):
    return list(csv.DictReader(Path(path).read_text(encoding="utf-8").splitlines()))


def test_it_runs_every_combination_and_any_run_can_be_repeated_alone():
    result = command("compare", *SHORT, "--lr", 0.01, 0.02, "--model", "original", "no-mlp", "--csv", "a.csv")
    lines = result.stdout.splitlines()
    labels = [re.split(r"\s\s", line)[0] for line in lines[1:5]]
    assert labels == ["original, lr 0.01", "no-mlp, lr 0.01", "original, lr 0.02", "no-mlp, lr 0.02"]
    rows = rows_of("a.csv")
    assert [row["seed"] for row in rows] == ["42", "43", "44", "45", "46"] * 4
    alone = command(*shlex.split(lines[-1])[1:])
    assert f"held-out loss {float(rows[-1]['held_out_loss']):.4f}" in alone.stderr
    assert f"held-out loss {float(rows[0]['held_out_loss']):.4f}" in command("train", *SHORT).stderr
    assert not list(folders.state().rglob("*.safetensors"))


@pytest.mark.skipif(not hasattr(os, "sched_setaffinity"), reason="needs Linux")
def test_one_core_and_curves_give_the_same_table():
    flags = "compare", "--steps", 30, "--batch-size", 1, 64, "--seeds", 3
    one_core = {min(os.sched_getaffinity(0))}
    alone = process(*flags, "--csv", "a.csv", preexec_fn=lambda: os.sched_setaffinity(0, one_core))
    assert alone.stdout == command(*flags, "--csv", "b.csv", "--figure", "b.svg").stdout
    assert rows_of("a.csv") == rows_of("b.csv") != []


def test_diverged_runs_and_too_few_seeds_give_no_verdict():
    result = command("compare", *SHORT, "--lr", 0.01, 1000, "--seeds", 3, "--csv", "a.csv", "--figure", "a.png")
    assert result.returncode == 0 and re.search(r"lr 1000 .* 3 of 3 diverged +none: diverged", result.stdout)
    assert [(row["held_out_loss"], row["diverged_at"] != "") for row in rows_of("a.csv")[3:]] == [("", True)] * 3
    assert "none: diverged" in command("compare", *SHORT, "--lr", 1000, 0.01).stdout.splitlines()[2]
    assert "none: under 3 seeds" in command("compare", *SHORT, "--lr", 0.01, 0.02, "--seeds", 2).stdout


@pytest.mark.parametrize("n_seeds", [1, 2, 3])
def test_the_notes_describe_only_what_the_table_holds(n_seeds):
    results = Experiment([plan_of(steps=5), plan_of(steps=9)], n_seeds).run(lambda: False, lambda _: None)
    table = "".join(results_table.lines_of(results_table.columns_of(results)))
    notes = " ".join(results_table.notes_of(results))
    assert ("±" in notes) == ("±" in table) == (n_seeds > 1)
    assert ("interval" in notes) == ("[" in table) == (n_seeds > 2) != ("need at least 3 seeds" in notes)


@pytest.mark.parametrize(("order", "expected"), [(1, "+93.3% [+64.6%, +100.0%]"), (-1, "-93.3% [-100.0%, -64.6%]")])
def test_an_interval_of_accuracy_stays_within_what_is_possible(order, expected):
    def row(accuracies):
        outcomes = {seed: Outcome((Evaluation(1, 1.0, each),), None) for seed, each in enumerate(accuracies)}
        return Row("run", None, 1, outcomes)

    rows = row([0, 0, 0]), row([1, 1, 0.8])
    results = Results(rows[::order], range(3), "cases", is_task=True)
    assert expected in results_table.lines_of(results_table.columns_of(results))[2]


def test_names_stay_text_in_the_files():
    name = saved(edited(("unit.relu()", "unit.tanh()")), "=$x$<b>\x1b.py")
    result = command("compare", *SHORT, "--model", "original", name, "--csv", "a.csv", "--figure", "a.svg")
    assert "\x1b" not in result.stdout and rows_of("a.csv")[-1]["model"] == "'=$x$<b>␛.py"
    text = "".join(ElementTree.parse("a.svg").getroot().itertext())
    assert "=$x$<b>␛.py: 2." in text and "5 seeds" in text and "held-out loss" in text


def test_on_a_narrow_terminal_the_table_is_cut_in_two_and_not_wrapped():
    with Terminal("compare", "--data", "reverse", "--model", "original", "no-position", size=(80, 24)) as terminal:
        terminal.wait(r"(?ms)^no-position +3,456 +1\.9.*^no-position +0\.0% .*\]  worse *$")


def test_an_interrupted_comparison_gives_what_is_finished():
    arguments = [*COMMAND, "compare", "--seeds", "400", "--lr", "0.01", "0.02", "--csv", "a.csv"]
    with subprocess.Popen(arguments, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        assert "of 800 runs" in process.stderr.readline()
        process.send_signal(signal.SIGINT)
        table, notes = process.communicate(timeout=60)
    count = int(re.search(r"stopped after (\d+) of 800", notes)[1])
    assert process.returncode == 130 and len(rows_of("a.csv")) == count < 800
    assert sum(map(int, re.findall(r"4,192  (\d+) ", table))) == count


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--holdout", 10, 20], "--holdout takes one value"),
        (["--block-size", 8, 16], "--block-size takes one value"),
        (["--steps", *range(1, 51), "--warmup", *range(50)], "12,500 runs"),
        (["--seeds", 10**6], "1,000,000 runs"),
        (["--n-head", 4, 5], "does not divide"),
        (["--data", "few.txt"], "fewer than 100 documents"),
        (["--csv", "few.txt"], "would replace few.txt"),
        (["--figure", "few.txt"], "must end in"),
    ],
)
def test_refusals(flags, message):
    Path("few.txt").write_text(CLEAN, encoding="utf-8")
    assert message in refusal("compare", *flags)
    assert Path("few.txt").read_text(encoding="utf-8") == CLEAN
