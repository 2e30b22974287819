"""What the panes show must not mislead."""

import re
import sys
import unicodedata
from pathlib import Path
from xml.etree import ElementTree

import pytest

from microgpt_tui import glyphs
from microgpt_tui.charts import ascii, passage
from microgpt_tui.charts.plot import Plot
from microgpt_tui.model.sampling_options import SamplingOptions
from microgpt_tui.probes.samples import Mark, Sample, samples
from microgpt_tui.screen.widgets import large
from tests.support import PROSE, QUICK_PROSE, plan_of

from .driving import dashboard

SPACES = [chr(code) for code in range(sys.maxunicode) if unicodedata.category(chr(code)) == "Zs"]
BLANKS = "\u00ad\u034f\u115f\u1160\u17b4\u180b\u180e\u200b\u2060\u2800\u3164\ufe0f\ufeff\uffa0\U0001d159\U000e0020"


async def test_a_fork_that_spikes_and_recovers_is_in_sight_in_live_runs_and_the_figures(monkeypatch):
    plots = []
    axes = Plot.axes
    monkeypatch.setattr(Plot, "axes", lambda plot, *arguments: plots.append(plot) or axes(plot, *arguments))
    async with dashboard() as user:
        await user.go_to(300)
        await user.press("f", *"0.1", "enter")
        await user.until("done")
        await user.settle()
        tests = [each.loss for each in user.worker.status.run.history.evaluations]
        assert max(tests) > 10 and tests[-1] < 3
        await user.press("home")
        for view in ("live", "runs"):
            await user.open(view)
            assert plots[-1].low < tests[-1] < plots[-1].high < 6
            assert user.text.count("▲") > 1 and "▲ off the top" in user.text
        await user.press("end", "e")
        await user.until("Exported")
    texts = ElementTree.parse(Path("microgpt-step-1000/01_loss_curve.svg")).getroot().itertext()
    assert 3 < max(float(text) for text in texts if re.fullmatch(r"\d+\.\d+", text)) < 6


async def test_sums_that_are_known_by_heart_get_no_tick():
    async with dashboard(plan_of(data="modular"), size=(80, 24)) as user:
        await user.go_to(250)
        await user.open("live")
        assert re.search(r"held-out [\d.]+, \d% right", user.text) and "● seen ✓ new ✗ wrong" in user.text
        assert len(re.findall(r"● \w\+\w=\w", user.text)) > 10
        assert len(re.findall(r"✓ \w\+\w=\w", user.text)) < 2


@pytest.mark.parametrize(
    ("content", "choices"),
    [(None, {"data": "sort"}), ("\n".join(f"{n}>{n % 10}" for n in range(1000)), {"answer_after": ">", "steps": 600})],
    ids=["built in", "own"],
)
def test_a_tick_is_for_a_right_answer_that_was_not_trained_on(content, choices):
    plan = plan_of(content, **choices)
    snapshot = plan.start().seek(plan.settings.steps)
    corpus = snapshot.setup.corpus
    trained = set(corpus.texts[: min(corpus.n_train, snapshot.schedule.document(snapshot.step))])
    written = samples(snapshot, SamplingOptions(1.0), 500).items
    right = [sample for sample in written if corpus.task.is_right(sample.text)]
    assert {(each.mark, each.text in trained) for each in right} == {(Mark.RIGHT, False), (Mark.RIGHT_TRAINED, True)}


def test_each_kind_of_space_has_a_sign_of_its_own_in_one_cell():
    signs = [glyphs.visible(space) for space in [*SPACES, "\t", "\u200b"]]
    assert len(set(signs)) == len(signs) and all(glyphs.width(sign) == 1 for sign in signs)
    plain, *others = "".join(signs).translate(ascii.TABLE)
    assert plain not in others and "".join(others).isascii()


@pytest.mark.parametrize("char", [*SPACES[1:], "\t", *BLANKS], ids=lambda char: f"{ord(char):04X}")
def test_nothing_but_a_space_passes_for_a_space_or_for_nothing(char):
    for shown in (glyphs.visible(char), glyphs.legible(f"a{char}b")[1], passage.shown(char)[0]):
        assert shown != char and shown not in " ␣" and glyphs.width(shown) == 1


def test_large_letters_do_not_hide_a_space_at_the_edge():
    assert large.can_write([Sample("mary ann", Mark.NEW)]) and not large.can_write([Sample("mary ", Mark.NEW)])


@pytest.mark.parametrize("is_prose", [False, True])
async def test_no_view_shows_a_blank_as_it_is(is_prose):
    words = "a\u202fb c\u3164d\u00a0e"
    plan = plan_of(PROSE.replace("the", words), **QUICK_PROSE) if is_prose else plan_of(f"{words}\n" * 9, steps=200)
    async with dashboard(plan) as user:
        await user.go_to(200)
        texts = []
        for view in user.views:
            await user.open(view)
            texts.append(user.text)
    shown = "".join(texts)
    assert not set("\u202f\u3164\u00a0") & set(shown)
    assert "a▿b c▫d◦e" in shown and re.search(r"▿ +[\d,]+ U\+202F", shown) and re.search(r"▫ +[\d,]+ U\+3164", shown)
