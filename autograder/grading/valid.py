"""Making a notebook that grading can read into one that Jupyter opens too."""

import re
from collections.abc import Sequence
from itertools import count
from typing import Any

import msgspec

from autograder.grading.cells import whole_notebook

Json = dict[str, Any]

_ID = re.compile(r"[a-zA-Z0-9_-]{1,64}")
_KERNEL = {"display_name": "Python 3", "language": "python", "name": "python3"}


def valid_notebook(cells: Sequence[Json], original: bytes) -> bytes:
    """With the original's metadata. Only what the format forbids is left out."""
    metadata = whole_notebook(original).get("metadata")
    notebook: Json = {"cells": [], "metadata": metadata, "nbformat": 4, "nbformat_minor": 5}
    if not (metadata and _is_valid(notebook)):
        notebook["metadata"] = {"kernelspec": _KERNEL}
    taken = {str(cell.get("id")) for cell in cells}
    free, used = (f"cell-{n}" for n in count() if f"cell-{n}" not in taken), set[str]()
    for cell in cells:
        id_ = cell.get("id")
        id_ = id_ if isinstance(id_, str) and _ID.fullmatch(id_) and id_ not in used else next(free)
        used.add(id_)
        notebook["cells"].append(_valid_cell(cell, id_))
    return msgspec.json.format(msgspec.json.encode(notebook), indent=1) + b"\n"


def _valid_cell(cell: Json, id_: str) -> Json:
    kind = cell["cell_type"] if cell.get("cell_type") in ("markdown", "raw") else "code"
    valid: Json = {"cell_type": kind, "id": id_, "metadata": {}, "source": ""}
    if kind == "code":
        valid |= {"execution_count": None, "outputs": []}
    for key in ("metadata", "execution_count", "attachments"):
        if cell.get(key) and _is_valid(valid | {key: cell[key]}, f"{kind}_cell"):
            valid[key] = cell[key]
    if kind == "code" and isinstance(cell.get("outputs"), list):
        outputs = [_valid_output(output) for output in cell["outputs"] if isinstance(output, dict)]
        valid["outputs"] = list(filter(None, outputs))
    return valid | {"source": cell["source"].splitlines(keepends=True)}


def _valid_output(output: Json) -> Json | None:
    printed = {"output_type": "stream", "name": "stdout", "text": output.get("text")}
    shown: Json = {"output_type": "display_data", "metadata": {}, "data": output.get("data")}
    return next((own for own in (output, printed, shown) if _is_valid(own, "output")), None)


def _is_valid(piece: Json, definition: str | None = None) -> bool:
    from nbformat.validator import iter_validate  # It takes half a second to import.

    return not any(iter_validate(piece, definition, version=4, version_minor=5))
