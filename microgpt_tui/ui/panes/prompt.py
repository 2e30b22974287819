"""Why did it write that? A typed prefix, the heads that read it, and what may come next."""

import numpy as np

from ... import glyphs
from ...arrays import Floats
from ...charts import attention, bars, heat
from ...charts.canvas import Canvas, Span, window
from ...probes.facts import percent
from ...probes.reading import NextLetter, Reading, activations, held_out, next_letter, read, readable
from ...probes.samples import Samples, at_temperatures
from ..prober import Question
from ..scene import Scene
from . import samples as samples_pane
from .pane import Captions, Pane

MOST_SURPRISE = 6.0
LABELS = 13


def chosen_position(scene: Scene) -> int:
    return max(0, len(readable(scene.snapshot.origin, scene.prefix)) - scene.controls.letters_back)


def switch_head(scene: Scene, index: int) -> None:
    scene.controls.head = index
    scene.controls.off ^= {divmod(index % scene.n_heads, scene.shape.n_head)}


def ask_word(scene: Scene, *_: int) -> list[Question]:
    questions = [Question(read, (scene.prefix, scene.controls.off))]
    if scene.corpus.held.size:
        questions += [Question(held_out, (off,), patience=1.0, slow=True) for off in (frozenset(), scene.controls.off)]
    return questions


