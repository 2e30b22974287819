"""A file that masks its own questions is pointed to --answer-only, and no other file is."""

from pathlib import Path

import pytest

from microgpt_tui.model.model import find_model
from microgpt_tui.plan import Plan
from microgpt_tui.training.own_mask import notes_on_own_mask
from microgpt_tui.training.setup import RunSetup
from microgpt_tui.worker.commands import Open, Reload
from tests.model.edits import LOSS, edited, saved
from tests.screen.headless import headless
from tests.support import command

SMALL = {"n_embd": 4, "n_head": 1, "steps": 5}
EQUALS = 10  # This is the token of "=", after the ten digits.
BY_POSITION = f"({LOSS}) * (position >= 6)"
BY_TOKEN = f"({LOSS}) if sum(each == {EQUALS} for each in tokens[: position + 1]) > 0 else 0"
WITH_SEPARATOR = f"({LOSS}) * sum(each == {EQUALS} for each in tokens[: position + 2])"
DOUBLES = {"data": "doubles.txt"}
FLAG = "use --answer-only"
BOTH_FLAGS = "use --answer-after = --answer-only"


def model_with(loss):
    return saved(edited((f"yield {LOSS}", f"yield {loss}")))


@pytest.mark.parametrize(
    ("loss", "choices", "advice"),
    [
        (BY_POSITION, {"data": "reverse"}, FLAG),
        (BY_POSITION, {"data": "reverse", "answer_only": True}, None),
        (BY_POSITION, {"data": "names"}, None),
        (BY_TOKEN, DOUBLES | {"answer_after": "="}, FLAG),
        (BY_TOKEN, DOUBLES, BOTH_FLAGS),
        (WITH_SEPARATOR, DOUBLES | {"answer_after": "=", "precision": 32}, FLAG),
        (WITH_SEPARATOR, DOUBLES, BOTH_FLAGS),
        (f"({LOSS}) * (1 if position >= 6 else 1e-6)", {"data": "reverse"}, None),
        (f"({LOSS}) * position", {"data": "reverse"}, None),
        (f"({LOSS}) * position", DOUBLES, None),
        (f"({LOSS}) * (position < 6)", {"data": "reverse"}, None),
    ],
)
def test_only_a_loss_that_teaches_nothing_of_the_questions_gets_the_advice(loss, choices, advice):
    Path("doubles.txt").write_text("".join(f"{n}={2 * n}\n" for n in range(300)), encoding="utf-8")
    plan = Plan.new(SMALL | choices | {"model": model_with(loss)})
    notes = notes_on_own_mask(RunSetup.build(plan.recording, plan.settings, plan.text))
    assert [note.partition(": ")[2] for note in notes] == ([advice] if advice else [])


def test_train_says_it_once():
    result = command("train", "--data", "reverse", "--steps", 5, "--model", model_with(BY_POSITION))
    assert result.stderr.count(FLAG) == 1


def test_the_dashboard_says_it_when_a_run_opens_and_when_an_edit_brings_the_mask():
    def notice_after(command):
        screen.send(command)
        return screen.presenter.worker.status.notice.text

    masking = find_model(model_with(BY_POSITION))
    plan = Plan.new(SMALL | {"data": "reverse"})
    with headless() as screen:
        screen.send(Open(plan, play=False))
        assert FLAG in notice_after(Reload(masking))
        assert FLAG not in notice_after(Reload(masking))
        assert FLAG in notice_after(Open(plan.with_model(masking), play=False))
