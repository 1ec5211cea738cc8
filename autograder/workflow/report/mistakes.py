"""The named mistakes of a class, each with an example."""

from collections import Counter, defaultdict
from collections.abc import Callable

from autograder.workflow.folder.course import Assignment
from autograder.workflow.folder.record import load_variant
from autograder.workflow.marking.results import Row, load_result
from autograder.workflow.report.data import CommonMistake, Example
from autograder.workflow.report.key_index import Place
from autograder.workflow.report.papers import Paper, marked_questions

EXAMPLES = 6
"""The commonest mistakes get one, and so does the commonest of each kind."""

Named = tuple[str, str]
"""A kind, and the name of one of its mistakes."""


class Mistakes:
    def __init__(self) -> None:
        self._sure: Counter[Named] = Counter()
        self._tied: Counter[Named] = Counter()
        self._possible: Counter[Named] = Counter()
        self._questions: defaultdict[Named, set[str]] = defaultdict(set)
        self._examples: dict[Named, tuple[tuple[int, bool, str], Row, Place]] = {}

    def add(self, row: Row, paper: Paper) -> None:
        possible, seen, sure = set(), set(), set()
        for part in (part for parts in paper.questions.values() for part in parts):
            if not part.counts or part.state == "blank":
                continue
            possible.update([(part.place.kind, name) for name in part.possible])
            for named in [(part.place.kind, name) for name in part.mistakes]:
                seen.add(named)
                if len(part.mistakes) == 1:
                    sure.add(named)
                self._questions[named].add(part.place.identity)
                # The clearest case, and then by code: the roster's order would tell whose it is.
                rank = len(part.mistakes), part.is_yes_no, row.variant
                if named not in self._examples or rank < self._examples[named][0]:
                    self._examples[named] = rank, row, part.place
        self._possible.update(possible)
        self._sure.update(sure)
        self._tied.update(seen - sure)

    def commonest(self, assignment: Assignment, name: Callable[[str], str]) -> list[CommonMistake]:
        """`name` gives a question's name from its identity."""
        order = sorted(self._questions, key=lambda n: (-self._sure[n], -self._tied[n], n))
        found: list[CommonMistake] = []
        for position, named in enumerate(order):
            questions = sorted(map(name, self._questions[named]), key=lambda q: (len(q), q))
            counts = self._sure[named], self._tied[named], self._possible[named]
            leads = all(earlier.kind != named[0] for earlier in found)
            found.append(CommonMistake(*named, questions, *counts))
            if position < EXAMPLES or leads:
                _, row, place = self._examples[named]
                found[-1].example = _example(assignment, row, place, named[1], name(place.identity))
        return found


def _example(assignment: Assignment, row: Row, place: Place, mistake: str, name: str) -> Example:
    variant, result = load_variant(assignment, row.variant), load_result(assignment, row.student)
    return next(
        Example(
            name + part.letter,
            question.prompt,
            part.prompt,
            mark.shown,
            part.answer.display_key(),
            part.mistakes[mistake].explanation,
        )
        for question, marks in marked_questions(variant, result)
        for part, mark in zip(question.parts, marks, strict=True)
        if (question.slot.identity, part.letter) == (place.identity, place.letter)
    )
