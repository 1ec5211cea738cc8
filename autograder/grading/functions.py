"""A code question in a form: the code that its field shows, and the cells that it replaces."""

import ast
import re
import textwrap
import warnings
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from autograder.answers import Answer, Function
from autograder.grading import markers
from autograder.grading.cells import Cell
from autograder.grading.echo import ECHO
from autograder.grading.lines import logical_lines
from autograder.grading.reading import defines
from autograder.grading.renamed import stub_pattern
from autograder.grading.responses import assignment, restored, without_answer
from autograder.grading.uses import blocks_of, names_set, plain, with_helpers

_OUR_COMMENT = re.compile(r"^# Leave the dots, .*\n?", re.MULTILINE)
_IMPORTS_ALL = re.compile(r"from \S+ import \*")
_DEFINITION = re.compile(r"^[ \t]*def ", re.MULTILINE)


class Understood(NamedTuple):
    code: str
    function: str
    """The name of the one to mark. It is empty if there is none, or the code does not tell."""
    is_body: bool = False


def understood(answer: Function, typed: str) -> Understood:
    """It may be the function, one under another name, or only its body."""
    code = textwrap.dedent(typed).strip()
    filled = stub_pattern(answer.name).sub("", code).strip()
    if not filled:
        return Understood(answer.stub, "")
    if defines(answer.name, code):
        return Understood(filled, answer.name)
    statements = tree.body if (tree := _parsed(filled)) else []
    returns = "return" in syntax_error(filled).partition(" in the line")[0]
    if returns or not (_DEFINITION.search(filled) or any(map(_function_in, statements))):
        return Understood(_with_heading(answer, filled), answer.name, is_body=True)
    (stub,) = ast.parse(answer.stub).body
    assert isinstance(stub, ast.FunctionDef)
    fitting = [
        found[0]
        for statement in statements
        if (found := _function_in(statement))
        and _takes(found[1], len(stub.args.args))
        and not _is_helper(found[0], [other for other in statements if other is not statement])
    ]
    if len(fitting) == 1:
        return Understood(filled, fitting[0])
    # A function that fails in this way goes to staff, here and in the notebook that is downloaded.
    unclear = 'raise NameError("It is not clear which function is the answer.")'
    return Understood(f"{filled}\n\n\n{_with_heading(answer, unclear)}", "")


def _with_heading(answer: Function, body: str) -> str:
    heading = answer.stub.removesuffix("    ...")
    whole = heading + textwrap.indent(body, "    ")
    # A body that was copied may have lost the indentation of its first line only.
    mended = f"{heading}    {body}"
    return mended if syntax_error(whole) and not syntax_error(mended) else whole


def _function_in(statement: ast.stmt) -> tuple[str, ast.arguments] | None:
    match statement:
        case ast.FunctionDef(name, arguments) | ast.Assign([ast.Name(name)], ast.Lambda(arguments)):
            return name, arguments
    return None


def _takes(arguments: ast.arguments, count: int) -> bool:
    most = len(arguments.posonlyargs) + len(arguments.args)
    return most - len(arguments.defaults) <= count and (count <= most or bool(arguments.vararg))


def _is_helper(name: str, others: Sequence[ast.stmt]) -> bool:
    nodes = [node for other in filter(_function_in, others) for node in ast.walk(other)]
    return any(isinstance(node, ast.Name) and node.id == name for node in nodes)


def _parsed(code: str) -> ast.Module | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(code)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


