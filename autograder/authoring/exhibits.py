"""The pictures and tables that wording can show."""

from collections.abc import Collection, Mapping
from itertools import pairwise

from autograder.authoring.notation import as_tex, probability
from autograder.document import Formula, Row, Table, Text
from autograder.document.figure import Figure, Line, Vertex
from autograder.document.layout import layout
from autograder.pgm import BayesianNetwork, Graph, Path


def picture(
    graph: Graph, shaded: Collection[str] = (), marked: Path | None = None, small: bool = False
) -> Figure:
    """The graph, with observed nodes shaded and a path in bold."""
    number = {node: position for position, node in enumerate(graph.nodes)}
    pairs = tuple([(number[tail], number[head]) for tail, head in graph.edges])
    width, height, centres, routes = layout(len(graph.nodes), pairs, graph.directed)
    on_path = {*pairwise(marked.nodes), *pairwise(marked.nodes[::-1])} if marked else set()
    vertices = [
        Vertex(n, x, y, n in shaded) for n, (x, y) in zip(graph.nodes, centres, strict=True)
    ]
    lines = [
        Line(route, graph.directed, edge in on_path)
        for edge, route in zip(graph.edges, routes, strict=True)
    ]
    return Figure(width, height, vertices, lines, _describe(graph, shaded, marked), small)


def _describe(graph: Graph, shaded: Collection[str], marked: Path | None) -> str:
    link = " → " if graph.directed else " – "
    facts = {
        "Nodes": graph.nodes,
        "Edges": [link.join(edge) for edge in graph.edges],
        "Observed (shaded)": [node for node in graph.nodes if node in shaded],
        "Path in bold": marked.nodes if marked else (),
    }
    return " ".join([f"{label}: {', '.join(items)}." for label, items in facts.items() if items])


def tables(network: BayesianNetwork) -> list[Table]:
    """Each node's conditional probability table."""
    return [
        Table(
            _cells(*v.parents, *[probability({v.name: state}, v.parents) for state in v.states]),
            [
                _cells(*parents.values(), *entries)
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
