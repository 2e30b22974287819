"""Add to a graph the labels that gpt.py would give, for the parts that its model did not label itself."""

from collections import Counter
from dataclasses import replace

import numpy as np

from ....api import Shape
from ....arrays import Ints
from ....engine.graph import Graph
from ....engine.recorder import Sizes
from ..labels import ATTENTION, HEAD_OUTPUT, LOGITS, layer_of
from .arithmetic import Arithmetic, Nodes
from .blocks import Stream
from .coverage import is_fully_labelled
from .roles import Role, Roles
from .softmax import find_logits

Places = dict[int, Ints]  # the nodes of a label, by position


def with_found_labels(graph: Graph, shape: Shape, sizes: Sizes) -> Graph:
    """Return the graph with a label for each part that is found for sure, and that the model did not label.

    Of the shape, only the size of the vocabulary is read. The names of the matrices are not read at all.
    """
    if is_fully_labelled(graph, shape.vocab_size, sizes):
        return graph
    arithmetic = Arithmetic(graph, sizes)
    if LOGITS not in graph.names:
        logits = [find_logits(arithmetic, position, shape.vocab_size) for position in range(graph.n_positions)]
        if not all(logits):
            return graph
        graph = _with_labels(graph, {LOGITS: dict(enumerate(map(np.array, logits)))})
    if len(graph.names[LOGITS]) < graph.n_positions:
        return graph

    def stream_at(position: int) -> Stream:
        return Stream(arithmetic, tuple(graph.names[LOGITS][position].tolist()))

    last = graph.n_positions - 1
    roles = Roles(stream_at(last))
    labels = _new_labels(graph, roles.at_last)
    if not labels:  # The other positions need not be read.
        return graph
    found = [*(roles.at(stream_at(position)) for position in range(last)), roles.at_last]
    return _with_labels(graph, {label: places for role, label in labels.items() if (places := _places(role, found))})


def _places(role: Role, found: list[dict[Role, Nodes]]) -> Places:
    """Gather a role's nodes. One that is missing at a position gets none, or switching it off would leave some on."""
    places = {position: np.array(roles[role]) for position, roles in enumerate(found) if role in roles}
    if role.suffix != ATTENTION and len(set(map(len, places.values()))) > 1:
        return {}
    # A head that skips its own token has nothing to see at the first position, and one share at the second.
    skips_itself = role.head is not None and 1 in places and len(found[1][role._replace(suffix=ATTENTION)]) == 1
    needed = range(1 if skips_itself else 0, len(found))
    return places if all(position in places for position in needed) else {}


def _new_labels(graph: Graph, found: dict[Role, Nodes]) -> dict[Role, str]:
    """Choose a label for each role that the model gave none. A layer or a head that it has named keeps that name."""
    last = graph.n_positions - 1
    label_of = {
        node: label for label, places in graph.names.items() for node in np.ravel(places.get(last, ())).tolist()
    }
    own = {role: label for role, nodes in found.items() for node in nodes if (label := label_of.get(node))}
    owners = _owners(own)
    n_found = Counter(role.suffix for role in found)
    # With as many labels of a kind as there are such parts, the model has labelled each, if at other nodes.
    complete = {end for end, count in n_found.items() if sum(label.endswith(end) for label in graph.names) >= count}
    labels = {}
    for role in found:
        if role in own or role.suffix in complete:
            continue
        layer = owners.get((role.layer, None), f"layer{role.layer}")
        owner = owners.get((role.layer, role.head), layer if role.head is None else f"{layer}.head{role.head}")
        is_anothers = any(name in (layer, owner) and number != role.layer for (number, _), name in owners.items())
        label = role.suffix if role.layer is None else owner + role.suffix
        if label not in graph.names and not is_anothers:
            labels[role] = label
    n_uses = Counter(labels.values())
    return {role: label for role, label in labels.items() if n_uses[label] == 1}


def _owners(own: dict[Role, str]) -> dict[tuple[int | None, int | None], str]:
    """Find what the model's own labels call each layer and head, by the layer's number and the head's."""
    owners: dict[tuple[int | None, int | None], str] = {}
    for role, label in own.items():
        owner = layer_of(label)
        if role.layer is None or not owner:
            continue
        if role.head is None:
            owners.setdefault((role.layer, None), owner)
        elif label.endswith((ATTENTION, HEAD_OUTPUT)):
            owners.setdefault((role.layer, role.head), owner)
            if layer_of(owner):
                owners.setdefault((role.layer, None), layer_of(owner))
    return owners


def _with_labels(graph: Graph, new: dict[str, Places]) -> Graph:
    """Put new labels among a graph's own, in the order of computation. Its own keep their order."""
    places = graph.names | new
    last_node = {label: int(each[max(each)].max()) for label, each in places.items()}
    order = list(graph.names)
    for label in new:
        later = (index for index, other in enumerate(order) if last_node[other] > last_node[label])
        order.insert(next(later, len(order)), label)
    return replace(graph, names={label: places[label] for label in order})
