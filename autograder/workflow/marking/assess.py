"""One student's result: a plain function of their work, their variant and the rules."""

from collections.abc import Mapping, Sequence, Set
from fractions import Fraction
from typing import NamedTuple

from autograder.errors import InputError
from autograder.grading.marking import mark_variant
from autograder.grading.marks import Mark, Result, Status, total, worth
from autograder.grading.reading import Reading
from autograder.grading.sandbox import Sandbox
from autograder.grading.sheets import read_attempts
from autograder.question import Revision, Scheme, Variant
from autograder.slots import Slot
from autograder.workflow import reasons
from autograder.workflow.course.names import PartId
from autograder.workflow.course.schedule import Schedule
from autograder.workflow.decisions.log import Amend, Override
from autograder.workflow.decisions.work import Work
from autograder.workflow.marking.digests import AnswerDigests
from autograder.workflow.marking.effects import amend_variant, apply_all_or_nothing, override_mark
from autograder.workflow.marking.held_answers import HeldAnswers
from autograder.workflow.marking.papers import read_paper
from autograder.workflow.marking.sheets import mark_entered, sheet_questions, surplus
from autograder.workflow.reasons import Reason


class Rules(NamedTuple):
    """What holds for the whole class."""

    revision: Revision
    scheme: Scheme
    amendments: list[Amend]
    schedule: Schedule

    def most(self, slot: Slot) -> Fraction:
        """What the question is worth, less the parts that were dropped."""
        drops = [a for a in self.amendments if a.action == "drop" and a.changes_marks_of(slot)]
        worth = self.scheme.priced(slot).worth
        lost = {a.letter: worth.of_part(a.letter, a.parts) for a in drops}
        return Fraction(0) if "" in lost else max(worth.points - sum(lost.values()), Fraction(0))


class Assessment(NamedTuple):
    result: Result
    """Its note is still empty."""
    reasons: list[Reason]
    waiting: list[PartId] = []  # noqa: RUF012
    """The parts that an override would settle."""
    file_reasons: Sequence[Reason] = ()
    """Those of `reasons` that keep it in review for something other than a part's mark."""
    unread: Sequence[PartId] = ()
    """Those of `waiting` that staff have yet to read from the paper."""
    confirmed: Sequence[PartId] = ()
    """The parts whose marks rest on a machine's reading of handwriting."""


def unmarked(work: Work, rules: Rules) -> Assessment:
    """For a student with nothing to mark. A zero is for the instructor to give."""
    listed = [*work.doubts, *work.holds, *work.notes]
    if not (work.variant or rules.revision.has_versions):
        listed.append(reasons.NoVariant())
    elif not work.variant and work.counted and not work.entered:
        listed.append(_choice(work))
    is_open = work.counted or work.holds
    status: Status = "excused" if work.excused else "review" if is_open else "missing"
    most = sum(map(rules.most, rules.revision.slots), Fraction(0))
    files = [file.name for file in work.files]
    result = Result(work.student.id, status, work.variant, Fraction(0), most, [], "", files)
    return Assessment(
        result, listed, file_reasons=[r for r in listed if is_open and r not in work.notes]
    )


