import json
from fractions import Fraction
from itertools import combinations, pairwise, product
from math import prod
from pathlib import Path

import numpy as np
import pyagrum
import pytest
from oracles import brute_force, joint_distribution

from autograder.errors import InputError
from autograder.pgm import (
    DAG,
    BayesianNetwork,
    MarkovNetwork,
    Potential,
    Variable,
    random_dag,
    random_network,
)
from autograder.pgm.elimination import Factor, eliminate
from autograder.rng import Rng

TEXTBOOK = json.loads(Path(__file__).with_name("textbook.json").read_text())


def textbook(name):
    model = TEXTBOOK["models"][name]
    if model["type"] == "bayes":
        return BayesianNetwork(Variable(**node) for node in model["nodes"])
    return MarkovNetwork(model["states"], [Potential(**factor) for factor in model["factors"]])


@pytest.mark.parametrize("case", TEXTBOOK["queries"], ids=lambda case: case["model"])
def test_textbook_answers(case):
    network = textbook(case["model"])
    if case["kind"] == "probability":
        assert network.p(case["query"], given=case["evidence"]) == Fraction(case["exact"])
    elif case["kind"] == "partition_function":
        assert network.partition_function() == Fraction(case["exact"])
    else:
        best = network.most_probable(case["evidence"])
        assert [best[f"R{day}"] for day in range(1, 6)] == case["exact"]


def test_against_brute_force():
    rng = Rng("brute force")
    for _ in range(60):
        network = random_network(rng, random_dag(rng, 5, rng.integer(4, 7)), rng.integer(2, 3), 20)
        variables = [vars(variable) for variable in network.variables.values()]
        chosen = [(n, rng.choice(network.states[n])) for n in rng.sample(network.graph.nodes, 5)]
        query, evidence = dict(chosen[: rng.integer(1, 2)]), dict(chosen[2 : rng.integer(2, 5)])
        expected = brute_force(variables, query | evidence) / brute_force(variables, evidence)
        assert network.p(query, given=evidence) == expected
        worlds = [p for w, p in joint_distribution(variables) if evidence.items() <= w.items()]
        assert network.p(network.most_probable(evidence) | evidence) == max(worlds)


def network_with_zeros_and_ties(rng, nodes):
    graph = random_dag(rng, nodes, rng.integer(nodes - 1, nodes + 3))
    sizes = {node: rng.choice([1, 2, 2, 2, 3]) for node in graph.nodes}
    variables = []
    for node, size in sizes.items():
        rows = []
        for _ in range(prod(sizes[parent] for parent in graph.parents[node])):
            thirds = [rng.below(size) for _ in range(3)]
            rows.append([Fraction(thirds.count(state), 3) for state in range(size)])
        variables.append(Variable(node, "abc"[:size], graph.parents[node], rows))
    return BayesianNetwork(variables)


def test_zeros_and_ties_against_brute_force():
    rng, refused = Rng("zeros"), 0
    for _ in range(30):
        network = network_with_zeros_and_ties(rng, rng.integer(5, 9))
        worlds = [
            (world, prod(network.entry(name, world) for name in world))
            for world in network.assignments(list(network.states))
        ]
        for _ in range(10):
            chosen = [(n, rng.choice(network.states[n])) for n in rng.shuffled(network.graph.nodes)]
            query, evidence = dict(chosen[: rng.integer(1, 2)]), dict(chosen[2 : rng.integer(2, 6)])
            agreeing = [(w, p) for w, p in worlds if evidence.items() <= w.items()]
            if total := sum(p for _, p in agreeing):
                part = sum(p for w, p in agreeing if query.items() <= w.items())
                assert network.p(query, evidence) == part / total
                first_best, _ = max(agreeing, key=lambda pair: pair[1])
                assert network.most_probable(evidence) | evidence == first_best
                continue
            refused += 1
            with pytest.raises(InputError, match="probability zero"):
                network.p(query, evidence)
            with pytest.raises(InputError, match="probability zero"):
                network.most_probable(evidence)
    assert 15 < refused < 150


def test_impossible_evidence_is_refused_however_far_from_the_query():
    copy = [[1, 0], [0, 1]]
    coins = [Variable(name, "01", [], [[0.5, 0.5]]) for name in "AQ"]
    network = BayesianNetwork([*coins, *[Variable(name, "01", "A", copy) for name in "BC"]])
    assert network.p({"Q": "0"}, given={"B": "1", "C": "1"}) == Fraction(1, 2)
    with pytest.raises(InputError, match="B=0, C=1 has probability zero"):
        network.p({"Q": "0"}, given={"B": "0", "C": "1"})


def test_a_chain_of_ten_thousand():
    names, rows = [f"X{n}" for n in range(10_000)], [["0.9", "0.1"], ["0.1", "0.9"]]
    links = [Variable(child, "01", [parent], rows) for parent, child in pairwise(names)]
    chain = BayesianNetwork([Variable("X0", "01", [], [["0.5", "0.5"]]), *links])
    assert chain.p({"X0": "1"}, given={"X9999": "1"}) == (1 + Fraction(4, 5) ** 9999) / 2
    assert chain.most_probable({"X9999": "1"}) == dict.fromkeys(names[:-1], "1")


def test_a_node_with_thousands_of_children():
    names, rows = [f"X{n}" for n in range(3000)], [["0.6", "0.4"], ["0.2", "0.8"]]
    children = [Variable(name, "01", ["C"], rows) for name in names]
    star = BayesianNetwork([Variable("C", "01", [], [["0.5", "0.5"]]), *children])
    assert star.p({"C": "0"}, given=dict.fromkeys(names, "1")) == Fraction(1, 1 + 2**3000)


