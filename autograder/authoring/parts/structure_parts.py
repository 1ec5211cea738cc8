"""Yes/no parts on the independences of a named model, such as an HMM, whose graph may be large."""

from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from autograder.answers import YesNo
from autograder.authoring.draft import Ask, require
from autograder.authoring.parts.statements import mixed_truths
from autograder.pgm import DAG, Graph, Statement, open_path, paths_between, separated
from autograder.pgm.graphs import Nodes
from autograder.rng import Rng

_MOST_PATHS_LISTED = 3
_MOST_LOOPS_SEARCHED = 4
_MOST_NODES_SEARCHED = 40
_MINUTES = 1.5

# Most kinds offer every student the same claims about the same graph.
_separated = lru_cache(maxsize=2048)(separated)


class Claim(NamedTuple):
    """That `x` is independent of `y` given `observed`. Each is a sequence of nodes."""

    x: Sequence[str]
    y: Sequence[str]
    observed: Sequence[str] = ()
    mistakes: Sequence[str] = ()
    """The wrong methods that get this claim wrong."""


class Verdict(NamedTuple):
    """A claim, and what its solution shows."""

    statement: Statement
    """Its paths are a shortest open one if it is false; if it is true, all of a few, or none."""
    barren: Nodes = ()
    """Of a true claim on a DAG: the nodes outside its ancestral set."""
    reached: Nodes = ()
    """Of a true claim: the side of `x`, in the graph or the moral graph of the ancestral set."""


class IndependenceParts(NamedTuple):
    asks: list[Ask]
    given: dict[str, object]
    """`nodes`, `edges` and `statements`."""
    verdicts: list[Verdict]
    work: int


def independence_parts(
    rng: Rng, graph: Graph, claims: Sequence[Claim], count: int = 2
) -> IndependenceParts:
    """`count` of the claims, true and false in a pattern that `mixed_truths` draws.

    The graph, directed or not, decides which are true. Offer `count` or more of each sort, or else
    the other sort has to make up the number, and one answer can tell another. Claims that catch a
    mistake which no other part has caught come first, then those about other nodes. In the kind:

        structure = independence_parts(rng, graph, [Claim(["X1"], ["X3"], ["Z2"]), ...])
        return Draft(*structure.asks, Ask(...), given={**structure.given, ...},
                     work=structure.work + ..., graph=graph, verdicts=structure.verdicts)

    In its wording, `# Part: statement` includes `_statement.md`, and `# Solution` includes
    `_verdicts.md`. A `# Mistake` section sees `statement`, and may include `_verdict.md` for the
    reason.
    """
    chosen = _choose(rng, graph, claims, count)
    verdicts = [verdict_on(graph, claim) for claim in chosen]
    statements = [verdict.statement for verdict in verdicts]
    asks = [
        Ask(
            "statement",
            YesNo(s.holds),
            dict.fromkeys(c.mistakes, not s.holds),
            minutes=_MINUTES,
            statement=s,
            verdict=v,
        )
        for c, s, v in zip(chosen, statements, verdicts, strict=True)
    ]
    asked = [statement.as_data() for statement in statements]
    given: dict[str, object] = {"nodes": graph.nodes, "edges": graph.edges, "statements": asked}
    return IndependenceParts(asks, given, verdicts, work=3 * count)


def _choose(rng: Rng, graph: Graph, claims: Sequence[Claim], count: int) -> list[Claim]:
    pool, truths = _Pool(graph, rng.shuffled(claims)), mixed_truths(rng.steady(), count)
    # How many nodes a statement observes is drawn apart from its truth, so as not to tell it.
    sizes = pool.sizes_of_both_sorts() or [0]
    chosen: dict[int, Claim] = {}
    # In a random order, so that the claim that catches a mistake is not always the first.
    for position in rng.shuffled(range(count)):
        taken, holds, size = list(chosen.values()), truths[position], rng.choice(sizes)
        claim = pool.best(holds, size, taken) or pool.best(not holds, size, taken)
        require(claim and pool.has_both_sorts, "there are enough true claims and enough false ones")
        assert claim
        chosen[position] = claim
    return [chosen[position] for position in range(count)]


class _Pool:
    def __init__(self, graph: Graph, claims: Sequence[Claim]) -> None:
        self._graph, self._claims = graph, claims
        self.has_both_sorts = self._are_mixed(claims)

    def sizes_of_both_sorts(self) -> list[int]:
        """The numbers of observed nodes that some true claim and some false claim have."""
        by_size = defaultdict[int, list[Claim]](list)
        for claim in self._claims:
            by_size[len(claim.observed)].append(claim)
        return [size for size in sorted(by_size) if self._are_mixed(by_size[size])]

    def best(self, holds: bool, size: int, taken: Sequence[Claim]) -> Claim | None:
        caught = {mistake for claim in taken for mistake in claim.mistakes}
        subjects = [(claim.x, claim.y) for claim in taken]
        meanings = [_meaning(claim) for claim in taken]

        def rank(c: Claim) -> tuple[bool, bool, bool]:
            return caught.issuperset(c.mistakes), (c.x, c.y) in subjects, len(c.observed) != size

        fitting = (c for c in sorted(self._claims, key=rank) if self._holds(c) == holds)
        return next((claim for claim in fitting if _meaning(claim) not in meanings), None)

    def _are_mixed(self, claims: Sequence[Claim]) -> bool:
        return any(map(self._holds, claims)) and not all(map(self._holds, claims))

    def _holds(self, claim: Claim) -> bool:
        return _separated(self._graph, tuple(claim.x), tuple(claim.y), tuple(claim.observed))


def _meaning(claim: Claim) -> object:
    return {frozenset(claim.x), frozenset(claim.y)}, {*claim.observed}


def has_few_paths(graph: Graph, start: Sequence[str]) -> bool:
    """Whether all paths from these nodes can be listed quickly."""
    nodes = graph.component(start)
    edges = sum(len(graph.neighbours[node]) for node in nodes) // 2
    return edges - len(nodes) < _MOST_LOOPS_SEARCHED and len(nodes) <= _MOST_NODES_SEARCHED


def verdict_on(graph: Graph, claim: Claim) -> Verdict:
    x, y, observed = tuple(claim.x), tuple(claim.y), tuple(claim.observed)
    if route := open_path(graph, x, y, observed):
        return Verdict(Statement(x, y, observed, [route]))
    if not isinstance(graph, DAG):
        return Verdict(Statement(x, y, observed, []), reached=graph.component(x, observed))
    paths = paths_between(graph, x, y) if has_few_paths(graph, x) else []
    kept = graph.ancestral_set([*x, *y, *observed])
    moral = DAG(kept, [edge for edge in graph.edges if edge[1] in kept]).moral_graph()
    return Verdict(
        Statement(x, y, observed, paths if len(paths) <= _MOST_PATHS_LISTED else []),
        barren=tuple([node for node in graph.nodes if node not in kept]),
        reached=moral.component(x, observed),
    )
