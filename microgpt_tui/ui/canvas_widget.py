"""The widget that shows a canvas, and passes the mouse on to what was drawn on it."""

from collections.abc import Callable

from textual import events
from textual.geometry import Region
from textual.strip import Strip
from textual.widget import Widget

from ..charts.canvas import Canvas, Hotspot, clamp
from .terminal.widths import share_with_rich

LEFT_BUTTON = 1


class CanvasWidget(Widget):
    DEFAULT_CSS = "CanvasWidget { width: 100%; height: 100%; }"
    ALLOW_SELECT = False

    def __init__(
        self, on_resize: Callable[[], object], on_click: Callable[[object], object], on_wheel: Callable[[str], object]
    ) -> None:
        """Set up the widget.

        `on_click` gets a function that gives the hotspot's action. `on_wheel` gets the key that the wheel stands for.
        """
        super().__init__()
        share_with_rich()
        self.canvas: Canvas | None = None
        self._resized = on_resize
        self._clicked = on_click
        self._scrolled = on_wheel
        self._dragging: Hotspot | None = None

    def show(self, canvas: Canvas) -> None:
        """Show a canvas, and redraw only the rows that differ from the last."""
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
        self._resized()

    def on_mouse_down(self, event: events.MouseDown) -> None:
        if self.canvas is None or event.button != LEFT_BUTTON:
            return
        under_pointer = [spot for spot in self.canvas.hotspots if spot.area.holds(event.x, event.y)]
        if under_pointer:
            topmost = under_pointer[-1]
            self._dragging = topmost if topmost.drags else None
            self._press(topmost, event)

    def on_mouse_move(self, event: events.MouseMove) -> None:
        if self._dragging and event.button == LEFT_BUTTON:
            self._press(self._dragging, event)

    def on_mouse_up(self) -> None:
        self._dragging = None

    def on_mouse_scroll_down(self) -> None:
        self._scrolled("j")

    def on_mouse_scroll_up(self) -> None:
        self._scrolled("k")

    def _press(self, spot: Hotspot, event: events.MouseEvent) -> None:
        x = clamp(event.x - spot.area.x, 0, spot.area.width - 1)
        y = clamp(event.y - spot.area.y, 0, spot.area.height - 1)
        self._clicked(lambda _: spot.press(x, y))
