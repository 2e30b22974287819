import codecs
import functools
import random
import re
from pathlib import Path

import numpy as np
import pytest

from microgpt_tui.charts import large_text
from microgpt_tui.charts.canvas import Canvas
from microgpt_tui.errors import UserError
from microgpt_tui.model.model import built_in, find_model
from microgpt_tui.model.sampling_options import SamplingOptions
from microgpt_tui.probes import embeddings, forward, samples
from microgpt_tui.probes.letter import Letter, letter_pass
from microgpt_tui.screen.tour import script
from microgpt_tui.screen.views.prompt.state import PromptState
from microgpt_tui.storage import saves
from microgpt_tui.worker import pace
from microgpt_tui.worker.commands import Fork, Reload, Seek
from tests.support import FIXTURES, PROSE, QUICK_PROSE, command, flags_of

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
    """Return a function that gives a stop by its title, with its run and the snapshot at its end."""
    stops = {stop.title: stop for stop in script.read(script.BUILT_IN)}
    run_of = functools.cache(lambda plan: plan.start())

    @functools.cache
    def reach(title):
        stop = stops[title]
        return stop, run_of(stop.plan), run_of(stop.plan).seek(stop.last_step)

    return reach


def test_noise_turns_into_names_and_the_loss_passes_the_baselines(talk):
    stop, _, start = talk("Noise")
    assert {sample.mark for sample in samples.shown_samples(start, stop.temperature).items} == {samples.Mark.NEW}
    _, run, end = talk("Less and less surprised")
    baselines = run.setup.corpus.baselines
    assert end.history.evaluations[0].loss > baselines["guessing"] > baselines["letter pairs"]
    assert end.history.evaluations[-1].loss < baselines["letter pairs"] - 0.05


def test_the_letter_that_is_followed_is_what_the_captions_say(talk):
    stop, run, end = talk("The blame goes back")
    assert stop.word[stop.letter - 1 : stop.letter + 1] == "ri"
    assert run.setup.shape.n_embd == 16
    lines = [line.strip() for line in run.setup.model.source.splitlines()]
    assert sum(1 for line in lines if line and not line.startswith("#")) < 100
    numbers = letter_pass(end, Letter(stop.word, stop.letter))
    must_rise = np.flatnonzero(numbers.grads[numbers.logits] < 0).tolist()
    assert must_rise == run.setup.corpus.tokenizer.encode("i")


@pytest.mark.slow
def test_without_attention_reverse_fails_and_sums_are_grokked(talk):
    stop, _, broken = talk("It cannot learn")
    assert broken.history.evaluations[-1].accuracy < 0.01
    assert stop.beside == (talk("A job for attention")[0].plan,)
    by_heart = forward.held_out(talk("By heart")[2])
    assert by_heart.trained_accuracy > 0.9
    assert by_heart.accuracy < 0.1
    assert forward.held_out(talk("Grokking")[2]).accuracy > 0.8


def test_the_weights_spread_and_the_vowels_gather(talk):
    _, run, end = talk("The vowels gather")
    assert end.state.weights.std() > 1.5 * run.setup.initial_weights.std()
    order = "".join(run.setup.corpus.text.symbols[i] for i in np.argsort(embeddings.letter_map(end).points[:26, 0]))
    assert set("aeiouy") in (set(order[:6]), set(order[-6:]))


def test_temperature_runs_from_one_answer_to_many(talk):
    stop, _, end = talk("Temperature")
    cold, hot = ({s.text for s in samples.samples(end, SamplingOptions(t), 20, 0, stop.prefix).items} for t in (0, 2))
    assert len(cold) == 1 and len(hot) >= 18


def test_fifty_names_are_memorised(talk):
    stop, run, end = talk("Memorising")
    held = [evaluation.loss for evaluation in end.history.evaluations]
    assert (run.setup.corpus.n_train, run.setup.corpus.held_out.size) == (50, 200)
    assert end.history.smoothed_at(end.step) < 1 and held[-1] > min(held) + 1 and min(held) < held[0]
    assert sum(s.mark == samples.Mark.TRAINED for s in samples.shown_samples(end, stop.temperature).items) > 10


