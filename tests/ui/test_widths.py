from pathlib import Path

from hypothesis import given
from hypothesis import strategies as st
from textual.strip import Strip

from microgpt_tui import glyphs
from microgpt_tui.charts.canvas import Canvas
from microgpt_tui.charts.palette import palette_for
from microgpt_tui.ui.terminal.widths import share_with_rich
from tests.support import ODD_DATA
from tests.terminal.emulator import Terminal

DISPUTED = "aमा\u0947さ👍🏽❤\ufe0f\u200d\u200c\u3164☰\u0378\ud7b0\xad"


@given(st.text(st.one_of(st.sampled_from(DISPUTED), st.characters()), max_size=12), st.integers(1, 23))
def test_textual_cuts_a_row_at_the_cell_that_it_means(text, cut):
    share_with_rich()
    canvas = Canvas(24, 1, palette_for("dark", 256))
    canvas.put(0, 0, text)
    left, right = Strip(canvas.segments(0)).divide([cut, 24])
    assert glyphs.width(left.text) == cut
    assert glyphs.width(right.text) == 24 - cut


def test_borders_stay_straight_beside_spacing_marks_in_a_pane_and_in_a_dialog():
    Path("माला.txt").write_text(ODD_DATA["spacing vowels"], encoding="utf-8")
    with Terminal("--data", "माला.txt", "--pace", "max") as terminal:
        terminal.wait("done")
        terminal.press("n")
        terminal.wait("esc cancels")
        terminal.watch(0.3)
        lines = terminal.text.splitlines()
    top = next(y for y, line in enumerate(lines) if "New run" in line)
    bottom = next(y for y, line in enumerate(lines) if "esc cancels" in line)
    title = lines[top].index("New run")
    left = lines[top].rindex("╭", 0, title)
    right = lines[top].index("╮", title)
    for line in lines[top + 1 : bottom]:
        assert line[left] == line[right] == "│", line
        assert line[119] in "│╮╯", line
