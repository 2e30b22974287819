"""Find the CPU quotas that Linux's control groups put on this process, as in a container or under systemd."""

import contextlib
import math
import os
import re
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import NamedTuple

PROCESS = Path("/proc/self")
QUOTA_FILES = {1: ("cpu.cfs_quota_us", "cpu.cfs_period_us"), 2: ("cpu.max",)}  # by the version of control groups


class Mount(NamedTuple):
    version: int
    group: PurePosixPath  # a container sees only this group and those below it
    folder: Path


def quotas() -> list[int]:
    """Return the quotas, in whole cores, of the process's group and of those above it."""
    found = []
    with contextlib.suppress(OSError):  # other systems have no control groups
        groups = _own_groups()
        for mount in _mounts():
            for folder in _folders(mount, groups.get(mount.version, mount.group)):
                if cores := _quota(folder, mount.version):
                    found.append(cores)
    return found


def _own_groups() -> dict[int, PurePosixPath]:
    """Return the process's group in each version. A hybrid system has both."""
    groups = {}
    for line in _lines(PROCESS / "cgroup"):
        _, controllers, group = line.split(":", 2)
        if not controllers:
            groups[2] = PurePosixPath(group)
        elif "cpu" in controllers.split(","):
            groups[1] = PurePosixPath(group)
    return groups


def _mounts() -> Iterator[Mount]:
    """Yield the mounted hierarchies that can limit the CPU."""
    for line in _lines(PROCESS / "mountinfo"):
        fields = line.split(" ")
        kind, *_, options = fields[fields.index("-") + 1 :]
        group, folder = map(_unescaped, fields[3:5])
        if kind == "cgroup2":
            yield Mount(2, PurePosixPath(group), Path(folder))
        elif kind == "cgroup" and "cpu" in options.split(","):
            yield Mount(1, PurePosixPath(group), Path(folder))


def _folders(mount: Mount, group: PurePosixPath) -> list[Path]:
    """Return the folders of a group and of those above it, as far as the mount shows them."""
    if not group.is_relative_to(mount.group):  # a container may know its own group by another name
        return [mount.folder]
    below = group.relative_to(mount.group)
    return [mount.folder / each for each in (below, *below.parents)]


def _quota(folder: Path, version: int) -> int | None:
    try:
        text = " ".join((folder / name).read_text() for name in QUOTA_FILES[version])
        quota, period = map(int, text.split())
    except (OSError, ValueError):  # version 2 writes "max" for no limit
        return None
    return math.ceil(quota / period) if quota > 0 else None  # and version 1 writes -1


def _lines(path: Path) -> list[str]:
    return [os.fsdecode(line) for line in path.read_bytes().split(b"\n") if line]


def _unescaped(field: str) -> str:
    """Restore the spaces and backslashes of a path, which the list of mounts writes in octal."""
    return re.sub(r"\\([0-7]{3})", lambda match: chr(int(match[1], 8)), field)
