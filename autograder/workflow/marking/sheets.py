"""Marking what was typed into sheets. Nothing in them is run."""

import re
from collections.abc import Mapping, Sequence
from datetime import date, timedelta
from decimal import Decimal
from fractions import Fraction
from typing import Any

from autograder.answers import Answer, Count, Function, Matrix, UnreadableError, Written
from autograder.answers.base import AnswerType
from autograder.answers.numbers import Numeric
from autograder.errors import InputError
from autograder.exact import trimmed
from autograder.grading.marking import mark_variant
from autograder.grading.marks import Mark
from autograder.grading.reading import Reading, distinct
from autograder.lms.answer_sheets import POINTS, Cell
from autograder.lms.spreadsheets import DATE, bare
from autograder.question import Part, Question, Variant
from autograder.workflow.course.names import PartId
from autograder.workflow.decisions.work import Entered
from autograder.workflow.marking.papers import PaperReading, agree
from autograder.workflow.marking.scores import ROUNDING, read_score
from autograder.workflow.reasons import (
    BadCell,
    FileName,
    PaperInDoubt,
    PointsWin,
    Reason,
    SheetsDiffer,
)

_DASH = re.compile("[-‐‑‒–—―−－]{1,3}")
_DATE = re.compile(
    r"""(?: \d{1,2} ([-/.])\ ? \d{1,2} \1\ ? (?:\d\d|\d{4}) | \d{4} ([-/.]) \d{1,2} \2 \d{1,2}
    | \d{1,2}\.\d{1,2}\. | 0\d[-/.]\d\d | \d{1,2}[-/]0\d | \d{1,2}月\d{1,2}日 )
    (?: [ T]\d{1,2}:\d\d.* )?""",
    re.VERBOSE,
)
_MONTH = re.compile(
    r"(?:\d{1,2}[-./ ]+)?[^\W\d]{3,10}\.?[-/ ]+\d{2,4}|\d{1,2}[-./ ]+[^\W\d]{3,10}\.?"
)
_ROUNDED = re.compile(r"(-?\d{1,20}(?:[.,]\d{1,20})?)(?: ?(%)|(E\+\d\d))")
_ONE_NUMBER = re.compile(r"-?\d+(?:[.,]\d+)?(?:\s?%|E[-+]\d+)?")
_OUT_OF = re.compile(r"(.+?) +(?:out )?of +(\d{1,4}(?:[.,]\d{1,4})?)", re.IGNORECASE)
_UNSURE = "Staff have to check what was typed in from your paper."


class _ConvertedError(UnreadableError):
    """The cell may hold what a spreadsheet made of the answer, and not what the student wrote."""


def mark_entered(
    variant: Variant, entered: Entered, on_paper: Mapping[str, PaperReading]
) -> tuple[dict[str, Reading], list[list[Mark]], list[Reason]]:
    """The readings, the marks of each question, and notes for staff.

    `on_paper` has what scans and the staff's readings say of the same parts, if there are any.
    """
    readings, scores, absent = {}, {}, []
    for question in variant.questions:
        for part in question.parts:
            name, worth = question.name(part), question.points(part)
            answers, points = entered.cells.get(name, []), entered.cells.get(name + POINTS, [])
            if all(map(_is_dash, answers + points)):
                answers, points = answers or points, []
            reading = _reading(part, answers)
            if name in on_paper:
                reading = _with_paper(part, answers, reading, on_paper[name])
            elif not (answers or points):
                absent.append(name)
            readings[name] = reading
            try:
                if points:
                    scores[name] = _score(points, question, part), reading
            except InputError as error:
                readings[name] = Reading(reading.typed, doubt=_UNSURE, staff=str(error))
            if name in scores and reading.value is None:
                readings[name] = _implied(part.answer, reading, scores[name][0] == worth)
    if absent:
        places = [f"{entered.layout.where(name, entered.row)} ({name})" for name in absent]
        listed = "; ".join(
            [places[0], *[p.removeprefix(f"{entered.layout.place}, ") for p in places[1:]]]
        )
        note = f"Not entered yet: {listed}. A dash stands for no answer."
        readings |= {name: readings[name]._replace(staff=note) for name in absent}
    by_question, notes = mark_variant(variant, readings), list[Reason]()
    for question, marks in zip(variant.questions, by_question, strict=True):
        for index, (part, mark) in enumerate(zip(question.parts, marks, strict=True)):
            if mark.name in scores:
                score, reading = scores[mark.name]
                if (
                    reading.typed
                    and not reading.doubt
                    and mark.status != "review"
                    and score != mark.score
                ):
                    notes.append(PointsWin([(question.slot.id, part.letter)], score, mark.score))
                marks[index] = _by_points(mark, score, reading)
    return readings, by_question, notes


