"""The lab sheet's commands give the answers that it states."""

import csv
import math
import re
import shlex
import statistics
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

import pytest

from tests.support import ROOT, command

SHEET = (ROOT / "docs" / "lab.md").read_text(encoding="utf-8")
QUESTIONS = dict(enumerate(re.findall(r"```shell\n(.*?)```", SHEET, re.S), start=1))


class Row(NamedTuple):
    line: str
    runs: list[dict[str, str]]

    def mean(self, column="held_out_loss"):
        return statistics.fmean(float(run[column]) for run in self.runs)


def answer(number, which=0):
    words = shlex.split(QUESTIONS[number].splitlines()[which])[1:]
    lines = command(*words, "--csv", "runs.csv").stdout.splitlines()[1:]
    runs = defaultdict(list)
    for run in csv.DictReader(Path("runs.csv").read_text(encoding="utf-8").splitlines()):
        runs[run["settings"]].append(run)
    return [Row(line, own) for line, own in zip(lines, runs.values())]


def test_earlier_letters():
    original, bigram, no_attention = answer(1)
    assert bigram.line.endswith("worse") and bigram.mean() - original.mean() == pytest.approx(0.15, abs=0.01)
    assert no_attention.mean() - original.mean() < 0.02


def test_reversing():
    original, no_position, no_attention, no_mlp = (row.mean("held_out_accuracy") for row in answer(2))
    assert max(no_position, no_attention) < 0.01 and min(original, no_mlp) > 0.99


def test_residual_connections():
    original, without = answer(3)
    assert without.line.endswith("worse") and without.mean() > original.mean() + 0.2
    assert without.mean() > answer(1)[1].mean()


def test_the_nonlinearity():
    relu, gelu = answer(4)
    interval = re.search(r"\[(\S+), (\S+)\]  unclear$", gelu.line).groups()
    assert max(abs(float(end)) for end in interval) < 0.005
    assert statistics.stdev(float(run["held_out_loss"]) for run in relu.runs) > 0.005


def test_the_rate():
    _, lower, higher, wild = answer(5)
    assert lower.line.endswith("worse") and higher.line.endswith("worse") and "5 of 5 diverged" in wild.line


def test_the_first_weights():
    _, zeros, large = answer(6)
    assert zeros.mean() == pytest.approx(math.log(27)) and large.mean() > zeros.mean()


def test_more_training():
    assert answer(7)[1].line.endswith("better") and answer(7, which=1)[1].line.endswith("worse")


@pytest.mark.slow
def test_grokking():
    with_decay, without = answer(8)
    assert min(with_decay.mean("accuracy"), without.mean("accuracy")) > 0.99
    assert with_decay.mean("held_out_accuracy") > 0.8 and without.mean("held_out_accuracy") < 0.15
