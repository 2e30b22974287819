"""Read a tour from TOML, and check all of it. docs/talks.md describes the format."""

import re
import tomllib
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import webencodings

from ... import glyphs, urls
from ...data import sources
from ...data import text as texts
from ...errors import UserError
from ...model import gpt
from ...model.sampling_options import HeadsOff
from ...probes.facts import FACTS
from ...training.options import MAX_STEPS, OPTIONS, Choices, Option
from ...training.plan import Plan
from ...training.settings import read_text
from ..controls import MAX_TEMPERATURE, Controls
from ..keys import LONGEST_TYPED, VIEWS
from ..panes.matrix import SHOWINGS

BUILT_IN = Path(__file__).with_name("talk.toml")
PLACEHOLDER = re.compile(r"\{(\w+)\}")
MOST_BYTES = 1_000_000
MOST_RUNS = 20
LONGEST_CAPTION = 400
TEXT = Option(str, "")
RUN_KEYS = OPTIONS | {"first_lines": Option(int, "", 1, 10**9)}
STOP_KEYS = {
    "title": TEXT, "caption": TEXT, "run": TEXT, "view": Option(str, "", among=tuple(VIEWS)), "zoom": TEXT,
    "step": Option(int, "", 0, MAX_STEPS), "play_to": Option(int, "", 1, MAX_STEPS),
    "seconds": Option(float, "", 0.1, 3600), "temperature": Option(float, "", 0, MAX_TEMPERATURE),
    "draws": Option(int, "", 0, 10**6), "word": TEXT, "prefix": TEXT, "head": Option(int, "", 1, 10**6),
    "head_off": Option(int, "", 1, 10**6), "node": Option(str, "", among=("loss", "weight")),
    "axis": Option(str, "", among=("plain", "log")), "matrix": TEXT, "showing": Option(str, "", among=SHOWINGS),
}  # fmt: skip


@dataclass(frozen=True)
class Stop:
    plan: Plan
    caption: str
    title: str = ""
    view: str = "live"
    zoom: int = 0
    step: int = 0
    play_to: int | None = None
    seconds: float = 10.0
    temperature: float = 0.5
    draws: int = 0
    word: str | None = None
    prefix: str | None = None
    head: int = 0  # counted from 1 through all layers; 0 is none
    head_off: int = 0
    node: str = "loss"
    axis: str = "plain"
    matrix: int = 0
    showing: str = "values"

    @property
    def last_step(self) -> int:
        return self.play_to or self.step

    @property
    def off(self) -> HeadsOff:
        return frozenset([divmod(self.head_off - 1, self.plan.settings.n_head)] if self.head_off else [])

    def controls(self) -> Controls:
        head = max(0, (self.head or self.head_off) - 1)
        return Controls(
            self.temperature, self.view, self.zoom, self.draws, word=self.word, prefix=self.prefix,
            one_head=bool(self.head), first_head=head, head=head, off=self.off, matrix=self.matrix,
            showing=self.showing, log_steps=self.axis == "log",
        )  # fmt: skip


