"""Saves and exports, which run beside the dashboard and tell how they went."""

import threading
from collections.abc import Callable

from .. import faults
from ..errors import UserError


class Jobs:
    def __init__(self, on_end: Callable[[str, bool], object]) -> None:
        """Start with no jobs. `on_end` gets a message and whether it is bad news, on the job's thread."""
        self._on_end = on_end
        self._threads: dict[str, threading.Thread] = {}

    @property
    def running(self) -> list[str]:
        return [name for name, thread in self._threads.items() if thread.is_alive()]

    def start(self, name: str, job: Callable[[], str]) -> None:
        """Start a job, unless one of that name is under way, as it is when a key is held."""
        if name not in self.running:
            self._threads[name] = threading.Thread(target=self._run, args=(name, job), name=name, daemon=True)
            self._threads[name].start()

    def wait(self) -> None:
        for thread in self._threads.values():
            thread.join()

    def _run(self, name: str, job: Callable[[], str]) -> None:
        try:
            self._on_end(job(), False)
        except UserError as error:
            self._on_end(str(error), True)
        except Exception as error:  # Whatever went wrong, the run goes on.
            self._on_end(f"{name} failed: {faults.record(error)}", True)
