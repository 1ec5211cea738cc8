"""Sigmoid networks, mixtures of experts and expert systems: wrong methods and follow-through."""

import re
from collections import Counter
from copy import deepcopy
from fractions import Fraction
from functools import cache

import numpy as np
import pytest
from oracles import brute_force, joint_distribution
from oracles.families import expert_system, mixture_of_experts, sigmoid_network
from oracles.families.expert_models import number
from scipy.special import expit
from scipy.stats import norm

from autograder import api
from autograder.grading.marking import mark_question
from autograder.grading.reading import Reading

pytestmark = pytest.mark.xdist_group("experts")


@cache
def questions(kind):
    return api.sample(kind, 60, seed="methods", options={"parts": "all"})


def is_stored(part, mistake, value):
    (text,) = part.mistakes[mistake].values
    return np.allclose(np.array(part.answer.read(text), dtype=float), np.array(value, dtype=float))


def statuses(question, answers):
    """With the keys, but for the answers at these positions."""
    readings = [
        Reading(value=part.answer.read(str(answers.get(n, part.answer.key_text()))))
        for n, part in enumerate(question.parts)
    ]
    return [mark.status for mark in mark_question(question, readings)]


def test_slips_in_a_sigmoid_network_are_those_of_a_solver_that_makes_them():
    for question in questions("sigmoid_network"):
        given = question.given
        summed = {
            unit: number(bias) + sum(map(number, given["weights"].get(unit, {}).values()))
            for unit, bias in given["biases"].items()
        }
        misread = {
            "bias-omitted": {"biases": dict.fromkeys(summed, 0)},
            "complement-missed": {
                "evidence": given["evidence"] | dict.fromkeys(given["weights"], 1)
            },
            "inactive-parents-counted": {"biases": summed, "weights": {}},
        }
        for mistake, change in misread.items():
            for part, (value,) in zip(
                question.parts[:2], sigmoid_network(given | change), strict=False
            ):
                assert is_stored(part, mistake, value)
        prior = expit(number(given["biases"][given["query"]]))
        assert is_stored(question.parts[1], "children-omitted", prior)


def sigmoid_by_hand(given, first_factor=None):
    """The posterior, from factors and products with four decimals."""
    target, products = given["query"], []
    for value in (0, 1):
        state, product = given["evidence"] | {target: value}, 1
        for unit in [target, *[v for v, w in given["weights"].items() if target in w]]:
            inputs = [number(w) * state[h] for h, w in given["weights"].get(unit, {}).items()]
            on = round(expit(number(given["biases"][unit]) + sum(inputs)), 4)
            is_slipped = first_factor and value and unit == given["factor"]
            product *= first_factor if is_slipped else on if state[unit] else 1 - on
        products.append(round(product, 4))
    return round(products[1] / sum(products), 3)


def test_a_sigmoid_posterior_may_be_rounded_on_the_way_or_follow_a_slip():
    for question in questions("sigmoid_network"):
        assert statuses(question, {1: sigmoid_by_hand(question.given)})[1] == "correct"
        slip = round(number(question.parts[0].mistakes["bias-omitted"].values[0]), 3)
        answers = {0: slip, 1: sigmoid_by_hand(question.given, slip)}
        assert statuses(question, answers)[:2] == ["wrong", "correct"]


