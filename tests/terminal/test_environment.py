import os
import subprocess
import sys

import pytest

from .emulator import Terminal

# Textual's own Windows driver and parser, without the console calls. Prints what esc, ctrl+c and shift+tab become.
ON_WINDOWS = """
import asyncio, sys
from unittest import mock
from microgpt_tui.ui.terminal.environment import prepare_environment

with mock.patch("sys.platform", "win32"):
    prepare_environment()
sys.modules["textual.drivers.win32"] = mock.Mock()
from textual._xterm_parser import XTermParser
from textual.drivers.windows_driver import WindowsDriver

async def main():
    driver = WindowsDriver(mock.Mock())
    with mock.patch("textual.drivers.windows_driver.WriterThread"), mock.patch.object(driver, "write") as write:
        driver.start_application_mode()
    assert mock.call("\\x1b[>1u") in write.call_args_list, "the driver no longer turns the Kitty protocol on"
    print(*(event.key for event in XTermParser().feed("\\x1b[27u\\x1b[99;5u\\x1b[9;2u\\x1b[Z\\x03q")))

asyncio.run(main())
"""


@pytest.mark.parametrize("exported", [{}, {"TEXTUAL_DISABLE_KITTY_KEY": "1"}])
def test_on_windows_the_keys_that_the_driver_asks_for_are_understood(exported):
    result = subprocess.run(
        [sys.executable, "-c", ON_WINDOWS], env=os.environ | exported, capture_output=True, text=True, timeout=60
    )
    assert result.stdout.split() == ["escape", "ctrl+c", "shift+tab", "shift+tab", "ctrl+c", "q"], result.stderr


def test_the_size_follows_the_terminal_whatever_is_exported():
    def filled():
        rows = terminal.text.splitlines()
        return rows[-2].endswith("╯") and "q quit" in rows[-1]

    with Terminal("--paused", size=(100, 30), env={"COLUMNS": "80", "LINES": "24"}) as terminal:
        terminal.wait(filled)
        terminal.resize(130, 40)
        terminal.wait(filled)
        assert b"\x1b[>" not in terminal.output  # nor is the Kitty protocol turned on
