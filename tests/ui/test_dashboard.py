import re
import time
from pathlib import Path
from xml.etree import ElementTree

import pytest

from microgpt_tui.charts import bars
from microgpt_tui.plan import Plan
from microgpt_tui.probes import forward
from microgpt_tui.probes.facts import percent
from microgpt_tui.screen.frame import keymap
from microgpt_tui.screen.views import VIEWS
from microgpt_tui.storage import checkpoint
from microgpt_tui.storage.checkpoint import Checkpoint
from microgpt_tui.training.run import Run
from microgpt_tui.training.trainer import Trainer
from microgpt_tui.worker import playhead
from microgpt_tui.worker.commands import Open
from tests.support import ODD_DATA, plan_of
from tests.training.test_replay_check import PATH, trained_elsewhere

from .driving import dashboard


async def test_every_view_shows_at_a_rewound_step_what_it_showed_then():
    async def views(user):
        seen = []
        for name in user.views:
            await user.open(name)
            rows = user.text.splitlines()
            seen.append(
                re.sub(
                    "[\u2800-\u28ff┊━─●\\s]|guessing.{5}|letter \\w+.{5}|◆ best, at \\d+: b|◆|best",
                    "",
                    "".join(rows[1:]),
                )
            )
        await user.open("live")
        return seen

    async with dashboard() as user:
        await user.go_to(400)
        first = await views(user)
        await user.press("space")
        await user.until("done")
        await user.go_to(401)
        await user.press("left")
        assert "step 400/1000" in user.text and "┊" in user.text
        assert await views(user) == first
        await user.press("shift+left")
        assert "step 350/1000" in user.text
        await user.press("end")
        assert "done" in user.text


async def test_tab_goes_round_the_views_that_apply_in_the_order_of_their_tabs_and_shift_tab_goes_back():
    async def visited(key, count):
        names = []
        for _ in range(count):
            await user.press(key)
            names.append(keymap.current_view(user.app.presenter.states).name)
        return names

    always = ["Live", "Data", "History", "Prompt", "Model", "Weights", "Graph"]
    async with dashboard() as user:
        for order in (always, [*always, "Task", "Runs"]):
            assert re.findall("[A-Z][a-z]+", user.text.splitlines()[1]) == order
            assert await visited("tab", len(order)) == [*order[1:], "Live"]
            assert await visited("shift+tab", len(order)) == order[::-1]
            user.worker.send(Open(plan_of(data="reverse"), play=False))
            await user.settle()


async def test_the_mouse_scrubs_sets_the_temperature_and_changes_the_view():
    async with dashboard() as user:
        x, y = user.place("━━━━━━━●")
        await user.click(x, y)
        assert "temperature 0.00" in user.text and "greedy" in user.text
        await user.click(44, 8)
        assert 480 < user.worker.status.snapshot.step < 530
        await user.click(user.place("step ")[0] + 15, 0)
        assert "step 0/1000" in user.text
        await user.click(*user.place("Weights"))
        assert "wte[0,0]" in user.text
        await user.click(30, 10)
        assert re.search(r"wte\[[1-9],[1-9]\]", user.text)


async def test_a_word_is_pinned_explained_or_follows_the_training_data():
    async with dashboard() as user:
        await user.press("w", *"qu1", "enter")
        assert "qu1 (1 is not in the data" in user.text
        await user.press("w", "enter", "right")
        assert "following" in user.text
        assert re.search(" +".join(user.worker.status.run.setup.corpus.texts[0]), user.text)


async def test_every_head_of_every_layer_can_be_reached():
    async with dashboard(plan_of(n_layer=3, n_head=8), size=(80, 24)) as user:
        seen = set()
        for _ in range(24):
            seen |= set(re.findall(r"L\d H\d", user.text))
            await user.press("]")
        assert len(seen) == 24


