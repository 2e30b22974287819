"""The cores that this process may use, and helpers on them. Nobody waits for a helper that has not begun."""

import functools
import itertools
import os
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

from .cpu_quota import quotas

T = TypeVar("T")


@functools.cache
def usable_cores() -> int:
    allowed = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min([allowed, *quotas()])


@functools.cache
def _helpers() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(max(1, usable_cores() - 1), "helper")


def invite(take_part: Callable[[int], object], team_size: int) -> None:
    """Call each member from 1 on when a helper is free, which may be after the caller has done all the work."""
    for member in range(1, team_size):
        _helpers().submit(take_part, member)


def share(work: Callable[[int, int], T], n_tasks: int, team_size: int) -> list[T]:
    """Call `work(member, task)` for each task. The caller is member 0."""
    results: list[Future[T]] = [Future() for _ in range(n_tasks)]
    tasks = itertools.count()

    def take_part(member: int) -> None:
        while (task := next(tasks)) < n_tasks:
            try:
                results[task].set_result(work(member, task))
            except Exception as error:
                results[task].set_exception(error)

    invite(take_part, team_size)
    take_part(0)
    return [result.result() for result in results]
