"""With --answer-only, training and every figure cover the answer and its end, and samples answer real questions."""

import csv
import math
from collections import Counter
from pathlib import Path

import numpy as np
import pytest

from microgpt_tui.engine.value import Value, total
from microgpt_tui.experiments.experiment import Experiment
from microgpt_tui.model.sampling_options import SamplingOptions
from microgpt_tui.probes.forward import forward_pass
from microgpt_tui.probes.nodes import LOSS, neighbourhood
from microgpt_tui.probes.samples import Mark, samples, shown_samples
from microgpt_tui.storage import checkpoint
from microgpt_tui.ui.dialogs.new_run import NextRun
from microgpt_tui.worker.status import RunSummary
from tests.model.eager import module_of
from tests.support import command, plan_of, refusal

ARROW = " -> "
DOUBLES = "".join(f"{n}{ARROW}{2 * n}\n" for n in range(300))
SMALL = {"n_embd": 8, "n_head": 2, "steps": 30}
LISTED = SMALL | {"answer_after": ARROW, "answer_only": True}
WARM = SamplingOptions(1.0)


@pytest.fixture(scope="module")
def end():
    return plan_of(DOUBLES, **LISTED).start().seek(30)


def question(text):
    return text[: text.index(ARROW) + len(ARROW)]


def answer_losses(snapshot, text):
    return forward_pass(snapshot, text).losses[len(question(text)) :]


def saved_run(*flags):
    Path("doubles.txt").write_text(DOUBLES, encoding="utf-8")
    task = ["--data", "doubles.txt", "--answer-after", ARROW, "--answer-only"]
    return command("train", *task, "--steps", 30, "--quiet", "--save", "run.safetensors", *flags)


@pytest.mark.parametrize(("precision", "tolerance"), [(64, 1e-10), (32, 1e-5)])
def test_a_step_follows_the_gradient_of_the_answers_that_eager_values_give(precision, tolerance):
    plan = plan_of(DOUBLES, **LISTED, batch_size=6, precision=precision, optimizer="sgd", lr=1.0)
    run = plan.start()
    setup = run.setup
    texts = setup.corpus.texts[:6]
    assert len({len(question(text)) for text in texts}) > 1
    matrices = setup.layout.matrices(setup.initial_weights)
    w = {name: [[Value(x) for x in row] for row in matrix.tolist()] for name, matrix in matrices.items()}
    means = []
    for text in texts:
        tokens = [Value(token) for token in setup.corpus.tokenizer.enclosed(text).tolist()]
        losses = list(module_of(plan.model.source).losses(w, setup.shape, tokens))
        n_scored = len(text.partition(ARROW)[2]) + 1
        means.append(total(losses[-n_scored:]) / n_scored)
    loss = total(means) / len(means)
    loss.backward()
    gradient = [weight.grad for matrix in w.values() for row in matrix for weight in row]
    after = run.seek(1)
    assert after.history.losses[0] == pytest.approx(loss.data, rel=tolerance)
    np.testing.assert_allclose(setup.initial_weights - after.state.weights, gradient, atol=tolerance)


def test_both_curves_are_the_mean_of_the_answers_tokens(end):
    held_out = np.concatenate([answer_losses(end, text) for text in end.setup.corpus.held_out_texts])
    assert end.history.evaluations[-1].loss == pytest.approx(held_out.mean())
    still = plan_of(DOUBLES, **LISTED, batch_size=8, precision=64, lr=0.0).start().seek(1)
    trained = np.concatenate([answer_losses(still, text) for text in still.setup.corpus.texts[:8]])
    assert still.history.smoothed_at(1) == pytest.approx(trained.mean())


def test_the_baselines_count_and_score_the_answers(end):
    corpus = end.setup.corpus

    def answers(texts):
        return "".join(text.partition(ARROW)[2] + "\n" for text in texts)

    counts = Counter(answers(corpus.texts[: corpus.n_train]))
    whole = counts.total() + corpus.tokenizer.size
    losses = [-math.log((counts[letter] + 1) / whole) for letter in answers(corpus.held_out_texts)]
    assert corpus.baselines["letter counts"] == pytest.approx(np.mean(losses))


def test_the_graphs_loss_is_the_one_that_the_next_step_trains_on():
    run = plan_of(DOUBLES, **LISTED).start()
    around = neighbourhood(run.snapshot(), 0, (LOSS,))
    assert around.node.value == pytest.approx(run.seek(1).history.losses[0])
    assert len(around.inputs.largest) == len(around.document.partition(ARROW)[2].strip()) + 1
    assert all(edge.contribution == pytest.approx(edge.other.grad) for edge in around.inputs.largest)


