"""What a question about structure takes from a model: a graph to work on, and numbers of states."""

from collections.abc import Sequence

from autograder.pgm.drawing.excerpts import sparse_excerpt
from autograder.pgm.graphs import DAG, UndirectedGraph
from autograder.pgm.models import Model
from autograder.rng import Rng

FEW_LOOPS = 4
"""So that at most 16 paths join two nodes."""


def dag_of(model: Model) -> DAG:
    """In alphabetical order: a file's own order is often topological, and would give that away."""
    return DAG(sorted(model.dag.nodes), sorted(model.dag.edges))


def undirected_of(model: Model) -> UndirectedGraph:
    """In alphabetical order. A directed model gives its moral graph."""
    graph = model.graph.moral_graph() if isinstance(model.graph, DAG) else model.graph
    return UndirectedGraph(sorted(graph.nodes), sorted(map(sorted, graph.edges)))


def sparse_dag_of(rng: Rng, model: Model) -> DAG:
    """All of it, or an ancestral part, with paths few enough to check by hand."""
    return dag_of(sparse_excerpt(rng, model, FEW_LOOPS))


def state_counts(rng: Rng, model: Model | None, nodes: Sequence[str], most: int) -> dict[str, int]:
    """The model's own numbers of states, or else random ones."""
    own = model.states if model else {}
    return {node: len(own[node]) if node in own else rng.integer(2, most) for node in nodes}
