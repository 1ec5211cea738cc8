"""How a notebook's answers will be read, with no course at hand and so no key."""

from ast import literal_eval
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from string import ascii_lowercase
from typing import Any, NamedTuple

from autograder.answers import Answer, Function, keyless
from autograder.errors import InputError
from autograder.grading.cells import UnusableError, read_cells
from autograder.grading.echo import ECHO
from autograder.grading.reading import Reading
from autograder.grading.responses import Sheet, find_responses, variant_codes
from autograder.grading.sandbox import Sandbox
from autograder.grading.sheets import read_sheet
from autograder.lms.archives import members
from autograder.workflow.course.folder import Location


class CheckedPart(NamedTuple):
    name: str
    status: str
    """One of read, blank, review and unknown; the last if only grading can tell."""
    typed: list[str]
    read: str | None = None
    source: str | None = None
    reason: str = ""


class Checked(NamedTuple):
    variant: str | None
    problem: str
    """What is wrong with the notebook as a whole."""
    parts: list[CheckedPart]

    @property
    def passed(self) -> bool:
        return not self.problem and all(part.status != "review" for part in self.parts)


def check(notebook: Location) -> Checked:
    """Computed answers are run as in grading: in the sandbox, or not at all."""
    path = Path(notebook)
    if not path.is_file():
        raise InputError(f"There is no file {path}.")
    member, *others = members(path.name, path)
    try:
        if member.refusal or others:
            raise UnusableError(
                member.refusal or "It is a zip of several files. Check one of them."
            )
        cells = read_cells(member.content)
    except UnusableError as error:
        return Checked(None, str(error), [])
    sheet, variants = find_responses(cells), variant_codes(cells)
    answers = dict(_answers(sheet))
    sandbox = Sandbox()
    readings = read_sheet(answers, sheet, sandbox)
    parts = [checked_part(name, answers[name], reading) for name, reading in readings.items()]
    reason = "Its show_answer line is gone, so its type is unknown here. Grading knows it."
    for name, response in sheet.responses.items():
        if name not in answers and (typed := response.typed + response.computed + response.written):
            parts.append(CheckedPart(name, "unknown", typed[:5], reason=reason))
    parts.sort(key=lambda part: (int(part.name[1:].rstrip(ascii_lowercase)), part.name))
    return Checked(next(iter(variants), None), _problem(variants), parts)


def _answers(sheet: Sheet) -> Iterator[tuple[str, Answer]]:
    for code in sheet.code:
        for name, shape, details in ECHO.findall(code):
            with suppress(ValueError, SyntaxError, TypeError):
                names = tuple(str(detail) for detail in literal_eval(details or "[]"))
                if answer := keyless(shape, names):
                    yield name, answer


def _problem(variants: list[str]) -> str:
    if not variants:
        return "It has no variant code. Put your answers in the notebook that you were given."
    if len(variants) > 1:
        return f"It mixes the variants {' and '.join(variants[:5])}. Keep only your own cells."
    return ""


def checked_part(name: str, answer: Answer, reading: Reading) -> CheckedPart:
    def shown(value: Any) -> str:
        return "a function" if isinstance(answer, Function) else answer.display(value)

    typed = list(reading.typed)
    if reading.needs_run:
        return CheckedPart(name, "unknown", typed, reason="It is computed, and is run at grading.")
    if reading.staff:
        saved = "".join(f" Its saved output shows {shown(value)}." for _, value in reading.if_right)
        return CheckedPart(name, "unknown", typed, reason=f"It is run at grading, not here.{saved}")
    if reading.doubt:
        otherwise = " If the answer is right, it counts all the same." if reading.if_right else ""
        return CheckedPart(name, "review", typed, reason=reading.doubt + otherwise)
    if reading.value is None:
        return CheckedPart(name, "blank", typed)
    return CheckedPart(name, "read", typed, shown(reading.value), reading.source)
