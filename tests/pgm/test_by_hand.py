"""The steps of inference as they are done by hand: enumeration, sampling, orders and estimates."""

from collections import Counter
from fractions import Fraction
from itertools import product

import pytest
from oracles import brute_force

from autograder.pgm import DAG, BayesianNetwork, Variable, random_dag, random_network
from autograder.pgm.by_hand import elimination_orders as orders
from autograder.pgm.by_hand.enumeration import (
    diagnostic_queries,
    enumerate_terms,
    mass,
    variables_of,
)
from autograder.pgm.by_hand.estimation import Dirichlet
from autograder.pgm.by_hand.sampling import ancestral_sample, greedy_assignment, inverse_cdf
from autograder.rng import Rng


def test_the_terms_of_a_query_add_up_without_its_barren_nodes():
    rng, checked = Rng("terms"), 0
    for _ in range(8):
        network = random_network(rng, random_dag(rng, 5, 5), states=3)
        for target, seen, hidden in diagnostic_queries(network.graph, 1, 1)[:2]:
            evidence = dict.fromkeys(seen, "2")
            terms = enumerate_terms(network, [target, *hidden], evidence)
            expected = brute_force(variables_of(network), {target: "0"} | evidence)
            assert mass(terms, {target: "0"}) == expected
            checked += 1
    assert checked >= 8


def test_an_even_grid_of_numbers_samples_the_joint_distribution_exactly():
    network = random_network(Rng("grid"), DAG("ABC", ["CA", "BA", "CB"]), states=3)
    grid = product([Fraction(n, 10) for n in range(10)], repeat=3)
    samples = [ancestral_sample(network, dict(zip("ABC", u, strict=True))) for u in grid]
    counts = Counter(tuple(sample.items()) for sample in samples)
    assert len(counts) == 27
    for sample, count in counts.items():
        assert Fraction(count, 1000) == brute_force(variables_of(network), dict(sample))


def test_a_state_of_probability_zero_is_never_drawn():
    assert inverse_cdf([("a", Fraction(0)), ("b", Fraction(1))], Fraction(0)) == "b"


def test_a_greedy_pass_follows_fixed_nodes():
    child = Variable("B", "01", "A", [[0.9, 0.1], [0.2, 0.8]])
    network = BayesianNetwork([child, Variable("A", "01", [], [[0.6, 0.4]])])
    assert greedy_assignment(network) == {"A": "0", "B": "0"}
    assert greedy_assignment(network, {"A": "1"}) == {"A": "1", "B": "1"}


def test_the_hub_of_a_star_is_best_left_until_last():
    scopes = orders.table_scopes(DAG("ABCHQ", ["HA", "HB", "HC", "HQ"]))
    states = dict.fromkeys("ABCHQ", 2)
    steps = orders.elimination_steps(scopes, "HABC")
    assert orders.factor_sizes(steps, states, summed_out=False) == [32, 16, 8, 4]
    assert orders.factor_sizes(steps, states, summed_out=True) == [16, 8, 4, 2]
    best = orders.best_orders(scopes, "ABCH", states, summed_out=False)
    assert [order[-1] for order in best] == ["H"] * 6


def test_the_mean_and_mode_of_a_dirichlet_against_its_density():
    posterior = Dirichlet({"0": 2, "1": 3, "2": 2}).updated({"0": 4, "1": 0, "2": 2})
    grid = [(a, b, 100 - a - b) for a in range(100) for b in range(100 - a)]
    density = {(a, b, c): a**5 * b**2 * c**3 for a, b, c in grid}
    assert [100 * posterior.mode(state) for state in "012"] == list(max(grid, key=density.get))
    mean = sum(point[0] * height for point, height in density.items()) / sum(density.values())
    assert float(posterior.mean("0")) == pytest.approx(mean / 100, abs=1e-3)
