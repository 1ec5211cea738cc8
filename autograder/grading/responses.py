"""Finding what a student answered, from the source of the cells alone. Nothing is run."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import Literal

from msgspec import Struct

from autograder import variant_code
from autograder.grading.cells import Cell
from autograder.grading.effects import effects
from autograder.grading.lines import STRING, Line, logical_lines
from autograder.grading.strays import ECHO, PART, find_strays

_MENTION = re.compile(r"[qQ]\d")
_DYNAMIC = re.compile(r"exec|globals|locals|vars")
_PROSE_MENTION = re.compile(r"[qQ]\d+_?[a-zA-Z]?[*`\s]*=")
_VARIANT = re.compile(rf"Variant ({variant_code.PATTERN})\b")
_TARGET = re.compile(rf"({PART})\s*(?::[\w\[\], .|]+)?=(?!=)\s*")
_LOOSE_TARGET = re.compile(r"[-*>`\s]*(q\d{1,4}_?[a-z]?)[*`\s]*[=＝](?!=)\s*", re.IGNORECASE)
_DOTS = re.compile(r"^(?:\.\.\.|…)\s*|\s*(?:\.\.\.|…)$")
_NO_ANSWER = {"", "..", "None", "Ellipsis", '""', "''", '"..."', "'...'", "?"}
_VARIABLE = re.compile(rf"{STRING}|(?<![\w.])(?!True\b|False\b)([^\W\d]\w*)\b(?!\s*[.(])")
_MUTABLE = re.compile(r"[\[{]|set\(|list\(|\w+\.array\(")

Role = Literal["typed", "written", "stray", "computed", "exposed"]


class Response(Struct, gc=False):
    """All that a notebook says about one part."""

    typed: list[str] = []
    """What follows `name =` in code."""
    written: list[str] = []
    """The same in a Markdown or raw cell, or after a name such as `Q1_a`."""
    stray: list[str] = []
    """Text nearby that may have been meant as the answer."""
    computed: list[str] = []
    """Statements that have to run before the value is known."""
    exposed: list[str] = []
    """Statements that could change the value, if it is a list or a set."""


class Sheet(Struct, gc=False):
    """What a notebook holds."""

    variants: list[str]
    """Its variant codes, the most frequent first."""
    responses: dict[str, Response]
    dynamic: list[str]
    """Statements such as `exec(...)`, which could give any part a value."""


def find_responses(cells: Sequence[Cell]) -> Sheet:
    codes: list[str] = []
    responses: defaultdict[str, Response] = defaultdict(Response)
    for is_code, source in cells:
        codes += _VARIANT.findall(source)
        if is_code and _may_answer(source):
            findings = _in_code(_impersonal(source))
        elif not is_code and _PROSE_MENTION.search(source):
            findings = tuple(_in_prose(source))
        else:
            continue
        for name, role, text in findings:
            getattr(responses[name], role).append(text)
    _settle_computed(responses, cells)
    answered = {name for name, response in responses.items() if response.typed}
    for name, text in find_strays(cells, answered):
        responses[name].stray.append(text)
    dynamic = responses.pop("", Response()).computed
    valid = [code for code, _ in Counter(codes).most_common() if variant_code.is_valid(code)]
    return Sheet(valid, dict(responses), dynamic)


def _may_answer(code: str) -> bool:
    return bool(_MENTION.search(code) or _DYNAMIC.search(code))


def _impersonal(source: str) -> str:
    """Without the line that echoes the answer and names the variant, cells recur across a class."""
    return ECHO.sub("", source)


def _settle_computed(responses: dict[str, Response], cells: Sequence[Cell]) -> None:
    """`[x, "C"]` is typed if x stands for the node X, and computed if code gives x a value."""
    bound: set[str] | None = None
    for name, response in responses.items():
        for text in response.typed:
            if variables := [word for word in _VARIABLE.findall(text) if word]:
                bound = _bound_names(cells) if bound is None else bound
                if not bound.isdisjoint(variables):
                    response.computed.append(f"{name} = {text}")
            if _MUTABLE.match(text):
                response.computed += response.exposed


def _bound_names(cells: Sequence[Cell]) -> set[str]:
    return {name for cell in cells if cell.is_code for name in _bound_in(_impersonal(cell.source))}


@lru_cache(maxsize=512)
def _bound_in(source: str) -> frozenset[str]:
    names: set[str] = set()
    for line in logical_lines(source):
        targets, _ = _assignment(line.text)
        names.update(targets or effects(line.text).bound)
    return frozenset(names)


def _assignment(statement: str) -> tuple[list[str], str]:
    """The parts that the statement assigns to, and the text of their value."""
    names, position = [], 0
    while target := _TARGET.match(statement, position):
        names.append(target[1])
        position = target.end()
    return names, _without_dots(statement[position:])


def _without_dots(text: str) -> str:
    text = _DOTS.sub("", text.strip())
    return "" if text in _NO_ANSWER else text


@lru_cache(maxsize=512)
def _in_code(source: str) -> tuple[tuple[str, Role, str], ...]:
    findings: list[tuple[str, Role, str]] = []
    for line, following in pairwise([*logical_lines(source), Line("", "", False)]):
        names, value = _assignment(line.text)
        if names and not value:
            findings += [(name, "stray", line.comment) for name in names]
            continue
        if names and not line.nested:
            findings += [(name, "typed", value) for name in names]
            # Python ends the statement at the line break, but the student may not have meant to.
            if following.text.startswith(tuple("+-*/×·→←")):
                findings += [(name, "typed", f"{value} {following.text}") for name in names]
        elif names:
            findings += [(name, "computed", line.text) for name in names]
        elif not line.nested:
            findings += _loosely_assigned(line)
        findings += _changes(value if names else line.text, line.text)
    return tuple(findings)


def _changes(code: str, statement: str) -> Iterator[tuple[str, Role, str]]:
    if not _may_answer(code):
        return
    bound, exposed, dynamic = effects(code)
    if dynamic:
        yield "", "computed", statement
    for name in dict.fromkeys(re.findall(rf"\b{PART}\b", code)):
        if dynamic or name in bound:
            yield name, "computed", statement
        elif name in exposed:
            yield name, "exposed", statement


def _in_prose(source: str) -> Iterator[tuple[str, Role, str]]:
    for line in logical_lines(source):
        yield from _loosely_assigned(line)


def _loosely_assigned(line: Line) -> Iterator[tuple[str, Role, str]]:
    target = _LOOSE_TARGET.match(line.text)
    if target and (value := _without_dots(line.text[target.end() :].strip("`* "))):
        yield target[1].lower().replace("_", ""), "written", value
