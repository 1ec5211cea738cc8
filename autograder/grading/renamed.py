"""A function that may be meant for a code question, though it has another name."""

import re
from collections.abc import Mapping
from itertools import takewhile

from autograder.answers import Answer, Function
from autograder.grading import markers
from autograder.grading.echo import ECHO, is_own_cell
from autograder.grading.responses import Sheet
from autograder.grading.uses import blocks_of, names_set, with_helpers, words_in

_HEADING = re.compile(
    r"^(?:def (\w+) ?\(([^)]{0,500})\)|(\w+) ?= ?lambda ([^:\n]{0,200}):)", re.MULTILINE
)
_BRACKETS = re.compile(r"\[(?:[^\[\]]|\[(?:[^\[\]]|\[[^\[\]]*\])*\])*\]")
_PARAMETER = re.compile(r"(?:^|,)\s*(\w+)")


def renamed_functions(part: str, answers: Mapping[str, Answer], sheet: Sheet) -> dict[str, str]:
    """The cell of each, by its name. It has the question's parameters, or as many and stands
    right below the question. Those that another part uses are left out.
    """
    answer = answers[part]
    assert isinstance(answer, Function)
    headings = [pair for cell in (answer.stub, *sheet.code) for pair in _headings(cell)]
    asked = next((parameters for name, parameters in headings if name == answer.name), None)
    if not asked:
        return {}
    own = next((n for n, cell in enumerate(sheet.code) if is_own_cell(cell, part)), len(sheet.code))
    below = list(takewhile(_is_added, sheet.code[own + 1 :]))
    found = {
        name: cell
        for cell in sheet.code
        for name, parameters in _headings(cell)
        if name != answer.name
        and (parameters[: len(asked)] == asked or (len(parameters) == len(asked) and cell in below))
    }
    used = _used_by_others(part, answers, sheet) if found else set()
    return {name: cell for name, cell in found.items() if name not in used}


def _headings(cell: str) -> list[tuple[str, list[str]]]:
    found = _HEADING.findall(cell) if "def " in cell or "lambda " in cell else ()
    return [(a or c, _PARAMETER.findall(_BRACKETS.sub("", b or d))) for a, b, c, d in found]


def _is_added(cell: str) -> bool:
    return not (markers.IN_CODE in cell or ECHO.search(cell) or cell.startswith("# given"))


def _used_by_others(part: str, answers: Mapping[str, Answer], sheet: Sheet) -> set[str]:
    others = {name: answer for name, answer in answers.items() if name != part}
    names = {*others, *[answer.name for answer in others.values() if isinstance(answer, Function)]}
    blocks = [block for cell in sheet.code for block in blocks_of(cell)]
    uses = [cell for cell in sheet.code if any(is_own_cell(cell, name) for name in others)]
    uses += [block for block in blocks if names & names_set(block)]
    return words_in(with_helpers(uses, blocks))
