"""A form whose fields are options of a run."""

import contextlib
import threading
from collections.abc import Callable, Mapping
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, VerticalScroll
from textual.screen import ModalScreen
from textual.widgets import Button, Input, Label

from ... import faults, glyphs
from ...errors import UserError
from ...training.commands import Command
from ...training.settings import OPTIONS, Choices, flag


class Form(ModalScreen[Command]):
    """`check` turns the fields into a command for the worker, or raises `UserError`."""

    DEFAULT_CSS = """
    Form { align: center middle; background: transparent; }
    Form VerticalScroll {
        width: 76; max-width: 100%; height: auto; max-height: 100%; padding: 0 2;
        border: round $primary; background: $surface; border-title-style: bold;
    }
    Form Horizontal { height: 1; }
    Form .name { width: 10; }
    Form Input, Form Input:focus { width: 1fr; background: $surface; background-tint: transparent; }
    Form .name.focused { color: $primary; text-style: bold reverse; }
    Form #note { width: 100%; height: auto; min-height: 3; margin-top: 1; }
    Form #note.wrong { color: $error; text-style: bold; }
    Form Button { margin-right: 2; }
    """
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape", "dismiss"),
        Binding("up", "app.focus_previous", priority=True),
        Binding("down", "app.focus_next", priority=True),
    ]

    def __init__(
        self,
        heading: str,
        about: str,
        values: Mapping[str, str],
        hints: Callable[[Choices], Mapping[str, str]],
        check: Callable[[Choices], Command],
    ) -> None:
        """`values` has the text that each field starts with. `hints` says what empty ones mean, given the others."""
        super().__init__()
        self.checking = False
        self._heading = heading
        self._about = about
        self._values = values
        self._hints = hints
        self._check = check

    def compose(self) -> ComposeResult:
        with VerticalScroll(can_focus=False) as box:
            box.border_title = self._heading
            box.border_subtitle = "enter starts · ↑↓ move · esc cancels"
            for name, value in self._values.items():
                with Horizontal():
                    yield Label(OPTIONS[name].form_label, classes="name")
                    yield PlainInput(glyphs.escape_controls(value), id=name, compact=True)
            yield Label(self._about, id="note", markup=False)
            with Horizontal():
                yield Button("Start", id="start", compact=True)
                yield Button("Cancel", compact=True)

    def on_mount(self) -> None:
        self.set_focus(self.query(Input).first())
        self.on_input_changed()

    def on_descendant_focus(self) -> None:
        for label in self.query(".name"):
            label.set_class(self.focused in label.siblings, "focused")

    def on_button_pressed(self, event: Button.Pressed) -> None:
        if event.button.id == "start":
            self.on_input_submitted()
        elif self.is_active:
            self.dismiss()

    def on_input_changed(self) -> None:
        try:
            with contextlib.suppress(UserError):  # `check` will tell
                hints = self._hints(self._read()[0])
                for field in self.query(Input):
                    field.placeholder = hints[str(field.id)]
        except Exception as error:
            self._note(f"cannot show the hints: {faults.record(error)}", is_wrong=True)

    def on_input_submitted(self) -> None:
        choices, mistakes = self._read()
        if mistakes:
            name = next(iter(mistakes))
            self.set_focus(self.query_one(f"#{name}"))
            self._note(f"{OPTIONS[name].form_label} {mistakes[name]}", is_wrong=True)
        elif not self.checking:
            self.checking = True
            self._note("Checking…")
            threading.Thread(
                target=self._run_check, args=[choices], daemon=True
            ).start()  # the data may be slow to come

    def _read(self) -> tuple[Choices, dict[str, str]]:
        """The values of the fields that are filled in well, and what is wrong with the others."""
        choices: Choices = {}
        mistakes = {}
        for field in self.query(Input):
            name = str(field.id)
            try:
                if text := field.value.strip():
                    choices[name] = OPTIONS[name].parser.parse(text)
            except ValueError as error:
                mistakes[name] = str(error)
            except Exception as error:
                mistakes[name] = f"cannot be checked: {faults.record(error)}"
        return choices, mistakes

    def _run_check(self, choices: Choices) -> None:
        try:
            self.call_later(self._finish, self._check(choices))
        except UserError as error:
            self.call_later(self._refuse, _without_flags(str(error)))
        except Exception as error:
            self.call_later(self._refuse, f"the check failed: {faults.record(error)}")

    def _refuse(self, why: str) -> None:
        self.checking = False
        self._note(why, is_wrong=True)

    def _finish(self, command: Command) -> None:
        self.checking = False
        if self.is_active:
            self.dismiss(command)

    def _note(self, text: str, is_wrong: bool = False) -> None:
        self.query_one("#note", Label).set_class(is_wrong, "wrong").update(glyphs.escape_controls(text))


class PlainInput(Input):
    cursor_blink = False

    def replace(self, text: str, start: int, end: int) -> None:
        super().replace(glyphs.escape_controls(text), start, end)


def _without_flags(message: str) -> str:
    for name, option in OPTIONS.items():
        if option.form_label:
            message = message.replace(flag(name), option.form_label)
    return message
