"""Name the connection at each node of a path, and find the nodes that block it.

The three connections are equally likely at every position. One node has two parents and yet is no
collider on the path. Two sets of observed nodes are asked about; one opens a collider from below.
"""

from itertools import combinations
from typing import Annotated, NamedTuple

from autograder.authoring import (
    Ask,
    Choice,
    Draft,
    NodeSet,
    Rng,
    between,
    conventions,
    models,
    prefer,
    require,
)
from autograder.pgm import DAG, Path
from autograder.pgm.drawing.model_graphs import dag_of
from autograder.pgm.drawing.planting import winding
from autograder.pgm.drawing.random_models import NAMES
from autograder.pgm.graphs import Nodes
from autograder.pgm.paths import random_route

EXEMPT = {
    f"guide {letter}": "Neighbours on a path share an edge, so both cannot be converging or both "
    "diverging. With three equally likely answers, that lets one predict the other half the time."
    for letter in "abcd"
}


class Instance(NamedTuple):
    graph: DAG
    way: list[str]
    lookalike: str | None
    """A serial node of the path that has two parents."""
    cases: list[Nodes]
    """The sets of observed nodes."""


def draw(
    rng: Rng,
    *,
    inner_nodes: Annotated[int, between(4, 7, "Nodes on the path between its ends")] = 4,
    connections: conventions.Connections = "serial",
    open_paths: conventions.OpenPaths = "open",
    model: models.Directed = None,
) -> Draft:
    graph, way, lookalike, cases = (
        picked(rng, dag_of(model), inner_nodes) if model else planted(rng, inner_nodes)
    )
    route, inner = Path(graph, way), way[1:-1]
    kinds = {step.node: step.connection for step in route.steps(())}
    names = conventions.CONNECTION_NAMES[connections]
    name_of = dict(zip(conventions.CONNECTION_NAMES["serial"], names, strict=True))
    keys = {node: name_of[kinds[node]] for node in inner}
    wrong = {lookalike: {"collider-on-every-path": name_of["converging"]}}
    parts: list[Ask] = []
    for node in inner:
        answer, minutes = Choice(keys[node], names), 0.3 if parts else 1
        parts.append(Ask("connection", answer, wrong.get(node), minutes=minutes, node=node))
    parts += [blockers(graph, route, observed, lookalike) for observed in cases]
    prefer(len({name for part in parts for name in part.mistakes}) == 3, "each method fails")
    prefer(parts[-1].answer != parts[-2].answer, "the two observations have different effects")
    given = {"nodes": graph.nodes, "edges": graph.edges, "path": way, "observed": cases}
    return Draft(
        *parts,
        given=given | {"connections": names},
        work=3 * len(inner),
        graph=graph,
        route=route,
        cases=cases,
        names=names,
        keys=keys,
        pieces={node: Path(graph, way[n : n + 3]) for n, node in enumerate(inner)},
    )


def planted(rng: Rng, inner_nodes: int) -> Instance:
    plan, nodes = rng.steady(), NAMES[: inner_nodes + 5]
    child, parent, decoy, *way = plan.shuffled(nodes)
    edges, inner = winding(plan, way), way[1:-1]
    kinds = {step.node: step.connection for step in Path(DAG(way, edges), way).steps(())}
    collider = rng.choice([node for node in inner if kinds[node] == "converging"])
    lookalike = rng.choice([node for node in inner if kinds[node] == "serial"])
    others = [node for node in inner if kinds[node] != "converging"]
    edges += [(collider, child), (parent, lookalike), (rng.choice(others), decoy)]
    graph = DAG(nodes, sorted(edges))
    pairs = [[child, rng.choice(others)], rng.sample([*inner, decoy], 2)]
    cases = plan.shuffled([tuple(sorted(pair)) for pair in pairs])
    return Instance(graph, way, lookalike, cases)


def picked(rng: Rng, graph: DAG, inner_nodes: int) -> Instance:
    way = random_route(rng, graph, inner_nodes + 2)
    require(len(way) > 2, "some path has an inner node")
    for _ in range(len(way), inner_nodes + 2):
        prefer(False, "the path is as long as asked")
    serial = [step.node for step in Path(graph, way).steps(()) if step.connection == "serial"]
    lookalike = next((node for node in serial if len(graph.parents[node]) > 1), None)
    others = [node for node in graph.nodes if node not in (way[0], way[-1])]
    sizes = [2] if len(others) > 3 else range(3)
    observations = [nodes for size in sizes for nodes in combinations(others, size)]
    return Instance(graph, way, lookalike, rng.sample(observations, 2))


def blockers(graph: DAG, route: Path, observed: Nodes, lookalike: str | None) -> Ask:
    steps = route.steps(observed)
    key = {step.node for step in steps if step.blocks}
    prefer(key, "some node blocks the path")
    believed = {}
    if lookalike:
        opened = not {lookalike, *graph.descendants(lookalike)}.isdisjoint(observed)
        believed["collider-on-every-path"] = key - {lookalike} if opened else key | {lookalike}
    believed |= {
        "collider-as-chain": {step.node for step in steps if step.observed},
        "descendant-forgotten": key | (route.colliders.keys() - observed),
    }
    wrong = {name: tuple(sorted(nodes)) for name, nodes in believed.items() if nodes != key}
    prefer(len(set(wrong.values())) == len(wrong), "the wrong methods give different answers")
    answer = NodeSet(tuple(sorted(key)), tuple(graph.nodes), candidates=route.nodes[1:-1])
    return Ask("blockers", answer, wrong, minutes=len(steps) / 3, observed=observed, node=lookalike)
