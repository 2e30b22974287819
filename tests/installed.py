"""Use an installed command as a user would, in an empty folder: python -m tests.installed PATH/TO/microgpt-tui"""

import contextlib
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.terminal.emulator import Terminal

program = [sys.argv[1]]
os.environ.pop("PYTHONPATH", None)
with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
    os.environ |= {"XDG_CACHE_HOME": folder, "XDG_STATE_HOME": folder}
    assert b"sample 20: jalie" in subprocess.check_output([*program, "train", "--save", "run"])
    subprocess.check_output([*program, "figures", "out", "--resume", "run"])
    assert len(list(Path("out").glob("*.svg"))) == 5
    with Terminal("--data", "japanese-names", "--pace", "max", program=program) as terminal:
        terminal.wait("done")
        for title in ("Vocabulary", "Writing", "Completions", "Numbers", "Matrix", "Consumers"):
            terminal.press("tab")
            terminal.wait(title)
            terminal.watch(0.3)
            assert "cannot show" not in terminal.text
        terminal.press("e")
        terminal.wait("Exported")
        terminal.press("q")
        assert terminal.finish() == 0
    with Terminal("--tour", program=program) as terminal:
        terminal.wait("31,904 real first names")
        terminal.press(*["pagedown"] * 16)
        terminal.wait("Switch it off, and only \\d+%")
print(subprocess.check_output([*program, "--version"], text=True).strip(), "works as installed")
