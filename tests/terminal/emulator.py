"""A program on a real pseudo-terminal, and the screen that its user would see."""

import fcntl
import os
import pty
import re
import select
import struct
import subprocess
import termios
import time

import pyte

from microgpt_tui.ui.terminal.writer import QUERY
from tests.support import COMMAND

KEYS = {
    "space": " ", "enter": "\r", "esc": "\x1b", "tab": "\t", "shift+tab": "\x1b[Z", "backspace": "\x7f",
    "ctrl+c": "\x03", "ctrl+z": "\x1a", "ctrl+p": "\x10", "ctrl+l": "\x0c", "ctrl+u": "\x15",
    "up": "\x1b[A", "down": "\x1b[B", "right": "\x1b[C", "left": "\x1b[D",
    "shift+right": "\x1b[1;2C", "shift+left": "\x1b[1;2D",
    "home": "\x1b[H", "end": "\x1b[F", "pageup": "\x1b[5~", "pagedown": "\x1b[6~", "f5": "\x1b[15~",
}  # fmt: skip
TABS_ROW = 1
UNKNOWN_TO_PYTE = re.compile(rb"\x1b\[(?:[<>=?][\d;]*u|\?\d+\$p)")


def click_on_tab(name, screen_text):
    """Return what a terminal sends for a click on a view's tab."""
    column = screen_text.splitlines()[TABS_ROW].index(name.title())
    return "".join(f"\x1b[<0;{column + 1};{TABS_ROW + 1}{end}" for end in "Mm")


class Screen(pyte.Screen):
    def report_device_status(self, mode, **_):
        super().report_device_status(mode)

    def report_device_attributes(self, *_, **__):
        pass

    def select_graphic_rendition(self, *codes, **_):
        super().select_graphic_rendition(*codes)


class Terminal:
    def __init__(self, *arguments, program=COMMAND, size=(120, 36), env=(), answers=True):
        self.descriptor, far_end = pty.openpty()
        self.screen = Screen(*size)
        self.stream = pyte.ByteStream(self.screen)
        self.output = bytearray()
        if answers:
            self.screen.write_process_input = lambda answer: self.press(answer.encode())
        self.resize(*size)
        self._modes = termios.tcgetattr(self.descriptor)
        unwanted = "COLORTERM", "NO_COLOR", "COLUMNS", "LINES", "LC_ALL", "TMUX"
        inherited = {name: value for name, value in os.environ.items() if name not in unwanted}
        self.process = subprocess.Popen(
            [*program, *map(str, arguments)], stdin=far_end, stdout=far_end, stderr=far_end, start_new_session=True,
            env=inherited | {"TERM": "xterm-256color", "LANG": "C.UTF-8"} | dict(env),
            preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0),
        )  # fmt: skip
        os.close(far_end)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.hang_up()
        self.process.kill()
        self.process.wait()

    def hang_up(self):
        if self.descriptor is not None:
            os.close(self.descriptor)
            self.descriptor = None

    def resize(self, columns, rows):
        self.screen.resize(rows, columns)
        fcntl.ioctl(self.descriptor, termios.TIOCSWINSZ, struct.pack("HHHH", rows, columns, 0, 0))

    def press(self, *keys):
        for key in keys:
            os.write(self.descriptor, key if isinstance(key, bytes) else KEYS.get(key, key).encode())

    def open(self, name):
        """Click on a view's tab, and wait until it is the one that stands out."""
        self.press(click_on_tab(name, self.text))
        self.wait(lambda: self._chosen_tabs == [name.title()])

    @property
    def _chosen_tabs(self):
        cells = self.screen.buffer[TABS_ROW]
        tabs = re.finditer("[A-Z][a-z]+", self.text.splitlines()[TABS_ROW])
        return [
            tab[0]
            for tab in tabs
            if cells[tab.start()].reverse or cells[tab.start()].bg != cells[self.screen.columns - 1].bg
        ]

    def read(self, timeout):
        """Returns whether anything came."""
        if not select.select([self.descriptor], [], [], timeout)[0]:
            return False
        try:
            chunk = os.read(self.descriptor, 1 << 16)
        except OSError:  # the program has closed its end
            time.sleep(timeout)
            return False
        self.output += chunk
        self.stream.feed(UNKNOWN_TO_PYTE.sub(b"", chunk))
        return True

    def watch(self, seconds):
        """Returns how many bytes came."""
        before = len(self.output)
        end = time.monotonic() + seconds
        while time.monotonic() < end:
            self.read(0.01)
        return len(self.output) - before

    @property
    def text(self):
        columns = range(self.screen.columns)
        return "\n".join("".join(self.screen.buffer[y][x].data for x in columns) for y in range(self.screen.lines))

    @property
    def step(self):
        match = re.search(r"step (\d+)/", self.text)
        return int(match[1]) if match else -1

    def wait(self, condition, timeout=40):
        """Until a pattern is on the screen, or a function returns true, and then to the end of that frame."""
        holds = condition if callable(condition) else lambda: re.search(condition, self.text)
        end = time.monotonic() + timeout
        while not holds():
            assert time.monotonic() < end, f"never came: {condition}\n{self.text}"
            self.read(0.05)
        while self._is_within_a_frame and self.read(0.05):
            pass

    @property
    def _is_within_a_frame(self):
        """A pty hands over a large frame in parts. The dashboard ends each frame with its query."""
        return QUERY.encode() in self.output and not self.output.endswith(QUERY.encode())

    def finish(self):
        """Returns the exit status."""
        self.wait(lambda: self.process.poll() is not None)
        while self.read(0.02):
            pass
        return self.process.returncode

    @property
    def restored(self):
        left = self.output.rfind(b"\x1b[?1049l") > self.output.rfind(b"\x1b[?1049h")
        return left and not self.screen.cursor.hidden and termios.tcgetattr(self.descriptor) == self._modes
