"""Turn a terminal's bytes into Textual's events, however they are parted into reads."""

import codecs
import re
from collections.abc import Callable, Iterator

from textual import events
from textual._xterm_parser import XTermParser
from textual.message import Message

from .writer import ANSWER

ESCAPE = b"\x1b"
X10_MOUSE = rb"\x1b\[M..."  # The last three bytes are raw, and not UTF-8.
# An escape that starts no sequence is the key, even with the next key close behind. Textual would read alt and that
# key. Only alt with b, f and backspace is left to it, because a Mac's terminal edits by words with those.
ESCAPE_KEY = rb"\x1b(?![\[O]|[bf\x7f](?:\x1b|\Z))"
UNFINISHED = rb"\x1b(?:O|\[M.{0,2}|\[[ -?]*)?\Z"
SPECIAL = re.compile(b"(%b|%b|%b|%b)" % (re.escape(ANSWER), X10_MOUSE, UNFINISHED, ESCAPE_KEY), re.DOTALL)


class Decoder:
    def __init__(self, answered: Callable[[], object]) -> None:
        """Set up a decoder that calls `answered` for each answer to the writer's status query."""
        self.unfinished = b""
        self._answered = answered
        self._parser = XTermParser()
        self._utf8 = codecs.getincrementaldecoder("utf-8")("ignore")

    def feed(self, arrived: bytes) -> Iterator[Message]:
        *parts, last = SPECIAL.split(self.unfinished + arrived)
        self.unfinished = b""
        if parts and not last and re.fullmatch(UNFINISHED, parts[-1], re.DOTALL):
            self.unfinished = parts.pop()
        for part in [*parts, last]:
            if part == ANSWER:
                self._answered()
            elif part == ESCAPE:
                yield events.Key("escape", "\x1b")
            elif re.fullmatch(X10_MOUSE, part, re.DOTALL):
                yield from self._parser.feed(_as_sgr(part))
            elif text := self._utf8.decode(part):
                yield from self._parser.feed(text)

    def pause(self) -> Iterator[Message]:
        """Take a lone escape as the key, since nothing has come for a while.

        A begun sequence still waits for its end.
        """
        yield from self._parser.tick()
        if self.unfinished == ESCAPE:
            self.unfinished = b""
            yield events.Key("escape", "\x1b")


def _as_sgr(report: bytes) -> str:
    """Rewrite a mouse report in the form that Textual reads.

    A report from beyond column 223 gets column 0 here, so Textual drops it.
    """
    button, x, y = (max(0, byte - 32) for byte in report[3:])
    released = button & 0b1100011 == 3  # It names no button, and is neither a move nor the wheel.
    if released:
        return f"\x1b[<0;{x};{y}m"
    return f"\x1b[<{button};{x};{y}M"
