"""Finding what a student answered, from the source of the cells alone. Nothing is run."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Literal

from msgspec import Struct

from autograder import variant_code
from autograder.grading.cells import Cell
from autograder.grading.effects import effects
from autograder.grading.lines import STRING, Line, logical_lines

_PART = r"q\d{1,4}[a-z]?"
_MENTION = re.compile(r"[qQ]\d")
_DYNAMIC = re.compile(r"exec|globals|locals|vars")
_PROSE_MENTION = re.compile(r"[qQ]\d+_?[a-zA-Z]?[*`\s]*=")
_VARIANT = re.compile(rf"Variant ({variant_code.PATTERN})\b")
_ECHO = re.compile(rf'^show_answer\("({_PART})", \1, "[\w /]+"\)(?: *#.*)?$', re.MULTILINE)
_TARGET = re.compile(rf"({_PART})\s*(?::[\w\[\], .|]+)?=(?!=)\s*")
_LOOSE_TARGET = re.compile(r"[-*>`\s]*(q\d{1,4}_?[a-z]?)[*`\s]*[=＝](?!=)\s*", re.IGNORECASE)
_NEAR_MISS = re.compile(
    rf'^[ \t]*({_PART})[ \t]*(?:==?|:|<-)(.*)|^show_answer\("({_PART})",(.*),', re.MULTILINE
)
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
    dynamic = responses.pop("", Response()).computed
    valid = [code for code, _ in Counter(codes).most_common() if variant_code.is_valid(code)]
    return Sheet(valid, dict(responses), dynamic)


def _may_answer(code: str) -> bool:
    return bool(_MENTION.search(code) or _DYNAMIC.search(code))


def _impersonal(source: str) -> str:
    """Without the line that echoes the answer and names the variant, cells recur across a class."""
    return _ECHO.sub("", source)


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
    unanswered, others = [], []
    for line in logical_lines(source):
        names, value = _assignment(line.text)
        if names and not value:
            unanswered += names
            findings += [(name, "stray", line.comment) for name in names if line.comment]
            continue
        if names and not line.nested:
            findings += [(name, "typed", value) for name in names]
        elif names:
            findings += [(name, "computed", line.text) for name in names]
        else:
            findings += _loosely_assigned(line) if not line.nested else ()
            others.append(line.text)
        findings += _changes(value if names else line.text, line.text)
    findings += [(name, "stray", text) for name in set(unanswered) for text in others[:20]]
    for miss in _NEAR_MISS.finditer(source):
        findings.append((miss[1] or miss[3], "stray", (miss[2] or miss[4] or "").strip()))
    return tuple(findings)


def _changes(code: str, statement: str) -> Iterator[tuple[str, Role, str]]:
    if not _may_answer(code):
        return
    bound, exposed, dynamic = effects(code)
    if dynamic:
        yield "", "computed", statement
    for name in dict.fromkeys(re.findall(rf"\b{_PART}\b", code)):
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
