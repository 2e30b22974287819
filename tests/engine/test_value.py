import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from microgpt_tui.engine.value import Value, dot

from .random_graphs import Case

pytestmark = pytest.mark.no_compiled_code


@given(st.integers(0, 10**9))
def test_gradients_agree_with_finite_differences(seed):
    case = Case(seed, smooth=True)
    _, grads = case.eager(case.numbers, case.positions)
    for i in case.rng.sample(range(len(case.numbers)), 4):
        higher = case.numbers.copy()
        lower = case.numbers.copy()
        higher[i] += 1e-6
        lower[i] -= 1e-6
        higher_outputs, _ = case.eager(higher, case.positions)
        lower_outputs, _ = case.eager(lower, case.positions)
        rise = sum(higher_outputs) - sum(lower_outputs)
        assert grads[i] == pytest.approx(rise / 2e-6, rel=1e-4, abs=1e-5)


def test_arithmetic_works_from_both_sides():
    x = Value(4.0)
    y = (1 - x) + 8 / x + 3 * x - x / 2 + (2 + x)
    y.backward()
    assert y.data == 15.0
    assert x.grad == 2.0


def test_backward_needs_no_recursion():
    x = Value(1.0)
    y = x
    for _ in range(20_000):
        y = y + x
    y.backward()
    assert x.grad == 20_001


def test_a_dot_product_of_unequal_lengths_is_refused():
    with pytest.raises(ValueError, match="equal lengths"):
        dot([Value(1.0)], [Value(1.0), Value(2.0)])


@pytest.mark.parametrize("test", ["x", "not x", "x == 0", "0 != x", "x == y", "x in [0, 1]", "x < y", "1 >= x"])
@pytest.mark.parametrize("number", [0.0, 1.0, 2.5])
def test_a_value_is_tested_as_its_number_is(test, number):
    assert bool(eval(test, {"x": Value(number), "y": Value(1.0)})) == bool(eval(test, {"x": number, "y": 1.0}))


@given(st.integers(-1000, 1000), st.integers(-60, 60).filter(bool))
def test_whole_numbers_divide_as_in_python(a, b):
    assert ((Value(a) // b).data, (Value(a) % b).data) == divmod(a, b)


def test_a_value_does_not_lose_its_gradient_by_passing_for_a_number():
    with pytest.raises(TypeError, match="would lose its gradient"):
        math.exp(Value(1.0))


def test_values_can_be_kept_in_a_set():
    x = Value(1.0)
    assert len({x, x, Value(1.0)}) == 2
