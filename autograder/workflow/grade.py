"""Grading all that an assignment holds. Results are derived, so this can always be run again.

A student is marked again only if something that their result rests on has changed. So one late file
or one decision is quick, and an interrupted run goes on where it stopped.
"""

import dataclasses
import functools
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial

from msgspec.structs import replace

from autograder.files import file_name, write_atomically
from autograder.grading.sandbox import Sandbox
from autograder.lms.archives import close_archives
from autograder.workflow.answer_sheets.order import record_turn
from autograder.workflow.assess import FAILURE, Rules, assess, unmarked
from autograder.workflow.attempts import Work
from autograder.workflow.cache import Journal, digest, folder_digest, stamp
from autograder.workflow.course import Assignment, Location
from autograder.workflow.matching import Unmatched
from autograder.workflow.record import load_variant
from autograder.workflow.results import Grades, Row, Summary, load_grades, save_result, save_summary
from autograder.workflow.standing import Standing
from autograder.workflow.submissions import arrivals, content_of, take_in
from autograder.workflow.workers import ONE_PROCESS, Workers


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


def mark_class(standing: Standing, workers: Workers, refused: Iterable[Unmatched] = ()) -> Summary:
    assignment, sandbox = standing.assignment, standing.assignment.course.sandbox()
    release = replace(standing.release, variants={}, formats=[])
    rules = Rules(release, standing.amendments, standing.schedule, assignment.course.templates)
    works = [standing.work(student) for student in standing.roster]
    shared, variants = (
        digest(rules, folder_digest([rules.templates])),
        assignment.folder("releases") / "variants",
    )
    inputs = {w.student.id: digest(shared, w, stamp(f"{variants}/{w.variant}.json")) for w in works}
    journal = Journal(assignment.cache("graded.jsonl"), Row)
    rows = journal.keep(inputs, partial(_is_intact, _Outputs(assignment, sandbox)))
    step = partial(_grade_student, assignment, rules, sandbox)
    with journal.adding() as add:
        for row in workers.stream(step, [w for w in works if w.student.id not in rows], "Marking"):
            rows[row.student] = row
            if FAILURE not in row.note:
                add(row.student, inputs[row.student], row)
    unmatched = [*refused, *standing.unmatched]
    summary = Summary([rows[student.id] for student in standing.roster], unmatched)
    save_summary(assignment, summary, standing.roster)
    return summary


class _Outputs:
    def __init__(self, assignment: Assignment, sandbox: Sandbox) -> None:
        folders = [assignment.folder("results") / name for name in ("marks", "feedback", "runs")]
        self.marks, self.pages, self.runs = [
            {path.name for path in f.iterdir()} if f.is_dir() else set() for f in folders
        ]
        self.sandbox = functools.cache(sandbox.fingerprint)


def _is_intact(outputs: _Outputs, row: Row) -> bool:
    name = file_name(row.student)
    if row.sandbox and (row.sandbox != outputs.sandbox() or name not in outputs.runs):
        return False
    return f"{name}.json" in outputs.marks and (
        f"{name}.html" in outputs.pages or not row.questions
    )


def _grade_student(assignment: Assignment, rules: Rules, sandbox: Sandbox, work: Work) -> Row:
    student, runs = (
        work.student.id,
        assignment.folder("results").joinpath("runs", file_name(work.student.id)),
    )
    if work.variant and (work.counted or work.overrides):
        notebooks = [file for file in (*work.counted, *work.earlier) if not file.is_sheet]
        contents = {file.digest: content_of(assignment.course, file) for file in notebooks}
        sandbox = dataclasses.replace(sandbox, memory=runs, jobs=[])
        result, page = assess(
            work, load_variant(assignment, work.variant), contents, rules, sandbox
        )
        write_atomically(assignment.feedback(student), page)
    else:
        result = unmarked(work, rules)
    save_result(assignment, result)
    return Row.of(result, work.feedback, sandbox.fingerprint() if sandbox.jobs else "")
