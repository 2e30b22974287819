"""Attention early, in the middle, and now."""

from functools import partial

from ....charts.canvas import Canvas
from ....probes.story import Story
from ...core.context import ViewContext
from ...core.view import Captions, Pane
from ...widgets import head_grids, head_rows, heads
from .story import story_picture

MIN_ROWS_HEIGHT = 5  # the least height of one milestone, with its title


def draw(canvas: Canvas, context: ViewContext, story: Story, draw_heads: heads.DrawHeads) -> Captions:
    """Draw the three pages of grids one above another, with their steps at the left, or else side by side."""
    height = canvas.height // 3
    if height < len(story.start.forward.labels) + 2:
        return _under_titles(_side_by_side(canvas), context, story, draw_heads)
    title_width = len(f" step {context.run.schedule.steps} ")
    captions = Captions()
    for part, milestone in zip(_stacked(canvas), story.early_middle_end):
        part.put(1, part.height // 2, f"step {milestone.step}", canvas.palette.key)
        captions = draw_heads(part.part(x=title_width), context, milestone.forward)
    return captions


def draw_prose(canvas: Canvas, context: ViewContext, story: Story, draw_heads: heads.DrawHeads) -> Captions:
    if context.state(heads.AttentionState).one_head:  # One head is drawn as a grid.
        return draw(canvas, context, story, draw_heads)
    parts = _side_by_side(canvas) if canvas.height // 3 < MIN_ROWS_HEIGHT else _stacked(canvas)
    return _under_titles(parts, context, story, draw_heads)


def _side_by_side(canvas: Canvas) -> list[Canvas]:
    width = canvas.width // 3
    return [canvas.part(x=i * width, width=width) for i in range(3)]


def _stacked(canvas: Canvas) -> list[Canvas]:
    height = canvas.height // 3
    return [canvas.part(y=i * height, height=height) for i in range(3)]


def _under_titles(parts: list[Canvas], context: ViewContext, story: Story, draw_heads: heads.DrawHeads) -> Captions:
    captions = Captions()
    for part, milestone in zip(parts, story.early_middle_end):
        part.put(1, 0, f"step {milestone.step}", part.palette.key)
        captions = draw_heads(part.part(1, 1), context, milestone.forward)
    return captions


HEADS = Pane(
    "Heads",
    "Attention on the pinned word: early, in the middle, and now.",
    *story_picture(partial(draw, draw_heads=head_grids.draw)),
    large=story_picture(partial(draw, draw_heads=head_grids.draw_large)),
    prose=story_picture(partial(draw_prose, draw_heads=head_rows.draw)),
    large_prose=story_picture(partial(draw_prose, draw_heads=head_rows.draw_large)),
)
