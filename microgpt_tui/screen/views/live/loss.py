"""The Loss pane: the figures of the moment, over the chart of the run."""

import math

from ....charts.canvas import Canvas, Span
from ....charts.loss_range import OFF_TOP
from ....charts.plot import MARGIN
from ....probes.facts import percent
from ....training.history import Evaluation
from ...core.context import ViewContext
from ...core.view import Captions, Pane, Picture
from ...widgets import large, loss_chart, step_axis
from ...widgets.evaluation import ask, shown
from ...widgets.focus import in_focus

PARENT = loss_chart.PARENT


def draw(canvas: Canvas, context: ViewContext) -> Captions:
    evaluation = shown(context)
    figures = _figures(canvas, context, evaluation)
    if context.is_zoomed:
        canvas = _below_figures(canvas, figures)
    is_clipped = loss_chart.draw(canvas, context)
    legends = loss_chart.with_clipping(canvas, _legends(canvas, context), is_clipped)
    legends = loss_chart.with_scope(canvas, context, legends)
    return Captions(_headlines(canvas, context, figures, evaluation), legends)


def draw_large(canvas: Canvas, context: ViewContext) -> Captions:
    """Draw only the figures and curves that the caption quotes."""
    names = in_focus(context, {"accuracy": "accuracy", "parent_loss": PARENT} | loss_chart.CURVES).values()
    figures = {name: figure for name, figure in _figures(canvas, context, shown(context)).items() if name in names}
    is_clipped = loss_chart.draw_large(_below_figures(canvas, figures), context)
    legend = [(f"the {context.corpus.loss_name} · {step_axis.label(context)}", canvas.palette.dim)]
    return Captions(bottom=loss_chart.with_clipping(canvas, [legend], is_clipped))


def _below_figures(canvas: Canvas, figures: dict[str, Span]) -> Canvas:
    """Draw the figures in large digits if there is room, and return the rest of the canvas."""
    if canvas.height < 12:
        return canvas
    return canvas.part(y=large.figures(canvas, figures, left=MARGIN))


def _figures(canvas: Canvas, context: ViewContext, evaluation: Evaluation | None) -> dict[str, Span]:
    palette = canvas.palette
    figures = {}
    if evaluation and not math.isnan(evaluation.accuracy):
        figures["accuracy"] = percent(evaluation.accuracy), palette.good
    if context.step:
        figures["train"] = f"{context.history.smoothed_at(context.step):.2f}", palette.accent
    if evaluation:
        figures["held-out"] = _loss(evaluation.loss), palette.secondary
    if measured := context.history.until(context.step).parent_losses:
        figures[PARENT] = _loss(measured[-1].loss), palette.text
    return figures


def _loss(loss: float) -> str:
    return f"{loss:.2f}" if loss < 1e4 else f"{loss:.0e}"


def _headlines(
    canvas: Canvas, context: ViewContext, figures: dict[str, Span], evaluation: Evaluation | None
) -> list[list[Span]]:
    dim = canvas.palette.dim
    spans: list[Span] = []
    for name in ("train", "held-out"):
        if name in figures:
            gap = "  " if spans else ""
            spans += [(f"{gap}{name} ", dim), figures[name]]
    if not spans:
        return []
    briefest = spans[:2]
    # The accuracy goes with "held-out", since it says nothing of the trained cases.
    if accuracy := figures.get("accuracy"):
        spans += [(", ", dim), accuracy, (" right", dim)]
        briefest = [("held-out ", dim), *spans[-2:]]
    ways = [spans, briefest]
    if evaluation and evaluation.step != context.step:
        ways.insert(0, [*spans, (f" at {evaluation.step}", dim)])
    if PARENT in figures:
        ways.insert(0, [*ways[0], (f"  {PARENT} ", dim), figures[PARENT]])
    return ways


def _legends(canvas: Canvas, context: ViewContext) -> list[list[Span]]:
    palette = canvas.palette
    dim = palette.dim
    state = context.state(loss_chart.ChartState)
    line_sign, evaluation_sign = loss_chart.signs(context)
    line = f"{line_sign} ", palette.key
    axis = f" · {step_axis.label(context)}"
    if context.is_zoomed:
        axis += f" · smoothing ×{state.smoothing:g}"
    if context.corpus.held_out.size:
        legend = [line, ("train, smoothed  ", dim), (evaluation_sign, palette.secondary), (" held-out", dim)]
        if best := loss_chart.marked_best(context):
            legend += [(f"  {loss_chart.BEST}", palette.good), (f" best, at {best.step}: b", dim)]
        return [[*legend, (axis, dim)], legend, [line, ("train  ", dim), *legend[2:]]]
    why = f"no held-out loss: {context.corpus.why_none_held_out}"
    return [[line, (f"train{axis} · {why}", dim)], [line, (f"train · {why}", dim)], [(why, dim)]]


LOSS = Pane(
    "Loss",
    "How surprised the model is by each next letter; lower is better. The squares are the loss on held-out "
    "documents, which it never trains on. The line is the training loss, smoothed and measured alike: for each letter, "
    "and without repeated documents. The dotted lines are what you would get by guessing, by counting letters, and by "
    "counting pairs of letters. "
    f"{loss_chart.BEST} is the best evaluation, once a later one is worse. "
    f"{OFF_TOP} marks what is off the top. "
    "A task's accuracy is on held-out cases. Click or drag to wind the run. "
    "The sparkline at the top of the screen is the loss of "
    "each of the latest steps, unsmoothed.",
    draw,
    questions=[ask],
    shortcuts=[loss_chart.SMOOTHING, step_axis.LOG_STEPS],
    large=Picture(draw_large, [ask]),
)
