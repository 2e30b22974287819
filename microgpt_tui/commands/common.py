"""What the commands share."""

import shlex
import signal
import sys
from argparse import Namespace
from pathlib import Path

from .. import glyphs
from ..training import saves
from ..training.plan import Plan

STOP_SIGNALS = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]


def plan_for(arguments: Namespace) -> Plan:
    if "resume" not in arguments:
        return Plan.new(arguments.choices)
    return Plan.resume(Path(arguments.resume) if arguments.resume else saves.newest(), arguments.choices)


def printable(texts: list[str]) -> str:
    """One a line. A pipe may end at a terminal too, so all it is spared is the stand-in for a tab."""
    kept = "\n" if sys.stdout.isatty() else "\n\t"
    joined = "\n".join([*texts, ""])
    if joined.replace("\n", "").isprintable():
        return joined
    return joined.translate({code: picture for code, picture in glyphs.CONTROLS.items() if chr(code) not in kept})


def note(message: str) -> None:
    print(glyphs.harmless(message), file=sys.stderr)


def how_to_resume(command: str, path: Path, step: int) -> str:
    return f"saved at step {step:,}; go on with: {command} --resume {shlex.quote(str(path))}"
