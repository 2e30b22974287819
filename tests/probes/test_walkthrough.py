"""The numbers, the diagram and the names that the Model view and Graph show for one letter."""

import itertools

import numpy as np
import pytest

from microgpt_tui.model.variants import VARIANTS
from microgpt_tui.probes import nodes
from microgpt_tui.probes.descent import trail_to_weight
from microgpt_tui.probes.flow import Place
from microgpt_tui.probes.letter import Letter
from microgpt_tui.probes.walkthrough import walkthrough
from tests.model.edits import RNN, UNUSUAL, edited, saved
from tests.support import plan_of

from .eager_letter import EagerLetter, data, grads

LETTER = Letter("emma", 2)
MARKS = {Place.SPINE: "{}", Place.FORK: "{}(", Place.BRANCH: "{}", Place.JOIN: ")+{}"}
ATTENTION = "q k v head 1 head 2 head 3 head 4 attn_out"


def snapshot_of(content=None, **choices):
    return plan_of(content, **choices).start().seek(30)


def assert_close(found, expected, what=""):
    np.testing.assert_allclose(found, expected, rtol=1e-8, atol=1e-12, err_msg=what, strict=True)


def assert_agrees_with_eager_values(snapshot, letter):
    shown = walkthrough(snapshot, letter)
    eager = EagerLetter(snapshot, letter)
    lines = [line for _, line in shown.root.walk()]
    assert [line.number for line in lines] == [statement.number for statement in eager.statements]
    for line, statement in zip(lines, eager.statements):
        for kind in ("inputs", "outputs", "labels"):
            expected = getattr(statement, kind)
            found = dict(getattr(line, kind))
            assert found.keys() == expected.keys(), f"{kind} of line {line.number}"
            for name, where in found.items():
                what = f"{name} among the {kind} of line {line.number}"
                assert_close(shown.numbers.values[where], data(expected[name]).astype(float), what)
                assert_close(shown.numbers.grads[where], grads(expected[name]), f"gradient of {what}")
    powers = np.exp(eager.vector("logits"))
    assert_close(shown.numbers.probabilities, powers / powers.sum())
    assert shown.numbers.values[shown.numbers.loss] == pytest.approx(eager.loss.data)
    assert shown.numbers.following == eager.tokens[letter.position + 1]


def calls_of(shown, function):
    return [call for _, line in shown.root.walk() for call in line.calls if call.function == function]


def variables_of(call):
    return {name: where for line in call.lines for name, where in line.inputs + line.outputs}


def line_with(snapshot, text):
    lines = snapshot.setup.recording.model.source.splitlines()
    (number,) = [number for number, line in enumerate(lines, start=1) if text in line]
    return number


def diagram(shown):
    """A branch is in brackets after its name, and before the row that adds it to the spine."""
    return " ".join(MARKS[row.place].format(row.name) for row in shown.flow.rows)


@pytest.mark.parametrize("position", [0, 2, 4])
def test_every_variable_of_the_trained_model_agrees_with_eager_values(trained, position):
    assert_agrees_with_eager_values(trained.newest, Letter("emma", position))


@pytest.mark.parametrize("model", [name for name in VARIANTS if name != "dropout"])  # eager Values always train
def test_every_variable_of_a_variant_with_two_layers_agrees_with_eager_values(model):
    assert_agrees_with_eager_values(snapshot_of(model=model, n_layer=2), LETTER)


def test_parts_that_are_off_give_nothing_and_pass_no_gradient_back():
    snapshot = snapshot_of(n_layer=2)
    assert_agrees_with_eager_values(snapshot, LETTER._replace(off=frozenset({"layer0.mlp_out", "layer1.head2.out"})))
    assert_agrees_with_eager_values(snapshot, LETTER)


def test_a_position_beyond_the_word_is_its_last(trained):
    shown = walkthrough(trained.newest, Letter("em", 9))
    assert shown.numbers.position == 2
    assert_close(shown.numbers.values, walkthrough(trained.newest, Letter("em", 2)).numbers.values)


def test_attention_can_be_checked_by_hand(trained):
    shown = walkthrough(trained.newest, LETTER)
    heads = calls_of(shown, "attend")
    assert len(heads) == 4
    for head in heads:
        seen = {name: shown.numbers.values[where] for name, where in variables_of(head).items()}
        assert seen["keys"].shape == seen["values"].shape == (3, 4)
        assert_close(seen["scores"], seen["keys"] @ seen["query"] / 2)
        assert_close(seen["shares"], np.exp(seen["scores"]) / np.exp(seen["scores"]).sum())
        assert_close(seen["result"], seen["shares"] @ seen["values"])