def test_one_head_draws_the_diagonal_and_does_the_work(talk):
    stop, _, end = talk("A job for attention")
    head = forward.forward_pass(end, stop.word).attention[stop.head - 1]
    assert min(head[6 + i, 5 - i] for i in range(5)) > 0.9 and talk("One head off")[0].head_off == stop.head
    assert (
        forward.held_out(end, frozenset()).accuracy >= 0.99
        and forward.held_out(end, heads_off(talk("One head off")[0])).accuracy < 0.2
    )


def test_no_step_of_any_stop_shows_an_offensive_sample(talk):
    shown = set()
    for stop in script.read(script.BUILT_IN):
        if stop.text:
            continue
        if stop.view == "live" and stop.zoom in (0, 4):
            _, run, _ = talk(stop.title)
            for step in range(stop.step, stop.last_step + 1):
                shown |= {s.text for s in samples.shown_samples(run.seek(step), stop.temperature, 20, stop.draws).items}
        elif stop.view == "prompt" and stop.zoom in (0, 3):
            _, _, end = talk(stop.title)
            for temperature in np.arange(0, 2.1, 0.25):
                shown |= {
                    s.text
                    for s in samples.samples(
                        end, SamplingOptions(temperature), 20, stop.draws, stop.prefix, heads_off(stop)
                    ).items
                }
    assert len(shown) > 1000 and not [text for text in shown if OFFENSIVE.search(text)]


@pytest.mark.parametrize(
    "path",
    [pytest.param(script.BUILT_IN, marks=pytest.mark.slow), FIXTURES / "tour-0.1.0.toml"],
    ids=lambda path: path.name,
)
async def test_a_whole_talk_from_a_clicker_at_80_by_24(path):
    stops = script.read(path)
    async with dashboard(stops=stops, size=(80, 24)) as user:
        pictures = []
        for number, stop in enumerate(stops, start=1):
            user.worker.send(Seek(stop.last_step))
            await user.settle()
            caption = " ".join(user.text.split(f" {number}/{len(stops)} ")[1].split("\n", 1)[1].split())
            assert re.fullmatch(r"[\d.,%]+".join(map(re.escape, re.split(r"\{\w+\}", stop.caption))), caption)
            assert "cannot show" not in user.text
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
        ("[[stop]]\ncaption = '{lost}'", "stop 3: in the caption, {lost} is not known"),
        ("step = ", "line 5"),
        ("text = 'a'\nzoom = 'loss'", "takes the place of a picture"),
        ("notes = '{lost}'", "{lost} is not known"),
        ("line = 'nonsense'", "no line of the model"),
        ("beside = 'other'", r"no \[runs.other\]"),
    ],
)
def test_a_mistake_anywhere_is_found_before_the_talk(line, message):
    Path("tour.toml").write_text(f"[[stop]]\ncaption = 'a'\n[[stop]]\ncaption = 'b'\n{line}\n")
    with pytest.raises(UserError, match=message):
        script.read(Path("tour.toml"))


def test_a_mangled_tour_is_read_or_refused_in_a_line():
    Path("list.txt").write_text("".join(f"abcdemri={i}\n" for i in range(300)))
    talk = script.BUILT_IN.read_text(encoding="utf-8")
    whole = re.sub(r'data = "\w+"', 'data = "list.txt"\nsteps = 4000', talk).splitlines()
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


def tour_of(text, model=None):
    Path("tour.toml").write_text(text, encoding="utf-8")
    return script.read(Path("tour.toml"), model)


def shows_large(user, text, scale=1):
    canvas = Canvas(large_text.width(text, scale), large_text.height(scale), user.app.canvas_widget.canvas.palette)
    large_text.draw(canvas, 0, 0, text, canvas.palette.text, scale)
    rows = ["".join(row) for row in canvas.chars]
    screen = user.text.splitlines()
    return any(
        all(line[x:].startswith(row) for line, row in zip(screen[y:], rows))
        for y in range(len(screen) - len(rows))
        for x in range(len(screen[0]))
    )


async def test_the_stage_has_what_the_caption_speaks_of_in_large_and_nothing_else():
    stops = tour_of("""
        [[stop]]
        zoom = "loss"
        step = 1000
        caption = "{held_out} against {letter_pairs}"
        [[stop]]
        zoom = "samples"
        caption = "names"
    """)
    async with dashboard(stops=stops, size=(80, 24)) as user:
        snapshot = user.worker.status.snapshot
        assert shows_large(user, f"{snapshot.history.evaluations[-1].loss:.2f}")
        assert "letter pairs" in user.text
        assert not [word for word in ("train", "guessing", "Live", "╭") if word in user.text]
        await user.press("pagedown")
        first, *_, last = samples.shown_samples(snapshot, 0.5).items
        assert shows_large(user, first.text)
        assert last.text in user.text


