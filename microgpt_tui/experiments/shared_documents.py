"""Scripts in an experiment. Each has its own order of documents, and all must be scored on the same ones."""

from collections.abc import Sequence
from dataclasses import replace

from ..data.list_corpus import as_list
from ..data.overlap import NO_OVERLAP
from ..errors import UserError
from ..plan import Plan
from ..scripts.script_model import ScriptModel
from ..training.setup import corpus_of


def plain_plan_like(script: Plan) -> Plan:
    """Plan the built-in model on a script's documents, with the script's context."""
    return Plan.new({"block_size": script.settings.block_size, "seed": script.settings.seed}, script.text)


def shared_held_out(plans: Sequence[Plan], split_seed: int) -> list[str]:
    """Return what the runs hold out that are no scripts, or would if there were any. Refuse runs on other data."""
    plain = next((plan for plan in plans if not plan.model.is_script), None) or plain_plan_like(plans[0])
    documents = set(plain.text.documents)
    whole = plain.text.longest + 1
    for plan in plans:
        if set(plan.text.documents) != documents:
            raise UserError(
                f"{plan.model.name} reads other documents than the rest, so their losses cannot be compared"
            )
        if min(plan.settings.block_size, whole) != min(plain.settings.block_size, whole):
            raise UserError(
                f"{plan.model.name} reads {plan.settings.block_size} tokens of a document, and others read "
                f"{plain.settings.block_size}, so their losses cannot be compared"
            )
    corpus, _ = corpus_of(plain.text, replace(plain.settings, split_seed=split_seed), NO_OVERLAP)
    return as_list(corpus).held_out_texts


def script_with_seed(plan: Plan, seed: int, held: list[str]) -> Plan:
    """Open a script with another seed, which gives it other weights and another order, and take `held` out of that."""
    choices = plan.script_overrides | {"seed": seed}
    model = Plan.new(choices, model=plan.model).model
    assert isinstance(model, ScriptModel)
    return replace(Plan.new(choices, model=model.holding_out(held)), schedule=plan.schedule)
