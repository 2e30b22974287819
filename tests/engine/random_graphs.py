"""Seeded programs that mix regular layouts, which take the fast paths, with arbitrary ones."""

import itertools
import random

from microgpt_tui.engine.choices import top_k, where
from microgpt_tui.engine.value import Value, dot, largest, log_sum_exp, pick, total

N_STAGES = 6


def in_any_order(positions, seed, n_stages):
    """Interleave the stages of the positions, and yield what each position yields last, in their order.

    No position overtakes the one before it. By the seed, they go one by one, nearly so, or in any order.
    """
    rng = random.Random(seed)
    reach = rng.choice([1, 2, len(positions), len(positions)])
    done = [0] * len(positions)
    outputs = []
    n_given = 0
    while n_given < len(positions):
        within_reach = range(n_given, min(n_given + reach, len(positions)))
        ready = [i for i in within_reach if done[i] < (done[i - 1] if i else n_stages)]
        if n_given < len(outputs) and (not ready or rng.random() < 0.3):
            yield outputs[n_given]
            n_given += 1
            continue
        position = rng.choice(ready)
        result = next(positions[position])
        done[position] += 1
        if done[position] == n_stages:
            outputs.append(result)


class Case:
    def __init__(self, seed, smooth=False):
        self.seed = seed
        self.smooth = smooth
        self.rng = random.Random(seed)
        self.width = self.rng.choice([2, 3, 4, 6, 8, 16, 20])
        self.positions = self.rng.randint(1, 5)
        self.matrices = {
            "a": (self.width, self.width),
            "b": (self.width, self.width),
            "tall": (self.width + 3, self.width),
        }
        n_weights = sum(rows * columns for rows, columns in self.matrices.values())
        self.numbers = [self.rng.gauss(0, 0.5) for _ in range(n_weights)]
        self.inputs = [self.rng.randrange(self.width) for _ in range(self.positions)]

    def eager(self, numbers, positions):
        """The outputs, and the gradient of their sum."""
        leaves = [Value(number) for number in numbers]
        taken = iter(leaves)
        w = {}
        for name, (rows, columns) in self.matrices.items():
            w[name] = [list(itertools.islice(taken, columns)) for _ in range(rows)]
        inputs = [Value(token) for token in self.inputs]
        outputs = list(self.program(w, inputs))[:positions]
        total(outputs).backward()
        values = [output.data for output in outputs]
        grads = [leaf.grad for leaf in leaves]
        return values, grads

    def program(self, w, inputs):
        pasts = {}
        return in_any_order([self._stages(w, *each, pasts) for each in enumerate(inputs)], self.seed, N_STAGES + 2)

    def _stages(self, w, position, token, pasts):
        """Yield after each stage of one position's work, and the output last."""
        seed = self.seed
        if self.seed % 4 == 0:  # sometimes no two positions are alike
            seed += position
        rng = random.Random(seed)
        picked = [pick(column, token) for column in zip(*w["a"])]
        vectors = [picked, w["b"][position % self.width]]
        yield
        for stage in range(N_STAGES):
            x = rng.choice(vectors[-2:])
            y = rng.choice(vectors)
            pasts.setdefault(stage, []).append(y)
            operation = rng.choice(self._operations(rng, w, x, y, pasts[stage], token, vectors))
            result = operation()
            if rng.random() < 0.6:
                result = [v * (v * v + 1) ** -0.5 for v in result]  # squashed to between -1 and 1
            vectors.append(result)
            yield
        yield self.output(position, vectors[-1], rng.choice(vectors))

    def output(self, position, last, other):
        return log_sum_exp(last) + total(other)

    def _operations(self, rng, w, x, y, past, token, vectors):
        def anything():
            return rng.choice([Value(rng.random()), *rng.choice(vectors), *w["tall"][1]])

        def attention():
            scores = [dot(x, earlier) for earlier in past]
            return [dot(scores, column) * 0.1 for column in zip(*past)]

        def not_taken():
            nans = [(-1 - a * a).sqrt() for a in x]
            wrong = [dot(row, nans) * dot(nans, y) + log_sum_exp(nans) for row in w["b"]]
            return [where(largest(x) <= 1e30, a, b) for a, b in zip(x, wrong)]

        size = len(x)
        operations = [
            lambda: [dot(row, x) for row in w["a"]],
            lambda: [dot(x, row) for row in w["tall"]][3:],
            lambda: [dot(column, x) for column in zip(*w["b"])],
            lambda: [dot(row[::-1], x) for row in w["b"][::-1]],
            lambda: [dot(row[1:], x[1:]) for row in w["b"]],
            lambda: [a + b for a, b in zip(x, y)],
            lambda: [a * b for a, b in zip(x, y[1:] + y[:1])],
            lambda: [a * a for a in x],
            lambda: [(-a * a).exp() / (b * b + 1) for a, b in zip(x, y)],
            lambda: [(a * a + 0.5).log() + (a * a + 1) ** rng.choice([0, 0.3, -1]) for a in x],
            lambda: [a * pick(y, token) for a in x],
            lambda: [total(x[: i + 1]) * 0.3 for i in range(size)],
            lambda: [dot([anything() for _ in range(3)], [anything() for _ in range(3)]) for _ in x],
            lambda: [pick([anything() for _ in x], token) + a for a in x],
            lambda: [a.erf() + b.tanh() for a, b in zip(x, y)],
            attention,
        ]
        if not self.smooth:
            operations.append(lambda: [v.relu() ** 2 for v in x])
            operations.append(lambda: [v - largest(y) for v in x])
            operations += [
                lambda: [where(a > b + 0.01, a * b, b.sin()) for a, b in zip(x, y)],
                lambda: [a + ((round(a * 3.7) / 3.7) - a).detach() for a in x],
                lambda: [a * keep for a, keep in zip(x, top_k(w["b"][0], 2))],
                lambda: [where(a >= 0.01, a.log() * 0.1 + a.sqrt(), a) for a in x],
                not_taken,
            ]
        return operations
