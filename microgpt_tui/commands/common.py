"""What the commands share."""

import os
import shlex
from argparse import Namespace
from pathlib import Path

from ..model.recording import Recording
from ..training import saves
from ..training.plan import Plan
from ..training.saves import Saved
from .printing import note


def plan_for(arguments: Namespace) -> Plan:
    if "resume" not in arguments:
        return Plan.new(arguments.choices)
    return Plan.resume(Path(arguments.resume) if arguments.resume else saves.newest(), arguments.choices)


def how_to_resume(command: str, saved: Saved, purpose: str = "go on") -> str:
    line = f"saved at step {saved.step:,}; {purpose} with: {command} --resume {quoted(str(saved.path), os.name)}"
    if saved.model_file:
        line += f" --model {quoted(saved.model_file, os.name)}"
    if saved.needs_data:
        line += " --data THE_SAME_DATA"
    return line


def quoted(argument: str, os_name: str) -> str:
    """For the user's shell. cmd.exe would keep single quotes; it and PowerShell both take double ones."""
    return f'"{argument}"' if os_name == "nt" else shlex.quote(argument)


def note_printed(recording: Recording) -> None:
    """What a user's model printed goes to stderr, so that stdout stays as it is."""
    for line in recording.printed.splitlines():
        note(f"{recording.model.name} printed: {line}")


def note_reading(plan: Plan) -> None:
    for line in plan.notes:
        note(line)
