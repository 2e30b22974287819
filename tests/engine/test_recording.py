import math

import numpy as np
import pytest

from microgpt_tui.engine.graph import RecordingError
from microgpt_tui.engine.lowering import lower
from microgpt_tui.engine.recorder import record
from microgpt_tui.engine.value import Value, apply, dot, total

REASONS = {
    "branch on a Value": [
        "x if x else y",
        "x if x == 0 else y",
        "x if Value(0.0) != x else y",
        "not x",
        "x or y",
        "any([x])",
        "max(x, 0)",
        "min([x, y])",
        "sorted([x, y])",
        "x in [0, 1]",
        "0 in [x]",
        "[y].index(x)",
        "x in range(3)",
    ],
    "turn a Value into a whole number": ["int(x)", "math.trunc(x)"],
    "turn a Value into a number": [
        "float(x)",
        "complex(x)",
        "math.exp(x)",
        "math.isnan(x)",
        "np.array([x], float)",
        "f'{x:.2f}'",
        "x ** y",
        "Value(x) + y",
    ],
    "index or count with a Value": ["[x, y][x]", "[x, y][:x]", "range(x)"],
    "look a Value up": ["x in {0, 1}", "{0: y}.get(x, y)"],
    r"read a Value's \.data": ["x.data > 0", "getattr(x, 'data', 0.0)"],
    r"read a Value's \.grad": ["x.grad"],
}


def recorded(function):
    def program(w, _):
        x, y = w["w"][0]
        yield function(x, y)

    return record(program, {"w": (1, 2)}, 1)


@pytest.mark.parametrize(("reason", "code"), [(reason, code) for reason in REASONS for code in REASONS[reason]])
def test_whatever_needs_a_number_raises(reason, code):
    function = eval(f"lambda x, y: {code}", {"math": math, "np": np, "Value": Value})
    with pytest.raises(RecordingError, match=rf"^cannot {reason}.* while recording"):
        recorded(function)
    assert (Value(1.0) + 1).data == 2


@pytest.mark.parametrize(
    "operands", [lambda x, y: [x], lambda x, y: [x, y], lambda x, y: [[x, y]], lambda x, y: [x, y, x]]
)
def test_a_rule_without_a_kernel_raises(operands):
    def mine(*_):
        return 0.0, []

    with pytest.raises(RecordingError, match="cannot compile the rule mine"):
        lower(recorded(lambda x, y: apply(mine, *operands(x, y))))


def test_a_list_is_stored_once_however_it_is_given():
    def program(w, _):
        row = w["w"][0]
        yield dot(row, list(row)) + total(row[:]) + total(row)

    assert record(program, {"w": (1, 2)}, 1).items.tolist() == [0, 1]


def test_a_list_that_changes_between_uses_is_stored_again():
    def twice(x, y):
        members = [x]
        first = total(members)
        members[0] = y
        return first + total(members)

    assert recorded(twice).items.tolist() == [0, 1]
