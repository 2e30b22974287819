"""The first step on the largest texts and models, and on a long context."""

import random
from pathlib import Path

from .commands import measured

MEGABYTES = 96
BLOCK = 1_000_000  # characters


def large_text():
    """Written a block at a time, since a child counts its parent's memory."""
    rng = random.Random(0)
    path = Path("large.txt")
    with path.open("w", encoding="utf-8") as file:
        for _ in range(MEGABYTES):
            file.write("".join(rng.choices("abcdefghijklmnopqrstuvwx\n\n\n", k=BLOCK)))
    return path


def rows(_):
    yield "`train --steps 1` on", "measured"
    path = large_text()
    yield f"{MEGABYTES} MB of prose", measured("train", "--steps", 1, "--prose", "--data", path)
    yield f"{MEGABYTES} MB of short lines", measured("train", "--steps", 1, "--data", path)
    yield "9.5 million weights", measured("train", "--steps", 1, "--n-layer", 3, "--n-embd", 512)
    yield (
        "`medium` on prose, with a context of 256",
        measured("train", "--steps", 1, "--data", "shakespeare", "--preset", "medium", "--block-size", 256),
    )
