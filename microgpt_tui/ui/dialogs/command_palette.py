"""Every key of the current view, for Textual's command palette."""

import functools
from collections.abc import Callable, Iterator

from textual.app import SystemCommand

from ...screen.core.actions import Action
from ...screen.core.navigation import show_view
from ...screen.core.state import States
from ...screen.frame import keymap
from ...screen.views import VIEWS

CSS = """
CommandPalette { background: transparent; }
CommandPalette SearchIcon { display: none; }
CommandPalette > Vertical { width: 76; max-width: 100%; margin-top: 1; }
CommandPalette #--input { border: round $primary; background: $surface; }
CommandPalette CommandList { border: round $primary; border-top: none; background: $surface; }
CommandList > .option-list--option-highlighted { text-style: reverse; background: $surface; color: $primary; }
"""


def commands(
    states: States, press: Callable[[str], object], dispatch: Callable[[Action], object]
) -> Iterator[SystemCommand]:
    for name, view in VIEWS.items():
        about = view.about or "The four panes."
        yield SystemCommand(f"View: {view.name}", about, functools.partial(dispatch, show_view(name)))
    for shortcut in keymap.shortcuts(states):
        for binding in shortcut.bindings:
            title = binding.about[0].upper() + binding.about[1:]
            yield SystemCommand(title, f"key: {binding.key}", functools.partial(press, binding.key))
