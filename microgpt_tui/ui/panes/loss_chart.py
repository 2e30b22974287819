"""The curve of a whole run, against the baselines and other runs. Its cost does not grow with the run."""

from collections.abc import Sequence

import numpy as np

from ...charts import bars
from ...charts.canvas import Canvas
from ...charts.plot import Plot, steady_range
from ...probes.story import curve
from ...training.history import Evaluation, History
from ..scene import Scene
from . import rivals

EVALUATION_GAP = 3  # columns, so that the line shows between the held-out squares


def draw(canvas: Canvas, scene: Scene, milestones: Sequence[int] = ()) -> None:
    palette = canvas.palette
    history = scene.history
    step = scene.snapshot.step
    smoothing = scene.controls.smoothing
    runs = [] if milestones else rivals.runs_to_compare(scene)
    canvas = canvas.part(y=rivals.legend(canvas, scene, runs))
    with_accuracy = bool(scene.corpus.task and history.evaluations and canvas.height > 6)
    last_step = max(run.schedule.steps for run in [scene.run, *runs])
    plot = Plot(canvas.part(y=int(with_accuracy)), last_step, scene.controls.log_steps)

    sampled = np.append(plot.spaced_steps(2 * plot.inside.width), [1, step])
    steps, losses = curve(history, sampled, smoothing)
    others = {i: curve(run.newest.history, sampled, smoothing) for i, run in enumerate(runs) if run is not scene.run}
    drawn = np.concatenate(
        [losses, *(ys for _, ys in others.values()), [evaluation.loss for evaluation in history.evaluations]]
    )
    plot.axes(*steady_range([*scene.corpus.baselines.values(), *drawn.tolist()]), milestones)

    for milestone in milestones:
        plot.upright(milestone, palette.faint)
    if step < history.last_step:
        plot.upright(step, palette.key)
    labels = plot.levels(scene.corpus.baselines)
    for i, (xs, ys) in others.items():
        plot.curve(xs, ys, rivals.style_of(canvas, i))
    plot.curve(steps[steps >= step], losses[steps >= step], palette.dim)
    plot.curve(steps[steps <= step], losses[steps <= step], palette.key)
    plot.points(
        [(evaluation.step, evaluation.loss) for evaluation in _spaced(plot, history.evaluations)], palette.secondary
    )
    for i, (xs, ys) in others.items():
        if len(xs):
            at = len(xs) * 9 // 10  # short of the end, where runs tend to meet
            plot.mark(xs[at], ys[at], str(i + 1), rivals.style_of(canvas, i))
    for at in (*milestones, step):
        if 0 < at <= step:
            plot.mark(at, history.smoothed_at(at, smoothing), "●", palette.strong if milestones else palette.key)
    plot.label_levels(labels)

    columns = plot.spaced_steps(plot.inside.width).tolist()
    if with_accuracy:
        canvas.line(0, 0, ("right", palette.dim), (_accuracy(history, columns), palette.good))
    plot.inside.on_press(lambda x, _: scene.worker.seek(columns[x]), drags=True)


def _spaced(plot: Plot, evaluations: Sequence[Evaluation]) -> list[Evaluation]:
    kept = []
    free_from = 0
    for evaluation in evaluations:
        if (column := plot.column(evaluation.step)) >= free_from:
            kept.append(evaluation)
            free_from = column + EVALUATION_GAP
    return kept


def _accuracy(history: History, steps: list[int]) -> str:
    evaluations = [history.evaluation_at(step) for step in steps if step <= history.last_step]
    return bars.sparkline(np.array([evaluation.accuracy if evaluation else 0 for evaluation in evaluations]))
