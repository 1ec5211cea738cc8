"""Find a minimal set of nodes that d-separates two nodes.

There are minimal sets of different sizes, and each is accepted unless the course asks for a
smallest one. Neither node's parents are a right answer, nor is any cut of the undirected graph.
"""

from collections.abc import Collection
from typing import Annotated

from autograder.authoring import (
    Ask,
    Draft,
    NodeSet,
    Rng,
    Route,
    Separates,
    between,
    check_options,
    conventions,
    models,
    prefer,
)
from autograder.authoring.parts.statements import askable_ends
from autograder.pgm import Path, Statement, fallacies, paths_between
from autograder.pgm.drawing.model_graphs import sparse_dag_of
from autograder.pgm.drawing.planting import crossed_routes
from autograder.pgm.structure.separators import minimal_blockers, minimal_cuts

OTHER_OPTIONS = ["not-smallest"]


def draw(
    rng: Rng,
    *,
    nodes: Annotated[int, between(7, 11, "Nodes in the graph")] = 9,
    size: Annotated[int, between(1, 3, "Nodes in a smallest separating set")] = 2,
    separating_sets: conventions.SeparatingSets = "minimal",
    connections: conventions.Connections = "serial",
    open_paths: conventions.OpenPaths = "open",
    model: models.Directed = None,
) -> Draft:
    check_options(nodes >= size + 6, f"a size of {size} needs at least {size + 6} nodes.")
    if model:
        graph = sparse_dag_of(rng, model)
        ends = askable_ends(graph)
        dependent = [pair for pair in ends if any(path.is_open(()) for path in pair.paths)]
        pair = rng.choice(dependent or ends)
        (x,), (y,), paths = pair.x, pair.y, pair.paths
    else:
        graph, x, y = crossed_routes(rng, nodes, open_routes=size)
        paths = paths_between(graph, [x], [y])
    minimal = minimal_blockers(paths)
    smallest = len(minimal[0])
    prefer(smallest == size < len(minimal[-1]), "the minimal sets differ in size")
    right = [s for s in minimal if separating_sets == "minimal" or len(s) == smallest]
    statement = Statement((x,), (y,), right[0], paths)
    prefer(statement.inner_nodes <= size + 6, "the work is about the same for all")

    def leak(observed: Collection[str]) -> Path | None:
        return next((path for path in paths if path.is_open(observed)), None)

    cuts, hasty = minimal_cuts(paths), minimal_blockers(fallacies.shortest_paths(statement))
    parents = [tuple(graph.parents[node]) for node in (x, y)]
    prefer(set(minimal).isdisjoint([*cuts, *hasty, *parents]), "no shortcut gives a right answer")
    spare = [node for node in graph.nodes if node not in (x, y)]
    padded = {tuple(sorted([*s, node])) for s in minimal for node in spare if node not in s}
    wrong = {
        "collider-observed": [cut for cut in cuts if leak(cut)],
        "not-minimal": sorted(s for s in padded if not leak(s)),
        "shortest-path-only": hasty if all(map(leak, hasty)) else [],
    }
    if larger := minimal[len(right) :]:
        wrong["not-smallest"] = larger
    opened = [path for path in paths if path in map(leak, cuts)]
    separates = Separates((x, y), tuple(map(route, sorted(paths, key=lambda p: len(p.nodes)))))
    answer = NodeSet(right[0], graph.nodes, tuple(right[1:]), has_to=separates)
    given = {"nodes": graph.nodes, "edges": graph.edges, "x": x, "y": y}
    minutes, overlooked = 2 + statement.inner_nodes / 3, list(map(leak, hasty))
    return Draft(
        Ask("set", answer, wrong, minutes=minutes, opened=opened, overlooked=overlooked),
        given=given | {"separating_sets": separating_sets},
        work=statement.inner_nodes,
        graph=graph,
        x=x,
        y=y,
        statement=statement,
        minimal=minimal,
        size=smallest,
        needed={node: leak(set(right[0]) - {node}) for node in right[0]},
    )


def route(path: Path) -> Route:
    text = str(path).replace("->", "→").replace("<-", "←")
    openers = tuple(tuple(sorted(nodes)) for nodes in path.colliders.values())
    return Route(text, tuple(sorted(path.noncolliders)), openers)
