"""Grading all that an assignment holds. Results are derived, so this can always be run again."""

import dataclasses
from collections.abc import Iterable, Mapping
from fractions import Fraction
from functools import partial
from itertools import chain

from msgspec.structs import replace

from autograder.errors import InputError
from autograder.files import file_name, write_atomically
from autograder.formats import html
from autograder.grading.marking import mark_variant
from autograder.grading.marks import Mark, Result, Status, total
from autograder.grading.reading import Reading
from autograder.grading.sandbox import Sandbox
from autograder.grading.sheets import read_attempts
from autograder.question import FORMAT, Release, Variant
from autograder.workflow.course import Assignment, Location
from autograder.workflow.matching import Matcher, Work
from autograder.workflow.plan import with_current_points
from autograder.workflow.record import load_variant
from autograder.workflow.results import Grades, save_grades
from autograder.workflow.submissions import arrivals, held, read_held, take_in
from autograder.workflow.workers import ONE_PROCESS, Workers


def grade(
    assignment: Assignment, paths: Iterable[Location] = (), *, workers: Workers = ONE_PROCESS
) -> Grades:
    """Keep a copy of each file that the paths name, mark all that is held, and save results."""
    with assignment.writing("submissions", "results"):
        return _grade(assignment, paths, workers)


def _grade(assignment: Assignment, paths: Iterable[Location], workers: Workers) -> Grades:
    sandbox = assignment.course.sandbox()
    release, roster = with_current_points(assignment), assignment.course.roster()
    matcher = Matcher(assignment, release, roster)
    keep = partial(take_in, assignment.folder("submissions"))
    matcher.add(chain(*workers.map(keep, arrivals(assignment, paths), "Taking in")))
    matcher.add(chain(*workers.map(partial(read_held, assignment), held(assignment), "Reading")))
    step = partial(_grade_student, assignment, replace(release, variants={}), sandbox)
    results = workers.map(step, list(matcher.work.values()), "Marking")
    grades = Grades(FORMAT, results, matcher.unmatched)
    save_grades(assignment, grades, roster)
    return grades


def _grade_student(
    assignment: Assignment, release: Release, sandbox: Sandbox, work: Work
) -> Result:
    student = work.student.id
    if not (work.files and work.variant):
        most = sum((slot.points for slot in release.slots), Fraction(0))
        notes = [*work.doubts, *_unusable(work)]
        notes += [] if work.variant else ["No variant has been generated for this student."]
        status: Status = "review" if work.files else "missing"
        return Result(student, status, work.variant, Fraction(0), most, [], " ".join(notes))
    variant = release.priced(load_variant(assignment, work.variant))
    memory = assignment.folder("results").joinpath("runs", file_name(student))
    readings, by_question = _mark(variant, work, dataclasses.replace(sandbox, memory=memory))
    marks = list(chain(*by_question))
    # A notebook that cannot be read may be the attempt that should count.
    broken_attempt = any(".ipynb" in file.file.lower() for file in work.unusable)
    result = Result(
        student,
        "review" if broken_attempt or any(m.status == "review" for m in marks) else "graded",
        variant.code,
        total(marks),
        variant.points,
        marks,
        _note(work, marks, readings, broken_attempt),
    )
    questions = [
        (question, total(own), list(zip(question.parts, own, strict=True)))
        for question, own in zip(variant.questions, by_question, strict=True)
    ]
    context = {"cover": release.cover, "variant": variant, "result": result, "questions": questions}
    page = html.page(
        "feedback.html", assignment.course.templates, name=work.student.name, **context
    )
    write_atomically(assignment.feedback(student), page)
    return result


def _mark(
    variant: Variant, work: Work, sandbox: Sandbox
) -> tuple[dict[str, Reading], list[list[Mark]]]:
    doubt = Reading(doubt="Staff have to settle which file is yours.")
    if not work.doubts:
        try:
            readings = read_attempts(variant.answers, work.sheets, sandbox)
            return readings, mark_variant(variant, readings)
        except (InputError, OSError):
            raise
        except Exception as error:  # Our fault must neither cost marks nor stop the class.
            report = f"The grader failed on this notebook ({error!r:.200}). Please report that."
            doubt = Reading(doubt="The grader failed on your notebook.", staff=report)
    readings = dict.fromkeys(variant.answers, doubt)
    return readings, mark_variant(variant, readings)


def _unusable(work: Work) -> list[str]:
    return [f"{entry.file} could not be used." for entry in work.unusable]


def _note(
    work: Work, marks: list[Mark], readings: Mapping[str, Reading], broken_attempt: bool
) -> str:
    pending = [mark.name for mark in marks if mark.status == "review"]
    notes = [*work.doubts, *_unusable(work)]
    if pending and not work.doubts:
        notes.append(f"To review: {', '.join(pending)}.")
        notes += dict.fromkeys(readings[name].staff for name in pending if readings[name].staff)
    if work.doubts or broken_attempt or (pending and len(work.files) > 1):
        files = ", ".join(dict.fromkeys([*work.files, *[entry.stored for entry in work.unusable]]))
        notes.append(f"Move out any file that does not count, and its original: {files}.")
    if all(mark.status == "blank" for mark in marks):
        notes.append("Handed in untouched: no part is answered.")
    if work.replaced:
        notes.append("Marked against a variant that has since been replaced.")
    return " ".join(notes)
