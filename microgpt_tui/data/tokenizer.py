"""One token for each character, and a last one for the boundary of a document."""

from collections.abc import Sequence

import numpy as np

from .. import glyphs
from ..arrays import Documents, Ints
from .text import code_points


class Tokenizer:
    def __init__(self, symbols: str) -> None:
        self.symbols = symbols
        self.boundary = len(symbols)
        self.size = len(symbols) + 1
        self._codes = np.append(code_points(symbols), 0).astype("<u4")
        self._tokens = np.full(max(self._codes.max(), ord("\n")) + 1, self.boundary, np.int32)
        self._tokens[self._codes[:-1]] = np.arange(len(symbols))

    def unknown(self, text: str) -> str:
        return "".join(dict.fromkeys(char for char in text if char not in self.symbols))

    def encode(self, text: str) -> list[int]:
        return [self.symbols.index(char) for char in text]

    def documents(self, texts: Sequence[str]) -> Documents:
        tokens = self._tokens[code_points("\n".join(["", *texts, ""]))]
        return Documents(tokens, np.flatnonzero(tokens == self.boundary))

    def decode(self, rows: Ints) -> list[str]:
        """Each row as text, without the boundary tokens that pad it."""
        texts: list[str] = self._codes[rows].view(f"<U{rows.shape[1]}")[:, 0].tolist()
        return texts

    def label(self, token: int) -> str:
        return glyphs.BOUNDARY if token == self.boundary else glyphs.visible(self.symbols[token])
