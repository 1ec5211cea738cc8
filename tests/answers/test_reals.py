"""Real numbers, vectors and matrices."""

import math
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import code_cell

from autograder.answers import Matrix, NodeSet, Number, UnreadableError
from autograder.reals import logistic

VECTOR = Matrix.of([Fraction(1, 2), Fraction(-4, 3)])
SQUARE = Matrix.of([[1, Fraction(1, 2)], [-2, 0]])


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("1 / (1 + exp(-2))", 1 / (1 + math.exp(-2))),
        ("e^-2 * np.e", math.exp(-1)),
        ("np.exp(-0.5) / math.sqrt(2*math.pi)", math.exp(-0.5) / math.sqrt(math.tau)),
        ("1/√(2*π) + √2", 1 / math.sqrt(math.tau) + math.sqrt(2)),
        ("ln(0.3) - log(0.7)", math.log(3 / 7)),
        ("ln 120 + 6 ln 2.5 - ln(5!)", 6 * math.log(2.5)),
        ("exp(-1/16)/√(4π)", math.exp(-1 / 16) / math.sqrt(4 * math.pi)),
        ("2**0.5", math.sqrt(2)),
    ],
)
def test_functions(text, value):
    assert float(Number(Fraction(0)).read(text)) == pytest.approx(value, abs=1e-14)


@pytest.mark.parametrize(
    "text",
    [
        "log(0)",
        "log(-1)",
        "sqrt(-1)",
        "exp(10**9)",
        "e",
        "9**9.5**9.5",
        "log(8, 2)",
        "√2π",
        "1/2π",
        "e^2 pi",
        "ln 2 * 3",
        "9999!",
        "(-8)**(1/3)",
    ],
)
def test_what_has_no_value_is_unreadable(text):
    with pytest.raises(UnreadableError):
        Number(Fraction(0)).read(text)


def test_the_tolerance_of_a_number():
    def passes(key, text):
        return Number(Fraction(key)).mark(Number(Fraction(key)).read(text)).credit == 1

    assert all(passes("-4/3", text) for text in ("-1.333", "−1,3334", "-1.334"))
    assert not any(passes("-4/3", text) for text in ("1.333", "-1.33", "-1.335"))
    assert passes(0, "-1e-17")
    assert not passes("-0.0004", "0")


def test_an_irrational_key_is_shown_short():
    answer = Number(logistic(1))
    assert (answer.display_key(), answer.key_text()) == ("≈ 0.7311", "0.731058578630004879")


@pytest.mark.parametrize(
    ("answer", "text"),
    [
        *[
            (VECTOR, text)
            for text in (
                *("[0.5, -1.333]", "(1/2, -4/3)", "0.5, -1.333", '"0.5,-1.333"', "[[0.5], [-4/3]]"),
                *("np.array([0.5, -4/3])", "array([[ 0.5, -1.33333]])", "[ 0.5   -1.3333]"),
                *("[0,5; -1,3333]", "[0,5, -1,3333]", "[Fraction(1, 2), -(1 + 1/3)]"),
                *("[(1)/(2), (2 - 6)/3,]", "[(1/2), (-4/3)]"),
            )
        ],
        *[
            (SQUARE, text)
            for text in (
                *("[[1, 0.5], [-2, 0]]", "((1, 1/2), (-2, 0))", "[1 0.5; -2 0]", "[1, 0.5; -2, 0]"),
                *("np.array([[1., 0.5],\n [-2., -0.]])", "[[ 1.   0.5]\n [-2.   0. ]]"),
            )
        ],
    ],
)
def test_spellings(answer, text):
    assert answer.mark(answer.read(text)).credit == 1


@pytest.mark.parametrize(
    ("answer", "text"),
    [
        *[
            (VECTOR, t)
            for t in ("0.5", "[]", "[1, 2, 3]", "{0.5, -4/3}", "0,5", "[1 - 2]", "[a, b]")
        ],
        *[
            (SQUARE, t)
            for t in ("[1, 0.5, -2, 0]", "[[1, 0.5, -2], [0]]", "[[1, 0.5], [-2, 0]] + 2")
        ],
    ],
)
def test_another_shape_is_unreadable(answer, text):
    with pytest.raises(UnreadableError):
        answer.read(text)


def test_the_entry_that_is_off_is_named():
    assert SQUARE.mark(SQUARE.read("[[1, 0.5], [2, 0]]"))[:2] == (
        Fraction(2, 3),
        "All is right but entry (2, 1).",
    )


@given(
    st.lists(
        st.lists(st.fractions(max_denominator=99), min_size=3, max_size=3), min_size=1, max_size=3
    )
)
def test_a_matrix_reads_back(rows):
    answer = Matrix.of(rows)
    assert answer.read(answer.key_text()) == answer.key


@pytest.mark.parametrize(
    "typed", ["np.array([1, 2])", "np.array([[1], [2]])", "np.array([[1, 2]])", "[1, 2]"]
)
def test_a_typed_vector_keeps_its_type_for_later_code(typed):
    bound, meant = eval(VECTOR.python(VECTOR.read(typed), typed)), eval(typed, {"np": np})
    assert (type(bound), np.shape(bound)) == (type(meant), np.shape(meant))


def test_names_can_be_typed_as_they_are_shown():
    answer = NodeSet(("Z1", "mu", "x_n"), ("Z1", "Z12", "mu", "x_n"))
    for text in ("Z1, mu, x_n", "{z_1, μ, xn}", "Z₁ MU X_n"):
        assert answer.mark(answer.read(text)).credit == 1


def test_a_computed_vector_and_what_follows_from_it(room, sandbox):
    (room.root / "questions").mkdir(exist_ok=True)
    (room.root / "questions/own.md").write_text(
        "# Question\nA\n# Part\nB\n# Solution\n# Mistake\nC"
    )
    (room.root / "questions/own.py").write_text(
        "from autograder.authoring import *\n"
        "def draw(rng):\n"
        "    first = Ask('', Matrix.of([1, 2]), {'swapped': [2, 1]})\n"
        "    second = Ask('', Matrix.of([3, exp(1)]), follows='a1 + a2; exp(a1)')\n"
        "    return Draft(first, second, given={}, work=1)\n"
    )
    room.hw1.file.write_text('[[question]]\nkind = "own"\ncount = 2')
    room.generate()
    notebook = room.notebook(
        q1a="np.array([2, 1])", q1b="[3, 7.389]", q2a="q1a[::-1]", q2b="[3, 7.389]"
    )
    notebook["cells"].insert(2, code_cell("import numpy as np"))
    marks = room.marks(notebook)
    assert [m.status for m in marks.values()] == ["wrong", "correct", "correct", "partial"]
    assert (marks["q1b"].carried_forward, marks["q2a"].source) == (True, "run")
