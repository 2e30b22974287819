"""The limits on the size of the data."""

from ..errors import UserError

MAX_BYTES = 100_000_000
MAX_SYMBOLS = 10_000
MAX_FILES = 50_000  # This counts all the files and folders within one folder.
OVER_THE_LIMIT = f"over the limit of {MAX_BYTES // 10**6} MB of text"


def check_size(name: str, size: int) -> None:
    """Refuse data whose size is known to be over the limit, before it is read."""
    if size > MAX_BYTES:
        raise UserError(f"{name} is {size / 1e6:,.1f} MB, {OVER_THE_LIMIT}")


def check_content(name: str, content: bytes) -> None:
    """Refuse data that is over the limit once it has been read. Reading stops just past the limit."""
    if len(content) > MAX_BYTES:
        raise UserError(f"{name} is {OVER_THE_LIMIT}")
