"""What did it learn? One matrix as a heat map, and the map of the letters."""

from typing import NamedTuple

import numpy as np

from ... import glyphs
from ...arrays import Floats
from ...charts import bars, heat
from ...charts.canvas import Canvas, window
from ...model import gpt
from ...probes.embeddings import LetterMap, letter_map
from ...probes.parameters import Matrix, histogram, matrix
from ..prober import Question
from ..scene import Scene
from .pane import Captions, Pane

SHOWINGS = ("values", "gradients", "changes")
MOST_LETTERS = 150
VOWELS = "aeiouy"


class Cursor(NamedTuple):
    name: str
    rows: int
    columns: int
    row: int
    column: int


def cursor(scene: Scene) -> Cursor:
    sizes = list(gpt.matrices(scene.shape).items())
    name, (rows, columns) = sizes[scene.controls.matrix % len(sizes)]
    return Cursor(name, rows, columns, min(scene.controls.cell[0], rows - 1), min(scene.controls.cell[1], columns - 1))


def ask(scene: Scene, *_: int) -> list[Question]:
    return [Question(matrix, (cursor(scene).name,))]


def _shown(scene: Scene, answer: Matrix) -> tuple[Floats, str, int, int]:
    """The numbers, what they are, and the cursor's cell in them."""
    step, showing = scene.snapshot.step, scene.controls.showing
    numbers: Floats = getattr(answer, showing)
    words = {"gradients": f"gradients, {step} → {step + 1}", "changes": "change since the start"}.get(showing, showing)
    return (
        numbers,
        words,
        min(scene.controls.cell[0], len(numbers) - 1),
        min(scene.controls.cell[1], numbers.shape[1] - 1),
    )


