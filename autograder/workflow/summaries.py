"""What long work has done, in the words that the command line and the portal both use."""

from collections import Counter
from collections.abc import Sequence
from fractions import Fraction
from typing import TYPE_CHECKING

from autograder.exact import trimmed

if TYPE_CHECKING:
    from autograder.workflow.generation.generate import Written
    from autograder.workflow.generation.reprint import Reprinted
    from autograder.workflow.report.data import ClassReport
    from autograder.workflow.report.gradebook import Gradebook
    from autograder.workflow.results.saved import Grades, Summary

BEFORE_HANDING_OUT = "Look at these before you hand it out"
BEFORE_PRINTING = "Look at these before you print"


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"


def written(name: str, files: "Written") -> str:
    drawn = f" ({counted(len(files.drawn), 'new variant')})" if files.drawn else ""
    students = counted(len(files.students), "version" if files.has_versions else "student")
    return f"{name}: wrote {', '.join(files.formats)} for {students}{drawn}."


def reprinted(files: "Reprinted") -> str:
    whose = f"version {files.student}" if files.is_version else f"{files.student}'s variant"
    since = ", which has since been replaced" if files.replaced else ""
    return f"{files.code} is {whose} of {files.assignment.name}{since}."


def graded(name: str, grades: "Summary | Grades") -> Sequence[str]:
    rows, unmatched = grades
    counts = Counter(row.status for row in rows)
    excused = f"{counts['excused']} excused, " if counts["excused"] else ""
    pages = sum(bool(entry.page) for entry in unmatched)
    of_pages = f", {counted(pages, 'problem')} with scanned pages" if pages else ""
    lines = [
        f"{name}: {counts['graded']} graded, {counts['review']} in review, "
        f"{counts['missing']} missing, {excused}"
        f"{counted(len(unmatched) - pages, 'file')} not used{of_pages}."
    ]
    if done := [row for row in rows if row.status == "graded"]:
        mean = sum((result.score for result in done), Fraction(0)) / len(done)
        maxima = " or ".join(map(trimmed, sorted({result.max for result in done})))
        lines.append(f"The mean of those graded is {trimmed(mean)} of {maxima}.")
    return lines


def reported(report: "ClassReport") -> str:
    counts = report.statuses | {
        "unmatched": len(report.unmatched),
        "likely copying": len(report.copying),
        "another version's keys": len(report.other_version),
    }
    listed = ", ".join(f"{what}: {count}" for what, count in counts.items() if count)
    return f"{report.title}. {listed.capitalize()}"


def gradebook_notes(book: "Gradebook") -> list[str]:
    notes = []
    if book.unsettled:
        where = ", ".join(f"{name} ({count})" for name, count in book.open_in.items())
        notes.append(
            f"No percentage for {book.unsettled} of {book.students}: work is missing or in review "
            f"in {where}. To leave an assignment out, use `autograder remove ASSIGNMENT`."
        )
    notes += [
        f"{name} still counts, though its file is gone. To end that, use "
        f"`autograder remove {name}`."
        for name in book.without_file
    ]
    if book.unmatched:
        notes.append(f"Unmatched files, which may be someone's missing work: {book.unmatched}.")
    return notes
