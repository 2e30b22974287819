"""Turn the figures into files."""

import contextlib
import io
import logging
import textwrap
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib import font_manager, ft2font
from matplotlib.figure import Figure

from .. import files, glyphs
from ..experiments.results import Results
from ..experiments.run_labels import settings_line
from ..probes.story import Story
from .colours import GREY, style_of
from .comparison_plot import draw_comparison
from .drawing import FIGURES, TASK_FIGURES
from .origin import COMPARISON_MARK

SLIDE_INCHES = (12.8, 7.2)  # origin.py knows a figure by this size.
DOTS_PER_INCH = 150
FOOTER_WIDTH = 215  # A line of the footer holds this many characters.
FOOTER_HEIGHT = 0.024  # Each line takes this share of the figure's height.
STYLE = {
    "font.size": 14,
    "figure.constrained_layout.h_pad": 0.1,
    "figure.constrained_layout.w_pad": 0.15,
    "figure.titlesize": 21,
    "figure.titleweight": "bold",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "text.parse_math": False,  # A $ in the data is a dollar.
    "svg.fonttype": "none",  # Text stays text.
    "svg.hashsalt": "microgpt",  # The same run gives the same file.
    "pdf.fonttype": 42,
}


def write_figures(story: Story, folder: Path, kind: str, absolute: bool, theme: str = "light") -> list[Path]:
    setup = story.snapshot.setup
    corpus = setup.corpus
    figures = FIGURES | TASK_FIGURES if corpus.task and corpus.held_out.size else FIGURES
    paths = [folder / f"{name}.{kind}" for name in figures]
    labels = [corpus.text.symbols, corpus.text.name, setup.model.name, *(other.label for other in story.others)]
    with _style("".join(labels), theme):
        for path, draw in zip(paths, figures.values()):
            with _figure(path) as figure:
                draw(figure, story, absolute)
                _footer(figure, settings_line(story.snapshot))
    return paths


def _footer(figure: Figure, text: str) -> None:
    lines = textwrap.wrap(text, FOOTER_WIDTH)
    height = FOOTER_HEIGHT * len(lines)
    figure.set_layout_engine("constrained", rect=(0, height, 1, 1 - height))
    figure.text(0.5, 0.008, "\n".join(lines), ha="center", va="bottom", size=8, color=GREY)


def write_comparison(results: Results, path: Path) -> None:
    labels = [results.rows[0].plan.text.name, *(row.label for row in results.rows)]
    with _style("".join(labels), "light"), _figure(path, creator=COMPARISON_MARK) as figure:
        draw_comparison(figure, results)


@contextlib.contextmanager
def _style(symbols: str, theme: str) -> Iterator[None]:
    fonts, _ = fonts_for(symbols)
    style: Any = STYLE | style_of(theme) | {"font.family": [*fonts, "sans-serif"]}
    with matplotlib.rc_context(style), warnings.catch_warnings():
        # `fonts_for` tells callers which symbols no font has.
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        logging.getLogger("matplotlib").setLevel(logging.ERROR)
        yield


@contextlib.contextmanager
def _figure(path: Path, creator: str | None = None) -> Iterator[Figure]:
    """Yield a figure, and write it once it is drawn, in the format of the path's suffix."""
    figure = Figure(SLIDE_INCHES, DOTS_PER_INCH, layout="constrained")
    yield figure
    kind = path.suffix.lower().removeprefix(".")
    metadata: dict[str, str | None] = {"Date": None} if kind == "svg" else {}
    if creator:
        metadata["Software" if kind == "png" else "Creator"] = creator
    content = io.BytesIO()
    figure.savefig(content, format=kind, metadata=metadata)
    files.write_whole(path, content.getvalue())


def fonts_for(symbols: str) -> tuple[list[str], str]:
    """Return installed fonts that have these symbols between them, and the symbols that none has."""
    wanted = {char for symbol in symbols for char in glyphs.visible(symbol)}
    _forget_removed_fonts()
    families, missing = _cover(wanted)
    if missing:  # The search for new fonts can take seconds, so it is a last resort.
        _add_new_fonts()
        families, missing = _cover(wanted)
    return families, "".join(sorted(missing))


def _forget_removed_fonts() -> None:
    """Drop the fonts that are gone from matplotlib's list, which it makes once and keeps in its cache for good."""
    manager = font_manager.fontManager
    manager.ttflist = [font for font in manager.ttflist if Path(font.fname).is_file()]


def _add_new_fonts() -> None:
    manager = font_manager.fontManager
    listed = {font.fname for font in manager.ttflist}
    for path in sorted(set(font_manager.findSystemFonts()) - listed):
        with contextlib.suppress(Exception):  # Damaged and bitmap fonts fail in many ways, so matplotlib does the same.
            manager.addfont(path)


def _cover(wanted: set[str]) -> tuple[list[str], set[str]]:
    """Return the default family and those that add wanted symbols to it, and the symbols that they all lack."""
    listed = {font.name: font.fname for font in font_manager.fontManager.ttflist if "Last Resort" not in font.name}
    families: list[str] = []
    missing = set(wanted)
    for name in sorted(listed, key=lambda name: (name != "DejaVu Sans", "Sans" not in name, name)):
        if not missing:
            break
        font = ft2font.FT2Font(listed[name])
        found = {char for char in missing if font.get_char_index(ord(char))}
        if found or not families:
            families.append(name)
            missing -= found
    return families, missing
