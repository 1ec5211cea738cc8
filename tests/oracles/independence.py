from itertools import combinations
from math import prod

import networkx as nx
import pyagrum

from oracles import is_open, network_graph


def independence(given):
    graph = network_graph(given)
    return [
        [nx.is_d_separator(graph, set(s["x"]), set(s["y"]), set(s["observed"]))]
        for s in given["statements"]
    ]


def open_path(given):
    graph = network_graph(given)
    paths = nx.all_simple_paths(graph.to_undirected(), given["x"], given["y"])
    return [[path for path in paths if is_open(graph, path, given["observed"])]]


def subsets(nodes):
    return [set(s) for size in range(len(nodes) + 1) for s in combinations(sorted(nodes), size)]


def guarantees(graph):
    """I(G), between single nodes."""
    return {
        (x, y, frozenset(observed))
        for x, y in combinations(sorted(graph), 2)
        if not graph.has_edge(x, y) and not graph.has_edge(y, x)
        for observed in subsets(set(graph) - {x, y})
        if nx.is_d_separator(graph, x, y, observed)
    }


def connection(given):
    graph, path = network_graph(given), given["path"]
    triples = list(zip(path, path[1:], path[2:], strict=False))
    serial, diverging, converging = given["connections"]
    names = [
        [(diverging, serial, converging)[graph.has_edge(a, b) + graph.has_edge(c, b)]]
        for a, b, c in triples
    ]
    blockers = [[[t[1] for t in triples if not is_open(graph, t, z)]] for z in given["observed"]]
    return names + blockers


def separated_nodes(given):
    graph, x, observed = network_graph(given), given["x"], set(given["observed"])
    return [[[n for n in set(graph) - observed - {x} if nx.is_d_separator(graph, x, n, observed)]]]


def separating_set(given):
    graph, x, y = network_graph(given), given["x"], given["y"]
    found = [z for z in subsets(set(graph) - {x, y}) if nx.is_minimal_d_separator(graph, x, y, z)]
    if given["separating_sets"] == "smallest":
        found = [z for z in found if len(z) == len(found[0])]
    return [[sorted(z) for z in found]]


def markov_blanket(given):
    """The nodes that still matter when all the others are observed."""
    graph, x = network_graph(given, nx.DiGraph if given["directed"] else nx.Graph), given["x"]

    def matters(node):
        if given["directed"]:
            return not nx.is_d_separator(graph, x, node, set(graph) - {x, node})
        return nx.has_path(graph.subgraph([x, node]), x, node)

    return [[[node for node in graph if node != x and matters(node)]]]


def same_independences(one, other):
    """Each graph has the other's local Markov property."""
    return all(
        nx.is_d_separator(b, {node}, rest, set(a.pred[node]))
        for a, b in ((one, other), (other, one))
        for node in a
        if (rest := set(a) - {node, *a.pred[node], *nx.descendants(a, node)})
    )


def equivalence(given):
    graph = network_graph(given)
    others = [network_graph(given | {"edges": edges}) for edges in given["graphs"]]
    network = pyagrum.BayesNet()
    for node in graph:
        network.add(node, 2)
    network.addArcs(list(graph.edges))
    arcs = pyagrum.EssentialGraph(network).arcs()
    compelled = [tuple(network.variable(end).name() for end in arc) for arc in arcs]
    return [*[[same_independences(graph, other)] for other in others], [compelled]]


def graph_filter(given):
    facts = {(*s["x"], *s["y"], frozenset(s["observed"])) for s in given["independences"]}
    graphs = [network_graph(given | {"edges": edges}) for edges in given["graphs"]]
    new, states = graphs[0].copy(), given["states"]
    if "added_to_first" in given:
        new.add_edge(*given["added_to_first"])
    else:
        new.remove_edge(*given["removed_from_first"])
    x, y, observed = (set(given["statement"][side]) for side in ("x", "y", "observed"))
    before, after = (nx.is_d_separator(graph, x, y, observed) for graph in (graphs[0], new))
    effects = [[["neither", "new"], ["old", "both"]][before][after]]
    fixed = given["parameters"] == "free"
    count = sum((states[n] - fixed) * prod(states[p] for p in new.pred[n]) for n in new)
    return [*[[guarantees(graph) <= facts] for graph in graphs], effects, [count]]
