"""HMMs and image fields: stored mistakes are what the wrong methods give, and rounding is safe."""

from ast import literal_eval
from fractions import Fraction
from itertools import product

import networkx as nx
import numpy as np
import pytest
from oracles import brute_force, network_graph
from oracles.families import sequences_and_images as oracle

from autograder import api
from autograder.grading.marking import mark_question
from autograder.grading.reading import Reading


def questions(kind, **options):
    return api.sample(kind, 15, seed="mistakes", options=options | {"parts": "all"})


def stored(part, name):
    value = part.answer.read(part.mistakes[name].values[0])
    return pytest.approx(np.array(value, dtype=float))


def stored_states(part, name):
    texts = part.mistakes[name].values if name in part.mistakes else []
    return [[int(state) for state in literal_eval(text).values()] for text in texts]


def statuses(question, *answers):
    readings = [
        Reading(value=p.answer.read(str(a))) for p, a in zip(question.parts, answers, strict=False)
    ]
    readings += [Reading()] * (len(question.parts) - len(answers))
    return [mark.status for mark in mark_question(question, readings)[: len(answers)]]


def by_hand(given, transposed=False, places=15):
    """The alpha, beta and delta tables, with each entry rounded."""
    pi, a, b = (oracle.floats(given[name]) for name in ("initial", "transition", "emission"))
    a, fits = a.T if transposed else a, b[:, given["outputs"]].T
    alpha, delta, beta = [pi * fits[0]], [pi * fits[0]], [np.ones(len(pi))]
    for fit, later in zip(fits[1:], fits[:0:-1], strict=True):
        alpha.append((alpha[-1] @ a * fit).round(places))
        delta.append(((delta[-1] * a.T).max(axis=1) * fit).round(places))
        beta.insert(0, (a @ (later * beta[0])).round(places))
    path = [int(delta[-1].argmax())]
    for row in delta[-2::-1]:
        path.insert(0, int((row * a[:, path[0]]).argmax()))
    return np.array(alpha), np.array(beta), np.array(delta), path


@pytest.mark.parametrize("options", [{}, {"steps": 4, "states": 3}])
def test_hmm_mistakes(options):
    for q in questions("hmm", **options):
        (filtered, likelihood, smoothed, path), k = q.parts[:4], int(q.given["query"]["Z2"])
        alpha, beta, delta, _ = by_hand(q.given)
        assert alpha[1, k] == stored(filtered, "not-normalised")
        assert alpha[1, k] * beta[1, k] == stored(smoothed, "not-normalised")
        assert alpha[1, k] / alpha[1].sum() == stored(smoothed, "future-ignored")
        assert stored_states(path, "separate-maxima") == [(alpha * beta).argmax(axis=1).tolist()]
        assert stored_states(path, "backtracking-omitted") == [delta.argmax(axis=1).tolist()]
        pi, a, b = (oracle.floats(q.given[name]) for name in ("initial", "transition", "emission"))
        first, second = q.given["outputs"][:2]
        onward = a[first] * b[:, second]
        assert onward[k] / onward.sum() == stored(filtered, "output-taken-for-state")
        each = [
            pi @ np.linalg.matrix_power(a, t) @ b[:, x] for t, x in enumerate(q.given["outputs"])
        ]
        assert np.prod(each) == stored(likelihood, "marginals-multiplied")
        alpha, beta, _, best = by_hand(q.given, transposed=True)
        assert alpha[1, k] / alpha[1].sum() == stored(filtered, "matrix-transposed")
        assert alpha[-1].sum() == stored(likelihood, "matrix-transposed")
        assert alpha[1, k] * beta[1, k] / alpha[-1].sum() == stored(smoothed, "matrix-transposed")
        key = [int(state) for state in path.answer.key.values()]
        assert best in (stored_states(path, "matrix-transposed") or [key])


@pytest.mark.parametrize("options", [{}, {"steps": 4}, {"steps": 4, "states": 3}])
def test_hmm_tables_may_be_rounded_and_a_slip_is_carried_forward(options):
    for q in questions("hmm", **options):
        (alpha, beta, _, path), k = by_hand(q.given, places=5), int(q.given["query"]["Z2"])
        filtered, total, joint = (
            alpha[1, k] / alpha[1].sum(),
            alpha[-1].sum(),
            alpha[1, k] * beta[1, k],
        )
        answers = f"{filtered:.3f}", f"{total:.4f}", f"{joint / total:.3f}", path
        assert statuses(q, *answers) == ["correct"] * 4
        slip = float(Fraction(q.parts[1].mistakes["marginals-multiplied"].values[0]))
        assert statuses(q, filtered, slip, f"{joint / slip:.3f}") == ["correct", "wrong", "correct"]


