"""Discrete Bayesian and Markov networks with exact, rational answers."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Mapping, Sequence
from fractions import Fraction
from itertools import combinations, product
from math import lcm, prod
from typing import Any

import numpy as np
from numpy.typing import NDArray

from autograder.errors import InputError, unknown
from autograder.pgm.elimination import Factor, eliminate
from autograder.pgm.graphs import DAG, UndirectedGraph

Assignment = Mapping[str, str]
Entry = Fraction | int | float | str


def _exact(entries: Iterable[Entry], table: str) -> tuple[Fraction, ...]:
    try:
        # A float means the decimal that was typed: 0.1 is 1/10.
        values = tuple(e if isinstance(e, Fraction) else Fraction(str(e)) for e in entries)
    except (ValueError, ZeroDivisionError) as error:
        raise InputError(f"The table of {table} has an entry that is no number: {error}") from None
    if any(value.numerator < 0 for value in values):
        raise InputError(f"The table of {table} has a negative entry.")
    return values


class Variable:
    """A node and its table: one row per configuration of the parents, last parent fastest."""

    def __init__(
        self,
        name: str,
        states: Sequence[str],
        parents: Sequence[str],
        rows: Iterable[Iterable[Entry]],
    ) -> None:
        self.name, self.states, self.parents = name, tuple(states), tuple(parents)
        self.rows = tuple(_exact(row, name) for row in rows)
        for number, row in enumerate(self.rows, start=1):
            if len(row) != len(self.states) or sum(row) != 1:
                raise InputError(
                    f"Row {number} of the table of {name} needs {len(self.states)} entries that "
                    f"sum to 1; it has {len(row)} that sum to {sum(row)}."
                )


class Potential:
    """A non-negative function of the variables in its scope, last variable fastest."""

    def __init__(self, scope: Sequence[str], values: Iterable[Entry]) -> None:
        self.scope = tuple(scope)
        self.values = _exact(values, ", ".join(scope))


class Network(ABC):
    """A distribution that is proportional to a product of factors."""

    def __init__(self, states: Mapping[str, Sequence[str]]) -> None:
        self.states = {name: tuple(values) for name, values in states.items()}
        for name, values in self.states.items():
            if not values or len(set(values)) < len(values):
                raise InputError(f"{name!r} needs at least one state, and each only once.")

    @abstractmethod
    def _factors(self, names: Collection[str]) -> list[Factor]:
        """Factors whose product has the right marginal over these variables, up to a constant."""

    def distribution(self, name: str, given: Assignment | None = None) -> dict[str, Fraction]:
        """The posterior of one variable."""
        weights = self._weights([name], given or {})
        return {
            state: Fraction(weight, weights.sum())
            for state, weight in zip(self.states[name], weights, strict=True)
        }

    def p(self, query: Assignment, given: Assignment | None = None) -> Fraction:
        """The probability of an assignment, as in `p({"B": "t"}, given={"J": "t"})`."""
        if len(query) == 1:
            self._positions(query)
            ((name, state),) = query.items()
            return self.distribution(name, given)[state]
        given = given or {}
        self._check_query(query, given)
        factors = self._factors([*query, *given])
        total = self._possible(self._eliminate(factors, given), given)
        return Fraction(self._eliminate(factors, {**query, **given}).item(), total.item())

    def most_probable(self, given: Assignment | None = None) -> dict[str, str]:
        """The most probable joint assignment to the other variables. Ties go to earlier states."""
        given = given or {}
        factors, best = self._factors(self.states), dict(given)
        for name, states in self.states.items():
            if name not in given:
                weights = self._eliminate(factors, best, [name], np.maximum)
                best[name] = states[int(self._possible(weights, given).argmax())]
        return {name: state for name, state in best.items() if name not in given}

    def _weights(self, names: Sequence[str], given: Assignment) -> NDArray[Any]:
        self._check_query(names, given)
        return self._possible(self._eliminate(self._factors([*names, *given]), given, names), given)

    def _eliminate(
        self,
        factors: Sequence[Factor],
        given: Assignment,
        keep: Sequence[str] = (),
        combine: np.ufunc = np.add,
    ) -> NDArray[Any]:
        evidence = self._positions(given)
        return eliminate([factor.restricted(evidence) for factor in factors], keep, combine)

    def _check_names(self, names: Iterable[str]) -> None:
        for name in names:
            if name not in self.states:
                raise InputError(unknown("variable", name, self.states))

    def _check_query(self, names: Collection[str], given: Assignment) -> None:
        self._check_names([*names, *given])
        for name in names:
            if name in given:
                raise InputError(f"{name!r} is both asked for and observed.")

    def _positions(self, assignment: Assignment) -> dict[str, int]:
        self._check_names(assignment)
        for name, state in assignment.items():
            if state not in self.states[name]:
                raise InputError(f"{name}: {unknown('state', str(state), self.states[name])}")
        return {name: self.states[name].index(state) for name, state in assignment.items()}

    @staticmethod
    def _possible(weights: NDArray[Any], given: Assignment) -> NDArray[Any]:
        if not weights.any():
            evidence = ", ".join(f"{name}={state}" for name, state in given.items())
            raise InputError(
                f"The evidence {evidence} has probability zero."
                if given
                else "Every assignment has weight zero."
            )
        return weights

    def _factor(self, scope: Sequence[str], entries: Sequence[Fraction]) -> tuple[Factor, int]:
        """The table in whole numbers, and the denominator that was taken out."""
        self._check_names(scope)
        shape = [len(self.states[name]) for name in scope]
        if len(entries) != prod(shape) or len(set(scope)) < len(scope):
            raise InputError(
                f"The table over {', '.join(scope)} needs distinct variables and "
                f"{prod(shape)} entries; it has {len(entries)}."
            )
        denominator = lcm(*[entry.denominator for entry in entries])
        values = [entry.numerator * (denominator // entry.denominator) for entry in entries]
        return Factor(tuple(scope), np.array(values, dtype=object).reshape(shape)), denominator

    def assignments(self, names: Sequence[str]) -> list[dict[str, str]]:
        """Every assignment to these variables, last variable fastest."""
        rows = product(*[self.states[name] for name in names])
        return [dict(zip(names, row, strict=True)) for row in rows]


class BayesianNetwork(Network):
    def __init__(self, variables: Iterable[Variable]) -> None:
        listed = list(variables)
        self.graph = DAG(
            [variable.name for variable in listed],
            [(parent, variable.name) for variable in listed for parent in variable.parents],
        )
        self.variables = {variable.name: variable for variable in listed}
        super().__init__({variable.name: variable.states for variable in listed})
        self._tables = {
            v.name: self._factor([*v.parents, v.name], [p for row in v.rows for p in row])[0]
            for v in listed
        }

    def _factors(self, names: Collection[str]) -> list[Factor]:
        # The tables outside the ancestral set sum to one.
        return [self._tables[name] for name in self.graph.ancestral_set(names)]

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
        tables = [self._factor(potential.scope, potential.values) for potential in self.potentials]
        pairs = {pair for p in self.potentials for pair in combinations(sorted(p.scope), 2)}
        self.graph = UndirectedGraph(self.states, sorted(pairs))
        # A variable that no potential mentions still multiplies Z by its number of states.
        tables += [self._factor([name], [Fraction(1)] * len(states[name])) for name in states]
        self._tables = [factor for factor, _ in tables]
        self._denominator = prod(denominator for _, denominator in tables)

    def _factors(self, names: Collection[str]) -> list[Factor]:
        return self._tables

    def partition_function(self) -> Fraction:
        return Fraction(eliminate(self._tables).item(), self._denominator)
