"""Finding written answers: all that a student added between a part's text and the next."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from autograder.grading import markers
from autograder.grading.cells import Cell
from autograder.grading.echo import ECHO, PART, is_own_cell

_INVITATION = re.compile(rf"\*Write your answer to ({PART}) in the cell below\.\*")
_OUR_LINES = re.compile(
    rf"^(?:Double-click here, and replace this line\.(?: Formulas go between dollar signs\.)?"
    rf"|# Answer with .*|{PART} = \.\.\.$)|  {markers.GIVEN}$",
    re.MULTILINE,
)
_OUR_CODE = re.compile(r"# given\d+ holds|# Run this cell once")
_PROGRAM = re.compile(
    r"^(?:def \w+\(|(?:from \S+ )?import \w|assert |%[a-z]|print\()", re.MULTILINE
)
_WORDS = re.compile(r"(?:\b[A-Za-z]+,? ){4}[A-Za-z]|[^\x00-\x7f]")
_ASSIGNED = re.compile(rf"^({PART}) ?=", re.MULTILINE)
_CALLED = re.compile(r"\b(\w+)\(")
_OUR_HEAD = re.compile(rf"{markers.IN_MARKDOWN}[\w\s-]*?-->|^\*\*Due .*", re.MULTILINE)
_REMARK = re.compile(r'''^(?:#.*|"""(?s:.*?)""")''', re.MULTILINE)
_NO_PROOF = re.compile(rf"(?:{PART} ?=[^#\n]*+|[\d\s.+*/()-])*+")
_PICTURE_OUTPUT = re.compile(rb'"image/')


class Essays(NamedTuple):
    texts: dict[str, str] = {}  # noqa: RUF012
    """Of each part whose place was found."""
    others: frozenset[str] = frozenset()
    """The places of all that could answer any written part. One that is no part's has no name."""
    pictured: frozenset[str] = frozenset()
    """The parts that have a picture of which the text need not tell."""


class Added(NamedTuple):
    """Text that a student may have added."""

    cell: int
    part: str
    """The written part in whose place it is, if any."""
    text: str
    is_below: bool = False
    """Whether it follows that part's answer cell, as all does that is appended to a notebook."""

    def may_answer(self, other: str) -> bool:
        """Whether it could be meant for a written part in whose place it is not."""
        return self.part != other and (self.is_below or not self.part)


def find_essays(cells: Sequence[Cell]) -> Essays:
    pieces: dict[str, list[str]] = {}
    pictured, others = set(), set()
    for number, part, text, is_below in find_added(cells):
        pieces.setdefault(part, []).append(text)
        if _PICTURE_OUTPUT.search(cells[number].outputs):
            pictured.add(part)
        if text and (is_below or not part):
            others.add(part)
    texts = {part: "\n\n".join(filter(None, own)) for part, own in pieces.items() if part}
    return Essays(texts, frozenset(others), frozenset(pictured))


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
    added, passed = [], ""
    for n, part, text, _ in found:
        text = text and _OUR_LINES.sub("", ECHO.sub("", text)).strip()
        if part or (text and not (cells[n].is_code and _NO_PROOF.fullmatch(text))):
            added.append(Added(n, part, text, is_below=bool(part) and part == passed))
        if part and is_own_cell(sources[n], part):
            passed = part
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
        elif text := markers.TEXT.search(source):
            above, below = added(source[: text.start()]), source[text.end() :]
            our_lines = set(text[1].split())
            yield Added(number, name, above and added(_OUR_HEAD.sub("", above)))
            name = ""
            if our_lines:
                yield Added(number, name, _OUR_HEAD.sub("", added(below)))
        elif _answers_another(source, name):
            if our_lines and not name:
                yield Added(number, name, added("\n".join(_REMARK.findall(source))))
            name = ""
        elif markers.GIVEN in source or (not name and markers.VARIANT.search(source)):
            if our_lines and not name:
                yield Added(number, name, added(source))
            name = ""
        else:
            yield Added(number, name, added(source) if name else source)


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
