"""Heads that see only some letters, against attention that is worked out with NumPy from the weights."""

import re

import numpy as np
import pytest
from matplotlib.figure import Figure

from microgpt_tui.figures import attention_plot
from microgpt_tui.probes.forward import forward_pass
from microgpt_tui.probes.letter import Letter
from microgpt_tui.probes.story import tell_story
from microgpt_tui.probes.walkthrough import walkthrough
from microgpt_tui.worker.commands import Open
from tests.model.edits import REORDERED, saved, with_imports
from tests.screen.headless import headless
from tests.support import plan_of

WORD = "sophia"
SCORES = "    scores = [dot(query, key) / len(query) ** 0.5 for key in keys]  # [position]\n"
MIX = "[dot(shares, column) for column in zip(*values)]"
SMALL = {"n_embd": 8, "n_head": 2, "n_layer": 2, "block_size": 8, "init_std": 0.4, "steps": 5}


def seeing(chosen):
    """Return the edit that lets a head see the items of `xs` that an expression chooses."""
    return SCORES, (
        f"    keys, values = ({chosen} for xs in (keys, values))\n"
        "    if not keys:\n        return [0 * part for part in query]\n" + SCORES
    )


def masking(score):
    return SCORES, SCORES + f"    scores = [s if j >= len(keys) - 3 else {score} for j, s in enumerate(scores)]\n"


def last_three(positions, _head):
    return positions[-3:]


WINDOW = seeing("xs[-3:]")
LOOP = (MIX, "[functools.reduce(Value.__add__, map(Value.__mul__, column, shares)) for column in zip(*values)]")
CASES = {
    "a window": (with_imports(WINDOW), last_three),
    "a stride": (with_imports(seeing("xs[::-2]")), lambda xs, _: xs[::-2]),
    "the first and a window": (with_imports(seeing("xs[:1] + xs[-2:]")), lambda xs, _: xs[:1] + xs[-2:]),
    "not itself": (with_imports(seeing("xs[:-1]")), lambda xs, _: xs[:-1]),
    "only the previous": (with_imports(seeing("xs[-2:-1]")), lambda xs, _: xs[-2:-1]),
    "only itself": (with_imports(seeing("xs[-1:]")), lambda xs, _: xs[-1:]),
    "all, the newest first": (with_imports(seeing("xs[::-1]")), lambda xs, _: xs[::-1]),
    "a window for each head": (with_imports(seeing("xs[-2 - int(head[-1]) :]")), lambda xs, head: xs[-2 - head :]),
    "a mask of -inf": (with_imports(masking("-math.inf")), last_three),
    "a mask that is added": (with_imports(masking("s - 1e9")), last_three),
    "dropout on the shares": (with_imports(WINDOW, ("dot(shares, c", "dot(dropout(shares, 0.2), c")), last_three),
    "a chain of sums": (with_imports(WINDOW, LOOP, append="import functools\n"), last_three),
    "layer by layer": (REORDERED["layer by layer"].replace(*WINDOW), last_three),
}


def expected_attention(snapshot, sees):
    """Return [head, position, earlier position] the shares, and which of them the heads can see."""

    def norm(x):
        return x / np.sqrt((x**2).mean(axis=1, keepdims=True) + 1e-5)

    w = snapshot.setup.layout.matrices(snapshot.state.weights)
    tokens = snapshot.setup.corpus.tokenizer.enclosed(WORD)[:-1]
    size = len(tokens)
    x = norm(w["wte"][tokens] + w["wpe"][:size])
    grids = []
    counts = []
    for layer in ("layer0", "layer1"):
        q, k, v = (np.hsplit(norm(x) @ w[f"{layer}.attn_w{part}"].T, 2) for part in "qkv")
        for head in range(2):
            counts.append([np.bincount(sees(list(range(at + 1)), head), minlength=size) for at in range(size)])
            powers = np.exp(q[head] @ k[head].T / 2) * counts[-1]
            grids.append(powers / powers.sum(axis=1, keepdims=True).clip(1e-300))
        x = x + np.hstack([grid @ values for grid, values in zip(grids[-2:], v)]) @ w[f"{layer}.attn_wo"].T
        x = x + np.maximum(norm(x) @ w[f"{layer}.mlp_fc1"].T, 0) @ w[f"{layer}.mlp_fc2"].T
    return np.array(grids), np.array(counts) > 0


