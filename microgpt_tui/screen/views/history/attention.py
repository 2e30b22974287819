"""Attention early, in the middle, and now."""

from ....charts.canvas import Canvas
from ....probes.story import Story
from ...core.context import ViewContext
from ...core.view import Captions
from ...widgets import heads
from .story import story_pane


def draw(canvas: Canvas, context: ViewContext, story: Story) -> Captions:
    width = canvas.width // 3
    height = canvas.height // 3
    side_by_side = height < (5 if heads.shows_rows(context) else len(story.start.forward.labels) + 2)
    title_width = len(f" step {context.run.schedule.steps} ")
    more: list[heads.More] = []
    for i, milestone in enumerate(story.early_middle_end):
        if side_by_side:
            part = canvas.part(x=i * width, width=width)
            title_row = 0
            grids = part.part(1, 1)
        elif heads.shows_rows(context):
            part = canvas.part(y=i * height, height=height)
            title_row = 0
            grids = part.part(1, 1)
        else:
            part = canvas.part(y=i * height, height=height)
            title_row = part.height // 2
            grids = part.part(x=title_width)
        part.put(1, title_row, f"step {milestone.step}", canvas.palette.key)
        more = heads.draw(grids, context, milestone.forward)
    return heads.captions(canvas, context, more)


HEADS = story_pane("Heads", "Attention on the pinned word: early, in the middle, and now.", draw)
