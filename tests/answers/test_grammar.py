"""Spellings that are generated from a value, and texts that have two readings."""

from contextlib import suppress
from fractions import Fraction
from itertools import pairwise, permutations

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
    NodeCycle,
    NodeOrder,
    NodePath,
    NodeSet,
    Number,
    SetOfSets,
    UnreadableError,
    YesNo,
)

NODES = tuple("ABCDEFGH")
NUMBER, COUNT, YES = Number(Fraction(0)), Count(0), YesNo(True)
VECTOR, SQUARE = Matrix.of([0, 0]), Matrix.of([[0, 0], [0, 0]])
SET, SETS = NodeSet((), NODES), SetOfSets((), NODES)
EDGES, ARROWS = EdgeSet((), NODES), EdgeSet((), NODES, directed=True)
PATH, ORDER, CYCLE = NodePath(((),), NODES, ()), NodeOrder((), NODES), NodeCycle((), NODES, ())
PRODUCT, STATES = Factorisation((), NODES), Assignment(dict.fromkeys("ABC", "0"))
CHOICE = Choice("serial", ("serial", "diverging", "converging"))
ALL = (NUMBER, COUNT, YES, VECTOR, SQUARE, SET, SETS, EDGES, ARROWS, PATH, ORDER, CYCLE)
ALL += (PRODUCT, STATES, CHOICE)

FORWARD = ["->", "-->", "→", "⟶", "⇒", "=>", "–>", "\\to ", "\\rightarrow "]
BACKWARD = ["<-", "<--", "←", "⟵", "⇐", "\\leftarrow "]
LINES = ["-", "--", "–", "—"]
BETWEEN = [", ", ",", "; ", "\n", ",\n", " and ", " "]

random = st.randoms(use_true_random=False)
nodes = st.lists(st.sampled_from(NODES), min_size=3, max_size=6, unique=True)
pairs = st.lists(st.sampled_from([*permutations(NODES, 2)]), min_size=1, max_size=5, unique=True)


def sentence(rng, text, labels=("answer = ", "Answer: ", "the result is ")):
    text = rng.choice(["", "", *labels]) + text
    return rng.choice(["{}", "{}", "{}.", "${}$", '"{}"' if '"' not in text else "{}"]).format(text)


def joined(rng, signs, members):
    return rng.choice(["{}", " {} "]).format(rng.choice(signs)).join(members)


def bracketed(rng, members, brackets=("[{}]", "({})")):
    name = rng.choice(["{}", '"{}"', "'{}'", "“{}”"])
    return rng.choice(brackets).format(rng.choice([",", ", "]).join(map(name.format, members)))


def listed(rng, pieces):
    return rng.choice(["{}", "[{}]", "{{{}}}"]).format(rng.choice(BETWEEN).join(pieces))


def arrow(rng, edge):
    return rng.choice(
        [joined(rng, FORWARD, edge), joined(rng, BACKWARD, edge[::-1]), bracketed(rng, edge)]
    )


@given(random, st.integers(1, 9999), st.sampled_from(["", "-", "−"]))
def test_a_decimal(rng, digits, sign):
    value = Fraction(digits, 10_000) * (-1 if sign else 1)
    decimals = f"{digits:04}"
    forms = [f"0{point}{decimals}" for point in ".,·"]
    forms += [f"0.{decimals[:3]} {decimals[3]}", f".{decimals}", f"{digits / 100} %"]
    forms += [f"{digits}{power}" for power in ("e-4", " e-4", "E-04", " x 10^-4", "×10⁻⁴")]
    forms += [f"{digits}/10000", f"\\frac{{{digits}}}{{10^{{4}}}}", f"{digits} ÷ 10 000"]
    steps = [sign + form for form in rng.sample(forms, rng.randint(1, 3))]
    text = sentence(rng, joined(rng, ["=", "≈"], steps), ("p = ", "P(A=1 | B=0) ≈ ", "σ² = "))
    assert NUMBER.read(text) == value, text


