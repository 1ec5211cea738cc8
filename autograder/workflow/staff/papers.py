"""Checking what staff decide about papers, and putting it as the log has it."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from autograder.answers.base import LONGEST_ANSWER
from autograder.errors import InputError, unknown
from autograder.lms.answer_sheets import Cell
from autograder.lms.roster import Student
from autograder.question import Variant
from autograder.workflow.course.names import PartId
from autograder.workflow.decisions.pages import ADDED, Page, Paper, is_shared
from autograder.workflow.decisions.work import Work
from autograder.workflow.marking.sheets import is_dash
from autograder.workflow.results.state import AssignmentState
from autograder.workflow.results.students import no_variant


class StaffReading(NamedTuple):
    """What a member of staff reads in one part of a paper."""

    student: str
    part: str | PartId
    text: str | None
    """Empty, or a dash, if there is no answer. None confirms what is proposed or counts now."""
    version: str = ""
    """The code on a paper that was not scanned. It is needed once, unless a sheet has it."""


class ReadingChecker:
    """It loads each student's work and each variant once, as many parts are read in one go."""

    def __init__(self, state: AssignmentState) -> None:
        if not state.takes_papers:
            raise InputError(f"{state.assignment.name} is no exam, so it has no papers to read.")
        self._state = state
        self._works: dict[str, Work] = {}
        self._variants: dict[str, Variant] = {}
        self._versions: dict[str, str] = {}

    def fields(self, who: Student, reading: StaffReading) -> dict[str, Any]:
        state = self._state
        if who.id not in self._works:
            self._works[who.id] = state.work(who)
        work = self._works[who.id]
        code = self._versions[who.id] = self.version(work, reading.version)
        if code not in self._variants:
            self._variants[code] = state.variant(code)
        part = reading.part
        wanted = state.names.read(part) if isinstance(part, str) else part
        if not (found := wanted.find(self._variants[code])):
            raise state.names.not_in_variant(wanted, who.id)
        question, parts = found
        if len(parts) > 1:
            first = state.names.name(wanted.question, parts[0].letter)
            raise InputError(f"That question has several parts. Name one, such as {first}.")
        name, paper = question.name(parts[0]), work.paper
        pages = paper.part(name).pages if paper else []
        text = reading.text
        if text is None:
            is_empty = paper and paper.part(name).state in ("empty", "read")
            if not (paper and (paper.part(name).text or is_empty)):
                raise InputError(f"Nothing is proposed for {name}. Type what is written.")
            text = paper.part(name).text
        if len(text) > LONGEST_ANSWER:
            raise InputError(f"An answer has at most {LONGEST_ANSWER:,} characters.")
        return {
            "variant": code,
            "question": wanted.question,
            "letter": parts[0].letter,
            "text": "" if is_dash(text) else text.strip(),
            "pages": [*pages, *paper.extra_sheets] if paper and pages else [],
        }

    def version(self, work: Work, typed: str) -> str:
        """The code of the variant that the student sat. `typed` is the one on their paper."""
        state, student = self._state, work.student.id
        if typed:
            return self._typed_version(work, typed)
        if student in self._versions:
            return self._versions[student]
        if work.variant and (work.paper or work.entered):
            return work.variant
        is_own = not state.record.revision.has_versions
        if len(codes := state.record.codes_of(student) if is_own else []) == 1:
            return codes[0]
        if is_own and not codes:
            raise no_variant(state.assignment, student)
        raise InputError(f"It is not known which paper {student} sat. Give the code that is on it.")

    def _typed_version(self, work: Work, typed: str) -> str:
        state, student = self._state, work.student.id
        code, owner, problem, _ = state.holdings.labels.code(Cell("version", "", typed))
        if problem:
            raise InputError(f"The version is {typed[:80]!r}. {problem}")
        if work.paper and work.paper.is_scanned and code != work.variant:
            raise InputError(f"The scanned paper of {student} has another code, {work.variant}.")
        if not (owner == student or code == work.variant or is_shared(state.index, code)):
            raise InputError(f"{code} is the exam of {owner}. Copy the code from the paper.")
        return code


def find_page(state: AssignmentState, text: str) -> Page:
    """By its id, or by its file and its number there, as in `scans.pdf:17`."""
    papers = state.papers
    if page := papers.pile.pages.get(text.strip()):
        return page
    name, _, number = text.strip().rpartition(":")
    found = [
        page
        for page in papers.pile.pages.values()
        for scan in page.scans
        if text.strip() in (scan.id, papers.scans.files[scan.file].name)
        or (name, number) == (papers.scans.files[scan.file].name, str(scan.number))
    ]
    if len(set(found)) != 1:
        raise InputError(
            f"{text} does not name one scanned page. Give the id that unmatched.csv has for it, or "
            "its file and its number there, as in scans.pdf:17."
        )
    return found[0]


def find_paper(state: AssignmentState, text: str) -> Paper:
    """By its id, or by its student."""
    papers = state.papers
    if paper := papers.pile.papers.get(text.strip()):
        return paper
    if not (student := state.roster.find(text)):
        raise InputError(unknown("paper or student", text, [s.id for s in state.students]))
    if student.id not in papers.of_student:
        raise InputError(
            f"{student.id} has no scanned paper yet. Say first which paper or page is theirs."
        )
    return papers.of_student[student.id]


def pages_named(state: AssignmentState, texts: Sequence[str]) -> list[Page]:
    """The id of a paper stands for all of its pages."""
    pile, pages = state.papers.pile, list[Page]()
    for text in texts:
        pages += pile.papers[text].all_pages if text in pile.papers else [find_page(state, text)]
    return list(dict.fromkeys(pages))


def owned(state: AssignmentState, text: str) -> dict[str, Any]:
    """The paper of that id or the one that has that page. A loose page begins a new one."""
    pile = state.papers.pile
    if not (paper := pile.papers.get(text.strip())):
        page = find_page(state, text)
        paper = next((own for own in pile.papers.values() if page in own.all_pages), None)
        if not paper and page.code:
            return {"paper": page.paper_id, "pages": [page.id], "is_extra": page.code.is_extra}
    if not paper:
        raise InputError(
            "That page has no code of this exam, so it cannot begin a paper. Say whose paper the "
            "other pages are, and then place it there."
        )
    pages = [page.id for page in paper.all_pages]
    return {"paper": paper.id, "pages": pages, "is_extra": paper.is_extra}


def number_in(paper: Paper, page: Page, number: int | None) -> int:
    """Which of the paper's pages it is to be."""
    if page.scan.state in ("damaged", "erased"):
        raise InputError("That page has no picture. Scan it again, and set this one aside.")
    if number is None:
        if not (page.code and paper.has_code_of(page, page.code.page)):
            raise InputError(
                "Its code does not tell which page of that paper it is. Give the page's number, "
                "or add it as an extra sheet."
            )
        return page.code.page
    if number != ADDED:
        check_number(paper, number)
        if page.code and (page.code.variant, page.code.page) != (paper.variant, number):
            raise InputError(
                f"By its code it is page {page.code.page} of {page.code.variant}, so it cannot be "
                f"page {number} of {paper.variant}. It can be added as an extra sheet."
            )
    return number


def check_number(paper: Paper, number: int) -> None:
    if not 1 <= number <= paper.length:
        raise InputError(f"That paper has the pages 1 to {paper.length}.")


def check_rescan(page: Page, earlier: Page) -> None:
    if page is earlier:
        raise InputError("Those are pictures of one page already.")
    if page.code and earlier.code and page.code != earlier.code:
        raise InputError("The two pages have different codes, so neither is a rescan of the other.")
