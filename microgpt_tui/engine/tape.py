"""A graph as instructions over one array of numbers. Every node has a slot in that array."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Floats, Ints
from .graph import Graph

# Element-wise: out[i] = f(a[i], b[i]). Each has a single run, and its `ends` count nodes.
ADD = 0
MULTIPLY = 1
RELU = 2
EXP = 3
RECIPROCAL = 4
INVERSE_ROOT = 5
POWER = 6
LOG = 7

# The rest have a list of runs, and their `ends` count runs. i counts up to `count`, k up to `length`.
MATMUL = 8  # runs of MATVEC that share their matrix, and whose vectors follow each other
MATVEC = 9  # out[i] = sum of a[i * stride + k] * b[k]
VECMAT = 10  # out[i] = sum of a[k * stride + i] * b[k]
PICK = 11  # out[i] = a[b[0] * stride + i]
COPY = 12  # out[i] = a[i]
REPEAT = 13  # out[i] = a[0]
TOTAL = 14  # out[0] = sum of a[k]
LARGEST = 15  # out[0] = max of a[k]
LOG_SUM_EXP = 16  # out[0] = log of the sum of exp(a[k])
ZERO = 17  # out[i] = 0; forwards only

# The columns of a run.
OUT = 0
COUNT = 1
A = 2
B = 3
STRIDE = 4
LENGTH = 5
RUN = 6  # how many there are

# The columns of an instruction.
OP = 0
FIRST_RUN = 1
ENDS = 2  # a leading 0, then one for each position


@dataclass(frozen=True, eq=False)
class Tape:
    graph: Graph
    code: Ints  # [instruction, column]
    runs: Ints  # [run, column]
    slot: Ints  # [node]; weights and inputs keep their node numbers' order, from slot 0 and `first_input`
    blank: Floats  # [slot] the constants in place, zero elsewhere

    @property
    def first_input(self) -> int:
        return int(self.slot[self.graph.n_weights])

    def slots(self, name: str, *positions: int) -> Ints:
        nodes: Ints = np.concatenate([self.graph.names[name][position] for position in positions])
        return self.slot[nodes]

    def table(self, name: str) -> Ints:
        """[position, member], for a name that has as many members at every position."""
        return np.stack([self.slots(name, position) for position in range(self.graph.n_positions)])

    def instructions_until(self, name: str) -> int:
        """How many instructions must run for the named values to be ready."""
        nodes = np.concatenate(list(self.graph.names[name].values()))
        last_group = self.graph.group[nodes].max()
        first_node = np.argmax(self.graph.group == last_group)
        first_outputs = self.runs[self.code[:, FIRST_RUN], OUT]  # [instruction]
        writers = np.flatnonzero(first_outputs == self.slot[first_node])
        return int(writers.max(initial=-1)) + 1

    def silenced(self, name: str) -> Tape:
        """The same tape, but the named values are set to zero as soon as they are computed."""
        table = self.table(name)
        runs = np.zeros((table.size, RUN), self.runs.dtype)
        runs[:, OUT] = table.ravel()
        runs[:, COUNT] = 1
        ends = range(0, table.size + 1, table.shape[1])
        instruction = [ZERO, len(self.runs), *ends]
        code = np.insert(self.code, self.instructions_until(name), instruction, axis=0)
        return replace(self, code=code, runs=np.concatenate([self.runs, runs]))
