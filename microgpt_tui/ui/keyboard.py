"""Hand each key to the presenter or to the open dialog, when its turn has come."""

from collections.abc import Awaitable, Callable

from textual import events
from textual.app import App

from ..screen.core.actions import Request
from ..screen.core.navigation import Navigation
from ..screen.core.shortcuts import find_binding
from ..screen.frame import keymap
from ..screen.presenter import Presenter
from ..screen.tour.player import CLICKER
from .type_ahead import TypeAhead
from .type_ahead import Typed as Typed

ABOUT_THE_STEP_SHOWN = (
    Request.NEW_RUN_FORM,
    Request.FORK_FORM,
    Request.EDIT_MODEL,
    Request.SAVE,
    Request.EXPORT,
    Request.COMMAND_PALETTE,
)
MAY_START_TYPING = ("w", "enter", "n", "ctrl+p")
MAX_EARLY_KEYS = 64


class Keyboard:
    def __init__(
        self,
        app: App[None],
        presenter: Presenter,
        to_dialog: Callable[[Typed], Awaitable[None]],
        after_key: Callable[[], Awaitable[None]],
    ) -> None:
        self.type_ahead = TypeAhead(app, self._take, self._must_wait)
        self._app = app
        self._presenter = presenter
        self._to_dialog = to_dialog
        self._after_key = after_key
        self._last_went_to_dialog = False

    async def receive(self, event: Typed) -> None:
        if self._presenter.context:
            self.type_ahead.add(event)
            await self.type_ahead.release()
        else:
            self._keep_for_the_run(event)

    def press(self, key: str) -> None:
        """Press a key on behalf of the mouse wheel, or of a choice in the command palette."""
        self.type_ahead.add_first(events.Key(key, key if len(key) == 1 else None))
        self.wake()

    def wake(self) -> None:
        """Try the waiting keys again, since the run or the answer that they waited for may have come."""
        if self.type_ahead.waiting and self._presenter.context:
            self._app.call_later(self.type_ahead.release)

    @property
    def _in_dialog(self) -> bool:
        return len(self._app.screen_stack) > 1

    def _keep_for_the_run(self, event: Typed) -> None:
        """Keep a key until there is a run. Only quitting does not wait for one."""
        earlier = [key.event for key in self.type_ahead.waiting]
        may_be_typing = any(isinstance(key, events.Key) and key.key in MAY_START_TYPING for key in earlier)
        if self._request_of(event) is Request.QUIT and not may_be_typing:
            self._app.exit()
        elif len(earlier) < MAX_EARLY_KEYS:
            self.type_ahead.add(event)

    def _request_of(self, event: Typed) -> Request | None:
        states = self._presenter.states
        if not isinstance(event, events.Key) or states.get(Navigation).typing:
            return None
        binding = find_binding(keymap.shortcuts(states), event.key)
        return binding.action if binding and isinstance(binding.action, Request) else None

    def _must_wait(self, event: Typed) -> bool:
        """Tell whether the work of earlier keys has yet to change what this one does."""
        if self._in_dialog:
            # A form checks its fields, and the command palette searches.
            is_checking = getattr(self._app.screen, "checking", False)
            is_searching = any(not search.is_finished for search in self._app.workers)
            is_letter = isinstance(event, events.Key) and event.is_printable
            return is_checking or (is_searching and not is_letter)
        if self._presenter.dispatcher.waiting_for:
            return True
        if self._last_went_to_dialog or self._request_of(event) in ABOUT_THE_STEP_SHOWN:
            return not self._presenter.is_up_to_date
        return False

    async def _take(self, event: Typed) -> None:
        self._last_went_to_dialog = self._in_dialog
        if self._presenter.tour and isinstance(event, events.Key) and event.key in CLICKER:  # The clicker always works.
            while self._in_dialog:
                await self._app.pop_screen()
        if self._in_dialog:
            try:
                await self._to_dialog(event)
            except Exception as error:
                self._presenter.dispatcher.tell_fault("that key", error)
            return
        if isinstance(event, events.Paste):
            self._presenter.paste(event.text)
        else:
            self._presenter.press(_name_of(event), event.character)
        await self._after_key()


def _name_of(event: events.Key) -> str:
    """Return a key's name as the bindings have it: `+`, where Textual says `plus`."""
    if event.is_printable and event.character and event.key != "space":
        return event.character
    return event.key
