"""Marks that would stand on appeal."""

from fractions import Fraction
from itertools import chain, combinations

import networkx as nx
import pytest
from bank import questions, together

from autograder import api
from autograder.answers import Assignment, Matrix, Number
from autograder.exact import rounded
from autograder.grading.marking import mark_question
from autograder.grading.reading import Reading

HALF, QUARTER = Fraction(1, 2), Fraction(1, 4)


def marked(question, **values):
    """The marks by letter, of a student who is right but for these values."""
    readings = [
        Reading(value=values.get(part.letter or "a", part.answer.key_value()))
        for part in question.parts
    ]
    return dict(zip("abcdefghij", mark_question(question, readings), strict=False))


def shares(question, **values):
    return [mark.score / mark.points for mark in marked(question, **values).values()]


def keys(question):
    return [part.answer.key_value() for part in question.parts]


def subsets(items, most):
    return chain.from_iterable(combinations(items, size) for size in range(most + 1))


def test_a_slip_in_a_notebook_costs_once(room):
    room.hw1.file.write_text('[[question]]\nkind = "posterior"\npoints = 3\n')
    room.generate()
    parts = room.parts()
    a, b = (rounded(parts[name].answer.key + Fraction(1, 100), 4) for name in ("q1a", "q1b"))
    marks = room.marks(room.notebook(q1a=a, q1b=b, q1c=f"{a} / {b}"))
    assert [(mark.score, mark.carried_forward) for mark in marks.values()] == [
        (0, False),
        (0, False),
        (1, True),
    ]


@pytest.mark.parametrize(
    ("typed", "is_slip"),
    [
        *[(text, True) for text in ("0.7792", "0.1972", "-0.1792", "0.195", "0.1292", "0.77920")],
        *[(text, False) for text in ("0.5", "0.2971", "0", "0.0896", "1.792", "-0.4792")],
    ],
)
def test_what_a_slip_is(typed, is_slip):
    assert Number(Fraction("0.1792"), 4).is_slip(Fraction(typed)) == is_slip


def test_nonsense_carries_nothing():
    for question in questions("posterior")[:20]:
        a, b, _ = keys(question)
        assert shares(question, a=a, b=a / 2, c=Fraction(2)) == [1, 0, 0]
        assert shares(question, a=b, b=b, c=Fraction(1)) == [0, 1, 0]
        assert shares(question, a=a, b=Fraction(3), c=a / 3) == [1, 0, 0]
        x, y = a / 3 + Fraction("0.00123"), b / 2 + Fraction("0.00234")
        assert shares(question, a=x, b=y, c=x / y)[2] == 0
    zero = Fraction(0)
    for question in questions("likelihood_weighting")[:20]:
        hit = "abcd".index(question.parts[-1].follows[1])
        weights = dict.fromkeys("abcd", zero) | {"abcd"[hit]: keys(question)[hit]}
        assert shares(question, **weights, e=Fraction(1))[-1] == 0
    for question in questions("learn_tables")[:20]:
        b = keys(question)[1]
        assert not marked(question, c=b - 1, d=b / (b - 1))["d"].score


def carried(question, **first):
    """The shares of a student who takes each later step rightly from these answers."""
    values, variables = dict(first), {}
    for part in question.parts:
        if part.follows and part.letter not in first:
            values[part.letter] = part.answer.evaluate(part.follows, variables)
        value = values.get(part.letter, part.answer.key_value())
        entries = enumerate(value, start=1) if isinstance(value, tuple) else ()
        variables |= {f"{part.letter}{n}": entry for n, entry in entries} or {part.letter: value}
    return shares(question, **values)


def test_a_slip_is_carried_through_every_later_step():
    for question in questions("kalman")[:20]:
        variance = keys(question)[0]
        assert carried(question, a=variance + Fraction(1, 10))[1:4] == [1, 1, 1]
        assert not any(carried(question, a=-variance - Fraction(1, 7000))[:2])
    for question in questions("ica")[:20]:
        entries = list(keys(question)[0])
        place = next(n for n, entry in enumerate(entries) if entry)
        entries[place] *= -1
        first, sources, *_ = carried(question, a=tuple(entries))
        assert first < 1 == sources


