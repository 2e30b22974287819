import json
import random
from pathlib import Path
from xml.etree import ElementTree

import pytest

from microgpt_tui.data.tasks import TASKS, mirrored
from microgpt_tui.errors import UserError
from microgpt_tui.probes import grading
from microgpt_tui.probes.samples import samples
from tests.support import command, plan_of


def repeats(separator):
    """Questions and answers of several lengths."""
    rng = random.Random(0)
    words = sorted({"".join(rng.choices("abcdef", k=rng.randint(1, 5))) for _ in range(900)})
    return "\n".join(f"{word}{separator}{word[-1] * (1 + len(word) % 3)}" for word in words)


@pytest.mark.parametrize("separator", ["=", " -> ", "\t"])
def test_the_accuracy_is_that_of_greedy_answers(separator):
    snapshot = plan_of(repeats(separator), answer_after=separator, steps=400).start().seek(400)
    corpus = snapshot.setup.corpus

    def share(texts):
        prefixes = [text[: text.index(separator) + len(separator)] for text in texts]
        written = [samples(snapshot, grading.GREEDY, 1, prefix=prefix).items[0].text for prefix in prefixes]
        return sum(ours == theirs for ours, theirs in zip(written, texts)) / len(texts)

    last = snapshot.history.evaluations[-1]
    assert 0 < last.accuracy == share(corpus.held_out_texts) < 1
    assert last.trained_accuracy == share(corpus.texts[: corpus.n_train])


def test_samples_are_judged_only_where_the_answer_is_known():
    task = plan_of("a=1\na=2\nb=3=4\n", answer_after="=").start().setup.corpus.task
    assert [task.is_right(text) for text in ("a=2", "b=3=4", "a=3", "b=3", "a", "c=1")] == [
        True,
        True,
        False,
        False,
        False,
        None,
    ]


@pytest.mark.parametrize(
    ("content", "message"),
    [("a=1\nquestion,answer\n", "1 of the lines.*question,answer"), ("a" * 200 + "=b", "--block-size 203")],
)
def test_lines_that_are_no_cases_are_refused(content, message):
    with pytest.raises(UserError, match=message):
        plan_of(content, answer_after="=")


def test_the_log_and_the_figures_have_the_accuracy():
    Path("task.txt").write_text(repeats("="))
    flags = "--data", "task.txt", "--answer-after", "=", "--steps", 400
    result = command("train", *flags, "--log", "log", "--save", "run")
    lines = [json.loads(line) for line in Path("log").read_text().splitlines()]
    assert f"accuracy {lines[-1]['held_out_accuracy']:.1%}" in result.stderr
    assert lines[-2]["accuracy"] is None and 0 < lines[-1]["accuracy"] != lines[-1]["held_out_accuracy"]
    command("figures", "out", "--resume", "run")
    assert "held-out cases" in Path("out/07_accuracy.svg").read_text(encoding="utf-8")


@pytest.mark.parametrize("choices", [{}, {"seed": 1}, {"seed": 1, "split_seed": 2, "holdout": 100}])
def test_modular_sums_are_held_out_with_their_mirrors(choices):
    plan = plan_of(data="modular", n_embd=8, **choices)
    held_out = set(plan.start().setup.corpus.held_out_texts)
    assert held_out == set(map(mirrored, held_out)) and 0 <= plan.settings.holdout - len(held_out) <= 1


def test_the_logarithmic_axis_of_the_figure_has_plain_numbers():
    command("figures", "out", "--data", "modular", "--n-embd", 8, "--batch-size", 1, "--steps", 1000)
    assert "1,000" in ElementTree.parse("out/07_accuracy.svg").getroot().itertext()


def test_modular_sums_are_right():
    numbers = {tuple(int(symbol, 31) for symbol in line[::2]) for line in TASKS["modular"].lines()}
    assert numbers == {(a, b, (a + b) % 31) for a in range(31) for b in range(31)}
