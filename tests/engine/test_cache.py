import os
import shutil
from pathlib import Path

from tests.support import command

EXPECTED = "step   20 /   20 | loss"


def test_a_damaged_cache_costs_only_a_compile(tmp_path):
    good = command("train", "--steps", 20).stdout
    shutil.copytree(os.environ["XDG_CACHE_HOME"], "cache")
    indexes = list(Path("cache").rglob("*.nbi"))
    for index in indexes:
        index.write_bytes(b"garbage")
    assert indexes
    assert command("train", "--steps", 20, env=os.environ | {"XDG_CACHE_HOME": str(tmp_path / "cache")}).stdout == good


def test_a_home_that_cannot_be_written_costs_only_the_cache_even_on_a_generic_cpu():
    good = command("train").stdout
    nowhere = {"XDG_CACHE_HOME": os.devnull, "XDG_STATE_HOME": os.devnull, "NUMBA_CPU_NAME": "generic"}
    assert "sample 20: jalie" in good
    assert command("train", env=os.environ | nowhere).stdout == good


def test_no_change_of_shape_compiles_again():
    def cached():
        return sorted(Path(os.environ["XDG_CACHE_HOME"]).rglob("*.nbc"))

    before = cached()
    assert EXPECTED in command("train", "--steps", 20, "--data", "sort", "--n-embd", 6, "--n-head", 3).stdout
    assert cached() == before != []
