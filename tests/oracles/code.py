"""For a code question, the oracle is the function that is asked for."""

import networkx as nx

from oracles import brute_force, network_graph


def code_separation(nodes, edges, x, y, observed):
    return nx.is_d_separator(network_graph({"nodes": nodes, "edges": edges}), x, y, set(observed))


def code_inference(variables, query, evidence):
    return float(brute_force(variables, query | evidence) / brute_force(variables, evidence))


def code_moralise(nodes, edges):
    return list(nx.moral_graph(network_graph({"nodes": nodes, "edges": edges})).edges)
