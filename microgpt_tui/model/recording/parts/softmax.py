"""Recognise a softmax, and the logits that a loss takes one of."""

from collections.abc import Iterator

from ....engine import rules
from ....engine.graph import OUTPUT
from .adjustments import common_rule, is_shared, last_adjustment
from .arithmetic import Arithmetic, Nodes


def exponents_of(graph: Arithmetic, shares: Nodes) -> Nodes | None:
    """Return what each share is the exp of, before it is divided by their total, or None if they are no softmax."""
    if common_rule(graph, shares) is rules.exp:
        exponents = _arguments(graph, shares)
        return exponents if _is_log_softmax(graph, exponents) else None
    quotients = [found for share in shares if (found := _quotient(graph, share))]
    if len(quotients) != len(shares):
        return None
    powers, totals = zip(*quotients)
    if any(sorted(graph.terms(total)) != sorted(filter(graph.varies, powers)) for total in set(totals)):
        return None
    return _arguments(graph, powers)


def may_be_share(graph: Arithmetic, node: int) -> bool:
    """Tell whether a node has the form of one share of a softmax."""
    return graph.rule(node) is rules.exp or _quotient(graph, node) is not None


def _quotient(graph: Arithmetic, node: int) -> tuple[int, int] | None:
    """Read a node as an exp that is divided by something, and return both."""
    node = graph.plain(node)
    if graph.rule(node) is not rules.multiply:
        return None
    power, reciprocal = (graph.plain(operand) for operand in graph.operands(node))
    if graph.rule(power) is not rules.exp:
        power, reciprocal = reciprocal, power
    if graph.rule(power) is not rules.exp or graph.rule(reciprocal) is not rules.power:
        return None
    total, exponent = graph.operands(reciprocal)
    return (power, total) if graph.graph.constants.get(exponent) == -1 else None


def _is_log_softmax(graph: Arithmetic, vector: Nodes) -> bool:
    """Tell whether each node is a score less the `log_sum_exp` of all the scores."""
    if common_rule(graph, vector) is not rules.add:
        return False
    scores, shifts = zip(*(sorted(graph.operands(node)) for node in vector))
    if graph.rule(shifts[0]) is not rules.multiply or not is_shared(graph, shifts):
        return False
    whole, factor = graph.operands(shifts[0])
    is_negated = graph.graph.constants.get(factor) == -1
    return is_negated and graph.rule(whole) is rules.log_sum_exp and graph.sources(whole) == scores


def _arguments(graph: Arithmetic, vector: Nodes) -> Nodes:
    return tuple(graph.operands(node)[0] for node in vector)


def find_logits(graph: Arithmetic, position: int, vocab_size: int) -> Nodes | None:
    """Find the scores that a position's loss both normalises and picks the next token from."""
    following = graph.graph.n_weights + position + 1

    def is_of_the_model(node: int) -> bool:
        return graph.latest_input[node] < position or graph.row(node) is not None

    picked = []
    normalised = set()
    for node in graph.descend(graph.graph.names[OUTPUT][position].tolist(), stops_at=is_of_the_model):
        rule = graph.rule(node)
        if rule is rules.pick and graph.operands(node)[1] == following:
            picked.append(graph.sources(node)[:-1])
        elif rule is rules.log_sum_exp:
            normalised.add(_unshifted(graph, graph.sources(node)))
        elif rule in (rules.log, rules.power):
            powers = graph.terms(graph.operands(node)[0])
            if len(powers) == vocab_size and common_rule(graph, powers) is rules.exp:
                normalised.add(_unshifted(graph, _arguments(graph, powers)))
    found = {
        next((scores for scores in _earlier_forms(graph, items) if scores in normalised), ())
        for items in picked
        if any(map(graph.varies, items))  # The others are tables, such as a weight for each token's loss.
    }
    logits = found.pop() if len(found) == 1 else ()
    return logits if len(logits) == vocab_size else None


def _earlier_forms(graph: Arithmetic, vector: Nodes) -> Iterator[Nodes]:
    """Yield a vector, and what it was before each log, softmax, exp or change of sign."""
    while True:
        vector = _unshifted(graph, vector)
        yield vector
        if exponents := exponents_of(graph, vector):
            vector = exponents
        elif common_rule(graph, vector) in (rules.log, rules.exp):
            vector = _arguments(graph, vector)
        elif _is_negated(graph, vector) and (adjustment := last_adjustment(graph, vector)):
            vector = adjustment.before
        else:
            return


def _is_negated(graph: Arithmetic, vector: Nodes) -> bool:
    factors = map(graph.graph.constants.get, graph.operands(vector[0]))
    return common_rule(graph, vector) is rules.multiply and -1 in factors


def _unshifted(graph: Arithmetic, scores: Nodes) -> Nodes:
    """Return what scores were before one number, such as their maximum, was taken from them all."""
    while common_rule(graph, scores) is rules.add:
        firsts, seconds = zip(*map(graph.operands, scores))
        if is_shared(graph, firsts) == is_shared(graph, seconds):
            break
        scores = firsts if is_shared(graph, seconds) else seconds
    return scores
