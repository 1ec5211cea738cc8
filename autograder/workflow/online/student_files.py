"""One student's files, as staff need to see them to say which counts. They name nobody."""

from collections.abc import Collection, Iterator, Sequence
from datetime import UTC, datetime
from fractions import Fraction
from functools import cached_property
from typing import Literal, NamedTuple

from autograder.errors import InputError
from autograder.grading import forms
from autograder.lms.roster import Student
from autograder.workflow import reasons
from autograder.workflow.course.cache import digest
from autograder.workflow.course.toml_files import local_time
from autograder.workflow.decisions import log
from autograder.workflow.decisions.attempts import Attempts
from autograder.workflow.intake.matching import Attempt, is_letter
from autograder.workflow.intake.sheet_rows import Entry
from autograder.workflow.intake.submissions import Submission
from autograder.workflow.online.choosing_files import (
    NEEDS_TIME,
    in_dispute,
    settled_by_paper,
    unmatched_in_words,
    waits_for,
)
from autograder.workflow.online.decision_log import Logged, logged
from autograder.workflow.online.marked import MarkedClass
from autograder.workflow.online.one_student import unmistakable_name
from autograder.workflow.online.steps import OvertakenError, Step
from autograder.workflow.results.sentences import Wording
from autograder.workflow.results.state import AssignmentState

_BAD_CELLS = (reasons.BadCell, reasons.AnothersName, reasons.CodeMissing, reasons.Advice)
_NEEDS_SHEET = (*_BAD_CELLS, reasons.AnothersPaper)
_NOT_BY_COUNTING = (*_BAD_CELLS, reasons.PaperInDoubt)
_NO_TIME = datetime.max.replace(tzinfo=UTC)


class Arrival(NamedTuple):
    time: datetime | None = None
    """On the course's clocks."""
    is_given: bool = False
    """Whether staff gave that time."""
    is_late: bool | None = None
    """None if nothing says."""
    days_late: int = 0
    penalty: Fraction = Fraction(0)
    """The share of the points that it would cost."""
    is_after_closing: bool = False
    is_after_keys: bool = False


class HeldFile(NamedTuple):
    file: Submission
    standing: Literal["counts", "in question", "does not count", "rejected"]
    source: str
    variant: str
    """The one that it holds, if it tells."""
    owner: str
    """Of that variant, if it is another student's."""
    can_count: bool
    arrival: Arrival | None = None
    """None for a sheet."""
    problem: str = ""
    is_owners_too: bool = False
    """Whether the variant's owner has handed in the same bytes."""
    rows: tuple[Entry, ...] = ()

    @property
    def doubt(self) -> str:
        """Why it may not be the student's own work."""
        if len(self.file.variants) > 1:
            return "It mixes several variants, so some of it may be copied."
        if self.owner:
            return "It is another student's variant, and would be marked against that one."
        if not (self.variant or self.rows):
            return "It has no code of this assignment, and would be marked against their variant."
        return ""


def other_owner(state: AssignmentState, code: str, student: str) -> str:
    """Whose the variant is, unless it is the student's own or a version that many share."""
    owner = state.index.owner(code) if code else ""
    is_shared = state.record.revision.has_versions and is_letter(owner)
    return "" if is_shared or owner == student else owner


