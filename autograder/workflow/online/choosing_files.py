"""What is open about a class's files: which count, whose they are, and when they came."""

from collections.abc import Callable, Mapping, Sequence
from datetime import datetime
from typing import NamedTuple

from autograder.errors import InputError
from autograder.exact import trimmed
from autograder.workflow import reasons
from autograder.workflow.course.cache import digest
from autograder.workflow.decisions import log
from autograder.workflow.decisions.holdings import Unused
from autograder.workflow.decisions.pseudonyms import Pseudonyms
from autograder.workflow.notices import Score
from autograder.workflow.online.marked import MarkedClass
from autograder.workflow.results.saved import Row
from autograder.workflow.results.sentences import Wording
from autograder.workflow.results.state import AssignmentState
from autograder.workflow.staff.decide import Decided, Staff
from autograder.workflow.staff.history import in_words

MOST_DAYS_LATE = 366
NEEDS_TIME = (reasons.LateWithoutTime, reasons.NoTimeGiven)
NEEDS_PAPER = (reasons.CodeMissing, reasons.PaperInDoubt)


class OvertakenError(InputError):
    """What a page showed no longer holds, so its decision is not made."""


class Step(NamedTuple):
    """A decision that a form asks for."""

    make: Callable[[Staff], Decided]
    done: str
    """What to say afterwards."""
    question: str = ""
    """If staff have to see what it changes before it is made, what they are asked."""
    basis: str = ""
    """A digest of what that preview rests on."""


class Taken(NamedTuple):
    """Decisions in force that are shown, and taken back, as one."""

    ids: list[str]
    what: str
    author: str
    time: datetime
    reason: str
    is_for_class: bool
    is_mark: bool

    @classmethod
    def of(
        cls, state: AssignmentState, decision: log.Decision, labels: Mapping[str, str]
    ) -> "Taken":
        """`labels` says what to call files, by their ids."""
        file = labels.get(decision.file, "") if isinstance(decision, log.Assign) else ""
        what = in_words(decision, state.record, state.names, file)
        time = state.schedule.on_the_clock(decision.time)
        is_for_class = not isinstance(decision, log.Personal | log.RubricLine)
        is_mark = isinstance(decision, log.Override)
        return cls(
            [decision.id], what, decision.author, time, decision.reason, is_for_class, is_mark
        )


def file_questions(marked: MarkedClass) -> list[str]:
    """The students who are in review for something other than a part's mark."""
    return [row.student for row in marked.summary.rows if row.file_reasons]


def reasons_in_words(marked: MarkedClass, student_id: str) -> list[str]:
    """Why the result is as it is, for a page. The sentences may name files and other students."""
    return _wording(marked).causes(marked.rows[student_id].reasons)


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


def waits_for(row: Row, wanted: tuple[type[reasons.Reason], ...]) -> bool:
    return any(isinstance(reason, wanted) for reason in row.file_reasons)


def waiting_for(marked: MarkedClass, wanted: tuple[type[reasons.Reason], ...]) -> list[str]:
    return [row.student for row in marked.summary.rows if waits_for(row, wanted)]


def in_dispute(state: AssignmentState, student: str) -> list[log.Decision]:
    """Given no student, those on the whole class."""
    disputes = state.decisions.disputes.get(student, [])
    ids = {i for r in disputes if isinstance(r, reasons.DecisionsDiffer) for i in r.decisions}
    return [decision for decision in state.decisions.in_force if decision.id in ids] if ids else []


def class_decisions(state: AssignmentState) -> list[Taken]:
    """Those that settle a doubt for all, and those that differ."""
    own = [*in_dispute(state, ""), *state.decisions.of(log.Lateness), *state.decisions.of(log.Sat)]
    return [Taken.of(state, decision, {}) for decision in {d.id: d for d in own}.values()]


def settling_lateness(marked: MarkedClass, days: str) -> Step:
    if not (days.isascii() and days.isdigit() and len(days) < 4 and int(days) <= MOST_DAYS_LATE):
        raise InputError(f"Give the days as a whole number from 0 to {MOST_DAYS_LATE}.")
    return Step(
        lambda staff: staff.settle_lateness(int(days)),
        "The work without a time is settled.",
        f"Count what is marked late as late by {days} day{'s' * (int(days) != 1)}, and the other "
        "work without a time as in time?",
        digest(waiting_for(marked, NEEDS_TIME)),
    )


def settling_paper(marked: MarkedClass, revision: str) -> Step:
    state = marked.state
    if revision not in [str(own.number) for own in state.record.revisions]:
        raise InputError("Choose the printing that was sat.")
    earlier = state.decisions.of(log.Sat)
    replacing = f" That replaces what {earlier[-1].author} has decided." if earlier else ""
    return Step(
        lambda staff: staff.settle_paper(int(revision)),
        f"Printing {revision} was sat.",
        f"Did the class sit printing {revision}?{replacing}",
        digest([decision.id for decision in earlier]),
    )


def taking_back(offered: Sequence[Taken], id_: str, is_instructor: bool) -> Step:
    """`id_` is the first of those of one of the `offered`."""
    if not (taken := next((own for own in offered if own.ids[0] == id_), None)):
        raise OvertakenError("That decision has been taken back or replaced meanwhile.")
    if taken.is_for_class and not is_instructor:
        raise InputError("That decision is about the whole class, so it takes an instructor.")
    return Step(lambda staff: staff.withdraw(*taken.ids), f"Taken back: {taken.what}.")
