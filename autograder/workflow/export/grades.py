"""Grades, filled into the instructor's own export from a learning system."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from fractions import Fraction
from pathlib import Path

from autograder.errors import InputError
from autograder.exact import trimmed
from autograder.files import write_atomically
from autograder.lms.directory import Identity
from autograder.lms.gradesheets import Grade, fill_in
from autograder.workflow.export.addresses import named
from autograder.workflow.export.feedback import withheld, write_archive
from autograder.workflow.export.request import Exported, Request
from autograder.workflow.folder.cache import stamp
from autograder.workflow.folder.course import Assignment
from autograder.workflow.marking.grade import mark_class, opened
from autograder.workflow.marking.results import Row, Summary
from autograder.workflow.marking.standing import Standing
from autograder.workflow.parallel.workers import Workers


def export(assignment: Assignment, request: Request, workers: Workers) -> Exported:
    with opened(assignment, workers) as standing:
        summary = mark_class(standing, workers)
        if request.missing_as_zero and summary.unmatched:
            raise InputError(
                f"Some of the missing work may be among the {len(summary.unmatched)} files in "
                f"{assignment.folder('results') / 'unmatched.csv'}. Settle each with `autograder "
                f"assign {assignment.name} FILE STUDENT` or `... FILE --nobody`."
            )
        standing.forget_files()
        exported = _grades(standing, summary, request)
        _add_feedback(standing, summary.rows, request, exported)
    return exported


def _grades(standing: Standing, summary: Summary, request: Request) -> Exported:
    assignment, rows = standing.assignment, {row.student: row for row in summary.rows}
    grades = {who: _grade(standing, row, request.missing_as_zero) for who, row in rows.items()}
    found: set[str] = set()

    def grade_of(identity: Identity) -> Grade | None:
        if len(students := standing.directory.candidates(identity)) != 1:
            return None
        if students[0].id in found:
            raise InputError(
                f"Two rows fit the student {students[0].id}. Use this file as the roster."
            )
        found.add(students[0].id)
        return grades[students[0].id]

    source, titles = (
        Path(request.into or assignment.course.root / "roster.csv"),
        [standing.release.cover.title, assignment.name],
    )
    if not source.is_file():
        raise InputError(f"There is no file {source}.")
    try:
        filled = fill_in(
            request.to, source, titles=titles, column=request.column, grade_of=grade_of
        )
    except InputError as error:
        hint = "" if request.into else " Name the system's grade export with --into FILE."
        raise InputError(f"{error}{hint}") from None
    if filled.has_other_grades and not request.into:
        _refuse_if_stale(assignment, source, request.to)
    path = request.folder(assignment) / f"{request.to}-grades{filled.suffix}"
    write_atomically(path, filled.content)
    cells = "1 cell" if filled.changed == 1 else f"{filled.changed} cells"
    notes = [f"Filled in {cells} of the column {filled.column}."]
    notes += _scaling(grades, filled.out_of)
    replaced, kept = (
        [standing.directory.candidates(identity)[0].id for identity in identities]
        for identities in (filled.replaced, filled.kept)
    )
    if replaced:
        notes.append(f"It replaces the scores that the file had for {named(replaced)}.")
    left = {
        "in review": [who for who, row in rows.items() if row.status == "review"],
        "missing"
        + (" but still in time" if request.missing_as_zero else " (see --missing-as-zero)"): [
            who
            for who, row in rows.items()
            if row.status == "missing" and row.max and not grades[who]
        ],
        "as their questions are worth no points": [who for who, row in rows.items() if not row.max],
        "as the file has them excused or not assigned": kept,
        "to be excused in the system": [
            who for who, row in rows.items() if row.status == "excused" and request.to != "canvas"
        ],
        "not in that file": [who for who in rows if grades[who] and who not in found],
    }
    notes += [f"Left out, {why}: {named(students)}." for why, students in left.items() if students]
    if filled.has_other_grades and not request.into:
        notes.append(
            "It is a copy of roster.csv, whose other grades are uploaded too. If any has changed "
            "since, name a fresh export with --into FILE."
        )
    if withheld(standing):
        notes.append("Some may still hand in, so keep this column hidden from students for now.")
    return Exported({"Grades": path}, notes)


def _refuse_if_stale(assignment: Assignment, roster: Path, system: str) -> None:
    for other in assignment.course.assignments():
        exports = other.folder("exports").glob(f"{system}-grades.*")
        if other.name != assignment.name and any(stamp(p)[1] > stamp(roster)[1] for p in exports):
            raise InputError(
                f"roster.csv is older than the grades of {other.name}, so uploading a copy of it "
                "could wipe them out. Name a fresh grade export with --into FILE."
            )


def _scaling(grades: Mapping[str, Grade | None], out_of: Fraction | None) -> list[str]:
    """After `generate --replace`, students may have different maxima."""
    by_most = defaultdict[Fraction, list[str]](list)
    for who, grade in grades.items():
        if grade and not grade.excused:
            by_most[grade.out_of].append(who)
    if set(by_most) <= {out_of}:
        return []
    if out_of:
        maxima = " or ".join(map(trimmed, sorted(by_most)))
        return [f"Scores are scaled from {maxima} points to its {trimmed(out_of)}."]
    usual, *others = sorted(by_most, key=lambda most: -len(by_most[most]))
    return [
        f"It gives no maximum, so scores are as they are, out of {trimmed(usual)}.",
        *[f"But they are out of {trimmed(most)} for {named(by_most[most])}." for most in others],
    ]


def _grade(standing: Standing, row: Row, missing_as_zero: bool) -> Grade | None:
    if not row.max and row.status != "excused":
        return None
    if row.status == "missing" and missing_as_zero:
        deadlines = [extension.until for extension in standing.extensions(row.student)]
        deadlines += [] if standing.calendar.release else [standing.schedule.due]
        running = any(d and standing.schedule.end(d) > datetime.now(UTC) for d in deadlines)
        return None if running else Grade(Fraction(0), row.max)
    return (
        Grade(row.score, row.max, row.status == "excused")
        if row.status in ("graded", "excused")
        else None
    )


def _add_feedback(
    standing: Standing, rows: Sequence[Row], request: Request, exported: Exported
) -> None:
    graded = [row for row in rows if row.status == "graded"]
    places = {row.student: row.feedback[request.to] for row in graded if request.to in row.feedback}
    path = request.folder(standing.assignment) / f"{request.to}-feedback.zip"
    path.unlink(missing_ok=True)
    if not places:
        exported.notes.append("For feedback, use --to feedback or --to pickup --with-feedback.")
    elif reason := withheld(standing):
        exported.notes.append(reason)
    else:
        exported.notes.extend(write_archive(standing, path, places))
        exported.files["Feedback"] = path
        if others := [row.student for row in graded if row.student not in places]:
            exported.notes.append(
                f"No feedback, as they handed in some other way: {named(others)}."
            )
