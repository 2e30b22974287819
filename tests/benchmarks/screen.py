"""Start-up, bytes, CPU and lag at 120×36."""

import random
import re
import statistics
import sys
import time
from pathlib import Path

import psutil

from microgpt_tui.ui.terminal.writer import QUERY
from tests.terminal import ssh
from tests.terminal.emulator import Terminal

from .commands import timed
from .keys import answer

EMPTY_APP = """
from textual.app import App
from textual.widgets import Static
class Empty(App):
    def compose(self):
        yield Static("microgpt-tui")
Empty().run()
"""


def seconds_until(pattern, *arguments, **options):
    spans = []
    for _ in range(7):
        start = time.perf_counter()
        with Terminal(*arguments, **options) as terminal:
            terminal.wait(pattern)
            spans.append(time.perf_counter() - start)
    return statistics.median(spans)


def traffic(seconds, *arguments):
    with Terminal(*arguments) as terminal:
        terminal.wait(r"step \d+/")
        terminal.watch(0.5)
        process = psutil.Process(terminal.process.pid)
        before = len(terminal.output)
        used = sum(process.cpu_times()[:2])
        rate = terminal.watch(seconds) / seconds / 1000
        frames = terminal.output[before:].count(QUERY.encode()) / seconds
        cpu = sum(process.cpu_times()[:2]) - used
    return f"{rate:.1f} kB/s, {frames:.0f} frames/s, {cpu / seconds:.1%} of a core"


def key_delays(terminal, count=20):
    delays = []
    for key, shown in [("+", "0.55"), ("-", "0.50")] * (count // 2):
        start = time.perf_counter()
        terminal.press(key)
        terminal.wait(f"temperature {shown}")
        delays.append((time.perf_counter() - start) * 1000)
        terminal.watch(0.13)
    return f"median {statistics.median(delays):.0f} ms, worst {max(delays):.0f} ms"


def rows(_):
    yield "what", "measured"
    empty = seconds_until("microgpt-tui", program=[sys.executable, "-c", EMPTY_APP])
    yield "an empty Textual app", f"{empty:.2f} s"
    for label, pattern in (("first frame", "microgpt-tui"), ("step 1", "step [1-9]")):
        yield label, f"{(took := seconds_until(pattern)):.2f} s ({took / empty:.2f}×)"
    start = time.perf_counter()
    with Terminal(env={"XDG_CACHE_HOME": str(Path("empty").resolve())}) as terminal:
        terminal.wait("step [1-9]")
        yield "step 1 on the very first start", f"{time.perf_counter() - start:.1f} s"

    yield "the talk's title", f"{seconds_until('1/20', '--tour'):.2f} s"
    endless = "--pace", "max", "--steps", 10**7
    with Terminal(*endless) as terminal:
        terminal.wait(r"step \d{6}")
        yield "`watch`, to the step of a run at full speed", f"{seconds_until('step [1-9]', 'watch'):.2f} s"

    for label, seconds, flags in [
        ("the default run", 28, []),
        ("`--fps 2`", 28, ["--fps", 2]),
        ("`--data shakespeare`", 20, ["--data", "shakespeare"]),
        ("`--pace max`", 10, endless),
        ("paused", 10, ["--paused"]),
    ]:
        yield label, traffic(seconds, *flags)
    for label, flags in (("playing", []), ("at `--pace max`", endless)):
        with Terminal(*flags) as terminal:
            terminal.wait("step [1-9]")
            yield f"`+` to screen, {label}", key_delays(terminal)

    for label, flags, steps in (("default model", [], 500_000), ("`small`", ["--preset", "small"], 6000)):
        alone = timed("train", *flags, "--steps", steps)[0] - timed("train", *flags, "--steps", 1, "--holdout", 0)[0]
        with Terminal(*flags, "--pace", "max", "--steps", steps, "--paused", answers=False) as terminal:
            terminal.wait("paused")
            yield f"`--pace max` against `train`, {label}", f"{alone * 1000 / answer(terminal, 'space')[1]:.2f}×"

    with Terminal("--pace", "max", "--steps", 100_000, answers=False) as terminal:
        terminal.wait("done")
        seeks = []
        for step in random.Random(0).sample(range(100_000), 20):
            answer(terminal, f"g{step}")
            seeks.append(answer(terminal, "enter")[1])
        yield (
            "a seek in 100,000 steps, key to screen",
            f"median {statistics.median(seeks):.0f} ms, worst {max(seeks):.0f} ms",
        )

    if ssh.SSHD:
        yield from slow_link(Path.cwd())


def slow_link(folder):
    """Far more output than the line can take. The run goes at a known pace, so its step tells the time."""
    flags = "--pace", 1000, "--steps", 10**6, "--fps", 60, "--paused"
    with (
        ssh.server(folder) as port,
        ssh.slow_line(port, 16_000, 0.2) as slow,
        Terminal(program=ssh.client(folder, slow, *flags)) as terminal,
    ):
        terminal.wait("paused")
        terminal.press("space")
        start = time.perf_counter() + 0.2
        lags = []
        for _ in range(100):
            terminal.watch(0.1)
            if match := re.search(r"step (\d+)/", terminal.text):
                lags.append(time.perf_counter() - start - int(match[1]) / 1000)
        yield (
            "SSH at 16 kB/s, 200 ms each way, `--fps 60`",
            f"at most {max(lags):.2f} s behind; `+`: {key_delays(terminal, 8)}",
        )
