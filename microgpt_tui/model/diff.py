"""A model's source against the original's."""

import difflib
import functools
from typing import NamedTuple

from .variants import ORIGINAL, source_of

CONTEXT_LINES = 2


class DiffLine(NamedTuple):
    sign: str  # +, - or a space
    number: int | None  # in the model's own file
    text: str


@functools.lru_cache(maxsize=4)
def diff_from_original(source: str) -> list[DiffLine | None]:
    """List the lines that differ, with some around them. None stands between the places that differ."""
    old = source_of(ORIGINAL).removesuffix("\n").split("\n")
    new = source.removesuffix("\n").split("\n")
    lines: list[DiffLine | None] = []
    for hunk in difflib.SequenceMatcher(a=old, b=new).get_grouped_opcodes(CONTEXT_LINES):
        if lines:
            lines.append(None)
        for kind, old_start, old_stop, new_start, new_stop in hunk:
            if kind != "equal":
                lines += [DiffLine("-", None, text) for text in old[old_start:old_stop]]
            sign = " " if kind == "equal" else "+"
            lines += [DiffLine(sign, i + 1, new[i]) for i in range(new_start, new_stop)]
    return lines