def test_the_right_count_for_ones_own_graph_is_right():
    for question in questions("ordering")[:20]:
        edges, states = keys(question)[0][1:], question.given["states"]
        graph = nx.DiGraph(edges)
        graph.add_nodes_from(states)
        count = 0
        for node in graph:
            rows = 1
            for parent in graph.predecessors(node):
                rows *= states[parent]
            count += rows * (states[node] - 1)
        second = marked(question, a=edges, b=Fraction(count))["b"]
        assert (second.status, second.mistakes) == ("correct", [])
        assert marked(question, a=edges, b=Fraction(count + 1000))["b"].status == "wrong"


def test_the_largest_table_follows_from_ones_own_scopes():
    for question in questions("elimination")[:20]:
        states = {v["name"]: len(v["states"]) for v in question.given["variables"]}
        first, second, largest, _ = keys(question)
        extra = max((node for node in states if node not in first), key=states.get)
        size = states[extra]
        for node in first:
            size *= states[node]
        own = marked(question, a=(*first, extra), b=second, c=Fraction(max(size, largest)))
        assert own["c"].status == "correct"


def test_a_set_has_to_separate():
    for question in questions("separating_set")[:15]:
        given = question.given
        graph, x, y = nx.DiGraph(given["edges"]), given["x"], given["y"]
        others = sorted({*graph} - {x, y})
        for nodes in subsets(others, len(others)):
            mark = marked(question, a=nodes)["a"]
            if not nx.is_d_separator(graph, x, y, {*nodes}):
                assert mark.score == 0 and f"the path {x}" in mark.remark
            elif nx.is_minimal_d_separator(graph, x, y, {*nodes}):
                assert mark.score == 1
            else:
                assert mark.score == (HALF if len(nodes) < len(others) else QUARTER)


def test_chords_have_to_triangulate():
    for question in questions("triangulation")[:5]:
        graph, key = nx.Graph(question.given["edges"]), keys(question)[-1]
        absent = sorted(tuple(sorted(pair)) for pair in nx.non_edges(graph))

        def is_chordal(chords, graph=graph):
            return nx.is_chordal(nx.Graph([*graph.edges, *chords]))

        for kept in subsets(key, len(key)):
            for more in subsets([pair for pair in absent if pair not in key], 1):
                chords = tuple(sorted({*kept, *more}))
                mark = marked(question, d=chords)["d"]
                is_minimal = not any(map(is_chordal, combinations(chords, max(len(chords) - 1, 0))))
                share = (1 if is_minimal else HALF) if is_chordal(chords) else 0
                assert mark.score == share * mark.points
                assert share or "still has no chord" in mark.remark
        assert shares(question, d=tuple(absent))[-1] == QUARTER


def test_links_have_to_be_a_junction_tree():
    for question in questions("junction_tree")[:5]:
        cliques, answer = question.given["cliques"], question.parts[0].answer
        for links in subsets(list(combinations(sorted(cliques), 2)), len(cliques)):
            tree = nx.Graph(links)
            tree.add_nodes_from(cliques)
            holders = [[c for c in cliques if n in cliques[c]] for n in question.given["nodes"]]
            is_right = nx.is_tree(tree) and all(nx.is_connected(tree.subgraph(h)) for h in holders)
            verdict = answer.mark(links)
            assert verdict.credit == is_right and (is_right or verdict.remark)
            assert ("has the cycle" in verdict.remark) == bool(nx.cycle_basis(tree))


