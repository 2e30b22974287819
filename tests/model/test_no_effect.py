"""What the program says when an edit to a model does nothing."""

import csv
import re
import time
from pathlib import Path

import pytest

from microgpt_tui.experiments.no_effect import notes_on_model
from microgpt_tui.experiments.run_labels import differences, settings_line
from microgpt_tui.experiments.sameness import computes_the_same
from microgpt_tui.model.model import Model
from microgpt_tui.model.printed_rule import with_rule
from microgpt_tui.model.recording.findings import Kind
from microgpt_tui.model.recording.unread_names import ADVICE, unread_names
from microgpt_tui.model.variants import ORIGINAL, VARIANTS, source_of
from microgpt_tui.settings.settings import OPTIONS, flag
from microgpt_tui.worker.commands import Open, Reload, Seek
from microgpt_tui.worker.status import Notice
from tests.model.edits import PLAIN_PYTHON, REORDERED, edited, saved, with_imports, with_matrices
from tests.screen.headless import headless
from tests.support import command, plan_of

SMALL = {"n_embd": 8, "n_head": 2, "block_size": 6, "steps": 20}
MLP = "mlp(w, layer, rmsnorm(x))"
MOMENTUM = "\ndef update_weight(weight, gradient, step, rate, m=0.0):\n    m = 0.9 * m + gradient\n"
MOMENTUM += "    return weight - rate * m, m\n"
RATE = "\ndef rate_at(step, steps, lr):\n    return lr * (1 - step / steps)\n"


def start_of(source, **choices):
    plan = plan_of(model=saved(source), **SMALL | choices)
    return plan.first_snapshot(plan.recording)


def line_of(source, text):
    return source[: source.index(text)].count("\n") + 1


def with_unit(expression):
    return with_imports(("unit.relu()", expression))


def test_matrices_that_the_loss_never_reaches_are_named_with_their_line():
    source = edited((f"x = add(x, {MLP})", MLP), with_matrices('"spare": Matrix(1, 2)'))
    mlp, spare = start_of(source).setup.recording.findings
    assert (mlp.kind, mlp.names) == (Kind.UNUSED_MATRIX, ("layer0.mlp_fc1", "layer0.mlp_fc2"))
    assert mlp.line == line_of(source, "mlp_fc1")
    assert (spare.names, spare.line) == (("spare",), line_of(source, '"spare"'))


@pytest.mark.parametrize("unit", ["unit.detach()", "(1 if unit > 0 else 0)", "round(unit)"])
def test_a_matrix_that_is_used_but_gets_no_gradient_is_told_apart(unit):
    [finding] = start_of(with_unit(unit)).setup.recording.findings
    assert (finding.kind, finding.names) == (Kind.NO_GRADIENT, ("layer0.mlp_fc1",))


@pytest.mark.parametrize("name", VARIANTS)
def test_no_variant_raises_a_false_alarm_as_a_file(name):
    start = start_of(source_of(name), n_layer=2)
    assert notes_on_model(start.setup, start.schedule) == []
    assert start.setup.recording.heads or name in ("no-attention", "bigram")


@pytest.mark.parametrize(
    ("source", "names"),
    [
        ("learning_rate, beta1 = 0.1, 0.9\nN_LAYER: int = 2", ["learning_rate", "beta1", "N_LAYER"]),
        ("n_head = 2\ndef f(n_head, shape):\n    return n_head + shape.n_head", ["n_head"]),
        ("n_embd = 8\nn_head = 2\nhead_dim = n_embd // n_head", ["n_embd", "n_head", "head_dim"]),
        ("def f():\n    n_layer = 2", ["n_layer"]),
        ("if True:\n    num_steps = 5", ["num_steps"]),
        ("n_embd = 8\nhead_dim = n_embd // 2\ndef f():\n    return [head_dim for _ in 'a']", []),
        ("n_layer = 2\nprint(n_layer)", []),
        ("beta1 = 0.9\ndef f(b=beta1):\n    pass", []),
        ("temperature = 2\nclass A:\n    lr = 1\n    def f(self):\n        return temperature", []),
        ("def f(shape):\n    vocab_size, n_layer, *_ = shape", []),
        ("lr = 1\nx = globals()['lr']", []),
        ("mine = 1", []),
    ],
)
def test_a_setting_is_reported_only_if_nothing_reads_it(source, names):
    assert [name for finding in unread_names(source) for name in finding.names] == names


def test_the_advice_names_only_flags_that_exist():
    assert set(re.findall("--[a-z-]+", " ".join(ADVICE.values()))) <= set(map(flag, OPTIONS))


