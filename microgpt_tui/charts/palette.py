"""Colours chosen by hand for each kind of terminal, because automatic down-sampling ruins a ramp."""

import functools
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from rich.style import Style

Cell = tuple[str, Style]
SHADES = "·░▒▓█"
SIGNS = "=-·+#"  # These show signed numbers where there is no colour.
BLACK = 16
WHITE = 231


class Colours(NamedTuple):
    """A theme's colours, by their numbers in the terminal's palette."""

    background: int
    text: int
    dim: int
    faint: int
    accent: int
    secondary: int
    good: int
    bad: int


# True colour terminals get the 256 colours too, which give the same picture in half the bytes.
COLOURS = {
    ("dark", 256): Colours(background=233, text=254, dim=247, faint=240, accent=81, secondary=215, good=114, bad=210),
    ("light", 256): Colours(background=231, text=16, dim=239, faint=246, accent=25, secondary=130, good=22, bad=124),
    ("dark", 16): Colours(background=0, text=15, dim=7, faint=8, accent=14, secondary=11, good=10, bad=9),
    ("light", 16): Colours(background=15, text=0, dim=0, faint=8, accent=4, secondary=1, good=5, bad=1),
}
OTHER_RUNS = {"dark": (183, 114, 229, 210), "light": (90, 22, 94, 124)}
# Lightness changes steadily along each ramp, so they also work for colour-blind eyes.
HEAT = {"dark": (17, 18, 25, 31, 37, 43, 114, 185, 227), "light": (230, 193, 151, 115, 73, 31, 25, 19, 17)}
SIGNED = {"dark": (117, 75, 32, 24, 236, 94, 130, 172, 221), "light": (20, 26, 75, 153, 255, 223, 215, 208, 166)}
# Text is white on these levels of each ramp, and black on the others.
DARK_HEAT = {"dark": (0, 1, 2, 3), "light": (5, 6, 7, 8)}
DARK_SIGNED = {"dark": (2, 3, 4, 5, 6), "light": (0, 1, 7, 8)}


@dataclass(frozen=True, eq=False)
class Palette:
    text: Style
    dim: Style
    faint: Style
    accent: Style
    secondary: Style
    good: Style
    bad: Style
    strong: Style
    key: Style
    chosen: Style
    copied: Style  # This marks text that is in the training data.
    on_bar: Style  # This is for a line that is drawn across a full bar.
    others: tuple[Style, ...]  # These are for the curves of other runs.
    heat: tuple[Cell, ...]  # This ramp runs from none to most.
    signed: tuple[Cell, ...]  # This ramp runs from most negative, through zero, to most positive.


@functools.cache
def palette_for(theme: str, colours: int) -> Palette:
    """Return a theme's palette for a terminal with 256 `colours`, 16, or 0."""
    numbers = COLOURS[theme, colours or 16]

    def style(colour: int) -> Style:
        return _style(colour, numbers.background) if colours else Style(bold=False)

    text = style(numbers.text)
    faint = style(numbers.faint) if colours else Style(dim=True)
    accent = style(numbers.accent)
    secondary = style(numbers.secondary)
    good = style(numbers.good)
    if colours == 256:
        heat = _colour_ramp(HEAT[theme], DARK_HEAT[theme])
        signed = _colour_ramp(SIGNED[theme], DARK_SIGNED[theme])
        others = tuple(style(colour) for colour in OTHER_RUNS[theme])
    elif colours == 16:
        heat = _character_ramp(SHADES, accent)
        signed = _signed_shades(negative=accent, zero=faint, positive=secondary)
        others = (good, text)
    else:
        heat = _character_ramp(SHADES, accent)
        signed = _character_ramp(SIGNS, text)
        others = (good, text)
    bold_turns_grey = theme == "light" and colours == 16
    bold = Style(bold=not bold_turns_grey)
    reverse = Style(reverse=True)
    return Palette(
        text=text,
        dim=style(numbers.dim),
        faint=faint,
        accent=accent,
        secondary=secondary,
        good=good,
        bad=style(numbers.bad),
        strong=text + bold,
        key=accent + bold,
        chosen=accent + reverse,
        copied=secondary + Style(underline=True),
        on_bar=accent + reverse,
        others=others,
        heat=heat,
        signed=signed,
    )


def _style(foreground: int, background: int) -> Style:
    return Style(color=f"color({foreground})", bgcolor=f"color({background})")


def _colour_ramp(backgrounds: Sequence[int], dark_levels: Sequence[int]) -> tuple[Cell, ...]:
    cells = []
    for level, background in enumerate(backgrounds):
        foreground = WHITE if level in dark_levels else BLACK
        cells.append((" ", _style(foreground, background)))
    return tuple(cells)


def _character_ramp(chars: Iterable[str], style: Style) -> tuple[Cell, ...]:
    return tuple((char, style) for char in chars)


def _signed_shades(negative: Style, zero: Style, positive: Style) -> tuple[Cell, ...]:
    darker = SHADES[1:]
    below = _character_ramp(reversed(darker), negative)
    above = _character_ramp(darker, positive)
    return (*below, (SHADES[0], zero), *above)
