"""A term is known by its seed. Records and decisions carry a mark of it, and never cross terms."""

import hmac
import re
from functools import lru_cache
from pathlib import Path

from autograder.errors import InputError
from autograder.workflow.course.folder import CourseFolder

NEW_TERM = "If this is a new term, start it with `autograder new-term DIR`."
_MARK = re.compile(rb'"term": ?"(\w+)"')


@lru_cache(maxsize=2**16)  # The portal needs every student's for each decision.
def keyed_digest(seed: str, text: str) -> str:
    """Nobody can tell the text from it without the seed."""
    return hmac.digest(seed.encode(), f"pseudonym {text}".encode(), "sha256").hex()


def term_of(seed: str) -> str:
    return keyed_digest(seed, "")[:8]


def is_under_way(course: CourseFolder) -> bool:
    """Whether there is work, a decision or a link, which could go to the wrong person."""
    patterns = ("submissions/*/[!.]*", "decisions/*.jsonl", "portal/links.json")
    return any(any(course.root.glob(pattern)) for pattern in patterns)


def check_term(course: CourseFolder) -> None:
    """Stop if the seed is not the one with which the course was run."""
    if not (course.has_seed and is_under_way(course)):
        return
    term = term_of(course.seed()).encode()
    for path in [
        *course.root.glob("releases/*/release.json"),
        *course.root.glob("decisions/*.jsonl"),
    ]:
        with path.open("rb") as stream:
            content = stream.read(-1 if path.suffix == ".jsonl" else 100)
        if set(_MARK.findall(content)) - {term}:
            raise other_term(path)


def other_term(path: Path) -> InputError:
    return InputError(f"{path} was written with another seed.txt. Restore that one. {NEW_TERM}")
