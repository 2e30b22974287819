"""Every command, start to end, with its peak memory."""

import os
import subprocess
import time

from tests.support import COMMAND

from .cases import CASES


def timed(*arguments):
    """Seconds and megabytes. The output goes to out.txt."""
    with open("out.txt", "wb") as out:  # noqa: PTH123
        start = time.perf_counter()
        process = subprocess.Popen([*COMMAND, *map(str, arguments)], stdout=out, stderr=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, arguments
    return time.perf_counter() - start, usage.ru_maxrss / 1000


def rows(arguments):
    def cell(*words):
        return "{:.2f} s, {:.0f} MB".format(*timed(*words))

    yield "case", "`train --steps 1`", "`train --save`", "`train --resume`", "`sample`", "`figures --resume`"
    for name in arguments.cases:
        flags = CASES[name]()
        yield (
            name,
            cell("train", *flags, "--steps", 1),
            cell("train", *flags, "--save", "run.st"),
            cell("train", "--resume", "run.st"),
            cell("sample", "run.st"),
            cell("figures", "out", "--resume", "run.st"),
        )
    for command in ("--help", "--version", "datasets", "tour", "runs"):
        yield f"`{command}`", f"{timed(command)[0]:.2f} s", "", "", "", ""
