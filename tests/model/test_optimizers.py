import numpy as np
import pytest

from microgpt_tui.model.optimizers import OPTIMIZERS
from microgpt_tui.probes.parameters import gradients
from tests.support import plan_of


@pytest.mark.parametrize("batch_size", [1, 600])
@pytest.mark.parametrize("decay", [0, 0.3])
@pytest.mark.parametrize("name", OPTIMIZERS)
@pytest.mark.parametrize(("precision", "rtol", "atol"), [(64, 1e-11, 1e-15), (32, 1e-4, 2e-6)])
def test_the_kernel_follows_the_plain_rule(name, decay, batch_size, precision, rtol, atol):
    """The size is no multiple of a vector's, and the larger batch is shared between two cores."""
    choices = {"optimizer": name, "weight_decay": decay, "batch_size": batch_size, "precision": precision}
    run = plan_of(n_embd=6, n_head=2, steps=20, warmup=4, lr=0.02, **choices).start()
    for step in range(12):
        before = run.seek(step)
        after = run.seek(step + 1).state
        rate = 0.02 * (1 - step / 20) * min(1, (step + 1) / 4)
        cases = zip(before.state.weights.tolist(), gradients(before).tolist(), before.state.optimizer.T.tolist())
        weights, states = zip(*(OPTIMIZERS[name].step(*case, step + 1, rate, decay) for case in cases))
        np.testing.assert_allclose(after.weights, weights, rtol=rtol / 10, atol=atol)
        np.testing.assert_allclose(after.optimizer.T, states, rtol=rtol, atol=atol / 100)


def test_plain_sgd_and_decay_by_hand():
    assert OPTIMIZERS["sgd"].step(2.0, 0.5, [], 1, rate=0.1, decay=0.3) == (pytest.approx(2 - 0.06 - 0.05), [])


def test_a_fork_changes_the_decay_from_its_step_and_keeps_the_warm_up():
    run = plan_of(steps=40, warmup=30).start()
    unused_row = slice(27 * 16 + 15 * 16, 27 * 16 + 16 * 16)  # of wpe: no name is that long
    fork = run.fork(10, {"weight_decay": 5, "lr": 0.0075})
    assert [fork.schedule.rate(step) for step in range(40)] == pytest.approx([run.schedule.rate(s) for s in range(40)])
    shrunk = np.prod([1 - 5 * run.schedule.rate(step) for step in range(10, 40)])
    np.testing.assert_allclose(fork.seek(40).state.weights[unused_row], shrunk * run.seek(40).state.weights[unused_row])
