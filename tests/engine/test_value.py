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


@pytest.mark.parametrize("test", ["bool(x)", "not x", "x == 0", "0 != x", "x == Value(0.0)", "x in [0, 1]"])
def test_a_value_does_not_pass_for_its_number(test):
    with pytest.raises(TypeError, match=r"compare or test its \.data"):
        eval(test, {"x": Value(0.0), "Value": Value})


def test_values_can_be_kept_in_a_set():
    x = Value(1.0)
    assert len({x, x, Value(1.0)}) == 2
