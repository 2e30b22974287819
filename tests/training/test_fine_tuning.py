"""A run that starts from another's weights, and one that holds some of its own still."""

import json
import random
import re
import shutil
from pathlib import Path

import numpy as np
import pytest

from microgpt_tui.errors import UserError
from microgpt_tui.model.variants import source_of
from microgpt_tui.plan import Plan
from microgpt_tui.screen.tour import script
from microgpt_tui.storage import checkpoint, identity, saves
from microgpt_tui.storage.autosave import Autosave
from microgpt_tui.training.evaluation import mean_loss
from microgpt_tui.ui.dialogs.new_run import NextRun
from microgpt_tui.worker.status import RunSummary
from tests.support import FIXTURES, PROSE, QUICK_PROSE, ROOT, command, refusal, serving

LORA_FREEZE = ("w?e", "lm_head", "layer*")


def words(letters, count, seed):
    rng = random.Random(seed)
    return list(dict.fromkeys("".join(rng.choices(letters, k=rng.randint(5, 8))) for _ in range(count)))


OLD = words("bdfh", 400, seed=0)
NEW = words("abcdz", 300, seed=1)


def written(name, lines):
    Path(name).write_text("\n".join(lines), encoding="utf-8")
    return name


def saved(name, **choices):
    run = Plan.new({"steps": 60} | choices).start()
    saves.save(run.seek(run.schedule.steps), Path(name))
    return run


def child(**choices):
    return Plan.new({"parent": "parent", "data": "new.txt", "steps": 60} | choices).start()


def matrices(snapshot):
    return snapshot.setup.layout.matrices(snapshot.state.weights)


def edited(*replacements, name="mine.py"):
    source = source_of("original")
    for old, new in replacements:
        assert source.count(old) == 1
        source = source.replace(old, new)
    Path(name).write_text(source, encoding="utf-8")
    return name


def lora():
    [diff] = re.findall(r"```diff\n(.*?)```", (ROOT / "docs/fine-tuning.md").read_text(encoding="utf-8"), re.S)
    hunks = re.findall(r"((?:^-.*\n)+)((?:^\+.*\n)+)", diff, re.M)
    return edited(*([re.sub(r"(?m)^.", "", lines) for lines in hunk] for hunk in hunks), name="lora.py")


def scored(run):
    corpus = run.setup.corpus
    documents = corpus.final_held_out
    return [corpus.tokenizer.text(documents.tokens_of(i)) for i in range(documents.size)]


@pytest.fixture
def parent():
    written("new.txt", NEW)
    return saved("parent", data=written("old.txt", OLD))


def test_rows_follow_their_letters_and_the_boundary_stays_last(parent):
    start = child().snapshot()
    assert start.setup.corpus.text.symbols == "abcdfhz"
    assert start.setup.corpus.rare_symbols == ""
    before, after = matrices(parent.snapshot()), matrices(start)
    for name in before:
        rows = [1, 3, 4, 5, 7] if name in ("wte", "lm_head") else slice(None)
        np.testing.assert_array_equal(after[name][rows], before[name])
    assert 0.04 < after["wte"][[0, 2, 6]].std() < 0.12
    assert not start.state.optimizer.any()


def test_letters_are_found_by_the_vocabulary_and_not_by_names_or_equal_sizes():
    model = edited(
        ('sizes["lm_head"] = Matrix(shape.vocab_size, width)', 'sizes["out"] = Matrix(width, shape.vocab_size)'),
        ('linear(w["lm_head"], x)', 'linear(list(zip(*w["out"])), x)'),
    )
    # With 15 letters, the vocabulary is as large as the width and the context.
    old = saved("parent", data=written("old.txt", words("bcdefghijklmnop", 200, 0)), model=model)
    written("new.txt", NEW)
    assert "no code runs unless you name it" in refusal("train", "--from", "parent")
    run = child(model=model, freeze=("*",))
    before, after = matrices(old.snapshot()), matrices(run.seek(60))
    np.testing.assert_array_equal(after["out"][:, [*range(1, 16), 17]], before["out"])
    np.testing.assert_array_equal(after["wpe"], before["wpe"])
    assert run.setup.n_trainable == 2 * 2 * 16


