import os
import random
import select

import pyte
import pytest

from microgpt_tui.ui.terminal import writer
from microgpt_tui.ui.terminal.screen_buffer import ScreenBuffer

pytestmark = pytest.mark.no_compiled_code

STYLES = ["38;5;81;48;5;233", "1;38;5;4;48;5;233", "7;31", "97;100", "48;2;1;2;3"]
TEXTS = ["ab", "  ", "さ", "⠶ ", "é─"]


def visible_cells(screen):
    cells = []
    for y in range(screen.lines):
        for x in range(screen.columns):
            cell = screen.buffer[y][x]
            if cell.data == " " and not cell.reverse:
                cell = cell._replace(fg="")
            cells.append(cell)
    return cells


def test_sending_only_the_changes_gives_the_same_screen():
    rng = random.Random(0)
    buffer = ScreenBuffer()
    direct = pyte.Screen(12, 3)
    diffed = pyte.Screen(12, 3)
    buffer.resize(12, 3)
    for _ in range(300):
        row = f"\x1b[{rng.randint(1, 3)};1H"
        for _ in range(6):
            style = rng.choice(STYLES)
            text = rng.choice(TEXTS)
            row += f"\x1b[{style}m{text}\x1b[0m"
        pyte.Stream(direct).feed(row)
        assert buffer.feed(row) == ""
        if rng.random() < 0.5:
            pyte.Stream(diffed).feed(buffer.changes())
            assert visible_cells(diffed) == visible_cells(direct)
            buffer.feed(row)
            assert buffer.changes() == ""


def test_frames_are_dropped_while_the_terminal_has_not_answered():
    reading, writing = os.pipe()
    out = writer.TerminalWriter(writing, "utf-8", on_hang_up=lambda: None)

    def arrived(wait):
        readable, _, _ = select.select([reading], [], [], wait)
        if not readable:
            return b""
        return os.read(reading, 1 << 16)

    def draw(letter):
        out.write("".join(f"\x1b[{y};1H{letter * 200}" for y in range(1, 31)))

    out.resize(200, 30)
    out.write(writer.ENTER)
    assert arrived(5) == writer.ENTER.encode()
    out.answered(0)
    draw("a")
    assert arrived(5).count(b"a") == 6000
    for letter in "bcd":
        draw(letter)
    assert arrived(0.2) == b""
    out.answered(1)
    frame = arrived(5)
    assert frame.count(b"d") == 6000
    assert b"b" not in frame
