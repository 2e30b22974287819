"""From the sources that `--data` names to one clean text."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from ..errors import UserError
from . import sources, tables
from .compression import NotText
from .decoding import DEFAULT_ENCODING, check_encoding, decode
from .limits import MAX_BYTES, OVER_THE_LIMIT, check_content
from .sources import Content
from .text import Text, from_documents, lines_of, prose_of
from .walk import Walk


class Reading(NamedTuple):
    encoding: str | None = None  # without one, a download is read as its server says, and all else as UTF-8
    is_prose: bool = False
    column: str | None = None
    whole_rows: bool = False


def load(names: Sequence[str], reading: Reading) -> Text:
    if reading.encoding:
        check_encoding(reading.encoding)
    if reading.column and reading.whole_rows:
        raise UserError("--column and --whole-rows exclude each other")
    reader = Reader(reading)
    for name in names:
        if folder := sources.folder_named(name):
            reader.add_folder(folder)
        else:
            reader.add(sources.fetch(name))
    return reader.text()


class Reader:
    def __init__(self, reading: Reading) -> None:
        self._reading = reading
        self._sources: list[str] = []
        self._documents: list[str] = []
        self._notes: list[str] = []
        self._encoding = reading.encoding
        self._is_transient = False
        self._size = 0

    def text(self) -> Text:
        text = from_documents(self._sources, self._documents, self._reading.is_prose)
        encoding = self._encoding or DEFAULT_ENCODING
        return replace(text, transient=self._is_transient, encoding=encoding, notes=tuple(self._notes))

    def add(self, content: Content) -> None:
        check_content(content.source, content.data)
        if not self._take(content):
            raise UserError(f"{content.source} has no text")
        self._sources.append(content.source)
        self._is_transient |= content.transient
        self._encoding = self._encoding or content.charset

    def add_folder(self, folder: Path) -> None:
        walk = Walk(folder)
        n_before = len(self._documents)
        for path in walk.files:
            if reason := self._take_file(path):
                walk.skip(path, reason)
        if len(self._documents) == n_before:
            raise UserError("; ".join(filter(None, [f"{folder} has no text files", walk.note])))
        self._sources.append(str(folder))
        self._is_transient = True  # any file that is saved into it changes it
        if walk.note:
            self._notes.append(walk.note)

    def _take_file(self, path: Path) -> str:
        """Returns why it is left out, if it is."""
        try:
            with path.open("rb") as file:
                return "" if self._take(Content(str(path), file.read(MAX_BYTES + 1))) else "empty"
        except OSError:
            return "not readable"
        except NotText as error:
            return error.in_short
        except tables.NeedsColumn:
            return "no such column" if self._reading.column else "a table: use --column or --whole-rows"

    def _take(self, content: Content) -> bool:
        """Returns whether it has any text."""
        is_built_in = content.source in sources.BUILT_IN
        encoding = None if is_built_in else self._reading.encoding or content.charset
        text = decode(content.source, content.data, encoding or DEFAULT_ENCODING)
        documents = self._documents_of(content.source, text)
        self._size += max(len(content.data), len(text))
        if self._size > MAX_BYTES:
            raise UserError(f"with {content.source} the data is {OVER_THE_LIMIT}")
        self._documents += documents
        return bool(documents)

    def _documents_of(self, source: str, text: str) -> list[str]:
        reading = self._reading
        if reading.column:
            cells = lines_of(tables.column(source, text, reading.column))
            return prose_of("\n".join(cells)) if reading.is_prose else [cell.replace("\n", " ") for cell in cells]
        if not reading.whole_rows:
            tables.check_is_no_table(source, text)
        return prose_of(text) if reading.is_prose else lines_of(text.split("\n"))
