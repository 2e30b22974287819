"""Commands and flags. Nothing heavy is imported until a command needs it."""

import argparse
import gc
import importlib
import os
import sys
from collections.abc import Callable
from typing import Any, NoReturn

from . import urls
from .commands import streams
from .errors import UserError
from .settings import parsers
from .settings.parsers import Number, WholeNumber
from .settings.settings import DEFAULT_SEEDS, OPTIONS, SHARED_BY_COMPARED, flag
from .worker import pace

INTERRUPTED = 130


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise UserError(f"{message} (see {self.prog} --help)")

    def print_help(self, file: Any = None) -> None:
        print(self.format_help(), end="", file=file, flush=True)  # argparse's own method hides a failed write.


class Version(argparse.Action):
    def __call__(self, *_: Any) -> NoReturn:
        from importlib.metadata import version

        print("microgpt-tui", version("microgpt-tui"), flush=True)
        sys.exit()


def _checked(parser: parsers.Parser) -> Callable[[str], Any]:
    def parse(text: str) -> Any:
        try:
            return parser.parse(text)
        except ValueError as error:
            raise argparse.ArgumentTypeError(f"{error}, not {text!r}") from None

    return parse


def _pace(text: str) -> float:
    if text == "max":
        return pace.UNLIMITED
    return float(_checked(Number(0.01, 10**9))(text))


def _path(text: str) -> str:
    """Refuse a URL as a path, since its secrets would end up in the names of files and in every line about them."""
    if urls.is_url(text) and not os.path.exists(text):  # noqa: PTH110 (Path.exists raises for a long name)
        raise argparse.ArgumentTypeError(f"must be a path, not the URL {text!r}; only --data takes a URL")
    return text


SPECIAL_DETAILS: dict[str, dict[str, Any]] = {
    "parent": {"type": lambda text: _path(_checked(OPTIONS["parent"].parser)(text)), "metavar": "CHECKPOINT"},
    "freeze": {"metavar": "PATTERN"},
}


def _add_options(parser: Any, *names: str, several: bool = False, **about: str) -> None:
    for name in names:
        option = OPTIONS[name]
        details: dict[str, Any] = {"type": _checked(option.parser), "metavar": option.parser.metavar or name.upper()}
        if isinstance(option.parser, parsers.YesOrNo) and several and name not in SHARED_BY_COMPARED:
            details |= {"nargs": "*", "action": "extend", "metavar": "yes|no"}
        elif isinstance(option.parser, parsers.YesOrNo):
            details = {"action": "store_true"}
        elif isinstance(option.parser, parsers.SomeTexts):
            details["action"] = "extend"
        elif several:
            details |= {"nargs": "+", "action": "extend"}
        details |= SPECIAL_DETAILS.get(name, {})
        parser.add_argument(
            flag(name), dest=name, default=argparse.SUPPRESS, help=about.get(name, option.help), **details
        )


def _add_training(parser: Parser) -> None:
    group = parser.add_argument_group("training (defaults in brackets)")
    _add_options(group, *OPTIONS)
    group.add_argument(
        "--resume",
        type=_path,
        nargs="?",
        const="",
        default=argparse.SUPPRESS,
        metavar="FILE",
        help="go on from a checkpoint, an id of microgpt-tui runs, or the run that was saved last",
    )


def _add_theme(add: Callable[..., object], default: str) -> None:
    add("--theme", choices=["dark", "light"], default=default, help="light suits a projector (%(default)s)")


def _add_appearance(add: Callable[..., object]) -> None:
    add(
        "--fps",
        type=_checked(Number(0.1, 60)),
        default=12.0,
        metavar="N",
        help="frames a second while playing (%(default)g)",
    )
    _add_theme(add, "dark")
    add("--ascii", action="store_true", help="draw without braille, blocks or box lines")


def _add_dashboard(parser: Parser) -> None:
    add = parser.add_argument_group("dashboard").add_argument
    add(
        "--pace",
        type=_pace,
        default=pace.AUTOMATIC,
        metavar="N|max",
        help=f"steps a second (a run takes about {pace.AUTOMATIC_SECONDS} s)",
    )
    add("--paused", action="store_true", help="wait before the first step")
    _add_appearance(add)
    add(
        "--tour",
        type=_path,
        nargs="?",
        const="",
        metavar="FILE",
        help="give the built-in talk, or your own, from a clicker",
    )
    add("--stop", type=_checked(WholeNumber(1, 10**6)), metavar="N", help="in a tour, the stop to open at")
    add("--arrow-clicker", action="store_true", help="in a tour, the arrow keys change the stop")
    _add_training(parser)


