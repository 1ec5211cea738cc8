"""What every format comes down to: variables with states, and a table for each."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import islice, product
from math import prod
from typing import NoReturn

from autograder.errors import InputError, unknown
from autograder.pgm.graphs import DAG
from autograder.pgm.model_files import limits
from autograder.pgm.model_files.entries import Row, normalised, within_denominator_limit
from autograder.pgm.model_files.limits import check_limit
from autograder.pgm.model_files.text import PlacedError, at, check_name, quoted
from autograder.pgm.models import Model
from autograder.pgm.networks import BayesianNetwork, Variable


@dataclass
class Table:
    """A table as the file has it. Entries are still text, and places are lines or fields."""

    name: str
    parents: Sequence[str]
    place: str
    entries: Sequence[str] | None = None
    """All of them: the variable's own state changes fastest, then the last parent's."""
    by_state: bool = False
    """In `entries`, the variable's own state changes slowest instead."""
    rows: list[tuple[tuple[str, ...], Sequence[str], str]] = field(default_factory=list)
    """The parents' states, the entries and the place of each row that has a label."""
    default: Sequence[str] | None = None
    counts: bool = False

    @property
    def empty(self) -> bool:
        return self.entries is None and self.default is None and not self.rows


def refuse_node(name: str, kind: str) -> NoReturn:
    raise InputError(
        f"{quoted(name)} is {kind}. Only discrete variables with plain tables can be read: "
        "convert it to one, or remove it."
    )


def refuse_influence_diagram(name: str, kind: str) -> NoReturn:
    raise InputError(
        f"{quoted(name)} is a {kind} node, so this is an influence diagram, not a Bayesian "
        "network. Remove its decisions and utilities."
    )


def refuse_dynamic_network() -> NoReturn:
    raise InputError("This is a dynamic network. Unroll it, and save the result.")


class Builder:
    def __init__(self) -> None:
        self.states: dict[str, tuple[str, ...]] = {}
        self._tables: dict[str, Table] = {}
        self._entries = self._state_count = 0

    def add_variable(self, name: str, states: Sequence[str]) -> None:
        check_name(name)
        if name in self.states:
            raise InputError(f"The variable {name!r} is declared twice. Rename or remove one.")
        check_limit(len(self.states) + 1, limits.MOST_VARIABLES, "variables")
        check_limit(len(states), limits.MOST_STATES, f"states of {name}")
        self._state_count += len(states)
        check_limit(self._state_count, limits.MOST_ENTRIES, "states in all")
        if not states:
            raise InputError(f"{name} has no states. List them.")
        seen = set()
        for state in states:
            check_name(state)
            if state in seen:
                raise InputError(f"{name} has the state {state!r} twice. Rename one.")
            seen.add(state)
        self.states[name] = tuple(states)

    def add_table(self, table: Table) -> None:
        for name in (table.name, *table.parents):
            check_name(name)
        if table.name in self._tables:
            raise InputError(f"{table.name} has two tables. Remove one.")
        check_limit(len(self._tables) + 1, limits.MOST_VARIABLES, "tables")
        self._tables[table.name] = table

    def check_scope(self, scope: Sequence[str]) -> int:
        """The number of entries in a table over these variables."""
        check_limit(len(scope), limits.MOST_PARENTS + 1, "variables in one table")
        for name in scope:
            if name not in self.states:
                raise InputError(unknown("variable", name, self.states))
            if scope.count(name) > 1:
                raise InputError(f"The table names {name} twice. Remove one.")
        return prod(len(self.states[name]) for name in scope)

    def reserve(self, entries: int) -> None:
        self._entries += entries
        check_limit(self._entries, limits.MOST_ENTRIES, "table entries in all")

    def model(self, description: str = "") -> Model:
        """A Bayesian network, or only its graph and states if every table is empty."""
        if not self.states:
            raise InputError("There is no variable in it. Check that it is the right file.")
        numbers = not all(table.empty for table in self._tables.values())
        for table in self._tables.values():
            with at(table.place):
                size = self.check_scope([table.name, *table.parents])
                self.reserve(size * numbers)
        for name in self.states:
            if name not in self._tables:
                raise InputError(f"{name} has no table. Add one; the file may be cut short.")
        tables = [self._tables[name] for name in self.states]
        if not numbers:
            edges = [(parent, table.name) for table in tables for parent in table.parents]
            return Model(DAG(self.states, edges), self.states, None, description)
        return Model.of(BayesianNetwork([self._variable(table) for table in tables]), description)

    def _variable(self, table: Table) -> Variable:
        states = self.states[table.name]
        known: dict[tuple[str, ...], Row] = {}
        rows = []
        with at(table.place):
            for label, entries, place in self._rows(table):
                if (row := known.get(key := tuple(entries))) is None:
                    with _in_row(table, label, place):
                        if len(entries) != len(states):
                            raise InputError(
                                f"It has {len(entries)} values and needs {len(states)}, "
                                "one for each state."
                            )
                        row = known[key] = normalised(entries, table.counts)
                rows.append(row)
            return Variable(table.name, states, table.parents, within_denominator_limit(rows))

    def _rows(self, table: Table) -> Iterator[tuple[tuple[str, ...], Sequence[str], str]]:
        """The label, entries and place of every row, last parent fastest."""
        if table.empty:
            raise InputError(f"The table of {table.name} has no values. Fill it in.")
        labelled = self._labelled(table)
        width = len(self.states[table.name])
        height = prod(len(self.states[parent]) for parent in table.parents)
        if (entries := table.entries) is not None:
            if labelled:
                raise InputError(f"{table.name} has both a whole table and rows. Keep one form.")
            if len(entries) != width * height:
                raise InputError(
                    f"The table of {table.name} has {len(entries)} values and needs "
                    f"{width * height}. Check its parents and states; decimals take a point."
                )
        for number, label in enumerate(product(*[self.states[name] for name in table.parents])):
            if entries is not None:
                whole = slice(number * width, (number + 1) * width)
                yield label, entries[number::height] if table.by_state else entries[whole], ""
            elif label in labelled:
                yield label, *labelled[label]
            elif table.default is not None:
                yield label, table.default, ""
            else:
                raise InputError(f"{_row_name(table, label)} is missing. Add it.")

    def _labelled(self, table: Table) -> dict[tuple[str, ...], tuple[Sequence[str], str]]:
        valid = [frozenset(self.states[parent]) for parent in table.parents] if table.rows else []
        rows: dict[tuple[str, ...], tuple[Sequence[str], str]] = {}
        for label, entries, place in table.rows:
            if len(label) != len(valid):
                raise PlacedError(
                    f"{place}: The row {quoted(', '.join(islice(label, 40)))} of {table.name} "
                    f"needs one state for each parent ({', '.join(table.parents) or 'none'})."
                )
            for parent, state, states in zip(table.parents, label, valid, strict=True):
                if state not in states:
                    problem = unknown("state", state[: limits.LONGEST_NAME], self.states[parent])
                    raise PlacedError(f"{place}: In the table of {table.name}, {parent}: {problem}")
            if label in rows:
                raise PlacedError(f"{place}: {_row_name(table, label)} is given twice. Remove one.")
            rows[label] = entries, place
        return rows


def _row_name(table: Table, label: Sequence[str]) -> str:
    given = ", ".join(map("=".join, zip(table.parents, label, strict=True)))
    return f"The row of {table.name} for {given}" if given else f"The table of {table.name}"


@contextmanager
def _in_row(table: Table, label: Sequence[str], place: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise PlacedError(f"{place or table.place}: {_row_name(table, label)}: {error}") from None