@pytest.mark.parametrize(
    "edits",
    [
        [('"wte"] = Matrix(shape.vocab_size', '"wte"] = Matrix(40')],
        [
            ('"lm_head"] = Matrix(shape.vocab_size', '"lm_head"] = Matrix(40'),
            ('linear(w["lm_head"], x)', 'linear(w["lm_head"][: len(w["wte"])], x)'),
        ],
    ],
)
def test_a_table_of_letters_with_a_fixed_size_takes_no_new_letters(edits):
    model = edited(*edits)
    known = written("old.txt", words("bcdefghijklmnop", 200, 0))
    saved("parent", data=known, model=model)
    flags = ("train", "--quiet", "--from", "parent", "--model", model, "--data")
    assert "no longer computes what the parent learned" in refusal(*flags, written("new.txt", NEW))
    assert command(*flags, known).returncode == 0


@pytest.mark.parametrize(
    ("edit", "why"),
    [
        (("Matrix(shape.block_size, width)", "Matrix(20, width)"), "wpe is 16×16 in the parent, and 20×16"),
        (('sizes["wpe"]', 'sizes["place"]'), "lacks the parent's wpe"),
        (('"wte"] = Matrix(shape.vocab_size', '"wte"] = Matrix(-(-shape.vocab_size // 64) * 64'), "parts of wte"),
    ],
)
def test_a_model_that_does_not_fit_the_parent_is_refused(parent, edit, why):
    assert why in refusal("train", "--from", "parent", "--data", "new.txt", "--model", edited(edit))


@pytest.mark.parametrize(
    ("flags", "why"),
    [
        (["--n-embd", 32], "keeps its parent's --n-embd 16"),
        (["--block-size", 8], "keeps its parent's --block-size 16"),
        (["--preset", "small"], "--preset small cannot go with --from"),
        (["--freeze", "head"], "matches no matrix; there are wte, wpe, lm_head, layer0.attn_wq"),
        (["--freeze", "*"], "leaves nothing to train, since it matches every matrix: wte"),
        (["--save", "parent"], "which --from starts from"),
        (["--resume", "parent"], "--from cannot change a saved run"),
    ],
)
def test_flags_that_conflict_are_refused(parent, flags, why):
    assert why in refusal("train", "--from", "parent", "--data", "old.txt", *flags)


def test_the_rate_is_lower_only_for_a_run_that_reads_its_data_many_times(parent):
    def rate(**choices):
        return Plan.new({"parent": "parent", "data": "new.txt"} | choices).settings.lr

    assert rate(steps=5 * len(NEW)) == 0.01
    assert rate(steps=50 * len(NEW)) == pytest.approx(0.001)
    assert rate(steps=50 * len(NEW), lr=0.01) == 0.01


def test_the_command_that_began_a_run_resumes_it(parent):
    flags = ["train", "--from", "parent", "--data", "new.txt", "--steps", 60, "--freeze", "wpe"]
    saves.save(child(freeze=("wpe",)).seek(30), Path("half"))
    assert command(*flags, "--resume", "half").stdout.splitlines()[-50:] == command(*flags).stdout.splitlines()[-50:]


def test_long_lines_are_split_and_long_cases_refused(parent):
    written("long.txt", ["b" * 40 + "=d", "d=b"])
    assert child(data="long.txt").setup.corpus.n_split == 1
    with pytest.raises(UserError, match="the longest needs 43, and the parent has 16"):
        child(data="long.txt", answer_after="=")


@pytest.mark.parametrize("precision", [32, 64])
def test_frozen_weights_hold_still_without_decay_but_for_new_letters(parent, precision):
    run = child(freeze=("wte", "layer0.mlp_*"), weight_decay=0.5, precision=precision, batch_size=4)
    first, last = run.snapshot(), run.seek(60)
    frozen = run.setup.frozen
    assert frozen.sum() == 5 * 16 + 2 * 64 * 16
    np.testing.assert_array_equal(first.state.weights == last.state.weights, frozen)
    assert not last.state.optimizer[:, frozen].any()


def test_frozen_weights_do_not_count_in_the_clipped_norm():
    choices = {"data": written("old.txt", OLD), "optimizer": "sgd", "lr": 1.0, "clip": 0.01, "freeze": ("l*",)}
    run = Plan.new(choices).start()
    moved = run.seek(1).state.weights - run.setup.initial_weights
    assert np.linalg.norm(moved) == pytest.approx(0.01, rel=1e-3)


def test_the_manuals_lora_starts_as_its_parent_and_trains_only_its_own_matrices(parent):
    written("new.txt", words("bbbbbbdf", 300, seed=2))
    run = child(model=lora(), freeze=LORA_FREEZE, steps=200)
    losses = []
    for each in (parent, run):
        network = each.setup.network()
        network.weights[:] = each.snapshot().state.weights
        losses.append(network.losses(parent.setup.corpus.held_out))
    np.testing.assert_array_equal(*losses)
    end = run.seek(200)
    assert end.history.evaluations[-1].loss < end.history.evaluations[0].loss - 0.1
    assert run.setup.n_trainable == 1152
    for name, matrix in matrices(parent.snapshot()).items():
        np.testing.assert_array_equal(matrices(end)[name], matrix)