@pytest.mark.parametrize("kind", ["factorial_hmm", "coupled_hmm"])
def test_a_filtering_step(kind):
    for q in questions(kind):
        predict, update = q.parts[:2]
        model, outputs = oracle.flattened(q.given)
        belief, fit = model.predict_proba(outputs[:1])[0], model.emissionprob_[:, outputs[1, 0]]
        right = belief @ model.transmat_
        square = right.reshape(2, 2)
        separate = np.kron(square.sum(axis=1), square.sum(axis=0))
        assert right[2:] @ fit[2:] == stored(update, "not-normalised")
        assert right[2:].sum() == stored(update, "ignored-evidence")
        for name, wrong in {
            "chains-taken-as-independent": separate,
            "transition-omitted": belief,
        }.items():
            assert wrong == stored(predict, name)
            assert wrong[2:] @ fit[2:] / (wrong @ fit) == stored(update, name)
        for vector, is_right in ((right.round(3), True), (belief.round(3), False)):
            posterior = vector[2:] @ fit[2:] / (vector @ fit)
            first, second = statuses(q, vector.tolist(), f"{posterior:.3f}")
            assert (first == "correct", second) == (is_right, "correct")


def test_an_update_that_ignores_the_cross_links_uses_the_audio_alone():
    for q in questions("coupled_hmm"):
        variables, seen = q.given["variables"], dict(q.given["evidence"])
        del seen["Y2"]
        posterior = brute_force(variables, seen | {"A2": "1"}) / brute_force(variables, seen)
        assert float(posterior) == stored(q.parts[1], "cross-links-ignored")


@pytest.mark.parametrize("parameters", ["free", "entries"])
def test_wrong_counts(parameters):
    for q in questions("coupled_hmm", parameters=parameters):
        (own, flat), (m, n), less = q.parts[2:4], q.given["sizes"], int(parameters == "free")
        slip = "entries-counted" if less else "free-parameters-counted"
        assert m * (m - less) + n * (n - less) == stored(own, "cross-links-ignored")
        assert m * n * (m + n - 2 * (1 - less)) == stored(own, slip)
        assert m * n * (m * n - (1 - less)) == stored(flat, slip)
        assert (m + n) * (m + n - less) == stored(flat, "states-added")


@pytest.mark.parametrize(
    ("kind", "name", "is_believed"),
    [
        ("hmm", "output-taken-for-state", lambda tail, head, seen: f"X{head[1]}" not in seen),
        ("factorial_hmm", "chains-taken-as-independent", lambda tail, head, seen: head[0] != "X"),
        (
            "coupled_hmm",
            "cross-links-ignored",
            lambda tail, head, seen: tail[0] + head[0] not in "AVA",
        ),
    ],
)
def test_a_wrong_picture_of_the_model_gives_the_stored_verdicts(kind, name, is_believed):
    for q in questions(kind, statements=4):
        assert any(name in part.mistakes for part in q.parts[4:])
        for s, part in zip(q.given["statements"], q.parts[4:], strict=True):
            if name in part.mistakes:
                edges = [e for e in q.given["edges"] if is_believed(*e, s["observed"])]
                graph = network_graph(q.given | {"edges": edges})
                assert nx.is_d_separator(graph, set(s["x"]), set(s["y"]), set(s["observed"]))
                assert not part.answer.key


@pytest.mark.parametrize("image", ["pixels", "patches"])
def test_image_mistakes(image):
    for q in questions("mrf_image", image=image):
        given, (_, conditional, pair) = q.given, q.parts[:3]
        key = [int(label) for label in pair.answer.key.values()]
        for name, without in {"neighbours-ignored": "beta", "ignored-evidence": "alpha"}.items():
            assert oracle.label_distribution(given | {without: 1}) == stored(conditional, name)
            best = [[*map(int, p.values())] for p in oracle.best_pairs(given | {without: 1})]
            assert stored_states(pair, name) == ([] if key in best else best)
        each = [
            np.array(oracle.label_distribution(given | {"conditional_of": n}))
            for n in given["pair"]
        ]
        tops = product(*[np.flatnonzero(p == p.max()).tolist() for p in each])
        assert stored_states(pair, "other-label-held-fixed") == [list(top) for top in tops]
