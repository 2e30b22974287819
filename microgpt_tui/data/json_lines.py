"""One field of a file that has a JSON object on each line."""

import itertools
import json
import re
from collections.abc import Iterator
from typing import Any

from ..errors import UserError
from .decoding import normalised
from .tables import FIRST_ROWS, SUFFIXES, NeedsColumn, listed, places_named, suffix_of

OWN_SUFFIXES = (".jsonl", ".ndjson", ".jsonlines")
LINE = re.compile(r"^.+", re.MULTILINE)
NO_CHARACTER = re.compile("[\0\ud800-\udfff]")
DECODER = json.JSONDecoder(parse_int=str, parse_float=str, strict=False)  # Numbers stay as they were written.

Record = dict[str, Any]


class BrokenLine(UserError):
    pass


def _is_named_so(source: str, text: str) -> bool:
    """Tell whether the file's name calls it JSON Lines. Many data sets end in `.json` although they are."""
    suffix = suffix_of(source)
    return suffix in OWN_SUFFIXES or (suffix == ".json" and len(list(_first_objects(text, 2))) == 2)


def has_fields(source: str, text: str) -> bool:
    """Tell whether `--column` means a field here. A pipe has no name to go by."""
    suffix = suffix_of(source)
    return suffix in (*OWN_SUFFIXES, ".json") or (suffix not in SUFFIXES and any(_first_objects(text, 1)))


def check_has_no_fields(source: str, text: str) -> None:
    if _is_named_so(source, text) and text.strip():
        names = _names(_first_objects(text, FIRST_ROWS))
        if not names:
            raise NeedsColumn(f"{source} does not start with a JSON object; to read its lines, use --whole-rows")
        raise NeedsColumn(
            f"{source} has the fields {listed(names)}; choose one with --column NAME, or train on --whole-rows"
        )


def field(source: str, text: str, name: str) -> list[str]:
    """Return the field's values. A line that lacks it is passed over, like an empty cell."""
    values = []
    is_found = False
    for number, record in _records(source, text):
        key = name if name in record else _key_like(source, record, name)
        if key is None:
            continue
        is_found = True
        value = record[key]
        if isinstance(value, list | dict):
            kind = "a list" if isinstance(value, list) else "an object"
            raise UserError(f"{source}: on line {number:,}, {key!r} is {kind}, not text; choose another --column")
        if value is not None:
            values.append(_cleaned(source, number, value if isinstance(value, str) else json.dumps(value)))
    if not is_found and text.strip():
        names = _names(_first_objects(text, FIRST_ROWS))
        raise NeedsColumn(f"{source} has no field {name!r}" + (f", only {listed(names)}" if names else ""))
    return values


def _key_like(source: str, record: Record, name: str) -> str | None:
    keys = list(record)
    places = places_named(source, [normalised(key) for key in keys], name)
    return keys[places[0]] if places else None


def _cleaned(source: str, number: int, value: str) -> str:
    """Clean a value as a file is cleaned, since its escapes may stand for anything."""
    if found := NO_CHARACTER.search(value):
        raise UserError(f"{source}: line {number:,} has the escape \\u{ord(found[0]):04x}, which is not a character")
    return normalised(value)


def _records(source: str, text: str) -> Iterator[tuple[int, Record]]:
    for number, line in enumerate(text.split("\n"), start=1):
        if line.strip():
            record = _object(line)
            if record is None:
                raise BrokenLine(f"{source}: line {number:,} is not a whole JSON object, as each line must be")
            yield number, record


def _first_objects(text: str, count: int) -> Iterator[Record]:
    """Yield the objects of the first lines, for as long as they are objects."""
    lines = (match[0] for match in LINE.finditer(text) if match[0].strip())
    for line in itertools.islice(lines, count):
        record = _object(line)
        if record is None:
            return
        yield record


def _object(line: str) -> Record | None:
    try:
        value = DECODER.decode(line)
    except (ValueError, RecursionError):
        return None
    return value if isinstance(value, dict) else None


def _names(records: Iterator[Record]) -> list[str]:
    return list(dict.fromkeys(key for record in records for key in record))
