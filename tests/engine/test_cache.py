import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from numba.core.errors import TypingError

from microgpt_tui import folders
from microgpt_tui.engine import cache, jit
from tests.denied import deny
from tests.support import COMMAND, ROOT, command, process

EXPECTED = "step   20 /   20 | loss"
DAMAGE = {
    "a page of zeros": lambda content: content[:4096] + bytes(4096) + content[8192:],
    "all zeros": lambda content: bytes(len(content)),
    "cut in half": lambda content: content[: len(content) // 2],
    "empty": lambda _: b"",
    "first byte flipped": lambda content: flipped(content, 0),
    "middle byte flipped": lambda content: flipped(content, len(content) // 2),
    "last byte flipped": lambda content: flipped(content, len(content) - 1),
}


def flipped(content, at):
    return content[:at] + bytes([content[at] ^ 1]) + content[at + 1 :]


def files_in(folder):
    """Each with what changes when it is written again."""
    files = {}
    for path in Path(folder).rglob("*"):
        if path.is_file():
            status = path.stat()
            files[path] = (status.st_ino, status.st_mtime_ns)
    return files


def with_own_cache(folder):
    """Return an environment with a copy of the shared cache, to which other tests may be adding meanwhile."""
    partial_files = shutil.ignore_patterns(".*")
    shutil.copytree(folders.cache(), folder / folders.NAME, ignore=partial_files)
    return os.environ | {"XDG_CACHE_HOME": str(folder)}


def double(x):
    return 2 * x


def count_compiles(x=3):
    """How often a new process would compile to call `double(x)`."""
    compiled = jit.entry(double)
    assert compiled(x) == 2 * x
    return compiled.stats.cache_misses.total()


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """An empty cache, in place of the one that all tests share."""
    monkeypatch.setattr(folders, "cache", lambda: tmp_path / "cache")
    cache._folder.cache_clear()
    yield tmp_path / "cache"
    cache._folder.cache_clear()


@pytest.mark.parametrize("damage", DAMAGE)
def test_any_damage_costs_one_compile(folder, damage):
    assert not jit.is_compiled()
    assert count_compiles() == 1
    [path] = files_in(folder)
    path.write_bytes(DAMAGE[damage](path.read_bytes()))
    assert not jit.is_compiled()
    assert count_compiles() == 1
    assert jit.is_compiled()
    assert count_compiles() == 0


def test_code_under_another_name_is_not_run(folder):
    count_compiles(3)
    count_compiles(0.25)
    first, second = files_in(folder)
    shutil.copy(first, second)
    assert count_compiles(3) + count_compiles(0.25) == 1


def test_closures_of_one_function_keep_their_own_code(folder):
    def times(factor):
        def multiply(x):
            return factor * x

        return jit.entry(multiply)

    assert times(2)(5) == 10
    assert times(3)(5) == 15


@pytest.mark.slow
def test_two_starts_at_once_mend_a_damaged_cache(tmp_path):
    good = command("train", "--steps", 20).stdout
    env = with_own_cache(tmp_path / "cache")
    before = files_in("cache")
    assert before
    for path in before:
        path.write_bytes(DAMAGE["a page of zeros"](path.read_bytes()))
    train = [*COMMAND, "train", "--steps", "20"]
    starts = [subprocess.Popen(train, env=env, stdout=subprocess.PIPE, encoding="utf-8") for _ in range(2)]
    assert [start.communicate()[0] for start in starts] == [good, good]
    mended = files_in("cache")
    assert mended.keys() == before.keys()
    assert process("train", "--steps", 20, env=env).stdout == good
    assert files_in("cache") == mended


def test_an_exception_in_an_entry_propagates_and_leaves_the_cache_alone(folder):
    count_compiles()
    before = files_in(folder)
    with pytest.raises(TypingError):
        jit.entry(double)(None)
    with pytest.raises(TypeError, match="too many arguments"):
        jit.entry(double)(np.zeros(1), 2)
    assert files_in(folder) == before
    assert count_compiles() == 0


def test_a_denied_folder_costs_only_a_compile_on_windows(folder, monkeypatch):
    count_compiles(3)
    deny(folder, monkeypatch)
    assert count_compiles(3) == 0
    assert count_compiles(0.25) == 1
    assert len(files_in(folder)) == 1


def test_having_no_home_costs_only_a_compile(folder, monkeypatch):
    def homeless():
        raise RuntimeError("could not determine the home directory")

    monkeypatch.setattr(folders, "cache", homeless)
    assert count_compiles() == 1
    assert not jit.is_compiled()


def test_an_edit_to_a_kernel_in_another_file_compiles_again():
    def is_compiled():
        ask = "from microgpt_tui.engine import jit; print(jit.is_compiled())"
        return subprocess.check_output([sys.executable, "-c", ask], text=True).strip()

    shutil.copytree(ROOT / "microgpt_tui", "microgpt_tui")
    assert is_compiled() == "True"
    with Path("microgpt_tui/engine/rows.py").open("a") as source:
        source.write("# edited\n")
    assert is_compiled() == "False"


@pytest.mark.slow
def test_a_home_that_cannot_be_written_costs_only_the_cache_even_on_a_generic_cpu():
    good = command("train").stdout
    nowhere = {"XDG_CACHE_HOME": os.devnull, "XDG_STATE_HOME": os.devnull, "NUMBA_CPU_NAME": "generic"}
    assert "sample 20: jalie" in good
    assert process("train", env=os.environ | nowhere).stdout == good


def test_no_change_of_shape_compiles_again(tmp_path):
    def cached():
        return sorted(Path("cache").rglob("*.nbc"))

    env = with_own_cache(tmp_path / "cache")
    before = cached()
    assert EXPECTED in process("train", "--steps", 20, "--data", "sort", "--n-embd", 6, "--n-head", 3, env=env).stdout
    assert before
    assert cached() == before
