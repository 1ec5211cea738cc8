"""Find the nodes that go when unobserved, unqueried leaves are removed again and again.

It takes several rounds, and some unobserved node stays only because of the evidence below it.
"""

from itertools import chain
from typing import Annotated

from autograder.authoring import (
    Ask,
    Draft,
    NodeSet,
    Rng,
    between,
    check_options,
    models,
    prefer,
    require,
)
from autograder.pgm import DAG, random_dag
from autograder.pgm.drawing.model_graphs import dag_of
from autograder.pgm.drawing.random_models import NAMES
from autograder.pgm.structure.ancestry import barren_layers, without


def draw(
    rng: Rng,
    *,
    kept: Annotated[int, between(4, 7, "Nodes that stay")] = 5,
    barren: Annotated[int, between(3, 6, "Nodes that go")] = 4,
    rounds: Annotated[int, between(2, 3, "Rounds of removal")] = 3,
    observed: Annotated[int, between(1, 3, "Observed nodes")] = 2,
    model: models.Directed = None,
) -> Draft:
    check_options(kept >= observed + 2, f"kept must be at least observed + 2 = {observed + 2}.")
    if model:
        graph = dag_of(model)
        require(len(graph.nodes) > 2, "the graph has three nodes")
        query, *evidence = rng.sample(graph.nodes, 1 + min(observed, len(graph.nodes) // 3))
    else:
        graph, (query, *evidence) = planted(rng, kept, barren, rounds, observed)
    evidence.sort()

    layers = barren_layers(graph, [query, *evidence])
    require(layers, "some node is barren")
    prefer(len(layers) == rounds, "it takes the right number of rounds")
    removed = tuple(sorted(chain(*layers)))
    unprotected = tuple(sorted(chain(*barren_layers(graph, [query]))))
    supporting = [node for node in unprotected if node not in (*removed, *evidence)]
    prefer(supporting, "some unobserved node stays only because of the evidence")
    mistakes = {
        "first-layer-only": layers[0],
        "evidence-dropped": unprotected,
        "evidence-ancestors-removed": (*removed, *supporting),
    }
    candidates = tuple(node for node in graph.nodes if node not in (query, *evidence))
    answer = NodeSet(removed, graph.nodes, candidates=candidates)
    return Draft(
        Ask("removed", answer, mistakes, minutes=1 + len(graph.nodes) / 6),
        given={"nodes": graph.nodes, "edges": graph.edges, "query": query, "observed": evidence},
        work=len(graph.nodes) + len(graph.edges),
        graph=graph,
        pruned=without(graph, removed),
        query=query,
        evidence=evidence,
        layers=layers,
        removed=removed,
        supporting=supporting,
        dropped=[node for node in evidence if node in unprotected],
    )


def planted(rng: Rng, kept: int, barren: int, rounds: int, observed: int) -> tuple[DAG, list[str]]:
    """A graph, with its query and then its observed nodes."""
    core = random_dag(rng, kept, edges=kept, max_parents=2)
    anchors = rng.shuffled([node for node in core.nodes if not core.children[node]])
    require(len(anchors) <= observed + 1, "each leaf that stays is observed or the query")
    anchors += rng.shuffled([node for node in core.nodes if node not in anchors])
    # Barren nodes hang below the core, and the first few of them in a chain.
    edges, names = list(core.edges), NAMES[: kept + barren]
    for number in range(kept, kept + barren):
        first = names[number - 1] if kept < number < kept + rounds else rng.choice(names[:number])
        parents = {first, rng.choice(core.nodes)} if rng.coin() else {first}
        edges += [(parent, names[number]) for parent in parents]
    name = dict(zip(names, rng.shuffled(names), strict=True))
    graph = DAG(names, sorted((name[parent], name[child]) for parent, child in edges))
    return graph, rng.shuffled([name[node] for node in anchors[: observed + 1]])
