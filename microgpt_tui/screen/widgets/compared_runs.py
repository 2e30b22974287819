"""The other runs on the same data, and what sets each apart."""

from rich.style import Style

from ... import glyphs
from ...charts.canvas import Canvas, span_width
from ...training.schedule import FORKABLE
from ...training.settings import OPTIONS
from ...training.status import RunSummary
from ..core.context import ViewContext

FEW_RUNS = 3  # of more, the one shown is listed first, since not all may fit
GAP = 3
MAX_NAME = 24


def compared_runs(context: ViewContext) -> list[RunSummary]:
    """With the one shown among them, or none."""
    runs = [run for run in context.status.runs if run.setup.corpus.text.sha256 == context.corpus.text.sha256]
    is_among = any(run.id == context.run.id for run in runs)
    return runs if len(runs) > 1 and is_among else []


def style_of(canvas: Canvas, index: int) -> Style:
    return canvas.palette.others[index % len(canvas.palette.others)]


def legend(canvas: Canvas, context: ViewContext, runs: list[RunSummary]) -> int:
    """Returns the rows taken."""
    if not runs:
        return 0
    labels = differences(runs)
    order = list(range(len(runs)))
    if len(runs) > FEW_RUNS:
        order.sort(key=lambda i: runs[i].id != context.run.id)
    x = 1
    y = 0
    for i in order:
        if runs[i].id == context.run.id:
            entry = f"● {labels[i]}", canvas.palette.key
        else:
            entry = f"{i + 1} {labels[i]}", style_of(canvas, i)
        if x > 1 and x + span_width(entry) > canvas.width:
            if y + 1 >= canvas.height // 3:
                break
            x = 1
            y += 1
        x = canvas.line(x, y, entry) + GAP
    return y + 1


def differences(runs: list[RunSummary]) -> list[str]:
    """For each, the facts that not all of them share."""
    facts = [_facts(run) for run in runs]
    shared = set.intersection(*map(set, facts))
    return [", ".join(fact for fact in own if fact not in shared) or "the same" for own in facts]


def _facts(run: RunSummary) -> list[str]:
    choices = run.choices
    facts = [glyphs.shorten(run.setup.model.title, MAX_NAME, keep_end=True)]
    for name in dict.fromkeys([*FORKABLE, *OPTIONS]):  # what a fork changes comes first
        if label := OPTIONS[name].run_label:
            value = choices[name]
            facts.append(f"{label} {value:.3g}" if isinstance(value, float) else f"{label} {value}")
    if fork_step := run.schedule.segments[-1].first_step:
        facts.append(f"from {fork_step}")
    return facts
