"""Names that look like an answer's own syntax, or like each other."""

from itertools import permutations

import pytest

from autograder.answers import (
    EdgeSet,
    Factorisation,
    NodeCycle,
    NodeOrder,
    NodePath,
    NodeSet,
    SetOfSets,
    UnreadableError,
)

NODES = (
    *("dog-out", "dog", "Dog", "Wet grass", "Wet", "St. John", "BP (high)", "x[1]", "Age, years"),
    *("and", "to", "none", "Crohn's", 'The "Flu"', "a=b", "<5", "CD4", "CD4-", "A", "B", "A-B"),
    *("A, B", "p", "one–two", "back\\slash", "Größe", "x|y", "12"),
)
SET = NodeSet((), NODES)
PATH = NodePath(((),), NODES, ())
ARROWS = EdgeSet((), NODES, directed=True)
PRODUCT = Factorisation((), NODES)
CYCLE = NodeCycle((), NODES, ())


def test_any_two_names_are_read_back_as_written():
    for a, b in permutations(NODES, 2):
        both = tuple(sorted((a, b)))
        for answer, value in (
            (SET, (a,)),
            (SET, both),
            (PATH, (a, b)),
            (NodeOrder((), NODES), (a, b)),
            (CYCLE, both),
            (ARROWS, ((a, b),)),
            (SetOfSets((), NODES), (both,)),
        ):
            assert answer.read(answer.write(value)) == answer.read(repr(list(value))) == value
        factors = tuple(sorted([(a, ()), (b, (a,))]))
        assert PRODUCT.read(PRODUCT.write(factors)) == factors


@pytest.mark.parametrize(
    ("answer", "text", "value"),
    [
        (SET, "{dog-out, wet grass}", ("Wet grass", "dog-out")),
        (SET, '"dog_out, Wet, dog"', ("Wet", "dog", "dog-out")),
        (SET, "{BP (high), x[1]}", ("BP (high)", "x[1]")),
        (SET, "Age, years, Dog", ("Age, years", "Dog")),
        (SET, "{Dog, and, to}", ("Dog", "and", "to")),
        (SET, "{“Crohn’s”}", ("Crohn's",)),
        (SET, "{none}", ("none",)),
        (SET, "set()", ()),
        (SET, "[np.str_('BP (high)')]", ("BP (high)",)),
        (PATH, '"dog-out -> to <- St. John"', ("dog-out", "to", "St. John")),
        (PATH, "dog-out-dog-Wet", ("dog-out", "dog", "Wet")),
        (PATH, "dog-out, Dog, dog-out", ("dog-out", "Dog", "dog-out")),
        (ARROWS, "Dog <- dog-out, <5 -> none", (("<5", "none"), ("dog-out", "Dog"))),
        (ARROWS, "dog-out <- Dog <- Wet grass", (("Dog", "dog-out"), ("Wet grass", "Dog"))),
        (ARROWS, "(Age, years, BP (high))", (("Age, years", "BP (high)"),)),
        (CYCLE, "<5 <- Dog <- Wet", ("<5", "Wet", "Dog")),
        (PRODUCT, "p(BP (high) | and, a=b)", (("BP (high)", ("a=b", "and")),)),
        (PRODUCT, "p(none) p(p | none)", (("none", ()), ("p", ("none",)))),
    ],
)
def test_names_need_no_quotes_of_their_own(answer, text, value):
    assert answer.read(text) == value


@pytest.mark.parametrize(
    ("answer", "text", "message"),
    [
        (SET, "DOG", "could be 'Dog' or 'dog'"),
        (SET, "Wet and Dog", "two readings"),
        (SET, "Wet, dog, and Dog", "two readings"),
        (SET, '"none"', "for that node"),
        (SET, "dog-outside", "no node 'outside'"),
        (PATH, "Wet to Dog", "two readings"),
        (PATH, "Wet-A-B", "two readings"),
        (ARROWS, "CD4->Wet", "two readings"),
        (ARROWS, "none", "for that node"),
    ],
)
def test_two_readings_are_never_guessed_between(answer, text, message):
    with pytest.raises(UnreadableError, match=message):
        answer.read(text)
