"""A variant as a Jupyter notebook that needs no package of ours."""

from functools import cache
from pathlib import Path
from typing import Any

import msgspec

from autograder.formats.markdown import escape, markdown
from autograder.formats.shells import Shells
from autograder.question import Cover, Variant

_METADATA = {
    "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
    "language_info": {"name": "python"},
}
_FOLDED = {"metadata": {"jupyter": {"source_hidden": True}}}


@cache
def _shells(overrides: Path | None) -> Shells:
    return Shells(overrides, {"document": markdown, "text": escape})


def notebook(cover: Cover, variant: Variant, overrides: Path | None) -> bytes:
    def cell(template: str, cell_id: str, **context: Any) -> dict[str, Any]:
        source = _shells(overrides).render(template, cover=cover, variant=variant, **context)
        common = {"id": cell_id, "metadata": {}, "source": source.strip().splitlines(keepends=True)}
        if template.endswith(".md.j2"):
            return {"cell_type": "markdown", **common}
        return {"cell_type": "code", "execution_count": None, **common, "outputs": []}

    setup = cell("notebook/setup.py.j2", "setup") | _FOLDED
    cells = [cell("notebook/title.md.j2", "title"), setup]
    for question in variant.questions:
        cells.append(cell("notebook/question.md.j2", f"{question.id}-text", question=question))
        cells.append(
            cell("notebook/given.py.j2", f"{question.id}-given", question=question) | _FOLDED
        )
        for part in question.parts:
            name = question.name(part)
            cells.append(cell("notebook/part.md.j2", f"{name}-part", question=question, part=part))
            if part.answer.shape == "written":
                cells.append(cell("notebook/written.md.j2", f"{name}-written"))
            cells.append(cell("notebook/answer.py.j2", f"{name}-answer", name=name, part=part))
    content = {"cells": cells, "metadata": _METADATA, "nbformat": 4, "nbformat_minor": 5}
    return msgspec.json.format(msgspec.json.encode(content), indent=1) + b"\n"
