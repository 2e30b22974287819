"""A line of text that keys go into while the user types."""

import unicodedata
from collections.abc import Callable
from dataclasses import dataclass

from .actions import Action
from .context import ViewContext

MAX_LENGTH = 200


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

    def append(self, context: ViewContext, text: str) -> Action:
        if self.allowed is not None:
            text = "".join(char for char in text if char in self.allowed)
        whole = unicodedata.normalize("NFC", self.read(context) + text)
        return self.write(context, whole[: self.max_length])