def test_only_what_has_an_item_for_each_letter_is_by_position(trained):
    """At this position there are as many letters as a head has numbers."""
    trace = walkthrough(trained.newest, Letter("emma", 3)).trace
    marked = {(trace.source.function_at(line).name, name) for line, name in trace.by_position}
    in_attend = {("attend", name) for name in ("keys", "values", "scores", "shares")}
    in_softmax = {("softmax", name) for name in ("scores", "powers", "result")}
    assert marked == in_attend | in_softmax


def test_a_line_names_the_matrices_that_it_reads(trained):
    lines = walkthrough(trained.newest, LETTER).root.walk()
    found = {line.number: line.matrices for _, line in lines if line.matrices}
    assert sorted(itertools.chain(*found.values())) == sorted(trained.setup.layout.sizes)
    assert found[line_with(trained.newest, "q, k, v =")] == ["layer0.attn_wq", "layer0.attn_wk", "layer0.attn_wv"]


@pytest.mark.parametrize(
    ("model", "expected"),
    [
        ("original", f"meaning embedding attention( {ATTENTION} )+x mlp( hidden mlp_out )+x logits"),
        ("no-mlp", f"meaning embedding attention( {ATTENTION} )+x logits"),
        ("no-attention", "meaning embedding mlp( hidden mlp_out )+x logits"),
        ("no-residual", f"meaning embedding {ATTENTION} hidden mlp_out logits"),
        ("bigram", "meaning embedding logits"),
    ],
)
def test_the_flow_follows_a_variants_edits(model, expected):
    assert diagram(walkthrough(snapshot_of(model=model), LETTER)) == expected


def test_each_branch_of_two_layers_adds_to_the_stream_and_has_its_switches():
    snapshot = snapshot_of(n_layer=2)
    shown = walkthrough(snapshot, LETTER)
    eager = EagerLetter(snapshot, LETTER)
    rows = shown.flow.rows
    forks = [(row.layer, row.name, row.switch) for row in rows if row.place is Place.FORK]
    assert forks == [
        ("layer0", "attention", None),
        ("layer0", "mlp", "layer0.mlp_out"),
        ("layer1", "attention", None),
        ("layer1", "mlp", "layer1.mlp_out"),
    ]
    parts = ["embedding", "layer0.attn_out", "layer0.mlp_out", "layer1.attn_out", "layer1.mlp_out"]
    stream = np.cumsum([eager.vector(part) for part in parts], axis=0)
    assert_close(np.array([shown.numbers.values[row.nodes] for row in rows if row.place is Place.JOIN]), stream[1:])
    heads = [row for row in rows if row.is_attention]
    labels = [f"layer{layer}.head{head}" for layer in range(2) for head in range(4)]
    assert [row.switch for row in heads] == [f"{label}.out" for label in labels]
    for row, label in zip(heads, labels):
        assert_close(shown.numbers.values[row.nodes], eager.vector(f"{label}.attention"))
        assert shown.root.line_at(row.path).labels[0].name == f"{label}.attention"


def test_a_users_own_edit_shows_in_the_flow_and_the_numbers():
    attention = "        x = add(x, attention(w, layer, shape.n_head, rmsnorm(x), memory))\n"
    mlp = "        x = add(x, mlp(w, layer, rmsnorm(x)))\n"
    squash = "        calm = [\n            part.tanh()\n            for part in x\n        ]\n        x = calm\n"
    snapshot = snapshot_of(model=saved(edited((attention + mlp, mlp + attention + squash))))
    expected = f"meaning embedding mlp( hidden mlp_out )+x attention( {ATTENTION} )+x calm logits"
    assert diagram(walkthrough(snapshot, LETTER)) == expected
    assert_agrees_with_eager_values(snapshot, LETTER)


def test_a_model_that_is_no_transformer_has_a_flow_and_numbers():
    snapshot = snapshot_of(model=saved(RNN))
    assert diagram(walkthrough(snapshot, LETTER)) == "x state logits"
    assert_agrees_with_eager_values(snapshot, LETTER)


def test_each_position_has_the_lines_that_it_runs():
    snapshot = snapshot_of(model=saved(UNUSUAL["position 0 is special"]))
    for position in (0, 1):
        assert_agrees_with_eager_values(snapshot, Letter("emma", position))


