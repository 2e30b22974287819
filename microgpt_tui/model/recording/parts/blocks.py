"""Walk down the residual stream from one position's logits, and find its attention, its MLPs and its embedding."""

from collections import defaultdict
from typing import NamedTuple

from ....engine import rules
from ....engine.graph import NOTHING
from .adjustments import Kind, common_rule, last_adjustment, without_noise
from .arithmetic import Arithmetic, Nodes
from .origins import Position
from .softmax import exponents_of


class HeadNodes(NamedTuple):
    shares: Nodes
    output: Nodes


class Block(NamedTuple):
    """One layer's attention, or its MLP if it has no heads. A vector that was not found for sure is empty."""

    first_weight: int
    output: Nodes
    heads: tuple[HeadNodes, ...] = ()
    hidden: Nodes = ()
    experts: Nodes = ()  # These are the shares that a router gives to its experts.
    layer: int = NOTHING


class Step(NamedTuple):
    """How a vector is made from earlier ones."""

    inputs: frozenset[Nodes]
    block: Block | None = None
    is_sum: bool = False


class Stream:
    """The blocks that lead to one position's logits, in order, and the embedding that they start from."""

    def __init__(self, graph: Arithmetic, logits: Nodes) -> None:
        self.position = Position(graph, max(0, *(graph.latest_input[node] for node in logits)))
        self._graph = graph
        self._steps: dict[Nodes, Step] = {}
        waiting = list(self.position.origins(logits).inputs)
        while waiting:
            vector = waiting.pop()
            if vector not in self._steps:
                self._steps[vector] = self._step(vector)
                waiting += self._steps[vector].inputs
        self._steps = {vector: self._steps[vector] for vector in sorted(self._steps, key=max)}
        self.blocks = self._numbered_blocks()
        self.embedding = self._embedding()

    def _step(self, vector: Nodes) -> Step:
        graph = self._graph
        output = vector
        while not self.position.mix(vector[0]) and (adjustment := last_adjustment(graph, vector)):
            vector = adjustment.before
            if adjustment.kind is not Kind.BIAS:  # A block's output has its bias, but no dropout or norm yet.
                output = vector
        if found := self._attention(vector, output) or self._mlp(vector, output):
            return found
        if common_rule(graph, vector) in (rules.add, rules.total) and not graph.row(vector[0]):
            terms = [sorted(graph.sources(node)) for node in vector]
            if len(set(map(len, terms))) == 1:
                return Step(frozenset(zip(*terms)), is_sum=True)
        return Step(self._inputs_through_heads(vector))

    def _inputs_through_heads(self, vector: Nodes) -> frozenset[Nodes]:
        origins = self.position.origins(vector)
        factors = {source for node in origins.mixes for source in self._graph.sources(node)}
        return origins.inputs | self.position.origins(tuple(factors)).inputs

    def _attention(self, vector: Nodes, output: Nodes) -> Step | None:
        """Read a vector as the outputs of heads, or as a projection of those."""
        origins = self.position.origins(vector)
        if not origins.is_complete:
            return None
        is_projected = not origins.mixes
        mixed = sorted(origins.inputs) if is_projected else [vector]
        parts = [self.position.origins(each) for each in mixed]
        if not parts or not all(part.is_complete and part.mixes for part in parts):
            return None
        if is_projected and not self.position.is_projection(vector[0]):
            return None
        outputs = defaultdict(list)
        for node in sorted({node for part in parts for node in part.mixes}):
            if mix := self.position.mix(node):
                outputs[mix.shares].append(node)
        heads = tuple(HeadNodes(shares, tuple(nodes)) for shares, nodes in outputs.items())
        first_weight = origins.first_weight if is_projected else self.position.origins(heads[0].shares).first_weight
        inputs = frozenset().union(*map(self._inputs_through_heads, mixed))
        return Step(inputs, Block(first_weight, output if is_projected else (), heads))

    def _mlp(self, vector: Nodes, output: Nodes) -> Step | None:
        """Read a vector as a projection of hidden units, or as a mixture of experts that all read one vector."""
        origins = self.position.origins(vector)
        if not origins.is_complete or origins.mixes:
            return None
        hidden = [each for each in origins.inputs if self._is_hidden(each)]
        read_by_router = origins.inputs.difference(hidden)
        inputs = read_by_router.union(*(self.position.origins(each).inputs for each in hidden))
        if not hidden or len(inputs) != 1:
            return None
        if len(hidden) > 1:
            return Step(inputs, Block(origins.first_weight, output, experts=self._router_shares(vector[0])))
        if not self.position.is_projection(vector[0]):
            return None
        return Step(inputs, Block(origins.first_weight, output, hidden=hidden[0]))

    def _router_shares(self, node: int) -> Nodes:
        sides = self._graph.products(node) or ()
        return next((side for side in sides if exponents_of(self._graph, side)), ())

    def _is_hidden(self, vector: Nodes) -> bool:
        """Tell whether a vector is an activation of projections of one other vector."""
        origins = self.position.origins(vector)
        if not origins.is_complete or origins.mixes or len(origins.inputs) != 1:
            return False
        while adjustment := last_adjustment(self._graph, vector):
            vector = adjustment.before
        return not all(map(self.position.is_projection, vector))

    def _numbered_blocks(self) -> list[Block]:
        """Give each block its layer. A layer begins after an MLP, and with attention that follows attention."""
        n_halves: dict[Nodes, int] = {}  # Attention is the first half of a layer, and an MLP is the second.
        blocks: dict[object, Block] = {}
        for vector, (inputs, block, _) in self._steps.items():
            before = max((n_halves[each] for each in inputs), default=0)
            n_halves[vector] = before
            if block:
                layer = (before + 1) // 2 if block.heads else before // 2
                n_halves[vector] = 2 * layer + (1 if block.heads else 2)
                # Heads may be reached both by themselves and through their projection, which comes later.
                blocks[block.heads or block.output] = block._replace(layer=layer)
        return list(blocks.values())

    def _embedding(self) -> Nodes:
        """Find what the first branch is added to or, if nothing is added, what the first matrix reads."""
        for step in self._steps.values():
            starts = [each for each in step.inputs if self._is_embedding(each)] if step.is_sum else []
            if len(starts) == 1 and len(step.inputs) > 1:
                return tuple(without_noise(self._graph, node) for node in starts[0])
        read = {each for step in self._steps.values() if step.is_sum for each in step.inputs}
        starts = [vector for vector in self._steps if vector not in read and self._is_embedding(vector)]
        if len(starts) != 1:
            return ()
        [vector] = starts
        outer = last_adjustment(self._graph, vector)
        inner = outer and last_adjustment(self._graph, outer.before)
        is_normed_twice = outer and inner and outer.kind is inner.kind is Kind.SCALE  # The second is the block's.
        return outer.before if outer and is_normed_twice else vector

    def _is_embedding(self, vector: Nodes) -> bool:
        """Tell whether a vector comes from the present token alone, and through no matrix."""
        origins = self.position.origins(vector)
        is_looked_up = not (origins.inputs or origins.mixes or origins.reads_past)
        return is_looked_up and all(map(self._graph.varies, vector))
