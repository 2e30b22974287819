import pytest

from microgpt_tui.errors import UserError
from microgpt_tui.plan import Plan
from tests.support import PROSE, plan_of

pytestmark = pytest.mark.no_compiled_code


@pytest.mark.parametrize(
    ("choices", "expected"),
    [
        ({}, {"lr": 0.01, "steps": 1000, "n_embd": 16}),
        ({"n_embd": 64, "n_layer": 4, "batch_size": 64}, {"lr": 0.005}),
        ({"preset": "small", "steps": 7}, {"lr": 0.006, "steps": 7, "n_layer": 2}),
        ({"data": "addition", "lr": 0.5}, {"lr": 0.5, "steps": 3000}),
        ({"data": "addition", "preset": "original"}, {"lr": 0.01, "steps": 1000}),
    ],
)
def test_flags_override_presets_and_recipes(choices, expected):
    assert expected.items() <= vars(Plan.new(choices).settings).items()


def test_a_model_too_large_to_record_is_refused_with_the_figure():
    with pytest.raises(UserError, match=r"about \d+\.\d GB, over the limit of 2 GB"):
        plan_of(n_embd=1024, n_layer=4)


def test_only_what_the_original_can_run_is_float64_by_default():
    plans = plan_of(), plan_of(data="reverse"), plan_of(batch_size=2), plan_of(PROSE, prose=True, batch_size=1)
    assert [plan.settings.precision for plan in plans] == [64, 64, 32, 32]
