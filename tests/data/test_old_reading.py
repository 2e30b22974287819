"""Runs that release 0.2.0 saved, on files that are read in another way now."""

import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from microgpt_tui import folders
from microgpt_tui.errors import UserError
from microgpt_tui.plan import Plan
from microgpt_tui.screen.tour import script
from microgpt_tui.storage import checkpoint, saves
from microgpt_tui.worker.commands import Follow, Open
from tests.data.samples import SAVED_BY_0_2_0, write
from tests.support import FIXTURES, NAMES, command
from tests.ui.driving import dashboard

SAVED = FIXTURES / "release-0.2.0"
DATA = {Path(name).stem: name for name in SAVED_BY_0_2_0 if "/" not in name} | {"project": "project"}
AGAIN = Path("again.safetensors")


@pytest.fixture(autouse=True)
def files():
    write(SAVED_BY_0_2_0)


def resumed(name):
    return Plan.resume(SAVED / f"{name}.safetensors", {"data": DATA[name]})


def assert_repeats(plan):
    """Train from step 0. The last digits depend on the CPU."""
    history = replace(plan, saved=None).start().seek(plan.saved.step).history
    np.testing.assert_allclose(history.losses, plan.saved.losses, rtol=1e-5)
    np.testing.assert_allclose(np.array(history.evaluations), np.array(plan.saved.evaluations), rtol=1e-4)


@pytest.mark.parametrize("name", DATA)
def test_a_saved_run_keeps_its_text_and_its_losses_also_when_saved_again(name):
    plan = resumed(name)
    assert_repeats(plan)
    checkpoint.Checkpoint.of(plan.start().newest).write(AGAIN)
    again = Plan.resume(AGAIN, {})
    assert again.settings.is_legacy
    assert_repeats(again)


@pytest.mark.parametrize("name", ["piped", "project"])
def test_a_kept_copy_serves_as_it_is(name):
    shutil.rmtree("project")
    shutil.copytree(SAVED, folders.state() / saves.DATA)
    assert_repeats(Plan.resume(SAVED / f"{name}.safetensors", {}))


def test_piped_data_can_be_piped_again():
    result = command("train", "--resume", SAVED / "piped.safetensors", "--data", "-", piped=SAVED_BY_0_2_0["book.txt"])
    assert "held-out loss 3.74" in result.stderr


def test_sample_finds_the_old_text_to_tell_what_is_new():
    result = command("sample", SAVED / "quotes.safetensors", "--data", "quotes.tsv", "--new-only", "--count", 3)
    assert (result.returncode, len(result.stdout.splitlines())) == (0, 3)


@pytest.mark.parametrize("is_watched", [False, True])
async def test_a_run_that_is_tested_on_trained_text_says_so_when_it_is_opened(is_watched):
    plan = resumed("twice")
    assert "470 of its 470 held-out characters are also trained on" in plan.notes[0]
    assert "too low" not in "".join(resumed("project").notes)
    saves.save(plan.start().newest, AGAIN)
    async with dashboard(opening=Follow(plan, AGAIN) if is_watched else Open(plan, play=False)) as user:
        await user.until("held-out loss is too low")


def test_a_new_run_on_the_text_of_an_old_one_resumes():
    old = resumed("quotes")
    saves.save(Plan.new({"column": "text"}, old.text).start().seek(3), AGAIN)
    assert Plan.resume(AGAIN, {}).text.documents == old.text.documents


def test_a_new_run_on_a_folder_resumes_with_that_folder_and_no_other():
    checkpoint.Checkpoint.of(Plan.new({"data": "project"}).start().seek(3)).write(AGAIN)
    expected = SAVED_BY_0_2_0["project/story.txt"].splitlines() + NAMES
    assert Plan.resume(AGAIN, {"data": "project"}).text.documents == expected
    write({"project/more.txt": "more"})
    with pytest.raises(UserError, match="is not the data"):
        Plan.resume(AGAIN, {"data": "project"})


@pytest.mark.parametrize("name", ["titles.csv", "stories.jsonl", "pandas.csv"])
def test_a_tour_reads_whole_rows_without_saying_so(name):
    write({"tour.toml": f'[runs.a]\ndata = "{name}"\n[[stop]]\ncaption = "Hello"\n'})
    [stop] = script.read(Path("tour.toml"))
    assert stop.plan.text.documents == SAVED_BY_0_2_0[name].splitlines()
