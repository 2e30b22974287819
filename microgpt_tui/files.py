"""Writing that leaves a file whole or not at all.

Nothing here may use `tempfile`: on Windows it tries two billion names in a folder that is denied.
"""

import contextlib
import errno
import functools
import itertools
import os
import stat
import time
import zlib
from collections.abc import Iterator
from pathlib import Path

from .errors import UserError

PARTIAL_PREFIX = ".microgpt-tui-draft-"  # Release 0.2.0 left its partial files under this name too.
ABANDONED_AFTER = 3600  # seconds


@contextlib.contextmanager
def writing(path: Path) -> Iterator[None]:
    """Turn an error of the system into a message that names the path."""
    try:
        yield
    except OSError as error:
        raise UserError(f"cannot write {path}: {error.strerror or error}") from error


def write_whole(path: Path, content: bytes, private: bool = False, durable: bool = True) -> None:
    """Replace `path` in one move, which outlasts a power cut if `durable`. Only its owner reads a `private` file."""
    with writing(path):
        target = _target(path)
        mode = 0o600 if private else _mode_to_keep(target)
        _remove_old_partial_files(target)
        while not _replace(target, content, mode, durable):
            pass
        if durable:
            _sync_folder(target.parent)


def check_writable(path: Path) -> None:
    with writing(path):
        target = _target(path)
        _mode_to_keep(path)
        with _partial_file(target) as partial:
            partial.touch(exist_ok=False)


def claim(path: Path, folder: bool = False) -> Path:
    """Create an empty file or folder at `path` or, if that is taken, at the first free numbered name."""
    names = numbered(path)
    while True:
        with writing(name := next(names)), contextlib.suppress(FileExistsError):
            name.mkdir() if folder else name.touch(exist_ok=False)
            return name


def numbered(path: Path) -> Iterator[Path]:
    return itertools.chain([path], (path.with_stem(f"{path.stem}-{n}") for n in itertools.count(2)))


def _target(path: Path) -> Path:
    """Follow links, so that a write goes through a link and not over it.

    `Path.resolve` would raise a RuntimeError at a loop of links.
    """
    return Path(os.path.realpath(path))


def _mode_to_keep(path: Path) -> int:
    """Return the permissions for a file that takes the place of `path`, or raise if no file may."""
    try:
        mode = path.stat().st_mode
    except FileNotFoundError:
        return 0o666
    if not (stat.S_ISREG(mode) and os.access(path, os.W_OK)):
        raise OSError("it is read-only, or not a regular file")
    return stat.S_IMODE(mode)


def _replace(target: Path, content: bytes, mode: int, durable: bool) -> bool:
    """Write a partial file and rename it. Return False if another writer took it for an old one and removed it."""
    with _partial_file(target) as partial:
        with open(partial, "xb", opener=functools.partial(os.open, mode=mode)) as file:
            file.write(content)
            if durable:
                file.flush()
                os.fsync(file.fileno())
        try:
            partial.replace(target)
        except FileNotFoundError:
            if partial.exists():
                raise
            return False
    return True


@contextlib.contextmanager
def _partial_file(target: Path) -> Iterator[Path]:
    """Yield a new name for a partial file beside `target`, and remove whatever has that name in the end."""
    partial = target.parent / (_partial_prefix(target) + os.urandom(8).hex())
    try:
        yield partial
    finally:
        with contextlib.suppress(OSError):
            partial.unlink()


def _partial_prefix(target: Path) -> str:
    """Return how the target's partial files begin: with a checksum, as its name may leave no room for more."""
    return f"{PARTIAL_PREFIX}{zlib.crc32(os.fsencode(target.name)):08x}-"


def _remove_old_partial_files(target: Path) -> None:
    """Remove the partial files that killed processes left: the target's, and others' once abandoned."""
    for partial in target.parent.glob(f"{PARTIAL_PREFIX}*"):
        with contextlib.suppress(OSError):
            age = time.time() - partial.stat().st_mtime
            if partial.name.startswith(_partial_prefix(target)) or age > ABANDONED_AFTER:
                partial.unlink()


def _sync_folder(folder: Path) -> None:
    try:
        descriptor = os.open(folder, os.O_RDONLY)
    except PermissionError:  # Windows opens no folder, and elsewhere a folder may be writable but not readable.
        return
    try:
        os.fsync(descriptor)
    except OSError as error:
        if error.errno not in (errno.EINVAL, errno.ENOTSUP, errno.EBADF):  # Some file systems cannot sync a folder.
            raise
    finally:
        os.close(descriptor)
