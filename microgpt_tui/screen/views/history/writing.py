"""The samples at each milestone."""

from ....charts.canvas import Canvas, clamp
from ....probes.story import SAMPLES, Milestone, Story, milestone_steps
from ...core.context import ViewContext
from ...core.view import Captions
from ...widgets import passages, samples
from .story import story_pane

LOSS_WIDTH = 6


def draw(canvas: Canvas, context: ViewContext, story: Story) -> Captions:
    palette = canvas.palette
    planned = milestone_steps(context.run.schedule.steps)
    step_width = max(4, len(str(planned[-1]))) + 1
    lines = clamp((canvas.height - 1) // len(planned), 1, 5 if context.corpus.is_prose else 3)  # for each milestone
    reached = {milestone.step: milestone for milestone in story.milestones}
    passed = sorted([*reached, *story.missing])
    canvas.put(0, 0, "step".rjust(step_width) + " loss", palette.dim)
    for i, step in enumerate([*passed, *planned[len(passed) :]]):
        row = canvas.part(y=1 + i * lines, height=lines)
        label = f"{step:>{step_width}} "
        if i >= len(passed):
            row.put(0, 0, label + "to come", palette.faint)
        elif step in reached:
            x = row.put(0, 0, label, palette.strong)
            _milestone(row.part(x=x), context, reached[step])
        else:
            row.put(0, 0, label + "a replay here parts from this run", palette.dim)
    temperature = context.state(samples.SamplingState).temperature
    return Captions([[(f"same draws, at {temperature:.2f}", palette.dim)]], samples.legends(canvas, context))


def _milestone(canvas: Canvas, context: ViewContext, milestone: Milestone) -> None:
    if milestone.step:
        canvas.put(0, 0, f"{milestone.loss:.2f}"[:4].rstrip("."), canvas.palette.accent)
    if milestone.passage:
        return passages.draw(
            canvas.part(x=LOSS_WIDTH, width=canvas.width - LOSS_WIDTH - 1, height=max(2, canvas.height - 1)),
            milestone.passage,
            flow=True,
        )
    room = canvas.width - LOSS_WIDTH
    across = clamp(room // (samples.column_width(context) - 1), 1, SAMPLES)
    width = room // across
    for i, sample in enumerate(milestone.samples):
        y, column = divmod(i, across)
        canvas.line(LOSS_WIDTH + column * width, y, *samples.marked(canvas, sample, width - 1))


WRITING = story_pane(
    "Writing", "Five samples, or a passage, at each milestone, from the same random draws, with its loss.", draw
)
