import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from microgpt_tui.data import prose_corpus
from microgpt_tui.data.copies import LONG, CopyIndex
from microgpt_tui.data.prose_corpus import ProseCorpus
from microgpt_tui.data.text import code_points, from_documents
from tests.support import PROSE, QUICK_PROSE, plan_of, text_of


def texts_of(corpus, documents):
    return [corpus.tokenizer.text(documents.tokens_of(i)) for i in range(documents.size)]


def test_prose_keeps_its_line_breaks_and_indentation_however_it_was_saved():
    clean = "def f():\n\treturn 'é'\n\n  g \n h\n"
    saved = ("\n \n" + clean.replace("é", "e\u0301") + "\n\n").replace("\n", "\r\n").encode("utf-16")
    assert text_of(saved, is_prose=True).documents == [clean]
    assert text_of(saved, is_prose=True).sha256 == text_of(clean.rstrip().encode(), is_prose=True).sha256


def test_the_last_tenth_is_scored_once_in_consecutive_windows():
    corpus = plan_of(PROSE, **QUICK_PROSE).start().setup.corpus
    held = PROSE[int(0.9 * len(PROSE)) :]
    assert texts_of(corpus, corpus.final_held_out) == [held[i : i + 17] for i in range(0, len(held) - 1, 16)]


def test_tests_along_the_way_read_a_fixed_part_and_the_last_reads_all(monkeypatch):
    monkeypatch.setattr(prose_corpus, "EVALUATED_CHARACTERS", 320)
    run = plan_of(PROSE, **QUICK_PROSE).start()
    corpus = run.setup.corpus
    assert corpus.held_out.size == 20 < corpus.final_held_out.size
    before_last, last = run.seek(200).history.evaluations[-2:]
    for evaluation, documents in ((before_last, corpus.held_out), (last, corpus.final_held_out)):
        network = run.setup.network()
        network.weights[:] = run.seek(evaluation.step).state.weights
        assert evaluation.loss == pytest.approx(network.losses(documents).mean())


@given(st.lists(st.integers(1, 300), min_size=1, max_size=5), st.integers(1, 40), st.integers(-5, 5))
def test_windows_stay_within_the_trained_part_of_one_file(sizes, block_size, seed):
    files = ["".join(chr(0x4E00 + 400 * number + i) for i in range(size)) + "\n" for number, size in enumerate(sizes)]
    text = from_documents(["files"], files, is_prose=True)
    corpus = ProseCorpus(text, text.size // 10, block_size, seed)
    windows = texts_of(corpus, corpus.training_documents(0, 300))
    held = "".join(texts_of(corpus, corpus.final_held_out))
    assert all(2 <= len(window) <= block_size + 1 and any(window in file for file in files) for window in windows)
    assert not set("".join(windows)) & set(held) - {"\n"}
    for file in (file for file in files if len(file) >= 40):
        assert abs(len(set(file[:-1]) & set(held)) + 1 - len(file) / 10) < 1.5
        assert file[-2] in held
    assert texts_of(corpus, corpus.training_documents(120, 30)) == windows[120:150]


def test_every_start_is_about_as_likely_and_the_seed_chooses():
    text = from_documents(["file"], ["abcdefghijklm\n"], is_prose=True)
    starts = ProseCorpus(text, 0, 4, seed=1).training_documents(0, 20_000).starts
    assert np.bincount(starts) == pytest.approx([2000] * 10, rel=0.08)
    assert (starts != ProseCorpus(text, 0, 4, seed=2).training_documents(0, 20_000).starts).any()


@given(st.integers(0, 10**6))
def test_copies_are_those_that_a_plain_search_finds(seed):
    rng = np.random.default_rng(seed)
    text = rng.integers(97, 100, 500).astype(np.int32)
    pieces = [text[start : start + rng.integers(20, 60)] for start in rng.integers(0, 480, 4)]
    passage = np.concatenate(pieces)
    expected = np.zeros(len(passage), bool)
    written, known = (bytes(each.tolist()) for each in (passage, text))
    for start in range(len(passage)):
        end = max(end for end in range(start, len(passage) + 1) if written[start:end] in known)
        expected[start:end] |= len(re.sub(rb"(.)\1+", rb"\1\1", written[start:end])) >= LONG
    assert (CopyIndex(text).are_copied(passage) == expected).all()


@pytest.mark.parametrize("blank", [" ", "\t", "-"])
def test_indentation_is_no_copy_but_an_indented_passage_is(blank):
    lines = [f"{blank * 40}total_{i} = count({i * 7919}) + rest\n" for i in range(300)]
    index = CopyIndex(code_points("".join(lines)))
    assert not index.are_copied(code_points(f"x rest\n{blank * 40}total_x{blank * 90}")).any()
    assert index.are_copied(code_points(lines[250] + lines[251]))[40:].all()


def test_only_a_list_that_looks_like_prose_gets_the_hint():
    assert "--prose" in plan_of(PROSE).notes[0]
    assert plan_of().notes == plan_of(data="addition").notes == plan_of(PROSE, prose=True).notes == []


def test_the_rate_of_prose_follows_the_shape_unless_it_is_given():
    usual = plan_of(PROSE, prose=True).settings
    assert plan_of(PROSE, prose=True, n_embd=2 * usual.n_embd).settings.lr == pytest.approx(usual.lr / 2)
    assert plan_of(PROSE, prose=True, n_embd=2 * usual.n_embd, lr=0.5).settings.lr == 0.5
