"""A kind's wording: Markdown with Jinja, in sections, rendered to a neutral document.

Jinja writes a hole for each value, the Markdown around the holes is parsed once, and the values
go into the parsed tree. So a value is never read as Markdown, and rendering is quick.
"""

import re
from collections.abc import Mapping
from contextvars import ContextVar
from functools import cache
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined, Template, pass_context
from jinja2.utils import Namespace

from autograder.authoring import exhibits, notation
from autograder.authoring.markup import HOLE, fill
from autograder.document import Document, Listing
from autograder.pgm import fallacies

_SECTION = re.compile(r"^# (.+)\n", re.MULTILINE)
_HELPERS = {
    "factors": notation.factors,
    "independent": notation.independent,
    "p": notation.probability,
    "product": notation.product,
    "set_of": notation.set_of,
    "result": notation.result,
    "tolerance": notation.tolerance,
    "listing": Listing,
    "picture": exhibits.picture,
    "row": exhibits.row,
    "states_table": exhibits.states_table,
    "table": exhibits.table,
    "tables": exhibits.tables,
    "fallacies": fallacies,
    "zip": zip,
    "dict": dict,
    "namespace": Namespace,
    "range": range,
}
_values: ContextVar[list[Any]] = ContextVar("values")


@pass_context  # Keeps Jinja from calling this on constants while it compiles.
def _hole(_context: object, value: Any) -> str:
    _values.get().append(value)
    return HOLE


@cache
def _environment(folder: Path) -> Environment:
    environment = Environment(
        loader=FileSystemLoader([folder, folder.parent]),
        finalize=_hole,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        auto_reload=False,
        # TeX is full of {#.
        comment_start_string="<!--",
        comment_end_string="-->",
    )
    # Jinja copies its globals slowly at each rendering, so helpers come with the context.
    environment.globals.clear()
    return environment


class Wording:
    def __init__(self, source: Path) -> None:
        _, *pieces = _SECTION.split(source.read_text(encoding="utf-8"))
        self._sections = dict(zip(pieces[::2], pieces[1::2], strict=True))
        self._environment = _environment(source.parent)
        self._templates: dict[str, Template] = {}

    def named(self, heading: str) -> list[str]:
        """The names of the sections such as `# Mistake: reversed`."""
        split = [title.partition(": ") for title in self._sections]
        return [name for start, _, name in split if start == heading]

    def render(self, section: str, context: Mapping[str, Any]) -> Document:
        if section not in self._templates:
            self._templates[section] = self._environment.from_string(self._sections[section])
        values: list[Any] = []
        _values.set(values)
        return fill(self._templates[section].render({**_HELPERS, **context}), values)
