"""The calls that a model makes for each position, line by line. Only lines that compute something are kept."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from ...arrays import Ints
from .source import Source

RESULT = "result"  # what a line returns
LOSS = "loss"  # what a line yields

Path = tuple[int, ...]
"""The index of a line, then of a call in that line and of a line in that call, and so on."""


class Variable(NamedTuple):
    name: str
    nodes: Ints  # one node, a vector of them, or a list of vectors


@dataclass
class Line:
    number: int  # the first of its statement
    start: int  # it makes the nodes from here up to `stop`, with its calls
    stop: int = 0
    inputs: list[Variable] = field(default_factory=list)
    outputs: list[Variable] = field(default_factory=list)
    labels: list[Variable] = field(default_factory=list)  # given with `named`
    matrices: list[str] = field(default_factory=list)
    calls: list[Call] = field(default_factory=list)

    @property
    def results(self) -> list[Variable]:
        return self.outputs or self.labels

    @property
    def largest_call(self) -> int:
        return max(range(len(self.calls)), key=lambda index: self.calls[index].size)


@dataclass
class Call:
    function: str
    lines: list[Line] = field(default_factory=list)

    @property
    def size(self) -> int:
        return self.lines[-1].stop - self.lines[0].start

    def call_at(self, path: Path) -> Call:
        """Return the call that holds the line at `path`."""
        call = self
        for line, index in zip(path[:-1:2], path[1::2]):
            call = call.lines[line].calls[index]
        return call

    def line_at(self, path: Path) -> Line:
        return self.call_at(path).lines[path[-1]]

    def stack(self, path: Path) -> list[Line]:
        """List the lines that lead to `path`, the outermost first."""
        return [self.line_at(path[:length]) for length in range(1, len(path) + 1, 2)]

    def nearest(self, path: Path) -> Path:
        """Return a path that exists here, given one of another position or another version of the model."""
        index = min(path[0], len(self.lines) - 1)
        calls = self.lines[index].calls
        if len(path) == 1 or not calls:
            return (index,)
        call = min(path[1], len(calls) - 1)
        return (index, call, *calls[call].nearest(path[2:]))

    def path_to(self, node: int) -> Path | None:
        """Return the path of the innermost line that makes a node."""
        for index, line in enumerate(self.lines):
            if line.start <= node < line.stop:
                for number, call in enumerate(line.calls):
                    if call.lines[0].start <= node < call.lines[-1].stop and (rest := call.path_to(node)):
                        return (index, number, *rest)
                return (index,)
        return None

    def walk(self, prefix: Path = ()) -> Iterator[tuple[Path, Line]]:
        """Yield every line, each after those of its calls."""
        for index, line in enumerate(self.lines):
            for number, call in enumerate(line.calls):
                yield from call.walk((*prefix, index, number))
            yield (*prefix, index), line


class Pass(NamedTuple):
    """What a model does from one loss up to the next."""

    calls: list[Call]
    n_made: int  # how many nodes there are at its end


class LineTrace(NamedTuple):
    source: Source
    positions: list[Call]  # the first few
    by_position: frozenset[tuple[int, str]]  # each line and variable that has an item for every position so far
