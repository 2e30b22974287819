"""What a user may choose about a run. Flags, dialogs, tours and checkpoints are all checked against this table."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from ..errors import UserError

Choices = dict[str, Any]  # by option name; what is absent follows from the rest
MAX_STEPS = 20_000_000

PRESETS: dict[str, Choices] = {
    "original": {"n_layer": 1, "n_embd": 16, "n_head": 4, "batch_size": 1, "steps": 1000, "lr": 0.01},
    "small": {"n_layer": 2, "n_embd": 32, "n_head": 4, "batch_size": 32, "steps": 3000, "lr": 0.006},
    "medium": {"n_layer": 4, "n_embd": 48, "n_head": 8, "batch_size": 32, "steps": 4200, "lr": 0.005},
}


@dataclass(frozen=True)
class Option:
    kind: type
    about: str
    low: float = 0
    high: float = 0
    among: tuple[str, ...] = ()

    def parse(self, given: object) -> Any:
        """Raises `ValueError` with what was expected."""
        if self.kind is str:
            if isinstance(given, str) and given and (given in self.among or not self.among):
                return given
            raise ValueError(f"must be one of {', '.join(self.among)}" if self.among else "must be some text")
        try:
            number = self.kind(str(given))
            if self.low <= number <= self.high:
                return number
        except ValueError:
            pass
        raise ValueError(f"must be a {'whole ' * (self.kind is int)}number from {self.low:,} to {self.high:,}")


OPTIONS = {
    "data": Option(str, "a file, pipe, URL or built-in name (input.txt if there is one, else names)"),
    "encoding": Option(str, "how the data's bytes are read (utf-8)"),
    "preset": Option(str, "original, small or medium; other flags override it", among=tuple(PRESETS)),
    "seed": Option(int, "for the shuffle, the first weights and the samples (42)", -(2**63), 2**64),
    "steps": Option(int, "how many updates to make (1000)", 1, MAX_STEPS),
    "n_layer": Option(int, "layers (1)", 1, 1000),
    "n_embd": Option(int, "width (16)", 1, 100_000),
    "n_head": Option(int, "attention heads; must divide the width (4)", 1, 100_000),
    "block_size": Option(int, "context; longer lines are cut (the longest line + 1, from 16 to 128)", 1, 100_000),
    "lr": Option(float, "learning rate at the start (0.01, adjusted to the shape and batch)", 0, 1_000_000),
    "batch_size": Option(int, "documents in each step (1)", 1, 4096),
    "holdout": Option(int, "documents kept out of training (a tenth, at most 1,000)", 0, 100_000_000),
    "temperature": Option(float, "of the samples; 0 is greedy (0.5)", 0, 100),
}


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def checked(given: Mapping[str, object]) -> Choices:
    choices = {}
    for name, value in given.items():
        try:
            choices[name] = OPTIONS[name].parse(value)
        except ValueError as error:
            raise UserError(f"{flag(name)} {error}, not {value!r}") from None
    return choices
