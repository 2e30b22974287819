"""Find the matrices that training cannot improve, because no gradient reaches them."""

import ast
import glob
from collections import defaultdict
from fnmatch import fnmatchcase

from ...arrays import Flags
from ...engine.dependencies import NO_GRADIENT, reached
from ...engine.graph import Graph
from .findings import Finding, Kind
from .layout import WeightLayout

MAX_NAMED = 4
REASONS = {
    Kind.UNUSED_MATRIX: "the loss does not depend on {names}, so {it} cannot learn",
    Kind.NO_GRADIENT: "the loss depends on {names} only through detach, round or a comparison, so {it} cannot learn",
}


def unused_matrices(graph: Graph, layout: WeightLayout, source: str) -> list[Finding]:
    """Return a finding for each line that names such matrices. A matrix counts as used if any of its weights is."""
    gets_gradient = reached(graph, NO_GRADIENT)
    idle = [name for name in layout.sizes if not _has_any(gets_gradient, layout, name)]
    if not idle:
        return []
    is_used = reached(graph)
    patterns = _name_patterns(source)
    groups: defaultdict[tuple[Kind, int | None], list[str]] = defaultdict(list)
    for name in idle:
        kind = Kind.NO_GRADIENT if _has_any(is_used, layout, name) else Kind.UNUSED_MATRIX
        line = next((line for pattern, line in patterns if fnmatchcase(name, pattern)), None)
        groups[kind, line].append(name)
    return [Finding(kind, tuple(names), _reason(kind, names), line) for (kind, line), names in groups.items()]


def _has_any(by_node: Flags, layout: WeightLayout, name: str) -> bool:
    rows, columns = layout.sizes[name]
    start = layout.index(name, 0, 0)
    return bool(by_node[start : start + rows * columns].any())


def _reason(kind: Kind, names: list[str]) -> str:
    *others, last = (
        names if len(names) <= MAX_NAMED else [*names[: MAX_NAMED - 1], f"{len(names) - MAX_NAMED + 1} more"]
    )
    if not others:
        return REASONS[kind].format(names=last, it="it")
    return REASONS[kind].format(names=f"{', '.join(others)} and {last}", it="they")


def _name_patterns(source: str) -> list[tuple[str, int]]:
    """List the texts in the function `matrices` as shell patterns, with their lines. The most specific come first."""
    functions = [node for node in ast.parse(source).body if getattr(node, "name", "") == "matrices"]
    nodes = [node for function in functions for node in ast.walk(function)]
    in_f_strings = {id(part) for node in nodes if isinstance(node, ast.JoinedStr) for part in node.values}
    patterns = []
    for node in nodes:
        match node:
            case ast.Constant(str(text)) if id(node) not in in_f_strings:
                patterns.append((glob.escape(text), node.lineno))
            case ast.keyword(str(name)):
                patterns.append((name, node.lineno))
            case ast.JoinedStr(parts):
                texts = [glob.escape(str(part.value)) if isinstance(part, ast.Constant) else "*" for part in parts]
                patterns.append(("".join(texts), node.lineno))
    return sorted(patterns, key=lambda each: -len(each[0].replace("*", "")))
