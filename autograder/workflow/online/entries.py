"""What a student's attempts come to for each part, which is what the form starts from."""

import re
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from autograder.answers import Answer, Function, Written
from autograder.answers.written import LONGEST_TEXT
from autograder.grading.cells import Cell
from autograder.grading.forms import Photo, cells_of, form_of, sheet_of
from autograder.grading.functions import FunctionCells
from autograder.grading.pictures import pictures_in_place
from autograder.grading.reading import Reading, distinct, read_typed, written_text
from autograder.grading.responses import variant_codes
from autograder.question import Variant
from autograder.workflow.course.folder import Assignment
from autograder.workflow.course.record import load_variant
from autograder.workflow.intake.portal import Kept, photos_of, read_whole
from autograder.workflow.online.photos import photo_of

_PICTURE_MARKUP = re.compile(
    r"!\[[^\]\n]{0,200}\]\((?:attachment:[^)\n]{0,200})?\)"
    r"""|<img [^<>]{0,200}?src=["'](?:attachment:[^"'\n]{0,200})?["'][^<>]{0,200}>"""
)
_ELSEWHERE = "(it may stand in another cell)"


class Entry(NamedTuple):
    text: str = ""
    photos: Sequence[Photo] = ()
    in_notebook: Sequence[str] = ()
    """The start of an answer that no field can hold, such as one that is computed."""
    carried_from: int = 0
    """The attempt that gave it, if the newest one does not have it."""
    may_be_elsewhere: bool = False
    """Whether a written answer's place is empty, but another cell could hold it."""

    @property
    def is_answered(self) -> bool:
        return bool(self.text or self.photos or self.in_notebook)


class OpenedAttempt:
    """`known` spares loading the variant, if the attempt is of that one."""

    def __init__(self, assignment: Assignment, kept: Kept, known: Variant) -> None:
        self.kept, self.name, self.content = kept, kept.path.name, read_whole(kept.path)
        self.form = form_of(self.content, self.name)
        self.cells: list[Cell] = cells_of(self.content, self.form)
        (code,) = variant_codes(cells_of(self.content, None))
        self.variant = known if code == known.code else load_variant(assignment, code)
        self.sheet = sheet_of(self.content, self.name)

    @cached_property
    def entries(self) -> dict[str, Entry]:
        readings = read_typed(self.variant.answers, self.sheet)
        return {part: self._entry(part, reading) for part, reading in readings.items()}

    def _entry(self, part: str, reading: Reading) -> Entry:
        answer, form = self.variant.answers[part], self.form
        if form and part in form.earlier:
            return Entry(in_notebook=form.earlier[part], carried_from=form.carried[part])
        if isinstance(answer, Written):
            entry = self._written(part, reading)
        elif not reading.typed or reading.typed == distinct(self.sheet.dynamic):
            return Entry()
        elif not isinstance(answer, Function):
            return _short(answer, reading)
        elif form and part in form.functions:
            entry = Entry(form.functions[part])
        else:
            entry = Entry(FunctionCells(part, self.variant.answers, self.cells).shown())
        is_too_long = len(entry.text) > LONGEST_TEXT
        return entry._replace(in_notebook=distinct([entry.text])) if is_too_long else entry

    def _written(self, part: str, reading: Reading) -> Entry:
        if not reading.typed:
            return Entry(may_be_elsewhere=bool(reading.doubt))
        if self.form and part in self.form.essays:
            return Entry(self.form.essays[part], photos_of(self.form, self.name).get(part, ()))
        text = written_text(part, self.sheet)
        photos = list(map(photo_of, pictures_in_place(self.content, self.name, part)))
        return Entry(_PICTURE_MARKUP.sub("", text).strip() if photos else text, photos)


def _short(answer: Answer, reading: Reading) -> Entry:
    """Its text reads as the answer did."""
    text = " ".join(reading.typed[0].split())
    if reading.value is not None:
        if answer.shape in ("yes/no", "choice"):  # The form sends these as its buttons spell them.
            return Entry(str(reading.value))
        return Entry(text if answer.reading(text) == reading.value else answer.write(reading.value))
    is_whole = list(reading.typed) == [text] and not text.endswith("…")
    if is_whole and not reading.needs_run and answer.reading(text) is None:
        return Entry(text)
    return Entry(in_notebook=reading.typed)


class History:
    """A student's attempts, as they bear on the parts of one of their variants."""

    def __init__(self, assignment: Assignment, variant: Variant, attempts: Sequence[Kept]) -> None:
        self._assignment, self.variant, self._attempts = assignment, variant, attempts
        self._entries: dict[int, dict[str, Entry]] = {}

    @cached_property
    def newest(self) -> OpenedAttempt:
        return OpenedAttempt(self._assignment, self._attempts[-1], self.variant)

    def opened(self, number: int) -> OpenedAttempt:
        """Only the newest stays in memory."""
        if number == len(self._attempts):
            return self.newest
        return OpenedAttempt(self._assignment, self._attempts[number - 1], self.variant)

    def entries(self, count: int) -> dict[str, Entry]:
        """After that many attempts. What an upload leaves blank comes from those before it."""
        if count not in self._entries:
            self._entries[count] = self._after(count)
        return self._entries[count]

    def _after(self, count: int) -> dict[str, Entry]:
        entries = dict.fromkeys(self.variant.answers, Entry())
        may_compute, elsewhere = False, dict[str, int]()
        for number in range(count, 0, -1):
            attempt = self.opened(number)
            own = attempt.entries
            if attempt.variant is not self.variant:
                own = self.variant.carried_over(attempt.variant, own)
            elif number == count:
                entries, may_compute, own = dict(own), bool(attempt.sheet.dynamic), {}
            for part, entry in own.items():
                if entry.is_answered and not entries[part].is_answered:
                    carried = self._carried(part, entry, number, may_compute)
                    entries[part] = carried._replace(
                        may_be_elsewhere=entries[part].may_be_elsewhere
                    )
                elif entry.may_be_elsewhere:
                    elsewhere.setdefault(part, number)
            # A form has taken over all before it, so what it lacks was cleared on purpose.
            if attempt.form or all(entry.is_answered for entry in entries.values()):
                break
        for part, number in elsewhere.items():
            if entries[part] == Entry():
                entries[part] = Entry(in_notebook=[_ELSEWHERE], carried_from=number)
        return entries

    def _carried(self, part: str, entry: Entry, number: int, may_compute: bool) -> Entry:
        """Where `exec` or the like `may_compute` an answer, an older text must not replace it."""
        if may_compute and not isinstance(self.variant.answers[part], Written | Function):
            entry = Entry(in_notebook=entry.in_notebook or [entry.text])
        return entry._replace(carried_from=entry.carried_from or number)
