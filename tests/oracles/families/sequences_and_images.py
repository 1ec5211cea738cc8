from fractions import Fraction
from itertools import product

import networkx as nx
import numpy as np
from hmmlearn.hmm import CategoricalHMM

from oracles import network_graph


def floats(values):
    return np.vectorize(lambda value: float(Fraction(value)))(values)


def flat_hmm(initial, transition, emission):
    model = CategoricalHMM(len(initial))
    model.startprob_, model.transmat_, model.emissionprob_ = initial, transition, emission
    return model


def d_separations(given):
    graph = network_graph(given)
    return [
        [nx.is_d_separator(graph, set(s["x"]), set(s["y"]), set(s["observed"]))]
        for s in given["statements"]
    ]


def hmm(given):
    model = flat_hmm(*[floats(given[name]) for name in ("initial", "transition", "emission")])
    outputs, state = np.array(given["outputs"])[:, None], int(given["query"]["Z2"])
    path = model.decode(outputs, algorithm="viterbi")[1]
    return [
        [float(model.predict_proba(outputs[:2])[1, state])],
        [float(np.exp(model.score(outputs)))],
        [float(model.predict_proba(outputs)[1, state])],
        [{f"Z{t}": str(z) for t, z in enumerate(path, start=1)}],
        *d_separations(given),
    ]


def flattened(given):
    """A model of two chains as one HMM on four states, and its outputs."""
    table = {v["name"]: floats(v["rows"]) for v in given["variables"]}
    seen = {name: int(value) for name, value in given["evidence"].items()}
    if "B1" in table:
        initial = np.kron(table["A1"][0], table["B1"][0])
        model = flat_hmm(initial, np.kron(table["A2"], table["B2"]), table["X1"])
        return model, np.array([[seen["X1"]], [seen["X2"]]])
    transition = np.einsum("sa,sv->sav", table["A2"], table["V2"]).reshape(4, 4)
    initial = np.kron(table["A1"][0], table["V1"][0])
    model = flat_hmm(initial, transition, np.kron(table["X1"], table["Y1"]))
    return model, np.array([[2 * seen["X" + t] + seen["Y" + t]] for t in "12"])


def counted(given, shapes):
    """The parameters in tables of these shapes, whose last axis is the child."""
    start = int(given["parameters"] == "free")
    return sum(np.empty(shape, bool)[..., start:].size for shape in shapes)


def two_chains(given, shapes):
    model, outputs = flattened(given)
    flat = np.empty(given["sizes"]).size
    return [
        [(model.predict_proba(outputs[:1])[0] @ model.transmat_).tolist()],
        [float(model.predict_proba(outputs)[1, 2:].sum())],
        [counted(given, shapes)],
        [counted(given, [(flat, flat)])],
        *d_separations(given),
    ]


def factorial_hmm(given):
    return two_chains(given, [(size, size) for size in given["sizes"]])


def coupled_hmm(given):
    return two_chains(given, [(*given["sizes"], size) for size in given["sizes"]])


def image_weight(given, changes):
    """The weight of the whole fine image, with some labels changed."""
    labels, patches = np.array(given["z"]), np.array(given["patches"])
    for name, label in changes.items():
        labels[int(name[1]) - 1, int(name[2]) - 1] = label
    fine, side = np.block([list(row) for row in patches[labels]]), patches.shape[1]
    equal = sum((np.diff(view, axis=0)[side - 1 :: side] == 0).sum() for view in (fine, fine.T))
    fits = (patches[labels].sum(axis=(2, 3)) == given["x"]).sum()
    return given["alpha"] ** int(fits) * given["beta"] ** int(equal)


def best_pairs(given):
    labellings = product(range(len(given["patches"])), repeat=2)
    pairs = [dict(zip(given["pair"], map(str, pair), strict=True)) for pair in labellings]
    weights = [image_weight(given, pair) for pair in pairs]
    return [pair for pair, weight in zip(pairs, weights, strict=True) if weight == max(weights)]


def label_distribution(given):
    labels = range(len(given["patches"]))
    weights = [image_weight(given, {given["conditional_of"]: label}) for label in labels]
    return [weight / sum(weights) for weight in weights]


def mrf_image(given):
    grid = nx.grid_2d_graph(*np.shape(given["z"]))
    graph = nx.relabel_nodes(grid, lambda site: f"Z{site[0] + 1}{site[1] + 1}")
    graph.add_edges_from([(name, "X" + name[1:]) for name in graph])
    assert nx.utils.edges_equal(graph.edges, network_graph(given, nx.Graph).edges)
    return [
        [sorted(graph[given["blanket_of"]])],
        [label_distribution(given)],
        best_pairs(given),
        *[
            [not nx.has_path(nx.restricted_view(graph, s["observed"], []), *s["x"], *s["y"])]
            for s in given["statements"]
        ],
    ]
