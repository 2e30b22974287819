"""Turn a graph into a tape: one instruction for each group of nodes.

Every instruction needs its operands laid out in a certain way. That is checked here, and operands that lie
otherwise are first copied into place, so any graph comes out right and a regular one pays nothing.
"""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Ints
from . import rules
from . import tape as t
from .graph import Graph, Recorder, unknown_rule

ELEMENTWISE = {
    rules.add: t.ADD,
    rules.multiply: t.MULTIPLY,
    rules.power: t.POWER,
    rules.relu: t.RELU,
    rules.exp: t.EXP,
    rules.log: t.LOG,
}
REDUCTIONS = {rules.total: t.TOTAL, rules.largest: t.LARGEST, rules.log_sum_exp: t.LOG_SUM_EXP}
QUICK_POWERS = {-1.0: t.RECIPROCAL, -0.5: t.INVERSE_ROOT}
CACHE_LINE = 8
OVERSHOOT = 15  # vector stores may write this far past the end of a group


@dataclass(frozen=True)
class Lists:
    """Where a list operand lies for each node of a group: `length` slots, `step` apart, from `start`."""

    start: Ints
    step: Ints
    length: Ints


def lower(graph: Graph) -> t.Tape:
    return Lowering(graph).tape()


class Lowering:
    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        self.size = 0
        self.code: list[Ints] = []
        self.runs: list[Ints] = []
        self.n_runs = 0
        self.fixed: list[tuple[Ints, Floats]] = []  # slots, and the constants they hold
        self.slot = np.zeros(len(graph.group), np.int64)
        self.number = np.zeros(len(graph.group))
        self.number[list(graph.constants)] = list(graph.constants.values())

    def tape(self) -> t.Tape:
        graph = self.graph
        constants = np.array(list(graph.constants), np.int64)
        for leaves in (np.arange(graph.n_weights), graph.n_weights + np.arange(graph.n_inputs), constants):
            self.slot[leaves] = self._allocate(len(leaves))
        self.fixed.append((self.slot[constants], self.number[constants]))
        order = np.argsort(graph.group, kind="stable")  # by depth, and within a group by position
        for nodes in np.split(order, np.flatnonzero(np.diff(graph.group[order])) + 1):
            if rule := graph.rule_of.get(int(graph.group[nodes[0]])):
                self.slot[nodes] = self._allocate(len(nodes))
                self._group(rule, nodes)
        blank = np.zeros(self.size)
        for slots, numbers in self.fixed:
            blank[slots] = numbers
        code = np.array(self.code, np.int32).reshape(-1, t.ENDS + graph.n_positions + 1)
        return t.Tape(graph, code, np.concatenate([np.empty((0, t.RUN), np.int32), *self.runs]), self.slot, blank)

    def _allocate(self, count: int) -> Ints:
        start = self.size
        self.size += -(-(count + OVERSHOOT) // CACHE_LINE) * CACHE_LINE
        return np.arange(start, start + count)

    def _group(self, rule: rules.Rule, nodes: Ints) -> None:
        out = self.slot[nodes]
        at = self.graph.position[nodes]
        (a, b) = self.graph.operands[nodes].T
        if rule is rules.dot:
            self._dots(out, at, a, b)
        elif rule is rules.pick:
            table = self._lists(a, at, any_step=True)
            starts = _breaks(np.diff(table.start) != 1, table.step, b, at)
            self._emit(t.PICK, starts, at, out, table.start, self.slot[b], table.step)
        elif rule in REDUCTIONS:
            terms = self._lists(a, at)
            self._emit(REDUCTIONS[rule], np.arange(len(out)), at, out, terms.start, length=terms.length)
        elif rule in ELEMENTWISE:
            op = ELEMENTWISE[rule]
            if op == t.POWER and (b == b[0]).all():
                op = QUICK_POWERS.get(self.number[b[0]], op)
            first, second = (self._row(side, at) if side[0] >= 0 else 0 for side in (a, b))
            self._append(op, at, np.array([[out[0], len(out), first, second, 0, 0]]))
        else:
            raise unknown_rule(rule)

    def _dots(self, out: Ints, at: Ints, a: Ints, b: Ints) -> None:
        if np.count_nonzero(np.diff(a)) < np.count_nonzero(np.diff(b)):
            a, b = b, a  # neighbouring nodes share b, the vector; their a's make up the matrix
        matrix = self._lists(a, at, any_step=True)
        vector = self._lists(b, at)
        gaps = np.diff(matrix.start)
        length = vector.length
        if (matrix.step != 1).any():
            starts = _breaks(gaps != 1, matrix.step, b, at)
            self._emit(t.VECMAT, starts, at, out, matrix.start, vector.start, matrix.step, length)
            return
        within = gaps[np.diff(b) == 0]
        stride = int(np.median(within)) if len(within) else 0
        starts = _breaks(gaps != stride, b, at)
        rows = len(out) // len(starts)
        one_matrix = (
            rows >= 4
            and stride % 4 == 0
            and (length == stride).all()
            and np.array_equal(starts, np.arange(0, len(out), rows))
            and len(out) % rows == 0
            and (matrix.start[starts] == matrix.start[0]).all()
        )
        begins = vector.start
        if one_matrix and (np.diff(begins[starts]) != stride).any():
            together = self._gather((begins[starts, None] + np.arange(stride)).ravel(), np.repeat(at[starts], stride))
            begins = np.repeat(together[::stride], rows)
        self._emit(t.MATMUL if one_matrix else t.MATVEC, starts, at, out, matrix.start, begins, stride, length)

    def _row(self, nodes: Ints, at: Ints) -> int:
        """The first of consecutive slots that hold `nodes`."""
        slots = self.slot[nodes]
        if (self.graph.group[nodes] == Recorder.CONSTANTS).all():
            slots = self._allocate(len(nodes))
            self.fixed.append((slots, self.number[nodes]))
        elif (np.diff(slots) != 1).any():
            slots = self._gather(slots, at)
        return int(slots[0])

    def _lists(self, lists: Ints, at: Ints, any_step: bool = False) -> Lists:
        """Where `lists` lie: in consecutive slots, or with `any_step` in evenly spaced ones."""
        _, first_use, which = np.unique(lists, return_index=True, return_inverse=True)
        by_use = np.argsort(first_use)
        first_use = first_use[by_use]
        which = np.argsort(by_use)[which]
        begin = self.graph.list_starts[lists[first_use]]
        length = self.graph.list_starts[lists[first_use] + 1] - begin
        offset = np.cumsum(length) - length
        rank = np.arange(length.sum()) - np.repeat(offset, length)
        slots = self.slot[self.graph.items[np.repeat(begin, length) + rank]]
        step = np.ones_like(length)
        if any_step:
            step = np.where(length > 1, slots[offset + (length > 1)] - slots[offset], 1)
        if (slots != np.repeat(slots[offset], length) + rank * np.repeat(step, length)).any():
            slots = self._gather(slots, np.repeat(at[first_use], length))
            step = np.ones_like(length)
        return Lists(slots[offset][which], step[which], length[which])

    def _gather(self, slots: Ints, at: Ints) -> Ints:
        """The general path: copy scattered slots into a fresh row."""
        row = self._allocate(len(slots))
        gaps = np.diff(slots)
        op, gap = (t.REPEAT, 0) if np.sum(gaps == 0) > np.sum(gaps == 1) else (t.COPY, 1)
        self._emit(op, _breaks(gaps != gap, at), at, row, slots)
        return row

    def _emit(
        self, op: int, starts: Ints, at: Ints, out: Ints, a: Ints, b: Ints | int = 0, stride: Ints | int = 0,
        length: Ints | int = 0,
    ) -> None:  # fmt: skip
        """Add an instruction with a run from each of `starts`. The other arguments hold one entry for each node."""
        first, *rest = (np.broadcast_to(column, len(out))[starts] for column in (out, a, b, stride, length))
        self._append(op, at[starts], np.column_stack([first, np.diff(starts, append=len(out)), *rest]))

    def _append(self, op: int, at: Ints, runs: Ints) -> None:
        ends = np.searchsorted(at, np.arange(self.graph.n_positions + 1))
        self.code.append(np.concatenate([[op, self.n_runs], ends]))
        self.runs.append(runs.astype(np.int32))
        self.n_runs += len(runs)


def _breaks(jumps: Ints, *steady: Ints) -> Ints:
    """Where runs start: at the first node, after each jump, and wherever a `steady` column changes."""
    changes = np.any([jumps, *(np.diff(column) != 0 for column in steady)], axis=0)
    return np.concatenate([[0], np.flatnonzero(changes) + 1])
