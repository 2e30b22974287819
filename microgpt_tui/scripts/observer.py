"""Watch a script train, under `sys.settrace`, and note what each of its steps does."""

import itertools
import sys
import time
import types
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ..model.recording.mistakes import FILE_NAME, Mistake
from . import sandbox
from .calls import Call, is_plain_function, parameters_of
from .variables import copied, is_value, is_vector, weights_of

MAX_BACKWARDS = 64  # in one step, which may call it for each position or document


class Prediction(NamedTuple):
    """What the model made of one token, in a step that trained on it."""

    numbers: dict[str, int]  # the whole numbers among the arguments, which hold the token and its position
    logits: list[float]
    target: int  # the token whose logit the loss most wants to raise


@dataclass
class Step:
    """All from one change of the weights up to the next."""

    line: int  # that calls `backward`
    has_old_gradients: bool  # whether weights that had moved still had gradients as `backward` began
    loss: float = 0.0  # the sum of all that `backward` was called on
    n_backward: int = 0
    predictions: list[Prediction] = field(default_factory=list)  # only of the first few steps


class Forward(NamedTuple):
    """The script's function from one token and position to logits."""

    call: Call  # its first
    token: str  # the names of those two parameters
    position: str

    def logits(self, tokens: list[int]) -> list[list[Any]]:
        """Run it on a new document, with a cache as empty as it was at first."""
        function = self.call.function
        arguments = copied(self.call.arguments)
        return [function(**arguments | {self.token: token, self.position: at}) for at, token in enumerate(tokens)]


class _Candidate(NamedTuple):
    """A function that takes two whole numbers, and so may be the model."""

    depth: int
    weights: dict[str, list[Any]]
    results: list[tuple[dict[str, int], Any]]  # since the last `backward`


class Enough(BaseException):
    """This ends a script from within, past any handler of its own."""


