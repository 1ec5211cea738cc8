"""Taking one student's pages out of the scans, and out of all that was kept of those."""

import shutil
from collections import defaultdict
from collections.abc import Collection, Mapping, Set
from pathlib import Path

from autograder.errors import InputError
from autograder.workflow.course.folder import Assignment
from autograder.workflow.decisions.pages import copy_of
from autograder.workflow.intake.scans.stored import (
    ScannedPage,
    picture_path,
    save_pages,
    scan_folder,
)
from autograder.workflow.reasons import OwnerNotOnRoster
from autograder.workflow.results.state import AssignmentState

OwnPages = Mapping[str, Set[int]]
"""Their numbers, by the digest of each file."""


def pages_of(state: AssignmentState, student: str, variants: Collection[str]) -> OwnPages:
    """Also those that were set aside or scanned again. `variants` are the student's own."""
    papers = state.papers
    if doubtful := papers.in_doubt.get(student):
        raise InputError(
            f"{state.assignment.name}: the scanned paper {doubtful[0].id} may be that of {student} "
            "or another's. Say whose it is with `autograder place`. Then erase again."
        )
    is_theirs = {
        scan.id: paper.student == student or paper.doubt == OwnerNotOnRoster(student)
        for paper in papers.pile.papers.values()
        for page in paper.all_pages
        for scan in page.scans
    }
    loose = {scan.id for page in papers.pile.loose for scan in page.scans}
    scans = [scan for scan in state.scans.pages if is_theirs.get(scan.id, True)]
    named = {s.id for s in scans if s.id in is_theirs or papers.ticked_on(s) == [student]}
    copies = {copy_of(s.code) for s in scans if s.id in named and s.code and s.code.copy}
    own = defaultdict[str, set[int]](set)
    for scan in scans:
        code = scan.code
        # A loose page with the code of their copy may be from a classmate's photocopy.
        is_of_copy = code and copy_of(code) in copies and scan.id not in loose
        if scan.id in named or is_of_copy or (code and code.variant in variants):
            own[scan.file].add(scan.number)
    return dict(own)


def is_all_of(state: AssignmentState, file: str, numbers: Set[int]) -> bool:
    """Whether nothing else is left in the file."""
    left = [page for page in state.scans.pages if page.file == file and page.number not in numbers]
    return file not in state.scans.refusals and all(page.state == "erased" for page in left)


def remove_pictures(assignment: Assignment, own: OwnPages) -> None:
    for file, numbers in own.items():
        for number in numbers:
            picture_path(assignment, ScannedPage(file, number, "erased")).unlink(missing_ok=True)


def forget_pages(state: AssignmentState, own: OwnPages) -> None:
    """This comes last, as the pages are found by what was read on them."""
    for file, numbers in own.items():
        if is_all_of(state, file, numbers):
            shutil.rmtree(scan_folder(state.assignment, file))
            continue
        for number in numbers:
            save_pages(state.assignment, [ScannedPage(file, number, "erased")])


def copy_without(source: Path, target: Path, numbers: Set[int]) -> None:
    """Of a PDF or a TIFF. Those pages become blank, so that the others keep their numbers."""
    with source.open("rb") as stream:
        is_tiff = stream.read(2) in (b"II", b"MM")
    (_tiff_without if is_tiff else _pdf_without)(source, target, numbers)


def _pdf_without(source: Path, target: Path, numbers: Set[int]) -> None:
    import pikepdf

    # A new file has none of the outlines, thumbnails and earlier versions that may show a page.
    with pikepdf.open(source) as old, pikepdf.new() as new:
        for number, page in enumerate(old.pages, start=1):
            if number in numbers:
                new.add_blank_page()
            else:
                page.remove_unreferenced_resources()  # Pages may share a list of all pictures.
                new.pages.append(page)
        new.save(target, deterministic_id=True)


def _tiff_without(source: Path, target: Path, numbers: Set[int]) -> None:
    from PIL import Image, ImageSequence
    from PIL.TiffImagePlugin import AppendingTiffWriter

    with Image.open(source) as old, AppendingTiffWriter(target, new=True) as new:
        for number, frame in enumerate(ImageSequence.Iterator(old), start=1):
            page = Image.new("1", (8, 8), 1) if number in numbers else frame.copy()
            compression = "group4" if page.mode == "1" else "tiff_adobe_deflate"
            page.save(new, "TIFF", compression=compression, dpi=frame.info.get("dpi", (72, 72)))
            new.newFrame()
