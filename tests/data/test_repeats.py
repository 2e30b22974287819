import random
import textwrap

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from microgpt_tui.arrays import Documents
from microgpt_tui.data import repeats
from microgpt_tui.data.baselines import baselines
from microgpt_tui.data.prose_corpus import ProseCorpus
from microgpt_tui.data.text import from_documents
from tests.data.samples import WORDS, story
from tests.support import PROSE, QUICK_PROSE, plan_of


def corpus_of(*files, holdout=None):
    text = from_documents(["files"], list(files), is_prose=True)
    return ProseCorpus(text, holdout or text.size // 10, block_size=32, seed=1)


def scored(corpus):
    windows = corpus.final_held_out
    return "".join(corpus.tokenizer.text(windows.tokens_of(i)[1:]) for i in range(windows.size))


def edited(text, seed, one_word_in=12):
    rng = random.Random(seed)
    return " ".join(rng.choice(WORDS.split()) if rng.randrange(one_word_in) == 0 else word for word in text.split(" "))


def test_a_text_that_is_there_twice_has_no_held_out_loss_and_says_why():
    run = plan_of(story(300) * 2, **QUICK_PROSE).start()
    corpus = run.setup.corpus
    assert run.seek(200).history.evaluations == ()
    assert "none held out (the text repeats itself)" in corpus.summary()
    assert f"{corpus.holdout:,} left out of the evaluation, as they are also trained on" in corpus.summary()


@given(st.integers(1, 3000), st.integers(2, 9))
@example(64, 2)
@example(16, 2)
@example(1024, 5)
def test_a_repeat_of_any_period_is_caught(period, copies):
    text = story(100)[:period] * max(copies, 1000 // period + 1)
    assert scored(corpus_of(text)) == ""


@pytest.mark.parametrize("seed", range(5))
def test_a_lightly_edited_copy_is_caught(seed):
    text = story(300, seed)
    assert scored(corpus_of(text + edited(text, seed))) == ""


def test_a_copy_with_other_line_ends_is_caught():
    assert scored(corpus_of(story(300) + textwrap.fill(story(300), 60))) == ""


def test_of_growing_drafts_only_the_end_of_the_last_is_scored():
    drafts = [edited(story(sentences), seed=sentences) for sentences in (100, 200, 300, 400)]
    corpus = corpus_of(*drafts)
    assert drafts[-1].endswith(scored(corpus))
    assert len(scored(corpus)) == pytest.approx(len(drafts[-1]) / 10, abs=2)


@pytest.mark.parametrize("chunk", [700, repeats.CHUNK])
def test_new_text_around_a_repeat_is_scored_by_the_model_and_the_baselines_alike(monkeypatch, chunk):
    monkeypatch.setattr(repeats, "CHUNK", chunk)
    trained = story(600)
    new = story(30, seed=2).upper()
    held = new + trained[1000:3000] + new[::-1]
    corpus = corpus_of(trained + held, holdout=len(held))
    assert 2000 - 32 < corpus.n_left_out <= 2000
    assert scored(corpus).startswith(new[1:])
    assert scored(corpus).endswith(new[::-1])
    assert len(scored(corpus)) == len(held) - corpus.n_left_out - 2  # the first of each stretch is only read
    whole = Documents.single(corpus.tokens[: len(trained)])
    assert corpus.baselines == pytest.approx(baselines(whole, corpus.final_held_out, corpus.tokenizer.size, 10**6))


def log():
    rng = random.Random(0)
    line = "{} INFO request handled for user {} on /api/v1/items with status 200 in {} ms\n"
    return "".join(line.format(10**9 + 7 * i, rng.randrange(10**4), rng.randrange(99)) for i in range(5000))


@pytest.mark.parametrize("text", [PROSE, story(5000), log()], ids=["verses", "few words", "log"])
def test_stock_phrases_and_templates_are_no_repeats(text):
    assert scored(corpus_of(text)) == text[-(len(text) // 10) + 1 :]
