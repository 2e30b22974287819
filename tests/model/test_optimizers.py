"""Optimisers, schedules and clipping, built in or from a file, against their textbook forms in NumPy."""

import math
import re
from pathlib import Path

import numpy as np
import pytest

from microgpt_tui.errors import UserError
from microgpt_tui.model.model import built_in
from microgpt_tui.plan import Plan
from microgpt_tui.probes.parameters import gradients
from microgpt_tui.storage.checkpoint import Checkpoint
from tests.support import command, plan_of, refusal

from .edits import saved, with_imports

RULES = {
    "momentum": """
def update_weight(weight, gradient, step, rate, velocity=0.0):
    velocity = 0.9 * velocity + gradient
    return weight - rate * velocity, velocity
""",
    "RMSProp": """
def update_weight(weight, gradient, step, rate, square=1.0):
    square += 0.01 * (gradient**2 - square)
    return weight - rate * gradient / (math.sqrt(square) + 1e-8), square
""",
    "Lion": """
def update_weight(weight, gradient, step, rate, m=0.0):
    mix = 0.9 * m + 0.1 * gradient
    if abs(mix) > 1e-5:
        weight -= rate * (1 if mix > 0 else -1)
    return weight, 0.99 * m + 0.01 * gradient
""",
    "every kind of operation": """
def update_weight(weight, gradient, step, rate, a=0.5, b=0):
    a = math.tanh(a + gradient) + math.exp(-b) * 0.1 + math.sin(weight) * math.cos(a) * math.erf(gradient)
    b = max(b, abs(gradient)) + (1 + weight * weight) ** 0.3 * 0.01 + math.log(2 + a * a) * (step % 3 == 0)
    return weight - rate * (gradient.relu() + (1 + b) ** -0.5 * a**3 + min([a, b]) * round(step / 4)), a, b
""",
}
COSINE = """
def rate_at(step, steps, lr):
    if step < 4:
        return lr * (step + 1) / 4
    return lr * (1 + math.cos(math.pi * step / steps)) / 2
"""


def adam(w, g, step, rate, m, v):
    m = 0.85 * m + 0.15 * g
    v = 0.99 * v + 0.01 * g**2
    return w - rate * m / (1 - 0.85 ** (step + 1)) / (np.sqrt(v / (1 - 0.99 ** (step + 1))) + 1e-8), m, v


def lion(w, g, step, rate, m):
    mix = 0.9 * m + 0.1 * g
    return w - rate * np.sign(mix) * (np.abs(mix) > 1e-5), 0.99 * m + 0.01 * g


def rmsprop(w, g, step, rate, square):
    square = 0.99 * square + 0.01 * g * g
    return w - rate * g / (np.sqrt(square) + 1e-8), square


def every_kind(w, g, step, rate, a, b):
    a = np.tanh(a + g) + np.exp(-b) * 0.1 + np.sin(w) * np.cos(a) * np.vectorize(math.erf)(g)
    b = np.maximum(b, abs(g)) + (1 + w * w) ** 0.3 * 0.01 + np.log(2 + a * a) * (step % 3 == 0)
    return w - rate * (g.clip(0) + a**3 / np.sqrt(1 + b) + np.minimum(a, b) * round(step / 4)), a, b


TEXTBOOK = {
    "adam": adam,
    "sgd": lambda w, g, step, rate: [w - rate * g],
    "momentum": lambda w, g, step, rate, v: (w - rate * (0.9 * v + g), 0.9 * v + g),
    "RMSProp": rmsprop,
    "Lion": lion,
    "every kind of operation": every_kind,
}


def with_rules(*rules, name="my_gpt.py"):
    return saved(with_imports(append="".join(rules)), name)


@pytest.mark.parametrize(("batch_size", "decay", "clip"), [(1, 0, 0), (600, 0.3, 0), (600, 0, 0.1), (1, 0.3, 1.2)])
@pytest.mark.parametrize("name", TEXTBOOK)
@pytest.mark.parametrize(("precision", "rtol", "atol"), [(64, 1e-11, 1e-14), (32, 1e-4, 2e-6)])
def test_training_follows_the_textbook_rule(name, decay, clip, batch_size, precision, rtol, atol):
    """The size is no multiple of a vector's, and the larger batch is shared between two cores."""
    choices = {"model": with_rules(RULES[name])} if name in RULES else {"optimizer": name}
    choices |= {"weight_decay": decay, "clip": clip, "batch_size": batch_size, "precision": precision}
    run = plan_of(n_embd=6, n_head=2, steps=20, warmup=4, lr=0.02, **choices).start()
    n_clipped = 0
    for step in range(12):
        before = run.seek(step).state
        gradient = gradients(run.snapshot()).astype(float)
        if 0 < clip < np.linalg.norm(gradient):
            gradient *= clip / np.linalg.norm(gradient)
            n_clipped += 1
        rate = 0.02 * (1 - step / 20) * min(1, (step + 1) / 4)
        shrunk = before.weights.astype(float) * (1 - rate * decay)
        weights, *state = TEXTBOOK[name](shrunk, gradient, step, rate, *before.optimizer.astype(float))
        after = run.seek(step + 1).state
        np.testing.assert_allclose(after.weights, weights, rtol=rtol / 10, atol=atol)
        np.testing.assert_allclose(after.optimizer.ravel(), np.ravel(state), rtol=rtol, atol=atol / 10)
    assert bool(n_clipped) == bool(clip)


