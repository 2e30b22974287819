"""Forms for starting a run and for forking one."""

import threading
from collections.abc import Callable, Mapping
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, VerticalScroll
from textual.screen import ModalScreen
from textual.widgets import Button, Input, Label

from .. import glyphs
from ..data import sources
from ..errors import UserError
from ..training.options import OPTIONS, Choices, flag
from ..training.plan import Plan
from .scene import Scene

LABELS = {
    "data": "data", "preset": "preset", "n_layer": "layers", "n_embd": "width", "n_head": "heads",
    "block_size": "context", "steps": "steps", "lr": "rate", "batch_size": "batch", "seed": "seed",
}  # fmt: skip
Start = Callable[[], object]


class Form(ModalScreen[Start]):
    """Fields from the table of options. `check` turns them into something to start, or raises `UserError`."""

    DEFAULT_CSS = """
    Form { align: center middle; background: transparent; }
    Form VerticalScroll {
        width: 76; max-width: 100%; height: auto; max-height: 100%; padding: 1 2;
        border: round $primary; background: $surface; border-title-style: bold;
    }
    Form Horizontal { height: 1; }
    Form .name { width: 10; }
    Form Input, Form Input:focus { width: 1fr; background: $surface; background-tint: transparent; }
    Form .name.focused { color: $primary; text-style: bold reverse; }
    Form #note { width: 100%; height: 3; margin-top: 1; }
    Form #note.wrong { color: $error; text-style: bold; }
    Form Button { margin-right: 2; }
    """
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape", "dismiss"),
        Binding("up", "app.focus_previous", priority=True),
        Binding("down", "app.focus_next", priority=True),
    ]

    def __init__(
        self, heading: str, about: str, fields: Mapping[str, tuple[str, str]], check: Callable[[Choices], Start]
    ) -> None:
        """Each field has a value, and a hint for while it is empty."""
        super().__init__()
        self._heading, self._about, self._fields, self._check = heading, about, fields, check
        self._checking = False

    def compose(self) -> ComposeResult:
        with VerticalScroll(can_focus=False) as box:
            box.border_title, box.border_subtitle = self._heading, "enter starts · ↑↓ move · esc cancels"
            for name, (value, hint) in self._fields.items():
                with Horizontal():
                    yield Label(LABELS[name], classes="name")
                    yield PlainInput(glyphs.harmless(value), hint, id=name, compact=True)
            yield Label(self._about, id="note", markup=False)
            with Horizontal():
                yield Button("Start", id="start", compact=True)
                yield Button("Cancel", compact=True)

    def on_mount(self) -> None:
        self.set_focus(self.query(Input).first())

    def on_descendant_focus(self) -> None:
        for label in self.query(".name"):
            label.set_class(self.focused in label.siblings, "focused")

    def on_button_pressed(self, event: Button.Pressed) -> None:
        if event.button.id == "start":
            self.on_input_submitted()
        elif self.is_active:
            self.dismiss()

    def on_input_submitted(self) -> None:
        choices: Choices = {}
        for field in self.query(Input):
            name = str(field.id)
            try:
                choices |= {name: OPTIONS[name].parse(field.value.strip())} if field.value.strip() else {}
            except ValueError as error:
                field.focus()
                return self._note(f"{LABELS[name]} {error}", wrong=True)
        if not self._checking:
            self._checking = True
            self._note("Checking…")
            threading.Thread(target=self._try, args=[choices], daemon=True).start()  # the data may be slow to come

    def _try(self, choices: Choices) -> None:
        try:
            self.call_later(self._finish, self._check(choices))
        except UserError as error:
            self.call_later(self._note, _without_flags(str(error)), wrong=True)
            self._checking = False

    def _finish(self, start: Start) -> None:
        if self.is_active:
            self.dismiss(start)

    def _note(self, text: str, wrong: bool = False) -> None:
        self.query_one("#note", Label).set_class(wrong, "wrong").update(glyphs.harmless(text))


class PlainInput(Input):
    cursor_blink = False

    def replace(self, text: str, start: int, end: int) -> None:
        super().replace(glyphs.harmless(text), start, end)


def _without_flags(message: str) -> str:
    for name, label in LABELS.items():
        message = message.replace(flag(name), label)
    return message


def new_run(scene: Scene) -> Form:
    settings, text = scene.snapshot.origin.settings, scene.corpus.text
    same_data = glyphs.harmless(text.source)

    def check(choices: Choices) -> Start:
        kept = choices.get("data", same_data) == same_data  # it may have been a pipe
        carried = {"temperature": settings.temperature} | ({"holdout": settings.holdout} if kept else {})
        plan = Plan.new(
            choices | carried | {"encoding": settings.encoding if kept else "utf-8"}, text if kept else None
        )
        return lambda: scene.worker.open(plan, play=True)

    def hint(name: str, default: str) -> tuple[str, str]:
        return "", f"{default:28}this run: {getattr(settings, name):.8g}"

    fields = {
        "data": (same_data, "the same"),
        "preset": ("", "original, small or medium"),
        "n_layer": hint("n_layer", "1, or the preset's"),
        "n_embd": hint("n_embd", "16, or the preset's"),
        "n_head": hint("n_head", "4, or the preset's"),
        "block_size": hint("block_size", "to fit the data"),
        "steps": hint("steps", "1000, or the preset's"),
        "lr": hint("lr", "to suit the shape"),
        "batch_size": hint("batch_size", "1, or the preset's"),
        "seed": (str(settings.seed), "42"),
    }
    about = f"Data is a path, a URL, or one of {', '.join(sources.BUILT_IN)}. This run is kept; c switches back to it."
    return Form("New run", about, fields, check)


def fork(scene: Scene) -> Form:
    step, schedule = scene.snapshot.step, scene.snapshot.schedule
    segment = schedule.at(step)
    rate, steps = (segment.lr / 2, 2 * step) if scene.snapshot.done else (schedule.rate(step), schedule.steps)
    defaults: Choices = {"lr": rate, "batch_size": segment.batch_size, "steps": min(steps, int(OPTIONS["steps"].high))}

    def check(choices: Choices) -> Start:
        chosen = defaults | choices
        if chosen["steps"] <= step:
            raise UserError(f"steps counts from the very start, so it must be more than {step}")
        return lambda: scene.worker.fork(scene.run, step, chosen["steps"], chosen["lr"], chosen["batch_size"])

    about = "The fork shares the run up to here. Its rate falls from the one given to 0 at its last step."
    fields = {name: (f"{value:.8g}", f"{value:.8g}") for name, value in defaults.items()}
    return Form(f"Fork at step {step}", about, fields, check)
