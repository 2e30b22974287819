"""A model as a value: its source, and where that came from."""

import hashlib
import re
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

import webencodings

from ..errors import UserError
from . import variants

MAX_BYTES = 1_000_000


@dataclass(frozen=True)
class Model:
    name: str
    source: str
    is_built_in: bool = False  # any other runs only in a process of its own
    path: Path | None = None  # the file that the user named
    revision: int = 1  # counts the saves of that file while the dashboard watches it
    # A run that release 0.2.0 began is recorded as it was then: its sums keep their order, and its draws stay fixed.
    is_legacy: bool = field(default=False, compare=False)
    arguments: tuple[str, ...] = field(default=(), compare=False)  # of a script

    @property
    def sha256(self) -> str:
        return sha256_of(self.source)

    @property
    def title(self) -> str:
        return self.name if self.revision == 1 else f"{self.name} v{self.revision}"

    @property
    def setting(self) -> str:
        """Return what a run's settings call this model. Only a built-in model has a name without a folder."""
        return self.name if self.is_built_in else str(self.path or f"./{self.name}")

    @cached_property
    def is_script(self) -> bool:
        """Tell whether this is a program that trains by itself, as the original does, and not a model's file."""
        calls_backward = re.search(r"^[^#\n]*\bbackward\(", self.source, re.MULTILINE)
        return bool(calls_backward) and not re.search(r"^\s*(from|import) microgpt_tui", self.source, re.MULTILINE)

    @property
    def is_original(self) -> bool:
        return self.is_built_in and self.name == variants.ORIGINAL


def sha256_of(source: str) -> str:
    return hashlib.sha256(source.encode()).hexdigest()


def built_in(name: str = variants.ORIGINAL) -> Model:
    return Model(name, variants.source_of(name), is_built_in=True)


def find_model(given: str, arguments: tuple[str, ...] = ()) -> Model:
    """Find the model that `--model` names. A built-in name wins over a file of that name."""
    if given in variants.VARIANTS:
        return built_in(given)
    model = read_model(Path(given), if_absent=f"no such file, and not one of {', '.join(variants.VARIANTS)}")
    return replace(model, arguments=arguments)


def read_model(path: Path, if_absent: str = "no such file") -> Model:
    try:
        path = path.expanduser()
        if not path.is_file():
            raise UserError(f"{path}: {if_absent}")
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
        text, _ = webencodings.decode(content, "utf-8", "strict")
    except UnicodeDecodeError:
        raise UserError(f"{path} is not a model's source: that is Python, saved as UTF-8") from None
    except (OSError, ValueError, RuntimeError) as error:
        raise UserError(f"cannot read {path}: {getattr(error, 'strerror', error)}") from None
    if len(content) > MAX_BYTES:
        raise UserError(f"{path} is over the limit of {MAX_BYTES // 10**6} MB for a model's source")
    source = text.replace("\r\n", "\n").replace("\r", "\n")
    return Model(path.name, source, path=path.absolute())
