"""Write files whole or not at all.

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

DRAFT_PREFIX = ".microgpt-tui-draft-"
ABANDONED_AFTER = 3600  # seconds


@contextlib.contextmanager
def writing(path: Path) -> Iterator[None]:
    """Turns what goes wrong into a message that names the path."""
    try:
        yield
    except OSError as error:
        raise UserError(f"cannot write {path}: {error.strerror or error}") from error


def write_whole(path: Path, content: bytes, private: bool = False, durable: bool = True) -> None:
    """Replace `path` in one move, which outlasts a power cut if `durable`. Only its owner reads a `private` file."""
    with writing(path):
        target = _target(path)
        mode = 0o600 if private else _mode_to_keep(target)
        _remove_old_drafts(target)
        while not _replace(target, content, mode, durable):
            pass
        if durable:
            _sync_folder(target.parent)


def check_writable(path: Path) -> None:
    with writing(path):
        target = _target(path)
        _mode_to_keep(path)
        with _draft(target) as draft:
            draft.touch(exist_ok=False)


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
    """Write through a link, not over it. `Path.resolve` would raise a RuntimeError at a loop of links."""
    return Path(os.path.realpath(path))


def _mode_to_keep(path: Path) -> int:
    """The permissions for a file that takes the place of `path`. Raises if none may."""
    try:
        mode = path.stat().st_mode
    except FileNotFoundError:
        return 0o666
    if not (stat.S_ISREG(mode) and os.access(path, os.W_OK)):
        raise OSError("it is read-only, or not a regular file")
    return stat.S_IMODE(mode)


def _replace(target: Path, content: bytes, mode: int, durable: bool) -> bool:
    """False if another writer took the draft for an old one, and removed it."""
    with _draft(target) as draft:
        with open(draft, "xb", opener=functools.partial(os.open, mode=mode)) as file:
            file.write(content)
            if durable:
                file.flush()
                os.fsync(file.fileno())
        try:
            draft.replace(target)
        except FileNotFoundError:
            if draft.exists():
                raise
            return False
    return True


@contextlib.contextmanager
def _draft(target: Path) -> Iterator[Path]:
    """A new name beside `target`. Whatever has that name in the end is removed."""
    draft = target.parent / (_draft_prefix(target) + os.urandom(8).hex())
    try:
        yield draft
    finally:
        with contextlib.suppress(OSError):
            draft.unlink()


def _draft_prefix(target: Path) -> str:
    """It holds a checksum, since the target's own name may leave no room for more."""
    return f"{DRAFT_PREFIX}{zlib.crc32(os.fsencode(target.name)):08x}-"


def _remove_old_drafts(target: Path) -> None:
    """A killed process leaves its draft. Remove those of `target`, and those of other files once they are abandoned."""
    for draft in target.parent.glob(f"{DRAFT_PREFIX}*"):
        with contextlib.suppress(OSError):
            age = time.time() - draft.stat().st_mtime
            if draft.name.startswith(_draft_prefix(target)) or age > ABANDONED_AFTER:
                draft.unlink()


def _sync_folder(folder: Path) -> None:
    try:
        descriptor = os.open(folder, os.O_RDONLY)
    except PermissionError:  # any folder on Windows, and elsewhere one that may be written but not read
        return
    try:
        os.fsync(descriptor)
    except OSError as error:
        if error.errno not in (errno.EINVAL, errno.ENOTSUP, errno.EBADF):  # some file systems cannot sync a folder
            raise
    finally:
        os.close(descriptor)
