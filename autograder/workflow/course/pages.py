"""A variant with its questions and solutions already set as HTML.

Writing the key sets them, and feedback shows the same, so they are kept for grading.
"""

from collections.abc import Callable
from contextlib import suppress
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import Any

import msgspec
from markupsafe import Markup
from msgspec.structs import replace

from autograder.document import Document
from autograder.files import write_atomically
from autograder.formats.html import html
from autograder.question import Variant
from autograder.workflow.course.cache import program_digest
from autograder.workflow.course.folder import Assignment
from autograder.workflow.course.record import load_variant, variant_path
from autograder.workflow.course.stored import fraction


def pages_path(assignment: Assignment, code: str) -> Path:
    return assignment.cache(f"pages/{code}")


def set_as_html(assignment: Assignment, variant: Variant) -> Variant:
    documents: list[Document] = []

    def taken_out(document: Document) -> Document:
        documents.append(document)
        return []

    bare, pages = _mapped(variant, taken_out), list(map(html, documents))
    content = msgspec.msgpack.encode((bare, pages), enc_hook=str)
    write_atomically(
        pages_path(assignment, variant.code), _source(assignment, variant.code) + content
    )
    return _filled(bare, pages)


def load_for_html(assignment: Assignment, code: str) -> Variant:
    """From the record, unless what was kept is of that very file."""
    with suppress(FileNotFoundError, msgspec.DecodeError):
        content = pages_path(assignment, code).read_bytes()
        if content.startswith(source := _source(assignment, code)):
            bare, pages = _decoder().decode(memoryview(content)[len(source) :])
            return _filled(bare, list(map(Markup, pages)))
    return load_variant(assignment, code)


def _source(assignment: Assignment, code: str) -> bytes:
    return sha256(variant_path(assignment, code).read_bytes()).digest() + program_digest().encode()


@cache
def _decoder() -> msgspec.msgpack.Decoder[tuple[Variant, list[str]]]:
    hook: Any = fraction
    return msgspec.msgpack.Decoder(tuple[Variant, list[str]], dec_hook=hook)


def _filled(bare: Variant, pages: list[Markup]) -> Variant:
    remaining = iter(pages)
    return _mapped(bare, lambda _: next(remaining))


def _mapped(variant: Variant, change: Callable[[Document], Any]) -> Variant:
    questions = [
        replace(
            question,
            prompt=change(question.prompt),
            parts=[replace(part, prompt=change(part.prompt)) for part in question.parts],
            solution=change(question.solution),
        )
        for question in variant.questions
    ]
    return replace(variant, questions=questions)