@given(st.fractions(Fraction(1, 10), 50, max_denominator=99), st.integers(1, 6))
def test_rounding_a_fraction_costs_nothing_and_contradicting_it_is_not_marked(value, places):
    answer = Number(value)
    assert answer.mark(answer.read(f"{value} ≈ {float(value):.{places}f}")).credit == 1
    with pytest.raises(UnreadableError, match="not equal"):
        answer.read(f"{value} ≈ {float(value) + 0.002 + 2 / 10**places:.{places}f}")


@given(random, st.integers(1, 99), st.integers(1, 99), st.integers(1, 99))
def test_a_count(rng, a, b, c):
    working = f"{a} + {joined(rng, '*x×·', [str(b), str(c)])}"
    text = rng.choice([working, f"{working} = {a + b * c}", f"{a + b * c}"])
    text = sentence(rng, text + rng.choice(["", " parameters", " free parameters in total"]))
    assert COUNT.read(text) == a + b * c, text


@given(random, st.lists(st.integers(-9, 9), min_size=4, max_size=4), st.integers(1, 13))
def test_a_matrix(rng, entries, divisor):
    forms = ["[[{}, {}], [{}, {}]]", "[{} {}; {} {}]", "[[{} {}]\n [{} {}]]", "({}, {}; {}, {})"]
    forms += ["np.array([[{0}, {2}], [{1}, {3}]]).T", "[[{0},{2}],[{1},{3}]]ᵀ", "[{} {}\n{} {}]"]
    forms += ["\\begin{{pmatrix}}{} & {} \\\\ {} & {}\\end{{pmatrix}}"]
    scaling = rng.choice(["{0}/{1}", "1/{1}*{0}", "(1/{1}) × {0}", "1/{1} {0}"])
    text = sentence(rng, scaling.format(rng.choice(forms).format(*entries), divisor), ["Σ = "])
    assert SQUARE.read(text) == tuple(Fraction(entry, divisor) for entry in entries), text


@given(random, nodes)
def test_a_set(rng, members):
    forms = [listed(rng, members), bracketed(rng, members, ["\\{{{}\\}}", "set([{}])"])]
    text = sentence(rng, rng.choice([*forms, "".join(members)]), ["Z = ", "MB(A) = "])
    assert SET.read(text) == tuple(sorted(members)), text


@given(random, st.lists(nodes, min_size=2, max_size=4))
def test_sets(rng, sets):
    forms = [
        listed(rng, ["".join(members) for members in sets]),
        listed(rng, [bracketed(rng, members, ["{{{}}}", "[{}]"]) for members in sets]),
        repr([", ".join(members) for members in sets]),
        rng.choice(["\n", "; "]).join([rng.choice([", ", " ", "-"]).join(m) for m in sets]),
    ]
    text = sentence(rng, rng.choice(forms).replace("'", '"'))
    assert SETS.read(text) == SetOfSets(sets, NODES).key_value(), text


@given(random, pairs)
def test_arrows_keep_their_direction(rng, edges):
    text = listed(rng, [arrow(rng, edge) for edge in edges])
    assert ARROWS.read(text) == tuple(sorted(edges)), text
    assert EDGES.read(text) == EdgeSet(edges, NODES).key_value(), text


@given(random, pairs)
def test_a_line_is_an_edge_but_no_arrow(rng, edges):
    text = sentence(rng, listed(rng, [joined(rng, [*LINES, "↔", "<->"], e) for e in edges]))
    assert EDGES.read(text) == EdgeSet(edges, NODES).key_value(), text
    with pytest.raises(UnreadableError, match="direction"):
        ARROWS.read(text)


@given(random, nodes)
def test_a_path_as_its_edges(rng, path):
    steps = [rng.sample(step, 2) for step in pairwise(path)]
    rng.shuffle(steps)
    text = listed(rng, [rng.choice([arrow(rng, step), "".join(step)]) for step in steps])
    assert PATH.read(text) in (tuple(path), tuple(path[::-1])), text


