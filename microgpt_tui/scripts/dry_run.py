"""Take all of a script's steps without its model, to learn which documents each reads and how it updates a weight.

The model's function is replaced by one that computes nothing, and the list of weights is cut down to one, whose number
and gradient are recorded. So a step takes a fraction of a millisecond.
"""

import random
import sys
import time
import types
from dataclasses import dataclass, field
from typing import Any

from ..engine.value import recorder
from .anatomy import Anatomy
from .calls import Call, parameters_of
from .observer import Enough
from .sandbox import Launch
from .second_run import run_again
from .updates import Update, UpdateRecorder
from .variables import is_vector, variables_of, weights_of

MAX_SECONDS = 20.0
MAX_CALLS = 200_000  # of the model between two steps, as in a validation; after more, training is taken to be over


@dataclass
class DryRun:
    documents: list[list[int]] = field(default_factory=list)  # the tokens that were read, for all steps in order
    updates: list[Update] = field(default_factory=list)
    state_names: list[str] = field(default_factory=list)
    first_state: list[float] = field(default_factory=list)
    not_listed: frozenset[str] = frozenset()  # the matrices that the optimiser's list lacks
    random_state: Any = None  # after the last step
    problem: str = ""  # why its steps could not be followed
    second_loop: int | None = None  # the line on which another loop calls `backward`


def dry_run(launch: Launch, anatomy: Anatomy) -> DryRun:
    runner = _Runner(anatomy)
    token = recorder.set(runner.notes)
    try:
        run_again(launch, anatomy.function, runner.begin)
    except (Exception, SystemExit) as error:
        # Sampling from a model that computes nothing fails too, but only once a step is complete.
        if not runner.has_updated():
            runner.result.problem = f"its loop needs real numbers ({type(error).__name__})"
    finally:
        recorder.reset(token)
    runner.has_updated()
    return runner.result


class _Runner:
    def __init__(self, anatomy: Anatomy) -> None:
        self.result = DryRun()
        self.notes = UpdateRecorder()
        self._anatomy = anatomy
        self._begun: list[list[int]] = []  # the documents since the last update
        self._trained: list[list[int]] = []  # those of them that came last before a `backward`
        self._n_calls = 0
        self._line = 0
        self._deadline = time.process_time() + MAX_SECONDS
        self._weight: Any = None
        self._state: list[list[Any]] = []
        self._is_updating = False

    def begin(self, frame: types.FrameType) -> None:
        call = Call(frame)
        weights = weights_of(frame)
        self._cut_lists(variables_of(frame), weights)
        kind = type(self._weight)
        logits = [_hollow(kind)] * len(self._anatomy.vocabulary.as_input)
        names = parameters_of(call.code)
        function = self._anatomy.function

        def model(*arguments: Any, **keywords: Any) -> list[Any]:
            given = dict(zip(names, arguments)) | keywords
            self._read(given[function.token], given[function.position])
            return list(logits)

        _redirect(call.function, model)
        if "backward" in frame.f_globals:
            frame.f_globals["backward"] = self._backward
        kind.backward = type(logits[0]).backward = lambda *_, **_keywords: self._backward(depth=2)
        self._read(call.arguments[function.token], 0)

    def _cut_lists(self, variables: list[tuple[str, Any]], weights: dict[str, list[Any]]) -> None:
        """Keep one weight of the optimiser's list, and one number of each list that is as long."""
        matrix_of = {id(value): name for name, values in weights.items() for value in values}
        lists = [
            thing
            for _, thing in variables
            if type(thing) is list and is_vector(thing) and matrix_of.get(id(thing[0])) != matrix_of.get(id(thing[-1]))
        ]
        if not lists:
            self.result.problem = "it keeps no single list of its weights"
            raise Enough
        shortest = min(lists, key=len)
        self.result.not_listed = frozenset(weights.keys() - {matrix_of.get(id(value)) for value in shortest})
        self._weight = shortest[0]
        lengths = {len(each) for each in lists}
        for name, thing in variables:
            is_state = type(thing) is list and len(thing) in lengths and type(thing[0]) in (int, float)
            if is_state and not any(thing is each for each in self._state):
                self._state.append(thing)
                self.result.state_names.append(name.rpartition(".")[2])
                self.result.first_state.append(float(thing[0]))
                del thing[1:]
        for each in lists:
            each[:] = [self._weight]

    def _read(self, token: int, position: int) -> None:
        if position == 0:
            self.has_updated()
            self._begun.append([])
        self._begun[-1].append(token)
        self._n_calls += 1
        if self._n_calls > MAX_CALLS:
            raise Enough

    def _backward(self, *_: Any, depth: int = 1) -> None:
        line = sys._getframe(depth).f_lineno
        self._line = self._line or line
        if line != self._line and self.result.updates:
            self.result.second_loop = line
            raise Enough
        if time.process_time() > self._deadline:
            self.result.problem = f"following its {len(self.result.updates):,} first steps took {MAX_SECONDS:.0f} s"
            raise Enough
        self._trained = self._begun[-self._anatomy.batch_size :]
        self._n_calls = 0
        self._weight.data, self._weight.grad, *state = self.notes.begin(len(self._state))
        for numbers, symbol in zip(self._state, state):
            numbers[0] = symbol
        self._is_updating = True

    def has_updated(self) -> bool:
        """Note the update that has followed the last `backward`, if one has. Return whether no step is under way."""
        if self._is_updating and (update := self.notes.end([self._weight.data, *(each[0] for each in self._state)])):
            self.result.updates.append(update)
            self.result.documents += self._trained
            self.result.random_state = random.getstate()
            self._begun = []
            self._is_updating = False
            self._weight.data = 0.0
        return bool(self.result.updates) and not self._is_updating


def _hollow(kind: type) -> Any:
    """Make a scalar of the script's class that is the result of every operation on it."""
    methods = [name for name, method in vars(kind).items() if isinstance(method, types.FunctionType)]
    operations = {name: lambda self, *_, **_keywords: self for name in methods if name not in ("__repr__", "__hash__")}
    hollow: Any = object.__new__(type(kind.__name__, (kind,), operations))
    kind.__init__(hollow, 1.0)  # type: ignore[misc]
    return hollow


def _redirect(function: Any, replacement: Any) -> None:
    """Make a function call another, wherever it is held. Its new code must close over as many variables."""
    names = [f"cell{i}" for i in range(len(function.__code__.co_freevars))]
    source = (
        f"def outer({', '.join(names)}):\n"
        f"    def inner(*arguments, **keywords): [{', '.join(names)}]; return __replacement__(*arguments, **keywords)\n"
        "    return inner"
    )
    scope: dict[str, Any] = {}
    exec(source, scope)
    function.__globals__["__replacement__"] = replacement
    function.__code__ = scope["outer"](*names).__code__
