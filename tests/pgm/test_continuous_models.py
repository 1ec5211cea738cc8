"""Exponential families, conjugate updates, mixtures and plates, on cases known by hand."""

from fractions import Fraction
from itertools import product

import pytest
from scipy import stats

from autograder.pgm import DAG, Statement, separated
from autograder.pgm.by_hand.estimation import Dirichlet
from autograder.pgm.families import conjugate_priors, exponential_families
from autograder.pgm.families.mixtures import Mixture, Normal, free_parameters
from autograder.pgm.families.plate_models import MODELS, blanket_members
from autograder.pgm.families.plates import PlateDiagram, ancestral_paths
from autograder.reals import exp

HALF = Fraction(1, 2)


def test_a_multinomial_in_natural_form_sums_to_one():
    form = exponential_families.multinomial([HALF, Fraction(3, 10), Fraction(1, 5)], trials=4)
    counts = [list(x) for x in product(range(5), repeat=3) if sum(x) == 4]
    assert abs(sum(exp(form.log_likelihood([x])) for x in counts) - 1) < 1e-30


@pytest.mark.parametrize("reciprocal", [False, True])
def test_a_wishart_has_the_same_density_under_either_base_measure(reciprocal):
    scale, x = [[2, -1], [-1, 3]], [[4, 1], [1, 2]]
    own = exponential_families.wishart(scale, 5, reciprocal).log_likelihood([x])
    assert float(own) == pytest.approx(stats.wishart(5, scale).logpdf(x))


def test_a_prior_as_narrow_as_the_noise_is_one_more_observation():
    data, noise = [Fraction(2), Fraction(4)], Fraction(3)
    update = conjugate_priors.gaussian_mean(Fraction(0), noise, noise, data, as_precision=False)
    assert update.right == (1, 1, 2, 4)


def test_laplaces_rule_of_succession():
    flat = Dirichlet({"heads": 1, "tails": 1})
    update = conjugate_priors.outcome_probabilities(flat, {"heads": 3, "tails": 2}, "heads")
    assert update.right == (2, 4, 7, Fraction(4, 7) * Fraction(5, 8))


def test_a_symmetric_mixture():
    mixture = Mixture([HALF, HALF], [Normal(Fraction(m), Fraction(4)) for m in (-3, 3)])
    densities = mixture.densities(Fraction(0))
    assert float(mixture.average(densities)) == pytest.approx(stats.norm.pdf(3, scale=2))
    assert (mixture.responsibility(0, densities), mixture.mean, mixture.variance) == (HALF, 0, 13)
    assert free_parameters(components=2, dimensions=1) == 5


def test_an_edge_stays_within_a_copy_but_crosses_between_plates():
    graph = DAG(["z_n", "x_n", "mu_k"], [("z_n", "x_n"), ("mu_k", "x_n")])
    unrolled = PlateDiagram(graph, {"N": 3, "K": 2}).unrolled()
    assert unrolled.parents["x2"] == ["z2", "mu1", "mu2"]
    assert len(unrolled.edges) == 9


def test_the_blanket_of_a_mixtures_weights_is_every_assignment():
    assert blanket_members(MODELS["mixture"].diagram(12, 3), "pi") == {"z_n": 12, "z_new": 1}


def test_the_paths_among_ancestors_settle_a_statement():
    graph = MODELS["mixture"].diagram().unrolled()
    for observed in [], ["x1"], ["x1", "z1"], ["x1", "x2", "z1"]:
        paths = ancestral_paths(graph, Statement.about(graph, ["pi"], ["mu1"], observed))
        is_open = any(path.is_open(observed) for path in paths)
        assert is_open != separated(graph, ["pi"], ["mu1"], observed)
        assert not any("x_new" in path.nodes for path in paths)
