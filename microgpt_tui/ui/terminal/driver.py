"""Textual's POSIX driver, with output through a `TerminalWriter`, and input that survives stray bytes and a hang-up."""

import os
import select
import signal
import sys
from typing import Any

from textual.drivers.linux_driver import LinuxDriver

from .decoder import Decoder
from .writer import TerminalWriter

POLL_SECONDS = 0.04
ESCAPE_SECONDS = 0.14  # An escape waits this long for the rest of a sequence, before it counts as the key.


class DiffingDriver(LinuxDriver):
    def __init__(self, *arguments: Any, **options: Any) -> None:
        # This must be read before Textual sets its handler.
        self._may_stop = signal.getsignal(signal.SIGTSTP) != signal.SIG_IGN
        self._continued = False
        super().__init__(*arguments, **options)
        stdout = sys.__stdout__
        assert stdout
        self.writer = TerminalWriter(stdout.fileno(), stdout.encoding, on_hang_up=_send_sighup)
        self._active = False

    def write(self, data: str) -> None:
        self.writer.write(data)

    def start_application_mode(self) -> None:
        if not self._active:  # A SIGCONT can come without a suspend before it.
            super().start_application_mode()  # type: ignore[no-untyped-call]
            self._active = bool(self._key_thread and self._key_thread.is_alive())
        self.writer.repaint()

    def disable_input(self) -> None:
        if self._active:
            self.writer.settle(timeout=1.5)
        self._active = False
        super().disable_input()

    def close(self) -> None:
        self.writer.drain(timeout=0.3)
        super().close()

    def suspend(self) -> bool:
        """Stop until `fg`, and return true. Return false at once where there is no job control."""
        if not self._may_stop:
            return False
        self.suspend_application_mode()
        self._continued = False
        handler = signal.signal(signal.SIGTSTP, signal.SIG_DFL)
        # The whole group is stopped, because the shell may be waiting for a wrapper such as `uv run`.
        # The signal is not SIGSTOP, because the system drops SIGTSTP if no shell could continue the group.
        os.killpg(os.getpgrp(), signal.SIGTSTP)
        signal.signal(signal.SIGTSTP, handler)
        self.resume_application_mode()
        return self._continued

    def _sigtstp_application(self, *_: object) -> None:
        self.suspend()

    def _sigcont_application(self, *_: object) -> None:
        self._continued = True
        self.resume_application_mode()

    def run_input_thread(self) -> None:
        decoder = Decoder(lambda: self.writer.answered(1))
        while not self.exit_event.is_set():
            timeout = ESCAPE_SECONDS if decoder.unfinished else POLL_SECONDS
            readable, _, _ = select.select([self.fileno], [], [], timeout)
            if readable:
                data = self._read()
                if not data:
                    self.writer.hang_up()
                    return
                messages = decoder.feed(data)
            else:
                messages = decoder.pause()
            for message in messages:
                self.process_message(message)

    def _read(self) -> bytes:
        """Read the input that has come, or return no bytes once the terminal has gone."""
        try:
            return os.read(self.fileno, 4096)
        except OSError:
            return b""


def _send_sighup() -> None:
    os.kill(os.getpid(), signal.SIGHUP)