def test_a_context_of_128_is_followed_to_its_end():
    word = ("abcde" * 26)[:127]
    snapshot = plan_of(f"{word}\nabc\n", block_size=128, n_embd=4, n_head=1).start().seek(3)
    for position in (2, 16, 127):
        shown = walkthrough(snapshot, Letter(word, position))
        assert diagram(shown) == "meaning embedding attention( q k v head 1 attn_out )+x mlp( hidden mlp_out )+x logits"
        assert [len(row.nodes) for row in shown.flow.rows if row.is_attention] == [position + 1]
    assert_agrees_with_eager_values(snapshot, Letter(word, 127))


@pytest.mark.parametrize(
    ("label", "index", "name", "function", "code", "part"),
    [
        ("layer0.head1.attention", 2, "shares[2]", "softmax", "return [power * scale for power in powers]", "head 2"),
        ("layer0.head3.out", 1, "out[1]", "attend", 'return named(f"{head}.out"', "head 4"),
        ("layer0.k", 5, "k[5]", "linear", "return [dot(row, x) for row in matrix]", "layer0"),
        ("layer0.hidden", 40, "hidden[40]", "mlp", 'hidden = named(f"{layer}.hidden"', "layer0"),
        ("embedding", 7, "x[7]", "rmsnorm", "return [part * scale for part in x]", ""),
        ("logits", 12, "logits[12] for m", "linear", "return [dot(row, x) for row in matrix]", ""),
    ],
)
def test_a_node_is_named_by_its_variable_function_and_line(trained, label, index, name, function, code, part):
    node = int(trained.setup.recording.tape.graph.names[label][LETTER.position][index])
    around = nodes.neighbourhood(trained.newest, LETTER, (node,))
    place = around.node.place
    assert around.node.name == name
    assert (place.function, place.line, place.part) == (function, line_with(trained.newest, code), part)
    assert around.node.place.code.startswith(code)
    value = EagerLetter(trained.newest, LETTER).labels[label][index]
    assert (around.node.value, around.node.grad) == pytest.approx((value.data, value.grad))


@pytest.mark.parametrize("subject", [LETTER, LETTER._replace(off=frozenset({"layer0.mlp_out"})), 0])
def test_descents_follow_real_edges_and_the_second_ends_inside_the_transformer(trained, subject):
    graph = trained.setup.recording.tape.graph
    trail = (nodes.LOSS,)
    matrices = []
    for _ in range(3):
        trail = trail_to_weight(trained.newest, subject, trail)
        assert trail[0] == nodes.LOSS
        for consumer, source in itertools.pairwise(trail[1:]):
            assert source in graph.sources(consumer)
        around = nodes.neighbourhood(trained.newest, subject, trail)
        assert set(around.hops) == {nodes.Hop.TO_INPUT}
        assert around.node.operation == "weight" and around.node.grad != 0
        matrices.append(around.node.name.partition("[")[0])
    assert matrices[0] == "lm_head"
    assert matrices[1].startswith("layer0.")
    assert len(set(matrices)) == 3


def test_a_trail_tells_an_edge_from_a_jump(trained):
    numbers = walkthrough(trained.newest, LETTER).numbers
    logit = int(numbers.logits[0])
    source = int(trained.setup.recording.tape.graph.sources(logit)[0])
    hops = nodes.neighbourhood(trained.newest, LETTER, (nodes.LOSS, logit, source, logit)).hops
    assert hops == [nodes.Hop.JUMP, nodes.Hop.TO_INPUT, nodes.Hop.TO_CONSUMER]


@pytest.mark.parametrize("off", [(), ("layer0.head1.out", "layer0.mlp_out")])
def test_the_consumers_of_a_letters_node_add_up_to_its_gradient(trained, off):
    letter = LETTER._replace(off=frozenset(off))
    graph = nodes.document_graph(trained.newest, letter)
    eager = EagerLetter(trained.newest, letter)
    gradient = np.concatenate([grads(matrix).ravel() for matrix in eager.weights.values()])
    assert graph.node(nodes.LOSS).value == pytest.approx(eager.loss.data)
    assert_close(np.array([graph.grad(weight) for weight in range(len(gradient))]), gradient)
    operations = set()
    for number in [*range(0, len(gradient), 37), *range(len(gradient), len(graph.values), 3)]:
        node = graph.node(number)
        if node.requires_grad:
            consumers = graph.consumers(number)
            whole = sum(edge.contribution for edge in consumers.largest) + consumers.rest
            assert whole == pytest.approx(node.grad, abs=1e-12), node
            operations.add(node.operation)
    assert len(operations) >= 9
