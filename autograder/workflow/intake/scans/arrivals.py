"""The pages of all scans that are held. Those that are new are read, in batches, and kept."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from functools import cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from autograder.errors import InputError
from autograder.paper import PageCode
from autograder.question import FORMAT, Variant
from autograder.scanning.files import page_count, require_extra
from autograder.workflow.course.folder import Assignment
from autograder.workflow.course.layouts import load_layout
from autograder.workflow.intake.scans.stored import (
    ScanArrival,
    ScannedPage,
    batches,
    load_arrival,
    load_batch,
    save_arrival,
    save_pages,
)
from autograder.workflow.intake.store import stored_path
from autograder.workflow.intake.submissions import Submission, content_of
from autograder.workflow.parallel.workers import Workers

_MOST_COMPARED = 3
"""Of the pages with one code. A class may have been given photocopies of one paper."""


class Scans(NamedTuple):
    files: dict[str, Submission]
    """By their digests, as `turns` and `refusals` are. The same bytes are one scan."""
    turns: dict[str, int]
    pages: list[ScannedPage]
    """In the order in which they came."""
    refusals: dict[str, str]
    """Why a file's pages, or some of them, cannot be read."""

    def without(self, files: Collection[str]) -> "Scans":
        return self._replace(pages=[page for page in self.pages if page.file not in files])


class _Unread(NamedTuple):
    file: Submission
    numbers: Sequence[int]


def scans_of(
    assignment: Assignment,
    held: Sequence[Submission],
    variant_of: Callable[[str], Variant],
    workers: Workers,
) -> Scans:
    """`variant_of` gives a variant with today's keys. The caller holds the course's lock."""
    files = {file.digest: file for file in sorted(held, key=lambda file: file.name, reverse=True)}
    arrivals, refusals = _arrivals(assignment, files.values())
    turns = {digest: arrival.turn for digest, arrival in arrivals.items()}
    order = sorted(arrivals, key=lambda digest: (turns[digest], files[digest].name))
    pages, unread = dict[str, ScannedPage](), list[_Unread]()
    has_layout = cache(lambda variant, id_: bool(load_layout(assignment, variant, id_)))
    for digest in order:
        for numbers in batches(arrivals[digest]):
            kept = load_batch(assignment, digest, numbers[0])
            pages |= {page.id: page for page in kept}
            # The record may have been restored since.
            codes = {page.number: page.code for page in kept if page.state == "unknown"}
            again = [
                n for n, code in codes.items() if code and has_layout(code.variant, code.layout)
            ]
            if again or not kept:
                unread.append(_Unread(files[digest], again or numbers))
    if unread and (problem := _lack_of_extra()):
        refusals |= {own.file.digest: problem for own in unread}
    elif unread:
        for read in _read(assignment, unread, list(pages.values()), variant_of, workers):
            pages |= {page.id: page for page in read}
    places = {digest: place for place, digest in enumerate(order)}
    ordered = sorted(pages.values(), key=lambda page: (places[page.file], page.number))
    return Scans(files, turns, ordered, refusals)


def _lack_of_extra() -> str:
    try:
        require_extra()
    except InputError as error:
        return str(error)
    return ""


def _arrivals(
    assignment: Assignment, files: Collection[Submission]
) -> tuple[dict[str, ScanArrival], dict[str, str]]:
    """Also why each of the others is refused. Nothing is kept of those, so they are tried again."""
    known = {file.digest: load_arrival(assignment, file.digest) for file in files}
    arrivals = {digest: arrival for digest, arrival in known.items() if arrival}
    turn, refusals = 1 + max([arrival.turn for arrival in arrivals.values()], default=0), {}
    for file in [file for file in files if file.digest not in arrivals]:
        try:
            with original(assignment, file) as path:
                count = page_count(path, Path(file.name).name)
        except InputError as error:
            refusals[file.digest] = str(error)
        else:
            arrivals[file.digest] = ScanArrival(FORMAT, turn, count)
            save_arrival(assignment, file.digest, arrivals[file.digest])
    return arrivals, refusals


@contextmanager
def original(assignment: Assignment, file: Submission) -> Iterator[Path]:
    """One that is in a zip is unpacked for the while."""
    if not file.place:
        yield stored_path(assignment.course, file.stored)
        return
    with TemporaryDirectory(prefix="autograder-") as folder:
        path = Path(folder, "scan")
        path.write_bytes(content_of(assignment.course, file))
        yield path


def _read(
    assignment: Assignment,
    unread: Sequence[_Unread],
    earlier: Sequence[ScannedPage],
    variant_of: Callable[[str], Variant],
    workers: Workers,
) -> Iterator[list[ScannedPage]]:
    from autograder.workflow.intake.scans.reading import is_rescan

    firsts = defaultdict[PageCode | None, list[ScannedPage]](list)
    for page in earlier:
        if page.state == "read" and not page.rescan_of:
            firsts[page.code].append(page)
    step = partial(_read_batch, assignment, variant_of)
    for pages in workers.stream(step, unread, "Reading pages", share=1):
        for page in [page for page in pages if page.state == "read"]:
            others = firsts[page.code][-_MOST_COMPARED:]
            page.rescan_of = next((o.id for o in others if is_rescan(assignment, page, o)), "")
            if not page.rescan_of:
                firsts[page.code].append(page)
        save_pages(assignment, pages)
        yield pages


def _read_batch(
    assignment: Assignment, variant_of: Callable[[str], Variant], unread: _Unread
) -> list[ScannedPage]:
    from autograder.workflow.intake.scans.reading import PageReader

    with original(assignment, unread.file) as path:
        return PageReader(assignment, variant_of).read(path, unread.file.digest, unread.numbers)
