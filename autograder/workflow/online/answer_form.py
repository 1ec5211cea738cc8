"""The form: the newest attempt with the draft over it, and the next attempt that they make.

Each part has a field of its own name, and a written one also has `PART-photos` with the ids of its
pictures. A page may send more about a field:

    FIELD-typed    when it was last changed, in milliseconds since 1970 by the server's clock; it
                   comes with each field that the page has from the draft, or that its script saw
                   change
    PART-clear     that an answer which no field can hold is to go
    PART-remove-ID that a picture is to go
"""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from functools import cached_property
from typing import NamedTuple

from autograder.answers import Answer, Function, Written
from autograder.answers.base import LONGEST_ANSWER
from autograder.answers.written import LONGEST_TEXT
from autograder.errors import InputError
from autograder.grading.forms import Form, Photo, cells_of
from autograder.grading.functions import FunctionCells
from autograder.variant_code import as_meant
from autograder.workflow.intake.portal import Kept, new_form, stored_form
from autograder.workflow.online.downloads import handout
from autograder.workflow.online.drafts import Change, Draft
from autograder.workflow.online.entries import Entry, History
from autograder.workflow.online.photos import MOST_PHOTOS, read_photo
from autograder.workflow.results.state import AssignmentState

PHOTOS = "-photos"
_KEEP = "\0"
"""Begins the value of a field that leaves the notebook's answer alone. Nobody can type it."""

Photos = Mapping[str, Sequence[bytes]]


class Field(NamedTuple):
    """One part, as the page shows it."""

    entry: Entry
    text: str
    photos: list[str]
    is_changed: bool
    is_cleared: bool
    """Whether the draft drops an answer that no field can hold."""
    older_text: str | None
    """What the draft had, before a newer attempt changed the part."""
    older_photos: list[str]


