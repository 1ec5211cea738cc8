"""Generating an assignment, and generating it again."""

from collections.abc import Iterable, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from msgspec import structs

from autograder.errors import InputError
from autograder.question import Release
from autograder.slots import Slot, identities, repriced
from autograder.workflow.answer_sheets.blank import write_sheets
from autograder.workflow.decisions.log import Amend, in_force, of_type, read_log
from autograder.workflow.folder.course import Assignment
from autograder.workflow.folder.plan import plan
from autograder.workflow.folder.record import (
    load_release,
    load_variant,
    release_path,
    save_release,
    variant_path,
)
from autograder.workflow.folder.register import enrol
from autograder.workflow.folder.stored import encode
from autograder.workflow.folder.students import select
from autograder.workflow.parallel.workers import ONE_PROCESS, Workers
from autograder.workflow.setting.draw import draw_questions, freeze_all, substance
from autograder.workflow.setting.editions import keep_edition
from autograder.workflow.setting.paper import for_paper
from autograder.workflow.setting.print_shop import gather_for_printing
from autograder.workflow.setting.publish import (
    check_formats,
    has_handout,
    notes_on,
    publish,
    publish_changes,
    withdraw,
    withdraw_keys,
)

DEFAULT_FORMATS = ("notebook", "latex")


class Written(NamedTuple):
    students: list[str]
    formats: list[str]
    drawn: list[str]
    """The students whose variants are new."""
    has_versions: bool = False
    """Whether `students` are the letters of versions."""
    for_printing: Sequence[Path] = ()
    notes: Sequence[str] = ()
    """What to look at before printing."""
    sheets: Sequence[Path] = ()
    """An exam's answer sheets."""


def generate(
    assignment: Assignment,
    formats: Iterable[str] = DEFAULT_FORMATS,
    *,
    replace: bool = False,
    keys: bool = True,
    workers: Workers = ONE_PROCESS,
) -> Written:
    """Freeze a variant for each student who has none, then write handouts and keys.

    Formats that were generated before are kept up to date too, while their files are there.
    `replace` draws for everyone again. Earlier variants stay in the record, and still grade.
    """
    with assignment.writing("releases", "handouts", "keys"):
        return _generate(assignment, formats, replace, keys, workers)


def _generate(
    assignment: Assignment, formats: Iterable[str], replace: bool, keys: bool, workers: Workers
) -> Written:
    formats, release, seed = check_formats(formats), plan(assignment), assignment.course.seed()
    roster = assignment.course.roster()
    students = list(release.variants) or sorted(student.id for student in roster)
    before = load_release(assignment) if release_path(assignment).exists() else release
    has_changed = _asked(before) != _asked(release)
    if has_changed and not replace:
        raise InputError(
            f"The questions in {assignment.file} or their versions, conventions, models or "
            "wording have changed since they were generated. Undo the change, or run again with "
            "--replace. What was handed out will still grade."
        )
    _check_spelling(assignment, students, before)
    formats = check_formats([*formats, *_formats_in_use(assignment, before)])
    release = for_paper(assignment, release, before, roster)
    stored = {path.name for path in assignment.folder("releases").glob("variants/*.json")}
    kept = {
        student: code
        for student, code in before.variants.items()
        if not replace and f"{code}.json" in stored
    }
    new = [student for student in students if student not in kept]
    codes = freeze_all(assignment, seed, release, new, workers)
    variants = dict(sorted([*kept.items(), *zip(new, codes, strict=True)]))
    replaced = [s for s, code in before.variants.items() if code and variants.get(s) != code]
    withdraw(assignment, replaced)
    if not keys and (before.cover, before.slots) != (release.cover, release.slots):
        withdraw_keys(assignment, list(before.variants))  # They would show the old points.
    # Nothing has been replaced if a student has merely left.
    is_replaced = has_changed or any(s in variants for s in replaced)
    written = sorted({*before.formats, *formats})
    release = structs.replace(
        release, formats=written, variants=variants, former=_former(before, release, is_replaced)
    )
    enrol(roster, assignment.course.register)
    keep_edition(assignment, before, release)
    save_release(assignment, release)
    notes = publish_changes(
        assignment, release, [variants[s] for s in students], formats, workers, keys
    )
    notes += _lapsed_amendments(assignment, before, release) if replace else []
    if is_replaced and release.cover.exam and not release.has_versions:
        notes.append("For anyone who sat the earlier printing, type the code from their paper.")
    piles = gather_for_printing(assignment, release, formats)
    drawn = [student for student in new if before.variants.get(student) != variants[student]]
    sheets = write_sheets(assignment, release, workers)
    return Written(students, formats, drawn, release.has_versions, piles, notes, sheets)


