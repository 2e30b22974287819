"""A model may do its work in any order. Training, sampling and the views must not depend on that."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from microgpt_tui.api import Matrix, Shape, Value, log_sum_exp, named, pick
from microgpt_tui.arrays import Documents
from microgpt_tui.engine.lowering import lower
from microgpt_tui.engine.recorder import record
from microgpt_tui.model.model import built_in
from microgpt_tui.model.recording.labels import LOGITS
from microgpt_tui.model.recording.layout import WeightLayout
from microgpt_tui.model.recording.recording import Recording
from microgpt_tui.model.recording.source_to_tape import RecordedSource
from microgpt_tui.model.runtime.network import Network
from microgpt_tui.model.sampling_options import SamplingOptions
from microgpt_tui.probes import nodes
from microgpt_tui.probes.attribution import attribution
from microgpt_tui.probes.forward import forward_pass
from microgpt_tui.probes.letter import Letter
from microgpt_tui.probes.samples import samples
from microgpt_tui.probes.walkthrough import walkthrough
from tests.engine.random_graphs import Case
from tests.support import plan_of

from .edits import REORDERED, saved


class RandomModel(Case):
    def losses(self, w, tokens):
        self.tokens = tokens
        self.logits = {}
        return self.program(w, tokens[:-1])

    def output(self, position, last, other):
        logits = named(LOGITS, [a + b for a, b in zip(last, other)])
        self.logits[position] = logits
        return log_sum_exp(logits) - pick(logits, self.tokens[position + 1])

    def network(self):
        matrices = {name: Matrix(*size) for name, size in self.matrices.items()}
        recorded = RecordedSource(matrices, lower(record(self.losses, self.matrices, self.positions + 1)))
        shape = Shape(self.width, block_size=self.positions)
        network = Network(Recording(built_in(), shape, WeightLayout(matrices), recorded, (), (), frozenset(), True))
        network.weights[:] = self.numbers
        return network

    def eager_logits(self, tokens):
        layout = WeightLayout({name: Matrix(*size) for name, size in self.matrices.items()})
        matrices = layout.matrices(np.array(self.numbers))
        w = {name: [list(map(Value, row)) for row in matrix.tolist()] for name, matrix in matrices.items()}
        list(self.losses(w, list(map(Value, tokens))))
        return np.array([[logit.data for logit in self.logits[at]] for at in range(self.positions)])


@settings(max_examples=150)
@given(st.integers(0, 10**9))
def test_sampling_draws_from_the_forward_pass_of_any_model_in_any_order(seed):
    model = RandomModel(seed)
    network = model.network()
    end = model.width - 1
    draws = np.random.default_rng(seed).random((12, model.positions))
    for number, (drawn, points) in enumerate(zip(network.sample(draws, SamplingOptions(1.0)), draws)):
        tokens = np.array([end, *drawn], np.int32)
        network.losses(Documents.single(tokens))
        logits = network.values[network.tape.table(LOGITS)]
        if number == 0:
            np.testing.assert_allclose(logits, model.eager_logits(tokens.tolist()), rtol=1e-9, atol=1e-10)
        sums = np.cumsum(np.exp(logits - logits.max(axis=1, keepdims=True)), axis=1)
        expected = (sums <= points[:, None] * sums[:, -1:]).sum(axis=1).tolist()
        length = [*drawn.tolist(), end].index(end) + 1
        assert drawn.tolist()[:length] == expected[:length]


@pytest.fixture(scope="module")
def original():
    return plan_of(n_layer=2, steps=40).start().seek(40)


@pytest.mark.parametrize("name", REORDERED)
def test_another_order_of_the_same_work_shows_the_same(name, original):
    snapshot = plan_of(n_layer=2, steps=40, model=saved(REORDERED[name])).start().seek(40)
    np.testing.assert_allclose(snapshot.history.losses, original.history.losses, rtol=1e-10)
    options = SamplingOptions(1.0)
    for prefix in ("", "em"):
        assert samples(snapshot, options, 50, prefix=prefix) == samples(original, options, 50, prefix=prefix)
    off = frozenset({"layer0.head1.out"})
    np.testing.assert_allclose(*(forward_pass(each, "emma", off).attention for each in (snapshot, original)), atol=1e-9)
    for position in (0, 1, 3):
        letter = Letter("emma", position)
        ours, theirs = (attribution(each, letter, None).shares for each in (original, snapshot))
        assert dict(theirs) == pytest.approx(dict(ours))
        assert labelled_rows(snapshot, letter) == labelled_rows(original, letter)
        weight = snapshot.setup.layout.index("lm_head", 3, 2)
        ours, theirs = (nodes.neighbourhood(each, letter, (weight,)).consumers for each in (original, snapshot))
        assert [edge.slope for edge in theirs.largest] == pytest.approx([edge.slope for edge in ours.largest])


def labelled_rows(snapshot, letter):
    """The rows of Flow that do not take their names from variables, with their numbers."""
    shown = walkthrough(snapshot, letter)
    rows = [row for row in shown.flow.rows if row.nodes is not None and row.name not in ("x", "xs", "result")]
    rows = [row for row in rows if row.layer or row.name in ("embedding", "logits")]
    return [(row.name, shown.numbers.values[row.nodes].round(7).tolist()) for row in rows]


@pytest.mark.parametrize("name", ["all tokens first", "all logits first"])
def test_a_model_that_works_ahead_samples_the_task_that_it_has_learned(name):
    snapshot = plan_of(data="reverse", model=saved(REORDERED[name])).start().seek(2000)
    written = [sample.text.split("=") for sample in samples(snapshot, SamplingOptions(0.3), 20).items]
    assert sum(parts == [parts[0], parts[0][::-1]] for parts in written) >= 18
