"""How the dashboard suits itself to a terminal."""

from dataclasses import dataclass

from rich.segment import Segment
from textual.color import Color
from textual.filter import LineFilter
from textual.theme import Theme

from ..charts import ascii


@dataclass(frozen=True)
class Looks:
    theme: str = "dark"
    ascii: bool = False
    fps: float = 12.0


class AsciiFilter(LineFilter):
    def apply(self, segments: list[Segment], background: Color) -> list[Segment]:
        return [Segment(text.translate(ascii.TABLE), style) for text, style, _ in segments]


def _theme(name: str, paper: str, ink: str, accent: str, error: str) -> Theme:
    """For the dialogs: the panes' colours, which also fall well on the nearest of 16."""
    return Theme(
        name, primary=accent, accent=accent, error=error, foreground=ink, background=paper, surface=paper, panel=paper,
        dark=name == "dark", variables={"border": accent, "text-error": error},
    )  # fmt: skip


THEMES = (
    _theme("dark", "#121212", "#e4e4e4", "#5fd7ff", "#ff8787"),
    _theme("light", "#ffffff", "#000000", "#0000af", "#af0000"),
)
