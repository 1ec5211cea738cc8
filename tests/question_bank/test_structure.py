"""The wrong methods of the structure kinds, run on `given`, give the mistakes that are stored."""

from itertools import combinations
from math import prod

import networkx as nx
import pytest
from oracles import network_graph
from oracles.structure import changed_graph, dimension, smallest_parents, written

from autograder import api


def instances(kind, **options):
    return [(q.given, q.parts) for q in api.sample(kind, 40, options=options)]


def check(part, named=None, **expected):
    expected |= named or {}
    read = part.answer.read
    stored = {name: read(*mistake.values) for name, mistake in part.mistakes.items()}
    assert stored == {name.replace("_", "-"): read(str(value)) for name, value in expected.items()}


def test_factorisation():
    for given, (part,) in instances("factorisation"):
        graph = network_graph(given)
        roots = [(node, []) for node in graph if not graph.pred[node]]
        check(
            part,
            ancestors_for_parents=written((n, nx.ancestors(graph, n)) for n in graph),
            root_omitted=written(item for item in graph.pred.items() if item[1]),
            arrows_reversed=written(graph.succ.items()),
            one_factor_per_arrow=written(roots + [(b, [a]) for a, b in graph.edges]),
        )


def test_graph_from_factors():
    for given, (part,) in instances("graph_from_factors"):
        order, kept, dropped = given["order"], [], []
        unchanged = list(combinations(order, 2))
        for stated in given["assumptions"]:
            *others, node = sorted(stated["x"] + stated["y"], key=order.index)
            kept += [(parent, node) for parent in stated["observed"]]
            dropped += [(other, node) for other in others]
            unchanged = [edge for edge in unchanged if edge[1] != node]
        check(
            part,
            arrows_reversed=[edge[::-1] for edge in kept + unchanged],
            assumptions_ignored=list(combinations(order, 2)),
            wrong_variables_dropped=dropped + unchanged,
            unchanged_factor_omitted=kept,
        )


@pytest.mark.parametrize("change", ["added", "reversed"])
def test_topological_order(change):
    for given, (order, cycle) in instances("topological_order", change=change):
        graph, changed = network_graph(given), changed_graph(given)
        assert given["change"] == change
        layers = nx.bfs_layers(graph, [node for node in graph if not graph.pred[node]])
        check(
            order,
            one_parent_enough=[node for layer in layers for node in sorted(layer)],
            arrows_reversed=list(nx.lexicographical_topological_sort(graph))[::-1],
        )
        (right,) = nx.simple_cycles(changed)
        read = cycle.answer.read
        assert read(*cycle.mistakes["arrows-reversed"].values) == read(str(right[::-1]))
        loops = [read(text) for text in cycle.mistakes["directions-ignored"].values]
        assert all(nx.is_path(changed.to_undirected(), loop + loop[:1]) for loop in loops)
        assert len(right) == 4
        assert 4 in map(len, loops)


@pytest.mark.parametrize("convention", ["exclude", "include"])
def test_relatives(convention):
    for given, (below, above, ancestral) in instances("relatives", descendants=convention):
        graph, pair = network_graph(given), given["ancestral_set_of"]
        for part, node, along, first in (
            (below, given["descendants_of"], graph, "children-only"),
            (above, given["ancestors_of"], graph.reverse(), "parents-only"),
        ):
            own = {node} if convention == "include" else set()
            wrong = {
                first: own | set(along[node]),
                "arrows-reversed": own | nx.ancestors(along, node),
                "node-itself-miscounted": ({node} - own) | nx.descendants(along, node),
            }
            check(part, wrong)
        assert nx.ancestors(graph, given["ancestors_of"]) - set(ancestral.answer.key)
        check(
            ancestral,
            parents_only={*pair, *graph.pred[pair[0]], *graph.pred[pair[1]]},
            given_nodes_omitted=nx.ancestors(graph, pair[0]) | nx.ancestors(graph, pair[1]),
        )


@pytest.mark.parametrize("convention", ["free", "entries"])
def test_ordering(convention):
    for given, (edges, size) in instances("ordering", parameters=convention):
        skeleton, order = network_graph(given, nx.Graph), given["order"]

        def cut_off(x, y, observed, skeleton=skeleton):
            return not y & nx.node_connected_component(
                nx.restricted_view(skeleton, observed, []), *x
            )

        wrong = {
            "arrows-only-flipped": [e for e in combinations(order, 2) if skeleton.has_edge(*e)],
            "all-predecessors-kept": list(combinations(order, 2)),
            "collider-as-chain": smallest_parents(order, cut_off),
        }
        check(edges, wrong)
        check(size, {name: dimension(given, arrows) for name, arrows in wrong.items()})


def test_barren_nodes():
    for given, (part,) in instances("barren_nodes"):
        graph, query, observed = network_graph(given), given["query"], set(given["observed"])
        elsewhere = set(graph) - {query} - nx.ancestors(graph, query)
        check(
            part,
            first_layer_only={n for n in graph if not graph[n]} - observed - {query},
            evidence_dropped=elsewhere,
            evidence_ancestors_removed=elsewhere - observed,
        )


@pytest.mark.parametrize(
    ("convention", "other", "mistake"),
    [("free", "entries", "entries-counted"), ("entries", "free", "free-parameters-counted")],
)
def test_parameters(convention, other, mistake):
    for given, (network, table, empty) in instances("parameters", parameters=convention):
        assert given.get("parameters", "free") == convention
        graph, states, fixed = network_graph(given), given["states"], int(convention == "free")
        added = [(sum(map(states.get, graph.pred[n])) or 1) * (states[n] - fixed) for n in graph]
        swapped = given | {"parameters": other}
        check(
            network, {mistake: dimension(swapped, graph.edges), "parent-states-added": sum(added)}
        )
        check(empty, {mistake: dimension(swapped, [])})
        entries, less_one = prod(states.values()), prod(count - 1 for count in states.values())
        if fixed:
            check(table, {"minus-one-forgotten": entries, "one-less-each": less_one})
        else:
            check(table, {mistake: entries - 1})
