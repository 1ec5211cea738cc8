"""The names under which students appear in the log. Only the seed links them to anyone."""

import hmac
from collections.abc import Iterable, Sequence

from autograder.errors import InputError
from autograder.workflow.decisions.log import Decision, Personal
from autograder.workflow.folder.course import Assignment


class Pseudonyms:
    def __init__(self, assignment: Assignment) -> None:
        self._assignment, self._seed = assignment, assignment.course.seed().encode()
        # Each begins with a mark of the seed, so that another seed cannot lose decisions silently.
        self._mark = self._digest("")[:4] + "-"

    def _digest(self, text: str) -> str:
        return hmac.digest(self._seed, f"pseudonym {text}".encode(), "sha256").hex()

    def of(self, student: str) -> str:
        return self._mark + self._digest(student)[:12]

    def check(self, pseudonym: str) -> None:
        if not pseudonym.startswith(self._mark):
            raise InputError(
                f"{self._assignment.log} was written with another seed.txt. Restore that one."
            )


def students_behind(
    assignment: Assignment, log: Sequence[Decision], students: Iterable[str]
) -> dict[str, str]:
    """The student of each pseudonym in the log. A log without any needs no seed."""
    if not (used := {d.student for d in log if isinstance(d, Personal) and d.student}):
        return {}
    pseudonyms = Pseudonyms(assignment)
    for pseudonym in used:
        pseudonyms.check(pseudonym)
    return {name: student for student in students if (name := pseudonyms.of(student)) in used}
