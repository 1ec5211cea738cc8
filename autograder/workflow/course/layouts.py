"""Where the boxes are on everything that has been printed. A layout is kept for good."""

from pathlib import Path
from typing import Literal

from msgspec import Struct

from autograder.files import file_name, write_atomically
from autograder.paper import Layout
from autograder.question import FORMAT
from autograder.workflow.course.folder import Assignment
from autograder.workflow.course.stored import load, readable

Edition = Literal["ordinary", "large print"]


class Printings(Struct, frozen=True):
    """Of one variant, or of the extra sheets."""

    format: Literal[2]
    handed_out: dict[Edition, str]
    """The ids of the layouts that were last written to handouts/."""
    layouts: dict[str, Layout]
    """By their ids, the oldest first."""

    def current(self, edition: Edition) -> Layout | None:
        return self.layouts.get(self.handed_out.get(edition, ""))


def layouts_path(assignment: Assignment, variant_code: str) -> Path:
    return assignment.folder("releases").joinpath("layouts", f"{file_name(variant_code)}.json")


def load_printings(assignment: Assignment, variant_code: str) -> Printings:
    path = layouts_path(assignment, variant_code)
    if not path.exists():
        return Printings(FORMAT, {}, {})
    remedy = (
        "Restore it from your backup. Or delete it, and run "
        f"`autograder regenerate {assignment.name}` with the templates that it was printed with."
    )
    return load(path, Printings, remedy)


def load_layout(assignment: Assignment, variant_code: str, layout_id: str) -> Layout | None:
    return load_printings(assignment, variant_code).layouts.get(layout_id)


def layouts_of(assignment: Assignment, variant_code: str) -> list[Layout]:
    """The latest last, except that the one of the ordinary PDF in handouts/ follows all others."""
    printings = load_printings(assignment, variant_code)
    ordinary = printings.current("ordinary")
    return sorted(printings.layouts.values(), key=lambda layout: layout is ordinary)


def save_layout(
    assignment: Assignment, variant_code: str, layout: Layout, edition: Edition | None = None
) -> None:
    """`edition` says which PDF in handouts/ has it. A reprint is none of them."""
    before = load_printings(assignment, variant_code)
    handed_out = before.handed_out | ({edition: layout.id} if edition else {})
    after = Printings(FORMAT, handed_out, before.layouts | {layout.id: layout})
    if after != before:
        write_atomically(layouts_path(assignment, variant_code), readable(after, levels=4) + b"\n")
