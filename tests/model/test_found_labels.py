"""The parts that are found in a model's graph, against those that the same model labels with `named`."""

from dataclasses import replace

import pytest

from microgpt_tui.api import Shape
from microgpt_tui.engine.graph import OUTPUT
from microgpt_tui.engine.recorder import record
from microgpt_tui.model.model import Model
from microgpt_tui.model.recording import source_to_tape
from microgpt_tui.model.recording.mistakes import Mistake
from microgpt_tui.model.recording.parts import found_labels
from microgpt_tui.model.recording.parts.found_labels import with_found_labels
from microgpt_tui.model.recording.recording import record_model
from microgpt_tui.model.variants import VARIANTS, source_of
from microgpt_tui.probes.attribution import attribution
from microgpt_tui.probes.forward import forward_pass
from microgpt_tui.probes.letter import Letter
from microgpt_tui.probes.walkthrough import walkthrough
from tests.support import plan_of

from .edits import CHOICES, LOSS, PLAIN_PYTHON, REORDERED, UNUSUAL, USUAL, edited, saved, with_imports
from .script_style import OPTIONS, VOCAB, Script, random_script

SHAPE = Shape(vocab_size=7, n_layer=2, n_embd=8, n_head=2, block_size=6)
GUESSED_SHAPE = Shape(vocab_size=VOCAB, n_layer=9, n_embd=3, n_head=3, block_size=99)
NO_LABELS = "\nnamed = lambda _, values: list(values)\n"
SCORES = "    scores = [dot(query, key)"


def seeing(chosen):
    edit = (
        f"    keys, values = ({chosen} for xs in (keys, values))\n    if not keys:\n        return [0] * len(query)\n"
    )
    return edited((SCORES, edit + SCORES))


EDITS = USUAL | UNUSUAL | REORDERED | CHOICES | {"plain Python": PLAIN_PYTHON}
EDITS |= {f"heads that see {chosen}": seeing(chosen) for chosen in ("xs[::-2]", "xs[:1] + xs[-2:]", "xs[-1:]")}
EDITS["a mask"] = with_imports(("softmax(scores))", "softmax([-math.inf] * len(scores[:-2]) + scores[-2:]))"))
SOURCES = {name: source_of(name) for name in VARIANTS} | EDITS
NOT_FOUND = {
    "an RNN": ("state",),
    "chains of +": (".q", ".k", ".v", ".attention", ".out", ".attn_out"),  # Its softmax's total has a further term.
    "max and min": (".hidden", ".mlp_out"),  # Its units also read the stream, past the matrix.
    "heads that see xs[-1:]": (".q", ".k"),  # Nothing tells a query from a key that is used only once.
}
# These edits do not label the vector that the MLP's last matrix reads, or the one that it writes.
FOUND_ELSEWHERE = {"the largest units": (".hidden",), "a block that may be skipped": (".mlp_out",)}


def labelled(source):
    """Return a source's graph with only its own labels, and the sizes of its matrices."""
    module = source_to_tape.load(source)
    sizes = source_to_tape.sizes_of(source_to_tape.matrices_of(module, SHAPE))
    return record(lambda w, tokens: module.losses(w, SHAPE, tokens), sizes, SHAPE.block_size + 1), sizes


def listed(graph, without=()):
    labels = [label for label in graph.names if not label.endswith(without)]
    return [(label, {at: nodes.tolist() for at, nodes in graph.names[label].items()}) for label in labels]


def bare(graph):
    return replace(graph, names={OUTPUT: graph.names[OUTPUT]})


def found_in(source):
    return source_to_tape.record_source(source, SHAPE).tape.graph


@pytest.mark.parametrize("name", SOURCES)
def test_a_model_without_labels_gets_those_that_it_had(name):
    graph, sizes = labelled(SOURCES[name])
    unlabelled, _ = labelled(SOURCES[name] + NO_LABELS)
    assert list(unlabelled.names) == [OUTPUT]
    elsewhere = FOUND_ELSEWHERE.get(name, ())
    found = with_found_labels(unlabelled, SHAPE, sizes)
    assert listed(found, elsewhere) == listed(graph, elsewhere + NOT_FOUND.get(name, ()))


SCRIPTS = [Script(), *(Script(**{name: value}) for name, values in OPTIONS.items() for value in values)]


@pytest.mark.parametrize("script", SCRIPTS + [random_script(seed) for seed in range(8)], ids=lambda _: "script")
def test_the_parts_of_a_script_are_found_however_it_is_spelled(script):
    graph = script.graph()
    sizes = {f"matrix {index}": size for index, size in enumerate(script.sizes.values())}
    assert listed(with_found_labels(bare(graph), GUESSED_SHAPE, sizes)) == listed(graph), script


