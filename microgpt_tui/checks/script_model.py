"""Experiments on a script's model, with random weights in place of its own."""

import math
import random
import sys
import types
from typing import Any

from ..model.recording.mistakes import FILE_NAME
from ..scripts.calls import is_plain_function
from ..scripts.observer import Forward
from ..scripts.variables import is_vector
from . import behaviour
from .behaviour import Place
from .derivatives import Autograd, true_slope
from .findings import Finding, Severity

LENGTH = 4  # of the documents
MAX_DOCUMENTS = 10  # on which a matrix may show that it matters; a router chooses an expert only now and then
MAX_SLOPES = 12


class ScriptModel:
    def __init__(self, forward: Forward, weights: dict[str, list[Any]], autograd: Autograd, vocab_size: int) -> None:
        self._forward = forward
        self._weights = weights
        self._autograd = autograd
        self._vocab_size = vocab_size
        self._rng = random.Random(0)
        code = forward.call.code
        self.place = Place(code.co_name, code.co_firstlineno if code.co_filename == FILE_NAME else None)
        self._draw_weights()

    def order(self) -> list[Finding]:
        def last_logits(tokens: list[int]) -> list[float]:
            return [logit.data for logit in self._logits(tokens)[-1]]

        return behaviour.order(last_logits, self._vocab_size, self.place)

    def without_gradient(self, candidates: list[str]) -> tuple[list[str], list[str]]:
        """Of some matrices, name those that change no logit, and those that do but still get no gradient."""
        for _ in range(MAX_DOCUMENTS):
            if candidates:
                self._draw_weights()
                self._autograd.backward(self._mix(self._document()))
                candidates = [name for name in candidates if not any(x.grad for x in self._weights[name])]
        tokens = self._document()
        unused: list[str] = []
        stopped: list[str] = []
        for name in candidates:
            before = self._mix(tokens).data
            self._draw(name)
            (unused if self._mix(tokens).data == before else stopped).append(name)
        return unused, stopped

    def stopped_gradients(self, skipped: list[str]) -> list[Finding]:
        """Find where `.data` drops a part of the gradient, by comparing the whole model with finite differences."""
        self._draw_weights()
        tokens = self._document()[:2]
        self._autograd.backward(self._mix(tokens))
        names = [name for name in self._weights if name not in skipped]
        for name in reversed(names[:: len(names) // MAX_SLOPES + 1]):
            weight = max(self._weights[name], key=lambda x: abs(x.grad))
            true = true_slope(lambda: self._mix(tokens).data, weight)
            if true is not None and not math.isclose(weight.grad, true, rel_tol=1e-2, abs_tol=1e-4):
                text = (
                    f"a part of the gradient is stopped, as by computing with .data: for a weight of {name}, "
                    f"backward gives {weight.grad:z.3g} where the true slope is {true:z.3g}"
                )
                return [Finding(Severity.REMARK, *self.place, text)]
        return []

    def attention(self) -> list[Finding] | None:
        """Check the lists that grow by one number with each token. Return None if the model has no such list."""
        shorter = self._growing_lists(LENGTH - 1)
        sums = {place: totals for place, totals in self._growing_lists(LENGTH).items() if place in shorter}
        from_softmax = [place for place in sums if "softmax" in place[0].co_name.lower() and not place[1]]
        if not sums:
            return None
        if not from_softmax and any(behaviour.adds_up(totals[0]) for totals in sums.values()):
            return []
        code, name = (from_softmax or list(sums))[-1]
        place = Place(f"{code.co_name}, {name}" if name else code.co_name, code.co_firstlineno)
        worst = max(sums[code, name], key=lambda total: abs(total - 1))
        return behaviour.attention_sum(worst, LENGTH, place, is_meant_to=bool(from_softmax))

    def _growing_lists(self, length: int) -> dict[tuple[types.CodeType, str], list[float]]:
        """Sum the vectors of that length, at the last position, by function and variable. A result has no name."""
        sums: dict[tuple[types.CodeType, str], list[float]] = {}
        model = self._forward.call.code

        def on_return(frame: types.FrameType, event: str, result: Any) -> Any:
            if event == "return":
                for name, thing in [*frame.f_locals.items(), ("", result)]:
                    if is_vector(thing) and len(thing) == length:
                        sums.setdefault((frame.f_code, name), []).append(sum(x.data for x in thing))
            return on_return

        def on_call(frame: types.FrameType, _event: str, _argument: object) -> Any:
            code = frame.f_code
            if code is model:
                sums.clear()
            is_arithmetic = code.co_name.startswith("__") and code is not model
            if is_arithmetic or code.co_filename != model.co_filename or not is_plain_function(code):
                return None
            frame.f_trace_lines = False
            return on_return

        tokens = self._document()[:length]
        sys.settrace(on_call)
        try:
            self._logits(tokens)
        finally:
            sys.settrace(None)
        return sums

    def _document(self) -> list[int]:
        return self._rng.choices(range(self._vocab_size), k=LENGTH)

    def _logits(self, tokens: list[int]) -> list[list[Any]]:
        random.seed(0)  # so that dropout is the same each time
        return self._forward.logits(tokens)

    def _mix(self, tokens: list[int]) -> Any:
        """Return one scalar that depends on logits of every position."""
        first, *rest = [logit for logits in self._logits(tokens) for logit in logits[:8]]
        return sum((logit * math.cos(i) for i, logit in enumerate(rest, start=1)), first)

    def _draw_weights(self) -> None:
        for name in self._weights:
            self._draw(name)

    def _draw(self, name: str) -> None:
        for weight in self._weights[name]:
            weight.data = self._rng.gauss(0, behaviour.WEIGHT_STD)
            weight.grad = 0.0
