"""Steps and tokens through the commands, taking turns with any peers."""

import subprocess
import time
from pathlib import Path

from microgpt_tui.training.plan import Plan

from .commands import timed

WORK = [(1, 16, 1, 200_000), (2, 32, 1, 40_000), (2, 32, 32, 2500), (4, 64, 1, 6000), (4, 64, 32, 500)]
ROUNDS = 3


def peers(arguments, **work):
    """For each, [µs a step, µs a token]."""
    outputs = (subprocess.check_output(peer.format(**work), shell=True) for peer in arguments.peer)
    return [[float(word) for word in output.split()] for output in outputs]


def compared(label, ours, theirs):
    return label, f"{ours:,.2f}", *(f"{peer:,.2f} ({peer / ours:.2f}×)" for peer in theirs)


def rows(arguments):
    """Each is the best of a few rounds, less the time of the same command with next to no work."""
    data = str(arguments.data or "names")
    yield "work", "µs", *(f"peer {number}" for number, _ in enumerate(arguments.peer, start=1))
    for layers, width, batch, steps in WORK:
        flags = "train", "--data", data, "--n-layer", layers, "--n-embd", width, "--batch-size", batch
        whole = []
        start = []
        theirs = []
        for _ in range(ROUNDS):
            whole.append(timed(*flags, "--steps", steps)[0])
            start.append(timed(*flags, "--steps", 1, "--holdout", 0)[0])
            theirs.append(
                [p[0] for p in peers(arguments, layers=layers, width=width, batch=batch, steps=steps // 4, samples=1)]
            )
        label = f"a step: {layers} × {width}, batch {batch}"
        yield compared(label, (min(whole) - min(start)) / steps * 1e6, map(min, zip(*theirs)))

    timed("train", "--data", data, "--save", "run.st")
    theirs = [p[1] for p in peers(arguments, layers=1, width=16, batch=1, steps=1000, samples=10**6)]
    start = min(timed("sample", "run.st", "--count", 1)[0] for _ in range(ROUNDS))
    for temperature in (0.5, 1, 2):
        whole = min(timed("sample", "run.st", "--count", 10**6, "--temperature", temperature)[0] for _ in range(ROUNDS))
        ours = (whole - start) / Path("out.txt").stat().st_size * 1e6
        yield compared(f"a sampled token, of a million samples at {temperature}", ours, theirs)

    run = Plan.new({"data": data, "steps": 1_010_000, "holdout": 0}).start()
    blank = [""] * len(theirs)
    for first in (1000, 1_000_000):
        run.seek(first)
        spans = []
        for step in range(first + 1000, first + 10_001, 1000):
            began = time.perf_counter()
            run.seek(step)
            spans.append(time.perf_counter() - began)
        yield f"a bare step, from step {first:,}", f"{min(spans) * 1000:.2f}", *blank
