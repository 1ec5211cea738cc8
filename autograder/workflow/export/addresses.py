"""Knowing students by their e-mail addresses, where there is no roster to look in."""

from collections.abc import Mapping, Sequence

from autograder.errors import InputError
from autograder.lms.identity import folded
from autograder.lms.roster import Student
from autograder.workflow.results.sentences import named


def refuse_unreachable(roster: Sequence[Student], variants: Mapping[str, str], name: str) -> None:
    if lacking := [student.id for student in roster if "@" not in folded(student.email)]:
        raise InputError(
            f"roster.csv has no e-mail address for {named(lacking)}. This export knows students "
            "by their addresses: fill them in, in a column named email."
        )
    if lacking := [student.id for student in roster if student.id not in variants]:
        raise InputError(
            f"{name} has no variant for {named(lacking)}. Run `autograder generate {name}` first."
        )
