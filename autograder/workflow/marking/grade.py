"""Grading all that an assignment holds. Results are derived, so this can always be run again.

A student is marked again only if something that their result rests on has changed. So one late file
or one decision is quick, and an interrupted run goes on where it stopped.
"""

import dataclasses
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache, partial
from pathlib import Path
from typing import Any, NamedTuple

from autograder.files import write_atomically
from autograder.grading.sandbox import Sandbox
from autograder.lms.archives import close_archives
from autograder.lms.roster import Student
from autograder.question import Release, Variant
from autograder.slots import sure_identities
from autograder.workflow.answer_sheets.order import record_turn
from autograder.workflow.folder.cache import Journal, digest, folder_digest, stamp
from autograder.workflow.folder.course import Assignment, Location
from autograder.workflow.folder.pages import load_for_html
from autograder.workflow.folder.record import variant_path
from autograder.workflow.marking.assess import FAILURE, Rules, assess, unmarked
from autograder.workflow.marking.attempts import Work
from autograder.workflow.marking.matching import Unmatched
from autograder.workflow.marking.results import (
    Grades,
    Row,
    Summary,
    load_grades,
    save_result,
    save_summary,
)
from autograder.workflow.marking.standing import Standing
from autograder.workflow.marking.submissions import arrivals, content_of, take_in
from autograder.workflow.parallel.workers import ONE_PROCESS, Luggage, Workers

_ELSEWHERE = "cluster"
"""In place of the fingerprint of a worker's sandbox, which cannot be checked from here."""


def grade(
    assignment: Assignment, paths: Iterable[Location] = (), *, workers: Workers = ONE_PROCESS
) -> Grades:
    """As `update`, but returns every mark."""
    with opened(assignment, workers) as standing:
        return load_grades(assignment, _update(standing, paths, workers))


def update(
    assignment: Assignment, paths: Iterable[Location] = (), *, workers: Workers = ONE_PROCESS
) -> Summary:
    """Keep a copy of each file that the paths name, mark all that is held, and save results."""
    with opened(assignment, workers) as standing:
        return _update(standing, paths, workers)


@contextmanager
def opened(assignment: Assignment, workers: Workers) -> Iterator[Standing]:
    """How the assignment stands, while no other command can change it."""
    with assignment.writing("submissions", "results"):
        try:
            yield Standing(assignment, workers)
        finally:
            close_archives()


def _update(standing: Standing, paths: Iterable[Location], workers: Workers) -> Summary:
    keep = partial(take_in, standing.assignment.folder("submissions"))
    came = workers.map(keep, arrivals(standing.assignment, paths), "Taking in", 50)
    record_turn(standing.assignment, standing.files, {file.stored for file in came})
    refused = [Unmatched(file.name, file.refusal, file.stored) for file in came if file.refusal]
    return mark_class(standing, workers, refused)


def mark_class(
    standing: Standing, workers: Workers, refused: Iterable[Unmatched] = (), keep: bool = True
) -> Summary:
    """Without `keep`, no result is changed."""
    assignment, course = standing.assignment, standing.assignment.course
    release = standing.release.common()
    rules, sandbox = (
        Rules(release, standing.amendments, standing.schedule, course.templates),
        course.sandbox(),
    )
    shared = digest(rules, folder_digest([course.templates]), sandbox.limits)
    variants, inputs = assignment.folder("releases") / "variants", {}
    for work in map(standing.work, standing.roster):
        inputs[work.student.id] = digest(shared, work, stamp(f"{variants}/{work.variant}.json"))
    journal, here = (
        Journal(assignment.cache("graded"), course.root, Row),
        cache(sandbox.fingerprint),
    )
    rows = {
        who: row
        for who, row in journal.done(inputs).items()
        if row.sandbox in ("", _ELSEWHERE) or row.sandbox == here()
    }
    tasks = _Tasks(standing, [student for student in standing.roster if student.id not in rows])
    step = partial(_grade_student, assignment, rules, sandbox, keep)
    luggage = Luggage(course.root, lambda: [course.templates], partial(_packed, assignment))
    with journal.adding() as add:
        for row, outputs in workers.stream(step, tasks, "Marking", luggage=luggage):
            if workers.cluster and row.sandbox and row.status != "review":
                row.sandbox = _ELSEWHERE
            if keep and FAILURE not in row.note:
                row = add(row.student, inputs[row.student], outputs, row)
            rows[row.student] = row
    close_archives()
    unmatched = [*refused, *standing.unmatched]
    summary = Summary([rows[student.id] for student in standing.roster], unmatched)
    if keep:
        save_summary(assignment, summary, standing.roster)
    return summary


class _Task(NamedTuple):
    work: Work
    contents: dict[str, bytes] | None = None
    """The notebooks by their digests, if they cannot be read where the task is run."""


class _Tasks(Sequence[_Task]):
    """Each is made when its turn comes, as those of a large class would fill the memory."""

    def __init__(self, standing: Standing, students: Sequence[Student]) -> None:
        self._standing, self._students = standing, students

    def __len__(self) -> int:
        return len(self._students)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return _Tasks(self._standing, self._students[index])
        return _Task(self._standing.work(self._students[index]))


def _contents(assignment: Assignment, work: Work) -> dict[str, bytes]:
    files = [*work.counted, *work.earlier, *(file for _, file in work.replaced)]
    return {file.digest: content_of(assignment.course, file) for file in files if not file.is_sheet}


def _codes(work: Work) -> set[str]:
    return {work.variant, *(code for code, _ in work.replaced)}


def _packed(assignment: Assignment, task: _Task) -> tuple[_Task, list[Path]]:
    work = task.work
    variants = [variant_path(assignment, code) for code in _codes(work)]
    return _Task(work, _contents(assignment, work)), [*variants, assignment.runs(work.student.id)]


def _columns(variant: Variant, release: Release) -> list[int]:
    if variant.slots == release.slots:
        return []
    numbers = {key: n for n, key in enumerate(sure_identities(release.slots), start=1)}
    return [numbers.get(key, -n) for n, key in enumerate(sure_identities(variant.slots), start=1)]


def _grade_student(
    assignment: Assignment, rules: Rules, sandbox: Sandbox, keep: bool, task: _Task
) -> tuple[Row, list[str]]:
    work, student = task.work, task.work.student.id
    outputs = [assignment.marks(student)]
    if work.variant and (work.counted or work.overrides):
        contents = _contents(assignment, work) if task.contents is None else task.contents
        sandbox = dataclasses.replace(sandbox, memory=assignment.runs(student), jobs=[])
        variants = {code: load_for_html(assignment, code) for code in _codes(work)}
        result, page = assess(work, variants, contents, rules, sandbox)
        columns = _columns(variants[work.variant], rules.release)
        outputs.append(assignment.feedback(student))
        if keep:
            write_atomically(outputs[-1], page)
        outputs += assignment.runs(student).glob("*.json") if sandbox.jobs else ()
    else:
        result, columns = unmarked(work, rules), []
    if keep:
        save_result(assignment, result)
    row = Row.of(result, work.feedback, sandbox.fingerprint() if sandbox.jobs else "", columns)
    return row, list(map(assignment.course.relative, outputs))