def read(path: Path) -> list[Stop]:
    try:
        with path.open("rb") as file:
            content = file.read(MOST_BYTES + 1)
        if len(content) > MOST_BYTES:
            raise ValueError(f"a tour may be {MOST_BYTES // 10**6} MB at most")
        return _tour(
            tomllib.loads(unicodedata.normalize("NFC", webencodings.decode(content, "utf-8", "strict")[0])), path.parent
        )
    except OSError as error:
        raise UserError(f"cannot read {path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise UserError(f"{path} must be saved as UTF-8") from None
    except (ValueError, RecursionError) as error:
        raise UserError(f"{path}: {error}") from None


def _tour(document: dict[str, Any], folder: Path) -> list[Stop]:
    runs = document.pop("runs", {"": {"data": "names"}})
    stops = document.pop("stop", [])
    if document:
        raise ValueError(f"{next(iter(document))!r} is not known; a tour has [runs.NAME] tables and [[stop]] tables")
    if not (isinstance(stops, list) and stops and isinstance(runs, dict) and 0 < len(runs) <= MOST_RUNS):
        raise ValueError(f"a tour needs at least one [[stop]], and from 1 to {MOST_RUNS} [runs.NAME] if it has any")
    plans = {}
    found = list[Stop]()
    try:
        for name, table in runs.items():
            place = f"run {urls.public(name)}"
            plans[name] = _plan(_checked(table, RUN_KEYS), folder)
        for number, table in enumerate(stops, start=1):
            place = f"stop {number}"
            found.append(_stop(_checked(table, STOP_KEYS), plans, found[-1] if found else None))
    except (ValueError, UserError) as error:
        raise ValueError(f"{place}: {error}") from None
    return found


def _checked(table: object, known: Mapping[str, Option]) -> Choices:
    if not isinstance(table, dict):
        raise ValueError("must be a table")
    values = {}
    for key, value in table.items():
        if key not in known:
            raise ValueError(f"{key!r} is not known; use {', '.join(known)}")
        try:
            values[key] = known[key].parse(value)
        except ValueError as error:
            raise ValueError(f"{key} {error}") from None
    return values


def _plan(choices: Choices, folder: Path) -> Plan:
    first_lines = choices.pop("first_lines", None)
    data = choices.get("data", "names")
    if sources.is_path(data, folder):
        data = str(folder.resolve() / data)
    text = read_text(choices | {"data": data})
    if first_lines:
        text = texts.from_lines(f"{first_lines} of {text.name}", text.lines[:first_lines], transient=True)
    return Plan.new(choices, text)


def _stop(values: Choices, plans: Mapping[str, Plan], before: Stop | None) -> Stop:
    """A stop goes on with the run of the one before, from where that ended, unless it says otherwise."""
    if (name := values.pop("run", None)) is not None and name not in plans:
        raise ValueError(f"there is no [runs.{urls.public(name)}]")
    plan = plans[name] if name is not None else before.plan if before else next(iter(plans.values()))
    if not 0 < glyphs.width(values.get("caption", "")) <= LONGEST_CAPTION:
        raise ValueError(f"needs a caption, of at most {LONGEST_CAPTION} characters")
    if unknown := [name for name in PLACEHOLDER.findall(values["caption"]) if name not in FACTS]:
        raise ValueError(f"the caption's {{{unknown[0]}}} is not known; use {', '.join(FACTS)}")
    if "zoom" in values:
        titles = [pane.title.lower() for pane in VIEWS[values.get("view", "live")].panes]
        if values["zoom"].lower() not in titles:
            raise ValueError(f"zoom must be one of {', '.join(titles)}")
        values["zoom"] = titles.index(values["zoom"].lower()) + 1
    if "matrix" in values:
        names = list(gpt.matrices(plan.settings.shape(plan.text.symbols)))
        if values["matrix"] not in names:
            raise ValueError(f"matrix must be one of {', '.join(names)}")
        values["matrix"] = names.index(values["matrix"])
    start = before.last_step if before and before.plan is plan else 0
    defaults: Choices = {"step": start, "temperature": min(MAX_TEMPERATURE, plan.settings.temperature)}
    stop = Stop(plan, **defaults | values)
    settings = plan.settings
    if stop.last_step > settings.steps or (stop.play_to and stop.play_to <= stop.step):
        raise ValueError(f"step must come before play_to, and neither after the run's last, {settings.steps}")
    if max(stop.head, stop.head_off) > settings.n_layer * settings.n_head:
        raise ValueError(f"the model has only {settings.n_layer * settings.n_head} heads")
    for typed in (stop.word or "", stop.prefix or ""):
        if len(typed) >= LONGEST_TYPED or not plan.can_read(typed):
            raise ValueError(f"{typed!r} has a letter that is not in the data, or is longer than the context")
    return stop
