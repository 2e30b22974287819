"""What the commands share."""

import os
import shlex
import sys
from argparse import Namespace
from pathlib import Path

from .. import glyphs
from ..training import saves
from ..training.plan import Plan
from ..training.saves import Saved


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
    print(glyphs.escape_controls(message), file=sys.stderr)


def how_to_resume(command: str, saved: Saved, purpose: str = "go on") -> str:
    line = f"saved at step {saved.step:,}; {purpose} with: {command} --resume {quoted(str(saved.path), os.name)}"
    return f"{line} --data THE_SAME_DATA" if saved.needs_data else line


def quoted(argument: str, os_name: str) -> str:
    """For the user's shell. cmd.exe would keep single quotes; it and PowerShell both take double ones."""
    return f'"{argument}"' if os_name == "nt" else shlex.quote(argument)
