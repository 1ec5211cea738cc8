"""What a wrong number is told, and how numbers are shown."""

from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import autograder

from autograder.answers import Count, Matrix, Number, Probability

POSTERIOR, LOGARITHM = Probability(Fraction(15, 49)), Number(Fraction("-1.3863"))
BELIEF = Matrix.of([Fraction(n, 13) for n in (2, 5, 6)])
SQUARE = Matrix.of([[2, Fraction(-1, 4)], [0, 3]])
CHAIN = Matrix.of([[Fraction("0.9"), Fraction("0.1")], [Fraction("0.3"), Fraction("0.7")]])


@pytest.mark.parametrize(
    ("answer", "text", "clue"),
    [
        (POSTERIOR, "0.75", "Your number is too high."),
        (POSTERIOR, "0", "Your number is too low."),
        (POSTERIOR, "0.694", "1 minus the right value"),
        (POSTERIOR, "3.267", "1 divided by the right value"),
        (POSTERIOR, "3.06", "10 times the right value"),
        (POSTERIOR, "0.031", "the right value divided by 10"),
        (POSTERIOR, "0.612", "2 times the right value"),
        (POSTERIOR, "0.153", "the right value divided by 2"),
        (POSTERIOR, "0.386", "too high, but only one digit is wrong"),
        (POSTERIOR, "0.360", "two of its digits are swapped"),
        (POSTERIOR, "0.304", "only a little too low"),
        (Probability(Fraction("0.503")), "0.497", "too low"),
        (LOGARITHM, "1.386", "the wrong sign"),
        (LOGARITHM, "-5", "too low"),
        (Number(Fraction(0)), "0.5", "too high"),
        (Count(148), "149", "too high by 1"),
        (Count(148), "74", "divided by 2"),
        (Count(14), "19", "Your number is too high."),
        (BELIEF, "[2, 5, 6]", "right proportions, but they sum to 13."),
        (BELIEF, "[6, 5, 2]/13", "in the wrong order"),
        (
            BELIEF,
            "[0.154, 0.5, 0.462]",
            "sum to 1.116, but they should sum to 1. Entry 2 is too high",
        ),
        (BELIEF, "[0, 0, 0]", "sum to 0, but"),
        (SQUARE, "[2 0; -0.25 3]", "transposed"),
        (SQUARE, "[2 0.25; 0 3]", "row 1, column 2 has the right size, but the wrong sign"),
        (SQUARE, "-[2 -0.25; 0 3]", "the wrong signs"),
        (SQUARE, "[8 -1; 0 12]", "about 4 times the right one"),
        (SQUARE, "[7 7; 7 1]", "3 of your entries are too high. 1 of your entries is too low."),
        (CHAIN, "[0.9 0.1; 0.3 0.5]", "The entries of row 2 sum to 0.8"),
    ],
)
def test_a_wrong_value_is_told_what_it_shares_with_the_key(answer, text, clue):
    assert clue in answer.mark(answer.read(text)).clue


@given(*[st.fractions(-20, 20, max_denominator=50)] * 2)
def test_a_clue_is_for_a_wrong_number_and_points_the_right_way(key, value):
    verdict = Number(key).mark(value)
    assert bool(verdict.clue) == (verdict.credit == 0)
    assert ("too low" if value > key else "too high") not in verdict.clue


def test_checking_a_notebook_tells_nothing_of_the_key(released):
    part = released.parts()["q3a"].answer
    typed = str(part.key / 10)
    assert "divided by 10" in part.mark(part.read(typed)).clue
    file = released.hand_in(released.notebook(q3a=typed))
    said = autograder("check", file).stdout
    assert part.display(part.read(typed)) in said
    assert "divided by" not in said


@pytest.mark.parametrize(
    ("answer", "shown"),
    [
        (POSTERIOR, "0.3061 (15/49)"),
        (Probability(Fraction(3, 8)), "0.375"),
        (Probability(Fraction(1987, 4709)), "≈ 0.4220"),
        (Probability(Fraction(1, 300_000)), "≈ 0.0000033"),
        (Number(Fraction(-11, 13)), "-0.8462 (-11/13)"),
        (BELIEF, "[0.1538, 0.3846, 0.4615]"),
    ],
)
def test_the_decimal_comes_first_and_can_be_typed_back(answer, shown):
    assert answer.display_key() == shown
    assert answer.mark(answer.read(shown)).credit == 1
