from fractions import Fraction
from itertools import combinations, product
from math import prod

import networkx as nx

from oracles import network_graph


def separation(given):
    graph = network_graph(given, nx.Graph)

    def reached(s):
        return nx.node_connected_component(nx.restricted_view(graph, s["observed"], []), *s["x"])

    return [[reached(s).isdisjoint(s["y"])] for s in given["statements"]]


def subsets(items):
    return [s for size in range(len(items) + 1) for s in combinations(sorted(items), size)]


def complete_subsets(graph):
    return [s for s in subsets(graph) if s and all(graph.has_edge(*e) for e in combinations(s, 2))]


def maximal_subsets(graph):
    complete = complete_subsets(graph)
    return [s for s in complete if not any(set(s) < set(other) for other in complete)]


def cliques(given):
    maximal = maximal_subsets(network_graph(given, nx.Graph))

    def largest(node):
        size = max(len(clique) for clique in maximal if node in clique)
        (only,) = [clique for clique in maximal if node in clique and len(clique) == size]
        return set(only)

    if given["x"] is None:
        return [[maximal]]
    return [[maximal], [sorted(largest(given["x"]) & largest(given["y"]))]]


def entry(factor, states, world):
    rows = list(product(*[states[name] for name in factor["scope"]]))
    return Fraction(factor["values"][rows.index(tuple(world[name] for name in factor["scope"]))])


def worlds(states):
    return [dict(zip(states, values, strict=True)) for values in product(*states.values())]


def partition_function(given):
    def weight(event):
        return sum(
            prod(entry(factor, given["states"], world) for factor in given["factors"])
            for world in worlds(given["states"])
            if event.items() <= world.items()
        )

    z = weight({})
    return [[z], [weight(given["assignment"]) / z], [weight(given["query"]) / z]]


def pairwise_graph(given):
    graph = nx.complete_graph(given["nodes"])
    graph.remove_edges_from(given["independent_given_the_rest"])
    return graph


def hammersley_clifford(given):
    graph = pairwise_graph(given)
    complete = complete_subsets(graph)
    return [[list(graph.edges)]] + [
        [all(any(set(s) <= set(scope) for scope in form) for s in complete)]
        for form in given["forms"]
    ]


def triangulation(given):
    graph, minimal = network_graph(given, nx.Graph), []
    inside = {pair for c in nx.chordless_cycles(graph) for pair in combinations(sorted(c), 2)}
    for chords in subsets([pair for pair in inside if not graph.has_edge(*pair)]):
        if not any(set(smaller) <= set(chords) for smaller in minimal) and nx.is_chordal(
            nx.Graph([*graph.edges, *chords])
        ):
            minimal.append(list(chords))
    return [[nx.is_chordal(network_graph(g, nx.Graph))] for g in given["graphs"]] + [minimal]


def junction_tree(given):
    numbered, trees = given["cliques"], []
    found = nx.chordal_graph_cliques(network_graph(given, nx.Graph))
    assert sorted(map(sorted, found)) == sorted(numbered.values())
    holders = [{n for n in numbered if node in numbered[n]} for node in given["nodes"]]
    for code in product(range(len(numbered)), repeat=len(numbered) - 2):
        links = [(str(a + 1), str(b + 1)) for a, b in nx.from_prufer_sequence(code).edges]
        # Part of a tree is connected when it has one edge fewer than nodes.
        if all(sum(set(link) <= own for link in links) == len(own) - 1 for own in holders):
            trees.append(links)

    def joint(world):
        above, below = (
            prod(entry(factor, given["states"], world) for factor in given[name])
            for name in ("clique_potentials", "separator_potentials")
        )
        return above / below

    assert sum(map(joint, worlds(given["states"]))) == 1
    return [trees, [joint(given["assignment"])]]


def moralisation(given):
    graph = network_graph(given)
    added = nx.difference(nx.moral_graph(graph), graph.to_undirected())
    return [[list(added.edges)]] + [
        [nx.is_d_separator(graph, set(s["x"]), set(s["y"]), set(s["observed"]))]
        for s in given["statements"]
    ]


def has_perfect_map(graph):
    if graph.is_directed():
        return nx.moral_graph(graph).number_of_edges() == graph.number_of_edges()
    return nx.is_chordal(graph)


def typed_graphs(given):
    return [
        network_graph(given | g, nx.DiGraph if g["directed"] else nx.Graph) for g in given["graphs"]
    ]


def expressibility(given):
    graphs = typed_graphs(given)
    (last,) = typed_graphs(given | {"graphs": [given["last_graph"]]})
    assert not has_perfect_map(last)
    for size in range(3, len(last) + 1):
        parts = combinations(last, size)
        if smallest := [list(s) for s in parts if not has_perfect_map(last.subgraph(s).copy())]:
            break
    return [[has_perfect_map(graph)] for graph in graphs] + [smallest]
