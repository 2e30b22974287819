"""One column of a CSV or TSV file."""

import csv
import io
import itertools
import unicodedata
from collections import Counter
from collections.abc import Iterator
from pathlib import PurePath

from .. import glyphs
from ..errors import UserError
from .limits import MAX_BYTES

SUFFIXES = (".csv", ".tsv")
SEPARATORS = ",;\t"  # a spreadsheet saves with semicolons where the comma is the decimal sign
FIRST_ROWS = 50  # they show the separator, and hold the header
MAX_LISTED = 12
MAX_NAME = 24

Row = list[str]

csv.field_size_limit(MAX_BYTES)


class NeedsColumn(UserError):
    pass


def check_is_no_table(source: str, text: str) -> None:
    if _suffix(source) not in SUFFIXES:
        return
    rows = _first_rows(text, _separator(source, text))
    if _usual_width(rows) > 1:
        raise NeedsColumn(
            f"{source} has the columns {_listed(_header(rows))}; choose one with --column NAME, "
            "or train on --whole-rows"
        )


def column(source: str, text: str, name: str) -> list[str]:
    """Its cells, below the header."""
    separator = _separator(source, text)
    try:
        return _column(source, _reader(text, separator, strict=True), name)
    except csv.Error as error:
        if separator == "\t":  # as databases write it, a quotation mark means nothing
            return _column(source, csv.reader(io.StringIO(text), delimiter="\t", quoting=csv.QUOTE_NONE), name)
        raise UserError(f"{source} has a quotation mark out of place: {error}") from None


def _column(source: str, rows: Iterator[Row], name: str) -> list[str]:
    first_rows = list(itertools.islice(rows, FIRST_ROWS))
    if not any(map(_filled, first_rows)):
        return []
    number, index = _find(source, first_rows, unicodedata.normalize("NFC", name).strip())
    width = len(first_rows[number])
    cells = []
    for row_number, row in enumerate(itertools.chain(first_rows[number + 1 :], rows), start=number + 2):
        if any(map(str.strip, row[width:])):
            raise UserError(f"{source}: row {row_number:,} has more cells than the header, so its columns are in doubt")
        if index < len(row):
            cells.append(row[index])
    return cells


def _find(source: str, rows: list[Row], name: str) -> tuple[int, int]:
    """The header's row, and the name's place in it. A title may stand above it."""
    header = _header(rows)
    candidates = [header, *(row for row in rows if len(_filled(row)) > 1)] if _usual_width(rows) > 1 else [header]
    for row in candidates:
        exact = [i for i, cell in enumerate(row) if cell.strip() == name]
        places = exact or [i for i, cell in enumerate(row) if cell.strip().casefold() == name.casefold()]
        if len(places) > 1:
            raise UserError(f"{source} has {len(places)} columns named {name!r}; rename one")
        if places:
            return rows.index(row), places[0]
        if len(_filled(row)) >= _usual_width(rows):  # no title is as wide as the table, so the rest is data
            break
    raise NeedsColumn(f"{source} has no column {name!r}, only {_listed(header)}")


def _header(rows: list[Row]) -> Row:
    """The first that is about as full as the fullest. A column of row numbers often has no name."""
    width = _usual_width(rows)
    enough = min(2, width) if width <= 3 else 3
    return next((row for row in rows if len(_filled(row)) >= enough), rows[0] if rows else [])


def _separator(source: str, text: str) -> str:
    """The one that parts most rows alike."""
    if _suffix(source) == ".tsv":
        return "\t"

    def merit(separator: str) -> tuple[int, int]:
        rows = _first_rows(text, separator)
        width = _usual_width(rows)
        return (sum(len(row) == width for row in rows), width) if width > 1 else (0, 0)

    return max(SEPARATORS, key=merit)


def _reader(text: str, separator: str, strict: bool = False) -> Iterator[Row]:
    return csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=strict)


def _first_rows(text: str, separator: str) -> list[Row]:
    return list(itertools.islice(_reader(text[:1_000_000], separator), FIRST_ROWS))


def _usual_width(rows: list[Row]) -> int:
    widths = Counter(len(row) for row in rows if _filled(row))
    return max(widths, key=lambda width: (widths[width], width), default=0)


def _filled(row: Row) -> Row:
    return [cell.strip() for cell in row if cell.strip()]


def _listed(header: Row) -> str:
    names = [repr(glyphs.shorten(name, MAX_NAME)) for name in _filled(header)]
    rest = f" and {len(names) - MAX_LISTED:,} more" if len(names) > MAX_LISTED else ""
    return ", ".join(names[:MAX_LISTED]) + rest


def _suffix(source: str) -> str:
    return PurePath(source.lower().removesuffix(".gz")).suffix
