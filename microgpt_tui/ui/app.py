"""The Textual app: it takes keys, keeps time, and shows what the presenter draws."""

from __future__ import annotations

import asyncio
import contextlib
import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar, assert_never, cast

from textual import events
from textual.app import App, ComposeResult, SystemCommand
from textual.binding import Binding, BindingType
from textual.driver import Driver
from textual.filter import LineFilter
from textual.screen import Screen

from ..charts.palette import palette_for
from ..errors import UserError
from ..screen.core.actions import UNTIL_NEXT_KEY, Action, Request, Say
from ..screen.core.context import Size, ViewContext
from ..screen.export import export
from ..screen.presenter import Presenter
from ..storage import saves
from ..worker import commands
from .appearance import THEMES, Appearance, line_filters
from .canvas_widget import CanvasWidget
from .dialogs import command_palette
from .jobs import Jobs
from .keyboard import Keyboard, Typed
from .terminal.writer import TerminalWriter

if TYPE_CHECKING:
    from .dialogs.form import Form

MAX_ANSWER_WAIT = 0.02  # After this many seconds, the screen shows a key without its answers.
JOB_MESSAGE_SECONDS = 30


class Dashboard(App[None]):
    CSS = "Input > .input--placeholder { color: $foreground 65%; }" + command_palette.CSS
    BINDINGS: ClassVar[list[BindingType]] = [Binding("ctrl+c", "quit", priority=True)]

    def __init__(self, presenter: Presenter, appearance: Appearance) -> None:
        super().__init__()
        self.presenter = presenter
        self.worker = presenter.worker
        self.appearance = appearance
        self.keyboard = Keyboard(self, presenter, to_dialog=super().on_event, after_key=self._after_input)
        self.canvas_widget = CanvasWidget(on_resize=self.changed, on_click=self._click, on_wheel=self.keyboard.press)
        self.jobs = Jobs(self._job_ended)
        self._event_loop: asyncio.AbstractEventLoop | None = None
        self._late_paint: asyncio.TimerHandle | None = None
        self._line_filters = line_filters(appearance, self.no_color)
        self.animation_level = "none"
        for theme in THEMES:
            self.register_theme(theme)
        self.theme = appearance.theme

    def get_driver_class(self) -> type[Driver]:
        if os.name != "posix":
            return super().get_driver_class()
        from .terminal.driver import DiffingDriver

        return DiffingDriver

    @property
    def writer(self) -> TerminalWriter | None:
        return getattr(self._driver, "writer", None)

    def get_line_filters(self) -> Sequence[LineFilter]:
        return self._line_filters  # Textual's own filters would turn the 256 colours into longer codes.

    def get_system_commands(self, screen: Screen[object]) -> Iterable[SystemCommand]:
        return command_palette.commands(self.presenter.states, self.keyboard.press, self._click)

    def compose(self) -> ComposeResult:
        yield self.canvas_widget

    def on_mount(self) -> None:
        self._event_loop = asyncio.get_running_loop()
        self.worker.on_change = lambda: self.soon(self.changed)
        self.presenter.on_answers = lambda: self.soon(self._on_answers)
        self.set_interval(1 / self.appearance.fps, self._tick)
        self._paint(Size(*self.size))
        self.call_after_refresh(self.worker.start)

    def on_unmount(self) -> None:
        self._event_loop = None
        self.worker.stop()
        self.presenter.close()

    def soon(self, callback: Callable[[], object]) -> None:
        """Schedule a call on the app's thread. Any thread may do so, and does not wait for it."""
        if loop := self._event_loop:
            with contextlib.suppress(RuntimeError):  # The app has just closed.
                loop.call_soon_threadsafe(self.call_next, callback)

    # Drawing

    def changed(self) -> None:
        status = self.worker.status
        if status.detached or (status.error and not status.snapshot):  # There will be nothing more to show.
            self.exit()
        self.presenter.refresh(Size(*self.canvas_widget.size))
        if self._event_loop and not self._late_paint:
            self._late_paint = self._event_loop.call_later(MAX_ANSWER_WAIT, self.call_next, self._paint)

    def _tick(self) -> None:
        if self.presenter.needs_refresh and not self.presenter.is_answering:
            self.presenter.refresh(Size(*self.canvas_widget.size))
        elif self.presenter.needs_drawing:
            self._paint()

    def _on_answers(self) -> None:
        if self.presenter.resume():
            self.changed()
        else:
            self._paint()
        self.keyboard.wake()

    def _paint(self, size: Size | None = None) -> None:
        if self._late_paint:
            self._late_paint.cancel()
            self._late_paint = None
        palette = palette_for(self.appearance.theme, self._n_colours)
        self.canvas_widget.show(self.presenter.draw(size or Size(*self.canvas_widget.size), palette))

    @property
    def _n_colours(self) -> int:
        if self.no_color:
            return 0
        return 256 if self.console.color_system in ("256", "truecolor") else 16

    # Keys and clicks

    async def on_event(self, event: events.Event) -> None:
        """Take keys here, in order and before any widget, so that `tab` and the clicker always arrive."""
        if isinstance(event, events.Resize) and self.writer:
            self.writer.resize(*event.size)
            self.canvas_widget.refresh()
        is_interrupt = isinstance(event, events.Key) and event.key == "ctrl+c"
        if isinstance(event, Typed) and not event.is_forwarded and not is_interrupt:
            await self.keyboard.receive(event)
        else:
            await super().on_event(event)

    def _click(self, action: object) -> None:
        # A canvas holds actions without knowing their type.
        self.presenter.dispatch(cast(Action, action), what="that click")
        self.call_later(self._after_input)

    async def _after_input(self) -> None:
        dispatcher = self.presenter.dispatcher
        while dispatcher.requests and (context := self.presenter.context):
            try:
                await self._serve(dispatcher.requests.popleft(), context)
            except UserError as error:
                dispatcher.say(Say(str(error), is_bad=True))
            except Exception as error:
                dispatcher.tell_fault("that key", error)
        self.changed()

    async def _serve(self, request: Request, context: ViewContext) -> None:
        say = self.presenter.dispatcher.say
        match request:
            case Request.NEW_RUN_FORM:
                from .dialogs.new_run import new_run_form

                await self._open(new_run_form(context), context)
            case Request.FORK_FORM:
                from .dialogs.fork import fork_form

                await self._open(fork_form(context), context)
            case Request.COMMAND_PALETTE:
                self._use_theme()
                self.action_command_palette()
            case Request.EDIT_MODEL:
                self._edit_model(context)
            case Request.SAVE:
                say(Say("Saving…", seconds=UNTIL_NEXT_KEY))
                self.jobs.start("saving", lambda: f"Saved {saves.save_beside(context.snapshot, Path())}")
            case Request.EXPORT:
                canvas = self.presenter.draw(Size(*self.canvas_widget.size), palette_for(self.appearance.theme, 256))
                say(Say("Exporting…", seconds=UNTIL_NEXT_KEY))
                self.jobs.start("exporting", lambda: f"Exported the figures to {export(context, canvas, Path())}/")
            case Request.OTHER_THEME:
                self.appearance = replace(self.appearance, theme="light" if self.appearance.theme == "dark" else "dark")
            case Request.REPAINT:
                if self.writer:
                    self.writer.repaint()
            case Request.SUSPEND:
                suspend = getattr(self._driver, "suspend", None)
                if not (suspend and suspend()):
                    say(Say("Cannot suspend: no shell here could bring it back. q saves and quits."))
            case Request.QUIT if self.presenter.tour:
                say(self.presenter.tour.ask_to_quit())
            case Request.QUIT | Request.EXIT:
                self.exit()
            case _:
                assert_never(request)

    async def _open(self, form: Form, context: ViewContext) -> None:
        """Open a form. The run waits until it is closed."""

        def closed(command: commands.Command | None) -> None:
            if command:
                self.worker.send(command)
            elif context.status.playing:
                self.worker.send(commands.Play())

        self._use_theme()
        self.worker.send(commands.Seek(context.step))
        await self.push_screen(form, closed)

    def _edit_model(self, context: ViewContext) -> None:
        """Open the model in the user's editor. The run waits, but saves are reloaded even while the editor is open."""
        from . import editor

        if not (self._driver and self._driver.can_suspend):
            raise UserError("an editor needs a terminal; edit the file from another window with --model FILE")
        program = editor.find_editor()
        model = editor.file_to_edit(context.setup.model, self.worker.status.watched)
        assert model.path
        self.worker.send(commands.Watch(model))
        self.worker.send(commands.Seek(context.step))
        with self.suspend():
            problem = editor.run_editor(program, model.path)
        if context.status.playing:
            self.worker.send(commands.Play())
        message = Say(problem, is_bad=True) if problem else Say(f"Watching {model.name}: each save trains it again.")
        self.presenter.dispatcher.say(message)

    def _use_theme(self) -> None:
        """Give Textual the theme. This waits until a dialog opens, because it is slow and only dialogs use it."""
        self.theme = self.appearance.theme

    def _job_ended(self, text: str, is_bad: bool) -> None:
        self.soon(lambda: self.presenter.dispatcher.say(Say(text, is_bad, JOB_MESSAGE_SECONDS)))
        self.soon(self.changed)
