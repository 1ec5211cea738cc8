"""List a node's descendants, another's ancestors, and the smallest ancestral set of two more.

Each search finds the same number of nodes, and none ends after one step.
"""

from collections.abc import Sequence
from itertools import chain, combinations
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
from autograder.pgm import random_dag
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
    pick = pick_nearly if model else pick_exactly
    starts = [(n,) for n in graph.nodes if model or (graph.parents[n] and graph.children[n])]
    (x,) = pick(rng, graph.children, starts, found)
    (y,) = pick(rng, graph.parents, [start for start in starts if start != (x,)], found)
    above = {node: {*graph.ancestral_set([node])} for node in graph.nodes if graph.parents[node]}
    pairs = combinations([node for node in above if model or node not in (x, y)], 2)
    unrelated = [(a, b) for a, b in pairs if a not in above[b] and b not in above[a]]
    if model and not unrelated:
        unrelated = [(a, b) for a, b in combinations(graph.nodes, 2)]
    pair = pick(rng, graph.parents, unrelated, found)

    parts = []
    searches: list[tuple[str | Nodes, list[Nodes], Nodes]] = []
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
        parts.append(Ask(wording, answer, wrong, start=node, layers=layers))
        searches.append((node, layers, key))
    layers, key = generations(graph.parents, pair), graph.ancestral_set(pair)
    wrong = {"parents-only": (*pair, *layers[0]), "given-nodes-omitted": tuple(chain(*layers))}
    searches.append((pair, layers, key))
    asked = {"descendants_of": x, "ancestors_of": y, "ancestral_set_of": pair}
    answer = NodeSet(key, graph.nodes, candidates=tuple(n for n in graph.nodes if n not in pair))
    return Draft(
        *parts,
        Ask("ancestral set", answer, wrong, start=pair, layers=layers),
        given={"nodes": graph.nodes, "edges": graph.edges, **asked, "descendants": descendants},
        work=sum(len(layer) for _, steps, _ in searches for layer in steps) + 4,
        graph=graph,
        searches=searches,
    )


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


def pick_exactly(
    rng: Rng, following: dict[str, list[str]], starts: Sequence[Nodes], found: int
) -> Nodes:
    sizes = {start: [len(layer) for layer in generations(following, start)] for start in starts}
    fitting = [start for start in starts if sum(sizes[start]) == found and len(sizes[start]) > 1]
    require(fitting, "each search finds the right number of nodes, in two steps or more")
    return rng.choice(fitting)