NOISY = "unit.relu() * (random.random() > {})"
SAME = {
    "plain Python": (edited(), PLAIN_PYTHON),
    "another order": (edited(), REORDERED["layer by layer"]),
    "ReLU by a choice": (edited(), with_unit("(unit if unit > 0 else 0)")),
    "a result that is dropped": (edited(), with_unit("[unit.relu(), unit * 7][0]")),
    "a last matrix that is unused": (edited(), edited(with_matrices('"spare": Matrix(1, 2)'))),
    "Adam and its schedule, written out": (edited(), with_rule(source_of(ORIGINAL), "adam") + RATE),
    "the same noise": (with_unit(NOISY.format(0.1)), with_unit(NOISY.format("1 / 10"))),
}
DIFFERENT = {
    "only the gradient": (edited(), with_unit("unit.relu().detach()")),
    "only in training": (edited(), with_unit("(-unit if is_training() else unit).relu()")),
    "only in evaluations": (edited(), with_unit("(unit if is_training() else -unit).relu()")),
    "a clamp that is seldom reached": (edited(), with_unit("min(unit.relu(), 500)")),
    "rare noise": (with_unit(NOISY.format(1e-6)), with_unit(NOISY.format(2e-6))),
    "first weights": (edited(), edited(("Matrix(shape.block_size, width)", "Matrix(shape.block_size, width, 0.02)"))),
    "an unused matrix that is drawn first": (edited(), edited(("sizes = {}", 'sizes = {"spare": Matrix(1, 2)}'))),
    "a new matrix of zeros": (
        edited(),
        edited(with_matrices('"b": Matrix.zeros(1, 1)'), ("unit.relu()", 'unit.relu() + w["b"][0][0]')),
    ),
    "the rule": (edited(), edited(append=MOMENTUM)),
    "the rule's first state": (edited(append=MOMENTUM), edited(append=MOMENTUM.replace("m=0.0", "m=1.0"))),
    "the rate of one step": (edited(), edited(append=RATE.replace("return", "return 0 if step == 7 else"))),
}


@pytest.mark.parametrize("name", SAME | DIFFERENT)
def test_two_files_are_the_same_only_if_their_runs_would_be(name):
    one, other = map(start_of, (SAME | DIFFERENT)[name])
    assert computes_the_same(one.setup, one.schedule, other.setup.recording) == (name in SAME)
    assert computes_the_same(other.setup, other.schedule, one.setup.recording) == (name in SAME)


@pytest.mark.parametrize(
    "words", [["train"], ["compare", "--seeds", 1], pytest.param(["figures", "out"], marks=pytest.mark.slow)]
)
def test_the_commands_say_it_once_on_stderr(words):
    result = command(*words, "--steps", 2, "--model", saved("n_layer = 4\n" + edited()))
    assert result.returncode == 0
    assert result.stderr.count("my_gpt.py, line 1: setting n_layer has no effect; use --n-layer\n") == 1
    assert result.stderr.count("my_gpt.py computes the same as the original\n") == 1


def test_compare_names_files_that_are_alike_and_calls_their_rules_their_own():
    files = [saved(edited(append=MOMENTUM + RATE + comment), name) for name, comment in (("a.py", ""), ("b.py", "#"))]
    result = command("compare", "--steps", 2, "--seeds", 1, "--csv", "out.csv", "--model", "original", *files)
    assert re.findall(".*computes the same.*", result.stderr) == ["b.py computes the same as a.py"]
    rows = csv.DictReader(Path("out.csv").read_text(encoding="utf-8").splitlines())
    found = [(row["optimizer"], row["schedule"], row["warmup"]) for row in rows]
    assert found == [("adam", "linear", "0"), ("own", "own", ""), ("own", "own", "")]


def test_labels_name_no_setting_that_the_file_replaces():
    fixed = edited(append=MOMENTUM + RATE.replace("lr * ", "0.01 * "))
    line = settings_line(start_of(fixed))
    assert "optimizer own" in line and "schedule own" in line and not re.search("adam|linear|warmup|lr", line)
    plans = [plan_of(**SMALL), plan_of(model="my_gpt.py", **SMALL)]
    labels = differences(plans, [plan.recording for plan in plans])
    assert labels == ["original, optimizer adam, schedule linear", "my_gpt.py, optimizer own, schedule own"]


def after_saving(screen, source):
    """Save the watched file, and return the status once the worker has answered."""
    worker = screen.presenter.worker
    before = worker.status
    saved(source)
    deadline = time.monotonic() + 60
    while worker.status.notice is before.notice and not (worker.status.model_report or Notice("")).is_bad:
        assert time.monotonic() < deadline
        screen.presenter.settle(screen.size)
    screen.presenter.settle(screen.size)
    return worker.status


def test_the_dashboard_says_it_at_the_start_and_on_each_reload():
    with headless() as screen:
        screen.send(Open(plan_of(model=saved("lr = 1\n" + edited()), **SMALL), play=False))
        text = screen.presenter.worker.status.notice.text
        assert "line 1: setting lr has no effect" in text and "the same as the original" in text
        screen.send(Seek(20))
        text = after_saving(screen, with_unit("unit.detach()")).notice.text
        assert "layer0.mlp_fc1 only through detach" in text and "Held-out loss" in text and "the same" not in text
        assert "the same as before" in after_saving(screen, with_unit("detach(unit)")).notice.text
        screen.press("M")
        assert "layer0.mlp_fc1 only through" in screen.picture()


def test_a_save_that_overrides_a_flag_is_a_mistake_in_the_file():
    with headless() as screen:
        screen.send(Open(plan_of(model=saved(edited()), optimizer="sgd", **SMALL), play=False))
        source = edited(append=MOMENTUM)
        status = after_saving(screen, source)
        line = line_of(source, "\ndef update_weight") + 1
        assert status.model_report.text.startswith(f"my_gpt.py, line {line}: --optimizer would have no effect")
        assert not status.error and len(status.runs) == 1 and status.watched.revision == 1
        screen.send(Reload(Model("my_gpt.py", source)))
        assert screen.presenter.worker.status.model_report.is_bad and not screen.presenter.worker.status.error
