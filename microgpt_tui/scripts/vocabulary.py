"""Find which character each of a script's tokens stands for."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from ..model.recording.mistakes import Mistake

MAX_SPECIAL = 4
STAND_INS = "¶§†‡¤¦¬°"  # for the tokens that are no characters, other than the boundary
LINE_BREAK = "⏎"  # a document here is one line, so this stands for a line break within it
NOT_FOUND = (
    "its tokens were not understood: each must be one character, and each document of a list of texts must begin "
    "with a special token. A script that cuts windows from running text cannot be opened; --prose trains on such text"
)


class Vocabulary(NamedTuple):
    """Tokens here are the sorted symbols, and then one boundary that both starts and ends a document."""

    symbols: str
    as_input: tuple[int, ...]  # the script's own number for each of those tokens
    as_output: tuple[int, ...]  # the same among its logits; they differ if it ends with another token than it starts

    def decoded(self, tokens: Sequence[int]) -> str:
        """Return the text of a document that the script read, from the tokens after its first."""
        return "".join(self.symbols[self.as_input.index(token)] for token in tokens[1:] if token != self.as_input[-1])


def as_line(document: str) -> str:
    return document.replace("\n", LINE_BREAK)


def find_vocabulary(
    variables: list[tuple[str, Any]], tokens: list[int], size: int, lists: Mapping[str, list[str]], line: int
) -> Vocabulary:
    """Find the variable by which `tokens`, a document of the first step, spell the beginning of a text in a list."""
    for letters in _candidates(variables, size):
        start, *rest = tokens
        text = "".join(letters.get(token, "") for token in rest)
        spells_one = any(each.startswith(text) for documents in lists.values() for each in documents)
        if start not in letters and len(text) >= max(1, len(rest) - 1) and spells_one:
            specials = [token for token in range(size) if token not in letters]
            end = rest[-1] if rest[-1] in specials else _named_end(variables, specials, start)
            return _vocabulary(letters, specials, start, end)
    raise Mistake(NOT_FOUND, [line])


def _candidates(variables: list[tuple[str, Any]], size: int) -> Iterator[dict[int, str]]:
    """Yield, as characters by token, each variable that has about as many characters as there are tokens."""
    for _, thing in variables:
        if not (isinstance(thing, str | list | tuple | dict) and size - MAX_SPECIAL <= len(thing) <= size):
            continue
        pairs = list(thing.items() if isinstance(thing, dict) else enumerate(thing))
        for way in (pairs, [(second, first) for first, second in pairs]):
            letters = {
                token: text for token, text in way if type(token) is int and type(text) is str and len(text) == 1
            }
            if len(set(letters.values())) == len(letters) >= size - MAX_SPECIAL and set(letters) <= set(range(size)):
                yield letters
                for special in letters:  # a character such as "." may serve as the boundary
                    yield {token: text for token, text in letters.items() if token != special}


def _named_end(variables: list[tuple[str, Any]], specials: list[int], start: int) -> int:
    """The first document was cut before its end, so go by the usual name."""
    return next((thing for name, thing in variables if name.lower().startswith("eos") and thing in specials), start)


def _vocabulary(letters: dict[int, str], specials: list[int], start: int, end: int) -> Vocabulary:
    others = [token for token in specials if token != start]
    unused = [char for char in STAND_INS if char not in letters.values()]
    tokens = {as_line(text): token for token, text in letters.items()} | dict(zip(unused, others))
    symbols = "".join(sorted(tokens))
    as_input = (*(tokens[symbol] for symbol in symbols), start)
    swapped = {start: end, end: start}
    return Vocabulary(symbols, as_input, tuple(swapped.get(token, token) for token in as_input))
