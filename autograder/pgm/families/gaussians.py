"""Multivariate Gaussians in exact arithmetic.

In a linear Gaussian model, z ~ N(m, P) and x = A z + b + noise with noise ~ N(0, R). Then

    x     ~ N(A m + b, S)                      S = A P Aᵀ + R
    z | x ~ N(m + K (x − A m − b), P − K A P)  K = P Aᵀ S⁻¹

The Kalman update, factor analysis and probabilistic PCA are all this one conditioning.
Vectors and matrices are numpy arrays of Fractions; nested lists are accepted wherever one is.
"""

from collections.abc import Sequence
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

from autograder.errors import InputError

Array = NDArray[Any]
Entries = Array | Sequence[Any]


def rational(entries: Entries) -> Array:
    """A vector or a matrix of Fractions."""
    array: Array = np.frompyfunc(Fraction, 1, 1)(np.array(entries, dtype=object))
    return array


def diagonal(entries: Entries) -> Array:
    return rational(np.diag(rational(entries)))


def identity(size: int) -> Array:
    return diagonal([1] * size)


def _gauss_jordan(matrix: Entries) -> tuple[Fraction, Array]:
    """The determinant and, unless that is zero, the inverse."""
    square = rational(matrix)
    size = len(square)
    if square.shape != (size, size):
        raise InputError(f"A matrix of shape {square.shape} is not square. Give a square one.")
    rows, product = np.hstack([square, identity(size)]), Fraction(1)
    for column in range(size):
        pivot = next((row for row in range(column, size) if rows[row, column]), None)
        if pivot is None:
            return Fraction(0), square
        if pivot != column:
            rows[[column, pivot]] = rows[[pivot, column]]
            product = -product
        product *= rows[column, column]
        rows[column] /= rows[column, column]
        for row in range(size):
            if row != column:
                rows[row] -= rows[column] * rows[row, column]
    return product, rows[:, size:]


def determinant(matrix: Entries) -> Fraction:
    return _gauss_jordan(matrix)[0]


def inverse(matrix: Entries) -> Array:
    product, inverted = _gauss_jordan(matrix)
    if product == 0:
        raise InputError("The matrix has no inverse. Give one whose determinant is not zero.")
    return inverted


class Gaussian:
    """N(mean, covariance). A scalar one is `Gaussian([m], [[v]])`."""

    def __init__(self, mean: Entries, covariance: Entries) -> None:
        self.mean, self.covariance = rational(mean), rational(covariance)

    @classmethod
    def standard(cls, size: int) -> "Gaussian":
        return cls([0] * size, identity(size))

    def image(self, weights: Entries, noise: Entries, offset: Entries | None = None) -> "Gaussian":
        """The distribution of x = weights z + offset + e, where e has the covariance `noise`."""
        a = rational(weights)
        shift = 0 if offset is None else rational(offset)
        return Gaussian(a @ self.mean + shift, a @ self.covariance @ a.T + rational(noise))

    def gain(self, weights: Entries, noise: Entries) -> Array:
        """K: how far the mean of z moves for each unit by which x differs from its own mean."""
        spread = self.image(weights, noise).covariance
        gain: Array = self.covariance @ rational(weights).T @ inverse(spread)
        return gain

    def given(
        self, observed: Entries, weights: Entries, noise: Entries, offset: Entries | None = None
    ) -> "Gaussian":
        """The distribution of z, once the x of `image` is observed."""
        gain = self.gain(weights, noise)
        innovation = rational(observed) - self.image(weights, noise, offset).mean
        explained = gain @ rational(weights) @ self.covariance
        return Gaussian(self.mean + gain @ innovation, self.covariance - explained)
