"""Numbers large enough for the back row."""

from rich.style import Style

from .canvas import Canvas

# Five rows of three dots, each row an octal digit.
FONT = dict(zip("0123456789.%", "75557 26227 71747 71717 55711 74717 74757 71111 75757 75717 00004 51245".split()))  # noqa: SIM905


def large(canvas: Canvas, x: int, y: int, number: str, style: Style, scale: int = 1) -> int:
    """Takes `height(scale)` rows. Returns the column after it."""
    rows = [
        "0".join(f"{int(FONT.get(char, '00700')[row]):03b}"[: 1 if char == "." else 3] for char in number)
        for row in range(5)
    ]
    dots = ["".join(dot * scale for dot in row) for row in rows for _ in range(scale)]
    for line, (upper, lower) in enumerate(zip(dots[::2], [*dots[1::2], "0" * len(dots[0])])):
        canvas.put(x, y + line, "".join(" ▄▀█"[int(a + b, 2)] for a, b in zip(upper, lower)), style)
    return x + len(dots[0])


def height(scale: int) -> int:
    return (5 * scale + 1) // 2


def scale_for(canvas: Canvas) -> int:
    return 2 if canvas.height >= 26 and canvas.width >= 110 else 1
