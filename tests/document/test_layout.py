from itertools import combinations, pairwise
from math import dist

import numpy as np
import pytest

from autograder.authoring.pictures import picture
from autograder.document.figure import RADIUS
from autograder.document.layout import crossings
from autograder.pgm import DAG, UndirectedGraph, random_dag, random_graph
from autograder.rng import Rng


@pytest.mark.parametrize("draw", [random_dag, random_graph])
@pytest.mark.parametrize(
    ("nodes", "edges", "most_crossings"), [(7, 8, 0.05), (9, 11, 0.3), (12, 20, 6)]
)
def test_no_edge_touches_another_node_and_few_cross(draw, nodes, edges, most_crossings, capfd):
    rng, total = Rng("layout"), 0
    for _ in range(60):
        graph = draw(rng, nodes, edges)
        figure = picture(graph)
        centres = {vertex.name: (vertex.x, vertex.y) for vertex in figure.vertices}
        assert min(dist(*pair) for pair in combinations(centres.values(), 2)) > 2 * RADIUS
        for edge, line in zip(graph.edges, figure.lines, strict=True):
            along = np.concatenate([np.linspace(a, b, 50) for a, b in pairwise(line.points)])
            assert (along >= 0).all()
            assert (along <= (figure.width, figure.height)).all()
            for node, end in zip(edge, along[[0, -1]], strict=True):
                assert dist(centres[node], end) == pytest.approx(RADIUS, abs=1)
            for other in centres.keys() - set(edge):
                assert np.linalg.norm(along - centres[other], axis=1).min() > RADIUS
        total += crossings([line.points for line in figure.lines])
    assert total / 60 <= most_crossings
    assert capfd.readouterr().err == ""


def test_a_picture_does_not_depend_on_names_or_on_what_was_drawn_before():
    def places(edges, names):
        centres = {v.name: (v.x, v.y) for v in picture(DAG("ABCD", edges)).vertices}
        return [centres[name] for name in names]

    assert places(["AB", "BC", "AC", "CD"], "ABCD") == places(["DC", "CA", "DA", "AB"], "DCAB")


def test_crossings_are_counted():
    assert crossings([[(0, 0), (9, 9)], [(0, 9), (9, 0)], [(9, 9), (20, 9)]]) == 1


@pytest.mark.parametrize("graph", [DAG("A"), UndirectedGraph("A"), UndirectedGraph("ABC", ["AB"])])
def test_a_graph_need_not_be_connected(graph):
    assert [vertex.shaded for vertex in picture(graph, ["A"]).vertices] == [
        n == "A" for n in graph.nodes
    ]
