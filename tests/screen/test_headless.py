"""A screen needs neither a terminal nor Textual, and its thread never runs the model."""

import subprocess
import sys
import threading

from microgpt_tui.model.network import Network
from microgpt_tui.screen.frame import keymap
from microgpt_tui.screen.views import VIEWS
from tests.ui.driving import dashboard

SCRIPT = """
import sys, time
from microgpt_tui.charts.palette import palette_for
from microgpt_tui.screen.core.context import Size
from microgpt_tui.screen.presenter import Presenter
from microgpt_tui.training.commands import Open
from microgpt_tui.training.plan import Plan
from microgpt_tui.training.worker import Worker

worker = Worker(pace=1)
worker.send(Open(Plan.new({"data": "names"}), play=False))
worker.start()
presenter = Presenter(worker, temperature=0.5)
for key in ["", "right", "shift+tab", "d"]:
    presenter.press(key)
    presenter.refresh(Size(80, 24))
    while not (worker.idle and presenter.is_settled):
        if presenter.resume() or presenter.needs_refresh:
            presenter.refresh(Size(80, 24))
        time.sleep(0.01)
print(*("".join(row) for row in presenter.draw(Size(80, 24), palette_for("dark", 256)).chars), sep="\\n")
assert "textual" not in sys.modules
"""


def test_keys_and_drawing_work_without_textual():
    text = subprocess.check_output([sys.executable, "-X", "utf8", "-c", SCRIPT], encoding="utf-8", timeout=60)
    assert "step 1/1000" in text and "a weight has none; Adam moves it" in text


async def test_no_key_runs_the_model_on_the_screens_thread_and_drawing_changes_no_state(monkeypatch):
    threads = set()

    def noting(method):
        def noted(*arguments, **keywords):
            threads.add(threading.current_thread())
            return method(*arguments, **keywords)

        return noted

    for name in ("evaluate", "sample", "trace", "gradient", "train"):
        monkeypatch.setattr(Network, name, noting(getattr(Network, name)))
    async with dashboard() as user:
        for view in VIEWS.values():
            for shortcut in [*view.shortcuts, keymap.HELP]:
                for binding in shortcut.bindings:
                    if binding.key not in ("w", "enter") or view.name == "Graph":
                        await user.press(binding.key)
                        states = user.app.presenter.states
                        user.app._paint()
                        assert user.app.presenter.states is states
            await user.press("tab")
    assert len(threads) > 1 and threading.current_thread() not in threads
