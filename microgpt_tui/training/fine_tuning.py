"""Which weights a run takes from its parent, and which it holds still."""

import fnmatch
from collections.abc import Collection, Sequence

import numpy as np

from .. import glyphs
from ..api import Shape
from ..arrays import Documents, Flags, Floats, Ints
from ..errors import UserError
from ..model.model import Model
from ..model.recording.labels import LOGITS
from ..model.recording.layout import WeightLayout
from ..model.recording.letter_axes import growth_of
from ..model.recording.recording import Recording, record_model
from ..settings.settings import Settings
from .parent import Parent

MAX_LISTED = 600  # characters of the names of matrices in a message
TOLERANCE = 1e-7


class FineTuning:
    """The fit of a model to its parent and to `--freeze`. Making one records nothing, and refuses what does not fit."""

    def __init__(self, model: Model, settings: Settings, symbols: str, parent: Parent | None) -> None:
        known = parent.symbols if parent else symbols
        token_of = {symbol: token for token, symbol in enumerate(symbols)}
        self._model = model
        self._matrices = parent.matrices if parent else {}
        # These are the parent's tokens in the new vocabulary. The boundary is the last in both.
        self._known_tokens = np.array([*(token_of[symbol] for symbol in known), len(symbols)])
        self._growth = growth_of(model, settings.shape(symbols), len(known) + 1)
        self._frozen_names = _matching(settings.freeze or (), self._growth.after)
        self._check_fits_parent()
        self._check_something_trains()

    def inherit(self, layout: WeightLayout, weights: Floats) -> None:
        """Write the parent's weights over freshly drawn ones. New matrices and new letters keep theirs."""
        for name, matrix in self._matrices.items():
            layout.matrix(weights, name)[self._without_new_letters(name)] = matrix

    def check_letters_kept(self, recording: Recording, weights: Floats) -> None:
        """Refuse a user's model in which the new letters change the logits of the parent's.

        New letters renumber the tokens, and a table of a fixed size does not tell that its rows must move with them.
        """
        n_known = len(self._known_tokens)
        if self._model.is_built_in or n_known == recording.shape.vocab_size:
            return
        earlier = record_model(self._model, recording.shape._replace(vocab_size=n_known))
        earlier_weights = np.empty(earlier.layout.size)
        for name, matrix in earlier.layout.matrices(earlier_weights).items():
            if name in self._growth.unclear or name not in self._growth.after:
                return  # Only a new matrix can be such, and then the parent's logits are not kept anyway.
            matrix[:] = recording.layout.matrix(weights, name)[self._without_new_letters(name)]
        tokens = _last_tokens(earlier.shape)
        before = _logits(earlier, earlier_weights, tokens)
        after = _logits(recording, weights, self._known_tokens[tokens])[:, self._known_tokens]
        if not np.allclose(before, after, rtol=TOLERANCE, atol=TOLERANCE):
            raise UserError(
                f"the data has new letters, and with them {self._model.name} no longer computes what the parent "
                "learned: give each matrix that has a row or a column for every letter exactly shape.vocab_size of them"
            )

    def frozen(self, layout: WeightLayout) -> Flags | None:
        """Tell for each weight whether it holds still, or return None if none does."""
        if not self._frozen_names:
            return None
        marks = np.zeros(layout.size, np.float32)
        for name in self._frozen_names:
            layout.matrix(marks, name)[self._without_new_letters(name)] = 1
        return marks.astype(bool)

    def _without_new_letters(self, name: str) -> tuple[Ints, ...]:
        """Return the index of a matrix's rows and columns, but for those of new letters."""
        letter_axes = self._growth.letter_axes[name]
        size = self._growth.after[name]
        return np.ix_(*(self._known_tokens if axis in letter_axes else np.arange(size[axis]) for axis in (0, 1)))

    def _check_fits_parent(self) -> None:
        model = self._model.name
        if missing := [name for name in self._matrices if name not in self._growth.after]:
            raise UserError(f"{model} lacks the parent's {_listed(missing)}; it may add matrices, but not drop one")
        for name in [*self._matrices, *self._frozen_names]:
            if name in self._growth.unclear:
                raise UserError(
                    f"the data has new letters, and there is no telling which parts of {name} belong to which letter: "
                    f"in {model}, give it exactly shape.vocab_size rows or columns"
                )
        for name, matrix in self._matrices.items():
            if self._growth.before[name] != matrix.shape:
                ours, theirs = ("{}×{}".format(*size) for size in (self._growth.before[name], matrix.shape))
                raise UserError(
                    f"{name} is {theirs} in the parent, and {ours} in {model}; it may add matrices, but not resize one"
                )

    def _check_something_trains(self) -> None:
        names = list(self._growth.after)
        if self._frozen_names == names and not any(self._growth.letter_axes.values()):
            raise UserError(f"--freeze leaves nothing to train, since it matches every matrix: {_listed(names)}")


def _last_tokens(shape: Shape) -> Ints:
    """Return a document of the highest tokens, which are the ones that new letters push furthest."""
    return (shape.vocab_size - 1 - np.arange(shape.block_size + 1)) % shape.vocab_size


def _logits(recording: Recording, weights: Floats, tokens: Ints) -> Floats:
    from ..model.runtime.network import Network  # here, so that Numba loads after the first frame

    network = Network(recording)
    network.weights[:] = weights
    network.losses(Documents.single(tokens.astype(np.int32)))
    logits: Floats = network.values[network.tape.table(LOGITS)]
    return logits


def _matching(patterns: Sequence[str], names: Collection[str]) -> list[str]:
    """Return the names that any pattern matches, in their order, and refuse a pattern that matches none."""
    matched = set()
    for pattern in patterns:
        found = [name for name in names if name == pattern or fnmatch.fnmatchcase(name, pattern)]
        if not found:
            raise UserError(f"--freeze {pattern!r} matches no matrix; there are {_listed(names)}")
        matched.update(found)
    return [name for name in names if name in matched]


def _listed(names: Collection[str]) -> str:
    return glyphs.shorten(", ".join(names), MAX_LISTED)
