"""Finding the notebook among what a student uploaded."""

from collections.abc import Container, Iterator
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from autograder.grading.cells import UnusableError, read_cells
from autograder.grading.responses import Sheet, find_responses, variant_codes
from autograder.lms.archives import Member, is_clutter, members

MOST_NOTEBOOKS = 10


class Upload(NamedTuple):
    variant: str
    sheets: list[Sheet]
    unused: dict[str, str]
    """Why each other file could not be used."""
    doubt: str = ""
    """Why nothing can be marked."""


def examine(folder: Path, known: Container[str]) -> Upload:
    sheets: dict[bytes, Sheet] = {}
    codes: dict[str, None] = {}
    unused: dict[str, str] = {}
    for name, content, refusal, _ in _files(folder):
        try:
            if refusal:
                raise UnusableError(refusal)
            found = variant_codes(cells := read_cells(content))
            if not found:
                raise UnusableError("It has no variant code. Use the notebook that you were given.")
            if not any(code in known for code in found):
                raise UnusableError(f"Its variant, {found[0]}, is not one of this assignment's.")
        except UnusableError as error:
            # A name that is no Unicode cannot go into JSON.
            unused[name.encode(errors="replace").decode()[:200]] = error.cause
            continue
        codes |= dict.fromkeys(found)
        sheets[sha256(content).digest()] = find_responses(cells)
        if len(sheets) > MOST_NOTEBOOKS:
            return Upload("", [], unused, f"There are over {MOST_NOTEBOOKS} notebooks. Upload one.")
    if not codes:
        return Upload(
            "", [], unused, "No notebook of this assignment was found. Upload its .ipynb file."
        )
    if len(codes) > 1:
        mixed = " and ".join(list(codes)[:5])
        return Upload("", [], unused, f"It mixes the variants {mixed}. Upload only your own cells.")
    return Upload(next(iter(codes)), list(sheets.values()), unused)


def _files(folder: Path) -> Iterator[Member]:
    for path in sorted(folder.rglob("*")):
        name = path.relative_to(folder)
        # A repository can be handed in, with links to anywhere.
        if path.is_file() and not path.is_symlink() and not any(map(is_clutter, name.parts)):
            yield from members(name.as_posix(), path)
