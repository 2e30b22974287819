import os

import pytest
from hypothesis import settings

from microgpt_tui.engine import cache
from microgpt_tui.plan import Plan

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session", autouse=True)
def compiled(request):
    """Fill the cache of compiled code before any test waits on it. The next test run finds it filled."""
    os.environ["XDG_CACHE_HOME"] = str(request.config.cache.mkdir("compiled"))
    cache.claim_first_start()  # or a second process would compile the same
    for precision in (64, 32):
        Plan.new({"data": "names", "precision": precision}).start().setup.network().warm_up()


@pytest.fixture(autouse=True)
def own_folders(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def trained():
    """The default run, finished. Tests may look at it, but not move it."""
    run = Plan.new({"data": "names"}).start()
    run.seek(1000)
    return run
