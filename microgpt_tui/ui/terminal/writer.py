"""Send frames no faster than the terminal takes them, and never make the sender wait.

A write to SSH succeeds long before it arrives: megabytes can queue on the way. So each frame ends with a status
query, and the terminal's answer tells that it got there. While too much is under way, newer frames replace older.
"""

import math
import os
import threading
import time
from collections import deque
from collections.abc import Callable

from .screen_buffer import ScreenBuffer

QUERY = "\x1b[5n"
ANSWER = b"\x1b[0n"
ENTER = "\x1b[?1049h"
LEAVE = "\x1b[?1049l"
WINDOW_BYTES = 6000
QUEUE_SECONDS = 0.15  # the most that may be unanswered, and the delay that it may add
LOST_SECONDS = 5.0


class TerminalWriter:
    def __init__(self, descriptor: int, encoding: str, on_hang_up: Callable[[], object]) -> None:
        self._descriptor = descriptor
        self._encoding = encoding
        self._on_hang_up = on_hang_up
        self._mirror = ScreenBuffer()
        self._changed = threading.Condition()
        self._verbatim = ""
        self._under_way: deque[tuple[float, int]] = deque(maxlen=256)  # when each frame left, and its bytes
        self._round_trip = math.inf  # the quickest so far
        self._answers = self._drawing = self._writing = self._gone = False
        threading.Thread(target=self._send, name="output", daemon=True).start()

    def write(self, output: str) -> None:
        with self._changed:
            rest = self._mirror.feed(output)
            if ENTER in rest or LEAVE in rest:
                self._drawing = ENTER in rest
                self._mirror.dirty.clear()
            self._verbatim += rest
            self._changed.notify_all()

    def resize(self, width: int, height: int) -> None:
        with self._changed:
            self._mirror.resize(width, height)
            self._mirror.dirty.clear()  # until there is something new to draw

    def repaint(self) -> None:
        with self._changed:
            self._mirror.forget()
            self._changed.notify_all()

    def answered(self, count: int) -> None:
        with self._changed:
            self._answers = True
            for _ in range(min(count, len(self._under_way))):
                self._round_trip = min(self._round_trip, time.monotonic() - self._under_way.popleft()[0])
            self._changed.notify_all()

    def settle(self, timeout: float) -> None:
        """Stop drawing, and wait for the answers still to come, or they would land on the shell's prompt."""
        with self._changed:
            self._drawing = False
            self._changed.wait_for(lambda: self._gone or not (self._answers and self._under_way), timeout)

    def drain(self, timeout: float) -> bool:
        """Returns whether all was written, to a terminal that is still there."""
        with self._changed:
            done = self._changed.wait_for(lambda: self._gone or not (self._verbatim or self._writing), timeout)
            return done and not self._gone

    def hang_up(self) -> None:
        with self._changed:
            self._gone = True
            self._changed.notify_all()
        self._on_hang_up()

    def _may_draw(self) -> bool:
        if not (self._drawing and self._mirror.dirty):
            return False
        while self._under_way and time.monotonic() - self._under_way[0][0] > LOST_SECONDS:
            self._under_way.popleft()
        if not (self._answers and self._under_way):
            return True
        on_time = time.monotonic() - self._under_way[0][0] < self._round_trip + QUEUE_SECONDS
        return on_time and sum(size for _, size in self._under_way) < WINDOW_BYTES

    def _send(self) -> None:
        while True:
            with self._changed:
                self._writing = False
                self._changed.notify_all()
                while not ((draw := self._may_draw()) or self._verbatim):
                    self._changed.wait(1.0)
                frame = self._mirror.changes() if draw else ""
                output = (self._verbatim + frame + QUERY * bool(frame)).encode(self._encoding, "replace")
                self._verbatim = ""
                self._writing = True
                if frame:
                    self._under_way.append((time.monotonic(), len(output)))
            try:
                while output:
                    output = output[os.write(self._descriptor, output) :]
            except OSError:
                return self.hang_up()
