"""Placing a graph on the page.

Graphviz places the nodes: in layers for a DAG, and by springs for an undirected graph or where
layers would cross. An edge is straight, as in a textbook, unless it would graze a node; then it
follows Graphviz's curve, which goes around.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from itertools import combinations, pairwise
from math import atan2, cos, dist, sin
from typing import NamedTuple

from pygraphviz import AGraph

from autograder.document.figure import POINT, RADIUS, Point, Vertex, rim, spine
from autograder.document.numbering import standard_numbers

Pairs = tuple[tuple[int, int], ...]
Route = Sequence[Point]
Stretches = tuple[int, ...]

CLEARANCE = RADIUS + 5 * POINT
_MARGIN = RADIUS + 2 * POINT
_SPRING_STARTS = 6
_TALLEST = 190 * POINT
_WIDEST = 520 * POINT
_INCH = 72 * POINT
_LAYERS = "nodesep=0.45; ranksep=0.36"


class Layout(NamedTuple):
    width: int
    height: int
    centres: list[Point]
    routes: list[tuple[Point, ...]]


class _Drawing(NamedTuple):
    centres: list[Point]
    routes: list[Route]
    """From centre to centre."""
    faults: int
    """Crossings, and pairs of nodes that are too close."""


@lru_cache(maxsize=256)
def layout(stretches: Stretches, edges: Pairs, directed: bool) -> Layout:
    """Where to draw the nodes, numbered from zero, and the edges."""
    if any(stretches):
        drawing = _best(_with_long_names(stretches, edges, directed))
    else:
        drawing = _best(_attempts(len(stretches), edges, directed))
    placed = zip(drawing.centres, stretches, strict=True)
    return framed([Vertex("", *centre, stretch=s) for centre, s in placed], edges, drawing.routes)


def framed(
    vertices: Sequence[Vertex], edges: Pairs, paths: Sequence[Route], others: Route = ()
) -> Layout:
    """Moved to the top left corner, with each edge cut off at the rims of its nodes."""
    spines = [spine((v.x, v.y), v.stretch) for v in vertices]
    xs, ys = zip(*[point for points in (*spines, *paths, others) for point in points], strict=True)
    left, top = min(xs) - _MARGIN, min(ys) - _MARGIN
    centres = [(v.x - left, v.y - top) for v in vertices]
    routes = []
    for (tail, head), (start, *bends, end) in zip(edges, paths, strict=True):
        ends = spines[tail] + spines[head]
        bends = [bend for bend in bends if min([dist(bend, point) for point in ends]) > _MARGIN]
        first, last = (bends[0], bends[-1]) if bends else (end, start)
        route = (rim(vertices[tail], first), *bends, rim(vertices[head], last))
        routes.append(tuple([(x - left, y - top) for x, y in route]))
    return Layout(max(xs) - left + _MARGIN, max(ys) - top + _MARGIN, centres, routes)


@lru_cache(maxsize=2048)
def _layered(nodes: int, edges: Pairs) -> _Drawing:
    drawing = _graphviz("dot", _LAYERS, (0,) * nodes, edges)
    xs, ys = zip(*drawing.centres, strict=True)
    if max(ys) - min(ys) > max(_TALLEST, max(xs) - min(xs)):
        return _turned(drawing, atan2(-1, 0))
    return drawing


def _best(attempts: Iterator[_Drawing]) -> _Drawing:
    """The first drawing without a fault, or else the first with the fewest."""
    tried = []
    for drawing in attempts:
        if not drawing.faults:
            return drawing
        tried.append(drawing)
    return min(tried, key=lambda drawing: drawing.faults)


def _attempts(nodes: int, edges: Pairs, directed: bool) -> Iterator[_Drawing]:
    if directed:
        yield _by_shape(_layered, nodes, edges, directed=True)
    yield _by_shape(_without_arrows, nodes, edges, directed=False)


def _with_long_names(stretches: Stretches, edges: Pairs, directed: bool) -> Iterator[_Drawing]:
    """Such a drawing cannot be turned, so one that is too wide for a page counts as faulty."""
    attempts = [("dot", "nodesep=0.25; ranksep=0.4"), ("dot", "nodesep=0.3; rankdir=LR")]
    springs = [("neato", f"start={n}; overlap=scale; edge[len=1.2]") for n in range(1, 4)]
    for program, settings in attempts + springs * (not directed):
        drawing = _graphviz(program, settings, stretches, edges)
        xs = [x for x, _ in drawing.centres]
        excess = max(0, max(xs) - min(xs) + 2 * max(stretches) - _WIDEST)
        if program == "dot" or all(len(route) == 2 for route in drawing.routes):
            yield drawing._replace(faults=drawing.faults + -(-excess // _INCH) * 2)


def _by_shape(
    draw: Callable[[int, Pairs], _Drawing], nodes: int, edges: Pairs, directed: bool
) -> _Drawing:
    """Draw the graph under its standard numbering, as a class has many graphs of each shape."""
    number = standard_numbers(nodes, edges, directed)
    renumbered = [(number[tail], number[head]) for tail, head in edges]
    standard = tuple(sorted((a, b) if directed or a < b else (b, a) for a, b in renumbered))
    drawing = draw(nodes, standard)
    route = dict(zip(standard, drawing.routes, strict=True))
    routes = [route.get(edge) or route[edge[::-1]][::-1] for edge in renumbered]
    return _Drawing([drawing.centres[n] for n in number], routes, drawing.faults)


@lru_cache(maxsize=2048)
def _without_arrows(nodes: int, edges: Pairs) -> _Drawing:
    def attempts() -> Iterator[_Drawing]:
        for start in range(_SPRING_STARTS):
            if start == _SPRING_STARTS // 2:
                yield from (_hung_from(root, nodes, edges) for root in range(min(nodes, 12)))
            drawing = _sprung(nodes, edges, start + 1)
            # Only the layered layout routes edges around nodes.
            if all(len(route) == 2 for route in drawing.routes):
                yield drawing

    return _best(attempts())


def _hung_from(root: int, nodes: int, edges: Pairs) -> _Drawing:
    """Layers by distance from the root, which untangle the parallel paths that springs cross."""
    reached = [root]
    for node in reached:
        reached += [
            b if a == node else a for a, b in edges if node in (a, b) and not {a, b} <= {*reached}
        ]
    downward = [a in reached and reached.index(a) < reached.index(b) for a, b in edges]
    drawing = _layered(
        nodes, tuple(e if down else e[::-1] for e, down in zip(edges, downward, strict=True))
    )
    routes = [r if down else r[::-1] for r, down in zip(drawing.routes, downward, strict=True)]
    # A detour is no better than a crossing: a textbook draws a clique of four as a crossed square.
    detours = sum(len(route) > 2 for route in routes)
    return _Drawing(drawing.centres, routes, drawing.faults + detours)


def _sprung(nodes: int, edges: Pairs, start: int) -> _Drawing:
    drawing = _graphviz("neato", f"start={start}; edge[len=0.8]", (0,) * nodes, edges)
    one, other = max(
        combinations(drawing.centres, 2), key=lambda pair: dist(*pair), default=((0, 0),) * 2
    )
    return _turned(drawing, -atan2(other[1] - one[1], other[0] - one[0]))


def _turned(drawing: _Drawing, angle: float) -> _Drawing:
    def turn(points: Route) -> list[Point]:
        return [(round(x * across - y * along), round(x * along + y * across)) for x, y in points]

    across, along = round(cos(angle), 6), round(sin(angle), 6)
    return _Drawing(
        turn(drawing.centres), [turn(route) for route in drawing.routes], drawing.faults
    )


def _graphviz(program: str, settings: str, stretches: Stretches, edges: Pairs) -> _Drawing:
    nodes = [
        f"{n}[shape=box, width={2 * (RADIUS + stretch) / _INCH}]" if stretch else str(n)
        for n, stretch in enumerate(stretches)
    ]
    size = 2 * RADIUS / _INCH
    # Labels would make Graphviz load fonts, which is slow and depends on the machine.
    source = (
        f"digraph {{ {settings}; edge[dir=none]; "
        f'node[shape=circle, fixedsize=true, label="", width={size}, height={size}]; '
        f"{'; '.join(nodes)}; {'; '.join(f'{a} -> {b}' for a, b in edges)} }}"
    )
    with AGraph(string=source) as graph:
        plain = graph.draw(format="plain", prog=program).decode()
    centres: list[Point] = []
    curves: dict[tuple[int, int], list[str]] = {}
    for line in plain.splitlines():
        match line.split():
            case ["node", _, x, y, *_]:
                centres += _points([x, y])
            case ["edge", tail, head, _, *coordinates, _, _]:
                curves[int(tail), int(head)] = coordinates
    routes: list[Route] = []
    spines = list(map(spine, centres, stretches))
    for edge in edges:
        start, end = centres[edge[0]], centres[edge[1]]
        if is_clear((start, end), edge, spines):
            routes.append((start, end))
        else:
            routes.append((start, *flattened(_points(curves[edge])), end))
    crowded = sum(dist(*pair) < 3 * RADIUS for pair in combinations(centres, 2))
    return _Drawing(centres, routes, crowded + crossings(routes))


def _points(inches: Sequence[str]) -> list[Point]:
    pairs = zip(inches[::2], inches[1::2], strict=True)
    return [(round(_INCH * float(x)), -round(_INCH * float(y))) for x, y in pairs]


def flattened(controls: Sequence[Point], pieces: int = 6) -> list[Point]:
    """Points along a chain of cubic Bezier curves."""
    points = []
    for first in range(0, len(controls) - 1, 3):
        (ax, ay), (bx, by), (cx, cy), (dx, dy) = controls[first : first + 4]
        for piece in range(1, pieces + 1):
            t, s = piece / pieces, 1 - piece / pieces
            a, b, c, d = s * s * s, 3 * s * s * t, 3 * s * t * t, t * t * t
            x, y = a * ax + b * bx + c * cx + d * dx, a * ay + b * by + c * cy + d * dy
            points.append((round(x), round(y)))
    return points


def is_clear(route: Route, edge: tuple[int, int], spines: Sequence[Route]) -> bool:
    """Whether the edge's route keeps away from all other nodes."""
    others = [point for n, points in enumerate(spines) if n not in edge for point in points]
    return all(
        distance_to_segment(point, *piece) >= CLEARANCE
        for piece in pairwise(route)
        for point in others
    )


def distance_to_segment(point: Point, start: Point, end: Point) -> float:
    dx, dy = end[0] - start[0], end[1] - start[1]
    share = ((point[0] - start[0]) * dx + (point[1] - start[1]) * dy) / (dx * dx + dy * dy or 1)
    share = 0 if share < 0 else 1 if share > 1 else share
    return dist(point, (start[0] + share * dx, start[1] + share * dy))


def crossings(routes: Sequence[Route]) -> int:
    def side(a: Point, b: Point, c: Point) -> float:
        return (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])

    return sum(
        side(a, b, c) * side(a, b, d) < 0 and side(c, d, a) * side(c, d, b) < 0
        for one, other in combinations(routes, 2)
        for a, b in pairwise(one)
        for c, d in pairwise(other)
    )
