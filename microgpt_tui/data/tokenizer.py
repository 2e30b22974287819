"""The tokenizer, with a token for each character and a last one for the boundary of a document or a line of prose."""

import unicodedata
from collections.abc import Sequence

import numpy as np

from .. import glyphs
from ..arrays import Documents, Ints
from .text import code_points


class Tokenizer:
    def __init__(self, symbols: str, is_prose: bool = False) -> None:
        self.symbols = symbols
        self.alphabet = symbols + "\n" if is_prose else symbols  # A text may hold these characters, by token.
        self.boundary = len(symbols)
        self.size = len(symbols) + 1
        codes = code_points(symbols)
        # A list's boundary decodes to 0, which NumPy drops from the end of a string.
        self._code_of_token = code_points(self.alphabet.ljust(self.size, "\0")).astype("<u4")
        # A newline encodes to the boundary.
        highest_code = codes.max(initial=ord("\n"))
        self._token_of_code = np.full(highest_code + 1, self.boundary, np.int32)
        self._token_of_code[codes] = np.arange(len(symbols))

    def unknown(self, text: str) -> str:
        distinct = dict.fromkeys(text)
        return "".join(char for char in distinct if char not in self.alphabet)

    def nearest(self, text: str) -> str:
        """Replace each unknown letter by its other case, or by its form without accents, where that is known."""
        return "".join(map(self._nearest, text))

    def _nearest(self, char: str) -> str:
        bare = "".join(part for part in unicodedata.normalize("NFKD", char) if not unicodedata.combining(part))
        candidates = (way for form in (char, bare) for way in (form, form.lower(), form.upper(), form.casefold()))
        return next((each for each in candidates if each and not self.unknown(each)), char)

    def tokens(self, text: str) -> Ints:
        return self._token_of_code[code_points(text)]

    def encode(self, text: str) -> list[int]:
        return list(self.tokens(text).tolist())

    def enclosed(self, text: str) -> Ints:
        """Return the tokens of a text between two boundaries."""
        return self.tokens(f"\n{text}\n")

    def documents(self, lines: Sequence[str]) -> Documents:
        tokens = self.tokens("\n".join(["", *lines, ""]))
        boundaries = np.flatnonzero(tokens == self.boundary)
        return Documents(tokens, boundaries[:-1], boundaries[1:])

    def decode(self, rows: Ints) -> list[str]:
        """Return each row as text, without the boundary tokens that pad it."""
        codes = self._code_of_token[rows]
        strings = codes.view(f"<U{rows.shape[1]}")  # [row, 1]
        texts: list[str] = strings[:, 0].tolist()
        return texts

    def text(self, tokens: Ints) -> str:
        """Return the text of some tokens, without a list's boundaries."""
        return self._code_of_token[tokens].tobytes().decode("utf-32-le").replace("\0", "")

    def label(self, token: int) -> str:
        return glyphs.visible(self.alphabet[token]) if token < len(self.alphabet) else glyphs.BOUNDARY
