"""Discrete Bayesian and Markov networks with exact, rational answers."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Mapping, Sequence
from fractions import Fraction
from functools import lru_cache
from itertools import combinations, product
from math import lcm, prod
from typing import Any

import numpy as np
from numpy.typing import NDArray

from autograder.errors import InputError, unknown
from autograder.pgm.elimination import Factor, eliminate
from autograder.pgm.graphs import DAG, UndirectedGraph, reachable
from autograder.pgm.max_product import heaviest

Assignment = Mapping[str, str]
Entry = Fraction | int | float | str


# Tables repeat a few numbers, and reading one is slow.
_number = lru_cache(maxsize=4096)(Fraction)


def _exact(entries: Iterable[Entry], table: str) -> tuple[Fraction, ...]:
    values = []
    try:
        for entry in entries:
            # A float means the decimal that was typed: 0.1 is 1/10.
            values.append(entry if type(entry) is Fraction else _number(str(entry)))
    except (ValueError, ZeroDivisionError) as error:
        raise InputError(f"The table of {table} has an entry that is no number: {error}") from None
    return tuple(values)


def _whole(rows: Iterable[Iterable[Fraction]], table: str) -> tuple[list[int], int]:
    """The entries as whole numbers, and the denominator that was taken out."""
    ratios, common = [], 1
    for row in rows:
        for entry in row:
            numerator, denominator = ratio = entry.as_integer_ratio()
            if numerator < 0:
                raise InputError(f"The table of {table} has a negative entry.")
            if common % denominator:
                common = lcm(common, denominator)
            ratios.append(ratio)
    return [numerator * (common // denominator) for numerator, denominator in ratios], common


class Variable:
    """A node and its table: one row per configuration of the parents, last parent fastest."""

    # In a slot, the whole numbers stay out of `vars(variable)`, which is the variable as data.
    __slots__ = ("__dict__", "_weights")

    def __init__(
        self,
        name: str,
        states: Sequence[str],
        parents: Sequence[str],
        rows: Iterable[Iterable[Entry]],
    ) -> None:
        self.name, self.states, self.parents = name, tuple(states), tuple(parents)
        self.rows = tuple([_exact(row, name) for row in rows])
        self._weights, one = _whole(self.rows, name)
        width, end = len(self.states), 0
        for number, row in enumerate(self.rows, start=1):
            end += width
            if len(row) != width or sum(self._weights[end - width : end]) != one:
                raise InputError(
                    f"Row {number} of the table of {name} needs {width} entries that "
                    f"sum to 1; it has {len(row)} that sum to {sum(row)}."
                )


class Potential:
    """A non-negative function of the variables in its scope, last variable fastest."""

    __slots__ = ("__dict__", "_denominator", "_weights")

    def __init__(self, scope: Sequence[str], values: Iterable[Entry]) -> None:
        self.scope = tuple(scope)
        self.values = _exact(values, ", ".join(scope))
        self._weights, self._denominator = _whole([self.values], ", ".join(scope))


class Network(ABC):
    """A distribution that is proportional to a product of factors."""

    def __init__(self, states: Mapping[str, Sequence[str]]) -> None:
        self.states = {name: tuple(values) for name, values in states.items()}
        for name, values in self.states.items():
            if not values or len(set(values)) < len(values):
                raise InputError(f"{name!r} needs at least one state, and each only once.")

    @abstractmethod
    def _factors(self, names: Collection[str], evidence: Mapping[str, int]) -> list[Factor]:
        """Factors that give the posterior of these variables, or zero for impossible evidence."""

    def distribution(self, name: str, given: Assignment | None = None) -> dict[str, Fraction]:
        """The posterior of one variable."""
        weights = self._weights([name], given or {}).tolist()
        total = sum(weights)
        return {state: Fraction(weights[n], total) for n, state in enumerate(self.states[name])}

    def p(self, query: Assignment, given: Assignment | None = None) -> Fraction:
        """The probability of an assignment, as in `p({"B": "t"}, given={"J": "t"})`."""
        given = given or {}
        if len(query) == 1:
            ((name, position),) = self._positions(query).items()
            weights = self._weights([name], given).tolist()
            return Fraction(weights[position], sum(weights))
        evidence = self._evidence(query, given)
        factors = _restricted(self._factors(query, evidence), evidence)
        part = _restricted(factors, self._positions(query))
        total = eliminate(factors).item()
        self._check_possible(total, given)
        return Fraction(eliminate(part).item(), total)

    def most_probable(self, given: Assignment | None = None) -> dict[str, str]:
        """The most probable joint assignment to the other variables. Ties go to earlier states."""
        given = given or {}
        evidence = self._positions(given)
        free = {name: len(states) for name, states in self.states.items() if name not in given}
        weight, best = heaviest(_restricted(self._factors(free, evidence), evidence), free)
        self._check_possible(weight, given)
        return {name: self.states[name][position] for name, position in best.items()}

    def _weights(self, names: Sequence[str], given: Assignment) -> NDArray[Any]:
        evidence = self._evidence(names, given)
        weights = eliminate(_restricted(self._factors(names, evidence), evidence), names)
        self._check_possible(any(weights.flat), given)
        return weights

    def _check_names(self, names: Iterable[str]) -> None:
        for name in names:
            if name not in self.states:
                raise InputError(unknown("variable", name, self.states))

    def _evidence(self, asked: Collection[str], given: Assignment) -> dict[str, int]:
        self._check_names(asked)
        for name in asked:
            if name in given:
                raise InputError(f"{name!r} is both asked for and observed.")
        return self._positions(given)

    def _positions(self, assignment: Assignment) -> dict[str, int]:
        self._check_names(assignment)
        positions = {}
        for name, state in assignment.items():
            if state not in self.states[name]:
                raise InputError(f"{name}: {unknown('state', str(state), self.states[name])}")
            positions[name] = self.states[name].index(state)
        return positions

    @staticmethod
    def _check_possible(weight: int, given: Assignment) -> None:
        if not weight:
            evidence = ", ".join(f"{name}={state}" for name, state in given.items())
            raise InputError(
                f"The evidence {evidence} has probability zero."
                if given
                else "Every assignment has weight zero."
            )

    def _factor(self, scope: tuple[str, ...], weights: Sequence[int]) -> Factor:
        shape = [len(self.states[name]) for name in scope]
        if len(weights) != prod(shape) or len(set(scope)) < len(scope):
            raise InputError(
                f"The table over {', '.join(scope)} needs distinct variables and "
                f"{prod(shape)} entries; it has {len(weights)}."
            )
        return Factor(scope, np.array(weights, object).reshape(shape))

    def assignments(self, names: Sequence[str]) -> list[dict[str, str]]:
        """Every assignment to these variables, last variable fastest."""
        rows = product(*[self.states[name] for name in names])
        return [dict(zip(names, row, strict=True)) for row in rows]


def _restricted(factors: Sequence[Factor], evidence: Mapping[str, int]) -> list[Factor]:
    return [factor.restricted(evidence) for factor in factors]


class BayesianNetwork(Network):
    def __init__(self, variables: Iterable[Variable]) -> None:
        listed = list(variables)
        self.graph = DAG(
            [variable.name for variable in listed],
            [(parent, variable.name) for variable in listed for parent in variable.parents],
        )
        self.variables = {variable.name: variable for variable in listed}
        super().__init__({variable.name: variable.states for variable in listed})
        self._tables = {v.name: self._factor((*v.parents, v.name), v._weights) for v in listed}

    def _factors(self, names: Collection[str], evidence: Mapping[str, int]) -> list[Factor]:
        """The requisite tables, as Bayes ball finds them (Shachter, 1998).

        Tables outside the ancestral set sum to one. Those inside that no chain of unobserved
        variables links to the query give a constant, which cancels unless it is zero. It can be
        zero only if an observed node's table has a zero for its state, so these count as asked.
        """
        parents, children, tables = self.graph.parents, self.graph.children, self._tables
        waiting = reachable([*names, *evidence], parents)
        requisite = list(names)
        for name, state in evidence.items():
            if 0 in self.variables[name]._weights[state :: len(self.states[name])]:
                requisite.append(name)
        waiting.difference_update(requisite)
        for node in requisite:
            for parent in parents[node]:
                if parent in waiting and parent not in evidence:
                    waiting.remove(parent)
                    requisite.append(parent)
            if node not in evidence:
                for child in children[node]:
                    if child in waiting:
                        waiting.remove(child)
                        requisite.append(child)
        return [tables[node] for node in requisite]

    def entry(self, name: str, assignment: Assignment) -> Fraction:
        """p(name | parents), at the states that the assignment gives them."""
        variable, row = self.variables[name], 0
        for parent in variable.parents:
            row = row * len(self.states[parent]) + self.states[parent].index(assignment[parent])
        return variable.rows[row][variable.states.index(assignment[name])]


class MarkovNetwork(Network):
    def __init__(
        self, states: Mapping[str, Sequence[str]], potentials: Iterable[Potential]
    ) -> None:
        super().__init__(states)
        self.potentials = tuple(potentials)
        self._tables = []
        for potential in self.potentials:
            self._check_names(potential.scope)
            self._tables.append(self._factor(potential.scope, potential._weights))
        pairs = {pair for p in self.potentials for pair in combinations(sorted(p.scope), 2)}
        self.graph = UndirectedGraph(self.states, sorted(pairs))
        # A variable that no potential mentions still multiplies Z by its number of states.
        self._tables += [self._factor((name,), [1] * len(states[name])) for name in states]
        self._denominator = prod(potential._denominator for potential in self.potentials)

    def _factors(self, names: Collection[str], evidence: Mapping[str, int]) -> list[Factor]:
        return self._tables

    def partition_function(self) -> Fraction:
        return Fraction(eliminate(self._tables).item(), self._denominator)
