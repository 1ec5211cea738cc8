"""A variant as a Jupyter notebook that needs no package of ours.

Grading knows the cells by comments that are added here, where no template can change them.
`autograder.grading.markers` describes them.
"""

import re
from functools import cache
from pathlib import Path
from typing import Any
from zlib import crc32

import msgspec

from autograder.formats.markdown import escape, markdown
from autograder.formats.templates import Templates
from autograder.question import Cover, Variant

_METADATA = {
    "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
    "language_info": {"name": "python"},
}
_FOLDED = {"metadata": {"jupyter": {"source_hidden": True}}}
_PICTURE = re.compile(r"data:image/[a-z+]+;base64,[A-Za-z0-9+/=]*")


@cache
def _templates(overrides: Path | None) -> Templates:
    return Templates(overrides, {"document": markdown, "text": escape})


def notebook(cover: Cover, variant: Variant, overrides: Path | None) -> bytes:
    def render(template: str, **context: Any) -> str:
        name = f"notebook/{template}.j2"
        return _templates(overrides).render(name, cover=cover, variant=variant, **context).strip()

    has_written = any(answer.shape == "written" for answer in variant.answers.values())

    def text_marker(text: str, below: dict[str, Any]) -> str:
        return f"text {_checksums(text, ''.join(below['source']))}" if has_written else "text"

    title, setup = render("title.md"), _code_cell("setup", render("setup.py"), variant.code)
    if has_written:
        title += f"\n\n<!-- autograder:{text_marker(title, setup)} -->"
    cells = [_markdown_cell("title", title, variant.code), setup | _FOLDED]
    for question in variant.questions:
        text, given = (render(name, question=question) for name in ("question.md", "given.py"))
        given_cell = _code_cell(f"{question.id}-given", given, "given")
        cells.append(_markdown_cell(f"{question.id}-text", text, text_marker(text, given_cell)))
        cells.append(given_cell | _FOLDED)
        for part in question.parts:
            name = question.name(part)
            prompt = render("part.md", question=question, part=part)
            answer = render("answer.py", name=name, question=question, part=part)
            answer_cell = _code_cell(f"{name}-answer", answer, variant.code)
            if part.answer.shape == "written":
                # The placeholder has no marker, as the student deletes it.
                placeholder = render("written.md")
                checksums = _checksums(prompt, placeholder, "".join(answer_cell["source"]))
                cells.append(_markdown_cell(f"{name}-part", prompt, f"{name} {checksums}"))
                cells.append(_markdown_cell(f"{name}-written", placeholder))
            else:
                marker = text_marker(prompt, answer_cell)
                cells.append(_markdown_cell(f"{name}-part", prompt, marker))
            cells.append(answer_cell)
    content = {"cells": cells, "metadata": _METADATA, "nbformat": 4, "nbformat_minor": 5}
    return msgspec.json.format(msgspec.json.encode(content), indent=1) + b"\n"


def _markdown_cell(cell_id: str, text: str, marker: str = "") -> dict[str, Any]:
    source = f"<!-- autograder:{marker} -->\n\n{text}" if marker else text
    lines = source.splitlines(keepends=True)
    return {"cell_type": "markdown", "id": cell_id, "metadata": {}, "source": lines}


def _code_cell(cell_id: str, code: str, marker: str) -> dict[str, Any]:
    # The marker comes last, since a folded cell shows its first line.
    lines = f"{code}  # autograder:{marker}".splitlines(keepends=True)
    common = {"id": cell_id, "metadata": {}, "source": lines}
    return {"cell_type": "code", "execution_count": None, **common, "outputs": []}


def _checksums(*texts: str) -> str:
    """Of each line, as grading reads it: without pictures."""
    lines = [line.strip() for line in _PICTURE.sub("", "\n".join(texts)).split("\n")]
    return " ".join([f"{crc32(line.encode()):08x}" for line in lines if line])
