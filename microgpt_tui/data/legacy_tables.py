"""Read tables as releases up to 0.2.0 did, mistakes included, so that the runs that they saved find their text."""

import csv
import itertools
from collections.abc import Iterator

from . import tables
from .tables import NeedsColumn, Row, filled, usual_width


def check_is_no_table(source: str, text: str) -> None:
    if (
        tables.suffix_of(source) in tables.SUFFIXES
        and usual_width(tables.first_rows(text, _separator(source, text))) > 1
    ):
        raise NeedsColumn(f"{source} is a table")


def column(source: str, text: str, name: str) -> list[str]:
    separator = _separator(source, text)
    try:
        return _column(source, tables.quoted_rows(text, separator, strict=True), name)
    except csv.Error:
        return _column(source, tables.unquoted_rows(text), name)


def _column(source: str, rows: Iterator[Row], name: str) -> list[str]:
    first = list(itertools.islice(rows, tables.FIRST_ROWS))
    width = usual_width(first)
    enough = min(2, width) if width <= 3 else 3
    headers = [row for row in first if len(filled(row)) >= enough][:1] or first[:1]
    for row in headers + [row for row in first if len(filled(row)) > 1 and width > 1]:
        if places := tables.places_named(source, row, name):
            below = itertools.chain(first[first.index(row) + 1 :], rows)
            return [each[places[0]] for each in below if places[0] < len(each)]
        if len(filled(row)) >= width:
            break
    raise NeedsColumn(f"{source} has no column {name!r}")


def _separator(source: str, text: str) -> str:
    def merit(separator: str) -> tuple[int, int]:
        rows = tables.first_rows(text, separator)
        width = usual_width(rows)
        return (sum(len(row) == width for row in rows), width) if width > 1 else (0, 0)

    return "\t" if tables.suffix_of(source) == ".tsv" else max(",;\t", key=merit)
