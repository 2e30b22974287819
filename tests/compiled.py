"""The cache of compiled code that all tests share, and that is kept from one run of them to the next."""

import shutil
import subprocess
import sys

from filelock import FileLock

from microgpt_tui.engine import cache
from tests.support import ROOT

PROGRAM = "from tests.support import plan_of; plan_of(precision={}).start().setup.network().warm_up()"
FILLED = "filled"


def fill():
    """Compile each precision in a process of its own, unless that is done, and remove the code of other sources."""
    folder = cache._folder()
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder.parent.with_suffix(".lock")):
        for other in set(folder.parent.iterdir()) - {folder}:
            shutil.rmtree(other)
        if (folder / FILLED).exists():
            return
        cache.claim_first_start()  # Otherwise the program would start a third process to compile the same.
        compilers = [subprocess.Popen([sys.executable, "-c", PROGRAM.format(bits)], cwd=ROOT) for bits in (64, 32)]
        assert [compiler.wait() for compiler in compilers] == [0, 0]
        (folder / FILLED).touch()
