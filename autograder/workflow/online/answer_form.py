"""The form: the newest attempt with the draft over it, and the next attempt that they make.

Each part has a field of its own name. Each picture of a written one has the field `PART-photos-ID`,
which holds its id until it is removed, so that two devices' pictures are merged one by one. A page
may send more about a field:

    FIELD-typed    when it was last changed, in milliseconds since 1970 by the server's clock; it
                   comes with each field that the page has from the draft, or that its script saw
                   change
    PART-clear     that an answer which no field can hold is to go
    PART-remove-ID that a picture is to go
"""

import re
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
from autograder.grading.held import Dropped, Held, can_be_shown
from autograder.variant_code import as_meant
from autograder.workflow.intake.portal import Kept, new_form, stored_form
from autograder.workflow.online.downloads import handout
from autograder.workflow.online.drafts import Change, Draft
from autograder.workflow.online.entries import Entry, History
from autograder.workflow.online.photos import MOST_PHOTOS, photo_of, read_photo
from autograder.workflow.results.state import AssignmentState

_PHOTO_FIELD = re.compile(r"(\w+)-photos-([0-9a-f]{12})")
_MOST_PHOTO_FIELDS = 500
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
    unshown: set[str]
    """Those of its photos that no page can show, such as an SVG."""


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
        new_names = {part: new for new, part in names.items()}
        return {
            new_names[part] + field.removeprefix(part): change
            for field, change in changes.items()
            if (part := _part_of(field)) in new_names
        }

    def _is_overtaken(self, field: str, change: Change) -> bool:
        """Whether an attempt has changed the field since. Of two changes, the later one counts."""
        count = sum(attempt.time < change.time for attempt in self._attempts)
        # A photo may have been handed in and removed again.
        counts = range(count, len(self._attempts)) if _is_photo(field) else [count]
        return any(self._values_after(n).get(field) != self._current.get(field) for n in counts)

    def _differing(self, changes: Mapping[str, Change]) -> dict[str, Change]:
        return {f: c for f, c in changes.items() if c.text not in (self._current.get(f, ""), _KEEP)}

    def _standing(self, changes: Mapping[str, Change]) -> dict[str, Change]:
        return {f: c for f, c in self._differing(changes).items() if not self._is_overtaken(f, c)}

    def unsent(self) -> dict[str, Change]:
        """What the draft would change."""
        return self._standing(self.draft.changes) if self.draft.changes else {}

    def unsent_parts(self) -> list[str]:
        changed = set(map(_part_of, self.unsent()))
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
            fields[part] = Field(
                entry,
                "" if values[part].startswith(_KEEP) else values[part],
                _photo_ids(part, values),
                is_changed=part in map(_part_of, unsent),
                is_cleared=entry.is_kept and part in unsent and not unsent[part],
                older_text=older.get(part),
                unshown={photo.id for photo in entry.photos if not can_be_shown(photo.uri)},
            )
        return fields

    def photo(self, id_: str) -> Photo | None:
        """One of the draft's, or of any attempt's."""
        if photo := self.draft.photo(id_):
            return photo
        for number in range(len(self._attempts), 0, -1):
            attempt = self._history.opened(number)
            for entry in attempt.entries.values():
                if found := next((photo for photo in entry.photos if photo.id == id_), None):
                    return found
            for held in attempt.given.written():
                for photo in map(photo_of, held.other_pictures):
                    if photo.id == id_:
                        return photo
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
            if photos.get(part) and isinstance(history.variant.answers[part], Written):
                added, refusals = self._add_photos(part, photos[part], latest | texts)
                texts, problems = texts | added, problems + refusals
                times |= dict.fromkeys(added, self._now)
        changes, undated = {}, []
        for field, text in texts.items():
            saved = self.draft.changes.get(field) if history is self._history else None
            if field in times:
                changes[field] = Change(text, times[field])
            elif saved and saved.text == text:
                changes[field] = saved
            elif _is_changed(field, text, start.get(field, "")):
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

    def _add_photos(
        self, part: str, photos: Sequence[bytes], values: Mapping[str, str]
    ) -> tuple[dict[str, str], list[str]]:
        """The fields of those that were taken, and why the others were not."""
        added, problems = dict[str, str](), []
        for number, content in enumerate(photos, start=1):
            try:
                if len(_photo_ids(part, {**values, **added})) >= MOST_PHOTOS:
                    raise InputError(f"An answer can have {MOST_PHOTOS} photos.")
                in_use = " ".join([*values.values(), *added.values()])
                self.draft.add_photo(photo := read_photo(content), in_use)
                added[_photo_field(part, photo.id)] = photo.id
            except InputError as error:
                which = f"Photo {number}" if len(photos) > 1 else "The photo"
                problems.append(f"{which} for {part} was not taken. {error}")
        return added, problems

    def _settle(self, undated: Sequence[str], count: int) -> list[str]:
        """A page without scripts does not say when each field was typed. One that undoes a newer
        attempt is a correction. Several may be a draft that was left open, so the student is asked.
        """
        start, differing = self._values_after(count), self._differing(self._sent)
        disputed = [f for f in undated if f in differing and start.get(f) != self._current.get(f)]
        if len(set(map(_part_of, disputed))) < 2:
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
        changed a field, what this page shows is handed in. For a photo, the later change counts.
        """
        if problems := self.take(typed, photos):
            raise InputError(" ".join(problems))
        drafted = self.unsent()
        self._sent = drafted | self._sent
        self._sent |= {f: self.draft.changes[f] for f in self._sent if _is_photo(f)}
        changes = {field: change.text for field, change in self._standing(self._sent).items()}
        if self._attempts and self._history.newest.variant is self._variant:
            content = self._history.newest.content
            form = new_form(content, self._history.newest.name)
        else:
            content = handout(self._state, self._student, self._variant)
            form = new_form(content)
        earlier = {}
        for part, entry in self._entries.items():
            if part in map(_part_of, changes):
                form.changed.append(part)
                entry = self._changed(part, entry, changes)
                self._enter(form, content, part, entry)
            elif entry.carried_from:
                form.carried[part] = entry.carried_from
                self._enter(form, content, part, entry)
            if entry.earlier:
                earlier[part] = list(entry.earlier)
        if earlier != form.earlier:
            form.earlier, form.earlier_in = earlier, ""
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
        known = {photo.id: photo for photo in entry.photos}
        ids = _photo_ids(part, self._current | dict(changes))
        found = {id_: known.get(id_) or self.photo(id_) for id_ in ids}
        if lost := [_photo_field(part, id_) for id_, photo in found.items() if not photo]:
            self.draft.add(dict.fromkeys(lost, Change("", self._now)))
            raise InputError(f"A photo for {part} has been discarded since. Add it again.")
        text, photos = changes.get(part, entry.text), list(filter(None, found.values()))
        earlier = [
            (own, own.held.without_pictures(tuple(p.uri for p in photos))) for own in entry.earlier
        ]
        if part in changes:  # A new text replaces all but pictures, and an empty answer those too.
            earlier = [
                (own, Held(pictures=held.pictures, other_pictures=held.other_pictures))
                for own, held in earlier
                if text or photos
            ]
        rest = [Dropped(own.attempt, held) for own, held in earlier if not held.is_empty]
        return Entry(text, photos, earlier=rest)

    def _enter(self, form: Form, content: bytes, part: str, entry: Entry) -> None:
        answers = self._variant.answers
        if isinstance(answers[part], Written):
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
        kept = [*entry.in_notebook, *[str(own.attempt) for own in entry.earlier]]
        values[part] = _KEEP + "\n".join(kept) if entry.is_kept else _tidied(answer, entry.text)
        values |= {_photo_field(part, photo.id): photo.id for photo in entry.photos}
    return values


def _photo_field(part: str, id_: str) -> str:
    return f"{part}-photos-{id_}"


def _part_of(field: str) -> str:
    return field.partition("-")[0]


def _is_photo(field: str) -> bool:
    return field != _part_of(field)


def _photo_ids(part: str, values: Mapping[str, str]) -> list[str]:
    return [id_ for field, id_ in values.items() if id_ and field == _photo_field(part, id_)]


def _is_changed(field: str, text: str, start: str) -> bool:
    """A photo that is removed may be one that only the draft has."""
    return text != (_KEEP if start.startswith(_KEEP) else start) or (_is_photo(field) and not text)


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
    for found in list(filter(None, map(_PHOTO_FIELD.fullmatch, typed)))[:_MOST_PHOTO_FIELDS]:
        field, part, id_ = found[0], found[1], found[2]
        if isinstance(answers.get(part), Written):
            texts[field] = "" if f"{part}-remove-{id_}" in typed else id_
    return texts


def _tidied(answer: Answer, text: str) -> str:
    """As it comes back from a browser, so that an untouched field is seen to be so."""
    text = text.replace("\r\n", "\n").replace("\r", "\n").replace("\0", "\ufffd")
    if isinstance(answer, Function):  # The indentation of its first line matters.
        return text.rstrip().lstrip("\n") or answer.stub
    return text.strip()
