import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from microgpt_tui.model.runtime.network import Network
from microgpt_tui.model.sampling_options import SamplingOptions
from microgpt_tui.probes.scratch import scratch_network


@given(st.integers(0, 999), st.integers(1, 40), st.floats(0.05, 2), st.integers(0, 12), st.floats(0, 1))
def test_the_distribution_is_what_sorting_gives(seed, size, temperature, top_k, top_p):
    logits = np.random.default_rng(seed).normal(0, 2, size)
    odds = np.exp((logits - logits.max()) / temperature)
    order = np.argsort(-logits)
    odds[order[top_k or size :]] = 0
    if top_p < 1:
        odds[order[np.searchsorted(np.cumsum(odds[order]), top_p * odds.sum()) + 1 :]] = 0
    found = Network.distribution(logits, SamplingOptions(temperature, top_k, top_p))
    np.testing.assert_allclose(found, odds / odds.sum(), atol=1e-12)


def test_temperature_zero_is_greedy():
    assert Network.distribution(np.array([1.0, 3.0, 3.0, 2.0]), SamplingOptions(0)).tolist() == [0, 1, 0, 0]


@pytest.mark.parametrize("prefix", [[], [12, 0]])
def test_samples_that_share_a_replay_are_those_drawn_one_by_one(trained, prefix):
    network = scratch_network(trained.newest)
    draws = np.random.default_rng(1).random((300, 16))
    together = network.sample(draws, SamplingOptions(0.9), prefix)
    alone = np.concatenate([network.sample(row[None], SamplingOptions(0.9), prefix) for row in draws])
    np.testing.assert_equal(together, alone)
    assert len(np.unique(together, axis=0)) > 150
