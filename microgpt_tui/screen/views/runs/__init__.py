"""The Runs view, which shows all the runs side by side, and repeats them on more seeds."""

from ....charts.canvas import Rect, clamp
from ...core.context import ViewContext
from ...core.view import Layout, View
from ...widgets import step_axis
from . import keys, seeds
from .curves import CURVES
from .listing import LISTING
from .seeds import SEEDS
from .state import all_runs

MIN_CURVES_HEIGHT = 9


def layout(area: Rect, context: ViewContext) -> Layout:
    listing, rest = area.cut_top(clamp(len(all_runs(context)) + 3, 4, area.height * 2 // 5))
    seeds_height = seeds.height_for(context, area.width)
    if rest.height - seeds_height >= MIN_CURVES_HEIGHT:
        curves, table = rest.cut_top(rest.height - seeds_height)
        return {LISTING: listing, CURVES: curves, SEEDS: table}
    return {LISTING: listing, SEEDS if context.status.experiment else CURVES: rest}


RUNS = View(
    name="Runs",
    about="Which run did best, and is that more than luck?",
    panes=(LISTING, CURVES, SEEDS),
    layout=layout,
    shortcuts=(keys.CHOOSE, keys.SHOW, keys.MORE_SEEDS, keys.HIDE, keys.DROP, keys.MEASURE, step_axis.LOG_STEPS),
    applies=lambda context: len(context.status.runs) > 1,
)
