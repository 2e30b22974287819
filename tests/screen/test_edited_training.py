"""Graph, Model and Why on models that choose and draw noise, and on a file's own rules."""

import re

import numpy as np
import pytest

from microgpt_tui.engine import rules
from microgpt_tui.probes.attribution import attribution
from microgpt_tui.probes.letter import Letter
from microgpt_tui.probes.nodes import LEAVES, LOSS, DocumentGraph
from microgpt_tui.probes.operations import name_of
from microgpt_tui.probes.parameters import gradients, update
from microgpt_tui.probes.walkthrough import walkthrough
from microgpt_tui.screen.views.graph.node import MEANINGS
from microgpt_tui.screen.views.graph.state import GraphState
from microgpt_tui.screen.widgets.word import WordState, letter_of
from microgpt_tui.worker.commands import Open, Seek
from tests.model.edits import CHOICES, edited, saved, with_imports
from tests.support import plan_of

from .headless import headless
from .test_snapshots import check

SMALL = {"n_embd": 8, "n_head": 2, "block_size": 8, "steps": 40}
EIGHT = """
def update_weight(weight, gradient, step, rate, m=0.0, slow_momentum=0.0, c=0.0, d=0.0, e=0.0, f=0.0, g=1.0, count=0):
    m = 0.9 * m + gradient  # running sum of gradients
    return weight - rate * m, m, slow_momentum + gradient / 1e4, weight, rate, step, -m / 1e6, g / 2, count + 1
"""
RATE_AT = "\ndef rate_at(step, steps, lr):\n    return lr / (1 + step)\n"


def at_a_weight(screen, **choices):
    screen.send(Open(plan_of(**SMALL | choices), play=False))
    screen.send(Seek(3))
    screen.open("graph")
    screen.press("d")
    return screen.picture()


def test_every_kind_of_node_has_a_meaning():
    functions = [each for name, each in vars(rules).items() if getattr(each, "__module__", "") == rules.__name__]
    names = {name_of(rule) for rule in functions if not rule.__name__.startswith("_")}
    assert "if side" in names and names | set(LEAVES.values()) <= MEANINGS.keys()


def test_eight_numbers_of_state_fit_with_clipping_and_decay():
    with headless() as screen:
        whole = at_a_weight(screen, model=saved(edited(append=EIGHT + RATE_AT)), clip=0.5, weight_decay=0.1)
        assert re.search(r"count +\+3 → \+4", whole) and re.search(r"update +\S+ +weight \S+ → ", whole)
        screen.press("3")
        check("own_rule", {"80×24": whole, "Inputs, zoomed": screen.picture()})


@pytest.mark.parametrize(
    ("choices", "words"),
    [
        ({}, "0.00925 +falls to 0 over the run"),
        ({"schedule": "cosine"}, "0.009862 +falls to 0 along a cosine"),
        ({"schedule": "constant"}, "0.01 +stays the same"),
        ({"schedule": "constant", "warmup": 10}, "0.004 +warm-up: 4/10 of the full rate"),
        ({"model": "my_gpt.py"}, "0.0025 +what rate_at gives for step 3"),
    ],
)
def test_the_words_beside_the_rate_are_true(choices, words):
    saved(edited(append=RATE_AT))
    with headless() as screen:
        assert re.search(f"rate +{words}", at_a_weight(screen, lr=0.01, **choices))


@pytest.mark.parametrize("choices", [{"clip": 0.1}, {"clip": 100.0}, {"clip": 0.1, "freeze": ["lm_head"]}])
def test_the_clipped_gradient_is_the_one_that_moves_the_weight(choices):
    snapshot = plan_of(optimizer="sgd", **SMALL | choices).start().seek(3)
    found = update(snapshot, int(np.abs(gradients(snapshot)[:200]).argmax()))
    assert (found.clipping.scale < 1) == (choices["clip"] < 1)
    assert found.change == pytest.approx(-found.rate * found.gradient * found.clipping.scale, rel=1e-9)


def test_graph_and_weights_tell_of_a_frozen_weight():
    with headless() as screen:
        assert "This weight is frozen" in at_a_weight(screen, freeze=["lm_head", "wte"])
        screen.open("weights")
        assert screen.picture().count(" frozen") >= 2
        screen.press("]")
        assert not re.search("(Matrix|Cell)[^╮]*frozen", screen.picture())


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("name", ["moe", "a block that may be skipped"])
def test_nan_and_infinity_break_no_pane(name):
    with headless() as screen:
        screen.send(Open(plan_of(model=saved(CHOICES[name]) if name in CHOICES else name, **SMALL), play=False))
        context = screen.presenter.context
        walk = walkthrough(context.snapshot, letter_of(context))
        values = walk.numbers.values
        paths = {
            line.number: path
            for path, line in walk.root.walk()
            if not all(np.isfinite(values[nodes]).all() for _, nodes in line.outputs)
        }
        assert paths
        screen.open("model")
        for path in paths.values():
            screen.presenter.dispatch(WordState(path=path))
            assert re.search(r"nan|inf\b", screen.picture((120, 36)).partition("3 Numbers")[2])
        screen.open("graph")
        for node in np.flatnonzero(~np.isfinite(DocumentGraph(context.snapshot, 0).values))[:4].tolist():
            screen.presenter.dispatch(GraphState(trail=(LOSS, node)))
            assert re.search(r"value [+-](nan|inf)", screen.picture())


@pytest.mark.parametrize("noisy", ["0 if random.random() < 0.3 else u / 0.7", "u + random.gauss(0, 0.1)"])
def test_why_still_adds_up_with_noise_that_is_written_by_hand(noisy):
    source = with_imports(("mlp(w, layer, rmsnorm(x)))", f"[{noisy} for u in mlp(w, layer, rmsnorm(x))])"))
    found = attribution(plan_of(model=saved(source), **SMALL).start().seek(3), Letter("emma", 2), None)
    assert found.shares and sum(share.amount for share in found.shares) == pytest.approx(found.logit)
