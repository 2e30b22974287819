"""Make Rich, and so Textual, measure text as `glyphs` does.

Textual cuts rows where a dialog covers them, by Rich's widths. Rich gives no cell to spacing marks and skin tones,
although terminals do, so the rest of such a row would shift. It has no setting for that, so its table is replaced.
"""

import functools
import sys

from rich import cells

from ... import glyphs


class Widths:
    """Rich's sorted list of (first, last, width), with a range for each code point, worked out when it is asked for."""

    def __len__(self) -> int:
        return sys.maxunicode + 1

    def __getitem__(self, index: int) -> tuple[int, int, int]:
        code = index % len(self)
        return code, code, glyphs.char_width(chr(code))


@functools.cache
def share_with_rich() -> None:
    table = cells.CellTable("glyphs", Widths(), narrow_to_wide=frozenset())  # type: ignore[arg-type]
    cells.load_cell_table = lambda _: table  # type: ignore[attr-defined, assignment]
    cells.get_character_cell_size.cache_clear()
    cells.cached_cell_len.cache_clear()
