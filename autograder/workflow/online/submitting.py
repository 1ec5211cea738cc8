"""One student's dealings with one assignment: fetching it, handing in, and the receipt."""

from collections.abc import Mapping, Sequence
from datetime import UTC, datetime, timedelta
from functools import cached_property
from typing import NamedTuple

from autograder.answers import Answer, Function, Written, keyless
from autograder.answers.base import LONGEST_ANSWER
from autograder.answers.written import LONGEST_TEXT
from autograder.errors import InputError
from autograder.grading import forms
from autograder.grading.cells import Cell, UnusableError, read_cells
from autograder.grading.echo import ECHO
from autograder.grading.marks import Result
from autograder.grading.reading import Reading, defines, definitions, read_typed
from autograder.grading.responses import Sheet, variant_codes
from autograder.question import Variant
from autograder.variant_code import as_meant
from autograder.workflow.course.record import load_variant
from autograder.workflow.decisions.log import Assign, Extend
from autograder.workflow.intake.portal import Kept, keep, kept
from autograder.workflow.intake.submissions import content_digest
from autograder.workflow.marking.check import CheckedPart, checked_part
from autograder.workflow.online.shown import ready_to_show
from autograder.workflow.results.saved import load_result
from autograder.workflow.results.state import AssignmentState

MOST_ATTEMPTS = 200
MOST_STORED = 256 * 2**20


def is_open(state: AssignmentState, now: datetime) -> bool:
    """Whether students may know that the assignment exists."""
    schedule = state.schedule
    return bool(not state.is_exam and schedule.opens and schedule.instant(schedule.opens) <= now)


class Receipt(NamedTuple):
    attempt: Kept
    digest: str
    counts: Kept
    """The last attempt."""
    late: bool
    parts: list[CheckedPart]
    dropped: list[str]
    """Parts that are blank, though the attempt before answered them."""


