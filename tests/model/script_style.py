"""A GPT that is spelled as stand-alone scripts spell it. Its `named` calls say what should be found in it."""

import functools
import math
import operator
import random
from dataclasses import dataclass

from microgpt_tui.api import Value, dot, dropout, is_training, largest, named, pick, total, where
from microgpt_tui.engine import noise
from microgpt_tui.engine.recorder import record

VOCAB, WIDTH, HEAD, POSITIONS, RANK, EXPERTS = 7, 8, 4, 5, 2, 3


@dataclass(frozen=True)
class Script:
    sums: str = "chain"
    layers: int = 2
    is_stream_first: bool = False
    has_biases: bool = False
    has_gelu: bool = False
    has_rope: bool = False
    is_tied: bool = False
    is_post_norm: bool = False
    lora: str = ""
    noise: str = ""
    experts: str = ""
    maximum: str = "detached"
    loss: str = "log of the share"

    @property
    def sizes(self):
        """The names say nothing, and keys come before queries."""
        shapes = {"tokens": (VOCAB, WIDTH), "places": (POSITIONS, WIDTH), "last": (VOCAB, WIDTH)}
        for i in range(self.layers):
            shapes |= {f"{i}{part}": (WIDTH, WIDTH) for part in "kvoq"} | {f"{i}router": (EXPERTS, WIDTH)}
            for e in range(EXPERTS):
                shapes |= {f"{i}up{e}": (12, WIDTH), f"{i}down{e}": (WIDTH, 12)}
        for name, (rows, columns) in list(shapes.items()):
            shapes |= {f"{name}.a": (RANK, columns), f"{name}.b": (rows, RANK), f"{name}.bias": (1, rows)}
        return shapes | {"gains": (2 * self.layers + 1, WIDTH), "shifts": (2 * self.layers + 1, WIDTH)}

    def graph(self):
        return record(self.losses, self.sizes, POSITIONS + 1)

    def dot(self, xs, ys):
        if self.sums == "dot":
            return dot(xs, ys)
        products = [x * y for x, y in zip(xs, ys)]
        if self.sums == "total":
            return total(products)
        return sum(products) if self.sums == "chain" else functools.reduce(lambda a, b: b + a, products)

    def linear(self, w, name, x):
        if self.lora == "merged":
            pairs = zip(w[name], w[f"{name}.b"])
            rows = [[a + dot(b, column) for a, column in zip(row, zip(*w[f"{name}.a"]))] for row, b in pairs]
        else:
            rows = w[name]
        out = [self.dot(row, x) for row in rows]
        if self.has_biases:
            out = list(map(operator.add, out, w[f"{name}.bias"][0]))
        if self.lora in ("beside", "scaled"):
            read = self.dropped(x)
            middle = [self.dot(row, read) for row in w[f"{name}.a"]]
            extra = [self.dot(row, middle) for row in w[f"{name}.b"]]
            out = [a + (b * 0.5 if self.lora == "scaled" else b) for a, b in zip(out, extra)]
        return out

    def norm(self, w, index, x):
        if not self.has_biases:
            scale = (self.dot(x, x) / len(x) + 1e-5) ** -0.5
            return [part * scale for part in x]
        mean = sum(x) / len(x)
        deviation = (sum((part - mean) ** 2 for part in x) / len(x) + 1e-5) ** 0.5
        return [g * (part - mean) / deviation + b for part, g, b in zip(x, w["gains"][index], w["shifts"][index])]

    def dropped(self, x):
        if self.noise == "mask":
            return dropout(x, 0.1)
        if self.noise == "choice":
            return [where(noise.uniform() < 0.1, 0, part / 0.9) for part in x]
        if self.noise == "in training":
            return [where(is_training(), part * (noise.uniform() > 0.1) / 0.9, part) for part in x]
        return x

    def softmax(self, scores):
        if self.maximum == "none":
            powers = [score.exp() for score in scores]
        else:
            by_choices = self.maximum == "choices"
            top = functools.reduce(lambda a, b: where(b > a, b, a), scores) if by_choices else largest(scores)
            top = top.detach()
            powers = [(score - top).exp() for score in scores]
        whole = sum(powers)
        return [power / whole for power in powers]

    def turned(self, x, position):
        if not self.has_rope:
            return x
        cos, sin = math.cos(position), math.sin(position)
        return [y for a, b in zip(x[::2], x[1::2]) for y in (a * cos - b * sin, a * sin + b * cos)]

    def attention(self, w, i, x, cache):
        k, q, v = (named(f"layer{i}.{part}", self.linear(w, f"{i}{part}", x)) for part in "kqv")
        q = self.turned(q, len(cache))
        cache.append((self.turned(k, len(cache)), v))
        mixed = []
        for h, start in enumerate(range(0, WIDTH, HEAD)):
            part = slice(start, start + HEAD)
            scores = [self.dot(key[part], q[part]) / HEAD**0.5 for key, _ in cache]
            shares = self.dropped(named(f"layer{i}.head{h}.attention", self.softmax(scores)))
            columns = zip(*(value[part] for _, value in cache))
            mixed += named(f"layer{i}.head{h}.out", [self.dot(shares, column) for column in columns])
        return named(f"layer{i}.attn_out", self.linear(w, f"{i}o", mixed))

    def activation(self, x):
        if not self.has_gelu:
            return x.relu()
        power = (2 * 0.79788 * (x + 0.044715 * x * x * x)).exp()
        return x * (1 + (power - 1) / (power + 1)) / 2

    def mlp(self, w, i, x):
        def expert(e):
            hidden = [self.activation(unit) for unit in self.linear(w, f"{i}up{e}", x)]
            return self.linear(w, f"{i}down{e}", self.dropped(hidden if self.experts else named(label, hidden)))

        label = f"layer{i}.hidden"
        if not self.experts:
            return named(f"layer{i}.mlp_out", expert(0))
        shares = self.softmax(self.linear(w, f"{i}router", x))
        if self.experts == "mixed":
            named(f"layer{i}.experts", shares)
            return named(f"layer{i}.mlp_out", [self.dot(shares, ys) for ys in zip(*map(expert, range(EXPERTS)))])
        out = [y * shares[0] for y in expert(0)]
        for e in range(1, EXPERTS):
            is_best = shares[e] >= largest(shares)
            out = [where(is_best, y * shares[e], other) for y, other in zip(expert(e), out)]
        return named(f"layer{i}.mlp_out", out)

    def residual(self, w, index, x, block):
        branch = self.dropped(block(x if self.is_post_norm else self.norm(w, index, x)))
        x = [a + b if self.is_stream_first else b + a for a, b in zip(x, branch)]
        return self.norm(w, index, x) if self.is_post_norm else x

    def loss_of(self, logits, following):
        if self.loss == "log of the share":
            return -pick(self.softmax(logits), following).log()
        if self.loss == "with a floor":
            return -(pick(self.softmax(logits), following) + 1e-9).log() / POSITIONS
        top = largest(logits).detach()
        whole = sum((logit - top).exp() for logit in logits).log() + top
        if self.loss == "fused":
            return whole - pick(logits, following)
        return -pick([logit - whole for logit in logits], following)

    def losses(self, w, tokens):
        caches = [[] for _ in range(self.layers)]
        for position in range(POSITIONS):
            x = [pick(column, tokens[position]) for column in zip(*w["tokens"])]
            if not self.has_rope:
                x = list(map(operator.add, x, w["places"][position]))
            x = self.dropped(named("embedding", x))
            for i, cache in enumerate(caches):
                x = self.residual(w, 2 * i, x, functools.partial(self.attention, w, i, cache=cache))
                x = self.residual(w, 2 * i + 1, x, functools.partial(self.mlp, w, i))
            logits = named("logits", self.linear(w, "tokens" if self.is_tied else "last", self.norm(w, -1, x)))
            yield self.loss_of(logits, tokens[position + 1]) + Value(0.0)


OPTIONS = {
    "sums": ("dot", "total", "reversed chain"),
    "layers": (1, 3),
    "is_stream_first": (True,),
    "has_biases": (True,),
    "has_gelu": (True,),
    "has_rope": (True,),
    "is_tied": (True,),
    "is_post_norm": (True,),
    "lora": ("beside", "scaled", "merged"),
    "noise": ("mask", "choice", "in training"),
    "experts": ("mixed", "chosen"),
    "maximum": ("none", "choices"),
    "loss": ("with a floor", "fused", "log-softmax"),
}


def random_script(seed):
    rng = random.Random(seed)
    return Script(**{name: rng.choice(values) for name, values in OPTIONS.items() if rng.random() < 0.5})
