"""Turn the figures into files."""

import io
import logging
import warnings
from pathlib import Path

import matplotlib
from matplotlib import font_manager, ft2font
from matplotlib.figure import Figure

from .. import files, glyphs
from ..probes.story import Story
from .drawing import FIGURES

SLIDE_INCHES, DOTS_PER_INCH = (12.8, 7.2), 150
STYLE = {
    "font.size": 14,
    "figure.constrained_layout.h_pad": 0.1,
    "figure.constrained_layout.w_pad": 0.15,
    "figure.titlesize": 21,
    "figure.titleweight": "bold",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "text.parse_math": False,  # a $ in the data is a dollar
    "svg.fonttype": "none",  # text stays text
    "svg.hashsalt": "microgpt",  # the same run gives the same file
    "pdf.fonttype": 42,
}


def write_figures(told: Story, folder: Path, kind: str, absolute: bool) -> list[Path]:
    text, paths = told.snapshot.origin.corpus.text, []
    fonts, _ = fonts_for(text.symbols + text.name)
    with matplotlib.rc_context(STYLE | {"font.family": [*fonts, "sans-serif"]}), warnings.catch_warnings():  # type: ignore[arg-type]
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")  # see `fonts_for`
        logging.getLogger("matplotlib").setLevel(logging.ERROR)
        for name, draw in FIGURES.items():
            figure, content = Figure(SLIDE_INCHES, DOTS_PER_INCH, layout="constrained"), io.BytesIO()
            draw(figure, told, absolute)
            figure.savefig(content, format=kind, metadata={"Date": None} if kind == "svg" else None)
            paths.append(folder / f"{name}.{kind}")
            files.write_whole(paths[-1], content.getvalue())
    return paths


def fonts_for(symbols: str) -> tuple[list[str], str]:
    """Installed fonts that have these symbols between them, and the symbols that none has."""
    wanted, families = {char for symbol in symbols for char in glyphs.visible(symbol)}, list[str]()
    installed = {font.name: font.fname for font in font_manager.fontManager.ttflist if "Last Resort" not in font.name}
    for name in sorted(installed, key=lambda name: (name != "DejaVu Sans", "Sans" not in name, name)):
        if not wanted:
            break
        font = ft2font.FT2Font(installed[name])
        if (found := {char for char in wanted if font.get_char_index(ord(char))}) or not families:
            families.append(name)
            wanted -= found
    return families, "".join(sorted(wanted))
