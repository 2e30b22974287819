"""Textual's POSIX driver, with output through a `Link`, and input that survives stray bytes and a hang-up."""

import codecs
import os
import select
import signal
import sys
from typing import Any

from textual._xterm_parser import XTermParser
from textual.drivers.linux_driver import LinuxDriver

from .link import ANSWER, Link


class SparingDriver(LinuxDriver):
    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        stdout = sys.__stdout__
        assert stdout
        self.link = Link(stdout.fileno(), stdout.encoding, lambda: os.kill(os.getpid(), signal.SIGHUP))
        self._active = False

    def write(self, data: str) -> None:
        self.link.write(data)

    def start_application_mode(self) -> None:
        if not self._active:  # a SIGCONT can come without a suspend before it
            super().start_application_mode()  # type: ignore[no-untyped-call]
            self._active = bool(self._key_thread and self._key_thread.is_alive())
        self.link.repaint()

    def disable_input(self) -> None:
        if self._active:
            self.link.settle(timeout=1.5)
        self._active = False
        super().disable_input()

    def close(self) -> None:
        self.link.drain(timeout=0.3)
        super().close()

    def run_input_thread(self) -> None:
        parser, decode, held = XTermParser(), codecs.getincrementaldecoder("utf-8")("ignore").decode, b""
        while not self.exit_event.is_set():
            arrived = b""
            if select.select([self.fileno], [], [], 0.04)[0]:
                try:
                    arrived = os.read(self.fileno, 4096)
                except OSError:
                    arrived = b""
                if not arrived:
                    return self.link.hang_up()
            data, held = held + arrived, b""
            if ANSWER in data:
                self.link.answered(data.count(ANSWER))
                data = data.replace(ANSWER, b"")
            if arrived and (tail := next((n for n in (3, 2, 1) if data.endswith(ANSWER[:n])), 0)):
                data, held = data[:-tail], data[-tail:]  # perhaps the start of an answer
            text = decode(data)
            for event in [*(parser.feed(text) if text else ()), *parser.tick()]:
                self.process_message(event)
