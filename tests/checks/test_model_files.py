"""`check` on models' files."""

import re

import pytest

from microgpt_tui.model.variants import VARIANTS
from tests.model.edits import edited, saved, with_matrices
from tests.support import command

from .test_scripts import findings

LOSSES = ("-> Iterator[Value]:", "-> Iterator[Value]:  # here")
PLANTED = {
    "a mistake": (
        edited(("unit.relu() for", "unit.gelu() for"), ("# [4 * width]", "# here")),
        "error",
        "AttributeError",
    ),
    "the answer as input": (
        edited(
            ("shape, token, position, memory)\n", "shape, following, position, memory)\n"),
            ("# row `token` of wte", "# here"),
        ),
        "error",
        "looks at the token that it must predict",
    ),
    "an unused matrix": (
        edited(with_matrices('"spare": (2, 2)'), ("(2, 2)}", "(2, 2)}  # here")),
        "error",
        "not depend on spare",
    ),
    "attention that is not divided": (
        edited(("power * scale for power in powers]", "power * 1 for power in powers]  # here")),
        "error",
        r"attention over 6 tokens adds up to \d",
    ),
    "large first weights": (
        edited(
            LOSSES, ('"lm_head"] = Matrix(shape.vocab_size, width', '"lm_head"] = Matrix(shape.vocab_size, width, 3')
        ),
        "error",
        "the first loss is",
    ),
    "going uphill": (
        edited(LOSSES, append="def update_weight(w, g, step, rate):\n    return w + rate * g / 50\n"),
        "error",
        "it does not learn",
    ),
    "a name that nothing reads": (edited(append="learning_rate = 0.1  # here\n"), "remark", "learning_rate"),
}


@pytest.mark.parametrize("name", PLANTED)
def test_a_planted_change_is_found_with_its_line(name):
    source, severity, expected = PLANTED[name]
    result = command("check", saved(source))
    line = source[: source.index("# here")].count("\n") + 1
    assert any(re.search(rf"line {line}: .*{expected}", each) for each in findings(result.stdout, severity)), (
        result.stdout
    )
    assert result.returncode == (severity == "error")


def test_of_the_variants_only_the_one_without_positions_has_an_error():
    rows = [line.split() for line in command("check", *VARIANTS).stdout.splitlines()[-len(VARIANTS) :]]
    assert [name for name, errors, _, _ in rows if errors != "0"] == ["no-position"]
    assert [name for name, _, remarks, _ in rows if remarks != "0"] == ["no-attention", "bigram"]
