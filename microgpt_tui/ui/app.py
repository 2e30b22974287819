"""The Textual app: it takes keys, keeps time, and shows what the director draws."""

from __future__ import annotations

import asyncio
import contextlib
import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar

from textual import events
from textual.app import App, ComposeResult, SystemCommand
from textual.binding import Binding, BindingType
from textual.driver import Driver
from textual.filter import LineFilter, NoColor
from textual.screen import Screen

from ..charts.palette import palette_for
from ..training import saves
from ..training.worker import Worker
from . import command_palette, keys
from .director import Director
from .export import export
from .jobs import Jobs
from .looks import THEMES, AsciiFilter, Looks
from .stage import Stage
from .terminal.writer import TerminalWriter
from .type_ahead import TypeAhead, Typed

if TYPE_CHECKING:
    from .tour.guide import Guide

LONG = 3600.0  # seconds, for a message that stays until the next key
PATIENCE_SECONDS = 0.02  # for the answers to a key, before the screen shows the key without them
ABOUT_THE_STEP_SHOWN = ("form('new')", "form('fork')", "save", "export", "command_palette")
MAY_START_TYPING = ("w", "enter", "n", "ctrl+p")
MOST_EARLY_KEYS = 64


class Dashboard(App[None]):
    CSS = """
    Input > .input--placeholder { color: $foreground 65%; }
    CommandPalette { background: transparent; }
    CommandPalette SearchIcon { display: none; }
    CommandPalette > Vertical { width: 76; max-width: 100%; margin-top: 1; }
    CommandPalette #--input { border: round $primary; background: $surface; }
    CommandPalette CommandList { border: round $primary; border-top: none; background: $surface; }
    CommandList > .option-list--option-highlighted { text-style: reverse; background: $surface; color: $primary; }
    """
    BINDINGS: ClassVar[list[BindingType]] = [Binding("ctrl+c", "quit", priority=True)]

    def __init__(self, worker: Worker, temperature: float, looks: Looks, guide: Guide | None = None) -> None:
        super().__init__()
        self.worker = worker
        self.looks = looks
        self.guide = guide
        self.director = Director(worker, temperature, guide, lambda: self.soon(self._paint))
        self.stage = Stage(self.changed, self.press)
        self.jobs = Jobs(self._job_ended)
        self._events: asyncio.AbstractEventLoop | None = None
        self.type_ahead = TypeAhead(self, self._take, self._busy)
        self._after_dialog = False  # whether the last key went to one
        self._late_paint: asyncio.TimerHandle | None = None
        self._confirming_quit = False
        self._colours = 0 if self.no_color else 256 if self.console.color_system in ("256", "truecolor") else 16
        self._line_filters: list[LineFilter] = [*[AsciiFilter()] * looks.ascii, *[NoColor()] * self.no_color]
        self.animation_level = "none"
        for theme in THEMES:
            self.register_theme(theme)
        self.theme = looks.theme

    def get_driver_class(self) -> type[Driver]:
        if os.name != "posix":
            return super().get_driver_class()
        from .terminal.driver import DiffingDriver

        return DiffingDriver

    @property
    def writer(self) -> TerminalWriter | None:
        return getattr(self._driver, "writer", None)

    def get_line_filters(self) -> Sequence[LineFilter]:
        return self._line_filters  # without Textual's own, which would turn the 256 colours into longer codes

    def get_system_commands(self, screen: Screen[object]) -> Iterable[SystemCommand]:
        return command_palette.commands(self.director.controls, self.press, self.changed)

    def compose(self) -> ComposeResult:
        yield self.stage

    def on_mount(self) -> None:
        self._events = asyncio.get_running_loop()
        self.worker.notify = lambda: self.soon(self.changed)
        self.set_interval(1 / self.looks.fps, self._tick)
        self.stage.show(self.director.draw(*self.size, palette_for(self.looks.theme, self._colours), self.press))
        self.call_after_refresh(self.worker.start)

    def on_unmount(self) -> None:
        self._events = None
        self.worker.stop()
        self.director.close()

    def soon(self, callback: Callable[[], object]) -> None:
        """From any thread, without waiting."""
        if loop := self._events:
            with contextlib.suppress(RuntimeError):  # the app has just closed
                loop.call_soon_threadsafe(self.call_next, callback)

    # Drawing

    def _tick(self) -> None:
        if self.director.behind and not self.director.answering:
            self.director.ask(*self.stage.size)

    def changed(self) -> None:
        if self.worker.status.error and not self.worker.status.snapshot:  # there will never be anything to show
            self.exit()
        self.director.ask(*self.stage.size)
        if self._events and not self._late_paint:
            self._late_paint = self._events.call_later(PATIENCE_SECONDS, self.call_next, self._paint)

    def _paint(self) -> None:
        if self._late_paint:
            self._late_paint.cancel()
            self._late_paint = None
        self.stage.show(self.director.draw(*self.stage.size, palette_for(self.looks.theme, self._colours), self.press))
        if self.type_ahead.waiting and self.director.scene:  # they may have come before there was a run
            self.call_later(self.type_ahead.release)

    # Keys

    async def on_event(self, event: events.Event) -> None:
        """Keys are taken here, in order and before any widget, so that `tab` and the clicker always arrive."""
        if isinstance(event, events.Resize) and self.writer:
            self.writer.resize(*event.size)
            self.stage.refresh()
        interrupt = isinstance(event, events.Key) and event.key == "ctrl+c"
        if not isinstance(event, Typed) or event.is_forwarded or interrupt:
            await super().on_event(event)
        elif self.director.scene:
            self.type_ahead.add(event)
            await self.type_ahead.release()
        else:
            self._keep_for_the_run(event)

    def press(self, key: str) -> None:
        self.type_ahead.add_first(events.Key(key, key if len(key) == 1 else None))
        self.call_later(self.type_ahead.release)

    def _keep_for_the_run(self, event: Typed) -> None:
        """There is none yet. Only quitting does not wait for it."""
        earlier = [key.event for key in self.type_ahead.waiting]
        typing = any(isinstance(key, events.Key) and key.key in MAY_START_TYPING for key in earlier)
        if self._effect_of(event) == "ask_to_quit" and not typing:
            self.exit()
        elif len(earlier) < MOST_EARLY_KEYS:
            self.type_ahead.add(event)

    def _effect_of(self, event: Typed) -> object:
        if isinstance(event, events.Key) and not self.director.controls.typing:
            return keys.effect_of(self.director.controls, event.key)
        return None

    def _busy(self, event: Typed) -> bool:
        """Whether the work of earlier keys has yet to change what this one does."""
        if len(self.screen_stack) > 1:
            searching = any(not search.is_finished for search in self.workers)  # in the command palette
            letter = isinstance(event, events.Key) and event.is_printable
            return getattr(self.screen, "checking", False) or (searching and not letter)
        if self._after_dialog or self._effect_of(event) in ABOUT_THE_STEP_SHOWN:
            return not self.director.up_to_date
        return False

    async def _take(self, event: Typed) -> None:
        on_stage = len(self.screen_stack) == 1
        self._after_dialog = not on_stage
        with self.director.surviving("that key"):
            if isinstance(event, events.Key) and self.guide and (turn := self.guide.direction(event.key, on_stage)):
                while len(self.screen_stack) > 1:
                    await self.pop_screen()
                self._confirming_quit = False
                self.director.say("")
                self.guide.move(turn)
                return
            if not on_stage:
                await super().on_event(event)
                return
            if isinstance(event, events.Key):
                await self._key(event)
            elif self.director.controls.typing:
                keys.type_text(self.director.controls, event.text.strip().partition("\n")[0].partition("\r")[0])
        self.changed()

    async def _key(self, event: events.Key) -> None:
        key = event.character if event.is_printable and event.character and event.key != "space" else event.key
        director = self.director
        scene = self.director.scene
        assert scene
        controls = director.controls
        effect = keys.effect_of(director.controls, key)
        director.say("")
        if self._confirming_quit:
            self._confirming_quit = False
            if key == "y":
                self.exit()
        elif controls.help_line is not None and key in ("up", "k", "down", "j", "escape"):
            controls.help_line = None if key == "escape" else controls.help_line + (-3 if key in ("up", "k") else 3)
        elif controls.typing and keys.edit(scene, event.key, event.character):
            pass
        elif isinstance(effect, str):
            await self.run_action(effect)
        elif effect:
            controls.help_line = None
            if isinstance(message := effect(scene), str):
                director.say(message)

    # The actions that need more than a scene

    def action_help(self) -> None:
        controls = self.director.controls
        controls.help_line = 0 if controls.help_line is None else None

    def action_ask_to_quit(self) -> None:
        if not self.guide:
            return self.exit()
        self._confirming_quit = True
        self.director.say("Quit the talk? y quits, and any other key goes on.", seconds=LONG)

    def action_other_theme(self) -> None:
        self.looks = replace(self.looks, theme="light" if self.looks.theme == "dark" else "dark")

    def action_command_palette(self) -> None:
        self.theme = self.looks.theme  # only now, because Textual is slow to change it, and only dialogs use it
        super().action_command_palette()

    def action_suspend_process(self) -> None:
        suspend = getattr(self._driver, "suspend", None)
        if not (suspend and suspend()):
            self.director.say("Cannot suspend: no shell here could bring it back. q saves and quits.")

    def action_repaint(self) -> None:
        if self.writer:
            self.writer.repaint()

    async def action_form(self, name: str) -> None:
        """The run waits while the form is open."""
        from . import dialogs  # here, because its widgets would delay the first frame

        if not (scene := self.director.scene):
            return
        self.theme = self.looks.theme
        self.worker.seek(scene.snapshot.step)

        def closed(start: dialogs.Start | None) -> None:
            if start:
                with self.director.surviving("starting"):
                    start()
            elif scene.status.playing:
                self.worker.toggle()

        await self.push_screen(dialogs.fork(scene) if name == "fork" else dialogs.new_run(scene), closed)

    def action_save(self) -> None:
        if scene := self.director.scene:
            self.director.say("Saving…", seconds=LONG)
            self.jobs.start("saving", lambda: f"Saved {saves.save_beside(scene.snapshot, Path())}")

    def action_export(self) -> None:
        if (scene := self.director.scene) and (canvas := self.stage.canvas):
            frozen = scene.frozen()
            self.director.say("Exporting…", seconds=LONG)
            self.jobs.start("exporting", lambda: f"Exported the figures to {export(frozen, canvas, Path())}/")

    def _job_ended(self, message: str, bad: bool) -> None:
        self.soon(lambda: self.director.say(message, bad, seconds=30))
        self.soon(self.changed)
