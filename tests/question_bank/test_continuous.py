"""The continuous kinds in all their cases: keys, wrong methods, follow-through and rounding."""

import json
from fractions import Fraction
from functools import cache
from math import pi

import networkx as nx
import numpy as np
import pytest
from bank import check_fits_the_page
from oracles import continuous as oracle
from oracles.continuous import real

from autograder import api
from autograder.grading.marking import mark_question
from autograder.grading.reading import Reading

PRECISION, SCALE = {"gaussian": "precision"}, {"gamma": "scale"}
FAMILIES = ["gaussian", "bernoulli", "multinomial", "gamma", "dirichlet", "wishart"]
CASES = {
    "exponential_family": [
        *[{"family": f} for f in FAMILIES],
        PRECISION,
        *[{"family": f, "reciprocal": True} | SCALE for f in FAMILIES[3:]],
    ],
    "conjugate_update": [
        {},
        PRECISION,
        {"unknown": "precision"},
        {"unknown": "precision"} | SCALE,
        {"unknown": "probabilities"},
    ],
    "gaussian_mixture": [
        {"components": 1},
        {"components": 1} | PRECISION,
        {},
        {"components": 4} | PRECISION,
    ],
    "plates": [{}, {"diagram": "regression"}],
}
pytestmark = pytest.mark.xdist_group("continuous")
EVERY_CASE = [(kind, n) for kind, cases in CASES.items() for n in range(len(cases))]


@cache
def sample(kind, case):
    return api.sample(kind, 8, seed="continuous", options=CASES[kind][case] | {"parts": "all"})


def cases_of(kind):
    return pytest.mark.parametrize("case", range(len(CASES[kind])))


def solved(kind, given, **changes):
    return [right for (right,) in getattr(oracle, kind)(given | changes)]


def check_mistakes(question, expected):
    """`expected` has, for each wrong method, what it gives for each part on which it fails."""
    stored = {}
    for part in question.parts:
        for name, mistake in part.mistakes.items():
            value = np.array(part.answer.read(mistake.values[0]), dtype=float)
            stored.setdefault(name, {})[part.letter] = value
    assert stored.keys() == expected.keys()
    for name, values in stored.items():
        assert values.keys() == expected[name].keys(), name
        assert all(np.allclose(values[n], expected[name][n], atol=1e-6) for n in values), name


def statuses(question, *values):
    parts = question.parts[: len(values)]
    readings = [Reading(value=p.answer.read(str(v))) for p, v in zip(parts, values, strict=True)]
    readings += [Reading()] * (len(question.parts) - len(values))
    return [mark.status for mark in mark_question(question, readings)][: len(values)]


@pytest.mark.parametrize(("kind", "case"), EVERY_CASE)
def test_keys_agree_with_the_second_solver_and_follow_from_each_other(kind, case):
    for question in sample(kind, case):
        keys = {}
        for part, right in zip(question.parts, solved(kind, question.given), strict=True):
            key = part.answer.key_value()
            assert np.allclose(np.array(key, dtype=float), right, rtol=0, atol=1e-6)
            if part.follows:
                assert abs(part.answer.evaluate(part.follows, keys) - key) < 1e-20
            entries = enumerate(key, start=1) if isinstance(key, tuple) else [("", key)]
            keys |= {f"{part.letter}{n}": entry for n, entry in entries}


@pytest.mark.parametrize(("kind", "case"), [c for c in EVERY_CASE if c[0] != "plates"])
@pytest.mark.parametrize("kept", [3, 4])
def test_going_on_from_rounded_values_is_right(kind, case, kept):
    """The student writes down three decimals, and goes on from those or from four."""
    for question in sample(kind, case):
        carried, written = {}, []
        for part in question.parts[:5]:
            answer, value = part.answer, part.answer.key_value()
            if not hasattr(answer, "decimals"):
                break
            value = answer.evaluate(part.follows, carried) if part.follows else value
            entries = list(enumerate(value, start=1)) if isinstance(value, tuple) else [("", value)]
            carried |= {f"{part.letter}{n}": round(entry, kept) for n, entry in entries}
            short = [float(round(entry, answer.decimals)) for _, entry in entries]
            written.append(short if isinstance(value, tuple) else short[0])
        assert set(statuses(question, *written)) == {"correct"}


def test_a_prediction_from_added_variances_earns_its_mark():
    for question in sample("conjugate_update", 0):
        worth, *later = question.parts[:4]
        wrong = [part.mistakes["variances-added"].values[0] for part in later]
        marks = statuses(question, worth.answer.key, *wrong)
        assert marks == ["correct", "wrong", "correct", "correct"]


