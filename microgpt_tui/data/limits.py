"""How much data is too much."""

from ..errors import UserError

MAX_BYTES = 100_000_000
MAX_SYMBOLS = 10_000
MAX_FILES = 50_000  # in a folder
OVER_THE_LIMIT = f"over the limit of {MAX_BYTES // 10**6} MB of text"


def check_size(name: str, size: int) -> None:
    """Before reading, when the size is known."""
    if size > MAX_BYTES:
        raise UserError(f"{name} is {size / 1e6:,.1f} MB, {OVER_THE_LIMIT}")


def check_content(name: str, content: bytes) -> None:
    """After reading, which stops just past the limit."""
    if len(content) > MAX_BYTES:
        raise UserError(f"{name} is {OVER_THE_LIMIT}")
