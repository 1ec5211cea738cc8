"""Find a path that the observed nodes leave open in a DAG.

Exactly one path is open. It is never a shortest one, and passes two colliders: one observed, one
with an observed descendant.
"""

from itertools import combinations, pairwise
from typing import Annotated

from autograder.authoring import Ask, Draft, NodePath, Rng, between, check_options, require
from autograder.pgm import Statement, fallacies, paths_between, random_dag
from autograder.pgm.graphs import Edge, Nodes
from autograder.pgm.random_models import NAMES


def draw(
    rng: Rng,
    *,
    nodes: Annotated[int, between(7, 12, "Nodes in the graph")] = 9,
    paths: Annotated[int, between(3, 4, "Paths between the two nodes")] = 4,
) -> Draft:
    check_options(nodes > 7 or paths == 4, "seven nodes leave room only for paths = 4.")
    x, collider, fork, seen, y, child, *spare = rng.shuffled(NAMES[:nodes])
    answer = [(x, collider), (fork, collider), (fork, seen), (y, seen), (collider, child)]
    # A decoy leaves the answer before the observed collider, and meets an unobserved one.
    start, shortest = rng.choice([(x, 2), (collider, 2), (fork, 1)])
    also_observed = 1 if nodes > 8 else 0
    detour = spare[also_observed:][: shortest + rng.below(2)]
    decoy = converging(rng, [start, *detour, y])
    graph = random_dag(rng, nodes, edges=nodes + 1, planted=answer + decoy)

    x, y = sorted([x, y])
    routes = paths_between(graph, [x], [y])
    require(len(routes) == paths, "the number of paths is right")
    others = combinations([node for node in spare if node not in detour], also_observed)
    choices = [Statement((x,), (y,), tuple(sorted((seen, child, *o))), routes) for o in others]
    telling = [statement for statement in choices if is_telling(statement)]
    require(telling, "only the planted path is open, and each wrong method misses it")
    statement = rng.choice(telling)
    accepted = tuple(path.nodes for path in statement.open_paths)
    given = {"nodes": graph.nodes, "edges": graph.edges, "x": x, "y": y}
    return Draft(
        Ask("path", NodePath(accepted, graph.nodes, graph.edges), wrong_answers(statement)),
        given=given | {"observed": statement.observed},
        graph=graph,
        statement=statement,
    )


def converging(rng: Rng, route: list[str]) -> list[Edge]:
    """Arrows along the route that meet at one of its inner nodes."""
    meeting = rng.integer(1, len(route) - 2)
    return [*pairwise(route[: meeting + 1]), *pairwise(route[: meeting - 1 : -1])]


def is_telling(statement: Statement) -> bool:
    look_open, shortest = (
        fallacies.collider_as_chain(statement),
        fallacies.shortest_paths(statement),
    )
    picked = [*statement.open_paths, *look_open, *shortest]
    return (
        len(statement.open_paths) == 1
        and not fallacies.descendant_forgotten(statement)
        and len(set(picked)) == len(picked)
    )


def wrong_answers(statement: Statement) -> dict[str, list[Nodes]]:
    (path,) = statement.open_paths
    detours = []
    for position, step in enumerate(path.steps(statement.observed), start=2):
        for descendant in () if step.observed else step.observed_descendants:
            before, after = (*path.nodes[:position], descendant), path.nodes[position:]
            detours += [before + after, (*before, step.node, *after)]
    return {
        "collider-as-chain": [other.nodes for other in fallacies.collider_as_chain(statement)],
        "descendant-forgotten": [()],
        "shortest-path-only": [other.nodes for other in fallacies.shortest_paths(statement)],
        "directed-paths-only": [o.nodes for o in statement.paths if o.is_directed] or [()],
        "descendant-on-path": detours,
    }
