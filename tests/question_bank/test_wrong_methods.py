"""The wrong methods, run by second solvers on `given`, give the mistakes that are stored."""

from fractions import Fraction

import networkx as nx
import pytest
from bank import questions
from oracles import believed_open, brute_force, network_graph


@pytest.mark.xdist_group("independence")
def test_independence():
    for question in questions("independence"):
        graph = network_graph(question.given)
        for s, part in zip(question.given["statements"], question.parts, strict=True):
            methods = believed_open(graph, *s["x"], *s["y"], s["observed"])
            failing = {name for name, paths in methods.items() if (not paths) != part.answer.key}
            assert failing == set(part.mistakes)
            assert len(list(nx.all_simple_paths(graph.to_undirected(), *s["x"], *s["y"]))) == 2


@pytest.mark.xdist_group("open_path")
def test_no_wrong_method_can_find_the_open_path():
    for question in questions("open_path"):
        given, (part,) = question.given, question.parts
        methods = believed_open(network_graph(given), given["x"], given["y"], given["observed"])
        assert methods["collider-as-chain"]
        assert all(list(part.answer.key_value()) not in paths for paths in methods.values())


@pytest.mark.xdist_group("open_path")
def test_the_open_path_has_a_blocked_twin():
    for question in questions("open_path"):
        given, key = question.given, question.parts[0].answer.key_value()
        paths = nx.all_simple_paths(network_graph(given, nx.Graph), given["x"], given["y"])
        looks = [(len(path), len({*path} & {*given["observed"]})) for path in [key, *paths]]
        assert looks[1:].count(looks[0]) >= 2


@pytest.mark.xdist_group("posterior")
def test_posterior():
    for question in questions("posterior"):
        variables, query, evidence = (question.given[k] for k in ("variables", "query", "evidence"))
        joint, prior = brute_force(variables, query | evidence), brute_force(variables, query)
        stored = {name: Fraction(*m.values) for name, m in question.parts[-1].mistakes.items()}
        assert stored == {
            "not-normalised": joint,
            "ignored-evidence": prior,
            "reversed": joint / prior,
        }
