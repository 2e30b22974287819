"""Use an installed command as a user would, in an empty folder: python -m tests.installed PATH/TO/microgpt-tui"""

import contextlib
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.terminal.emulator import Terminal

A_PANE_OF_EACH = {
    "data": "Vocabulary",
    "history": "Writing",
    "prompt": "Completions",
    "model": "Numbers",
    "weights": "Matrix",
    "graph": "Consumers",
}

program = [sys.argv[1]]
os.environ.pop("PYTHONPATH", None)
with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
    os.environ |= {"XDG_CACHE_HOME": folder, "XDG_STATE_HOME": folder}
    assert b"sample 20: jalie" in subprocess.check_output([*program, "train", "--save", "run"])
    subprocess.check_output([*program, "figures", "out", "--resume", "run"])
    assert len(list(Path("out").glob("*.svg"))) == 6
    with Terminal("--data", "japanese-names", "--pace", "max", program=program) as terminal:
        terminal.wait("done")
        for view, title in A_PANE_OF_EACH.items():
            terminal.open(view)
            terminal.wait(title)
            terminal.watch(0.3)
            assert "cannot show" not in terminal.text
        terminal.press("e")
        terminal.wait("Exported")
        terminal.press("q")
        assert terminal.finish() == 0
    with Terminal("--tour", program=program) as terminal:
        terminal.wait("1/20")
        terminal.press(*["pagedown"] * 16)
        terminal.wait("Without attention it gets \\d+%")
    Path("my_gpt.py").write_bytes(subprocess.check_output([*program, "model", "gelu"]))
    table = subprocess.check_output([*program, "compare", "--model", "original", "my_gpt.py", "--batch-size", "2"])
    assert b"my_gpt.py" in table
    subprocess.check_call([*program, "tour", "--html", "talk.html"])
    assert Path("talk.html").read_text(encoding="utf-8").count("<section") == 20
    with Terminal("--prose", "--data", "my_gpt.py", "--steps", 10**6, program=program) as terminal:
        terminal.wait(lambda: terminal.step > 0)
        terminal.press("D")
        assert terminal.finish() == 0
        name = re.search(r"microgpt-tui watch (\w+)", terminal.text)[1]
    try:
        with Terminal("watch", program=program) as terminal:
            terminal.wait("watching")
    finally:
        subprocess.check_call([*program, "runs", "stop", name])
print(subprocess.check_output([*program, "--version"], text=True).strip(), "works as installed")
