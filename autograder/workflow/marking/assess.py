"""One student's result and feedback, from their work."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from autograder.errors import InputError
from autograder.formats import html
from autograder.grading.forms import sheet_of
from autograder.grading.marking import mark_variant
from autograder.grading.marks import Mark, Result, Status, total, worth
from autograder.grading.reading import Reading, read_typed
from autograder.grading.responses import Sheet
from autograder.grading.sandbox import Sandbox
from autograder.grading.sheets import read_attempts
from autograder.question import Release, Variant
from autograder.workflow.answer_sheets.marking import mark_entered, surplus
from autograder.workflow.decisions.effects import amend_variant, override_marks
from autograder.workflow.decisions.log import Amend
from autograder.workflow.folder.schedule import Schedule
from autograder.workflow.marking.attempts import Work
from autograder.workflow.marking.submissions import Submission

FAILURE = "The grader failed on this notebook"


class Rules(NamedTuple):
    """What holds for the whole class."""

    release: Release
    amendments: list[Amend]
    schedule: Schedule
    templates: Path


def unmarked(work: Work, rules: Rules) -> Result:
    """For a student with nothing to mark. A zero is for the instructor to give."""
    kept = dict.fromkeys([slot.identity for slot in rules.release.slots], Fraction(1))
    for question, letter, parts in {
        (a.question, a.letter, a.parts)
        for a in rules.amendments
        if a.action == "drop" and a.concerns(rules.release.slots)
    }:
        kept[question] = kept.get(question, 0) - Fraction(1, parts if letter else 1)
    most = sum(
        [s.points * max(kept[s.identity], Fraction(0)) for s in rules.release.slots], Fraction(0)
    )
    notes = [*work.doubts, *work.holds, *work.notes]
    if not (work.variant or rules.release.has_versions):
        notes.append("No variant has been generated for this student.")
    elif not work.variant and work.counted and not work.entered:
        notes.append(_choice(work))
    status: Status = (
        "excused" if work.excused else "review" if work.counted or work.holds else "missing"
    )
    files = [file.name for file in work.files]
    return Result(
        work.student.id, status, work.variant, Fraction(0), most, [], " ".join(notes), files
    )


def assess(
    work: Work,
    variants: Mapping[str, Variant],
    contents: Mapping[str, bytes],
    rules: Rules,
    sandbox: Sandbox,
) -> tuple[Result, str]:
    """The result and the feedback page, from variants by their codes and files by their digests."""
    variant = rules.release.priced(variants[work.variant])
    if work.entered and not work.doubts:
        readings, by_question, notes = mark_entered(variant, work.entered)
        holds = [*work.holds, *surplus(variant, work.entered)]
        work = replace(work, holds=holds, notes=[*work.notes, *notes])
    else:
        readings, by_question = _mark(variants, variant, work, contents, sandbox)
    amend_variant(variant, by_question, rules.amendments)
    marks = list(chain(*by_question))
    overrides = [override for override in work.overrides if override.variant == variant.code]
    holds = [
        reason
        for mark in (marks if overrides else ())
        for reason in override_marks([mark], overrides, work.evidence(mark.name))
    ]
    if len(overrides) < len(work.overrides):
        holds.append("An override was made on another variant: withdraw it.")
    score, most = total(marks), worth(marks)
    penalty = (
        min(score, most * rules.schedule.penalty(work.days_late)) if work.days_late else Fraction(0)
    )
    is_open = holds or work.holds or any(mark.status == "review" for mark in marks)
    result = Result(
        work.student.id,
        "excused" if work.excused else "review" if is_open else "graded",
        variant.code,
        score - penalty,
        most,
        marks,
        _note(work, marks, readings, holds),
        list(dict.fromkeys(file.name for file in (*work.counted, *work.files))),
        work.handed_in,
        work.late,
        penalty,
    )
    questions = [
        (
            question,
            total(own),
            worth(own),
            list(zip(question.parts, own, strict=True)),
        )
        for question, own in zip(variant.questions, by_question, strict=True)
    ]
    context = {
        "cover": rules.release.cover,
        # Staff may have let another's variant count, whose id must not show.
        "variant": variant if variant.is_version else replace(variant, student=work.student.id),
        "result": result,
        "questions": questions,
    }
    name = work.student.name
    if variant.is_version:  # The page's heading has only the letter.
        name = f"{name} ({work.student.id})" if name else work.student.id
    return result, html.page("feedback.html", rules.templates, name=name, **context)


def _mark(
    variants: Mapping[str, Variant],
    variant: Variant,
    work: Work,
    contents: Mapping[str, bytes],
    sandbox: Sandbox,
) -> tuple[dict[str, Reading], list[list[Mark]]]:
    def sheet(file: Submission) -> Sheet:
        return sheet_of(contents[file.digest], file.stored)

    reading = (
        Reading(doubt="Staff have to settle which file is yours.") if work.doubts else Reading()
    )
    if work.counted and not work.doubts:
        try:
            earlier = [read_typed(variant.answers, sheet(file)) for file in work.earlier]
            for code, file in work.replaced:
                typed = read_typed(variants[code].answers, sheet(file))
                earlier.append(variant.carried_over(variants[code], typed))
            sheets = list(map(sheet, work.counted))
            readings = read_attempts(variant.answers, sheets, earlier, sandbox)
            return readings, mark_variant(variant, readings)
        except (InputError, OSError):
            raise
        except Exception as error:  # Our fault must neither cost marks nor stop the class.
            report = f"{FAILURE} ({error!r:.200}). Please report that."
            reading = Reading(doubt="The grader failed on your notebook.", staff=report)
    readings = dict.fromkeys(variant.answers, reading)
    return readings, mark_variant(variant, readings)


def _choice(work: Work) -> str:
    files = ", ".join(dict.fromkeys(f"{file.name} ({file.id})" for file in work.files))
    return f"Use `assign` on the file that counts: {files}."


def _note(
    work: Work, marks: Sequence[Mark], readings: Mapping[str, Reading], holds: Sequence[str]
) -> str:
    pending = [mark.name for mark in marks if mark.status == "review"]
    notes = [*work.doubts * bool(pending), *work.holds, *holds, *work.notes]
    if pending and not work.doubts:
        notes.append(f"To review: {', '.join(pending)}.")
        notes += dict.fromkeys(readings[name].staff for name in pending if readings[name].staff)
    if (
        work.files
        and not work.entered
        and (work.holds or (pending and (work.doubts or len(work.counted + work.earlier) > 1)))
    ):
        notes.append(_choice(work))
    if all(mark.status == "blank" for mark in marks):
        notes.append("Handed in untouched: no part is answered.")
    return " ".join(notes)