def test_a_normaliser_that_cannot_follow_from_a_lost_sign_is_wrong():
    question = sample("exponential_family", 0)[0]
    lost = question.parts[0].mistakes["sign-lost"].values[0]
    assert statuses(question, lost, 99) == ["partial", "wrong"]


def natural_slips(given, eta):
    eta, family = np.array(eta), given["family"]
    if family in ("bernoulli", "multinomial"):
        return {"sign-lost": -eta, "odds-not-taken": np.log(real(given["means"]))[: len(eta)]}
    factors = {
        "gaussian": {"sign-lost": [1, -1], "half-lost": [1, 2]},
        "gamma": {"sign-lost": [1, -1]},
        "wishart": {
            "sign-lost": [-1, -1, -1, 1],
            "half-lost": [2, 2, 2, 1],
            "off-diagonal-counted-once": [1, 0.5, 1, 1],
        },
    }
    slips = {name: eta * factor for name, factor in factors.get(family, {}).items()}
    if "base_measure" in given:
        other = "the power" if given["base_measure"] == "1" else "1"
        slips["other-base-measure"] = solved("exponential_family", given, base_measure=other)[0]
    return slips


@cases_of("exponential_family")
def test_exponential_family(case):
    for question in sample("exponential_family", case):
        given = question.given
        eta, normaliser, sums, *_ = solved("exponential_family", given)
        (_, statistic, log_base, _), data = oracle.family_of(given), real(given["data"])
        inner, base = np.dot(eta, sums), sum(map(log_base, data))
        expected = {name: {"a": value} for name, value in natural_slips(given, eta).items()} | {
            "normaliser-inverted": {"b": -normaliser},
            "averaged": {"c": np.mean([statistic(x) for x in data], axis=0)},
            "normaliser-counted-once": {"d": inner - normaliser + base},
            "parent-states-added": {"e": sum(given["parent_states"]) * len(eta)},
        }
        if abs(base) > 1e-9:
            expected["base-measure-dropped"] = {"d": inner - len(data) * normaliser}
        if given["family"] not in ("bernoulli", "multinomial"):
            expected["statistic-of-the-sum"] = {"c": statistic(data.sum(axis=0))}
        check_mistakes(question, expected)


def lettered(letters, values):
    return {letter: values["abcdef".index(letter)] for letter in letters}


def mean_slips(given):
    data, noise, before = (
        real(given["data"]),
        oracle.variance_in(given),
        oracle.variance_in(given["prior"]),
    )
    power, added = 1 if "variance" in given else -1, before + noise / len(data)
    pull = real(given["prior"]["mean"]) / before + data.sum() / noise

    def results(variance, mean):
        return {"b": variance**power, "c": mean, "d": (variance + noise) ** power}

    return {
        "ratio-inverted": {"a": before / noise},
        "variances-added": results(added, added * pull),
        "prior-ignored": results(noise / len(data), data.mean()),
        "sample-size-ignored": lettered("bcd", oracle.mean_update(given | {"data": [data.mean()]})),
        "parameter-taken-as-known": {"d": noise**power},
    }


def precision_slips(given):
    data, shape = real(given["data"]), given["prior"]["shape"]
    own, other = ("rate", "scale") if "rate" in given["prior"] else ("scale", "rate")
    power, squares = 1 if own == "rate" else -1, ((data - real(given["mean"])) ** 2).sum()
    misread = given | {"prior": {"shape": shape, other: given["prior"][own]}}
    _, a, second, _ = oracle.precision_update(given)
    doubled = oracle.precision_update(given | {"data": given["data"] * 2})
    return {
        "half-lost": {"a": shape} | lettered("bcd", doubled),
        "prior-ignored": {
            "b": len(data) / 2,
            "c": (squares / 2) ** power,
            "d": len(data) / squares,
        },
        "sample-mean-used": lettered("cd", oracle.precision_update(given | {"mean": data.mean()})),
        f"{other}-for-{own}": lettered("cd", oracle.precision_update(misread)),
        "wrong-mean-formula": {"d": a * second**power},
    }


def dirichlet_slips(given):
    def results(prior):
        alpha = np.add(prior, given["counts"])
        own, total = alpha[given["outcome"] - 1], alpha.sum()
        return sum(prior), own, total, own * (own + 1) / (total * (total + 1))

    _, own, total, _ = results(given["prior"])
    return {
        "prior-ignored": lettered("bcd", results([0, 0, 0])),
        "exponent-for-parameter": lettered("abcd", results(np.subtract(given["prior"], 1))),
        "parameter-taken-as-known": {"d": (own / total) ** 2},
    }


