"""What sets each saved run apart from the others on the same data, for the list of runs."""

import itertools
from collections.abc import Callable, Sequence
from pathlib import PurePath

from .. import glyphs
from ..data.text import name_of
from ..experiments.run_labels import written
from ..model.model import sha256_of
from ..model.variants import VARIANTS
from ..settings.settings import OPTIONS, Choices, Option
from ..storage.checkpoint import Checkpoint
from ..training.schedule import Schedule

HASH_DIGITS = 4
NOT_LISTED = ("preset", "steps")  # No run records its preset, and the list has a column for the steps.


def differences(runs: Sequence[Checkpoint]) -> list[str]:
    """Return a label for each run, which is empty for one that has nothing to set it apart."""
    labels = {}
    for peers in _grouped(runs, lambda run: name_of(run.settings.data)):
        facts = _facts(peers)
        for run in peers:
            parts = [", ".join(facts[run]), *_forks(run.schedule)]
            labels[run] = glyphs.escape_controls("; ".join(filter(None, parts)))
    return [labels[run] for run in runs]


def _facts(peers: list[Checkpoint]) -> dict[Checkpoint, list[str]]:
    """List how each of several runs, whose data has one name, was started differently."""
    facts: dict[Checkpoint, list[str]] = {run: [] for run in peers}
    _add_versions(facts, peers, "data", lambda run: run.data_sha256)
    with_own_model = [run for run in peers if run.settings.model not in VARIANTS]
    for namesakes in _grouped(with_own_model, lambda run: PurePath(run.settings.model).name):
        _add_versions(facts, namesakes, "model", lambda run: sha256_of(run.model_source or ""))
    for run in peers:
        if run.parent:
            facts[run].append(f"parent {run.settings.parent}")
    for namesakes in _grouped([run for run in peers if run.parent], lambda run: run.settings.parent):
        _add_versions(facts, namesakes, "weights", lambda run: run.settings.parent_sha256 or "")
    names = [name for name, option in OPTIONS.items() if not option.free_on_resume and name not in NOT_LISTED]
    for name in names:
        if not _follows_from_others(OPTIONS[name]):
            _add_setting(facts, peers, name)
    for name in names:
        if _follows_from_others(OPTIONS[name]):  # A wider model has a lower rate, which is no news.
            for alike in _grouped(peers, lambda run: tuple(facts[run])):
                _add_setting(facts, alike, name)
    return facts


def _follows_from_others(option: Option) -> bool:
    return option.default is None and not option.is_optional


def _add_setting(facts: dict[Checkpoint, list[str]], runs: list[Checkpoint], name: str) -> None:
    values = [_at_step_0(run)[name] for run in runs]
    if len(set(values)) == 1:
        return
    for run, value, text in zip(runs, values, written(values)):
        if value != OPTIONS[name].default:
            facts[run].append(_label(name) if value is True else f"{_label(name)} {text}")


def _at_step_0(run: Checkpoint) -> Choices:
    """Return the settings of the first step, which a fork at step 0 has changed only in the schedule."""
    return vars(run.settings) | run.schedule.segments[0].choices


def _add_versions(
    facts: dict[Checkpoint, list[str]], runs: list[Checkpoint], what: str, sha256: Callable[[Checkpoint], str]
) -> None:
    """Tell apart the files that had one name and different contents, by the start of their hashes."""
    if len(set(map(sha256, runs))) > 1:
        for run in runs:
            facts[run].append(f"{what} #{sha256(run)[:HASH_DIGITS]}")


def _forks(schedule: Schedule) -> list[str]:
    """Describe what each fork changed."""
    labels = []
    for before, fork in itertools.pairwise(schedule.segments):
        changed = {name: value for name, value in fork.choices.items() if value != before.choices[name]}
        changes = {"lr": fork.lr} | changed  # The rate falls anew from a fork, even if it starts as high as before.
        texts = [f"{_label(name)} {written([value])[0]}" for name, value in changes.items()]
        labels.append(f"from step {fork.first_step}: {', '.join(texts)}")
    return labels


def _label(name: str) -> str:
    return OPTIONS[name].run_label or name.replace("_", " ")


def _grouped(runs: Sequence[Checkpoint], key: Callable[[Checkpoint], object]) -> list[list[Checkpoint]]:
    groups: dict[object, list[Checkpoint]] = {}
    for run in runs:
        groups.setdefault(key(run), []).append(run)
    return list(groups.values())
