"""An attempt by web form: a notebook, whole, and what the student has changed in it since."""

from typing import Literal

import msgspec
from msgspec import Raw, Struct
from msgspec.structs import replace

from autograder.grading.cells import Cell, read_cells
from autograder.grading.essays import Essays
from autograder.grading.held import Dropped
from autograder.grading.responses import Response, Sheet, find_responses

SUFFIX = ".form.json"


class Photo(Struct, omit_defaults=True):
    id: str
    uri: str = ""
    kept_in: str = ""
    """The earlier attempt that holds it. On the disk, only that one has the `uri`."""


class Form(Struct, kw_only=True, omit_defaults=True):
    format: Literal[1, 2]
    """Format 1 has every answer, and a notebook without its pictures."""
    answers: dict[str, str] = {}
    """In place of the notebook's. They are never run."""
    essays: dict[str, str] = {}
    photos: dict[str, list[Photo]] = {}
    """All the pictures of each of the `essays`."""
    functions: dict[str, str] = {}
    """As they were typed. What is run stands in `code`."""
    code: dict[int, str] = {}
    """New sources for cells, by their positions. One past the last is a new cell."""
    earlier: dict[str, list[Dropped]] = {}
    """What only earlier attempts have for a part, and no field has taken over."""
    earlier_in: str = ""
    """The attempt that has the same `earlier`. On the disk, only that one has its pictures."""
    changed: list[str] = []
    """The parts that the student changed in this attempt."""
    carried: dict[str, int] = {}
    """The parts that it took over from an attempt before the last, each with that one's number."""
    opened_after: int | None = None
    """The number of attempts when the form was opened, if more came in before it was sent."""
    passed_over: dict[str, str] = {}
    """What was typed and not used, as such an attempt or this form has another answer."""
    cells_in: str = ""
    """The earlier attempt that holds large `cells`. On the disk, this one has only their text."""
    metadata: Raw = Raw(b"{}")
    cells: Raw


def form_of(content: bytes, name: str) -> Form | None:
    """None for a notebook."""
    return msgspec.json.decode(content, type=Form) if name.endswith(SUFFIX) else None


def cells_of(content: bytes, form: Form | None) -> list[Cell]:
    """With the functions that were typed."""
    cells = read_cells(content)
    for position, source in sorted(form.code.items()) if form else ():
        cells[position : position + 1] = [Cell(True, source)]
    return cells


def sheet_of(content: bytes, name: str) -> Sheet:
    """Of a notebook or a form."""
    form = form_of(content, name)
    return sheet_with(cells_of(content, form), form)


def sheet_with(cells: list[Cell], form: Form | None) -> Sheet:
    sheet = find_responses(cells)
    if not form:
        return sheet
    responses = sheet.responses | {part: Response() for part in form.essays}
    for part, text in form.answers.items():
        responses[part] = Response(written=[text] if text else [], is_from_form=form.format > 1)
    texts_before, others, pictured = sheet.essays if form.format > 1 else Essays()
    pictured = pictured.difference(form.essays).union(filter(form.photos.get, form.photos))
    essays = Essays(texts_before | form.essays, others, pictured)
    return replace(sheet, responses=responses, essays=essays)
