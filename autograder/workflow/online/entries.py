"""What a student's attempts come to for each part, which is what the form starts from."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from msgspec.structs import replace

from autograder.answers import Answer, Function, Written
from autograder.answers.written import LONGEST_TEXT
from autograder.grading.cells import read_cells
from autograder.grading.dropped import Earlier, find_dropped
from autograder.grading.forms import SUFFIX, Photo
from autograder.grading.functions import FunctionCells, understood
from autograder.grading.given import Given
from autograder.grading.held import Dropped, Held
from autograder.grading.reading import Reading, distinct
from autograder.grading.responses import variant_codes
from autograder.question import Variant
from autograder.workflow.course.folder import Assignment
from autograder.workflow.course.record import load_variant
from autograder.workflow.intake.portal import Kept, photos_of, read_whole
from autograder.workflow.online.photos import photo_of


class Entry(NamedTuple):
    text: str = ""
    photos: Sequence[Photo] = ()
    in_notebook: Sequence[str] = ()
    """The start of an answer that no field can hold, such as one that is computed."""
    may_be_elsewhere: bool = False
    """Whether the part's place is empty, but another cell could hold its answer."""
    carried_from: int = 0
    """The attempt that gave its text or photos, if the newest one does not have them."""
    is_correction: bool = False
    """Whether that was a form, whose change the newest attempt has undone."""
    earlier: Sequence[Dropped] = ()
    """What only earlier attempts have, and no field has taken over."""

    @property
    def has_text(self) -> bool:
        return bool(self.text or self.in_notebook)

    @property
    def is_kept(self) -> bool:
        """Whether an empty field leaves an answer standing."""
        return bool(self.in_notebook or (self.earlier and not (self.text or self.photos)))


class OpenedAttempt:
    """`known` spares loading the variant, if the attempt is of that one."""

    def __init__(self, assignment: Assignment, kept: Kept, known: Variant) -> None:
        self.kept, self.name, self.content = kept, kept.path.name, read_whole(kept.path)
        (code,) = variant_codes(read_cells(self.content))
        self.variant = known if code == known.code else load_variant(assignment, code)
        self.given = Given(self.variant.answers, self.content, self.name)
        self.form, self.sheet = self.given.form, self.given.sheet
        names = {name: name for name in self.variant.answers}
        self.names = names if self.variant is known else known.carried_over(self.variant, names)
        """Its own name for each part of the `known` variant that it has too."""

    @cached_property
    def entries(self) -> dict[str, Entry]:
        return {part: self._entry(part, self.given.held(part)) for part in self.variant.answers}

    def _entry(self, part: str, held: Held) -> Entry:
        answer, form = self.variant.answers[part], self.form
        if not held.is_in_place:
            return Entry(may_be_elsewhere=bool(held.other_cells or held.other_pictures))
        if isinstance(answer, Written):
            stored = {p.id: p for p in photos_of(form, self.name).get(part, ())} if form else {}
            photos = [stored.get(photo.id, photo) for photo in map(photo_of, held.pictures)]
            entry = Entry("".join(held.texts), photos)
        elif not isinstance(answer, Function):
            return _short(answer, self.given.readings[part])
        elif form and part in form.functions:
            entry = Entry(form.functions[part])
        else:
            entry = Entry(FunctionCells(part, self.variant.answers, self.given.cells).shown())
        is_too_long = len(entry.text) > LONGEST_TEXT
        return entry._replace(in_notebook=distinct([entry.text])) if is_too_long else entry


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
        self._dropped: dict[int, dict[str, list[Dropped]]] = {}

    @cached_property
    def newest(self) -> OpenedAttempt:
        return OpenedAttempt(self._assignment, self._attempts[-1], self.variant)

    def opened(self, number: int) -> OpenedAttempt:
        """Only the newest stays in memory."""
        if number == len(self._attempts):
            return self.newest
        return OpenedAttempt(self._assignment, self._attempts[number - 1], self.variant)

    def _before(self, count: int) -> Iterator[OpenedAttempt]:
        """From that one backwards, up to a form that has taken over the rest."""
        for number in range(count, 0, -1):
            yield (attempt := self.opened(number))
            if attempt.given.has_taken_over:
                break

    def dropped(self, count: int) -> dict[str, list[Dropped]]:
        """After that many attempts. One of another variant has none of this one's answers."""
        if count not in self._dropped:
            last = [self.opened(count)] if count else []
            last = [attempt for attempt in last if attempt.variant is self.variant]
            before = () if last and last[0].form else self._before(count - len(last))
            earlier = (Earlier(own.kept.number, own.given, own.names) for own in before)
            givens = [attempt.given for attempt in last]
            self._dropped[count] = find_dropped(self.variant.answers, givens, earlier)
        return self._dropped[count]

    def entries(self, count: int) -> dict[str, Entry]:
        """After that many attempts. What an upload drops or undoes comes from those before it."""
        if count not in self._entries:
            self._entries[count] = self._after(count)
        return self._entries[count]

    def _after(self, count: int) -> dict[str, Entry]:
        last = self.opened(count) if count else None
        if not last or last.variant is not self.variant:
            last, entries = None, dict.fromkeys(self.variant.answers, Entry())
        else:
            entries = last.entries if last.form else self._with_corrections(last)
        dropped = self.dropped(count)
        if last and last.form:
            return {part: entry._replace(earlier=dropped[part]) for part, entry in entries.items()}
        numbers = {own.attempt for found in dropped.values() for own in found if own.held.texts}
        sources = {number: self._to_carry(self.opened(number), last) for number in numbers}
        # Where `exec` or the like may compute an answer, an older text must not replace it.
        may_compute = bool(last and last.sheet.dynamic)
        return {
            part: _filled_in(
                entries[part],
                dropped[part],
                {n: own[part] for n, own in sources.items() if part in own}
                if isinstance(answer, Written | Function) or not may_compute
                else {},
            )
            for part, answer in self.variant.answers.items()
        }

    def _own_entries(self, attempt: OpenedAttempt) -> dict[str, Entry]:
        return {part: attempt.entries[name] for part, name in attempt.names.items()}

    def _to_carry(self, attempt: OpenedAttempt, last: OpenedAttempt | None) -> dict[str, Entry]:
        """Its entries. A function takes along what it needs and the last attempt lacks."""
        entries, answers = self._own_entries(attempt), attempt.variant.answers
        for part, name in attempt.names.items():
            if last and entries[part].text and isinstance(answer := answers[name], Function):
                cells = FunctionCells(name, answers, attempt.given.cells)
                text = entries[part].text
                # Helpers cannot stand above a text that is only the function's body.
                whole = understood(answer, text)
                if helpers := cells.helpers_beyond(last.sheet.code):
                    text = "\n\n".join([*helpers, whole.code if whole.is_body else text])
                    entries[part] = entries[part]._replace(text=text)
        return entries

    def _with_corrections(self, upload: OpenedAttempt) -> dict[str, Entry]:
        """Where an upload has what a part had before a form changed it, that change is put back."""
        entries = dict(upload.entries)
        searches = {
            (part, is_photos): _Search(value)
            for part, entry in entries.items()
            for is_photos in (False, True)
            if (value := _value(entry, is_photos))
        }
        older = self._attempts[: upload.kept.number - 1]
        if not any(kept.path.name.endswith(SUFFIX) for kept in older):
            return entries
        for kept in reversed(older):
            if not searches:
                break
            attempt = self.opened(kept.number)
            own = self._own_entries(attempt)
            for (part, is_photos), search in list(searches.items()):
                entry = own.get(part, Entry())
                found = search.look_at(attempt, part, _value(entry, is_photos), entry)
                if found is not None:
                    del searches[part, is_photos]
                if found:
                    entries[part] = _corrected(entries[part], search, is_photos)
        return entries


