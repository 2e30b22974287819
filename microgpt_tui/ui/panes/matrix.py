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
    sizes, (row, column) = gpt.matrices(scene.shape), scene.controls.cell
    name = name or list(sizes)[scene.controls.matrix % len(sizes)]
    rows, columns = sizes[name]
    return Cursor(name, rows, columns, min(row, rows - 1), min(column, columns - 1))


def ask(scene: Scene, *_: int) -> list[Question]:
    return [Question(matrix, (cursor(scene).name,))]


def draw_matrix(canvas: Canvas, scene: Scene, answer: Matrix) -> Captions:
    ink, at, showing, step = canvas.ink, cursor(scene, answer.name), scene.controls.showing, scene.snapshot.step
    limit = heat.round_limit(getattr(answer, showing))
    all_in_sight = _heat_map(canvas, scene, at, getattr(answer, showing), limit)
    name, legend = (at.name, ink.strong), heat.legend(canvas, f"-{limit:g}", ink.signed, f"{limit:g}")
    words = {"gradients": f"gradients, {step} → {step + 1}", "changes": "change since the start"}.get(showing, showing)
    ways = words + ("" if all_in_sight else " · scrolls"), words, showing
    sized = [name, (f" {at.rows}×{at.columns}", ink.dim)]
    return Captions([sized, [name]], [[*legend, (f" {way}", ink.text)] for way in ways])


def _heat_map(canvas: Canvas, scene: Scene, at: Cursor, numbers: Floats, limit: float) -> bool:
    """The part around the cursor. Returns whether that is all of it."""
    ink, room_across, room_down = canvas.ink, canvas.width - LABELS, canvas.height - 1
    width = clamp(room_across // at.columns, 1, 8)
    height = clamp(room_down // at.rows, 1, (width + 1) // 2)
    rows = window(at.rows, room_down // height, at.row)
    columns = window(at.columns, room_across // width, at.column)
    left, top = LABELS + (room_across - len(columns) * width) // 2, 1 + (room_down - len(rows) * height) // 2
    grid = canvas.part(left, top, len(columns) * width, len(rows) * height)
    shown = numbers[rows.start : rows.stop, columns.start : columns.stop]
    cells = heat.levels(heat.signed_shares(shown, limit), ink.signed)
    for x in range(0, len(columns), ceil((len(str(at.columns)) + 1) / width)):
        if x * width + len(str(columns[x])) <= grid.width:
            canvas.put(left + x * width, top - 1, str(columns[x]), ink.dim)
    for y, row in enumerate(rows):
        label = scene.corpus.tokenizer.label(row) if at.name in ("wte", "lm_head") else str(row)
        canvas.put(left - 1 - glyphs.width(label), top + y * height, label, ink.key if row == at.row else ink.dim)
        heat.row(grid, 0, y * height, cells[y].tolist(), ink.signed, width, height)
    if at.row in rows and at.column in columns:
        x, y = at.column - columns.start, at.row - rows.start
        grid.put(x * width, y * height, "X" if width == 1 else f"[{' ' * (width - 2)}]", ink.signed[cells[y, x]][1])
    grid.on_press(lambda x, y: setattr(scene.controls, "cell", (rows[y // height], columns[x // width])))
    return bool(shown.shape == numbers.shape)


def draw_cell(canvas: Canvas, scene: Scene, answer: Matrix) -> Captions:
    ink, at, chosen, canvas = canvas.ink, cursor(scene, answer.name), scene.controls.showing, canvas.padded()
    canvas.put(0, 0, f"{at.name}[{at.row},{at.column}]", ink.strong)
    for y, showing in enumerate(SHOWINGS, start=1):
        number = f"{getattr(answer, showing)[at.row, at.column]:+.5g}", ink.key if showing == chosen else ink.text
        canvas.line(0, y, (f"{showing.removesuffix('s'):9}", ink.dim), number)
    plot, numbers = canvas.part(x=22) if canvas.height < 12 else canvas.part(y=5), getattr(answer, chosen)
    limit, bins = heat.round_limit(numbers), clamp(numbers.size // 8, 1, plot.width) | 1  # odd, with 0 in the middle
    bars.histogram(plot, histogram(numbers, limit, bins).counts, limit)
    norm = f"gradient norm {np.linalg.norm(answer.gradients):.3g}", ink.dim
    return Captions([[("enter: its graph", ink.dim)]], [[(f"all its {chosen} · ", ink.dim), norm], [norm]])


MATRIX = Pane(
    "Matrix",
    "One weight matrix, a cell for each weight: its values, the gradients of the next update, or the change since "
    "step 0.",
    draw_matrix,
    ask,
)
CELL = Pane("Cell", "The weight under the cursor, and the histogram of its matrix.", draw_cell, ask)
