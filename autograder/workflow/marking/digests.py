"""Whether two answers are the same: those of two students, or those of two attempts."""

from collections.abc import Iterable, Mapping, Sequence

from autograder.grading.given import Given
from autograder.question import Variant
from autograder.workflow.course.cache import digest
from autograder.workflow.decisions.work import Work
from autograder.workflow.intake.submissions import Submission


class AnswerDigests:
    """Of one student's work. `contents` has each file by its digest, and is read only if needed."""

    def __init__(self, work: Work, variant: Variant, contents: Mapping[str, bytes]) -> None:
        self._work, self._variant, self._contents = work, variant, contents
        self._read: dict[str, Given] = {}

    def of(self, part: str) -> str:
        """Of all that the student gave for the part, and for those that it follows from."""
        work = self._work
        if work.doubts:  # Such work is like nobody else's.
            return digest(work.student.id, part, work.evidence(part))
        if work.entered:
            return digest([work.cell_texts(name) for name in self._variant.resting_on(part)])
        return digest(self._given(work.counted, part), self._earlier(part))

    def files_differ(self, part: str) -> bool:
        """Whether it matters for the part which of several files counts."""
        work = self._work
        return not (work.doubts or work.entered) and len(self._given(work.counted, part)) > 1

    def _given(self, files: Iterable[Submission], part: str) -> list[str]:
        names = self._variant.resting_on(part)
        return sorted({digest([self._in(file, name) for name in names]) for file in files})

    def _earlier(self, part: str) -> Sequence[str]:
        """If the part is now blank, staff judge what earlier attempts had for it."""
        work = self._work
        if any(self._in(file, part) for file in work.counted):
            return []
        answering = [file for file in work.earlier if self._in(file, part)]
        return [*self._given(answering, part), *(file.digest for _, file in work.replaced)]

    def _in(self, file: Submission, part: str) -> Sequence[Sequence[str]]:
        content = self._contents[file.digest]
        try:
            if file.digest not in self._read:
                self._read[file.digest] = Given(self._variant.answers, content, file.stored)
            return self._read[file.digest].everything(part)
        except Exception:  # The grader fails on this file, which is then like no other.
            return [[file.digest]]