class AnswerForm:
    def __init__(
        self, state: AssignmentState, student: str, attempts: Sequence[Kept], now: datetime
    ) -> None:
        self._state, self._student, self._attempts, self._now = state, student, attempts, now
        self._variant = state.variant(state.drawn_for(student))
        self._history = History(state.assignment, self._variant, attempts)
        self._sent: dict[str, Change] = {}
        self._known: dict[int, dict[str, str]] = {}

    @cached_property
    def draft(self) -> Draft:
        draft = Draft(self._state.assignment, self._student)
        draft.changes = self._still_asked(draft.variant, draft.changes)
        draft.variant = self._variant.code
        return draft

    @property
    def _entries(self) -> dict[str, Entry]:
        return self._history.entries(len(self._attempts))

    def _values_after(self, count: int) -> dict[str, str]:
        if count not in self._known:
            self._known[count] = _values(self._history, count)
        return self._known[count]

    @property
    def _current(self) -> dict[str, str]:
        return self._values_after(len(self._attempts))

    def _is_own(self, code: str) -> bool:
        return bool(code) and self._state.index.owner(code) == self._student

    def _still_asked(self, code: str, changes: dict[str, Change]) -> dict[str, Change]:
        """Those made to the variant with this code, which may have been replaced."""
        if code == self._variant.code:
            return changes
        if not self._is_own(code):
            return {}
        old = self._state.variant(code)
        names = self._variant.carried_over(old, {part: part for part in old.answers})
        pairs = [(new + end, part + end) for new, part in names.items() for end in ("", PHOTOS)]
        return {new: changes[field] for new, field in pairs if field in changes}

    def _is_overtaken(self, field: str, change: Change) -> bool:
        """Whether an attempt has changed the field since. Of two changes, the later one counts."""
        count = sum(attempt.time < change.time for attempt in self._attempts)
        return self._values_after(count)[field] != self._current[field]

    def _differing(self, changes: Mapping[str, Change]) -> dict[str, Change]:
        return {f: c for f, c in changes.items() if c.text not in (self._current[f], _KEEP)}

    def _standing(self, changes: Mapping[str, Change]) -> dict[str, Change]:
        return {f: c for f, c in self._differing(changes).items() if not self._is_overtaken(f, c)}

    def unsent(self) -> dict[str, Change]:
        """What the draft would change."""
        return self._standing(self.draft.changes) if self.draft.changes else {}

    def unsent_parts(self) -> list[str]:
        changed = {field.removesuffix(PHOTOS) for field in self.unsent()}
        return [part for part in self._variant.answers if part in changed]

    def _latest(self) -> dict[str, str]:
        return self._current | {field: change.text for field, change in self.unsent().items()}

    def fields(self) -> dict[str, Field]:
        unsent = {field: change.text for field, change in self.unsent().items()}
        older = {
            f: c.text for f, c in self._differing(self.draft.changes).items() if f not in unsent
        }
        values, fields = self._latest(), {}
        for part, entry in self._entries.items():
            photos = values.get(part + PHOTOS, "").split()
            fields[part] = Field(
                entry,
                "" if values[part].startswith(_KEEP) else values[part],
                photos,
                is_changed=part in unsent or part + PHOTOS in unsent,
                is_cleared=bool(entry.in_notebook) and part in unsent and not unsent[part],
                older_text=older.get(part),
                older_photos=[
                    id_ for id_ in older.get(part + PHOTOS, "").split() if id_ not in photos
                ],
            )
        return fields

    def photo(self, id_: str) -> Photo | None:
        """One of the draft's, or of any attempt's."""
        if photo := self.draft.photo(id_):
            return photo
        for number in range(len(self._attempts), 0, -1):
            for entry in self._history.opened(number).entries.values():
                if found := next((photo for photo in entry.photos if photo.id == id_), None):
                    return found
        return None

    def _opened_after(self, typed: Mapping[str, str]) -> int:
        count = len(self._attempts)
        return next((n for n in range(count) if typed.get("attempts") == str(n)), count)

    def take(self, typed: Mapping[str, str], photos: Photos) -> list[str]:
        """Add what a page sent to the draft, unsaved. Returns what stands against handing it in."""
        code = as_meant(typed.get("variant", self._variant.code)) or ""
        if not self._is_own(code):
            return ["This form is not yours. Reload the page."]
        history, problems = self._history, list[str]()
        if code != self._variant.code:
            history = History(self._state.assignment, self._state.variant(code), self._attempts)
            problems.append(
                "Your questions have been replaced. Answers to those that stayed are kept."
            )
        count = self._opened_after(typed)
        start = _values(history, count)
        texts = _texts(history.variant.answers, start, typed)
        times = {
            field: time for field in texts if (time := self._time(typed.get(f"{field}-typed")))
        }
        latest = self._latest() if photos and history is self._history else start
        for part in history.variant.answers:
            if photos.get(part) and (field := part + PHOTOS) in start:
                texts.setdefault(field, latest[field])
                problems += self._add_photos(part, photos[part], texts)
                times[field] = self._now
        changes, undated = {}, []
        for field, text in texts.items():
            saved = self.draft.changes.get(field) if history is self._history else None
            if field in times:
                changes[field] = Change(text, times[field])
            elif saved and saved.text == text:
                changes[field] = saved
            elif text != (_KEEP if start[field].startswith(_KEEP) else start[field]):
                changes[field] = Change(text, self._now)
                undated.append(field)
        self._sent = self._still_asked(code, changes)
        if history is self._history:
            problems += self._settle(undated, count)
        self.draft.add(self._sent)
        return problems

    def _time(self, milliseconds: str | None) -> datetime | None:
        with suppress(ValueError, OverflowError, OSError):
            return min(datetime.fromtimestamp(int(milliseconds or "") / 1000, UTC), self._now)
        return None

    def _add_photos(self, part: str, photos: Sequence[bytes], texts: dict[str, str]) -> list[str]:
        problems = []
        for number, content in enumerate(photos, start=1):
            ids = texts[part + PHOTOS].split()
            try:
                if len(ids) >= MOST_PHOTOS:
                    raise InputError(f"An answer can have {MOST_PHOTOS} photos.")
                self.draft.add_photo(photo := read_photo(content), " ".join(texts.values()))
                texts[part + PHOTOS] = " ".join(dict.fromkeys([*ids, photo.id]))
            except InputError as error:
                which = f"Photo {number}" if len(photos) > 1 else "The photo"
                problems.append(f"{which} for {part} was not taken. {error}")
        return problems

    def _settle(self, undated: Sequence[str], count: int) -> list[str]:
        """A page without scripts does not say when each field was typed. One that undoes a newer
        attempt is a correction. Several may be a draft that was left open, so the student is asked.
        """
        start, differing = self._values_after(count), self._differing(self._sent)
        disputed = [f for f in undated if f in differing and start[f] != self._current[f]]
        if len({field.removesuffix(PHOTOS) for field in disputed}) < 2:
            return []
        before = self._attempts[count].time - timedelta(microseconds=1)
        self._sent |= {field: Change(self._sent[field].text, before) for field in disputed}
        return [
            f"Attempt {len(self._attempts)} came in while this form was open, with other answers. "
            "Those are filled in now, and what you had typed stands below each. Check them."
        ]

    def attempt(self, typed: Mapping[str, str], photos: Photos) -> bytes:
        """The newest attempt, whole, with the draft and with what an upload left blank.

        The draft may have more than this page, such as a photo from a phone. Where both have
        changed a field, what this page shows is handed in.
        """
        if problems := self.take(typed, photos):
            raise InputError(" ".join(problems))
        drafted = self.unsent()
        self._sent = drafted | self._sent
        changes = {field: change.text for field, change in self._standing(self._sent).items()}
        if self._attempts and self._history.newest.variant is self._variant:
            content = self._history.newest.content
            form = new_form(content, self._history.newest.name)
        else:
            content = handout(self._state, self._student, self._variant)
            form = new_form(content)
        form.earlier = {}
        for part, entry in self._entries.items():
            if part in changes or part + PHOTOS in changes:
                form.changed.append(part)
                entry = self._changed(part, entry, changes)
            elif entry.carried_from:
                form.carried[part] = entry.carried_from
            else:
                continue
            self._enter(form, content, part, entry)
        if (count := self._opened_after(typed)) < len(self._attempts):
            form.opened_after = count
        typed_texts = {f: c.text for f, c in (self._differing(self._sent) | drafted).items()}
        form.passed_over = {
            part: typed_texts[part]
            for part in self._entries
            if typed_texts.get(part) and typed_texts[part] != changes.get(part)
        }
        return stored_form(form)

    def _changed(self, part: str, entry: Entry, changes: Mapping[str, str]) -> Entry:
        answer = self._variant.answers[part]
        most = LONGEST_TEXT if isinstance(answer, Function | Written) else LONGEST_ANSWER
        if (length := len(changes.get(part, ""))) > most:
            raise InputError(f"{part} has {length:,} characters. Shorten it to {most:,}.")
        photos = entry.photos
        if part + PHOTOS in changes:
            known = {photo.id: photo for photo in photos}
            found = [known.get(id_) or self.photo(id_) for id_ in changes[part + PHOTOS].split()]
            photos = list(filter(None, found))
            if len(photos) < len(found):
                ids = " ".join(photo.id for photo in photos)
                self.draft.add({part + PHOTOS: Change(ids, self._now)})
                raise InputError(f"A photo for {part} has been discarded since. Add it again.")
        return Entry(changes.get(part, entry.text), photos)

    def _enter(self, form: Form, content: bytes, part: str, entry: Entry) -> None:
        answers = self._variant.answers
        if entry.in_notebook and not entry.text:
            form.earlier[part] = list(entry.in_notebook)
        elif isinstance(answers[part], Written):
            form.essays[part], form.photos[part] = entry.text, list(entry.photos)
        elif isinstance(answers[part], Function):
            form.functions[part] = entry.text
            form.code |= FunctionCells(part, answers, cells_of(content, form)).replaced_by(
                entry.text
            )
        else:
            form.answers[part] = entry.text

    def clear_handed_in(self) -> None:
        """A later change that another page has made to one of its fields can still be put back."""
        rest = {f: c for f, c in self.unsent().items() if self._sent.get(f) != c}
        if rest:
            self.draft.changes = rest
            self.draft.save()
        else:
            self.draft.discard()