def surplus(variant: Variant, entered: Entered) -> list[Reason]:
    """A message for each cell that is for no part of the variant."""
    parts = variant.answers
    return [
        BadCell(str(cell), "This student's exam has no such part. Move it, or correct the heading.")
        for heading, cells in entered.cells.items()
        for cell in cells
        if heading.removesuffix(POINTS) not in parts and not _is_dash(cell)
    ]


def sheet_questions(
    variant: Variant, entered: Entered, sheets: Sequence[FileName], pending: Sequence[PartId]
) -> list[Reason]:
    """What can settle the `pending` parts without a mark: the choice of a sheet, or of a paper."""
    do_differ, unscaled = False, []
    for question in variant.questions:
        for part in question.parts:
            if (own := PartId(question.slot.id, part.letter)) in pending:
                name = question.name(part)
                answers, points = entered.cells.get(name, []), entered.cells.get(name + POINTS, [])
                do_differ |= any(len({c.plain for c in cells}) > 1 for cells in (answers, points))
                if any(len(_scales(cell, question, part)) > 1 for cell in points):
                    unscaled.append(own)
    found: list[Reason] = [SheetsDiffer(sheets)] if do_differ and len(sheets) > 1 else []
    return [*found, PaperInDoubt(unscaled)] if unscaled else found


def is_dash(text: str) -> bool:
    return bool(_DASH.fullmatch(bare(text)))


def _is_dash(cell: Cell) -> bool:
    return is_dash(cell.text)


def _with_paper(part: Part, cells: Sequence[Cell], typed: Reading, paper: PaperReading) -> Reading:
    seen = paper.reading
    if not cells:
        return seen
    if typed.doubt or seen.doubt or agree(part.answer, typed.value, seen.value):
        return typed
    shown = repr(seen.typed[0]) if seen.typed else "no answer"
    staff = f"{cells[0]}, but the paper was read as {shown}. Correct one, or give points."
    return Reading([*typed.typed, *seen.typed], doubt=_UNSURE, staff=staff)


def _implied(answer: Answer, reading: Reading, is_right: bool) -> Reading:
    """For later parts to follow from. Of a wrong answer, points do not tell what it was."""
    if is_right and not isinstance(answer, Function | Written):
        return Reading(value=answer.key_value())
    return reading


def _by_points(mark: Mark, score: Fraction, reading: Reading) -> Mark:
    if reading.value is None:
        mark = Mark(mark.name, "wrong", mark.points, typed=list(reading.typed))
    mark.set_score(score)
    mark.remark, mark.carried_forward = "Marked by staff.", False
    mark.mistakes = [] if mark.status == "correct" else mark.mistakes
    return mark


def _difference(cells: Sequence[Cell]) -> str:
    return f"{', but '.join(map(str, cells))}. Neither clearly corrects the other. Correct one."


def _score(cells: Sequence[Cell], question: Question, part: Part) -> Fraction:
    shares = set()
    for cell in cells:
        try:
            shares.add(_share(cell, question, part))
        except InputError as error:
            raise InputError(f"{cell}. {error}") from None
    if len(shares) > 1:
        raise InputError(_difference(cells))
    return shares.pop() * question.points(part)


def _scales(cell: Cell, question: Question, part: Part) -> list[Fraction]:
    return sorted({worth.of_part(part.letter, len(question.parts)) for worth in cell.out_of})


def _share(cell: Cell, question: Question, part: Part) -> Fraction:
    """Typed points are a share of what the part was then worth, so they follow a change of that."""
    text, name = bare(cell.text), question.name(part)
    scales = _scales(cell, question, part)
    if cell.problem or _DATE.fullmatch(text) or _MONTH.fullmatch(text):
        raise InputError(cell.problem or DATE)
    if stated := _OUT_OF.fullmatch(text):
        text, scales = stated[1], [Fraction(stated[2].replace(",", "."))]
    # Typed into a cell that is formatted so, one point becomes 1%.
    if "%" in text or _is_dash(cell):
        raise InputError(f"Type a number from 0 to {trimmed(scales[-1])}, or leave it empty.")
    score = read_score(text, scales[-1], name)
    fitting = [worth for worth in scales if worth and score <= worth + ROUNDING]
    if not score:
        return score
    if len(fitting) > 1:
        raise InputError(
            f"The part has been worth {' and '.join(map(trimmed, fitting))}, so it is not clear "
            f"what that is out of. Type it as {text} of {trimmed(fitting[0])}."
        )
    return read_score(text, fitting[0], name) / fitting[0]