@pytest.mark.parametrize(("name", "lr"), [("momentum", 0.02), ("RMSProp", 0.01), ("Lion", 0.001)])
def test_the_usual_rules_learn_and_resume_bit_for_bit(name, lr):
    given = {"model": with_rules(RULES[name], COSINE)}
    run = plan_of(lr=lr, clip=2, **given).start()
    assert (run.snapshot().state.optimizer == (name == "RMSProp")).all()
    Checkpoint.of(run.seek(400)).write(Path("run"))
    resumed = Plan.resume(Path("run"), given).start()
    for step in (1000, 123):
        np.testing.assert_equal(resumed.seek(step).state.weights, run.seek(step).state.weights)
    assert run.history.evaluations[-1].loss < 2.5


@pytest.mark.parametrize(
    ("schedule", "expected"),
    [
        ("linear", lambda step: 1 - step / 40),
        ("cosine", lambda step: (1 + math.cos(math.pi * step / 40)) / 2),
        ("constant", lambda step: 1),
        ("own", lambda step: (step + 1) / 4 if step < 4 else (1 + math.cos(math.pi * step / 40)) / 2),
    ],
)
def test_a_schedule_gives_the_rates_that_train_and_a_plain_fork_changes_none(schedule, expected):
    choices = {"model": with_rules(COSINE)} if schedule == "own" else {"schedule": schedule}
    run = plan_of(steps=40, lr=0.1, optimizer="sgd", **choices).start()
    fork = run.fork(15, run.schedule.going_on(15))
    for step in range(40):
        before = fork.seek(step)
        change = fork.seek(step + 1).state.weights - before.state.weights
        np.testing.assert_allclose(change, -0.1 * expected(step) * gradients(before), atol=1e-15)
        assert run.schedule.rate(step) == pytest.approx(0.1 * expected(step))


@pytest.mark.parametrize(
    ("other", "name"),
    [
        ([RULES["momentum"].replace("0.9", "0.91"), COSINE], "update_weight"),
        ([RULES["momentum"].replace("=0.0", "=1.0"), COSINE], "update_weight"),
        ([COSINE], "update_weight"),
        ([RULES["momentum"], COSINE.replace("/ 2", "/ 3")], "rate_at"),
        ([RULES["momentum"]], "rate_at"),
    ],
)
def test_a_checkpoint_knows_its_rule_and_its_schedule(other, name):
    Checkpoint.of(plan_of(model=with_rules(RULES["momentum"], COSINE)).start().seek(10)).write(Path("run"))
    with pytest.raises(UserError, match=f"other.py differs in its {name}"):
        Plan.resume(Path("run"), {"model": with_rules(*other, name="other.py")}).start()


def test_sampling_needs_no_rule():
    Checkpoint.of(plan_of(model=with_rules(RULES["Lion"], COSINE)).start().seek(10)).write(Path("run"))
    assert len(command("sample", "run", "--model", "original").stdout.splitlines()) == 20


@pytest.mark.parametrize(
    ("rule", "arguments", "reason"),
    [
        (RULES["Lion"], "train --optimizer adam", "it defines update_weight"),
        (RULES["Lion"], "compare --optimizer adam sgd", "it defines update_weight"),
        (COSINE, "train --schedule linear", "it defines rate_at"),
        (COSINE, "figures out --warmup 5", "it defines rate_at"),
        ("def rate_at(step, steps, lr): return 0.01", "compare --lr 0.1 0.2", "its rate_at does not use lr"),
        ("def update_weight(w, g, step, rate): return w - g", "train --lr 0.1", "its update_weight does not use rate"),
    ],
)
def test_a_flag_that_the_file_overrides_is_refused(rule, arguments, reason):
    flag = re.search(r"--\w+", arguments)[0]
    message = refusal(*arguments.split(), "--model", with_rules(rule))
    assert f"{flag} would have no effect on my_gpt.py, because {reason}" in message


def test_a_fork_cannot_change_a_rate_that_nothing_reads():
    run = plan_of(model=with_rules("def rate_at(step, steps, lr): return 0.01")).start()
    assert run.fork(5, run.schedule.going_on(5) | {"batch_size": 2}).seek(9).step == 9
    with pytest.raises(UserError, match="--lr would have no effect"):
        run.fork(5, {"lr": 0.5})


def test_the_rules_that_the_printed_model_shows_work():
    source = command("model").stdout
    start = source.index("# def update_weight")
    uncommented = source[:start] + re.sub("(?m)^# ?", "", source[start:])
    run = plan_of(model=saved(uncommented)).start()
    assert [array.name for array in run.setup.optimizer.state] == ["velocity"]
    assert run.schedule.rate(500) == pytest.approx(0.005)
    assert run.seek(1000).history.evaluations[-1].loss < 2.6


@pytest.mark.parametrize("name", ["adam", "sgd"])
def test_a_built_in_rule_is_printed_as_it_runs(name):
    source = command("model", "--optimizer", name).stdout
    assert source.startswith(built_in().source[:4000])
    own = plan_of(model=saved(source)).start()
    assert own.setup.optimizer.name == "own"
    np.testing.assert_equal(own.seek(200).state.weights, plan_of(optimizer=name).start().seek(200).state.weights)


def test_a_fork_changes_the_decay_from_its_step_and_keeps_the_warm_up():
    run = plan_of(steps=40, warmup=30).start()
    unused_row = slice(27 * 16 + 15 * 16, 27 * 16 + 16 * 16)  # of wpe: no name is that long
    fork = run.fork(10, {"weight_decay": 5, "lr": 0.0075})
    assert [fork.schedule.rate(step) for step in range(40)] == pytest.approx([run.schedule.rate(s) for s in range(40)])
    shrunk = np.prod([1 - 5 * run.schedule.rate(step) for step in range(10, 40)])
    np.testing.assert_allclose(fork.seek(40).state.weights[unused_row], shrunk * run.seek(40).state.weights[unused_row])
