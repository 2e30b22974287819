"""From saving a model's file to seeing it trained, on a real pty; and how fast edited models train."""

import statistics
import time

from tests.model.edits import PLAIN_PYTHON, UNUSUAL, USUAL, edited, saved, with_imports
from tests.model.test_optimizers import RULES
from tests.terminal.emulator import Terminal

from .commands import timed

SAVES = 9
STEPS = 100_000
CASES = {
    "default": [],
    "`reverse`": ["--data", "reverse"],
    "`japanese-names`, 2 layers": ["--data", "japanese-names", "--n-layer", 2],
    "`small`": ["--preset", "small"],
}


def with_other_units(revision):
    return edited(("unit.relu()", f"unit.relu() * {1 + revision / 100}"))


def with_other_constant(revision):
    return with_imports(append=RULES["momentum"].replace("0.9", f"{0.9 - revision / 100}"))


def with_other_rule(revision):
    """Each has one more operation, so that it is compiled anew."""
    rule = "def update_weight(weight, gradient, step, rate):\n    return weight - rate * {}gradient{}\n"
    return with_imports(append=rule.format("math.tanh(" * revision, ")" * revision))


def seconds_to_reload(*flags, source_of=with_other_units):
    spans = []
    with Terminal("--model", saved(source_of(1)), "--pace", "max", *flags) as terminal:
        terminal.wait("done")
        for revision in range(2, 2 + SAVES):
            terminal.watch(1)
            saved(source_of(revision))
            start = time.perf_counter()
            terminal.wait(f"Reloaded my_gpt.py v{revision}")
            spans.append(time.perf_counter() - start)
    return f"median {statistics.median(spans):.2f} s, worst {max(spans):.2f} s"


def microseconds_a_step(model, *flags):
    flags = "train", "--model", model, "--holdout", 0, *flags
    whole = min(timed(*flags, "--steps", STEPS)[0] for _ in range(2))
    start = min(timed(*flags, "--steps", 1)[0] for _ in range(2))
    return f"{(whole - start) / STEPS * 1e6:.1f} µs a step, after {start:.2f} s to start"


def rows(_):
    yield "what", "measured"
    for label, flags in CASES.items():
        yield f"save to screen, at the last step of {label}", seconds_to_reload(*flags)
    yield "save to screen, of an optimiser's constant", seconds_to_reload(source_of=with_other_constant)
    yield "save to screen, of a new optimiser", seconds_to_reload(source_of=with_other_rule)
    yield "the built-in model", microseconds_a_step("original")
    yield "an unedited copy", microseconds_a_step(saved(edited()))
    for name, source in (USUAL | {"`sum` in place of every `dot` in `linear`": UNUSUAL["the original's sums"]}).items():
        yield name, microseconds_a_step(saved(source))
    yield "plain Python in place of the API's functions", microseconds_a_step(saved(PLAIN_PYTHON))
    yield "Lion", microseconds_a_step(saved(with_imports(append=RULES["Lion"])), "--lr", 0.001)
    for name in ("dropout", "rope", "moe"):
        yield f"`--model {name}`", microseconds_a_step(name)
