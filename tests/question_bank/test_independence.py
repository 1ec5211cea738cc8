"""The stored mistakes are what the wrong methods give, and the conventions are honoured."""

from itertools import combinations

import networkx as nx
import pytest
from bank import questions
from oracles import is_open, network_graph
from oracles.independence import guarantees, subsets

from autograder import api
from autograder.workflow.course.stored import encode


def stored(part):
    return {name: [part.answer.read(v) for v in m.values] for name, m in part.mistakes.items()}


def stored_sets(part):
    return {name: set(value) for name, (value,) in stored(part).items()}


def paths(graph, x, y):
    return list(nx.all_simple_paths(graph.to_undirected(), x, y))


def colliders_on(graph, path):
    triples = zip(path, path[1:], path[2:], strict=False)
    return {b for a, b, c in triples if graph.has_edge(a, b) and graph.has_edge(c, b)}


@pytest.mark.xdist_group("connection")
def test_connection():
    for question in questions("connection")[:50]:
        graph, path = network_graph(question.given), question.given["path"]
        inner, real = path[1:-1], colliders_on(graph, path)
        supposed = {node for node in inner if graph.in_degree(node) > 1}
        for node, part in zip(inner, question.parts, strict=False):
            wrong = {"collider-on-every-path": ["converging"]} if node in supposed - real else {}
            assert stored(part) == wrong
        for seen, part in zip(question.given["observed"], question.parts[-2:], strict=True):
            observed = {*seen} & {*inner}
            closed = {n for n in inner if not {n, *nx.descendants(graph, n)} & {*seen}}
            believed = {
                "collider-on-every-path": (observed - supposed) | (closed & supposed),
                "collider-as-chain": observed,
                "descendant-forgotten": observed ^ real,
            }
            key = set(part.answer.key)
            assert stored_sets(part) == {name: s for name, s in believed.items() if s != key}


@pytest.mark.xdist_group("separated_nodes")
def test_separated_nodes():
    for question in questions("separated_nodes")[:50]:
        graph, x = network_graph(question.given), question.given["x"]
        seen = set(question.given["observed"])
        believed = {name: set() for name in question.parts[0].mistakes}
        for y in set(graph) - seen - {x}:
            routes = paths(graph, x, y)
            unblocked = [p for p in routes if is_open(graph, p, seen)]
            connected = {
                "collider-as-chain": any(seen.isdisjoint(p) for p in routes),
                "descendant-forgotten": any(colliders_on(graph, p) <= seen for p in unblocked),
                "shortest-path-only": min(routes, key=len) in unblocked,
                "directed-paths-only": any(
                    nx.is_path(graph, p) or nx.is_path(graph, p[::-1]) for p in unblocked
                ),
            }
            for name, verdict in connected.items():
                believed[name] |= set() if verdict else {y}
        assert stored_sets(question.parts[0]) == believed


@pytest.mark.parametrize("convention", ["minimal", "smallest"])
def test_separating_set(convention):
    for question in api.sample("separating_set", 20, options={"separating_sets": convention}):
        graph, x, y = network_graph(question.given), question.given["x"], question.given["y"]
        answer, wrong = question.parts[0].answer, stored(question.parts[0])
        sets, routes = subsets(set(graph) - {x, y}), paths(graph, x, y)
        minimal = [tuple(sorted(z)) for z in sets if nx.is_minimal_d_separator(graph, x, y, z)]
        assert [answer.key, *answer.alternatives, *wrong.get("not-smallest", [])] == minimal
        assert ("not-smallest" in wrong) == (convention == "smallest")
        assert len(minimal[0]) < len(minimal[-1])
        for z in map(set, wrong["collider-observed"]):
            assert all(z & set(path) for path in routes)
            assert not nx.is_d_separator(graph, x, y, z)
        for z in wrong["not-minimal"]:
            assert nx.is_d_separator(graph, x, y, set(z)) and z not in minimal
        for z in wrong["shortest-path-only"]:
            assert min(len(p) for p in routes if is_open(graph, p, z)) > min(map(len, routes))


