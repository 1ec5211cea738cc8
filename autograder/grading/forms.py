"""Answers typed into a web form. They lie over the notebook, if any, that was handed in before."""

from collections.abc import Mapping, Sequence
from typing import Literal

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from autograder.grading.cells import Cell, read_cells
from autograder.grading.essays import Essays
from autograder.grading.responses import Response, Sheet, find_responses

SUFFIX = ".form.json"


class _Form(Struct):
    format: Literal[1]
    answers: dict[str, str]
    essays: dict[str, str]


def stored_form(
    answers: Mapping[str, str], essays: Mapping[str, str], cells: Sequence[Cell]
) -> bytes:
    """Its `cells` are read as a notebook's are. Outputs that nothing reads are left out."""
    listed = [
        {
            "cell_type": "code" if cell.is_code else "markdown",
            "source": cell.source,
            "outputs": cell.outputs if any(cell.saved_output()) else [],
        }
        for cell in cells
    ]
    return msgspec.json.encode({"format": 1, "answers": answers, "essays": essays, "cells": listed})


def sheet_of(content: bytes, name: str) -> Sheet:
    """Of a notebook or a form. What was typed into a form is never run."""
    sheet = find_responses(read_cells(content))
    if not name.endswith(SUFFIX):
        return sheet
    form = msgspec.json.decode(content, type=_Form)
    typed = {part: Response(written=[text] if text else []) for part, text in form.answers.items()}
    responses = sheet.responses | typed | {part: Response() for part in form.essays}
    return replace(sheet, responses=responses, essays=Essays(form.essays))
