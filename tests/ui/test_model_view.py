"""The Model view, through its keys."""

import re
import threading
from pathlib import Path

import numpy as np
import pytest

from microgpt_tui import progress
from microgpt_tui.model.lines import cache
from microgpt_tui.model.model import find_model
from microgpt_tui.model.recording import recording
from microgpt_tui.probes.forward import forward_pass
from microgpt_tui.screen.tour import script
from microgpt_tui.screen.widgets import glossary
from tests.model.edits import RNN, edited, saved
from tests.support import plan_of

from .driving import dashboard

TO_SECOND_HEAD = ["]"] * 5
FIGURE = r"[-+]?\d+\.\d+"


def line_number(user):
    return int(re.search(r"wards · line (\d+)", user.text)[1])


def code(user):
    """The statement at the cursor."""
    return user.worker.status.snapshot.setup.model.source.splitlines()[line_number(user) - 1].strip()


def figures(text):
    return np.array(re.findall(FIGURE, text), float)


def why(user):
    return {name: float(amount) for name, amount in re.findall(rf"│ (\S+(?: \S+)?) +({FIGURE}) ", user.text)}


async def test_it_steps_to_the_loss_and_back_through_the_same_lines():
    async with dashboard() as user:
        await user.open("model")
        forwards = [code(user)]
        while not forwards[-1].startswith("yield"):
            await user.press("down")
            forwards.append(code(user))
        assert [line.split()[0] for line in forwards] == ["meaning", "x", "x", "x", "return", "yield"]
        for line in reversed(forwards):
            await user.press("down")
            assert "backwards" in user.text and code(user) == line
        await user.press("down")
        assert "has reached the first line" in user.text


async def test_it_steps_into_calls_and_out_and_keeps_its_line_through_training():
    async with dashboard(plan_of(n_layer=2), size=(200, 50)) as user:
        await user.open("model", *TO_SECOND_HEAD, "enter")
        assert "attend › softmax · L0 H2" in user.text
        await user.press("down", "}")
        assert "attend › softmax · L1 H2" in user.text and code(user).startswith("powers =")
        before = re.findall(FIGURE, user.text)
        await user.go_to(300)
        assert "softmax · L1 H2" in user.text and code(user).startswith("powers =")
        assert re.findall(FIGURE, user.text) != before
        await user.press("u")
        assert "› attend · L1 H2" in user.text and code(user).startswith("shares =")


async def test_a_head_can_be_checked_by_hand_from_the_screen():
    async with dashboard() as user:
        await user.go_to(1000)
        await user.open("model", "w", *"emma", "enter", *TO_SECOND_HEAD, "]", "]", "3")
        rows = [found for line in user.text.splitlines()[3:] if len(found := figures(line))]
        attention = forward_pass(user.worker.status.snapshot, "emma").attention
    query, *table, mix = rows
    keys, scores, shares, values = np.split(np.array(table), [4, 5, 6], axis=1)
    np.testing.assert_allclose(keys @ query / 2, scores[:, 0], atol=0.02)
    np.testing.assert_allclose(np.exp(scores) / np.exp(scores).sum(), shares, atol=0.01)
    np.testing.assert_allclose(shares[:, 0] @ values, mix, atol=0.02)
    np.testing.assert_allclose(shares[:, 0], attention[3, 3, :4], atol=0.0051)


async def test_why_sums_to_the_logit_of_any_letter_with_parts_off_too():
    async with dashboard(size=(80, 24)) as user:
        await user.go_to(1000)
        await user.open("model", "t", "q")
        *parts, logit = why(user).values()
        assert "[q " in user.text and len(parts) == 6 and sum(parts) == pytest.approx(logit, abs=0.03)
        await user.click(*user.place("MLP"))
        assert re.search("MLP +off", user.text)
        assert why(user)["= logit"] == pytest.approx(logit - parts[-1], abs=0.016)
        await user.press("t", "Z")
        assert "[z " in user.text
        await user.press("t", "7")
        assert "no 7" in user.text.replace("'", "")


async def test_why_says_what_stands_in_its_way():
    async with dashboard(plan_of(model=saved(RNN))) as user:
        await user.open("model", "4")
        assert re.search(r"not a sum .* tanh", " ".join(user.text.replace("│", " ").split()))


async def test_an_edit_changes_the_diagram_and_the_code():
    async with dashboard(plan_of(model=saved(edited()))) as user:
        await user.open("model", *["]"] * 9)
        assert user.text.count("+─╯") == 2
        saved(edited(("x = add(x, mlp(w, layer, rmsnorm(x)))", "x = mlp(w, layer, x)  # [/b]")))
        await user.until("Reloaded")
        await user.settle()
        assert user.text.count("+─╯") == 1 and "of my_gpt.py" in user.text


