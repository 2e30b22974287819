"""Each operation by itself: replayed in both precisions, on arrays and in a compiled update, against eager `Value`s."""

import math

import numpy as np
import pytest

from microgpt_tui.engine import replay, rules
from microgpt_tui.engine.choices import top_k, where
from microgpt_tui.engine.formula import ON_ARRAYS, record_formula
from microgpt_tui.engine.graph import OUTPUT
from microgpt_tui.engine.lowering import ELEMENTWISE, lower
from microgpt_tui.engine.recorder import record
from microgpt_tui.engine.value import Value, dot, total

from .test_replay import run

# Both precisions hold these exactly, and they have ties, halves and zeros.
XS = [-2.5, -1.5, -0.75, -0.5, 0.0, 0.0, 0.25, 0.5, 1.0, 1.5, 2.5, 3.0, 1.0, -1.0, 0.125, 2.0, -3.0, 0.5, 1.75]
YS = [1.0, -1.5, 0.5, -0.5, 0.0, 1.0, -2.0, 0.5, 3.0, 1.5, -1.0, 0.0, 2.0, 0.25, 0.125, -2.0, 1.0, 0.75, 4.0]
OPERATIONS = {
    "less": lambda x, y: (x < y) + 2 * (x > 0.5) + 4 * (x > y),
    "at most": lambda x, y: (x <= y) + 2 * (x >= 0.5) + 4 * (x >= y),
    "equal": lambda x, y: (x == y) + 2 * (x != 1),
    "where": lambda x, y: where(x > y, x * y, y - x),
    "where, with constants": lambda x, y: where(x, 2, 3) * where(y > 0, x, -1),
    "a root that is not taken": lambda x, y: where(x > 0, x.sqrt() + x**-0.5 + x**0.3, y),
    "a log that is not taken": lambda x, y: where(x <= 0, y, y * x.log()),
    "a division that is not taken": lambda x, y: where(y != 0, x / y, x),
    "an overflow that is not taken": lambda x, y: where(x > 5, (1e3 * x).exp() ** 3 * y, y),
    "a NaN as a condition": lambda x, y: where(x.sqrt() > 1, x, y),
    "detach": lambda x, y: x * (x * y).detach(),
    "round": lambda x, y: round(x) * y + round(y, 1) * 0 + x,
    "floor and ceil": lambda x, y: math.floor(x) * y + math.ceil(y) * x + x % 0.5,
    "erf": lambda x, y: (x * y).erf(),
    "functions": lambda x, y: x.tanh() + y.sigmoid() + x.sin() * y.cos() + abs(x) + y.relu() + 0.9**x + x**3 / 2,
}
PRECISIONS = [(np.float64, 1e-12), (np.float32, 1e-5)]


def eager(operation):
    xs = list(map(Value, XS))
    ys = list(map(Value, YS))
    results = operation(xs, ys)
    mixed(results).backward()
    return [result.data for result in results], [leaf.grad for leaf in xs + ys]


def mixed(results):
    return dot(results, [1 + i / 4 for i in range(len(results))])


def replayed(operation, dtype):
    results = []

    def program(w, _):
        results.extend(operation(*w["numbers"]))
        yield mixed(results)

    tape = lower(record(program, {"numbers": (2, len(XS))}, 1))
    machine = replay.machine(tape, dtype)
    machine.values[: 2 * len(XS)] = XS + YS
    run(machine, 0, 1, tape.table(OUTPUT)[:, 0].copy())
    return machine.values[tape.slot[[result.node for result in results]]], machine.grads[: 2 * len(XS)]


def assert_replays_like_eager_values(operation, dtype, tolerance):
    for found, expected in zip(replayed(operation, dtype), eager(operation)):
        assert np.isfinite(expected).all()
        np.testing.assert_allclose(found, expected, rtol=tolerance, atol=tolerance)


@pytest.mark.parametrize(("dtype", "tolerance"), PRECISIONS)
@pytest.mark.parametrize("name", OPERATIONS)
def test_an_operation_replays_like_eager_values(name, dtype, tolerance):
    assert_replays_like_eager_values(lambda xs, ys: list(map(OPERATIONS[name], xs, ys)), dtype, tolerance)


@pytest.mark.parametrize(("dtype", "tolerance"), PRECISIONS)
@pytest.mark.parametrize("k", [0, 1, 6, 9, 19])
def test_the_mask_of_the_largest_has_exactly_k_and_the_earlier_of_equals(k, dtype, tolerance):
    mask, _ = replayed(lambda xs, _: top_k(xs, k), dtype)
    assert np.flatnonzero(mask).tolist() == sorted(np.argsort(-np.array(XS), kind="stable")[:k])
    assert_replays_like_eager_values(lambda xs, ys: [y * keep for y, keep in zip(ys, top_k(xs, k))], dtype, tolerance)


@pytest.mark.parametrize(("dtype", "tolerance"), PRECISIONS)
def test_products_of_nans_that_are_not_taken_leave_the_gradient_alone(dtype, tolerance):
    def operation(xs, ys):
        roots = [x.sqrt() for x in xs]
        scale = total(roots)
        wrong = [dot(ys, roots) + dot(roots, roots) + y * scale for y in ys]
        return [where(x > 9, bad, x * y) for x, y, bad in zip(xs, ys, wrong)]

    assert_replays_like_eager_values(operation, dtype, tolerance)


def test_a_nan_on_the_side_that_is_taken_is_not_hidden():
    values, _ = replayed(lambda xs, ys: [where(y > 0, dot(ys, [x.sqrt() for x in xs]), y) for y in ys], np.float64)
    assert np.isnan(values).tolist() == [y > 0 for y in YS]


@pytest.mark.parametrize("name", OPERATIONS)
def test_a_formula_on_arrays_gives_what_eager_values_do(name):
    formula = record_formula(lambda x, y: [OPERATIONS[name](x, y)], 2)
    expected, _ = eager(lambda xs, ys: list(map(OPERATIONS[name], xs, ys)))
    np.testing.assert_allclose(formula.apply([np.array(XS), np.array(YS)])[0], expected, rtol=1e-12, atol=1e-12)


def test_a_formula_may_use_every_rule_of_single_numbers():
    assert ON_ARRAYS.keys() == ELEMENTWISE.keys() >= {rules.erf, rules.keep_if}


def test_a_formula_takes_every_path_of_its_branches():
    def function(x, y):
        if x > 0 and y > 0:
            return x * y, 1
        if x == y:
            return 7, 1
        return max(x, y), 1

    found = record_formula(function, 2).apply([np.array(XS), np.array(YS)])
    assert found.T.tolist() == [list(function(x, y)) for x, y in zip(XS, YS)]
