"""Phases of equally many tasks, which any number of threads get through together.

Each thread takes whatever task is free, so one alone does them all, and none waits for a thread that has no task.
"""

import numpy as np

from ..arrays import Ints
from .cpu import atomic_increment, atomic_load, compare_and_swap
from .jit import inline
from .lanes import address

LINE = 16  # counters apart, so that no two share a cache line
SPINS = 200_000  # some tens of microseconds
NONE_FREE = -1


def board(n_tasks: int) -> Ints:
    """Make the counters: how many tasks are done, and for each task in how many phases it has been taken."""
    return np.zeros((1 + n_tasks, LINE), np.int64)


@inline
def current(board: Ints) -> int:
    n_done: int = atomic_load(address(board))
    return n_done // (len(board) - 1)


@inline
def take(board: Ints, phase: int, first_choice: int) -> int:
    """Claim a free task. A thread that starts at the same one each time keeps that task's memory in its cache."""
    n_tasks = len(board) - 1
    for i in range(first_choice, first_choice + n_tasks):
        task = i if i < n_tasks else i - n_tasks
        counter = address(board) + (1 + task) * LINE
        if atomic_load(counter) == phase and compare_and_swap(counter, phase, phase + 1):
            return task
    return NONE_FREE


@inline
def finish(board: Ints) -> None:
    atomic_increment(address(board))


@inline
def await_end(board: Ints, phase: int) -> bool:
    """Spin until the phase ends. Return False if that takes so long that the thread had better sleep."""
    goal = (phase + 1) * (len(board) - 1)
    for _ in range(SPINS):  # noqa: SIM110 (Numba has no generators)
        if atomic_load(address(board)) >= goal:
            return True
    return False