def _add_train(parser: Parser) -> None:
    add = parser.add_argument
    add("--save", type=_path, metavar="FILE", help="write a checkpoint at the end, or when interrupted")
    add("--log", type=_path, metavar="FILE", help="write every step as JSON Lines")
    add("--quiet", action="store_true", help="show no progress")
    add("--handed-over", action="store_true", help=argparse.SUPPRESS)  # The dashboard waits on this very id.
    _add_training(parser)


def _add_sample(parser: Parser) -> None:
    add = parser.add_argument
    add("file", type=_path, metavar="FILE")
    add("--count", type=_checked(WholeNumber(0, 10**12)), metavar="N", help="how many (20; of prose, 1)")
    add("--length", type=_checked(WholeNumber(0, 10**12)), metavar="N", help="characters of prose to write (500)")
    add("--top-k", type=_checked(WholeNumber(0, 10**9)), default=0, metavar="N", help="keep the N likeliest")
    add("--top-p", type=_checked(Number(0, 1)), default=1.0, metavar="X", help="keep this much probability")
    add("--prefix", default="", metavar="TEXT", help="start every sample with this")
    add("--best", action="store_true", help="use the weights of the best held-out evaluation, not the last")
    add("--new-only", action="store_true", help="leave out repeats, and samples that are in the data")
    _add_options(parser, "temperature", temperature="0 is greedy (the run's)")
    _add_options(parser, "seed", seed="for the draws (the run's)")
    _add_options(parser, "data", data="where the data is now, for --new-only or for questions to answer")
    _add_options(parser, "encoding")
    _add_options(parser, "model", model="the file of the model, if the checkpoint was trained with your own")


def _add_watch(parser: Parser) -> None:
    parser.add_argument("file", type=_path, nargs="?", metavar="FILE", help="the run's --save, or its id (the newest)")
    _add_appearance(parser.add_argument)
    _add_options(parser, "data", data="where the data is now")
    _add_options(parser, "encoding")
    _add_options(parser, "model", model="the file of the model, if FILE is a checkpoint of your own model")


def _add_runs(parser: Parser) -> None:
    parser.add_argument("action", nargs="?", choices=["stop", "remove"], help="what to do with the runs named")
    parser.add_argument("ids", type=_path, nargs="*", metavar="ID", help="an id, or enough of its start to be unique")
    parser.add_argument(
        "--force", action="store_true", help="also remove a silent run, whose process you know has died"
    )


def _add_figures(parser: Parser) -> None:
    add = parser.add_argument
    add("folder", type=_path, metavar="DIR")
    add("--format", choices=["svg", "png", "pdf"], default="svg", help="(%(default)s)")
    _add_theme(add, "light")
    add("--word", help="the word whose attention is shown (an early one from the data)")
    _add_training(parser)


def _add_compare(parser: Parser) -> None:
    add = parser.add_argument
    add(
        "--seeds",
        type=_checked(WholeNumber(1, 10**9)),
        default=DEFAULT_SEEDS,
        metavar="N",
        help="runs of each (%(default)s)",
    )
    add("--csv", type=_path, metavar="FILE", help="write a row for each run")
    add("--figure", type=_path, metavar="FILE", help="write the curves with their bands, as .svg, .png or .pdf")
    varied = [name for name in OPTIONS if name not in SHARED_BY_COMPARED]
    _add_options(parser.add_argument_group("one value or more; every combination is run"), *varied, several=True)
    shared = parser.add_argument_group("one value, for all runs")
    _add_options(
        shared,
        *SHARED_BY_COMPARED,
        several=True,
        seed=f"the first of the seeds ({OPTIONS['seed'].default})",
        split_seed="fixes which documents are held out (the first seed)",
    )


