"""Simulated students who sit an exam on the copies that were printed. It needs the extra `scan`."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from numpy.random import Generator

from autograder.answers import Answer, Count, Matrix
from autograder.answers.boxes import contents_for
from autograder.answers.numbers import Numeric
from autograder.exact import trimmed
from autograder.paper import Box, Layout, PageCode
from autograder.question import Variant
from autograder.scanning.files import page_count
from autograder.scanning.handwriting import PLAIN_HAND, Hand
from autograder.scanning.pages import locate
from autograder.scanning.picture import Picture
from autograder.scanning.simulated import Entry, Stroke, filled_in, id_entries, printed
from autograder.workflow.course.folder import Assignment
from autograder.workflow.course.layouts import load_layout
from autograder.workflow.course.names import PartId


class Copy(NamedTuple):
    code: PageCode
    layout: Layout
    pages: list[Picture]

    def filled_in(
        self, entries: Mapping[Box, Entry], rng: Generator, hand: Hand = PLAIN_HAND
    ) -> list[Picture]:
        return filled_in(self.pages, self.layout, entries, rng, hand)


def copies_in(assignment: Assignment, pdf: Path, first: int = 1) -> Iterator[Copy]:
    """Those in a file that `generate` wrote, from its page `first` on."""
    last = page_count(pdf)
    while first <= last:
        [cover] = printed(pdf, [first])
        located = locate(cover)
        layout = located and load_layout(assignment, located.code.variant, located.code.layout)
        if not (located and layout):
            raise ValueError(f"Page {first} of {pdf} has no code of {assignment.name}.")
        rest = printed(pdf, range(first + 1, first + layout.pages))
        yield Copy(located.code, layout, [cover, *rest])
        first += layout.pages


def cover_entries(layout: Layout, student: str, name: str) -> dict[Box, Entry]:
    """There are none on an individual exam, where the name is printed."""
    if not layout.id_grid:
        return {}
    written = {layout.name: name, layout.written_id: student}
    return id_entries(layout, student) | {box: text for box, text in written.items() if box}


def answer_entries(
    layout: Layout, variant: Variant, answers: Mapping[str, str]
) -> dict[Box, Entry]:
    """`answers` has texts that could be typed into a notebook, by the names of their parts."""
    entries, types = dict[Box, Entry](), variant.answers
    for name, text in answers.items():
        boxes = layout.parts[name]
        for box, content in zip(boxes, contents_for(types[name], boxes, text), strict=True):
            if content:
                entries[box] = Stroke() if box.value is not None else _by_hand(types[name], content)
    return entries


def as_written(variant: Variant, answers: Mapping[str, str]) -> dict[PartId, str]:
    """What staff would read in each part that is answered."""
    return {
        PartId(question.slot.id, part.letter): _by_hand(part.answer, answers[question.name(part)])
        for question in variant.questions
        for part in question.parts
        if question.name(part) in answers
    }


def _by_hand(answer: Answer, text: str) -> str:
    """On paper, a student writes a long fraction as a decimal."""
    number = answer.entry if isinstance(answer, Matrix) else answer
    if not isinstance(number, Numeric) or isinstance(number, Count) or len(text) <= len("10/11"):
        return text
    value = number.reading(text)
    return text if value is None else trimmed(value, 4)
