"""Write a formula as the lines of a compiled loop over vectors, from the engine's own kernels."""

from collections.abc import Collection
from typing import NamedTuple

from . import elementwise, functions, lanes, rules
from . import tape as t
from .formula import Argument, Formula, Operation
from .lowering import ELEMENTWISE, QUICK_POWERS

KERNELS = {"elementwise": elementwise, "functions": functions, "lanes": lanes}
"""The names that the lines use."""
WRITTEN_OUT = {
    t.ADD: "{0} + {1}",
    t.MULTIPLY: "{0} * {1}",
    t.RELU: "lanes.if_less({0}, lanes.splat({0}, 0.0), lanes.splat({0}, 0.0), {0})",
    t.EXP: "elementwise.exp({0})",
    t.RECIPROCAL: "1.0 / {0}",
    t.INVERSE_ROOT: "1.0 / lanes.sqrt({0})",
    t.SQUARE: "{0} * {0}",
    t.SQUARE_ROOT: "lanes.sqrt({0})",
}


class Code(NamedTuple):
    """The lines read `argument_N` for an argument that varies, and `shared_N` for the Nth of the shared nodes."""

    shared: list[int]  # the nodes that are the same for all elements, which the caller works out beforehand
    lines: list[str]
    results: list[str]  # the variables that hold them


def code_of(formula: Formula, varying: Collection[int]) -> Code:
    """Write the part of a formula that depends on the `varying` arguments."""
    writer = _Writer(formula, varying)
    results = [writer.variable(node) for node in formula.results]
    return Code(writer.shared, writer.lines, results)


class _Writer:
    def __init__(self, formula: Formula, varying: Collection[int]) -> None:
        self.shared: list[int] = []
        self.lines: list[str] = []
        self._nodes = formula.nodes
        self._variables: dict[int, str] = {}
        self._varies: list[bool] = []
        for node in formula.nodes:
            takes_varying = isinstance(node, Operation) and any(self._varies[each] for each in node.operands)
            self._varies.append(takes_varying or (isinstance(node, Argument) and node.number in varying))

    def variable(self, index: int) -> str:
        if index not in self._variables:
            self._variables[index] = self._new_variable(index)
        return self._variables[index]

    def _new_variable(self, index: int) -> str:
        node = self._nodes[index]
        if isinstance(node, Operation) and self._varies[index]:
            expression = self._expression(node)
            self.lines.append(f"node_{len(self.lines)} = {expression}")
            return f"node_{len(self.lines) - 1}"
        if isinstance(node, Argument) and self._varies[index]:
            return f"argument_{node.number}"
        self.shared.append(index)
        return f"shared_{len(self.shared) - 1}"

    def _expression(self, node: Operation) -> str:
        first = node.operands[0]
        last = node.operands[-1]
        # `Value` writes a - b as a + b * -1, and a / b as a * b ** -1. The CPU has one instruction for each.
        if node.rule is rules.add and (negated := self._with_minus_one(last, rules.multiply)) is not None:
            return f"{self.variable(first)} - {self.variable(negated)}"
        if node.rule is rules.multiply and (inverted := self._with_minus_one(last, rules.power)) is not None:
            return f"{self.variable(first)} / {self.variable(inverted)}"
        op = ELEMENTWISE[node.rule]
        exponent = self._nodes[last]
        if op == t.POWER and isinstance(exponent, float) and exponent in QUICK_POWERS:
            op = QUICK_POWERS[exponent]
            last = first
        kernel = "of_vector" if op < t.POWER else "of_each_lane"
        pattern = WRITTEN_OUT.get(op, f"functions.{kernel}({op}, {{0}}, {{1}})")
        return pattern.format(self.variable(first), self.variable(last))

    def _with_minus_one(self, index: int, rule: rules.Rule) -> int | None:
        """Return x if a node that varies applies the rule to x and -1."""
        node = self._nodes[index]
        is_match = isinstance(node, Operation) and node.rule is rule and self._nodes[node.operands[1]] == -1.0
        return node.operands[0] if isinstance(node, Operation) and is_match and self._varies[index] else None
