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

_to_fractions = np.frompyfunc(lambda e: e if type(e) is Fraction else Fraction(e), 1, 1)


def rational(entries: Entries) -> Array:
    """A vector or a matrix of Fractions."""
    array: Array = _to_fractions(np.array(entries, dtype=object))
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
    rows, product = np.hstack([square, identity(size)]).tolist(), Fraction(1)
    for column in range(size):
        pivot = next((row for row in range(column, size) if rows[row][column]), None)
        if pivot is None:
            return Fraction(0), square
        if pivot != column:
            rows[column], rows[pivot], product = rows[pivot], rows[column], -product
        leading = rows[column][column]
        product *= leading
        # Half of the entries are zero, and arithmetic on fractions is slow.
        unit = rows[column] = [entry and entry / leading for entry in rows[column]]
        for n, row in enumerate(rows):
            if n != column and (times := row[column]):
                rows[n] = [a - times * b if b else a for a, b in zip(row, unit, strict=True)]
    return product, rational(rows)[:, size:]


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
        return self._gain(weights, self.image(weights, noise))

    def _gain(self, weights: Entries, image: "Gaussian") -> Array:
        gain: Array = self.covariance @ rational(weights).T @ inverse(image.covariance)
        return gain

    def given(
        self, observed: Entries, weights: Entries, noise: Entries, offset: Entries | None = None
    ) -> "Gaussian":
        """The distribution of z, once the x of `image` is observed."""
        image = self.image(weights, noise, offset)
        gain, innovation = self._gain(weights, image), rational(observed) - image.mean
        explained = gain @ rational(weights) @ self.covariance
        return Gaussian(self.mean + gain @ innovation, self.covariance - explained)