def test_each_slot_keeps_a_held_out_question_of_its_own(end):
    def asked(written):
        return [question(sample.text) for sample in written.items]

    shown = asked(shown_samples(end, 0.5))
    assert len(set(shown)) == 20
    assert set(shown) <= set(map(question, end.setup.corpus.held_out_texts))
    assert asked(samples(plan_of(DOUBLES, **LISTED).start().snapshot(), WARM, 5)) == shown[:5]
    assert asked(samples(end, WARM, 20, redraws=1)) != shown


def test_a_prefix_is_finished_as_a_real_question_or_else_is_the_question(end):
    def asked(prefix):
        return {question(sample.text) for sample in samples(end, WARM, 40, prefix=prefix).items}

    held_out = set(map(question, end.setup.corpus.held_out_texts))
    assert asked("1") == {each for each in held_out if each.startswith("1")}
    assert asked("7 -") == asked("7 -> 1") == {"7 -> "}
    assert asked("999") == asked("999 -") == {"999 -> "}
    assert samples(end, WARM, 1, prefix="9" * 15).items[0].text.startswith("9" * 15)


def test_with_nothing_held_out_the_questions_are_trained_ones():
    result = saved_run("--holdout", 0)
    assert "answers to trained questions" in result.stdout
    assert result.stdout.count(ARROW) >= 20


def test_a_model_that_has_learned_the_task_is_shown_as_right():
    end = plan_of(data="reverse", answer_only=True).start().seek(1000)
    assert end.history.evaluations[-1].loss < 0.05
    assert {sample.mark for sample in shown_samples(end, 0.5).items} == {Mark.RIGHT}


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["--data", "names"], "--answer-after"),
        (["--data", "reverse", "--prose"], "--prose"),
        (["--data", "reverse", "--block-size", 5], "--block-size 12"),
    ],
)
def test_data_without_whole_answers_is_refused(flags, words):
    assert words in refusal("train", "--answer-only", *flags)


def test_a_resumed_run_keeps_to_the_answers():
    saved_run()
    assert "on the answers" in command("train", "--resume", "run.safetensors", "--steps", 40, "--save", "on").stderr
    run = plan_of(DOUBLES, answer_after=ARROW, answer_only=True, steps=30).start()
    fork = run.fork(30, run.schedule.going_on(30) | {"steps": 40})
    assert checkpoint.read(Path("on")).losses.tolist() == fork.seek(40).history.losses.tolist()


def test_sample_asks_held_out_questions_and_without_the_data_needs_a_whole_one(end):
    saved_run()
    lines = command("sample", "run.safetensors", "--count", 30).stdout.splitlines()
    assert sorted(map(question, lines)) == sorted(map(question, end.setup.corpus.held_out_texts))
    assert "wrong answers" in refusal("sample", "run.safetensors", "--new-only")
    Path("doubles.txt").rename("moved.txt")
    assert "--prefix" in refusal("sample", "run.safetensors")
    assert command("sample", "run.safetensors", "--count", 30, "--data", "moved.txt").stdout.splitlines() == lines
    assert command("sample", "run.safetensors", "--count", 2, "--prefix", "12 -> ").stdout.count("12 -> ") == 2


def test_an_experiment_scores_a_row_that_trains_on_all_tokens_on_the_answers_too(end):
    plans = [plan_of(DOUBLES, **LISTED | {"answer_only": value}) for value in (False, True)]
    results = Experiment(plans, 1).run(lambda: False, lambda _: None)
    whole, answers = (row.outcomes[42].evaluations[-1].loss for row in results.rows)
    alone = plans[0].start().seek(30)
    expected = np.concatenate([answer_losses(alone, text) for text in alone.setup.corpus.held_out_texts])
    assert whole == pytest.approx(expected.mean())
    assert whole != pytest.approx(alone.history.evaluations[-1].loss)
    assert answers == end.history.evaluations[-1].loss


@pytest.mark.parametrize(("values", "expected"), [([], ["True"]), (["no", "yes"], ["False", "True"])])
def test_compare_takes_the_flag_bare_or_with_values(values, expected):
    flags = ["--data", "reverse", "--steps", 5, "--seeds", 1, "--csv", "runs.csv"]
    assert "only the answers" in command("compare", "--answer-only", *values, *flags).stdout
    rows = csv.DictReader(Path("runs.csv").read_text(encoding="utf-8").splitlines())
    assert [row["answer_only"] for row in rows] == expected


@pytest.mark.parametrize(
    ("typed", "expected"),
    [({}, True), ({"data": ("sort",)}, True), ({"data": ("names",)}, False), ({"answer_only": False}, False)],
)
def test_the_form_keeps_the_flag_for_as_long_as_the_data_is_a_task(end, typed, expected):
    form = NextRun(RunSummary(0, end.setup, end.schedule, end.history, None))
    assert form.plan(typed).settings.answer_only is expected
