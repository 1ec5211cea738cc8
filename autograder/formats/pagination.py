"""Which questions share a page of an exam.

That follows from the room that is frozen with each slot, and never from a variant, so all copies
turn their pages at the same places. Heights are estimates, in points, for templates/exam.tex; a
question that is taller takes from the room for working.
"""

import re
from collections.abc import Iterable, Sequence
from math import ceil
from statistics import median
from typing import NamedTuple

from autograder.answers import Choice, Matrix
from autograder.document import (
    Block,
    Document,
    Emphasis,
    Equation,
    Formula,
    Heading,
    Items,
    Listing,
    Paragraph,
    Row,
    Table,
    Text,
)
from autograder.document.figure import Figure
from autograder.formats.latex import figure_unit
from autograder.question import Part, Question
from autograder.slots import Room

_PAGE_HEIGHT = {"a4": 705, "letter": 655}
_WIDTH, _BESIDE_A_BOX = 472, 320
_LINE, _CHARACTER, _GAP = 13.6, 5.0, 5
_HEADING = 25
_RESERVE = 30
"""For a question that is taller than every trial draw."""
_WORKING = {
    "yes/no": 15,
    "choice": 15,
    "count": 35,
    "node set": 40,
    "path": 40,
    "order": 40,
    "cycle": 40,
    "function": 0,
    "written": 0,
}
_LONG_BOXES = {"function": 290, "written": 230}
_USUAL_WORKING, _LEAST_WORKING, _MOST_WORKING = 65, 70, 300
_MARKUP = re.compile(r"\\(?:text|math\w+|left|right|[,;!])|(?<=\\[a-zA-Z])[a-zA-Z]+|[\\{}_^ ]")


class Spread(NamedTuple):
    """Questions that begin on a new page."""

    questions: list[Question]
    pages: int
    """More than one only for a question that leaves no room for working on its own."""

    def spare(self, paper: str) -> int:
        """What is left of the page for each box that holds a proof or code."""
        boxes = sum(part.answer.shape in _LONG_BOXES for q in self.questions for part in q.parts)
        rooms = [_room(question, paper) for question in self.questions]
        left = _PAGE_HEIGHT[paper] - sum(room.question + room.working for room in rooms)
        return max(left - _RESERVE, 0) // max(boxes, 1)


def room_for(draws: Iterable[Question]) -> Room:
    """Enough for any of these draws of one slot."""
    heights, workings = zip(*[(_height(q), _working(q)) for q in draws], strict=True)
    # Most copies have a shorter question than the tallest, and can work in what that leaves.
    tallest, working = max(heights), max(workings)
    return Room(ceil(tallest), max(working // 2, working - round(tallest - median(heights))))


def spreads(questions: Sequence[Question], paper: str) -> list[Spread]:
    page, planned, left = _PAGE_HEIGHT[paper], list[Spread](), 0
    for question in questions:
        room = _room(question, paper)
        if room.question + room.working <= left:
            planned[-1].questions.append(question)
        else:
            least = max(_LEAST_WORKING, room.working // 2) if room.working else 0
            planned.append(Spread([question], ceil((room.question + least) / page)))
            left = page
        left -= room.question + room.working
    return planned


def _room(question: Question, paper: str) -> Room:
    """A record from before rooms were kept gets a page for each question."""
    return question.slot.room or Room(_PAGE_HEIGHT[paper] - _LEAST_WORKING, _LEAST_WORKING)


def _working(question: Question) -> int:
    wanted = sum(_WORKING.get(part.answer.shape, _USUAL_WORKING) for part in question.parts)
    return wanted and min(max(wanted, _LEAST_WORKING), _MOST_WORKING)


def _height(question: Question) -> float:
    return _HEADING + _document(question.prompt, _WIDTH) + sum(map(_part, question.parts))


def _part(part: Part) -> float:
    answer = part.answer
    if not (answer.wide or isinstance(answer, Choice)):
        return max(_document(part.prompt, _BESIDE_A_BOX), 22 if answer.shape == "yes/no" else 30)
    if isinstance(answer, Matrix):
        rows = (
            len(answer.key) // answer.columns if answer.columns > 1 else ceil(len(answer.key) / 5)
        )
        box = 28 * rows
    else:
        box = {**_LONG_BOXES, "choice": 20, "assignment": 34}.get(answer.shape, 48)
    return _document(part.prompt, _WIDTH - 22) + box


def _document(document: Document, width: float) -> float:
    height = beside = 0.0
    for block in document:
        if isinstance(block, Figure) and block.small:
            aside, tall = _size(block)
            width, beside = width - aside, height + tall
        else:
            height += _block(block, max(width, 100)) + _GAP
    return max(height, beside)


def _block(block: Block, width: float) -> float:
    match block:
        case Paragraph(content) | Heading(content):
            return _LINE * ceil(_width(content) / width)
        case Equation(tex):
            return _LINE * (1 + min(tex.count("\\\\"), 4) + ("frac" in tex))
        case Listing(code):
            return 11 * len(code.splitlines())
        case Items(items):
            return sum(2 + _LINE * ceil(_width(item) / (width - 15)) for item in items)
        case Figure() | Table():
            return _block(Row([block]), width)
        case Row(items):
            rows, left = list[float](), 0.0
            for wide, tall in map(_size, items):
                if wide > left:
                    rows, left = [*rows, 0], width
                rows[-1], left = max(rows[-1], tall + 8), left - wide
            return sum(rows)


def _size(exhibit: Figure | Table) -> tuple[float, float]:
    if isinstance(exhibit, Figure):
        unit = figure_unit(exhibit)
        return exhibit.width * unit + 10, exhibit.height * unit + 15 * bool(exhibit.caption)
    columns = zip(exhibit.header, *exhibit.rows, strict=False)
    height = 12 * len(exhibit.rows) + 24 + 15 * bool(exhibit.caption)
    return sum(12 + max(map(_width, cells)) for cells in columns) + 10, height


def _width(text: Text) -> float:
    width = 0.0
    for inline in text:
        if isinstance(inline, Emphasis):
            width += _width(inline.content)
        elif isinstance(inline, Formula):
            width += 1.2 * _CHARACTER * len(_MARKUP.sub("", inline.tex))
        else:
            width += _CHARACTER * len(inline if isinstance(inline, str) else inline.text)
    return width