async def test_the_sparkline_stays_in_every_view_and_zoom_and_the_help_knows_every_pane_and_key():
    async with dashboard(size=(200, 50)) as user:
        user.worker.send(Open(plan_of(data="modular", n_embd=8, batch_size=4), play=False))  # so that all views apply
        await user.settle()
        await user.go_to(60)
        for name, view in VIEWS.items():
            await user.open(name)
            for number, pane in enumerate(view.panes, start=1):
                await user.press(str(number))
                assert re.search("loss [▁-█]{60}", user.text) and f" {number} {pane.title} " in user.text
            await user.press("?")
            shortcuts = keymap.shortcuts(user.app.presenter.states)
            assert all(shortcut.label in user.text for shortcut in shortcuts) and view.panes[-1].about[:20] in user.text
            offered = {command.help for command in user.app.get_system_commands(user.app.screen)}
            assert {f"key: {binding.key}" for shortcut in shortcuts for binding in shortcut.bindings} <= offered


async def test_the_command_palette_runs_an_action():
    async with dashboard() as user:
        await user.press("ctrl+p", *"hotter")
        await user.until(lambda: any(0 < found.option_count < 9 for found in user.app.screen.query("CommandList")))
        await user.pilot.pause(0.3)
        await user.press("enter")
        await user.until("temperature 0.55")


async def test_a_fork_is_overlaid_and_compared_at_the_same_step():
    async with dashboard() as user:
        await user.go_to(300)
        await user.press("f", *"0.03", "enter")
        await user.until("done")
        await user.go_to(600)
        fork = user.text
        assert "1 lr 0.01" in fork and "● lr 0.03, from 300" in fork
        await user.press("c")
        assert "step 600/1000" in user.text and "● lr 0.01" in user.text and user.text != fork


async def test_compared_runs_use_the_same_draws_even_where_one_has_finished():
    def firsts():
        return re.findall(r"[+○●] ([a-z])", user.text.split("4 Samples")[1])[:20]

    async with dashboard(plan_of(steps=5, lr=0)) as user:
        await user.go_to(5)
        await user.press("f", "0", "down", "down", "9", "enter")
        await user.until("step 9/9")
        await user.press("c")
        assert "step 5/5" in user.text
        finished = firsts()
        await user.press("c")
        assert "step 5/9" in user.text and firsts() == finished


async def test_the_new_run_dialog_explains_bad_values_in_place():
    def note():
        return str(user.app.screen.query_one("#note").content)

    async with dashboard() as user:
        await user.press("n", *"[/b]", "enter")
        await user.until(lambda: "[/b]: no such file" in note())
        await user.press("ctrl+u", *"reverse", *["down"] * 4, "x", "enter")
        await user.until(lambda: "heads must be a whole number" in note())
        await user.press("backspace", "5", "enter")
        await user.until(lambda: "heads 5 does not divide the width" in note())
        await user.press("backspace", "2", "enter")
        await user.until("% right")
        assert user.worker.status.run.setup.shape.n_head == 2 and len(user.worker.status.runs) == 2


async def test_saving_and_exporting_say_where():
    async with dashboard(plan_of(ODD_DATA["markup"])) as user:
        await user.go_to(500)
        await user.press("s")
        await user.until("Saved microgpt-step-500.safetensors")
        await user.press("e", "+")
        assert "temperature 0.55" in user.text
        await user.until("Exported the figures to microgpt-step-500/")
    assert checkpoint.read(Path("microgpt-step-500.safetensors")).step == 500
    pictures = {path.name: ElementTree.parse(path) for path in Path("microgpt-step-500").iterdir()}
    assert len(pictures) == 7 and "<svg>&" in "".join(pictures["screen.svg"].getroot().itertext())


async def test_a_diverged_run_says_so_and_winds_back():
    async with dashboard(plan_of(lr=100)) as user:
        await user.press("space")
        await user.until("the loss diverged at step 2")
        await user.press("left")
        assert "step 0/1000" in user.text and "diverged" not in user.text


async def test_an_error_in_the_worker_is_shown(monkeypatch):
    async with dashboard(faults=True) as user:
        monkeypatch.setattr(Run, "_advance", lambda *_: 1 / 0)
        await user.press("space")
        await user.until("training stopped: ZeroDivisionError")


