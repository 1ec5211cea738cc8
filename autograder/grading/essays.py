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


class Essays(NamedTuple):
    texts: dict[str, str] = {}  # noqa: RUF012
    """Of each part whose place was found."""
    others: bool = False
    """Whether the student added cells elsewhere, which could hold one."""


def find_essays(cells: Sequence[Cell]) -> Essays:
    sources = [cell.source for cell in cells]
    whole = "\n".join(sources)
    if markers.WRITTEN.search(whole):
        found = _by_markers(sources)
    elif "*Write your answer to" in whole:
        found = _by_wording(sources)
    else:
        return Essays()
    pieces: dict[str, list[str]] = {}
    for name, text in found:
        pieces.setdefault(name, []).append(_OUR_LINES.sub("", ECHO.sub("", text)).strip())
    others = any(pieces.pop("", []))
    return Essays({name: "\n\n".join(filter(None, own)) for name, own in pieces.items()}, others)


def _by_markers(sources: Sequence[str]) -> Iterator[tuple[str, str]]:
    """Each text that a student may have added, with the written part whose place it is in."""
    name, our_lines = "", set[str]()

    def added(text: str) -> str:
        lines = text.split("\n")
        return "\n".join([line for line in lines if markers.checksum(line) not in our_lines])

    for source in sources:
        if written := markers.WRITTEN.search(source):
            above, below = source[: written.start()], source[written.end() :]
            yield name, added(above)
            name, our_lines = written[1], set(written[2].split())
            yield name, added(below)
        elif markers.TEXT in source:
            yield name, added(source.partition(markers.TEXT)[0])
            name = ""
        elif markers.GIVEN in source or _answers_another(source, name):
            name = ""
        elif name or not markers.VARIANT.search(source):
            yield name, added(source)


def _by_wording(sources: Sequence[str]) -> Iterator[tuple[str, str]]:
    """The same, for a notebook without markers."""
    name = ""
    for source, following in zip(sources, [*sources[1:], ""], strict=True):
        if invitation := _INVITATION.search(source):
            name = invitation[1]
            yield name, source[invitation.end() :]
        elif _is_ours(source, but=name) or _is_ours(following, but=name):
            name = ""
        else:
            yield name, source


def _is_ours(source: str, but: str) -> bool:
    """One of the handout's code cells, each of which comes after a text of ours."""
    return bool(_OUR_CODE.match(source)) or _answers_another(source, but)


def _answers_another(source: str, part: str) -> bool:
    return any(name != part for name, _, _ in ECHO.findall(source))
