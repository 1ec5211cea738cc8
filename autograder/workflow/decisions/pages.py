"""From pictures to pages, and from pages to papers."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from autograder.paper import EXTRA, PageCode
from autograder.workflow.course.cache import digest
from autograder.workflow.course.record import VariantIndex
from autograder.workflow.decisions.log import Decision, Owner, Place, Rescan, of_type
from autograder.workflow.intake.matching import is_letter
from autograder.workflow.intake.scans.arrivals import Scans
from autograder.workflow.intake.scans.stored import ScannedPage
from autograder.workflow.reasons import Reason

ADDED = 0
"""In place of a page's number, for what staff add to a paper as an extra sheet."""

_Copy = tuple[str, str, int]
"""A variant, a layout and the number of a copy."""


@dataclass(eq=False, slots=True)
class Page:
    """One side of a piece of paper, however often it was scanned."""

    id: str
    """That of its first picture."""
    scans: list[ScannedPage]
    """The latest comes last."""

    @property
    def scan(self) -> ScannedPage:
        """The one that counts."""
        read = [scan for scan in self.scans if scan.state == "read"]
        return (read or self.scans)[-1]

    @property
    def code(self) -> PageCode | None:
        """None unless it is one of this exam's."""
        return self.scan.code if self.scan.state == "read" else None

    @property
    def paper_id(self) -> str:
        """That of a paper which it begins, where the code does not tell papers apart."""
        return digest(self.id)[:8]


@dataclass(eq=False, slots=True)
class Paper:
    """One printed copy of the exam, or of an extra sheet."""

    id: str
    variant: str
    layout: str
    copy: int
    length: int
    """How many pages it was printed with."""
    pages: dict[int, list[Page]] = field(default_factory=dict)
    """By their numbers. Under `ADDED` there may be many; elsewhere, two are one too many."""
    is_unique: bool = True
    """Whether no other paper has its code, so that the code tells which pages are its own."""
    absent: set[int] = field(default_factory=set)
    """The pages of which staff say that they were not handed in."""
    student: str = ""
    doubt: Reason | None = None
    """Why it has no student."""
    candidates: Sequence[str] = ()
    """Whose it may then be."""

    def page(self, number: int) -> Page | None:
        """None if it is missing or doubled."""
        own = self.pages.get(number, [])
        return own[0] if len(own) == 1 else None

    @property
    def all_pages(self) -> list[Page]:
        """In their order, with the extra sheets last."""
        numbers = sorted(self.pages, key=lambda number: (number == ADDED, number))
        return [page for number in numbers for page in self.pages[number]]

    @property
    def added(self) -> list[Page]:
        return self.pages.get(ADDED, [])

    @property
    def is_extra(self) -> bool:
        return self.variant == EXTRA

    @property
    def ticked_id(self) -> list[str]:
        cover = self.page(1)
        return cover.scan.ticked_id if cover and self.has_code_of(cover, 1) else []

    def has_code_of(self, page: Page, number: int) -> bool:
        """Whether that page was printed as this one is, so that what was read on it holds."""
        code = page.code
        printed = self.variant, self.layout, number
        return code is not None and (code.variant, code.layout, code.page) == printed

    @property
    def missing(self) -> list[int]:
        numbers = range(1, self.length + 1)
        return [n for n in numbers if n not in self.pages and n not in self.absent]

    @property
    def doubled(self) -> list[int]:
        return sorted(n for n, own in self.pages.items() if n != ADDED and len(own) > 1)


def copy_of(code: PageCode) -> _Copy:
    return code.variant, code.layout, code.copy


