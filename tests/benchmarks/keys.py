"""Every key in every view on a real pty: milliseconds until the screen answers, and until it has all of the answer."""

import os
import select
import statistics
import time

import psutil

from microgpt_tui.screen.frame import keymap
from microgpt_tui.screen.views import VIEWS
from tests.support import stays_in_view
from tests.terminal.emulator import Terminal, click_on_tab

from .cases import CASES

APART = {"space", "q", "n", "f", "s", "e", "E", "D", "g", "tab", "shift+tab", "ctrl+p", "ctrl+z", "home", "end"}
LONG_OR_FINAL = {("Runs", "m"), ("Runs", "delete")}
TIME = {"b", "left", "right", "shift+left", "shift+right"}


def answer(terminal, key):
    """The first and the last output before the program comes to rest, read without emulating the screen."""
    process = psutil.Process(terminal.process.pid)
    times = []
    start = time.perf_counter()
    terminal.press(key)
    used = -1
    while (now := sum(process.cpu_times()[:2])) > used + 0.015:
        used = now
        while select.select([terminal.descriptor], [], [], 0.07)[0]:
            os.read(terminal.descriptor, 1 << 16)
            times.append((time.perf_counter() - start) * 1000)
    return (times[0], times[-1]) if times else None


def summary(timings):
    timings = [(key, timing) for key, timing in timings if timing]
    firsts = [first for _, (first, _) in timings]
    key, (_, last) = max(timings, key=lambda pair: pair[1][1])
    return f"{statistics.median(firsts):.0f} / {max(firsts):.0f} / {last:.0f} `{key}`"


def rows(arguments):
    yield (
        "median / worst / slowest to complete",
        *(view.name for view in VIEWS.values()),
        "time",
        "forms",
        "`s` `e`",
        "MB",
    )
    for name in arguments.cases:
        with Terminal(*CASES[name](), "--pace", "max", answers=False) as terminal:
            terminal.wait("done", timeout=600)
            if "two runs" in name:
                terminal.press("f")
                terminal.wait("Fork")
                terminal.press("enter")
                terminal.wait("(?s)6000/6000.*Runs", timeout=600)
            tabs = terminal.text.splitlines()[1]
            middle = str(terminal.step * 6 // 10)
            moves = [(key, answer(terminal, key)) for key in ("home", "end", "g", middle, "enter", *sorted(TIME))]
            cells = []
            for view in VIEWS.values():
                if view.name not in tabs:
                    cells.append("")
                    continue
                arrival = answer(terminal, click_on_tab(view.name, terminal.text))
                own = [
                    binding.key for shortcut in [*view.shortcuts, *keymap.EVERYWHERE] for binding in shortcut.bindings
                ]
                twice = [
                    key
                    for key in own
                    if key not in APART | TIME and (view.name, key) not in LONG_OR_FINAL
                    for _ in range(2)
                ]
                typing = ["w", "e", "m", "enter"] if "w" in own else []
                stepping = ["enter", "down", "enter", "u"] if view.name == "Model" else []
                pressed = [*(key for key in twice if stays_in_view(view, key)), *stepping, *typing, "right"]
                cells.append(summary([("click", arrival), *((key, answer(terminal, key)) for key in pressed)]))
            answer(terminal, click_on_tab("live", terminal.text))
            forms = [(key, answer(terminal, key)) for key in ("n", "x", "esc", "f", "down", "esc", "ctrl+p", "esc")]
            files = [(key, answer(terminal, key)) for key in "se"]
            memory = psutil.Process(terminal.process.pid).memory_info().rss / 1e6
            yield (
                name,
                *cells,
                summary(moves),
                summary([f for f in forms if f[0] != "esc"]),
                summary(files),
                f"{memory:.0f}",
            )
