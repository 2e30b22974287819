"""The signals that ask a command to stop between steps, which it does even if its output is stuck."""

import contextlib
import select
import signal
from collections.abc import Iterator
from dataclasses import dataclass, field

from . import streams

STOP_SIGNALS = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]
GRACE_SECONDS = 1.0  # A slow reader has this long to take what has been printed.


@dataclass
class StopRequest:
    signal: int = 0  # the first signal that came
    outputs: list[int] = field(default_factory=lambda: [1, 2])  # descriptors that may block
    exits: bool = False  # whether a signal ends the program there and then

    @property
    def exit_status(self) -> int:
        return 128 + self.signal

    @contextlib.contextmanager
    def watching(self, descriptor: int) -> Iterator[None]:
        self.outputs.append(descriptor)
        try:
            yield
        finally:
            self.outputs.remove(descriptor)

    @contextlib.contextmanager
    def at_once(self) -> Iterator[None]:
        """Let a signal end the program at once, during a wait in which there is nothing to lose yet."""
        self.exits = True
        try:
            yield
        finally:
            self.exits = False


@contextlib.contextmanager
def stop_requests() -> Iterator[StopRequest]:
    """Note the signals that ask to stop. Under `nohup`, a hang-up is not one of them."""
    request = StopRequest()
    has_alarm = hasattr(signal, "SIGALRM")

    def on_stop(number: int, _: object) -> None:
        if request.exits:
            raise SystemExit(128 + number)
        if not request.signal:
            request.signal = number
            if has_alarm:
                signal.setitimer(signal.ITIMER_REAL, GRACE_SECONDS, GRACE_SECONDS)

    def on_alarm(*_: object) -> None:
        """Discard the outputs that are stuck, since Python would repeat a write that a signal interrupts."""
        writable = select.select([], request.outputs, [], 0)[1]
        for descriptor in set(request.outputs) - set(writable):
            streams.discard(descriptor)

    heeded = [number for number in STOP_SIGNALS if signal.getsignal(number) != signal.SIG_IGN]
    before = {number: signal.signal(number, on_stop) for number in heeded}
    if has_alarm:
        before[signal.SIGALRM] = signal.signal(signal.SIGALRM, on_alarm)
    try:
        yield request
    finally:
        if has_alarm:
            signal.setitimer(signal.ITIMER_REAL, 0)
        for number, handler in before.items():
            signal.signal(number, handler)
