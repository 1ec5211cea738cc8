from fractions import Fraction

import numpy as np
import pytest
from scipy import linalg, stats

from autograder.errors import InputError
from autograder.pgm.families.gaussians import Gaussian, determinant, identity, inverse, rational


def test_determinants_and_inverses_are_exact():
    rng = np.random.default_rng(0)
    for size in [1, 2, 3, 4] * 25:
        matrix = rng.integers(-2, 3, (size, size)).tolist()
        assert determinant(matrix) == round(linalg.det(matrix))
        if determinant(matrix):
            assert (inverse(matrix) @ rational(matrix) == identity(size)).all()


def test_numpy_integers_do_not_overflow():
    assert determinant(np.diag([10**10] * 3)) == 10**30


def test_a_matrix_without_an_inverse_is_refused():
    with pytest.raises(InputError, match="no inverse"):
        inverse([[1, 2], [2, 4]])
    with pytest.raises(InputError, match="not square"):
        determinant([[1, 2, 3], [2, 4, 5]])


def test_a_measurement_as_precise_as_the_prior_halves_the_variance():
    posterior = Gaussian([1], [["1/3"]]).given([2], [[1]], [["1/3"]])
    assert (posterior.mean[0], posterior.covariance[0, 0]) == (Fraction(3, 2), Fraction(1, 6))


def test_conditioning_is_bayes_rule():
    def log_density(gaussian, point):
        mean, covariance = gaussian.mean.astype(float), gaussian.covariance.astype(float)
        return stats.multivariate_normal(mean, covariance).logpdf(point)

    rng = np.random.default_rng(0)
    for hidden, seen in [(1, 1), (1, 3), (2, 1), (2, 3), (3, 2)]:
        root, weights = rng.integers(-2, 3, (hidden, hidden)), rng.integers(-2, 3, (seen, hidden))
        prior = Gaussian(rng.integers(-3, 4, hidden), root @ root.T + identity(hidden))
        noise, (offset, x) = identity(seen) + 1, rng.integers(-3, 4, (2, seen))
        for z in rng.integers(-3, 4, (10, hidden)):
            joint = log_density(prior, z) + log_density(Gaussian(weights @ z + offset, noise), x)
            evidence = log_density(prior.image(weights, noise, offset), x)
            posterior = log_density(prior.given(x, weights, noise, offset), z)
            assert posterior == pytest.approx(joint - evidence)
