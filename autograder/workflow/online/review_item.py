"""All that a marker needs to see of one part of one student's work."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, partial
from typing import NamedTuple

from autograder.answers import Function, Written
from autograder.document import Document, Items
from autograder.grading.cells import UnusableError
from autograder.grading.given import Given
from autograder.grading.held import Held, can_be_shown
from autograder.grading.marks import Mark
from autograder.question import Part, Question, Variant
from autograder.workflow.course.cache import digest
from autograder.workflow.course.names import PartId
from autograder.workflow.decisions.log import Line, Override
from autograder.workflow.decisions.rubrics import starting_share
from autograder.workflow.decisions.work import Work
from autograder.workflow.intake.submissions import Submission, content_of
from autograder.workflow.marking.held_answers import HeldAnswers
from autograder.workflow.online.regrades import Regrade, regrades
from autograder.workflow.online.review import ItemId, Queue
from autograder.workflow.results.saved import load_result
from autograder.workflow.results.state import AssignmentState
from autograder.workflow.staff.rubrics import lines_of, own_lines


@dataclass
class Item:
    queue: Queue
    work: Work
    variant: Variant
    question: Question
    part: Part

    @classmethod
    def find(cls, queue: Queue, id_: ItemId) -> "Item | None":
        """None if the student's variant has no such part."""
        about = id_.about
        work = queue.state.work(next(s for s in queue.state.students if s.id == id_.student))
        variant = queue.state.variant(work.variant) if work.variant else None
        if variant and (found := about.find(variant)) and found[1][0].letter == about.letter:
            return cls(queue, work, variant, found[0], found[1][0])
        return None

    @property
    def state(self) -> AssignmentState:
        return self.queue.state

    @property
    def id(self) -> ItemId:
        return ItemId(PartId(self.question.slot.id, self.part.letter), self.work.student.id)

    @property
    def name(self) -> str:
        """The part's, in the student's own variant."""
        return self.question.name(self.part)

    @property
    def points(self) -> Fraction:
        return self.question.points(self.part)

    @cached_property
    def marks(self) -> dict[str, Mark]:
        """Of all the parts of its question, by their letters."""
        result = load_result(self.state.assignment, self.id.student)
        marks = result.marks if result and result.variant == self.variant.code else []
        by_name, question = {mark.name: mark for mark in marks}, self.question
        return {
            part.letter: by_name.get(question.name(part))
            or Mark(question.name(part), "blank", question.points(part))
            for part in question.parts
        }

    @property
    def mark(self) -> Mark:
        return self.marks[self.part.letter]

    @property
    def is_waiting(self) -> bool:
        return self.id.about in self.queue.marked.rows[self.id.student].waiting

    @cached_property
    def decisions(self) -> list[Override]:
        """The marks and replies that are in force on it, with the latest last."""
        own = self.state.decisions.of(Override, self.id.student)
        return [
            override for override in own if (override.question, override.letter) == self.id.about
        ]

    @property
    def override(self) -> Override | None:
        """The latest that gives it a mark."""
        return next((o for o in reversed(self.decisions) if not o.is_reply), None)

    @cached_property
    def request(self) -> Regrade | None:
        """It may have been answered."""
        own = regrades(self.state.assignment, self.id.student)
        return next((request for request in own if request.about == self.id.about), None)

    @property
    def has_open_request(self) -> bool:
        return bool(self.request and not self.request.is_answered(self.decisions))

    @cached_property
    def lines(self) -> list[Line]:
        return lines_of(self.state, self.question, self.part)

    @property
    def starting_share(self) -> Fraction:
        return starting_share(self.lines)

    @cached_property
    def own_lines(self) -> list[Line]:
        return own_lines(self.state, self.question, self.part)

    def ticked_in(self, override: Override) -> list[Line]:
        return self.state.decisions.rubrics.ticked(override)

    @property
    def rest_of_rubric(self) -> Document:
        """What has not become a line."""
        rubric = self.part.answer.rubric if isinstance(self.part.answer, Written) else []
        return [block for block in rubric if not isinstance(block, Items)]

    @property
    def seen(self) -> str:
        """It changes with the work, the key and the points, so that nothing is decided unseen."""
        evidence = self.work.evidence(self.name)
        return digest(self.id.about, self.variant.code, evidence, self.points, self.part.answer)

    @property
    def notebooks(self) -> list[Submission]:
        """Those that count. A form is one too."""
        return [f for f in self.work.counted if f.variants and not (f.refusal or f.is_sheet)]

    @cached_property
    def held_answers(self) -> HeldAnswers:
        others = {code: self.state.variant(code) for code, _ in self.work.replaced}
        read = partial(content_of, self.state.assignment.course)
        return HeldAnswers(self.work, self.variant, others, read)

    def rest_beside(self, answers: Sequence["Answer"]) -> list["Answer"]:
        """All else that the student added, in any attempt, if the part is written or code."""
        work, rest = self.work, list[Answer]()
        if work.doubts or work.is_on_paper or not isinstance(self.part.answer, Written | Function):
            return rest

        def add(given: Given, name: str, is_earlier: bool) -> None:
            for held in (given.held(name), given.everything()):
                for shown in (*answers, *rest):
                    held = held.beyond(shown.held)
                if not held.is_empty:
                    rest.append(Answer(held, is_earlier))

        with suppress(UnusableError):
            for file in self.notebooks:
                add(self.held_answers.given(file), self.name, is_earlier=False)
            for given, name in self.held_answers.attempts_before(self.name):
                add(given, name, is_earlier=True)
            for file in reversed(self.held_answers.portal_attempts):
                if list(file.variants) == [self.variant.code] and not file.refusal:
                    add(self.held_answers.given(file), self.name, is_earlier=True)
        return rest

    @property
    def cell(self) -> str:
        """Its place on an answer sheet, by which the paper can be found."""
        entered = self.work.entered
        return entered.layout.where(self.name, entered.row) if entered else ""


class Answer(NamedTuple):
    """An item's answer in full. Its mark keeps only the beginning of a long one."""

    held: Held
    is_earlier: bool = False
    """Whether only an attempt before the one that counts has it."""

    @property
    def pictures(self) -> list[str]:
        return list(filter(can_be_shown, self.held.pictures))

    @property
    def other_pictures(self) -> list[str]:
        return list(filter(can_be_shown, self.held.other_pictures))


def answers_of(item: Item) -> list[Answer]:
    """Several if it is open which file counts, or if the last attempt has dropped something."""
    work = item.work
    if work.doubts or work.is_on_paper:
        return [Answer(Held(tuple(item.mark.typed)))]
    held_answers = item.held_answers
    counted, dropped = [], []
    with suppress(UnusableError):
        counted = [held_answers.given(file).held(item.name) for file in item.notebooks]
        dropped = held_answers.dropped(item.name) if counted else []
    own = [Answer(held) for held in dict.fromkeys(counted or [Held()])]
    return own + [Answer(held, is_earlier=True) for held in dropped]
