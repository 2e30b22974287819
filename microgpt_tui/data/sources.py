"""Find the text that `--data` names."""

import os
import stat
from pathlib import Path

from .. import urls
from ..errors import UserError
from .limits import MAX_BYTES, check_size
from .tasks import TASKS
from .text import DEFAULT_ENCODING, Text, check_encoding, find_encoding, from_bytes, from_lines

PIPE = "a pipe"
LISTS = Path(__file__).parent / "lists"
BUNDLED = {"names": "us-names-2024.txt", "japanese-names": "japanese-names.txt"}
MAKEMORE_URL = "https://raw.githubusercontent.com/karpathy/makemore/988aa59/names.txt"
MAKEMORE_SHA256 = "0a30b5557f192f32ab962680889aac5f6fda0f4cecf40a6d0b5694f58ea8cc4d"
BUILT_IN = {
    "names": "US given names of 2024, from the Social Security Administration",
    "japanese-names": "given names in hiragana, from japanese-personal-name-dataset",
    "makemore": "the original's names, from karpathy/makemore (downloaded once)",
} | {name: task.about for name, task in TASKS.items()}


def is_path(source: str, folder: Path = Path()) -> bool:
    """A file in `folder` may have a name that looks like a URL, unless that starts with http:// or https://."""
    if source in BUILT_IN or urls.is_http(source):
        return False
    if not urls.is_url(source):
        return True
    try:
        return (folder / source).expanduser().exists()
    except (OSError, RuntimeError):  # such as a signed URL, which is too long for a file's name
        return False


def load(source: str, encoding: str | None = None) -> Text:
    """Without an `encoding`, a download is read as its server says, and all else as UTF-8."""
    if encoding:
        check_encoding(encoding)
    if is_path(source):
        return _read(Path(source), encoding or DEFAULT_ENCODING)
    if source in TASKS:
        return from_lines(source, TASKS[source].lines())
    if source in BUNDLED:
        return from_bytes(source, (LISTS / BUNDLED[source]).read_bytes(), "utf-8")
    if source == "makemore":
        from .download import download_once  # slow to import, and seldom needed

        return from_bytes(source, download_once(MAKEMORE_URL, MAKEMORE_SHA256), "utf-8")
    if urls.is_http(source):
        return _download(source, encoding)
    raise UserError(f"{urls.public(source)}: no such file, and a URL must start with http:// or https://")


def _download(url: str, encoding: str | None) -> Text:
    from .download import download  # slow to import, and seldom needed

    content, charset = download(url)
    if not encoding and charset and find_encoding(charset):  # servers also say such things as "binary"
        encoding = charset
    return from_bytes(urls.public(url), content, encoding or DEFAULT_ENCODING, transient=True)


def _read(path: Path, encoding: str) -> Text:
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
        return from_bytes(str(target), content, encoding)
    return from_bytes(PIPE, content, encoding, transient=True)


def _is_named_by(path: Path, status: os.stat_result) -> bool:
    """Standard input may be a file that has no name left, like a large here-string. On macOS it resolves to /dev/fd."""
    return path.parent != Path("/dev/fd") and path.exists() and os.path.samestat(path.stat(), status)
