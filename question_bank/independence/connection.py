"""Name the connection at each node of a path, and find the nodes that block it.

The three connections are equally likely at every position. One node has two parents and yet is no
collider on the path. Two sets of observed nodes are asked about; one opens a collider from below.
"""

from typing import Annotated

from autograder.authoring import Ask, Choice, Draft, NodeSet, Rng, between, conventions, require
from autograder.pgm import DAG, Path
from autograder.pgm.graphs import Nodes
from autograder.pgm.planting import winding
from autograder.pgm.random_models import NAMES


def draw(
    rng: Rng,
    *,
    inner_nodes: Annotated[int, between(4, 7, "Nodes on the path between its ends")] = 4,
    connections: conventions.Connections = "serial",
    open_paths: conventions.OpenPaths = "open",
) -> Draft:
    plan, nodes = rng.steady(), NAMES[: inner_nodes + 5]
    child, parent, decoy, *way = plan.shuffled(nodes)
    edges, inner = winding(plan, way), way[1:-1]
    kinds = {step.node: step.connection for step in Path(DAG(way, edges), way).steps(())}
    collider = rng.choice([node for node in inner if kinds[node] == "converging"])
    lookalike = rng.choice([node for node in inner if kinds[node] == "serial"])
    others = [node for node in inner if kinds[node] != "converging"]
    edges += [(collider, child), (parent, lookalike), (rng.choice(others), decoy)]
    graph = DAG(nodes, sorted(edges))
    route = Path(graph, way)
    pairs = [[child, rng.choice(others)], rng.sample([*inner, decoy], 2)]
    cases = plan.shuffled([tuple(sorted(pair)) for pair in pairs])

    names = conventions.CONNECTION_NAMES[connections]
    name_of = dict(zip(conventions.CONNECTION_NAMES["serial"], names, strict=True))
    keys = {node: name_of[kinds[node]] for node in inner}
    wrong = {lookalike: {"collider-on-every-path": name_of["converging"]}}
    parts = [Ask("connection", Choice(keys[n], names), wrong.get(n), node=n) for n in inner]
    parts += [blockers(graph, route, observed, lookalike) for observed in cases]
    require(len({name for part in parts for name in part.mistakes}) == 3, "each method fails")
    require(parts[-1].answer != parts[-2].answer, "the two observations have different effects")
    given = {"nodes": graph.nodes, "edges": graph.edges, "path": way, "observed": cases}
    return Draft(
        *parts,
        given=given | {"connections": names},
        work=3 * inner_nodes,
        graph=graph,
        route=route,
        cases=cases,
        names=names,
        keys=keys,
        pieces={node: Path(graph, way[n : n + 3]) for n, node in enumerate(inner)},
    )


def blockers(graph: DAG, route: Path, observed: Nodes, lookalike: str) -> Ask:
    steps = route.steps(observed)
    key = {step.node for step in steps if step.blocks}
    require(key, "some node blocks the path")
    opened = not {lookalike, *graph.descendants(lookalike)}.isdisjoint(observed)
    believed = {
        "collider-on-every-path": key - {lookalike} if opened else key | {lookalike},
        "collider-as-chain": {step.node for step in steps if step.observed},
        "descendant-forgotten": key | (route.colliders.keys() - observed),
    }
    wrong = {name: tuple(sorted(nodes)) for name, nodes in believed.items() if nodes != key}
    require(len(set(wrong.values())) == len(wrong), "the wrong methods give different answers")
    answer = NodeSet(tuple(sorted(key)), tuple(graph.nodes))
    return Ask("blockers", answer, wrong, observed=observed, node=lookalike)
