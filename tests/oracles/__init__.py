"""Second solvers, which share no code with the product. Each solves a kind from `given` alone.

The oracle of a kind is the function of its name in the module of its topic. For each part it
returns the list of every right answer, as values whose `str` a student could type.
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


def believed_open(graph, x, y, observed):
    paths = list(nx.all_simple_paths(graph.to_undirected(), x, y))
    really_open = [path for path in paths if is_open(graph, path, observed)]

    def colliders(path):
        triples = zip(path, path[1:], path[2:], strict=False)
        return {b for a, b, c in triples if graph.has_edge(a, b) and graph.has_edge(c, b)}

    return {
        "collider-as-chain": [p for p in paths if not set(p) & set(observed)],
        "descendant-forgotten": [p for p in really_open if colliders(p) <= set(observed)],
        "shortest-path-only": [p for p in really_open if len(p) == min(map(len, paths))],
        "directed-paths-only": [
            p for p in really_open if nx.is_path(graph, p) or nx.is_path(graph, p[::-1])
        ],
    }
