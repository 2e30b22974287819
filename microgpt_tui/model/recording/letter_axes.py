"""Find which matrices have a row or a column for each token, from how `matrices` depends on the vocabulary."""

import functools
from typing import NamedTuple

from ...api import Shape
from ..model import Model
from .mistakes import Mistake
from .recording import file_name_of, run_source
from .source_to_tape import load, matrices_of, sizes_of

Sizes = dict[str, tuple[int, int]]

FAR = 512  # A size that is rounded up to a power of two has moved after this many more tokens.


class Growth(NamedTuple):
    """The sizes of a model's matrices before and after its vocabulary grows."""

    before: Sizes
    after: Sizes
    letter_axes: dict[str, list[int]]  # for each matrix: 0 if it has a row for each token, and 1 if a column
    unclear: list[str]  # the matrices that depend on the vocabulary in any other way


@functools.lru_cache(maxsize=16)
def growth_of(model: Model, shape: Shape, earlier_vocab_size: int) -> Growth:
    """Run a model's `matrices` at several sizes of the vocabulary, without recording anything."""
    has_grown = shape.vocab_size > earlier_vocab_size
    vocab_sizes = [earlier_vocab_size, shape.vocab_size, shape.vocab_size + FAR] if has_grown else [shape.vocab_size]
    shapes = [shape._replace(vocab_size=size) for size in vocab_sizes]
    try:
        found = run_source(functools.partial(_sizes_at, model.source, shapes), model, shape)
    except Mistake as mistake:
        raise mistake.in_file(file_name_of(model)) from None
    after = found[1] if has_grown else found[0]
    letter_axes: dict[str, list[int]] = {name: [] for name in after}
    unclear = []
    for name in after if has_grown else ():
        for axis in (0, 1):
            lengths = [sizes.get(name, (0, 0))[axis] for sizes in found]
            if lengths == vocab_sizes:
                letter_axes[name].append(axis)
            elif len(set(lengths)) > 1:
                unclear.append(name)
    return Growth(found[0], after, letter_axes, unclear)


def _sizes_at(source: str, shapes: list[Shape]) -> list[Sizes]:
    try:
        module = load(source)
        return [sizes_of(matrices_of(module, shape)) for shape in shapes]
    except (Exception, SystemExit) as error:
        raise Mistake.of(error) from None