def test_the_loss_on_the_parents_data_starts_at_the_parents_own_and_rises_though_nothing_is_held_out(parent):
    written("new.txt", words("bd", 50, seed=3))
    history = child().seek(60).history
    assert not history.evaluations
    assert history.parent_losses[0] == (0, parent.history.evaluations[-1].loss)
    assert history.parent_losses[-1].step == 60
    assert history.parent_losses[-1].loss > history.parent_losses[0].loss + 0.3


def test_nothing_that_an_ancestor_trained_on_is_held_out(parent):
    middle = saved("middle", parent="parent", data="new.txt")
    written("all.txt", OLD + NEW + words("xy", 300, seed=4))
    trained = {text for run in (parent, middle) for text in run.setup.corpus.texts[: run.setup.corpus.n_train]}
    alone = Plan.new({"data": "all.txt"}).start()
    run = child(parent="middle", data="all.txt")
    assert scored(run) == [text for text in scored(alone) if text not in trained]
    assert 0 < len(scored(run)) == len(scored(alone)) - run.setup.corpus.n_overlapping < len(scored(alone)) / 2


def test_on_the_parents_own_data_any_seed_keeps_its_held_out_set(parent):
    run = child(data="old.txt", seed=7)
    assert scored(run) == scored(parent)
    assert run.history.evaluations[0].loss == parent.history.evaluations[-1].loss
    assert not run.history.parent_losses


@pytest.mark.parametrize("parent_is_prose", [False, True])
@pytest.mark.parametrize("is_prose", [False, True])
def test_lists_and_prose_leave_out_what_the_other_kind_trained_on(parent_is_prose, is_prose):
    fresh = words("XYZ", 150, seed=5)
    written("old.txt", OLD)
    saved("parent", data="old.txt", holdout=0, **(QUICK_PROSE if parent_is_prose else {}) | {"steps": 10})
    first = written("first.txt", words("UVW", 400, seed=6) + OLD[:60] + fresh[:50])
    second = written("second.txt", words("UVW", 400, seed=7) + fresh[50:] + OLD[200:260])
    run = child(data=(first, second), prose=is_prose, holdout=2400 if is_prose else 300)
    held_out = "".join(scored(run))
    assert run.setup.corpus.n_overlapping and held_out.count("X") > 50
    # A passage is found in whole blocks, so a few characters at either end of one may stay.
    assert len(re.findall("[bdfh]", held_out)) <= (45 if is_prose and parent_is_prose else 0)
    assert np.isfinite(run.seek(5).history.parent_losses[0].loss)


@pytest.mark.parametrize("is_prose", [False, True])
def test_a_run_resumes_and_rewinds_alike_when_its_parent_and_that_data_are_gone(is_prose):
    kind = QUICK_PROSE | {"steps": 60} if is_prose else {}
    old = PROSE.splitlines()[:400] if is_prose else OLD
    saved("parent", data=written("old.txt", old), **kind)
    written("new.txt", NEW + old[:20] + words("xy", 90, seed=8))
    run = child(freeze=("wpe",), holdout=1500 if is_prose else 100, **kind)
    assert run.setup.corpus.n_overlapping
    saves.save(run.seek(30), Path("half"))
    end = run.seek(60)
    assert Plan.resume(Path("half"), {"parent": "parent"}).start().seek(60).history.parent_losses == (
        end.history.parent_losses
    )
    assert not any(line.encode() in Path("half").read_bytes() for line in old + NEW if len(line) > 6)

    Path("parent").unlink()
    Path("old.txt").unlink()
    plan = Plan.resume(Path("half"), {"parent": "parent"})
    assert plan.notes == ["the loss on the parent's data is not measured, since old.txt is no longer at hand"]
    resumed = plan.start()
    assert scored(resumed) == scored(run)
    assert resumed.history.parent_losses == end.history.until(30).parent_losses
    for step in (60, 7, 0):
        np.testing.assert_array_equal(resumed.seek(step).state.weights, run.seek(step).state.weights)
    np.testing.assert_equal(resumed.history.evaluations, end.history.evaluations)
    forks = [each.fork(20, {"lr": 0.02}).seek(60).state.weights for each in (run, resumed)]
    np.testing.assert_array_equal(*forks)


