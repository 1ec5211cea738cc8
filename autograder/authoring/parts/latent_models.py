"""What factor analysis, probabilistic PCA and ICA share: x is a linear image of hidden causes."""

from functools import cache
from itertools import combinations
from typing import NamedTuple

from autograder.authoring.parts.structure_parts import Claim
from autograder.authoring.pictures import Plan
from autograder.pgm import DAG, Statement, paths_between
from autograder.pgm.fallacies import collider_as_chain, fails
from autograder.pgm.families.gaussians import Array


class Layers(NamedTuple):
    graph: DAG
    plan: Plan
    claims: list[Claim]


def layers(letter: str, weights: Array, *, has_noise: bool = True) -> Layers:
    """Causes above, x below, and an edge for each weight that is not zero."""
    return _layers(letter, tuple([tuple(map(bool, row)) for row in weights]), has_noise)


@cache
def _layers(letter: str, linked: tuple[tuple[bool, ...], ...], has_noise: bool) -> Layers:
    causes = tuple([f"{letter}{k + 1}" for k in range(len(linked[0]))])
    effects = tuple([f"x{i + 1}" for i in range(len(linked))])
    edges = [(z, x) for k, z in enumerate(causes) for i, x in enumerate(effects) if linked[i][k]]
    graph = DAG(causes + effects, edges)
    places = {
        node: (column - (len(layer) - 1) / 2, 1.2 * row)
        for row, layer in enumerate((causes, effects))
        for column, node in enumerate(layer)
    }
    # Without noise, several observed nodes can fix the value of another one, which gives
    # independences that d-separation misses. One node, or all the causes, leave no doubt.
    conditions = [(), *combinations(graph.nodes, 1), causes]
    if has_noise:
        conditions += [*combinations(graph.nodes, 2), effects]
        conditions += [causes + some for some in combinations(effects, len(effects) - 2)]
    claims = []
    for x, y in combinations(graph.nodes, 2):
        if y in graph.children[x]:
            continue
        paths = paths_between(graph, [x], [y])
        for observed in dict.fromkeys(conditions):
            if x not in observed and y not in observed:
                caught = fails(collider_as_chain, Statement((x,), (y,), observed, paths))
                claims.append(Claim([x], [y], observed, ["collider-as-chain"] * caught))
    return Layers(graph, Plan(places), claims)