def snapshot_of(source):
    return plan_of(model=saved(source), **SMALL).start().seek(5)


@pytest.mark.parametrize("name", CASES)
def test_each_share_lies_at_the_letter_that_it_belongs_to(name):
    source, sees = CASES[name]
    snapshot = snapshot_of(source)
    shares, is_visible = expected_attention(snapshot, sees)
    found = forward_pass(snapshot, WORD)
    np.testing.assert_allclose(found.attention, shares, atol=1e-12)
    np.testing.assert_equal(found.is_visible, is_visible)


def test_a_share_of_zero_is_still_visible():
    kept = "    scores = [where(is_kept, s, -math.inf) for s, is_kept in zip(scores, top_k(scores, 2))]\n"
    found = forward_pass(snapshot_of(with_imports((SCORES, SCORES + kept))), WORD)
    assert found.is_visible[:, -1].all() and (np.count_nonzero(found.attention[:, -1], axis=1) == 2).all()


def test_values_that_hide_their_positions_give_a_grid_only_if_every_letter_has_a_share():
    gated = (MIX, "[dot(shares, [x * gate for x in column]) for gate, column in zip(query, zip(*values))]")
    assert forward_pass(snapshot_of(with_imports(gated)), WORD).is_visible[:, -1].all()
    assert not snapshot_of(with_imports(gated, WINDOW)).setup.recording.heads


@pytest.mark.parametrize("name", ["a window for each head", "all, the newest first"])
def test_a_head_s_variables_have_the_letters_that_it_sees(name):
    source, sees = CASES[name]
    walk = walkthrough(snapshot_of(source), Letter(WORD, 5))
    rows = [row for row in walk.flow.rows if row.head]
    assert len(rows) == 4
    for index, row in enumerate(rows):
        lines = [line for _, line in walk.root.call_at(row.path).walk()]
        found = {name: walk.positions_of(line, name) for line in lines for name, _ in line.inputs + line.outputs}
        for variable in ("keys", "values", "scores", "powers", "shares"):
            assert found[variable] == sees(list(range(6)), index % 2)
        assert found["query"] == []


def test_the_figure_leaves_empty_what_a_head_cannot_see_and_compares_the_rest_with_even():
    snapshot = snapshot_of(CASES["a window"][0])
    shares, is_visible = expected_attention(snapshot, last_three)
    figure = Figure()
    milestones = tell_story(snapshot, WORD, 0.5).milestones[-1:]
    attention_plot.plot_rows(figure, snapshot.setup.recording.heads, milestones, False, attention_plot.SLIDE_ROOM)
    image = figure.axes[0].images[0].get_array()
    np.testing.assert_equal(image.mask, ~is_visible[:, -1])
    np.testing.assert_allclose(image[:, -3:], 0.5 + np.log2(3 * shares[:, -1, -3:]) / 4)
    assert len(figure.axes[0].collections[0].get_segments()) == 4 * 4


def test_the_views_mark_what_a_head_cannot_see():
    with headless() as screen:
        screen.send(Open(plan_of(model=saved(CASES["the first and a window"][0]), **SMALL), play=False))
        screen.press("w", *WORD, "enter", "2", "o", "a")
        grid = screen.picture()
        assert re.search(r"a +\d+% +/ +/ +/ +/ +\d+% +\d+% ", grid) and "/ cannot see" in grid
        screen.open("prompt")
        screen.press("w", *WORD, "enter")
        assert re.search(r"L0 H1 on +/ +/ +/ +/ ", screen.picture())
        screen.open("model")
        screen.press("w", *WORD, "enter", "]", "]", "]", "]", "]")
        assert re.search(r"L0 H1 +/ +/ +/ ", screen.picture((120, 36)))
