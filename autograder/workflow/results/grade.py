"""Grading all that an assignment holds. Results are derived, so this can always be run again.

A student is marked again only if something that their result rests on has changed. So one late file
or one decision is quick, and an interrupted run goes on where it stopped.
"""

import dataclasses
from collections.abc import Iterable, Sequence
from functools import cache, partial
from pathlib import Path
from typing import Any, NamedTuple

from msgspec.structs import replace

from autograder.files import write_atomically
from autograder.grading.marks import Result
from autograder.grading.sandbox import Sandbox
from autograder.lms.archives import close_archives
from autograder.lms.roster import Student
from autograder.question import Cover
from autograder.workflow.course.cache import Journal, digest, folder_digest, stamp
from autograder.workflow.course.folder import Assignment, Location
from autograder.workflow.course.pages import load_for_html
from autograder.workflow.course.record import load_variant, variant_path
from autograder.workflow.decisions.papers import PageProblem
from autograder.workflow.decisions.work import Work
from autograder.workflow.intake.store import take_in
from autograder.workflow.intake.submissions import content_of
from autograder.workflow.marking.assess import Rules, assess, unmarked
from autograder.workflow.notices import Cause, Change, DecisionsLost, ResultsChanged, Score
from autograder.workflow.parallel.workers import ONE_PROCESS, BatchFiles, Workers
from autograder.workflow.reasons import GraderFailed
from autograder.workflow.results.feedback import feedback_page
from autograder.workflow.results.groups import groups_of
from autograder.workflow.results.marked_with import (
    MarkedWith,
    has_pending_edit,
    load_marked_with,
    save_marked_with,
)
from autograder.workflow.results.saved import (
    Grades,
    Row,
    Summary,
    Unmatched,
    load_grades,
    load_result,
    save_result,
    save_summary,
)
from autograder.workflow.results.sentences import Wording
from autograder.workflow.results.state import AssignmentState, opened
from autograder.workflow.results.variants import variant_to_mark

_ELSEWHERE = "cluster"
"""In place of the fingerprint of a worker's sandbox, which cannot be checked from here."""


def grade(
    assignment: Assignment, paths: Iterable[Location] = (), *, workers: Workers = ONE_PROCESS
) -> Grades:
    """As `update`, but returns every mark."""
    with opened(assignment, workers) as state:
        return load_grades(assignment, update_opened(state, list(paths)))


def update(
    assignment: Assignment, paths: Iterable[Location] = (), *, workers: Workers = ONE_PROCESS
) -> Summary:
    """Keep a copy of each file that the paths name, mark all that is held, and save results."""
    with opened(assignment, workers) as state:
        return update_opened(state, list(paths))


def update_opened(state: AssignmentState, paths: Sequence[Location]) -> Summary:
    """As `update`, for a caller who has opened the assignment."""
    # What an edit changes is listed apart from what the new files change.
    if paths and has_pending_edit(state.assignment, state.record):
        mark_class(state)
    take_in(state.assignment, paths, state.workers)
    state.forget_files()
    return mark_class(state)


def _marked_with(state: AssignmentState) -> MarkedWith:
    return MarkedWith.of(state.record, state.settings, state.schedule, state.decisions.log)


def is_up_to_date(state: AssignmentState) -> bool:
    """Whether the saved results lack nothing but work that has come in since."""
    before = load_marked_with(state.assignment)
    return bool(before and before.has_rules_of(_marked_with(state)))


class _Job(NamedTuple):
    assignment: Assignment
    rules: Rules
    cover: Cover
    wording: Wording
    sandbox: Sandbox
    keep: bool
    cause: Cause | None
    """Of the changes that have to be listed."""


def mark_class(
    state: AssignmentState,
    keep: bool = True,
    announce: bool = True,
    unchanged: Sequence[Row] = (),
) -> Summary:
    """Without `keep`, no result is changed. A caller that lists the changes need not `announce`.

    `unchanged` are the rows that the caller knows to hold still. Their students are not looked at.
    """
    assignment, course, workers = state.assignment, state.assignment.course, state.workers
    rules = Rules(state.record.revision, state.scheme, state.decisions.amendments, state.schedule)
    wording, sandbox = Wording(assignment.name, state.names), course.sandbox()
    before = load_marked_with(assignment) if announce else None
    marked_with = replace(_marked_with(state), files=len(state.files), names=state.names)
    cause = marked_with.cause_of_change(before) if before else None
    if before and not cause and before.files and state.schedule.late.percent_per_day:
        cause = "times"
    job = _Job(assignment, rules, state.cover, wording, sandbox, keep, cause)
    shared = digest(rules, job.cover, wording, folder_digest([course.templates]), sandbox.limits)
    variants, inputs = assignment.folder("releases") / "variants", {}
    rows = {row.student: row for row in unchanged}
    for work in (state.work(student) for student in state.students if student.id not in rows):
        inputs[work.student.id] = digest(shared, work, stamp(f"{variants}/{work.variant}.json"))
    journal, here = (
        Journal(assignment.cache("graded"), course.root, Row),
        cache(sandbox.fingerprint),
    )
    if not unchanged:
        rows = {
            who: row
            for who, row in journal.done(inputs, tidy=keep).items()
            if row.sandbox in ("", _ELSEWHERE) or row.sandbox == here()
        }
    tasks = _Tasks(state, [student for student in state.students if student.id not in rows])
    files = BatchFiles(course.root, lambda: [course.templates], partial(_packed, assignment))
    changes: list[Change] = []
    with journal.adding() as add:
        for row, outputs, change in workers.stream(
            partial(_grade_student, job), tasks, "Marking", batch_files=files
        ):
            if workers.cluster and row.sandbox and row.status != "review":
                row.sandbox = _ELSEWHERE
            rows[row.student] = (
                add(row.student, inputs[row.student], outputs, row) if outputs else row
            )
            changes += filter(None, [change])
    close_archives()
    unmatched = [
        Unmatched(u.file.name, wording.sentence(u.reason), u.file.stored, u.file.id)
        for u in state.holdings.unused
    ]
    unmatched += [_unmatched_page(state, wording, problem) for problem in state.papers.problems]
    summary = Summary([rows[student.id] for student in state.students], unmatched)
    if keep:
        save_summary(assignment, summary, state.roster.enrolled, rules.revision, state.names)
        save_marked_with(assignment, marked_with)
        state.summary = summary
    if before and (lost := sorted(set(before.decisions) - set(marked_with.decisions))):
        course.announce(DecisionsLost(assignment.name, lost))
    if cause and changes:
        course.announce(ResultsChanged(assignment.name, cause, changes))
    return summary


