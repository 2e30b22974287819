import math
import random

import pytest

from microgpt_tui.data.tasks import TASKS
from tests.support import ODD_DATA, plan_of


def corpus_of(content=None, **choices):
    return plan_of(content, **choices).start().origin.corpus


def numbers(count):
    return "\n".join(map(str, range(count)))


@pytest.mark.parametrize(("lines", "held"), [(99, 0), (100, 10), (20_000, 1000)])
def test_a_tenth_is_held_out_within_limits(lines, held):
    assert corpus_of(numbers(lines)).held.size == held


def test_the_last_of_the_shuffle_is_held_out_and_still_gives_its_symbols():
    lines = list("abcdefgh")
    random.Random(42).shuffle(lines)
    corpus = corpus_of("\n".join("abcdefgh"), holdout=3)
    assert (corpus.texts[: corpus.n_train], corpus.held_texts, corpus.tokenizer.size) == (lines[:5], lines[5:], 9)


def test_a_text_that_is_trained_on_does_not_count_as_held_out():
    corpus = corpus_of(ODD_DATA["all the same"])
    assert (corpus.n_train, corpus.held.size) == (270, 0)
    assert corpus.why_none_held == "the same texts are trained on"


@pytest.mark.parametrize(("longest", "context"), [(3, 16), (40, 41), (500, 128)])
def test_the_context_fits_the_longest_line(longest, context):
    assert plan_of("x" * longest).settings.block_size == context


def test_long_lines_are_split_with_nothing_dropped_and_no_line_on_both_sides():
    lines = [letter * 300 for letter in "abcdef"]
    corpus = corpus_of("\n".join(lines), holdout=2)
    assert sorted("".join(corpus.texts)) == sorted("".join(lines))
    assert not set("".join(corpus.texts[: corpus.n_train])) & set("".join(corpus.held_texts))
    assert "6 lines split to fit the context of 128" in corpus.summary()


def test_a_given_context_cuts_and_says_how_many():
    assert "2 lines cut at the context of 4" in corpus_of("abcd\nabcde\nabcdef", block_size=4).summary()


def test_the_baselines_are_entropies():
    expected = {
        "guessing": math.log(4),
        "letter counts": math.log(3) + math.log(2) / 3,
        "letter pairs": math.log(2) / 3,
    }
    assert corpus_of("ab\nac").baselines == pytest.approx(expected)


def test_rare_symbols_are_found():
    assert corpus_of("anna\nbob\n" * 100 + "b0b").rare_symbols == "0"


def test_tasks_tell_right_from_wrong():
    right = {"reverse": "abcde=edcba", "sort": "hcaec=acceh", "addition": "47+58=105"}
    for name, task in TASKS.items():
        assert task.is_right(right[name])
        assert not any(map(task.is_right, [right[name][:-1], right[name][1:], "=", "", "a+b=c"]))
        assert len(set(task.lines())) == len(task.lines()) >= 10_000


@pytest.mark.parametrize(("task", "seed"), [(task, seed) for task in TASKS for seed in (42, 1)])
def test_each_task_is_learned_with_its_own_defaults(task, seed):
    run = plan_of(data=task, seed=seed).start()
    first, *_, last = run.seek(run.schedule.steps).history.exams
    assert first.accuracy < 0.05 and last.accuracy >= 0.99
