import os
import shutil
import sys
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("quick")

WORKERS = 2


def pytest_configure(config):
    """Set the environment of the tests, before any of them imports NumPy or matplotlib."""
    os.environ["XDG_CACHE_HOME"] = str(config.cache.mkdir("compiled"))
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # The command does the same, since idle threads spin.
    # Without bytecode, each of the many processes that the tests start would compile the package's source again.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    sys.dont_write_bytecode = False


def pytest_xdist_auto_num_workers(config):
    """Start no workers for a single file, which they would only delay."""
    files = {argument.partition("::")[0] for argument in config.args}
    return 0 if len(files) == 1 and Path(files.pop()).is_file() else WORKERS


@pytest.fixture(scope="session")
def filled_cache():
    from tests import compiled  # This loads Numba, which some tests never need.

    compiled.fill()


@pytest.fixture(autouse=True)
def compiled_code(request, monkeypatch):
    """Fill the cache of compiled code before a test can wait on it, or make sure that the test runs no model."""
    if request.node.get_closest_marker("no_compiled_code"):
        monkeypatch.setitem(sys.modules, "microgpt_tui.model.runtime.network", None)  # Importing it now raises.
    else:
        request.getfixturevalue("filled_cache")


@pytest.fixture(autouse=True)
def own_folders(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    monkeypatch.chdir(tmp_path)


@pytest.fixture(autouse=True)
def no_spare_child():
    """Close the child that a dashboard left waiting, which would run the next test's model in this test's folder."""
    yield
    child_process = sys.modules.get("microgpt_tui.model.recording.child_process")
    while child_process and child_process._spare:
        child_process._spare.pop()._close()


@pytest.fixture
def original_script():
    """Copy the original and its names into the test's folder, or skip the test if they are not at hand."""
    names = os.environ.get("MAKEMORE_NAMES")
    if not names or not Path(names).with_name("microgpt.py").exists():
        pytest.skip("needs a copy of the original beside its names")
    shutil.copy(names, "input.txt")
    return shutil.copy(Path(names).with_name("microgpt.py"), ".")


@pytest.fixture(scope="session")
def trained(filled_cache):
    """Return the default run, finished. Tests may look at it, but not move it."""
    from tests.support import plan_of

    run = plan_of().start()
    run.seek(1000)
    return run
