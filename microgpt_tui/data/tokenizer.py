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
        codes = code_points(symbols)
        # The boundary decodes to 0, which NumPy drops from the end of a string.
        self._code_of_token = np.append(codes, 0).astype("<u4")
        # A newline encodes to the boundary.
        highest_code = codes.max(initial=ord("\n"))
        self._token_of_code = np.full(highest_code + 1, self.boundary, np.int32)
        self._token_of_code[codes] = np.arange(len(symbols))

    def unknown(self, text: str) -> str:
        distinct = dict.fromkeys(text)
        return "".join(char for char in distinct if char not in self.symbols)

    def encode(self, text: str) -> list[int]:
        return [self.symbols.index(char) for char in text]

    def documents(self, texts: Sequence[str]) -> Documents:
        joined = "\n".join(["", *texts, ""])
        tokens = self._token_of_code[code_points(joined)]
        boundaries = np.flatnonzero(tokens == self.boundary)
        return Documents(tokens, boundaries)

    def decode(self, rows: Ints) -> list[str]:
        """Each row as text, without the boundary tokens that pad it."""
        codes = self._code_of_token[rows]
        strings = codes.view(f"<U{rows.shape[1]}")  # [row, 1]
        texts: list[str] = strings[:, 0].tolist()
        return texts

    def label(self, token: int) -> str:
        if token == self.boundary:
            return glyphs.BOUNDARY
        return glyphs.visible(self.symbols[token])
