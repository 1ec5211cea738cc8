"""How a sheet relates to an earlier one of the same name.

The two are compared once, when the later one comes in. So no later change to
the roster, and no erasure, can alter the finding.
"""

from collections.abc import Callable, Collection, Mapping, Sequence
from typing import NamedTuple

from autograder.lms.answer_sheets import SheetRow, Tables
from autograder.workflow.course.cache import digest

Content = frozenset[tuple[str, str]]
"""The heading and the text of each cell that is filled in."""
Rows = Mapping[str, Content]
"""Those that have answers or points, by their student's id or, failing that, the one typed."""


class Comparison(NamedTuple):
    have_diverged: bool
    """Whether each has cells that the other lacks, as two colleagues' copies do."""
    moved: list[str]
    """The digests of the earlier one's rows that the later one has under another id."""


def _content(row: SheetRow) -> Content:
    cells = [*row.cells, *filter(None, [row.labels.get("version")])]
    return frozenset((cell.heading, cell.plain) for cell in cells)


def row_digest(row: SheetRow) -> str:
    return digest(sorted(_content(row)))


def typed_rows(tables: Tables, students_for: Callable[[str], Sequence[str]]) -> Rows:
    """`students_for` gives those whom a typed id can mean."""
    rows: dict[str, Content] = {}
    for row in [row for _, own in tables for row in own if row.cells]:
        label = row.labels.get("id") or row.labels.get("version")
        typed = label.text if label else ""
        students = students_for(typed)
        id_ = students[0] if len(students) == 1 else typed.lstrip("0").casefold()
        rows[id_] = rows.get(id_, frozenset()) | _content(row)
    return rows


def compare(earlier: Rows, later: Rows, is_known: Callable[[str], object]) -> Comparison:
    """`is_known` tells whether an id is some student's."""
    lost, have_diverged = _with_more(earlier, later), _have_diverged(earlier, later, is_known)
    changed = {id_: row for id_, row in later.items() if row != earlier.get(id_)}

    def is_moved(id_: str) -> bool:
        return any(_are_alike(earlier[id_], row) for other, row in changed.items() if other != id_)

    # A colleague's copy may have a like paper too. But it has rows of its own, and lacks others.
    has_own_rows = not {*changed.values()} <= {*earlier.values()}
    if has_own_rows and not all(is_moved(id_) for id_ in lost if id_ not in later):
        return Comparison(have_diverged, [])
    moved = [digest(sorted(earlier[id_])) for id_ in lost if is_moved(id_)]
    return Comparison(have_diverged, moved)


def _have_diverged(earlier: Rows, later: Rows, is_known: Callable[[str], object]) -> bool:
    """A row whose mistyped id has been corrected is the same row."""
    mistyped = {row for id_, row in earlier.items() if id_ not in later and not is_known(id_)}
    corrected = mistyped.intersection(later.values())
    lost = [id_ for id_ in _with_more(earlier, later) if earlier[id_] not in corrected]
    gained = [id_ for id_ in _with_more(later, earlier) if later[id_] not in corrected]
    return bool(lost and gained)


def _with_more(one: Rows, other: Rows) -> list[str]:
    """The ids under which the one has answers or points that the other leaves empty."""
    return [id_ for id_, row in one.items() if _headings(row) - _headings(other.get(id_, ()))]


def _headings(cells: Collection[tuple[str, str]]) -> set[str]:
    return {heading for heading, _ in cells} - {"version"}


def _are_alike(one: Content, other: Content) -> bool:
    """Whether they may be one paper that was typed twice, with one cell different at most."""
    differing = {heading for heading, _ in one ^ other}
    return bool(_headings(one & other)) and len(differing) <= 1 and "version" not in differing