def _reading(part: Part, cells: Sequence[Cell]) -> Reading:
    if not cells:
        return Reading(doubt="It has not been typed in from your paper yet.")
    typed, values = distinct([bare(cell.text) for cell in cells]), []
    for cell in cells:
        try:
            values.append(None if _is_dash(cell) else _value(part, cell))
        except UnreadableError as error:
            remedy = "If the student wrote just that, give points."
            shown = [] if isinstance(error, _ConvertedError) else typed
            return Reading(shown, doubt=_UNSURE, staff=f"{cell}. {error} {remedy}")
    if any(value != values[0] for value in values):
        return Reading(typed, doubt=_UNSURE, staff=_difference(cells))
    staff = f"{cells[0]}, which cannot be marked by itself. Give points."
    return Reading(typed[:1], values[0], staff=staff)


def _value(part: Part, cell: Cell) -> Any:
    answer, text = part.answer, bare(cell.text)
    if cell.problem or (isinstance(answer, Numeric | Matrix) and _DATE.fullmatch(text)):
        raise _ConvertedError(cell.problem or DATE)
    if isinstance(answer, Function):
        raise UnreadableError("Code on paper is not run.")
    if isinstance(answer, Written):
        return text
    try:
        value = answer.read(text)
    except UnreadableError:
        if _DATE.fullmatch(text) or (isinstance(answer, Numeric) and _MONTH.fullmatch(text)):
            raise _ConvertedError(DATE) from None
        raise
    if isinstance(answer, Numeric):
        if (doubt := _reformatted(answer, text, value)) and not _is_expected(part, value):
            raise _ConvertedError(doubt)
        if _may_have_lost_point(part, cell, value):
            raise _ConvertedError(
                "A spreadsheet that puts points between thousands turns 0.418 into 418. "
                "If it did so here, type the answer again with four decimals, as in 0.4180."
            )
    return value


def _is_expected(part: Part, value: Fraction) -> bool:
    """Whether it is the key or a named mistake."""
    answer: AnswerType = part.answer
    mistakes = [answer.read(wrong) for m in part.mistakes.values() for wrong in m.values]
    return any(answer.same(value, meant) for meant in (answer.key_value(), *mistakes))


def _may_have_lost_point(part: Part, cell: Cell, value: Fraction) -> bool:
    """In German and many other languages, a spreadsheet reads 0.418 as 418 and 1.250 as 1250."""
    is_formula = cell.text.startswith("=")
    if cell.is_text or not value or not (is_formula or _ONE_NUMBER.fullmatch(cell.text)):
        return False
    if value.denominator != 1 or ("." in cell.text and not is_formula):
        # 4.180e-3 becomes 4,18.
        return _is_expected(part, value / 1000) and not _is_expected(part, value)
    if _is_expected(part, value / 1000):
        return True
    # Even a wrong decimal matters: it may follow from an earlier part, or a later one from it.
    return not isinstance(part.answer, Count) and not _is_expected(part, value)


def _reformatted(answer: Numeric, text: str, value: Fraction) -> str:
    """Why a number may be the spreadsheet's doing."""
    key = answer.key_value()
    if re.fullmatch(r"[1-5]\d{4}", text) and abs(key) < 1000:
        # 3/8 becomes a day of this year, and 9/35 the first of a month.
        day = date(1899, 12, 30) + timedelta(int(text))
        return DATE if day.year >= 2020 or day.day == 1 else ""
    if shown := _ROUNDED.fullmatch(text):
        digits = Decimal(shown[1].replace(",", ".") + (shown[3] or "E-2"))
        unit = Fraction(10) ** int(digits.as_tuple().exponent)
        if abs(value - key) <= unit / 2 or (shown[2] and answer.same(100 * value, key)):
            return "The cell's format may have changed it. Format it as text, and type it again."
    return ""
