"""Notebooks to download. Each is valid, and has its student's deadline as it stands today."""

import json
import re
from collections.abc import Iterator
from typing import Any

import msgspec
from msgspec.structs import replace

from autograder.answers import Answer, Function
from autograder.formats.notebook import notebook
from autograder.grading import markers
from autograder.grading.cells import PICTURE, Cell, read_cells, whole_cells
from autograder.grading.echo import ECHO, is_own_cell
from autograder.grading.effects import parse
from autograder.grading.essays import find_added, is_prompt
from autograder.grading.forms import Form, form_of
from autograder.grading.reading import continuation, defines, read_typed
from autograder.grading.renamed import stub_pattern
from autograder.grading.responses import find_responses, variant_codes, without_answer
from autograder.grading.valid import Json, valid_notebook
from autograder.question import Variant
from autograder.workflow.results.state import AssignmentState

_DEADLINE = re.compile(r"^\*\*Due .*", re.MULTILINE)
_LIKE_AN_ANSWER = re.compile(r"^([-*>` \t]*)([qQ])(?=\d{1,4}_?[a-zA-Z]?[*`\s]*[=＝])", re.MULTILINE)


def handout(state: AssignmentState, student: str, variant: Variant) -> bytes:
    cover = replace(state.cover, due=state.decisions.deadline(student))
    return notebook(cover, variant, state.assignment.course.templates)


def as_notebook(state: AssignmentState, content: bytes, stored_name: str) -> bytes:
    """Of an upload or a form, as `content_of` gives it. If handed in, it gets the same marks.

    It raises `UnusableError` if the content is neither.
    """
    codes, cells = variant_codes(read_cells(content)), whole_cells(content)
    if codes and (student := state.index.owner(codes[0])):
        variant = state.variant(codes[0])
        fresh = whole_cells(handout(state, student, variant))
        if form := form_of(content, stored_name):
            cells = _filled_in(cells, form, variant, fresh)
        _renew_deadline(cells, fresh[0]["source"])
    return valid_notebook(cells, content)


def _renew_deadline(cells: list[Json], title: str) -> None:
    marker, today = title.partition("\n")[0], "".join(_DEADLINE.findall(title)[:1])
    for cell in [cell for cell in cells if marker in cell["source"]][:1]:
        cell["source"], found = _DEADLINE.subn(lambda _: today, cell["source"], count=1)
        if today and not found:
            cell["source"] += f"\n\n{today}"


def _filled_in(cells: list[Json], form: Form, variant: Variant, fresh: list[Json]) -> list[Json]:
    for position, source in sorted(form.code.items()):
        before = cells[position] if position < len(cells) else {}
        cells[position : position + 1] = [before | _cell("code", source)]
    # A form of format 1 that followed no upload has only its variant's code and its functions.
    if cells[0]["source"] == f"Variant {variant.code}":
        cells = _with_functions(fresh, cells[1:], variant)
    for part, text in form.essays.items():
        _put_line(cells, part, variant.answers[part], "...")
        pictures = [f"![A photo of the answer]({photo.uri})" for photo in form.photos.get(part, [])]
        # Markdown shows the entity as the letter, and it keeps `q1 = 3` from answering q1.
        text = _LIKE_AN_ANSWER.sub(lambda found: f"{found[1]}&#{ord(found[2])};", text)
        cells = _with_essay(cells, part, "\n\n".join([text, *pictures]).strip(), fresh)
    for part, text in form.answers.items():
        _put_line(cells, part, variant.answers[part], _as_python(part, variant.answers[part], text))
    return cells


def _with_functions(fresh: list[Json], typed: list[Json], variant: Variant) -> list[Json]:
    """Each goes into the cell of its question."""
    cells, rest = [dict(cell) for cell in fresh], []
    functions = {part: a.name for part, a in variant.answers.items() if isinstance(a, Function)}
    for cell in typed:
        parts = [part for part, name in functions.items() if defines(name, cell["source"])]
        if parts:
            own = next(own for own in cells if is_own_cell(own["source"], parts[0]))
            others = stub_pattern(functions[parts[0]]).sub("", own["source"])
            own["source"] = f"{cell['source']}\n{others}"
        else:
            rest.append(cell)
    return cells + rest


def _cell(kind: str, source: str) -> Json:
    return {"cell_type": kind, "source": source, "outputs": [], "execution_count": None}


def _read(cells: list[Json]) -> list[Cell]:
    texts = [{"cell_type": c.get("cell_type", "code"), "source": c["source"]} for c in cells]
    return read_cells(msgspec.json.encode({"cells": texts}))


def _put_line(cells: list[Json], part: str, answer: Answer, value: str) -> None:
    """It becomes the only one that answers the part."""
    response = find_responses(_read(cells)).responses.get(part)
    continued = [
        line
        for first, *below in (response.continued if response else ())
        for line in continuation(answer, first, below)
    ]
    for cell in cells:
        cell["source"] = without_answer(cell["source"], part, continued)
    own = next((cell for cell in cells if is_own_cell(cell["source"], part)), None)
    if own:
        start = own["source"].rfind("\n", 0, own["source"].index(f'show_answer("{part}"')) + 1
        own["source"] = f"{own['source'][:start]}{part} = {value}\n{own['source'][start:]}"
        if not any(name != part for name, _, _ in ECHO.findall(own["source"])):
            own["outputs"] = []  # They show the answer that was replaced.
    elif value != "...":
        cells.append(_cell("code", f"{part} = {value}  {markers.GIVEN}"))


def _as_python(part: str, answer: Answer, text: str) -> str:
    """A spelling that is read as the text was, is never run, and lets its cell run if one does."""
    if not text:
        return "..."
    value = answer.reading(text)
    for spelling in _spellings(answer, text, value):
        sheet = find_responses([Cell(True, f"{part} = {spelling}")])
        reading = read_typed({part: answer}, sheet)[part]
        if reading.typed and not reading.needs_run and reading.value == value:
            return spelling
    return json.dumps(f"Not readable: {text}", ensure_ascii=False)


def _spellings(answer: Answer, text: str, value: Any) -> Iterator[str]:
    if value is not None and re.fullmatch(r"True|False|[\d./*+ ()-]+", text) and parse(text):
        yield text
    if value is not None:
        yield answer.write(value)
    yield json.dumps(text, ensure_ascii=False)
    if value is not None:
        yield text


def _with_essay(cells: list[Json], part: str, essay: str, fresh: list[Json]) -> list[Json]:
    """In place of the student's text there. Code stays, since other answers may need it."""
    read = _read(cells)
    own = [piece for piece in find_added(read) if piece.part == part]
    if not own:  # Its place has been deleted.
        place = [fresh[piece.cell] for piece in find_added(_read(fresh)) if piece.part == part]
        return [*cells, dict(place[0]), _cell("markdown", essay)]
    for number, _, text, _ in own:
        if text and is_prompt(read[number].source):
            added = {markers.checksum(line) for line in text.split("\n") if line.strip()}
            cells[number]["source"] = _without_lines(cells[number]["source"], added)
    gone = {n for n, *_ in own if not (read[n].is_code or is_prompt(read[n].source))}
    after = own[0].cell + 1
    rest = [cell for number, cell in enumerate(cells) if number >= after and number not in gone]
    return [*cells[:after], _cell("markdown", essay), *rest]


def _without_lines(source: str, checksums: set[str]) -> str:
    lines = source.split("\n")
    return "\n".join([ln for ln in lines if markers.checksum(PICTURE.sub("", ln)) not in checksums])
