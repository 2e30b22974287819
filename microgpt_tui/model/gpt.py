"""The GPT of Andrej Karpathy's microgpt, one scalar at a time.

Change it, and the gradients follow: microgpt-tui --model FILE trains a copy of this file, and again each time you save.
It runs once, on Values without numbers, to record its graph. To branch on one, write `a if x > 0 else b`.
`matrices` lists the weights, `losses` yields one loss for each position, and `named` labels what the views show.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise

from microgpt_tui.api import Matrix, Shape, Value, Vector, Weights, dot, largest, log_sum_exp, named, pick, total

Memory = defaultdict[str, list[Vector]]  # the keys and the values of the tokens so far, for each layer


def matrices(shape: Shape) -> dict[str, Matrix]:
    """Every weight matrix, as rows by columns, in the order in which they are drawn."""
    width = shape.n_embd
    sizes = {}
    sizes["wte"] = Matrix(shape.vocab_size, width)
    sizes["wpe"] = Matrix(shape.block_size, width)
    sizes["lm_head"] = Matrix(shape.vocab_size, width)
    for i in range(shape.n_layer):
        sizes |= {f"layer{i}.attn_w{part}": Matrix(width, width) for part in "qkvo"}
        sizes |= {f"layer{i}.mlp_fc1": Matrix(4 * width, width), f"layer{i}.mlp_fc2": Matrix(width, 4 * width)}
    return sizes


def add(xs: Vector, ys: Vector) -> Vector:
    """Add two vectors, number by number."""
    return [x + y for x, y in zip(xs, ys, strict=True)]


def linear(matrix: Sequence[Vector], x: Vector) -> Vector:
    """A matrix times a vector: each row of weights gives one weighted sum of x."""
    return [dot(row, x) for row in matrix]


def rmsnorm(x: Vector) -> Vector:
    """Scale x so that its mean square is 1."""
    scale = (dot(x, x) / len(x) + 1e-5) ** -0.5
    return [part * scale for part in x]


def softmax(scores: Vector) -> Vector:
    """Turn scores into shares that add up to 1."""
    shift = -largest(scores)  # changes no share, and keeps exp from overflowing
    powers = [(score + shift).exp() for score in scores]
    scale = total(powers) ** -1
    return [power * scale for power in powers]


def attend(head: str, query: Vector, keys: list[Vector], values: list[Vector]) -> Vector:
    """One head: mix the values so far, weighted by how well their keys match the query."""
    scores = [dot(query, key) / len(query) ** 0.5 for key in keys]  # [position]
    shares = named(f"{head}.attention", softmax(scores))  # [position]
    return named(f"{head}.out", [dot(shares, column) for column in zip(*values)])  # [width / heads]


def attention(w: Weights, layer: str, n_head: int, x: Vector, memory: Memory) -> Vector:
    """Let this token look back at the earlier ones, each head with its own part of q, k and v."""
    q, k, v = (named(f"{layer}.{part}", linear(w[f"{layer}.attn_w{part}"], x)) for part in "qkv")  # [width]
    size = len(x) // n_head
    mixed: list[Value] = []
    for h in range(n_head):
        head = f"{layer}.head{h}"
        part = slice(h * size, (h + 1) * size)
        memory[f"{head}.keys"].append(k[part])
        memory[f"{head}.values"].append(v[part])
        mixed += attend(head, q[part], memory[f"{head}.keys"], memory[f"{head}.values"])
    return named(f"{layer}.attn_out", linear(w[f"{layer}.attn_wo"], mixed))  # [width]


def mlp(w: Weights, layer: str, x: Vector) -> Vector:
    """Work on what this token has gathered, without looking at the others."""
    hidden = named(f"{layer}.hidden", [unit.relu() for unit in linear(w[f"{layer}.mlp_fc1"], x)])  # [4 * width]
    return named(f"{layer}.mlp_out", linear(w[f"{layer}.mlp_fc2"], hidden))  # [width]


def gpt(w: Weights, shape: Shape, token: Value, position: int, memory: Memory) -> Vector:
    """Score every token as the one that follows `token`."""
    meaning = [pick(column, token) for column in zip(*w["wte"])]  # row `token` of wte
    x = named("embedding", rmsnorm(add(meaning, w["wpe"][position])))  # [width]
    for layer in (f"layer{i}" for i in range(shape.n_layer)):
        x = add(x, attention(w, layer, shape.n_head, rmsnorm(x), memory))
        x = add(x, mlp(w, layer, rmsnorm(x)))
    return named("logits", linear(w["lm_head"], x))  # [vocabulary]


def losses(w: Weights, shape: Shape, tokens: Vector) -> Iterator[Value]:
    """At each position, the surprise at the token that really comes next: -log softmax(logits)[next]."""
    memory: Memory = defaultdict(list)
    for position, (token, following) in enumerate(pairwise(tokens)):
        logits = gpt(w, shape, token, position, memory)
        yield log_sum_exp(logits) - pick(logits, following)


# A file may also say how each weight moves, and what the rate is at each step. These two are momentum and a cosine;
# remove the # before their lines to use them. To start from the built-in rule: microgpt-tui model --optimizer adam
#
# def update_weight(weight, gradient, step, rate, velocity=0.0):
#     velocity = 0.9 * velocity + gradient  # kept for each weight, and returned after it
#     return weight - rate * velocity, velocity
#
# import math
#
# def rate_at(step, steps, lr):
#     return lr * (1 + math.cos(math.pi * step / steps)) / 2
