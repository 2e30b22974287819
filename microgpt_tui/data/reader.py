"""Read the sources that `--data` names into one clean text."""

import unicodedata
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from ..errors import UserError
from . import gutenberg, json_lines, legacy_tables, sources, tables
from .compression import NotText, unpack
from .corpus import counted
from .decoding import DEFAULT_ENCODING, UTF_32_MARKS, check_encoding, decode, find_encoding
from .limits import MAX_BYTES, OVER_THE_LIMIT, check_content
from .sources import Content
from .text import Text, from_documents, lines_of, name_of, prose_of


class Reading(NamedTuple):
    encoding: str | None = None  # Without one, a download is read as its server says, and all else as UTF-8.
    is_prose: bool = False
    column: str | None = None
    whole_rows: bool = False
    is_legacy: bool = False  # If set, the data is read as releases up to 0.2.0 read it.


def load(names: Sequence[str], reading: Reading) -> Text:
    if reading.encoding:
        check_encoding(reading.encoding)
    if reading.column and reading.whole_rows:
        raise UserError("--column and --whole-rows exclude each other")
    reader = LegacyReader(reading) if reading.is_legacy else Reader(reading)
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
        self._books: list[str] = []  # These sources had Project Gutenberg's markers.
        self._n_outside_books = 0  # This many characters lay outside those markers.
        self._column = unicodedata.normalize("NFC", reading.column or "").strip()
        self._column_note = ""
        self._encoding = reading.encoding
        self._is_transient = False
        self._size = 0

    def text(self) -> Text:
        text = from_documents(self._sources, self._documents, self._reading.is_prose)
        encoding = self._encoding or DEFAULT_ENCODING
        notes = tuple(filter(None, [*self._notes, self._books_note(), self._column_note]))
        return replace(text, transient=self._is_transient, encoding=encoding, notes=notes)

    def _books_note(self) -> str:
        if not self._books:
            return ""
        left_out = counted(self._n_outside_books, "character")
        return f"read {name_of(self._books)} between the Project Gutenberg markers, and left out {left_out}"

    def add(self, content: Content) -> None:
        check_content(content.source, content.data)
        if not self._take(content):
            raise UserError(f"{content.source} has no text")
        self._sources.append(content.source)
        self._is_transient |= content.transient
        self._encoding = self._encoding or content.charset

    def add_folder(self, folder: Path) -> None:
        from .walk import Walk  # It is slow to import, and seldom needed.

        walk = Walk(folder, self._reading.is_legacy)
        n_before = len(self._documents)
        for path in walk.files:
            if reason := self._take_file(path):
                walk.skip(path, reason)
        if len(self._documents) == n_before:
            advice = "an ignored file is read if --data names it" if walk.has_ignored else ""
            raise UserError("; ".join(filter(None, [f"{folder} has no text files", walk.note, advice])))
        self._sources.append(str(folder))
        self._is_transient = True  # Any file that is saved into the folder changes the data.
        if walk.note:
            self._notes.append(walk.note)

    def _take_file(self, path: Path) -> str:
        """Add a file's documents. Return the reason if the file is left out, and otherwise an empty string."""
        try:
            with path.open("rb") as file:
                return "" if self._take(Content(str(path), file.read(MAX_BYTES + 1))) else "empty"
        except OSError:
            return "not readable"
        except NotText as error:
            return error.in_short
        except json_lines.BrokenLine:
            return "not a JSON object on each line"
        except tables.NeedsColumn:
            return "no such column" if self._reading.column else "a table: use --column or --whole-rows"

    def _take(self, content: Content) -> bool:
        """Add the content's documents, and tell whether it had any."""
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
            cells = lines_of(self._without_licences(source, text, self._cells(source, text)))
            return prose_of("\n".join(cells)) if reading.is_prose else [cell.replace("\n", " ") for cell in cells]
        if not reading.whole_rows:
            self._check_is_no_table(source, text)
        [text] = self._without_licences(source, text, [text])
        return prose_of(text) if reading.is_prose else lines_of(text.split("\n"))

    def _cells(self, source: str, text: str) -> list[str]:
        if json_lines.has_fields(source, text):
            return json_lines.field(source, text, self._column)
        cells, note = tables.column(source, text, self._column)
        self._column_note = self._column_note or note
        return cells

    def _check_is_no_table(self, source: str, text: str) -> None:
        tables.check_is_no_table(source, text)
        json_lines.check_has_no_fields(source, text)

    def _without_licences(self, source: str, text: str, pieces: list[str]) -> list[str]:
        """Keep only the books in the pieces of a text, where they are Project Gutenberg's."""
        if not gutenberg.is_mentioned_in(text):
            return pieces
        books = [gutenberg.books_in(piece) for piece in pieces]
        if books != pieces:
            self._books.append(source)
            self._n_outside_books += sum(map(len, pieces)) - sum(map(len, books))
        return books


class LegacyReader(Reader):
    """A reader for the runs that releases up to 0.2.0 saved. Those knew no JSON, Project Gutenberg or UTF-32."""

    def _take(self, content: Content) -> bool:
        encoding = find_encoding(self._reading.encoding or DEFAULT_ENCODING)
        was_named = encoding and encoding.name.startswith("utf-32")
        if not was_named and unpack(content.source, content.data).startswith(UTF_32_MARKS):
            raise NotText(f"{content.source} is not the data that this run was trained on", "not text")
        return super()._take(content)

    def _cells(self, source: str, text: str) -> list[str]:
        return legacy_tables.column(source, text, self._column)

    def _check_is_no_table(self, source: str, text: str) -> None:
        legacy_tables.check_is_no_table(source, text)

    def _without_licences(self, source: str, text: str, pieces: list[str]) -> list[str]:
        return pieces
