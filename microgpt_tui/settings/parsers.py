"""Turn what a user gave into a value. Each parser raises `ValueError` with what it expected."""

from dataclasses import dataclass
from typing import Any, Protocol


class Parser(Protocol):
    @property
    def metavar(self) -> str:
        """Return what stands for the value in the help, or "" if the option's own name should."""

    def parse(self, given: object) -> Any: ...


@dataclass(frozen=True)
class WholeNumber:
    low: int
    high: int
    metavar = "N"

    def parse(self, given: object) -> int:
        return int(_number(given, int, self.low, self.high, "a whole number"))


@dataclass(frozen=True)
class Number:
    low: float
    high: float
    metavar = "X"

    def parse(self, given: object) -> float:
        return _number(given, float, self.low, self.high, "a number")


@dataclass(frozen=True)
class OneOf:
    choices: tuple[str, ...]
    metavar = ""

    def parse(self, given: object) -> str:
        if not isinstance(given, str) or given not in self.choices:
            raise ValueError(f"must be one of {', '.join(self.choices)}")
        return given


@dataclass(frozen=True)
class OneOfNumbers:
    choices: tuple[int, ...]

    @property
    def metavar(self) -> str:
        return "|".join(map(str, self.choices))

    def parse(self, given: object) -> int:
        return int(OneOf(tuple(map(str, self.choices))).parse(str(given)))


@dataclass(frozen=True)
class AnyText:
    metavar = ""

    def parse(self, given: object) -> str:
        if not isinstance(given, str) or not given:
            raise ValueError("must be some text")
        return given


@dataclass(frozen=True)
class SomeTexts:
    """One text or more. As a flag, it can be repeated."""

    metavar = ""

    def parse(self, given: object) -> tuple[str, ...]:
        texts = given if isinstance(given, list | tuple) and given else [given]
        return tuple(AnyText().parse(text) for text in texts)


@dataclass(frozen=True)
class YesOrNo:
    """A switch. As a flag, it takes no value."""

    metavar = ""

    def parse(self, given: object) -> bool:
        if isinstance(given, bool):
            return given
        return OneOf(("yes", "no")).parse(given) == "yes"


def _number(given: object, kind: type[float], low: float, high: float, expected: str) -> float:
    try:
        number = kind(str(given))
    except ValueError:
        pass
    else:
        if low <= number <= high:
            return number
    raise ValueError(f"must be {expected} from {low:,} to {high:,}")
