"""SciPy's densities, numerical integration, scikit-learn and networkx."""

from fractions import Fraction
from itertools import product

import networkx as nx
import numpy as np
from scipy import integrate, special, stats
from sklearn.mixture import GaussianMixture


def real(value):
    if isinstance(value, list):
        return np.array([real(item) for item in value])
    return float(Fraction(str(value)))


def only(*answers):
    return [[np.asarray(answer).tolist()] for answer in answers]


def variance_in(record, ending=""):
    if f"variance{ending}" in record:
        return real(record[f"variance{ending}"])
    return 1 / real(record[f"precision{ending}"])


def gamma_in(record):
    scale = real(record["scale"]) if "scale" in record else 1 / real(record["rate"])
    return stats.gamma(record["shape"], scale=scale)


def family_of(given):
    """The log density, u, ln h, and enough points to fix η and A."""
    power = given.get("base_measure", "1") != "1"
    match given["family"]:
        case "gaussian":
            density = stats.norm(real(given["mean"]), variance_in(given) ** 0.5).logpdf
            return density, lambda x: [x, x**2], lambda x: -np.log(2 * np.pi) / 2, [0, 1, 2]
        case "bernoulli":
            bits = stats.bernoulli(real(given["means"]))
            return lambda x: bits.logpmf(x).sum(), list, lambda x: 0, np.eye(4, 3)
        case "multinomial":
            trials = given["trials"]
            return (
                stats.multinomial(trials, real(given["means"])).logpmf,
                lambda x: x[:2],
                lambda x: special.gammaln(trials + 1) - special.gammaln(x + 1).sum(),
                trials * np.eye(3),
            )
        case "gamma":
            density = gamma_in(given).logpdf
            return density, lambda x: [np.log(x), x], lambda x: -power * np.log(x), [1, 2, 3]
        case "dirichlet":
            points = (np.eye(4, 3) + 1) / (np.eye(4, 3) + 1).sum(axis=1, keepdims=True)
            density = stats.dirichlet(given["alpha"]).logpdf
            return density, np.log, lambda x: -power * np.log(x).sum(), points
    entries = [(1, 0, 1), (2, 0, 1), (1, 0, 2), (2, 1, 2), (3, 0, 3)]
    return (
        stats.wishart(given["degrees"], given["scale"]).logpdf,
        lambda x: [x[0, 0], x[0, 1], x[1, 1], np.log(np.linalg.det(x))],
        lambda x: -1.5 * power * np.log(np.linalg.det(x)),
        [np.array([[a, b], [b, c]]) for a, b, c in entries],
    )


def exponential_family(given):
    """ln p − ln h is linear in u, so η and A solve a linear system."""
    density, statistic, base, points = family_of(given)
    *natural, normaliser = np.linalg.solve(
        [[*statistic(x), -1] for x in points], [density(x) - base(x) for x in points]
    )
    data = real(given["data"])
    configurations = list(product(*map(range, given["parent_states"])))
    return only(
        natural,
        normaliser,
        np.sum([statistic(x) for x in data], axis=0),
        sum(density(x) for x in data),
        len(configurations) * len(natural),
    )


def moments(grid, log_density):
    density = np.exp(log_density - log_density.max())
    density /= integrate.simpson(density, x=grid)
    mean = integrate.simpson(grid * density, x=grid)
    return mean, integrate.simpson((grid - mean) ** 2 * density, x=grid)


def mean_update(given):
    grid, noise, before = (
        np.linspace(-20, 20, 2001),
        variance_in(given),
        variance_in(given["prior"]),
    )
    prior = stats.norm.logpdf(grid, real(given["prior"]["mean"]), before**0.5)
    each = stats.norm.logpdf(real(given["data"])[:, None], grid, noise**0.5)
    mean, variance = moments(grid, prior + each.sum(axis=0))
    step = (1 / variance - 1 / before) / len(each)
    power = 1 if "variance" in given else -1
    return 1 / before / step, variance**power, mean, (variance + noise) ** power


def precision_update(given):
    grid, data = np.geomspace(1e-6, 400, 20001), real(given["data"])
    each = stats.norm.logpdf(data[:, None], real(given["mean"]), grid**-0.5)
    mean, variance = moments(grid, gamma_in(given["prior"]).logpdf(grid) + each.sum(axis=0))
    shape, before = mean**2 / variance, given["prior"]["shape"]
    second = mean / variance if "rate" in given["prior"] else variance / mean
    return before / ((shape - before) / len(data)), shape, second, mean


def dirichlet_update(given):
    """One side's probability has a Beta prior, and its count is binomial."""
    side, worth, throws = given["outcome"] - 1, sum(given["prior"]), sum(given["counts"])
    grid, own = np.linspace(1e-9, 1 - 1e-9, 4001), given["prior"][side]
    likelihood = stats.binom.logpmf(given["counts"][side], throws, grid)
    mean, variance = moments(grid, stats.beta.logpdf(grid, own, worth - own) + likelihood)
    total = mean * (1 - mean) / variance - 1
    return worth, mean * total, total, variance + mean**2


def verdicts(graph, statements):
    return [
        nx.is_d_separator(graph, *[set(s[k]) for k in ("x", "y", "observed")]) for s in statements
    ]


def conjugate_update(given):
    update, node = {
        "mean": (mean_update, "mu"),
        "precision": (precision_update, "lambda"),
        "probabilities": (dirichlet_update, "theta"),
    }[given["unknown"]]
    size = len(given["data"]) if "data" in given else sum(given["counts"])
    graph = nx.DiGraph([(node, "x_new"), *[(node, f"x{n + 1}") for n in range(size)]])
    return only(*update(given), *verdicts(graph, given["statements"]))


def fitted(weights, means, variances):
    model = GaussianMixture(len(weights), covariance_type="spherical")
    model.weights_, model.means_ = weights, means[:, None]
    model.covariances_, model.precisions_cholesky_ = variances, variances**-0.5
    return model


def gaussian_mixture(given):
    weights, means, variances = (
        real(given["weights"]),
        real(given["means"]),
        variance_in(given, "s"),
    )
    model, x, k = fitted(weights, means, variances), real(given["x"]), given["component"] - 1
    grid = np.linspace(-40, 40, 1601)
    mean, variance = moments(grid, model.score_samples(grid[:, None]))
    own = stats.norm.pdf(x, means[k], variances[k] ** 0.5)
    larger = GaussianMixture(given["larger_model"]["components"])
    larger.means_ = np.zeros((larger.n_components, given["larger_model"]["dimensions"]))
    count = larger._n_parameters()
    if len(weights) == 1:
        return only(own, variance + mean**2, count)
    density, shares = np.exp(model.score([[x]])), model.predict_proba([[x]])[0]
    return only(own, density, shares[k], mean, variance, count)


def unrolled(given, sizes):
    """Each arrow, for every value of both indices."""

    def name(node, indices):
        plates = [plate for plate, members in given["plates"].items() if node in members]
        return f"{node[:-2]}{indices[plates[0]]}" if plates else node

    settings = product(*[range(1, size + 1) for size in sizes.values()])
    return nx.DiGraph(
        (name(tail, indices), name(head, indices))
        for indices in (dict(zip(sizes, setting, strict=True)) for setting in settings)
        for tail, head in given["edges"]
    )


def plates(given):
    small, large = unrolled(given, given["statement_sizes"]), unrolled(given, given["count_sizes"])
    blanket = nx.moral_graph(large)[given["blanket_of"]]
    return only(*verdicts(small, given["statements"]), large.number_of_edges(), len(blanket))
