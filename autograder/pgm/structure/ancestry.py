"""Ancestors, generations and barren nodes."""

from collections.abc import Collection, Mapping, Sequence

from autograder.pgm.graphs import DAG, Nodes


def ancestors(graph: DAG, node: str) -> Nodes:
    """Parents, their parents and so on; not the node itself."""
    return tuple(other for other in graph.ancestral_set([node]) if other != node)


def generations(following: Mapping[str, Sequence[str]], start: Collection[str]) -> list[Nodes]:
    """The nodes first reached after one step from `start`, after two, and so on.

    `following` is a graph's `children` or its `parents`.
    """
    found, seen = [tuple(start)], set(start)
    while new := {other for node in found[-1] for other in following[node]} - seen:
        found.append(tuple(sorted(new)))
        seen |= new
    return found[1:]


def barren_layers(graph: DAG, kept: Collection[str]) -> list[Nodes]:
    """The leaves that go in each round, when all leaves but the `kept` ones are removed."""
    graph.check_nodes(kept)
    layers: list[Nodes] = []
    gone: set[str] = set()
    while leaves := tuple(
        node
        for node in graph.nodes
        if node not in gone and node not in kept and gone.issuperset(graph.children[node])
    ):
        layers.append(leaves)
        gone.update(leaves)
    return layers


def without(graph: DAG, removed: Collection[str]) -> DAG:
    """The graph less these nodes and their edges."""
    nodes = [node for node in graph.nodes if node not in removed]
    return DAG(nodes, [(tail, head) for tail, head in graph.edges if {tail, head} <= {*nodes}])
