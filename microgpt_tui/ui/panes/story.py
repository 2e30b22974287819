"""The five pictures of a run's story. The figures show the same numbers."""

from ...charts import attention, bars
from ...charts.canvas import Canvas, clamp
from ...probes.story import SAMPLES, Milestone, Story, milestone_steps, story
from ..prober import Question
from ..scene import Scene
from . import attention as attention_pane
from . import loss_chart, samples
from .pane import Captions, Pane


def ask(scene: Scene, *_: int) -> list[Question]:
    arguments = scene.word, scene.controls.temperature, scene.controls.redraws
    return [Question(story, arguments, patience=1.0, slow=True, lingers=True)]


def _waiting(canvas: Canvas) -> Captions:
    canvas.centre(canvas.height // 2, "replaying the milestones…", canvas.palette.dim)
    return Captions()


def draw_curve(canvas: Canvas, scene: Scene) -> Captions:
    loss_chart.draw(canvas, scene, milestone_steps(scene.snapshot.schedule.steps))
    palette = canvas.palette
    legend = [
        ("●", palette.strong),
        (" milestones  ", palette.dim),
        ("⠶", palette.secondary),
        (" held-out", palette.dim),
    ]
    return Captions(
        bottom=[[("⠤⠒", palette.accent), (" train  ", palette.dim), *legend, (" · by step", palette.dim)], legend]
    )


def draw_names(canvas: Canvas, scene: Scene, told: Story | None) -> Captions:
    if not told:
        return _waiting(canvas)
    palette = canvas.palette
    steps = milestone_steps(scene.snapshot.schedule.steps)
    lead = max(4, len(str(steps[-1]))) + 2
    usual = samples.column_width(scene) - 1
    room = canvas.width - lead - 6
    lines = clamp((canvas.height - 1) // len(steps), 1, 3)  # for each milestone
    across = clamp(room // usual, 1, SAMPLES)
    canvas.put(0, 0, "step".rjust(lead - 1) + " loss", palette.dim)
    rows = sorted([*told.missing, *(milestone.step for milestone in told.milestones)])
    for step in told.missing:
        canvas.put(
            0, 1 + rows.index(step) * lines, f"{step:>{lead - 1}} a replay here parts from this run", palette.dim
        )
    for milestone in told.milestones:
        y = 1 + rows.index(milestone.step) * lines
        canvas.line(0, y, (f"{milestone.step:>{lead - 1}} ", palette.strong), (_loss(milestone), palette.accent))
        for j, sample in enumerate(milestone.samples[: across * lines]):
            spans = samples.marked(canvas, sample, room // across - 1)
            canvas.line(lead + 6 + j % across * (room // across), y + j // across, *spans)
    for i, step in list(enumerate(steps))[len(rows) :]:
        canvas.put(0, 1 + i * lines, f"{step:>{lead - 1}} to come", palette.faint)
    temperature = [(f"same draws, at {scene.controls.temperature:.2f}", palette.dim)]
    return Captions([temperature], samples.legends(canvas, scene))


def _loss(milestone: Milestone) -> str:
    return f"{milestone.loss:.2f}"[:4].rstrip(".") if milestone.step else ""


def draw_spread(canvas: Canvas, scene: Scene, told: Story | None) -> Captions:
    if not told:
        return _waiting(canvas)
    slots = len(milestone_steps(scene.snapshot.schedule.steps)) + 1
    palette = canvas.palette
    shown = [told.start, *(milestone for milestone in told.milestones if milestone.step)]
    top = max(milestone.histogram.counts.max() for milestone in shown)
    limit = told.start.histogram.limit
    height = max(1, (canvas.height - 1) // slots)
    lead = len(str(scene.snapshot.schedule.steps)) + 2
    plots = canvas.part(lead, 0, canvas.width - lead - 10)
    for i, milestone in enumerate(shown):
        part = plots.part(y=i * height, height=height)
        y = (i + 1) * height - 1
        bars.columns(
            part,
            bars.stretched(milestone.histogram.counts, part.width) / top,
            palette.accent if i else palette.secondary,
        )
        canvas.put(0, y, f"{milestone.step:>{lead - 1}}", palette.strong)
        canvas.right(y, (f"std {milestone.histogram.spread:.2f}", palette.dim), margin=1)
    bars.axis(plots.part(y=min(slots * height, canvas.height - 1)), f"-{limit:g}", "0", f"{limit:g}")
    return Captions(bottom=[[("weights by value at each step, on one scale", palette.dim)]])


def draw_attention(canvas: Canvas, scene: Scene, told: Story | None) -> Captions:
    if not told:
        return _waiting(canvas)
    chosen = told.early_middle_end
    labels = told.start.reading.labels
    side_by_side = canvas.height // 3 < len(labels) + 2
    lead = len(f" step {scene.snapshot.schedule.steps} ")
    more = list[str]()
    for i, milestone in enumerate(chosen):
        if side_by_side:
            part = canvas.part(x=i * (canvas.width // 3), width=canvas.width // 3)
            title_row = 0
            grids = part.part(1, 1)
        else:
            part = canvas.part(y=i * (canvas.height // 3), height=canvas.height // 3)
            title_row = part.height // 2
            grids = part.part(x=lead)
        part.put(1, title_row, f"step {milestone.step}", canvas.palette.key)
        more = attention_pane.heads(grids, scene, milestone.reading)
    return attention_pane.captions(canvas, scene, more)


def draw_summary(canvas: Canvas, scene: Scene, told: Story | None) -> Captions:
    if not told:
        return _waiting(canvas)
    palette = canvas.palette
    now = told.milestones[-1]
    start = told.start.histogram
    upper, lower = canvas.area.cut_top(canvas.height // 2)
    left = canvas.width * 7 // 10
    (curve, spread) = upper.cut_left(left)
    (heads, names) = lower.cut_left(left)
    loss_chart.draw(canvas.part(*curve), scene)
    part = canvas.part(spread.x + 1, 0, spread.width - 2, spread.height)
    then = (f"{start.spread:.2f}", palette.secondary)
    spread_now = (f"{now.histogram.spread:.2f}", palette.accent)
    part.line(0, 0, ("std ", palette.dim), then, (" → ", palette.dim), spread_now)
    bars.histogram(part.part(y=1), now.histogram.counts, start.limit, start.counts)
    attention_pane.heads(canvas.part(*heads), scene, now.reading)
    samples.grid(canvas.part(names.x + 1, names.y + 1, names.width - 1), scene, now.samples)
    contents = [(" · loss, weights, attention and samples", palette.dim)]
    legend = attention.legend(canvas, scene.absolute)
    return Captions([[(f"at {now.step}", palette.dim)]], [legend + contents, legend])


CURVE = Pane("Curve", "The loss, with the milestones marked.", draw_curve)
NAMES = Pane("Writing", "Five samples at each milestone, from the same random draws, with its loss.", draw_names, ask)
SPREAD = Pane("Spread", "The histogram of the weights at step 0 and at each milestone.", draw_spread, ask)
HEADS = Pane("Heads", "Attention on the pinned word: early, in the middle, and now.", draw_attention, ask)
SUMMARY = Pane("Summary", "The loss, the weights then and now, attention and samples, together.", draw_summary, ask)
