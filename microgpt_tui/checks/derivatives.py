"""Compare the slopes that a script writes by hand with finite differences."""

import ast
import inspect
import math
import operator
import random
import types
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from ..model.recording.mistakes import definition_of
from ..scripts.calls import Call, parameters_of
from ..scripts.variables import copied, is_value, values_in
from .findings import Finding, Severity

POINTS = (-0.5, 0.6, 1.7, -1.3, 2.9, -2.6, 0.2, 7.3)
OTHER_POINTS = (1.9, 3.0)  # for a second operand
DELTA = 1e-5
EXACT = 1e-5
APPROXIMATE = 5e-3  # as one form of GELU is of another's slope
CLAMPED = 1e3  # a guarded log or root has such a slope where it is never meant to be used
MAX_LEAVES = 12
OPERATORS = {"add": "+", "sub": "-", "mul": "*", "truediv": "/", "pow": "**"}


class Autograd(NamedTuple):
    value: Any  # the script's class
    backward: Callable[[Any], object]


class Slope(NamedTuple):
    place: str  # such as "at x = 0.5 its slope"
    written: float
    true: float

    @property
    def error(self) -> float:
        error = abs(self.written - self.true) / max(1, abs(self.true))
        return error if math.isfinite(error) else math.inf


def check(autograd: Autograd, source: str, calls: list[Call]) -> list[Finding]:
    """Check the class's methods, then `backward`, and then other functions, since each builds on those before."""
    findings = []
    for name, method in vars(autograd.value).items():
        if isinstance(method, types.FunctionType) and name not in ("__init__", "backward"):
            subject = f"{autograd.value.__name__}.{name}"
            findings += _wrong_result(autograd, method, name, subject)
            if "data" in method.__code__.co_names:  # any other only combines those that do
                findings += _judged(list(_method_slopes(autograd, method)), subject, method)
    if any(finding.subject.endswith(("__add__", "__mul__")) for finding in findings):
        return findings
    findings += _wrong_chain_rule(autograd)
    by_hand = _functions_with_slopes(source, autograd.value.__name__)
    for call in calls:
        if call.code.co_name in by_hand and definition_of(call.function):
            findings += _judged(list(_function_slopes(autograd, call)), call.code.co_name, call.function)
    return findings


def _judged(slopes: list[Slope], subject: str, function: object) -> list[Finding]:
    slopes = [slope for slope in slopes if not (slope.true == 0 and abs(slope.written) > CLAMPED)]
    wrong = [slope for slope in slopes if slope.error > APPROXIMATE] or [x for x in slopes if x.error > EXACT]
    if not wrong:
        return []
    first = wrong[0]
    digits = 3 if first.error > APPROXIMATE else 6
    evidence = f"{first.place} is {first.written:z.{digits}f}, but the true one is {first.true:z.{digits}f}"
    line = next(iter(definition_of(function)), None)
    if all(slope.written == 0 for slope in slopes):
        return [Finding(Severity.REMARK, subject, line, f"it stops the gradient: {evidence}")]
    if all(abs(slope.true) < EXACT for slope in slopes):
        return [Finding(Severity.REMARK, subject, line, f"it passes the gradient straight through: {evidence}")]
    if first.error <= APPROXIMATE:
        return [Finding(Severity.REMARK, subject, line, f"its slope is only approximate: {evidence}")]
    return [Finding(Severity.ERROR, subject, line, evidence)]


def _method_slopes(autograd: Autograd, method: types.FunctionType) -> Iterator[Slope]:
    parameters = inspect.signature(method).parameters.values()
    names = [each.name for each in parameters if each.default is each.empty]
    for x in POINTS:
        if len(names) == 1:
            yield from _slopes(autograd, method, {"x": autograd.value(x)}, f"at x = {x:g}")
        for y in OTHER_POINTS if len(names) == 2 else ():
            for other in (autograd.value(y), y):
                arguments = {"x": autograd.value(x), names[1]: other}
                yield from _slopes(autograd, method, arguments, f"at x = {x:g} and {names[1]} = {y:g}")


def _function_slopes(autograd: Autograd, call: Call) -> Iterator[Slope]:
    """Use the arguments of the function's first call, with new scalars in them."""
    names = parameters_of(call.code)
    rng = random.Random(0)
    if sum(len(values_in(each)) for each in call.arguments.values()) == 1:
        for x in POINTS:
            arguments = {name: _renewed(call.arguments[name], lambda: autograd.value(x)) for name in names}  # noqa: B023
            yield from _slopes(autograd, call.function, arguments, f"at x = {x:g}")
    else:
        arguments = {name: _renewed(call.arguments[name], lambda: autograd.value(rng.gauss(0, 1))) for name in names}
        yield from _slopes(autograd, call.function, arguments, "on random numbers,")


