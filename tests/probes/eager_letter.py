"""One letter on eager `Value`s, statement by statement. It rewrites the source, and shares nothing with the tracer."""

import ast
from dataclasses import dataclass, field

import numpy as np

from microgpt_tui.engine.value import Value, apply, recorder


@dataclass
class Statement:
    """One run of it. Each variable is a `Value`, or nested lists of them."""

    number: int
    reads: list
    writes: list
    inputs: dict = field(default_factory=dict)
    outputs: dict = field(default_factory=dict)
    labels: dict = field(default_factory=dict)
    computes: bool = False


class EagerLetter:
    """Runs the model up to the letter's loss, and backwards from that loss alone."""

    def __init__(self, snapshot, letter):
        setup = snapshot.setup
        tokenizer = setup.corpus.tokenizer
        boundary = setup.shape.vocab_size - 1
        self.tokens = [boundary, *tokenizer.encode(letter.word), boundary]
        self.matrices = setup.layout.matrices(snapshot.state.weights)
        self.weights = {
            name: [[Value(x) for x in row] for row in matrix.tolist()] for name, matrix in self.matrices.items()
        }
        self._off = letter.off
        self._zeroed = []
        self._running = []
        model = {"_begin": self._begin, "_end": self._end, "_give": self._give}
        exec(compile(_instrumented(setup.recording.model.source), "eager", "exec"), model)
        model["named"] = self._named
        losses = model["losses"](self.weights, setup.shape, [Value(token) for token in self.tokens])
        before = recorder.set(self._compute)
        try:
            for _ in range(letter.position + 1):
                self.statements = []  # those that compute or label something, in the order in which they end
                self.labels = {}
                self.loss = next(losses)
        finally:
            recorder.reset(before)
        self.loss.backward()
        for value in self._zeroed:  # what a part that is off computes has no effect on the loss
            value.grad = 0.0

    def vector(self, label):
        return data(self.labels[label])

    def _compute(self, rule, *operands):
        for statement in self._running:
            statement.computes = True
        before = recorder.set(None)
        value = apply(rule, *operands)
        recorder.reset(before)
        return value

    def _named(self, label, values):
        values = list(values)
        if label in self._off:
            self._zeroed += values
            for value in values:
                value.data = 0.0
                value.inputs = ()
                value.slopes = ()
        self._running[-1].labels[label] = list(values)
        self.labels[label] = list(values)
        return values

    def _begin(self, number, reads, writes, scope):
        self._running.append(Statement(number, reads, writes, self._variables(reads, scope)))

    def _end(self, scope):
        statement = self._running.pop()
        statement.outputs = self._variables(statement.writes, scope)
        if statement.computes or statement.labels:
            self.statements.append(statement)

    def _give(self, name, value):
        self._running[-1].writes = [name]
        self._end({name: value})
        return value

    def _variables(self, names, scope):
        found = {name: scope.get(name) for name in names}
        return {name: _copy(value) for name, value in found.items() if self._is_variable(value)}

    def _is_variable(self, value):
        if any(value is matrix for matrix in self.weights.values()):
            return False
        while isinstance(value, list | tuple) and value:
            value = value[0]
        return isinstance(value, Value)


def data(values):
    return np.array(values.data if isinstance(values, Value) else [data(value) for value in values])


def grads(values):
    return np.array(values.grad if isinstance(values, Value) else [grads(value) for value in values])


def _copy(values):
    """Lists such as the keys grow later."""
    return values if isinstance(values, Value) else [_copy(value) for value in values]


def _instrumented(source):
    tree = ast.parse(source)
    for node in tree.body:
        if isinstance(node, ast.FunctionDef):
            _Reporter().visit(node)
    return ast.unparse(tree)


class _Reporter(ast.NodeTransformer):
    """Makes each simple statement report its start and its end."""

    def visit(self, node):
        if not isinstance(node, ast.Assign | ast.AnnAssign | ast.AugAssign | ast.Expr | ast.Return):
            return self.generic_visit(node)
        names = [name for name in ast.walk(node) if isinstance(name, ast.Name)]
        reads = [name.id for name in names if isinstance(name.ctx, ast.Load)]
        targets = [child for child in ast.iter_child_nodes(node) if child is not node.value]
        writes = [name.id for target in targets for name in ast.walk(target) if isinstance(name, ast.Name)]
        if isinstance(node, ast.Return):
            code = f"return _give('result', {ast.unparse(node.value)})"
        elif isinstance(node.value, ast.Yield):
            code = f"yield _give('loss', {ast.unparse(node.value.value)})"
        else:
            code = f"{ast.unparse(node)}; _end(locals())"
        return ast.parse(f"_begin({node.lineno}, {reads}, {writes}, locals()); {code}").body
