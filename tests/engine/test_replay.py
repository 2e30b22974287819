import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from microgpt_tui.engine import replay
from microgpt_tui.engine.graph import OUTPUT
from microgpt_tui.engine.jit import entry
from microgpt_tui.engine.lanes import address
from microgpt_tui.engine.lowering import lower
from microgpt_tui.engine.recorder import record
from microgpt_tui.engine.replay import backward, forward, transpose_weights
from microgpt_tui.engine.value import dot, total

from .random_graphs import Case


@entry
def run(machine, start, stop, outputs):
    transpose_weights(machine, 0, 1)
    forward(machine, start, stop, len(machine.code))
    if len(outputs):
        for slot in outputs:
            machine.grads[slot] += 1.0
        backward(machine, address(machine.grads), stop, False)


def loaded(case, dtype=np.float64):
    tape = lower(record(case.program, case.matrices, case.positions))
    machine = replay.machine(tape, dtype)
    computed = tape.slot[tape.graph.group > 0]
    machine.values[computed] = np.nan  # whatever is left from before must not matter
    machine.values[: len(case.numbers)] = case.numbers
    machine.values[tape.first_input :][: case.positions] = case.inputs
    outputs = tape.table(OUTPUT)[:, 0].copy()
    return machine, outputs


@settings(max_examples=250)
@given(st.integers(0, 10**9))
def test_any_prefix_of_any_graph_replays_like_eager_values(seed):
    case = Case(seed)
    machine, outputs = loaded(case)
    for positions in (case.rng.randint(1, case.positions), case.positions, 1):
        machine.grads[: len(case.numbers)] = 0
        run(machine, 0, positions, outputs[:positions])
        values, grads = case.eager(case.numbers, positions)
        np.testing.assert_allclose(machine.values[outputs[:positions]], values, rtol=1e-10, atol=1e-11)
        np.testing.assert_allclose(machine.grads[: len(grads)], grads, rtol=1e-8, atol=1e-9)


@given(st.integers(0, 10**9))
def test_one_position_at_a_time_gives_the_same_values(seed):
    case = Case(seed)
    machine, outputs = loaded(case)
    for position in range(case.positions):
        run(machine, position, position + 1, outputs[:0])
    expected, _ = case.eager(case.numbers, case.positions)
    np.testing.assert_allclose(machine.values[outputs], expected, rtol=1e-10, atol=1e-11)


def exponentials(numbers, dtype=np.float64):
    def program(w, _):
        powers.extend(x.exp() for x in w["x"][0])
        yield total(powers)

    powers = []
    tape = lower(record(program, {"x": (1, len(numbers))}, 1))
    machine = replay.machine(tape, dtype)
    machine.values[: len(numbers)] = numbers
    run(machine, 0, 1, np.empty(0, np.int64))
    nodes = [power.node for power in powers]
    return machine.values[tape.slot[nodes]]


def test_the_vector_exp_is_exact_to_two_units_in_the_last_place():
    numbers = np.concatenate([np.linspace(-707, 709.7, 5000), np.linspace(-2, 2, 5000)])
    assert exponentials(numbers) == pytest.approx([math.exp(x) for x in numbers], rel=4.5e-16, abs=0)


def test_in_single_precision_too():
    numbers = np.concatenate([np.linspace(-86, 88.7, 5000), np.linspace(-2, 2, 5000)]).astype(np.float32)
    assert exponentials(numbers, np.float32) == pytest.approx(np.exp(numbers.astype(float)), rel=2.4e-7, abs=0)


@settings(max_examples=150)
@given(st.integers(0, 10**9))
def test_any_smooth_graph_gives_nearly_the_same_in_single_precision(seed):
    case = Case(seed, smooth=True)
    machine, outputs = loaded(case, np.float32)
    run(machine, 0, case.positions, outputs)
    values, grads = case.eager(case.numbers, case.positions)
    np.testing.assert_allclose(machine.values[outputs], values, rtol=1e-3, atol=1e-4)
    np.testing.assert_allclose(machine.grads[: len(grads)], grads, atol=1e-3 * max(1, *np.abs(grads)))


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@given(rows=st.integers(4, 140), length=st.integers(1, 70), count=st.integers(1, 27))
def test_a_matrix_product_of_any_size_is_numpys(dtype, rows, length, count):
    def program(w, _):
        for x in w["x"]:
            yield dot([dot(row, x) for row in w["matrix"]], w["mix"][0])

    tape = lower(record(program, {"matrix": (rows, length), "x": (count, length), "mix": (1, rows)}, 1))
    machine = replay.machine(tape, dtype)
    numbers = np.random.default_rng(0).integers(-3, 4, tape.graph.n_weights)  # so that every sum is exact
    machine.values[: len(numbers)] = numbers
    outputs = tape.table(OUTPUT)[:, 0].copy()
    run(machine, 0, count, outputs)
    matrix, x, mix = np.split(numbers, np.cumsum([rows * length, count * length]))
    products = x.reshape(count, length) @ matrix.reshape(rows, length).T
    grads = np.outer(mix, x.reshape(count, length).sum(axis=0)), np.tile(mix @ matrix.reshape(rows, length), count)
    assert (machine.values[outputs] == products @ mix).all()
    assert (machine.grads[: len(numbers)] == np.concatenate([*map(np.ravel, grads), products.sum(axis=0)])).all()


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_the_vector_exp_keeps_nan_and_infinity(dtype):
    np.testing.assert_equal(
        exponentials([-np.inf, -800, 0, 800, np.inf, np.nan], dtype), [0, 0, 1, np.inf, np.inf, np.nan]
    )
