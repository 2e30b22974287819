"""The widget that shows a canvas, and passes the mouse on to what was drawn on it."""

from collections.abc import Callable

from textual import events
from textual.geometry import Region
from textual.strip import Strip
from textual.widget import Widget

from ..charts.canvas import Canvas, Hotspot, clamp
from .widths import share_with_rich


class Stage(Widget):
    DEFAULT_CSS = "Stage { width: 100%; height: 100%; }"
    ALLOW_SELECT = False

    def __init__(self, changed: Callable[[], object], scrolled: Callable[[str], object]) -> None:
        super().__init__()
        share_with_rich()
        self.canvas: Canvas | None = None
        self._changed = changed
        self._scrolled = scrolled
        self._dragging: Hotspot | None = None

    def show(self, canvas: Canvas) -> None:
        """Only the rows that differ are drawn again."""
        old = self.canvas
        self.canvas = canvas
        if old is None or old.area != canvas.area:
            self.refresh()
            return
        rows = range(canvas.height)
        if changed := [y for y in rows if canvas.chars[y] != old.chars[y] or canvas.styles[y] != old.styles[y]]:
            self.refresh(*(Region(0, y, canvas.width, 1) for y in changed))

    def render_line(self, y: int) -> Strip:
        if self.canvas is None or y >= self.canvas.height:
            return Strip.blank(self.size.width, self.rich_style)
        return Strip(self.canvas.segments(y), self.canvas.width)

    def on_resize(self) -> None:
        self._changed()

    def on_mouse_down(self, event: events.MouseDown) -> None:
        spots = reversed(self.canvas.hotspots) if self.canvas and event.button == 1 else ()
        if spot := next((spot for spot in spots if spot.area.holds(event.x, event.y)), None):
            self._dragging = spot if spot.drags else None
            self._press(spot, event)

    def on_mouse_move(self, event: events.MouseMove) -> None:
        if self._dragging and event.button == 1:
            self._press(self._dragging, event)

    def on_mouse_up(self) -> None:
        self._dragging = None

    def on_mouse_scroll_down(self) -> None:
        self._scrolled("j")

    def on_mouse_scroll_up(self) -> None:
        self._scrolled("k")

    def _press(self, spot: Hotspot, event: events.MouseEvent) -> None:
        x, y, width, height = spot.area
        spot.press(clamp(event.x - x, 0, width - 1), clamp(event.y - y, 0, height - 1))
        self._changed()
