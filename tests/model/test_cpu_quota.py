"""The cores that control groups leave to a process, on mock trees of a machine with 64."""

import os

import pytest

from microgpt_tui.model.runtime import cpu_quota, threads

pytestmark = pytest.mark.no_compiled_code


def v1(folder, quota):
    return {f"{folder}/cpu.cfs_quota_us": quota, f"{folder}/cpu.cfs_period_us": 100_000}


V1 = ("/", "cpu,cpuacct", "cgroup", "rw,cpu,cpuacct")
CPUSET = ("/", "cpuset", "cgroup", "rw,cpuset")
V2 = ("/", "unified", "cgroup2", "rw,nsdelegate")
# Each has the process's groups, the mounts, the files and the right number of cores.
LAYOUTS = {
    "version 1": ("4:cpu,cpuacct:/job", [V1], v1("cpu,cpuacct", -1) | v1("cpu,cpuacct/job", 100_000), 1),
    "version 1 without a limit": ("4:cpu,cpuacct:/job", [V1], v1("cpu,cpuacct/job", -1), 64),
    "a tighter parent": ("4:cpu,cpuacct:/a/b", [V1], v1("cpu,cpuacct/a", 250_000) | v1("cpu,cpuacct/a/b", -1), 3),
    "another group's limit": (
        "4:cpu,cpuacct:/mine\n3:cpuset:/other",
        [CPUSET, V1],
        v1("cpu,cpuacct/other", 100_000) | v1("cpu,cpuacct/mine", 800_000),
        8,
    ),
    "hybrid": ("4:cpu,cpuacct:/job\n1:name=systemd:/x\n0::/x", [V2, V1], v1("cpu,cpuacct/job", 200_000), 2),
    "hybrid with the CPU in version 2": ("3:cpuset:/\n0::/x", [CPUSET, V2], {"unified/x/cpu.max": "400000 100000"}, 4),
    "a container": ("4:cpuacct,cpu:/docker/1f", [("/docker/1f", *V1[1:])], v1("cpu,cpuacct", 50_000), 1),
    "a service in a container": (
        "4:cpu,cpuacct:/docker/1f/job",
        [("/docker/1f", *V1[1:])],
        v1("cpu,cpuacct", 800_000) | v1("cpu,cpuacct/job", 200_000),
        2,
    ),
    "a container with a namespace": ("4:cpu,cpuacct:/", [("/docker/1f", *V1[1:])], v1("cpu,cpuacct", 300_000), 3),
    "odd names": (
        "4:cpu:/a\\x2db/c:d",
        [("/a\\134x2db", "my\\040cpu", "cgroup", "rw,cpu")],
        v1("my cpu/c:d", 500_000),
        5,
    ),
    "version 2": ("0::/a/b", [V2], {"unified/a/cpu.max": "150000 100000", "unified/a/b/cpu.max": "max 100000"}, 2),
    "version 2 in a container": ("0::/", [V2], {"unified/cpu.max": "50000 100000"}, 1),
    "more than the machine has": ("0::/", [V2], {"unified/cpu.max": "9900000 100000"}, 64),
    "nothing mounted": ("0::/", [], {}, 64),
}


@pytest.fixture(autouse=True)
def machine(monkeypatch, tmp_path):
    monkeypatch.setattr(cpu_quota, "PROCESS", tmp_path)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(64), raising=False)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_quota_limits_the_cores(layout, tmp_path):
    groups, mounts, files, cores = LAYOUTS[layout]
    lines = ["22 1 8:1 / / rw,relatime - ext4 /dev/sda1 rw"]
    for group, folder, kind, options in mounts:
        lines.append(f"30 22 0:26 {group} {tmp_path}/{folder} rw,nosuid shared:9 master:2 - {kind} cgroup {options}")
    for name, content in (files | {"cgroup": groups, "mountinfo": "\n".join(lines)}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"{content}\n")
    assert threads.usable_cores.__wrapped__() == cores


def test_a_system_without_control_groups_uses_every_core():
    assert threads.usable_cores.__wrapped__() == 64
