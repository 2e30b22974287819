"""How much data is too much."""

from ..errors import UserError

MAX_BYTES = 100_000_000
MAX_SYMBOLS = 10_000


def check_size(name: str, size: int, exact: bool = True) -> None:
    if size > MAX_BYTES:
        figure = f"{size / 1e6:,.1f} MB, " if exact else ""
        raise UserError(f"{name} is {figure}over the limit of {MAX_BYTES // 10**6} MB of text")
