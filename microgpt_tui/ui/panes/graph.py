"""How did this weight get its gradient? One node of the scalar graph, with the chain rule written out."""

from ... import glyphs
from ...charts import bars
from ...charts.canvas import Canvas, window
from ...probes.nodes import LOSS, Links, Neighbourhood, Node, neighbourhood
from ...probes.parameters import Update
from ..prober import Question
from ..scene import Scene
from .pane import Captions, Pane

MEANINGS = {
    "mean": "the mean of the token losses", "add": "a sum of two", "multiply": "a product of two",
    "power": "its first input to the power of its second", "exp": "e to the power of its input",
    "log": "the logarithm of its input", "relu": "its input, or 0 if that is negative", "total": "a sum of many",
    "dot": "a dot product", "largest": "the largest of its inputs", "pick": "the input that a token picks",
    "log_sum_exp": "log of the sum of exp of its inputs", "weight": "a weight", "constant": "a constant",
    "token": "a token of the document",
}  # fmt: skip


def ask(scene: Scene, *_: int) -> list[Question]:
    return [Question(neighbourhood, (scene.controls.member, *scene.controls.trail[-30:]))]


def visit(scene: Scene, *nodes: int) -> None:
    scene.controls.trail += nodes
    scene.controls.link = 0
    scene.controls.among_consumers = False


def active_links(scene: Scene, around: Neighbourhood) -> Links:
    on_consumers = (scene.controls.among_consumers or not around.inputs.largest) and around.consumers.largest
    return around.consumers if on_consumers else around.inputs


def _label(node: Node) -> str:
    return node.name or node.operation


def draw_node(canvas: Canvas, scene: Scene, around: Neighbourhood) -> Captions:
    palette = canvas.palette
    node = around.node
    step = scene.snapshot.step
    canvas, gap = canvas.part(1, int(canvas.height > 5), canvas.width - 2), 1 + (canvas.height > 6)
    canvas.line(0, 0, (_label(node), palette.key), (f"  {MEANINGS[node.operation]}", palette.dim))
    numbers = (
        ("value ", palette.dim),
        (f"{node.value:+.6g}", palette.strong),
        ("   gradient ", palette.dim),
        (f"{node.grad:+.6g}", palette.secondary),
    )
    x = canvas.line(0, gap, *numbers)
    if node.position is not None:
        letters = [glyphs.BOUNDARY, *map(glyphs.visible, around.document[: node.position + 1]), glyphs.BOUNDARY]
        canvas.put(x + 3, gap, f"reading {letters[node.position]}, before {letters[node.position + 1]}", palette.dim)
    way = " › ".join(map(_label, around.trail))
    canvas.put(0, 2 * gap, glyphs.shorten(way, canvas.width, keep_end=True), palette.dim)
    member = f" ({scene.controls.member % around.batch_size + 1} of {around.batch_size})" * (around.batch_size > 1)
    when = "no update follows" if scene.snapshot.done else f"update {step} → {step + 1}"
    document = glyphs.shorten(glyphs.visible(around.document), 20), palette.strong
    return Captions([[document, (f"{member} · {when}", palette.dim)]])


def draw_inputs(canvas: Canvas, scene: Scene, around: Neighbourhood) -> Captions:
    palette = canvas.palette
    if around.update:
        return _draw_update(canvas.padded(), scene, around, around.update)
    if not around.inputs.largest:
        canvas.put(1, 0, "None: this number is given, and learns nothing.", palette.dim)
        return Captions()
    _table(canvas, scene, around, around.inputs, ("slope", "gradient", "passes down"))
    return Captions(
        [[("the gradient flows on into these", palette.dim)]], [[("slope: d this node / d input", palette.dim)]]
    )


def draw_consumers(canvas: Canvas, scene: Scene, around: Neighbourhood) -> Captions:
    palette = canvas.palette
    links = around.consumers
    if not links.largest:
        start = "None: the backward pass starts here, with a gradient of 1"
        start += f" shared among the batch of {around.batch_size}." if around.batch_size > 1 else "."
        canvas.padded().paragraph(0, start if around.node.id == LOSS else "None pass it a gradient.", palette.dim)
        return Captions()
    _table(canvas, scene, around, links, ("slope", "its gradient", "sends here"))
    whole = sum(link.contribution for link in links.largest) + links.rest
    total = [
        (f"all {len(links.largest) + links.n_rest} add up to the gradient: ", palette.dim),
        (f"{whole:+.6g}", palette.secondary),
    ]
    return Captions([[("the gradient comes from these", palette.dim)]], [total])


