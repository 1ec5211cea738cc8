"""Bayesian models with a new data point, as plate diagrams, and wrong ways to read them."""

from collections.abc import Mapping, Sequence
from functools import cache
from itertools import combinations
from typing import NamedTuple

from autograder.pgm.families.plates import PlateDiagram, ancestral_paths
from autograder.pgm.graphs import DAG, Nodes
from autograder.pgm.paths import Path, Statement, paths_between
from autograder.pgm.separation import separated
from autograder.pgm.structure.separators import markov_blanket
from autograder.rng import Rng

_TRIES = 40
_MOST_INNER_NODES = 9

Places = Mapping[str, tuple[float, float]]


class PlateModel(NamedTuple):
    arrows: str
    parameters: Nodes
    """The first is in the plate K."""
    places: Places
    unrolled_places: Places
    """With two copies of each plate."""

    def diagram(self, points: int = 2, copies: int = 2) -> PlateDiagram:
        edges = [arrow.split(">") for arrow in self.arrows.split()]
        return PlateDiagram(DAG(self.places, edges), {"N": points, "K": copies})


MODELS = {
    "mixture": PlateModel(
        "pi>z_n z_n>x_n mu_k>x_n lambda>x_n pi>z_new z_new>x_new mu_k>x_new lambda>x_new",
        ("mu_k", "pi", "lambda"),
        {
            "pi": (1.5, 0),
            "z_n": (3, 0),
            "z_new": (0, 0),
            "mu_k": (1.5, 1),
            "x_n": (3, 1),
            "x_new": (0, 1),
            "lambda": (1.5, 2.25),
        },
        {
            "pi": (1.3, -0.2),
            "z1": (0, 0.7),
            "z2": (1.3, 0.7),
            "z_new": (2.6, 0.7),
            "x1": (0, 1.7),
            "x2": (1.3, 1.7),
            "x_new": (2.6, 1.7),
            "mu1": (0, 3.1),
            "mu2": (1.3, 3.1),
            "lambda": (2.6, 3.1),
        },
    ),
    "regression": PlateModel(
        "alpha>w_k w_k>t_n x_n>t_n beta>t_n w_k>t_new x_new>t_new beta>t_new",
        ("w_k", "alpha", "beta"),
        {
            "alpha": (1.5, 0),
            "x_n": (3, 0),
            "x_new": (0, 0),
            "w_k": (1.5, 1),
            "t_n": (3, 1),
            "t_new": (0, 1),
            "beta": (1.5, 2.25),
        },
        {
            "x1": (0, 0),
            "x2": (1.3, 0),
            "x_new": (2.6, 0),
            "t1": (0, 0.9),
            "t2": (1.3, 0.9),
            "t_new": (2.6, 0.9),
            "w1": (0, 2.3),
            "w2": (1.3, 2.3),
            "beta": (2.6, 2.3),
            "alpha": (0.65, 3.1),
        },
    ),
}


class SmallModel:
    """A model unrolled with two copies of each plate."""

    def __init__(self, model: PlateModel) -> None:
        self._diagram = diagram = model.diagram()
        self.graph, self._originals = diagram.unrolled(), diagram.originals
        self._parameters = {n for n, own in self._originals.items() if own in model.parameters}
        self.pairs = [
            (x, y)
            for x, y in combinations(self.graph.nodes, 2)
            if y not in self.graph.neighbours[x]
        ]
        self._paths = cache(lambda x, y: paths_between(self.graph, [x], [y]))

    def random_statement(
        self, rng: Rng, pairs: Sequence[tuple[str, str]], holds: bool, observed: int
    ) -> Statement | None:
        """About one of the pairs, with few paths to check, and if possible with at least one."""
        found = None
        for _ in range(_TRIES):
            x, y = rng.choice(pairs)
            seen = rng.sample([node for node in self.graph.nodes if node not in (x, y)], observed)
            if separated(self.graph, [x], [y], seen) == holds:
                statement = Statement((x,), (y,), tuple(sorted(seen)), self._paths(x, y))
                paths = ancestral_paths(self.graph, statement)
                if not paths:
                    found = statement
                elif sum(len(path.nodes) - 2 for path in paths) <= _MOST_INNER_NODES:
                    return statement
        return found

    def are_parameters(self, x: str, y: str) -> bool:
        return {x, y} <= self._parameters

    def in_different_copies(self, x: str, y: str) -> bool:
        first, second = (self._diagram.plate_of(self._originals[node]) for node in (x, y))
        return first is not None and first == second and x[-1] != y[-1]

    def parameters_still_independent(self, statement: Statement) -> list[Path]:
        """Observing data is taken to open no path between two parameters."""
        if not self.are_parameters(*statement.x, *statement.y):
            return statement.open_paths
        return [path for path in statement.open_paths if self._parameters.issuperset(path.nodes)]

    def copies_independent(self, statement: Statement) -> list[Path]:
        """Different copies of a plate are taken to be independent, whatever is observed."""
        apart = self.in_different_copies(*statement.x, *statement.y)
        return [] if apart else statement.open_paths


@cache
def small_model(name: str) -> SmallModel:
    return SmallModel(MODELS[name])


def blanket_members(diagram: PlateDiagram, node: str) -> dict[str, int]:
    """How many copies of each node are in the Markov blanket of a copy of this one."""
    originals = diagram.originals
    members = [originals[n] for n in markov_blanket(diagram.unrolled(), diagram.copies(node)[0])]
    return {own: members.count(own) for own in diagram.graph.nodes if own in members}


def miscounts(
    diagram: PlateDiagram, parameters: Nodes, members: Mapping[str, int]
) -> tuple[dict[str, int], dict[str, int]]:
    """What wrong methods count: the edges, and the `members` of the first parameter's blanket."""
    graph, node, size = diagram.graph, parameters[0], sum(members.values())
    partners = [other for other in parameters if other not in graph.neighbours[node]]
    added = [sum(diagram.sizes[p] for p in diagram.plates_around(e)) or 1 for e in graph.edges]
    edges = {"plates-not-unrolled": len(graph.edges), "plate-sizes-added": sum(added)}
    return edges, {
        "plates-not-unrolled": len(markov_blanket(graph, node)),
        "co-parents-omitted": sum(members[other] for other in graph.neighbours[node]),
        "copies-independent": size - members[node],
        "parameters-still-independent": size - sum(members.get(other, 0) for other in partners),
    }