def _values(history: History, count: int) -> dict[str, str]:
    """What each field holds after that many attempts."""
    values = {}
    for part, entry in history.entries(count).items():
        answer = history.variant.answers[part]
        is_kept = entry.in_notebook
        values[part] = _KEEP + "\n".join(is_kept) if is_kept else _tidied(answer, entry.text)
        if isinstance(answer, Written):
            values[part + PHOTOS] = " ".join(photo.id for photo in entry.photos)
    return values


def _texts(
    answers: Mapping[str, Answer], start: Mapping[str, str], typed: Mapping[str, str]
) -> dict[str, str]:
    """The fields that a page sent. `start` is what it was opened with."""
    texts = {}
    for part, answer in answers.items():
        if part in typed:
            is_kept = start[part].startswith(_KEEP) and not typed[part].strip()
            is_kept = is_kept and f"{part}-clear" not in typed
            texts[part] = _KEEP if is_kept else _tidied(answer, typed[part])
        if (field := part + PHOTOS) in typed and field in start:
            ids = [id_ for id_ in typed[field].split() if f"{part}-remove-{id_}" not in typed]
            texts[field] = " ".join(dict.fromkeys(ids[:100]))
    return texts


def _tidied(answer: Answer, text: str) -> str:
    """As it comes back from a browser, so that an untouched field is seen to be so."""
    text = text.replace("\r\n", "\n").replace("\r", "\n").replace("\0", "\ufffd")
    if isinstance(answer, Function):  # The indentation of its first line matters.
        return text.rstrip().lstrip("\n") or answer.stub
    return text.strip()
