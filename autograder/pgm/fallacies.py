"""Wrong ways to decide separation. Each returns the paths that it takes to be open."""

from collections.abc import Callable

from autograder.pgm.paths import Path, Statement

Fallacy = Callable[[Statement], list[Path]]


def collider_as_chain(statement: Statement) -> list[Path]:
    """Every observed node blocks and every other lets through, colliders included."""
    observed = set(statement.observed)
    return [path for path in statement.paths if observed.isdisjoint(path.nodes)]


def descendant_forgotten(statement: Statement) -> list[Path]:
    """Only observing the collider itself opens it."""
    observed = set(statement.observed)
    return [path for path in statement.open_paths if observed.issuperset(path.colliders)]


def shortest_path_only(statement: Statement) -> list[Path]:
    return [path for path in shortest_paths(statement) if path.is_open(statement.observed)]


def directed_paths_only(statement: Statement) -> list[Path]:
    return [path for path in statement.open_paths if path.is_directed]


def observed_opens_path(statement: Statement) -> list[Path]:
    """In an undirected graph, an observed common neighbour is taken for a collider."""
    return [
        path for path in statement.paths if len(path.nodes) == 3 or path.is_open(statement.observed)
    ]


def shortest_paths(statement: Statement) -> list[Path]:
    return [path for path in statement.paths if len(path.nodes) == len(statement.paths[0].nodes)]


def fails(fallacy: Fallacy, statement: Statement) -> bool:
    """Whether the wrong method gives the wrong verdict."""
    return bool(fallacy(statement)) == statement.holds


D_SEPARATION: dict[str, Fallacy] = {
    "collider-as-chain": collider_as_chain,
    "descendant-forgotten": descendant_forgotten,
    "shortest-path-only": shortest_path_only,
    "directed-paths-only": directed_paths_only,
}
"""The wrong methods on a DAG, by the names that feedback gives them."""
