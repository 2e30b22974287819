"""Record a script's model, by calling its function with recorded weights and tokens."""

import ast
import functools
import types
from collections.abc import Callable, Iterator
from typing import Any

from ..api import Matrix
from ..engine import noise
from ..engine.graph import DRAWS, IS_TRAINING, NOTHING
from ..engine.paths import Paths
from ..engine.recorder import Recorder, Symbol, Weights, named
from ..engine.value import Value, Vector, log_sum_exp, pick
from ..model.recording import draws, plain_python
from ..model.recording.labels import LOGITS
from ..model.recording.mistakes import Mistake
from .anatomy import ModelFunction
from .calls import Call
from .observer import Enough
from .sandbox import Launch
from .second_run import run_again
from .stand_in import StandIn
from .variables import copied, is_value, matrices_of, variables_of
from .vocabulary import Vocabulary

TOO_MANY_PATHS = "write a choice for each number as `a if x.data > 0 else b`, or as a function of that number"
TRAINING_FLAGS = ("training", "train", "is_training", "is_train")


class SharingRecorder(Recorder, Paths):
    """A recorder that makes one node of equal expressions, so that paths through a branch share their work."""

    def __init__(self) -> None:
        super().__init__()
        Paths.__init__(self)
        self._known: dict[tuple[int, int, int], Symbol] = {}
        self._n_draws = 0  # on the path that is being run
        self._most_draws = 0

    def add(self, group: int, a: int = NOTHING, b: int = NOTHING) -> Symbol:
        key = group, a, b
        if group == DRAWS:  # paths that have drawn as often draw the same next
            key = group, self._n_draws, b
            self._n_draws += 1
            self._most_draws = max(self._most_draws, self._n_draws)
        elif a == NOTHING and group != IS_TRAINING:
            return super().add(group)
        if (symbol := self._known.get(key)) is None:
            symbol = self._known[key] = super().add(group, a, b)
        return symbol

    def every_path(self, run: Callable[[], Any]) -> Any:
        first_draw = self._n_draws

        def from_the_start() -> Any:
            self._n_draws = first_draw
            return run()

        result = self.merged(from_the_start, plain_python.merged, TOO_MANY_PATHS)
        self._n_draws = self._most_draws
        return result


class ScriptProgram:
    """A script that has been stopped as its model was first called, as a program for the engine to record."""

    def __init__(self, launch: Launch, function: ModelFunction, vocabulary: Vocabulary, matrices: list[str]) -> None:
        self._function = function
        self._vocabulary = vocabulary
        self._source = launch.source
        stopped: list[tuple[Call, list[Any], dict[str, list[list[Any]]]]] = []

        def stop(frame: types.FrameType) -> None:
            stopped.append((Call(frame), [thing for _, thing in variables_of(frame)], matrices_of(frame)))
            raise Enough

        run_again(launch, function, stop)
        if not stopped:
            raise Mistake("it did not call its model when it ran again")
        self._call, self._variables, found = stopped[0]
        self._rows = {name: self._in_our_order(found[name]) for name in matrices}
        self.matrices = {name: Matrix(len(rows), len(rows[0])) for name, rows in self._rows.items()}
        self.sizes = {name: (matrix.rows, matrix.columns) for name, matrix in self.matrices.items()}
        self.first_weights = [value.data for rows in self._rows.values() for row in rows for value in row]
        self._scope = self._call.function.__globals__
        kind = type(next(iter(self._rows.values()))[0][0])
        self.stand_in = StandIn(kind, getattr(kind, "backward", None) or self._scope["backward"], self._scope)

    def _in_our_order(self, rows: list[list[Any]]) -> list[list[Any]]:
        """Sort a matrix that has a row for each token by the tokens as they are numbered here."""
        order = self._vocabulary.as_input
        return [rows[token] for token in order] if len(rows) == len(order) else rows

    def flat(self, numbers: dict[str, list[float]]) -> list[float]:
        """Lay out as the recorded weights are the numbers that another run of the script had."""
        flat = []
        for name, (n_rows, n_columns) in self.sizes.items():
            rows = [numbers[name][row * n_columns : (row + 1) * n_columns] for row in range(n_rows)]
            flat += [number for row in self._in_our_order(rows) for number in row]
        return flat

    def program(self, notes: SharingRecorder) -> Callable[[Weights, Vector], Iterator[Value]]:
        """Prepare the script's module for recording. This can be done once."""
        self.stand_in.install()
        self._explore_scalar_functions(notes)
        plain_python.token_order.set(self._vocabulary.as_input)
        draws.as_noise(lambda: None)
        return functools.partial(self._losses, notes)

    def _losses(self, notes: SharingRecorder, w: Weights, tokens: Vector) -> Iterator[Value]:
        function = self._call.function
        symbols = {
            id(value): symbol
            for name, rows in self._rows.items()
            for row, recorded in zip(rows, w[name])
            for value, symbol in zip(row, recorded)
        }
        arguments = self._call.arguments
        for thing in [*self._variables, self._scope, arguments]:
            _replace_scalars(thing, symbols, depth=5 if thing is arguments else 2)
        for scope in (self._scope, arguments):
            scope.update(
                {name: noise.is_training() for name in scope if name.lower() in TRAINING_FLAGS and scope[name] is True}
            )

        def one_position(position: int) -> list[Any]:
            own = copied(arguments)  # each path appends to its own cache
            return [function(**own | {self._function.token: tokens[position], self._function.position: position}), own]

        for position in range(len(tokens) - 1):
            scores, arguments = notes.every_path(functools.partial(one_position, position))
            logits = named(LOGITS, [scores[token] for token in self._vocabulary.as_output])
            yield log_sum_exp(logits) + pick(logits, tokens[position + 1]) * -1

    def _explore_scalar_functions(self, notes: SharingRecorder) -> None:
        """Join the paths of a function of single numbers as it returns, or they would multiply."""

        def exploring(function: Callable[..., Any]) -> Callable[..., Any]:
            def explore(*arguments: Any, **keywords: Any) -> Any:
                if all(isinstance(each, Value | int | float) for each in [*arguments, *keywords.values()]):
                    return notes.every_path(lambda: function(*arguments, **keywords))
                return function(*arguments, **keywords)

            return explore

        for node in ast.parse(self._source).body:
            has_branch = isinstance(node, ast.FunctionDef) and any(isinstance(each, ast.If) for each in ast.walk(node))
            if has_branch and isinstance(node, ast.FunctionDef) and node.name in self._scope:
                self._scope[node.name] = exploring(self._scope[node.name])


def _replace_scalars(thing: Any, symbols: dict[int, Symbol | Value], depth: int) -> None:
    """Put in place of each of the script's scalars its recorded weight, or else its number as a constant."""
    if type(thing) is not list and not isinstance(thing, dict):
        is_own_object = type(thing).__module__ == "__main__" and not is_value(thing)
        thing = getattr(thing, "__dict__", None) if is_own_object else None
    if not thing or (type(thing) is list and isinstance(thing[0], str | int | float)):
        return
    for key, item in list(thing.items() if isinstance(thing, dict) else enumerate(thing)):
        if not isinstance(item, Value) and is_value(item):
            thing[key] = symbols[id(item)] if id(item) in symbols else Value(item.data)
        elif depth > 1 and type(item) in (list, dict) and key != "__builtins__":
            _replace_scalars(item, symbols, depth - 1)
