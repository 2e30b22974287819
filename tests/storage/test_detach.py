"""Starting the background trainer on Windows, with a mock in place of the system."""

from types import SimpleNamespace

import pytest

from microgpt_tui.commands import dashboard
from microgpt_tui.errors import UserError
from microgpt_tui.storage import detach
from microgpt_tui.storage.autosave import Autosave
from tests.support import plan_of

DETACHED_PROCESS = 0x8
NO_WINDOW = 0x08000000
BREAKAWAY = 0x01000000


@pytest.fixture
def windows(monkeypatch):
    """Return a system that refuses the flags in `denied`, and whose trainers claim the run."""
    snapshot = plan_of().start().seek(3)
    autosave = Autosave(snapshot)
    system = SimpleNamespace(saved=autosave.save(snapshot), denied=0, started=[])
    autosave.release()

    def popen(_, creationflags, **__):
        if creationflags & system.denied:
            raise PermissionError(13, "Access is denied")
        system.started.append(creationflags)
        autosave.reserve()
        return SimpleNamespace(poll=lambda: None, returncode=None)

    monkeypatch.setattr(detach, "IS_WINDOWS", True)
    monkeypatch.setattr(detach.subprocess, "Popen", popen)
    return system


@pytest.mark.parametrize("may_leave", [True, False])
def test_the_trainer_has_no_window_and_leaves_the_job_or_else_the_user_is_told(windows, may_leave, capsys):
    windows.denied = 0 if may_leave else BREAKAWAY
    dashboard._report_detached(detach.train_in_background(windows.saved))
    [flags] = windows.started
    assert flags & NO_WINDOW and not flags & DETACHED_PROCESS
    assert bool(flags & BREAKAWAY) == may_leave
    assert ("may end when you close this" in capsys.readouterr().err) != may_leave


def test_a_trainer_that_cannot_start_at_all_is_an_error(windows):
    windows.denied = NO_WINDOW
    with pytest.raises(UserError, match=r"cannot start .*Access is denied"):
        detach.train_in_background(windows.saved)
