"""Find a path that the observed nodes leave open in a DAG.

One of four paths is open. It is never a shortest one, and passes two colliders: one observed, one
with an observed descendant. A blocked path has as many nodes, and as many shaded ones.
"""

from typing import Annotated

from autograder.authoring import (
    Ask,
    Draft,
    NodePath,
    Rng,
    between,
    conventions,
    models,
    prefer,
    require,
)
from autograder.authoring.parts.statements import askable_ends, statements_about
from autograder.pgm import DAG, Statement, fallacies, random_dag
from autograder.pgm.drawing.model_graphs import sparse_dag_of
from autograder.pgm.drawing.planting import meeting, passing
from autograder.pgm.drawing.random_models import NAMES
from autograder.pgm.graphs import Nodes


def draw(
    rng: Rng,
    *,
    nodes: Annotated[int, between(9, 12, "Nodes in the graph")] = 10,
    connections: conventions.Connections = "serial",
    open_paths: conventions.OpenPaths = "open",
    model: models.Directed = None,
) -> Draft:
    if model:
        graph = sparse_dag_of(rng, model)
        statement = picked(rng, graph)
    else:
        graph, statement = planted_path(rng, nodes)
    (x,), (y,) = statement.x, statement.y
    wrong = wrong_answers(statement)
    if model and not stands_aside(statement):
        wrong["descendant-on-path"] = []
    accepted = tuple(path.nodes for path in statement.open_paths)
    given = {"nodes": graph.nodes, "edges": graph.edges, "x": x, "y": y}
    answer = NodePath(accepted, graph.nodes, graph.edges)
    return Draft(
        Ask("path", answer, wrong, minutes=1.5 + statement.inner_nodes / 5),
        given=given | {"observed": statement.observed},
        work=statement.inner_nodes,
        graph=graph,
        statement=statement,
    )


def picked(rng: Rng, graph: DAG) -> Statement:
    about = statements_about(graph, rng.choice(askable_ends(graph)), sizes=(1, 2, 3))
    opened = [(len(statement.open_paths), statement) for statement in about]
    possible = [s for count, s in opened if count == 1] or [s for count, s in opened if count]
    require(possible, "some observed nodes leave a path open")
    statement = rng.choice(possible)
    prefer(len(statement.open_paths) == 1 < len(statement.paths), "one of several paths is open")
    prefer(statement.open_paths[0].colliders, "the open path has a collider")
    return statement


def planted_path(rng: Rng, nodes: int) -> tuple[DAG, Statement]:
    x, collider, fork, seen, y, child, twin, guard, *spare = rng.shuffled(NAMES[:nodes])
    route = [x, collider, fork, seen, y]
    if len(spare) > 1 and rng.coin():
        route.insert(rng.integer(1, 4), spare.pop())
    middle, last = route.index(fork), route.index(seen)
    planted = [(collider, child), *meeting(route[: middle + 1], collider)]
    planted += meeting(route[middle:], seen)
    # Three blocked ways around: as long as the answer, through an unobserved collider, and short.
    start, end = rng.below(last), rng.integer(last + 1, len(route) - 1)
    require(len(spare) > end - start - 2, "there are nodes enough")
    inner = rng.shuffled([twin, *[spare.pop() for _ in range(end - start - 2)]])
    planted += passing(rng, [route[start], *inner, route[end]])
    inner = spare[: rng.integer(1, 2)]
    around = [rng.choice(route[:last]), *inner, rng.choice(route[last + 1 :])]
    planted += meeting(around, rng.choice(inner))
    start = rng.below(len(route) - 3)
    planted += passing(rng, [route[start], guard, rng.choice(route[start + 3 :])])
    graph = random_dag(rng, nodes, edges=nodes + 2, max_parents=4, planted=planted)

    x, y = sorted([x, y])
    statement = Statement.about(graph, [x], [y], [seen, child, twin, guard])
    require(len(statement.paths) == 4, "there are four paths")
    require(10 <= statement.inner_nodes <= 14, "the work is about the same for all")
    require(is_telling(statement), "only the planted path is open, and each wrong method misses it")
    return graph, statement


def stands_aside(statement: Statement) -> bool:
    """Whether the descendants that open the path's colliders are all off the path."""
    path = statement.open_paths[0]
    steps = [step for step in path.steps(statement.observed) if not step.observed]
    return all({*step.observed_descendants}.isdisjoint(path.nodes) for step in steps)


def is_telling(statement: Statement) -> bool:
    look_open, shortest = (
        fallacies.collider_as_chain(statement),
        fallacies.shortest_paths(statement),
    )
    taken = [*statement.open_paths, *look_open, *shortest]
    return (
        len(statement.open_paths) == 1
        and not fallacies.descendant_forgotten(statement)
        and len(set(taken)) == len(taken)
    )


def wrong_answers(statement: Statement) -> dict[str, list[Nodes]]:
    path = statement.open_paths[0]
    detours = []
    for position, step in enumerate(path.steps(statement.observed), start=2):
        for descendant in () if step.observed else step.observed_descendants:
            before, after = (*path.nodes[:position], descendant), path.nodes[position:]
            detours += [before + after, (*before, step.node, *after)]
    return {
        "collider-as-chain": [other.nodes for other in fallacies.collider_as_chain(statement)],
        "descendant-forgotten": [] if fallacies.descendant_forgotten(statement) else [()],
        "shortest-path-only": [other.nodes for other in fallacies.shortest_paths(statement)],
        "directed-paths-only": [o.nodes for o in statement.paths if o.is_directed] or [()],
        "descendant-on-path": detours,
    }