@given(random, nodes)
def test_a_cycle_and_an_order_follow_their_arrows(rng, members):
    closed = [*members, members[0]]
    steps = rng.sample([*pairwise(closed)], len(members))
    as_edges = listed(rng, [arrow(rng, step) for step in steps])
    for text in (as_edges, joined(rng, FORWARD, closed), joined(rng, BACKWARD, closed[::-1])):
        assert CYCLE.read(text) == NodeCycle(members, NODES, ()).key_value(), text
    for text in (joined(rng, [*FORWARD, "<"], members), joined(rng, BACKWARD, members[::-1])):
        assert ORDER.read(text) == tuple(members), text


@given(random, nodes)
def test_a_product(rng, members):
    key = [(node, tuple(members[n + 1 : n + 3])) for n, node in enumerate(members)]
    form, bar = rng.choice(["p({})", "P({})", "Pr[{}]"]), rng.choice(["|", " | ", " \\mid "])
    factors = [form.format(node + bar * bool(given) + ",".join(given)) for node, given in key]
    text = sentence(rng, joined(rng, ["", "*", "·", "\\cdot "], factors), ["p(A, B, C) = "])
    assert PRODUCT.read(text) == Factorisation(key, NODES).key_value(), text
    with pytest.raises(UnreadableError, match="twice"):
        PRODUCT.read(" ".join([*factors, factors[0]]))


@given(random, st.lists(st.sampled_from("01"), min_size=3, max_size=3))
def test_an_assignment(rng, states):
    key = tuple(zip("ABC", states, strict=True))
    forms = [
        listed(rng, [joined(rng, "=:", pair) for pair in rng.sample(key, 3)]),
        f"(C, B, A) = {bracketed(rng, states[::-1])}",
        listed(rng, [bracketed(rng, pair) for pair in key]),
        "x* = " + bracketed(rng, states),
    ]
    text = rng.choice(forms)
    assert STATES.read(text) == key, text


@given(random, st.booleans())
def test_yes_or_no(rng, value):
    word = rng.choice(["true", "yes", "t", "y"] if value else ["false", "no", "f", "n"])
    word = rng.choice([str.lower, str.upper, str.title])(word)
    text = sentence(rng, word + rng.choice(["", "!", ", as C is observed", " (by symmetry)"]))
    assert YES.read(text) is value, text


@given(random, st.sampled_from(CHOICE.options))
def test_a_choice(rng, option):
    synonyms = {
        "serial": ["chain", "head-to-tail"],
        "diverging": ["fork", "tail to tail", "divergent"],
        "converging": ["collider", "V-structure", "convergent"],
    }
    word = rng.choice([option, option.upper(), *synonyms[option]])
    text = sentence(rng, rng.choice(["{}", "a {}", "{} connection", "it's a {}"]).format(word))
    assert CHOICE.read(text) == option, text


@given(random, st.lists(st.integers(-99, 99), min_size=2, max_size=5))
def test_a_vector(rng, hundredths):
    entries = [rng.choice([str(n / 100), f"{n}/100", f"{n}%"]) for n in hundredths]
    label = rng.choice(["", "", "p{} = ", "P(X={}) = ", "{}: "])
    labelled = [label.format(n) + entry for n, entry in enumerate(entries)]
    text = rng.choice(["{}", "[{}]", "({})"]).format(rng.choice([", ", "; ", " | "]).join(labelled))
    assert Matrix.of(hundredths).read(text) == tuple(Fraction(n, 100) for n in hundredths), text


