"""Whether two answers are the same: those of two students, or those of two attempts."""

from collections.abc import Iterable, Mapping, Sequence
from string import ascii_lowercase

from autograder.grading.given import Given
from autograder.question import Variant
from autograder.workflow.course.cache import digest
from autograder.workflow.decisions.log import Override
from autograder.workflow.decisions.work import Work
from autograder.workflow.intake.submissions import Submission


class AnswerDigests:
    """Of one student's work. Its arguments are those of `assess`. A file is read only if needed."""

    def __init__(
        self,
        work: Work,
        variant: Variant,
        others: Mapping[str, Variant],
        contents: Mapping[str, bytes],
    ) -> None:
        self._work, self._variant, self._others, self._contents = work, variant, others, contents
        self._read: dict[str, Given] = {}

    def of(self, part: str) -> str:
        """Of all that the student gave for the part, and for those that it follows from."""
        work = self._work
        if work.doubts:  # Such work is like nobody else's.
            return digest(work.student.id, part, work.evidence(part))
        if work.paper:
            names = self._variant.resting_on(part)
            return digest([(work.evidence(name), work.paper.part(name).text) for name in names])
        if work.entered:
            return digest([work.cell_texts(name) for name in self._variant.resting_on(part)])
        return digest(self._given(work.counted, part), self._earlier(part))

    def is_as_judged(self, part: str, override: Override) -> bool:
        """Whether what counts for the part now is what staff saw when they gave the override.

        Their files are compared, so that the log needs no trace of an answer.
        """
        work = self._work
        if set(work.evidence(part)) <= set(override.files):
            return True
        judged = [file for file in (*work.counted, *work.judged) if file.digest in override.files]
        if work.doubts or work.is_on_paper or override.is_for_whole_files:
            return False
        names = [part]
        if 0 < override.score < override.out_of:  # Staff did not say which parts earned the score.
            names += [part.rstrip(ascii_lowercase) + letter for letter in override.shared_by]
        return all(
            set(self._given(work.counted, name)) <= set(self._given(judged, name))
            and not self._earlier(name)
            for name in names
        )

    def files_differ(self, part: str) -> bool:
        """Whether it matters for the part which of several notebooks counts."""
        return len(self._work.counted) > 1 and len(self._given(self._work.counted, part)) > 1

    def _given(self, files: Iterable[Submission], part: str) -> list[str]:
        names = self._variant.resting_on(part)
        answers = [[self._in(file, name, self._variant) for name in names] for file in files]
        return sorted(set(map(digest, answers)))

    def _earlier(self, part: str) -> list[str]:
        """If the part is now blank, staff judge what earlier attempts had for it."""
        work = self._work
        if any(self._in(file, part, self._variant) for file in work.counted):
            return []
        answers = [self._in(file, part, self._variant) for file in work.earlier]
        for code, file in work.replaced:
            other = self._others[code]
            if name := self._variant.carried_over(other, {n: n for n in other.answers}).get(part):
                answers.append(self._in(file, name, other))
        return sorted(set(map(digest, filter(None, answers))))

    def _in(self, file: Submission, part: str, variant: Variant) -> Sequence[Sequence[str]]:
        content = self._contents[file.digest]
        try:
            if file.digest not in self._read:
                self._read[file.digest] = Given(variant.answers, content, file.stored)
            return self._read[file.digest].everything(part)
        except Exception:  # The grader fails on this file, which is then like no other.
            return [[file.digest]]
