import codecs
import random
import re
from pathlib import Path

import numpy as np
import pytest

from microgpt_tui.errors import UserError
from microgpt_tui.model.sampling_options import SamplingOptions
from microgpt_tui.probes import embeddings, forward, parameters, samples
from microgpt_tui.screen.tour import script
from microgpt_tui.training.commands import Seek
from microgpt_tui.training.trainer import rewound
from tests.support import command

from .driving import dashboard

# Model-labelled, and in ROT13 so that nobody has to read it.
OFFENSIVE = re.compile(
    codecs.decode(
        "shpx|shx|fuvg|phag|avtt|avtn|avtre|snt|pbpx|qvpx|cvff|fyhg|juber|ovgpu|encr|anmv|xvxr|fcvp|puvax|pbba|cnxv|"
        "gjng|jnax|cravf|cbea|frk|\\onany|nahf|\\onff|nefr|\\ogvg|phz|wvmm|ergneq|xxx|qlxr|ubzb|arteb|qnza|penc|uvgyre",
        "rot13",
    )
)


def heads_off(stop):
    return frozenset([stop.plan.recording.heads[stop.head_off - 1].output] if stop.head_off else [])


@pytest.fixture(scope="module")
def talk():
    """By title: the stop, its run, and the snapshot at its end."""
    stops = script.read(script.BUILT_IN)
    runs = {plan: plan.start() for plan in {stop.plan for stop in stops}}
    return {stop.title: (stop, runs[stop.plan], runs[stop.plan].seek(stop.last_step)) for stop in stops}


def test_the_loss_passes_each_baseline_at_its_stop(talk):
    for title, name in [
        ("Better than guessing", "guessing"),
        ("Common letters", "letter counts"),
        ("Pairs of letters", "letter pairs"),
    ]:
        stop, run, end = talk[title]
        assert (
            end.history.evaluation_at(stop.step).loss
            > run.setup.corpus.baselines[name]
            > end.history.evaluation_at(end.step).loss
        )
    _, run, end = talk["Pairs of letters"]
    assert all(
        evaluation.loss > run.setup.corpus.baselines["letter pairs"]
        for evaluation in end.history.evaluations
        if evaluation.step < 200
    )


def test_the_untrained_model_writes_noise_and_knows_nothing(talk):
    stop, _, start = talk["Before learning"]
    assert {sample.mark for sample in samples.shown_samples(start, stop.temperature).items} == {samples.Mark.NEW}
    odds = forward.next_letter(start, talk["One job"][0].prefix, SamplingOptions(1), 0, frozenset()).raw
    assert odds.min() > 0.3 / 27 and odds.max() < 2.2 / 27


def test_one_step_moves_the_letters_that_were_read_against_their_gradients(talk):
    _, run, after = talk["One step"]
    changes = parameters.matrix(after, "wte").changes
    gradients = parameters.matrix(rewound(run.newest, 0), "wte").gradients
    assert set(np.flatnonzero(changes.any(axis=1))) == {
        26,
        *run.setup.corpus.tokenizer.encode(run.setup.corpus.texts[0]),
    }
    np.testing.assert_equal(np.sign(changes), -np.sign(gradients))


def test_the_weights_spread_and_the_vowels_gather(talk):
    _, run, end = talk["The vowels gather"]
    assert end.state.weights.std() > 1.5 * run.setup.initial_weights.std()
    order = "".join(run.setup.corpus.text.symbols[i] for i in np.argsort(embeddings.letter_map(end).points[:26, 0]))
    assert set("aeiouy") in (set(order[:6]), set(order[-6:]))


def test_temperature_runs_from_one_answer_to_many(talk):
    stop, _, end = talk["Temperature"]
    cold, hot = ({s.text for s in samples.samples(end, SamplingOptions(t), 20, 0, stop.prefix).items} for t in (0, 2))
    assert len(cold) == 1 and len(hot) >= 18


def test_fifty_names_are_memorised(talk):
    stop, run, end = talk["Memorising"]
    held = [evaluation.loss for evaluation in end.history.evaluations]
    assert (run.setup.corpus.n_train, run.setup.corpus.held_out.size) == (50, 200)
    assert end.history.smoothed_at(end.step) < 1 and held[-1] > min(held) + 1 and min(held) < held[0]
    assert sum(s.mark == samples.Mark.TRAINED for s in samples.shown_samples(end, stop.temperature).items) > 10


def test_one_head_draws_the_diagonal_and_does_the_work(talk):
    stop, _, end = talk["A job for attention"]
    head = forward.forward_pass(end, stop.word).attention[stop.head - 1]
    assert min(head[6 + i, 5 - i] for i in range(5)) > 0.9 and talk["One head off"][0].head_off == stop.head
    assert (
        forward.held_out(end, frozenset()).accuracy >= 0.99
        and forward.held_out(end, heads_off(talk["One head off"][0])).accuracy < 0.2
    )