@pytest.mark.parametrize(
    ("answer", "text", "plain"),
    [
        *[(NUMBER, "78.539 816", "78.539816"), (NUMBER, "0.2 x 0.7", "0.14")],
        *[(NUMBER, "15/49 ≈ 0.3061", "0.3061"), (NUMBER, "15/49 ≈ 0.31", "15/49")],
        *[(NUMBER, "3/8 (0.375)", "3/8"), (NUMBER, "0.306 (3 d.p.)", "0.306")],
        *[(NUMBER, "1/4000 ≈ 0.000", "1/4000"), (NUMBER, "(0.3)(0.5)", "0.15")],
        *[(NUMBER, "0·2 × 1·5", "0.3"), (NUMBER, "0.2·0.7", "0.14"), (NUMBER, "1/2·3/4", "3/8")],
        *[(COUNT, "I get 5!", "120"), (COUNT, "2 * 15!", "2 * factorial(15)")],
        *[(COUNT, "2·8", "16"), (COUNT, "1 023", "1023"), (VECTOR, "[1, 2]^T", "[1, 2]")],
        *[
            (VECTOR, "[1, 2]'", "[1, 2]"),
            (VECTOR, ".25,.75", "[1/4, 3/4]"),
            (VECTOR, "['1/2', '1']", "[0.5, 1]"),
        ],
        *[(SQUARE, "diag(1, 2)", "[1 0; 0 2]"), (SQUARE, "1, 2\n-3, 4", "[1 2; -3 4]")],
        *[(ARROWS, "B<A", "AB"), (ARROWS, "{A, B} -> C", "AC, BC"), (CYCLE, "B->A->C->", "ACB")],
        *[(EDGES, "A and B, C and D", "AB, CD"), (EDGES, "- A-B\n- C-D", "AB, CD")],
        *[(SETS, "C1 = {A, B}, C2 = {B, C}", "AB, BC"), (SET, "{A, B} ∪ {C}", "ABC")],
        *[(CHOICE, "collider (head-to-head)", "converging"), (YES, "Answer: WAHR", "True")],
    ],
)
def test_it_reads_as(answer, text, plain):
    assert answer.read(text) == answer.read(plain)


def edges(*texts):
    return tuple(map(tuple, texts))


EASILY_MISREAD = [
    (SETS, '"ABF AC BD"', edges("ABF", "AC", "BD")),
    (SETS, '["A, B", "A, C, F"]', edges("AB", "ACF")),
    (SETS, "A, B\nA, C, F", edges("AB", "ACF")),
    (CYCLE, '"A->D, D->F, F->A"', tuple("ADF")),
    (PATH, '"AH, CH, CG"', tuple("AHCG")),
    *[(ARROWS, text, edges("AB")) for text in ("B ⟵ A", "B ⇐ A", "B<A")],
    (ORDER, '"C <- B <- A"', tuple("ABC")),
    (NUMBER, "0·2537", Fraction("0.2537")),
    (NUMBER, "15/49 ≈ 0.3061", Fraction("0.3061")),
    (NUMBER, "p = 0.736", Fraction("0.736")),
    (NUMBER, "0.2 x 0.7", Fraction("0.14")),
    (NUMBER, "78.539 816", Fraction("78.539816")),
    (NUMBER, "3.8 e-1", Fraction("0.38")),
    (COUNT, "141 + 7 = 148", 148),
    (COUNT, "31 parameters", 31),
    *[(EDGES, text, edges("AB", "CD")) for text in ("A – B\nC – D", "A – B and C – D")],
    (SET, "\\{A, C\\}", tuple("AC")),
    (SQUARE, "1/6.5*[[2.5, 1], [1, 3]]", tuple(Fraction(n, 13) for n in (5, 2, 2, 6))),
    (Matrix.of([0, 0, 0]), "[4, 5, 4]/13", tuple(Fraction(n, 13) for n in (4, 5, 4))),
    (SQUARE, "diag(1, 2)", (1, 0, 0, 2)),
    (VECTOR, "[1, 2]^T", (1, 2)),
    (Assignment(dict.fromkeys("AB", "0")), "A=0; B=1", (("A", "0"), ("B", "1"))),
    *[(ARROWS, text, None) for text in ("A ↔ B", "A-B")],
    (PRODUCT, "p(A) p(A) p(B|A)", None),
]


@pytest.mark.parametrize(("answer", "text", "value"), EASILY_MISREAD)
def test_a_spelling_that_is_easily_misread(answer, text, value):
    assert answer.reading(text) == value


