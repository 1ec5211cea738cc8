"""The wrong methods, run by second solvers on `given`, give the mistakes that are stored."""

from fractions import Fraction
from itertools import product

import networkx as nx
import pytest
from bank import questions
from oracles import probability as oracle
from oracles.probability import cells_that_factorise, mass, statements_with_tables

from autograder import api
from autograder.exact import rounded
from autograder.grading.marking import mark_question
from autograder.grading.reading import Reading


def stored(part):
    return {name: set(map(Fraction, mistake.values)) for name, mistake in part.mistakes.items()}


@pytest.mark.xdist_group("joint_table")
def test_joint_table():
    for question in questions("joint_table")[:50]:
        table, (first, second, *rest) = question.given, question.parts
        y, both = (q["query"] for q in table["queries"][:2])
        worlds = [dict(zip("ABC", row, strict=True)) for row in product("01", repeat=3)]
        entries = [
            {mass(table, world) for world in worlds if event.items() <= world.items()}
            for event in (y, both)
        ]
        across = {mass(table, {name: state}) for state in y.values() for name in {*"ABC"} - {*y}}
        one, other = (mass(table, {name: state}) for name, state in both.items())
        assert stored(first) == {"wrong-axis": across, "sum-omitted": entries[0]}
        assert stored(second) == {"marginals-multiplied": {one * other}, "sum-omitted": entries[1]}
        for part, q in zip(rest, table["queries"][2:], strict=True):
            joint, prior = mass(table, q["query"] | q["evidence"]), mass(table, q["query"])
            assert stored(part) == {
                "not-normalised": {joint},
                "reversed": {joint / prior},
                "ignored-evidence": {prior},
            }


@pytest.mark.xdist_group("bayes_rule")
def test_bayes_rule():
    for question in questions("bayes_rule")[:50]:
        given = question.given
        prior, hit = Fraction(given["prevalence"]), Fraction(given["sensitivity"])
        alarm = 1 - Fraction(given["specificity"])
        right = oracle.bayes_rule(given)
        even = oracle.bayes_rule(given | {"prevalence": "1/2"})
        flipped = oracle.bayes_rule(given | {"specificity": alarm})
        assert stored(question.parts[0]) == {
            "base-rate-ignored": {*even[0], hit + alarm},
            "complement-missed": {*flipped[0]},
            "sum-omitted": {prior * hit},
        }
        for n, before in ((1, [prior]), (2, right[1])):
            assert stored(question.parts[n]) == {
                "reversed": {hit**n},
                "base-rate-ignored": {*even[n]},
                "complement-missed": {*flipped[n]},
                "ignored-evidence": {*before},
                "not-normalised": {prior * hit**n},
            }


@pytest.mark.xdist_group("bayes_rule")
def test_working_on_from_rounded_answers_earns_full_marks():
    carried = 0
    for question in questions("bayes_rule"):
        prior, hit, clear, _ = map(Fraction, question.given.values())
        a = Fraction(rounded(question.parts[0].answer.key, 3))
        b = Fraction(rounded(prior * hit / a, 3))
        c = Fraction(rounded(b * hit / (b * hit + (1 - b) * (1 - clear)), 3))
        marks = mark_question(question, [Reading(value=value) for value in (a, b, c)])
        assert {mark.status for mark in marks} == {"correct"}
        carried += any(mark.carried_forward for mark in marks)
    assert carried


@pytest.mark.xdist_group("joint_table")
def test_a_wrong_sum_is_carried_into_the_conditionals():
    for question in questions("joint_table")[:20]:
        a, last = question.parts[0].answer.key, question.given["queries"][-1]
        (b,) = stored(question.parts[1])["marginals-multiplied"]
        values = [a, b, b / a, mass(question.given, last["query"] | last["evidence"]) / b]
        marks = mark_question(question, [Reading(value=value) for value in values])
        carried = ["correct" if value <= 1 else "wrong" for value in values[2:]]
        assert [mark.status for mark in marks] == ["correct", "wrong", *carried]


@pytest.mark.parametrize("distributions", [1, 2])
def test_table_independence(distributions):
    for question in api.sample("table_independence", 50, options={"distributions": distributions}):
        asked = zip(statements_with_tables(question.given), question.parts, strict=True)
        for (table, x, y, observed), part in asked:
            graph = nx.DiGraph([tuple(edge) for edge in table["edges"]])
            verdicts = {
                "one-cell-checked": next(cells_that_factorise(table, x, y, observed)),
                "marginal-for-conditional": all(cells_that_factorise(table, x, y, [])),
                "open-path-as-dependence": nx.is_d_separator(graph, x, y, set(observed)),
            }
            assert {name for name, v in verdicts.items() if v != part.answer.key} == {
                *part.mistakes
            }
        if len({part.answer for part in question.parts}) == 2:
            assert {name for part in question.parts for name in part.mistakes} == {*verdicts}
