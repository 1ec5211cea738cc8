"""How an attempt was read. Without the keys, nothing here can tell whether an answer is right."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from autograder.answers import Answer, Function, Written, keyless
from autograder.grading.forms import Form
from autograder.grading.functions import names_its_function, syntax_error, understood
from autograder.grading.held import Dropped, Held
from autograder.grading.reading import Reading, definitions, read_typed
from autograder.grading.responses import Sheet
from autograder.grading.script import Script
from autograder.workflow.intake.portal import Kept
from autograder.workflow.intake.submissions import content_digest
from autograder.workflow.marking.check import CheckedPart, checked_part
from autograder.workflow.online.entries import History, OpenedAttempt
from autograder.workflow.online.photos import shown_ids
from autograder.workflow.online.submitting import SubmissionService

_MAGIC = re.compile(r"^([ \t]*)(?:(?:[\w, ]+= ?)?[%!?].*|[\w.]+\?+[ \t]*)$", re.MULTILINE)
_MOST_ERRORS = 5


class Receipt(NamedTuple):
    attempt: Kept
    digest: str
    parts: list[CheckedPart]
    photos: dict[str, list[str]]
    """The ids of each written answer's."""
    syntax_errors: list[str]
    dropped: dict[str, list[Dropped]]
    """What only earlier attempts have for each part."""
    unanswered: list[str]
    """Those of these parts whose place is empty."""
    undone: list[str]
    """The parts that an upload puts back to what they were before a form changed them."""
    form: Form | None
    is_replaced: bool
    """Whether it is of questions that the student no longer has."""

    @property
    def were_answered(self) -> bool:
        """Whether each of the `unanswered` had an answer in its place, and not just other cells."""
        return all(any(d.held.is_in_place for d in self.dropped[name]) for name in self.unanswered)


def receipt_of(service: SubmissionService, attempt: Kept) -> Receipt:
    history = History(service.assignment, service.variant, service.attempts[: attempt.number])
    opened = history.newest
    real, sheet = opened.variant.answers, opened.sheet
    answers = {name: keyless(a.shape, a.details()) or Written([]) for name, a in real.items()}
    readings = read_typed(answers, sheet)
    parts, photos = [], {}
    for name, answer in real.items():
        part = checked_part(name, answers[name], readings[name])
        if isinstance(answer, Function) and readings[name].needs_run:
            part = _function(part, answer, opened)
        elif isinstance(answer, Written):
            photos[name] = shown_ids(opened.given.held(name).pictures)
            part = _written(part, opened)
        parts.append(part)
    dropped, undone = {}, []
    is_replaced = opened.variant is not history.variant
    if attempt.number > 1 and not is_replaced:
        dropped = {name: own for name, own in history.dropped(attempt.number).items() if own}
        undone = [name for name, e in history.entries(attempt.number).items() if e.is_correction]
    unanswered = [name for name in dropped if not opened.given.held(name).is_in_place]
    digest = content_digest(attempt.path.read_bytes())
    errors = _syntax_errors(answers, sheet, readings)
    return Receipt(
        attempt,
        digest,
        parts,
        photos,
        errors,
        dropped,
        unanswered,
        undone,
        opened.form,
        is_replaced,
    )


def _written(part: CheckedPart, opened: OpenedAttempt) -> CheckedPart:
    if part.status != "read":
        return part
    entry = opened.entries[part.name]
    held = opened.given.held(part.name)
    if Held(held.texts, held.pictures).lacks_a_picture:
        reason = "A picture is not in the notebook, or cannot be shown. Add it in the form."
        return part._replace(status="review", typed=[entry.text], reason=reason)
    return part._replace(typed=[entry.text], read="Staff will read it.")


def _function(part: CheckedPart, answer: Function, opened: OpenedAttempt) -> CheckedPart:
    def said(reason: str, status: str = "unknown") -> CheckedPart:
        return part._replace(status=status, typed=[code], reason=reason)

    code, at_grading = opened.entries[part.name].text, "It is run at grading."
    is_typed = bool(opened.form and part.name in opened.form.functions)
    is_named = names_its_function(part.name, code)
    found = understood(answer, code)
    run = found.code if is_typed and not is_named else code
    if error := syntax_error(_without_magics(run)):
        return said(f"Python cannot run it: {error}.", "review")
    if is_named:
        return said(f"The function that you assign to {part.name} is marked. {at_grading}")
    is_found = (
        is_typed or part.typed != [f"def {answer.name}"] or definitions(answer.name, opened.sheet)
    )
    if not (found.function and is_found):
        return said(f"It is not clear which function to mark. Name it {answer.name}.", "review")
    if not re.search(r"\b(?:return|lambda|yield)\b", code) and is_typed:
        return said("It never returns a value.", "review")
    if found.is_body:
        return said(f"It is read as the body of {answer.name}. {at_grading}")
    return said(f"Your function {found.function} is marked. {at_grading}")


def _syntax_errors(
    answers: Mapping[str, Answer], sheet: Sheet, readings: Mapping[str, Reading]
) -> list[str]:
    """In the code as it will be run. If no answer needs a run, they do no harm."""
    if not (computed := [name for name, reading in readings.items() if reading.needs_run]):
        return []
    typed = {name: reading.value for name, reading in readings.items() if reading.value is not None}
    cells = [c for c in Script(sheet, answers, typed, computed).job().cells if c[:2] != "%%"]
    errors = filter(None, [syntax_error(_without_magics(cell)) for cell in cells])
    return list(dict.fromkeys(errors))[:_MOST_ERRORS]


def _without_magics(code: str) -> str:
    return _MAGIC.sub(r"\1pass", code) if syntax_error(code) else code
