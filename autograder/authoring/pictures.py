"""Pictures of graphs, each with a description in words."""

from collections.abc import Collection, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

from msgspec.structs import replace

from autograder.authoring.notation import as_words
from autograder.document.figure import POINT, RADIUS, Figure, Line, Vertex, dashes, stretch_for
from autograder.document.grid import STEP, on_grid, plate
from autograder.document.layout import layout
from autograder.pgm import Graph, Path
from autograder.pgm.graphs import Edge


class Plan(NamedTuple):
    """How a model is drawn in the textbooks."""

    places: Mapping[str, tuple[float, float]]
    """Each node's column and row, from the top left. Neighbours are about 1 apart."""
    plates: Mapping[str, Collection[str]] = {}
    """The nodes of each plate, by its label."""
    squares: Collection[str] = ()
    constants: Collection[str] = ()
    """Nodes with no outline, such as fixed hyperparameters."""
    notes: Sequence[tuple[object, float, float]] = ()
    """Short texts or numbers, each with its column and row. The description leaves them out."""


def picture(
    graph: Graph,
    shaded: Collection[str] = (),
    marked: Path | None = None,
    small: bool = False,
    *,
    dashed: Collection[Edge] = (),
    frame: Graph | None = None,
    caption: str = "",
    plan: Plan | None = None,
) -> Figure:
    """The graph, with observed nodes shaded, a path in bold and some of its edges dashed.

    Graphs that share a `frame`, which has the edges of them all, are laid out alike.
    """
    frame = frame or graph
    placed = _planned(frame, plan) if plan else _laid_out(frame)
    route_of = {edge: line.points for edge, line in zip(frame.edges, placed.lines, strict=False)}
    on_path = {*pairwise(marked.nodes), *pairwise(marked.nodes[::-1])} if marked else set()
    vertex_of = dict(zip(frame.nodes, placed.vertices, strict=False))
    vertices = [
        replace(vertex_of[n], shaded=True) if n in shaded else vertex_of[n] for n in graph.nodes
    ]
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
        **{
            f"In the plate {label}": nodes for label, nodes in (plan.plates if plan else {}).items()
        },
        "Constants": plan.constants if plan else (),
        "Observed (shaded)": [node for node in graph.nodes if node in shaded],
        "Path in bold": marked.nodes if marked else (),
    }
    words = " ".join([f"{label}: {', '.join(items)}." for label, items in facts.items() if items])
    vertices += placed.vertices[len(frame.nodes) :]
    lines += placed.lines[len(frame.edges) :]
    return Figure(placed.width, placed.height, vertices, lines, words, small, caption)


def _numbered_edges(graph: Graph) -> tuple[tuple[int, int], ...]:
    number = {node: position for position, node in enumerate(graph.nodes)}
    return tuple([(number[tail], number[head]) for tail, head in graph.edges])


def _laid_out(graph: Graph) -> Figure:
    stretches = tuple(map(stretch_for, graph.nodes))
    width, height, centres, routes = layout(stretches, _numbered_edges(graph), graph.directed)
    nodes = zip(graph.nodes, centres, stretches, strict=True)
    vertices = [Vertex(name, x, y, False, stretch) for name, (x, y), stretch in nodes]
    return Figure(width, height, vertices, [Line(route, False) for route in routes], "")


def _planned(graph: Graph, plan: Plan) -> Figure:
    """The graph's own nodes and edges come first, then the notes and plates."""

    def vertex(name: str, column: float, row: float, bare: bool) -> Vertex:
        placed = Vertex(name, round(column * STEP), round(row * STEP), False, stretch_for(name))
        return replace(
            placed, outline="none" if bare else "square" if name in plan.squares else "round"
        )

    nodes = {name: vertex(name, *plan.places[name], name in plan.constants) for name in graph.nodes}
    notes = [vertex(as_words(note), column, row, True) for note, column, row in plan.notes]
    boxes = []
    for label, members in plan.plates.items():
        inside = sum({*other} < {*members} for other in plan.plates.values())
        (left, top), (right, bottom) = plate([nodes[name] for name in members], inside)
        boxes.append(((left, top), (right, top), (right, bottom), (left, bottom), (left, top)))
        notes.append(Vertex(label, right - 8 * POINT, bottom - 8 * POINT, outline="none"))
    # The margin that a node needs would be too much around a plate or a note.
    reach = [
        (x + RADIUS * s, y + RADIUS * s)
        for box in boxes
        for (x, y), s in ((box[0], 1), (box[2], -1))
    ]
    reach += [
        (note.x + side * note.stretch, note.y)
        for note in notes[: len(plan.notes)]
        for side in (1, -1)
    ]
    own = tuple(nodes.values())
    width, height, centres, routes = on_grid(own, _numbered_edges(graph), tuple(reach))
    dx, dy = centres[0][0] - own[0].x, centres[0][1] - own[0].y
    vertices = [replace(v, x=v.x + dx, y=v.y + dy) for v in (*own, *notes)]
    frames = [tuple([(x + dx, y + dy) for x, y in box]) for box in boxes]
    return Figure(width, height, vertices, [Line(route, False) for route in routes + frames], "")
