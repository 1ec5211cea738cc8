"""Which system wrote a table."""

from collections.abc import Sequence
from pathlib import Path

from autograder.lms import blackboard, brightspace, canvas, gradescope, moodle
from autograder.lms.exports import Export
from autograder.lms.tables import read_table, table_bytes

# The most distinctive headers come first.
EXPORTS: tuple[type[Export], ...] = (
    canvas.Gradebook,
    brightspace.Grades,
    moodle.Worksheet,
    blackboard.GradeCenter,
    gradescope.Scores,
    moodle.Gradebook,
)


def read_export(path: Path, kinds: Sequence[type[Export]] = EXPORTS) -> Export | None:
    return export_of(str(path), table_bytes(path), kinds)


def export_of(name: str, content: bytes, kinds: Sequence[type[Export]] = EXPORTS) -> Export | None:
    table = read_table(name, content, lambda row: any(k.fits(row) for k in kinds))
    if not table:
        return None
    return next(kind(table) for kind in kinds if kind.fits(table.header.cells))
