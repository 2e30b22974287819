"""A form whose fields are options of a run."""

import contextlib
import threading
from collections.abc import Callable, Mapping
from typing import ClassVar

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, VerticalScroll
from textual.content import Content
from textual.geometry import Region
from textual.screen import ModalScreen
from textual.widgets import Button, Input, Label

from ... import faults, glyphs
from ...errors import UserError
from ...settings.settings import OPTIONS, Choices, flag
from ...worker.commands import Command

NAME_WIDTH = 12
OTHER_ROWS = 6  # The border, the note and the buttons take these.


class Form(ModalScreen[Command]):
    """A dialog of fields. One input moves from field to field, since Textual takes 3 ms to build each."""

    DEFAULT_CSS = """
    Form { align: center middle; background: transparent; }
    Form VerticalScroll {
        width: 78; max-width: 100%; height: auto; max-height: 100%; padding: 0 2;
        border: round $primary; background: $surface; border-title-style: bold;
    }
    Form Horizontal { height: 1; }
    Form #fields { width: 100%; text-wrap: nowrap; text-overflow: ellipsis; }
    Form #fields.spaced { padding-bottom: 1; }
    Form Input, Form Input:focus {
        position: absolute; offset: 12 0; width: 1fr; margin-right: 12;
        background: $surface; background-tint: transparent;
    }
    Form #note { width: 100%; height: auto; min-height: 3; }
    Form #note.wrong { color: $error; text-style: bold; }
    Form Button { margin-right: 2; }
    """
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape", "dismiss"),
        Binding("up,shift+tab", "move(-1)", priority=True),
        Binding("down,tab", "move(1)", priority=True),
    ]

    def __init__(
        self,
        heading: str,
        about: str,
        values: Mapping[str, str],
        hints: Callable[[Choices], Mapping[str, str]],
        check: Callable[[Choices], Command],
    ) -> None:
        """Set up a form whose fields start with the texts in `values`.

        `hints` says what the empty fields mean, given the others. `check` turns the fields into a command for the
        worker, or raises `UserError`.
        """
        super().__init__()
        self.checking = False
        self._heading = heading
        self._about = about
        self._texts = {name: glyphs.escape_controls(value) for name, value in values.items()}
        self._names = list(values)
        self._chosen = self._names[0]
        self._hints_for = hints
        self._hints: Mapping[str, str] = {}
        self._check = check
        self._input = PlainInput(self._texts[self._chosen], compact=True)

    def compose(self) -> ComposeResult:
        with VerticalScroll(can_focus=False) as box:
            box.border_title = self._heading
            box.border_subtitle = "enter starts · ↑↓ move · esc cancels"
            has_spare_row = self.app.size.height > len(self._names) + OTHER_ROWS
            yield Label("\n" * (len(self._names) - 1), id="fields", classes="spaced" if has_spare_row else "")
            yield self._input
            yield Label(self._about, id="note", markup=False)
            with Horizontal():
                yield Button("Start", id="start", compact=True)
                yield Button("Cancel", compact=True)

    def on_mount(self) -> None:
        self.set_focus(self._input)
        self.on_input_changed()

    def action_move(self, by: int) -> None:
        """Move the focus through the fields, then the buttons, and round again."""
        places: list[str | Button] = [*self._names, *self.query(Button)]
        now = self.focused if isinstance(self.focused, Button) else self._chosen
        place = places[(places.index(now) + by) % len(places)]
        if isinstance(place, Button):
            self.set_focus(place)
        else:
            self._choose(place)

    def on_descendant_focus(self) -> None:
        self._show_fields()

    def on_click(self, event: events.Click) -> None:
        if event.widget and event.widget.id == "fields":
            row = event.screen_y - event.widget.region.y
            self._choose(self._names[min(row, len(self._names) - 1)])

    def on_button_pressed(self, event: Button.Pressed) -> None:
        if event.button.id == "start":
            self.on_input_submitted()
        elif self.is_active:
            self.dismiss()

    def on_input_changed(self) -> None:
        try:
            with contextlib.suppress(UserError):  # `check` will report it.
                self._hints = self._hints_for(self._read()[0])
        except Exception as error:
            self._note(f"cannot show the hints: {faults.record(error)}", is_wrong=True)
        self._show_fields()

    def on_input_submitted(self) -> None:
        choices, mistakes = self._read()
        if mistakes:
            name = next(iter(mistakes))
            self._choose(name)
            self._note(f"{OPTIONS[name].form_label} {mistakes[name]}", is_wrong=True)
        elif not self.checking:
            self.checking = True
            self._note("Checking…")
            # The check gets a thread, since the data may be slow to come.
            checker = threading.Thread(target=self._run_check, args=[choices], daemon=True)
            checker.start()

    def _choose(self, name: str) -> None:
        self._texts[self._chosen] = self._input.value
        self._chosen = name
        self._input.value = self._texts[name]
        self._input.select_all()
        row = self._names.index(name)
        self._input.offset = NAME_WIDTH, row
        self.set_focus(self._input, scroll_visible=False)
        self.query_one(VerticalScroll).scroll_to_region(Region(0, row, 1, 1), animate=False)
        self._show_fields()

    def _show_fields(self) -> None:
        self._input.placeholder = self._hints.get(self._chosen, "")
        rows = Content("\n").join(self._row(name) for name in self._names)
        self.query_one("#fields", Label).update(rows, layout=False)

    def _row(self, name: str) -> Content:
        label = OPTIONS[name].form_label
        is_chosen = name == self._chosen and self.focused is self._input
        hint = self._hints.get(name, ""), "$foreground 65%"
        gap = " " * (NAME_WIDTH - len(label))
        return Content.assemble((label, "bold reverse $primary" if is_chosen else ""), gap, self._texts[name] or hint)

    def _read(self) -> tuple[Choices, dict[str, str]]:
        """Return the values of the fields that are filled in well, and what is wrong with the others."""
        choices: Choices = {}
        mistakes = {}
        for name, text in (self._texts | {self._chosen: self._input.value}).items():
            try:
                if text.strip():
                    choices[name] = OPTIONS[name].parser.parse(text.strip())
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
