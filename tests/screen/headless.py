"""Drive the screen without a terminal or Textual."""

import contextlib
import hashlib

from microgpt_tui import folders
from microgpt_tui.charts.palette import palette_for
from microgpt_tui.screen.core.context import Size
from microgpt_tui.screen.core.navigation import Navigation
from microgpt_tui.screen.presenter import Presenter
from microgpt_tui.worker.worker import Worker


class Screen:
    def __init__(self, presenter):
        self.presenter = presenter
        self.size = Size(80, 24)

    def send(self, command):
        self.presenter.worker.send(command)
        self.presenter.settle(self.size)
        while self.presenter.worker.status.playing:
            self.presenter.settle(self.size)

    def press(self, *keys):
        for key in keys:
            self.presenter.press(key, key if len(key) == 1 else None)
            self.presenter.settle(self.size)

    def open(self, view, zoom=0):
        self.presenter.dispatch(Navigation(view, zoom))

    def picture(self, size=(80, 24)):
        """Return the screen's text, and below it a digest of its colours."""
        self.size = Size(*size)
        self.presenter.settle(self.size)
        self.presenter.dispatcher.say(None)
        canvas = self.presenter.draw(self.size, palette_for("dark", 256))
        styles = "\n".join(" ".join(map(str, row)) for row in canvas.styles)
        rows = ["".join(row).rstrip() for row in canvas.chars]
        return "\n".join([*rows, f"colours {hashlib.sha256(styles.encode()).hexdigest()[:8]}"])


@contextlib.contextmanager
def headless(tour=None):
    """The screen survives faults, so any in the log fails the test."""
    worker = Worker(pace=float("inf"))
    presenter = Presenter(worker, 0.5, tour)
    worker.start()
    try:
        yield Screen(presenter)
    finally:
        worker.stop()
        presenter.close()
    log = folders.state() / "faults.log"
    assert not log.exists(), log.read_text(encoding="utf-8")
