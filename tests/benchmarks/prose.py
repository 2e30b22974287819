"""The recipes for prose, start to end."""

import subprocess
import time

from microgpt_tui.settings.settings import PROSE_PRESETS
from tests.support import COMMAND


def rows(arguments):
    yield "preset", "held-out loss", "whole command"
    for preset in PROSE_PRESETS:
        words = [*COMMAND, "train", "--prose", "--data", str(arguments.prose), "--preset", preset]
        began = time.perf_counter()
        said = subprocess.run(words, capture_output=True, text=True, check=True).stderr
        yield f"`{preset}`", said.split()[-1], f"{time.perf_counter() - began:.1f} s"
