from collections import Counter

import pytest

from autograder.authoring import Claim, Rng, independence_parts
from autograder.authoring.draft import RedrawError
from autograder.pgm import DAG

GRAPH = DAG("ABCDE", ["AC", "BC", "CD", "DE"])
TRUE = [Claim(["A"], ["B"]), Claim(["B"], ["A"]), Claim(["A"], ["E"], ["C"])]
FALSE = [
    Claim(["A"], ["E"]),
    Claim(["B"], ["D"]),
    Claim(["A"], ["B"], ["E"], ["descendant-forgotten"]),
]


def test_parts_are_mixed_balanced_distinct_and_catch_the_mistake():
    truths = Counter()
    for n in range(200):
        asks = independence_parts(Rng(str(n)), GRAPH, TRUE + FALSE, 3).asks
        statements = [ask.context["statement"] for ask in asks]
        assert len({(frozenset(s.x + s.y), s.observed) for s in statements}) == 3
        assert {ask.answer.key for ask in asks} == {True, False}
        assert {"descendant-forgotten": [True]} in [ask.mistakes for ask in asks]
        truths.update(position for position, ask in enumerate(asks) if ask.answer.key)
    assert all(80 < truths[position] < 120 for position in range(3))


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
