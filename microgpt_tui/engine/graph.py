"""What a program did to its `Value`s, as a graph in flat arrays."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Ints
from ..errors import UserError
from . import rules

OUTPUT = "output"
NOTHING = -1
LIST_OPERANDS = {rules.total: 1, rules.largest: 1, rules.log_sum_exp: 1, rules.pick: 1, rules.rank: 1, rules.dot: 2}
"""How many of a rule's operands, from the first, are lists."""
DEPTH = 1 << 32

# The groups of leaves that are neither weights nor inputs.
CONSTANTS = 0
IS_TRAINING = DEPTH - 1  # 1 or 0
DRAWS = DEPTH - 2  # random numbers from 0 up to 1
TRAINING_DRAWS = DEPTH - 3  # the same, but they have no effect outside training


@dataclass(frozen=True, eq=False)
class Graph:
    """The nodes of a program, numbered as they were made: the weights, then the inputs, then the rest."""

    n_weights: int
    n_inputs: int
    n_positions: int
    group: Ints  # [node] depth * DEPTH + a serial number; a group applies one rule to like operands
    rule_of: dict[int, rules.Rule]  # by group; leaves have none
    operands: Ints  # [node, 2] a node, a list or NOTHING
    position: Ints  # [node] whose replay computes it; `n_positions` if none does
    latest_input: Ints  # [node] the number of the last input that it depends on, or NOTHING
    n_made: Ints  # [position] how many nodes the program had made when it gave that output
    items: Ints  # the nodes of all lists, end to end
    list_starts: Ints  # [list + 1]
    constants: dict[int, float]  # by node
    names: dict[str, dict[int, Ints]]  # name -> position -> nodes

    @property
    def is_in_order(self) -> bool:
        """Whether the program did the work of each position between that position's output and the one before."""
        made_at = np.searchsorted(self.n_made, np.arange(len(self.group)), side="right")
        return np.array_equal(self.position, made_at)

    def members(self, list_index: int) -> Ints:
        return self.items[self.list_starts[list_index] : self.list_starts[list_index + 1]]

    def sources(self, node: int) -> Ints:
        """Return the nodes that a computed node takes as operands, with those in its lists."""
        n_lists = LIST_OPERANDS.get(self.rule_of[int(self.group[node])], 0)
        operands = [operand for operand in self.operands[node].tolist() if operand != NOTHING]
        return np.concatenate([self.members(x) if side < n_lists else [x] for side, x in enumerate(operands)])

    def named_nodes(self, name: str) -> Ints:
        """Return the nodes that have this label, at all positions."""
        return np.concatenate(list(self.names[name].values()))

    def nodes_by_group(self) -> list[Ints]:
        """List the nodes of each group, with the groups ordered by depth and their nodes by position."""
        by_position = np.argsort(self.position, kind="stable")
        order = by_position[np.argsort(self.group[by_position], kind="stable")]
        return np.split(order, np.flatnonzero(np.diff(self.group[order])) + 1)


class RecordingError(UserError):
    """The program does something that cannot be replayed."""


def unknown_rule(rule: rules.Rule) -> RecordingError:
    name = getattr(rule, "__name__", rule)
    return RecordingError(f"the engine cannot compile the rule {name}: build it from the operations of Value")
