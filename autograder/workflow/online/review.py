"""The review queue, in which students appear only under pseudonyms."""

import re
from collections.abc import Iterator
from datetime import datetime
from typing import NamedTuple

from autograder.grading.cells import UnusableError
from autograder.grading.forms import sheet_of
from autograder.grading.marks import Mark, Result
from autograder.grading.reading import read_typed
from autograder.lms.roster import Student
from autograder.question import Part, Question, Variant
from autograder.workflow.decisions.pseudonyms import Pseudonyms
from autograder.workflow.folder.cache import digest
from autograder.workflow.folder.record import load_variant
from autograder.workflow.marking.attempts import Work
from autograder.workflow.marking.results import Summary, load_result
from autograder.workflow.marking.standing import Standing
from autograder.workflow.marking.submissions import Submission, content_of
from autograder.workflow.online.regrades import Regrade, regrades

FILES = "files"
"""In place of a part, where it is open which attempt counts or whether one does."""


class Item(NamedTuple):
    part: str
    pseudonym: str
    student: Student
    request: Regrade | None = None

    @property
    def question(self) -> str:
        return self.part if self.part == FILES else re.sub(r"[a-z]$", "", self.part)


def queue(standing: Standing, summary: Summary) -> list[Item]:
    """Question by question, and within a part in an order that tells nothing."""
    pseudonyms, students = Pseudonyms(standing.assignment), {s.id: s for s in standing.roster}
    items: dict[tuple[str, str], Regrade | None] = {}
    for row in summary.rows:
        if row.status == "review" and (result := load_result(standing.assignment, row.student)):
            parts = _open_parts(standing.work(students[row.student]), result)
            items |= dict.fromkeys((part, row.student) for part in parts)
    for request in regrades(standing.assignment):
        if request.student in students and not request.is_answered(
            standing.overrides(request.student)
        ):
            items[request.part, request.student] = request
    listed = [Item(part, pseudonyms.of(who), students[who], r) for (part, who), r in items.items()]
    return sorted(listed, key=order)


def order(item: Item) -> tuple[int, str, str]:
    return int(item.question[1:]) if item.part != FILES else 0, item.part, item.pseudonym


def evidence(standing: Standing, item: Item) -> str:
    """It changes with the work and the points, so that nobody decides on what they did not see."""
    work = standing.work(item.student)
    if item.part == FILES:
        return digest([file.digest for file in work.files])
    return digest(work.evidence(item.part), [slot.points for slot in standing.release.slots])


def _open_parts(work: Work, result: Result) -> list[str]:
    parts = [
        m.name
        for m in result.marks
        if m.status == "review" or f"{m.name} was overridden" in result.note
    ]
    conflict = work.holds or (
        parts and (work.doubts or (len(work.counted) > 1 and not work.entered))
    )
    return [FILES] if conflict or not parts else parts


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


def marking(standing: Standing, item: Item) -> Marking:
    result = load_result(standing.assignment, item.student.id)
    assert result
    variant = standing.variant(result.variant, item.student.id)
    question, (part,) = variant.find(item.part)
    marks = {mark.name: mark for mark in result.marks if mark.question == question.id}
    code, work = [], standing.work(item.student)
    for file in work.counted[:1]:
        if _is_notebook(file):
            sheet = sheet_of(content_of(standing.assignment.course, file), file.stored)
            if read_typed(variant.answers, sheet)[item.part].needs_run:
                code = [
                    cell for cell in sheet.code if not cell.startswith(("# given", "# Run this"))
                ]
    cell = work.entered.layout.where(item.part, work.entered.row) if work.entered else ""
    return Marking(question, part, marks.pop(item.part), list(marks.values()), code, cell)


def _is_notebook(file: Submission) -> bool:
    return bool(file.variants) and not (file.refusal or file.is_sheet)


def versions(standing: Standing, item: Item) -> Iterator[Version]:
    work = standing.work(item.student)
    variant: Variant | None = (
        load_variant(standing.assignment, work.variant) if work.variant else None
    )
    for attempt in standing.matcher.attempts.get(item.student.id, []):
        file, answers = attempt.file, {}
        if variant and _is_notebook(file):
            try:
                sheet = sheet_of(content_of(standing.assignment.course, file), file.stored)
                answers = {
                    n: " and ".join(r.typed) for n, r in read_typed(variant.answers, sheet).items()
                }
            except UnusableError:
                pass
        time = attempt.origin.time if attempt.origin else None
        yield Version(file, time and standing.schedule.on_the_clock(time), answers, file.refusal)


def reasons(standing: Standing, item: Item) -> list[str]:
    """Why the files are in review, without the names of students or of their files."""
    work = standing.work(item.student)
    texts = [*work.doubts, *work.holds] or ["Nothing says which file counts, and they differ."]
    shown = {word: "[a student]" for s in standing.roster for word in (s.id, s.name) if word}
    shown |= {f.name: f.name if f.is_sheet else f"File {n}" for n, f in enumerate(work.files, 1)}
    words = "|".join(map(re.escape, sorted(shown, key=len, reverse=True)))
    texts = [re.sub(r"(?<=\(name\) holds ).*?(?=, the name of)", "a name", text) for text in texts]
    texts = [re.sub(rf"(?<!\w)(?:{words})(?!\w)", lambda w: shown[w[0]], text) for text in texts]
    texts = [re.sub(r"(?<=is the variant of ).*", "another student.", text) for text in texts]
    return [re.sub(r"(?<=mixes the variants).*", " of several students.", text) for text in texts]
