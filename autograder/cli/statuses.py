"""Where a course stands, in words."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from autograder.cli.summaries import printable
from autograder.formats.templates import moment
from autograder.workflow.results.sentences import named

if TYPE_CHECKING:
    from autograder.workflow.term.enrolment import Enrolment
    from autograder.workflow.term.status import Status

_NEXT = {
    "repair": "put that right",
    "restore": "restore assignments/{0}.toml. If it should not count: autograder remove {0}",
    "generate": "autograder generate {0}",
    "replace": "autograder generate {0} --replace",
    "collect": "when work comes in, autograder grade {0} FOLDER",
    "review": "autograder grade {0}, which lists what you have to settle",
    "release": "when all work is in, autograder release {0}",
    "export": "autograder export {0} --to TARGET",
}


def _standing(status: "Status") -> str:
    if not status.revisions:
        return "cannot be read" if status.problem else "not generated"
    words = {"graded": "graded", "review": "in review", "missing": "missing", "excused": "excused"}
    facts = [f"{status.students[key]} {words[key]}" for key in words if key in status.students]
    facts = facts or ["no work yet"]
    if status.unmatched:
        facts.append(f"{status.unmatched} not used")
    if status.keys_are_out:
        facts.append("keys may go out")
    elif status.due:
        facts.append(f"due {moment(status.due)}")
    return ", ".join(facts)


def _print(status: "Status") -> None:
    title = f" ({status.title})" if status.title not in ("", status.assignment) else ""
    print(printable(f"{status.assignment}{title}: {_standing(status)}."))
    if status.differences:
        print(printable(f"  Changed since it was generated: {'; '.join(status.differences)}."))
    if status.problem:
        print(f"  {status.problem}")
    print(f"  Next: {_NEXT[status.next].format(status.assignment)}")


def in_brief(statuses: Sequence["Status"]) -> None:
    waiting = [s.assignment for s in statuses if not (s.revisions or s.problem)]
    for status in statuses:
        if status.assignment not in waiting:
            _print(status)
    if waiting:
        print(f"Not generated yet: {', '.join(waiting)}.\n  Next: autograder generate ASSIGNMENT")
    if not statuses:
        print("There is no assignment yet. Write one in assignments/.")


def in_detail(status: "Status") -> None:
    _print(status)
    if status.questions:
        print("\nQuestions:")
    for question in status.questions:
        name = question.id if question.name == question.id else f"{question.name}, or {question.id}"
        where = "" if question.current else ", only in replaced variants"
        print(f"  {name}: worth {question.points:g}{where}")
    if status.revisions:
        print("\nRevisions, with the points that were printed:")
    for revision in status.revisions:
        questions = [
            f"q{n} {id_} ({p:g})" for n, (id_, p) in enumerate(revision.questions, start=1)
        ]
        print(printable(f"  {revision.number}. {revision.title}: {', '.join(questions)}"))


def enrolled(enrolment: "Enrolment") -> None:
    print(
        "The roster contradicts nothing that the course knows. Students on it: "
        f"{enrolment.students}."
    )
    moved = [f"{own} is {listed}" for own, listed in enrolment.roster_ids.items()]
    lists = {"New": enrolment.joined, "Gone": enrolment.left, "On the roster": moved}
    for heading, students in lists.items():
        if students:
            print(printable(f"  {heading}: {named(students)}"))
