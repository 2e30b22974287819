"""Fetch the bytes that one `--data` names."""

import os
import stat
import sys
from pathlib import Path
from typing import NamedTuple

from .. import urls
from ..errors import UserError
from .decoding import find_encoding
from .limits import MAX_BYTES, check_size
from .tasks import TASKS


class Published(NamedTuple):
    url: str
    sha256: str


class Content(NamedTuple):
    source: str  # It is written as in `Text.sources`.
    data: bytes
    charset: str | None = None  # This is the encoding that the source declares.
    transient: bool = False


PIPE = "a pipe"
STANDARD_INPUT = "-"
LISTS = Path(__file__).parent / "lists"
BUNDLED = {"names": "us-names-2024.txt", "japanese-names": "japanese-names.txt"}
KARPATHY = "https://raw.githubusercontent.com/karpathy"
PUBLISHED = {
    "makemore": Published(
        f"{KARPATHY}/makemore/988aa59/names.txt", "0a30b5557f192f32ab962680889aac5f6fda0f4cecf40a6d0b5694f58ea8cc4d"
    ),
    "shakespeare": Published(
        f"{KARPATHY}/char-rnn/6f9487a6fe5b420b7ca9afb0d7c078e37c1d1b4e/data/tinyshakespeare/input.txt",
        "86c4e6aa9db7c042ec79f339dcb96d42b0075e16b8fc2e86bf0ca57e2dc565ed",
    ),
}
PROSE = {"shakespeare"}
BUILT_IN = {
    "names": "US given names of 2024, from the Social Security Administration",
    "japanese-names": "given names in hiragana, from japanese-personal-name-dataset",
    "makemore": "the original's names, from karpathy/makemore (downloaded once)",
    "shakespeare": "1 MB of his plays, as prose, from karpathy/char-rnn (downloaded once)",
} | {name: task.about for name, task in TASKS.items()}


def is_path(source: str, folder: Path = Path()) -> bool:
    """Tell whether a source names a file or a folder.

    A file in `folder` may have a name that looks like a URL, unless that starts with http:// or https://.
    """
    if source in BUILT_IN or urls.is_http(source):
        return False
    if not urls.is_url(source):
        return True
    try:
        return (folder / source).expanduser().exists()
    except (OSError, RuntimeError):  # A signed URL, for one, is too long for a file's name.
        return False


def folder_named(source: str) -> Path | None:
    if source == STANDARD_INPUT or not is_path(source):
        return None
    try:
        path = Path(source).expanduser()
        return path.resolve() if path.is_dir() else None
    except (OSError, RuntimeError):  # `fetch` will report the cause.
        return None


def is_at_hand(source: str) -> bool:
    """Tell whether a source can be read without the network, and without waiting on a pipe or a device."""
    if source in PUBLISHED:
        from .download import cached  # It is slow to import, and seldom needed.

        return cached(PUBLISHED[source].sha256) is not None
    is_on_disk = os.path.isfile(source) or os.path.isdir(source)  # noqa: PTH112, PTH113 (Path raises for a long name)
    return source in BUILT_IN or (Path(source).is_absolute() and is_on_disk)


def fetch(source: str) -> Content:
    if source == STANDARD_INPUT:
        return _standard_input()
    if is_path(source):
        return _read(Path(source))
    if source in TASKS:
        return Content(source, "\n".join(TASKS[source].lines()).encode())
    if source in BUNDLED:
        return Content(source, (LISTS / BUNDLED[source]).read_bytes())
    if source in PUBLISHED:
        from .download import download_once  # It is slow to import, and seldom needed.

        return Content(source, download_once(*PUBLISHED[source]))
    if urls.is_http(source):
        return _download(source)
    raise UserError(f"{urls.public(source)}: no such file, and a URL must start with http:// or https://")


def _standard_input() -> Content:
    if sys.stdin is None or sys.stdin.isatty():
        raise UserError(f"--data {STANDARD_INPUT} reads standard input, but nothing is piped into it")
    try:
        return Content(PIPE, sys.stdin.buffer.read(MAX_BYTES + 1), transient=True)
    except OSError as error:
        raise UserError(f"cannot read standard input: {error.strerror or error}") from None


def _download(url: str) -> Content:
    from .download import download  # It is slow to import, and seldom needed.

    content, charset = download(url)
    is_known = charset and find_encoding(charset)  # Servers also say such things as "binary".
    return Content(urls.public(url), content, charset if is_known else None, transient=True)


def _read(path: Path) -> Content:
    try:
        path = path.expanduser()
        status = path.stat()
        check_size(str(path), status.st_size)
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
    except FileNotFoundError:
        raise UserError(f"{path}: no such file, and not one of {', '.join(BUILT_IN)}") from None
    except (OSError, ValueError, RuntimeError) as error:
        raise UserError(f"cannot read {path}: {getattr(error, 'strerror', error)}") from None
    target = path.resolve()
    if stat.S_ISREG(status.st_mode) and _is_named_by(target, status):
        return Content(str(target), content)
    return Content(PIPE, content, transient=True)


def _is_named_by(path: Path, status: os.stat_result) -> bool:
    """Tell whether a path leads to the file that has this status.

    Standard input may be a file that has no name left, like a large here-string. On macOS it resolves to /dev/fd.
    """
    return path.parent != Path("/dev/fd") and path.exists() and os.path.samestat(path.stat(), status)
