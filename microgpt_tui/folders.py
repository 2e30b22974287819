"""Where the program keeps things for its user."""

from pathlib import Path

import platformdirs

NAME = "microgpt-tui"


def cache() -> Path:
    return platformdirs.user_cache_path(NAME)


def state() -> Path:
    return platformdirs.user_state_path(NAME)
