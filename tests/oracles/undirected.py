import networkx as nx

from oracles import network_graph


def separation(given):
    graph = network_graph(given, nx.Graph)
    return [
        [not nx.has_path(nx.restricted_view(graph, s["observed"], []), *s["x"], *s["y"])]
        for s in given["statements"]
    ]
