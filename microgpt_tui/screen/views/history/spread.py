"""The histogram of the weights at each milestone."""

from ....charts import bars
from ....charts.canvas import Canvas
from ....probes.story import Story, milestone_steps
from ...core.context import ViewContext
from ...core.view import Captions, Pane
from .story import story_picture

STD_WIDTH = 10


def draw(canvas: Canvas, context: ViewContext, story: Story) -> Captions:
    palette = canvas.palette
    last_step = context.run.schedule.steps
    n_rows = len(milestone_steps(last_step)) + 1
    shown = [story.start, *(milestone for milestone in story.milestones if milestone.step)]
    tallest = max(milestone.histogram.counts.max() for milestone in shown)
    height = max(1, (canvas.height - 1) // n_rows)
    step_width = len(str(last_step)) + 1
    plots = canvas.part(step_width + 1, 0, canvas.width - step_width - 1 - STD_WIDTH)
    for i, milestone in enumerate(shown):
        plot = plots.part(y=i * height, height=height)
        shares = bars.stretched(milestone.histogram.counts, plot.width) / tallest
        bars.columns(plot, shares, palette.accent if i else palette.secondary)
        baseline = (i + 1) * height - 1
        canvas.put(0, baseline, f"{milestone.step:>{step_width}}", palette.strong)
        canvas.right(baseline, (f"std {milestone.histogram.std:.2f}", palette.dim), margin=1)
    limit = story.start.histogram.limit
    bars.axis(plots.part(y=min(n_rows * height, canvas.height - 1)), f"-{limit:g}", "0", f"{limit:g}")
    return Captions(bottom=[[("weights by value at each step, on one scale", palette.dim)]])


SPREAD = Pane("Spread", "The histogram of the weights at step 0 and at each milestone.", *story_picture(draw))