def test_no_step_of_any_stop_shows_an_offensive_sample(talk):
    shown = set()
    for stop, run, end in talk.values():
        if stop.view == "live" and stop.zoom in (0, 4):
            for step in range(stop.step, stop.last_step + 1):
                shown |= {s.text for s in samples.shown_samples(run.seek(step), stop.temperature, 20, stop.draws).items}
        elif stop.view == "prompt" and stop.zoom in (0, 3):
            for temperature in np.arange(0, 2.1, 0.25):
                shown |= {
                    s.text
                    for s in samples.samples(
                        end, SamplingOptions(temperature), 20, stop.draws, stop.prefix, heads_off(stop)
                    ).items
                }
    assert len(shown) > 1000 and not [text for text in shown if OFFENSIVE.search(text)]


async def test_the_whole_talk_from_a_clicker_at_80_by_24():
    stops = script.read(script.BUILT_IN)
    async with dashboard(stops=stops, size=(80, 24)) as user:
        pictures = []
        for number, stop in enumerate(stops, start=1):
            user.worker.send(Seek(stop.last_step))
            await user.settle()
            caption = " ".join(user.text.split(f" {number}/{len(stops)} ")[1].split("\n", 1)[1].split())
            assert re.fullmatch(r"[\d.,%]+".join(map(re.escape, re.split(r"\{\w+\}", stop.caption))), caption)
            pictures.append(user.picture)
            await user.press("f5", "escape", ".", "b")
            assert user.picture == pictures[-1]
            await user.press("tab", "+", "right", "r", "n" if number == 3 else "w", "pagedown")
        for picture in pictures[-2::-1]:
            await user.press("pageup")
            assert user.picture == picture
        await user.press("q")
        assert "Quit the talk?" in user.text
        await user.press("b")
        assert user.app.is_running and user.picture == pictures[0]


async def test_a_speakers_own_tour_with_a_clicker_that_sends_arrows():
    Path("talk").mkdir()
    Path("talk/list.txt").write_text("さくら\nはると", encoding="utf-8")
    tour = '[runs.a]\ndata = "list.txt"\n[[stop]]\ncaption = "[/b]名前は{documents}個"\n'
    tour += '[[stop]]\nplay_to = 9\nseconds = 0.1\ncaption = "次"'
    Path("talk/tour.toml").write_text(tour.replace("\n", "\r\n"), encoding="utf-8-sig")
    async with dashboard(stops=script.read(Path("talk/tour.toml")), arrows=True) as user:
        assert "[/b]名前は2個" in user.text
        await user.press("right")
        await user.until(lambda: "step 9/1000" in user.text and "paused" in user.text)


def test_the_printed_tour_is_a_tour():
    Path("mine.toml").write_text(command("tour").stdout, encoding="utf-8")
    assert [stop.caption for stop in script.read(Path("mine.toml"))] == [
        s.caption for s in script.read(script.BUILT_IN)
    ]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("veiw = 'data'", "stop 2: 'veiw' is not known"),
        ("zoom = 'letters'", "zoom must be one of loss"),
        ("play_to = 5000", "the run's last, 1000"),
        ("run = 'other'", r"no \[runs.other\]"),
        ("head_off = 5", "only 4 heads"),
        ("word = 'A'", "not in the data"),
        ("[[stop]]\ncaption = '{lost}'", "stop 3: the caption's {lost} is not known"),
        ("step = ", "line 5"),
    ],
)
def test_a_mistake_anywhere_is_found_before_the_talk(line, message):
    Path("tour.toml").write_text(f"[[stop]]\ncaption = 'a'\n[[stop]]\ncaption = 'b'\n{line}\n")
    with pytest.raises(UserError, match=message):
        script.read(Path("tour.toml"))


def test_a_mangled_tour_is_read_or_refused_in_a_line():
    Path("list.txt").write_text("".join(f"abcdem={i}\n" for i in range(300)))
    whole = re.sub(r'data = "\w+"', 'data = "list.txt"', script.BUILT_IN.read_text(encoding="utf-8")).splitlines()
    rng = random.Random(0)
    junk = ["-1", "1e99", "nan", "[]", "{}", "true", '""', '"\\u0000"', "2027-01-01", "3"]
    refused = 0
    for _ in range(300):
        lines = whole.copy()
        at = rng.randrange(len(whole))
        key = rng.choice([lines[at].partition(" =")[0], "runs", "stop"])
        lines[at] = rng.choice([f"{key} = {rng.choice(junk)}", "", rng.choice(whole), "[stop]", "[[runs]]"])
        Path("tour.toml").write_text("\n".join(lines), encoding="utf-8")
        try:
            assert all(stop.actions() for stop in script.read(Path("tour.toml")))
        except UserError as error:
            refused += "\n" not in str(error)
    assert 100 < refused < 300