def test_hundreds_of_nodes_against_pyagrum():
    rng, names = Rng("large"), [f"X{n}" for n in range(300)]
    edges = [
        (parent, child)
        for n, child in enumerate(names)
        for parent in rng.sample(names[max(0, n - 7) : n], min(n, 2))
    ]
    network, peer = random_network(rng, DAG(names, edges), steps=100), pyagrum.BayesNet()
    for variable in network.variables.values():
        peer.add(variable.name, 2)
        for parent in reversed(variable.parents):
            peer.addArc(parent, variable.name)
        peer.cpt(variable.name).fillWith([float(p) for row in variable.rows for p in row])
    evidence = dict.fromkeys(names[9::10], "1")
    engine = pyagrum.LazyPropagation(peer)
    engine.setEvidence(evidence)
    for name in ("X0", "X148", "X297"):
        ours = network.distribution(name, evidence)
        assert sum(ours.values()) == 1
        assert float(ours["1"]) == pytest.approx(engine.posterior(name)[1], rel=1e-9)


def test_a_tiny_probability_stays_exact():
    coins = BayesianNetwork(Variable(f"X{n}", "ht", [], [["0.01", "0.99"]]) for n in range(200))
    assert coins.p(dict.fromkeys(coins.states, "h")) == Fraction(1, 100**200)


def test_evidence_in_another_component_changes_nothing():
    rows = [[0.9, 0.1], [0.2, 0.8]]
    roots = [Variable(name, "01", [], [[0.3, 0.7]]) for name in "AC"]
    network = BayesianNetwork(
        [*roots, Variable("B", "01", "A", rows), Variable("D", "01", "C", rows)]
    )
    assert network.p({"B": "0"}, given={"D": "1"}) == Fraction("0.41")


def test_equal_factors_both_count():
    potentials = [Potential(scope, [1, 1, 2, 2]) for scope in ("AB", "AC")]
    network = MarkovNetwork(dict.fromkeys("ABCD", "01"), potentials)
    assert network.distribution("A") == {"0": Fraction(4, 20), "1": Fraction(16, 20)}
    assert network.partition_function() == 40


@pytest.mark.parametrize(
    ("query", "evidence", "message"),
    [
        ({"dysp": "yes"}, {"either": "yes", "lung": "no", "tub": "no"}, "probability zero"),
        ({"dysp": "yes", "xray": "no"}, {"either": "no", "lung": "yes"}, "probability zero"),
        ({"dysp": "yes"}, {"dysp": "no"}, "'dysp' is both asked for and observed"),
        ({"dysp": "yse"}, {}, "Did you mean 'yes'"),
        ({"dysp": "yes"}, {"smoking": "no"}, "Did you mean 'smoke'"),
    ],
)
def test_bad_queries_are_refused(query, evidence, message):
    with pytest.raises(InputError, match=message):
        textbook("asia").p(query, given=evidence)


def test_bad_tables_are_refused():
    with pytest.raises(InputError, match="Row 1 of the table of A"):
        Variable("A", "01", [], [["0.5", "0.6"]])
    with pytest.raises(InputError, match="Row 1 of the table of A needs 2 entries"):
        Variable("A", "01", "B", [[1], [0, 0, 1]])
    with pytest.raises(InputError, match="negative entry"):
        Variable("A", "01", [], [["1.5", "-0.5"]])
    with pytest.raises(InputError, match="no number"):
        Potential("A", ["1", "half"])
    with pytest.raises(InputError, match=r"needs distinct variables and 4 entries"):
        BayesianNetwork([Variable("A", "01", [], [[1, 0]]), Variable("B", "01", "A", [[1, 0]])])


def test_too_large_a_factor_is_refused_before_it_is_built():
    names = [f"X{n}" for n in range(40)]
    potentials = [Potential(pair, [1, 2, 2, 1]) for pair in combinations(names, 2)]
    with pytest.raises(InputError, match="the limit is 4,194,304"):
        MarkovNetwork(dict.fromkeys(names, "01"), potentials).partition_function()


def grid(side):
    name = "{},{}".format
    edges = [
        (name(*parent), name(row, column))
        for row, column in product(range(side), repeat=2)
        for parent in [(row - 1, column), (row, column - 1)]
        if min(parent) >= 0
    ]
    nodes = [name(*cell) for cell in product(range(side), repeat=2)]
    return random_network(Rng("grid"), DAG(nodes, edges), steps=100)


def test_only_the_requisite_tables_count_towards_the_limit():
    network = grid(30)
    with pytest.raises(InputError, match="the limit is 4,194,304"):
        network.distribution("29,29")
    parents = {"28,29": "0", "29,28": "1"}
    assert network.p({"29,29": "1"}, parents) == network.entry("29,29", parents | {"29,29": "1"})


def test_a_factor_within_the_limit_is_refused_if_its_numbers_are_long():
    names = [f"X{n}" for n in range(21)]
    potentials = [Potential(pair, [1, 2, 2, 10**300]) for pair in combinations(names, 2)]
    with pytest.raises(InputError, match=r"digits.* too much time or memory"):
        MarkovNetwork(dict.fromkeys(names, "01"), potentials).partition_function()


def test_too_many_kept_variables_are_refused():
    factors = [Factor((f"X{n}",), np.array([1, 2], object)) for n in range(40)]
    with pytest.raises(InputError, match="The answer needs a factor of 1,099,511,627,776 entries"):
        eliminate(factors, keep=[f"X{n}" for n in range(40)])
