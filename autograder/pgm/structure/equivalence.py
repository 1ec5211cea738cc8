"""I(G), the independences that a graph guarantees, and the DAGs that share it.

Two DAGs are Markov equivalent, or have the same I(G), exactly when they have the same skeleton and
the same v-structures. An edge is compelled if it points the same way in all of them.
"""

from collections.abc import Collection, Iterable, Iterator
from itertools import combinations
from typing import Literal, NamedTuple

from autograder.errors import InputError
from autograder.pgm.graphs import DAG, Edge, Graph, Nodes
from autograder.pgm.separation import separated
from autograder.pgm.structure.cliques import missing_edges

Triple = tuple[str, str, str]
"""A parent, a child and another parent."""


class Independence(NamedTuple):
    x: Nodes
    y: Nodes
    observed: Nodes


class Reason(NamedTuple):
    """Why an edge cannot point the other way: Meek's rules 1 to 3, and the nodes they go by."""

    rule: Literal["given", "new v-structure", "cycle", "either"]
    by: Nodes = ()


def skeleton(graph: Graph) -> list[Edge]:
    """The edges without their arrows."""
    return sorted((min(edge), max(edge)) for edge in graph.edges)


def independences(graph: Graph) -> list[Independence]:
    """The members of I(G) with one node on each side. They determine all the others."""
    claims = (c for x, y in missing_edges(graph, graph.nodes) for c in claims_about(graph, x, y))
    return [claim for claim in claims if separated(graph, *claim)]


def claims_about(graph: Graph, x: str, y: str) -> Iterator[Independence]:
    """That the two nodes are independent, given each set of the other nodes."""
    others = sorted(set(graph.nodes) - {x, y})
    for size in range(len(others) + 1):
        for observed in combinations(others, size):
            yield Independence((x,), (y,), observed)


def colliders(graph: DAG) -> list[Triple]:
    """Every a -> c <- b, whether or not an edge between a and b shields it."""
    return [
        (one, child, other)
        for child in sorted(graph.nodes)
        for one, other in combinations(sorted(graph.parents[child]), 2)
    ]


def v_structures(graph: DAG) -> list[Triple]:
    return [(a, c, b) for a, c, b in colliders(graph) if b not in graph.neighbours[a]]


def arrows_of(triples: Iterable[Triple]) -> tuple[Edge, ...]:
    return tuple(sorted({(parent, c) for a, c, b in triples for parent in (a, b)}))


def equivalent(one: DAG, other: DAG) -> bool:
    same_skeleton = set(one.nodes) == set(other.nodes) and skeleton(one) == skeleton(other)
    return same_skeleton and v_structures(one) == v_structures(other)


def with_reversed(graph: DAG, edges: Collection[Edge]) -> DAG | None:
    """The graph with these edges turned round, or None if that closes a cycle."""
    turned = sorted((b, a) if (a, b) in edges else (a, b) for a, b in graph.edges)
    try:
        return DAG(graph.nodes, turned)
    except InputError:
        return None


def equivalence_class(graph: DAG) -> list[DAG]:
    """The graph, then all that are equivalent to it.

    Each is reached by reversing covered edges: those whose ends have the same other parents.
    """
    members, seen = [graph], {frozenset(graph.edges)}
    for member in members:
        for tail, head in sorted(member.edges):
            if set(member.parents[head]) == {tail, *member.parents[tail]}:
                edges = frozenset(member.edges) ^ {(tail, head), (head, tail)}
                if edges not in seen:
                    seen.add(edges)
                    members.append(DAG(graph.nodes, sorted(edges)))
    return members


def compelled_edges(graph: DAG, start: Iterable[Triple] | None = None) -> dict[Edge, Reason]:
    """The edges of the v-structures, or of `start`, then those that follow, in that order."""
    triples = v_structures(graph) if start is None else start
    known = dict.fromkeys(arrows_of(triples), Reason("given"))
    while True:
        for edge in sorted(set(graph.edges) - known.keys()):
            if reason := _meek(graph, known, *edge):
                known[edge] = reason
                break
        else:
            return known


def _meek(graph: DAG, known: Collection[Edge], tail: str, head: str) -> Reason | None:
    for node in sorted(graph.parents[tail]):
        if (node, tail) in known and node not in graph.neighbours[head]:
            return Reason("new v-structure", (node,))
    into_head = [node for node in sorted(graph.neighbours[tail]) if (node, head) in known]
    for node in into_head:
        if (tail, node) in known:
            return Reason("cycle", (node,))
    for one, other in combinations(into_head, 2):
        if other not in graph.neighbours[one] and not {(one, tail), (other, tail)} <= {*known}:
            return Reason("either", (one, other))
    return None
