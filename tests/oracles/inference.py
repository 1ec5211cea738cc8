from fractions import Fraction
from itertools import combinations, permutations, product
from math import prod

import networkx as nx

from oracles import brute_force, joint_distribution


def posterior(given):
    joint = brute_force(given["variables"], given["query"] | given["evidence"])
    evidence = brute_force(given["variables"], given["evidence"])
    return [[joint], [evidence], [joint / evidence]]


def joint_probability(given):
    return [[brute_force(given["variables"], given["assignment"])]]


def conditional(variables, query, evidence):
    return brute_force(variables, query | evidence) / brute_force(variables, evidence)


def explaining_away(given):
    variables, query, evidence = given["variables"], given["query"], given["evidence"]
    return [
        [brute_force(variables, evidence)],
        [conditional(variables, query, evidence)],
        [conditional(variables, query, evidence | given["rival"])],
    ]


def most_probable(given):
    evidence = given["evidence"].items()
    worlds = [(w, p) for w, p in joint_distribution(given["variables"]) if evidence <= w.items()]
    most = max(p for _, p in worlds)
    return [[dict(sorted(w.items() - evidence)) for w, p in worlds if p == most]]


def eliminated_cliques(given, order, fill_in=True):
    """Each step's scope, by eliminating nodes from the moral graph."""
    dag = nx.DiGraph([(p, v["name"]) for v in given["variables"] for p in v["parents"]])
    dag.add_nodes_from(v["name"] for v in given["variables"])
    graph = nx.moral_graph(dag)
    graph.remove_nodes_from(given["observed"])
    for node in order:
        neighbours = list(graph[node])
        yield sorted(neighbours + [node] * (given["factor_size"] == "before"))
        graph.add_edges_from(combinations(neighbours, 2) if fill_in else ())
        graph.remove_node(node)


def largest_factor(given, scopes):
    states = {v["name"]: len(v["states"]) for v in given["variables"]}
    return max(prod(map(states.get, scope)) for scope in scopes)


def elimination(given):
    costs = {
        order: largest_factor(given, eliminated_cliques(given, order))
        for order in permutations(given["order"])
    }
    scopes = list(eliminated_cliques(given, given["order"]))
    best = [list(order) for order, cost in costs.items() if cost == min(costs.values())]
    return [*[[scope] for scope in scopes[:-2]], [largest_factor(given, scopes)], best]


def row_of(variables, name, world):
    states = {v["name"]: v["states"] for v in variables}
    (variable,) = [v for v in variables if v["name"] == name]
    settings = list(product(*map(states.get, variable["parents"])))
    row = variable["rows"][settings.index(tuple(map(world.get, variable["parents"])))]
    return dict(zip(states[name], map(Fraction, row), strict=True))


def worlds_selected(variables, uniforms, backward=False):
    """Every assignment in which each number lies in the interval of its variable's state."""
    names = [v["name"] for v in variables]

    def inside(name, world):
        row, state = row_of(variables, name, world), world[name]
        order = list(row)[:: -1 if backward else 1]
        start = sum(row[s] for s in order[: order.index(state)])
        return start <= Fraction(uniforms[name]) <= start + row[state]

    worlds = [dict(zip(names, w, strict=True)) for w in product(*[v["states"] for v in variables])]
    return [world for world in worlds if all(inside(name, world) for name in names)]


def ancestral_sampling(given):
    return [worlds_selected(given["variables"], uniforms) for uniforms in given["uniforms"]]


def entries_product(variables, names, world):
    return prod(row_of(variables, name, world)[world[name]] for name in names)


def weighted_estimate(given, weights):
    pairs = zip(given["samples"], weights, strict=True)
    return Fraction(sum(w for s, w in pairs if given["query"].items() <= s.items()), sum(weights))


def likelihood_weighting(given):
    evidence = given["evidence"]
    weights = [
        entries_product(given["variables"], evidence, s | evidence) for s in given["samples"]
    ]
    return [[value] for value in [*weights, weighted_estimate(given, weights)]]


def gibbs(given):
    variables, target = given["variables"], given["target"]
    rest = {name: state for name, state in given["state"].items() if name != target}
    involved = [v["name"] for v in variables if target in [v["name"], *v["parents"]]]
    (states,) = [v["states"] for v in variables if v["name"] == target]
    products = [[entries_product(variables, involved, rest | {target: s})] for s in states]
    return [*products, [conditional(variables, {target: given.get("redrawn", "1")}, rest)]]


def learn_tables(given):
    ((target, state),) = given["query"].items()
    cases = [line["case"] for line in given["data"] for _ in range(line["count"])]
    seen = [case[target] for case in cases if given["parent_states"].items() <= case.items()]
    (states,) = [v["states"] for v in given["variables"] if v["name"] == target]
    imagined = [k for k, alpha in zip(states, given["prior"], strict=True) for _ in range(alpha)]
    pooled, fewer = seen + imagined, seen + imagined
    for k in set(imagined):
        fewer.remove(k)
    likeliest, mean, mode = (Fraction(c.count(state), len(c)) for c in (seen, pooled, fewer))
    return [[likeliest], [pooled.count(state)], [len(pooled)], [mean], [mode]]
