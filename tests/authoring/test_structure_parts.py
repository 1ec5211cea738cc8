from collections import Counter

import pytest

from autograder.authoring import Claim, Rng, independence_parts
from autograder.authoring.draft import RedrawError
from autograder.pgm import DAG

GRAPH = DAG("ABCDE", ["AC", "BC", "CD", "DE"])
TRUE = [
    Claim(["A"], ["B"]),
    Claim(["B"], ["A"]),
    Claim(["A"], ["E"], ["C"]),
    Claim(["B"], ["E"], ["D"]),
]
FALSE = [
    Claim(["A"], ["E"]),
    Claim(["B"], ["D"]),
    Claim(["A"], ["B"], ["E"], ["descendant-forgotten"]),
]


def drawn(claims, count):
    return [independence_parts(Rng(str(n)), GRAPH, claims, count).asks for n in range(240)]


def test_parts_have_every_pattern_are_distinct_and_catch_the_mistake():
    patterns = Counter()
    for asks in drawn(TRUE + FALSE, 3):
        statements = [ask.context["statement"] for ask in asks]
        assert len({(frozenset(s.x + s.y), s.observed) for s in statements}) == 3
        truths = tuple(ask.answer.key for ask in asks)
        assert all(truths) or {"descendant-forgotten": [True]} in [ask.mistakes for ask in asks]
        patterns[truths] += 1
    assert len(patterns) == 8
    assert all(15 < count < 45 for count in patterns.values())


def test_the_number_of_observed_nodes_does_not_tell_the_truth():
    true_only = [Claim(["A"], ["E"], ["C", "D"]), Claim(["B"], ["E"], ["C", "D"])]
    false = [Claim(["A"], ["E"]), Claim(["A"], ["B"], ["C"])]
    firsts = [
        asks[0].context["statement"] for asks in drawn([*TRUE[1:3], *true_only, *false], count=1)
    ]
    seen = Counter((len(statement.observed), statement.holds) for statement in firsts)
    assert seen.keys() == {(0, True), (0, False), (1, True), (1, False)}
    assert min(seen.values()) > 40


def test_a_graph_with_one_true_claim_makes_up_the_number_with_false_ones():
    patterns = {tuple(ask.answer.key for ask in asks) for asks in drawn(TRUE[:2] + FALSE, 2)}
    assert patterns == {(True, False), (False, True), (False, False)}


def test_claims_of_one_sort_are_turned_down():
    with pytest.raises(RedrawError, match="enough"):
        independence_parts(Rng("one"), GRAPH, FALSE)


def test_a_dense_graph_is_explained_without_its_paths():
    graph = DAG("ABCDEFG", [parent + child for parent in "ABC" for child in "DEFG"])
    parts = independence_parts(
        Rng("dense"), graph, [Claim(["A"], ["B"]), Claim(["A"], ["B"], ["D"])]
    )
    false, true = sorted(parts.verdicts, key=lambda verdict: verdict.statement.holds)
    assert [path.nodes for path in false.statement.paths] == [("A", "D", "B")]
    assert (true.statement.paths, true.barren, true.reached) == ([], tuple("CDEFG"), ("A",))
