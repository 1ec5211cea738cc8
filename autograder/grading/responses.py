"""Finding what a student answered, from the source of the cells alone. Nothing is run."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from functools import lru_cache
from typing import Literal

from msgspec import Struct

from autograder import variant_code
from autograder.answers.base import LONGEST_ANSWER
from autograder.grading import markers
from autograder.grading.cells import Cell
from autograder.grading.echo import ECHO, MENTION, PART, saved_values
from autograder.grading.effects import effects, parse
from autograder.grading.essays import Essays, find_essays, is_prompt
from autograder.grading.lines import STRING, Line, logical_lines
from autograder.grading.strays import find_strays

_DYNAMIC = re.compile(r"exec|globals|locals|vars")
_PROSE_MENTION = re.compile(r"[qQ]\d+_?[a-zA-Z]?[*`\s]*=")
_VARIANT = re.compile(rf"Variant ({variant_code.PATTERN})\b")
# A code after either label. Searching for its dash, and then looking back, is twice as fast.
_LABELLED_CODE = re.compile(
    rf"-\w{{4}}\b(?<=({variant_code.PATTERN}))(?:(?<=autograder:.{{9}})|(?<=Variant .{{9}}))"
)
_TARGET = re.compile(rf"({PART})\s*(?::[\w\[\], .|]+)?=(?!=)\s*")
_LOOSE_TARGET = re.compile(r"[-*>`\s]*(q\d{1,4}_?[a-z]?)[*`\s]*[=＝](?!=)\s*", re.IGNORECASE)
_DATA = re.compile(r"\A# given\d+ holds")
_FENCE = re.compile(r"^```\w*$", re.MULTILINE)
_NO_ANSWER = {"", "..", "None", "Ellipsis", '""', "''", '"..."', "'...'", "?"}
# Neither a label, as in `p = 0.7`, nor the T of `[1, 2]^T` uses a variable.
_VARIABLE = re.compile(
    rf"{STRING}|[\])] ?\^ ?T\b|(?<![\w.])(?!True\b|False\b)([^\W\d]\w*)\b(?!\s*(?:[.(]|=(?!=)))"
)
_CONTINUATION = re.compile(r"\n[ \t]*+(?!\*\*\()[-+*/×·→←]")
_MUTABLE = re.compile(r"[\[{]|set\(|list\(|dict\(|.*\.(?:array|diag)\(")

_STATE = r"""\w+ ?= ?["']?\w+["']?"""
_STATES = re.compile(rf"{_STATE}(?:, ?{_STATE})*,?")
_OTHER_CODE = re.compile(r"[%!]|```|(?:print|display|import|from \S+ import|assert)\b")

Role = Literal["typed", "written", "continued", "stray", "computed", "exposed"]
Finding = tuple[str, Role, str | tuple[str, ...]]


class Response(Struct, gc=False):
    """All that a notebook says about one part."""

    typed: list[str] = []
    """What follows `name =` in code."""
    written: list[str] = []
    """The same in a Markdown or raw cell, or after a name such as `Q1_a`."""
    continued: list[tuple[str, ...]] = []
    """A typed or written text, and the lines after it that may be more of it."""
    stray: list[str] = []
    """Text nearby that may have been meant as the answer."""
    computed: list[str] = []
    """Statements that have to run before the value is known."""
    exposed: list[str] = []
    """Statements that could change the value, if it is a list or a set."""
    is_from_form: bool = False
    """If so, nothing else in the notebook answers the part."""


class Sheet(Struct, gc=False):
    """What a notebook holds."""

    responses: dict[str, Response]
    dynamic: list[str]
    """Statements such as `exec(...)`, which could give any part a value."""
    code: list[str]
    """The code cells."""
    saved: dict[str, list[str]]
    """What saved outputs show for each part."""
    essays: Essays
    quoted_code: list[str]
    """The student's text cells that have a function in them."""


def variant_codes(cells: Sequence[Cell]) -> list[str]:
    """The most frequent first."""
    codes = Counter(_LABELLED_CODE.findall("\n".join([cell.source for cell in cells])))
    return [code for code, _ in codes.most_common() if variant_code.is_valid(code)]


def find_responses(cells: Sequence[Cell]) -> Sheet:
    responses: defaultdict[str, Response] = defaultdict(Response)
    saved: dict[str, list[str]] = {}
    cells = [restored(cell) for cell in cells]
    for cell in cells:
        is_code, source, _ = cell
        if is_code and _may_answer(source):
            for name, text in saved_values(cell):
                saved.setdefault(name, []).append(text)
            findings: Sequence[Finding] = _in_code(_impersonal(source))
        elif not is_code and _PROSE_MENTION.search(source):
            findings = tuple(_in_prose(source))
        else:
            continue
        for name, role, found in findings:
            getattr(responses[name], role).append(found)
    _settle_computed(responses, cells)
    answered = {name for name, response in responses.items() if response.typed or response.computed}
    for name, text in find_strays(cells, answered):
        responses[name].stray.append(text)
    dynamic = responses.pop("", Response()).computed
    code = [cell.source for cell in cells if cell.is_code]
    return Sheet(dict(responses), dynamic, code, saved, find_essays(cells), _quoted_code(cells))


def _quoted_code(cells: Sequence[Cell]) -> list[str]:
    texts = [source for is_code, source, _ in cells if not is_code and "def " in source]
    if texts and not any(markers.IN_MARKDOWN in cell.source for cell in cells):
        texts = [text for text in texts if not text.startswith(("## Question", "**("))]
    return [text for text in texts if not is_prompt(text)]


def restored(cell: Cell) -> Cell:
    """One of our code cells is code still, after a stray key has turned it to Markdown or raw."""
    if cell.is_code:
        return cell
    source = cell.source
    shows_answer = "show_answer(" in source and (ECHO.search(source) or source.startswith("# "))
    if shows_answer or markers.IN_CODE in source or _DATA.search(source):
        return Cell(True, _FENCE.sub("", source))
    return cell


def _may_answer(code: str) -> bool:
    return bool(MENTION.search(code) or _DYNAMIC.search(code))


def _impersonal(source: str) -> str:
    """Without the line that echoes the answer and names the variant, cells recur across a class."""
    return _VARIANT.sub("", markers.VARIANT.sub("", ECHO.sub("", source)))


def _settle_computed(responses: dict[str, Response], cells: Sequence[Cell]) -> None:
    """`[x, "C"]` is typed if x stands for the node X, and computed if code gives x a value."""
    bound: set[str] | None = None
    for name, response in responses.items():
        for text in list(response.typed):
            if variables := [word for word in _VARIABLE.findall(text[:LONGEST_ANSWER]) if word]:
                bound = _bound_names(cells) if bound is None else bound
                if not bound.isdisjoint(variables) and (text[0] in "%!" or parse(text)):
                    response.typed.remove(text)
                    response.computed.append(f"{name} = {text}")
        if response.exposed and any(map(_MUTABLE.match, response.typed)):
            response.computed += response.exposed


def _bound_names(cells: Sequence[Cell]) -> set[str]:
    return {name for cell in cells if cell.is_code for name in _bound_in(_impersonal(cell.source))}


@lru_cache(maxsize=512)
def _bound_in(source: str) -> frozenset[str]:
    names: set[str] = set()
    lists_states = False
    for line in logical_lines(source):
        targets, value = assignment(line.text)
        # In `q5 = A=0; B=1`, B stays the name of a node.
        lists_states = (lists_states or bool(targets)) and bool(_STATES.fullmatch(value))
        if lists_states:
            names.update(targets)
            continue
        constants = {"pi"} if line.text.startswith(("from math ", "from numpy ")) else set()
        names.update({*(targets or effects(line.text).bound)} - constants)
    return frozenset(names)


def assignment(statement: str) -> tuple[list[str], str]:
    """The parts that the statement assigns to, and the text of their value."""
    names, position = [], 0
    while target := _TARGET.match(statement, position):
        names.append(target[1])
        position = target.end()
    return names, _without_dots(statement[position:])


def without_answer(source: str, part: str, continued: Collection[str] = ()) -> str:
    """The cell without what gives the part a value, or the lines on which that is `continued`."""
    pieces, position, is_answer = [], 0, False
    for line in logical_lines(source) if MENTION.search(source) else ():
        names, value = assignment(line.text)
        roles = {role for name, role, _ in _in_code(line.text) if name == part}
        goes_on = is_answer and line.text in continued
        is_answer = goes_on or part in names or bool(roles & {"written", "computed"})
        if not is_answer:
            continue
        others = [name for name in names if name != part]
        before = source[position : line.start]
        is_alone = not line.nested and source[line.end : line.end + 1] != ";"
        if others:
            pieces += [before, " = ".join([*others, value or "..."])]
            position = line.end
        elif is_alone and source[line.start - 1 : line.start] in ("", "\n"):
            pieces.append(before)
            position = line.end + 1
        else:
            pieces += [before, "if True:" if line.text.endswith(":") else "pass"]
            position = line.end
    return "".join([*pieces, source[position:]])


def _without_dots(text: str) -> str:
    text = text.strip()
    for dots in ("...", "…"):
        text = text.removeprefix(dots).strip()
        if not text.endswith(f", {dots}"):  # There they say that the list goes on.
            text = text.removesuffix(dots).strip()
    return "" if text in _NO_ANSWER else text


@lru_cache(maxsize=2048)
def _in_code(source: str) -> tuple[Finding, ...]:
    findings: list[Finding] = []
    lines = list(logical_lines(source))
    for number, line in enumerate(lines):
        names, value = assignment(line.text)
        below = _below(lines, number) if line is not lines[-1] and MENTION.match(line.text) else ()
        if names and line.text.endswith("=") and not value and below and "=" not in below[0]:
            value, below = below[0], below[1:]
        if names and not value:
            findings += [(name, "stray", line.comment) for name in names]
            continue
        if names and not line.nested:
            findings += [(name, "typed", value) for name in names]
            findings += [(name, "continued", (value, *below)) for name in names if below]
            # Python ends the statement at the line break, but the student may not have meant to.
            if _CONTINUATION.match(source, line.end) and line.text.endswith(value):
                longer = "\n".join(
                    [value, *[after.text for after in lines[number + 1 : number + 2]]]
                )
                findings += [(name, "typed", longer) for name in names]
        elif names:
            findings += [(name, "computed", line.text) for name in names]
        elif not line.nested:
            findings += _loosely_assigned(line, below)
        findings += _changes(value if names else line.text, line.text)
    return tuple(findings)


def _below(lines: Sequence[Line], number: int) -> tuple[str, ...]:
    """The statements after an answer's own, up to one that is surely no part of it."""
    texts: list[str] = []
    length = 0
    for position in range(number + 1, len(lines)):
        text = lines[position].text
        is_code = lines[position].nested or MENTION.search(text) or _OTHER_CODE.match(text)
        if is_code or length > LONGEST_ANSWER:
            break
        texts.append(text)
        length += len(text)
    return tuple(texts)


def _changes(code: str, statement: str) -> Iterator[Finding]:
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


def _in_prose(source: str) -> Iterator[Finding]:
    lines = list(logical_lines(source))
    for number, line in enumerate(lines):
        if _LOOSE_TARGET.match(line.text):
            yield from _loosely_assigned(line, _below(lines, number))


def _loosely_assigned(line: Line, below: tuple[str, ...]) -> Iterator[Finding]:
    target = _LOOSE_TARGET.match(line.text)
    if target and (value := _without_dots(line.text[target.end() :].strip("`* "))):
        name = target[1].lower().replace("_", "")
        yield name, "written", value
        if below:
            yield name, "continued", (value, *below)
