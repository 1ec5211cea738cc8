"""The log in words, with students in place of their pseudonyms."""

from typing import NamedTuple

from autograder.exact import trimmed
from autograder.formats.templates import moment
from autograder.workflow.course.folder import Assignment
from autograder.workflow.course.names import QuestionNames
from autograder.workflow.course.record import Record, paper_digest
from autograder.workflow.course.roster import Roster
from autograder.workflow.course.schedule import Schedule
from autograder.workflow.decisions import log
from autograder.workflow.decisions.in_force import Decisions
from autograder.workflow.decisions.rubrics import percent
from autograder.workflow.results.show import View, view
from autograder.workflow.results.students import student_id

_AMENDED = {
    "drop": "is dropped",
    "credit": "is credited to all",
    "accept": "accepts {}",
    "old key": "keeps its old key for those who had its old text",
    "new key": "has its new key for everyone",
}


class Line(NamedTuple):
    id: str
    time: str
    author: str
    student: str
    """Empty if it concerns the whole class."""
    what: str
    reason: str
    in_force: bool
    has_ended: bool
    """Whether it has been withdrawn or replaced."""


def history(assignment: Assignment, student: str | None = None) -> list[Line]:
    """For one student: their own decisions and those on the whole class."""
    return history_of(view(assignment), student) if assignment.log.exists() else []


def history_of(seen: View, student: str | None) -> list[Line]:
    assignment, record, settings, entries, names = seen
    if not entries:
        return []
    people, schedule = Roster(assignment.course).everyone, Schedule.of(assignment.course, settings)
    decisions = Decisions(assignment.course, entries, people, schedule)
    holding, lines = {decision.id: decision for decision in decisions.in_force}, []
    wanted = student and student_id(assignment, record, student)
    for entry in entries:
        pseudonym = entry.student if isinstance(entry, log.Personal) else ""
        who, holds = decisions.students.get(entry.id, pseudonym), entry.id in holding
        is_withdrawal = isinstance(entry, log.Withdraw)
        is_for_all = not (who or is_withdrawal or isinstance(entry, log.Assign | log.OnPages))
        if not wanted or who == wanted or is_for_all:
            time = f"{schedule.on_the_clock(entry.time):%Y-%m-%d %H:%M}"
            what = in_words(holding.get(entry.id, entry), record, names)  # With today's score.
            has_ended = not (holds or is_withdrawal)
            lines.append(
                Line(entry.id, time, entry.author, who, what, entry.reason, holds, has_ended)
            )
    return lines


def in_words(decision: log.Decision, record: Record, names: QuestionNames, file: str = "") -> str:
    """`file` is what to call the file that it is about, in place of its id."""
    if isinstance(decision, log.Assign):
        file = file or f"file {decision.file}"
    match decision:
        case log.Override(is_reply=True):
            return f"{names.name(decision.question, decision.letter)} keeps its mark"
        case log.RubricLine(line=line):
            part = names.name(decision.question, decision.letter)
            change = f"is “{line.text}” ({percent(line.share)})" if line.text else "is removed"
            return f"a rubric line of {part} {change}"
        case log.Override(score=score, out_of=points, variant=code):
            is_current = code in record.variants.values()
            replaced = "" if is_current else f" of the replaced variant {code}"
            part = names.name(decision.question, decision.letter)
            by_lines = " by the rubric" if decision.lines else ""
            return f"{part}{replaced} gets {trimmed(score)} of {trimmed(points)}{by_lines}"
        case log.Assign(counts=False, is_row=True):
            return f"the row in {file} is not theirs"
        case log.Assign(counts=False):
            return f"{file} is rejected"
        case log.Assign(handed_in=time) if time:
            return f"{file} counts, as handed in at {time:%Y-%m-%d %H:%M}"
        case log.Assign(student=student):
            return f"{file} {'counts' if student else 'is no submission'}"
        case log.Amend(kind=kind):
            part = names.name(decision.question, decision.letter) + (kind and f" of {kind}")
            current = [slot for slot in record.revision.slots if slot.id == decision.question]
            is_past = not decision.is_on_key and any(s.edit > decision.edit for s in current)
            past = ", as it was before its last edit," if is_past else ""
            return f"{part}{past} {_AMENDED[decision.action].format(decision.answer)}"
        case log.Extend(until=until, days=days):
            if days:
                return f"due {_days(days)} after the deadline"
            return f"due {moment(until)}" if until else "excused"
        case log.KeysReleased():
            return "marks and solutions are released"
        case log.Hold():
            return "marks and solutions are held back"
        case log.Lateness(days=days):
            return f"of the work with no time, what is marked late is so by {_days(days)}"
        case log.Sat(paper=paper):
            numbers = [r.number for r in record.revisions if paper_digest(r) == paper]
            return f"revision {numbers[-1]} was sat" if numbers else "another clone's paper was sat"
        case log.Read(text=text):
            part = names.name(decision.question, decision.letter)
            return f"{part} reads “{text}”" if text else f"{part} has no answer"
        case log.Place(page=page, paper=""):
            return f"the page {page} is set aside"
        case log.Place(page=page, paper=paper, number=number):
            place = f"page {number}" if number else "an extra sheet"
            return f"the page {page} is {place} of the paper {paper}"
        case log.Rescan(page=page, earlier=earlier):
            return f"the page {page} is a rescan of {earlier}"
        case log.Owner(paper=paper):
            return f"the paper {paper} is theirs"
        case log.Absent(paper=paper, number=number):
            return f"page {number} of the paper {paper} was not handed in"
        case log.Withdraw(decision=earlier):
            return f"withdraws {earlier}"


def _days(days: int) -> str:
    return "1 day" if days == 1 else f"{days} days"
