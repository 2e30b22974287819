"""The weights that did best on the held-out cases, and whether a run has fallen behind them."""

from .keyframes import nearest
from .snapshot import Best, Snapshot
from .trainer import ReplayMismatch, rewound

MAX_REPLAY_SECONDS = 1.0


def best_weights(snapshot: Snapshot) -> Best | None:
    """Return the best weights up to a snapshot's step.

    There are none if nothing is held out, or if they were not kept and no quick replay gets there.
    """
    evaluation = snapshot.history.until(snapshot.step).best
    if evaluation is None:
        return None
    step = evaluation.step
    if snapshot.best and snapshot.best.step == step:
        return snapshot.best
    start = nearest([snapshot.state, *snapshot.keyframes], step)
    seconds_per_step = snapshot.setup.seconds_per_step(snapshot.schedule.at(step).batch_size)
    if (step - start.step) * seconds_per_step > MAX_REPLAY_SECONDS:
        return None
    try:
        return Best(step, rewound(snapshot, step).state.weights)
    except ReplayMismatch:
        return None


def setback(snapshot: Snapshot) -> str | None:
    """Describe a run that has ended worse than its best by more than the evaluation's sampling error."""
    history = snapshot.history
    best = history.best
    if not (snapshot.done and best):
        return None
    last = history.evaluations[-1]
    if snapshot.setup.corpus.task:
        gap = best.accuracy - last.accuracy
        figures = f"accuracy {last.accuracy:.1%}, after {best.accuracy:.1%}"
    else:
        gap = last.comparable_loss - best.comparable_loss
        figures = f"held-out loss {last.comparable_loss:.2f}, after {best.comparable_loss:.2f}"
    if not (gap > last.error and gap > best.error):
        return None
    return f"ended worse than its best: {figures} at step {best.step:,}"
