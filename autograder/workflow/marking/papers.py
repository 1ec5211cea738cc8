"""From what is on a paper to readings. A machine's reading of handwriting costs nobody a mark."""

from typing import Any, Literal, NamedTuple

from autograder.answers import Answer, Function, UnreadableError, Written
from autograder.answers.boxes import is_right
from autograder.grading.reading import Reading
from autograder.question import Variant
from autograder.workflow.decisions.work import OnPaper, PartOnPaper

State = Literal["ticked", "confirmed", "empty", "read", "unread", "to mark", "no page"]
"""The machine has settled the first two, and staff the next two: a part is `empty` if they say that
its page was not handed in. The others wait: for staff to read the boxes, to mark a proof or code,
or to find the page."""


_WAITING: dict[State, Reading] = {
    "unread": Reading(doubt="Staff have yet to read it from your paper."),
    "to mark": Reading(doubt="Staff mark it from your paper."),
    "no page": Reading(doubt="Staff have yet to settle which page of your paper has it."),
}


class PaperReading(NamedTuple):
    state: State
    reading: Reading


def read_paper(variant: Variant, paper: OnPaper) -> dict[str, PaperReading]:
    return {name: read_part(answer, name, paper) for name, answer in variant.answers.items()}


def read_part(answer: Answer, name: str, paper: OnPaper) -> PaperReading:
    part = paper.part(name)
    state = _state(answer, part, bool(paper.extra_sheets))
    if state in _WAITING:
        return PaperReading(state, _WAITING[state])
    if not part.text:
        return PaperReading(state, Reading())
    try:
        value = answer.read(part.text)
    except UnreadableError as error:
        staff = f"{name} was read as {part.text[:80]!r}. {error} Read it again, or give a mark."
        return PaperReading(state, _WAITING["to mark"]._replace(typed=[part.text], staff=staff))
    source = "read by staff" if state == "read" else "read by machine"
    return PaperReading(state, Reading([part.text], value, source=source))


def _state(answer: Answer, part: PartOnPaper, has_extra_sheets: bool) -> State:
    if part.state == "no page":
        return "no page"
    # An empty box proves nothing: the answer may stand elsewhere, or be too faint for the scanner.
    if part.state == "empty" and not (part.pages or has_extra_sheets):
        return "empty"
    is_read = part.state == "read" and not _is_contradicted(answer, part)
    if isinstance(answer, Written | Function):
        return "read" if is_read and not part.text else "to mark"
    if is_read:
        return "read"
    if part.state == "ticked":
        return "ticked"
    if part.state == "confirmed" and _is_still_right(answer, part):
        return "confirmed"
    return "unread"


def _is_still_right(answer: Answer, part: PartOnPaper) -> bool:
    """The machine was sure only that it fits the key of that day."""
    return part.key == answer.key_text() and is_right(answer, part.text)


def _is_contradicted(answer: Answer, part: PartOnPaper) -> bool:
    """Whether a scan clearly shows something else than staff typed in before they had it."""
    if part.rival is None or not (part.text or part.rival):
        return False
    if not (part.text and part.rival):
        return True
    return not agree(answer, answer.reading(part.text), answer.reading(part.rival))


def agree(answer: Answer, one: Any, other: Any) -> bool:
    """Of two values, where None is no answer."""
    if one is None or other is None:
        return one is other
    return one == other or answer.mark(one).credit == answer.mark(other).credit == 1
