"""The search for the data that a saved run was trained on."""

from ..data import sources
from ..data.prose_corpus import count_repeated
from ..data.text import Text
from ..errors import UserError
from ..model.model import Model
from ..scripts.script_model import ScriptModel
from ..settings.parsers import SomeTexts
from ..settings.recipes import check_holdout, read_text
from ..settings.settings import Choices, Settings
from ..training.parent import Ancestor
from . import saves
from .checkpoint import Checkpoint


def find_text(saved: Checkpoint, choices: Choices) -> Text:
    """Return the data that a checkpoint was trained on, and refuse any other."""
    text = _read(saved, choices) if "data" in choices else saves.kept_text(saved) or _read_again(saved, choices)
    text = text.with_symbols(saved.parent.symbols if saved.parent else "")
    if (text.sha256, text.symbols) != (saved.data_sha256, saved.symbols):
        raise UserError(f"{text.source} is not the data that this run was trained on; give that with --data")
    try:
        check_holdout(saved.settings, text)
    except UserError:
        raise UserError("this checkpoint is damaged: it holds out all of its data") from None
    return text


def text_for(saved: Checkpoint, choices: Choices, model: Model) -> Text:
    """Return a checkpoint's data, which a script brings along."""
    return model.text if isinstance(model, ScriptModel) else find_text(saved, choices)


def text_at_hand(ancestor: Ancestor) -> Text | None:
    """Return the data that an earlier run was trained on, if it is still on this machine. Nothing is downloaded."""
    try:
        text = saves.kept_text(ancestor)
        if text is None and all(map(sources.is_at_hand, ancestor.settings.data)):
            text = _read(ancestor, {})
        if text is None or text.sha256 != ancestor.data_sha256 or not set(text.symbols) <= set(ancestor.symbols):
            return None
        check_holdout(ancestor.settings, text)
    except UserError:
        return None
    return text


def notes_on_repeats(settings: Settings, text: Text) -> list[str]:
    """Warn of a run from an earlier release that is still evaluated on text that it trains on."""
    count = count_repeated(text, settings.holdout) if settings.is_legacy and text.is_prose else 0
    if not count:
        return []
    return [
        f"this run's held-out loss is too low: {count:,} of its {settings.holdout:,} held-out characters are also "
        "trained on. An earlier release began it; a new run leaves those out"
    ]


def _read_again(saved: Checkpoint, choices: Choices) -> Text:
    if sources.PIPE in saved.settings.data:
        raise UserError("this run's data came from a pipe; give it again with --data")
    try:
        return _read(saved, choices)
    except UserError as error:
        raise UserError(f"{error}; show where the data is with --data") from None


def _read(saved: Checkpoint | Ancestor, choices: Choices) -> Text:
    settings = saved.settings
    reading = {name: getattr(settings, name) for name in ("data", "encoding", "prose", "column")} | choices
    # A run without a column has read a file's whole rows, even without saying so, but skipped a folder's tables.
    has_folder = any(map(sources.folder_named, SomeTexts().parse(reading["data"])))
    reading.setdefault("whole_rows", settings.column is None and (settings.whole_rows or not has_folder))
    text = read_text(reading, settings.is_legacy)
    if text.sha256 != saved.data_sha256 and not settings.is_legacy and not text.transient:
        # The form for a new run hands on the text of the run shown, which an earlier release may have begun.
        return read_text(reading, is_legacy=True)
    return text
