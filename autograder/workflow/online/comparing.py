"""How two of a student's files differ: part by part, and in their code."""

from difflib import unified_diff
from typing import NamedTuple

from autograder.grading.cells import UnusableError
from autograder.grading.given import Given
from autograder.grading.held import Held
from autograder.workflow.intake.submissions import content_of
from autograder.workflow.online.student_files import HeldFile, StudentFiles
from autograder.workflow.results.state import AssignmentState

MOST_LINES = 1000
"""Of each file's code. The time that difflib takes grows with their square."""
LONGEST_LINE = 300
LONGEST_TEXT = 5000


class Answer(NamedTuple):
    text: str = ""
    whole: object = None
    """It may differ where the text does not: in code, in pictures, or beyond what is shown."""


class Content(NamedTuple):
    answers: dict[str, Answer]
    """By the names of their parts."""
    code: list[str]


class PartRow(NamedTuple):
    name: str
    texts: list[str]
    """One for each file."""
    differs: bool


class Comparison(NamedTuple):
    files: list[HeldFile]
    """Two, or one if the student has no other."""
    parts: list[PartRow]
    code: list[str]
    """The lines of a unified diff."""
    is_cut: bool
    """Whether there is more code than was compared."""


def comparable(held: StudentFiles) -> list[HeldFile]:
    return [own for own in held.files.values() if own.rows or not own.file.refusal]


def compare(held: StudentFiles, first: str, second: str) -> Comparison:
    """The files with these ids. By default, the one that counts and the one before it."""
    files = comparable(held)
    chosen = [own for own in files if own.file.id in (first, second)]
    if len(chosen) < 2:
        counting = [n for n, own in enumerate(files) if own.standing in ("counts", "in question")]
        last = max(counting[-1] if counting else len(files) - 1, 1)
        chosen = files[last - 1 : last + 1]
    contents = [_content(held.state, own, held.row.variant) for own in chosen]
    parts = []
    for name in dict.fromkeys(name for content in contents for name in content.answers):
        answers = [content.answers.get(name, Answer()) for content in contents]
        texts = [_shortened(answer.text, LONGEST_TEXT) for answer in answers]
        parts.append(PartRow(name, texts, answers[0] != answers[-1]))
    code = [[_shortened(line, LONGEST_LINE) for line in c.code[:MOST_LINES]] for c in contents]
    if len(code) < 2 or not all(code):
        return Comparison(chosen, parts, [], False)
    diff = list(unified_diff(code[0], code[1], n=2, lineterm=""))[2:]
    return Comparison(chosen, parts, diff, any(len(c.code) > MOST_LINES for c in contents))


def _content(state: AssignmentState, held: HeldFile, own_variant: str) -> Content:
    if held.rows:
        cells = [cell for row in held.rows for cell in row.cells]
        return Content({cell.heading: Answer(cell.text) for cell in cells}, [])
    if not (code := held.variant or own_variant):
        return Content({}, [])
    variant, content = state.variant(code), content_of(state.assignment.course, held.file)
    try:
        given = Given(variant.answers, content, held.file.stored)
    except UnusableError:
        return Content({}, [])
    answers = {
        state.names.name(question.slot.id, part.letter): Answer(
            "\n".join((own := given.held(question.name(part))).texts),
            None if own == Held() else own,
        )
        for question in variant.questions
        for part in question.parts
    }
    return Content(answers, "\n".join(given.own_code()).split("\n"))


def _shortened(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[:most]} …"
