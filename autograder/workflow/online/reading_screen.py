"""The parts of papers that a reader has before them, and saving what they read there."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, partial
from typing import NamedTuple

from autograder.answers import Answer, Function, UnreadableError, Written
from autograder.answers.base import LONGEST_ANSWER
from autograder.errors import InputError
from autograder.lms.roster import Student
from autograder.question import Part, Question, Variant
from autograder.workflow.course.cache import digest
from autograder.workflow.course.names import PartId
from autograder.workflow.decisions.log import Read
from autograder.workflow.decisions.work import OnPaper
from autograder.workflow.intake.scans.stored import Flaw
from autograder.workflow.marking.papers import agree
from autograder.workflow.marking.sheets import is_dash
from autograder.workflow.online.one_student import unmistakable_name
from autograder.workflow.online.review import ItemId, Queue
from autograder.workflow.results.scans import Cutting, PaperView, PartView
from autograder.workflow.staff.decide import Decided, Staff
from autograder.workflow.staff.papers import ReadingChecker, StaffReading

NO_ANSWER = "-"
ILLEGIBLE = "?"
_WARNINGS: dict[Flaw, str] = {
    "ticks contradict": "Its ticks contradict each other.",
    "tick unclear": "A tick is crossed out, faint or unusual, or there is ink beside a box.",
    "ink unclear": "The box is faint or torn, or there is ink beside it.",
    "ink beside": "There is ink beside the box, which may change the answer.",
    "corrected": "Something may be crossed out, overwritten or outside the box.",
}


class Echo(NamedTuple):
    """How a text will be understood. It tells nothing of the key."""

    text: str
    """To be saved."""
    words: str
    is_readable: bool = True


def echo(answer: Answer, typed: str) -> Echo:
    text = typed.strip()
    if not text:
        return Echo(text, f"Type what is written, or {NO_ANSWER} if there is no answer.", False)
    if is_dash(text):
        return Echo("", "No answer")
    if text == ILLEGIBLE:
        return Echo(text, "It goes to Marking, where it gets a mark by hand.")
    try:
        return Echo(text, f"Read as {answer.display(answer.read(text))}")
    except UnreadableError as error:
        return Echo(text, str(error), False)


@dataclass
class PaperPart:
    """One part of one paper."""

    id: ItemId
    student: Student
    variant: Variant
    question: Question
    part: Part
    paper: PaperView
    reading: Read | None
    """The one that is in force."""

    @property
    def name(self) -> str:
        """As it is printed on this paper."""
        return self.question.name(self.part)

    @cached_property
    def view(self) -> PartView:
        return self.paper.part(self.name)

    @property
    def is_marked_by_hand(self) -> bool:
        return isinstance(self.part.answer, Written | Function)

    @property
    def can_be_read(self) -> bool:
        return not self.is_marked_by_hand and self.view.state != "no page"

    @property
    def proposal(self) -> str:
        """What the machine has confirmed is the key, so whoever checks it is not shown it."""
        if self.view.state == "confirmed":
            return ""
        return self.view.text or (NO_ANSWER if self.view.is_blank else "")

    @property
    def warning(self) -> str:
        """Why it needs more than a glance."""
        if self.view.state != "unread" or not self.view.cuttings:
            return ""
        if self.view.is_blank:
            return "Its box looks empty. Is the answer written elsewhere?"
        return _WARNINGS.get(self.view.flaw, "")

    @property
    def cuttings(self) -> Sequence[Cutting]:
        """Where the answer may not be in its box, they show the page around it."""
        if not (self.warning or self.view.is_blank):
            return self.view.cuttings
        names = [self.question.name(part) for part in self.question.parts]
        return [self.paper.with_working(cutting, names) for cutting in self.view.cuttings]

    @property
    def seen(self) -> str:
        """It changes with the student, the variant and the pictures."""
        pages = [*(cutting.page for cutting in self.view.cuttings), *self.paper.extra_sheets]
        return digest(self.id, self.variant.code, [page.id for page in pages])


class Typed(NamedTuple):
    """What a reader's form holds for one part."""

    text: str
    is_confirmed: bool
    is_as_written: bool
    """Whether to keep it even if it cannot be understood."""
    seen: str
    known: str
    """The id of the reading that was in force."""