async def test_a_line_leads_to_its_scalars_and_back():
    async with dashboard() as user:
        await user.open("model", "w", *"zoe", "enter", *TO_SECOND_HEAD, "d")
        assert re.search(r"shares\[\d\]", user.text) and "softmax" in user.text and "z[o]e" in user.text
        await user.press("m")
        assert "softmax · head 2" in user.text and "·z[o]e" in user.text


async def test_graph_takes_a_word_and_goes_to_a_weight_inside_the_transformer():
    async with dashboard() as user:
        await user.go_to(200)
        await user.open("graph", "w", *"zoe", "enter", "d")
        assert "z[o]e" in user.text and "lm_head[" in user.text
        await user.press("d")
        assert re.search(r"layer0\.\w+\[\d+,\d+\]", user.text) and "a weight has no inputs" in user.text


async def test_the_help_explains_every_matrix():
    plan = plan_of()
    assert all(map(glossary.meaning_of, plan.recording.layout.sizes))
    async with dashboard(plan, size=(200, 50)) as user:
        await user.open("model", "?")
        text = user.text
        await user.press(*["down"] * 20)
        assert all(f"{term}:" in text + user.text for term in ("softmax", "residual stream", "norm", "MLP", "attn_wq"))


async def test_a_stop_that_zooms_on_inside_shows_that_letter_s_flow():
    Path("tour.toml").write_text("[[stop]]\ncaption = 'a'\nview = 'prompt'\nzoom = 'Inside'\nprefix = 'em'")
    async with dashboard(stops=script.read(Path("tour.toml"), find_model("original"))) as user:
        assert "·e[m]" in user.text
        assert "head 4" in user.text
        assert "def " not in user.text


async def test_no_lines_are_followed_until_they_are_shown(monkeypatch):
    calls = []
    trace = cache._traced
    monkeypatch.setattr(cache, "_traced", lambda *arguments: calls.append(arguments) or trace(*arguments))
    async with dashboard(plan_of(n_embd=12, n_head=3, block_size=19)) as user:
        await user.press("right")
        for name in ("data", "history", "prompt"):
            await user.open(name)
        assert not calls
        await user.open("model")
        assert len(calls) == 1


async def test_the_screen_says_so_while_a_key_waits_for_the_lines(monkeypatch):
    may_trace = threading.Event()
    trace = cache._traced
    monkeypatch.setattr(cache, "_traced", lambda *arguments: may_trace.wait(60) and trace(*arguments))
    monkeypatch.setattr(recording, "SLOW_FROM_NODES", 0)
    async with dashboard() as user:
        await user.open("graph")
        user.app.keyboard.press("d")
        await user.until("following the model's lines…")
        assert "the mean of the token losses" in user.text
        may_trace.set()
        await user.until(lambda: "Adam moves it" in user.text and "following the" not in user.text)


async def test_completions_are_whole():
    async with dashboard(plan_of(data="reverse"), size=(100, 28)) as user:
        await user.go_to(2000)
        await user.open("prompt")
        completions = user.text[user.text.index("Completions") :]
        assert re.search(r"\w+=\w+ ", completions) and "…" not in completions


@pytest.mark.parametrize("is_own_file", [False, True])
async def test_leaving_the_view_cancels_the_following_of_its_lines(is_own_file, monkeypatch):
    has_left = threading.Event()
    outcomes = []
    trace = cache._traced

    def trace_after_leaving(*arguments):
        has_left.wait(60)
        try:
            outcomes.append(trace(*arguments))
        except progress.Cancelled:
            outcomes.append("cancelled")
            raise
        return outcomes[-1]

    monkeypatch.setattr(cache, "_traced", trace_after_leaving)
    monkeypatch.setattr(recording, "SLOW_FROM_NODES", 0)
    async with dashboard(plan_of(model=saved(edited()) if is_own_file else "original")) as user:
        user.click_tab("model")
        await user.until("following the model's lines…")
        user.click_tab("weights")
        await user.until("Matrix")
        has_left.set()
        await user.until(lambda: outcomes)
        assert outcomes == ["cancelled"]
        await user.open("model")
        assert "def gpt" in user.text


async def test_a_model_whose_lines_cannot_be_followed_says_so_without_a_fault():
    elsewhere = edited(append="\nfrom microgpt_tui.model.gpt import losses\n")
    async with dashboard(plan_of(model=saved(elsewhere))) as user:
        await user.open("model")
        assert "The lines cannot be followed in my_gpt.py" in user.text
        await user.open("graph", "d")
        assert "Adam moves it" in user.text
