"""Against what Karpathy's microgpt.py computed, as kept in tests/fixtures."""

import json
import os
from pathlib import Path

import numpy as np
import pytest

from microgpt_tui.plan import Plan
from microgpt_tui.probes.forward import forward_pass
from microgpt_tui.probes.samples import shown_samples
from tests.support import FIXTURES

SOURCES = {"us-names-2024.txt": "names", "japanese-names.txt": "japanese-names"}


@pytest.mark.parametrize("path", sorted(FIXTURES.glob("*.json")), ids=lambda path: path.stem)
def test_matches_the_original(path):
    expected = json.loads(path.read_text(encoding="utf-8"))
    data = SOURCES.get(expected["data"]) or os.environ.get("MAKEMORE_NAMES", "")
    if expected["data"] not in SOURCES and not Path(data).is_file():
        pytest.skip("set MAKEMORE_NAMES to the absolute path of karpathy/makemore's names.txt")
    run = Plan.new(expected["settings"] | {"data": data}).start()
    end = run.seek(run.schedule.steps)
    setup = run.setup

    sizes = len(setup.corpus.texts), setup.shape.vocab_size, len(setup.initial_weights)
    assert sizes == (expected["num_docs"], expected["vocab_size"], expected["num_params"])
    np.testing.assert_allclose(end.history.losses, expected["losses"], rtol=0, atol=1e-8)
    sums = {name: matrix.sum() for name, matrix in setup.layout.matrices(end.state.weights).items()}
    assert sums == pytest.approx(expected["final_weight_sums"], rel=0, abs=1e-8)
    assert [sample.text for sample in shown_samples(end, setup.settings.temperature).items] == expected["samples"]

    reading = forward_pass(end, expected["probe"]["text"])
    np.testing.assert_allclose(reading.losses, expected["probe"]["token_losses"], rtol=0, atol=1e-8)
    heads = [head for layer in expected["probe"]["attention"] for head in layer]
    for grid, rows in zip(reading.attention, heads, strict=True):
        for position, row in enumerate(rows):
            np.testing.assert_allclose(grid[position, : position + 1], row, rtol=0, atol=1e-8)
