"""The run of a stand-alone script: its settings, and the proof that it is the script's own."""

import functools
from dataclasses import replace
from pathlib import Path

import numpy as np

from ..arrays import Documents
from ..engine.graph import DRAWS
from ..errors import UserError
from ..model.model import Model
from ..model.recording.labels import LOGITS
from ..model.recording.mistakes import Mistake
from ..model.recording.recording import record_model
from ..scripts.child import run_script_job
from ..scripts.sandbox import Launch
from ..scripts.script_model import ScriptModel
from ..settings.recipes import resolve
from ..settings.settings import Choices, Settings, checked, flag
from .setup import RunSetup
from .snapshot import Snapshot
from .trainer import Trainer

MAY_OVERRIDE = ("steps", "lr", "batch_size", "seed", "precision", "temperature")
TOLERANCE = 1e-8  # of a loss or a logit
WEIGHT_TOLERANCE = 1e-6  # Adam makes much of a gradient that is only rounding


def opened(model: Model, seed: int | None = None) -> ScriptModel:
    """Run a script to find its parts, and compare its first steps with ours. `seed` replaces its own."""
    if model.path is None:
        raise UserError(f"{model.name} runs only when you name it: give it with --model")
    return replace(_opened(model.source, model.path, model.arguments, seed), revision=model.revision)


@functools.lru_cache(maxsize=2)
def _opened(source: str, path: Path, arguments: tuple[str, ...], seed: int | None) -> ScriptModel:
    """The latest are kept, since one thread checks a saved script before another starts its run."""
    from ..scripts.opening import open_script  # slow to import, and seldom needed

    try:
        script = run_script_job(open_script, Launch(source, path, arguments, seed))
        model = ScriptModel(path.name, source, path=path, arguments=arguments, recorded=script.recorded, script=script)
        return _proved(model)
    except Mistake as mistake:
        raise mistake.in_file(path.name) from None


def settings_of(model: ScriptModel, choices: Choices) -> Settings:
    """Return a script's own settings, with the few that flags can override. Any other choice is refused."""
    script = model.script
    sizes = {name: size for name, size in script.shape._asdict().items() if name != "vocab_size"}
    own = checked(sizes | script.choices) | {"holdout": script.holdout, "precision": 64, "model": model.setting}
    overrides = {name: value for name, value in choices.items() if name in MAY_OVERRIDE}
    settings = replace(resolve(own | overrides, model.text), script_sha256=script.sha256)
    for name, value in choices.items():
        if name != "model" and value != getattr(settings, name, None):
            allowed = ", ".join(map(flag, MAY_OVERRIDE[:-1]))
            raise UserError(f"{model.name} decides {flag(name)} itself, so edit the script; only {allowed} override it")
    return settings


def overrides_in(settings: Settings, model: ScriptModel) -> Choices:
    """Return the settings of a run that are not its script's own, which go on holding when the script is edited."""
    own = settings_of(model, {})
    overrides = {
        name: getattr(settings, name) for name in MAY_OVERRIDE if getattr(settings, name) != getattr(own, name)
    }
    return overrides | ({"seed": settings.seed} if model.script.is_reseeded else {})


def _proved(model: ScriptModel) -> ScriptModel:
    script = model.script
    recording = record_model(model, script.shape)
    setup = RunSetup.build(recording, settings_of(model, {}), model.text)
    start = Snapshot.initial(setup)
    trainer = Trainer(setup, start.schedule, start.state)
    has_noise = recording.tape.count_of(DRAWS) > 0
    if not has_noise:
        _check_logits(model, trainer)
    if script.why_not_followed:
        proof = f"this is not the script's own run: {script.why_not_followed}, so its model is trained by our recipe"
    elif has_noise:
        proof = "its steps were not compared with the script's own, since its random draws are not the same here"
    elif parting := _parting(model, trainer):
        proof = f"this is not the script's own run: {parting}"
    else:
        return replace(model, proof=f"the first {len(script.own_losses)} steps match the script's own execution")
    return replace(model, is_faithful=False, proof=proof)


def _check_logits(model: ScriptModel, trainer: Trainer) -> None:
    """Refuse a recording that is not the script's model, as one that keeps its cache where it was not found."""
    script = model.script
    network = trainer.network
    network.losses(Documents.single(np.array(script.first_document, np.int32)))
    for position, own in enumerate(script.own_logits[: script.shape.block_size]):
        if not np.allclose(network.named(LOGITS, position), own, rtol=TOLERANCE, atol=TOLERANCE):
            reason = (
                f"as it was recorded, the model gives other logits than the script at position {position} of its first "
                "document; it must compute them from its arguments and its weights alone"
            )
            raise Mistake(reason, [script.function.line])


def _parting(model: ScriptModel, trainer: Trainer) -> str:
    """Say at which step our run parts from the script's, and why. Return "" if it does not."""
    script = model.script
    for step, own_loss in enumerate(script.own_losses, start=1):
        losses = trainer.train(step).losses
        if not (len(losses) and np.isclose(losses[0], own_loss, rtol=TOLERANCE, atol=TOLERANCE)):
            ours = f"{losses[0]:.6f}" if len(losses) else "out of bounds"
            return f"at step {step} its loss is {own_loss:.6f}, and the mean cross-entropy that trains here is {ours}"
        if step <= len(script.own_weights):
            errors = np.abs(trainer.network.weights - script.own_weights[step - 1])
            if not errors.max() <= WEIGHT_TOLERANCE:
                matrix, _, _ = trainer.setup.layout.locate(int(errors.argmax()))
                return f"step {step} moves {matrix} otherwise, so its gradients or its update are not those recorded"
    return ""
