import os
import random
import select

import pyte

from microgpt_tui.ui.terminal import writer
from microgpt_tui.ui.terminal.screen_buffer import ScreenBuffer


def looks(screen):
    cells = ([screen.buffer[y][x] for x in range(screen.columns)] for y in range(screen.lines))
    return [[cell._replace(fg="") if cell.data == " " and not cell.reverse else cell for cell in row] for row in cells]


def test_sending_only_the_changes_gives_the_same_screen():
    rng = random.Random(0)
    mirror = ScreenBuffer()
    direct = pyte.Screen(12, 3)
    spared = pyte.Screen(12, 3)
    mirror.resize(12, 3)
    for _ in range(300):
        row = f"\x1b[{rng.randint(1, 3)};1H"
        for _ in range(6):
            pen = rng.choice(["38;5;81;48;5;233", "1;38;5;4;48;5;233", "7;31", "97;100", "48;2;1;2;3"])
            row += f"\x1b[{pen}m{rng.choice(['ab', '  ', 'さ', '⠶ ', 'é─'])}\x1b[0m"
        pyte.Stream(direct).feed(row)
        assert mirror.feed(row) == ""
        if rng.random() < 0.5:
            pyte.Stream(spared).feed(mirror.changes())
            assert looks(spared) == looks(direct)
            mirror.feed(row)
            assert mirror.changes() == ""


def test_frames_are_dropped_while_the_terminal_has_not_answered():
    reading, writing = os.pipe()
    out = writer.TerminalWriter(writing, "utf-8", lambda: None)

    def arrived(wait):
        return os.read(reading, 1 << 16) if select.select([reading], [], [], wait)[0] else b""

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
    assert frame.count(b"d") == 6000 and b"b" not in frame
