"""Find the data that a saved run was trained on."""

from ..data import sources
from ..data.text import Text
from ..errors import UserError
from . import saves
from .checkpoint import Checkpoint
from .recipes import check_holdout, read_text
from .settings import Choices, Settings


def find_text(saved: Checkpoint, choices: Choices) -> Text:
    """The data that a checkpoint was trained on."""
    if "data" in choices:
        text = read_text(_reading(saved.settings) | choices)
    else:
        text = saves.kept_text(saved) or _read_again(saved.settings, choices)
    if (text.sha256, text.symbols) != (saved.data_sha256, saved.symbols):
        raise UserError(f"{text.source} is not the data that this run was trained on; give that with --data")
    try:
        check_holdout(saved.settings, text)
    except UserError:
        raise UserError("this checkpoint is damaged: it holds out all of its data") from None
    return text


def _read_again(settings: Settings, choices: Choices) -> Text:
    if sources.PIPE in settings.data:
        raise UserError("this run's data came from a pipe; give it again with --data")
    try:
        return read_text(_reading(settings) | choices)
    except UserError as error:
        raise UserError(f"{error}; show where the data is with --data") from None


def _reading(settings: Settings) -> Choices:
    """A run without a column has read whole rows, whether or not it had to say so."""
    choices = {name: getattr(settings, name) for name in ("data", "encoding", "prose", "column")}
    return choices | {"whole_rows": settings.column is None}
