import errno
import json
import os
import random
from pathlib import Path

import numpy as np
import pytest
import safetensors
import safetensors.numpy

from microgpt_tui.errors import UserError
from microgpt_tui.model.model import built_in
from microgpt_tui.model.recording.recording import record_model
from microgpt_tui.plan import Plan
from microgpt_tui.storage import checkpoint, saves
from microgpt_tui.storage.checkpoint import Checkpoint
from microgpt_tui.training.trainer import rewound
from tests.support import CLEAN, FIXTURES, command, plan_of, serving
from tests.training.test_run import same_state

PATH = Path("run.safetensors")


def test_a_resumed_run_goes_on_and_winds_back_bit_for_bit(trained):
    Checkpoint.of(rewound(trained.newest, 377)).write(PATH)
    resumed = Plan.resume(PATH, {}).start()
    assert same_state(resumed.seek(1000).state, trained.newest.state)
    assert same_state(resumed.seek(100).state, rewound(trained.newest, 100).state)
    np.testing.assert_equal(vars(resumed.history), vars(trained.history))


def test_a_fork_resumes_like_any_run():
    fork = plan_of(steps=50).start().fork(50, {"steps": 90, "lr": 0.003, "batch_size": 2})
    Checkpoint.of(fork.seek(70)).write(PATH)
    assert same_state(Plan.resume(PATH, {}).start().seek(90).state, fork.seek(90).state)


def test_a_version_1_file_still_opens_and_goes_on():
    plan = Plan.resume(FIXTURES / "version-1.safetensors", {})
    assert (plan.saved.step, plan.settings.n_embd, len(plan.saved.schedule.segments)) == (30, 4, 2)
    end = plan.start().seek(40)
    fresh = plan_of(steps=20, n_embd=4, n_head=2).start().fork(10, {"steps": 40, "lr": 0.02, "batch_size": 2}).seek(40)
    np.testing.assert_allclose(end.state.weights, fresh.state.weights, atol=1e-9)
    np.testing.assert_allclose(end.history.losses, fresh.history.losses, atol=1e-9)


@pytest.mark.parametrize(
    ("name", "piped", "sampled_by_0_1_0"),
    [
        ("version-1", None, "ysfhnymma viexarerapa emimktl kealair"),
        ("version-1-task", None, "jfcdehcdbib hdcg=gbd=f= bdceegdjdggadcga dcadb=dgjcgghijd"),
        ("version-1-piped", "ada\ngrace\nedsger\n", "sgrsa gra ada ada"),
    ],
)
def test_files_of_the_first_release_sample_the_same_and_train_on(name, piped, sampled_by_0_1_0):
    path = FIXTURES / f"{name}.safetensors"
    assert command("sample", path, "--count", 4, "--temperature", 1).stdout.split() == sampled_by_0_1_0.split()
    data = ["--data", "-"] if piped else []
    assert command("train", "--resume", path, *data, "--steps", 70, "--save", PATH, piped=piped or "").returncode == 0
    before = checkpoint.read(path)
    after = checkpoint.read(PATH)
    assert (after.step, after.settings.precision) == (70, 64)
    assert np.array_equal(after.losses[: before.step], before.losses)


def test_the_file_has_the_originals_names_and_no_data_or_secrets():
    with serving(CLEAN.encode()) as (address, _):
        run = Plan.new({"data": f"http://ann:secret@{address}/list.txt?key=secret", "steps": 3}).start()
    Checkpoint.of(run.seek(3)).write(PATH)
    assert b"secret" not in PATH.read_bytes() and b"mary ann" not in PATH.read_bytes()
    assert safetensors.numpy.load_file(PATH)["layer0.mlp_fc1"].shape == (64, 16)


def test_moved_data_is_found_with_a_flag_and_changed_data_is_told():
    Path("list.txt").write_text(CLEAN, encoding="utf-8")
    Checkpoint.of(Plan.new({"data": "list.txt"}).start().seek(5)).write(PATH)
    Path("list.txt").rename("moved.txt")
    with pytest.raises(UserError, match=r"no such file.*--data"):
        Plan.resume(PATH, {})
    assert Plan.resume(PATH, {"data": "moved.txt"}).settings.data[0].endswith("moved.txt")
    Path("list.txt").write_text(CLEAN + "ann", encoding="utf-8")
    with pytest.raises(UserError, match="not the data that this run was trained on"):
        Plan.resume(PATH, {})
    with pytest.raises(UserError, match="--n-embd cannot change a saved run"):
        Plan.resume(PATH, {"n_embd": 0.5})


def parts(path=FIXTURES / "version-1.safetensors"):
    with safetensors.safe_open(path, "np") as file:
        return safetensors.numpy.load_file(path), file.metadata()