class StudentFiles:
    def __init__(self, marked: MarkedClass, student: Student) -> None:
        self._marked, self.state, self.student = marked, marked.state, student
        self.row, self._work = marked.rows[student.id], marked.state.work(student)
        self.deadline = self.state.decisions.deadline(student.id)
        self.can_be_marked = bool(
            self.state.record.revision.has_versions or self.state.drawn_for(student.id)
        )
        self.files = {held.file.id: held for held in (*self._attempts(), *self._sheets())}
        """By their ids, the earliest first."""
        self.labels = {id_: f"file {number}" for number, id_ in enumerate(self.files, start=1)}

    @property
    def name(self) -> str:
        return unmistakable_name(self.state, self.student)

    def _attempts(self) -> Iterator[HeldFile]:
        holdings, schedule = self.state.holdings, self.state.schedule
        rejected = holdings.rejected.get(self.student.id, [])
        own = [*holdings.attempts.get(self.student.id, []), *rejected]
        timed = Attempts(own, holdings.choice_of, schedule)

        def place(attempt: Attempt) -> tuple[datetime, int, str]:
            """No decision changes it, so a file keeps its number."""
            origin = attempt.origin
            time = schedule.instant(origin.time) if origin and origin.time else _NO_TIME
            return time, (origin and origin.order) or 0, attempt.file.name

        for attempt in sorted(own, key=place):
            file, owner = attempt.file, other_owner(self.state, attempt.variant, self.student.id)
            unused = [u for u in holdings.unused if u.file.id == file.id]
            yield HeldFile(
                file,
                "rejected" if attempt in rejected else self._standing(file),
                _source(attempt),
                attempt.variant,
                owner,
                self.can_be_marked and not (file.refusal or file.is_sheet),
                self._arrival(attempt, timed),
                unmatched_in_words(self._marked, unused[0]) if unused else file.refusal,
                any(a.file.digest == file.digest for a in holdings.attempts.get(owner, [])),
            )

    def _arrival(self, attempt: Attempt, timed: Attempts) -> Arrival:
        schedule, time = self.state.schedule, timed.time(attempt)
        if not time:
            return Arrival(is_late=attempt.origin.late if attempt.origin else None)
        days = schedule.days_late(time, self.deadline) if self.deadline else 0
        release = self.state.decisions.first_release_to(self.student.id)
        return Arrival(
            schedule.on_the_clock(time),
            bool(timed.given_time(attempt)),
            days > 0 if self.deadline else None,
            days,
            schedule.penalty(days),
            bool(self.deadline and time >= schedule.closes(self.deadline)),
            bool(release and time > release.time and attempt.file.digest not in release.held),
        )

    def _sheets(self) -> Iterator[HeldFile]:
        holdings = self.state.holdings
        set_aside = holdings.rows_set_aside(self.student.id)
        entries = [e for e in (*holdings.rows.get(self.student.id, []), *set_aside) if e.cells]
        doubts = self.row.file_reasons
        needs_only_mending = doubts and all(isinstance(r, _NOT_BY_COUNTING) for r in doubts)
        for sheet in holdings.sheets:
            if rows := tuple(entry for entry in entries if entry.sheet is sheet):
                cell = rows[0].row.labels.get("version")
                code = holdings.labels.code(cell).variant if cell else ""
                # Counting the one row that there is mends no cell of it.
                is_pointless = self._work.counted == [sheet.file] and needs_only_mending
                yield HeldFile(
                    sheet.file,
                    "rejected" if rows[0] in set_aside else self._standing(sheet.file),
                    f"The answer sheet {sheet.file.name}, row {rows[0].row.number}",
                    code,
                    other_owner(self.state, code, self.student.id),
                    self.can_be_marked and not is_pointless,
                    rows=rows,
                )

    def _standing(self, file: Submission) -> Literal["counts", "in question", "does not count"]:
        if file not in self._work.counted:
            return "does not count"
        return "in question" if self.row.file_reasons else "counts"

    def in_words(self, listed: Sequence[reasons.Reason]) -> list[str]:
        wording = Wording(self.state.assignment.name, self.state.names, self.labels)
        return [
            f"F{text[1:]}" if text.startswith("file ") else text for text in wording.causes(listed)
        ]

    @property
    def can_be_settled_for_all(self) -> bool:
        return waits_for(self.row, NEEDS_TIME + settled_by_paper(self.state))

    @property
    def needs_time(self) -> bool:
        return waits_for(self.row, (*NEEDS_TIME, reasons.TimeOfAnotherAttempt))

    @property
    def needs_sheet(self) -> bool:
        """Whether a corrected answer sheet would help."""
        if not self.state.holdings.sheets:
            return False
        has_stray_rows = self.student.id in self.state.holdings.rows_in_doubt
        return waits_for(self.row, _NEEDS_SHEET) or bool(has_stray_rows and self.row.file_reasons)

    @cached_property
    def _doubted_parts(self) -> list[tuple[str, str]]:
        """Those whose override was given on other work."""
        about = [r for r in self.row.file_reasons if isinstance(r, reasons.OnOtherWork)]
        return [(question, letter) for reason in about for question, letter in reason.parts]

    @property
    def to_mark_again(self) -> list[str]:
        """The names of those of them that the student's variant has."""
        parts = [part for part in self.row.waiting if part in self._doubted_parts]
        return [self.state.names.name(*part) for part in parts]

    @property
    def decisions(self) -> list[Logged]:
        """Those on the files, and those that keep the student in review. The latest is first."""
        state, student = self.state, self.student.id
        own = [
            *state.decisions.of(log.Assign, student),
            *[o for o in self._work.overrides if (o.question, o.letter) in self._doubted_parts],
            *in_dispute(state, student),
            *(in_dispute(state, "") if self.row.file_reasons else ()),
        ]
        distinct = sorted({d.id: d for d in own}.values(), key=lambda d: d.time, reverse=True)
        return logged(state, distinct, self.labels)

    def _by_colleagues(self, author: str) -> list[log.Decision]:
        """What others than the author have decided about the files, or have taken back."""
        decisions = self.state.decisions
        ids = {
            d.id
            for d in log.of_type(decisions.log, log.Assign)
            if d.file in self.files or decisions.students.get(d.id) == self.student.id
        }
        return [
            d
            for d in decisions.log
            if (d.decision if isinstance(d, log.Withdraw) else d.id) in ids and d.author != author
        ]

    def seen_by(self, author: str) -> str:
        """For a form to carry, so that nobody decides on what they did not see."""
        colleagues = [decision.id for decision in self._by_colleagues(author)]
        return f"{digest(sorted(self.files), self.deadline)}-{digest(colleagues)}"

    def check_seen(self, seen: str, author: str) -> None:
        (files, decisions), then = self.seen_by(author).split("-"), seen.split("-")
        if decisions not in then and (colleagues := self._by_colleagues(author)):
            raise OvertakenError(
                f"Nothing was saved: {colleagues[-1].author} has decided on these files since you "
                "opened the page. Look at that decision, and save again if yours is to replace it."
            )
        if files not in then:
            raise OvertakenError(
                "Nothing was saved: the student's files or deadline have changed since you opened "
                "the page. Look at them as they are now, and save again."
            )

    def step(self, choice: str, time: str, reason: str) -> Step:
        """`choice` is `count` or `reject`, a space and a file's id."""
        action, _, id_ = choice.partition(" ")
        if action not in ("count", "reject") or id_ not in self.files:
            raise InputError("Choose a file to count or to reject.")
        held, label, student = self.files[id_], self.labels[id_], self.name
        if action == "reject":
            if held.standing == "rejected":
                raise InputError(f"{label.capitalize()} has been rejected already.")
            return Step(
                lambda staff: staff.ignore([held.file], student, reason=reason), labels=self.labels
            )
        if not held.can_count:
            raise InputError(f"{label.capitalize()} cannot be marked, so it cannot count.")
        handed_in = local_time(time or None, self.state.schedule.zone, "The time")
        return Step(
            lambda staff: staff.assign(held.file, student, handed_in=handed_in, reason=reason),
            needs_preview=bool(held.doubt),
            warnings=[held.doubt] if held.doubt else [],
            labels=self.labels,
        )


def file_names(marked: MarkedClass, students: Collection[str]) -> dict[str, str]:
    """By their ids. These students' files are called as on their own pages."""
    names = {file.id: file.name for file in marked.state.files}
    for student in marked.state.students:
        if student.id in students:
            names |= StudentFiles(marked, student).labels
    return names


def _source(attempt: Attempt) -> str:
    if not attempt.origin:
        return "Uploaded by staff"
    if attempt.origin.system != "portal":
        return attempt.origin.system.capitalize()
    is_form = attempt.file.stored.endswith(forms.SUFFIX)
    return "The portal's form" if is_form else "The portal, as a notebook"
