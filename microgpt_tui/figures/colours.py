"""The colours that all figures share. Each names a place in the cycle, which the theme fills."""

from typing import Any

from matplotlib.rcsetup import cycler

BLUE, ORANGE, GREY, INK, PAPER, RULE, *OTHERS = (f"C{place}" for place in range(12))
DASHES = ("-", "--", "-.", ":")  # These make lines differ in print too.
THEMES = {
    "light": "#0b62a4 #c85a00 #666666 #000000 #ffffff #dddddd #7b3294 #1b7837 #b2182b #8c6d00 #008b8b #333333",
    "dark": "#5fd7ff #ffaf5f #9e9e9e #e4e4e4 #121212 #3a3a3a #d7afff #87d787 #ff8787 #ffffaf #5fd7d7 #c6c6c6",
}


def style_of(theme: str) -> dict[str, Any]:
    colours = THEMES[theme].split()
    inks = ("text.color", "axes.labelcolor", "axes.edgecolor", "xtick.color", "ytick.color")
    papers = ("figure.facecolor", "axes.facecolor")
    ink, paper = (colours[int(name[1:])] for name in (INK, PAPER))
    return {"axes.prop_cycle": cycler(color=colours)} | dict.fromkeys(inks, ink) | dict.fromkeys(papers, paper)


def line_style(index: int) -> tuple[str, str]:
    colours = (BLUE, ORANGE, *OTHERS)
    return colours[index % len(colours)], DASHES[(index + index // len(colours)) % len(DASHES)]


def other_run_style(number: int) -> tuple[str, str]:
    """Return the colour and dashes of another run. The colour is unlike those of the run shown."""
    return OTHERS[(number - 1) % len(OTHERS)], DASHES[(number - 1) % len(DASHES)]