def test_no_marks_without_thought():
    for question in questions("barren_nodes"):
        named = {question.given["query"], *question.given["observed"]}
        assert shares(question, a=tuple(sorted({*question.given["nodes"]} - named))) == [0]
    for question in questions("ordering"):
        first = question.parts[0]
        flipped = first.answer.read(first.mistakes["arrows-only-flipped"].values[0])
        assert shares(question, a=flipped)[0] == 0


@pytest.mark.parametrize("kind", [*map(together, ["markov_blanket", "cliques", "ica", "hmm"])])
def test_a_named_mistake_earns_half_at_most(kind):
    earned = [
        marked(question, **{letter: part.answer.read(text)})[letter]
        for question in questions(kind)[:20]
        for letter, part in zip("abcdefghij", question.parts, strict=False)
        for mistake in part.mistakes.values()
        for text in mistake.values
    ]
    assert earned and all(mark.score <= mark.points / 2 for mark in earned)


def test_the_audit_tries_all_but_the_named_nodes(room):
    (room.root / "questions").mkdir(exist_ok=True)
    (room.root / "questions/rest.py").write_text(
        "from autograder.authoring import Ask, Draft, NodeSet\n"
        "def draw(rng):\n"
        "    x, y, *rest = rng.shuffled(list('ABCDEFGHIJ'))\n"
        "    answer = NodeSet(tuple(rest[:2]), tuple(sorted([x, *rest[:3]])))\n"
        "    return Draft(Ask('set', answer), given={'x': x, 'y': y}, work=1)\n"
    )
    (room.root / "questions/rest.md").write_text("# Question\nQ\n# Part: set\nP\n# Solution\nS\n")
    room.hw1.file.write_text('[[question]]\nkind = "rest"\n')
    (report,) = api.audit(room.hw1, variants=50)
    assert "Always answering all but the named nodes earns 50%." in report.unfair


@pytest.mark.parametrize(
    ("key", "typed", "share"),
    [
        ([[2, 3, 4], [5, 6, 7], [8, 9, 10]], "[[2, 3, 4], [5, 6, 7], [8, 9, 11]]", Fraction(8, 9)),
        ([[2, 0, 0], [0, 6, 0], [0, 0, 10]], "[[1, 0, 0], [0, 1, 0], [0, 0, 1]]", 0),
        ([[2, 0, 0], [0, 6, 0], [0, 0, 10]], "[[2, 0, 0], [0, 6, 0], [0, 0, 1]]", Fraction(2, 3)),
        ([Fraction(1, 3), Fraction(2, 3)], "[0.33, 0.67]", HALF),
    ],
)
def test_entries_count_beyond_a_guess(key, typed, share):
    answer = Matrix.of(key)
    assert answer.mark(answer.read(typed)).credit == share


@pytest.mark.parametrize(
    ("typed", "share"), [("1101", 1), ("1100", HALF), ("1110", 0), ("1111", 0)]
)
def test_states_count_beyond_a_guess(typed, share):
    answer = Assignment(dict(zip("ABCD", "1101", strict=True)))
    assert answer.mark(answer.read(typed)).credit == share


@pytest.mark.parametrize(
    ("key", "typed", "share"),
    [
        *[("0.148286", text, HALF) for text in ("0.148", "0.15", "0.14")],
        *[("0.148286", text, 0) for text in ("0.1", "0", "0.149", "0.16")],
        ("78.539816", "78.5", HALF),
        ("0.0012", "0.00", 0),
        ("0.96", "1", 0),
    ],
)
def test_a_value_that_is_rounded_too_far_earns_half(key, typed, share):
    assert Number(Fraction(key), 4).mark(Fraction(typed)).credit == share


def test_a_mistake_is_named_only_if_the_other_answers_allow_it():
    for question in questions("ordering")[:20]:
        edges, second = keys(question)[0], question.parts[1]
        name = "arrows-only-flipped"
        count = second.answer.read(second.mistakes[name].values[0])
        assert marked(question, a=edges, b=count)["b"].mistakes == []
        assert marked(question, a=None, b=count)["b"].mistakes == [name]
