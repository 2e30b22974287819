"""Timings, as Markdown tables. docs/performance.md explains the method."""

import argparse
import contextlib
import os
import tempfile
from pathlib import Path

from . import commands, engine, experiments, keys, limits, long_runs, prose, reload, screen
from .cases import CASES

# A child counts its parent's memory, so the parts that measure it come first.
PARTS = {
    "commands": commands,
    "limits": limits,
    "screen": screen,
    "keys": keys,
    "reload": reload,
    "experiments": experiments,
    "prose": prose,
    "engine": engine,
    "long-runs": long_runs,
}

parser = argparse.ArgumentParser(prog="python -m tests.benchmarks", description=__doc__)
parser.add_argument("parts", nargs="*", metavar="PART", help=f"{', '.join(PARTS)} (all)")
parser.add_argument("--cases", nargs="+", choices=CASES, default=list(CASES))
parser.add_argument("--data", type=lambda path: Path(path).resolve(), help="a list, for the engine's timings (names)")
parser.add_argument("--prose", type=lambda path: Path(path).resolve(), help="a text (shakespeare)")
parser.add_argument(
    "--peer", help="a shell command with {layers} {width} {heads} {batch} {steps} that prints its µs a step on the list"
)
parser.add_argument("--prose-peer", help="one that prints its µs a step of nanoGPT's shape")
parser.add_argument("--sample-peer", help="one that prints its µs a sampled character")
arguments = parser.parse_args()
arguments.data = arguments.data or "names"
arguments.prose = arguments.prose or "shakespeare"

with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
    os.environ["XDG_STATE_HOME"] = folder
    commands.timed("train", "--steps", 1)  # compiles
    for part in arguments.parts or PARTS:
        print(f"\n## {part}\n")
        for number, row in enumerate(PARTS[part].rows(arguments)):
            print(
                "| " + " | ".join(map(str, row)) + " |" + ("\n" + "|---" * len(row) + "|") * (number == 0), flush=True
            )
