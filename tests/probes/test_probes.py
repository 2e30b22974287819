import numpy as np
import pytest

from microgpt_tui.model.sampling_options import SamplingOptions
from microgpt_tui.probes import descent, embeddings, forward, nodes, parameters, samples, story
from microgpt_tui.probes.samples import Mark
from microgpt_tui.training.trainer import rewound
from tests.model.eager import loss_and_gradient
from tests.support import plan_of

NONE = frozenset()


def test_a_slot_keeps_its_draws_until_redrawn(trained):
    snapshot = rewound(trained.newest, 600)
    few, many, other = (
        samples.shown_samples(snapshot, 0.5, n, redraws).items for n, redraws in ((5, 0), (30, 0), (5, 1))
    )
    assert few == many[:5] != other


def test_final_samples_keep_their_draws_when_the_temperature_moves(trained):
    before, after = (samples.shown_samples(trained.newest, temperature).items for temperature in (0.5, 0.501))
    assert sum(a == b for a, b in zip(before, after)) >= 18


def test_samples_are_marked_by_what_has_been_trained_on():
    run = plan_of("a\nb\nc\nab", holdout=1, lr=0.001).start()
    first, second, _, held = run.setup.corpus.texts
    marks = {s.text: s.mark for s in samples.samples(run.seek(1), SamplingOptions(1.0), 3000).items}
    assert [marks[text] for text in (first, second, held, "cc")] == [Mark.TRAINED, Mark.IN_DATA, Mark.IN_DATA, Mark.NEW]


def test_a_head_switched_off_is_a_head_whose_output_weights_are_zero():
    snapshot = plan_of(n_layer=2, steps=100).start().seek(100)
    heads = snapshot.setup.recording.heads
    flat = snapshot.state.weights.copy()
    snapshot.setup.layout.matrices(flat)["layer0.attn_wo"][:, 4:8] = 0
    snapshot.setup.layout.matrices(flat)["layer1.attn_wo"][:, 12:] = 0
    expected, _ = loss_and_gradient(snapshot.setup.recording, flat, [26, 4, 12, 12, 0, 26])
    assert forward.forward_pass(
        snapshot, "emma", frozenset({heads[1].output, heads[7].output})
    ).losses.mean() == pytest.approx(expected, rel=1e-12)
    assert forward.forward_pass(snapshot, "emma").losses.mean() != pytest.approx(expected, rel=1e-6)


def test_the_next_letter_is_where_the_draw_falls(trained):
    answer = forward.next_letter(trained.newest, "em", SamplingOptions(0.7, top_k=5), 0, NONE)
    assert answer.token == np.searchsorted(np.cumsum(answer.shaped), answer.draw, side="right")
    assert np.count_nonzero(answer.shaped) == 5
    assert -np.log(answer.raw[12]) == pytest.approx(forward.forward_pass(trained.newest, "emm").losses[2])


def test_the_histogram_counts_every_weight():
    found = parameters.histogram(np.array([-9, -0.3, 0.1, 0.1, 0.9]), 0.8, 4)
    assert (found.counts.tolist(), found.beyond) == ([1, 1, 2, 1], 2)


def test_the_letter_map_is_the_principal_plane_and_never_flips(trained):
    run = plan_of().start()
    maps = np.array([embeddings.letter_map(run.seek(step)).points for step in range(1001)])
    assert (np.sum(maps[1:] * maps[:-1], axis=1) > 0).all()
    table = parameters.matrix(trained.newest, "wte").values
    exact = np.linalg.svd(table - table.mean(axis=0))[1][:2]
    np.testing.assert_allclose(np.linalg.norm(maps[-1], axis=0), exact, rtol=0.03)


@pytest.mark.parametrize("batch_size", [1, 3])
def test_the_chain_rule_adds_up_everywhere_and_agrees_with_eager_values(batch_size):
    run = plan_of(batch_size=batch_size, precision=64).start()
    snapshot = run.seek(40)
    setup = run.setup
    member = batch_size - 1
    text = nodes.neighbourhood(snapshot, member, (nodes.LOSS,)).document
    assert text == setup.corpus.texts[40 * batch_size + member]
    loss, gradient = loss_and_gradient(
        setup.recording, snapshot.state.weights, [26, *setup.corpus.tokenizer.encode(text), 26]
    )
    assert nodes.neighbourhood(snapshot, member, (nodes.LOSS,)).node.value == pytest.approx(loss)
    operations = set()
    for node in range(0, 7000, 3):
        around = nodes.neighbourhood(snapshot, member, (node,))
        if around.node.requires_grad and around.node.id != nodes.LOSS:
            sizes = [abs(link.contribution) for link in around.consumers.largest]
            whole = sum(link.contribution for link in around.consumers.largest) + around.consumers.rest
            assert whole == pytest.approx(around.node.grad, abs=1e-12) and sizes == sorted(sizes, reverse=True)
            operations.add(around.node.operation)
        if node < len(gradient):
            assert around.node.grad == pytest.approx(gradient[node] / batch_size, abs=1e-12)
    assert len(operations) >= 9


def test_the_update_shown_is_the_change_that_the_next_step_makes():
    run = plan_of(batch_size=2).start()
    before = run.seek(70)
    weight = descent.trail_to_weight(before, 0, (nodes.LOSS,))[-1]
    update = nodes.neighbourhood(before, 0, (weight,)).update
    after = run.seek(71).state
    assert update.change == after.weights[weight] - before.state.weights[weight] != 0
    assert (
        update.next_state[0]
        == after.optimizer[0, weight]
        == pytest.approx(0.85 * update.state[0] + 0.15 * update.gradient)
    )
    assert update.rate == pytest.approx(run.setup.settings.lr * 0.93)


def test_the_story_has_the_walkthroughs_milestones(trained):
    told = story.tell_story(trained.newest, "emma", 0.5)
    assert [milestone.step for milestone in told.milestones] == [1, 11, 51, 101, 201, 501, 1000]
    assert [milestone.step for milestone in told.early_middle_end] == [1, 101, 1000]
    assert told.milestones[3].samples == samples.shown_samples(rewound(trained.newest, 101), 0.5).items[:5]
    assert told.start.histogram.std == trained.setup.initial_weights.std()
    assert (story.milestone_steps(3), story.milestone_steps(10_000)[1]) == ([1, 2, 3], 101)
