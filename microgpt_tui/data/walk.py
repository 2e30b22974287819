"""The files of a folder, in an order that is the same everywhere, and those that are left out."""

import os
import unicodedata
from collections import defaultdict
from pathlib import Path

from .. import glyphs
from ..errors import UserError
from .corpus import counted
from .limits import MAX_FILES

MAX_LISTED = 3  # for each reason
MAX_NAME = 40


class Walk:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._skipped: dict[str, list[str]] = defaultdict(list)  # names, by reason
        self.files = sorted(self._find(), key=self._name)

    def skip(self, path: Path, reason: str) -> None:
        self._skipped[reason].append(self._name(path))

    @property
    def note(self) -> str:
        """Empty if nothing was skipped."""
        groups = []
        for reason, names in sorted(self._skipped.items()):
            listed = ", ".join(glyphs.shorten(name, MAX_NAME, keep_end=True) for name in sorted(names)[:MAX_LISTED])
            rest = f" and {len(names) - MAX_LISTED:,} more" if len(names) > MAX_LISTED else ""
            groups.append(f"{listed}{rest} ({reason})")
        total = sum(map(len, self._skipped.values()))
        return f"skipped {counted(total, 'item')} in {self.folder.name}: {'; '.join(groups)}" if total else ""

    def _name(self, path: Path) -> str:
        return unicodedata.normalize("NFC", path.relative_to(self.folder).as_posix())

    def _find(self) -> list[Path]:
        files: list[Path] = []
        folders = [self.folder]
        n_seen = 0
        while folders:
            for entry in self._entries(folders.pop()):
                n_seen += 1
                if n_seen > MAX_FILES:
                    raise UserError(f"{self.folder} is over the limit of {MAX_FILES:,} files and folders")
                path = Path(entry.path)
                if entry.name.startswith("."):
                    self.skip(path, "hidden")
                elif entry.is_symlink():  # it may lead to a secret elsewhere, which the samples could repeat
                    self.skip(path, "a link")
                elif entry.is_dir():
                    folders.append(path)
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
