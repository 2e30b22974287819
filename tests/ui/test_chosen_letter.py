"""The Prompt view is about one letter: the chosen one."""

import contextlib
import re

import pytest

from .driving import dashboard


@contextlib.asynccontextmanager
async def prompt(prefix, size=(120, 36)):
    async with dashboard(size=size) as user:
        await user.go_to(1000)
        await user.open("prompt", "w", *prefix, "enter")
        yield user


def pane(user, title):
    """The text of a pane at the right edge, with its border."""
    x, y = user.place(title)
    rows = [row[x - 4 :] for row in user.text.splitlines()[y:]]
    bottom = next(i for i, row in enumerate(rows) if row.startswith("╰"))
    return "\n".join(rows[: bottom + 1])


def typed(user):
    return re.search(r"prefix (\S*)", user.text)[1]


def drawn(user):
    return re.search(r"falls on (the end|\S)", user.text)[1]


@pytest.mark.parametrize("size", [(80, 24), (120, 36)])
async def test_next_letter_is_what_it_would_be_if_the_prefix_ended_at_the_chosen_letter(size):
    async with prompt("so", size) as user:
        expected = pane(user, "Next letter")
        assert "after ·so " in expected
        await user.press("w", *"sofia", "enter")
        assert "after ·sofia " in user.text
        await user.press("h", "h", "h")
        assert pane(user, "Next letter").splitlines()[:-1] == expected.splitlines()[:-1]
        assert f"falls on {drawn(user)}" in expected
        await user.press("l")
        assert "after ·sof " in user.text
        await user.click(user.place("·   ")[0], user.place("surprise")[1] - 1)
        assert "after · " in user.text


@pytest.mark.parametrize("back", [1, 3, 4, 6])
async def test_d_puts_the_drawn_letter_after_the_chosen_one(back):
    async with prompt("sofima") as user:
        await user.press(*"h" * back)
        letter = drawn(user)
        await user.press("d")
        assert typed(user) == "sofima"[: 6 - back] + letter
        assert f"after ·{typed(user)} " in user.text


async def test_d_ends_the_sample_at_the_chosen_letter_when_the_end_is_drawn():
    async with prompt("annalynxx") as user:
        await user.press(*"-" * 10, "h", "h")
        assert drawn(user) == "the end"
        await user.press("d")
        assert typed(user) == "annalyn"
        assert "The sample ends here" in user.text


async def test_a_full_context_offers_d_only_at_an_earlier_letter():
    async with prompt("q" * 15) as user:
        assert "the context is full" in user.text
        assert "d takes" not in user.text
        await user.press("h")
        assert "d takes it" in user.text


async def test_letters_that_the_model_skips_cannot_be_chosen():
    async with prompt("s123o") as user:
        await user.press(*"hhhhh", "l")
        assert "after ·s " in user.text


async def test_backspace_leaves_the_chosen_letter_chosen_until_it_takes_it():
    async with prompt("sofia") as user:
        await user.press("h", "h")
        for expected in ("sof", "sof", "so"):
            await user.press("backspace")
            assert f"after ·{expected} " in user.text


async def test_completions_go_on_from_the_chosen_letter():
    async with prompt("so") as user:
        expected = pane(user, "Completions")
        await user.press("w", *"sofia", "enter", "h", "h", "h")
        assert pane(user, "Completions") == expected
