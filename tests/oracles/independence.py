import networkx as nx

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
