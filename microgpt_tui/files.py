"""Write files whole or not at all."""

import itertools
import os
import tempfile
from collections.abc import Iterator
from pathlib import Path

from .errors import UserError


def write_whole(path: Path, content: bytes, private: bool = False) -> None:
    """Replace `path` in one move. Only its owner can read a `private` file."""
    target = path.resolve()  # through a link, not over it
    try:
        with tempfile.TemporaryDirectory(dir=target.parent, prefix=".writing-") as folder:
            draft = Path(folder, "draft")
            draft.touch(mode=0o600 if private else 0o666)
            with draft.open("wb") as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
            draft.replace(target)
    except OSError as error:
        raise cannot_write(path, error) from error


def check_writable(path: Path) -> None:
    if path.exists() and not path.is_file():
        raise UserError(f"cannot write {path}: it is not a regular file")
    try:
        tempfile.TemporaryFile(dir=path.resolve().parent).close()
    except OSError as error:
        raise cannot_write(path, error) from error


def claim(path: Path, folder: bool = False) -> Path:
    """Create an empty file or folder at `path` or, if that is taken, at the first free numbered name."""
    names = numbered(path)
    while True:
        name = next(names)
        try:
            name.mkdir() if folder else name.touch(exist_ok=False)
        except FileExistsError:
            continue
        except OSError as error:
            raise cannot_write(name, error) from error
        return name


def numbered(path: Path) -> Iterator[Path]:
    return itertools.chain([path], (path.with_stem(f"{path.stem}-{n}") for n in itertools.count(2)))


def cannot_write(path: Path, error: OSError) -> UserError:
    return UserError(f"cannot write {path}: {error.strerror or error}")
