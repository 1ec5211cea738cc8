"""What one student's files hold for each part, as it is marked and as a marker sees it."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property

from autograder.grading.dropped import Earlier, find_dropped
from autograder.grading.given import Given
from autograder.grading.held import Held
from autograder.question import Variant
from autograder.workflow.decisions.work import Work
from autograder.workflow.intake.portal import portal_origin
from autograder.workflow.intake.submissions import Submission


class HeldAnswers:
    """`others` has the variants of earlier attempts. A file is read only if needed."""

    def __init__(
        self,
        work: Work,
        variant: Variant,
        others: Mapping[str, Variant],
        content_of: Callable[[Submission], bytes],
    ) -> None:
        self._work, self._variant, self._others = work, variant, others
        self._content_of = content_of
        self._read: dict[str, Given] = {}

    def given(self, file: Submission, variant: Variant | None = None) -> Given:
        if file.digest not in self._read:
            answers = (variant or self._variant).answers
            self._read[file.digest] = Given(answers, self._content_of(file), file.stored)
        return self._read[file.digest]

    def dropped(self, part: str, then: Submission | None = None) -> list[Held]:
        """By the files that count, or by that one when it was the last. The latest comes first."""
        work = self._work
        files = [then] if then else work.counted
        last = [self.given(file) for file in files]
        if not (work.earlier or work.replaced or any(given.carried(part) for given in last)):
            return []
        order = work.order
        if then:
            order = order[: order.index(then.id)] if then.id in order else ()
        before = self._before(files, order)
        return [own.held for own in find_dropped([part], last, before)[part]]

    def attempts_before(self, part: str) -> Iterator[tuple[Given, str]]:
        """All that have the part, each with its own name of it. The latest comes first."""
        for file, own in self._earlier(self._work.order):
            if name := self._names(own).get(part):
                yield self.given(file, own), name

    @cached_property
    def portal_attempts(self) -> list[Submission]:
        """In the order of their numbers, with those that a form has taken over."""
        own = [file for file in self._work.files if portal_origin(file.stored)]
        return sorted(own, key=lambda file: file.stored)

    def _earlier(self, order: Sequence[str]) -> list[tuple[Submission, Variant]]:
        files = {file.id: (file, self._variant) for file in self._work.earlier}
        files |= {file.id: (file, self._others[code]) for code, file in self._work.replaced}
        return [files[id_] for id_ in reversed(order) if id_ in files]

    def _names(self, own: Variant) -> Mapping[str, str]:
        names = {name: name for name in own.answers}
        return names if own is self._variant else self._variant.carried_over(own, names)

    def _before(self, last: Sequence[Submission], order: Sequence[str]) -> Iterator[Earlier]:
        is_taken_over = all(self.given(file).has_taken_over for file in last)
        for file, own in self._earlier(order):
            if not (is_taken_over and portal_origin(file.stored)):
                yield Earlier(0, given := self.given(file, own), self._names(own))
                is_taken_over |= given.has_taken_over
