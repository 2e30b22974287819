"""Why that letter? Each part's share of a logit, against the products of the matrices."""

import numpy as np
import pytest

from microgpt_tui.probes.attribution import attribution
from microgpt_tui.probes.letter import Letter
from tests.model.edits import LOGITS, RNN, UNUSUAL, USUAL, edited, saved, with_matrices
from tests.support import plan_of

from .eager_letter import EagerLetter

LETTER = Letter("emma", 2)


def snapshot_of(**choices):
    return plan_of(**choices).start().seek(30)


def added_to_stream(eager):
    """By the label of each part."""
    vectors = {}
    for label in eager.labels:
        layer, _, rest = label.partition(".")
        vector = eager.vector(label)
        if label == "embedding" or rest == "mlp_out":
            vectors[label] = vector
        elif rest.endswith(".out"):
            start = len(vector) * int(rest.removeprefix("head").removesuffix(".out"))
            vectors[label] = eager.matrices[f"{layer}.attn_wo"][:, start : start + len(vector)] @ vector
    return vectors


def assert_shares_are_products(snapshot, letter, output="lm_head"):
    eager = EagerLetter(snapshot, letter)
    vectors = added_to_stream(eager)
    for token, logit in enumerate(eager.vector("logits")):
        found = attribution(snapshot, letter, token)
        amounts = {share.part.label: share.amount for share in found.shares}
        expected = {label: eager.matrices[output][token] @ vector for label, vector in vectors.items()}
        assert list(amounts) == list(expected)
        assert amounts == pytest.approx(expected, rel=1e-9, abs=1e-12)
        assert sum(amounts.values()) == pytest.approx(logit, rel=1e-9, abs=1e-12)
        assert found.logit == pytest.approx(logit, rel=1e-9)
        assert (found.token, found.obstacle) == (token, "")


def probabilities_of(snapshot, letter):
    powers = np.exp(EagerLetter(snapshot, letter).vector("logits"))
    return powers / powers.sum()


@pytest.mark.parametrize("position", [0, 2, 4])
def test_the_shares_of_every_candidate_add_up_to_its_logit(trained, position):
    assert_shares_are_products(trained.newest, Letter("emma", position))


@pytest.mark.parametrize("model", ["original", "no-position", "no-attention", "no-mlp", "no-norm", "bigram", "gelu"])
def test_the_shares_of_a_variant_with_two_layers_add_up(model):
    assert_shares_are_products(snapshot_of(model=model, n_layer=2), LETTER)


def test_parts_are_named_by_layer_only_where_there_are_several(trained):
    one = [share.part.name for share in attribution(trained.newest, LETTER, 0).shares]
    two = [share.part.name for share in attribution(snapshot_of(n_layer=2, n_head=2), LETTER, 0).shares]
    assert one == ["embedding", "head 1", "head 2", "head 3", "head 4", "MLP"]
    assert two == ["embedding", "L0 H1", "L0 H2", "L0 MLP", "L1 H1", "L1 H2", "L1 MLP"]


@pytest.mark.parametrize("off", [["layer0.head1.out"], ["layer0.mlp_out"], ["layer1.head0.out", "layer1.mlp_out"]])
def test_a_part_that_is_off_adds_nothing_and_the_later_ones_go_without_it(off):
    snapshot = snapshot_of(n_layer=2)
    letter = LETTER._replace(off=frozenset(off))
    assert_shares_are_products(snapshot, letter)
    found = attribution(snapshot, letter, 12)
    assert [share.part.label for share in found.shares if share.amount == 0] == off
    np.testing.assert_allclose(found.probabilities, probabilities_of(snapshot, letter), rtol=1e-9)
    assert found.probability_with_all_on == pytest.approx(probabilities_of(snapshot, LETTER)[12], rel=1e-9)


def test_the_default_candidate_is_the_likeliest_with_all_parts_on(trained):
    changed = []
    for position in range(5):
        found = attribution(trained.newest, Letter("emma", position, trained.setup.recording.switches), None)
        assert found.token == probabilities_of(trained.newest, Letter("emma", position)).argmax()
        changed.append(found.token != found.probabilities.argmax())
    assert any(changed)


def test_without_residuals_the_last_part_makes_the_whole_logit():
    found = attribution(snapshot_of(model="no-residual", n_layer=2), LETTER, 12)
    assert {share.part.name: share.amount for share in found.shares if share.amount} == {
        "L1 MLP": pytest.approx(found.logit)
    }


def test_tied_embeddings_are_followed_through_their_one_matrix():
    assert_shares_are_products(snapshot_of(model=saved(USUAL["tied embeddings"])), LETTER, output="wte")


def test_heads_that_see_only_the_last_letters_have_shares_too():
    snapshot = snapshot_of(model=saved(UNUSUAL["a sliding window"]))
    assert_shares_are_products(snapshot, Letter("emma", 4))


def test_a_bias_has_a_share_and_a_temperature_scales_them_all():
    bias = with_matrices('"bias": Matrix(1, shape.vocab_size)')
    source = edited(bias, (LOGITS, f'[logit / 2 for logit in add({LOGITS}, w["bias"][0])]'))
    snapshot = snapshot_of(model=saved(source))
    eager = EagerLetter(snapshot, LETTER)
    expected = [eager.matrices["lm_head"][12] @ vector / 2 for vector in added_to_stream(eager).values()]
    *parts, biases = attribution(snapshot, LETTER, 12).shares
    assert [share.amount for share in parts] == pytest.approx(expected)
    assert biases.part.name == "biases"
    assert biases.amount == pytest.approx(eager.matrices["bias"][0, 12] / 2)


@pytest.mark.parametrize(
    ("source", "obstacle", "code"),
    [
        (edited((LOGITS, 'linear(w["lm_head"], rmsnorm(x))')), "multiply in rmsnorm", "return [part * scale"),
        (USUAL["LayerNorm"], "multiply in layernorm", "scaled = ["),
        (RNN, "tanh in losses", ".tanh()"),
    ],
    ids=["final rmsnorm", "final LayerNorm", "RNN"],
)
def test_a_logit_that_is_no_sum_has_no_shares_and_names_the_obstacle(source, obstacle, code):
    snapshot = snapshot_of(model=saved(source))
    found = attribution(snapshot, LETTER, 12)
    (line,) = [number for number, text in enumerate(source.splitlines(), start=1) if code in text]
    assert found.shares == []
    assert found.obstacle == f"{obstacle}, line {line}"
    assert found.logit == pytest.approx(EagerLetter(snapshot, LETTER).vector("logits")[12])