def _table(canvas: Canvas, scene: Scene, around: Neighbourhood, links: Links, heads: tuple[str, str, str]) -> None:
    palette = canvas.palette
    active = links is active_links(scene, around)
    count = len(links.largest)
    cursor = min(scene.controls.link, count - 1) if active else 0
    cut = count > canvas.height - 1 or links.n_rest > 0
    shown = window(count, canvas.height - 1 - cut, cursor)
    lead = max(8, min(30, canvas.width - 50))
    canvas.put(1 + lead, 0, f"{'value':>10}{heads[0]:>10}{heads[1]:>14}{heads[2]:>13}", palette.dim)
    most = max(abs(link.contribution) for link in links.largest) or 1
    for y, (other, slope, contribution) in enumerate(links.largest[shown.start : shown.stop], start=1):
        grad = around.node.grad if links is around.inputs else other.grad
        place = "" if other.position is None else f" @{other.position}"
        style = palette.chosen if active and shown[y - 1] == cursor else palette.text
        canvas.put(1, y, glyphs.shorten(_label(other), lead - len(place)) + place, style)
        x = canvas.put(1 + lead, y, f"{other.value:>+10.3g}", palette.dim)
        if other.toward_weight:
            x = canvas.line(
                x,
                y,
                (f"{slope:>+10.3g} × {grad:>+11.4g} = ", palette.text),
                (f"{contribution:>+10.4g} ", palette.secondary),
            )
            canvas.put(x, y, bars.bar(abs(contribution) / most, canvas.width - x - 1), palette.secondary)
        canvas.part(0, y, height=1).on_click(visit, scene, other.id)
    if cut:
        rest = links.rest + sum(link.contribution for i, link in enumerate(links.largest) if i not in shown)
        canvas.put(1, len(shown) + 1, f"{count + links.n_rest - len(shown):,} more", palette.dim)
        canvas.put(1 + lead + 37, len(shown) + 1, f"{rest:>+10.4g}", palette.secondary)


def _draw_update(canvas: Canvas, scene: Scene, around: Neighbourhood, update: Update) -> Captions:
    palette = canvas.palette
    value = around.node.value
    if scene.snapshot.done:
        canvas.put(0, 0, f"The run is over: m {update.m:+.4g}, v {update.v:.4g}, and no update follows.", palette.dim)
        return Captions()
    rows = [
        (
            "gradient",
            f"{update.gradient:+.6g}",
            "of the whole batch" if around.batch_size > 1 else "from the chain rule",
        ),
        ("m", f"{update.m:+.4g} → {update.next_m:+.4g}", "running mean of gradients"),
        ("v", f"{update.v:.4g} → {update.next_v:.4g}", "running mean of their squares"),
        ("rate", f"{update.rate:.4g}", "falls to 0 over the run"),
        ("update", f"{update.change:+.6g}", "-rate × m / sqrt(v), unbiased"),
        ("weight", f"{value:+.6g} → {value + update.change:+.6g}", "press → to see it"),
    ]
    for y, (name, number, meaning) in enumerate(rows):
        y *= 1 + (canvas.height > 11)
        canvas.line(
            0,
            y,
            (f"{name:10}", palette.dim),
            (f"{number:28}", palette.key if name == "update" else palette.text),
            (meaning, palette.dim),
        )
    return Captions([[("a weight has none; Adam moves it", palette.dim)]])


NODE = Pane(
    "Node",
    "One number in the computation of the next document's loss. Its gradient says how the loss would change with it.",
    draw_node,
    ask,
)
INPUTS = Pane(
    "Inputs",
    "What the node is computed from (@ gives the position). Each gets the node's gradient times the local slope. "
    "At a weight, this shows Adam's update.",
    draw_inputs,
    ask,
)
CONSUMERS = Pane(
    "Consumers", "What is computed from the node. What they send adds up to its gradient.", draw_consumers, ask
)