def draw_matrix(canvas: Canvas, scene: Scene, answer: Matrix) -> Captions:
    ink, (numbers, words, row, column) = canvas.ink, _shown(scene, answer)
    (n_rows, n_columns), limit, lead = numbers.shape, heat.round_limit(numbers), 4
    width = max(1, min(8, (canvas.width - lead) // n_columns))
    height = max(1, min((width + 1) // 2, (canvas.height - 1) // n_rows))
    rows, columns = (
        window(n_rows, (canvas.height - 1) // height, row),
        window(n_columns, (canvas.width - lead) // width, column),
    )
    canvas = canvas.part(y=(canvas.height - 1 - len(rows) * height) // 2)
    left = lead + (canvas.width - lead - len(columns) * width) // 2
    cells = heat.levels(
        heat.signed_shares(numbers[rows.start : rows.stop, columns.start : columns.stop], limit), ink.signed
    )
    for x, c in list(enumerate(columns))[:: -(-4 // width) if width < 3 else 1]:
        canvas.put(left + x * width, 0, str(c) if x * width + len(str(c)) <= len(columns) * width else "", ink.dim)
    by_letter = answer.name in ("wte", "lm_head")
    for y, r in enumerate(rows):
        label = scene.corpus.tokenizer.label(r) if by_letter else str(r)
        canvas.put(left - 1 - glyphs.width(label), 1 + y * height, label, ink.key if r == row else ink.dim)
        heat.row(canvas, left, 1 + y * height, cells[y].tolist(), ink.signed, width, height)
    if row in rows and column in columns:
        style = ink.signed[cells[row - rows.start, column - columns.start]][1]
        mark = "X" if width == 1 else "[" + " " * (width - 2) + "]"
        canvas.put(left + (column - columns.start) * width, 1 + (row - rows.start) * height, mark, style)

    def point(x: int, y: int) -> None:
        scene.controls.cell = max(0, rows.start + y // height), max(0, columns.start + x // width)

    canvas.part(left, 1, len(columns) * width, len(rows) * height).on_press(point)
    title = [(answer.name, ink.strong), (f" {n_rows}×{n_columns}", ink.dim)]
    legend = heat.legend(canvas, f"-{limit:g}", ink.signed, f"{limit:g}")
    more = [(" · scrolls", ink.dim)] * (len(rows) < n_rows or len(columns) < n_columns)
    what = (f" {words}", ink.text)
    return Captions(
        [title, title[:1]],
        [[*legend, what, *more], [*legend, what], [*legend, (f" {scene.controls.showing}", ink.text)]],
    )


def draw_cell(canvas: Canvas, scene: Scene, answer: Matrix) -> Captions:
    ink, (numbers, _, row, column) = canvas.ink, _shown(scene, answer)
    canvas = canvas.part(1, 0, canvas.width - 2)
    plot = canvas.part(x=22) if canvas.height < 12 else canvas.part(y=5)
    canvas.put(
        0,
        0,
        f"{answer.name}[{row},{column}]".removeprefix("layer" if canvas.height < 12 and len(answer.name) > 12 else ""),
        ink.strong,
    )
    for y, showing in enumerate(SHOWINGS, start=1):
        style = ink.key if showing == scene.controls.showing else ink.text
        canvas.line(0, y, (f"{showing[:-1]:9}", ink.dim), (f"{getattr(answer, showing)[row, column]:+.5g}", style))
    limit = heat.round_limit(numbers)
    bars.histogram(plot, histogram(numbers, limit, max(1, min(plot.width, numbers.size // 8) | 1)).counts, limit)
    norm = f"gradient norm {np.linalg.norm(answer.gradients):.3g}", ink.dim
    return Captions(
        [[("enter: its graph", ink.dim)]], [[(f"all its {scene.controls.showing} · ", ink.dim), norm], [norm]]
    )


def draw_letters(canvas: Canvas, scene: Scene, answer: LetterMap) -> Captions:
    ink, tokenizer = canvas.ink, scene.corpus.tokenizer
    tokens = np.argsort(-scene.corpus.counts, kind="stable")[: min(MOST_LETTERS, canvas.width * canvas.height // 8)]
    points = np.nan_to_num(answer.points[tokens])
    limits = 1.25 ** np.ceil(np.log(np.abs(points).max(axis=0, initial=1e-3)) / np.log(1.25))
    middle_x, middle_y = (canvas.width - 2) / 2, (canvas.height - 1) / 2
    canvas.put(0, round(middle_y), "─" * canvas.width, ink.faint)
    for y in range(canvas.height):
        canvas.put(round(middle_x), y, "┼" if y == round(middle_y) else "│", ink.faint)
    taken: set[tuple[int, int]] = set()
    nearby = sorted(np.ndindex(13, 7), key=lambda spot: abs(spot[0] - 6) + 2.1 * abs(spot[1] - 3))
    for token, (x, y) in zip(tokens.tolist(), (points / limits).tolist()):
        label = tokenizer.label(token)
        size, x, y = glyphs.width(label), round(middle_x * (1 + x)), round(middle_y * (1 - y))
        for spot_x, spot_y in ((x + dx - 6, y + dy - 3) for dx, dy in nearby):
            cells = {(spot_x + i, spot_y) for i in range(size)}
            beside = {(spot_x - 1, spot_y), (spot_x + size, spot_y)}
            if not (cells | beside) & taken and all(canvas.area.holds(*cell) for cell in cells):
                taken |= cells
                canvas.put(spot_x, spot_y, label, ink.chosen if label in VOWELS else ink.strong)
                break
    scale = f"±{limits[0]:.2g} by ±{limits[1]:.2g}", ink.dim
    share = f"{answer.explained:.0%} of wte's variance", ink.dim
    vowels = [("a", ink.chosen), (" vowels · ", ink.dim)] * ("a" in tokenizer.symbols)
    return Captions([[scale]], [[*vowels, ("principal plane, ", ink.dim), share], [*vowels, share], [share]])


MATRIX = Pane(
    "Matrix",
    "One weight matrix, a cell for each weight: its values, the gradients of the next update, or the change since "
    "step 0.",
    draw_matrix,
    ask,
)
CELL = Pane("Cell", "The weight under the cursor, and the histogram of its matrix.", draw_cell, ask)
LETTERS = Pane(
    "Letters",
    "Each letter's embedding, flattened onto the plane of the first two principal components. Letters that the "
    "model treats alike lie close together.",
    draw_letters,
    lambda *_: [Question(letter_map)],
)
