"""The `microgpt-tui tour` command."""

import os
from argparse import Namespace
from pathlib import Path

from .. import files, urls
from ..errors import UserError
from ..model.model import find_model
from ..screen.tour import script
from ..screen.tour.stop import Stop
from .common import flags_of, quoted
from .printing import note


def main(arguments: Namespace) -> int:
    if arguments.html is None and arguments.file is None:
        print(script.BUILT_IN.read_text(encoding="utf-8"), end="")
        return 0
    stops = read_tour(arguments.file, arguments.choices.get("model"))
    if arguments.html is None:
        note(f"{arguments.file} is in order: {len(stops)} stops")
        return 0
    from ..screen import handout  # It loads after the checks, so that a mistake is answered at once.

    path = Path(arguments.html)
    files.check_writable(path)
    if path.exists() and path.stat().st_size:
        with path.open("rb") as file:
            if handout.SIGNATURE not in file.read(1000):
                raise UserError(f"--html would replace {path}, which is not a handout; choose another name")
    page = handout.handout(stops, arguments.theme, lambda index: _commands(arguments, stops[index], index + 1))
    files.write_whole(path, page.encode(errors="replace"))
    note(f"wrote {len(stops)} stops to {path}")
    return 0


def read_tour(file: str | None, model: str | None) -> list[Stop]:
    return script.read(Path(file) if file else script.BUILT_IN, find_model(model) if model else None)


def _commands(arguments: Namespace, stop: Stop, number: int) -> list[str]:
    """Return the commands that open a stop, for the handout.

    The page is for others, so they hold no folders of this machine, and no URL's secrets.
    """
    words = ["microgpt-tui --tour"]
    if arguments.file:
        words.append(quoted(Path(arguments.file).name, os.name))
    if model := arguments.choices.get("model"):
        words += flags_of({"model": Path(model).name})
    commands = [" ".join([*words, f"--stop {number}"])]
    if stop.run.flags is not None and not stop.text:
        public = stop.run.flags.copy()
        if "data" in public:
            public["data"] = [_public(source) for source in public["data"]]
        if "parent" in public:
            public["parent"] = _public(public["parent"])
        if not stop.plan.model.is_original:
            public["model"] = stop.plan.model.name
        commands.append(" ".join(["microgpt-tui", *flags_of(public), " # its run alone"]))
    return commands


def _public(source: str) -> str:
    return Path(source).name if Path(source).expanduser().is_absolute() else urls.public(source)
