"""The lookup of a key's action, which depends on what is open."""

from ..core.actions import Action, Request
from ..core.context import ViewContext
from ..core.navigation import Navigation, type_into
from ..core.shortcuts import find_binding
from ..core.text_field import NEW_LINE_KEY, TextField
from . import keymap


def action_for(context: ViewContext, key: str, character: str | None) -> Action:
    """Return a key's action.

    `key` is Textual's name for the key or, if it prints as something other than a space, that character.
    """
    navigation = context.state(Navigation)
    if navigation.overlay and (binding := find_binding([keymap.SCROLL, keymap.CLOSE], key)):
        return binding.action
    if navigation.typing and (edit := _edit(context, navigation.typing, key, character)):
        return edit
    binding = find_binding(keymap.shortcuts(context.states), key)
    if binding is None:
        return None
    if find_binding(keymap.OPENERS.values(), key) or isinstance(binding.action, Request):
        return binding.action
    return keymap.close_overlay, binding.action


def _edit(context: ViewContext, field: TextField, key: str, character: str | None) -> Action:
    """Return what a key does in a text field, or None if it has no meaning there."""
    if key == "enter":
        return type_into(None), field.on_enter
    if key == "escape":
        return type_into(None), field.on_escape
    if key == "backspace":
        return field.write(context, field.read(context)[:-1])
    if key == "ctrl+u":
        return field.write(context, "")
    if key == NEW_LINE_KEY and field.takes_lines:
        return field.append(context, "\n")
    if character and character.isprintable():
        return field.append(context, character)
    return None
