"""Whether two answers are the same: those of two students, or those of two attempts."""

from collections.abc import Iterable, Mapping, Sequence
from string import ascii_lowercase

from autograder.answers import Written
from autograder.grading.held import Held
from autograder.question import Variant
from autograder.workflow.course.cache import digest
from autograder.workflow.decisions.log import Override
from autograder.workflow.decisions.work import Work
from autograder.workflow.intake.submissions import Submission
from autograder.workflow.marking.held_answers import HeldAnswers


class AnswerDigests:
    """Of one student's work. Its arguments are those of `assess`. A file is read only if needed."""

    def __init__(
        self,
        work: Work,
        variant: Variant,
        others: Mapping[str, Variant],
        contents: Mapping[str, bytes],
    ) -> None:
        self._work, self._variant = work, variant
        self._held_answers = HeldAnswers(work, variant, others, lambda file: contents[file.digest])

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
        return digest(self._given(work.counted, part), self._dropped(part), self._replaced(part))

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
            and (
                self._dropped(name) in [[], *[self._dropped(name, file) for file in judged]]
                or self._carries_nothing_since(name, judged)
            )
            for name in names
        )

    def _carries_nothing_since(self, part: str, judged: Sequence[Submission]) -> bool:
        """Whether all that a form has from earlier attempts is from one of these, or older."""
        work, attempts = self._work, enumerate(self._held_answers.portal_attempts, start=1)
        if work.earlier or work.replaced:
            return False
        digests = {file.digest for file in judged}
        first = next((number for number, file in attempts if file.digest in digests), 0)
        carried = [own for f in work.counted for own in self._held_answers.given(f).carried(part)]
        return all(0 < own.attempt <= first for own in carried)

    def files_differ(self, part: str) -> bool:
        """Whether it matters for the part which of several notebooks counts."""
        return len(self._work.counted) > 1 and len(self._given(self._work.counted, part)) > 1

    def _given(self, files: Iterable[Submission], part: str) -> list[str]:
        names = self._variant.resting_on(part)
        answers = [[self._in(file, name) for name in names] for file in files]
        return sorted(set(map(digest, answers)))

    def _dropped(self, part: str, then: Submission | None = None) -> list[str]:
        """Staff also judge what only earlier attempts hold."""
        try:
            return list(map(digest, self._held_answers.dropped(part, then)))
        except Exception:  # The grader fails on one of the files, so the work is like no other.
            return [file.digest for file in ([then] if then else self._work.counted)]

    def _replaced(self, part: str) -> list[str]:
        """A written answer such as "Typed in the form." may refer to an earlier one."""
        if not isinstance(self._variant.answers[part], Written):
            return []
        try:
            before = self._held_answers.attempts_before(part)
            texts = {text for given, name in before for text in given.held(name).texts}
            for file in self._work.counted if texts else ():
                texts -= set(self._held_answers.given(file).held(part).texts)
        except Exception:  # As above.
            return [file.digest for file in self._work.counted]
        return sorted(texts)

    def _in(self, file: Submission, part: str) -> Held | str:
        try:
            return self._held_answers.given(file).held(part)
        except Exception:  # The grader fails on this file, which is then like no other.
            return file.digest