@cases_of("conjugate_update")
def test_conjugate_update(case):
    slips = {"mean": mean_slips, "precision": precision_slips, "probabilities": dirichlet_slips}
    for question in sample("conjugate_update", case):
        expected = slips[question.given["unknown"]](question.given)
        for part in question.parts[4:]:
            if not part.answer.key:
                expected.setdefault("parameter-taken-as-known", {})[part.letter] = True
        check_mistakes(question, expected)


@cases_of("gaussian_mixture")
def test_gaussian_mixture(case):
    for question in sample("gaussian_mixture", case):
        given, k = question.given, question.given["component"] - 1
        weights, means = real(given["weights"]), real(given["means"])
        variances, (size, d) = oracle.variance_in(given, "s"), given["larger_model"].values()
        plain, right = "variances" in given, solved("gaussian_mixture", given)
        taken = variances**2 if plain else 1 / variances
        misread = solved("gaussian_mixture", given, variances=taken.tolist())
        unhalved = np.exp(
            -((real(given["x"]) - means) ** 2) / variances - np.log(2 * pi * variances) / 2
        )
        confusion = "variance-as-deviation" if plain else "precision-as-variance"
        full = size - 1 + size * (d + d * d)
        expected = {
            confusion: lettered("ab", misread),
            "half-lost": {"a": unhalved[k]},
            "mean-left-out": {"b": variances[0]},
            "symmetry-ignored": {"c": full},
        }
        if (count := len(weights)) > 1:
            even = solved("gaussian_mixture", given, weights=[Fraction(1, count)] * count)
            total = weights @ unhalved
            expected = {
                confusion: lettered("abce", misread),
                "half-lost": {"a": unhalved[k], "b": total, "c": weights[k] * unhalved[k] / total},
                "weights-omitted": lettered("cd", even) | {"b": count * even[1]},
                "not-normalised": {"c": right[1] * right[2]},
                "mean-left-out": {"e": weights @ variances},
                "symmetry-ignored": {"f": full},
                "minus-one-forgotten": {"f": right[5] + 1},
            }
        check_mistakes(question, expected)


@cases_of("plates")
def test_plates(case):
    parameters = {"pi", "lambda", "alpha", "beta", "mu1", "mu2", "w1", "w2"}
    for question in sample("plates", case):
        given, (points, copies) = question.given, question.given["count_sizes"].values()
        small, (*truths, edges, size) = (
            oracle.unrolled(given, {"N": 2, "K": 2}),
            solved("plates", given),
        )
        drawn = nx.moral_graph(nx.DiGraph(given["edges"]))[given["plates"]["K"][0]]
        expected = {
            "plates-not-unrolled": {"e": len(given["edges"]), "f": len(drawn)},
            "plate-sizes-added": {"e": edges - points * copies + points + copies},
            "co-parents-omitted": {
                "f": oracle.unrolled(given, given["count_sizes"]).degree(given["blanket_of"])
            },
            "copies-independent": {"f": size - (copies - 1)},
            "parameters-still-independent": {"f": size - copies},
            "collider-as-chain": {},
        }
        for letter, statement, holds in zip("abcd", given["statements"], truths, strict=True):
            (x,), (y,), seen = statement.values()
            rest = nx.restricted_view(small.to_undirected(), seen, [])
            verdicts = {"collider-as-chain": not nx.has_path(rest, x, y)}
            if {x, y} <= parameters:
                no_data = parameters.intersection(seen)
                verdicts["parameters-still-independent"] = nx.is_d_separator(small, x, y, no_data)
            if {x[-1], y[-1]} == {"1", "2"} and (x in parameters) == (y in parameters):
                verdicts["copies-independent"] = True
            for name, verdict in verdicts.items():
                if verdict != holds:
                    expected[name][letter] = verdict
        assert len(expected["parameters-still-independent"]) > 1
        check_mistakes(question, expected)


def test_every_case_fits_the_page(room, pdflatex):
    room.enrol("s1")
    most = {"exponential_family": {"observations": 6}, "conjugate_update": {"observations": 8}}
    room.hw1.file.write_text(
        "".join(
            f'[[question]]\nkind = "{kind}"\ncount = 2\nparts = "all"\n'
            + "".join(
                f"{name} = {json.dumps(value)}\n"
                for name, value in (CASES[kind][n] | most.get(kind, {})).items()
            )
            for kind, n in EVERY_CASE
        )
    )
    room.generate("latex", "html")
    _, body = room.hw1.key("s1", ".html").read_text(encoding="utf-8").split("<body")
    assert not {"\\", "$"} & set(body)
    check_fits_the_page(pdflatex, room.hw1.key("s1", ".tex"))