class Field(NamedTuple):
    text: str
    in_notebook: bool = False
    """Whether the notebook has an answer that no text can stand for. An empty field keeps it."""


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
        self.code, self.excused = state.drawn_for(student), state.decisions.is_excused(student)
        self.due = state.decisions.deadline(student)

    @cached_property
    def attempts(self) -> list[Kept]:
        return kept(self.assignment, self.student)

    @cached_property
    def variant(self) -> Variant:
        return self.state.variant(self.code)

    @property
    def staff_chose(self) -> bool:
        """Whether staff have settled which file counts since the last attempt."""
        choices = self.state.decisions.of(Assign, self.student)
        return any(choice.time > self.attempts[-1].time for choice in choices)

    def is_late(self, time: datetime) -> bool:
        return bool(self.due and time >= self.state.schedule.end(self.due))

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
            raise InputError(f"{error.cause} Choose the .ipynb file that Jupyter saved.") from None
        if len(codes) > 1:
            raise InputError("It has cells from several notebooks. Keep only those of your own.")
        if not codes or self.state.index.owner(codes[0]) != self.student:
            raise InputError("It is not your notebook for this assignment. Download yours here.")
        return self._keep(".ipynb", content)

    def hand_in_form(self, typed: Mapping[str, str]) -> Kept:
        """`typed` may say how many `attempts` the form started from. If another tab has handed in
        since, a field that was not changed here keeps that tab's answer.
        """
        seen = next((n for n in range(len(self.attempts)) if typed.get("attempts") == str(n)), None)
        start = {}
        if seen is not None:
            known = self.attempts[:seen]
            start = self._fields_after(known, self._last_of(known)[1])
        for last in self.attempts[-1:]:  # This one builds on it, even if it began a moment sooner.
            self.now = max(self.now, last.time + timedelta(microseconds=1))
        before, (cells, _) = self.fields(), self._current
        answers, essays = dict[str, str](), dict[str, str]()
        for name, answer in self.variant.answers.items():
            text = typed.get(name, before[name].text).replace("\r\n", "\n").strip()
            if start and text == start[name].text.strip():
                text = before[name].text.strip()
            if len(text) > (
                most := LONGEST_TEXT if isinstance(answer, Function | Written) else LONGEST_ANSWER
            ):
                raise InputError(f"The answer to {name} is longer than {most:,} characters.")
            if isinstance(answer, Written):
                essays[name] = text
            elif not isinstance(answer, Function):
                answers |= {} if before[name].in_notebook and not text else {name: text}
            elif text != before[name].text.strip():
                cells = [c for c in cells if not (c.is_code and defines(answer.name, c.source))]
                cells.append(Cell(True, text))
        cells = [cell for cell in cells if set(variant_codes([cell])) <= {self.code}]
        cells = cells if variant_codes(cells) else [Cell(False, f"Variant {self.code}"), *cells]
        return self._keep(forms.SUFFIX, forms.stored_form(answers, essays, cells))

    def _keep(self, suffix: str, content: bytes) -> Kept:
        if not self.accepts:
            raise InputError("This assignment no longer takes work. Ask the staff.")
        stored = sum(attempt.path.stat().st_size for attempt in self.attempts)
        if len(self.attempts) >= MOST_ATTEMPTS or stored + len(content) > MOST_STORED:
            raise InputError("You have reached the limit on attempts. Ask the staff.")
        path = keep(self.assignment, self.student, self.now, suffix, content)
        del self.attempts
        return next(attempt for attempt in self.attempts if attempt.path == path)

    @cached_property
    def _current(self) -> tuple[list[Cell], Sheet | None]:
        return self._last_of(self.attempts)

    def _last_of(self, attempts: Sequence[Kept]) -> tuple[list[Cell], Sheet | None]:
        """Nothing, unless it is of the student's present variant."""
        for attempt in attempts[-1:]:
            cells = read_cells(content := attempt.path.read_bytes())
            if variant_codes(cells) == [self.code]:
                return cells, forms.sheet_of(content, attempt.path.name)
        return [], None

    @property
    def is_replaced(self) -> bool:
        """Whether the last attempt is of questions that the student no longer has."""
        return bool(self.attempts) and not self._current[1]

    def fields(self) -> dict[str, Field]:
        """What the form starts from."""
        return self._fields_after(self.attempts, self._current[1])

    def _fields_after(self, attempts: Sequence[Kept], sheet: Sheet | None) -> dict[str, Field]:
        """`sheet` is that of the last of them, if it is of the present variant."""
        answers = self.variant.answers
        readings = read_typed(answers, sheet) if sheet else self._before_replacement(attempts)
        return {
            n: _field(answer, readings.get(n, Reading()), sheet) for n, answer in answers.items()
        }

    def _before_replacement(self, attempts: Sequence[Kept]) -> dict[str, Reading]:
        """The typed answers to questions that have stayed. Code needs the cells around it."""
        for attempt in attempts[-1:]:
            (code,) = variant_codes(read_cells(content := attempt.path.read_bytes()))
            old = load_variant(self.assignment, code)
            readings = read_typed(old.answers, forms.sheet_of(content, attempt.path.name))
            typed = {n: r for n, r in readings.items() if not r.needs_run and len(r.typed) == 1}
            return self.variant.carried_over(old, typed)
        return {}

    def still_asked(self, typed: Mapping[str, str]) -> Mapping[str, str]:
        """What a form holds for the present questions. It may be that of a replaced variant."""
        if (code := as_meant(typed.get("variant", ""))) == self.code:
            return typed
        if not code or self.state.index.owner(code) != self.student:
            return {}
        return self.variant.carried_over(load_variant(self.assignment, code), typed)

    def receipt(self, attempt: Kept) -> Receipt:
        content = attempt.path.read_bytes()
        (code,) = variant_codes(read_cells(content))
        real = (
            self.variant.answers
            if code == self.code
            else load_variant(self.assignment, code).answers
        )
        # Without the keys, nothing on a receipt can tell whether an answer is right.
        answers = {name: keyless(a.shape, a.details()) or Written([]) for name, a in real.items()}
        readings = read_typed(answers, forms.sheet_of(content, attempt.path.name))
        dropped = []
        if (
            attempt.number > 1
            and attempt.path.suffix == ".ipynb"
            and Reading() in readings.values()
        ):
            path = self.attempts[attempt.number - 2].path
            earlier = read_typed(answers, forms.sheet_of(path.read_bytes(), path.name))
            dropped = [n for n in answers if readings[n] == Reading() and earlier[n].typed]
        parts = [checked_part(name, answers[name], readings[name]) for name in answers]
        last, late = self.attempts[-1], self.is_late(attempt.time)
        return Receipt(attempt, content_digest(content), last, late, parts, dropped)


def _field(answer: Answer, reading: Reading, sheet: Sheet | None) -> Field:
    if isinstance(answer, Function):
        written = definitions(answer.name, sheet) if sheet else []
        return Field(ECHO.sub("", "\n\n".join(written)).strip() or answer.stub)
    if reading.needs_run or (len(reading.typed) > 1 and reading.value is None):
        return Field("", in_notebook=True)
    text = reading.typed[0] if reading.typed else ""
    if reading.value is not None and text.endswith("…") and not isinstance(answer, Written):
        return Field(answer.write(reading.value))
    return Field(text if isinstance(answer, Written) else " ".join(text.split()))
