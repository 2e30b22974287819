"""Run a script again, with `plain_python` in it, and step in as its model is first called."""

import ast
import sys
import types
from collections.abc import Callable
from typing import Any

from ..engine.value import Value
from ..model.recording import plain_python
from ..model.recording.mistakes import FILE_NAME
from ..model.recording.rewriting import rewritten
from . import sandbox
from .anatomy import ModelFunction
from .observer import Enough
from .sandbox import Launch


class _AnyFloat(type):
    def __instancecheck__(cls, thing: object) -> bool:
        return isinstance(thing, float | Value)

    def __call__(cls, thing: Any = 0.0) -> Any:
        return thing if isinstance(thing, Value) else float(thing)


class _Float(float, metaclass=_AnyFloat):
    """This takes the place of `float`, since a recorded number has to pass for one."""


def run_again(launch: Launch, function: ModelFunction, on_first_call: Callable[[types.FrameType], object]) -> None:
    """`on_first_call` is given the model's frame as it begins, and may raise `Enough`. Other errors pass."""

    def on_call(frame: types.FrameType, _event: str, _argument: object) -> None:
        if function.is_code(frame.f_code):
            sys.settrace(None)
            on_first_call(frame)

    module = sandbox.main_module(launch)
    vars(module)["__builtins__"] = plain_python.scope() | {"float": _Float}
    sys.settrace(on_call)
    try:
        sandbox.run(rewritten(ast.parse(launch.source, FILE_NAME)), module)
    except Enough:
        pass
    finally:
        sys.settrace(None)
