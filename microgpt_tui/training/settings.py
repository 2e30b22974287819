"""The settings of a run: what the user chose, with the rest filled in."""

from dataclasses import dataclass

from ..data import sources
from ..data.corpus import MIN_FOR_HOLDOUT
from ..data.text import Text
from ..errors import UserError
from ..model.shape import Shape
from .options import PRESETS, Choices

MIN_CONTEXT = 16
MAX_CONTEXT = 128
MAX_RECORDING_BYTES = 2e9
RECIPES: dict[str, Choices] = {
    "sort": {"batch_size": 16, "steps": 2000, "lr": 0.01},
    "addition": {"n_layer": 2, "n_embd": 32, "batch_size": 16, "steps": 3000, "lr": 0.003},
}


@dataclass(frozen=True)
class Settings:
    data: str
    encoding: str
    seed: int
    steps: int
    n_layer: int
    n_embd: int
    n_head: int
    block_size: int
    lr: float
    batch_size: int
    holdout: int
    temperature: float
    split: bool  # lines that outgrow the context are split, not cut

    def shape(self, symbols: str) -> Shape:
        return Shape(len(symbols) + 1, self.n_layer, self.n_embd, self.n_head, self.block_size)

    def check(self, symbols: str) -> None:
        if self.n_embd % self.n_head:
            raise UserError(f"--n-head {self.n_head} does not divide the width, --n-embd {self.n_embd}")
        if (needed := self.shape(symbols).recording_bytes) > MAX_RECORDING_BYTES:
            raise UserError(
                f"recording this model would take about {needed / 1e9:,.1f} GB, over the limit of "
                f"{MAX_RECORDING_BYTES / 1e9:.0f} GB; lower --n-embd, --n-layer, --n-head or --block-size"
            )


def read_text(choices: Choices) -> Text:
    return sources.load(choices.get("data") or sources.default(), choices.get("encoding"))


def resolve(choices: Choices, text: Text) -> Settings:
    """Flags override the preset, the preset a task's recipe, and that the original's defaults."""
    lines = len(text.lines)
    values: Choices = {"encoding": text.encoding, "seed": 42, "temperature": 0.5, **PRESETS["original"], "lr": None}
    values["block_size"] = min(MAX_CONTEXT, max(MIN_CONTEXT, text.longest + 1))
    values["holdout"] = min(1000, lines // 10) if lines >= MIN_FOR_HOLDOUT else 0
    values |= RECIPES.get(text.source, {}) | PRESETS.get(choices.get("preset", ""), {}) | choices
    values.pop("preset", None)
    if values["lr"] is None:  # wide and deep models need a lower rate, and batches allow a higher one
        values["lr"] = 0.01 * (16 / values["n_embd"]) * (values["batch_size"] / values["n_layer"]) ** 0.25
    if values["holdout"] >= lines:
        raise UserError(f"--holdout {values['holdout']} leaves nothing to train on: there are {lines:,} documents")
    values |= {"data": text.source, "split": "block_size" not in choices}
    settings = Settings(**values)
    settings.check(text.symbols)
    return settings
