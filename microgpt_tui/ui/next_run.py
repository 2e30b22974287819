"""A new run starts from the one shown: what each field of its form means while it is empty."""

from dataclasses import replace

from .. import glyphs
from ..data.tasks import TASKS
from ..data.text import Text
from ..training.options import OPTIONS, PRESETS, Choices
from ..training.plan import Plan
from ..training.settings import RECIPES, resolve
from ..training.snapshot import Snapshot

SIZES = ("n_layer", "n_embd", "batch_size")  # those that the rate should suit
AS_SHOWN = "as in this run"


class NextRun:
    def __init__(self, shown: Snapshot) -> None:
        self._settings = shown.setup.settings
        self._text = shown.setup.corpus.text
        self._segment = shown.schedule.segments[-1]  # a fork has its own steps, rate and batch
        self.same_data = glyphs.escape_controls(self._text.source)

    def hints(self, typed: Choices) -> dict[str, str]:
        hints = {"data": "the same data", "preset": f"none, or one of {', '.join(PRESETS)}"}
        hints["block_size"] = "to fit the data"
        for name, (value, why) in self._defaults(typed).items():
            number = f"{value:.4g}" if name == "lr" else str(value)
            hints[name] = f"{number:10} {why}"
        return hints

    def plan(self, typed: Choices) -> Plan:
        """Reads the data, unless it is the same: that may have been a pipe."""
        choices = {name: value for name, (value, _) in self._defaults(typed).items()} | typed
        choices["temperature"] = self._settings.temperature
        if not self._keeps_data(typed):
            return Plan.new(choices)
        plan = Plan.new(choices | {"encoding": self._settings.encoding, "holdout": self._settings.holdout}, self._text)
        split = self._settings.split and "block_size" not in typed
        return replace(plan, settings=replace(plan.settings, split=split))

    def _keeps_data(self, typed: Choices) -> bool:
        return bool(typed.get("data", self.same_data) == self.same_data)

    def _defaults(self, typed: Choices) -> dict[str, tuple[float, str]]:
        """Each value, with where it comes from."""
        recipe, source = self._recipe(typed)
        defaults = {name: (value, source) for name, value in recipe.items()}
        defaults["seed"] = self._settings.seed, AS_SHOWN
        if self._keeps_data(typed):
            defaults["block_size"] = self._settings.block_size, AS_SHOWN
        scale = _usual_rate(recipe | typed, self._text) / _usual_rate(recipe, self._text)
        if scale != 1:
            rate = min(recipe["lr"] * scale, OPTIONS["lr"].high)
            defaults["lr"] = rate, f"adjusted from {recipe['lr']:.4g} to the new shape and batch"
        return defaults

    def _recipe(self, typed: Choices) -> tuple[Choices, str]:
        if preset := typed.get("preset"):
            return PRESETS[preset], f"from the preset {preset}"
        if not self._keeps_data(typed) and typed["data"] in TASKS:
            return PRESETS["original"] | RECIPES.get(typed["data"], {}), f"from the recipe for {typed['data']}"
        shape = {name: getattr(self._settings, name) for name in ("n_layer", "n_embd", "n_head")}
        segment = self._segment
        return shape | {"steps": segment.last_step, "lr": segment.lr, "batch_size": segment.batch_size}, AS_SHOWN


def _usual_rate(choices: Choices, text: Text) -> float:
    """What these sizes get when no rate is given. Raises `UserError` if no model can have them."""
    sizes = {name: choices[name] for name in SIZES}
    return resolve(sizes | {"lr": None, "n_head": 1, "block_size": 1}, text).lr