class Observer:
    def __init__(self, on_step: Callable[["Observer", types.FrameType], bool], traced_steps: int) -> None:
        """`on_step` is called before each step's first `backward`, and returns whether to go on.

        The model's predictions are noted for the first `traced_steps`.
        """
        self.module = types.ModuleType("")
        self.first_calls: dict[types.CodeType, Call] = {}
        self.backward: Call | None = None  # its first call
        self.weights: dict[str, list[Any]] = {}
        self.steps: list[Step] = []
        self.with_gradient: set[str] = set()  # the matrices that have had one
        self.moved: set[str] = set()
        self.crash: Mistake | None = None
        self.began_training = 0.0  # in the CPU's time
        self._on_step = on_step
        self._traced_steps = traced_steps
        self._folder = ""
        self._is_followed: dict[types.CodeType, bool] = {}
        self._candidates: dict[types.CodeType, _Candidate] = {}
        self._model: types.CodeType | None = None
        self._numbers: dict[str, list[float]] = {}  # the weights, as they were at the last `backward`

    def run(self, launch: sandbox.Launch) -> None:
        self.module = sandbox.main_module(launch)
        self._folder = str(launch.path.parent)
        sys.settrace(self._on_call)
        try:
            sandbox.run(launch.source, self.module)
        except Enough:
            pass
        except SystemExit as ending:
            self.crash = Mistake.of(ending) if ending.code else None
        except Exception as error:
            self.crash = Mistake.of(error)
        finally:
            sys.settrace(None)

    def numbers(self) -> dict[str, list[float]]:
        """Return the weights as they are now."""
        return {name: [x.data for x in values] for name, values in self.weights.items()}

    @property
    def forward(self) -> Forward | None:
        """Return the model, if one of its whole numbers counts the positions and another changes."""
        calls = [each.numbers for step in self.steps for each in step.predictions]
        if self._model is None or not calls:
            return None
        series = {name: [numbers.get(name, -1) for numbers in calls] for name in calls[0]}
        changing = [name for name, values in series.items() if len(set(values)) > 1]
        position = next((name for name in changing if _counts(series[name])), None)
        token = next((name for name in changing if name != position), None)
        return Forward(self.first_calls[self._model], token, position) if token and position else None

    def _on_call(self, frame: types.FrameType, _event: str, _argument: object) -> Any:
        code = frame.f_code
        if not self._is_followed.get(code, True):
            return None
        if code not in self._is_followed:
            self._meet(frame)
        if not self._is_followed[code]:
            return None
        frame.f_trace_lines = False
        if code in self._candidates:
            return self._following_candidate(frame)
        return self._following_backward(frame)

    def _meet(self, frame: types.FrameType) -> None:
        code = frame.f_code
        self._is_followed[code] = False
        is_ours = code.co_filename == FILE_NAME or sandbox.is_beside(code.co_filename, self._folder)
        if not (is_ours and is_plain_function(code)):
            return
        call = self.first_calls[code] = Call(frame)
        arguments = list(call.arguments.values())
        numbers = _whole_numbers(frame)
        if code.co_name == "backward" and arguments and is_value(arguments[0]):
            self.backward = call
            self._is_followed[code] = True
        elif len(numbers) >= 2 and 0 in numbers.values() and self._model is None:
            self._candidates[code] = _Candidate(_depth(frame), weights_of(frame), [])
            self._is_followed[code] = True

    def _following_candidate(self, frame: types.FrameType) -> Any:
        results = self._candidates[frame.f_code].results
        numbers = _whole_numbers(frame)

        def on_event(_frame: types.FrameType, event: str, result: Any) -> Any:
            if event == "return" and is_vector(result):
                results.append((numbers, result))
            return on_event

        return on_event

    def _following_backward(self, frame: types.FrameType) -> Any:
        """Follow the first call of `backward`. A wrapper follows the later ones, since tracing is slow."""
        assert frame.f_back and self.backward
        self._choose_model()
        self._before_backward(frame.f_back, loss=next(iter(self.backward.arguments.values())))
        self._is_followed[frame.f_code] = False

        def on_event(_frame: types.FrameType, event: str, _result: Any) -> Any:
            if event == "return":
                self._note_gradients()
                self._wrap_backward()
            return on_event

        return on_event

    def _wrap_backward(self) -> None:
        assert self.backward
        backward = self.backward.function

        def followed(loss: Any, *arguments: Any, **keywords: Any) -> Any:
            sys.settrace(None)
            self._before_backward(sys._getframe(1), loss)
            result = backward(loss, *arguments, **keywords)
            self._note_gradients()
            if len(self.steps) <= self._traced_steps:
                sys.settrace(self._on_call)
            return result

        owner = type(next(iter(self.backward.arguments.values())))
        setattr(owner if getattr(owner, "backward", None) is backward else self.module, "backward", followed)  # noqa: B010

    def _before_backward(self, caller: types.FrameType, loss: Any) -> None:
        moved = {name for name, values in self.weights.items() if [x.data for x in values] != self._numbers.get(name)}
        if moved or not self.steps or self._is_overdue():
            if len(self.steps) == 1:
                self._forget_what_is_gone(caller)
            self.moved |= moved if self.steps else set()
            has_old_gradients = any(x.grad for name in moved & self.weights.keys() for x in self.weights[name])
            if not self._on_step(self, caller):
                raise Enough
            self._numbers = self.numbers()
            self.steps.append(Step(caller.f_lineno, has_old_gradients))
        self.steps[-1].loss += loss.data
        self.steps[-1].n_backward += 1

    def _forget_what_is_gone(self, frame: types.FrameType) -> None:
        """Scalars that the script makes anew for each document, such as a first state, are no weights."""
        present = {id(value) for values in weights_of(frame).values() for value in values}
        self.weights = {name: values for name, values in self.weights.items() if id(values[0]) in present}

    def _is_overdue(self) -> bool:
        """Tell whether a step must count as over, though no weight is known to have changed."""
        return self.steps[-1].n_backward >= MAX_BACKWARDS or self._model is None

    def _choose_model(self) -> None:
        """Take the outermost function that has turned two whole numbers into a vector."""
        self.began_training = time.process_time()
        returning = [code for code, candidate in self._candidates.items() if candidate.results]
        self._model = min(returning, key=lambda code: self._candidates[code].depth, default=None)
        for code in self._candidates.keys() - {self._model}:
            self._is_followed[code] = False
        self.weights = self._candidates[self._model].weights if self._model else {}

    def _note_gradients(self) -> None:
        self.with_gradient |= {name for name, values in self.weights.items() if any(x.grad for x in values)}
        if self._model:
            results = self._candidates[self._model].results
            for numbers, logits in results:
                grads = [logit.grad for logit in logits]
                if any(grads):
                    target = grads.index(min(grads))
                    self.steps[-1].predictions.append(Prediction(numbers, [logit.data for logit in logits], target))
            results.clear()


def _whole_numbers(frame: types.FrameType) -> dict[str, int]:
    scope = frame.f_locals
    return {name: scope[name] for name in parameters_of(frame.f_code) if type(scope[name]) is int}


def _counts(numbers: list[int]) -> bool:
    """Tell whether these go up by one, except where a new document begins."""
    return numbers[0] == 0 and all(after in (0, before + 1) for before, after in itertools.pairwise(numbers))


def _depth(frame: types.FrameType | None) -> int:
    depth = 0
    while frame:
        depth += 1
        frame = frame.f_back
    return depth
