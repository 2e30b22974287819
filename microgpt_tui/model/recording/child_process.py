"""Run a user's model in a process of its own, which bounds its time and memory, but not its rights."""

import contextlib
import os
import pickle
import re
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from typing import NamedTuple, TypeVar, cast

import psutil

from ... import progress
from ...api import Shape
from ...shape import MAX_RECORDING_BYTES
from .mistakes import FILE_NAME, Mistake

T = TypeVar("T")

MIN_SECONDS = 5.0
MAX_SECONDS = 300.0
MAX_WAITING_SECONDS = 1800.0
BYTES_PER_SECOND = 2e6  # of a shape's usual recording. It allows a model some thirty times the original's work
MEMORY_MARGIN = 1.25  # over the limit on the estimate, so that whatever passes that also passes this
POLL_SECONDS = 0.01
DUMP_SECONDS = 0.5
LINE_IN_DUMP = re.compile(rf'File "{FILE_NAME}", line (\d+)')


class Limit(NamedTuple):
    seconds: float
    of_what: str  # for the message
    counts_waiting: bool = True  # if not, only the CPU's time counts, so that a download is not cut off

    @property
    def clock_seconds(self) -> float:
        return self.seconds if self.counts_waiting else MAX_WAITING_SECONDS


class ChildProcess:
    """A child process for one job. It starts at once, so that its imports are done before the job comes."""

    def __init__(self) -> None:
        environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path), "PYTHONHASHSEED": "0"}
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", f"{__package__}.child_main"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            env=environment,
            start_new_session=True,  # out of reach of the terminal and its signals
        )
        self._answer: object = None

    @property
    def is_alive(self) -> bool:
        return self._process.poll() is None

    def run(self, work: Callable[[], T], limit: Limit) -> T:
        """Have the child do `work`, and return its result. Raise `Mistake` or `Cancelled` if there is none."""
        exchange = threading.Thread(target=self._exchange, args=[(work, limit.clock_seconds)], daemon=True)
        exchange.start()
        try:
            overrun = self._watch(exchange, limit)
            if self._answer is None:
                raise self._stop(overrun)
            if isinstance(self._answer, Mistake):
                raise self._answer
            return cast(T, self._answer)
        finally:
            self._close()

    def _exchange(self, job: object) -> None:
        assert self._process.stdin and self._process.stdout
        with contextlib.suppress(OSError, EOFError, ValueError, pickle.UnpicklingError):  # it has died
            pickle.dump(job, self._process.stdin)
            self._process.stdin.flush()
            self._answer = pickle.load(self._process.stdout)

    def _watch(self, exchange: threading.Thread, limit: Limit) -> str | None:
        """Wait for the child's answer. Return which limit it went over, if any."""
        deadline = time.monotonic() + limit.clock_seconds
        while exchange.is_alive():
            progress.stop_if_cancelled()
            memory, cpu_seconds = self._usage()
            is_late = time.monotonic() > deadline
            if is_late or (cpu_seconds > limit.seconds and not limit.counts_waiting):
                seconds = limit.clock_seconds if is_late else limit.seconds
                return (
                    f"still running after {seconds:.0f} s, which is the limit {limit.of_what}; is it an endless loop?"
                )
            if memory > MEMORY_MARGIN * MAX_RECORDING_BYTES:
                return f"recording it takes more memory than the limit of {MAX_RECORDING_BYTES / 1e9:g} GB"
            exchange.join(POLL_SECONDS)
        return None

    def _usage(self) -> tuple[int, float]:
        """Measure the child's bytes and CPU time. On Windows a virtual environment's Python only launches another."""
        try:
            process = psutil.Process(self._process.pid)
            family = [process, *process.children()] if psutil.WINDOWS else [process]
            memory = sum(member.memory_info().rss for member in family)
            return memory, sum(member.cpu_times().user + member.cpu_times().system for member in family)
        except psutil.Error:
            return 0, 0.0

    def _stop(self, overrun: str | None) -> Mistake:
        assert self._process.stderr
        if overrun:
            self._process.terminate()
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._process.wait(DUMP_SECONDS)
        self._process.kill()
        status = self._process.wait()
        dump = self._process.stderr.read().decode(errors="replace")
        lines = [int(line) for line in LINE_IN_DUMP.findall(dump)]
        return Mistake(overrun or f"Python ended with status {status} while running it", lines)

    def _close(self) -> None:
        self._process.kill()
        for pipe in (self._process.stdin, self._process.stderr):
            with contextlib.suppress(OSError):
                assert pipe
                pipe.close()
        threading.Thread(target=self._process.wait, daemon=True).start()  # freeing gigabytes takes a while


_spare: list[ChildProcess] = []


def start_spare() -> None:
    """Start a child now, so that the next job need not wait for Python to start."""
    if not _spare:
        _spare.append(ChildProcess())


def run_apart(work: Callable[[], T], shape: Shape) -> T:
    seconds = min(MAX_SECONDS, MIN_SECONDS + shape.recording_bytes / BYTES_PER_SECOND)
    return run_within(Limit(seconds, "for this shape"), work)


def run_within(limit: Limit, work: Callable[[], T]) -> T:
    try:
        child = _spare.pop()
    except IndexError:
        child = ChildProcess()
    return (child if child.is_alive else ChildProcess()).run(work, limit)
