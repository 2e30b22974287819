"""The reader of a tour's TOML file, which checks all of it. docs/talks.md describes the format."""

import contextlib
import tomllib
import unicodedata
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import webencodings

from ... import glyphs, urls
from ...errors import UserError
from ...model.model import Model
from ...probes.facts import FACTS
from ...settings.parsers import AnyText, Number, OneOf, Parser, SomeTexts, WholeNumber
from ...settings.settings import MAX_STEPS, Choices
from ..core.text_field import MAX_LENGTH
from ..views import VIEWS
from ..views.weights.state import Mode
from ..widgets.samples import MAX_TEMPERATURE
from .runs import RUN_KEYS, tour_run
from .stop import PLACEHOLDER, Stop, TourRun

BUILT_IN = Path(__file__).with_name("talk.toml")
MAX_BYTES = 1_000_000
MAX_RUNS = 20
MAX_CAPTION = 400
MAX_NOTES = 4000
STOP_KEYS: dict[str, Parser] = {
    "title": AnyText(),
    "caption": AnyText(),
    "text": AnyText(),
    "notes": AnyText(),
    "run": AnyText(),
    "beside": SomeTexts(),
    "view": OneOf(tuple(VIEWS)),
    "zoom": AnyText(),
    "step": WholeNumber(0, MAX_STEPS),
    "play_to": WholeNumber(1, MAX_STEPS),
    "seconds": Number(0.1, 3600),
    "temperature": Number(0, MAX_TEMPERATURE),
    "draws": WholeNumber(0, 10**6),
    "word": AnyText(),
    "prefix": AnyText(),
    "head": WholeNumber(1, 10**6),
    "head_off": WholeNumber(1, 10**6),
    "letter": WholeNumber(0, 10**6),
    "line": AnyText(),
    "direction": OneOf(("forwards", "backwards")),
    "node": OneOf(("loss", "weight")),
    "axis": OneOf(("plain", "log")),
    "matrix": AnyText(),
    "showing": OneOf(tuple(Mode)),
}


