"""Machine code kept between starts: one file for each function and signature, which begins with its checksum.

Numba's own cache runs damaged code, misses a change to a function in another file, and probes its folder with
`tempfile`, which hangs on Windows where that folder is denied.
"""

import contextlib
import functools
import hashlib
import inspect
import pickle
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import llvmlite
import numba
import numpy as np
from numba.core import caching, compiler, registry, serialize

from .. import files, folders
from ..errors import UserError

CHECKSUM_SIZE = hashlib.sha256().digest_size
UNUSABLE = (OSError, UserError, RuntimeError)  # the last if the user has no home folder


class Cache(caching.NullCache):  # type: ignore[misc]
    """The cache that Numba asks for a function's code before compiling, and hands the code afterwards.

    Files are replaced in one move, and none refers to another, so processes need no lock to share them.
    """

    def __init__(self, function: Callable[..., Any], source: str | None = None) -> None:
        """`source` is that of a function which has no file."""
        self._name = function.__name__
        source = source or Path(inspect.getfile(function)).read_text(encoding="utf-8")
        closure = serialize.dumps([cell.cell_contents for cell in function.__closure__ or ()])
        self._identity = _digest(source, function.__code__.co_firstlineno, closure)

    def load_overload(self, signature: Any, context: Any) -> Any:
        context.refresh()  # registers the symbols that the code links to
        content = _read(self._file_name(signature))
        if content is None:
            return None
        return compiler.CompileResult._rebuild(context, *pickle.loads(content))

    def save_overload(self, signature: Any, compiled: Any) -> None:
        if compiled.library.has_dynamic_globals:  # addresses that hold in this process only
            return
        _write(self._file_name(signature), serialize.dumps(compiled._reduce()))

    def _file_name(self, signature: Any) -> str:
        return f"{self._name}-{_digest(self._identity, signature)}.nbc"


def is_filled() -> bool:
    """Tell whether there is code for this version and this CPU, and none of it is damaged."""
    try:
        names = [path.name for path in _folder().glob("*.nbc")]
    except UNUSABLE:
        return False
    return bool(names) and all(_read(name) is not None for name in names)


def claim_first_start() -> bool:
    """Return True to the first caller only, and to nobody if the cache cannot be written."""
    try:
        _folder().mkdir(parents=True, exist_ok=True)
        (_folder() / "started").touch(exist_ok=False)
    except UNUSABLE:
        return False
    return True


def _read(name: str) -> bytes | None:
    """Return a file's code, or None if the file is missing or damaged."""
    try:
        stored = (_folder() / name).read_bytes()
    except UNUSABLE:
        return None
    content = stored[CHECKSUM_SIZE:]
    if stored[:CHECKSUM_SIZE] != _checksum(name, content):
        return None
    return content


def _write(name: str, content: bytes) -> None:
    with contextlib.suppress(*UNUSABLE):  # the next start compiles again
        _folder().mkdir(parents=True, exist_ok=True)
        files.write_whole(_folder() / name, _checksum(name, content) + content, private=True)


def _checksum(name: str, content: bytes) -> bytes:
    """Hash a file's name with its content, so that one function's code never passes for another's."""
    return hashlib.sha256(name.encode() + content).digest()


@functools.cache
def _folder() -> Path:
    """Return the folder that is named by all that the code depends on: compilers, CPU and sources."""
    versions = (sys.version, numba.__version__, llvmlite.__version__, np.__version__)
    cpu = registry.cpu_target.target_context.codegen().magic_tuple()
    return folders.cache() / "compiled" / _digest(versions, cpu, _compiled_sources())


def _compiled_sources() -> list[bytes]:
    """Read the compiled modules, and those whose constants they use.

    Models are data to the engine, so editing one compiles nothing.
    """
    package = Path(__file__).parent.parent
    paths = sorted([*package.glob("engine/*.py"), *package.glob("model/runtime/*.py"), package / "model/optimizers.py"])
    return [path.read_bytes() for path in paths]


def _digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]
