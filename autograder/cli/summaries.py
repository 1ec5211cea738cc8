"""What a command says when it is done."""

import shlex
import shutil
import sys
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from autograder.workflow import summaries
from autograder.workflow.summaries import counted

if TYPE_CHECKING:
    from autograder.workflow.course.folder import Assignment, CourseFolder
    from autograder.workflow.export import Exported
    from autograder.workflow.generation.generate import Written
    from autograder.workflow.generation.reprint import Reprinted
    from autograder.workflow.marking.check import Checked
    from autograder.workflow.results.saved import Grades, Summary
    from autograder.workflow.staff.decide import Decided
    from autograder.workflow.staff.history import Line

_MOST_LISTED = 20


def printable(text: str) -> str:
    """Students' text must not steer the terminal."""
    return "".join(c if c.isprintable() else " " if c.isspace() else "?" for c in text)


def _near(path: Path) -> Path:
    return path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path


def _list(heading: str, lines: Sequence[str], rest: str = "") -> None:
    if lines:
        print(f"\n{heading}")
    for line in lines[:_MOST_LISTED]:
        print(f"  {printable(line)}")
    if len(lines) > _MOST_LISTED:
        print(f"  ... and {len(lines) - _MOST_LISTED} more{rest}")


def _places(places: dict[str, Path]) -> None:
    for label, path in places.items():
        print(f"  {label:<{max(map(len, places))}}  {_near(path)}")


def created(course: "CourseFolder", editing: str) -> None:
    print(f"Made a course in {_near(course.root)}. Back up its seed.txt, and keep it secret.")
    print(f"Next, in that folder: put your class in roster.csv, {editing}, and run")
    names = [assignment.name for assignment in course.assignments()]
    print(f"  autograder generate {'hw1' if 'hw1' in names else 'ASSIGNMENT'}")


def written(assignment: "Assignment", files: "Written") -> None:
    print(summaries.written(assignment.name, files))
    _places({"Hand out": assignment.folder("handouts"), "Keep back": assignment.folder("keys")})
    if files.sheets:
        print(f"To type answers into: {' or '.join(str(_near(sheet)) for sheet in files.sheets)}")
    for pile in files.for_printing:
        print(f"For the print shop, to print on both sides: {_near(pile)}")
    if files.for_printing:
        print(f"For whoever needs more room: {_near(assignment.extra_sheets)}")
    _list(f"{summaries.BEFORE_HANDING_OUT}:", files.notes)


def reprinted(files: "Reprinted") -> None:
    print(printable(summaries.reprinted(files)))
    _places({"With its keys, in": files.folder})
    _list(f"{summaries.BEFORE_PRINTING}:", files.notes)


def verified(differences: Sequence[str]) -> None:
    if not differences:
        print("The seed draws the same questions and keys as the record holds.")
    _list(
        "The record differs from what the seed draws now. The record is what grades.",
        differences,
        "; use --student to see one student's",
    )


def graded(assignment: "Assignment", grades: "Summary | Grades") -> None:
    rows, unmatched = grades
    print(*summaries.graded(assignment.name, grades), sep="\n")
    folder = assignment.folder("results")
    _places({"Grades": folder / "grades.csv", "Feedback": folder / "feedback"})
    _list(
        f"In review (see `autograder show {assignment.name} --student ID`):",
        [f"{r.student}: {r.note}" for r in rows if r.status == "review"],
        " in grades.csv",
    )
    late = [f"{r.student}: {r.note}" for r in rows if r.late and r.status == "graded"]
    _list("Late:", late, " in grades.csv")
    for heading, is_page in (("Not used:", False), ("Scanned pages to settle:", True)):
        own = [f"{u.file}: {u.reason}" for u in unmatched if bool(u.page) == is_page]
        _list(heading, own, " in unmatched.csv")


def decided(outcome: "Decided", dry_run: bool) -> None:
    from autograder.workflow.results.sentences import change_lines

    ids = ", ".join(decision.id for decision in outcome.decisions[:_MOST_LISTED])
    print("Nothing was recorded." if dry_run or not ids else f"Recorded as {ids}.")
    lines = change_lines(outcome.changes)
    heading = f"{counted(len(lines), 'result')} {'would change' if dry_run else 'changed'}:"
    _list(heading, lines, "; --json lists them all")
    if not lines:
        print("No score or status changes.")
    for note in outcome.notes:
        print(note)


def history(lines: Sequence["Line"]) -> None:
    for line in lines:
        what = f"{line.student}: {line.what}" if line.student else line.what
        ended = " [no longer holds]" if line.has_ended else ""
        print(
            printable(
                f"{line.id}  {line.time}  {line.author}  {what}{ended}. {line.reason}".strip()
            )
        )
    if not lines:
        print("Nothing has been decided.")


def exported(outcome: "Exported") -> None:
    print("Wrote:")
    _places(outcome.files)
    for note in outcome.notes:
        print(printable(note))


def checked(notebook: "Checked") -> None:
    if notebook.variant:
        print(f"Variant {notebook.variant}")
    for part in notebook.parts:
        typed = " and ".join(part.typed)
        line = {
            "read": f"{part.read} ({part.source})",
            "blank": "not answered",
            "review": f"PROBLEM with {typed}: {part.reason}",
            "unknown": f"{typed}: {part.reason}",
        }[part.status]
        print(f"  {part.name:<5} {printable(line)}")
    if notebook.problem:
        print(f"PROBLEM with the file: {notebook.problem}")
    counts = Counter(part.status for part in notebook.parts)
    if notebook.parts:
        untold = f"{counts['unknown']} left to grading, " if counts["unknown"] else ""
        print(
            f"{counts['read']} read, {untold}{counts['blank']} not answered, "
            f"{counted(counts['review'], 'problem')}. This does not say whether answers are right."
        )


def demo(assignment: "Assignment", grades: "Grades", scans: Path | None) -> None:
    print(f"Made a course in {_near(assignment.course.root)}, with a simulated class.\n")
    graded(assignment, grades)
    command = "autograder" if shutil.which("autograder") else sys.argv[0]
    marked = [result for result in grades.students if result.marks]
    student = max(marked, key=lambda result: sum(bool(m.mistakes) for m in result.marks)).student
    print("\nOpen these:")
    if scans:
        work = {"The simulated scans": scans, "A student's feedback": assignment.feedback(student)}
    else:
        work = {
            "A student's notebook": assignment.handout(student, ".ipynb"),
            "The same to print": assignment.handout(student, ".html"),
            "Its key": assignment.key(student, ".html"),
            "Their feedback": assignment.feedback(student),
        }
    _places({**work, "The assignment file": assignment.file})
    print("\nFor the portal, where students hand in and practise and staff review, run:")
    print(f"  {shlex.join([command, 'serve', '--course', str(_near(assignment.course.root))])}")
