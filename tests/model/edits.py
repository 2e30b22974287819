"""What people write when they change the model."""

from pathlib import Path

from microgpt_tui.model.model import built_in

LOGITS = 'linear(w["lm_head"], x)'
LAST_MATRIX = "    return sizes\n"
LOSS = "log_sum_exp(logits) - pick(logits, following)"

LAYER_NORM = """
def layernorm(w, name, x):
    mean = sum(x) / len(x)
    variance = sum((part - mean) ** 2 for part in x) / len(x)
    scaled = [(part - mean) / (variance + 1e-5).sqrt() for part in x]
    return [part * gain + bias for part, gain, bias in zip(scaled, w[f"{name}.gain"][0], w[f"{name}.bias"][0])]
"""
ROPE = """
import math

def rotate(x, position):
    turned = []
    for i in range(0, len(x), 2):
        angle = position / 10000 ** (i / len(x))
        turned += [dot(x[i : i + 2], [math.cos(angle), -math.sin(angle)])]
        turned += [x[i] * math.sin(angle) + x[i + 1] * math.cos(angle)]
    return turned
"""
RNN = """
from microgpt_tui.api import Matrix, Value, dot, log_sum_exp, named, pick

def matrices(shape):
    width = shape.n_embd
    return {"embed": (shape.vocab_size, width), "w_hh": Matrix(width, width, std=0.2), "out": (shape.vocab_size, width)}

def losses(w, shape, tokens):
    state = [Value(0.0)] * shape.n_embd
    for token, following in zip(tokens, tokens[1:]):
        x = [pick(column, token) for column in zip(*w["embed"])]
        state = named("state", [(part + dot(row, state)).tanh() for part, row in zip(x, w["w_hh"])])
        logits = named("logits", (dot(row, state) for row in w["out"]))
        yield log_sum_exp(logits) - pick(logits, following)
"""


def edited(*edits, append=""):
    source = built_in().source
    for old, new in edits:
        assert source.count(old) == 1, old
        source = source.replace(old, new)
    return source + append


def with_matrices(entries):
    return LAST_MATRIX, f"    return sizes | {{{entries}}}\n"


def saved(source, name="my_gpt.py"):
    Path(name).write_text(source, encoding="utf-8")
    return name


USUAL = {
    "GELU": edited(("unit.relu()", "0.5 * unit * (1 + (0.79788 * (unit + 0.044715 * unit**3)).tanh())")),
    "a gated MLP": edited(
        with_matrices('f"layer{i}.gate": Matrix(4 * width, width) for i in range(shape.n_layer)'),
        (
            "unit.relu() for unit in linear(",
            'g * g.sigmoid() * u for g, u in zip(linear(w[f"{layer}.gate"], x), linear(',
        ),
        ('mlp_fc1"], x)]', 'mlp_fc1"], x))]'),
    ),
    "LayerNorm": edited(
        with_matrices('"final.gain": Matrix.ones(1, width), "final.bias": Matrix.zeros(1, width)'),
        (LOGITS, 'linear(w["lm_head"], layernorm(w, "final", x))'),
        append=LAYER_NORM,
    ),
    "RoPE": edited(
        (
            "    size = len",
            "    q, k = (rotate(y, len(memory[f'{layer}.head0.keys'])) for y in (q, k))\n    size = len",
        ),
        append=ROPE,
    ),
    "tied embeddings": edited(
        ('    sizes["lm_head"] = Matrix(shape.vocab_size, width)\n', ""), (LOGITS, 'linear(w["wte"], x)')
    ),
    "an RNN": RNN,
}
UNUSUAL = {
    "sin, cos, abs and powers": edited(
        ("unit.relu()", "unit.sin() * unit.cos() + abs(unit) + 2**unit + (unit**2 + 1) ** 0.5 + (+unit) ** 4")
    ),
    "the original's sums": edited(
        ("dot(row, x) for", "sum(a * b for a, b in zip(row, x)) for"),
        ("total(powers)", "sum(powers)"),
        (LOSS, "-pick(softmax(logits), following).log()"),
    ),
    "chains of +": edited(
        ("total(powers)", "reduce(Value.__add__, powers, sum([], Value(0.0)) + sum(powers[:1], 2) * 0)"),
        append="\nfrom functools import reduce\n",
    ),
    "label smoothing": edited(
        (LOSS, "log_sum_exp(logits) - 0.8 * pick(logits, following) - 0.2 * sum(logits) / len(logits)")
    ),
    "a sliding window": edited(
        (
            'memory[f"{head}.keys"], memory[f"{head}.values"])',
            'memory[f"{head}.keys"][-3:], memory[f"{head}.values"][-3:])',
        )
    ),
    "k before q": edited(("q, k, v = (", "k, q, v = ("), ('], x)) for part in "qkv")', '], x)) for part in "kqv")')),
    "one head scaled": edited(
        ("attend(head, q[part],", "attend(head, [c * 2 for c in q[part]] if h == 1 else q[part],")
    ),
    "position 0 is special": edited(("[position])))", "[position])) if position else meaning)")),
    "attention and MLP in parallel": edited(
        ("rmsnorm(x), memory))\n        x = add(x, mlp(", "rmsnorm(x), memory)), x\n        x = add(x[0], mlp("),
        ("mlp(w, layer, rmsnorm(x))", "mlp(w, layer, rmsnorm(x[1]))"),
    ),
}

