"""A whole tour as one web page that needs nothing else. The dashboard's own presenter draws it."""

import html
import math
from collections.abc import Callable, Sequence
from pathlib import Path
from string import Template

import numpy as np

from .. import glyphs
from ..charts.canvas import Canvas
from ..charts.palette import Palette, palette_for
from ..charts.svg import svg_of
from ..errors import UserError
from ..worker import pace
from ..worker.commands import Seek
from ..worker.worker import Worker
from .core.context import Size
from .presenter import Presenter
from .tour.player import TourPlayer
from .tour.stop import Stop

PAGE = Path(__file__).with_name("handout.html")
SIGNATURE = b'<meta name="generator" content="microgpt-tui">'
SIZE = Size(80, 24)
FRAMES = 10


def handout(stops: Sequence[Stop], theme: str, commands_of: Callable[[int], list[str]]) -> str:
    """Return the page's HTML. `commands_of` takes a stop's index, and gives the commands that repeat that stop."""
    tour = TourPlayer(stops)
    worker = Worker(pace.UNLIMITED)
    presenter = Presenter(worker, stops[0].temperature, tour)
    palette = palette_for(theme, 256)
    worker.start()
    try:
        sections = [_section(presenter, tour, index, palette, commands_of(index)) for index in range(len(stops))]
    finally:
        worker.stop()
        presenter.close()
    title = stops[0].text.partition("\n")[0] or stops[0].title or "A talk"
    return Template(PAGE.read_text(encoding="utf-8")).substitute(
        title=_safe(title), theme=theme, sections="\n".join(sections)
    )


def _section(presenter: Presenter, tour: TourPlayer, index: int, palette: Palette, commands: list[str]) -> str:
    presenter.worker.send(tour.go_to(index, play=False))
    _settle(presenter)
    stop = tour.caption.stop
    frames = []
    for step in _flip_book(stop):
        presenter.worker.send(Seek(step))
        _settle(presenter)
        frames.append(svg_of(_picture(presenter.draw(SIZE, palette), tour)))
    caption, notes = (_safe(tour.caption.filled(text, presenter.context)) for text in (stop.caption, stop.notes))
    number = index + 1
    parts = [
        f'<section id="stop-{number}">',
        f'<div class="picture" role="img" aria-label="{_safe(stop.title) or "The screen"}">{"".join(frames)}</div>',
        f"<h2><span>{number}</span> {_safe(stop.title)}</h2>",
        f'<p class="caption">{caption}</p>',
        f'<p class="notes">{notes}</p>' if notes else "",
        f"<pre>{_safe(chr(10).join(commands))}</pre>",
        "</section>",
    ]
    return "".join(parts)


def _flip_book(stop: Stop) -> list[int]:
    """Choose the steps of a stop's frames. They lie closer together early on, where most changes."""
    shares = np.linspace(0, 1, FRAMES) ** 2
    return sorted({stop.step + math.ceil(share * (stop.last_step - stop.step)) for share in shares.tolist()})


def _settle(presenter: Presenter) -> None:
    presenter.settle(SIZE)
    if error := presenter.worker.status.error:
        raise UserError(error)
    presenter.dispatcher.say(None)


def _picture(screen: Canvas, tour: TourPlayer) -> Canvas:
    """Return the screen without its caption, which the page has as text."""
    return screen.part(height=SIZE.height - tour.caption.height(SIZE.width))


def _safe(text: str) -> str:
    return "\n".join(html.escape(glyphs.escape_controls(line)) for line in text.strip().split("\n"))
