"""What git's ignore files say of the entries of a folder."""

from __future__ import annotations

import contextlib
import io
import os
import unicodedata
from pathlib import Path
from typing import NamedTuple

import webencodings
from dulwich.ignore import Pattern, read_ignore_patterns
from dulwich.wildmatch import MalformedPattern

from ..errors import UserError
from .limits import MAX_BYTES

ANY_NAME = "\x01"  # Only a pattern for every name matches this one.


class IgnoreFile(NamedTuple):
    folder: Path  # The patterns are relative to this.
    patterns: list[Pattern]

    def name_of(self, path: Path) -> bytes:
        return os.fsencode(unicodedata.normalize("NFC", path.relative_to(self.folder).as_posix()))


class IgnoreRules(NamedTuple):
    """The ignore files that hold within one folder. A later one overrides those before it."""

    files: tuple[IgnoreFile, ...] = ()

    @classmethod
    def of(cls, folder: Path) -> IgnoreRules:
        """Gather the folder's own rules, and those above it in the repository that it lies in."""
        upwards = [folder, *folder.parents]
        depth = next((i for i, each in enumerate(upwards) if os.path.lexists(each / ".git")), 0)
        rules = cls()
        for each in reversed(upwards[: depth + 1]):
            rules = rules.within(each)
        return rules

    def within(self, folder: Path) -> IgnoreRules:
        """Add the rules of a folder directly below. As in git, a repository of its own starts anew."""
        files = self.files
        if os.path.lexists(folder / ".git"):
            files = (_ignore_file(_git_folder(folder) / "info" / "exclude", folder),)
        files += (_ignore_file(folder / ".gitignore", folder),)
        return IgnoreRules(tuple(file for file in files if file.patterns))

    def ignores(self, path: Path, is_folder: bool) -> bool:
        for file in reversed(self.files):
            name = file.name_of(path)
            for pattern in reversed(file.patterns):
                if pattern.matches(name, is_folder):
                    return pattern.is_exclude
        return False

    def without_catch_alls(self, folder: Path) -> IgnoreRules:
        """Drop the patterns that match whatever is in the folder, such as `data/*`."""
        files = []
        for file in self.files:
            name = file.name_of(folder / ANY_NAME)
            files.append(file._replace(patterns=[each for each in file.patterns if not each.matches(name, False)]))
        return IgnoreRules(tuple(files))


def _git_folder(repository: Path) -> Path:
    """Find the folder that holds `info`. In a worktree or a submodule, `.git` is a file that points there."""
    folder = repository / ".git"
    if pointer := _read(folder):
        folder = repository / pointer.removeprefix("gitdir:").strip()
    return folder / _read(folder / "commondir").strip()


def _ignore_file(path: Path, folder: Path) -> IgnoreFile:
    lines = unicodedata.normalize("NFC", _read(path)).encode().splitlines()
    # git ignores case where the file system does.
    ignores_case = bool(lines) and os.path.lexists(path.with_name(path.name.upper()))
    patterns = []
    for line in read_ignore_patterns(io.BytesIO(b"\n".join(lines))):
        with contextlib.suppress(MalformedPattern):  # git passes over these too.
            patterns.append(Pattern(line, ignores_case))
    return IgnoreFile(folder, patterns)


def _read(path: Path) -> str:
    """Return the text of a plain file, or nothing if there is none."""
    if not os.path.isfile(path):  # noqa: PTH113, since `Path.is_file` raises within a folder that is denied
        return ""
    try:
        with path.open("rb") as file:
            text: str = webencodings.decode(file.read(MAX_BYTES), "utf-8")[0]
    except OSError as error:
        raise UserError(f"cannot read {path}, so it is not known which files to skip: {error.strerror}") from None
    return text
