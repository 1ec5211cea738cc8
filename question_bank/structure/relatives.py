"""List a node's descendants, another's ancestors, and the smallest ancestral set of two more.

Each search finds the same number of nodes, and none ends after one step. The ancestral set
lacks some of the ancestors that are asked for, so that neither answer is a guide to the other.
"""

from collections.abc import Sequence
from itertools import chain, combinations, product
from typing import Annotated

from autograder.authoring import (
    Ask,
    Draft,
    NodeSet,
    Rng,
    between,
    check_options,
    conventions,
    models,
    prefer,
    require,
)
from autograder.pgm import DAG, random_dag
from autograder.pgm.drawing.model_graphs import dag_of
from autograder.pgm.graphs import Nodes
from autograder.pgm.structure.ancestry import ancestors, generations


def draw(
    rng: Rng,
    *,
    nodes: Annotated[int, between(9, 12, "Nodes in the graph")] = 9,
    found: Annotated[int, between(3, 5, "Nodes that each search finds")] = 4,
    descendants: conventions.Descendants = "exclude",
    model: models.Directed = None,
) -> Draft:
    check_options(nodes >= 2 * found + 1, f"found = {found} needs at least {2 * found + 1} nodes.")
    graph = dag_of(model) if model else random_dag(rng, nodes, edges=nodes + 2)
    x, y, pair = (starts_on_model if model else starts_that_fit)(rng, graph, found)

    parts: list[Ask] = []
    searches: dict[str, tuple[str | Nodes, list[Nodes], Nodes]] = {}
    for wording, node, following, first_only, opposite in (
        ("descendants", x, graph.children, "children-only", ancestors(graph, x)),
        ("ancestors", y, graph.parents, "parents-only", graph.descendants(y)),
    ):
        layers = generations(following, [node])
        own, other = ([node], []) if descendants == "include" else ([], [node])
        key = tuple(sorted(chain(own, *layers)))
        wrong = {
            first_only: (*own, *layers[0]),
            "arrows-reversed": (*own, *opposite),
            "node-itself-miscounted": tuple(chain(other, *layers)),
        }
        answer = NodeSet(key, graph.nodes, candidates=tuple(n for n in graph.nodes if n != node))
        minutes = len(graph.nodes) / 10 + (0 if parts else 0.5)
        parts.append(Ask(wording, answer, wrong, minutes=minutes, start=node, layers=layers))
        searches[wording] = node, layers, key
    layers, key = generations(graph.parents, pair), graph.ancestral_set(pair)
    wrong = {"parents-only": (*pair, *layers[0]), "given-nodes-omitted": tuple(chain(*layers))}
    searches["ancestral set"] = pair, layers, key
    asked = {"descendants_of": x, "ancestors_of": y, "ancestral_set_of": pair}
    answer = NodeSet(key, graph.nodes, candidates=tuple(n for n in graph.nodes if n not in pair))
    return Draft(
        *parts,
        Ask(
            "ancestral set", answer, wrong, minutes=len(graph.nodes) / 6, start=pair, layers=layers
        ),
        given={"nodes": graph.nodes, "edges": graph.edges, **asked, "descendants": descendants},
        work=sum(len(layer) for _, steps, _ in searches.values() for layer in steps) + 4,
        graph=graph,
        searches=searches,
    )


def starts_that_fit(rng: Rng, graph: DAG, found: int) -> tuple[str, str, Nodes]:
    """Whose descendants, whose ancestors and whose ancestral set are asked for."""
    # A search that finds more than the children, or the parents, takes a second step.
    inner = [node for node in graph.nodes if graph.parents[node] and graph.children[node]]
    xs = [x for x in inner if len(graph.children[x]) < len(graph.descendants(x)) == found]
    require(xs, "a node has the right number of descendants, and not all are children")
    above = ancestral_sets(graph)
    ys = [y for y in above if len(graph.parents[y]) < len(above[y]) - 1 == found]
    require(ys, "a node has the right number of ancestors, and not all are parents")
    fitting = [
        (x, y, (a, b))
        for a, b in unrelated_pairs(above)
        if len({*graph.parents[a], *graph.parents[b]}) < len(above[a] | above[b]) - 2 == found
        for x, y in product(xs, ys)
        if len({x, y, a, b}) == 4 and above[y] - above[a] - above[b] - {y}
    ]
    require(fitting, "an ancestral set of the right size lacks one of the ancestors asked for")
    return rng.choice(fitting)


def starts_on_model(rng: Rng, graph: DAG, found: int) -> tuple[str, str, Nodes]:
    (x,) = pick_nearly(rng, graph.children, [(node,) for node in graph.nodes], found)
    (y,) = pick_nearly(rng, graph.parents, [(node,) for node in graph.nodes if node != x], found)
    pairs = unrelated_pairs(ancestral_sets(graph)) or list(combinations(graph.nodes, 2))
    return x, y, pick_nearly(rng, graph.parents, pairs, found)


def ancestral_sets(graph: DAG) -> dict[str, set[str]]:
    """The smallest of each node that has a parent."""
    return {node: {*graph.ancestral_set([node])} for node in graph.nodes if graph.parents[node]}


def unrelated_pairs(above: dict[str, set[str]]) -> list[tuple[str, str]]:
    return [(a, b) for a, b in combinations(above, 2) if a not in above[b] and b not in above[a]]


def pick_nearly(
    rng: Rng, following: dict[str, list[str]], starts: Sequence[Nodes], found: int
) -> Nodes:
    """A model has few searches of any one size, and each student should get their own."""
    layers = {start: generations(following, start) for start in starts}
    possible = [start for start in starts if layers[start]]
    require(possible, "the graph has three nodes and an edge")
    start = rng.choice([start for start in possible if len(layers[start]) > 1] or possible)
    prefer(abs(sum(map(len, layers[start])) - found) <= 2, "each search finds about as many nodes")
    return start
