"""The lines that a part is marked with: those of its own rubric, and those that staff write."""

import secrets
from fractions import Fraction

from autograder.answers import Written
from autograder.answers.worths import WORTH, amount, is_in_points
from autograder.document import Code, Formula, Items, Text
from autograder.errors import InputError
from autograder.exact import exact_sum
from autograder.question import Part, Question
from autograder.workflow.course.cache import digest
from autograder.workflow.decisions.log import Line, Override, RubricLine, of_type
from autograder.workflow.decisions.rubrics import starting_share
from autograder.workflow.marking.scores import read_worth
from autograder.workflow.results.state import AssignmentState
from autograder.workflow.staff.decide import Decided, Staff

LONGEST_LINE = 500
MOST_LINES = 50


def lines_of(state: AssignmentState, question: Question, part: Part) -> list[Line]:
    own = own_lines(state, question, part)
    return state.decisions.rubrics.lines((question.slot.id, part.letter), own)


def own_lines(state: AssignmentState, question: Question, part: Part) -> list[Line]:
    """One for each item of the rubric. Those that state no worth share what is left equally."""
    rubric = part.answer.rubric if isinstance(part.answer, Written) else []
    items = [item for block in rubric if isinstance(block, Items) for item in block.items]
    texts = [_as_typed(item).strip() for item in items]
    # A line that states several worths, as for its steps, does not say what all of it is worth.
    found = [list(WORTH.finditer(text)) for text in texts]
    stated = {n: own[0] for n, own in enumerate(found) if len(own) == 1}
    in_points = [amount(worth) for worth in stated.values() if is_in_points(worth)]
    scale = _scale(state, question, part, exact_sum([p for p in in_points if p > 0]))
    shares = {n: amount(w) / (scale if is_in_points(w) else 1) for n, w in stated.items()}
    left = max(1 - exact_sum([share for share in shares.values() if share > 0]), Fraction(0))
    return [
        Line(
            digest(text, texts[:n].count(text))[:8],
            WORTH.sub("", text).strip() or text if n in stated else text,
            shares[n] if n in shares else left / (len(texts) - len(shares)),
        )
        for n, text in enumerate(texts)
    ]


def _as_typed(text: Text) -> str:
    pieces = []
    for inline in text:
        if isinstance(inline, str):
            pieces.append(inline.replace("$", r"\$"))
        elif isinstance(inline, Formula):
            pieces.append(f"${inline.tex}$")
        elif isinstance(inline, Code):
            pieces.append(f"`{inline.text}`")
        else:
            pieces.append(_as_typed(inline.content))
    return "".join(pieces)


def _scale(state: AssignmentState, question: Question, part: Part, stated: Fraction) -> Fraction:
    """What a rubric's points are out of: the part's when it was first printed, unless they add up
    to more. No later change of points moves it, or a line would be worth more to some students.
    """
    slots = (slot for revision in state.record.revisions for slot in revision.slots)
    first = next((slot for slot in slots if slot.label == question.slot.label), question.slot)
    return max(first.worth.of_part(part.letter, len(question.parts)), stated) or Fraction(1)


def write_line(
    staff: Staff,
    state: AssignmentState,
    question: Question,
    part: Part,
    id_: str,
    text: str,
    worth: str,
) -> Decided:
    """Change the line with this id or, with none, add one. `worth` is typed as a score is."""
    text, lines = " ".join(text.split()), lines_of(state, question, part)
    if not 0 < len(text) <= LONGEST_LINE:
        raise InputError(f"A line needs a text, of at most {LONGEST_LINE} characters.")
    if not id_ and len(lines) >= MOST_LINES:
        raise InputError(f"A part has at most {MOST_LINES} lines.")
    if any(line.text == text and line.id != id_ for line in lines):
        raise InputError("The part has a line with this text already.")
    earlier = next((line.share for line in lines if line.id == id_), None)
    share = read_worth(worth, question.points(part), earlier)
    return _decide(staff, state, question, part, Line(id_ or secrets.token_hex(4), text, share))


def remove_line(
    staff: Staff, state: AssignmentState, question: Question, part: Part, id_: str
) -> Decided:
    return _decide(staff, state, question, part, Line(id_))


def _decide(
    staff: Staff, state: AssignmentState, question: Question, part: Part, line: Line
) -> Decided:
    is_own = any(own.id == line.id for own in own_lines(state, question, part))
    about = question.slot.id, part.letter
    _check_same_start(state, about, lines_of(state, question, part), line)
    decision = RubricLine(
        **staff.entry(""),
        question=question.slot.id,
        letter=part.letter,
        line=line,
        place=0 if is_own else state.decisions.rubrics.place(about, line.id),
    )
    return staff.decide(state, [decision])


def _check_same_start(
    state: AssignmentState, about: tuple[str, str], lines: list[Line], new: Line
) -> None:
    """The same ticks have to give the same score to those marked before and after a change."""
    after = [line for line in lines if line.id != new.id]
    if new.text:
        after.append(new)
    start = starting_share(lines)
    if start == starting_share(after):
        return
    remaining = {line.id for line in after}
    count = sum(
        (override.question, override.letter) == about
        and override.base == start
        and any(line.id in remaining for line in override.lines)
        for override in of_type(state.decisions.in_force, Override)
    )
    if not count:
        return
    marked = "1 student has" if count == 1 else f"{count:,} students have"
    if start:
        raise InputError(
            f"{marked} been marked down from full marks, and with this change the lines would add "
            "up from zero. Keep to deductions, or first take those marks back."
        )
    raise InputError(
        f"{marked} been marked by lines that add up from zero, and with this change they would "
        "come off full marks. Keep a line that earns points, or first take those marks back."
    )
