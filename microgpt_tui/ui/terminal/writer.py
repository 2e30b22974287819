"""Send frames no faster than the terminal takes them, and never make the sender wait.

A write to SSH succeeds long before it arrives: megabytes can queue on the way. So each frame ends with a status
query, and the terminal's answer tells that it got there. While too much is in flight, newer frames replace older.
"""

import math
import os
import threading
import time
from collections import deque
from collections.abc import Callable
from typing import NamedTuple

from .screen_buffer import ScreenBuffer

QUERY = "\x1b[5n"
ANSWER = b"\x1b[0n"
ENTER = "\x1b[?1049h"  # This and `LEAVE` switch the alternate screen.
LEAVE = "\x1b[?1049l"
WINDOW_BYTES = 6000  # At most this much may be unanswered.
QUEUE_SECONDS = 0.15  # Unanswered frames may add this much delay.
LOST_SECONDS = 5.0  # After this long, an answer is no longer awaited.


class SentFrame(NamedTuple):
    sent_at: float
    size: int  # It is counted in bytes.

    @property
    def age(self) -> float:
        return time.monotonic() - self.sent_at


class TerminalWriter:
    def __init__(self, descriptor: int, encoding: str, on_hang_up: Callable[[], object]) -> None:
        self._descriptor = descriptor
        self._encoding = encoding
        self._on_hang_up = on_hang_up
        self._screen = ScreenBuffer()
        self._changed = threading.Condition()
        self._passthrough = ""  # This output draws nothing, and is to be sent as it is.
        self._in_flight: deque[SentFrame] = deque(maxlen=256)
        self._best_round_trip = math.inf
        self._terminal_answers = False  # Some terminals never do.
        self._drawing = False
        self._writing = False
        self._hung_up = False
        threading.Thread(target=self._send, name="output", daemon=True).start()

    def write(self, output: str) -> None:
        with self._changed:
            rest = self._screen.feed(output)
            if ENTER in rest or LEAVE in rest:
                self._drawing = ENTER in rest
                self._screen.dirty.clear()
            self._passthrough += rest
            self._changed.notify_all()

    def resize(self, width: int, height: int) -> None:
        with self._changed:
            self._screen.resize(width, height)
            self._screen.dirty.clear()  # Nothing is sent until there is something new to draw.

    def repaint(self) -> None:
        with self._changed:
            self._screen.forget()
            self._changed.notify_all()

    def answered(self, count: int) -> None:
        with self._changed:
            self._terminal_answers = True
            for _ in range(min(count, len(self._in_flight))):
                frame = self._in_flight.popleft()
                self._best_round_trip = min(self._best_round_trip, frame.age)
            self._changed.notify_all()

    def settle(self, timeout: float) -> None:
        """Stop drawing, and wait for the answers still to come, or they would land on the shell's prompt."""
        with self._changed:
            self._drawing = False
            self._changed.wait_for(lambda: self._hung_up or not self._awaits_answers(), timeout)

    def drain(self, timeout: float) -> bool:
        """Wait for the output to be written, and tell whether all of it was, to a terminal that is still there."""
        with self._changed:
            done = self._changed.wait_for(lambda: self._hung_up or not self._has_unwritten(), timeout)
            return done and not self._hung_up

    def hang_up(self) -> None:
        with self._changed:
            self._hung_up = True
            self._changed.notify_all()
        self._on_hang_up()

    def _awaits_answers(self) -> bool:
        return self._terminal_answers and bool(self._in_flight)

    def _has_unwritten(self) -> bool:
        return self._writing or bool(self._passthrough)

    def _may_draw(self) -> bool:
        if not (self._drawing and self._screen.dirty):
            return False
        while self._in_flight and self._in_flight[0].age > LOST_SECONDS:
            self._in_flight.popleft()
        if not self._awaits_answers():
            return True
        on_time = self._in_flight[0].age < self._best_round_trip + QUEUE_SECONDS
        bytes_in_flight = sum(frame.size for frame in self._in_flight)
        return on_time and bytes_in_flight < WINDOW_BYTES

    def _send(self) -> None:
        while True:
            with self._changed:
                self._writing = False
                self._changed.notify_all()
                output = self._wait_for_output()
                self._writing = True
            try:
                while output:
                    written = os.write(self._descriptor, output)
                    output = output[written:]
            except OSError:
                self.hang_up()
                return

    def _wait_for_output(self) -> bytes:
        """Take what is to be sent next. The caller holds the lock."""
        while not (self._may_draw() or self._passthrough):
            self._changed.wait(1.0)
        text = self._passthrough
        self._passthrough = ""
        frame = self._screen.changes() if self._may_draw() else ""
        if frame:
            text += frame + QUERY
        output = text.encode(self._encoding, "replace")
        if frame:
            self._in_flight.append(SentFrame(time.monotonic(), len(output)))
        return output
