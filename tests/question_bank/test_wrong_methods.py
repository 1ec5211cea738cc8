"""The wrong methods, run by second solvers on `given`, give the mistakes that are stored."""

from fractions import Fraction

import networkx as nx
from oracles import brute_force, is_open, network_graph

from autograder import api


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


def test_independence():
    for question in api.sample("independence", 100):
        graph = network_graph(question.given)
        for s, part in zip(question.given["statements"], question.parts, strict=True):
            methods = believed_open(graph, *s["x"], *s["y"], s["observed"])
            failing = {name for name, paths in methods.items() if (not paths) != part.answer.key}
            assert failing == set(part.mistakes)
            assert len(list(nx.all_simple_paths(graph.to_undirected(), *s["x"], *s["y"]))) == 2


def test_no_wrong_method_can_find_the_open_path():
    for question in api.sample("open_path", 100):
        given, (part,) = question.given, question.parts
        methods = believed_open(network_graph(given), given["x"], given["y"], given["observed"])
        assert methods["collider-as-chain"]
        assert all(list(part.answer.key_value()) not in paths for paths in methods.values())


def test_the_open_path_has_a_blocked_twin():
    for question in api.sample("open_path", 100):
        given, key = question.given, question.parts[0].answer.key_value()
        paths = nx.all_simple_paths(network_graph(given, nx.Graph), given["x"], given["y"])
        looks = [(len(path), len({*path} & {*given["observed"]})) for path in [key, *paths]]
        assert looks[1:].count(looks[0]) >= 2


def test_posterior():
    for question in api.sample("posterior", 100):
        variables, query, evidence = (question.given[k] for k in ("variables", "query", "evidence"))
        joint, prior = brute_force(variables, query | evidence), brute_force(variables, query)
        stored = {name: Fraction(*m.values) for name, m in question.parts[-1].mistakes.items()}
        assert stored == {
            "not-normalised": joint,
            "ignored-evidence": prior,
            "reversed": joint / prior,
        }
