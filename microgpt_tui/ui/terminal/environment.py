"""The environment variables that Textual reads. Nothing here imports it."""

import os
import sys


def prepare_environment() -> None:
    """Set the variables that Textual reads. Call this before Textual is imported."""
    if sys.platform == "win32":
        # On Windows the driver always turns the Kitty keyboard protocol on, and this would only turn its parser off.
        os.environ.pop("TEXTUAL_DISABLE_KITTY_KEY", None)
    else:
        # Elsewhere the driver asks for every key, which takes them from an input method.
        os.environ.setdefault("TEXTUAL_DISABLE_KITTY_KEY", "1")
    # This sets how soon a change is drawn, while --fps sets how often there is one.
    os.environ.setdefault("TEXTUAL_FPS", "500")
    for name in ("COLUMNS", "LINES"):  # They would override the terminal's size, also after a resize.
        os.environ.pop(name, None)
