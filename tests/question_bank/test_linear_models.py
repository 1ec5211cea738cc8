"""kalman, factor_analysis, ppca and ica, solved as students solve them: rightly and wrongly.

`keep` is what happens to a value that is used again; it is told which part that answers, if any.
"""

from functools import cache
from itertools import product

import numpy as np
import pytest
from numpy.linalg import det, inv
from oracles.families.linear_models import floats
from scipy import stats

from autograder import api
from autograder.answers import YesNo
from autograder.grading.marking import mark_question
from autograder.grading.reading import Reading


def kalman(given, method, keep):
    a, q, c, r, m, p, x = floats(given, *"AQCRmPx")
    p = a @ p if method == "transition-applied-once" else a @ p @ a.T
    p = 0 * p if method == "output-taken-for-state" else p
    p = keep(p if method == "process-noise-omitted" else p + q, "a")
    m = m if method == "mean-not-predicted" else a @ m
    gain = keep(p @ c.T / (c @ p @ c.T + r * (method != "sensor-noise-omitted")), "b")
    return p, gain, m + gain @ (x - c @ m), (np.eye(len(m)) - gain @ c) @ p


def factor_analysis(given, method, keep):
    w, psi, mu, x = floats(given, "W", "Psi", "mu", "x")
    weighted = w.T @ (psi if method == "variance-for-precision" else inv(psi))
    precision = weighted @ w + np.eye(w.shape[1]) * (method != "prior-omitted")
    covariance = keep(precision if method == "precision-not-inverted" else inv(precision), "b")
    mean = covariance @ weighted @ (x if method == "mean-not-subtracted" else x - mu)
    if method == "by-the-marginal":
        gain = w.T @ keep(inv(w @ w.T + psi), "")
        covariance, mean = np.eye(w.shape[1]) - gain @ w, gain @ (x - mu)
    noisy, (d, k) = method != "noise-omitted", given["larger_model"].values()
    return w @ w.T + psi * noisy, covariance, mean, d * (k + 1 + noisy)


def ppca(given, method, keep):
    values, u, mu, x = floats(given, "eigenvalues", "eigenvectors", "mu", "x")
    kept, dropped = np.split(values, [len(u)])
    divisor = {"eigenvalues-summed": 1, "wrong-denominator": 4}.get(method, len(dropped))
    noise = keep(dropped.sum() / divisor, "a")
    w = u.T * np.sqrt(kept - noise * (method != "noise-not-subtracted"))
    rows = w[[int(name[1:]) - 1 for name in given["pair"]]]
    m = w.T @ w + noise * np.eye(len(u))
    projection = u if method == "plain-projection" else keep(inv(m) @ w.T, "")
    mean = projection @ (x if method == "mean-not-subtracted" else x - mu)
    block = rows @ rows.T + noise * np.eye(2) * (method != "noise-omitted")
    return noise, block, noise * inv(m), mean


def ica(given, method, keep):
    a, x = floats(given, "A", "x")
    w = keep({"transpose-for-inverse": a.T, "matrix-not-inverted": a}.get(method, inv(a)), "a")
    s = keep(w @ x, "b")
    each = getattr(stats, given["density"]).pdf(x if method == "sources-not-recovered" else s)
    joint = keep(keep(each, "").prod(), "c")
    power = {"determinant-omitted": 0, "determinant-multiplied": 1}.get(method, -1)
    return w, s, joint, joint * abs(det(a)) ** power


CASES = [
    (kalman, {}),
    (kalman, {"state": "position-velocity"}),
    (factor_analysis, {}),
    (factor_analysis, {"factors": 1, "dimensions": 4}),
    (ppca, {}),
    (ppca, {"components": 1}),
    (ica, {}),
    (ica, {"sources": 3, "density": "logistic"}),
]
pytestmark = [pytest.mark.parametrize("case", range(len(CASES))), pytest.mark.xdist_group("linear")]


@cache
def questions(case):
    solver, options = CASES[case]
    return api.sample(solver.__name__, 25, options=options | {"parts": "all"})


def read(part, value):
    return part.answer.read(str(np.squeeze(value).tolist()))


def marks(question, values):
    readings = [Reading(value=read(*pair)) for pair in zip(question.parts, values, strict=False)]
    readings += [Reading(value=part.answer.key) for part in question.parts[len(values) :]]
    return mark_question(question, readings)


def test_stored_mistakes_are_what_the_wrong_methods_give(case):
    solver = CASES[case][0]
    for question in questions(case):
        parts = [part for part in question.parts if not isinstance(part.answer, YesNo)]
        for method in {name for part in parts for name in part.mistakes}:
            values = solver(question.given, method, lambda value, letter: value)
            for part, value in zip(parts, values, strict=True):
                wrong = part.mistakes.get(method)
                stored = part.answer.read(wrong.values[0] if wrong else part.answer.key_text())
                assert np.max(np.abs(np.subtract(stored, read(part, value)))) < 1e-9


def test_one_more_decimal_along_the_way_is_enough(case):
    for question, way in product(questions(case), ["", "by-the-marginal"]):
        decimals = question.parts[0].answer.decimals
        values = CASES[case][0](question.given, way, lambda v, _, n=decimals: np.round(v, n + 1))
        typed = [np.round(value, decimals) for value in values]
        assert {mark.status for mark in marks(question, typed)} == {"correct"}


def test_going_on_from_rounded_answers_is_right(case):
    for question in questions(case):
        decimals = question.parts[0].answer.decimals
        values = CASES[case][0](
            question.given, "", lambda v, letter, n=decimals: np.round(v, n) if letter else v
        )
        typed = [np.round(value, decimals) for value in values]
        assert {mark.status for mark in marks(question, typed)} == {"correct"}


def test_a_named_mistake_costs_only_its_own_part(case):
    solver = CASES[case][0]
    method, letter = {
        kalman: ("process-noise-omitted", "a"),
        factor_analysis: ("prior-omitted", "b"),
        ppca: ("wrong-denominator", "a"),
        ica: ("transpose-for-inverse", "a"),
    }[solver]
    for question in questions(case):
        found = marks(question, solver(question.given, method, lambda value, letter: value))
        lost = [mark for mark in found if mark.score < mark.points]
        assert [mark.name for mark in lost] == [question.id + letter]
        assert method in lost[0].mistakes
        assert lost[0].score <= lost[0].points / 2
