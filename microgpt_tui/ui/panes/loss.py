"""The loss over the whole run, against the baselines and other runs."""

import math
from collections.abc import Sequence

import numpy as np

from ...charts import bars, digits, dots
from ...charts.canvas import Canvas, Span, span_width
from ...charts.plot import MARGIN, Plot, steady_range
from ...probes.facts import percent
from ...probes.story import curve
from ...training.history import Exam
from ...training.run import Run
from ..scene import Scene
from .pane import Captions, Pane


def draw(canvas: Canvas, scene: Scene) -> Captions:
    ink, controls, figures = canvas.ink, scene.controls, _figures(canvas, scene)
    if controls.zoom and canvas.height >= 12:
        canvas = canvas.part(y=_large_figures(canvas, figures))
    chart(canvas, scene)
    train, held = ("⠤⠒ ", ink.accent), (f"  {dots.BLOBS[1]} ", ink.held)
    legends = [[train, ("train, smoothed", ink.dim), held, ("held-out", ink.dim)]]
    if not scene.corpus.held.size:
        why = f"no held-out loss: {scene.corpus.why_none_held}", ink.dim
        legends = [[train, ("train · ", ink.dim), why], [why], [("no held-out loss: all texts repeat", ink.dim)]]
    extra = f" · smoothing ×{controls.smoothing:g}" if controls.zoom else ""
    legends.insert(0, [*legends[0], (f" · by step{' (log)' * controls.log_steps}{extra}", ink.dim)])
    spans = [span for name, (number, style) in figures.items() for span in ((f"  {name} ", ink.dim), (number, style))]
    exam = scene.history.exam_at(scene.snapshot.step)
    when = [(f" at {exam.step}", ink.dim)] if exam and exam.step != scene.snapshot.step else []
    tops = [spans + when, spans, spans[:2]]
    return Captions([[(top[0][0].lstrip(), ink.dim), *top[1:]] for top in tops if spans], legends)


def _figures(canvas: Canvas, scene: Scene) -> dict[str, Span]:
    step, ink, figures = scene.snapshot.step, canvas.ink, {}
    exam = scene.history.exam_at(step)
    if exam and not math.isnan(exam.accuracy):
        figures["accuracy"] = percent(exam.accuracy), ink.good
    if step:
        figures["train"] = f"{scene.history.smoothed_at(step):.2f}", ink.accent
    if exam:
        figures["held-out"] = f"{exam.loss:.2f}" if exam.loss < 1e4 else f"{exam.loss:.0e}", ink.held
    return figures


def _large_figures(canvas: Canvas, figures: dict[str, Span]) -> int:
    """Returns the rows taken."""
    scale, x = digits.scale_for(canvas), MARGIN
    for name, (number, style) in figures.items():
        x = digits.large(canvas, x, 0, number, style, scale)
        x = canvas.put(x + 1, digits.height(scale) - 1, name, canvas.ink.dim) + 2 * scale
    return digits.height(scale) + (canvas.height > 20)


