"""Run a script in its own folder, while what it writes goes to a scratch folder.

This keeps a script's checkpoints and logs as they were. It is no guard against a script that means harm. It changes
`open` and `os` for good, so it is only for a child process.
"""

import ast
import builtins
import gc
import io
import os
import random
import shutil
import sys
import types
import urllib.request
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from ..model.recording.mistakes import FILE_NAME

WRITING_FLAGS = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC | os.O_APPEND

_seeds: list[Any] = []


class Launch(NamedTuple):
    """A script, and how it is started."""

    source: str
    path: Path
    arguments: tuple[str, ...]
    seed: int | None = None  # in place of the one that it gives to `random.seed`


def enter(launch: Launch, scratch: Path) -> None:
    """Prepare this process as `python path arguments…` would in the script's folder."""
    os.chdir(launch.path.parent)
    sys.argv = [launch.path.name, *launch.arguments]
    sys.path.insert(0, str(launch.path.parent))
    sys.dont_write_bytecode = True
    gc.set_threshold(500_000)  # searching a graph of scalars for cycles would take half of the time
    _Overlay(scratch).install()
    set_seed = random.seed

    def seed(a: Any = None, version: int = 2) -> None:
        """A script that asks for no seed in particular still gets the same each time."""
        _seeds.append(launch.seed if launch.seed is not None else 0 if a is None else a)
        set_seed(_seeds[-1])

    vars(random)["seed"] = seed


def first_seed() -> int:
    """Return the first seed that the script's latest run set, or else the one that it was given."""
    return next((seed for seed in _seeds[1:2] or _seeds if type(seed) is int), 0)


def main_module(launch: Launch) -> types.ModuleType:
    """Return an empty module to run the script in. A script that gives no seed is given the same each time."""
    folder = str(launch.path.parent)
    for name, other in list(sys.modules.items()):
        if is_beside(getattr(other, "__file__", None) or "", folder) and not name.startswith(__package__.split(".")[0]):
            del sys.modules[name]
    _seeds.clear()
    random.seed()
    module = types.ModuleType("__main__")
    module.__file__ = str(launch.path)
    sys.modules["__main__"] = module
    return module


def is_beside(file: str, folder: str) -> bool:
    """Tell a module that a script brings along from an installed one."""
    return file.startswith(folder + os.sep) and not file.startswith((sys.prefix, sys.base_prefix))


def run(code: str | ast.Module, module: types.ModuleType) -> None:
    exec(compile(code, FILE_NAME, "exec", dont_inherit=True), vars(module))


class _Overlay:
    """A second tree of files that takes all changes, and is read in preference to the real one."""

    def __init__(self, scratch: Path) -> None:
        self._scratch = str(scratch)
        self._open = open
        self._real = types.SimpleNamespace(**vars(os))

    def install(self) -> None:
        vars(builtins)["open"] = vars(io)["open"] = self._opened
        vars(os).update(
            open=self._descriptor,
            stat=lambda path, **options: self._real.stat(self._for_reading(path), **options),
            mkdir=self._make_folder,
            rename=self._move,
            replace=self._move,
            remove=self._removal(os.remove),
            unlink=self._removal(os.unlink),
            rmdir=self._removal(os.rmdir),
        )
        vars(shutil)["rmtree"] = lambda *_, **_options: None
        vars(urllib.request)["urlretrieve"] = self._keeping_downloads(urllib.request.urlretrieve)

    def _twin(self, path: Any) -> Any:
        """Return a path's place in the scratch folder. A descriptor or a device stays as it is."""
        if isinstance(path, int):
            return path
        absolute = os.path.abspath(os.fsdecode(path))  # noqa: PTH100 (resolving would call the changed functions)
        if absolute.startswith((self._scratch, "/dev/", "\\\\.\\")):
            return path
        return self._scratch + os.sep + absolute.replace(":", "").lstrip("/\\")

    def _exists(self, path: Any) -> bool:
        return os.access(path, os.F_OK)

    def _for_reading(self, path: Any) -> Any:
        twin = self._twin(path)
        if twin is path or not self._exists(twin):
            return path
        is_folder = self._exists(twin + os.sep + os.curdir)
        return path if is_folder and self._exists(path) else twin

    def _for_writing(self, path: Any, keeps_content: bool) -> Any:
        twin = self._twin(path)
        if twin is path:
            return path
        for folder in reversed(Path(twin).parents):
            if not self._exists(folder):
                self._real.mkdir(folder)
        if keeps_content and self._exists(path) and not self._exists(twin):
            self._copy(path, twin)
        return twin

    def _copy(self, source: Any, target: Any) -> None:
        with self._open(source, "rb") as original, self._open(target, "wb") as copy:
            shutil.copyfileobj(original, copy)

    def _opened(self, file: Any, mode: str = "r", *arguments: Any, **options: Any) -> Any:
        is_writing = not set(mode).isdisjoint("wax+")
        file = self._for_writing(file, keeps_content="w" not in mode) if is_writing else self._for_reading(file)
        return self._open(file, mode, *arguments, **options)

    def _descriptor(self, path: Any, flags: int, *arguments: Any, **options: Any) -> Any:
        if flags & WRITING_FLAGS:
            return self._real.open(self._for_writing(path, not flags & os.O_TRUNC), flags, *arguments, **options)
        return self._real.open(self._for_reading(path), flags, *arguments, **options)

    def _make_folder(self, path: Any, *_: Any, **_options: Any) -> None:
        self._real.mkdir(path if self._exists(path) else self._for_writing(path, keeps_content=False))

    def _move(self, source: Any, target: Any, **_: Any) -> None:
        self._real.replace(self._for_writing(source, True), self._for_writing(target, False))

    def _removal(self, remove: Callable[[Any], None]) -> Callable[..., None]:
        def remove_twin(path: Any, **_: Any) -> None:
            if self._exists(twin := self._twin(path)):
                remove(twin)

        return remove_twin

    def _keeping_downloads(self, retrieve: Callable[..., Any]) -> Callable[..., Any]:
        """Keep a download beside the script, as the script would, but only if it is new and complete."""

        def retrieve_and_keep(url: str, filename: Any = None, *arguments: Any, **options: Any) -> Any:
            result = retrieve(url, filename, *arguments, **options)
            if filename and not self._exists(filename) and os.access(Path(filename).parent, os.W_OK):
                partial = f"{os.fsdecode(filename)}.{os.getpid()}.partial"
                self._copy(self._twin(filename), partial)
                self._real.replace(partial, filename)
            return result

        return retrieve_and_keep