def write_with_checksum(tensors, metadata):
    metadata = {key: value for key, value in metadata.items() if key != "checksum"}
    safetensors.numpy.save_file(tensors, PATH, metadata | {"checksum": checkpoint._checksum(metadata, tensors)})


def test_deeply_nested_metadata_is_refused():
    tensors, metadata = parts()
    write_with_checksum(tensors, metadata | {"settings": "[" * 200_000 + "]" * 200_000})
    with pytest.raises(UserError, match="nested too deeply"):
        checkpoint.read(PATH)


def test_a_version_1_file_gets_the_training_curve_that_its_run_has():
    run = plan_of(steps=300).start()
    Checkpoint.of(run.seek(300)).write(PATH)
    tensors, metadata = parts(PATH)
    del tensors["history.token_totals"], tensors["model.fingerprint"], metadata["model_source"]
    tensors["history.held_out"] = tensors["history.held_out"][:, :3].copy()
    write_with_checksum(tensors, metadata | {"version": "1"})
    np.testing.assert_allclose(Plan.resume(PATH, {}).start().history.totals, run.history.totals)


def test_cut_off_foreign_and_newer_files_each_get_their_message():
    tensors, metadata = parts()
    for content, message in [
        (safetensors.numpy.save(tensors, metadata)[:-9], "cut off"),
        (b"just text", "not a checkpoint"),
        (safetensors.numpy.save(tensors), "not a checkpoint of microgpt-tui"),
        (safetensors.numpy.save(tensors, metadata | {"version": "4"}), "format version 4"),
    ]:
        PATH.write_bytes(content)
        with pytest.raises(UserError, match=message):
            checkpoint.read(PATH)


def test_no_changed_byte_goes_unnoticed():
    whole = (FIXTURES / "version-1.safetensors").read_bytes()
    rng = random.Random(0)
    good = checkpoint.read(FIXTURES / "version-1.safetensors")
    layout = record_model(built_in(), good.shape).layout
    for _ in range(400):
        content = bytearray(whole)
        content[rng.randrange(rng.choice([8, 3000, len(whole)]))] ^= rng.randrange(1, 256)
        PATH.write_bytes(content)
        try:
            found = checkpoint.read(PATH)
        except UserError:
            continue
        assert same_state(found.state(layout), good.state(layout)) and found.settings == good.settings


@pytest.mark.parametrize("version", [1, 2])
def test_nonsense_with_a_right_checksum_is_refused_or_runs(version):
    good = FIXTURES / "version-1.safetensors"
    if version == 2:
        good = saves.save_beside(Plan.resume(good, {}).start().newest, Path())
    rng = random.Random(0)
    refused = 0
    junk = [None, -1, 0, 1, 3, 10**30, 1e999, "x", "", [], {}, [[]], True, ["\ud800"]]
    for _ in range(300):
        tensors, metadata = parts(good)
        del metadata["checksum"]
        facts = {key: json.loads(value) for key, value in metadata.items() if key != "format"}
        holder = rng.choice([facts, facts, facts["settings"], *facts["schedule"]])
        holder[rng.choice(sorted(holder))] = rng.choice(junk)
        if rng.random() < 0.2:
            tensors[rng.choice(sorted(tensors))] = np.full(rng.choice([(), (3,), (2, 3)]), rng.choice([np.nan, 1]))
        metadata |= {key: json.dumps(value) for key, value in facts.items()}
        write_with_checksum(tensors, metadata)
        try:
            run = Plan.resume(PATH, {}).start()
        except UserError:
            refused += 1
        else:
            assert run.seek(31).step >= 30
    assert refused > 200


def test_a_full_disk_leaves_the_old_file_and_nothing_else(trained, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    PATH.write_bytes(b"before")
    monkeypatch.setattr(os, "fsync", full)
    for save in (lambda: Checkpoint.of(trained.newest).write(PATH), lambda: saves.save_beside(trained.newest, Path())):
        with pytest.raises(UserError, match="No space left"):
            save()
    assert list(Path().iterdir()) == [PATH] and PATH.read_bytes() == b"before"


def test_saving_by_key_never_overwrites(trained):
    names = [saves.save_beside(trained.newest, Path()).name for _ in range(2)]
    assert names == ["microgpt-step-1000.safetensors", "microgpt-step-1000-2.safetensors"]


def test_a_checkpoint_keeps_only_the_public_url():
    with serving(b"anna") as (address, _):
        plan = Plan.new({"data": f" http://ann:SECRET%2F @{address}/list.txt?key=SECRET#SECRET"})
    Checkpoint.of(plan.start().snapshot()).write(Path("run.st"))
    assert plan.settings.data == (f"http://{address}/list.txt",)
    assert b"SECRET" not in Path("run.st").read_bytes()
