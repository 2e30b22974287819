"""Rewrite the few forms of Python that a `Value` cannot overload, as calls into `plain_python`.

Each call does what the form did, unless it meets a recorded `Value`. Line numbers stay as they were.
"""

import ast

from .plain_python import NAME

SUMS = ("sum", "total")
NOT_IN_A_LAMBDA = (ast.NamedExpr, ast.Yield, ast.YieldFrom, ast.Await)


def rewritten(tree: ast.Module) -> ast.Module:
    return ast.fix_missing_locations(ast.Module([_Rewriter().visit(each) for each in tree.body], type_ignores=[]))


class _Rewriter(ast.NodeTransformer):
    def visit_ClassDef(self, node: ast.ClassDef) -> ast.AST:
        """Rewrite only the methods, since a lambda cannot see the variables of a class's body."""
        node.body = [self.visit(each) if isinstance(each, ast.FunctionDef) else each for each in node.body]
        return node

    def visit_Subscript(self, node: ast.Subscript) -> ast.AST:
        self.generic_visit(node)
        could_be_token = isinstance(node.slice, ast.Name | ast.Attribute | ast.Subscript | ast.Call)
        if not (could_be_token and isinstance(node.ctx, ast.Load)):
            return node
        return _call(node, "item", node.value, node.slice)

    def visit_Call(self, node: ast.Call) -> ast.AST:
        self.generic_visit(node)
        match node:
            case ast.Call(ast.Name(name), [ast.GeneratorExp() | ast.ListComp() as terms, *start], []) if (
                name in SUMS and isinstance(terms.elt, ast.BinOp) and isinstance(terms.elt.op, ast.Mult)
            ):
                terms.elt = ast.copy_location(ast.Tuple([terms.elt.left, terms.elt.right], ast.Load()), terms.elt)
                return _call(node, "sum_of_products", node.func, terms, *start)
        return node

    def visit_IfExp(self, node: ast.IfExp) -> ast.AST:
        can_wait = _can_wait(node.body, node.orelse)
        has_calls = ast.Constant(_has_calls(node.body, node.orelse))
        self.generic_visit(node)
        return _call(node, "choose", node.test, _later(node.body), _later(node.orelse), has_calls) if can_wait else node

    def visit_BoolOp(self, node: ast.BoolOp) -> ast.AST:
        can_wait = _can_wait(*node.values[1:])
        has_calls = ast.Constant(_has_calls(*node.values[1:]))
        self.generic_visit(node)
        if not can_wait:
            return node
        *firsts, result = node.values
        for first in reversed(firsts):
            result = _call(node, "both" if isinstance(node.op, ast.And) else "either", first, _later(result), has_calls)
        return result

    def visit_UnaryOp(self, node: ast.UnaryOp) -> ast.AST:
        self.generic_visit(node)
        return _call(node, "negation", node.operand) if isinstance(node.op, ast.Not) else node

    def visit_Compare(self, node: ast.Compare) -> ast.AST:
        """Write `a < x < b` as `a < x and x < b`, where it does no harm to evaluate x twice."""
        middles = node.comparators[:-1]
        if not middles or not all(isinstance(each, ast.Name | ast.Constant) for each in middles):
            return self.generic_visit(node)
        pairs = zip([node.left, *middles], node.ops, node.comparators)
        links: list[ast.expr] = [ast.copy_location(ast.Compare(left, [op], [right]), node) for left, op, right in pairs]
        return self.visit_BoolOp(ast.copy_location(ast.BoolOp(ast.And(), links), node))


def _call(place: ast.expr, name: str, *arguments: ast.expr) -> ast.expr:
    function = ast.Attribute(ast.Name(NAME, ast.Load()), name, ast.Load())
    first_line = {"lineno": place.lineno, "end_lineno": place.lineno, "col_offset": 0, "end_col_offset": 0}
    vars(function).update(first_line)  # Python gives a method's call the line on which the method's name ends
    return ast.copy_location(ast.Call(function, list(arguments), []), place)


def _later(body: ast.expr) -> ast.expr:
    no_arguments = ast.arguments(posonlyargs=[], args=[], kwonlyargs=[], kw_defaults=[], defaults=[])
    return ast.copy_location(ast.Lambda(no_arguments, body), body)


def _can_wait(*expressions: ast.expr) -> bool:
    """Tell whether these would mean the same in a lambda."""
    nodes = [node for expression in expressions for node in ast.walk(expression)]
    uses_frame = any(isinstance(node, ast.Name) and node.id in ("super", "locals", "vars", "eval") for node in nodes)
    return not (uses_frame or any(isinstance(node, NOT_IN_A_LAMBDA) for node in nodes))


def _has_calls(*expressions: ast.expr) -> bool:
    return any(isinstance(node, ast.Call) for expression in expressions for node in ast.walk(expression))
