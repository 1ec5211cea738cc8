"""Cliques, triangulations and junction trees, against published counts and brute force."""

from itertools import combinations

import networkx as nx
import pytest
from oracles.undirected import maximal_subsets, subsets

from autograder.errors import InputError
from autograder.pgm import Statement, UndirectedGraph, random_dag, random_graph, separated
from autograder.pgm.drawing.random_undirected import (
    Piece,
    glued_graph,
    random_graph_where,
    random_orientation,
)
from autograder.pgm.structure.cliques import maximal_cliques, missing_edges
from autograder.pgm.structure.junction_trees import clique_trees, has_running_intersection
from autograder.pgm.structure.moralisation import marriages, pruned
from autograder.pgm.structure.triangulation import (
    chordless_cycles,
    is_triangulated,
    made_of_triangles,
    minimal_triangulations,
)
from autograder.rng import Rng

LABELLED_CHORDAL_GRAPHS = [1, 2, 8, 61, 822]


def ring(names):
    return UndirectedGraph(names, zip(names, names[1:] + names[0], strict=True))


@pytest.mark.parametrize(("nodes", "count"), list(enumerate(LABELLED_CHORDAL_GRAPHS, start=1)))
def test_the_number_of_chordal_graphs(nodes, count):
    names = "ABCDE"[:nodes]
    graphs = [UndirectedGraph(names, edges) for edges in subsets(list(combinations(names, 2)))]
    assert sum(map(is_triangulated, graphs)) == count
    assert sum(not chordless_cycles(graph) for graph in graphs) == count


def test_cliques_and_chordless_cycles_of_random_graphs():
    for seed in range(60):
        graph = random_graph(Rng(str(seed)), 8, 8 + seed % 12)
        other = nx.Graph(graph.edges)
        assert maximal_cliques(graph) == sorted(maximal_subsets(other))
        cycles = chordless_cycles(graph)
        expected = [sorted(cycle) for cycle in nx.chordless_cycles(other) if len(cycle) > 3]
        assert sorted(map(sorted, cycles)) == sorted(expected)
        assert all(nx.is_path(other, cycle + cycle[:1]) for cycle in cycles)


@pytest.mark.parametrize(("names", "catalan"), [("ABC", 1), ("ABCDE", 5), ("ABCDEFG", 42)])
def test_a_cycle_has_a_catalan_number_of_minimal_triangulations(names, catalan):
    assert len(minimal_triangulations(ring(names))) == catalan


def test_minimal_triangulations_against_every_set_of_chords():
    sizes = set()
    for seed in range(20):
        graph = random_graph(Rng(str(seed)), 6, 8 + seed % 2)
        enough = [
            chords
            for chords in subsets(missing_edges(graph, graph.nodes))
            if nx.is_chordal(nx.Graph([*graph.edges, *chords]))
        ]
        minimal = [c for c in enough if not any(set(other) < set(c) for other in enough)]
        assert minimal_triangulations(graph) == minimal
        sizes.add(len(set(map(len, minimal))))
    assert max(sizes) > 1, "no graph had a minimal set that is not a smallest one"


def test_a_wheel_is_made_of_triangles_but_not_triangulated():
    wheel = UndirectedGraph("ABCDH", [*ring("ABCD").edges, *zip("ABCD", "HHHH", strict=True)])
    assert made_of_triangles(wheel)
    assert not is_triangulated(wheel)
    assert not made_of_triangles(ring("ABCD"))


def test_running_intersection_is_as_defined():
    verdicts = set()
    for seed in range(20):
        graph = glued_graph(Rng(str(seed)), [Piece(4), Piece(4, 3), Piece(3), Piece(3, 1)])
        cliques = {str(n): clique for n, clique in enumerate(maximal_cliques(graph))}
        holders = [[n for n in cliques if node in cliques[n]] for node in graph.nodes]
        for tree in clique_trees(cliques):
            expected = all(nx.is_connected(nx.Graph(tree).subgraph(own)) for own in holders)
            assert has_running_intersection(cliques, tree) == expected
            verdicts.add(expected)
    assert verdicts == {True, False}


def test_the_moral_ancestral_graph_decides_d_separation():
    for seed in range(200):
        rng = Rng(str(seed))
        graph = random_dag(rng, 7, 8)
        x, y, *observed = rng.sample(graph.nodes, 2 + seed % 3)
        moral = pruned(graph, Statement.about(graph, [x], [y], observed)).moral_graph()
        expected = nx.is_d_separator(nx.DiGraph(graph.edges), x, y, set(observed))
        assert separated(moral, [x], [y], observed) == expected


def test_only_a_triangulated_graph_is_oriented_without_marriages():
    for seed in range(30):
        graph = random_graph_where(rng := Rng(str(seed)), 6, 8, is_triangulated)
        assert marriages(random_orientation(rng, graph)) == ()
    with pytest.raises(InputError, match="not triangulated"):
        random_orientation(Rng("ring"), ring("ABCD"))
