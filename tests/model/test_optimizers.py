import numpy as np

from microgpt_tui.probes.parameters import gradients
from tests.support import plan_of


def test_the_kernel_follows_the_plain_rule():
    run = plan_of(n_embd=6, n_head=2, steps=40).start()  # its size is no multiple of a vector's
    optimizer = run.setup.optimizer
    for step in range(30):
        before = run.seek(step)
        after = run.seek(step + 1).state
        cases = zip(gradients(before).tolist(), before.state.optimizer.T.tolist())
        directions, states = zip(*(optimizer.rule(gradient, state, step + 1) for gradient, state in cases))
        expected = before.state.weights + run.schedule.rate(step) * np.array(directions)
        np.testing.assert_allclose(after.weights, expected, rtol=1e-12, atol=1e-15)
        np.testing.assert_allclose(after.optimizer.T, states, rtol=1e-11, atol=1e-18)