def test_a_head_that_skips_its_own_token_is_found_from_the_second_position():
    graph, sizes = labelled(seeing("xs[:-1]"))
    found = dict(listed(with_found_labels(bare(graph), SHAPE, sizes)))
    assert {"layer1.head1.attention", "layer1.head1.out", "layer1.mlp_out"} <= found.keys()
    assert found == {label: places for label, places in listed(graph) if label in found}


def test_experts_that_are_each_added_to_the_stream_do_not_count_as_layers():
    sides = 'add(x, mlp(w, "layer0", rmsnorm(x))), add(x, mlp(w, "layer1", rmsnorm(x)))'
    choice = f"[where(x[0] > 0, a, b) for a, b in zip({sides})]"
    source = with_imports(("add(x, mlp(w, layer, rmsnorm(x)))", choice))
    graph, _ = labelled(source)
    assert listed(found_in(source + NO_LABELS)) == listed(graph, (".hidden", ".mlp_out"))


@pytest.mark.parametrize(
    "loss",
    [
        "(1 - pick(logits, following)) ** 2",
        "-(pick(softmax(logits), following) + pick(softmax(logits[::-1]), following)).log()",
        "log_sum_exp(logits) - pick([2 * logit for logit in logits], following)",
    ],
)
def test_logits_that_the_loss_does_not_reveal_are_asked_for(loss):
    with pytest.raises(Mistake, match=r'named\("logits", scores\)'):
        found_in(edited((LOSS, loss), append=NO_LABELS))


def test_own_labels_win_and_lend_their_names_to_the_rest():
    own = '{"layer0.head1.attention": "first.copier.attention", "layer1.hidden": "layer0.units", "layer0.q": "asks"}'
    naming = f"\nreal = named\nown = {own}\nnamed = lambda label, xs: real(own[label], xs) if label in own else xs\n"
    found = dict(listed(found_in(edited(append=naming))))
    original = dict(listed(labelled(edited())[0]))
    first = "asks first.k first.v first.head0.attention first.head0.out first.copier.attention first.copier.out"
    assert list(found)[:11] == ["embedding", *first.split(), "first.attn_out", "first.hidden", "first.mlp_out"]
    assert list(found.values()) == list(original.values())
    assert found["layer0.mlp_out"] == original["layer1.mlp_out"]


def test_a_part_that_is_labelled_at_other_nodes_is_not_labelled_twice():
    after_dropout = 'named(f"my {layer}.mlp_out", dropout(linear(w[f"{layer}.mlp_fc2"], hidden), 0.1))'
    source = with_imports(('named(f"{layer}.mlp_out", linear(w[f"{layer}.mlp_fc2"], hidden))', after_dropout))
    assert listed(found_in(source)) == listed(labelled(source)[0])


@pytest.mark.parametrize("name", VARIANTS)
def test_a_model_with_all_its_labels_is_hardly_read(name, monkeypatch):
    read = []
    stream = found_labels.Stream
    monkeypatch.setattr(found_labels, "Stream", lambda *arguments: read.append(arguments) or stream(*arguments))
    graph, sizes = labelled(source_of(name))
    assert with_found_labels(graph, SHAPE, sizes) is graph
    assert len(read) == (1 if name == "moe" else 0)  # The count of matrices does not tell experts from a bare MLP.


@pytest.mark.parametrize("name", ["original", "rope"])
def test_any_one_label_or_block_that_is_left_out_is_found(name):
    graph, sizes = labelled(source_of(name))
    blocks = [("layer1.hidden", "layer1.mlp_out"), ("layer0.head1.",), ("layer1.",)]
    for starts in [*((label,) for label in graph.names if label != OUTPUT), *blocks]:
        kept = {label: places for label, places in graph.names.items() if not label.startswith(starts)}
        assert listed(with_found_labels(replace(graph, names=kept), SHAPE, sizes)) == listed(graph), starts


def test_a_file_that_is_recorded_twice_has_its_heads():
    recording = record_model(Model("a.py", with_imports(append=NO_LABELS)), SHAPE)
    assert [head.name for head in recording.heads] == ["L0 H1", "L0 H2", "L1 H1", "L1 H2"]


@pytest.mark.parametrize("source", [edited(), REORDERED["layer by layer"]], ids=["in order", "layer by layer"])
def test_the_views_show_the_same_without_labels(source):
    def shown(path):
        snapshot = plan_of(n_layer=2, steps=20, model=path).start().seek(20)
        letter = Letter("emma", 2)
        rows = walkthrough(snapshot, letter).flow.rows
        passed = forward_pass(snapshot, "emma", frozenset({"layer0.head1.out", "layer1.mlp_out"}))
        flow = [(row.place, row.name, row.layer, row.switch, row.nodes is None or row.nodes.tolist()) for row in rows]
        return flow, attribution(snapshot, letter, None).shares, passed.losses.tolist()

    expected = shown(saved(source, "with.py"))
    assert all(expected)
    assert shown(saved(source + NO_LABELS, "without.py")) == expected