def test_without_the_parents_data_it_says_so_and_trains_alike(parent):
    written("new.txt", NEW + OLD)
    checked = child()
    written("old.txt", OLD[1:])
    result = command("train", "--quiet", "--from", "parent", "--data", "new.txt", "--steps", 60, "--save", "run")
    assert "not checked whether the parent trained on the held-out text: its data (old.txt)" in result.stderr
    np.testing.assert_array_equal(checkpoint.read(Path("run")).losses, checked.seek(60).history.losses)
    assert "not checked" in Plan.resume(Path("run"), {}).notes[0]


def test_the_parents_data_is_never_downloaded():
    with serving("\n".join(OLD).encode()) as (address, requests):
        run = Plan.new({"data": f"http://{address}/old.txt", "steps": 5}).start()
        checkpoint.Checkpoint.of(run.seek(5)).write(Path("parent"))
        assert "not checked" in Plan.new({"parent": "parent", "data": written("new.txt", NEW)}).notes[0]
        assert len(requests) == 1


def test_an_id_follows_the_parents_weights_and_not_its_path(parent):
    def id_from(name):
        start = child(parent=name).snapshot()
        return identity.of_run(start.setup.model, start.setup.settings, start.schedule, "data")

    first = id_from("parent")
    shutil.copy("parent", "copy")
    by_id = saves.short_id(Autosave(parent.newest).save(parent.newest).path)
    assert first == id_from("copy") == id_from(by_id)
    saved("parent", data="old.txt", seed=1)
    assert id_from("parent") != first


@pytest.mark.parametrize("name", ["version-1", "version-1-piped", "version-2", "release-0.2.0/book"])
def test_a_parent_may_come_from_an_earlier_release(name):
    path = FIXTURES / f"{name}.safetensors"
    run = child(parent=str(path), data=written("new.txt", NEW))
    assert not run.setup.settings.is_legacy
    np.testing.assert_array_equal(matrices(run.snapshot())["wpe"], checkpoint.read(path).matrices["wpe"])
    saves.save(run.seek(5), Path("run"))
    assert Plan.resume(Path("run"), {}).start().step == 5


def test_the_commands_and_tours_show_the_loss_on_the_parents_data(parent):
    flags = ["--from", "parent", "--data", "new.txt", "--steps", 60, "--freeze", "wpe", "--freeze", "*_wq"]
    end = child(freeze=("wpe", "*_wq")).seek(60)
    network = end.setup.network()
    network.weights[:] = end.state.weights
    loss = mean_loss(network, end.setup.parent_documents)

    result = command("train", "--quiet", *flags, "--log", "log")
    assert f"loss on the parent's data {loss:.4f}" in result.stderr and "3,072 of 3,584 parameters" in result.stderr
    assert json.loads(Path("log").read_text().splitlines()[-1])["parent_loss"] == loss
    table = command("compare", *flags, "--seeds", 1, "--optimizer", "adam", "sgd").stdout
    assert f"{loss:.3f}" in table and "--from parent" in table and "--freeze wpe --freeze '*_wq'" in table
    Path("talk").mkdir()
    run = "[runs.tuned]\nfrom = '../parent'\ndata = '../new.txt'\nsteps = 60\nfreeze = ['wpe', '*_wq']\n"
    Path("talk/tour.toml").write_text(run + "[[stop]]\ncaption = '{parent_loss}'\n")
    [stop] = script.read(Path("talk/tour.toml"))
    assert stop.plan.start().seek(60).history.parent_losses[-1].loss == loss


def test_the_form_and_a_reload_keep_the_parent_without_its_file(parent):
    run = child(freeze=("wpe",))
    Path("parent").unlink()
    shown = RunSummary(1, run.setup, run.schedule, run.history, None)
    assert NextRun(shown).plan({}).settings == run.setup.settings
    other = NextRun(shown).plan({"data": (written("other.txt", ["xb", "bx"]),), "freeze": ("wte lm_head",)})
    assert other.text.borrowed == "dfh" and other.settings.freeze == ("wte", "lm_head")
    alone = NextRun(shown).plan({"parent": "none", "freeze": ("none",)})
    assert (alone.parent, alone.settings.freeze, alone.text.symbols) == (None, None, "abcdz")
    reloaded = shown.plan.with_model(Plan.new({"data": "new.txt", "model": "gelu"}).model).start()
    np.testing.assert_array_equal(reloaded.setup.initial_weights, run.setup.initial_weights)
