"""A built-in optimiser as the lines that make it a file's own."""

import inspect
import re

from . import optimizers

EXAMPLES = "\n\n# A file may also say"  # how the comment at the end of gpt.py begins


def with_rule(source: str, name: str) -> str:
    """Append a built-in rule to a model's source as its `update_weight`, in place of the example."""
    rule = inspect.getsource(optimizers.OPTIMIZERS[name].rule)
    header, _, body = rule.partition("\n")
    parameters = re.sub(r": \w+", "", header[header.index("(") : header.rindex(")") + 1]).replace(" = ", "=")
    constants = [f"{key} = {value!r}\n" for key, value in vars(optimizers).items() if key.isupper() and key in body]
    parts = [source.partition(EXAMPLES)[0], "".join(constants), f"def update_weight{parameters}:\n{body}"]
    return "\n\n".join(filter(None, parts))
