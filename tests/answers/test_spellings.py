from contextlib import suppress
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
    NodeCycle,
    NodeOrder,
    NodePath,
    NodeSet,
    Probability,
    SetOfSets,
    UnreadableError,
    YesNo,
)

NODES = tuple("ABCDE")
YES, NO, COUNT = YesNo(True), YesNo(False), Count(17)
NUMBER = Probability(Fraction(3, 8))
SET, EMPTY = NodeSet(("A", "C"), NODES), NodeSet((), NODES)
PATH = NodePath((("A", "C", "B"),), NODES, (("A", "C"), ("B", "C"), ("A", "D"), ("D", "B")))
EDGES, ONE_EDGE = EdgeSet((("A", "B"), ("B", "C")), NODES), EdgeSet((("A", "B"),), NODES)
ARROWS = EdgeSet((("A", "B"), ("C", "B")), NODES, directed=True)
SETS = SetOfSets((("A", "B", "C"), ("C", "D")), NODES)
PRODUCT = Factorisation((("A", ()), ("B", ("A",)), ("C", ("A", "B"))), NODES)
CHOICE = Choice("diverging", ("serial", "diverging", "converging"))
ORDER = NodeOrder(("A", "B", "C"), NODES, before=(("A", "C"),))
CYCLE = NodeCycle(("B", "C", "A"), NODES, (("A", "B"), ("B", "C"), ("C", "A")))
STATES = Assignment({"A": "1", "C": "0"})
HYPHENATED = NodePath((("x-ray", "x"),), ("x", "x-ray"), (("x", "x-ray"),))

RIGHT = {
    YES: ["True", "true", "yes", '"Yes"', "np.True_", "np.bool_(True)", "(True)", "‘yes’", "TRUE."],
    NO: ["False", "no", "'No'", "np.False_", "F"],
    NUMBER: [
        *("0.375", ".375", "3/8", '"3/8"', "0,375", "37.5%", "37,5 %", "3.75e-1", "Fraction(3, 8)"),
        *("np.float64(0.375)", "0.3*0.5/(0.3*0.5 + 0.25)", "Fraction(3,8)", 'Fraction("3/8")'),
        *("0,3*0,5/(0,15 + 0,25)", "3 ÷ 8", "round(3/8, 3)", "≈ 0.375", "1 − 5/8", "3 * 2^-3"),
    ],
    COUNT: [
        *("17", "17.0", '"17"', "1 + 2*2**3", "1 + 2*2^3", "1 + 2×8", "1 + 2·2³", "017"),
        *("np.int64(17)", "17.000", "(1 +\n 16)", "+".join("1" * 17), "1,000,017 - 10^6"),
    ],
    SET: [
        '{"A", "C"}',
        '["C", "A"]',
        '"A, C"',
        "{A, C}",
        "a, c",
        "{“A”, “C”}",
        "set(['A', 'C'])",
        "A and C",
        "C -> A",
    ],
    EMPTY: ["set()", "{}", "[]", '"∅"', '"none"'],
    PATH: [
        *('["A", "C", "B"]', '"A-C-B"', '"A -> C <- B"', '"A → C ← B"', '["B", "C", "A"]'),
        *(
            "b-c-a",
            """'["A", "C", "B"]'""",
            "A->C, C<-B",
            "('A', 'C', 'B')",
            '"ACB"',
            "[A, C, B]",
            '["A -> C <- B"]',
            "A – C – B",
        ),
    ],
    EDGES: [
        *("[('A', 'B'), ('C', 'B')]", "{frozenset({'A', 'B'}), frozenset({'B', 'C'})}", "A-B-C"),
        *(
            '"A-B, B-C"',
            "(A, B), (B, C)",
            '["AB", "BC"]',
            "[[A, B], [B, C], [B, A]]",
            "set([(A, B), (B, C)])",
        ),
    ],
    ONE_EDGE: ['[("A", "B")]', "{A-B}"],
    EdgeSet((), NODES): ["[]", "set()", "none"],
    ARROWS: ['[("A", "B"), ("C", "B")]', '"A -> B <- C"', "A→B, C→B", '["B<-A", "CB"]'],
    SETS: [
        '[{"A", "B", "C"}, {"D", "C"}]',
        '"ABC, CD"',
        "{A,B,C}, {C,D}",
        "A,B,C; C,D",
        "[set([C, D]), (A, B, C)]",
    ],
    SetOfSets((("A", "B"),), NODES): ["[{A, B}]", "{A, B}", "AB"],
    PRODUCT: ['"p(A) p(B|A) p(C|A,B)"', "P(C|B,A)*P(A)*P(B|A)", "p(a,b,c) = p(a)p(b|a)p(c|a b)"],
    CHOICE: ['"diverging"', "Tail-to-Tail", "'a fork'", "tail_to_tail"],
    ORDER: ["[A, B, C]", '"ABC"', "a < b < c"],
    CYCLE: ["[A, B, C]", '"C -> A -> B -> C"', "A <- C <- B <- A"],
    HYPHENATED: ['["x-ray", "x"]', "x-ray - x"],
}


SPELLINGS = [(answer, text) for answer, texts in RIGHT.items() for text in texts]
SPELLINGS += [
    (STATES, t)
    for t in (
        '{"C": 0, "A": "1"}',
        '"a=1, c=0"',
        "dict(A=1, C=0)",
        "(1, 0)",
        "{A: True, C: np.False_}",
        '"10"',
    )
]


