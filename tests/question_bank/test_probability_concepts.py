"""The pool of `concepts`: its balance, and every statement that a computation can decide.

A counterexample or witness is the one in the statement's reason. A general claim is tried on every
small graph or on seeded tables, which could refute it but does not prove it.
"""

import re
import tomllib
from functools import cache
from importlib.resources import files
from itertools import combinations, permutations, product
from statistics import fmean

import networkx as nx
import numpy as np
import pytest
from oracles.probability import concept_labels

from autograder import api

_SOURCE = files("autograder.question_bank") / "probability" / "concepts.toml"
SUBJECTS = tomllib.loads(_SOURCE.read_text(encoding="utf-8"))
DEFINITIONS = SUBJECTS.pop("definitions")
POOL = {f"{s}.{name}": entry for s, entries in SUBJECTS.items() for name, entry in entries.items()}


def test_the_pool_agrees_with_the_stored_labels():
    assert {entry["text"]: entry["holds"] for entry in POOL.values()} == concept_labels()
    assert len(concept_labels()) == len(POOL) >= 60


@pytest.mark.parametrize("subject", SUBJECTS)
def test_each_subject_is_half_true_and_fills_a_question(subject):
    assert fmean(entry["holds"] for entry in SUBJECTS[subject].values()) == 0.5
    own = {entry["text"] for entry in SUBJECTS[subject].values()}
    for question in api.sample("concepts", 30, options={"subject": subject, "statements": 6}):
        assert len(own.intersection(question.given["statements"])) == 6


@pytest.mark.parametrize("subject", ["all", *SUBJECTS])
@pytest.mark.parametrize("statements", [2, 5, 6])
def test_everyone_gets_the_same_mix_of_difficulties(subject, statements):
    difficulty = {entry["text"]: entry["difficulty"] for entry in POOL.values()}
    drawn = api.sample("concepts", 12, options={"subject": subject, "statements": statements})
    (mix,) = {tuple(sorted(map(difficulty.get, q.given["statements"]))) for q in drawn}
    assert mix[0] < mix[-1]


@pytest.mark.parametrize("subject", SUBJECTS)
def test_the_difficulty_does_not_predict_the_answer(subject):
    true, false = (
        sorted(e["difficulty"] for e in SUBJECTS[subject].values() if e["holds"] == holds)
        for holds in (True, False)
    )
    assert true == false


def test_no_word_and_no_length_predicts_the_answer():
    truths = [entry["holds"] for entry in POOL.values()]
    texts = [entry["text"].lower() for entry in POOL.values()]
    words = [set(re.findall(r"[a-z]+", text)) for text in texts]
    cues = [{word} for word in set().union(*words)]
    cues += [{"always", "every", "never", "must", "whatever"}, {"can", "some"}, {"no", "not"}]
    features = [[bool(cue & found) for found in words] for cue in cues]
    features += [[len(text) > limit for text in texts] for limit in range(200)]
    for feature in features:
        assert 0.4 <= fmean(np.equal(feature, truths)) <= 0.6
    for cue in ("always", "every", "never", "can", "some", "only", "no", "not"):
        share = fmean(t for t, found in zip(truths, words, strict=True) if cue in found)
        assert 1 / 3 <= share <= 2 / 3, cue


def test_given_has_the_texts_and_their_definitions_and_no_more():
    trap = {entry["text"] for entry in SUBJECTS["faithfulness"].values()}
    for question in api.sample("concepts", 50):
        texts = question.given["statements"]
        used = [d for term, d in DEFINITIONS.items() if any(term in text for text in texts)]
        assert question.given == {"statements": texts, "definitions": used}
        assert [bool(part.mistakes) for part in question.parts] == [t in trap for t in texts]


# A distribution is an array with an axis for each of A, B, C, D.
A, B, C, D = range(4)
CHAIN, COLLIDER, FORK = [(A, B), (B, C)], [(A, C), (B, C)], [(B, A), (B, C)]
SQUARE = [(A, B), (B, C), (C, D), (A, D)]


def normalised(p):
    return p / p.sum()


