"""The one question that the panes of this view share."""

from collections.abc import Callable

from ....charts.canvas import Canvas
from ....probes.story import Story, tell_story
from ...core.context import ViewContext
from ...core.questions import Question, question
from ...core.view import Captions, Picture
from ...widgets import heads
from ...widgets.samples import SamplingState


def ask(context: ViewContext) -> Question[Story]:
    sampling = context.state(SamplingState)
    asked = question(tell_story, heads.pinned_word(context), sampling.temperature, sampling.redraws)
    return asked.with_max_age(1.0).slow(keep_stale=True)


def story_picture(draw: Callable[[Canvas, ViewContext, Story], Captions]) -> Picture:
    """Return a picture that waits for the story, and then draws it with `draw`."""

    def draw_when_ready(canvas: Canvas, context: ViewContext) -> Captions:
        if story := context.answer_if_ready(ask):
            return draw(canvas, context, story)
        canvas.centre(canvas.height // 2, "replaying the milestones…", canvas.palette.dim)
        return Captions()

    return Picture(draw_when_ready, [ask])
