"""One student's dealings with one assignment: fetching it, handing in, and their marks."""

from collections.abc import Mapping, Sequence
from datetime import UTC, datetime, timedelta
from fractions import Fraction
from functools import cached_property

from autograder.errors import InputError
from autograder.grading import forms
from autograder.grading.cells import UnusableError, read_cells
from autograder.grading.marks import Result
from autograder.grading.responses import variant_codes
from autograder.lms.archives import LARGEST_FILE
from autograder.question import Variant
from autograder.workflow.decisions.log import Assign, Extend
from autograder.workflow.intake.portal import Kept, keep, kept
from autograder.workflow.intake.submissions import content_digest
from autograder.workflow.online.answer_form import AnswerForm
from autograder.workflow.online.drafts import draft_folder
from autograder.workflow.online.regrades import Outcome, outcomes
from autograder.workflow.online.shown import ready_to_show
from autograder.workflow.results.saved import load_result
from autograder.workflow.results.state import AssignmentState

MOST_ATTEMPTS = 200
MOST_STORED = 256 * 2**20


def is_open(state: AssignmentState, now: datetime) -> bool:
    """Whether students may have its questions, and hand in."""
    schedule = state.schedule
    return bool(not state.is_exam and schedule.opens and schedule.instant(schedule.opens) <= now)


def is_given_back(state: AssignmentState, student: str, now: datetime) -> bool:
    """Whether it is an exam that the student has sat, and that staff have released."""
    decisions = state.decisions
    if not (state.is_exam and decisions.release and decisions.keys_are_out(now, student)):
        return False
    result = load_result(state.assignment, student)
    return bool(result and result.marks)


