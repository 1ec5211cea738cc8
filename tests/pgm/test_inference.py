import json
from fractions import Fraction
from itertools import combinations
from pathlib import Path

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
    with pytest.raises(InputError, match=r"needs distinct variables and 4 entries"):
        BayesianNetwork([Variable("A", "01", [], [[1, 0]]), Variable("B", "01", "A", [[1, 0]])])


def test_too_large_a_factor_is_refused_before_it_is_built():
    names = [f"X{n}" for n in range(40)]
    potentials = [Potential(pair, [1, 2, 2, 1]) for pair in combinations(names, 2)]
    with pytest.raises(InputError, match="the limit is 4,194,304"):
        MarkovNetwork(dict.fromkeys(names, "01"), potentials).partition_function()
