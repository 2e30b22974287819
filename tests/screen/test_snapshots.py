"""Whole screens as text, so that any change to the look shows as a diff.

After a change that is meant, run `UPDATE_SNAPSHOTS=1 pytest tests/screen/test_snapshots.py` and read the diff.
The runs are short and in float64, so that every CPU shows the same digits.
"""

import json
import os
from pathlib import Path

import pytest

from microgpt_tui.plan import Plan
from microgpt_tui.screen.frame.keymap import offered_views
from microgpt_tui.screen.tour import script
from microgpt_tui.screen.tour.player import TourPlayer
from microgpt_tui.storage import saves
from microgpt_tui.worker.commands import Fork, Open, Seek
from tests.support import PROSE, QUICK_PROSE

from .headless import headless

SNAPSHOTS = Path(__file__).with_name("snapshots")
STEPS = 60
SHOWN_STEP = 50
RUNS = {
    "names": {"data": "names"},
    "task": {"data": "modular", "n_embd": 16, "n_head": 4, "batch_size": 8},
    "prose": QUICK_PROSE | {"data": "verses.txt"},
}


def check(name, screens):
    path = SNAPSHOTS / f"{name}.txt"
    text = "".join(f"===== {title}\n{screen}\n" for title, screen in screens.items())
    if os.environ.get("UPDATE_SNAPSHOTS"):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8", newline="\n")
    assert text.splitlines() == path.read_text(encoding="utf-8").splitlines(), path


def slide(run, view, pane):
    """Return a tour's stop that shows one pane large."""
    beside = "beside = 'other'\n" if view == "runs" else ""
    place = f"view = '{view}'\nzoom = '{pane.title}'\nrun = 'shown'\nstep = {SHOWN_STEP}\n{beside}"
    return f"[[stop]]\n{place}caption = '{run}: {pane.title}'\n"


@pytest.mark.parametrize("run", RUNS)
def test_every_view_looks_as_it_did(run):
    Path("verses.txt").write_text(PROSE, encoding="utf-8")
    choices = RUNS[run] | {"steps": STEPS, "precision": 64}
    screens = {}
    with headless() as screen:
        screen.send(Open(Plan.new(choices), play=False))
        screen.send(Seek(SHOWN_STEP))
        views = dict(offered_views(screen.presenter.context))
        for name, view in views.items():
            screens[name] = view_and_panes(screen, name, view)
        screen.send(Fork(screen.presenter.context.run.id, 20, {"lr": 0.05}))
        views = offered_views(screen.presenter.context)
        screens["runs"] = view_and_panes(screen, "runs", views["runs"])
        screen.open("live")
        screens["live"]["with a fork"] = screen.picture((120, 36))

    panes = [(name, pane) for name, view in views.items() for pane in view.panes]
    table = "".join(f"{key} = {json.dumps(value)}\n" for key, value in choices.items())
    runs = f"[runs.shown]\n{table}[runs.other]\n{table}lr = 0.05\n"
    Path("tour.toml").write_text(runs + "".join(slide(run, *each) for each in panes), encoding="utf-8")
    tour = TourPlayer(script.read(Path("tour.toml"), None))
    with headless(tour) as screen:
        for index, (name, pane) in enumerate(panes):
            screen.send(tour.go_to(index, play=False))
            screens[name][f"{pane.title}, in a tour"] = screen.picture()

    for name, of_view in screens.items():
        check(f"{run}/{name}", of_view)


def test_a_run_on_the_answers_alone_says_so_and_is_charted_apart_from_one_on_all_tokens():
    choices = {"data": "reverse", "steps": 150}
    screens = {}
    with headless() as screen:
        screen.send(Open(Plan.new(choices), play=True))
        screen.send(Open(Plan.new(choices | {"answer_only": True}), play=True))
        for name in ("live", "history", "prompt", "graph", "task", "runs"):
            screen.open(name)
            screens[name] = screen.picture()
        screen.press("a")
        screens["runs, by accuracy"] = screen.picture()
    check("answer-only", screens)


def test_a_fine_tuned_run_looks_as_it_did():
    saves.save(Plan.new({"data": "names", "steps": STEPS}).start().seek(STEPS), Path("parent.safetensors"))
    choices = {"parent": "parent.safetensors", "data": "sort", "freeze": ("layer*",), "steps": STEPS, "precision": 64}
    screens = {}
    with headless() as screen:
        screen.send(Open(Plan.new(choices), play=False))
        screen.send(Seek(SHOWN_STEP))
        for name in ("live", "data"):
            screen.open(name)
            screens |= {f"{name}, {size[0]}×{size[1]}": screen.picture(size) for size in [(80, 24), (120, 36)]}
    check("fine-tuned", screens)


def view_and_panes(screen, name, view):
    screen.open(name)
    screens = {f"{width}×{height}": screen.picture((width, height)) for width, height in [(80, 24), (120, 36)]}
    screen.press("?")
    screens["help"] = screen.picture()
    for number, pane in enumerate(view.panes, start=1):
        screen.open(name, zoom=number)
        screens[f"{pane.title}, zoomed"] = screen.picture()
    return screens


def test_the_built_in_talk_looks_as_it_did_while_it_is_on_the_default_run():
    stops = script.read(script.BUILT_IN, None)
    tour = TourPlayer(stops)
    screens = {}
    with headless(tour) as screen:
        for index, stop in enumerate(stops):
            if stop.plan is stops[0].plan and not stop.beside:
                screen.send(tour.go_to(index, play=False))
                screens[f"stop {index + 1}"] = screen.picture((100, 28))
    check("talk", screens)
