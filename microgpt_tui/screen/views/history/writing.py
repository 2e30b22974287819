"""The samples at each milestone."""

from collections.abc import Callable

from ....charts.canvas import Canvas, Span, clamp
from ....probes.story import SAMPLES, Milestone, Story, milestone_steps
from ...core.context import ViewContext
from ...core.view import Captions, Pane
from ...widgets import passages, samples
from .story import story_picture

LOSS_WIDTH = 6

DrawWriting = Callable[[Canvas, ViewContext, Milestone], None]


def draw(canvas: Canvas, context: ViewContext, story: Story) -> Captions:
    _table(canvas, context, story, _samples, max_lines=3)
    return Captions(_temperature(canvas, context), samples.legends(canvas, context))


def draw_prose(canvas: Canvas, context: ViewContext, story: Story) -> Captions:
    _table(canvas, context, story, _passage, max_lines=5)
    return Captions(_temperature(canvas, context), passages.legends(canvas))


def _table(canvas: Canvas, context: ViewContext, story: Story, draw_writing: DrawWriting, max_lines: int) -> None:
    """Draw each milestone's step, loss and writing, in at most `max_lines` lines."""
    palette = canvas.palette
    planned = milestone_steps(context.run.schedule.steps)
    step_width = max(4, len(str(planned[-1]))) + 1
    lines = clamp((canvas.height - 1) // len(planned), 1, max_lines)  # for each milestone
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
            if step:
                row.put(x, 0, f"{reached[step].loss:.2f}"[:4].rstrip("."), palette.accent)
            draw_writing(row.part(x=x + LOSS_WIDTH), context, reached[step])
        else:
            row.put(0, 0, label + "a replay differs from the saved run", palette.dim)


def _temperature(canvas: Canvas, context: ViewContext) -> list[list[Span]]:
    temperature = context.state(samples.SamplingState).temperature
    return [[(f"same draws, at {temperature:.2f}", canvas.palette.dim)]]


def _samples(canvas: Canvas, context: ViewContext, milestone: Milestone) -> None:
    squeezed = 0 if context.corpus.answer_only else 1  # An answer that is cut short says nothing.
    across = clamp(canvas.width // (samples.column_width(context) - squeezed), 1, SAMPLES)
    width = canvas.width // across
    keep_end = samples.would_cut_answers(context, width)
    for i, sample in enumerate(milestone.samples):
        y, column = divmod(i, across)
        canvas.line(column * width, y, *samples.marked(canvas, sample, width - 1, keep_end))


def _passage(canvas: Canvas, _: ViewContext, milestone: Milestone) -> None:
    assert milestone.passage
    passages.draw(canvas.part(width=canvas.width - 1, height=max(2, canvas.height - 1)), milestone.passage, flow=True)


WRITING = Pane(
    "Writing",
    "Five samples, or a passage, at each milestone, from the same random draws, with its loss.",
    *story_picture(draw),
    prose=story_picture(draw_prose),
)
