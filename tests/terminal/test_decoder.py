import itertools

import pytest
from textual import events

from microgpt_tui.ui.terminal.decoder import Decoder

from .emulator import Terminal


def decoded(*reads):
    """An empty read is a pause."""
    found = []
    decoder = Decoder(lambda: found.append("answer"))
    for read in [*reads, b""]:
        for event in decoder.feed(read) if read else decoder.pause():
            if isinstance(event, events.MouseEvent):
                found.append((type(event).__name__, event.x, event.y))
            else:
                found.append(event.key if isinstance(event, events.Key) else event.text)
    return found


CASES = [
    (b"\x1b[MC\x80+", [("MouseMove", 95, 10)]),
    (b"\x1b[M \xc3\xa9\x1b[M#\xc3\xa9q", [("MouseDown", 162, 136), ("MouseUp", 162, 136), "q"]),
    (b"\x1b[Ma++", [("MouseScrollDown", 10, 10)]),
    (b"\x1b[MC\x00+x", ["x"]),
    (b"\x1b[<0;12;3M", [("MouseDown", 11, 2)]),
    (b"a\x1b[0n\x1b[1;2C\x1bOP", ["a", "answer", "shift+right", "f1"]),
    (b"\x1b\x1b[A\x1bq\x1b\r\x1b", ["escape", "up", "escape", "q", "escape", "enter", "escape"]),
    ("\x1b[200~さ\x1b[201~く".encode(), ["さ", "く"]),
]


@pytest.mark.parametrize(("sent", "expected"), CASES)
def test_bytes_mean_the_same_however_they_are_parted(sent, expected):
    for first, second in itertools.combinations_with_replacement(range(len(sent) + 1), 2):
        reads = sent[:first], sent[first:second], sent[second:]
        assert decoded(*filter(None, reads)) == expected, reads


@pytest.mark.parametrize("cut", range(2, 6))
def test_a_stall_within_a_mouse_report_makes_no_keys(cut):
    report = b"\x1b[MC\x80+"
    assert decoded(report[:cut], b"", report[cut:]) == [("MouseMove", 95, 10)]


def test_the_word_keys_of_a_mac_do_not_cancel_a_form():
    assert decoded(b"\x1bb\x1bb") == ["ctrl+left", "ctrl+left"]
    assert decoded(b"\x1bf1") == ["escape", "f", "1"]


def test_an_old_style_mouse_clicks_and_presses_no_key():
    with Terminal("--paused") as terminal:
        terminal.wait("step 0/1000")
        terminal.press(b"\x1b[MC\x80+", "right")
        terminal.wait("step 1/1000")
        assert "temperature 0.50" in terminal.text
        at = bytes([33 + terminal.text.splitlines()[1].index("Weights"), 34])
        terminal.press(b"\x1b[M " + at + b"\x1b[M#" + at)
        terminal.wait(r"wte\[0,0\]")
