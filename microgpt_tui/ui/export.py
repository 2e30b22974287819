"""Write what is on the screen, and the figures for its step, into a new folder."""

import io
from pathlib import Path

from rich.console import CONSOLE_SVG_FORMAT, Console  # type: ignore[attr-defined]
from rich.segment import Segment, Segments

from .. import files
from ..charts.canvas import Canvas
from ..probes.story import story
from .scene import Scene


def export(scene: Scene, canvas: Canvas, parent: Path) -> Path:
    from ..figures.writing import write_figures  # here, because matplotlib is slow to import

    folder = files.claim(parent / f"microgpt-step-{scene.snapshot.step}", folder=True)
    files.write_whole(folder / "screen.svg", screen_svg(canvas).encode())
    told = story(scene.snapshot, scene.word, scene.controls.temperature, scene.controls.redraws)
    write_figures(told, folder, "svg", scene.absolute)
    return folder


def screen_svg(canvas: Canvas) -> str:
    console = Console(file=io.StringIO(), width=canvas.width, record=True, color_system="256", force_terminal=True)
    console.print(
        Segments([s for y in range(canvas.height) for s in (*canvas.segments(y), Segment.line())]), crop=False
    )
    start = CONSOLE_SVG_FORMAT.index("@font-face")
    end = CONSOLE_SVG_FORMAT.index(".{unique_id}-matrix")
    without_web_fonts = CONSOLE_SVG_FORMAT[:start] + CONSOLE_SVG_FORMAT[end:]
    return console.export_svg(title="microgpt-tui", code_format=without_web_fonts)
