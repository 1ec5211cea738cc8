"""Whose each scanned paper is, and what staff still have to settle about the pages.

A paper's owner is decided in this order: 1. by staff; 2. by its variant, if that is one student's;
3. by the id that is ticked on it, if its handwritten id or the rest of the class bears that out.
Wherever that leaves a doubt, it is nobody's until staff decide.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from autograder.paper import Layout, PageCode, id_characters
from autograder.workflow import reasons
from autograder.workflow.course.layouts import load_layout
from autograder.workflow.course.record import VariantIndex
from autograder.workflow.course.roster import Roster
from autograder.workflow.decisions.in_force import Decisions
from autograder.workflow.decisions.log import Absent, Owner, of_type
from autograder.workflow.decisions.pages import Page, Paper, Pile, is_shared
from autograder.workflow.intake.matching import other_assignment
from autograder.workflow.intake.scans.arrivals import Scans
from autograder.workflow.intake.scans.stored import UNCLEAR, ScannedPage
from autograder.workflow.intake.submissions import Submission
from autograder.workflow.reasons import PageName, Reason


class PageProblem(NamedTuple):
    """Something that staff have to settle. The type of its `reason` tells what."""

    reason: Reason
    pages: Sequence[Page]
    """Those to look at: the page itself, the doubled ones, or the first page of the paper."""
    paper: Paper | None = None
    number: int = 0
    """Of the paper's page that is missing or doubled."""

    @property
    def id(self) -> str:
        """Of what has to be settled."""
        return self.paper.id if self.paper else self.pages[0].id


class _Grid:
    """The students of a roster, by what they would tick."""

    def __init__(self, layout: Layout, ids: Mapping[str, str]) -> None:
        self._students = defaultdict[tuple[str, ...], list[str]](list)
        for student, id_ in ids.items():
            ticks = layout.id_ticks(id_)
            for pattern in (tuple(ticks), *_with_one_unclear(ticks)):
                self._students[pattern].append(student)

    def fitting(self, ticks: Sequence[str]) -> list[str]:
        """One of the ticks may be unclear."""
        return self._students.get(tuple(ticks), []) if any(ticks) else []

    def near(self, ticks: Sequence[str]) -> list[str]:
        """Those whose id differs in one row at most."""
        return list(dict.fromkeys(s for own in _with_one_unclear(ticks) for s in self.fitting(own)))


def _with_one_unclear(ticks: Sequence[str]) -> list[tuple[str, ...]]:
    return [(*ticks[:row], UNCLEAR, *ticks[row + 1 :]) for row in range(len(ticks))]


