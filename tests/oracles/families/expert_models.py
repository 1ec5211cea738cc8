"""Sigmoid networks, mixtures of experts and expert systems."""

from fractions import Fraction
from itertools import pairwise, product

import networkx as nx
import numpy as np
from scipy.special import expit, softmax
from scipy.stats import norm

from oracles import brute_force, network_graph


def number(text):
    return float(Fraction(text))


def verdicts(given):
    return [
        [nx.is_d_separator(network_graph(given), set(s["x"]), set(s["y"]), set(s["observed"]))]
        for s in given.get("statements", [])
    ]


def sigmoid_network(given):
    def factor(unit, state):
        inputs = [number(w) * state[h] for h, w in given["weights"].get(unit, {}).items()]
        on = float(expit(number(given["biases"][unit]) + sum(inputs)))
        return on if state[unit] else 1 - on

    states = [given["evidence"] | {given["query"]: value} for value in (0, 1)]
    off, on = (np.prod([factor(unit, state) for unit in state]) for state in states)
    layers = [[(depth, n) for n in range(size)] for depth, size in enumerate(given["layers"])]
    larger = nx.DiGraph([edge for pair in pairwise(layers) for edge in product(*pair)])
    in_row = {"free": 1, "entries": 2}[given["parameters"]]
    return [
        [factor(given["factor"], states[1])],
        [float(on / (on + off))],
        *verdicts(given),
        [larger.number_of_edges() + larger.number_of_nodes()],
        [sum(in_row * 2**parents for _, parents in larger.in_degree)],
    ]


def mixture_of_experts(given):
    def output(node):
        return np.dot(node["weights"], given["x"]) + number(node["bias"])

    def reach(name):
        for gate_name, gate in given["gates"].items():
            if name in gate["branches"]:
                return reach(gate_name) * softmax([output(gate), 0])[gate["branches"].index(name)]
        return 1

    experts = given["experts"]
    weights = np.array([reach(name) for name in experts])
    means = [output(expert) for expert in experts.values()]
    deviations = [number(expert["variance"]) ** 0.5 for expert in experts.values()]
    grid = np.linspace(-20, 20, 801)
    mean = np.trapezoid(grid * (norm.pdf(grid[:, None], means, deviations) @ weights), grid)
    shares = weights * norm.pdf(number(given["y"]), means, deviations)
    top, lower, inputs = (given["larger"][size] for size in ("top", "lower", "inputs"))
    shapes = [(top - 1, inputs + 1), (top, lower - 1, inputs + 1), (top, lower, inputs + 2)]
    return [
        [weights.tolist()],
        [float(mean)],
        [float(shares.sum())],
        [float(shares[list(experts).index(given["expert"])] / shares.sum())],
        [sum(np.zeros(shape).size for shape in shapes)],
    ]


def expert_system(given):
    variables, findings = given["variables"], (given["first_evidence"], given["evidence"])
    return [
        *verdicts(given),
        [brute_force(variables, findings[0])],
        *[
            [brute_force(variables, given["query"] | e) / brute_force(variables, e)]
            for e in findings
        ],
    ]
