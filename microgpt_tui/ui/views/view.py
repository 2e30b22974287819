"""What every view is, and what a key does."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from ...charts.canvas import Canvas, Rect
from ..panes.pane import Pane
from ..scene import Scene

Effect = Callable[[Scene], object]  # if it returns text, that is shown as a message
Layout = dict[Pane, Rect]


@dataclass(frozen=True)
class Action:
    """One line of the help. The footer and the command palette are made from these too."""

    keys: str  # as people read them
    brief: str  # for the footer; without it, the action is only in the help and the palette
    effects: Mapping[str, tuple[str, Effect | str]]  # "key other-key" -> what it does, and how: or an app's action

    def effect_of(self, key: str) -> Effect | str | None:
        return next((effect for keys, (_, effect) in self.effects.items() if key in keys.split()), None)


def action(key: str, brief: str, about: str, effect: Effect | str) -> Action:
    return Action(key.split()[0], brief, {key: (about, effect)})


def setting(name: str, new: Callable[[Scene], object]) -> Effect:
    """Sets one of the controls."""
    return lambda scene: setattr(scene.controls, name, new(scene))


def stepping(name: str, by: int) -> Effect:
    return setting(name, lambda scene: getattr(scene.controls, name) + by)


def cycling(name: str, values: Sequence[object]) -> Effect:
    def following(scene: Scene) -> object:
        now = getattr(scene.controls, name)
        return values[(values.index(now) + 1) % len(values)] if now in values else values[0]

    return setting(name, following)


@dataclass(frozen=True, eq=False)
class View:
    name: str
    about: str  # the line that says what you are looking at
    panes: Sequence[Pane]
    layout: Callable[[Rect, Scene], Layout]  # panes that it leaves out are a number key away
    actions: Sequence[Action]
    header: Callable[[Canvas, Scene], None] | None = None  # one more line, above the panes