class Papers:
    def __init__(
        self, scans: Scans, index: VariantIndex, roster: Roster, decisions: Decisions
    ) -> None:
        self.scans, self._index = scans, index
        self.pile = Pile(scans, index, decisions.on_pages)
        self._ids = {person.id: person.roster_id for person in roster.everyone}
        self._enrolled = {person.id for person in roster.enrolled}
        self._layouts: dict[tuple[str, str], Layout | None] = {}
        self._grids: dict[tuple[int, int], _Grid] = {}
        self.of_student: dict[str, Paper] = {}
        self._extra_papers = defaultdict[str, list[Paper]](list)
        papers = self.pile.papers
        for absent in of_type(decisions.on_pages, Absent):
            if absent.paper in papers:
                papers[absent.paper].absent.add(absent.number)
        owners = {d.paper: decisions.students[d.id] for d in of_type(decisions.on_pages, Owner)}
        for id_, student in owners.items():
            if id_ in papers:
                self._give(papers[id_], student)
        self._match([paper for paper in papers.values() if paper.id not in owners])
        self.in_doubt = defaultdict[str, list[Paper]](list)
        """For each student, the papers that may be theirs."""
        for paper in papers.values():
            for student in paper.candidates:
                self.in_doubt[student].append(paper)

    def layout(self, printed: Paper | PageCode) -> Layout | None:
        """None if the record has lost it."""
        if (key := (printed.variant, printed.layout)) not in self._layouts:
            self._layouts[key] = load_layout(self._index.assignment, *key)
        return self._layouts[key]

    def all_of(self, student: str) -> list[Paper]:
        """Their exam, and then the printed extra sheets that they used."""
        own = [self.of_student[student]] if student in self.of_student else []
        return [*own, *self._extra_papers.get(student, [])]

    def changed_since(self, before: "Papers") -> set[str]:
        """The students for whom anything is different."""
        holders = [p.student for own in (self, before) for p in own.pile.papers.values()]
        students = {*holders, *self.in_doubt, *before.in_doubt} - {""}
        return {who for who in students if self._outline(who) != before._outline(who)}

    def _outline(self, student: str) -> object:
        own = [
            (p.id, p.absent, {n: [page.scans for page in pages] for n, pages in p.pages.items()})
            for p in self.all_of(student)
        ]
        return own, [paper.id for paper in self.in_doubt.get(student, [])]

    def extra_sheets(self, student: str) -> list[Page]:
        """The pages that they handed in besides the exam's own."""
        papers = self.all_of(student)
        return [page for p in papers for page in (p.all_pages if p.is_extra else p.added)]

    def _give(self, paper: Paper, student: str) -> None:
        if student not in self._enrolled:
            paper.doubt = reasons.OwnerNotOnRoster(student)
        elif paper.is_extra:
            paper.student = student
            self._extra_papers[student].append(paper)
        elif student in self.of_student:
            paper.doubt, paper.candidates = reasons.TwoPapers(student), [student]
        else:
            paper.student = student
            self.of_student[student] = paper

    def _match(self, papers: Sequence[Paper]) -> None:
        claims = defaultdict[str, list[Paper]](list)
        for paper in papers:
            if student := self._claimed_by(paper):
                claims[student].append(paper)
        have_papers = {s for s, own in claims.items() if not all(p.is_extra for p in own)}
        have_papers.update(self.of_student)
        # Whoever ticks another's id by mistake leaves their own without a paper.
        count = sum(not paper.is_extra for paper in self.pile.papers.values())
        is_complete = have_papers == self._enrolled and count == len(have_papers)
        for student, own in claims.items():
            has_two = sum(not paper.is_extra for paper in own) + (student in self.of_student) > 1
            for paper in own:
                if writers := [other for other in self._written_on(paper) if other != student]:
                    paper.doubt = reasons.IdsDiffer(student, writers[0])
                    paper.candidates = [*writers, student]
                elif not paper.is_unique:
                    paper.doubt, paper.candidates = reasons.CodeNotUnique(), [student]
                elif has_two and not paper.is_extra:
                    paper.doubt, paper.candidates = reasons.TwoPapers(student), [student]
                elif self._is_confirmed(paper) or (is_complete and not paper.is_extra):
                    self._give(paper, student)
                else:
                    paper.doubt, paper.candidates = reasons.IdNotConfirmed(student), [student]
        for paper in papers:
            if isinstance(paper.doubt, reasons.IdUnclear) and not paper.is_extra:
                paper.candidates = [s for s in paper.candidates if s not in have_papers]

    def _has_grid(self, paper: Paper) -> bool:
        return paper.is_extra or is_shared(self._index, paper.variant)

    def _claimed_by(self, paper: Paper) -> str:
        """The one student whom the paper names. Otherwise it gets a doubt."""
        if not self._has_grid(paper):
            return self._index.owner(paper.variant)
        ticks, grid = paper.ticked_id, self._grid(paper)
        found = grid.fitting(ticks) if grid else []
        found = [student for student in found if student in self._enrolled] or found
        if len(found) == 1 and UNCLEAR not in ticks:
            return found[0]
        paper.doubt = reasons.IdUnclear() if paper.page(1) else reasons.NoCover()
        paper.candidates = found
        return ""

    def _is_confirmed(self, paper: Paper) -> bool:
        cover = paper.page(1)
        return not self._has_grid(paper) or bool(cover and cover.scan.is_id_written)

    def _written_on(self, paper: Paper) -> list[str]:
        """Those whose id the handwritten one reads as, however unsurely."""
        cover = paper.page(1)
        written = id_characters(cover.scan.written_id) if cover else ""
        return self._by_characters.get(written, []) if written else []

    @cached_property
    def _by_characters(self) -> dict[str, list[str]]:
        students = defaultdict[str, list[str]](list)
        for student, id_ in self._ids.items():
            students[id_characters(id_)].append(student)
        return students

    def _near_ticks(self, paper: Paper) -> list[str]:
        grid = self._grid(paper)
        return [s for s in grid.near(paper.ticked_id) if s in self._enrolled] if grid else []

    def ticked_on(self, scan: ScannedPage) -> list[str]:
        """Those who would tick what that picture shows."""
        grid = self._grid(scan.code) if scan.code and scan.ticked_id else None
        return grid.fitting(scan.ticked_id) if grid else []

    def _grid(self, printed: Paper | PageCode) -> _Grid | None:
        if not (layout := self.layout(printed)):
            return None
        if (shape := (layout.id_start, len(layout.id_grid))) not in self._grids:
            self._grids[shape] = _Grid(layout, self._ids)
        return self._grids[shape]

    def likely_owners(self, paper: Paper) -> list[str]:
        """For staff to choose from, the likeliest first."""
        near = self._near_ticks(paper)
        free = [student for student in near if paper.is_extra or student not in self.of_student]
        return list(dict.fromkeys([*self._written_on(paper), *paper.candidates, *free]))

    def file_of(self, page: Page) -> Submission:
        return self.scans.files[page.scan.file]

    def name_of(self, page: Page) -> PageName:
        return PageName(self.file_of(page).label, page.scan.number, page.id)

    def problems_of(self, paper: Paper) -> Iterator[PageProblem]:
        first = paper.all_pages[:1]
        if paper.doubt:
            yield PageProblem(paper.doubt, first, paper)
        for number in paper.missing:
            yield PageProblem(reasons.PageMissing(paper.id, number), first, paper, number)
        for number in paper.doubled:
            pages = paper.pages[number]
            reason = reasons.PageDoubled(paper.id, number, list(map(self.name_of, pages)))
            yield PageProblem(reason, pages, paper, number)

    @cached_property
    def problems(self) -> list[PageProblem]:
        """The loose pages come first, as they may be those that are missing."""
        loose = [PageProblem(self._why_loose(page), [page]) for page in self.pile.loose]
        return loose + [own for p in self.pile.papers.values() for own in self.problems_of(p)]

    def _why_loose(self, page: Page) -> Reason:
        scan = page.scan
        if scan.state == "damaged":
            return reasons.PageDamaged()
        if not scan.code:
            return reasons.PageUnreadable()
        if scan.state == "read":
            return reasons.PageOfNoPaper(scan.code.page, scan.code.variant)
        other = other_assignment(self._index.assignment, scan.code.variant)
        if other and other != self._index.assignment.name:
            return reasons.PageOfOtherExam(other)
        return reasons.PageUnknown(scan.code.variant)
