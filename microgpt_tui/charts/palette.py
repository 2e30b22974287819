"""Colours chosen by hand for each kind of terminal, because automatic down-sampling ruins a ramp."""

import functools
from dataclasses import dataclass

from rich.style import Style

Cell = tuple[str, Style]
SHADES = "·░▒▓█"

# The background, then text, dim, faint, accent, held, good and bad.
# True colour terminals get the 256 too: the same picture in half the bytes.
COLOURS = {
    ("dark", 256): (233, 254, 247, 240, 81, 215, 114, 210),
    ("light", 256): (231, 16, 239, 246, 25, 130, 22, 124),
    ("dark", 16): (0, 15, 7, 8, 14, 11, 10, 9),
    ("light", 16): (15, 0, 0, 8, 4, 1, 5, 1),
}
OTHER_RUNS = {"dark": (183, 114, 229, 210), "light": (90, 22, 94, 124)}
# Lightness changes steadily along each ramp, so they also work for colour-blind eyes.
HEAT = {"dark": (17, 18, 25, 31, 37, 43, 114, 185, 227), "light": (230, 193, 151, 115, 73, 31, 25, 19, 17)}
SIGNED = {"dark": (117, 75, 32, 24, 236, 94, 130, 172, 221), "light": (20, 26, 75, 153, 255, 223, 215, 208, 166)}


@dataclass(frozen=True, eq=False)
class Palette:
    text: Style
    dim: Style
    faint: Style
    accent: Style
    held: Style
    good: Style
    bad: Style
    strong: Style
    key: Style
    chosen: Style
    on_bar: Style  # a line drawn across a full bar
    others: tuple[Style, ...]  # for the curves of other runs
    heat: tuple[Cell, ...]  # from none to most
    signed: tuple[Cell, ...]  # from most negative, through zero, to most positive


@functools.cache
def palette(theme: str, colours: int) -> Palette:
    """For a terminal with 256 `colours`, 16, or 0."""

    def style(ink: int, paper: int) -> Style:
        return Style(color=f"color({ink})", bgcolor=f"color({paper})") if colours else Style(bold=False)

    paper, *inks = COLOURS[theme, colours or 16]
    text, dim, faint, accent, held, good, bad = (style(ink, paper) for ink in inks)
    if colours == 256:
        light, dark = (231, 16) if theme == "dark" else (16, 231)
        heat = [(" ", style(light if i < 4 + (theme == "light") else dark, c)) for i, c in enumerate(HEAT[theme])]
        signed = [(" ", style(light if 1 < i < 7 else dark, c)) for i, c in enumerate(SIGNED[theme])]
        others = tuple(style(ink, paper) for ink in OTHER_RUNS[theme])
    else:
        heat, others = [(shade, accent) for shade in SHADES], (good, text)
        signed = [*((shade, accent) for shade in SHADES[:0:-1]), ("·", faint), *((s, held) for s in SHADES[1:])]
    if not colours:
        faint, signed = Style(dim=True), [(sign, text) for sign in "=-·+#"]
    bold = Style(bold=(theme, colours) != ("light", 16))  # there, bold black turns grey
    reverse = Style(reverse=True)
    return Palette(
        text, dim, faint, accent, held, good, bad, strong=text + bold, key=accent + bold, chosen=accent + reverse,
        on_bar=accent + reverse, others=others, heat=tuple(heat), signed=tuple(signed),
    )  # fmt: skip
