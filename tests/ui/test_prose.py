import pytest
from hypothesis import given
from hypothesis import strategies as st

from microgpt_tui import glyphs
from microgpt_tui.charts import passage as layout
from microgpt_tui.charts.palette import palette_for
from microgpt_tui.model.sampling_options import SamplingOptions
from microgpt_tui.probes.passages import passage, surprises
from microgpt_tui.screen.core.context import Size
from tests.support import ODD_DATA, PROSE, QUICK_PROSE, plan_of
from tests.ui.driving import dashboard


@given(st.text("ab \n\t子\u0301\x1b", max_size=80), st.integers(4, 20), st.booleans())
def test_wrapping_loses_nothing_and_fits(text, width, flow):
    rows = layout.rows_of(text, width, flow=flow)
    assert [i for row in rows for i in row] == list(range(len(text)))
    assert all(glyphs.width(layout.row_text(text, row, flow).rstrip()) <= width for row in rows)


def test_a_space_within_a_sample_is_a_space():
    assert glyphs.legible(" mary ann\u00a0b ") == "␣mary ann◦b␣"


async def test_samples_is_the_passage_with_its_line_breaks_and_indentation():
    async with dashboard(plan_of(PROSE, **QUICK_PROSE)) as user:
        await user.go_to(200)
        await user.press("4")
        lines = passage(user.worker.status.snapshot, SamplingOptions(0.5)).text.split("\n")
        first = next(i for i, line in enumerate(lines) if line.startswith("    ") and len(line) < 50)
        x, y = user.place(lines[first])
        assert user.text.splitlines()[y - 1][x:].startswith(lines[first - 1][:50])


async def test_what_is_learned_by_heart_is_underlined():
    verse = "Pack my box with five dozen liquor jugs, said Helena.\n"
    async with dashboard(plan_of(verse * 30, **QUICK_PROSE | {"steps": 600, "batch_size": 16, "lr": 0.01})) as user:

        def underlined():
            return sum(bool(style.underline) for row in user.picture[1] for style in row)

        assert underlined() == len("copied")
        await user.go_to(600)
        await user.press(*"-" * 10)
        assert underlined() > 200


async def test_prompt_colours_a_passage_of_any_length_by_its_surprises():
    async with dashboard(plan_of(PROSE, **QUICK_PROSE)) as user:
        await user.go_to(200)
        await user.open("prompt", "w")
        user.app.presenter.paste("KING:\r\n    the king is not what he was OOO")
        await user.press("ctrl+n", "enter")
        losses = surprises(user.worker.status.snapshot, "KING:\n    the king is not what he was OOO\n")
        canvas = user.app.presenter.draw(Size(120, 36), palette_for("dark", 256))
        y = next(y for y, row in enumerate(canvas.chars) if "".join(row).startswith("│     the king"))
        heat = [style for _, style in canvas.palette.heat]
        levels = [heat.index(style) for style in canvas.styles[y][2:37]]
        assert levels == [round(min(round(loss, 1) / 6, 1) * 8) for loss in losses[6:41]]
        assert len(set(levels)) > 3


@pytest.mark.parametrize(
    "content", [PROSE, "a", ODD_DATA["wide"], ODD_DATA["coloured log"], ODD_DATA["emoji"]], ids=len
)
async def test_every_view_shows_prose(content):
    async with dashboard(plan_of(content, **QUICK_PROSE), size=(80, 24)) as user:
        await user.go_to(30)
        for name, view in user.views.items():
            await user.open(name)
            for number in range(1, len(view.panes) + 1):
                await user.press(str(number), "h", "l")
                assert "cannot show" not in user.text
                assert "working…" not in user.text
                await user.press(str(number))
