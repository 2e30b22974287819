"""The built-in models. Each is a few edits to the text of gpt.py, so its difference from the original is the lesson."""

import functools
from pathlib import Path
from typing import NamedTuple

from ..errors import UserError

ORIGINAL = "original"
Edit = tuple[str, str]  # the text that is there once, and what takes its place


class Variant(NamedTuple):
    about: str
    edits: tuple[Edit, ...]


_ATTENTION = "attention(w, layer, shape.n_head, rmsnorm(x), memory)"
_MLP = "mlp(w, layer, rmsnorm(x))"
_EMBEDDING = 'add(meaning, w["wpe"][position])'

_NO_POSITION = (('    sizes["wpe"] = Matrix(shape.block_size, width)\n', ""), (_EMBEDDING, "meaning"))
_NO_ATTENTION = (
    ('        sizes |= {f"layer{i}.attn_w{part}": Matrix(width, width) for part in "qkvo"}\n', ""),
    (f"        x = add(x, {_ATTENTION})\n", ""),
)
_NO_MLP = (
    (
        '        sizes |= {f"layer{i}.mlp_fc1": Matrix(4 * width, width), '
        'f"layer{i}.mlp_fc2": Matrix(width, 4 * width)}\n',
        "",
    ),
    (f"        x = add(x, {_MLP})\n", ""),
)
_NO_LAYERS = (
    ("    for i in range(shape.n_layer):\n", ""),
    ('    for layer in (f"layer{i}" for i in range(shape.n_layer)):\n', ""),
)
_NO_RESIDUAL = ((f"add(x, {_ATTENTION})", _ATTENTION), (f"add(x, {_MLP})", _MLP))
_NO_NORM = (
    (f"rmsnorm({_EMBEDDING})", _EMBEDDING),
    (_ATTENTION, _ATTENTION.replace("rmsnorm(x)", "x")),
    (_MLP, _MLP.replace("rmsnorm(x)", "x")),
)
_GELU_FUNCTION = '''def gelu(x: Value) -> Value:
    """A smooth ReLU, in the form that GPT-2 uses."""
    return 0.5 * x * (1 + (0.7978845608028654 * (x + 0.044715 * x**3)).tanh())


'''
_GELU = (("def mlp(", _GELU_FUNCTION + "def mlp("), ("unit.relu()", "gelu(unit)"))
_IMPORT_MATH = ("from collections import", "import math\nfrom collections import")
_DROPOUT = (
    ("pick, total\n", "pick, total\nfrom microgpt_tui.api import dropout\n"),
    ("\nMemory = ", "\nDROPOUT = 0.1  # the share of numbers that training zeroes, anew for each document\nMemory = "),
    (f"add(x, {_ATTENTION})", f"add(x, dropout({_ATTENTION}, DROPOUT))"),
    (f"add(x, {_MLP})", f"add(x, dropout({_MLP}, DROPOUT))"),
)
_ROTATE_FUNCTION = '''def rotate(x: Vector, position: int) -> Vector:
    """Turn pairs of numbers by angles that grow with the position, so that a score depends on the distance."""
    half = len(x) // 2
    angles = [position / 10_000 ** (i / half) for i in range(half)]
    firsts = [a * math.cos(angle) - b * math.sin(angle) for a, b, angle in zip(x, x[half:], angles)]
    seconds = [a * math.sin(angle) + b * math.cos(angle) for a, b, angle in zip(x, x[half:], angles)]
    return [*firsts, *seconds, *x[2 * half :]]


'''
_ROPE = (
    _IMPORT_MATH,
    *_NO_POSITION,
    ("def attend(", _ROTATE_FUNCTION + "def attend("),
    ("x: Vector, memory: Memory) -> Vector:", "x: Vector, position: int, memory: Memory) -> Vector:"),
    (".append(k[part])", ".append(rotate(k[part], position))"),
    ("attend(head, q[part],", "attend(head, rotate(q[part], position),"),
    (_ATTENTION, _ATTENTION.replace("memory", "position, memory")),
)
_EXPERT_MATRICES = """        sizes[f"layer{i}.router"] = Matrix(EXPERTS, width)
        for name in (f"layer{i}.expert{e}" for e in range(EXPERTS)):
            sizes |= {f"{name}.fc1": Matrix(2 * width, width), f"{name}.fc2": Matrix(width, 2 * width)}
"""
_EXPERT_FUNCTION = '''def expert(w: Weights, name: str, x: Vector) -> Vector:
    """One of several small MLPs."""
    hidden = [unit.relu() for unit in linear(w[f"{name}.fc1"], x)]  # [2 * width]
    return linear(w[f"{name}.fc2"], hidden)  # [width]


'''
_MLP_BODY = """\
    hidden = named(f"{layer}.hidden", [unit.relu() for unit in linear(w[f"{layer}.mlp_fc1"], x)])  # [4 * width]
    return named(f"{layer}.mlp_out", linear(w[f"{layer}.mlp_fc2"], hidden))  # [width]
"""
_MIXTURE_BODY = """    scores = linear(w[f"{layer}.router"], x)  # [expert]
    kept = [where(is_chosen, score, -math.inf) for score, is_chosen in zip(scores, top_k(scores, CHOSEN))]
    shares = named(f"{layer}.experts", softmax(kept))  # [expert]
    outputs = [expert(w, f"{layer}.expert{e}", x) for e in range(EXPERTS)]
    return named(f"{layer}.mlp_out", [dot(shares, column) for column in zip(*outputs)])  # [width]
"""
_MOE = (
    _IMPORT_MATH,
    ("pick, total\n", "pick, total\nfrom microgpt_tui.api import top_k, where\n"),
    ("\nMemory = ", "\nEXPERTS = 4\nCHOSEN = 2  # experts for each token\nMemory = "),
    (_NO_MLP[0][0], _EXPERT_MATRICES),
    ("def mlp(", _EXPERT_FUNCTION + "def mlp("),
    (_MLP_BODY, _MIXTURE_BODY),
)

VARIANTS = {
    ORIGINAL: Variant("Andrej Karpathy's microgpt", ()),
    "no-position": Variant("without the position embedding: a letter is not told where it stands", _NO_POSITION),
    "no-attention": Variant("without attention: a letter cannot look at the earlier ones", _NO_ATTENTION),
    "no-mlp": Variant("without the MLP: attention alone", _NO_MLP),
    "no-residual": Variant("each block replaces the vector, and does not add to it", _NO_RESIDUAL),
    "no-norm": Variant("without rmsnorm: nothing keeps the vectors' sizes steady", _NO_NORM),
    "bigram": Variant(
        "only the embedding, a norm and the output: it knows the last letter alone",
        (*_NO_POSITION, *_NO_ATTENTION, *_NO_MLP, *_NO_LAYERS),
    ),
    "gelu": Variant("GPT-2's smooth GELU in place of ReLU", _GELU),
    "dropout": Variant("training zeroes a tenth of each block's output, so that it learns less by heart", _DROPOUT),
    "rope": Variant("rotary positions: queries and keys are turned, in place of a position embedding", _ROPE),
    "moe": Variant("a mixture of experts: a router picks two of four small MLPs for each letter", _MOE),
}


@functools.cache
def source_of(name: str) -> str:
    source = Path(__file__).with_name("gpt.py").read_text(encoding="utf-8")
    for old, new in VARIANTS[name].edits:
        if source.count(old) != 1:
            raise UserError(f"the model {name} changes a line of gpt.py that has been edited: {old.strip()}")
        source = source.replace(old, new)
    return source
