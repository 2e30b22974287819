"""Caches must not keep a run, or its tape, once nothing else needs it."""

import gc
import weakref

from microgpt_tui.api import Shape
from microgpt_tui.caching import weak_lru_cache
from microgpt_tui.model.model import built_in
from microgpt_tui.model.recording import tape_cache
from microgpt_tui.model.recording.recording import record_model
from microgpt_tui.probes import nodes, parameters
from microgpt_tui.probes.descent import trail_to_weight
from microgpt_tui.probes.grading import grades
from microgpt_tui.probes.letter import Letter
from microgpt_tui.probes.scratch import release_scratch_network
from microgpt_tui.probes.story import tell_story
from microgpt_tui.probes.walkthrough import walkthrough
from tests.support import plan_of


class Owner:
    pass


def test_the_cache_keeps_the_latest_results_while_their_owner_lives():
    calls = []
    cached = weak_lru_cache(maxsize=2)(lambda owner, number: calls.append(number) or Owner())
    owner = Owner()
    first = cached(owner, 1)
    for number in (2, 1, 3, 1, 2):
        cached(owner, number)
    assert calls == [1, 2, 3, 2]
    result = weakref.ref(first)
    del first
    assert result() is not None
    del owner
    assert result() is None


def test_a_cleared_cache_works_its_results_out_again():
    cached = weak_lru_cache(maxsize=2)(lambda owner: Owner())
    owner = Owner()
    first = cached(owner)
    assert cached(owner) is first
    cached.cache_clear()
    assert cached(owner) is not first


def test_no_probe_keeps_a_run_or_its_tape(monkeypatch):
    monkeypatch.setattr(tape_cache, "MAX_RECENT_NODES", 0)
    snapshot = plan_of(data="reverse", n_embd=6, n_head=2, steps=40).start().seek(30)
    letter = Letter("abc=c", 3)
    walkthrough(snapshot, letter)
    nodes.neighbourhood(snapshot, letter, trail_to_weight(snapshot, letter, ()))
    parameters.histograms(snapshot, 10)
    tell_story(snapshot, "abc", 0.5)
    grades(snapshot)
    setup = snapshot.setup
    assert record_model(built_in(), setup.shape).tape is setup.recording.tape
    kept = [weakref.ref(each) for each in (snapshot, setup, setup.recording, setup.recording.tape.graph)]
    record_model(built_in(), Shape(3, n_embd=4))
    release_scratch_network()
    del snapshot, setup
    gc.collect()
    assert [each() for each in kept] == [None] * 4
