"""A model's source as the views need it: its statements, its functions, and its text in coloured pieces."""

import ast
import enum
import io
import itertools
import keyword
import tokenize
from typing import NamedTuple


class Statement(NamedTuple):
    first_line: int
    last_line: int
    reads: tuple[str, ...]
    writes: tuple[str, ...]


class Function(NamedTuple):
    name: str
    first_line: int
    last_line: int
    docstring: str


class Syntax(enum.Enum):
    PLAIN = enum.auto()
    KEYWORD = enum.auto()
    CALL = enum.auto()
    LITERAL = enum.auto()
    COMMENT = enum.auto()


Piece = tuple[str, Syntax]


class Source:
    def __init__(self, text: str) -> None:
        tree = ast.parse(text)
        self.pieces = _highlighted(text)  # [line - 1]
        self.statements: dict[int, Statement] = {}  # by each of their lines
        self.functions: list[Function] = []
        for node in ast.walk(tree):  # from the outside in, so that a line belongs to its innermost statement
            if isinstance(node, ast.FunctionDef):
                last_line = node.end_lineno or node.lineno
                self.functions.append(Function(node.name, node.lineno, last_line, ast.get_docstring(node) or ""))
            if isinstance(node, ast.stmt):
                statement = _statement(node)
                self.statements |= dict.fromkeys(range(statement.first_line, statement.last_line + 1), statement)

    def function_at(self, line: int) -> Function:
        around = [function for function in self.functions if function.first_line <= line <= function.last_line]
        return around[-1] if around else Function("", line, line, "")

    def text_of(self, line: int) -> str:
        """Return the statement that starts on a line, as one line and without comments."""
        statement = self.statements[line]
        lines = self.pieces[statement.first_line - 1 : statement.last_line]
        code = " ".join("".join(text for text, syntax in pieces if syntax is not Syntax.COMMENT) for pieces in lines)
        return " ".join(code.split())


def _statement(node: ast.stmt) -> Statement:
    """Describe a statement. Of a loop or a branch, only the header counts."""
    expressions = [child for child in ast.iter_child_nodes(node) if isinstance(child, ast.expr)]
    names = [name for expression in expressions for name in ast.walk(expression) if isinstance(name, ast.Name)]
    names.sort(key=lambda name: (name.lineno, name.col_offset))
    loop_variables = {
        name.id
        for expression in expressions
        for loop in ast.walk(expression)
        if isinstance(loop, ast.comprehension)
        for name in ast.walk(loop.target)
        if isinstance(name, ast.Name)
    }
    reads = [name.id for name in names if isinstance(name.ctx, ast.Load)]
    targets = [*getattr(node, "targets", ()), getattr(node, "target", None), _appended_to(node)]
    writes = [name.id for target in targets if target for name in ast.walk(target) if isinstance(name, ast.Name)]
    if hasattr(node, "body"):
        last_line = max([node.lineno, *(expression.end_lineno or 0 for expression in expressions)])
    else:
        last_line = node.end_lineno or node.lineno
    return Statement(
        first_line=node.lineno,
        last_line=last_line,
        reads=tuple(name for name in dict.fromkeys(reads) if name not in loop_variables),
        writes=tuple(dict.fromkeys(writes)),
    )


def _appended_to(node: ast.stmt) -> ast.expr | None:
    match node:
        case ast.Expr(ast.Call(ast.Attribute(ast.Name() as name, "append" | "extend"))):
            return name
    return None


def _highlighted(text: str) -> list[list[Piece]]:
    lines = text.split("\n")
    kinds = [[Syntax.PLAIN] * len(line) for line in lines]
    tokens = list(tokenize.generate_tokens(io.StringIO(text).readline))
    for token, following in itertools.pairwise(tokens):
        syntax = _syntax_of(token, following)
        if syntax is Syntax.PLAIN:
            continue
        for row in range(token.start[0], token.end[0] + 1):
            start = token.start[1] if row == token.start[0] else 0
            stop = token.end[1] if row == token.end[0] else len(lines[row - 1])
            kinds[row - 1][start:stop] = [syntax] * (stop - start)
    return [_pieces(line, line_kinds) for line, line_kinds in zip(lines, kinds)]


def _syntax_of(token: tokenize.TokenInfo, following: tokenize.TokenInfo) -> Syntax:
    name = tokenize.tok_name[token.type]
    if name == "COMMENT" or token.string.startswith(('"""', "'''")):
        return Syntax.COMMENT
    if name == "NUMBER" or "STRING" in name:
        return Syntax.LITERAL
    if name == "NAME" and keyword.iskeyword(token.string):
        return Syntax.KEYWORD
    if name == "NAME" and following.string == "(":
        return Syntax.CALL
    return Syntax.PLAIN


def _pieces(line: str, kinds: list[Syntax]) -> list[Piece]:
    pieces = []
    for syntax, run in itertools.groupby(zip(line, kinds), key=lambda pair: pair[1]):
        pieces.append(("".join(char for char, _ in run).replace("\t", "    "), syntax))
    return pieces
