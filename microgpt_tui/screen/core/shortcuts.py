"""The shortcuts, from which the keys, the help, the footer and the command palette are all made."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import NamedTuple

from .actions import Action
from .context import ViewContext


class Binding(NamedTuple):
    keys: str  # Textual's names, parted by spaces; the first is the main one
    about: str
    action: Action

    @property
    def key(self) -> str:
        return self.keys.split()[0]


class Hint(NamedTuple):
    """An entry of the footer."""

    label: str
    text: str


@dataclass(frozen=True, eq=False)
class Shortcut:
    """One line of the help."""

    label: str  # the keys, as people read them
    bindings: tuple[Binding, ...]
    brief: str = ""  # the footer's words; without them, the shortcut is only in the help and the palette
    zoomed_brief: str = ""  # the footer's words while a pane that lists this shortcut is zoomed
    summary: str = ""  # the help's words, in place of the bindings' own
    live_hint: Callable[[ViewContext], Hint | None] | None = None  # a footer entry that changes

    @property
    def about(self) -> str:
        return self.summary or "; ".join(binding.about for binding in self.bindings)

    def hint(self, context: ViewContext) -> Hint | None:
        if self.live_hint:
            return self.live_hint(context)
        return Hint(self.label, self.brief) if self.brief else None


def shortcut(keys: str, about: str, action: Action, brief: str = "", zoomed_brief: str = "") -> Shortcut:
    """Make a shortcut that has a single binding."""
    binding = Binding(keys, about, action)
    return Shortcut(binding.key, (binding,), brief, zoomed_brief)


def pair(label: str, first: Binding, second: Binding, brief: str = "") -> Shortcut:
    return Shortcut(label, (first, second), brief)


def find_binding(shortcuts: Iterable[Shortcut], key: str) -> Binding | None:
    bindings = (binding for each in shortcuts for binding in each.bindings)
    return next((binding for binding in bindings if key in binding.keys.split()), None)
