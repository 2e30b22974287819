"""One column of a CSV or TSV file."""

import csv
import io
import itertools
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import PurePath
from typing import NamedTuple

from .. import glyphs
from ..errors import UserError
from .limits import MAX_BYTES

SUFFIXES = (".csv", ".tsv")
# A spreadsheet saves with semicolons where the comma is the decimal sign. The first separator wins a tie.
SEPARATORS = "\t;,"
FIRST_ROWS = 50  # These rows show the separator, and hold the header.
MAX_LISTED = 12
MAX_NAME = 24
NUMBER = re.compile(r"[-+]?\d[\d.,]*")
POSITION = re.compile(r"[1-9][0-9]{0,5}")

Row = list[str]

csv.field_size_limit(MAX_BYTES)


class NeedsColumn(UserError):
    pass


class Column(NamedTuple):
    cells: list[str]
    note: str = ""  # Where only a number was given, this says what was taken for the header.


def check_is_no_table(source: str, text: str) -> None:
    if suffix_of(source) not in SUFFIXES:
        return
    rows = first_rows(text, _separator(source, text))
    if not usual_width(rows):
        return
    names = listed(rows[_header(rows)])
    if usual_width(rows) == 1:
        raise NeedsColumn(
            f"{source} has one column, which starts with {names}; if that is its header, give it as --column NAME, "
            "and otherwise use --column 1, or train on --whole-rows"
        )
    raise NeedsColumn(
        f"{source} has the columns {names}; choose one with --column NAME (without a header, --column NUMBER), "
        "or train on --whole-rows"
    )


def column(source: str, text: str, name: str) -> Column:
    """Return the cells of the column that has this name, or this number from 1."""
    separator = _separator(source, text)
    try:
        return _column(source, _rows(text, separator), name)
    except csv.Error as error:
        raise UserError(f"{source} has a quotation mark out of place: {error}") from None


def _rows(text: str, separator: str) -> Iterator[Row]:
    if separator == "\t" and '"' in text and _has_plain_quotes(text):
        return unquoted_rows(text)
    return quoted_rows(text, separator, strict=True)


def _has_plain_quotes(text: str) -> bool:
    """Tell whether a quotation mark between tabs means nothing, as databases write it, or encloses a cell.

    It means nothing if it is out of place, or if most of the lines that it would join to a cell are whole rows.
    """
    width = usual_width(first_rows(text, "\t"))

    def count(rows: Iterator[Row]) -> Counter[bool]:
        return Counter(len(row) == width and bool(row[0]) for row in rows if row)

    try:
        quoted = count(quoted_rows(text, "\t", strict=True))
    except csv.Error:
        return True
    plain = count(unquoted_rows(text))
    return width > 1 and 2 * (plain[True] - quoted[True]) > plain.total() - quoted.total()


def _column(source: str, rows: Iterator[Row], name: str) -> Column:
    first = list(itertools.islice(rows, FIRST_ROWS))
    if not any(map(filled, first)):
        return Column([])
    named = _find(source, first, name)
    top = _header(first)
    is_position = bool(POSITION.fullmatch(name)) and int(name) <= len(first[top])
    note = ""
    # The first row of a table without a header may happen to hold the number that was given.
    if named and (not is_position or _is_header(first, named[0]) or not _has_numbers(first, *named)):
        top, index = named
        start = top + 1
    elif is_position:
        index = int(name) - 1
        start = top + _is_header(first, top)
        cell = glyphs.shorten(first[top][index].strip(), MAX_NAME)
        taken_for = "its header" if start > top else "data; if it is the header, give it as --column NAME"
        note = f"column {name} of {PurePath(source).name} starts with {cell!r}, which is taken for {taken_for}"
    else:
        raise NeedsColumn(f"{source} has no column {name!r}, only {listed(first[top])}")
    header = first[top]
    cells = []
    for number, row in enumerate(itertools.chain(first[start:], rows), start=start + 1):
        if any(map(str.strip, row[len(header) :])):
            raise UserError(f"{source}: row {number:,} has more cells than the header, so its columns are in doubt")
        is_header_again = start > top and len(header) > 1 and row == header  # Joined files repeat the header.
        if index < len(row) and not is_header_again:
            cells.append(row[index])
    return Column(cells, note)


