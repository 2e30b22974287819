"""The kinds of node in plain words."""

from ..engine import rules

# The other rules go by their names in the engine, which are those that a model's file uses.
NAMES = {
    rules.keep_if: "if side",
    rules.keep_unless: "else side",
    rules.less: "less than",
    rules.at_most: "at most",
    rules.equal: "equals",
    rules.rounded: "round",
}


def name_of(rule: rules.Rule) -> str:
    return NAMES.get(rule, rule.__name__)
