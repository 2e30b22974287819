"""Turn a graph into a tape: one instruction for each group of nodes.

Every instruction needs its operands laid out in a certain way. That is checked here, and operands that lie
otherwise are first copied into place, so any graph comes out right and a regular one pays nothing.
"""

import math
from dataclasses import dataclass

import numpy as np

from ..arrays import Flags, Floats, Ints, ranges
from . import dependencies, rules
from . import tape as t
from .graph import CONSTANTS, NOTHING, Graph, unknown_rule

ELEMENTWISE = {
    rules.add: t.ADD,
    rules.multiply: t.MULTIPLY,
    rules.power: t.POWER,
    rules.relu: t.RELU,
    rules.exp: t.EXP,
    rules.log: t.LOG,
    rules.sqrt: t.SQUARE_ROOT,
    rules.absolute: t.ABSOLUTE,
    rules.tanh: t.TANH,
    rules.sigmoid: t.SIGMOID,
    rules.sin: t.SIN,
    rules.cos: t.COS,
    rules.erf: t.ERF,
    rules.rounded: t.ROUND,
    rules.detach: t.DETACH,
    rules.less: t.LESS,
    rules.at_most: t.AT_MOST,
    rules.equal: t.EQUAL,
    rules.keep_if: t.KEEP_IF,
    rules.keep_unless: t.KEEP_UNLESS,
}
REDUCTIONS = {rules.total: t.TOTAL, rules.largest: t.LARGEST, rules.log_sum_exp: t.LOG_SUM_EXP}
QUICK_POWERS = {-1.0: t.RECIPROCAL, -0.5: t.INVERSE_ROOT, 0.5: t.SQUARE_ROOT, 2.0: t.SQUARE, 3.0: t.CUBE}
BROADCASTS = {t.ADD: t.SHIFT, t.MULTIPLY: t.SCALE}
BROADCAST_FROM = 12  # nodes that share an operand, on average. Fewer are quicker with it repeated into a row
BAND = 64  # rows of a matrix that are transposed as one job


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
        self.matrices: dict[tuple[int, int, int], list[Ints]] = {}  # by slot, rows and length: the runs that use each
        self.fixed: list[tuple[Ints, Floats]] = []  # slots, and the constants they hold
        self.slot = np.zeros(len(graph.group), np.int64)
        self.number = np.zeros(len(graph.group))
        self.number[list(graph.constants)] = list(graph.constants.values())
        self.noise: list[Ints] = []
        self.copies: list[tuple[Ints, Ints]] = []  # the slots and positions of each row that has been gathered
        self.may_be_ignored = _may_be_ignored(graph)

    def tape(self) -> t.Tape:
        self._place_leaves()
        for nodes in self.graph.nodes_by_group():
            group = int(self.graph.group[nodes[0]])
            if rule := self.graph.rule_of.get(group):
                self.slot[nodes] = self._allocate(len(nodes))
                self._group(rule, nodes)
        transposes, room = self._place_transposes()

        def moved(slots: Ints) -> Ints:
            """Shift slots to make room for the transposes, between the weights and the rest."""
            return slots + room * (slots >= self.first_transpose)

        blank = np.zeros(self.size + room)
        for slots, numbers in self.fixed:
            blank[moved(slots)] = numbers
        columns = t.ENDS + self.graph.n_positions + 1
        runs = np.concatenate([np.empty((0, t.RUN), np.int32), *self.runs])
        runs[:, [t.OUT, t.A, t.B]] = moved(runs[:, [t.OUT, t.A, t.B]])
        return t.Tape(
            graph=self.graph,
            code=np.array(self.code, np.int32).reshape(-1, columns),
            runs=runs,
            transposes=transposes,
            n_shared=self.first_transpose + room,
            slot=moved(self.slot),
            blank=blank,
            noise=moved(np.array(self.noise)),
        )

    def _place_transposes(self) -> tuple[Ints, int]:
        """Give each matrix a place for its transpose. Return the jobs that fill those, and the slots taken."""
        bands = []
        slot = self.first_transpose
        for (matrix, rows, length), users in self.matrices.items():
            stride = t.transposed_stride(rows)
            for runs in users:
                runs[:, t.STRIDE] = slot
            for row in range(0, rows, BAND):
                band = {t.OUT: slot + row, t.A: matrix + row * length, t.STRIDE: stride, t.LENGTH: length}
                band[t.COUNT] = min(BAND, rows - row)
                bands.append([band.get(column, 0) for column in range(t.RUN)])
            slot += stride * _whole_vectors(length)
        return np.array(bands, np.int32).reshape(-1, t.RUN), slot - self.first_transpose

    def _place_leaves(self) -> None:
        graph = self.graph
        weights = np.arange(graph.n_weights)
        inputs = graph.n_weights + np.arange(graph.n_inputs)
        constants = np.array(list(graph.constants), np.int64)
        self.slot[weights] = self._allocate(len(weights))
        self.first_transpose = self.size
        for leaves in (inputs, constants):
            self.slot[leaves] = self._allocate(len(leaves))
        self.fixed.append((self.slot[constants], self.number[constants]))
        for kind in t.NOISE_KINDS:
            leaves = np.flatnonzero(graph.group == kind)
            ends = np.searchsorted(graph.position[leaves], np.arange(graph.n_positions + 1))
            self.noise.append(self.size + ends)
            self.slot[leaves] = self._allocate(len(leaves))

    def _allocate(self, count: int) -> Ints:
        start = self.size
        self.size += _whole_vectors(count + t.PADDING - 1)  # a store may write that far past the end
        return np.arange(start, start + count)

    def _group(self, rule: rules.Rule, nodes: Ints) -> None:
        out = self.slot[nodes]
        positions = self.graph.position[nodes]
        a, b = self.graph.operands[nodes].T
        if rule is rules.dot:
            self.copies.clear()
            self._dots(out, positions, a, b)
            if self.may_be_ignored[nodes].any():
                self._scrub_copies()
        elif rule is rules.rank:
            terms = self._lists(a, positions)
            indices = self._row(b, positions) + np.arange(len(out))
            self._emit(t.RANK, np.arange(len(out)), positions, out=out, a=terms.start, b=indices, length=terms.length)
        elif rule is rules.pick:
            table = self._lists(a, positions, any_step=True)
            starts = _breaks(np.diff(table.start) != 1, table.step, b, positions)
            self._emit(t.PICK, starts, positions, out=out, a=table.start, b=self.slot[b], stride=table.step)
        elif rule in REDUCTIONS:
            terms = self._lists(a, positions)
            starts = np.arange(len(out))
            self._emit(REDUCTIONS[rule], starts, positions, out=out, a=terms.start, length=terms.length)
        elif rule in ELEMENTWISE:
            self._elementwise(ELEMENTWISE[rule], out, positions, a, b)
        else:
            raise unknown_rule(rule)

    def _elementwise(self, op: int, out: Ints, positions: Ints, a: Ints, b: Ints) -> None:
        if op == t.POWER and (b == b[0]).all():
            exponent = self.number[b[0]]
            op = QUICK_POWERS.get(exponent, op)
        if op in BROADCASTS and np.count_nonzero(np.diff(a)) < np.count_nonzero(np.diff(b)):
            a, b = b, a  # so that neighbouring nodes share b, if they share any
        starts = _breaks(np.diff(b) != 0, positions)
        is_constant = (b == b[0]).all() and int(b[0]) in self.graph.constants
        if op in BROADCASTS and not is_constant and len(out) >= BROADCAST_FROM * len(starts):
            row = self._row(a, positions) + np.arange(len(out))
            return self._emit(BROADCASTS[op], starts, positions, out=out, a=row, b=self.slot[b])
        run = np.zeros((1, t.RUN), np.int32)
        run[0, t.OUT] = out[0]
        run[0, t.COUNT] = len(out)
        run[0, t.A] = self._row(a, positions)
        is_binary = b[0] >= 0
        if op in BROADCASTS and is_constant:
            number = self.number[b[0]]
            slots = self._allocate(2)
            self.fixed.append((slots, np.array([1.0, number] if op == t.ADD else [number, -0.0])))
            run[0, t.B] = slots[0]
            op = t.AFFINE
        elif is_binary and op not in QUICK_POWERS.values():
            run[0, t.B] = self._row(b, positions)
        self._append(op, positions, run, is_one_run=True)

    def _dots(self, out: Ints, positions: Ints, a: Ints, b: Ints) -> None:
        if np.count_nonzero(np.diff(a)) < np.count_nonzero(np.diff(b)):
            a, b = b, a  # neighbouring nodes share b, the vector; their a's make up the matrix
        matrix = self._lists(a, positions, any_step=True, for_product=True)
        vector = self._lists(b, positions, for_product=True)
        gaps = np.diff(matrix.start)
        length = vector.length
        if (matrix.step != 1).any():
            starts = _breaks(gaps != 1, matrix.step, b, positions)
            self._emit(
                t.VECMAT, starts, positions, out=out, a=matrix.start, b=vector.start, stride=matrix.step, length=length
            )
            return
        within = gaps[np.diff(b) == 0]
        stride = int(np.median(within)) if len(within) else 0
        starts = _breaks(gaps != stride, b, positions)
        rows = len(out) // len(starts)
        one_matrix = (
            rows >= 4
            and matrix.start[0] < self.graph.n_weights
            and (length == stride).all()
            and np.array_equal(starts, np.arange(0, len(out), rows))
            and len(out) % rows == 0
            and (matrix.start[starts] == matrix.start[0]).all()
        )
        op = t.MATMUL if one_matrix else t.MATVEC
        vector_start = vector.start
        if one_matrix and (np.diff(vector_start[starts]) != stride).any():  # MATMUL needs its vectors back to back
            scattered = vector_start[starts, None] + np.arange(stride)
            together = self._gather(scattered.ravel(), np.repeat(positions[starts], stride))
            vector_start = np.repeat(together[::stride], rows)
        self._emit(op, starts, positions, out=out, a=matrix.start, b=vector_start, stride=stride, length=length)
        if one_matrix:
            self.matrices.setdefault((int(matrix.start[0]), rows, stride), []).append(self.runs[-1])

    def _scrub_copies(self) -> None:
        """Let a product's backward pass find no NaN in its operands, since a gradient of 0 would not stop that."""
        for slots, positions in self.copies:
            run = np.zeros((1, t.RUN), np.int32)
            run[0, t.OUT] = slots[0]
            run[0, t.COUNT] = len(slots)
            self._append(t.SCRUB, positions, run, is_one_run=True)

    def _row(self, nodes: Ints, positions: Ints) -> int:
        """Return the first of consecutive slots that hold `nodes`, and copy them there if need be."""
        slots = self.slot[nodes]
        if (self.graph.group[nodes] == CONSTANTS).all():
            slots = self._allocate(len(nodes))
            self.fixed.append((slots, self.number[nodes]))
        elif (np.diff(slots) != 1).any():
            slots = self._gather(slots, positions)
        return int(slots[0])

    def _lists(self, lists: Ints, positions: Ints, any_step: bool = False, for_product: bool = False) -> Lists:
        """Find where `lists` lie, in consecutive slots or with `any_step` in evenly spaced ones, or copy them so."""
        _, first_use, which = np.unique(lists, return_index=True, return_inverse=True)
        by_use = np.argsort(first_use)
        first_use = first_use[by_use]
        which = np.argsort(by_use)[which]
        begin = self.graph.list_starts[lists[first_use]]
        length = self.graph.list_starts[lists[first_use] + 1] - begin
        offset = np.cumsum(length) - length
        rank = ranges(0, length)
        members = self.graph.items[np.repeat(begin, length) + rank]
        slots = self.slot[members]
        step = np.ones_like(length)
        if any_step:
            has_second = length > 1
            first = offset[has_second]
            step[has_second] = slots[first + 1] - slots[first]
        evenly_spaced = np.repeat(slots[offset], length) + rank * np.repeat(step, length)
        is_weight = members < self.graph.n_weights  # they lie apart from the rest, at no fixed distance
        needs_own_copy = for_product and self.may_be_ignored[members].any()  # to be scrubbed
        if needs_own_copy or (slots != evenly_spaced).any() or is_weight.any() != is_weight.all():
            slots = self._gather(slots, np.repeat(positions[first_use], length))
            step = np.ones_like(length)
        return Lists(start=slots[offset][which], step=step[which], length=length[which])

    def _gather(self, slots: Ints, positions: Ints) -> Ints:
        """Copy scattered slots into a fresh row. This is the slow path that makes any graph work."""
        row = self._allocate(len(slots))
        gaps = np.diff(slots)
        if np.count_nonzero(gaps == 0) > np.count_nonzero(gaps == 1):
            op = t.REPEAT
            jumps = gaps != 0
        else:
            op = t.COPY
            jumps = gaps != 1
        self._emit(op, _breaks(jumps, positions), positions, out=row, a=slots)
        self.copies.append((row, positions))
        return row

    def _emit(
        self,
        op: int,
        starts: Ints,
        positions: Ints,
        *,
        out: Ints,
        a: Ints,
        b: Ints | int = 0,
        stride: Ints | int = 0,
        length: Ints | int = 0,
    ) -> None:
        """Add an instruction with a run from each of `starts`. The other arguments hold one entry for each node."""
        runs = np.zeros((len(starts), t.RUN), np.int32)
        runs[:, t.COUNT] = np.diff(starts, append=len(out))
        columns: dict[int, Ints | int] = {t.OUT: out, t.A: a, t.B: b, t.STRIDE: stride, t.LENGTH: length}
        for column, entries in columns.items():
            runs[:, column] = np.broadcast_to(entries, len(out))[starts]
        positions = positions[starts]
        if op == t.MATMUL or len(self._merge(runs, np.zeros_like(positions))) == 1:
            self._append(op, positions, runs[:1], is_one_run=True)
        else:
            firsts = self._merge(runs, positions)
            self._append(op, positions[firsts], runs[firsts], is_one_run=False)

    def _merge(self, runs: Ints, positions: Ints) -> Ints:
        """Let a run stand for those like it that follow at even steps, as heads do. Returns which are left."""
        operands = runs[:, [t.A, t.B]]
        kinds = np.column_stack([positions, runs[:, [t.COUNT, t.STRIDE, t.LENGTH]], operands < self.first_transpose])
        is_like_next = np.count_nonzero(np.diff(kinds, axis=0), axis=1) == 0
        steps = np.diff(operands, axis=0, append=operands[-1:])
        changes_step = np.diff(steps[:-1], axis=0).any(axis=1) & is_like_next[:-1]
        firsts = _breaks(~is_like_next | np.concatenate([[False], changes_step])[: len(is_like_next)])
        runs[firsts, t.TIMES] = np.diff(firsts, append=len(runs))
        runs[:, [t.A_STEP, t.B_STEP]] = steps
        return firsts

    def _append(self, op: int, positions: Ints, runs: Ints, is_one_run: bool) -> None:
        ends = np.searchsorted(positions, np.arange(self.graph.n_positions + 1))
        self.code.append(np.concatenate([[op, self.n_runs, is_one_run], ends]))
        self.runs.append(runs)
        self.n_runs += len(runs)


def _may_be_ignored(graph: Graph) -> Flags:
    """Tell for each node whether it could be NaN while the outputs are not, as on a side that is not taken."""
    stops = dependencies.NO_GRADIENT | dependencies.CONDITIONAL
    if stops.isdisjoint(graph.rule_of.values()):
        return np.zeros(len(graph.group), bool)
    is_computed: Flags = graph.operands[:, 0] != NOTHING
    return is_computed & ~dependencies.reached(graph, stops)


def _whole_vectors(count: int) -> int:
    return math.ceil(count / t.PADDING) * t.PADDING


def _breaks(jumps: Ints, *steady: Ints) -> Ints:
    """Find where runs start: at the first node, after each jump, and wherever a `steady` column changes."""
    changes = [np.diff(column) != 0 for column in steady]
    ends_run = np.any([jumps, *changes], axis=0)
    return np.concatenate([[0], np.flatnonzero(ends_run) + 1])
