"""Write files whole or not at all."""

import contextlib
import itertools
import os
import tempfile
from collections.abc import Iterator
from pathlib import Path

from .errors import UserError


@contextlib.contextmanager
def writing(path: Path) -> Iterator[None]:
    """Turns what goes wrong into a message that names the path."""
    try:
        yield
    except OSError as error:
        raise UserError(f"cannot write {path}: {error.strerror or error}") from error


def write_whole(path: Path, content: bytes, private: bool = False) -> None:
    """Replace `path` in one move. Only its owner can read a `private` file."""
    target = path.resolve()  # through a link, not over it
    with writing(path), tempfile.TemporaryDirectory(dir=target.parent, prefix=".writing-") as folder:
        draft = Path(folder, "draft")
        draft.touch(mode=0o600 if private else target.stat().st_mode if target.exists() else 0o666)
        with draft.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)


def check_writable(path: Path) -> None:
    with writing(path):
        if path.exists() and not (path.is_file() and os.access(path, os.W_OK)):
            raise OSError("it is read-only, or not a regular file")
        tempfile.TemporaryFile(dir=path.resolve().parent).close()


def claim(path: Path, folder: bool = False) -> Path:
    """Create an empty file or folder at `path` or, if that is taken, at the first free numbered name."""
    names = numbered(path)
    while True:
        with writing(name := next(names)), contextlib.suppress(FileExistsError):
            name.mkdir() if folder else name.touch(exist_ok=False)
            return name


def numbered(path: Path) -> Iterator[Path]:
    return itertools.chain([path], (path.with_stem(f"{path.stem}-{n}") for n in itertools.count(2)))
