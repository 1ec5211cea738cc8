"""A kind's wording: Markdown with Jinja, in sections, rendered to a neutral document.

Jinja writes a hole for each value, the Markdown around the holes is parsed once, and the values
go into the parsed tree. So a value is never read as Markdown, and rendering is quick.
"""

import re
from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from contextvars import ContextVar
from functools import cache, lru_cache
from importlib.resources import files
from pathlib import Path
from typing import Any, NamedTuple

from jinja2 import Environment, FileSystemLoader, StrictUndefined, Template, pass_context
from jinja2.utils import Namespace

from autograder.authoring import exhibits, formulas, notation, pictures
from autograder.authoring.confinement import ConfinedEnvironment, within_limits
from autograder.authoring.markup import HOLE, checked, fill, prose
from autograder.document import Document, Listing, Row, Table
from autograder.document.figure import Figure
from autograder.errors import InputError, unknown
from autograder.files import read_text
from autograder.formats.environment import PlainEnvironment
from autograder.pgm import fallacies

_SECTION = re.compile(r"^# (.+)\n", re.MULTILINE)
_PLAIN_SECTIONS = ("Title", "Revise", "Hint")
_HELPERS = {
    "approx": notation.approx,
    "brief": formulas.brief,
    "in_braces": formulas.in_braces,
    "in_words": formulas.in_words,
    "equals": formulas.equals,
    "pieces": formulas.pieces,
    "sum_of_products": formulas.sum_of_products,
    "matrix": formulas.matrix,
    "signed": formulas.signed,
    "factors": formulas.factors,
    "independent": formulas.independent,
    "p": formulas.probability,
    "product": formulas.product,
    "prose": prose,
    "set_of": formulas.set_of,
    "result": formulas.result,
    "tolerance": formulas.tolerance,
    "listing": Listing,
    "picture": pictures.picture,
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
    if isinstance(value, StrictUndefined):
        str(value)  # Fails here, where the line is known.
    _values.get().append(value)
    return HOLE


@cache
def _environment(folder: Path, is_trusted: bool) -> Environment:
    bank = Path(str(files("autograder.question_bank")))
    environment = (PlainEnvironment if is_trusted else ConfinedEnvironment)(
        loader=FileSystemLoader([folder, bank, *sorted(bank.glob("[a-z]*/"))]),
        finalize=_hole,
        # TeX is full of {#.
        comment_start_string="<!--",
        comment_end_string="-->",
    )
    environment.globals = _HELPERS
    return environment


class Source(NamedTuple):
    file: str
    text: str
    is_trusted: bool = True
    """One that an assignment file holds or names is not, as the portal writes those files."""


class _Section(NamedTuple):
    file: str
    line: int
    text: str
    is_trusted: bool


def _sections(source: Source) -> dict[str, _Section]:
    """Text with no heading is the question's."""
    start, *pieces = _SECTION.split(source.text.replace("\r\n", "\n") + "\n")
    file, is_trusted = source.file, source.is_trusted
    sections = {"Question": _Section(file, 0, start, is_trusted)} if start.strip() else {}
    line = start.count("\n") + 1
    for title, text in zip(pieces[::2], pieces[1::2], strict=True):
        heading, colon, name = title.partition(":")
        sections[heading.strip().capitalize() + colon + f" {name.strip()}".rstrip()] = _Section(
            file, line, text, is_trusted
        )
        line += text.count("\n") + 1
    return sections


@lru_cache(maxsize=2048)
def _template(folder: Path, section: _Section) -> Template:
    environment = _environment(folder, section.is_trusted)
    # The comment makes Jinja's line numbers those of the file.
    text = "<!-- " + "\n" * section.line + " -->" + section.text
    code = environment.compile(text, filename=section.file)
    return Template.from_code(environment, code, environment.globals)


class Wording:
    """A built-in file, or the first of the course's texts, with sections replaced by the rest."""

    def __init__(self, path: Path, texts: Sequence[Source] = (), is_own: bool = False) -> None:
        first, *rest = texts if is_own else (Source(str(path), read_text(path)), *texts)
        self.file, self.text = first.file, first.text
        self._built_in = "" if is_own else first.file
        self._original = _sections(first)
        self._sections = dict(self._original)
        for source in rest:
            for title, section in _sections(source).items():
                if title not in self._original and title.partition(":")[0] not in _PLAIN_SECTIONS:
                    problem = unknown("section", title, self._original)
                    raise InputError(f"{section.file}, line {section.line}: {problem}")
                self._sections[title] = section
        self._folder = path.parent

    def named(self, heading: str) -> list[str]:
        """The names of the sections such as `# Mistake: reversed`."""
        split = [title.partition(": ") for title in self._sections]
        return [name for start, _, name in split if start == heading and name]

    def line(self, title: str) -> str:
        """A section that is plain text and may be missing, such as `# Title`."""
        return " ".join(self._sections[title].text.split()) if title in self._sections else ""

    def hint(self, name: str) -> str:
        """For the part or the mistake of this name. It may be empty."""
        return self.line(f"Hint: {name}") or _shared_hints().line(f"Hint: {name}")

    def render(self, title: str, context: Mapping[str, Any]) -> Document:
        """`# Mistake` serves every mistake that has no section of its own, as `# Part` does."""
        if title not in self._sections:
            if (heading := title.partition(":")[0]) not in self._sections:
                raise InputError(f"{self.file} needs a section '# {title}'.")
            title = heading
        document = self._render(self._sections[title], context)
        # New words for a question must not cost the student its graph and tables.
        if self._sections[title] is not self._original[title] and not _exhibits(document):
            document += _exhibits(self._render(self._original[title], context))
        return document

    def _render(self, section: _Section, context: Mapping[str, Any]) -> Document:
        values: list[Any] = []
        _values.set(values)
        with nullcontext() if section.is_trusted else within_limits():
            markdown = _template(self._folder, section).render(context)
        try:
            document = fill(markdown, values)
            return checked(document) if section.file != self._built_in else document
        except InputError as error:
            raise InputError(f"{section.file}, after line {section.line}: {error}") from None


@cache
def _shared_hints() -> Wording:
    return Wording(Path(str(files("autograder.question_bank"))) / "_hints.md")


def _exhibits(document: Document) -> Document:
    return [block for block in document if isinstance(block, Figure | Table | Row)]