def _unmatched_page(state: AssignmentState, wording: Wording, problem: PageProblem) -> Unmatched:
    page, paper = problem.pages[0], problem.paper
    file, number = state.papers.file_of(page), page.scan.number
    place = f"Page {number}, of the paper {paper.id}" if paper else f"Page {number}"
    if paper and problem.number:  # The sentence names the paper, and pages of its own.
        place = paper.student or "Nobody's yet"
    reason = f"{place}: {wording.sentence(problem.reason)}"
    return Unmatched(file.name, reason, file.stored, problem.id, number)


class _Task(NamedTuple):
    work: Work
    contents: dict[str, bytes] | None = None
    """The notebooks by their digests, if they cannot be read where the task is run."""


class _Tasks(Sequence[_Task]):
    """Each is made when its turn comes, as those of a large class would fill the memory."""

    def __init__(self, state: AssignmentState, students: Sequence[Student]) -> None:
        self._state, self._students = state, students

    def __len__(self) -> int:
        return len(self._students)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return _Tasks(self._state, self._students[index])
        return _Task(self._state.work(self._students[index]))


def _contents(assignment: Assignment, work: Work) -> dict[str, bytes]:
    files = [*work.counted, *work.earlier, *work.judged, *(file for _, file in work.replaced)]
    return {file.digest: content_of(assignment.course, file) for file in files if not file.is_sheet}


def _packed(assignment: Assignment, task: _Task) -> tuple[_Task, list[Path]]:
    work, student = task.work, task.work.student.id
    codes = {work.variant, *work.later_variants, *(code for code, _ in work.replaced)}
    files = [variant_path(assignment, code) for code in codes]
    files += [assignment.runs(student), assignment.marks(student)]
    return _Task(work, _contents(assignment, work)), files


def _is_due_to(cause: Cause, before: Result, after: Result) -> bool:
    """Whether to list a change. A first hand-in is none, and missing work has no score."""
    if cause == "times":
        return before.penalty != after.penalty and before.marks == after.marks
    is_first = not before.marks and before.files != after.files
    return not is_first and bool(before.marks or after.marks or before.status != after.status)


def _grade_student(job: _Job, task: _Task) -> tuple[Row, list[str], Change | None]:
    """Also the files that were written, if the row may be used again, and what an edit changed."""
    assignment, work, student = job.assignment, task.work, task.work.student
    sandbox = dataclasses.replace(job.sandbox, memory=assignment.runs(student.id), jobs=[])
    variant = None
    if work.variant and (work.is_handed_in or work.overrides):
        scheme, later = job.rules.scheme, work.later_variants
        variant = variant_to_mark(assignment, scheme, work.variant, later, load_for_html)
        others = {code: load_variant(assignment, code) for code, _ in work.replaced}
        contents = _contents(assignment, work) if task.contents is None else task.contents
        assessment = assess(work, variant, others, contents, job.rules, sandbox)
    else:
        assessment = unmarked(work, job.rules)
    result, listed = assessment.result, assessment.reasons
    result.note = job.wording.note(listed)
    row = Row.of(assessment, job.rules.revision, work)
    row.groups = groups_of(assessment, variant, work) if variant else ()
    row.sandbox = sandbox.fingerprint() if sandbox.jobs else ""
    change, before = None, load_result(assignment, student.id) if job.cause else None
    if job.cause and before and _is_due_to(job.cause, before, result):
        old = Score(student.id, before.status, before.score, before.max)
        change = Change(old, row.standing) if old != row.standing else None
    if not job.keep:
        return row, [], change
    outputs = [assignment.marks(student.id)]
    if variant:
        outputs.append(assignment.feedback(student.id))
        page = feedback_page(job.cover, variant, result, student.name, assignment.course.templates)
        write_atomically(outputs[-1], page)
    outputs += assignment.runs(student.id).glob("*.json") if sandbox.jobs else ()
    save_result(assignment, result, work.paper)
    has_failed = any(isinstance(reason, GraderFailed) for reason in listed)
    return row, [] if has_failed else list(map(assignment.course.relative, outputs)), change
