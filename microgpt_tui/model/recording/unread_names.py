"""Find the settings that a file assigns as the original script does, though here nothing reads them."""

import ast
import symtable
from collections.abc import Iterator

from .findings import Finding, Kind
from .mistakes import FILE_NAME

_OWN_RULE = "use it in update_weight, which microgpt-tui model --optimizer adam prints"
_NAMES_BY_ADVICE = {
    "use --lr, or define rate_at": ("learning_rate", "lr", "max_lr", "base_lr"),
    "use --n-layer": ("n_layer", "n_layers", "num_layers"),
    "use --n-embd": ("n_embd", "n_embed", "d_model"),
    "use --n-head": ("n_head", "n_heads", "num_heads"),
    "it follows from --n-embd and --n-head": ("head_dim", "head_size"),
    "use --block-size": ("block_size", "context_length"),
    "use --steps": ("num_steps", "n_steps", "steps", "max_steps", "max_iters"),
    "use --batch-size": ("batch_size",),
    "use --temperature": ("temperature",),
    "use --seed": ("seed",),
    "use --init-std, or Matrix(rows, columns, std)": ("init_std", "std"),
    "use --weight-decay": ("weight_decay",),
    "use --warmup, or define rate_at": ("warmup", "warmup_steps", "warmup_iters"),
    "use --schedule, or define rate_at": ("schedule", "lr_schedule", "min_lr"),
    "use --clip": ("clip", "grad_clip", "max_grad_norm"),
    "use --optimizer, or define update_weight": ("optimizer", "momentum"),
    _OWN_RULE: ("beta1", "beta2", "eps_adam"),
    "pass it to dropout(xs, p)": ("dropout", "dropout_rate", "dropout_p"),
    "it follows from --data": ("vocab_size", "docs", "uchars", "bos"),
}
ADVICE = {name: advice for advice, names in _NAMES_BY_ADVICE.items() for name in names}
"""What to do in place of setting each name, in any case of letters."""
READ_BY_TEXT = {"globals", "locals", "vars", "eval", "exec"}  # A file that uses these may read any name.

Assignment = ast.Assign | ast.AnnAssign


def unread_names(source: str) -> list[Finding]:
    """Return a finding for each usual name of a setting that the file assigns, and does not read."""
    tree = ast.parse(source)
    if _loaded(tree) & READ_BY_TEXT:
        return []
    unread = [*_unread_globals(tree), *_unread_locals(tree)]
    return [
        Finding(
            Kind.UNREAD_NAME, (name.id,), f"setting {name.id} has no effect; {ADVICE[name.id.lower()]}", name.lineno
        )
        for name in sorted(unread, key=lambda name: (name.lineno, name.col_offset))
    ]


def _unread_globals(tree: ast.Module) -> list[ast.Name]:
    """Find the settings at the top level that are not read, or only for another such setting, as for `head_dim`.

    This empties the values of their assignments.
    """
    assignments = list(_assignments(tree))
    while True:
        read = _read_globals(symtable.symtable(ast.unparse(tree), FILE_NAME, "exec"), is_top=True)
        unread = [name for each in assignments for name in _settings(each) if name.id not in read]
        idle = [each for each in assignments if _loaded(each.value) and _is_only_for(each, unread)]
        if not idle:
            return unread
        for assignment in idle:
            assignment.value = ast.Constant(0)


def _is_only_for(assignment: Assignment, unread: list[ast.Name]) -> bool:
    """Tell whether an assignment does nothing but set unread names."""
    has_call = any(isinstance(node, ast.Call) for node in ast.walk(assignment))
    names = [node for target in _targets(assignment) for node in ast.walk(target) if isinstance(node, ast.Name)]
    return not has_call and all(name in unread for name in names)


def _read_globals(scope: symtable.SymbolTable, is_top: bool) -> set[str]:
    """Return the top-level names that are read. A parameter of the same name, such as `n_head`, hides one."""
    own = {each.get_name() for each in scope.get_symbols() if each.is_referenced() and (is_top or each.is_global())}
    return own.union(*(_read_globals(inner, is_top=False) for inner in scope.get_children()))


def _unread_locals(tree: ast.Module) -> Iterator[ast.Name]:
    """Yield the settings that a function gives a plain value and never reads. Unpacking a shape is no such setting."""
    for function in ast.walk(tree):
        if isinstance(function, ast.FunctionDef):
            shared = [node.names for node in ast.walk(function) if isinstance(node, ast.Global | ast.Nonlocal)]
            read = _loaded(function).union(*shared)
            plain = [each for each in _assignments(function) if not _loaded(each.value)]
            yield from (name for each in plain for name in _settings(each) if name.id not in read)


def _assignments(scope: ast.AST) -> Iterator[Assignment]:
    """Yield the assignments of a scope, without those of its functions and classes."""
    for node in ast.iter_child_nodes(scope):
        if isinstance(node, ast.Assign | ast.AnnAssign) and node.value:
            yield node
        elif not isinstance(node, ast.FunctionDef | ast.ClassDef | ast.expr):
            yield from _assignments(node)


def _targets(assignment: Assignment) -> list[ast.expr]:
    return assignment.targets if isinstance(assignment, ast.Assign) else [assignment.target]


def _settings(assignment: Assignment) -> list[ast.Name]:
    names = [node for target in _targets(assignment) for node in ast.walk(target) if isinstance(node, ast.Name)]
    return [name for name in names if isinstance(name.ctx, ast.Store) and name.id.lower() in ADVICE]


def _loaded(tree: ast.AST | None) -> set[str]:
    nodes = ast.walk(tree) if tree else ()
    return {node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load)}
