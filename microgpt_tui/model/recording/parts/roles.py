"""Find the nodes that play each role in a model, such as a layer's queries, at all of its positions."""

from collections.abc import Container, Iterator
from typing import NamedTuple

from ..labels import ATTENTION, EMBEDDING, HEAD_OUTPUT, MLP_OUTPUT
from .arithmetic import Nodes
from .blocks import Block, Stream
from .origins import Position

QUERIES = ".q"
KEYS = ".k"
VALUES = ".v"
ATTENTION_OUTPUT = ".attn_out"
HIDDEN = ".hidden"
EXPERTS = ".experts"


class Role(NamedTuple):
    suffix: str  # This is the end of its label, or all of it outside the layers.
    layer: int | None = None
    head: int | None = None


class Roles:
    """The roles at a model's last position, where the heads see most, and the same roles at other positions."""

    def __init__(self, last: Stream) -> None:
        self._blocks = last.blocks
        self._query_weights: set[int] = set()
        self.at_last = self.at(last)
        for role, nodes in self.at_last.items():
            if role.suffix == QUERIES:
                self._query_weights |= {_first_weight(last.position, node) for node in nodes}

    def at(self, stream: Stream) -> dict[Role, Nodes]:
        """Find the roles at one position. A block is known by its weights, since another may be absent there."""
        # If the first block has nothing to work on here, what it adds looks like a bias of the embedding.
        has_first_block = not self._blocks or _like(self._blocks[0], stream.blocks)
        found = {Role(EMBEDDING): stream.embedding if has_first_block else ()}
        for block in self._blocks:
            rivals = [each for each in self._blocks if (each.layer, not each.heads) == (block.layer, not block.heads)]
            ours = _like(block, self._blocks)
            theirs = _like(block, stream.blocks)
            # Rivals are experts that are each added to the stream, or copies of a block on the sides of a choice.
            if len(rivals) == 1 and len(ours) == len(theirs):
                same = theirs[ours.index(block)]._replace(layer=block.layer)
                found.update(_roles_in(same, stream.position, self._query_weights))
        return {role: nodes for role, nodes in found.items() if nodes}


def _like(block: Block, blocks: list[Block]) -> list[Block]:
    return [each for each in blocks if (each.first_weight, len(each.heads)) == (block.first_weight, len(block.heads))]


def _roles_in(block: Block, position: Position, query_weights: Container[int]) -> Iterator[tuple[Role, Nodes]]:
    if not block.heads:
        yield Role(HIDDEN, block.layer), block.hidden
        yield Role(EXPERTS, block.layer), block.experts
        yield Role(MLP_OUTPUT, block.layer), block.output
        return
    queries, keys = _queries_and_keys(block, position, query_weights)
    mixes = [mix for head in block.heads for mix in map(position.mix, head.output) if mix]
    yield Role(QUERIES, block.layer), queries
    yield Role(KEYS, block.layer), keys
    yield Role(VALUES, block.layer), position.projections(value for mix in mixes for value in mix.values)
    for index, head in enumerate(block.heads):
        yield Role(ATTENTION, block.layer, index), head.shares
        yield Role(HEAD_OUTPUT, block.layer, index), head.output
    yield Role(ATTENTION_OUTPUT, block.layer), block.output


def _queries_and_keys(block: Block, position: Position, query_weights: Container[int]) -> tuple[Nodes, Nodes]:
    """Tell queries from keys: a query meets the keys of earlier tokens. If there are none, its weights tell."""
    queries: set[int] = set()
    factors: set[int] = set()
    for head in block.heads:
        matches = position.matches(head.shares)
        if not matches:
            return (), ()
        for lefts, rights in matches:
            factors.update(lefts, rights)
            for own, other in ((lefts, rights), (rights, lefts)):
                if position.is_past(other[0]):
                    queries.update(own)
    if queries:
        return position.projections(queries), position.projections(factors - queries)
    both = position.projections(factors)
    known = tuple(node for node in both if _first_weight(position, node) in query_weights)
    return known, tuple(node for node in both if node not in known) if known else ()


def _first_weight(position: Position, node: int) -> int:
    return position.origins((node,)).first_weight
