"""The tables that wording can show."""

from collections.abc import Iterable, Mapping

from autograder.authoring.notation import as_tex, probability
from autograder.document import Formula, Row, Table, Text
from autograder.document.figure import Figure
from autograder.pgm import BayesianNetwork


def table(header: Iterable[object], rows: Iterable[Iterable[object]]) -> Table:
    """Every cell is set as mathematics."""
    return Table(_cells(*header), [_cells(*row) for row in rows])


def tables(network: BayesianNetwork) -> list[Table]:
    """Each node's conditional probability table."""
    return [
        table(
            [*v.parents, *[probability({v.name: state}, v.parents) for state in v.states]],
            [
                [*parents.values(), *entries]
                for parents, entries in zip(network.assignments(v.parents), v.rows, strict=True)
            ],
        )
        for v in network.variables.values()
    ]


def states_table(states: Mapping[str, int]) -> Table:
    return Table([["Variable"], *_cells(*states)], [[["States"], *_cells(*states.values())]])


def _cells(*values: object) -> list[Text]:
    return [[Formula(as_tex(value))] for value in values]


def row(*items: Figure | Table) -> Row:
    return Row(list(items))