def draw_word(canvas: Canvas, scene: Scene, reading: Reading, *exams: tuple[float, float] | None) -> Captions:
    ink, controls, size = canvas.ink, scene.controls, len(reading.labels)
    position = min(chosen_position(scene), size - 1)
    width = max(2, min(10, (canvas.width - LABELS) // size))
    shown, tall = (
        window(size, (canvas.width - LABELS) // width, position),
        max(1, min(3, (canvas.height - 4) // scene.n_heads)),
    )
    surprises = heat.levels(reading.losses / MOST_SURPRISE, ink.heat)
    canvas.put(1, 1, "surprise", ink.dim)
    for x, i in enumerate(shown):
        x, label = LABELS + x * width, reading.labels[i]
        canvas.put(x + (width - 1) // 2, 0, label, ink.chosen if i == position else ink.strong)
        if i:
            heat.row(canvas, x, 1, [surprises[i - 1]], ink.heat, width)
            if width > 3:
                canvas.put(x + (width - 3) // 2, 1, f"{reading.losses[i - 1]:.1f}"[:3], ink.heat[surprises[i - 1]][1])

    def choose(x: int, _: int) -> None:
        controls.letters_back = max(0, size - 1 - shown.start - x // width)

    canvas.part(LABELS, 0, height=2).on_press(choose)
    top, cursor = 2 + (canvas.height > 7), controls.head % scene.n_heads
    if top > 2:
        canvas.put(1, 2, f"where {reading.labels[position]} looks", ink.dim)
    for y, index in enumerate(window(scene.n_heads, (canvas.height - top - 1) // tall, cursor)):
        y, head = top + y * tall, divmod(index, scene.shape.n_head)
        state = (" off", ink.bad) if head in controls.off else (" on", ink.dim)
        canvas.line(1, y, (scene.head_name(index), ink.chosen if index == cursor else ink.text), state)
        weights = reading.attention[head]
        cells = heat.levels(attention.shares(weights, scene.absolute), ink.heat)[position, shown.start : shown.stop]
        if head not in controls.off:
            heat.row(canvas, LABELS, y, cells[: position + 1 - shown.start].tolist(), ink.heat, width, tall)
        canvas.part(0, y, height=tall).on_click(switch_head, scene, index)
    canvas.line(1, canvas.height - 1, *_exam_line(canvas, scene, *exams))
    legend, surprise = attention.legend(canvas, scene.absolute), (f" · surprise: 0 to {MOST_SURPRISE:g}", ink.dim)
    return Captions([[("x switches a head", ink.dim)]], [[*legend, surprise], legend])


def _exam_line(canvas: Canvas, scene: Scene, *exams: tuple[float, float] | None) -> list[Span]:
    ink, known = canvas.ink, [exam for exam in exams[: 1 + bool(scene.controls.off)] if exam]
    if not exams:
        return [("no held-out documents to test on", ink.dim)]
    waiting = ["…"] * (1 + bool(scene.controls.off) - len(known))
    spans = [("held-out ", ink.dim), (" → ".join([f"{loss:.3f}" for loss, _ in known] + waiting), ink.held)]
    if scene.corpus.task:
        rights = [percent(right) for _, right in known]
        spans = [("right ", ink.dim), (" → ".join(rights + waiting) + "  ", ink.good), *spans]
    return spans


def ask_next(scene: Scene, *_: int) -> list[Question]:
    return [Question(next_letter, (scene.prefix, scene.controls.choosing, scene.controls.redraws, scene.controls.off))]


def draw_next(canvas: Canvas, scene: Scene, answer: NextLetter) -> Captions:
    ink, label = canvas.ink, scene.corpus.tokenizer.label
    canvas = canvas.part(1, 0, canvas.width - 2)
    half = (canvas.width - 3) // 2
    canvas.put(3, 0, "the model", ink.dim)
    canvas.put(3 + half, 0, "as sampled", ink.dim)
    for y, token in enumerate(np.argsort(-answer.raw, kind="stable")[: max(0, canvas.height - 4)].tolist(), start=1):
        canvas.put(0, y, label(token), ink.chosen if token == answer.token else ink.strong)
        for x, odds, style in ((3, answer.raw, ink.dim), (3 + half, answer.shaped, ink.accent)):
            share = float(np.nan_to_num(odds[token]))
            figure = "  – " if share == 0 else " <1%" if share < 0.005 else f"{share:4.0%}"
            canvas.line(x, y, (figure + " ", ink.text), (bars.bar(share, half - 6), style))
    _draw_strip(canvas.part(y=canvas.height - 2), scene, answer)
    outcome = "the end" if answer.token == scene.corpus.tokenizer.boundary else label(answer.token)
    verdict = [(f"draw {answer.draw:.2f} falls on ", ink.dim), (outcome, ink.key)]
    return Captions(bottom=[[*verdict, (" · d takes it", ink.dim)], verdict])


def _draw_strip(canvas: Canvas, scene: Scene, answer: NextLetter) -> None:
    """The probabilities end to end from 0 to 1, and the place of the draw."""
    ink, width = canvas.ink, canvas.width
    edges = (np.concatenate([[0], np.cumsum(np.nan_to_num(answer.shaped))]) * width).round().astype(int)
    for token in np.flatnonzero(np.diff(edges)).tolist():
        label, size = scene.corpus.tokenizer.label(token), edges[token + 1] - edges[token]
        text = label + "─" * (size - glyphs.width(label)) if size >= glyphs.width(label) else "|"
        canvas.put(edges[token], 0, text, ink.chosen if token == answer.token else ink.dim)
    bars.axis(canvas.part(y=1), "0", "", "1")
    canvas.put(int(answer.draw * width), 1, "▲", ink.key)


def _temperatures(scene: Scene, width: int) -> list[float]:
    room = max(2, min(7, width // max(13, samples_pane.column_width(scene))))
    return sorted(
        [
            scene.controls.temperature,
            *[t for t in (0, 2, 1, 0.5, 1.5, 0.25, 0.75) if t != scene.controls.temperature][: room - 1],
        ]
    )


def ask_completions(scene: Scene, width: int, height: int) -> list[Question]:
    controls, prefix = scene.controls, readable(scene.snapshot.origin, scene.prefix)
    rest = max(1, min(height - 1, 20 if scene.shape.n_layer == 1 else 10)), controls.redraws, prefix, controls.off
    return [Question(at_temperatures, (_temperatures(scene, width), controls.choosing, *rest), patience=1.0)]


def draw_completions(canvas: Canvas, scene: Scene, columns: dict[float, Samples]) -> Captions:
    ink, width = canvas.ink, (canvas.width - 1) // len(columns)
    for i, (temperature, written) in enumerate(columns.items()):
        x, words = 1 + i * width, {0.0: " greedy", 2.0: " wild"}.get(temperature, "")
        canvas.put(
            x, 0, f"{temperature:.2f}{words}", ink.chosen if temperature == scene.controls.temperature else ink.dim
        )
        spacing = 1 + (canvas.height > 2 * len(written.items))
        for y, sample in enumerate(written.items, start=1):
            canvas.line(x, y * spacing, *samples_pane.marked(canvas, sample, width - 1))
        canvas.part(x, 0, width).on_click(scene.controls.set_temperature, temperature)
    return Captions([[("each row: the same draws, from cold to hot", ink.dim)]], samples_pane.legends(canvas, scene))


def ask_inside(scene: Scene, *_: int) -> list[Question]:
    return [Question(activations, (scene.prefix, chosen_position(scene), scene.controls.off))]


def draw_inside(canvas: Canvas, scene: Scene, vectors: dict[str, Floats]) -> Captions:
    ink, layer = canvas.ink, scene.controls.head % scene.n_heads // scene.shape.n_head
    lead = max(map(len, vectors)) + 2
    room = max(1, canvas.width - lead - 7)
    if len(vectors) > canvas.height:
        vectors = {name: row for name, row in vectors.items() if "." not in name or name.startswith(f"layer{layer}.")}
    spare, y = canvas.height - len(vectors) - 1, 0
    needed = 1 + sum(min(4, -(-len(row) // room)) for row in vectors.values())
    tall = max(1, min(3, (canvas.height - len(vectors)) // needed))
    gap = canvas.height >= tall * needed + len(vectors) - 1
    for name, row in vectors.items():
        limit, width = heat.round_limit(row), max(1, min(8, room // len(row)))
        cells = heat.levels(heat.signed_shares(row, limit), ink.signed).tolist()
        lines = 1 + max(0, min(3, spare, (len(row) - 1) // room))
        canvas.put(1, y, name, ink.text)
        canvas.right(y, (f"±{limit:g}" if row.any() else "all 0", ink.dim))
        for line in range(lines):
            heat.row(canvas, lead, y, cells[line * room : (line + 1) * room], ink.signed, width, tall)
            y += tall
        if lines * room < len(row):
            canvas.put(lead + room, y - 1, "…", ink.dim)
        if name == "logits" and len(row) <= room and (width > 1 or scene.corpus.text.symbols.isascii()):
            for token in range(len(row)):
                canvas.put(lead + token * width, y, scene.corpus.tokenizer.label(token), ink.dim)
        y, spare = y + gap, spare - lines + 1
    letters = [glyphs.BOUNDARY, *map(glyphs.visible, readable(scene.snapshot.origin, scene.prefix))]
    top = [("the way of ", ink.dim), (letters[chosen_position(scene)], ink.key)]
    legend = heat.legend(canvas, "-", ink.signed, "+")
    return Captions([top], [[*legend, (" · each row on its own scale", ink.dim)], legend])


WORD = Pane(
    "Word",
    "How surprised the model was by each letter of the prefix, and where each head looks from the chosen letter. "
    "Switch a head off to see what the held-out loss and the samples owe to it.",
    draw_word,
    ask_word,
)
NEXT = Pane(
    "Next letter",
    "The model's probabilities for the next letter, and the same after temperature, top-k and top-p. Laid end to "
    "end they reach from 0 to 1, and a random draw picks the letter it falls on.",
    draw_next,
    ask_next,
)
COMPLETIONS = Pane(
    "Completions", "The prefix finished with the same draws at several temperatures.", draw_completions, ask_completions
)
INSIDE = Pane(
    "Inside",
    "The chosen letter's way through the model: each vector, under its name in gpt.py.",
    draw_inside,
    ask_inside,
)