def _value(entry: Entry, is_photos: bool) -> tuple[str, ...]:
    if is_photos:
        return tuple(photo.id for photo in entry.photos)
    return (entry.text, *entry.in_notebook) if entry.has_text else ()


class _Search:
    """Goes back from an upload's answer to the form that changed it, and on to the same answer."""

    def __init__(self, uploaded: tuple[str, ...]) -> None:
        self._uploaded = uploaded
        self._corrected: tuple[str, ...] | None = None
        self.number, self.entry = 0, Entry()
        """The form that made the change, and what it has."""

    def look_at(
        self, attempt: OpenedAttempt, part: str, value: tuple[str, ...], entry: Entry
    ) -> bool | None:
        """Whether the upload has undone a change. None if that takes a look further back."""
        if self.number:
            return True if value == self._uploaded else None
        if not attempt.form:
            return None if value in ((), self._uploaded, self._corrected) else False
        if value == self._uploaded or self._corrected not in (None, value):
            return False
        self._corrected = value
        if attempt.names.get(part) in attempt.form.changed:
            self.number, self.entry = attempt.kept.number, entry
        return None


def _corrected(entry: Entry, search: _Search, is_photos: bool) -> Entry:
    entry = entry._replace(carried_from=search.number, is_correction=True)
    if is_photos:
        return entry._replace(photos=search.entry.photos)
    return entry._replace(text=search.entry.text, in_notebook=())


def _filled_in(entry: Entry, dropped: Sequence[Dropped], sources: Mapping[int, Entry]) -> Entry:
    """Empty fields take the latest that was dropped. `sources` are the attempts' own entries."""
    earlier, has_text = [], entry.has_text
    for own in dropped:
        held, source = own.held, sources.get(own.attempt, Entry())
        if has_text:
            held = held.without_answer()
        elif held.texts and source.text and not source.in_notebook:
            entry = entry._replace(text=source.text, carried_from=own.attempt)
            held = held.without_answer()
        has_text |= bool(own.held.texts)
        if held.pictures and not (entry.photos or entry.in_notebook):
            photos = list(map(photo_of, held.pictures))
            entry = entry._replace(photos=photos, carried_from=entry.carried_from or own.attempt)
        held = held.without_pictures(tuple(photo.uri for photo in entry.photos))
        earlier += [] if held.is_empty else [replace(own, held=held)]
    return entry._replace(earlier=earlier)