async def test_a_pane_that_cannot_be_drawn_leaves_the_rest_running(monkeypatch):
    async with dashboard(faults=True) as user:
        monkeypatch.setattr(bars, "histogram", lambda *_: 1 / 0)
        await user.press("right")
        assert "cannot show this" in user.text and "step 1/1000" in user.text and "head 4" in user.text


async def test_the_prompt_samples_step_by_step_and_switches_heads_off():
    async with dashboard(plan_of(data="reverse", seed=3), size=(80, 24)) as user:
        await user.go_to(1000)
        await user.open("prompt", "w", *"abcde=", "enter", *"ddddd")
        assert "prefix abcde=edcba" in user.text and "falls on the end" in user.text
        await user.press("down", "x")
        assert re.search(r"right 100% → \d%", user.text)
        await user.press("w", "z")
        assert "no z in the data" in user.text


async def test_from_a_weight_to_its_gradient_and_its_next_value():
    async with dashboard(size=(80, 24)) as user:
        await user.go_to(50)
        await user.open("weights", "]", "]", "down", "l", "enter")
        assert "lm_head[1,1]  a weight" in user.text
        gradient = re.search(r"gradient (\S+)", user.text.split("1 Node")[1])[1]
        assert f"add up to the gradient: {gradient}" in user.text
        promised = re.search(r"weight +\S+ → (\S+)", user.text)[1]
        await user.press("right")
        assert f"value {promised}" in user.text
        await user.press("o", "d")
        assert "a weight" in user.text and "loss › token loss" in user.text


async def test_a_view_that_is_not_shown_costs_nothing(monkeypatch):
    async with dashboard(faults=True) as user:
        await user.open("data")
        asked = []
        monkeypatch.setattr(forward, "scratch_network", lambda *arguments: asked.append(arguments))
        await user.press("right", "right")
        assert not asked
        await user.open("live")
        assert asked and "cannot show this" in user.text


@pytest.mark.parametrize("name", ODD_DATA)
async def test_odd_data_lines_up_in_every_view(name):
    async with dashboard(plan_of(ODD_DATA[name], steps=20), size=(80, 24)) as user:
        await user.go_to(20)
        assert ("no held-out loss" in user.text) == (name != "thousand symbols")
        for view in user.views:
            await user.open(view)
            assert "cannot show" not in user.text
            assert all(row[0] in "╭│╰" and row[79] in "╮│╯" for row in user.app.canvas_widget.canvas.chars[4:23])


async def test_a_paused_step_between_two_tests_shows_its_own_figures():
    async with dashboard(plan_of(data="reverse")) as user:
        await user.go_to(150)
        snapshot = user.worker.status.snapshot
        _, loss, accuracy, *_ = forward.held_out(snapshot, frozenset())
        assert f"{snapshot.history.evaluation_at(150).loss:.2f}" != f"{loss:.2f}"
        assert re.search(rf"held-out {loss:.2f}, {percent(accuracy)} right ╮", user.text)


async def test_stopping_a_long_seek_is_not_taken_for_the_last_step(monkeypatch):
    Checkpoint.of(plan_of().start().seek(1000)).write(Path("run"))
    async with dashboard(Plan.resume(Path("run"), {})) as user:
        await user.press("space")
        assert "This is the last step" in user.text
        monkeypatch.setattr(Trainer, "steps_in", lambda *_: time.sleep(0.02) or 1)
        monkeypatch.setattr(playhead, "LONG_SEEK_SECONDS", 0)
        user.app.keyboard.press("left")
        await user.until("going to step 999")
        await user.press("space")
        assert user.worker.status.snapshot.step < 999 and "paused" in user.text and "last step" not in user.text


async def test_steps_that_cannot_be_replayed_are_named_and_skipped():
    trained_elsewhere(nudge=1e-4)
    async with dashboard(Plan.resume(PATH, {})) as user:
        await user.press("left")
        assert "step 39/1000" in user.text and "Steps 40 to 899 cannot be shown" in user.text
        await user.press("right")
        assert "step 900/1000" in user.text and "Steps 40 to 899" in user.text
        await user.press("home", "space")
        await user.until("done")
        await user.open("history")
        assert "501 a replay differs from the saved run" in user.text
