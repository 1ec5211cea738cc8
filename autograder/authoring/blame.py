"""Turns a fault in a course's own code or wording into a message that says where it is."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from traceback import extract_tb

from jinja2 import TemplateSyntaxError

from autograder.errors import InputError


@contextmanager
def blamed(kind: str, source: Path | None, wordings: Collection[str]) -> Iterator[None]:
    """`source` is the kind's code if the course wrote it. A fault in a built-in file is a bug."""
    try:
        yield
    except Exception as error:
        places = [(frame.filename, frame.lineno) for frame in extract_tb(error.__traceback__)]
        if isinstance(error, SyntaxError | TemplateSyntaxError):
            places.append((error.filename or "", error.lineno))
        folder = source and str(source.parent)
        own = [p for p in places if p[0] in wordings or str(Path(p[0]).parent) == folder]
        where = f"{own[-1][0]}, line {own[-1][1]}" if own else source
        if isinstance(error, InputError):
            raise InputError(f"{where or kind}: {error}") from None
        if not where:
            raise
        message = getattr(error, "msg", None) or getattr(error, "message", None) or error
        raise InputError(f"{where}: {type(error).__name__}: {message}") from None
