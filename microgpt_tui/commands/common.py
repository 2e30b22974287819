"""What the commands share."""

import os
import shlex
from argparse import Namespace

from ..errors import UserError
from ..experiments.no_effect import notes_on_model
from ..model.model import find_model
from ..model.recording.recording import Recording
from ..model.variants import ORIGINAL
from ..plan import Plan
from ..settings.parsers import SomeTexts
from ..settings.settings import OPTIONS, Choices, flag
from ..storage import holders, saved_runs, saves
from ..storage.feed import Activity
from ..storage.saves import Saved
from ..training.run import Run
from .printing import note


def plan_for(arguments: Namespace) -> Plan:
    plan = _resumed(arguments) if "resume" in arguments else _new(arguments)
    plan.check_chosen(arguments.choices)
    return plan


def _new(arguments: Namespace) -> Plan:
    if not arguments.script_arguments:
        return Plan.new(arguments.choices)
    model = find_model(arguments.choices.get("model", ORIGINAL), arguments.script_arguments)
    if not model.is_script:
        raise UserError("words after -- are for a script that is given with --model")
    return Plan.new(arguments.choices, model=model)


def _resumed(arguments: Namespace) -> Plan:
    path = saved_runs.find(arguments.resume) if arguments.resume else saves.newest()
    live = saved_runs.being_trained_as(path)
    if live and holders.activity_of(live) is Activity.TRAINING:
        name = saves.short_id(live)
        raise UserError(
            f"that run is training now{saved_runs.where(live)}: see it with microgpt-tui watch {name}, "
            f"or end it with microgpt-tui runs stop {name}"
        )
    return Plan.resume(path, arguments.choices, arguments.script_arguments)


def how_to_resume(command: str, saved: Saved, purpose: str = "go on") -> str:
    line = f"saved at step {saved.step:,}; {purpose} with: {command} --resume {quoted(str(saved.path), os.name)}"
    if saved.model_file:
        line += f" --model {quoted(saved.model_file, os.name)}"
    if saved.needs_data:
        line += " --data THE_SAME_DATA"
    return line


def quoted(argument: str, os_name: str) -> str:
    """Quote an argument for the user's shell.

    cmd.exe would keep single quotes; it and PowerShell both take double ones.
    """
    return f'"{argument}"' if os_name == "nt" else shlex.quote(argument)


def flags_of(choices: Choices) -> list[str]:
    """Write the choices as the flags that a user would type."""
    words = []
    for name, given in choices.items():
        if given is True:
            words.append(flag(name))
        elif given is not None and given is not False:
            for value in given if isinstance(OPTIONS[name].parser, SomeTexts) else [given]:
                joint = "=" if str(value).startswith("-") else " "
                words.append(flag(name) + joint + quoted(str(value), os.name))
    return words


def note_printed(recording: Recording) -> None:
    """Repeat on stderr what a user's model printed, so that stdout stays as it is."""
    for line in recording.printed.splitlines():
        note(f"{recording.model.name} printed: {line}")


def note_model(run: Run) -> None:
    """Tell on stderr what a run's model printed, and what in it has no effect."""
    note_printed(run.setup.recording)
    for line in notes_on_model(run.setup, run.schedule):
        note(line)


def note_reading(plan: Plan) -> None:
    for line in plan.notes:
        note(line)
