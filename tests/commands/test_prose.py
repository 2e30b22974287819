import os
import re
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest

from microgpt_tui.arrays import Documents
from microgpt_tui.model.context_window import window_start
from microgpt_tui.model.recording.labels import LOGITS
from microgpt_tui.model.sampling_options import SamplingOptions
from microgpt_tui.plan import Plan
from microgpt_tui.probes.forward import next_letter
from microgpt_tui.probes.passages import passage, surprises
from microgpt_tui.storage import saves
from tests.support import COMMAND, PROSE, QUICK_PROSE, command, flags_of, plan_of, refusal

FLAGS = ["--data", "play.txt", *flags_of(QUICK_PROSE)]
ALL_ON = frozenset()


@pytest.fixture
def saved():
    Path("play.txt").write_text(PROSE)
    return command("train", *FLAGS, "--save", "run.safetensors")


def test_train_ends_with_a_paragraph_and_beats_counting_pairs(saved):
    paragraph = saved.stdout.partition("text) ---\n")[2]
    assert len(paragraph) == 501
    assert ":\n    " in paragraph
    assert (
        float(saved.stderr.split()[-1]) < plan_of(PROSE, **QUICK_PROSE).start().setup.corpus.baselines["letter pairs"]
    )


def test_sample_writes_any_length_after_any_prefix(saved):
    prefix = PROSE[:100]
    long = command("sample", "run.safetensors", "--length", 30_000, "--prefix", prefix).stdout
    assert len(long) == 30_100
    assert long.startswith(prefix)
    assert command("sample", "run.safetensors", "--length", 77, "--prefix", prefix).stdout == long[:177]
    assert command("sample", "run.safetensors", "--length", 9, "--count", 3).stdout.count("\n---\n") == 2


def test_sample_streams(saved):
    arguments = [*COMMAND, "sample", "run.safetensors", "--length", str(10**12)]
    with subprocess.Popen(arguments, stdout=subprocess.PIPE) as process:
        assert len(process.stdout.read(100)) == 100
        process.stdout.close()
        assert process.wait(60) == 0


def test_flags_for_the_other_kind_of_data_are_refused(saved):
    assert "--new-only is for a list" in refusal("sample", "run.safetensors", "--new-only")
    assert "--answer-after" in refusal("train", *FLAGS, "--answer-after", ":")
    command("train", "--steps", 1, "--save", "list.safetensors")
    assert "--prose" in refusal("sample", "list.safetensors", "--length", 5)


@pytest.mark.parametrize("block_size", [1, 2, 5, 16])
def test_writing_and_reading_past_the_context_agree_with_one_window_at_a_time(block_size):
    snapshot = plan_of(PROSE, **QUICK_PROSE | {"block_size": block_size}).start().seek(100)
    tokenizer = snapshot.setup.corpus.tokenizer
    text = "KING:\n" + passage(snapshot, SamplingOptions(0.0), 70, prefix="KING:\n").text
    tokens = tokenizer.enclosed(text)
    network = snapshot.setup.network()
    network.weights[:] = snapshot.state.weights
    expected = []
    for position in range(len(text)):
        first = window_start(position, block_size)
        assert block_size // 2 <= position - first < block_size or first == 0
        expected.append(network.losses(Documents.single(tokens[first : position + 2]))[-1])
        assert position < 6 or network.named(LOGITS, position - first).argmax() == tokens[position + 1]
    assert surprises(snapshot, text) == pytest.approx(np.array(expected), rel=1e-4)
    hot = SamplingOptions(1.5)
    written = passage(snapshot, hot, 40).text
    assert [next_letter(snapshot, written[:i], hot, 0, ALL_ON).token for i in range(40)] == tokenizer.encode(written)


def test_a_forked_run_of_prose_rewinds_and_resumes_bit_for_bit():
    Path("play.txt").write_text(PROSE)
    fork = Plan.new({"data": "play.txt"} | QUICK_PROSE).start().fork(50, {"batch_size": 7})
    end = fork.seek(200).state.weights
    saves.save(fork.seek(120), Path("run.safetensors"))
    assert (Plan.resume(Path("run.safetensors"), {}).start().seek(200).state.weights == end).all()


def test_compare_takes_several_contexts_on_prose_and_its_last_line_repeats_a_run(saved):
    table = command("compare", *FLAGS, "--block-size", 8, "--seeds", 1).stdout
    assert "held-out characters" in table
    again = command(*table.splitlines()[-1].split()[1:])
    assert f"{float(again.stderr.split()[-1]):.3f}" in re.search("context 8 .*", table)[0]


def test_the_figures_have_the_passages_as_text(saved):
    assert command("figures", "slides", "--resume", "run.safetensors").returncode == 0
    paragraph = saved.stdout.partition("text) ---\n")[2]
    written = "".join(ElementTree.parse("slides/02_generated_names.svg").getroot().itertext())
    assert paragraph[:30].replace("\n", "↵") in written.replace("\u00a0", " ")


@pytest.mark.skipif("TINY_SHAKESPEARE" not in os.environ, reason="needs the absolute path of a copy of that text")
@pytest.mark.slow
def test_the_default_recipe_beats_nanogpts_loss_on_shakespeare():
    result = command("train", "--prose", "--data", os.environ["TINY_SHAKESPEARE"])
    assert "111,540 held out" in result.stderr
    assert "left out" not in result.stderr
    assert float(result.stderr.split()[-1]) < 1.88
