"""The named mistakes of a class, each with an example."""

from collections import Counter, defaultdict

from autograder.workflow.report.data import CommonMistake, Example
from autograder.workflow.report.key_index import Place
from autograder.workflow.report.papers import Paper, marked_questions
from autograder.workflow.results.saved import Row, load_result
from autograder.workflow.results.state import AssignmentState

EXAMPLES = 6
"""The commonest mistakes get one, and so does the commonest of each kind."""

Named = tuple[str, str]
"""A kind, and the name of one of its mistakes."""


class Mistakes:
    def __init__(self) -> None:
        self._sure: Counter[Named] = Counter()
        self._tied: Counter[Named] = Counter()
        self._possible: Counter[Named] = Counter()
        self._questions: defaultdict[Named, Counter[str]] = defaultdict(Counter)
        self._examples: dict[Named, tuple[tuple[int, bool, str], Row, Place]] = {}

    def add(self, row: Row, paper: Paper) -> None:
        possible, sure_in = set(), defaultdict[Named, Counter[str]](Counter)
        for part in (part for parts in paper.questions.values() for part in parts):
            if not part.counts or part.state == "blank":
                continue
            possible.update([(part.place.kind, name) for name in part.possible])
            for named in [(part.place.kind, name) for name in part.mistakes]:
                sure_in[named][part.place.question] |= len(part.mistakes) == 1
                # The clearest case, and then by code: the roster's order would tell whose it is.
                rank = len(part.mistakes), part.is_yes_no, row.variant
                if named not in self._examples or rank < self._examples[named][0]:
                    self._examples[named] = rank, row, part.place
        self._possible.update(possible)
        for named, questions in sure_in.items():
            (self._sure if questions.total() else self._tied)[named] += 1
            self._questions[named].update(questions)

    def commonest(self, state: AssignmentState) -> list[CommonMistake]:
        order = sorted(self._questions, key=lambda n: (-self._sure[n], -self._tied[n], n))
        found: list[CommonMistake] = []
        for position, named in enumerate(order):
            own = {state.names.name(id_): n for id_, n in self._questions[named].items()}
            questions = sorted(own, key=lambda q: (len(q), q))
            counts = self._sure[named], self._tied[named], self._possible[named]
            leads = all(earlier.kind != named[0] for earlier in found)
            found.append(CommonMistake(*named, questions, *counts, {q: own[q] for q in questions}))
            if position < EXAMPLES or leads:
                _, row, place = self._examples[named]
                found[-1].example = _example(state, row, place, named[1])
        return found


def _example(state: AssignmentState, row: Row, place: Place, mistake: str) -> Example:
    variant, result = state.variant(row.variant), load_result(state.assignment, row.student)
    return next(
        Example(
            state.names.name(place.question, part.letter),
            question.prompt,
            part.prompt,
            mark.shown,
            part.answer.display_key(),
            part.mistakes[mistake].explanation,
        )
        for question, marks in marked_questions(variant, result)
        for part, mark in zip(question.parts, marks, strict=True)
        if (question.slot.id, part.letter) == (place.question, place.letter)
    )