@pytest.mark.parametrize(("answer", "text"), SPELLINGS)
def test_every_spelling_is_right(answer, text):
    assert answer.read(text) == answer.key_value()
    assert answer.mark(answer.read(text)).credit == 1


@pytest.mark.parametrize(
    ("answer", "text", "message"),
    [
        (COUNT, "9**9**9", "more than 1000 digits"),
        (COUNT, "1e999999999", "more than 1000 digits"),
        (COUNT, "10**900 * 10**900", "more than 1000 digits"),
        (COUNT, "1" * 3000, "longer than"),
        (COUNT, "-" * 1500 + "1", "nested|Expected"),
        (COUNT, "(" * 900 + "1" + ")" * 900, "Expected"),
        (COUNT, "True", "Expected a number"),
        (COUNT, "1,023", "two readings: 1023 and 1.023"),
        (COUNT, "1.023", "two readings"),
        (COUNT, "17 % 5", "Expected a number"),
        (COUNT, "1 7", "Expected a number"),
        (COUNT, "2(3)", "Expected a number"),
        (NUMBER, "1½", "Expected a number"),
        (NUMBER, "1/0", "divides by zero"),
        (NUMBER, "0.3, 0.4", "Expected a number"),
        (NUMBER, "__import__('os').getpid()", "Expected a number"),
        (YES, "1", "True or False"),
        (YES, "not True", "True or False"),
        (YES, "True or False", "True or False"),
        (SET, "{A, Q}", "no node 'Q'"),
        (SET, '{"A", "B", "C"} - {"B"}', "one list"),
        (SET, "A * C", "only nodes"),
        (PATH, '["A", "Z", "B"]', "no node 'Z'"),
        (EDGES, "A, B, C", "pairs"),
        (EDGES, "{'A': ['B']}", "groups"),
        (SETS, "A, B, C", "brackets"),
        (PRODUCT, "p(A, B) p(C)", "one variable"),
        (PRODUCT, "p(A) + p(B)", "a product"),
        (CHOICE, "serial or fork", "one of"),
        (STATES, "A=1", "one state for each"),
        (STATES, "A=1, C=2", "no state '2'"),
        (PATH, "A->C, B->D", "one path"),
        (PATH, '"bad"', "no node 'bad'"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "",
)
def test_what_has_no_single_reading_is_refused(answer, text, message):
    with pytest.raises(UnreadableError, match=message):
        answer.read(text)


@pytest.mark.parametrize(
    ("text", "credit"),
    [("9/35", 1), ("0.257", 1), ("0.258", 1), ("0.256", 0), ("0.26", 0.5), ("25.7", 0)],
)
def test_the_tolerance_is_under_one_unit_in_the_last_place(text, credit):
    answer = Probability(Fraction(9, 35))
    assert answer.mark(answer.read(text)).credit == credit


def test_a_near_miss_is_explained_by_the_nearest_right_answer():
    remark = NodeSet(("D",), NODES, alternatives=(("A", "B"),)).mark(("A", "C")).remark
    assert remark == "The nearest right answer is A, B. Missing: B. Too many: C."


def test_zero_never_passes_for_a_small_probability():
    assert Probability(Fraction(1, 5000)).mark(Fraction(0)).credit == 0


@pytest.mark.parametrize(
    ("text", "credit"), [("A", "1/2"), ("A B C", "2/3"), ("A B C D E", 0), ("none", 0), ("B", 0)]
)
def test_a_set_earns_partial_credit_but_not_for_listing_everything(text, credit):
    assert SET.mark(SET.read(text)).credit == Fraction(credit)


@pytest.mark.parametrize(
    ("text", "remark"),
    [
        ("A-B", "No edge joins A and B"),
        ("A-C", "from A to B"),
        ("A-C-A-C-B", "no node twice"),
        ("A-D-B", ""),
    ],
)
def test_a_wrong_path_says_why_it_is_none(text, remark):
    verdict = PATH.mark(PATH.read(text))
    assert verdict.credit == 0
    assert remark in verdict.remark


@pytest.mark.parametrize(
    ("answer", "text", "credit"),
    [
        (ORDER, "B A C", 1),
        (ORDER, "C B A", 0),
        (ORDER, "A C", 0),
        (CYCLE, "A C B", 0),
        (CYCLE, "none", 0),
        (NodeSet(("A", "B"), NODES, alternatives=(("C",),)), "C", 1),
        (NodeSet(("A", "B"), NODES, alternatives=(("C",),)), "A B C", "2/3"),
        (ARROWS, "A->B, B->C", "1/6"),
        (PRODUCT, "p(B|A) p(C|A,B)", "2/3"),
        (STATES, "11", 0),
    ],
)
def test_right_by_property_and_partly_right(answer, text, credit):
    assert answer.mark(answer.read(text)).credit == Fraction(credit)


PIECES = [*"0123456789.,e*/^+-%()[]{}\"' \n\0²×→AaBCİK", "**", "True", "round(", "Fraction(", "999"]


@given(st.lists(st.sampled_from(PIECES), max_size=12).map("".join) | st.text(max_size=20))
def test_any_text_is_refused_or_read_as_what_is_echoed(text):
    for answer in (
        YES,
        COUNT,
        NUMBER,
        SET,
        PATH,
        EDGES,
        ARROWS,
        SETS,
        PRODUCT,
        CHOICE,
        ORDER,
        CYCLE,
        STATES,
    ):
        with suppress(UnreadableError):
            value = answer.read(text)
            assert 0 <= answer.mark(value).credit <= 1
            assert answer.display(value)
            assert answer.read(answer.write(value)) == value
