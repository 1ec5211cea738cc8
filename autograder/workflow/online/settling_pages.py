"""Scanned pages that staff have to settle, and what they can say about each."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from autograder.errors import InputError, unknown
from autograder.lms.roster import Student
from autograder.workflow import reasons
from autograder.workflow.course.cache import digest
from autograder.workflow.decisions.pages import ADDED, Page, Paper
from autograder.workflow.decisions.papers import PageProblem
from autograder.workflow.online.one_student import unmistakable_name
from autograder.workflow.online.steps import OvertakenError
from autograder.workflow.results.scans import Cutting, name_cutting
from autograder.workflow.results.sentences import Wording
from autograder.workflow.results.state import AssignmentState
from autograder.workflow.staff.decide import Decided, Staff

_MOST_PROPOSED = 6
_OVERTAKEN = (
    "Nothing was saved: that has been settled, or its pages have changed, since you opened this "
    "page. This is how things stand now."
)


@dataclass
class OpenPage:
    state: AssignmentState
    problem: PageProblem

    @property
    def kind(self) -> Literal["loose", "whose", "missing", "doubled"]:
        if not self.problem.paper:
            return "loose"
        if isinstance(self.problem.reason, reasons.PageMissing):
            return "missing"
        return "doubled" if isinstance(self.problem.reason, reasons.PageDoubled) else "whose"

    @property
    def key(self) -> str:
        return f"{self.kind}-{self.problem.id}-{self.problem.number}"

    @property
    def seen(self) -> str:
        """It changes with the pictures, and with whose they are."""
        paper = self.problem.paper
        pages = paper.all_pages if paper and self.kind == "whose" else self.problem.pages
        whose = self.to_confirm or (paper and paper.student)
        return digest(self.key, [page.scan.id for page in pages], whose)

    @property
    def to_confirm(self) -> str:
        """The student whose id is ticked, if a look at the name is all that it needs."""
        reason = self.problem.reason
        return reason.student if isinstance(reason, reasons.IdNotConfirmed) else ""

    @property
    def is_of_other_exam(self) -> bool:
        return isinstance(self.problem.reason, reasons.PageOfOtherExam)

    @property
    def cause(self) -> str:
        wording = Wording(self.state.assignment.name, self.state.names)
        return " ".join(wording.causes([self.problem.reason]))

    @property
    def name(self) -> Cutting | None:
        """The picture of the name on its paper."""
        return name_on(self.state, self.problem.paper) if self.problem.paper else None

    @property
    def likely_owners(self) -> list[str]:
        paper = self.problem.paper
        return self.state.papers.likely_owners(paper)[:_MOST_PROPOSED] if paper else []


def name_on(state: AssignmentState, paper: Paper) -> Cutting | None:
    cover = paper.page(1)
    cutting = name_cutting(cover.scan, state.papers.layout(paper)) if cover else None
    return cutting if cutting and cutting.rect else None


def open_pages(state: AssignmentState) -> list[OpenPage]:
    """Those to confirm come last, as settling the others may settle them too."""
    listed = [OpenPage(state, problem) for problem in state.papers.problems]
    return sorted(listed, key=lambda own: bool(own.to_confirm))


def gaps_for(page: Page, missing: Sequence[PageProblem]) -> list[PageProblem]:
    """The missing pages that it may be. Those whose papers were scanned beside it come first."""

    def fits(gap: PageProblem) -> bool:
        return bool(gap.paper and (not page.scan.code or gap.paper.has_code_of(page, gap.number)))

    def distance(gap: PageProblem) -> float:
        scans = [other.scan for other in gap.paper.all_pages] if gap.paper else []
        apart = [abs(s.number - page.scan.number) for s in scans if s.file == page.scan.file]
        return min(apart, default=float("inf"))

    return sorted(filter(fits, missing), key=distance)[:_MOST_PROPOSED]


def described(student: Student) -> str:
    return f"{student.name} ({student.id})" if student.name else student.id


def settle(staff: Staff, state: AssignmentState, form: Mapping[str, str]) -> tuple[Decided, str]:
    """Also says what it did. The form names the `problem`, what was `seen`, and the `action`."""
    if form.get("action") == "confirm":
        return _confirm(staff, state, form)
    found = next((own for own in open_pages(state) if own.key == form.get("problem")), None)
    if not found or found.seen != form.get("seen"):
        raise OvertakenError(_OVERTAKEN)
    problem, (action, _, subject) = found.problem, form.get("action", "").partition(" ")
    paper, page = problem.paper, next((p for p in problem.pages if p.id == form.get("page")), None)
    match found.kind, action:
        case "whose", "give" if paper:
            return _give(
                staff, state, paper.id, student_named(state, subject or form.get("student"))
            )
        case "whose", "aside" if paper:
            return staff.set_pages_aside(paper.id), "The paper is set aside."
        case "missing", "absent" if paper:
            done = f"Page {problem.number} was not handed in, so its parts are blank."
            return staff.note_absent(paper.id, problem.number), done
        case "doubled", "rescan" if page and page is not problem.pages[0]:
            done = "Both show one page, and the later picture counts."
            return staff.note_rescan(page.id, problem.pages[0].id), done
        case "loose" | "doubled", "aside" if page:
            return staff.set_pages_aside(page.id), "The page is set aside."
        case "loose", "fill" if page:
            return _fill(staff, state, page, subject)
        case "loose" | "doubled", "place" if page:
            student = student_named(state, form.get("student"))
            return _place(staff, state, page, student, form.get("number", "").strip())
    raise InputError("Choose what is to be done with it.")


def _confirm(staff: Staff, state: AssignmentState, form: Mapping[str, str]) -> tuple[Decided, str]:
    """All the papers that are ticked in the form, or none."""
    waiting = {own.seen: own for own in open_pages(state) if own.to_confirm}
    if not (ticked := [seen for name, seen in form.items() if name.startswith("theirs ")]):
        raise InputError("Nothing was saved. Tick each paper that has that student's name on it.")
    if not all(seen in waiting for seen in ticked):
        raise OvertakenError(_OVERTAKEN)
    owners = {
        own.problem.id: unmistakable_name(state, student_named(state, own.to_confirm))
        for own in (waiting[seen] for seen in ticked)
    }
    return staff.give_papers(owners), f"Papers confirmed: {len(owners)}."


def student_named(state: AssignmentState, typed: str | None) -> Student:
    if not (typed := (typed or "").strip()):
        raise InputError("Type the student's id or address.")
    student = state.roster.find(typed)
    if not student or student not in state.students:
        raise InputError(unknown("student", typed, [own.id for own in state.students]))
    return student


def _give(staff: Staff, state: AssignmentState, id_: str, student: Student) -> tuple[Decided, str]:
    earlier = state.papers.of_student.get(student.id)
    decided = staff.give_papers({id_: unmistakable_name(state, student)})
    done = f"The paper is that of {described(student)}."
    if earlier and earlier.id != state.papers.of_student.get(student.id, earlier).id:
        done += " They had another, which is now nobody's and is listed here."
    return decided, done


def _fill(staff: Staff, state: AssignmentState, page: Page, gap: str) -> tuple[Decided, str]:
    id_, _, number = gap.partition(" ")
    paper = state.papers.pile.papers.get(id_)
    if not paper or number not in map(str, paper.missing):
        raise OvertakenError("Nothing was saved: that page is no longer missing.")
    whose = f"of {paper.student}" if paper.student else id_
    done = f"It is page {number} of the paper {whose}."
    return staff.place_page(page.id, paper.id, int(number)), done


def _place(
    staff: Staff, state: AssignmentState, page: Page, student: Student, number: str
) -> tuple[Decided, str]:
    if not (number == "" or (number.isdecimal() and len(number) < 4)):
        raise InputError("Choose which of their pages it is.")
    paper, is_loose = state.papers.of_student.get(student.id), page in state.papers.pile.loose
    if is_loose and page.code and number != str(ADDED) and (page.code.is_extra or not paper):
        return _give(staff, state, page.id, student)
    name = paper.id if paper else unmistakable_name(state, student)
    decided = staff.place_page(page.id, name, int(number) if number else None)
    what = "an extra sheet" if number == str(ADDED) else "a page"
    return decided, f"It is {what} of {described(student)}."
