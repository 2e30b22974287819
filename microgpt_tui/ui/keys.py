"""The views in order, and the keys that work in all of them."""

import unicodedata
from collections.abc import Sequence

from ..training import pace
from .controls import TEMPERATURE_STEP, Controls
from .scene import Scene
from .views.data import DATA
from .views.graph import GRAPH
from .views.history import HISTORY
from .views.live import LIVE
from .views.prompt import PROMPT
from .views.view import Action, Effect, View, action, stepping
from .views.weights import WEIGHTS

VIEWS = {view.name.lower(): view for view in (LIVE, DATA, HISTORY, PROMPT, WEIGHTS, GRAPH)}
LONGEST_TYPED = 200


def view_of(controls: Controls) -> View:
    return VIEWS[controls.view]


def show_view(controls: Controls, name: str) -> None:
    controls.view = name
    controls.zoom = 0
    controls.typing = ""
    controls.help_line = None


def _turn_view(step: int) -> Effect:
    names = list(VIEWS)
    return lambda scene: show_view(scene.controls, names[(names.index(scene.controls.view) + step) % len(names)])


def zoom(controls: Controls, number: int) -> None:
    if number <= len(view_of(controls).panes):
        controls.zoom = 0 if controls.zoom == number else number


def _zoom(number: int) -> tuple[str, Effect]:
    return f"zoom pane {number}, and back", lambda scene: zoom(scene.controls, number)


def _warm(steps: int) -> Effect:
    return lambda scene: scene.controls.set_temperature(scene.controls.temperature + steps * TEMPERATURE_STEP)


def _move(steps: int, far: bool = False) -> Effect:
    return lambda scene: scene.worker.move(steps * (max(10, scene.snapshot.schedule.steps // 20) if far else 1))


def _type_step(scene: Scene) -> None:
    scene.controls.typing = "typed_step"
    scene.controls.typed_step = ""


def _switch(scene: Scene) -> str | None:
    if not {*scene.status.runs} - {scene.run}:
        return "There is only this run. f forks it, and n starts another."
    scene.controls.comparing = True
    scene.worker.switch()
    return None


PLAY = action("space", "pause", "pause, or go on", lambda scene: scene.worker.toggle())
STEP = Action("←→", "step", {"left": ("one step back", _move(-1)), "right": ("one step on", _move(1))})
TEMPERATURE = Action("+-", "temperature", {"+ =": ("hotter samples", _warm(1)), "- _": ("cooler samples", _warm(-1))})
ZOOM = Action("1-5", "zoom", {str(number): _zoom(number) for number in range(1, 6)})
NEXT_VIEW = Action(
    "tab", "views", {"tab": ("next view", _turn_view(1)), "shift+tab": ("previous view", _turn_view(-1))}
)
SWITCH = action("c", "other run", "switch to the next run, at the same step", _switch)
HELP = action("?", "help", "this help", "help")
QUIT = action("q", "quit", "save and quit (also ctrl+c)", "ask_to_quit")
EVERYWHERE = (
    PLAY,
    STEP,
    Action("shift+←→", "", {"shift+left": ("far back", _move(-1, True)), "shift+right": ("far on", _move(1, True))}),
    action("home", "", "go to the start", lambda scene: scene.worker.seek(0)),
    action("end", "", "go to the newest step", lambda scene: scene.worker.seek_newest()),
    action("g", "go to", "type a step to go to", _type_step),
    Action("< >", "pace", {
        "<": ("slower", lambda scene: scene.worker.change_pace(pace.slower)),
        ">": ("faster", lambda scene: scene.worker.change_pace(pace.faster)),
    }),
    TEMPERATURE,
    action("r", "", "new random draws for the samples", stepping("redraws", 1)),
    ZOOM,
    NEXT_VIEW,
    action("n", "new", "start a new run", "form('new')"),
    action("f", "fork", "fork the run at this step", "form('fork')"),
    SWITCH,
    action("s", "save", "save a checkpoint of this step", "save"),
    action("e", "export", "export the figures and the screen", "export"),
    action("T", "", "light theme, or dark", "other_theme"),
    action("ctrl+p", "", "search all actions", "command_palette"),
    action("ctrl+l", "", "draw the screen again", "repaint"),
    action("ctrl+z", "", "suspend; fg brings it back", "suspend_process"),
    HELP,
    QUIT,
)  # fmt: skip


def actions(controls: Controls) -> Sequence[Action]:
    return [*view_of(controls).actions, *EVERYWHERE]


def effect_of(controls: Controls, key: str) -> Effect | str | None:
    return next(filter(None, (candidate.effect_of(key) for candidate in actions(controls))), None)


def type_text(controls: Controls, text: str) -> None:
    if controls.typing == "typed_step":
        text = "".join(char for char in text if char in "0123456789")
    typed = unicodedata.normalize("NFC", getattr(controls, controls.typing) + text)
    setattr(controls, controls.typing, typed[: 9 if controls.typing == "typed_step" else LONGEST_TYPED])


def edit(scene: Scene, key: str, character: str | None) -> bool:
    """A key while typing. Returns whether it was used."""
    controls = scene.controls
    field = scene.controls.typing
    if key in ("enter", "escape"):
        controls.typing = ""
        if field == "typed_step" and key == "enter" and controls.typed_step:
            scene.worker.seek(int(controls.typed_step))
        elif field == "word" and key == "escape" and not controls.word:
            controls.word = None
    elif key in ("backspace", "ctrl+u"):
        setattr(controls, field, getattr(controls, field)[:-1] if key == "backspace" else "")
    elif character and character.isprintable():
        type_text(controls, character)
    else:
        return False
    return True
