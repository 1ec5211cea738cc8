"""Finding written answers: all that a student added between a part's text and the next."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from autograder.grading import markers
from autograder.grading.cells import Cell
from autograder.grading.echo import ECHO, PART

_INVITATION = re.compile(rf"\*Write your answer to ({PART}) in the cell below\.\*")
_OUR_LINES = re.compile(
    rf"^(?:Double-click here, and replace this line\.(?: Formulas go between dollar signs\.)?"
    rf"|# Answer with .*|{PART} = \.\.\.$)",
    re.MULTILINE,
)
_OUR_CODE = re.compile(r"# given\d+ holds|# Run this cell once")
_PROGRAM = re.compile(
    r"^(?:def \w+\(|(?:from \S+ )?import \w|assert |%[a-z]|print\()", re.MULTILINE
)
_WORDS = re.compile(r"(?:\b[A-Za-z]+,? ){4}[A-Za-z]|[^\x00-\x7f]")
_ASSIGNED = re.compile(rf"^({PART}) ?=", re.MULTILINE)
_CALLED = re.compile(r"\b(\w+)\(")
_PICTURE_OUTPUT = re.compile(rb'"image/')


class Essays(NamedTuple):
    texts: dict[str, str] = {}  # noqa: RUF012
    """Of each part whose place was found."""
    others: bool = False
    """Whether the student added cells elsewhere, which could hold one."""
    pictured: frozenset[str] = frozenset()
    """The parts that have a picture of which the text need not tell."""


class Added(NamedTuple):
    """Text that a student may have added."""

    cell: int
    part: str
    """The written part in whose place it is, if any."""
    text: str


def find_essays(cells: Sequence[Cell]) -> Essays:
    pieces: dict[str, list[str]] = {}
    pictured = set()
    for number, part, text in find_added(cells):
        pieces.setdefault(part, []).append(text)
        if _PICTURE_OUTPUT.search(cells[number].outputs):
            pictured.add(part)
    others = any(pieces.pop("", []))
    texts = {part: "\n\n".join(filter(None, own)) for part, own in pieces.items()}
    return Essays(texts, others, frozenset(pictured))


def find_added(cells: Sequence[Cell]) -> list[Added]:
    """Nothing, unless the notebook has a written part."""
    sources = [cell.source for cell in cells]
    whole = "\n".join(sources)
    if markers.WRITTEN.search(whole):
        found = _by_markers(sources)
    elif "*Write your answer to" in whole:
        found = _by_wording(sources)
    else:
        return []
    added = [
        Added(n, part, _OUR_LINES.sub("", ECHO.sub("", text)).strip()) for n, part, text in found
    ]
    unrelated = _unrelated_code(added, cells, whole)
    return [piece._replace(part="") if piece in unrelated else piece for piece in added]


def _unrelated_code(added: Sequence[Added], cells: Sequence[Cell], whole: str) -> set[Added]:
    """Students add code at the end of a notebook, which may be the place of a written part.

    It belongs to that part only if it goes with words or a picture, and serves no other part.
    """
    echoes = ECHO.findall(whole)
    functions = {name.strip("[]\"'") for _, shape, name in echoes if shape == "function"}
    unrelated, programs, answered = set(), [], set()
    for piece in added:
        is_code, source, outputs = cells[piece.cell]
        has_picture = piece.part and _PICTURE_OUTPUT.search(outputs)
        is_added_code = piece.part and is_code and not (has_picture or ECHO.search(source))
        if is_added_code and _serves_another(piece, functions):
            unrelated.add(piece)
        elif is_added_code and not _is_prose(piece.text):
            programs.append(piece)
        elif piece.text or has_picture:
            answered.add(piece.part)
    return unrelated.union(piece for piece in programs if piece.part not in answered)


def _is_prose(code: str) -> bool:
    """A new cell is a code cell, and some students write their proof into it as it is."""
    return bool(_WORDS.search(code)) and not _PROGRAM.search(code)


def _serves_another(code: Added, functions: set[str]) -> bool:
    """Whether it assigns to another part, or defines or calls the function of a code question."""
    uses_one = not functions.isdisjoint(_CALLED.findall(code.text))
    return uses_one or bool(set(_ASSIGNED.findall(code.text)) - {code.part})


def is_prompt(source: str) -> bool:
    """Whether the cell is one of our texts, though a student may have written in it."""
    return markers.IN_MARKDOWN in source or bool(_INVITATION.search(source))


def _by_markers(sources: Sequence[str]) -> Iterator[Added]:
    name, our_lines = "", set[str]()

    def added(text: str) -> str:
        lines = text.split("\n")
        return "\n".join([line for line in lines if markers.checksum(line) not in our_lines])

    for number, source in enumerate(sources):
        if written := markers.WRITTEN.search(source):
            above, below = source[: written.start()], source[written.end() :]
            yield Added(number, name, added(above))
            name, our_lines = written[1], set(written[2].split())
            yield Added(number, name, added(below))
        elif markers.TEXT in source:
            yield Added(number, name, added(source.partition(markers.TEXT)[0]))
            name = ""
        elif markers.GIVEN in source or _answers_another(source, name):
            name = ""
        elif name or not markers.VARIANT.search(source):
            yield Added(number, name, added(source))


def _by_wording(sources: Sequence[str]) -> Iterator[Added]:
    """The same, for a notebook without markers."""
    name = ""
    for number, (source, following) in enumerate(zip(sources, [*sources[1:], ""], strict=True)):
        if invitation := _INVITATION.search(source):
            name = invitation[1]
            yield Added(number, name, source[invitation.end() :])
        elif _is_ours(source, but=name) or _is_ours(following, but=name):
            name = ""
        else:
            yield Added(number, name, source)


def _is_ours(source: str, but: str) -> bool:
    """One of the handout's code cells, each of which comes after a text of ours."""
    return bool(_OUR_CODE.match(source)) or _answers_another(source, but)


def _answers_another(source: str, part: str) -> bool:
    return any(name != part for name, _, _ in ECHO.findall(source))
