from itertools import combinations, product
from math import prod

import networkx as nx

from oracles import network_graph


def dimension(given, edges):
    import pyagrum

    network = pyagrum.BayesNet()
    for name, count in given["states"].items():
        network.add(name, count)
    for parent, child in edges:
        network.addArc(parent, child)
    if given.get("parameters", "free") == "free":
        return network.dim()
    return sum(network.cpt(name).domainSize() for name in given["states"])


def parameters(given):
    if len(given["nodes"]) > 7:
        table = prod(given["states"].values()) - (given.get("parameters", "free") == "free")
    elif given.get("parameters", "free") == "free":
        # A complete DAG makes no assumption, so it is the full table.
        table = dimension(given, combinations(given["nodes"], 2))
    else:
        table = sum(1 for _ in product(*map(range, given["states"].values())))
    parts = [[dimension(given, given["edges"])], [table], [dimension(given, [])]]
    if changed := given.get("changed_states"):
        parts.append([dimension(given | {"states": given["states"] | changed}, given["edges"])])
    return parts


def written(factors):
    listed = [(repr(node), ", ".join(map(repr, rest))) for node, rest in factors]
    return " ".join(f"p({node} | {rest})" if rest else f"p({node})" for node, rest in listed)


def factorisation(given):
    graph = network_graph(given)
    parts = [[written(graph.pred.items())]]
    if kept := given.get("marginal_of"):
        assert all(nx.ancestors(graph, node) <= set(kept) for node in kept)
        parts.append([written(graph.subgraph(kept).pred.items())])
    return parts


def smallest_parents(order, independent):
    """The edges from each node's smallest set of predecessors that screens off the others."""
    edges = []
    for position, node in enumerate(order):
        earlier = set(order[:position])
        subsets = (set(s) for size in range(position + 1) for s in combinations(earlier, size))
        parents = next(s for s in subsets if s == earlier or independent({node}, earlier - s, s))
        edges += [(parent, node) for parent in parents]
    return sorted(edges)


def graph_from_factors(given):
    stated = [(set(s["x"]), set(s["y"]), set(s["observed"])) for s in given["assumptions"]]
    return [
        [
            smallest_parents(
                given["order"], lambda x, y, z: (x, y, z) in stated or (y, x, z) in stated
            )
        ]
    ]


def changed_graph(given):
    graph = network_graph(given)
    if given["change"] == "reversed":
        graph.remove_edge(*given["new_edge"][::-1])
    graph.add_edge(*given["new_edge"])
    return graph


def topological_order(given):
    orders = nx.all_topological_sorts(network_graph(given))
    return [list(orders), list(nx.simple_cycles(changed_graph(given)))]


def relatives(given):
    graph, x, y = network_graph(given), given["descendants_of"], given["ancestors_of"]
    below, above = nx.descendants(graph, x), nx.ancestors(graph, y)
    if given["descendants"] == "include":
        below, above = below | {x}, above | {y}
    subsets = (set(s) for size in range(len(graph) + 1) for s in combinations(graph, size))
    smallest = next(
        s
        for s in subsets
        if s >= set(given["ancestral_set_of"]) and all(a in s for a, b in graph.edges if b in s)
    )
    return [[sorted(below)], [sorted(above)], [sorted(smallest)]]


def ordering(given):
    graph = network_graph(given)
    edges = smallest_parents(given["order"], lambda x, y, z: nx.is_d_separator(graph, x, y, z))
    return [[edges], [dimension(given, edges)]]


def barren_nodes(given):
    graph, needed = network_graph(given), {given["query"], *given["observed"]}
    return [[[node for node in graph if not needed & {node, *nx.descendants(graph, node)}]]]