def read(path: Path, model: Model | None = None) -> list[Stop]:
    """Read and check a tour's stops. `model` is one that the user has named, and serves the runs that name no other."""
    try:
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
        if len(content) > MAX_BYTES:
            raise ValueError(f"a tour may be {MAX_BYTES // 10**6} MB at most")
        text, _ = webencodings.decode(content, "utf-8", "strict")
        return _tour(tomllib.loads(unicodedata.normalize("NFC", text)), path.parent, model)
    except OSError as error:
        raise UserError(f"cannot read {path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise UserError(f"{path} must be saved as UTF-8") from None
    except (ValueError, RecursionError) as error:
        raise UserError(f"{path}: {error}") from None


def _tour(document: dict[str, Any], folder: Path, model: Model | None) -> list[Stop]:
    run_tables = document.pop("runs", {"": {}})
    stop_tables = document.pop("stop", [])
    if document:
        raise ValueError(f"{next(iter(document))!r} is not known; a tour has [runs.NAME] tables and [[stop]] tables")
    has_stops = isinstance(stop_tables, list) and len(stop_tables) > 0
    has_runs = isinstance(run_tables, dict) and 0 < len(run_tables) <= MAX_RUNS
    if not (has_stops and has_runs):
        raise ValueError(f"a tour needs at least one [[stop]], and from 1 to {MAX_RUNS} [runs.NAME] if it has any")
    runs = {}
    for name, table in run_tables.items():
        with _within(f"run {urls.public(name)}"):
            runs[name] = tour_run(_checked(table, RUN_KEYS), folder, model)
    stops: list[Stop] = []
    for number, table in enumerate(stop_tables, start=1):
        with _within(f"stop {number}"):
            stops.append(_stop(_checked(table, STOP_KEYS), runs, before=stops[-1] if stops else None))
            # The tour was not written for the user's model, so that one is not refused: the panes say what it lacks.
            if stops[-1].plan.model is not model:
                _check_fits_model(stops[-1])
    return stops


@contextlib.contextmanager
def _within(place: str) -> Iterator[None]:
    try:
        yield
    except (ValueError, UserError) as error:
        raise ValueError(f"{place}: {error}") from None


def _checked(table: object, parsers: Mapping[str, Parser]) -> Choices:
    if not isinstance(table, dict):
        raise ValueError("must be a table")
    values = {}
    for key, value in table.items():
        if key not in parsers:
            raise ValueError(f"{key!r} is not known; use {', '.join(parsers)}")
        try:
            values[key] = parsers[key].parse(value)
        except ValueError as error:
            raise ValueError(f"{key} {error}") from None
    return values


def _stop(values: Choices, runs: Mapping[str, TourRun], before: Stop | None) -> Stop:
    """Make a stop. It goes on with the run of the stop before, from where that ended, unless it says otherwise."""
    run = before.run if before else next(iter(runs.values()))
    if "run" in values:
        run = _run_named(values["run"], runs)
    plan = run.plan
    values["run"] = run
    values["beside"] = tuple(_run_named(name, runs).plan for name in values.get("beside", ()))
    _check_words(values)
    place = values.get("view"), values.get("zoom", "").lower()
    if place == ("prompt", "inside"):
        values |= {"view": "model", "zoom": "flow", "replaces_inside": True}
    elif place == ("model", "diff"):
        del values["zoom"]
        values["shows_diff"] = True
    if "zoom" in values:
        titles = [pane.title.lower() for pane in VIEWS[values.get("view", Stop.view)].panes]
        values["zoom"] = _index("zoom", values["zoom"].lower(), titles) + 1
    if before and before.run is run:
        values.setdefault("step", before.last_step)
    values.setdefault("step", plan.saved.step if plan.saved else 0)
    values.setdefault("temperature", min(MAX_TEMPERATURE, plan.settings.temperature))
    stop = Stop(**values)
    _check_fits_run(stop)
    return stop


def _run_named(name: str, runs: Mapping[str, TourRun]) -> TourRun:
    if name not in runs:
        raise ValueError(f"there is no [runs.{urls.public(name)}]")
    return runs[name]


def _index(key: str, value: str, known: list[str]) -> int:
    if value not in known:
        raise ValueError(f"{key} must be one of {', '.join(known)}")
    return known.index(value)


def _check_words(values: Choices) -> None:
    if "caption" not in values and "text" not in values:
        raise ValueError("needs a caption, or a text")
    if "text" in values and ("view" in values or "zoom" in values):
        raise ValueError("a text takes the place of a picture, so it cannot go with view or zoom")
    for key, limit in {"caption": MAX_CAPTION, "text": MAX_CAPTION, "notes": MAX_NOTES}.items():
        if glyphs.width(values.get(key, "")) > limit:
            raise ValueError(f"the {key} may have at most {limit} characters")
        for name in PLACEHOLDER.findall(values.get(key, "")):
            if name not in FACTS:
                raise ValueError(f"in the {key}, {{{name}}} is not known; use {', '.join(FACTS)}")


def _check_fits_run(stop: Stop) -> None:
    plan = stop.plan
    if stop.last_step > plan.last_step or (stop.play_to and stop.play_to <= stop.step):
        raise ValueError(f"step must come before play_to, and neither after the run's last, {plan.last_step}")
    for typed, any_length in ((stop.word or "", False), (stop.prefix or "", plan.text.is_prose)):
        pieces = list(typed) if any_length else [typed]
        if len(typed) >= MAX_LENGTH or not all(map(plan.can_read, pieces)):
            raise ValueError(f"{typed!r} has a letter that is not in the data, or is longer than the context")
    if any(other.text.sha256 != plan.text.sha256 for other in stop.beside):
        raise ValueError("the runs beside it must have the same data")


def _check_fits_model(stop: Stop) -> None:
    head = max(stop.head, stop.head_off)
    if head and head > len(stop.plan.recording.heads):
        raise ValueError(f"the model has only {len(stop.plan.recording.heads)} heads")
    if stop.line not in stop.plan.model.source:
        raise ValueError(f"no line of the model holds {stop.line!r}")
    if stop.matrix:
        _index("matrix", stop.matrix, list(stop.plan.recording.layout.sizes))
