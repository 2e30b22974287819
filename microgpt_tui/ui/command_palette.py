"""Every action of the current view, for Textual's command palette."""

import functools
from collections.abc import Callable, Iterator

from textual.app import SystemCommand

from . import keys
from .controls import Controls


def commands(
    controls: Controls, press: Callable[[str], object], changed: Callable[[], object]
) -> Iterator[SystemCommand]:
    def show(name: str) -> None:
        keys.show_view(controls, name)
        changed()

    for name, view in keys.VIEWS.items():
        yield SystemCommand(f"View: {view.name}", view.about or "The four panes.", functools.partial(show, name))
    for action in keys.actions(controls):
        for names, (about, _) in action.effects.items():
            key = names.split()[0]
            yield SystemCommand(about[0].upper() + about[1:], f"key: {key}", functools.partial(press, key))