def weighted(shape, weight):
    return normalised(np.array([weight(*at) for at in np.ndindex(*shape)], float).reshape(shape))


def marginal(p, keep):
    return p.sum(tuple(set(range(p.ndim)) - set(keep)), keepdims=True)


def independent(p, x, y, z=()):
    together = marginal(p, [*x, *y, *z]) * marginal(p, z)
    return np.allclose(together, marginal(p, [*x, *z]) * marginal(p, [*y, *z]), 0, 1e-12)


def graph(edges, size=3, kind=nx.DiGraph):
    result = nx.empty_graph(size, kind)
    result.add_edges_from(edges)
    return result


@cache
def dags(size):
    pairs = list(combinations(range(size), 2))
    choices = product(*[[None, pair, pair[::-1]] for pair in pairs])
    graphs = [graph(filter(None, edges), size) for edges in choices]
    return [g for g in graphs if nx.is_directed_acyclic_graph(g)]


def subsets(items):
    return [chosen for size in range(len(items) + 1) for chosen in combinations(items, size)]


def undirected(size):
    return [graph(e, size, nx.Graph) for e in subsets(list(combinations(range(size), 2)))]


def queries(g):
    return [(x, y, z) for x, y in combinations(g, 2) for z in subsets(sorted({*g} - {x, y}))]


@cache
def separations(g):
    if g.is_directed():
        return {(x, y, z) for x, y, z in queries(g) if nx.is_d_separator(g, x, y, set(z))}
    return {(x, y, z) for x, y, z in queries(g) if not nx.has_path(g.subgraph({*g} - {*z}), x, y)}


@cache
def tables(g, zeros=False):
    """A seeded table for each node of a DAG, or each maximal clique of an undirected graph."""
    rng, result = np.random.default_rng(1), []
    for scope in [[n, *g.pred[n]] for n in g] if g.is_directed() else nx.find_cliques(g):
        table = rng.uniform(0.1, 1, [2 if n in scope else 1 for n in g])
        table.flat[0] *= not zeros
        result.append(table / table.sum(scope[0], keepdims=True) if g.is_directed() else table)
    return result


def multiplied(factors):
    return np.prod(np.broadcast_arrays(*factors), axis=0)


def model(g, zeros=False):
    return normalised(multiplied(tables(g, zeros)))


@cache
def independences(g, zeros=False):
    p = model(g, zeros)
    return {(x, y, z) for x, y, z in queries(g) if independent(p, [x], [y], z)}


def factorises(p, dag):
    families = [(marginal(p, [n, *dag.pred[n]]), marginal(p, dag.pred[n])) for n in dag]
    return np.allclose(
        p, multiplied([top / np.maximum(bottom, 1e-300) for top, bottom in families])
    )


def globally_markov(p, g):
    for x, y in permutations([s for s in subsets(list(g)) if s], 2):
        for z in subsets(sorted({*g} - {*x, *y})) if {*x}.isdisjoint(y) else ():
            rest = g.subgraph({*g} - {*z})
            apart = not any(nx.has_path(rest, *ends) for ends in product(x, y))
            if apart and not independent(p, x, y, z):
                return False
    return True


def pairwise_markov(p, g):
    return all(independent(p, [x], [y], {*g} - {x, y}) for x, y in nx.non_edges(g))


def support_could_factorise(p, g):
    return np.array_equal(p > 0, multiplied([marginal(p, c) for c in nx.find_cliques(g)]) > 0)


def free(dag):
    return sum(2**parents for _, parents in dag.in_degree)


def bound(dag):
    return len(dag) * 2 ** max(parents for _, parents in dag.in_degree)


def can_eliminate(g, limit):
    """Whether some order keeps every factor to `limit` variables."""
    return len(g) <= limit or any(
        can_eliminate(nx.compose(g.subgraph({*g} - {n}), nx.complete_graph(g[n])), limit)
        for n in g
        if len(g[n]) < limit
    )


def posterior(prior, if_so, if_not):
    return prior * if_so / (prior * if_so + (1 - prior) * if_not)


def near(value, stated):
    assert np.allclose(value, stated)
    return value


