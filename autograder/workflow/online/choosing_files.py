"""What is open about a class's files: which count, whose they are, and when they came."""

from autograder.errors import InputError
from autograder.exact import trimmed
from autograder.workflow import reasons
from autograder.workflow.decisions import log
from autograder.workflow.decisions.holdings import Unused
from autograder.workflow.decisions.pseudonyms import Pseudonyms
from autograder.workflow.notices import Score
from autograder.workflow.online.marked import MarkedClass
from autograder.workflow.online.steps import Step
from autograder.workflow.results.saved import Row
from autograder.workflow.results.sentences import Wording
from autograder.workflow.results.state import AssignmentState

MOST_DAYS_LATE = 366
NEEDS_TIME = (reasons.LateWithoutTime, reasons.NoTimeGiven)
_ABOUT_PAGES = (reasons.PageMissing, reasons.PageDoubled, reasons.PaperMayBeTheirs)


def file_questions(marked: MarkedClass) -> list[str]:
    """The students who are in review for something other than a part's mark or a scanned page."""
    return [r.student for r in marked.summary.rows if r.file_reasons and not waits_for_pages(r)]


def waits_for_pages(row: Row) -> bool:
    return waits_for(row, _ABOUT_PAGES)


def unmatched_in_words(marked: MarkedClass, unused: Unused) -> str:
    """Why one of `marked.state.holdings.unused` cannot be used, for a page."""
    return " ".join(_wording(marked).causes([unused.reason]))


def _wording(marked: MarkedClass) -> Wording:
    return Wording(marked.state.assignment.name, marked.state.names)


def score_in_words(score: Score) -> str:
    if score.status in ("missing", "excused"):
        return f"no score ({score.status})"
    review = " so far (in review)" if score.status == "review" else ""
    return f"{trimmed(score.score)} of {trimmed(score.max)}{review}"


def queue(marked: MarkedClass) -> dict[str, str]:
    """Each of `file_questions` by their pseudonym, in an order that tells nothing."""
    pseudonyms = Pseudonyms(marked.state.assignment.course)
    return dict(sorted((pseudonyms.of(student), student) for student in file_questions(marked)))


def first_reason(marked: MarkedClass, student_id: str) -> str:
    """It names nobody."""
    wording = _wording(marked)._replace(file_labels={})
    return "".join(wording.causes(marked.rows[student_id].file_reasons)[:1])


def settled_by_paper(state: AssignmentState) -> tuple[type[reasons.Reason], ...]:
    """What it settles to say which printing was sat. That does not tell who had which version."""
    if state.record.revision.has_versions:
        return (reasons.PaperInDoubt,)
    return reasons.PaperInDoubt, reasons.CodeMissing


def waits_for(row: Row, wanted: tuple[type[reasons.Reason], ...]) -> bool:
    return any(isinstance(reason, wanted) for reason in row.file_reasons)


def waiting_for(marked: MarkedClass, wanted: tuple[type[reasons.Reason], ...]) -> list[str]:
    return [row.student for row in marked.summary.rows if waits_for(row, wanted)]


def in_dispute(state: AssignmentState, student: str) -> list[log.Decision]:
    """Given no student, those on the whole class."""
    disputes = state.decisions.disputes.get(student, [])
    ids = {i for r in disputes if isinstance(r, reasons.DecisionsDiffer) for i in r.decisions}
    return [decision for decision in state.decisions.in_force if decision.id in ids] if ids else []


def class_decisions(state: AssignmentState) -> list[log.Decision]:
    """Those that settle a doubt for all, and those that differ."""
    own = [*in_dispute(state, ""), *state.decisions.of(log.Lateness), *state.decisions.of(log.Sat)]
    return list({decision.id: decision for decision in own}.values())


def settling_lateness(days: str) -> Step:
    if not (days.isascii() and days.isdigit() and len(days) < 4 and int(days) <= MOST_DAYS_LATE):
        raise InputError(f"Give the days as a whole number from 0 to {MOST_DAYS_LATE}.")
    return Step(lambda staff: staff.settle_lateness(int(days)), needs_preview=True)


def settling_paper(state: AssignmentState, revision: str) -> Step:
    if revision not in [str(own.number) for own in state.record.revisions]:
        raise InputError("Choose the printing that was sat.")
    return Step(lambda staff: staff.settle_paper(int(revision)), needs_preview=True)
