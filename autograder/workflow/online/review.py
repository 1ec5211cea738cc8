"""The review queue, in which students appear only under pseudonyms."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import NamedTuple

from autograder.grading.cells import UnusableError
from autograder.grading.forms import sheet_of
from autograder.grading.marks import Mark
from autograder.grading.reading import read_typed
from autograder.lms.roster import Student
from autograder.question import Part, Question, Variant
from autograder.workflow.course.cache import digest
from autograder.workflow.course.names import PartId
from autograder.workflow.course.record import load_variant
from autograder.workflow.decisions.log import Override
from autograder.workflow.decisions.pseudonyms import Pseudonyms
from autograder.workflow.decisions.work import Work
from autograder.workflow.intake.submissions import Submission, content_of
from autograder.workflow.online.regrades import Regrade, regrades
from autograder.workflow.results.saved import Row, Summary, load_result
from autograder.workflow.results.sentences import Wording
from autograder.workflow.results.state import AssignmentState

FILES = "files"
"""In place of a part, where it is open which attempt counts or whether one does."""


class Item(NamedTuple):
    part: str
    """Its name, or `FILES`."""
    pseudonym: str
    student: Student
    about: PartId | None = None
    question: str = FILES
    """Its name."""
    request: Regrade | None = None


def queue(state: AssignmentState, summary: Summary) -> list[Item]:
    """Question by question, and within a part in an order that tells nothing."""
    pseudonyms, students = Pseudonyms(state.assignment.course), {s.id: s for s in state.students}
    waiting: dict[tuple[PartId | None, str], Regrade | None] = {}
    for row in summary.rows:
        if row.status == "review":
            parts = _open_parts(state.work(students[row.student]), row)
            waiting |= dict.fromkeys((part, row.student) for part in parts)
    for request in regrades(state.assignment):
        overrides = state.decisions.of(Override, request.student)
        if request.student in students and not request.is_answered(overrides):
            waiting[request.about, request.student] = request
    names, items = state.names, []
    for (part, who), asked in waiting.items():
        name, question = (names.name(*part), names.name(part.question)) if part else (FILES, FILES)
        items.append(Item(name, pseudonyms.of(who), students[who], part, question, asked))
    places = {name: place for place, name in enumerate([FILES, *names.names.values()])}
    return sorted(items, key=lambda i: (places.get(i.question, len(places)), i.part, i.pseudonym))


def evidence(state: AssignmentState, item: Item) -> str:
    """It changes with the work and the points, so that nobody decides on what they did not see."""
    work = state.work(item.student)
    if not (found := item.about and item.about.find(state.variant(work.variant))):
        return digest([file.digest for file in work.files])
    question, (part,) = found
    return digest(item.about, work.evidence(question.name(part)), state.scheme)


def _open_parts(work: Work, row: Row) -> Sequence[PartId | None]:
    """None stands for the files."""
    has_rivals = work.doubts or (len(work.counted) > 1 and not work.entered)
    return [None] if work.holds or has_rivals or not row.waiting else row.waiting


class Marking(NamedTuple):
    """What is needed to mark one part."""

    question: Question
    part: Part
    mark: Mark
    others: list[Mark]
    """The question's other parts, from which this one may follow."""
    code: list[str]
    """The notebook's own code, if the answer is computed."""
    cell: str
    """Its place on an answer sheet, by which the paper can be found."""


class Version(NamedTuple):
    """One of a student's files."""

    file: Submission
    time: datetime | None
    answers: dict[str, str]
    problem: str


def marking(state: AssignmentState, item: Item) -> Marking:
    result = load_result(state.assignment, item.student.id)
    assert result and item.about
    if not (found := item.about.find(variant := state.variant(result.variant))):
        raise state.names.not_in_variant(item.about, "this student")
    question, (part,) = found
    name = question.name(part)
    marks = {mark.name: mark for mark in result.marks if mark.question == question.id}
    code, work = [], state.work(item.student)
    for file in work.counted[:1]:
        if _is_notebook(file):
            sheet = sheet_of(content_of(state.assignment.course, file), file.stored)
            if read_typed(variant.answers, sheet)[name].needs_run:
                code = [
                    cell for cell in sheet.code if not cell.startswith(("# given", "# Run this"))
                ]
    cell = work.entered.layout.where(name, work.entered.row) if work.entered else ""
    return Marking(question, part, marks.pop(name), list(marks.values()), code, cell)


def _is_notebook(file: Submission) -> bool:
    return bool(file.variants) and not (file.refusal or file.is_sheet)


def versions(state: AssignmentState, item: Item) -> Iterator[Version]:
    work = state.work(item.student)
    variant: Variant | None = load_variant(state.assignment, work.variant) if work.variant else None
    for attempt in state.holdings.attempts.get(item.student.id, []):
        file, answers = attempt.file, {}
        if variant and _is_notebook(file):
            try:
                sheet = sheet_of(content_of(state.assignment.course, file), file.stored)
                readings = read_typed(variant.answers, sheet)
                answers = {
                    state.names.name(q.slot.id, part.letter): " and ".join(
                        readings[q.name(part)].typed
                    )
                    for q in variant.questions
                    for part in q.parts
                }
            except UnusableError:
                pass
        time = attempt.origin.time if attempt.origin else None
        yield Version(file, time and state.schedule.on_the_clock(time), answers, file.refusal)


def reasons(state: AssignmentState, item: Item) -> list[str]:
    """Why the files are in review, without the names of students or of their files."""
    work = state.work(item.student)
    labels = {f.id: f.name if f.is_sheet else f"File {n}" for n, f in enumerate(work.files, 1)}
    wording = Wording(state.assignment.name, state.names, labels)
    texts = [wording.sentence(reason) for reason in (*work.doubts, *work.holds)]
    return texts or ["Nothing says which file counts, and they differ."]
