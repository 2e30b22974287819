"""A task's accuracy on a pair of axes, on trained and on held-out cases."""

from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from ..data.tasks import has_table
from ..probes.story import Story
from ..training.history import Measure
from .colours import BLUE, ORANGE, other_run_style


def plot_accuracy(axes: Axes, story: Story) -> None:
    snapshot = story.snapshot
    history = snapshot.history.until(snapshot.step)
    for other in story.others:
        colour, dashes = other_run_style(other.number)
        steps, values = other.history.series(Measure.ACCURACY)
        axes.plot(steps, values, color=colour, linestyle=dashes, label=f"{other.title}, held-out")
    axes.plot(*history.series(Measure.TRAINED_ACCURACY), color=BLUE, linewidth=2.2, label=story.titled("trained cases"))
    axes.plot(
        *history.series(Measure.ACCURACY), "s--", color=ORANGE, markersize=4, label=story.titled("held-out cases")
    )
    task = snapshot.setup.corpus.task
    if has_table(task):
        axes.set_xscale("symlog", linthresh=10, linscale=0.2)
        axes.xaxis.set_major_formatter("{x:,.0f}")  # The default needs math text, which is switched off.
    axes.set(xlim=(0, story.last_step), ylim=(-0.02, 1.02), xlabel="step", ylabel="answers that are right")
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=2, fontsize=12)
