"""How the dashboard suits itself to a terminal."""

from dataclasses import dataclass

from rich.segment import Segment
from textual.color import Color
from textual.filter import LineFilter, NoColor
from textual.theme import Theme

from ..charts import ascii


@dataclass(frozen=True)
class Appearance:
    theme: str
    ascii: bool
    fps: float


class AsciiFilter(LineFilter):
    def apply(self, segments: list[Segment], background: Color) -> list[Segment]:
        return [Segment(text.translate(ascii.TABLE), style) for text, style, _ in segments]


def line_filters(appearance: Appearance, no_color: bool) -> list[LineFilter]:
    filters: list[LineFilter] = []
    if appearance.ascii:
        filters.append(AsciiFilter())
    if no_color:
        filters.append(NoColor())
    return filters


def _theme(name: str, background: str, foreground: str, accent: str, error: str) -> Theme:
    """Make a theme for the dialogs from the panes' colours, which also map well to the nearest of 16."""
    return Theme(
        name,
        primary=accent,
        accent=accent,
        error=error,
        foreground=foreground,
        background=background,
        surface=background,
        panel=background,
        dark=name == "dark",
        variables={"border": accent, "text-error": error},
    )


THEMES = (
    _theme("dark", background="#121212", foreground="#e4e4e4", accent="#5fd7ff", error="#ff8787"),
    _theme("light", background="#ffffff", foreground="#000000", accent="#0000af", error="#af0000"),
)
