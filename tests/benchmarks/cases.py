"""The runs that every command and key is timed on."""

import random
from pathlib import Path


def written(name, lines, symbols, shortest, longest):
    if not Path(name).exists():
        rng = random.Random(0)
        letters = [chr((0x4E00 if symbols > 26 else 97) + i) for i in range(symbols)]
        texts = ("".join(rng.choices(letters, k=rng.randint(shortest, longest))) for _ in range(lines))
        Path(name).write_text("\n".join(texts), encoding="utf-8")
    return ["--data", name]


CASES = {
    "default": lambda: [],
    "medium": lambda: ["--preset", "medium"],
    "a task, two runs": lambda: ["--data", "addition"],
    "prose": lambda: ["--data", "shakespeare"],
    "context 128": lambda: written("long.txt", 5000, 26, 60, 127),
    "6,000 symbols": lambda: written("symbols.txt", 5000, 6000, 10, 63),
    "1M lines": lambda: written("lines.txt", 10**6, 26, 3, 11),
    "1M steps": lambda: ["--steps", 10**6],
}