def _find(source: str, rows: list[Row], name: str) -> tuple[int, int] | None:
    """Find the header's row, and the name's place in it. A title may stand above it."""
    width = usual_width(rows)
    header = _header(rows)
    others = [number for number, row in enumerate(rows) if len(filled(row)) > 1] if width > 1 else []
    for number in [header, *others]:
        if places := places_named(source, rows[number], name):
            return number, places[0]
        if _fullness(rows[number]) >= width:  # No title is as wide as the table, so the rest is data.
            break
    return None


def places_named(source: str, header: Row, name: str) -> list[int]:
    """Return the one place of the name, or none. Case matters only where it tells two apart."""
    exact = [i for i, cell in enumerate(header) if cell.strip() == name]
    places = exact or [i for i, cell in enumerate(header) if cell.strip().casefold() == name.casefold()]
    if len(places) > 1 and not POSITION.fullmatch(name):
        raise UserError(f"{source} has {len(places)} columns named {name!r}; rename one")
    return places


def _header(rows: list[Row]) -> int:
    """Find the first row that is about as full as the fullest."""
    width = usual_width(rows)
    enough = min(2, width) if width <= 3 else 3
    return next((number for number, row in enumerate(rows) if _fullness(row) >= enough), 0)


def _fullness(row: Row) -> int:
    """Count the filled cells, and an index without a name, as pandas and R write it."""
    return len(row) if _has_unnamed_index(row) else len(filled(row))


def _has_unnamed_index(row: Row) -> bool:
    return len(row) > 1 and not row[0].strip() and all(map(str.strip, row[1:]))


def _is_header(rows: list[Row], number: int) -> bool:
    """Tell whether the row is plainly no data: it has a word, or an unnamed index, above a column of numbers."""
    row = rows[number]
    words = [i for i, cell in enumerate(row) if cell.strip() and not NUMBER.fullmatch(cell.strip())]
    return any(_has_numbers(rows, number, i) for i in words + [0] * _has_unnamed_index(row))


def _has_numbers(rows: list[Row], number: int, index: int) -> bool:
    """Tell whether a column holds nothing but numbers below a row."""
    cells = filled([row[index] for row in rows[number + 1 :] if index < len(row)])
    return bool(cells) and all(map(NUMBER.fullmatch, cells))


def _separator(source: str, text: str) -> str:
    """Choose the separator that parts the largest share of rows alike, without cutting into their quoted cells."""
    if suffix_of(source) == ".tsv":
        return "\t"

    def merit(separator: str) -> tuple[float, float, int]:
        rows = [row for row in first_rows(text, separator) if filled(row)]
        width = usual_width(rows)
        if width < 2:
            return 0, 0, separator == ","
        alike = [row for row in rows if len(row) == width]
        uncut = [row for row in alike if not any(cell.count('"') % 2 for cell in row)]
        return (len(uncut) + len(alike)) / len(rows), len(alike), width

    return max(SEPARATORS, key=merit)


def quoted_rows(text: str, separator: str, strict: bool = False) -> Iterator[Row]:
    return csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=strict)


def unquoted_rows(text: str) -> Iterator[Row]:
    return csv.reader(io.StringIO(text), delimiter="\t", quoting=csv.QUOTE_NONE)


def first_rows(text: str, separator: str) -> list[Row]:
    return list(itertools.islice(quoted_rows(text[:1_000_000], separator), FIRST_ROWS))


def usual_width(rows: list[Row]) -> int:
    widths = Counter(len(row) for row in rows if filled(row))
    return max(widths, key=lambda width: (widths[width], width), default=0)


def filled(row: Row) -> Row:
    return [cell.strip() for cell in row if cell.strip()]


def listed(header: Row) -> str:
    names = [repr(glyphs.shorten(name, MAX_NAME)) for name in filled(header)]
    rest = f" and {len(names) - MAX_LISTED:,} more" if len(names) > MAX_LISTED else ""
    return ", ".join(names[:MAX_LISTED]) + rest


def suffix_of(source: str) -> str:
    return PurePath(source.lower().removesuffix(".gz")).suffix
