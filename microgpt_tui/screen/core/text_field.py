"""A line of text that keys go into while the user types."""

import unicodedata
from collections.abc import Callable
from dataclasses import dataclass

from ...data.decoding import normalised
from .actions import Action
from .context import ViewContext

MAX_LENGTH = 200
NEW_LINE_KEY = "ctrl+n"


@dataclass(frozen=True, eq=False)
class TextField:
    label: str
    hint: str
    read: Callable[[ViewContext], str]
    write: Callable[[ViewContext, str], Action]
    on_enter: Action = None
    on_escape: Action = None
    allowed: str | None = None  # the characters that it takes, if not all
    max_length: int = MAX_LENGTH
    in_footer: bool = True  # whether the footer shows the text
    takes_letters: bool = False  # whether a letter that the data lacks becomes the nearest one that it has
    takes_lines: bool = False  # whether the text may have line breaks

    def paste(self, context: ViewContext, text: str) -> Action:
        if self.takes_lines:
            return self.append(context, normalised(text))
        lines = text.strip().splitlines()
        return self.append(context, lines[0]) if lines else None

    def append(self, context: ViewContext, text: str) -> Action:
        if self.allowed is not None:
            text = "".join(char for char in text if char in self.allowed)
        whole = unicodedata.normalize("NFC", self.read(context) + text)
        if self.takes_letters:
            whole = context.corpus.tokenizer.nearest(whole)
        return self.write(context, whole[: self.max_length])