class NotSavedError(InputError):
    def __init__(self, problems: Mapping[ItemId, str], is_stale: bool) -> None:
        count = "One part needs" if len(problems) == 1 else f"{len(problems)} parts need"
        super().__init__(f"Nothing was saved. {count} another look. All that you typed is kept.")
        self.problems, self.is_stale = problems, is_stale


class PaperParts:
    """It loads each student's paper and each variant once."""

    def __init__(self, queue: Queue, code: str = "") -> None:
        """`code` is the one on a paper that was not scanned, as staff typed it."""
        self._state, self._code = queue.state, code
        self._students = {student.id: student for student in self._state.students}
        self._checker = ReadingChecker(self._state)
        self._variant, self._paper = cache(self._state.variant), cache(self._load)

    def _load(self, student: str) -> tuple[Variant, PaperView]:
        work = self._state.work(self._students[student])
        variant = self._variant(self._checker.version(work, self._code))
        paper = work.paper if work.paper and work.variant == variant.code else OnPaper({}, [], {})
        return variant, PaperView(self._state.assignment, paper, variant)

    def of_student(self, student: str) -> list[PaperPart]:
        """It raises an `InputError` if it is not known which variant they sat."""
        questions = self._paper(student)[0].questions
        parts = [PartId(q.slot.id, part.letter) for q in questions for part in q.parts]
        return self.all_of(ItemId(about, student) for about in parts)

    def all_of(self, items: Iterable[ItemId]) -> list[PaperPart]:
        """But for those that no longer exist."""
        return list(filter(None, map(self.find, items)))

    def find(self, item: ItemId) -> PaperPart | None:
        try:
            variant, paper = self._paper(item.student)
        except InputError:
            return None
        found = item.about.find(variant)
        if not found or found[1][0].letter != item.about.letter:
            return None
        readings = [
            reading
            for reading in self._state.decisions.of(Read, item.student)
            if (reading.question, reading.letter, reading.variant) == (*item.about, variant.code)
        ]
        student, latest = self._students[item.student], readings[-1] if readings else None
        return PaperPart(item, student, variant, found[0], found[1][0], paper, latest)


class Saved(NamedTuple):
    decided: Decided | None
    notes: Sequence[str]


def save(staff: Staff, queue: Queue, code: str, typed: Mapping[ItemId, Typed], by: str) -> Saved:
    """All that is confirmed, or nothing."""
    parts, texts = PaperParts(queue, code), list[tuple[PaperPart, str]]()
    stale, unreadable = dict[ItemId, str](), dict[ItemId, str]()
    for item, own in typed.items():
        if not own.is_confirmed:
            continue
        if not ((part := parts.find(item)) and part.can_be_read and part.seen == own.seen):
            stale[item] = "Its page has changed since you opened it. Look again, and confirm."
            continue
        heard, earlier = echo(part.part.answer, own.text), part.reading
        is_kept = own.is_as_written and 0 < len(heard.text) <= LONGEST_ANSWER
        if earlier and part.view.state in ("read", "to mark") and earlier.text == heard.text:
            continue
        if earlier and earlier.id != own.known and earlier.author != by:
            theirs = f"{earlier.author} has read it as {earlier.text or 'no answer'}"
            stale[item] = f"Meanwhile {theirs}. Confirm again to replace that."
        elif heard.is_readable or is_kept:
            texts.append((part, heard.text))
        else:
            unreadable[item] = heard.words
    if stale or unreadable:
        raise NotSavedError(stale | unreadable, bool(stale))
    name_of = partial(unmistakable_name, queue.state)
    readings = [
        StaffReading(name_of(part.student), part.id.about, text, part.variant.code)
        for part, text in texts
    ]
    notes = _on_the_check(texts)
    return Saved(staff.read(readings) if readings else None, notes)


def _on_the_check(texts: Collection[tuple[PaperPart, str]]) -> list[str]:
    """How the readings compare with what the machine had confirmed."""
    checked = [(part, text) for part, text in texts if part.view.state == "confirmed"]
    differing = [
        f"In {part.name} the machine had confirmed {part.view.text}, and you read "
        f"{text or 'no answer'}. Your reading counts."
        for part, text in checked
        if not agree(part.part.answer, *map(part.part.answer.reading, (text, part.view.text)))
    ]
    agreed = f"You agree with the machine on {len(checked) - len(differing)} of {len(checked)}."
    return [agreed, *differing] if checked else []