def tie(x, y):
    return 3 if x == y else 1


COINS = weighted((2, 2, 2), lambda *_: 1)
COPIES = weighted((2, 2, 2), lambda a, b, c: a == b == c)
EXCLUSIVE_OR = weighted((2, 2, 2), lambda a, b, c: c == a ^ b)
LATE_COPY = weighted((2, 2, 2), lambda a, b, c: b == c)
RECORD = weighted((2, 2, 4), lambda a, b, c: c == 2 * a + b)
RELAY = weighted((2, 4, 2), lambda a, b, c: b == 2 * a + c)
CANCELLING = weighted((2, 2, 2), lambda a, b, c: (a == c) * (0.8 if b == (a == c) else 0.2))
TIED = weighted((2, 2, 2), lambda a, b, c: tie(a, b) * tie(b, c))
TILTED = weighted((2, 2, 2), lambda a, b, c: tie(b, 1))
_CYCLE = re.findall(r"[01]{4}", POOL["hammersley-clifford.without-positivity"]["reason"])
MOUSSOURIS = weighted((2,) * 4, lambda *state: "".join(map(str, state)) in _CYCLE)
EMPTY, CYCLE = graph([], 3, nx.Graph), graph(SQUARE, 4, nx.Graph)
GRID = nx.DiGraph(sorted(map(sorted, nx.grid_2d_graph(3, 3).edges)))
TRIALS = list(product([0.1, 0.5, 0.8], repeat=3))

