"""A screen needs neither a terminal nor Textual, and its thread never runs the model."""

import asyncio
import subprocess
import sys
import threading
from dataclasses import replace

import pytest

from microgpt_tui.engine.recorder import Recorder
from microgpt_tui.model.lines.tracer import trace_lines
from microgpt_tui.model.runtime.network import Network
from microgpt_tui.model.sampling_options import SamplingOptions
from microgpt_tui.probes.forward import forward_pass, next_letter
from microgpt_tui.probes.letter import Letter, letter_pass
from microgpt_tui.probes.parameters import gradients
from microgpt_tui.probes.samples import samples
from microgpt_tui.screen.core.navigation import Navigation, show_view
from microgpt_tui.screen.tour import script
from microgpt_tui.screen.views import VIEWS
from tests.support import PROSE, QUICK_PROSE, plan_of
from tests.ui.driving import dashboard

SCRIPT = """
import sys
from microgpt_tui.charts.palette import palette_for
from microgpt_tui.screen.core.context import Size
from microgpt_tui.screen.core.navigation import show_view
from microgpt_tui.screen.presenter import Presenter
from microgpt_tui.worker.commands import Open
from microgpt_tui.plan import Plan
from microgpt_tui.worker.worker import Worker

worker = Worker(pace=1)
worker.send(Open(Plan.new({"data": "names"}), play=False))
worker.start()
presenter = Presenter(worker, temperature=0.5)
presenter.settle(Size(80, 24))
presenter.dispatch(show_view("graph"))
for key in ["right", "d"]:
    presenter.press(key)
    presenter.settle(Size(80, 24))
print(*("".join(row) for row in presenter.draw(Size(80, 24), palette_for("dark", 256)).chars), sep="\\n")
assert "textual" not in sys.modules
"""


def test_keys_and_drawing_work_without_textual():
    text = subprocess.check_output([sys.executable, "-X", "utf8", "-c", SCRIPT], encoding="utf-8", timeout=60)
    assert "step 1/1000" in text and "a weight has no inputs; Adam moves it" in text


@pytest.fixture
def runners(monkeypatch):
    """Collect the threads that run the model: in a network, whatever they ask of it, or from its source."""
    threads = set()

    def noting(function):
        def noted(*arguments, **keywords):
            threads.add(threading.current_thread())
            return function(*arguments, **keywords)

        return noted

    monkeypatch.setattr(Network, "__getattribute__", noting(Network.__getattribute__))
    monkeypatch.setattr(Recorder, "__init__", noting(Recorder.__init__))
    return threads


def forget_answers():
    """Empty the probes' caches, in which another thread's answer would hide a call."""
    for name, module in list(sys.modules.items()):
        if name.startswith("microgpt_tui.probes."):
            for value in vars(module).values():
                if hasattr(value, "cache_clear"):
                    value.cache_clear()


WAYS_TO_RUN = {
    "forward_pass": lambda snapshot: forward_pass(snapshot, "emma"),
    "next_letter": lambda snapshot: next_letter(snapshot, "em", SamplingOptions(1.0), 0, frozenset()),
    "letter_pass": lambda snapshot: letter_pass(snapshot, Letter("emma", 1)),
    "samples": lambda snapshot: samples(snapshot, SamplingOptions(1.0), 1),
    "gradients": gradients,
    "trace_lines": lambda snapshot: trace_lines(snapshot.setup.model, snapshot.setup.shape, 1),
}


@pytest.mark.parametrize("way", WAYS_TO_RUN)
async def test_a_screen_that_ran_the_model_would_be_seen(way, runners, monkeypatch):
    async with dashboard() as user:
        presenter = user.app.presenter
        snapshot = presenter.context.snapshot
        await asyncio.to_thread(WAYS_TO_RUN[way], snapshot)
        assert threading.current_thread() not in runners
        draw = presenter.draw
        monkeypatch.setattr(presenter, "draw", lambda *arguments: (WAYS_TO_RUN[way](snapshot), draw(*arguments))[1])
        forget_answers()
        user.app._paint()
    assert threading.current_thread() in runners


CASES = {
    "names": {},
    "a task": {"data": "modular", "n_embd": 8, "batch_size": 4},
    "prose": {"content": PROSE} | QUICK_PROSE,
}


@pytest.mark.parametrize("case", CASES)
async def test_no_key_runs_the_model_on_the_screens_thread_and_drawing_changes_no_state(case, runners):
    async with dashboard(plan_of(**CASES[case] | {"steps": 20})) as user:

        async def press(*keys):
            for key in keys:
                forget_answers()
                await user.press(key)
                states = user.app.presenter.states
                forget_answers()
                user.app._paint()
                assert user.app.presenter.states is states
                assert threading.current_thread() not in runners, f"{key}\n{user.text}"

        await press("right", "n", "escape", "f", *"0.02", "enter")
        await user.until("done")
        for name, view in VIEWS.items():
            keys = [binding.key for shortcut in view.shortcuts for binding in shortcut.bindings]
            zooms = [str(number) for number in range(1, len(view.panes) + 1) for _ in range(2)]
            for key in ["?", "?", *zooms, *(key for key in keys if key != "delete")]:
                if user.app.presenter.states.get(Navigation).view != name:
                    user.app._click(show_view(name))
                    await user.settle()
                await press(key)
                if user.app.presenter.states.get(Navigation).typing:
                    await press("a", "enter")
    assert len(runners) > 1


@pytest.mark.slow
async def test_no_stop_of_the_talk_runs_the_model_on_the_screens_thread(runners):
    stops = [replace(stop, seconds=0.01) for stop in script.read(script.BUILT_IN)]
    runners.clear()  # the command reads a tour before there is a screen
    async with dashboard(stops=stops) as user:
        for _ in stops:
            await user.until(lambda: not user.worker.status.playing)
            await user.settle()
            forget_answers()
            user.app._paint()
            assert threading.current_thread() not in runners, user.text
            await user.press("pagedown")