def _renewed(thing: Any, new_value: Callable[[], Any]) -> Any:
    if is_value(thing):
        return new_value()
    return [_renewed(item, new_value) for item in thing] if values_in(thing) else thing


def _slopes(autograd: Autograd, function: Callable[..., Any], arguments: dict[str, Any], at: str) -> list[Slope]:
    """Differentiate a mix of the function's results. Nothing counts where it raises, or has a kink."""

    def result() -> Any:
        random.seed(0)
        first, *rest = values_in(function(*copied(list(arguments.values()))))
        return sum((each * math.cos(i) for i, each in enumerate(rest, start=1)), first)

    leaves = [
        (name if is_value(argument) else f"{name}[{i}]", leaf)
        for name, argument in arguments.items()
        for i, leaf in enumerate(values_in(argument)[:MAX_LEAVES])
    ]
    try:
        autograd.backward(result())
        found = [(name, leaf.grad, true_slope(lambda: result().data, leaf)) for name, leaf in leaves]
        by_one = len(leaves) == 1
        return [
            Slope(f"{at} its slope" if by_one else f"{at} its slope by {name}", float(written), true)
            for name, written, true in found
            if true is not None
        ]
    except Exception:  # it does not take such arguments, as a log takes no negative number
        return []


def true_slope(number: Callable[[], float], leaf: Any) -> float | None:
    """Return the slope of `number` by a scalar, or None at a kink or a jump."""
    middle = leaf.data
    values = []
    for step in (-DELTA, 0, DELTA):
        leaf.data = middle + step
        values.append(float(number()))
    leaf.data = middle
    left = (values[1] - values[0]) / DELTA
    right = (values[2] - values[1]) / DELTA
    return (left + right) / 2 if math.isclose(left, right, rel_tol=1e-2, abs_tol=1e-3) else None


def _wrong_result(autograd: Autograd, method: types.FunctionType, name: str, subject: str) -> list[Finding]:
    """Find an operator that does not compute what its sign says, as when `__rsub__` forgets to swap."""
    kind = name.strip("_")
    is_reflected = kind not in OPERATORS
    kind = kind.removeprefix("r")
    if kind not in OPERATORS or not name.startswith("__"):
        return []
    left, right = (3.0, 0.5) if is_reflected else (0.5, 3.0)
    try:
        found = method(autograd.value(0.5), 3.0).data
    except Exception:  # it may take only another scalar of its own class
        return []
    expected = getattr(operator, kind)(left, right)
    if math.isclose(found, expected, rel_tol=EXACT):
        return []
    text = f"{left:g} {OPERATORS[kind]} {right:g} gives {found:g}, and not {expected:g}"
    return [Finding(Severity.ERROR, subject, next(iter(definition_of(method)), None), text)]


def _wrong_chain_rule(autograd: Autograd) -> list[Finding]:
    def used_twice(x: Any) -> Any:
        square = x * x
        return square * x + (square + x) * square

    for slope in _slopes(autograd, used_twice, {"x": autograd.value(2.0)}, ""):
        if slope.error > EXACT:
            text = (
                f"a value that is used twice gets a wrong gradient: with s = x * x, the slope of s * x + (s + x) * s "
                f"at x = 2 is {slope.written:g}, but the true one is {slope.true:.0f}; "
                "gradients must be added with +=, and in topological order"
            )
            return [Finding(Severity.ERROR, "backward", next(iter(definition_of(autograd.backward)), None), text)]
    return []


def _functions_with_slopes(source: str, class_name: str) -> set[str]:
    """Name the functions outside the class that make a scalar from its inputs, and so write its slopes themselves."""

    def makes_one(node: ast.AST) -> bool:
        is_made = isinstance(node, ast.Call) and isinstance(node.func, ast.Name) and node.func.id == class_name
        return is_made and isinstance(node, ast.Call) and len(node.args) + len(node.keywords) > 1

    functions = [node for node in ast.parse(source).body if isinstance(node, ast.FunctionDef)]
    return {function.name for function in functions if any(map(makes_one, ast.walk(function)))}
