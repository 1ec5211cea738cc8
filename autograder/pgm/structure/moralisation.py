"""From a DAG to an undirected graph, and the wrong ways to go there."""

from autograder.pgm.graphs import DAG, Edge
from autograder.pgm.paths import Path, Statement
from autograder.pgm.structure.ancestry import without
from autograder.pgm.structure.cliques import missing_edges


def unmarried_parents(graph: DAG) -> dict[str, list[Edge]]:
    """Each child that has parents with no edge between them, with those pairs."""
    return {n: pairs for n in graph.nodes if (pairs := missing_edges(graph, graph.parents[n]))}


def marriages(graph: DAG) -> tuple[Edge, ...]:
    """The edges that moralising adds."""
    return tuple(sorted({pair for pairs in unmarried_parents(graph).values() for pair in pairs}))


def pruned(graph: DAG, statement: Statement) -> DAG:
    """The graph over the smallest ancestral set that holds the statement's nodes."""
    kept = graph.ancestral_set([*statement.x, *statement.y, *statement.observed])
    return without(graph, set(graph.nodes).difference(kept))


def moralised_before_pruning(statement: Statement) -> list[Path]:
    """With all parents married, there is a way past every collider."""
    return [path for path in statement.paths if path.noncolliders.isdisjoint(statement.observed)]


def no_marriages(statement: Statement) -> list[Path]:
    """The graph is pruned and its arrows are dropped, but no edge is added."""
    graph = statement.paths[0].graph
    assert isinstance(graph, DAG)
    kept = set(graph.ancestral_set([*statement.x, *statement.y, *statement.observed]))
    kept.difference_update(statement.observed)
    return [path for path in statement.paths if kept.issuperset(path.nodes)]
