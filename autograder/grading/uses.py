"""Which pieces of a notebook's code use which, by their names alone."""

import re
from collections.abc import Iterable, Sequence

from autograder.grading import markers
from autograder.grading.echo import ECHO
from autograder.grading.effects import effects
from autograder.grading.lines import logical_lines
from autograder.grading.responses import assignment

_WORD = re.compile(r"\w+")


def blocks_of(code: str) -> list[str]:
    """Each statement at the left margin, with all that follows it up to the next."""
    starts, is_decorated = [0], False
    for line in logical_lines(code):
        if code[line.start - 1 : line.start] == "\n" and not is_decorated:
            starts.append(line.start)
        is_decorated = line.text.startswith("@")
    return [code[start:end] for start, end in zip(starts, [*starts[1:], len(code)], strict=True)]


def with_helpers(needed: Sequence[str], code: Sequence[str]) -> list[str]:
    """With the pieces of the `code` that set a name which they use, at any remove."""
    needed = list(needed)
    while True:
        words = words_in(needed)
        used = [piece for piece in code if piece not in needed and words & names_set(piece)]
        if not used:
            return needed
        needed += used


def words_in(code: Iterable[str]) -> set[str]:
    return set(_WORD.findall("\n".join(map(plain, code))))


def plain(cell: str) -> str:
    """Without what names the variant."""
    return markers.VARIANT.sub("", ECHO.sub("", cell)).strip()


def names_set(cell: str) -> set[str]:
    statements = [line.text for line in logical_lines(cell)]
    return {name for text in statements for name in (*assignment(text)[0], *effects(text).bound)}
