"""Commands and flags. Nothing heavy is imported until a command needs it."""

import argparse
import gc
import importlib
import io
import os
import sys
from collections.abc import Callable
from typing import Any, NoReturn

from . import glyphs
from .errors import UserError
from .training import pace
from .training.options import OPTIONS, Option, flag


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise UserError(f"{message} (see {self.prog} --help)")


class Version(argparse.Action):
    def __call__(self, *_: Any) -> NoReturn:
        from importlib.metadata import version

        print("microgpt-tui", version("microgpt-tui"))
        sys.exit()


def _checked(option: Option) -> Callable[[str], Any]:
    def parse(text: str) -> Any:
        try:
            return option.parse(text)
        except ValueError as error:
            raise argparse.ArgumentTypeError(f"{error}, not {text!r}") from None

    return parse


def _number(kind: type, low: float, high: float) -> Callable[[str], Any]:
    return _checked(Option(kind, "", low, high))


def _pace(text: str) -> float:
    return pace.UNLIMITED if text == "max" else float(_number(float, 0.01, 10**9)(text))


def _add_options(parser: Any, *names: str, **about: str) -> None:
    for name in names:
        metavar = {int: "N", float: "X", str: name.upper()}[OPTIONS[name].kind]
        parser.add_argument(
            flag(name), type=_checked(OPTIONS[name]), metavar=metavar, default=argparse.SUPPRESS,
            help=about.get(name, OPTIONS[name].about),
        )  # fmt: skip


def _add_training(parser: Parser) -> None:
    group = parser.add_argument_group("training (defaults in brackets)")
    _add_options(group, *OPTIONS)
    group.add_argument(
        "--resume", nargs="?", const="", default=argparse.SUPPRESS, metavar="FILE",
        help="go on from a checkpoint, or from the run that was saved last",
    )  # fmt: skip


def build_parser() -> Parser:
    parser = Parser(
        prog="microgpt-tui", usage="%(prog)s [COMMAND] [flags]", allow_abbrev=False,
        description="Watch a small GPT learn. Without a command, opens the dashboard.",
    )  # fmt: skip
    parser.add_argument("--version", action=Version, nargs=0, help="show the version and exit")
    commands = parser.add_subparsers(dest="command", title="commands", metavar="COMMAND", prog="microgpt-tui")

    def command(name: str, about: str) -> Parser:
        return commands.add_parser(name, help=about, description=about, allow_abbrev=False)

    add = parser.add_argument_group("dashboard").add_argument
    add("--pace", type=_pace, default=pace.AUTOMATIC, metavar="N|max", help="steps a second (a run takes about 30 s)")
    add("--paused", action="store_true", help="wait before the first step")
    add("--fps", type=_number(float, 0.1, 60), default=12.0, metavar="N", help="frames a second while playing (12)")
    add("--theme", choices=["dark", "light"], default="dark", help="light suits a projector (dark)")
    add("--ascii", action="store_true", help="draw without braille, blocks or box lines")
    add("--tour", nargs="?", const="", metavar="FILE", help="give the built-in talk, or your own, from a clicker")
    add("--arrow-clicker", action="store_true", help="in a tour, the arrow keys change the stop")
    _add_training(parser)

    train = command("train", "train without the dashboard, and print what the original prints")
    train.add_argument("--save", metavar="FILE", help="write a checkpoint at the end, or when interrupted")
    train.add_argument("--log", metavar="FILE", help="write every step as JSON Lines")
    _add_training(train)

    sample = command("sample", "print samples from a checkpoint, one a line")
    sample.add_argument("file", metavar="FILE")
    sample.add_argument("--count", type=_number(int, 0, 10**12), default=20, metavar="N", help="how many (20)")
    sample.add_argument("--top-k", type=_number(int, 0, 10**9), default=0, metavar="N", help="keep the N likeliest")
    sample.add_argument(
        "--top-p", type=_number(float, 0, 1), default=1.0, metavar="X", help="keep this much probability"
    )
    sample.add_argument("--prefix", default="", metavar="TEXT", help="start every sample with this")
    sample.add_argument("--new-only", action="store_true", help="leave out repeats, and samples that are in the data")
    _add_options(
        sample, "temperature", "seed", "data", "encoding", temperature="0 is greedy (the run's)",
        seed="for the draws (the run's)", data="where the data is now, for --new-only",
    )  # fmt: skip

    figures = command("figures", "train, and write the story of the run as five figures")
    figures.add_argument("folder", metavar="DIR")
    figures.add_argument("--format", choices=["svg", "png", "pdf"], default="svg", help="(svg)")
    figures.add_argument("--word", help="the word whose attention is shown (an early one from the data)")
    _add_training(figures)

    command("datasets", "list the built-in data")
    command("tour", "print the built-in tour, to start your own from")
    return parser


def main() -> NoReturn:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # its idle threads would spin on the training thread's core
    gc.set_threshold(1_000_000)  # starting makes many objects and no garbage
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding=None if sys.stdout.isatty() else "utf-8", errors="backslashreplace")
    try:
        arguments = build_parser().parse_args()
        if arguments.command not in (None, *sys.argv[1:2]):
            raise UserError(f"flags such as {sys.argv[1]} go after the command, {arguments.command}")
        arguments.choices = {name: value for name, value in vars(arguments).items() if name in OPTIONS}
        module = importlib.import_module(f".commands.{arguments.command or 'dashboard'}", __package__)
        status = module.main(arguments)
        sys.stdout.flush()
    except KeyboardInterrupt:
        status = 130
    except BrokenPipeError:  # the reader, such as `head`, has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        status = 0
    except (UserError, OSError) as error:
        print(f"microgpt-tui: {glyphs.harmless(str(error))}", file=sys.stderr)
        status = 1
    gc.freeze()  # or the interpreter would search it all once more on the way out
    sys.exit(status)
