"""What one statement could do to names, judged from its text."""

import ast
import re
import warnings
from typing import NamedTuple

_CLAUSE = re.compile(r"^(?:(?:else|try|finally|except[^:]*|case [^:]*) ?:\s*|el(?=if\b)|%time\s+)")
_READ_ONLY_FUNCTIONS = {
    *("show_answer", "print", "display", "repr", "str", "type", "isinstance", "format"),
    *("len", "sorted", "reversed", "list", "set", "tuple", "frozenset", "enumerate", "zip"),
    *("any", "all", "min", "max", "sum"),
}
_READ_ONLY_METHODS = {"join", "format", "index", "count", "copy", "issubset", "issuperset"}


class Effects(NamedTuple):
    bound: frozenset[str] = frozenset()
    """Assigned, deleted or changed through an index."""
    exposed: frozenset[str] = frozenset()
    """Handed to code that could change a list or a set in place."""
    dynamic: bool = False
    """Assigns to names that only a run would tell."""


def parse(statement: str) -> ast.Module | None:
    statement = _CLAUSE.sub("", statement)
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(statement + " pass" if statement.endswith(":") else statement)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


def effects(statement: str) -> Effects:
    """A statement that Python cannot parse has none."""
    if (tree := parse(statement)) is None:
        return Effects()
    bound, loaded, only_read, dynamic = set(), [], set[ast.AST](), False
    for node in ast.walk(tree):
        match node:
            case ast.Name(_, ast.Load()):
                loaded.append(node)
            case ast.Name(name) | ast.FunctionDef(name) | ast.ClassDef(name):
                bound.add(name)
            case ast.alias(name, alias):
                bound.add(alias or name)
            case ast.Subscript(ast.Name(name), _, ast.Store() | ast.Del()):
                bound.add(name)
            case (
                ast.Subscript(ast.Call(ast.Name("globals" | "locals" | "vars")), _, ast.Store())
                | ast.Attribute(ast.Call(ast.Name("globals" | "locals" | "vars")), "update")
                | ast.Call(ast.Name("exec"))
            ):
                dynamic = True
            case ast.Call(ast.Name(function), arguments) if function in _READ_ONLY_FUNCTIONS:
                only_read.update(arguments)
            case ast.Call(ast.Attribute(owner, method), arguments) if method in _READ_ONLY_METHODS:
                only_read.update([owner, *arguments])
            case ast.For(_, source) | ast.comprehension(_, source):
                only_read.add(source)
            case ast.Expr() | ast.Compare() | ast.BinOp() | ast.Subscript() | ast.FormattedValue():
                only_read.update(ast.iter_child_nodes(node))
                if isinstance(node, ast.Expr) and isinstance(node.value, ast.Tuple):
                    only_read.update(node.value.elts)
    exposed = frozenset(node.id for node in loaded if node not in only_read)
    return Effects(frozenset(bound), exposed, dynamic)
