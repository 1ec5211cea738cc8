"""The Kalman filter by filterpy, factor analysis and PPCA by scikit-learn, and ICA by SciPy."""

from fractions import Fraction

import numpy as np
from filterpy.kalman import KalmanFilter
from scipy import linalg, stats
from sklearn.decomposition import PCA, FactorAnalysis

from oracles.independence import independence


def floats(given, *names):
    return [np.vectorize(lambda entry: float(Fraction(entry)))(given[name]) for name in names]


def answers(given, *values):
    return [[np.squeeze(value).tolist()] for value in values] + independence(given)


def kalman(given):
    tracker = KalmanFilter(len(given["m"]), 1)
    tracker.F, tracker.Q, tracker.H, tracker.R, tracker.x, tracker.P, x = floats(given, *"AQCRmPx")
    tracker.predict()
    tracker.update(x)
    return answers(given, tracker.P_prior, tracker.K, tracker.x, tracker.P)


def factor_model(w, noise, mu, x):
    """The marginal covariance, and the posterior's covariance and mean."""
    model = FactorAnalysis(w.shape[1])
    model.components_, model.noise_variance_, model.mean_ = w.T, noise, mu
    covariance = np.eye(w.shape[1]) - w.T @ model.get_precision() @ w
    return model.get_covariance(), covariance, model.transform([x])


def factor_analysis(given):
    w, psi, mu, x = floats(given, "W", "Psi", "mu", "x")
    size = given["larger_model"]
    data = np.random.default_rng(0).normal(size=(40, size["dimensions"]))
    larger = FactorAnalysis(size["factors"], tol=1e9, svd_method="lapack").fit(data)
    count = larger.components_.size + larger.mean_.size + larger.noise_variance_.size
    return answers(given, *factor_model(w, np.diag(psi), mu, x), count)


def ppca(given):
    values, vectors, mu, x = floats(given, "eigenvalues", "eigenvectors", "mu", "x")
    axes = np.vstack([vectors, linalg.null_space(vectors).T])
    # Two points on each axis, placed so that the covariance that PCA sees has these eigenvalues.
    steps = np.sqrt(values * (2 * len(axes) - 1) / 2)[:, None] * axes
    pca = PCA(len(vectors)).fit(mu + np.vstack([steps, -steps]))
    signs = np.sign(np.sum(pca.components_ * vectors, axis=1))
    w = pca.components_.T * signs * np.sqrt(pca.explained_variance_ - pca.noise_variance_)
    _, *posterior = factor_model(w, np.full(len(x), pca.noise_variance_), pca.mean_, x)
    pair = [int(name[1:]) - 1 for name in given["pair"]]
    return answers(given, pca.noise_variance_, pca.get_covariance()[np.ix_(pair, pair)], *posterior)


def ica(given):
    mixing, x = floats(given, "A", "x")
    sources = linalg.solve(mixing, x)
    joint = getattr(stats, given["density"]).pdf(sources).prod()
    return answers(given, linalg.inv(mixing), sources, joint, joint / linalg.svdvals(mixing).prod())
