"""Check a stand-alone script by running it as it is. All of this runs in a child process."""

from collections.abc import Callable

from ..model.recording.mistakes import Mistake
from ..scripts.observer import Forward, Observer
from ..scripts.sandbox import Launch
from . import behaviour, derivatives, script_steps
from .derivatives import Autograd
from .findings import Finding, Report, Severity, finding_of, report_of
from .script_model import ScriptModel

DERIVATIVES = "derivatives"
NO_MODEL = "the model, because no function was found that turns one token and its position into logits"
NO_BACKWARD = "it ended without a call of backward on a scalar that has .data and .grad"


def check_script(launch: Launch) -> Report:
    source = launch.source
    observer = Observer(script_steps.go_on, script_steps.TRACED_STEPS)
    observer.run(launch)
    results: dict[str, list[Finding]] = {}
    if observer.crash:
        crash = finding_of(observer.crash)
        when = "while it was trained on one document, " if len(observer.steps) >= script_steps.OWN_STEPS else ""
        results["it runs"] = [crash._replace(text=when + crash.text)]
    autograd = _autograd_of(observer)
    if autograd:
        results[DERIVATIVES] = derivatives.check(autograd, source, list(observer.first_calls.values()))
    forward = observer.forward
    if autograd and forward:
        results |= _of_steps(observer, forward, autograd, source)
        results |= _of_model(observer, forward, autograd, source, has_right_slopes=not results[DERIVATIVES])
    elif observer.steps and not observer.crash:
        results["the model"] = [Finding(Severity.UNCHECKED, "", None, NO_MODEL)]
    elif not observer.crash:
        results["it trains"] = [Finding(Severity.ERROR, "", None, NO_BACKWARD)]
    return report_of(results)


def _autograd_of(observer: Observer) -> Autograd | None:
    """Find the class of scalars from `backward`'s first call or, if it never came to that, among the classes."""
    if observer.backward:
        loss = next(iter(observer.backward.arguments.values()))
        return Autograd(type(loss), observer.backward.function)
    classes = [each for each in vars(observer.module).values() if isinstance(each, type) and hasattr(each, "backward")]
    return next((Autograd(each, each.backward) for each in classes if hasattr(each, "__mul__")), None)


def _of_steps(observer: Observer, forward: Forward, autograd: Autograd, source: str) -> dict[str, list[Finding]]:
    steps = observer.steps
    return {
        behaviour.NO_PEEKING: script_steps.peeking(steps, forward),
        behaviour.FIRST_LOSS: script_steps.first_loss(next(step for step in steps if step.predictions)),
        "gradients are cleared": [] if _clears_by_itself(autograd) else script_steps.old_gradients(steps),
        "the optimiser moves every matrix": script_steps.left_out(observer, source),
        behaviour.BY_HEART: script_steps.by_heart(steps),
    }


def _clears_by_itself(autograd: Autograd) -> bool:
    x = autograd.value(1.0)
    x.grad = 5.0
    autograd.backward(x * autograd.value(2.0))
    return bool(x.grad == 2)


def _of_model(
    observer: Observer, forward: Forward, autograd: Autograd, source: str, has_right_slopes: bool
) -> dict[str, list[Finding]]:
    vocab_size = len(next(each for step in observer.steps for each in step.predictions).logits)
    model = ScriptModel(forward, observer.weights, autograd, vocab_size)
    without_gradient: list[str] = []

    def reached() -> list[Finding]:
        unused, stopped = model.without_gradient([x for x in observer.weights if x not in observer.with_gradient])
        without_gradient.extend(unused + stopped)
        kinds = [
            (unused, Severity.ERROR, "the loss never reaches this: other numbers in it change no logit"),
            (stopped, Severity.REMARK, "this changes the logits but gets no gradient, as when only its .data is used"),
        ]
        return [
            Finding(severity, script_steps.listed(names), script_steps.line_naming(names[0], source), text)
            for names, severity, text in kinds
            if names
        ]

    experiments: dict[str, Callable[[], list[Finding] | None]] = {
        behaviour.REACHED: reached,
        behaviour.ORDER: model.order,
        behaviour.ATTENTION: model.attention,
    }
    if has_right_slopes:
        experiments["the whole gradient"] = lambda: model.stopped_gradients(skipped=without_gradient)
    results = {}
    for name, experiment in experiments.items():
        try:
            if (findings := experiment()) is not None:
                results[name] = findings
        except Exception as error:  # the model may need more than its arguments, or overflow on random weights
            failure = finding_of(Mistake.of(error))
            text = f"{name}: on random weights and tokens, the model raised {failure.text}"
            results[name] = [Finding(Severity.UNCHECKED, "", failure.line, text)]
    return results
