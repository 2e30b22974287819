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
}


@functools.cache
def source_of(name: str) -> str:
    source = Path(__file__).with_name("gpt.py").read_text(encoding="utf-8")
    for old, new in VARIANTS[name].edits:
        if source.count(old) != 1:
            raise UserError(f"the model {name} changes a line of gpt.py that has been edited: {old.strip()}")
        source = source.replace(old, new)
    return source