@pytest.mark.parametrize("directed", [True, False])
def test_markov_blanket(directed):
    for question in api.sample("markov_blanket", 50, options={"directed": directed}):
        graph, x, (part,) = network_graph(question.given), question.given["x"], question.parts
        key, skeleton = set(part.answer.key), graph.to_undirected()
        believed = {
            "node-itself-included": key | {x},
            "second-neighbours-added": set(nx.ego_graph(skeleton, x, 2, center=False)),
        }
        if directed:
            believed["co-parents-omitted"] = set(skeleton[x])
            believed["siblings-added"] = key.union(*[graph[p] for p in graph.pred[x]]) - {x}
        assert stored_sets(part) == believed


def test_equivalence():
    def skeleton(graph):
        return set(map(frozenset, graph.edges))

    def colliders(graph):
        return {(a, c, b) for c in graph for a, b in combinations(sorted(graph.pred[c]), 2)}

    for question in api.sample("equivalence", 50):
        graph, (*comparisons, last) = network_graph(question.given), question.parts
        for edges, part in zip(question.given["graphs"], comparisons, strict=True):
            other = network_graph(question.given | {"edges": edges})
            alike = skeleton(graph) == skeleton(other)
            believed = {
                "skeleton-only": alike,
                "shielded-collider-counted": alike and colliders(graph) == colliders(other),
            }
            assert stored(part) == {n: [v] for n, v in believed.items() if v != part.answer.key}
        wrong = stored_sets(last)
        arrows = {(p, c) for a, c, b in nx.dag.v_structures(graph) for p in (a, b)}
        assert wrong["forced-arrows-missed"] == arrows
        assert wrong["skeleton-only"] == set()
        into_colliders = {(p, c) for p, c in graph.edges if graph.in_degree(c) > 1}
        assert wrong["shielded-collider-counted"] >= into_colliders


@pytest.mark.xdist_group("graph_filter")
def test_graph_filter():
    for question in questions("graph_filter")[:50]:
        given = question.given
        facts = {(*s["x"], *s["y"], frozenset(s["observed"])) for s in given["independences"]}
        for edges, part in zip(given["graphs"], question.parts, strict=False):
            claims = guarantees(network_graph(given | {"edges": edges}))
            believed = {
                "more-edges-more-assumptions": facts <= claims,
                "skeleton-only": {c[:2] for c in claims} <= {f[:2] for f in facts},
            }
            assert stored(part) == {n: [v] for n, v in believed.items() if v != part.answer.key}


@pytest.mark.xdist_group("graph_filter")
def test_the_effect_of_an_edge_has_to_be_read_from_the_graphs():
    keys = {"old": set(), "new": set()}
    for question in questions("graph_filter"):
        given, part = question.given, question.parts[-2]
        denser = "new" if "added_to_first" in given else "old"
        edges = [*given["graphs"][0], given.get("added_to_first", ())]
        assert {*given["statement"]["x"], *given["statement"]["y"]} not in map(set, edges)
        believed = {"more-edges-more-assumptions": denser, "skeleton-only": "both"}
        assert stored(part) == {n: [v] for n, v in believed.items() if v != part.answer.key}
        keys[denser].add(part.answer.key)
    assert keys == {"old": {"new", "both", "neither"}, "new": {"old", "both", "neither"}}


@pytest.mark.parametrize(
    "kind", ["connection", "independence", "open_path", "separated_nodes", "separating_set"]
)
def test_the_wording_keeps_to_the_vocabulary_of_the_course(kind):
    options = {"connections": "chain", "open_paths": "active"}
    text = encode(api.sample(kind, 10, options=options)).decode()
    assert "inactive" in text and "fork" in text
    assert not any(word in text for word in ("serial", "diverging", "converging", " is open"))


@pytest.mark.parametrize(
    ("kind", "options", "patterns"),
    [
        ("independence", {"statements": 2}, 4),
        ("independence", {"statements": 2, "model": "house_alarm"}, 4),
        ("separation", {"statements": 3}, 8),
        ("equivalence", {"parts": ["graph"]}, 8),
        ("graph_filter", {"parts": ["graph"]}, 8),
    ],
)
def test_two_or_three_statements_have_every_pattern_of_answers(kind, options, patterns):
    drawn = api.sample(kind, 5 * patterns, options=options)
    assert len({tuple(part.answer.key for part in q.parts) for q in drawn}) == patterns
