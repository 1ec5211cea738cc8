"""Yes/no parts on the independences of a named model, such as an HMM, whose graph may be large."""

from collections.abc import Sequence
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
    """`count` of the claims, never all true or all false, and balanced at each position.

    The graph, directed or not, decides which are true: offer `count - 1` or more of each sort.
    Claims that catch a mistake which no other part has caught come first. In the kind:

        structure = independence_parts(rng, graph, [Claim(["X1"], ["X3"], ["Z2"]), ...])
        return Draft(*structure.asks, Ask(...), given={**structure.given, ...},
                     work=structure.work + ..., graph=graph, verdicts=structure.verdicts)

    In its wording, `# Part: statement` includes `_statement.md`, and `# Solution` includes
    `_verdicts.md` (after `{% set first_verdict = 2 %}` if two other parts come before these).
    A `# Mistake` section sees `statement`, and may include `_verdict.md` for the reason.
    """
    unused, caught, chosen = rng.shuffled(claims), set[str](), []
    for holds in mixed_truths(rng.steady(), count):
        ranked = sorted(unused, key=lambda claim: caught.issuperset(claim.mistakes))
        fitting = (c for c in ranked if separated(graph, c.x, c.y, c.observed) == holds)
        claim = next(fitting, None)
        require(claim, "there are enough true claims and enough false ones")
        assert claim
        unused = [other for other in unused if _meaning(other) != _meaning(claim)]
        caught.update(claim.mistakes)
        chosen.append(claim)
    verdicts = [verdict_on(graph, claim) for claim in chosen]
    statements = [verdict.statement for verdict in verdicts]
    asks = [
        Ask(
            "statement",
            YesNo(s.holds),
            dict.fromkeys(c.mistakes, not s.holds),
            statement=s,
            verdict=v,
        )
        for c, s, v in zip(chosen, statements, verdicts, strict=True)
    ]
    asked = [statement.as_data() for statement in statements]
    given: dict[str, object] = {"nodes": graph.nodes, "edges": graph.edges, "statements": asked}
    return IndependenceParts(asks, given, verdicts, work=3 * count)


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
