import itertools
import math
import random

import numpy as np
import pytest

from microgpt_tui.data.tasks import TASKS
from tests.support import ODD_DATA, plan_of


def corpus_of(content=None, **choices):
    return plan_of(content, **choices).start().setup.corpus


def numbers(count):
    return "\n".join(map(str, range(count)))


@pytest.mark.parametrize(("lines", "held"), [(99, 0), (100, 10), (20_000, 1000)])
def test_a_tenth_is_held_out_within_limits(lines, held):
    assert corpus_of(numbers(lines)).held_out.size == held


def test_the_last_of_the_shuffle_is_held_out_and_still_gives_its_symbols():
    lines = list("abcdefgh")
    random.Random(42).shuffle(lines)
    corpus = corpus_of("\n".join("abcdefgh"), holdout=3)
    assert (corpus.texts[: corpus.n_train], corpus.held_out_texts, corpus.tokenizer.size) == (lines[:5], lines[5:], 9)


def test_a_text_that_is_trained_on_does_not_count_as_held_out():
    corpus = corpus_of(ODD_DATA["all the same"])
    assert (corpus.n_train, corpus.held_out.size) == (270, 0)
    assert corpus.why_none_held_out == "the same texts are trained on"


@pytest.mark.parametrize(("longest", "context"), [(3, 16), (40, 41), (500, 128)])
def test_the_context_fits_the_longest_line(longest, context):
    assert plan_of("x" * longest).settings.block_size == context


def test_long_lines_are_split_with_nothing_dropped_and_no_line_on_both_sides():
    lines = [letter * 300 for letter in "abcdef"]
    corpus = corpus_of("\n".join(lines), holdout=2)
    assert sorted("".join(corpus.texts)) == sorted("".join(lines))
    assert not set("".join(corpus.texts[: corpus.n_train])) & set("".join(corpus.held_out_texts))
    assert "6 lines split to fit the context of 128" in corpus.summary()


def test_a_given_context_cuts_and_says_how_many():
    assert "2 lines cut at the context of 4" in corpus_of("abcd\nabcde\nabcdef", block_size=4).summary()


def counted_losses(trained, scored, size):
    """The two counting models, one token at a time."""
    single = pair = 0
    for before, after in scored:
        unigram = (sum(b == after for _, b in trained) + 1) / (len(trained) + size)
        followers = [b for a, b in trained if a == before]
        kinds = max(1, len(set(followers)))
        single -= math.log(unigram)
        pair -= math.log((followers.count(after) + kinds * unigram) / (len(followers) + kinds))
    return np.array([single, pair])


@pytest.mark.parametrize("seed", range(6))
def test_the_baselines_count_what_is_trained_on_and_score_what_they_did_not_count(seed):
    def pairs(texts):
        return [pair for text in texts for pair in list(itertools.pairwise(f".{text}."))[:4]]

    rng = random.Random(seed)
    lines = ["".join(rng.choices("aabcdefg", k=rng.randint(1, 6))) for _ in range(12)]
    corpus = corpus_of("\n".join(lines), holdout=seed % 2 * 4, block_size=4)
    trained = pairs(corpus.texts[: corpus.n_train])
    size = corpus.tokenizer.size
    if seed % 2:
        scored = pairs(corpus.held_out_texts)
        expected = counted_losses(trained, scored, size) / len(scored)
    else:
        each = [counted_losses(trained[:i] + trained[i + 1 :], [pair], size) for i, pair in enumerate(trained)]
        expected = np.mean(each, axis=0)
    assert list(corpus.baselines.values()) == pytest.approx([math.log(size), *expected])


@pytest.mark.parametrize("holdout", [150, 0])
def test_no_baseline_beats_the_best_possible_model(holdout):
    rng = random.Random(0)
    syllables = [chr(0xAC00 + 28 * i) for i in range(260)]
    content = "".join(rng.choice(syllables) + rng.choice(syllables) + "\n" for _ in range(1500))
    assert min(corpus_of(content, holdout=holdout).baselines.values()) > 2 * math.log(260) / 3


def test_the_baselines_of_the_bundled_names():
    assert [f"{loss:.2f}" for loss in corpus_of().baselines.values()] == ["3.30", "2.82", "2.47"]


def test_rare_symbols_are_found():
    assert corpus_of("anna\nbob\n" * 100 + "b0b").rare_symbols == "0"


def test_tasks_tell_right_from_wrong():
    right = {"reverse": "abcde=edcba", "sort": "hcaec=acceh", "addition": "47+58=105", "modular": "k+f=4"}
    for name, task in TASKS.items():
        assert task.is_right(right[name])
        assert not any(map(task.is_right, [right[name][:-1], right[name][1:], "=", "", "a+b=c"]))
        assert len(set(task.lines())) == len(task.lines()) >= (961 if name == "modular" else 10_000)


@pytest.mark.parametrize(
    ("task", "seed"), [(task, seed) for task in ("reverse", "sort", "addition") for seed in (42, 1)]
)
@pytest.mark.slow
def test_each_task_is_learned_with_its_own_defaults(task, seed):
    run = plan_of(data=task, seed=seed).start()
    first, *_, last = run.seek(run.schedule.steps).history.evaluations
    assert first.accuracy < 0.05 and last.accuracy >= 0.99