def assess(
    work: Work,
    variant: Variant,
    others: Mapping[str, Variant],
    contents: Mapping[str, bytes],
    rules: Rules,
    sandbox: Sandbox,
) -> Assessment:
    """`others` has the variants of earlier attempts, and `contents` each file by its digest."""
    holds, notes = list(work.holds), list(work.notes)
    on_paper = read_paper(variant, work.paper) if work.paper and not work.doubts else {}
    if work.entered and not work.doubts:
        readings, by_question, sheet_notes = mark_entered(variant, work.entered, on_paper)
        holds += surplus(variant, work.entered)
        notes += sheet_notes
    elif on_paper:
        readings = {name: own.reading for name, own in on_paper.items()}
        by_question = mark_variant(variant, readings)
    else:
        try:
            readings = _read(work, variant, others, contents, sandbox)
            by_question = mark_variant(variant, readings)
        except (InputError, OSError):
            raise
        except Exception as error:  # Our fault must neither cost marks nor stop the class.
            notes.append(reasons.GraderFailed(f"{error!r:.200}"))
            failure = Reading(doubt="The grader failed on your notebook.")
            readings = dict.fromkeys(variant.answers, failure)
            by_question = mark_variant(variant, readings)
    amend_variant(variant, by_question, rules.amendments)
    marks = {
        PartId(question.slot.id, part.letter): mark
        for question, own in zip(variant.questions, by_question, strict=True)
        for part, mark in zip(question.parts, own, strict=True)
    }
    digests = AnswerDigests(work, variant, others, contents)
    again = _override(work, variant, marks, digests)
    scored_whole = {o.question for o in work.overrides if o.shared_by and o.variant == work.variant}
    apply_all_or_nothing(variant, by_question, scored_whole)
    pending = [part for part, mark in marks.items() if mark.status == "review"]
    rivalry = _rivalry(work, variant, {part: marks[part].name for part in pending}, digests)
    doubts = work.doubts if pending else []
    listed = [*doubts, *holds, *again, *notes]
    # What an answer sheet or a decision has settled does not rest on the paper.
    states = {
        part: own.state
        for part, mark in marks.items()
        if (own := on_paper.get(mark.name)) and readings[mark.name] is own.reading
    }
    unread = [part for part in pending if states.get(part) == "unread"]
    confirmed = [p for p in states if states[p] == "confirmed" and not marks[p].decided]
    if unread:
        listed.append(reasons.ToRead(unread))
    if (to_review := [part for part in pending if part not in unread]) and not work.doubts:
        listed += [reasons.ToReview(to_review), *_advice(variant, marks, to_review, readings)]
    listed += rivalry
    has_rivals = work.doubts or len(work.counted + work.earlier) > 1
    has_notebooks = not work.is_on_paper and any(not file.is_scan for file in work.files)
    if has_notebooks and (_is_about_files(holds) or (pending and has_rivals)):
        listed.append(_choice(work))
    if all(mark.status == "blank" for mark in marks.values()):
        listed.append(reasons.Untouched())
    waiting = [*pending, *[PartId(*p) for r in again for p in r.parts if p in marks]]
    for part, mark in marks.items():
        if part in waiting or mark.decided == "overridden":
            mark.answer_digest = digests.of(mark.name)
    is_open = bool(holds or again or pending)
    result = _result(work, variant, list(marks.values()), rules.schedule, is_open)
    on_other_work = [reason for reason in again if _is_on_work_that_is_gone(reason, marks)]
    file_reasons = [*doubts, *holds, *rivalry, *on_other_work]
    return Assessment(result, listed, list(dict.fromkeys(waiting)), file_reasons, unread, confirmed)


def _is_on_work_that_is_gone(reason: reasons.AboutParts, marks: Mapping[PartId, Mark]) -> bool:
    """A part that the new variant has too is simply marked again."""
    if isinstance(reason, reasons.OverrideOnOtherVariant):
        return any(part not in marks for part in reason.parts)
    return isinstance(reason, reasons.WorkIsGone | reasons.PageIsGone)


def _rivalry(
    work: Work, variant: Variant, pending: Mapping[PartId, str], digests: AnswerDigests
) -> list[Reason]:
    """Where files that all count differ on the `pending` parts, which come with their names."""
    if work.doubts or not pending:
        return []
    if work.entered:
        sheets = [file.label for file in work.counted]
        return sheet_questions(variant, work.entered, sheets, list(pending))
    differing = [part for part, name in pending.items() if digests.files_differ(name)]
    return [reasons.FilesDiffer(differing)] if differing else []