DOUBTFUL = [
    (
        NUMBER,
        [
            *("2·5", "0·3 + 1·2", "0.1(6)", "2 1/2", "1 125/1000", "0.3 or 0.4", "not p = 0.3"),
            *(
                "1 - p = 0.3",
                "p < 0.3",
                "0.5 (0.5)",
                "1e3,5",
                "0.2 < p > 0.1",
                "<0.3",
                "0.3 ± 0.1",
                "1/2 = 1",
                "exp(1) = 3.5",
                "0.3 (0.5)",
                "0x10",
            ),
            *(
                "1/(2)(3)",
                "3 thousand",
                "0.3 0.4",
                "p = 0.3, q = 0.7",
                "2\\frac{1}{2}",
                "0.3 ≠ 0.4",
            ),
        ],
    ),
    (COUNT, ["I get 148!", "141 + 7 = 149", "n = 1.023", "31 parameters or 32"]),
    (YES, ["dependent: True", "True, False", "no, false", "not true", "yes if C"]),
    (VECTOR, ["[1, 2, 3]/6", "[1, 2] = [1, 3]", "[1, 2] * [3, 4]", "[1, 2][0]", "1/[1, 2]"]),
    (SQUARE, ["[[1, 2], [3, 4]]^-1", "diag(1, 2, 3)", "[1, 2 3; 4]"]),
    (
        SET,
        ["all but: A", "A: B, C", "not A", "A (C)", "A or B", "{A, B} \\ {B}", ",", "{A, {B, C}}"],
    ),
    (
        SETS,
        [
            "cliques()",
            "A/B, C/D",
            "A\nB\nC",
            "A B A C",
            "[A, {B, C}]",
            '["A, B", "C, D]',
            "A, B and B, C",
        ],
    ),
    (
        EDGES,
        [
            "A -> B, C",
            "parents(C) = [A, B]",
            "A = {B, C}",
            "A-B\n- C-D",
            "A-B, C-",
            "[]\nA-B",
            "[AB, BC]\n[AB, CD]",
        ],
    ),
    (ARROWS, ["A and B", "[{A, B}]", "A -> B - C"]),
    (PATH, ["A-C, D-B", "A-C-B, A-D-B", "AB, BC, BD"]),
    (ORDER, ["C > B > A", "A -> B <- C", "A <= B", "A, {B, C}"]),
    (CYCLE, ["A->B, B->C", "A->B, C->B, C->A", "A < B < C", "A ↔ B ↔ C", "AB, BA, CD, DC"]),
    (PRODUCT, ["p(A) / p(B)", "p(A)^2", "p(A) p(B|A) = 1", "p(A) p(B|A|C)"]),
    (STATES, ["A=0, B=1, C=1, A=1", "-1, 0, 1", "A=B, C=0", "A=0, B!=1, C=0", "(0, 1, 1"]),
    (CHOICE, ["fork (head-to-head)", "not a fork"]),
]


@pytest.mark.parametrize(
    ("answer", "text"),
    [(answer, text) for answer, texts in DOUBTFUL for text in texts],
)
def test_what_has_two_readings_or_is_left_over_is_unreadable(answer, text):
    with pytest.raises(UnreadableError):
        answer.read(text)


PIECES = [*"012.,;:=≈·*/^-%()[]{}\"' \n\\$²½√→←<|xeTABCp", "0.5", "->", " and ", "\\frac", "np."]
PIECES += ["diag(", "set(", "none", "is ", "p(A)", "A=1", "[1, 2]", "...", "∪", "∅", "ln "]


@given(st.lists(st.lists(st.sampled_from(PIECES), max_size=9).map("".join), min_size=10))
def test_no_text_breaks_the_grammar(texts):
    for text in texts:
        for answer in ALL:
            with suppress(UnreadableError):
                answer.display(answer.read(text))


@pytest.mark.parametrize(
    "piece", [*'([{"√-\\', "A ", "A-", "1,", "1 ", "1=", "p=", "9^", "[1,2]*", "1·", "p(A)", "2("]
)
def test_the_longest_text_breaks_nothing_and_a_longer_one_is_refused(piece):
    longest = piece * (1990 // len(piece)) + "1"
    for answer in ALL:
        with suppress(UnreadableError):
            assert answer.display(answer.read(longest))
        with pytest.raises(UnreadableError, match="longer than"):
            answer.read(2 * longest)
