"""Look through what only shifts or scales a vector: biases, gains, norms and dropout."""

import enum
from typing import NamedTuple

from ....engine import rules
from ....engine.dependencies import CONDITIONAL
from ....engine.graph import LIST_OPERANDS, NOTHING
from .arithmetic import Arithmetic, Nodes

MAX_OWN_STEPS = 4  # Each number may repeat this many operations on a shared one, as in `x / total`.


class Kind(enum.Enum):
    BIAS = enum.auto()  # A fixed number is added.
    GAIN = enum.auto()  # A fixed number is a factor.
    NOISE = enum.auto()
    SHIFT = enum.auto()  # One number that varies is added to all, as a mean or a maximum is.
    SCALE = enum.auto()  # One number that varies is a factor of all, as in a norm, or a condition for all.


class Adjustment(NamedTuple):
    kind: Kind
    before: Nodes


def fixed_adjustment(graph: Arithmetic, node: int) -> tuple[Kind, int] | None:
    """Read a node as one that varies, with a bias, a gain or noise. Return which it is, and that other node."""
    rule = graph.rule(node)
    if rule not in (rules.add, rules.multiply) and rule not in CONDITIONAL:
        return None
    before, other = graph.operands(node)
    if not graph.varies(before) and rule not in CONDITIONAL:
        before, other = other, before
    if not graph.varies(before):
        return None
    if graph.varies(other):
        return _choice_by_noise(graph, before, other) if rule is rules.add else None
    if graph.is_noise(other):
        return Kind.NOISE, before
    return Kind.BIAS if rule is rules.add else Kind.GAIN, before


def _choice_by_noise(graph: Arithmetic, one: int, other: int) -> tuple[Kind, int] | None:
    """Read the two sides of `dropped(x) if is_training() else x` as noise on x."""
    if {graph.rule(one), graph.rule(other)} != CONDITIONAL or graph.varies(graph.operands(one)[1]):
        return None
    sides = graph.operands(one)[0], graph.operands(other)[0]
    return (Kind.NOISE, min(sides)) if unadjusted(graph, sides[0]) == unadjusted(graph, sides[1]) else None


def unadjusted(graph: Arithmetic, node: int) -> int:
    """Return what a node was before any biases, gains and noise."""
    while found := fixed_adjustment(graph, node):
        _, node = found
    return node


def without_noise(graph: Arithmetic, node: int) -> int:
    """Return what a node was before dropout or other noise, or else the node itself."""
    clean = node
    is_choice = False
    while found := fixed_adjustment(graph, node):
        kind, before = found
        # In `0 if dropped else x / (1 - p)`, the factor below the choice belongs to the dropout.
        is_rescaling = is_choice and kind is Kind.GAIN and _constant_factor(graph, node) > 1
        if kind is Kind.NOISE or is_rescaling:
            clean = before
        is_choice = graph.rule(node) in CONDITIONAL
        node = before
    return clean


def _constant_factor(graph: Arithmetic, node: int) -> float:
    return max(graph.graph.constants.get(operand, 0) for operand in graph.operands(node))


def last_adjustment(graph: Arithmetic, vector: Nodes) -> Adjustment | None:
    """Find the last thing that was done to a vector, if that only shifted or scaled it."""
    if first := fixed_adjustment(graph, vector[0]):
        found = [fixed_adjustment(graph, node) for node in vector]
        before = tuple(each[1] for each in found if each and each[0] is first[0])
        if len(before) == len(vector):
            return Adjustment(first[0], before)
    rule = common_rule(graph, vector)
    if rule in (rules.add, rules.multiply) or rule in CONDITIONAL:
        firsts, seconds = zip(*map(graph.operands, vector))
        for own, shared in ((firsts, seconds), (seconds, firsts)):
            if is_shared(graph, shared) and not is_shared(graph, own):
                return Adjustment(Kind.SHIFT if rule is rules.add else Kind.SCALE, own)
    return None


def common_rule(graph: Arithmetic, vector: Nodes) -> rules.Rule | None:
    """Return the rule that computes all of a vector's nodes, if one does."""
    rule = graph.rule(vector[0])
    return rule if all(graph.rule(node) is rule for node in vector) else None


def is_shared(graph: Arithmetic, nodes: Nodes, n_steps: int = MAX_OWN_STEPS) -> bool:
    """Tell whether these nodes are all one, or are copies that compute the same number."""
    if len(set(nodes)) == 1:
        return True
    rule = common_rule(graph, nodes)
    if rule is None or n_steps == 0:
        return False
    sides = list(zip(*map(graph.operands, nodes)))
    if rule in LIST_OPERANDS:
        return all(len(set(side)) == 1 for side in sides)
    return all(side[0] == NOTHING or is_shared(graph, side, n_steps - 1) for side in sides)
