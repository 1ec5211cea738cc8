"""What an order of variable elimination costs. Only the scopes of the factors matter."""

from collections.abc import Collection, Mapping, Sequence
from itertools import permutations
from math import prod
from typing import NamedTuple

from autograder.pgm.graphs import DAG, Nodes


class EliminationStep(NamedTuple):
    variable: str
    multiplied: list[Nodes]
    """The scopes of the factors that mention the variable."""
    before: Nodes
    """The scope of their product."""
    after: Nodes
    """The scope that is left once the variable is summed out."""

    def scope(self, summed_out: bool) -> Nodes:
        return self.after if summed_out else self.before


def table_scopes(graph: DAG, observed: Collection[str] = ()) -> list[Nodes]:
    """The scope of each node's table, once the evidence is fixed."""
    families = [sorted([node, *graph.parents[node]]) for node in graph.nodes]
    return [tuple(n for n in family if n not in observed) for family in families]


def elimination_steps(scopes: Sequence[Nodes], order: Sequence[str]) -> list[EliminationStep]:
    steps = []
    for variable in order:
        multiplied = [scope for scope in scopes if variable in scope]
        before = tuple(sorted({name for scope in multiplied for name in scope}))
        after = tuple([name for name in before if name != variable])
        scopes = [*[scope for scope in scopes if variable not in scope], after]
        steps.append(EliminationStep(variable, multiplied, before, after))
    return steps


def steps_without_fill_in(scopes: Sequence[Nodes], order: Sequence[str]) -> list[EliminationStep]:
    """A wrong method: each step sees the original tables, less the variables that are gone."""
    steps = []
    for variable in order:
        steps += elimination_steps(scopes, [variable])
        scopes = [tuple([name for name in scope if name != variable]) for scope in scopes]
    return steps


def factor_sizes(
    steps: Sequence[EliminationStep], states: Mapping[str, int], summed_out: bool
) -> list[int]:
    """The entries of each step's factor."""
    return [prod([states[name] for name in step.scope(summed_out)]) for step in steps]


def best_orders(
    scopes: Sequence[Nodes], variables: Collection[str], states: Mapping[str, int], summed_out: bool
) -> tuple[Nodes, ...]:
    """Every order whose largest factor is as small as can be. All orders are tried."""
    largest = {
        order: max(factor_sizes(elimination_steps(scopes, order), states, summed_out))
        for order in permutations(sorted(variables))
    }
    least = min(largest.values())
    return tuple(order for order, size in largest.items() if size == least)


def instructive_orders(scopes: Sequence[Nodes], variables: Collection[str]) -> list[Nodes]:
    """The orders whose scopes cannot be guessed, for a query of one variable.

    No step ends in a constant. Until the last two, no step takes in every variable that is left,
    and some step's scope depends on an earlier step.
    """
    found = []
    for order in permutations(sorted(variables)):
        early = [step.after for step in elimination_steps(scopes, order[:-2])]
        if (
            all(len(scope) < len(order) - n for n, scope in enumerate(early))
            and early != [step.after for step in steps_without_fill_in(scopes, order[:-2])]
            and all(step.after for step in elimination_steps(scopes, order))
        ):
            found.append(order)
    return found
