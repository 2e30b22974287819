"""One weight matrix as a heat map, and the weight under its cursor."""

from math import ceil
from typing import NamedTuple

import numpy as np

from ... import glyphs
from ...arrays import Floats
from ...charts import bars, heat
from ...charts.canvas import Canvas, clamp, window
from ...model import gpt
from ...probes.parameters import Matrix, histogram, matrix
from ..prober import Question
from ..scene import Scene
from .pane import Captions, Pane

SHOWINGS = ("values", "gradients", "changes")
LABELS = 4  # columns


class Cursor(NamedTuple):
    name: str
    rows: int
    columns: int
    row: int
    column: int


def cursor(scene: Scene, name: str | None = None) -> Cursor:
    """In the named matrix, or in the chosen one."""
    sizes = gpt.matrices(scene.shape)
    (row, column) = scene.controls.cell
    name = name or list(sizes)[scene.controls.matrix % len(sizes)]
    rows, columns = sizes[name]
    return Cursor(name, rows, columns, min(row, rows - 1), min(column, columns - 1))


def ask(scene: Scene, *_: int) -> list[Question]:
    return [Question(matrix, (cursor(scene).name,))]


def draw_matrix(canvas: Canvas, scene: Scene, answer: Matrix) -> Captions:
    palette = canvas.palette
    at = cursor(scene, answer.name)
    showing = scene.controls.showing
    step = scene.snapshot.step
    limit = heat.round_limit(getattr(answer, showing))
    all_in_sight = _heat_map(canvas, scene, at, getattr(answer, showing), limit)
    name = (at.name, palette.strong)
    legend = heat.legend(canvas, f"-{limit:g}", palette.signed, f"{limit:g}")
    words = {"gradients": f"gradients, {step} → {step + 1}", "changes": "change since the start"}.get(showing, showing)
    ways = words + ("" if all_in_sight else " · scrolls"), words, showing
    sized = [name, (f" {at.rows}×{at.columns}", palette.dim)]
    return Captions([sized, [name]], [[*legend, (f" {way}", palette.text)] for way in ways])


def _heat_map(canvas: Canvas, scene: Scene, at: Cursor, numbers: Floats, limit: float) -> bool:
    """The part around the cursor. Returns whether that is all of it."""
    palette = canvas.palette
    room_across = canvas.width - LABELS
    room_down = canvas.height - 1
    width = clamp(room_across // at.columns, 1, 8)
    height = clamp(room_down // at.rows, 1, (width + 1) // 2)
    rows = window(at.rows, room_down // height, at.row)
    columns = window(at.columns, room_across // width, at.column)
    left = LABELS + (room_across - len(columns) * width) // 2
    top = 1 + (room_down - len(rows) * height) // 2
    grid = canvas.part(left, top, len(columns) * width, len(rows) * height)
    shown = numbers[rows.start : rows.stop, columns.start : columns.stop]
    cells = heat.levels(heat.signed_shares(shown, limit), palette.signed)
    for x in range(0, len(columns), ceil((len(str(at.columns)) + 1) / width)):
        if x * width + len(str(columns[x])) <= grid.width:
            canvas.put(left + x * width, top - 1, str(columns[x]), palette.dim)
    for y, row in enumerate(rows):
        label = scene.corpus.tokenizer.label(row) if at.name in ("wte", "lm_head") else str(row)
        canvas.put(
            left - 1 - glyphs.width(label), top + y * height, label, palette.key if row == at.row else palette.dim
        )
        heat.row(grid, 0, y * height, cells[y].tolist(), palette.signed, width, height)
    if at.row in rows and at.column in columns:
        x = at.column - columns.start
        y = at.row - rows.start
        grid.put(x * width, y * height, "X" if width == 1 else f"[{' ' * (width - 2)}]", palette.signed[cells[y, x]][1])
    grid.on_press(lambda x, y: setattr(scene.controls, "cell", (rows[y // height], columns[x // width])))
    return bool(shown.shape == numbers.shape)


def draw_cell(canvas: Canvas, scene: Scene, answer: Matrix) -> Captions:
    palette = canvas.palette
    at = cursor(scene, answer.name)
    chosen = scene.controls.showing
    canvas = canvas.padded()
    canvas.put(0, 0, f"{at.name}[{at.row},{at.column}]", palette.strong)
    for y, showing in enumerate(SHOWINGS, start=1):
        number = (
            f"{getattr(answer, showing)[at.row, at.column]:+.5g}",
            palette.key if showing == chosen else palette.text,
        )
        canvas.line(0, y, (f"{showing.removesuffix('s'):9}", palette.dim), number)
    plot = canvas.part(x=22) if canvas.height < 12 else canvas.part(y=5)
    numbers = getattr(answer, chosen)
    limit = heat.round_limit(numbers)
    bins = clamp(numbers.size // 8, 1, plot.width) | 1  # odd, with 0 in the middle
    bars.histogram(plot, histogram(numbers, limit, bins).counts, limit)
    norm = f"gradient norm {np.linalg.norm(answer.gradients):.3g}", palette.dim
    return Captions([[("enter: its graph", palette.dim)]], [[(f"all its {chosen} · ", palette.dim), norm], [norm]])


MATRIX = Pane(
    "Matrix",
    "One weight matrix, a cell for each weight: its values, the gradients of the next update, or the change since "
    "step 0.",
    draw_matrix,
    ask,
)
CELL = Pane("Cell", "The weight under the cursor, and the histogram of its matrix.", draw_cell, ask)