def mixture_by_hand(given, mix, digits):
    """The first four answers. `mix` weights an expert by the branches at its two gates."""

    def output(node):
        return np.dot(node["weights"], given["x"]) + number(node["bias"])

    top, *lower = [expit([a, -a]).round(digits) for a in map(output, given["gates"].values())]
    weights = np.round([mix(top[n // 2], lower[n // 2][n % 2]) for n in range(4)], digits)
    means = [output(expert) for expert in given["experts"].values()]
    deviations = [number(expert["variance"]) ** 0.5 for expert in given["experts"].values()]
    shares = (weights * norm.pdf(number(given["y"]), means, deviations).round(digits)).round(digits)
    own = shares[list(given["experts"]).index(given["expert"])]
    return [weights, (weights * means).round(digits).sum(), shares.sum(), own / shares.sum()]


def test_slips_in_a_mixture_are_those_of_a_solver_that_makes_them():
    methods = {
        "gate-level-skipped": lambda top, lower: lower,
        "branches-swapped": lambda top, lower: (1 - top) * (1 - lower),
        "weights-ignored": lambda top, lower: 0.25,
    }
    for question in questions("mixture_of_experts")[:20]:
        for mistake, mix in methods.items():
            pairs = list(
                zip(question.parts, mixture_by_hand(question.given, mix, 12), strict=False)
            )
            asked = pairs[mistake == "weights-ignored" :]
            assert all(is_stored(part, mistake, value) for part, value in asked)
        fewer = deepcopy(question.given)
        fewer["larger"]["inputs"] -= 1
        assert is_stored(question.parts[4], "biases-not-counted", *mixture_of_experts(fewer)[4])


def test_a_mixture_may_be_rounded_on_the_way_or_follow_a_slip():
    for question in questions("mixture_of_experts"):
        for mix, first in [(np.multiply, "correct"), (lambda top, lower: round(lower, 3), "wrong")]:
            values = mixture_by_hand(question.given, mix, 4)
            if first == "wrong":
                values[3] *= values[2] / values[2].round(3)  # Divided by (c) as it was handed in.
            values = [np.round(value, 3).tolist() for value in values]
            assert statuses(question, dict(enumerate(values))) == [first, *["correct"] * 4]


def test_slips_in_a_diagnosis_are_those_of_a_solver_that_makes_them():
    for question in questions("expert_system")[:20]:
        given, variables = question.given, question.given["variables"]
        query, first, both = given["query"], given["first_evidence"], given["evidence"]
        prior = brute_force(variables, query)
        for part, seen in zip(question.parts[3:], (first, both), strict=True):
            joint = brute_force(variables, query | seen)
            rival = (brute_force(variables, seen) - joint) / (1 - prior)
            assert is_stored(part, "not-normalised", joint)
            assert is_stored(part, "ignored-evidence", prior)
            assert is_stored(part, "reversed", joint / prior)
            assert is_stored(part, "base-rate-ignored", joint / (joint + prior * rival))
        further = dict(both.items() - first.items())
        for mistake, seen in {
            "further-finding-ignored": first,
            "first-finding-dropped": further,
        }.items():
            assert is_stored(part, mistake, *expert_system(given | {"evidence": seen})[-1])


def test_a_belief_with_a_slip_may_be_the_prior_for_the_further_finding():
    for question in questions("expert_system")[:20]:
        *_, (before,), (after,) = expert_system(question.given)
        slip = round(Fraction(question.parts[3].mistakes["reversed"].values[0]), 3)
        odds = slip / (1 - slip) * (after / (1 - after)) / (before / (1 - before))
        answers = {3: slip, 4: round(odds / (1 + odds), 3)}
        assert statuses(question, answers)[3:] == ["wrong", "correct"]


def test_every_story_is_told_in_its_own_words(room):
    room.enrol("s1")
    room.hw1.file.write_text('[[question]]\nkind = "expert_system"\nstory = "fuel_gauge"')
    room.generate("html")
    page = room.hw1.handout("s1", ".html").read_text(encoding="utf-8")
    assert "The electric Gauge depends on both" in page
    assert re.search("You learn that the (gauge reads|lights are|dipstick is) ", page)
    roots = Counter(q.given["variables"][0]["name"] for q in questions("expert_system"))
    assert len(roots) == 3
    assert min(roots.values()) >= 12


@pytest.mark.parametrize("story", ["house_alarm", "fuel_gauge", "tick_disease"])
def test_students_with_one_story_get_different_statements_in_every_pattern(story):
    drawn = api.sample("expert_system", 30, options={"story": story, "parts": ["statement"]})
    assert len({str(q.given["statements"]) for q in drawn}) >= 24
    assert len({tuple(part.answer.key for part in q.parts) for q in drawn}) == 4


@pytest.mark.parametrize("tables", [None, "own", "fresh"])
def test_an_instructors_model_may_have_more_states_and_zeros(tables):
    variables = {
        "Fault": {"states": ["none", "pump", "valve"], "p": [0.7, 0.2, 0.1]},
        "Noise": {
            "states": ["y", "n"],
            "parents": ["Fault"],
            "rows": {"none": 0, "pump": 0.8, "valve": 0.4},
        },
        "Leak": {
            "states": ["y", "n"],
            "parents": ["Fault"],
            "rows": {"none": 0.1, "pump": 0.3, "valve": 1},
        },
    }
    options = {"model": {"variables": variables}} | ({"tables": tables} if tables else {})
    drawn = api.sample("expert_system", 8, options=options)
    for question in drawn:
        for part, (right,) in zip(question.parts, expert_system(question.given), strict=True):
            assert part.answer.key == right
    joints = {tuple(p for _, p in joint_distribution(q.given["variables"])) for q in drawn}
    assert len(joints) == (8 if tables == "fresh" else 1)


@pytest.mark.parametrize(
    ("options", "remedy"),
    [
        ({"story": "fuel_gauge", "model": "house_alarm"}, "either a story or a model"),
        ({"tables": "own"}, "name it as the model"),
        ({"terms": 8}, 'story = "house_alarm"'),
    ],
)
def test_options_that_clash_are_refused_with_a_remedy(options, remedy):
    with pytest.raises(api.InputError, match=remedy):
        api.sample("expert_system", 1, options=options)
