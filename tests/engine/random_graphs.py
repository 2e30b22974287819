"""Seeded programs that mix regular layouts, which take the fast paths, with arbitrary ones."""

import random

from microgpt_tui.engine.value import Value, dot, largest, log_sum_exp, pick, total


class Case:
    def __init__(self, seed, smooth=False):
        self.seed = seed
        self.smooth = smooth
        self.rng = random.Random(seed)
        self.width = self.rng.choice([2, 3, 4, 8, 16, 20])
        self.positions = self.rng.randint(1, 5)
        self.matrices = {
            "a": (self.width, self.width),
            "b": (self.width, self.width),
            "tall": (self.width + 3, self.width),
        }
        self.numbers = [
            self.rng.gauss(0, 0.5) for rows, columns in self.matrices.values() for _ in range(rows * columns)
        ]
        self.inputs = [self.rng.randrange(self.width) for _ in range(self.positions)]

    def eager(self, numbers, positions):
        """The outputs, and the gradient of their sum."""
        leaves = [Value(number) for number in numbers]
        taken = iter(leaves)
        w = {name: [[next(taken) for _ in range(c)] for _ in range(r)] for name, (r, c) in self.matrices.items()}
        outputs = list(self.program(w, [Value(i) for i in self.inputs]))[:positions]
        total(outputs).backward()
        return [output.data for output in outputs], [leaf.grad for leaf in leaves]

    def program(self, w, inputs):
        pasts = {}
        for position, token in enumerate(inputs):
            rng = random.Random(self.seed + position * (self.seed % 4 == 0))  # sometimes no two positions are alike
            vectors = [[pick(column, token) for column in zip(*w["a"])], w["b"][position % self.width]]
            for stage in range(6):
                x = rng.choice(vectors[-2:])
                y = rng.choice(vectors)
                pasts.setdefault(stage, []).append(y)
                result = rng.choice(self._operations(rng, w, x, y, pasts[stage], token, vectors))()
                vectors.append([v * (v * v + 1) ** -0.5 for v in result] if rng.random() < 0.6 else result)
            yield log_sum_exp(vectors[-1]) + total(rng.choice(vectors))

    def _operations(self, rng, w, x, y, past, token, vectors):
        def anything():
            return rng.choice([Value(rng.random()), *rng.choice(vectors), *w["tall"][1]])

        def looked_back():
            scores = [dot(x, earlier) for earlier in past]
            return [dot(scores, column) * 0.1 for column in zip(*past)]

        size = len(x)
        kinks = [lambda: [v.relu() ** 2 for v in x], lambda: [v - largest(y) for v in x]]
        return [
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
            looked_back,
            *([] if self.smooth else kinks),
        ]
