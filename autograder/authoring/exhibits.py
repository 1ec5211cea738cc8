"""The pictures and tables that wording can show."""

from collections.abc import Collection, Iterable, Mapping
from itertools import pairwise

from autograder.authoring.notation import as_tex, probability
from autograder.document import Formula, Row, Table, Text
from autograder.document.figure import Figure, Line, Vertex, dashes
from autograder.document.layout import layout
from autograder.pgm import BayesianNetwork, Graph, Path
from autograder.pgm.graphs import Edge


def picture(
    graph: Graph,
    shaded: Collection[str] = (),
    marked: Path | None = None,
    small: bool = False,
    *,
    dashed: Collection[Edge] = (),
    frame: Graph | None = None,
    caption: str = "",
) -> Figure:
    """The graph, with observed nodes shaded, a path in bold and some of its edges dashed.

    Graphs that share a `frame`, which has the edges of them all, are laid out alike.
    """
    frame = frame or graph
    number = {node: position for position, node in enumerate(frame.nodes)}
    pairs = tuple([(number[tail], number[head]) for tail, head in frame.edges])
    width, height, centres, routes = layout(len(frame.nodes), pairs, frame.directed)
    route_of = dict(zip(frame.edges, routes, strict=True))
    on_path = {*pairwise(marked.nodes), *pairwise(marked.nodes[::-1])} if marked else set()
    vertices = [Vertex(node, *centres[number[node]], node in shaded) for node in graph.nodes]
    lines, added = [], []
    for edge in graph.edges:
        route = route_of.get(edge) or route_of[edge[::-1]][::-1]
        line = Line(route, graph.directed, edge in on_path)
        if edge in dashed or edge[::-1] in dashed:
            added.append(edge)
            lines += dashes(line)
        else:
            lines.append(line)
    link = " → " if graph.directed else " – "
    facts = {
        "Nodes": graph.nodes,
        "Edges": [link.join(edge) for edge in graph.edges if edge not in added],
        "Dashed": [link.join(edge) for edge in added],
        "Observed (shaded)": [node for node in graph.nodes if node in shaded],
        "Path in bold": marked.nodes if marked else (),
    }
    words = " ".join([f"{label}: {', '.join(items)}." for label, items in facts.items() if items])
    return Figure(width, height, vertices, lines, words, small, caption)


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