def _former(before: Release, release: Release, is_replaced: bool) -> list[list[Slot]]:
    former = [*before.former, before.slots] if is_replaced else before.former
    return list({identities(own): repriced(own, release.slots) for own in former}.values())


def _formats_in_use(assignment: Assignment, release: Release) -> list[str]:
    """Left as they are, these would show old dates, points or wording beside the new."""
    return [
        name
        for name in release.formats
        if any(has_handout(assignment, student, name) for student in release.variants)
    ]


def _lapsed_amendments(assignment: Assignment, before: Release, release: Release) -> list[str]:
    amendments = of_type(in_force(read_log(assignment)), Amend)
    lapsed = {
        a.question for a in amendments if a.concerns(before.slots) and not a.concerns(release.slots)
    }
    return [
        f"The amendment of what was q{number} holds only for those who hand in an old notebook. "
        "If the new one needs it too, amend that."
        for number, slot in enumerate(before.slots, start=1)
        if slot.identity in lapsed
    ]


def _asked(release: Release) -> object:
    return release.has_versions, [(slot.identity, slot.material) for slot in release.slots]


def _check_spelling(assignment: Assignment, students: Sequence[str], before: Release) -> None:
    recorded = {student.casefold(): student for student in before.variants}
    for student in students:
        if (earlier := recorded.get(student.casefold(), student)) != student:
            raise InputError(
                f"roster.csv has the id {student!r}, but {assignment.name} was generated for "
                f"{earlier!r}. Spell it as before: another id would get other questions."
            )


def regenerate(
    assignment: Assignment,
    formats: Iterable[str] | None = None,
    *,
    student: str | None = None,
    keys: bool = True,
    workers: Workers = ONE_PROCESS,
) -> Written:
    """Write the files again from the record, by default in each format generated so far."""
    with assignment.writing("handouts", "keys"):
        release = load_release(assignment)
        formats, variants = (
            check_formats(formats or release.formats),
            select(assignment, release, student),
        )
        notes = notes_on(
            publish(
                assignment,
                release,
                list(variants.values()),
                formats,
                workers,
                keys=keys,
                whole_class=not student,
            )
        )
        piles = [] if student else gather_for_printing(assignment, release, formats)
        sheets = [] if student else write_sheets(assignment, release, workers)
    return Written(list(variants), formats, [], release.has_versions, piles, notes, sheets)


def verify(
    assignment: Assignment, *, student: str | None = None, workers: Workers = ONE_PROCESS
) -> list[str]:
    """Draw again from the seed, and name each difference from the record."""
    release = load_release(assignment)
    step = partial(_differences, assignment, assignment.course.seed(), release.slots)
    found = workers.map(step, list(select(assignment, release, student).items()), "Verifying")
    return [difference for differences in found for difference in differences]


def _differences(
    assignment: Assignment, seed: str, slots: Sequence[Slot], entry: tuple[str, str]
) -> list[str]:
    student, code = entry
    variant = load_variant(assignment, code)
    if (variant.student, variant.code, len(variant.questions)) != (student, code, len(slots)):
        return [f"{student}: {variant_path(assignment, code)} is not this student's whole variant"]
    differences = []
    redrawn = draw_questions(assignment, seed, slots, variant.is_version, student)
    for stored, fresh in zip(variant.questions, redrawn, strict=True):
        old, new = substance(stored), substance(fresh)
        aspects = [aspect for aspect in old if encode(old[aspect]) != encode(new[aspect])]
        if not aspects and encode(structs.replace(stored, slot=fresh.slot)) != encode(fresh):
            aspects = ["wording or pictures"]
        if aspects:
            differences.append(f"{student}, {stored.id} ({stored.kind}): {', '.join(aspects)}")
    return differences
