"""Words around an answer never change what is read, and never hide a second answer."""

from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from autograder.answers import (
    Assignment,
    Choice,
    Count,
    EdgeSet,
    Factorisation,
    Matrix,
    NodeOrder,
    NodePath,
    NodeSet,
    Number,
    SetOfSets,
    YesNo,
)
from autograder.answers.vocabulary import KNOWN

NODES = tuple("ABCDEFGH")
# Each type with an answer, and with something that would add to it or contradict it.
ANSWERS = [
    (Number(Fraction(0)), "-1.25", "0.7"),
    (Count(0), "4 + 16", "128"),
    (Matrix.of([0, 0]), "[0.25, 0.75]", "[0.5, 0.5]"),
    (YesNo(True), "True", "False"),
    (Choice("", ("serial", "diverging", "converging")), "converging", "serial"),
    (NodeSet((), NODES), "B, C", "{F}"),
    (NodePath(((),), NODES, ()), "B - C - D", "D - F"),
    (NodeOrder((), NODES), "D, B, C", "C, F"),
    (EdgeSet((), NODES), "B-C, C-D", "B-D"),
    (EdgeSet((), NODES, directed=True), "B -> C, C -> D", "B -> D"),
    (SetOfSets((), NODES), "{B, C}, {C, D}", "BD"),
    (Factorisation((), NODES), "p(B) p(C | B)", "p(D)"),
    (Assignment(dict.fromkeys("BC", "0")), "B = 0, C = 1", "C = 0"),
]
LEAD_INS = ["", "I get ", "So the answer is ", "I think it's ", "We find: ", "Thus, "]
TAILS = ["", ".", " is my answer", " (by hand)", ", by symmetry", " because the notes say so"]
# These join two values or take one, and `a` and `d` are nodes.
WORDS = sorted(
    KNOWN - {"a", "d", "log", "ln", "and", "to", "with", "then", "in", "gives", "so", "i.e."}
)
phrases = st.lists(st.sampled_from(WORDS), min_size=1, max_size=3).map(" ".join)


@pytest.mark.parametrize(("answer", "text", "_"), ANSWERS)
def test_an_answer_is_found_in_a_sentence(answer, text, _):
    sentences = [lead_in + text + tail for lead_in in LEAD_INS for tail in TAILS]
    assert [s for s in sentences if answer.reading(s) != answer.read(text)] == []


@given(phrases, phrases, st.sampled_from(["{} {} {}", "{}: {} ({})", "{}, {}, {}", "{} {}. {}"]))
def test_known_words_leave_the_value_or_send_it_to_review(before, after, form):
    for answer, text, _ in ANSWERS:
        sentence = form.format(before, text, after)
        assert answer.reading(sentence) in (None, answer.read(text)), sentence


@given(phrases, st.sampled_from(["{} {} {}", "{}, {} {}", "{} ({} {})", "{} because {} {}"]))
def test_a_second_answer_is_never_passed_over(between, form):
    for answer, text, more in ANSWERS:
        sentence = form.format(text, between, more)
        assert answer.reading(sentence) != answer.read(text), sentence


def test_a_node_is_never_taken_for_a_word():
    answer = NodeSet((), ("child", "parent", "total", "set"))
    assert answer.read("I get total, set") == ("set", "total")
    assert answer.reading("total (child)") is None


def test_what_an_option_says_is_not_taken_for_its_letter():
    answer = Choice("B", ("A", "B"), ("It is hidden.", "A is observed."))
    assert answer.reading("A is observed") is None
    assert answer.read("I think B is correct") == "B"
