"""A function that may be meant for a code question, though it has another name or is not run."""

import re
from collections.abc import Iterator, Mapping

from autograder.answers import Answer, Function
from autograder.grading import markers
from autograder.grading.echo import ECHO
from autograder.grading.responses import Response, Sheet
from autograder.grading.uses import blocks_of

_HEADING = re.compile(
    r"\bdef (\w+) ?\(((?:[^()]|\([^()]{0,200}\)){0,500})\)"
    r"|^(\w+) ?= ?lambda ([^:\n]{0,200}):",
    re.MULTILINE,
)
_BRACKETS = re.compile(r"\[(?:[^\[\]]|\[(?:[^\[\]]|\[[^\[\]]*\])*\])*\]|\([^()]*\)")
_PARAMETER = re.compile(r"(?:^|,)\s*(\*?\w[^,]*)")


def stub_pattern(function: str) -> re.Pattern[str]:
    """A definition with nothing in it but comments."""
    gap, text = r"(?:\s|#.*+)*+", r'"""(?:[^"]|"(?!"")){0,2000}"""'
    empty = rf"{gap}(?:{text}{gap})?(?:\.\.\.|pass)[ \t]*(?:#.*)?(?:\n\s*[ \t]#.*)*"
    return re.compile(rf"^def {function}\([^)]{{0,500}}\):{empty}(?=\s*?\n\S|\s*\Z)", re.MULTILINE)


def renamed_functions(part: str, answers: Mapping[str, Answer], sheet: Sheet) -> dict[str, str]:
    """The cell of each that takes as many arguments, by its name, but for other parts' own."""
    answer = answers[part]
    assert isinstance(answer, Function)
    # Without the keys, only the notebook has the stub.
    stubs = (pair for code in (answer.stub, *sheet.code) for pair in _headings(code))
    if (count := next((len(own) for name, own in stubs if name == answer.name), None)) is None:
        return {}
    others = set()
    for name, other in answers.items():
        if name != part and isinstance(other, Function):
            response = sheet.responses.get(name, Response())
            given = [text.rpartition("=")[2].strip() for text in response.typed + response.computed]
            others |= {name, other.name, *given}
    stub, found = stub_pattern(answer.name), dict[str, str]()
    for cell in (*sheet.code, *sheet.quoted_code):
        code = stub.sub("", _without_setup(cell))
        for headings in map(list, map(_headings, blocks_of(code) if _has_one(code) else ())):
            if headings and headings[0][0] not in others:
                found |= {name: cell for name, own in headings if _takes(own, count)}
    return found


def _has_one(code: str) -> bool:
    return "def " in code or "lambda " in code


def _headings(code: str) -> Iterator[tuple[str, list[str]]]:
    for a, b, c, d in _HEADING.findall(code):
        yield a or c, _PARAMETER.findall(_BRACKETS.sub("", b or d))


def _takes(parameters: list[str], count: int) -> bool:
    needed = [text for text in parameters if "=" not in text and text[0] != "*"]
    takes_more = any(text[0] == "*" for text in parameters)
    return len(needed) <= count and (count <= len(parameters) or takes_more)


def _without_setup(cell: str) -> str:
    """Our own functions stand above the marker of their cell."""
    is_setup = "def show_answer(" in cell and not ECHO.search(cell)
    return cell.partition(markers.IN_CODE)[2] if is_setup else cell