def _add_tour(parser: Parser) -> None:
    add = parser.add_argument
    add("file", type=_path, nargs="?", metavar="FILE", help="your own tour (the built-in one)")
    add("--html", type=_path, metavar="FILE", help="write the whole talk as one page that needs no network")
    _add_theme(add, "dark")
    _add_options(parser, "model", model="a model's file that the tour may run")


def _add_check(parser: Parser) -> None:
    about = "a script like the original, or a model's file; it runs with your rights. Words after -- go to a script"
    parser.add_argument("files", type=_path, nargs="+", metavar="FILE", help=about)


def _add_model(parser: Parser) -> None:
    add = parser.add_mutually_exclusive_group().add_argument
    add(
        "which", type=_path, nargs="?", metavar="NAME|CHECKPOINT", help="a built-in model, or a checkpoint's (original)"
    )
    add("--list", action="store_true", help="describe the built-in models")
    _add_options(parser, "optimizer", optimizer="also print this built-in rule, as the file's own update_weight")


def build_parser() -> Parser:
    parser = Parser(
        prog="microgpt-tui",
        usage="%(prog)s [COMMAND] [flags]",
        description="Watch a small GPT learn. Without a command, opens the dashboard.",
        allow_abbrev=False,
    )
    parser.add_argument("--version", action=Version, nargs=0, help="show the version and exit")
    commands = parser.add_subparsers(dest="command", title="commands", metavar="COMMAND", prog="microgpt-tui")

    def command(name: str, about: str) -> Parser:
        return commands.add_parser(name, help=about, description=about, allow_abbrev=False)

    _add_dashboard(parser)
    _add_train(command("train", "train without the dashboard, and print what the original prints"))
    _add_sample(command("sample", "print samples from a checkpoint: one a line, or a passage of prose"))
    _add_watch(command("watch", "open the dashboard on a run that another process is training"))
    _add_runs(command("runs", "list the saved runs, or stop or remove some"))
    _add_figures(command("figures", "train, and write the story of the run as figures"))
    _add_compare(command("compare", "train every combination of some settings on several seeds, and compare them"))
    _add_model(command("model", "print a model as a Python file, to change and train with --model"))
    _add_check(command("check", "look for mistakes in a script like the original, or in a model's file"))
    command("datasets", "list the built-in data")
    _add_tour(command("tour", "print the built-in tour, check your own, or write either as a web page"))
    return parser


def parse(words: list[str]) -> argparse.Namespace:
    script_arguments: list[str] = []
    if "--" in words and (words[0] == "check" or any(word.startswith("--model") for word in words)):
        words, script_arguments = words[: words.index("--")], words[words.index("--") + 1 :]
    arguments, extra = build_parser().parse_known_args(words)
    arguments.script_arguments = tuple(script_arguments)
    if extra:  # argparse would join them as they are, and a URL with a space could no longer be told apart.
        listed = " ".join(map(urls.public, extra))
        advice = "a URL goes after --data" if any(map(urls.has_scheme, extra)) else "see microgpt-tui --help"
        raise UserError(f"unrecognized arguments: {listed} ({advice})")
    if arguments.command and arguments.command != words[0]:
        first_flag = words[0].partition("=")[0]
        raise UserError(f"flags such as {first_flag} go after the command, {arguments.command}")
    arguments.choices = {name: value for name, value in vars(arguments).items() if name in OPTIONS}
    if "freeze" in arguments.choices:  # Settings are compared and hashed, and argparse makes a list.
        arguments.choices["freeze"] = tuple(arguments.freeze)
    return arguments


def _run(words: list[str]) -> int:
    arguments = parse(words)
    module = importlib.import_module(f".commands.{arguments.command or 'dashboard'}", __package__)
    status: int = module.main(arguments)
    sys.stdout.flush()
    return status


def main() -> NoReturn:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # Its idle threads would spin on the training thread's core.
    gc.set_threshold(1_000_000)  # Starting makes many objects and no garbage.
    try:
        streams.prepare()
        status = _run(sys.argv[1:])
    except KeyboardInterrupt:
        status = INTERRUPTED
    except BrokenPipeError:  # The reader, such as `head`, has seen enough.
        status = 0
    except (UserError, OSError) as error:
        streams.report(error)
        status = 1
    streams.finish()
    gc.freeze()  # Otherwise the interpreter would search all objects once more on the way out.
    sys.exit(status)
