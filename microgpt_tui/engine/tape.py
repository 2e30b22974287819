"""A graph as instructions over one array of numbers. Every node has a slot in that array."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Floats, Ints
from .graph import DRAWS, IS_TRAINING, NOTHING, TRAINING_DRAWS, Graph

# Element-wise: out[i] = f(a[i], b[i]). Each has a single run, and its `ends` count nodes.
ADD = 0
MULTIPLY = 1
AFFINE = 2  # a[i] * b[0] + b[1], for a constant factor or term
RELU = 3
EXP = 4
RECIPROCAL = 5
INVERSE_ROOT = 6
# Those from here on are in functions.py: first in vectors, then from POWER one number at a time.
SQUARE = 7
CUBE = 8
SQUARE_ROOT = 9
ABSOLUTE = 10
TANH = 11
SIGMOID = 12
ROUND = 13
DETACH = 14
LESS = 15
AT_MOST = 16
EQUAL = 17
KEEP_IF = 18
KEEP_UNLESS = 19
SCRUB = 20  # on the way back only: out[i] = 0 where it is infinite or NaN
POWER = 21
LOG = 22
SIN = 23
COS = 24
ERF = 25

# The rest have a list of runs, and their `ends` count runs. i counts up to `count`, k up to `length`.
MATMUL = 26  # runs of MATVEC with adjoining vectors, on one matrix of weights; `stride` is its transpose's slot
MATVEC = 27  # out[i] = sum of a[i * stride + k] * b[k]
VECMAT = 28  # out[i] = sum of a[k * stride + i] * b[k]
PICK = 29  # out[i] = a[b[0] * stride + i]
COPY = 30  # out[i] = a[i]
REPEAT = 31  # out[i] = a[0]
SHIFT = 32  # out[i] = a[i] + b[0]
SCALE = 33  # out[i] = a[i] * b[0]
TOTAL = 34  # out[0] = sum of a[k]
LARGEST = 35  # out[0] = max of a[k]
LOG_SUM_EXP = 36  # out[0] = log of the sum of exp(a[k])
RANK = 37  # out[0] = how many of a[k] come before a[b[0]], with the largest first
ZERO = 38  # out[i] = 0, and no gradient passes

PADDING = 16  # slots: the widest vector

# The columns of a run.
OUT = 0
COUNT = 1
A = 2
B = 3
STRIDE = 4
LENGTH = 5
TIMES = 6  # the run is repeated, each time with the next outputs, and with a and b a step further
A_STEP = 7
B_STEP = 8
RUN = 9  # how many there are

# The columns of an instruction.
OP = 0
FIRST_RUN = 1
IS_ONE_RUN = 2  # then its `ends` count the repeats of that run
ENDS = 3  # a leading 0, then one for each position

NOISE_KINDS = (IS_TRAINING, DRAWS, TRAINING_DRAWS)
"""Each kind of leaf lies in one row of slots. Its columns are where that starts, and where each position's end."""


def transposed_stride(rows: int) -> int:
    """Pad a row to an odd number of vectors, so that a column does not fall into one set of the cache."""
    return ((rows + PADDING - 1) // PADDING | 1) * PADDING


@dataclass(frozen=True, eq=False)
class Tape:
    graph: Graph
    code: Ints  # [instruction, column]
    runs: Ints  # [run, column]
    transposes: Ints  # [band, column] as runs: `count` rows of `length` from `a`, into rows `stride` apart from `out`
    n_shared: int  # the first slots, which hold the weights and those transposes
    slot: Ints  # [node]; weights and inputs keep their node numbers' order, from slot 0 and `first_input`
    blank: Floats  # [slot] the constants in place, zero elsewhere
    noise: Ints  # [kind, column] the leaves that are filled before a replay: see NOISE_KINDS

    @property
    def first_input(self) -> int:
        return int(self.slot[self.graph.n_weights])

    def count_of(self, kind: int) -> int:
        """Count the leaves of one of the NOISE_KINDS."""
        first, *_, stop = self.noise[NOISE_KINDS.index(kind)].tolist()
        return int(stop - first)

    def slots(self, name: str, *positions: int) -> Ints:
        nodes: Ints = np.concatenate([self.graph.names[name][position] for position in positions])
        return self.slot[nodes]

    def table(self, name: str) -> Ints:
        """Return the [position, member] slots of a label that has as many members at every position."""
        return np.stack([self.slots(name, position) for position in range(self.graph.n_positions)])

    def instructions_until(self, name: str) -> int:
        """Count the instructions that must run for the named values to be ready."""
        return self._instructions_through(int(self.graph.group[self.graph.named_nodes(name)].max()))

    def first_readers(self, name: str) -> Ints:
        """Return for each position the first whose replay may read that position's input for the named values.

        When that input changes, a replay has to start there. It is the position itself, unless the program gets
        something ready for the next position.
        """
        graph = self.graph
        deepest = graph.group[graph.named_nodes(name)].max()
        ahead = np.flatnonzero(graph.latest_input > graph.position)
        ahead = ahead[(graph.group[ahead] <= deepest) & (graph.operands[ahead, 0] != NOTHING)]
        first = np.arange(graph.n_inputs)
        np.minimum.at(first, graph.latest_input[ahead], graph.position[ahead])
        return first[: graph.n_positions]

    def silenced(self, name: str) -> Tape:
        """Return the same tape, but with the named values set to zero as soon as they are computed."""
        nodes = np.unique(self.graph.named_nodes(name))
        nodes = nodes[np.argsort(self.graph.position[nodes], kind="stable")]
        groups = self.graph.group[nodes]
        tape = self
        for group in np.unique(groups).tolist():  # each apart: a shallow one may be read before a deep one is ready
            tape = tape._zeroed(nodes[groups == group], at=tape._instructions_through(group))
        return tape

    def _instructions_through(self, group: int) -> int:
        first_slot = self.slot[self.graph.group == group].min()
        first_outputs = self.runs[self.code[:, FIRST_RUN], OUT]  # [instruction]
        writers = np.flatnonzero(first_outputs == first_slot)
        return int(writers.max(initial=-1)) + 1

    def _zeroed(self, nodes: Ints, at: int) -> Tape:
        runs = np.zeros((len(nodes), RUN), self.runs.dtype)
        runs[:, OUT] = self.slot[nodes]
        runs[:, COUNT] = 1
        runs[:, TIMES] = 1
        ends = np.searchsorted(self.graph.position[nodes], np.arange(self.graph.n_positions + 1))
        code = np.insert(self.code, at, [ZERO, len(self.runs), False, *ends], axis=0)
        return replace(self, code=code, runs=np.concatenate([self.runs, runs]))
