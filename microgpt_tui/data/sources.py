"""Find the text that `--data` names."""

import stat
from pathlib import Path

from ..errors import UserError
from .download import download, download_once, public
from .limits import MAX_BYTES, check_size
from .tasks import TASKS
from .text import Text, from_bytes, from_lines

PIPE = "a pipe"
BUNDLED = {"names": "us-names-2024.txt", "japanese-names": "japanese-names.txt"}
MAKEMORE_URL = "https://raw.githubusercontent.com/karpathy/makemore/988aa59/names.txt"
MAKEMORE_SHA256 = "0a30b5557f192f32ab962680889aac5f6fda0f4cecf40a6d0b5694f58ea8cc4d"
BUILT_IN = {
    "names": "US given names of 2024, from the Social Security Administration",
    "japanese-names": "given names in hiragana, from japanese-personal-name-dataset",
    "makemore": "the original's names, from karpathy/makemore (downloaded once)",
} | {name: task.about for name, task in TASKS.items()}


def default() -> str:
    return "input.txt" if Path("input.txt").is_file() else "names"


def is_url(source: str) -> bool:
    return source.lower().startswith(("http://", "https://"))


def load(source: str, encoding: str = "utf-8") -> Text:
    if source in TASKS:
        return from_lines(source, TASKS[source].lines())
    if source in BUNDLED:
        return from_bytes(source, (Path(__file__).parent / "lists" / BUNDLED[source]).read_bytes(), "utf-8")
    if source == "makemore":
        return from_bytes(source, download_once(MAKEMORE_URL, MAKEMORE_SHA256), "utf-8")
    if is_url(source):
        try:
            return from_bytes(public(source), download(source), encoding, fleeting=True)
        except ValueError:
            raise UserError("--data is not a valid URL") from None
    return _read(Path(source), encoding)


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
    if stat.S_ISREG(status.st_mode):
        return from_bytes(str(path.resolve()), content, encoding)
    return from_bytes(PIPE, content, encoding, fleeting=True)
