"""Check a model's file on the bundled names. Its derivatives and its training loop are the engine's."""

import ast
from dataclasses import replace

import numpy as np

from ..arrays import Documents
from ..data.text import from_documents
from ..model.model import Model
from ..model.recording import findings as recorded
from ..model.recording.labels import ATTENTION, LOGITS
from ..model.recording.mistakes import ModelError
from ..model.runtime.network import Network
from ..plan import Plan
from ..probes.node_names import place_of
from ..training.run import Run, divergence_message
from . import behaviour
from .behaviour import Place
from .findings import Finding, Report, Severity, finding_of, report_of

STEPS = 300  # on one document; they take a few milliseconds
LENGTH = 6  # of the document on which attention is added up


def check_model_file(model: Model) -> Report:
    plan = Plan.new({"data": "names"}, model=model)
    try:
        run = plan.start(rewindable=False)
    except ModelError as error:
        return Report([finding_of(error.mistake)], passed=[])
    network = run.setup.network(n_threads=1)
    network.weights[:] = np.random.default_rng(0).normal(0, behaviour.WEIGHT_STD, len(network.weights))
    vocab_size = run.setup.shape.vocab_size
    place = Place("losses", _line_of("losses", model.source))

    def last_logits(tokens: list[int]) -> list[float]:
        network.losses(Documents.single(np.array([*tokens, 0], np.int32)))
        return list(network.named(LOGITS, len(tokens) - 1))

    results = {
        behaviour.NO_PEEKING: [],  # recording it has checked that
        behaviour.REACHED: [_finding(each) for each in network.recording.findings],
        behaviour.ORDER: behaviour.order(last_logits, vocab_size, place),
        behaviour.FIRST_LOSS: behaviour.first_loss(run.history.evaluations[0].loss, vocab_size, place),
        behaviour.BY_HEART: _by_heart(plan, run, place),
    }
    if labels := [label for label in network.tape.graph.names if label.endswith(ATTENTION)]:
        results[behaviour.ATTENTION] = _attention(network, labels)
    return report_of(results)


def _finding(finding: recorded.Finding) -> Finding:
    severity = Severity.ERROR if finding.kind is recorded.Kind.UNUSED_MATRIX else Severity.REMARK
    return Finding(severity, "", finding.line, finding.reason)


def _attention(network: Network, labels: list[str]) -> list[Finding]:
    network.losses(Documents.single(np.arange(LENGTH + 1, dtype=np.int32)))
    for label in labels:
        nodes = network.tape.graph.names[label].get(LENGTH - 1)
        if nodes is not None and not behaviour.adds_up(total := float(network.named(label, LENGTH - 1).sum())):
            made_at = place_of(network.recording, int(nodes[0]))
            return behaviour.attention_sum(total, len(nodes), Place(label, made_at and made_at.line), is_meant_to=True)
    return []


def _by_heart(plan: Plan, run: Run, place: Place) -> list[Finding]:
    """Train on one name, with the letters of all of them."""
    text = replace(from_documents(plan.text.sources, [run.setup.corpus.example]), symbols=plan.text.symbols)
    alone = Plan.new({"steps": STEPS}, text, plan.model).start(rewindable=False)
    totals = alone.seek(STEPS).history.totals
    if alone.diverges_at:
        return [Finding(Severity.ERROR, *place, divergence_message(alone.diverges_at, STEPS))]
    losses, n_tokens = np.diff(totals, axis=0).T
    return behaviour.by_heart((losses / n_tokens).tolist(), place)


def _line_of(function: str, source: str) -> int | None:
    definitions = [node for node in ast.parse(source).body if isinstance(node, ast.FunctionDef)]
    return next((node.lineno for node in reversed(definitions) if node.name == function), None)