# Each gives the truth of its statement.
COMPUTED = {
    "probability.zero-prior": lambda: all(posterior(0, a, b) == 0 for _, a, b in TRIALS),
    "probability.two-priors": lambda: (
        near(posterior(1 / 2, 0.2, 0.1), 2 / 3) != near(posterior(1 / 5, 0.2, 0.1), 1 / 3)
    ),
    "probability.uniform-prior": lambda: all(
        (posterior(0.5, a, b) > posterior(0.5, b, a)) == (a > b) for _, a, b in TRIALS
    ),
    "probability.likelihood-sums": lambda: near(0.5 + 0.9, 1.4) == 1,
    "probability.both-raised": lambda: any(
        min(posterior(h, a, b) - h, posterior(1 - h, b, a) - 1 + h) > 1e-9 for h, a, b in TRIALS
    ),
    "probability.likelihood-decides": lambda: near(posterior(0.01, 0.9, 0.1), 1 / 12) > 0.5,
    "directed.complete-dag": lambda: all(
        factorises(p, g) for p in (EXCLUSIVE_OR, RECORD, TIED) for g in dags(3) if g.size() == 3
    ),
    "directed.local-markov": lambda: all(
        independent(model(g), [n], {*g} - {n, *g.pred[n]} - nx.descendants(g, n), g.pred[n])
        for g in dags(4)
        for n in g
    ),
    "directed.markov-factorises": lambda: all(
        factorises(p, g)
        for p in (EXCLUSIVE_OR, COPIES, RELAY, RECORD)
        for g in dags(3)
        if g.size() >= 2 and all(independent(p, [x], [y], z) for x, y, z in separations(g))
    ),
    "directed.directions-matter": lambda: (
        (separations(graph(COLLIDER)), separations(graph([(A, C), (C, B)])))
        == ({(A, B, ())}, {(A, B, (C,))})
    ),
    "directed.two-graphs": lambda: all(factorises(COINS, graph(e)) for e in ([], [(A, B)])),
    "directed.parents-shield": lambda: (
        not factorises(LATE_COPY, graph(CHAIN)) or independent(LATE_COPY, [B], [C], [A])
    ),
    "directed.children-shield": lambda: (
        not factorises(EXCLUSIVE_OR, graph(COLLIDER)) or independent(EXCLUSIVE_OR, [A], [B], [C])
    ),
    "directed.chain-and-fork": lambda: not factorises(model(graph(CHAIN)), graph(FORK)),
    "directed.edge-rules-out": lambda: any(
        not factorises(model(g), h) for g, h in permutations(dags(3), 2) if g.edges <= h.edges
    ),
    "directed.needs-normaliser": lambda: any(
        not np.isclose(multiplied(tables(g)).sum(), 1) for g in dags(4)
    ),
    "undirected.factors-give-markov": lambda: all(
        separations(g) <= independences(g, zeros=True) for g in undirected(4)
    ),
    "undirected.neighbours-shield": lambda: all(
        independent(model(g), [n], {*g} - {n, *g[n]}, g[n]) for g in undirected(4) for n in g
    ),
    "undirected.no-collider": lambda: (
        separations(graph(COLLIDER)) not in map(separations, undirected(3))
    ),
    "undirected.global-gives-pairwise": lambda: all(
        (x, y, tuple(sorted({*g} - {x, y}))) in separations(g)
        for g in undirected(4)
        for x, y in map(sorted, nx.non_edges(g))
    ),
    "undirected.potential-is-marginal": lambda: near(marginal(TILTED, [B]).max(), 3 / 4) == 0.5,
    "undirected.observing-connects": lambda: not all(map(monotone, undirected(4))),
    "undirected.scaling": lambda: (
        not np.allclose(model(CYCLE), normalised(multiplied([2, *tables(CYCLE)])))
    ),
    "undirected.square-as-dag": lambda: separations(CYCLE) in map(separations, dags(4)),
    "undirected.no-edge": lambda: near(TIED[1, :, 1].sum() / TIED[1].sum(), 5 / 8) == 0.5,
    "hammersley-clifford.triangulated": lambda: all(
        factorises(model(g, zeros=True), perfect_dag(g)) for g in undirected(4) if nx.is_chordal(g)
    ),
    "hammersley-clifford.pairwise-weaker": lambda: (
        pairwise_markov(COPIES, EMPTY) and not globally_markov(COPIES, EMPTY)
    ),
    "hammersley-clifford.not-triangulated": lambda: (
        model(CYCLE).min() > 0 and not nx.is_chordal(CYCLE)
    ),
    "hammersley-clifford.without-positivity": lambda: (
        not globally_markov(MOUSSOURIS, CYCLE) or support_could_factorise(MOUSSOURIS, CYCLE)
    ),
    "hammersley-clifford.triangulated-pairwise": lambda: (
        not (nx.is_chordal(EMPTY) and pairwise_markov(COPIES, EMPTY))
        or support_could_factorise(COPIES, EMPTY)
    ),
    "hammersley-clifford.zeros-forbidden": lambda: weighted((2, 2), np.equal).min() > 0,
    "d-separation.sound": lambda: all(separations(g) <= independences(g) for g in dags(4)),
    "d-separation.complete": lambda: all(independences(g) <= separations(g) for g in dags(4)),
    "d-separation.descendant": lambda: (
        (A, B, (D,)) not in separations(graph([*COLLIDER, (C, D)], 4))
    ),
    "d-separation.non-adjacent": lambda: all(
        separable(g) >= {*nx.complement(g.to_undirected()).edges} for g in dags(4)
    ),
    "d-separation.edge-deleted": lambda: all(
        separations(g) <= separations(graph(g.edges - {edge}, 4))
        for g in dags(4)[::10]
        for edge in g.edges
    ),
    "d-separation.zeros": lambda: any(separations(g) - independences(g, True) for g in dags(4)),
    "d-separation.monotone": lambda: monotone(graph(COLLIDER)),
    "d-separation.adjacent": lambda: any(
        separable(g) & {*g.edges, *g.reverse().edges} for g in dags(4)
    ),
    "d-separation.directed-paths": lambda: (A, B, ()) in separations(graph([(C, A), (C, B)])),
    "d-separation.better-rule": lambda: any(independences(g) - separations(g) for g in dags(4)),
    "faithfulness.extra-independence": lambda: unfaithful(COINS, [(A, B)], A, B),
    "faithfulness.all-independent": lambda: all(factorises(COINS, g) for g in dags(3)),
    "faithfulness.intransitive": lambda: (
        unfaithful(RELAY, CHAIN, A, C) and not any(independent(RELAY, [B], [n]) for n in (A, C))
    ),
    "faithfulness.graph-alone": lambda: all(factorises(COINS, g) for g in dags(3)),
    "faithfulness.exclusive-or": lambda: unfaithful(EXCLUSIVE_OR, COLLIDER, A, C),
    "faithfulness.connected-dependent": lambda: not unfaithful(COINS, COLLIDER, A, B, C),
    "faithfulness.edge-dependent": lambda: not unfaithful(COINS, [(A, B)], A, B),
    "faithfulness.explaining-away": lambda: (
        not unfaithful(RECORD, COLLIDER, A, B, C)
        or any(independent(RECORD, [C], [n]) for n in (A, B))
    ),
    "faithfulness.cancelling": lambda: not unfaithful(CANCELLING, [(A, B), (A, C), (C, B)], A, B),
    "faithfulness.dense-graph": lambda: not all(factorises(COINS, g) for g in dags(3)),
    "parameters.full-table": lambda: all(model(g).size - 1 == 2**3 - 1 for g in dags(3)),
    "parameters.bound": lambda: all(free(g) <= bound(g) for g in dags(4)),
    "parameters.one-more-parent": lambda: (
        tables(graph(COLLIDER))[C].size == 2 * tables(graph(CHAIN))[C].size
    ),
    "parameters.same-edges": lambda: (
        near(2 * free(graph(CHAIN)), 10) != near(2 * free(graph(COLLIDER)), 12)
    ),
    "parameters.star": lambda: tables(graph([(A, D), (B, D), (C, D)], 4))[D].size == 2**4,
    "parameters.bound-exact": lambda: near(free(graph(CHAIN)), 5) == near(bound(graph(CHAIN)), 6),
    "parameters.complete-saves": lambda: any(free(g) < 2**4 - 1 for g in dags(4) if g.size() == 6),
    "parameters.cheap-inference": lambda: (
        bound(GRID) > 9 * 2**2 or can_eliminate(nx.moral_graph(GRID), 3)
    ),
    "parameters.above-full": lambda: any(free(g) > 2**4 - 1 for g in dags(4)),
    "hidden.common-cause": lambda: (
        independent(COPIES, [A], [B], [C]) and not independent(COPIES, [A], [B])
    ),
    "hidden.relabelling": lambda: all(
        np.allclose(multiplied([np.flip(t, B) for t in tables(g)]).sum(B), model(g).sum(B))
        for g in dags(3)
    ),
    "hidden.chain": lambda: independent(model(graph([(A, D), (D, B), (B, C)], 4)), [A], [C], [B]),
    "hidden.best-state": lambda: np.allclose(
        np.diag([0.4, 0.6]).sum(0), normalised(np.diag([0.4, 0.6])[1])
    ),
    "hidden.leaf": lambda: any(
        not np.allclose(multiplied(tables(g)[:D]), marginal(model(g), [A, B, C]))
        for g in dags(4)
        if not g.succ[D]
    ),
    "hidden.identifiable": lambda: (
        not np.allclose(*[np.outer([h, 1 - h], [0.5, 0.5]).sum(0) for h in (0.1, 0.7)])
    ),
    "hidden.against-arrow": lambda: near(posterior(0.5, 1, 0), 1) == 0.5,
}


def separable(g):
    return {(x, y) for x, y, _ in separations(g)}


def monotone(g):
    return all(
        (x, y, tuple(sorted({*z, more}))) in separations(g)
        for x, y, z in separations(g)
        for more in {*g} - {x, y}
    )


def unfaithful(p, edges, x, y, *z):
    g = graph(edges)
    return factorises(p, g) and independent(p, [x], [y], z) and (x, y, z) not in separations(g)


def perfect_dag(g):
    """An orientation in which each node's parents are all joined, as in a junction tree."""
    oriented = [h for h in dags(len(g)) if h.size() == g.size()]
    return next(h for h in oriented if nx.utils.graphs_equal(nx.moral_graph(h), g))


@pytest.mark.parametrize("name", COMPUTED)
def test_a_computation_agrees(name):
    assert COMPUTED[name]() == POOL[name]["holds"]
