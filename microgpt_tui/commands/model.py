"""The `microgpt-tui model` command."""

import sys
from argparse import Namespace

from ..errors import UserError
from ..model.printed_rule import with_rule
from ..model.variants import ORIGINAL, VARIANTS, source_of
from .printing import printable


def main(arguments: Namespace) -> int:
    if arguments.list:
        for name, variant in VARIANTS.items():
            print(f"{name:16}{variant.about}")
        return 0
    which = ORIGINAL if arguments.which is None else arguments.which
    source = source_of(which) if which in VARIANTS else _saved_source(which)
    if optimizer := arguments.choices.get("optimizer"):
        source = with_rule(source, optimizer)
    # Control characters are shown, so that they cannot hide code from someone who reads it before running it.
    sys.stdout.write(printable(source.removesuffix("\n").split("\n")))
    return 0


def _saved_source(given: str) -> str:
    from ..storage import checkpoint, saves  # They are slow to import.

    path = saves.find(given)
    if not path.exists():
        raise UserError(f"{path}: no such checkpoint, and not one of {', '.join(VARIANTS)}")
    source = checkpoint.read(path).model_source
    return source_of(ORIGINAL) if source is None else source