def _result(
    work: Work, variant: Variant, marks: list[Mark], schedule: Schedule, is_open: bool
) -> Result:
    score, most = total(marks), worth(marks)
    penalty = min(score, most * schedule.penalty(work.days_late)) if work.days_late else Fraction(0)
    return Result(
        student=work.student.id,
        status="excused" if work.excused else "review" if is_open else "graded",
        variant=variant.code,
        score=score - penalty,
        max=most,
        marks=marks,
        files=list(dict.fromkeys(file.name for file in (*work.counted, *work.files))),
        handed_in=work.handed_in,
        late=work.late,
        penalty=penalty,
        questions=[question.slot.id for question in variant.questions],
    )


def _read(
    work: Work,
    variant: Variant,
    others: Mapping[str, Variant],
    contents: Mapping[str, bytes],
    sandbox: Sandbox,
) -> dict[str, Reading]:
    if work.doubts or not work.counted:
        doubt = "Staff have to settle which file is yours." if work.doubts else ""
        return dict.fromkeys(variant.answers, Reading(doubt=doubt))
    held_answers = HeldAnswers(work, variant, others, lambda file: contents[file.digest])
    sheets = [held_answers.given(file).sheet for file in work.counted]
    return read_attempts(variant.answers, sheets, sandbox, held_answers.dropped)


def _override(
    work: Work, variant: Variant, marks: Mapping[PartId, Mark], digests: AnswerDigests
) -> list[reasons.AboutParts]:
    """Returns the reasons for staff to look again."""
    again: list[reasons.AboutParts] = []
    latest: dict[PartId, Override] = {}
    for part in dict.fromkeys(PartId(o.question, o.letter) for o in work.overrides):
        own = [o for o in work.overrides if (o.question, o.letter) == part]
        if part in marks and all(override.variant == work.variant for override in own):
            has_work = bool(work.evidence(marks[part].name))
            again += override_mark(marks[part], own, has_work, digests)
            latest[part] = own[-1]
        else:
            again.append(reasons.OverrideOnOtherVariant([part]))
    for part, override in latest.items():
        if override.shared_by and marks[part].decided == "overridden":
            slot = next(slot for slot in variant.slots if slot.id == part.question)
            by_letter = {p.letter: mark for p, mark in marks.items() if p.question == slot.id}
            sharing = {p.letter for p, o in latest.items() if p.question == slot.id and o.shared_by}
            if _is_share_in_doubt(override, slot, by_letter, sharing):
                again.append(reasons.OverrideWasShared([part]))
    return again


def _is_share_in_doubt(
    override: Override, slot: Slot, marks: Mapping[str, Mark], sharing: Set[str]
) -> bool:
    """Staff did not say which parts earned a question's score. That matters once other parts count
    than those that they scored. `marks` are the question's, by their letters, and `sharing` are the
    letters that still have their share.
    """
    amended = {letter for letter, mark in marks.items() if mark.decided in ("dropped", "credited")}
    unscored = marks.keys() - amended - sharing
    if slot.marking.all_or_nothing != "question":  # Here staff may score a part by itself.
        by_themselves = {letter for letter in unscored if marks[letter].decided == "overridden"}
        unscored -= {*override.shared_by, *by_themselves}
    is_partial = 0 < override.score < override.out_of
    return bool(unscored) or (is_partial and not amended.isdisjoint(override.shared_by))


def _advice(
    variant: Variant,
    marks: Mapping[PartId, Mark],
    pending: Sequence[PartId],
    readings: Mapping[str, Reading],
) -> list[Reason]:
    rivalled = {q.slot.id for q in variant.questions if any(part.rival for part in q.parts)}
    advice: list[Reason] = []
    for part in pending:
        if part.question in rivalled and marks[part].read is not None:
            advice.append(reasons.KeyInDoubt([part]))
        elif text := readings[marks[part].name].staff:
            advice.append(reasons.Advice(text))
    return advice


def _is_about_files(holds: Sequence[Reason]) -> bool:
    elsewhere = reasons.DecisionsDiffer | reasons.LateWithoutTime | reasons.NoTimeGiven
    return any(not isinstance(hold, elsewhere) for hold in holds)


def _choice(work: Work) -> Reason:
    return reasons.ChoiceNeeded([file.label for file in work.files])
