"""The files of a folder, in an order that is the same everywhere, and those that are left out."""

import os
import unicodedata
from collections import defaultdict
from pathlib import Path

from .. import glyphs
from ..errors import UserError
from .corpus import counted
from .ignoring import IgnoreRules
from .limits import MAX_FILES

MAX_LISTED = 3  # This many names are listed for each reason.
MAX_NAME = 40
IGNORED = "ignored by git"
ENVIRONMENTS = ("node_modules", "site-packages")
ENVIRONMENT_SIGNS = ("pyvenv.cfg", "conda-meta")  # A virtual or conda environment may have any name.


class Walk:
    def __init__(self, folder: Path, is_legacy: bool = False) -> None:
        """Find the files. With `is_legacy`, ignored files and environments count too, as in releases up to 0.2.0."""
        self.folder = folder
        self._skipped: dict[str, list[str]] = defaultdict(list)  # The names are grouped by reason.
        rules = None if is_legacy else IgnoreRules.of(folder)
        files = self._find(rules)
        if rules and not files:  # Data is often kept out of git, and whoever names its folder means to read it.
            self._skipped.clear()
            files = self._find(rules.without_catch_alls(folder))
        self.files = sorted(files, key=self._name)

    @property
    def has_ignored(self) -> bool:
        return IGNORED in self._skipped

    def skip(self, path: Path, reason: str) -> None:
        self._skipped[reason].append(self._name(path))

    @property
    def note(self) -> str:
        """Say what was skipped and why, or return an empty string if nothing was."""
        groups = []
        for reason, names in sorted(self._skipped.items()):
            listed = ", ".join(glyphs.shorten(name, MAX_NAME, keep_end=True) for name in sorted(names)[:MAX_LISTED])
            rest = f" and {len(names) - MAX_LISTED:,} more" if len(names) > MAX_LISTED else ""
            groups.append(f"{listed}{rest} ({reason})")
        total = sum(map(len, self._skipped.values()))
        return f"skipped {counted(total, 'item')} in {self.folder.name}: {'; '.join(groups)}" if total else ""

    def _name(self, path: Path) -> str:
        return unicodedata.normalize("NFC", path.relative_to(self.folder).as_posix())

    def _find(self, top_rules: IgnoreRules | None) -> list[Path]:
        files: list[Path] = []
        folders = [(self.folder, top_rules)]
        n_seen = 0
        while folders:
            folder, rules = folders.pop()
            for entry in self._entries(folder):
                n_seen += 1
                if n_seen > MAX_FILES:
                    raise UserError(f"{self.folder} is over the limit of {MAX_FILES:,} files and folders")
                path = Path(entry.path)
                if entry.name.startswith("."):
                    self.skip(path, "hidden")
                elif entry.is_symlink():  # It may lead to a secret elsewhere, which the samples could repeat.
                    self.skip(path, "a link")
                elif rules and entry.is_dir() and _is_environment(path):
                    self.skip(path, "an environment")
                elif rules and rules.ignores(path, entry.is_dir()):
                    self.skip(path, IGNORED)
                elif entry.is_dir():
                    folders.append((path, rules and rules.within(path)))
                elif entry.is_file():
                    files.append(path)
                else:
                    self.skip(path, "not a file")
        return files

    def _entries(self, folder: Path) -> list[os.DirEntry[str]]:
        try:
            return list(os.scandir(folder))
        except OSError as error:
            if folder == self.folder:
                raise UserError(f"cannot read {folder}: {error.strerror}") from None
            self.skip(folder, "not readable")
            return []


def _is_environment(folder: Path) -> bool:
    return folder.name in ENVIRONMENTS or any(os.path.lexists(folder / sign) for sign in ENVIRONMENT_SIGNS)
