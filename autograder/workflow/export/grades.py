"""Grades, filled into the instructor's own export from a learning system."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from pathlib import Path

from autograder.errors import InputError
from autograder.exact import trimmed
from autograder.files import write_atomically
from autograder.lms.directory import Identity
from autograder.lms.gradesheets import Filled, Grade, MaximumError, comparable, fill_in
from autograder.workflow.course.folder import Assignment
from autograder.workflow.course.record import load_record
from autograder.workflow.course.settings import recorded_settings
from autograder.workflow.course.toml_files import AssignmentSettings, read_toml
from autograder.workflow.export.feedback import withheld, write_archive
from autograder.workflow.export.request import Exported, Request
from autograder.workflow.parallel.workers import Workers
from autograder.workflow.results.grade import mark_class
from autograder.workflow.results.missing import check_all_files_are_used, may_still_come
from autograder.workflow.results.saved import Row, Summary
from autograder.workflow.results.sentences import named
from autograder.workflow.results.state import AssignmentState, opened


def export(assignment: Assignment, request: Request, workers: Workers) -> Exported:
    with opened(assignment, workers) as state:
        summary = mark_class(state)
        if request.missing_as_zero:
            check_all_files_are_used(state, summary)
        state.forget_files()
        exported = _grades(state, summary, request)
        _add_feedback(state, summary.rows, request, exported)
    return exported


def _grades(state: AssignmentState, summary: Summary, request: Request) -> Exported:
    assignment, rows = state.assignment, {row.student: row for row in summary.rows}
    grades = {who: _grade(state, row, request.missing_as_zero) for who, row in rows.items()}
    found: set[str] = set()

    def grade_of(identity: Identity) -> Grade | None:
        if len(students := state.roster.directory.candidates(identity)) != 1:
            return None
        if students[0].id in found:
            raise InputError(
                f"Two rows fit the student {students[0].id}. Use this file as the roster."
            )
        found.add(students[0].id)
        grade = grades[students[0].id]
        return grade and grade._replace(missing=rows[students[0].id].status == "missing")

    source = Path(request.into or assignment.course.root / "roster.csv")
    if not source.is_file():
        raise InputError(f"There is no file {source}.")
    if request.out_of is not None and not 0 < request.out_of < 10**9:
        raise InputError(f"--out-of must be a number of points above 0, not {request.out_of}.")
    try:
        filled = fill_in(
            request.to,
            source,
            titles=_column_titles(assignment),
            column=request.column,
            grade_of=grade_of,
            printed_points=_printed_points(state),
            out_of=Fraction(str(request.out_of)) if request.out_of else None,
            # The roster may be old, and an upload would put its old grades back.
            other_columns=bool(request.into),
        )
    except MaximumError:
        raise
    except InputError as error:
        hint = "" if request.into else " Name the system's grade export with --into FILE."
        raise InputError(f"{error}{hint}") from None
    path = request.folder(assignment) / f"{request.to}-grades{filled.suffix}"
    write_atomically(path, filled.content)
    cells = "1 cell" if filled.changed == 1 else f"{filled.changed} cells"
    notes = [f"Filled in {cells} of the column {filled.column}."]
    notes += _scaling(grades, filled)
    replaced, kept, not_zeroed = (
        [state.roster.directory.candidates(identity)[0].id for identity in identities]
        for identities in (filled.replaced, filled.kept, filled.not_zeroed)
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
        "missing but with a grade in the file, which stays": not_zeroed,
        "to be excused in the system": [
            who for who, row in rows.items() if row.status == "excused" and request.to != "canvas"
        ],
        "not in that file": [who for who in rows if grades[who] and who not in found],
    }
    notes += [f"Left out, {why}: {named(students)}." for why, students in left.items() if students]
    if not request.into and not filled.is_new:
        notes.append(
            "The column starts from roster.csv. If staff have entered grades in it since, "
            "name a fresh export with --into FILE."
        )
    if withheld(state):
        notes.append("Some may still hand in, so keep this column hidden from students for now.")
    return Exported({"Grades": path}, notes)


def _printed_points(state: AssignmentState) -> set[Fraction]:
    """The totals on the handouts, to which staff will have set the system's column."""
    return {sum((slot.points for slot in r.slots), Fraction(0)) for r in state.record.revisions}


def _title(assignment: Assignment) -> str:
    if assignment.file.is_file():
        return read_toml(assignment.file, AssignmentSettings).title or assignment.name
    return recorded_settings(assignment, load_record(assignment)).title


def _column_titles(assignment: Assignment) -> list[str]:
    """What its column may be called. A title that also fits another assignment does not count."""
    taken = set()
    for other in assignment.course.assignments():
        if other.name != assignment.name:
            taken.add(comparable(other.name))
            with suppress(InputError):  # A broken draft must not hold up these grades.
                taken.add(comparable(_title(other)))
    title = _title(assignment)
    return [assignment.name] if comparable(title) in taken else [title, assignment.name]


def _scaling(grades: Mapping[str, Grade | None], filled: Filled) -> list[str]:
    """After `generate --replace`, students may have different maxima."""
    maxima = {grade.out_of for grade in grades.values() if grade and not grade.excused}
    points = " or ".join(map(trimmed, sorted(maxima)))
    if not maxima:
        return []
    if not filled.out_of:
        return [f"It gives no maximum, so scores are as they are, out of {points}."]
    out_of, notes = trimmed(filled.out_of), []
    if maxima != {filled.out_of}:
        notes.append(f"Scores are scaled from {points} points to its {out_of}.")
    if filled.is_new:
        notes.append(f"Import it as an item worth {out_of}. For another maximum, use --out-of N.")
    return notes


def _grade(state: AssignmentState, row: Row, missing_as_zero: bool) -> Grade | None:
    if not row.max and row.status != "excused":
        return None
    if row.status == "missing" and missing_as_zero:
        running = may_still_come(state, row.student)
        return None if running else Grade(Fraction(0), row.max)
    return (
        Grade(row.score, row.max, row.status == "excused")
        if row.status in ("graded", "excused")
        else None
    )


def _add_feedback(
    state: AssignmentState, rows: Sequence[Row], request: Request, exported: Exported
) -> None:
    graded = [row for row in rows if row.status == "graded"]
    places = {row.student: row.feedback[request.to] for row in graded if request.to in row.feedback}
    path = request.folder(state.assignment) / f"{request.to}-feedback.zip"
    path.unlink(missing_ok=True)
    if not places:
        exported.notes.append("For feedback, use --to feedback or --to pickup --with-feedback.")
    elif reason := withheld(state):
        exported.notes.append(reason)
    else:
        exported.notes.extend(write_archive(state, path, places))
        exported.files["Feedback"] = path
        if others := [row.student for row in graded if row.student not in places]:
            exported.notes.append(
                f"No feedback, as they handed in some other way: {named(others)}."
            )