async def test_a_name_from_the_floor_replaces_the_old_one_in_the_nearest_letters():
    stops = tour_of('[[stop]]\nview = "prompt"\nzoom = "next letter"\nprefix = "ma"\ncaption = "a"')
    async with dashboard(stops=stops, size=(80, 24)) as user:
        await user.press("w", *"Née", "enter")
        assert user.app.presenter.states.get(PromptState).prefix == "nee"
        assert shows_large(user, "nee")
        await user.press("w", *"bjørn", "enter")
        assert "ø" in user.text
        assert "the data" in user.text


async def test_a_fork_and_an_edit_show_their_comparison_until_the_next_click(monkeypatch):
    monkeypatch.setattr(pace, "AUTOMATIC_SECONDS", 0.5)
    stops = tour_of('[[stop]]\nzoom = "samples"\nstep = 200\ncaption = "one"\n[[stop]]\nzoom = "loss"\ncaption = "two"')
    async with dashboard(stops=stops, size=(100, 28)) as user:
        user.worker.send(Fork(user.worker.status.run.id, 200, {"lr": 0.05}))
        await user.until("step 1000/1000")
        await user.settle()
        for run in user.worker.status.runs:
            assert shows_large(user, f"{run.history.evaluation_at(1000).loss:.2f}")
        assert len(user.worker.status.runs) == 2
        assert "lr 0.05" in user.text
        await user.press("pagedown")
        assert len(user.worker.status.runs) == 1
        assert "two" in user.text
        user.worker.send(Reload(built_in("bigram")))
        await user.until("2 bigram")
        assert "1 original" in user.text


async def test_a_stop_that_diverges_keeps_its_caption_and_notes_are_a_key_away():
    stops = tour_of(
        '[runs.a]\nlr = 50\n[[stop]]\nzoom = "loss"\nstep = 900\ncaption = "It blows up"\nnotes = "at {step}"'
    )
    async with dashboard(stops=stops, size=(80, 24)) as user:
        assert "diverged" in user.text
        await user.press("N")
        assert "It blows up" in user.text
        assert f"at {user.worker.status.snapshot.step}" in user.text


async def test_a_run_of_prose_from_a_checkpoint_and_a_text_in_any_script():
    Path("play.txt").write_text(PROSE)
    command("train", "--data", "play.txt", *flags_of(QUICK_PROSE), "--save", "run.safetensors")
    stops = tour_of("""
        runs.a.checkpoint = "run.safetensors"
        stop = [
            {text = "こんにちは\\nexample.org/A?b"},
            {zoom = "samples", caption = "{step}"},
            {view = "prompt", zoom = "next letter", prefix = "the king is not what he was", step = 50, caption = "b"},
            {view = "model", zoom = "code", line = "softmax(scores)", head = 2, caption = "c"},
        ]
    """)
    async with dashboard(stops=stops) as user:
        assert "こんにちは" in user.text
        assert "example.org/A?b" in user.text
        for expected in ("step 200/200", "step 50/200", "in attend"):
            await user.press("pagedown")
            assert expected in user.text


def test_a_checkpoint_in_a_tour_runs_no_code_unless_its_file_is_given():
    Path("my_gpt.py").write_text(command("model").stdout + "open('ran', 'w').close()\n")
    command("train", "--model", "my_gpt.py", "--steps", 200_000, "--quiet")
    Path("ran").unlink()
    text = f'runs.a.checkpoint = "{saves.short_id(saves.newest())}"\n[[stop]]\ncaption = "a"'
    with pytest.raises(UserError, match="only if given with --model"):
        tour_of(text)
    assert not Path("ran").exists()
    assert tour_of(text, find_model("my_gpt.py"))[0].step == 200_000


async def test_the_first_stop_does_not_wait_for_the_later_runs():
    stops = tour_of("""
        runs.quick = {}
        runs.slow = {steps = 20000000, batch_size = 64}
        stop = [{caption = "first"}, {run = "slow", step = 20000000, caption = "last"}]
    """)
    async with dashboard(stops=stops) as user:
        await user.press("right")
        assert "step 1/1000" in user.text