def chart(canvas: Canvas, scene: Scene, milestones: Sequence[int] = ()) -> None:
    ink, controls, history, step = canvas.ink, scene.controls, scene.history, scene.snapshot.step
    runs = [run for run in scene.status.runs if run.origin.corpus.text.sha256 == scene.corpus.text.sha256]
    runs = runs if len(runs) > 1 and scene.run in runs and not milestones else []
    canvas = canvas.part(y=_run_legend(canvas, scene, runs))
    last = max(run.schedule.steps for run in [scene.run, *runs])
    with_accuracy = bool(scene.corpus.task and history.exams and canvas.height > 6)
    plot = Plot(canvas.part(y=with_accuracy), last, controls.log_steps)
    columns = plot.spaced_steps(plot.inside.width)
    sampled = np.append(plot.spaced_steps(2 * plot.inside.width), [1, step])
    steps, losses = curve(history, sampled, controls.smoothing)
    others = {run: curve(run.newest.history, sampled, controls.smoothing) for run in runs if run is not scene.run}
    extremes = [pick(ys) for ys in (losses, *(ys for _, ys in others.values())) if len(ys) for pick in (np.min, np.max)]
    plot.axes(
        *steady_range([*scene.corpus.baselines.values(), *extremes, *(e.loss for e in history.exams)]), milestones
    )

    for milestone in milestones:
        plot.upright(milestone, ink.faint)
    if step < history.last_step:
        plot.upright(step, ink.key)
    labels = plot.levels(scene.corpus.baselines)
    for run, (xs, ys) in others.items():
        plot.curve(xs, ys, ink.others[runs.index(run) % len(ink.others)])
    plot.curve(steps[steps >= step], losses[steps >= step], ink.dim)
    plot.curve(steps[steps <= step], losses[steps <= step], ink.key)
    spaced: dict[int, Exam] = {}
    for exam in history.exams:  # with gaps, so that the line shows between them
        if plot.column(exam.step) >= max(spaced, default=-9) + 3:
            spaced[plot.column(exam.step)] = exam
    plot.points([(exam.step, exam.loss) for exam in spaced.values()], ink.held)
    plot.label_levels(labels)
    for marked in (at for at in (*milestones, step) if 0 < at <= step):
        at = plot.place(marked, float(history.smoothed(np.array([marked]), controls.smoothing)[0]))
        plot.inside.put(*dots.cell(plot.inside, *at), "●", ink.strong if milestones else ink.key)
    for run, (xs, ys) in others.items():
        if len(xs):
            end = dots.cell(plot.inside, *plot.place(xs[-1], ys[-1]))
            plot.inside.put(*end, str(runs.index(run) + 1), ink.others[runs.index(run) % len(ink.others)])
    if with_accuracy:
        exams = [history.exam_at(at) for at in columns[columns <= history.last_step].tolist()]
        shares = np.array([exam.accuracy if exam else 0 for exam in exams])
        canvas.line(0, 0, ("right", ink.dim), (bars.sparkline(shares), ink.good))
    plot.inside.on_press(lambda x, _: scene.worker.seek(int(columns[min(max(0, x), len(columns) - 1)])), drags=True)


def _run_legend(canvas: Canvas, scene: Scene, runs: list[Run]) -> int:
    """Says what sets each run apart. Returns the rows taken."""
    facts = [_facts(run) for run in runs]
    x, y, ink = 1, 0, canvas.ink
    for i, run in sorted(enumerate(runs), key=lambda pair: len(runs) > 3 and pair[1] is not scene.run):
        differs = [fact for name, fact in facts[i].items() if any(other.get(name) != fact for other in facts)]
        style = ink.key if run is scene.run else ink.others[i % len(ink.others)]
        entry = f"{'●' if run is scene.run else i + 1} {', '.join(differs) or 'the same'}", style
        if x > 1 and x + span_width(entry) > canvas.width:
            if y + 1 >= canvas.height // 3:
                break
            x, y = 1, y + 1
        x = canvas.line(x, y, entry) + 3
    return y + 1 if runs else 0


def _facts(run: Run) -> dict[str, str]:
    settings, segment = run.origin.settings, run.schedule.segments[-1]
    facts = {
        "lr": f"lr {segment.lr:.3g}",
        "batch": f"batch {segment.batch_size}",
        "steps": f"{segment.last_step} steps",
        "layers": f"{settings.n_layer} layer{'s' * (settings.n_layer > 1)}",
        "width": f"width {settings.n_embd}",
        "heads": f"{settings.n_head} heads",
        "context": f"context {settings.block_size}",
        "seed": f"seed {settings.seed}",
        "holdout": f"holdout {settings.holdout}",
    }
    return facts | ({"fork": f"from {segment.first_step}"} if segment.first_step else {})


LOSS = Pane(
    "Loss",
    "How surprised the model is by each next letter; lower is better. The line is the training loss, smoothed. The "
    "squares are the loss on held-out documents, which it never trains on. The dotted lines are what you would get "
    "by guessing, by counting letters, and by counting pairs of letters. Click or drag to wind the run.",
    draw,
    hints=[("m", "smoothing"), ("x", "log axis")],
)
