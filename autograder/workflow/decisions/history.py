"""The log in words, with students in place of their pseudonyms."""

from collections.abc import Sequence
from typing import NamedTuple

from autograder.exact import trimmed
from autograder.formats.shells import moment
from autograder.slots import Slot, identities
from autograder.workflow.decisions.log import (
    Amend,
    Assign,
    Decision,
    Extend,
    Override,
    Personal,
    Release,
    Withdraw,
    in_force,
    read_log,
)
from autograder.workflow.decisions.pseudonyms import students_behind
from autograder.workflow.folder.course import Assignment
from autograder.workflow.folder.record import load_release
from autograder.workflow.folder.register import registered
from autograder.workflow.folder.schedule import schedule
from autograder.workflow.folder.students import student_id


class Line(NamedTuple):
    id: str
    time: str
    author: str
    student: str
    """Empty if it concerns the whole class."""
    what: str
    reason: str
    in_force: bool


def history(assignment: Assignment, student: str | None = None) -> list[Line]:
    """For one student: their own decisions and those on the whole class."""
    if not (log := read_log(assignment)):
        return []
    release, clock = load_release(assignment), schedule(assignment).on_the_clock
    everyone = [*release.variants, *registered(assignment.course.register)]
    behind = students_behind(assignment, log, everyone + [s.id for s in assignment.course.roster()])
    standing = {decision.id for decision in in_force(log)}
    lines, codes = [], set(release.variants.values())
    for d in log:
        name = d.student if isinstance(d, Personal) else ""
        owner, time = behind.get(name, name), f"{clock(d.time):%Y-%m-%d %H:%M}"
        lines.append(
            Line(
                d.id,
                time,
                d.author,
                owner,
                _words(d, release.slots, codes),
                d.reason,
                d.id in standing,
            )
        )
    if student is None:
        return lines
    wanted = student_id(assignment, release, student)
    shared = {d.id for d in log if isinstance(d, Amend | Release)}
    return [line for line in lines if line.student == wanted or line.id in shared]


def _words(decision: Decision, slots: Sequence[Slot], codes: set[str]) -> str:
    match decision:
        case Override(part=part, score=score, out_of=points, variant=code):
            replaced = "" if code in codes else f" of the replaced variant {code}"
            return f"{part}{replaced} gets {trimmed(score)} of {trimmed(points)}"
        case Assign(file=file, student=student):
            return f"file {file} {'counts' if student else 'is no submission'}"
        case Amend(question=question, letter=letter, action=action, answer=answer, kind=kind):
            what = {
                "drop": "is dropped",
                "credit": "is credited to all",
                "accept": f"accepts {answer}",
            }
            if decision.concerns(slots):
                number = identities(slots).index(question) + 1
                return f"q{number}{letter}{kind and f' of {kind}'} {what[action]}"
            part = f"part ({letter}) of " if letter else ""
            return f"{part}a former {kind or question.partition('(')[0]} question {what[action]}"
        case Extend(until=until):
            return f"due {moment(until)}" if until else "excused"
        case Release():
            return "marks and solutions are released"
        case Withdraw(decision=earlier):
            return f"withdraws {earlier}"