class SubmissionService:
    def __init__(
        self,
        state: AssignmentState,
        student: str,
        now: datetime | None = None,
        hides_marks: bool = False,
    ) -> None:
        """Marks are hidden while a file of the course is broken, as they may be out of date."""
        self._hides_marks = hides_marks
        self.state, self.assignment, self.student = state, state.assignment, student
        self.now, self.cover = now or datetime.now(UTC), state.cover
        self.code = "" if state.is_exam else state.drawn_for(student)
        """Of the variant that they can fetch and answer."""
        self.excused = state.decisions.is_excused(student)
        self.due = state.decisions.deadline(student)

    @cached_property
    def attempts(self) -> list[Kept]:
        return kept(self.assignment, self.student)

    @cached_property
    def variant(self) -> Variant:
        return self.state.variant(self.code)

    @cached_property
    def has_handed_in(self) -> bool:
        """Here, or by another way that has been graded, such as a learning system."""
        if self.attempts:
            return True
        result = load_result(self.assignment, self.student)
        return bool(result and result.marks and result.files)

    @cached_property
    def regrades(self) -> list[Outcome]:
        return list(outcomes(self.state, self.student, self.result))

    @property
    def staff_chose(self) -> bool:
        """Whether staff have settled which file counts since the last attempt."""
        choices = self.state.decisions.of(Assign, self.student)
        return any(choice.time > self.attempts[-1].time for choice in choices)

    def is_late(self, time: datetime) -> bool:
        return bool(self.due and time >= self.state.schedule.end(self.due))

    @property
    def late_work_ends(self) -> datetime | None:
        """The last minute in which it is taken, on the course's clocks. None if it never is."""
        schedule = self.state.schedule
        if not self.due or schedule.closes(self.due) <= schedule.end(self.due):
            return None
        return schedule.on_the_clock(schedule.closes(self.due) - timedelta(minutes=1))

    @property
    def penalty(self) -> Fraction:
        """The share of the points that work would lose if it came now."""
        schedule = self.state.schedule
        return schedule.penalty(schedule.days_late(self.now, self.due) if self.due else 0)

    @property
    def accepts(self) -> bool:
        """A student who can see their solutions has handed in for the last time, unless staff
        have given them more time since.
        """
        if not self.code or (self.due and self.now >= self.state.schedule.closes(self.due)):
            return False
        release = self.state.decisions.release_to(self.student)
        if not release or self.now < release.time:
            return True
        extensions = self.state.decisions.of(Extend, self.student)
        is_extended = any(not e.excuses and e.time > release.time for e in extensions[-1:])
        return is_extended or not (self.attempts or self._saved_result())

    @cached_property
    def result(self) -> Result | None:
        """Once it is released, final, up to date, and that of the last attempt."""
        return self._saved_result() if self._was_graded and not self.is_updating else None

    @cached_property
    def _was_graded(self) -> bool:
        return bool(self._saved_result())

    @cached_property
    def is_updating(self) -> bool:
        """Whether there are marks, but they may be about to change."""
        return self._was_graded and (
            self._hides_marks or not ready_to_show(self.state, self.student)
        )

    def _saved_result(self) -> Result | None:
        if not self.state.decisions.keys_are_out(self.now, self.student):
            return None
        result = load_result(self.assignment, self.student)
        if not (result and result.marks and result.status == "graded"):
            return None
        last = [attempt.path.name for attempt in self.attempts[-1:]]
        return result if all(any(f.endswith(name) for f in result.files) for name in last) else None

    def hand_in_notebook(self, content: bytes) -> Kept:
        try:
            codes = variant_codes(read_cells(content))
        except UnusableError as error:
            raise InputError(_for_a_student(content, error)) from None
        if len(codes) > 1:
            raise InputError("It has cells from several notebooks. Keep only those of your own.")
        if not codes or self.state.index.owner(codes[0]) != self.student:
            raise InputError("It is not your notebook for this assignment. Download yours here.")
        return self._keep(".ipynb", content)

    def hand_in_form(
        self, typed: Mapping[str, str], photos: Mapping[str, Sequence[bytes]] | None = None
    ) -> Kept:
        """If it is refused, all that it holds is in the draft."""
        for last in self.attempts[-1:]:  # This one builds on it, even if it began a moment sooner.
            self.now = max(self.now, last.time + timedelta(microseconds=1))
        form = self.form
        try:
            attempt = self._keep(forms.SUFFIX, form.attempt(typed, photos or {}))
        except InputError:
            form.draft.save()
            raise
        form.clear_handed_in()
        return attempt

    @cached_property
    def form(self) -> AnswerForm:
        return AnswerForm(self.state, self.student, self.attempts, self.now)

    @cached_property
    def drafted(self) -> list[str]:
        """The parts for which something has been typed that is in no attempt."""
        is_begun = self.code and draft_folder(self.assignment, self.student).exists()
        return self.form.unsent_parts() if is_begun else []

    @property
    def draft_key(self) -> str:
        """Under which a browser keeps what it could not send. It does not tell whose that is."""
        return content_digest(f"{self.student} {self.code}".encode())

    @property
    def is_replaced(self) -> bool:
        """Whether the last attempt is of questions that the student no longer has."""
        contents = [attempt.path.read_bytes() for attempt in self.attempts[-1:]]
        return any(variant_codes(read_cells(content)) != [self.code] for content in contents)

    def _keep(self, suffix: str, content: bytes) -> Kept:
        if not self.accepts:
            raise InputError("This assignment no longer takes work. Ask the staff.")
        if len(content) > LARGEST_FILE:
            raise InputError("Its photos are too large together. Hand in a few at a time.")
        stored = sum(attempt.path.stat().st_size for attempt in self.attempts)
        if len(self.attempts) >= MOST_ATTEMPTS or stored + len(content) > MOST_STORED:
            raise InputError("You have reached the limit on attempts. Ask the staff.")
        path = keep(self.assignment, self.student, self.now, suffix, content)
        del self.attempts
        vars(self).pop("form", None)
        return next(attempt for attempt in self.attempts if attempt.path == path)


def _for_a_student(content: bytes, error: UnusableError) -> str:
    choose = "Choose the .ipynb file that Jupyter saved."
    if content.startswith((b"PK\x03\x04", b"\x1f\x8b", b"Rar!", b"7z\xbc\xaf")):
        return f"It is a zip, another archive or an office document, not a notebook. {choose}"
    if content.startswith((b"%PDF", b"\x89PNG", b"\xff\xd8\xff")):
        return f"{error.cause} {choose} A photo of a written answer goes into the form."
    return f"{error.cause} {choose}"
