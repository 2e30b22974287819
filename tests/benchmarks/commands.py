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


def measured(*arguments):
    return "{:.2f} s, {:.0f} MB".format(*timed(*arguments))


def rows(arguments):
    yield "case", "`train --steps 1`", "`train --save`", "`train --resume`", "`sample`", "`figures --resume`"
    for name in arguments.cases:
        flags = CASES[name]()
        yield (
            name,
            measured("train", *flags, "--steps", 1),
            measured("train", *flags, "--save", "run.st"),
            measured("train", "--resume", "run.st"),
            measured("sample", "run.st"),
            measured("figures", "out", "--resume", "run.st"),
        )
    for command in ("--help", "datasets", "model", "runs", "tour", "tour --html talk.html", "train --data modular"):
        yield f"`{command}`", f"{timed(*command.split())[0]:.2f} s", "", "", "", ""
