"""Second solvers, which share no code with the product. Each solves a kind from `given` alone.

An oracle returns, for each part, the list of every right answer.
"""

from fractions import Fraction
from itertools import product
from math import prod

import networkx as nx


def network_graph(given, graph_type=nx.DiGraph):
    graph = graph_type(map(tuple, given["edges"]))
    graph.add_nodes_from(given["nodes"])
    return graph


def joint_distribution(variables):
    """Every full assignment with its probability."""
    states = {variable["name"]: list(variable["states"]) for variable in variables}
    tables = [
        dict(zip(product(*map(states.get, v["parents"])), v["rows"], strict=True))
        for v in variables
    ]
    for values in product(*states.values()):
        world = dict(zip(states, values, strict=True))
        rows = [
            t[tuple(map(world.get, v["parents"]))] for v, t in zip(variables, tables, strict=True)
        ]
        entries = [
            Fraction(row[states[n].index(world[n])]) for n, row in zip(states, rows, strict=True)
        ]
        yield world, prod(entries)


def brute_force(variables, event):
    return sum(p for world, p in joint_distribution(variables) if event.items() <= world.items())


def is_open(graph, path, observed):
    for before, node, after in zip(path, path[1:], path[2:], strict=False):
        if graph.has_edge(before, node) and graph.has_edge(after, node):
            if not ({node} | nx.descendants(graph, node)) & set(observed):
                return False
        elif node in observed:
            return False
    return True


def independence(given):
    graph = network_graph(given)
    return [
        [nx.is_d_separator(graph, set(s["x"]), set(s["y"]), set(s["observed"]))]
        for s in given["statements"]
    ]


def separation(given):
    graph = network_graph(given, nx.Graph)
    return [
        [not nx.has_path(nx.restricted_view(graph, s["observed"], []), *s["x"], *s["y"])]
        for s in given["statements"]
    ]


def open_path(given):
    graph = network_graph(given)
    paths = nx.all_simple_paths(graph.to_undirected(), given["x"], given["y"])
    return [[path for path in paths if is_open(graph, path, given["observed"])]]


def posterior(given):
    joint = brute_force(given["variables"], given["query"] | given["evidence"])
    evidence = brute_force(given["variables"], given["evidence"])
    return [[joint], [evidence], [joint / evidence]]


def parameters(given):
    import pyagrum

    def dimension(edges):
        network = pyagrum.BayesNet()
        for name, count in given["states"].items():
            network.add(name, count)
        for parent, child in edges:
            network.addArc(parent, child)
        return [network.dim()]

    # A complete DAG makes no assumption, so it is the full table.
    complete = [(a, b) for a, b in product(given["nodes"], repeat=2) if a < b]
    return [dimension(given["edges"]), dimension(complete), dimension([])]


# For a code question, the oracle is the function that is asked for.


def code_separation(nodes, edges, x, y, observed):
    return nx.is_d_separator(network_graph({"nodes": nodes, "edges": edges}), x, y, set(observed))


def code_inference(variables, query, evidence):
    return float(brute_force(variables, query | evidence) / brute_force(variables, evidence))


def code_moralise(nodes, edges):
    return list(nx.moral_graph(network_graph({"nodes": nodes, "edges": edges})).edges)