def syntax_error(code: str) -> str:
    """The first, or nothing. The code is not run."""
    try:
        with warnings.catch_warnings(action="ignore"):
            compile(code, "", "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT, dont_inherit=True)
    except SyntaxError as error:
        line = "".join(code.split("\n")[(error.lineno or 1) - 1 :][:1]).strip()
        return f"{re.sub(r' on line [0-9]+', '', error.msg)} in the line “{line[:200]}”"
    except (ValueError, RecursionError, MemoryError):
        return "it is nested too deeply, or has a character that Python refuses"
    return ""


class FunctionCells:
    """The code of one part. What other parts have in the same cells is neither shown nor lost."""

    def __init__(self, part: str, answers: Mapping[str, Answer], cells: Sequence[Cell]) -> None:
        functions = {name: a for name, a in answers.items() if isinstance(a, Function)}
        self._part, self._answer, self._count = part, functions[part], len(cells)
        restored_cells = enumerate(map(restored, cells))
        self._code = {n: cell.source for n, cell in restored_cells if cell.is_code}
        statements = [line.text for code in self._code.values() for line in logical_lines(code)]
        assigned = [(n, text) for names, text in map(assignment, statements) for n in names if text]
        self._values = [text for name, text in assigned if name == part]
        self._names = [self._answer.name, *filter(str.isidentifier, self._values)]
        self._others = [answer.name for name, answer in functions.items() if name != part]
        self._others += [
            t for n, t in assigned if n != part and n in functions and t.isidentifier()
        ]
        self._cells = {n: self._parted(code) for n, code in self._code.items() if self._is_in(code)}

    def _defines_it(self, code: str) -> bool:
        return any(defines(name, code) for name in self._names)

    def _is_in(self, code: str) -> bool:
        return self._part in _echoed(code) or self._defines_it(code)

    def _parted(self, code: str) -> tuple[str, str]:
        """What the field shows of a cell, and the rest."""
        own, rest = "", ""
        is_anothers = markers.IN_CODE in code and self._part not in _echoed(code)
        for block in blocks_of(without_answer(code, self._part)):
            is_own = self._defines_it(block) or not (
                is_anothers
                or ECHO.match(block)
                or assignment(block)[0]
                or any(defines(name, block) for name in self._others)
            )
            own, rest = own + block * is_own, rest + block * (not is_own)
        return _OUR_COMMENT.sub("", own).strip(), rest.strip()

    def shown(self) -> str:
        code = "\n\n\n".join([own for own, _ in self._cells.values() if own])
        if not stub_pattern(self._answer.name).sub("", code).strip() and not self._values:
            return self._answer.stub
        if self._values or self._defines_it(code):
            code = stub_pattern(self._answer.name).sub("", code).strip()
        if self._values and self._values[-1] != understood(self._answer, code).function:
            code += f"\n\n{self._part} = {self._values[-1]}"
        return code.strip() or self._answer.stub

    def helpers_beyond(self, code: Sequence[str]) -> list[str]:
        """What it uses from other cells, such as an import, and the `code` does not define."""
        known = {name for cell in code for name in names_set(cell)}
        others = [plain(cell) for n, cell in self._code.items() if n not in self._cells]
        blocks = [block.strip() for cell in others for block in blocks_of(cell)]
        blocks = [b for b in blocks if known.isdisjoint(names_set(b)) and not assignment(b)[0]]
        needed = with_helpers([self.shown()], blocks)
        return [block for block in blocks if block in needed or _IMPORTS_ALL.match(block)]

    def replaced_by(self, typed: str) -> dict[int, str]:
        """The new source of each cell that changes. No older code names the part any more."""
        part, answer = self._part, self._answer
        if names_its_function(part, typed):
            code = typed
        else:
            code, function, _ = understood(answer, without_answer(typed, part))
            code += f"\n\n\n{part} = {function or '...'}"
        edits = {n: without_answer(source, part) for n, source in self._code.items()}
        edits |= {n: rest for n, (_, rest) in self._cells.items()}
        first = min(self._cells, default=self._count)
        edits[first] = f"{code}\n{edits.get(first, '')}".strip()
        if not any(part in _echoed(source) for source in edits.values()):
            edits[first] += f'\nshow_answer("{part}", {part}, "function", ["{answer.name}"])'
        return {n: source for n, source in edits.items() if source != self._code.get(n)}


def names_its_function(part: str, typed: str) -> bool:
    """Whether it has a line such as `q1 = mine`."""
    assigned = [assignment(line.text) for line in logical_lines(typed)]
    return any(part in names and value for names, value in assigned)


def _echoed(code: str) -> set[str]:
    return {part for part, _, _ in ECHO.findall(code)}