class Pile:
    """All pages, sorted into papers. Where a page goes is decided in this order: 1. where staff
    have placed it; 2. with the paper that it was in when staff said whose that is; 3. by its code.
    """

    def __init__(self, scans: Scans, index: VariantIndex, decisions: Sequence[Decision]) -> None:
        self._scans, self._index = scans, index
        self._places = {decision.page: decision for decision in of_type(decisions, Place)}
        self._rescans = {d.page: d.earlier for d in of_type(decisions, Rescan)}
        self._confirmed = {p: d.paper for d in of_type(decisions, Owner) for p in d.pages}
        self._photocopied = self._find_photocopies()
        self.pages: dict[str, Page] = {}
        for scan in scans.pages:
            id_ = self._page_of(scan)
            self.pages.setdefault(id_, Page(id_, [])).scans.append(scan)
        self.papers: dict[str, Paper] = {}
        self.loose: list[Page] = []
        """The pages that are in no paper, and have to be settled."""
        self.set_aside = [page for page in self.pages.values() if self._is_set_aside(page.id)]
        self._sort()

    def _is_set_aside(self, page: str) -> bool:
        return page in self._places and not self._places[page].paper

    def _first_scan(self, id_: str) -> str:
        seen = set()
        while id_ in self._rescans and id_ not in seen:  # A merged log may go round in a circle.
            seen.add(id_)
            id_ = self._rescans[id_]
        return id_

    def _find_photocopies(self) -> dict[_Copy, int]:
        """For each code that is on two different covers, the turn in which the second came."""
        covers, since = defaultdict[_Copy, set[str]](set), dict[_Copy, int]()
        for scan in self._scans.pages:
            page = self._first_scan(scan.rescan_of or scan.id)
            if scan.code and scan.code.page == 1 and not self._is_set_aside(page):
                covers[copy_of(scan.code)].add(page)
                if len(covers[copy_of(scan.code)]) > 1:
                    since.setdefault(copy_of(scan.code), self._scans.turns[scan.file])
        return since

    def _page_of(self, scan: ScannedPage) -> str:
        # Two students' pages look the same if neither wrote on theirs.
        may_be_anothers = scan.code and scan.code.page != 1 and not self._is_told_by_code(scan)
        return self._first_scan(scan.id if may_be_anothers else scan.rescan_of or scan.id)

    def _is_told_by_code(self, scan: ScannedPage) -> bool:
        """Whether its code named one paper only, when it came in."""
        assert scan.code
        since = self._photocopied.get(copy_of(scan.code))
        is_in_time = since is None or self._scans.turns[scan.file] < since
        return is_in_time and not is_unnumbered(self._index, scan.code)

    def _sort(self) -> None:
        placed, untold = list[Page](), list[Page]()
        for page in self.pages.values():
            code = page.code
            if page.scan.state == "erased":
                continue
            if page.id in self._places:
                placed.append(page)
            elif not code:
                if page.scan.state != "blank":
                    self.loose.append(page)
            elif page.id in self._confirmed:
                self._add(page, self._confirmed[page.id])
            elif self._is_told_by_code(next(s for s in page.scans if s.state == "read")):
                self._add(page, digest(copy_of(code))[:8])
            else:
                untold.append(page)
        self._sort_by_order(untold)
        for page in placed:
            self._place(page, self._places[page.id])

    def _add(self, page: Page, id_: str) -> None:
        code = page.code
        assert code
        if id_ not in self.papers:
            is_unique = not (copy_of(code) in self._photocopied or is_unnumbered(self._index, code))
            self.papers[id_] = Paper(id_, *copy_of(code), page.scan.length, is_unique=is_unique)
        self.papers[id_].pages.setdefault(code.page, []).append(page)

    def _sort_by_order(self, pages: Sequence[Page]) -> None:
        """Each cover begins a paper. As a proposal, it gets the pages that were scanned with it."""
        grouped = set[str]()
        for run in _runs(pages):
            for page in run:
                self._add(page, run[0].paper_id)
                grouped.add(page.id)
        for page in pages:
            if page.id in grouped:
                continue
            if page.code and page.code.page == 1:
                self._add(page, page.paper_id)
            else:
                self.loose.append(page)

    def _place(self, page: Page, place: Place) -> None:
        if place.paper in self.papers:
            self.papers[place.paper].pages.setdefault(place.number, []).append(page)
        elif place.paper:
            self.loose.append(page)


def is_unnumbered(index: VariantIndex, code: PageCode) -> bool:
    """Whether it has no number, though others may have been given the same."""
    return not code.copy and (code.is_extra or is_shared(index, code.variant))


def is_shared(index: VariantIndex, variant: str) -> bool:
    return index.record.revision.has_versions and is_letter(index.owner(variant))


def _runs(pages: Sequence[Page]) -> Iterator[Sequence[Page]]:
    """Whole papers whose pages follow each other, each beginning with its cover."""
    for start, cover in enumerate(pages):
        if cover.code and cover.code.page == 1:
            expected = [(copy_of(cover.code), n) for n in range(1, cover.scan.length + 1)]
            run = pages[start : start + len(expected)]
            if [page.code and (copy_of(page.code), page.code.page) for page in run] == expected:
                yield run
