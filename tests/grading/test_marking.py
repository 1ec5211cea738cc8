from fractions import Fraction
from itertools import combinations

import pytest

from autograder import api
from autograder.exact import rounded


@pytest.fixture
def posterior(released, no_sandbox):
    """Marks the three parts of q3, given functions of its joint and its evidence."""
    a, b = (Fraction(released.keys()[name]) for name in ("q3a", "q3b"))

    def mark(answers):
        names = ("q3a", "q3b", "q3c")
        marks = released.marks(
            released.notebook(**dict(zip(names, map(str, answers(a, b)), strict=True)))
        )
        return [marks[name].status for name in names]

    return mark


@pytest.mark.parametrize(
    ("answers", "statuses"),
    [
        (lambda a, b: (a, b * 2, a / b / 2), ["correct", "wrong", "correct"]),
        (lambda a, b: (a / 2, b, rounded(a / b / 2, 3)), ["wrong", "correct", "correct"]),
        (lambda a, b: (a / 2, b, a / b), ["wrong", "correct", "correct"]),
        (lambda a, b: (a / 2, b, a / b / 3), ["wrong", "correct", "wrong"]),
        (lambda a, b: (a, b, a / b * 100), ["correct", "correct", "review"]),
        (lambda a, b: (1, 1, 1), ["wrong", "wrong", "wrong"]),
        (lambda a, b: (0, b, 0), ["wrong", "correct", "wrong"]),
        (lambda a, b: (a, 0, 1), ["correct", "wrong", "wrong"]),
        (lambda a, b: (a, "...", a / b / 2), ["correct", "blank", "wrong"]),
        (lambda a, b: (a, "total()", a / b / 2), ["correct", "review", "review"]),
        (lambda a, b: (a, "total()", a / b), ["correct", "review", "correct"]),
    ],
)
def test_errors_are_carried_forward_but_invented_inputs_earn_nothing(posterior, answers, statuses):
    assert posterior(answers) == statuses


def test_a_named_mistake_grounds_what_follows_from_it(released, posterior):
    slip = Fraction(released.parts()["q3a"].mistakes["sum-omitted"].values[0])
    assert posterior(lambda a, b: (slip, 1, slip)) == ["wrong", "wrong", "correct"]


def test_dividing_ones_own_rounded_parts_is_right(room):
    room.hw1.file.write_text('[[question]]\nkind = "posterior"\ncount = 40')
    room.generate()
    answers = {}
    for question in room.variant().questions:
        a, b = (Fraction(rounded(part.answer.key, 3)) for part in question.parts[:2])
        answers |= {
            question.id + x: rounded(v, 3) for x, v in zip("abc", (a, b, a / b), strict=True)
        }
    marks = room.marks(room.notebook(**answers)).values()
    assert {mark.status for mark in marks} == {"correct"}
    assert any(mark.carried_forward for mark in marks)


@pytest.mark.parametrize(
    "method", ["descendant-forgotten", "shortest-path-only", "directed-paths-only"]
)
def test_other_answers_decide_between_mistakes_that_fit(room, method):
    room.hw1.file.write_text('[[question]]\nkind = "independence"\ncount = 12')
    room.generate()
    caught = {name: part for name, part in room.parts().items() if method in part.mistakes}
    assert any(len(part.mistakes) > 1 for part in caught.values())
    marks = room.marks(
        room.notebook(**{n: p.mistakes[method].values[0] for n, p in caught.items()})
    )
    assert {name: mark.mistakes for name, mark in marks.items() if mark.mistakes} == {
        name: [method] for name in caught
    }


def test_feedback_shows_the_reading_the_mistake_and_the_solution(released):
    joint = released.parts()["q3a"].answer
    typed = f"{joint.key.numerator} / {joint.key.denominator}"
    released.marks(released.notebook(q3c=typed))
    page = released.hw1.feedback("s1").read_text(encoding="utf-8")
    assert f"You wrote <code>{typed}</code>, read as <b>{joint.display_key()}</b>" in page
    assert "Likely mistake: not normalised" in page
    assert page.count("Worked solution") == 5
    assert "13 of 14 points" in page


@pytest.mark.parametrize("kind", ["ordering", "graph_from_factors"])
def test_listing_every_arrow_that_the_order_allows_earns_nothing(kind):
    for question in api.sample(kind, 20):
        answer = question.parts[0].answer
        assert answer.mark(tuple(combinations(question.given["order"], 2))).credit == 0


def test_a_count_that_follows_from_a_named_wrong_graph_earns_its_marks(room):
    room.hw1.file.write_text('[[question]]\nkind = "ordering"\ncount = 2')
    room.generate()
    wrong = {name: p.mistakes["arrows-only-flipped"].values[0] for name, p in room.parts().items()}
    del wrong["q2a"]
    marks = room.marks(room.notebook(**wrong))
    assert (marks["q1b"].status, marks["q2b"].status) == ("correct", "wrong")
