"""Steps and characters through the commands, taking turns with any peers."""

import contextlib
import os
import subprocess
import time

from tests.support import COMMAND

from .commands import timed

ROUNDS = 3
LISTS = {  # layers, width, heads, batch, precision, steps
    "`small`": (2, 32, 4, 32, 32, 6000),
    "`medium`": (4, 48, 8, 32, 32, 2000),
    "4,192 weights, batch 1, float32": (1, 16, 4, 1, 32, 400_000),
    "27,000 weights, batch 1, float32": (2, 32, 4, 1, 32, 120_000),
    "201,000 weights, batch 1, float32": (4, 64, 4, 1, 32, 20_000),
    "the default run, float64": (1, 16, 4, 1, 64, 300_000),
}
NANOGPT = "--n-layer", 4, "--n-embd", 128, "--n-head", 4, "--block-size", 64, "--batch-size", 12
PROSE_STEPS = 800
CHARACTERS = 40_000
STUDENTS = 30


@contextlib.contextmanager
def one_core():
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, [min(cores)])
    try:
        yield
    finally:
        os.sched_setaffinity(0, cores)


def row(label, work, next_to_none, count, peer, **shape):
    """The best of a few rounds, less the time of the same command with next to no work."""
    whole = []
    start = []
    theirs = []
    for _ in range(ROUNDS):
        whole.append(timed(*work)[0])
        start.append(timed(*next_to_none)[0])
        if peer:
            theirs.append(float(subprocess.check_output(peer.format(**shape), shell=True)))
    ours = (min(whole) - min(start)) / count * 1e6
    against = (f"{min(theirs):,.1f}", f"{min(theirs) / ours:.2f}×") if peer else ("", "")
    return label, f"{ours:,.1f}", *against


def steps_row(label, flags, count, peer, **shape):
    """The peers test nothing on the way, so nothing is held out."""
    flags = "train", "--quiet", "--holdout", 0, *flags
    return row(label, [*flags, "--steps", count], [*flags, "--steps", 1], count, peer, **shape)


def rows(arguments):
    yield "work", "µs", "the peer's µs", "against it"
    prose = "--prose", "--data", arguments.prose, *NANOGPT
    yield steps_row("a step of nanoGPT's shape", prose, PROSE_STEPS, arguments.prose_peer)
    timed("train", *prose, "--steps", 50, "--holdout", 0, "--save", "run.st")
    sample = "sample", "run.st", "--length"
    yield row(
        "a sampled character, at that shape", [*sample, CHARACTERS], [*sample, 1], CHARACTERS, arguments.sample_peer
    )
    for label, (layers, width, heads, batch, precision, steps) in LISTS.items():
        flags = "--data", arguments.data, "--n-layer", layers, "--n-embd", width, "--n-head", heads
        flags += "--batch-size", batch, "--precision", precision
        shape = {"layers": layers, "width": width, "heads": heads, "batch": batch, "steps": steps // 4}
        with one_core():
            on_one = steps_row(f"a step on one core: {label}", flags, steps, arguments.peer, **shape)
        yield on_one
        if batch > 1:
            yield steps_row("the same on all cores", flags, steps, peer=None)
    yield f"a step of `small`, with {STUDENTS} processes at once", f"{crowded():,.1f}", "", ""


def crowded():
    """All their steps together, less their starts."""

    def seconds(steps):
        words = [*COMMAND, "train", "--quiet", "--holdout", "0", "--preset", "small", "--steps", str(steps), "--seed"]
        began = time.perf_counter()
        students = [
            subprocess.Popen([*words, str(seed)], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
            for seed in range(STUDENTS)
        ]
        assert not any(student.wait() for student in students)
        return time.perf_counter() - began

    return (seconds(3000) - seconds(1)) / (STUDENTS * 3000) * 1e6
