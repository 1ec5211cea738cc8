"""Find all the nodes that are d-separated from one node, given some others.

The graph has one loop, so there are at most two paths to each node. At least two nodes are
separated, and each of the four wrong methods gives a set of its own.
"""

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
from autograder.pgm import DAG, Statement, fallacies, random_dag, separated
from autograder.pgm.drawing.model_graphs import sparse_dag_of
from autograder.pgm.drawing.planting import meeting, passing
from autograder.pgm.drawing.random_models import NAMES

MOST_PATHS = 20
"""That the solution has to list."""


def draw(
    rng: Rng,
    *,
    nodes: Annotated[int, between(10, 12, "Nodes in the graph")] = 10,
    observed: Annotated[int, between(2, 3, "Nodes that are observed")] = 2,
    connections: conventions.Connections = "serial",
    open_paths: conventions.OpenPaths = "open",
    model: models.Directed = None,
) -> Draft:
    check_options(nodes >= 8 + observed, f"{observed} observed need at least {8 + observed} nodes.")
    if model:
        graph = sparse_dag_of(rng, model)
        x, seen = picked(rng, graph, observed)
    else:
        graph, x, seen = planted_loop(rng, nodes, observed)
    asked = [node for node in graph.nodes if node != x and node not in seen]
    statements = [Statement.about(graph, [x], [node], seen) for node in asked]

    key = tuple(s.y[0] for s in statements if s.holds)
    prefer(0 < len(key) < len(asked), "some nodes are separated, and some are not")
    prefer(len(key) >= 2, "two nodes are separated")
    require(sum(len(s.paths) for s in statements if s.holds) <= MOST_PATHS, "the paths are few")
    work = sum(len(statement.paths) for statement in statements)
    prefer(work >= 2 * len(asked) - 2, "the work is about the same for all")
    wrong = {
        name: tuple(s.y[0] for s in statements if not f(s))
        for name, f in fallacies.D_SEPARATION.items()
    }
    prefer(len({key, *wrong.values()}) == 5, "each method gives its own set")
    misjudged = {
        name: next((s for s in statements if fallacies.fails(f, s)), None)
        for name, f in fallacies.D_SEPARATION.items()
    }
    answer = NodeSet(key, graph.nodes, candidates=tuple(sorted(s.y[0] for s in statements)))
    return Draft(
        Ask("nodes", answer, wrong, minutes=1 + work / 3, misjudged=misjudged),
        given={"nodes": graph.nodes, "edges": graph.edges, "x": x, "observed": seen},
        work=work,
        graph=graph,
        x=x,
        observed=seen,
        statements=statements,
        key=key,
    )


def picked(rng: Rng, graph: DAG, observed: int) -> tuple[str, list[str]]:
    """A node and what is observed; if a few tries find it, so that something is separated."""
    require(len(graph.nodes) > 2, "the graph has three nodes")
    for _ in range(20):
        x, *seen = chosen = rng.sample(graph.nodes, 1 + min(observed, len(graph.nodes) // 3))
        if {separated(graph, [x], [y], seen) for y in graph.nodes if y not in chosen} == {
            True,
            False,
        }:
            break
    return x, sorted(seen)


def planted_loop(rng: Rng, nodes: int, observed: int) -> tuple[DAG, str, list[str]]:
    x, guard, far, collider, child, fork, *spare = rng.shuffled(NAMES[:nodes])
    # A short way to `far` that the guard blocks, and a long one that the child opens.
    planted = [*passing(rng, [x, guard, far][:: rng.choice([1, -1])]), (collider, child)]
    planted += meeting([x, *rng.shuffled([collider, fork]), far], collider)
    # Left to chance, few of the other nodes would be separated.
    hidden = spare.pop()
    planted.append(rng.choice([(guard, hidden), (child, hidden), (hidden, fork), (hidden, far)]))
    graph = random_dag(rng, nodes, edges=nodes, planted=planted)
    return graph, x, sorted([guard, child, *spare[: observed - 2]])
