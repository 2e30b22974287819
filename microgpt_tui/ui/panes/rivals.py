"""The other runs on the same data, and what sets each apart."""

from rich.style import Style

from ...charts.canvas import Canvas, span_width
from ...training.run import Run
from ..scene import Scene


def runs_to_compare(scene: Scene) -> list[Run]:
    """With the scene's own among them, or none."""
    runs = [run for run in scene.status.runs if run.setup.corpus.text.sha256 == scene.corpus.text.sha256]
    return runs if len(runs) > 1 and scene.run in runs else []


def style_of(canvas: Canvas, index: int) -> Style:
    return canvas.palette.others[index % len(canvas.palette.others)]


def legend(canvas: Canvas, scene: Scene, runs: list[Run]) -> int:
    """Returns the rows taken. Of many runs, the one shown comes first, since not all may fit."""
    facts = [_facts(run) for run in runs]
    x = 1
    y = 0
    for i, run in sorted(enumerate(runs), key=lambda pair: len(runs) > 3 and pair[1] is not scene.run):
        differs = ", ".join(fact for fact in facts[i] if any(fact not in other for other in facts)) or "the same"
        entry = (
            (f"● {differs}", canvas.palette.key) if run is scene.run else (f"{i + 1} {differs}", style_of(canvas, i))
        )
        if x > 1 and x + span_width(entry) > canvas.width:
            if y + 1 >= canvas.height // 3:
                break
            x = 1
            y = y + 1
        x = canvas.line(x, y, entry) + 3
    return y + 1 if runs else 0


def _facts(run: Run) -> list[str]:
    settings = run.setup.settings
    segment = run.schedule.segments[-1]
    facts = [
        f"lr {segment.lr:.3g}",
        f"batch {segment.batch_size}",
        f"steps {segment.last_step}",
        f"layers {settings.n_layer}",
        f"width {settings.n_embd}",
        f"heads {settings.n_head}",
        f"context {settings.block_size}",
        f"seed {settings.seed}",
        f"holdout {settings.holdout}",
    ]
    return [*facts, f"from {segment.first_step}"] if segment.first_step else facts
