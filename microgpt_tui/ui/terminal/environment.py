"""The environment variables that Textual reads. Nothing here imports it."""

import os
import sys


def prepare_environment() -> None:
    """Call this before Textual is imported."""
    if sys.platform == "win32":
        # There the driver always turns the Kitty keyboard protocol on, and this would only turn its parser off.
        os.environ.pop("TEXTUAL_DISABLE_KITTY_KEY", None)
    else:
        # There the driver asks for every key, which takes them from an input method.
        os.environ.setdefault("TEXTUAL_DISABLE_KITTY_KEY", "1")
    os.environ.setdefault("TEXTUAL_FPS", "500")  # how soon a change is drawn; --fps sets how often there is one
    for name in ("COLUMNS", "LINES"):  # they would override the terminal's size, also after a resize
        os.environ.pop(name, None)