_LOOKUP = '[pick(column, token) for column in zip(*w["wte"])]'
_NO_LOOKUP = (f"meaning = {_LOOKUP}", "meaning = token")
_LOOP = """    for position, (token, following) in enumerate(pairwise(tokens)):
        logits = gpt(w, shape, token, position, memory)
        yield log_sum_exp(logits) - pick(logits, following)
"""
# Each of these computes what the original does, in another order.
REORDERED = {
    "all tokens first": edited(
        _NO_LOOKUP,
        ("    for position, (", f"    rows = [{_LOOKUP} for token in tokens]\n    for position, ("),
        ("shape, token, position, memory)\n", "shape, rows[position], position, memory)\n"),
    ),
    "the next token early": edited(
        _NO_LOOKUP,
        (
            _LOOP,
            f"""    token = tokens[0]
    row = {_LOOKUP}
    for position, token in enumerate(tokens[1:]):
        logits = gpt(w, shape, row, position, memory)
        row = {_LOOKUP}
        yield log_sum_exp(logits) - pick(logits, token)
""",
        ),
    ),
    "all logits first": edited(
        (
            _LOOP,
            """    scores = [gpt(w, shape, token, position, memory) for position, token in enumerate(tokens[:-1])]
    for logits, following in zip(scores, tokens[1:]):
        yield log_sum_exp(logits) - pick(logits, following)
""",
        )
    ),
    "all logits first, labelled late": edited(
        (f'named("logits", {LOGITS})', LOGITS),
        (
            _LOOP,
            """    scores = [gpt(w, shape, token, position, memory) for position, token in enumerate(tokens[:-1])]
    for logits, following in zip(scores, tokens[1:]):
        yield log_sum_exp(named("logits", logits)) - pick(logits, following)
""",
        ),
    ),
    "layer by layer": edited(
        (
            _LOOP,
            f"""    xs = [{_LOOKUP} for token in tokens[:-1]]
    xs = [named("embedding", rmsnorm(add(x, place))) for x, place in zip(xs, w["wpe"])]
    for layer in (f"layer{{i}}" for i in range(shape.n_layer)):
        xs = [add(x, attention(w, layer, shape.n_head, rmsnorm(x), memory)) for x in xs]
        xs = [add(x, mlp(w, layer, rmsnorm(x))) for x in xs]
    scores = [named("logits", {LOGITS}) for x in xs]
    return [log_sum_exp(logits) - pick(logits, following) for logits, following in zip(scores, tokens[1:])]
""",
        )
    ),
    "a generator expression": edited(
        (
            _LOOP,
            """    scores = (gpt(w, shape, token, position, memory) for position, token in enumerate(tokens[:-1]))
    return (log_sum_exp(logits) - pick(logits, following) for following, logits in zip(tokens[1:], scores))
""",
        )
    ),
    "a map": edited(
        (
            _LOOP,
            """    def loss(position, token, following):
        logits = gpt(w, shape, token, position, memory)
        return log_sum_exp(logits) - pick(logits, following)

    return map(loss, range(shape.block_size), tokens, tokens[1:])
""",
        )
    ),
}

_IMPORTS = (
    "\nimport math\nimport random\nfrom microgpt_tui.api import detach, dropout, erf, is_training, top_k, where\n"
)


def with_imports(*edits, append=""):
    return edited(*edits, append=_IMPORTS + append)


PLAIN_PYTHON = edited(
    ("dot(row, x) for", "sum(a * b for a, b in zip(row, x)) for"),
    ("dot(x, x)", "sum(part * part for part in x)"),
    ("dot(query, key)", "sum([query[j] * key[j] for j in range(len(key))])"),
    (
        "[dot(shares, column) for column in zip(*values)]",
        "[sum(shares[t] * values[t][j] for t in range(len(values))) for j in range(len(query))]",
    ),
    ("largest(scores)", "max(scores)"),
    (_LOOKUP, 'w["wte"][token]'),
    ("pick(logits, following)", "logits[following]"),
)
CHOICES = {
    "a leaky ReLU": with_imports(("unit.relu()", "(unit if unit > 0 else 0.1 * unit)")),
    "and, or, not and a range": with_imports(
        ("unit.relu()", "(unit if -0.2 < unit <= 0.3 and not unit > 0.2 or unit > 0.5 else 0 if unit < 0 else -unit)")
    ),
    "max and min": with_imports(("unit.relu()", "min(max(unit, 0), 0.4, x[0]) + min(x) * max(part for part in x)")),
    "math": with_imports(
        ("unit.relu()", "unit * (1 + math.erf(unit / math.sqrt(2))) + math.log(1 + math.exp(unit), 2)")
    ),
    "a log that is not taken": with_imports(("unit.relu()", "(math.log(unit) * unit if unit > 0 else unit)")),
    "quantising": with_imports(("unit.relu()", "unit + detach(round(unit * 8) / 8 - unit)")),
    "a block that may be skipped": with_imports(
        (
            "add(x, mlp(w, layer, rmsnorm(x)))",
            "add(x, mlp(w, layer, [part.sqrt() for part in x])) if min(x) > 0 else x",
        ),
        ('named(f"{layer}.mlp_out", linear(w[f"{layer}.mlp_fc2"], hidden))', 'linear(w[f"{layer}.mlp_fc2"], hidden)'),
    ),
    "the largest units": with_imports(
        ('linear(w[f"{layer}.mlp_fc2"], hidden)', 'linear(w[f"{layer}.mlp_fc2"], keep(hidden))'),
        append="def keep(xs):\n    return [x * is_kept for x, is_kept in zip(xs, top_k(xs, 5))]\n",
    ),
    "tables of plain numbers": with_imports(
        (LOSS, f"({LOSS}) * WEIGHTS[following] + sum(a * b for a, b in zip(ROWS[token], logits))"),
        append="WEIGHTS = [1 + i / 99 for i in range(99)]\nROWS = [[i / 500, 0.01] for i in range(99)]\n",
    ),
    "a token that is compared": with_imports((LOSS, f"({LOSS}) * (0.5 if following == shape.vocab_size - 1 else 1)")),
}
