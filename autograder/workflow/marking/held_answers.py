"""What one student's files hold for each part, as it is marked and as a marker sees it."""

from collections.abc import Callable, Iterator, Mapping, Sequence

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

    def _before(self, last: Sequence[Submission], order: Sequence[str]) -> Iterator[Earlier]:
        work, variant = self._work, self._variant
        files = {file.id: (file, variant) for file in work.earlier}
        files |= {file.id: (file, self._others[code]) for code, file in work.replaced}
        is_taken_over = all(self.given(file).has_taken_over for file in last)
        for file, own in [files[id_] for id_ in reversed(order) if id_ in files]:
            if not (is_taken_over and portal_origin(file.stored)):
                given, names = self.given(file, own), {name: name for name in own.answers}
                names = names if own is variant else variant.carried_over(own, names)
                yield Earlier(0, given, names)
                is_taken_over |= given.has_taken_over
