"""The wrong methods, run by second solvers on `given`, give the mistakes that are stored."""

from ast import literal_eval
from fractions import Fraction
from itertools import combinations
from math import prod

import networkx as nx
import pytest
from oracles import network_graph
from oracles import undirected as oracle

from autograder import api
from autograder.answers import YesNo


def sample(kind, count=40):
    questions = api.sample(kind, count, seed="methods", options={"parts": "all"})
    return [(q.given, q.parts) for q in questions]


def groups(sets):
    return frozenset(map(frozenset, sets))


def stored_groups(part, name):
    return {groups(literal_eval(text)) for text in part.mistakes[name].values}


def stored_numbers(part):
    return {name: set(map(Fraction, wrong.values)) for name, wrong in part.mistakes.items()}


def check_verdicts(part, verdicts):
    assert set(part.mistakes) == {
        name for name, said in verdicts.items() if said != part.answer.key
    }


def test_cliques():
    for given, (listing, _) in sample("cliques"):
        graph = network_graph(given, nx.Graph)
        maximal = groups(oracle.maximal_subsets(graph))
        (cycle,) = groups(c for c in nx.chordless_cycles(graph) if len(c) > 3)
        assert groups(oracle.complete_subsets(graph)) in stored_groups(listing, "not-maximal")
        assert maximal | {cycle} in stored_groups(listing, "chordless-cycle")
        assert stored_groups(listing, "pairs-omitted") == {maximal - groups(graph.edges)}


def test_partition_function():
    for given, (z, joint, marginal) in sample("partition_function"):
        states, factors = given["states"], given["factors"]
        worlds, totals = oracle.worlds(states), [sum(map(int, f["values"])) for f in factors]
        assert stored_numbers(z) == {
            "potentials-added": {sum(oracle.entry(f, states, w) for f in factors for w in worlds)},
            "totals-multiplied": {prod(totals)},
        }
        weight = prod(oracle.entry(f, states, given["assignment"]) for f in factors)
        assert stored_numbers(joint) == {
            "potentials-as-probabilities": {weight / prod(totals)},
            "not-normalised": {weight},
        }
        alone = [f for f in factors if set(given["query"]) <= set(f["scope"])]
        shares = {oracle.partition_function(given | {"factors": [f]})[2][0] for f in alone}
        assert stored_numbers(marginal)["potentials-as-probabilities"] == shares


def test_hammersley_clifford():
    for given, (edges, *forms) in sample("hammersley_clifford"):
        graph, extra = oracle.pairwise_graph(given), given["also_independent"]
        less = groups(graph.edges) - groups([extra["x"] + extra["y"]])
        assert stored_groups(edges, "any-independence-counted") == {less}
        assert stored_groups(edges, "independences-as-edges") == {groups(nx.non_edges(graph))}
        for part, form in zip(forms, given["forms"], strict=True):
            joined = groups(pair for scope in form for pair in combinations(scope, 2))
            assert joined != groups(graph.edges), "the proposal shows the graph"
            verdicts = {
                "only-edges-checked": groups(graph.edges) <= joined,
                "scopes-taken-for-cliques": groups(form) == groups(nx.find_cliques(graph)),
            }
            check_verdicts(part, verdicts)


def test_triangulation():
    for given, (*parts, chords) in sample("triangulation", 20):
        for part, listed in zip(parts, given["graphs"], strict=True):
            graph = network_graph(listed, nx.Graph)
            on_cycles = groups(graph.edges) - groups(nx.bridges(graph))
            verdicts = {
                "chord-overlooked": all(len(cycle) == 3 for cycle in nx.simple_cycles(graph)),
                "triangles-taken-as-enough": all(nx.common_neighbors(graph, *e) for e in on_cycles),
            }
            check_verdicts(part, verdicts)
        (every,) = stored_groups(chords, "not-minimal")
        assert nx.is_chordal(nx.Graph([*given["edges"], *map(tuple, every)]))
        cycles = [set(c) for c in nx.chordless_cycles(network_graph(given, nx.Graph)) if len(c) > 3]
        for few in stored_groups(chords, "one-chord-per-cycle"):
            assert all(sum(chord <= cycle for chord in few) == 1 for cycle in cycles)


def test_junction_tree():
    for given, (tree, probability) in sample("junction_tree"):
        own = given["cliques"]
        overlaps = nx.Graph([(a, b) for a, b in combinations(own, 2) if {*own[a]} & {*own[b]}])
        spanning = {groups(t.edges) for t in nx.SpanningTreeIterator(overlaps)}
        right = set(map(groups, oracle.junction_tree(given)[0]))
        assert stored_groups(tree, "running-intersection-ignored") == spanning - right
        assert stored_groups(tree, "all-overlaps-linked") == {groups(overlaps.edges)}
        above, below = (
            prod(oracle.entry(f, given["states"], given["assignment"]) for f in given[name])
            for name in ("clique_potentials", "separator_potentials")
        )
        assert stored_numbers(probability) == {
            "separator-not-divided": {above},
            "separator-multiplied": {above * below},
        }


def test_moralisation():
    for given, (added, *parts) in sample("moralisation", 100):
        graph = network_graph(given)
        siblings = groups(nx.moral_graph(graph.reverse()).edges) - groups(graph.edges)
        assert siblings in stored_groups(added, "children-married")
        for part, statement in zip(parts, given["statements"], strict=True):
            (x,), (y,), observed = statement.values()
            kept = {x, y, *observed}.union(*[nx.ancestors(graph, n) for n in (x, y, *observed)])
            used = {
                "moralised-before-pruning": nx.moral_graph(graph),
                "no-marriages": graph.subgraph(kept).to_undirected(),
            }
            cut = {name: nx.restricted_view(g, observed, []) for name, g in used.items()}
            check_verdicts(part, {name: not nx.has_path(g, x, y) for name, g in cut.items()})


def test_expressibility():
    for given, (*parts, _) in sample("expressibility"):
        for part, graph in zip(parts, oracle.typed_graphs(given), strict=True):
            if graph.is_directed():
                plain = all(degree < 2 for _, degree in graph.in_degree)
            else:
                plain = all(len(cycle) == 3 for cycle in nx.simple_cycles(graph))
            check_verdicts(part, {"every-graph-converts": True, "chord-overlooked": plain})
        assert len({name for part in parts for name in part.mistakes}) == 2


@pytest.mark.parametrize(
    ("kind", "option"),
    [
        ("expressibility", "graphs"),
        ("triangulation", "graphs"),
        ("hammersley_clifford", "forms"),
        ("moralisation", "statements"),
    ],
)
def test_two_statements_have_every_pattern_and_a_mixed_one_catches_both_methods(kind, option):
    patterns = set()
    for question in api.sample(kind, 24, seed="patterns", options={option: 2}):
        decided = [part for part in question.parts if isinstance(part.answer, YesNo)]
        pattern = tuple(part.answer.key for part in decided)
        patterns.add(pattern)
        assert len({name for part in decided for name in part.mistakes}) == len(set(pattern))
    assert len(patterns) == 4
