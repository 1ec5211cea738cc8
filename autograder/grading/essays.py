"""Finding written answers: all that a student added between a part's text and the next."""

import re
from collections.abc import Sequence
from typing import NamedTuple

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
    if not any("*Write your answer to" in source for source in sources):
        return Essays()
    pieces: dict[str, list[str]] = {}
    name, others = "", False
    for source, following in zip(sources, [*sources[1:], ""], strict=True):
        if invitation := _INVITATION.search(source):
            name, source = invitation[1], source[invitation.end() :]
        elif _is_ours(source, but=name) or _is_ours(following, but=name):
            name, source = "", ""
        if added := _OUR_LINES.sub("", ECHO.sub("", source)).strip():
            others |= not name
        pieces.setdefault(name, []).append(added)
    return Essays(
        {name: "\n\n".join(filter(None, own)) for name, own in pieces.items() if name}, others
    )


def _is_ours(source: str, but: str) -> bool:
    """One of the handout's code cells, each of which comes after a text of ours."""
    return bool(_OUR_CODE.match(source)) or any(n != but for n, _, _ in ECHO.findall(source))
