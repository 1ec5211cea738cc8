"""The wrong methods of the inference kinds, run on `given`, give the mistakes that are stored."""

from ast import literal_eval
from fractions import Fraction
from itertools import product
from math import prod

import pytest
from oracles import brute_force
from oracles import inference as oracle

from autograder import api
from autograder.answers.arithmetic import evaluate


def questions(kind, **options):
    sampled = api.sample(kind, 30, seed="mistakes", options={**options, "parts": "all"})
    return [(q.given, q.parts) for q in sampled]


def stored(part, read=Fraction):
    return {name: [read(text) for text in m.values] for name, m in part.mistakes.items()}


def greedy(variables, world):
    for name in [v["name"] for v in variables if v["name"] not in world]:
        row = oracle.row_of(variables, name, world)
        world = world | {name: max(row, key=row.get)}
    return world


def test_joint_probability():
    for given, (part,) in questions("joint_probability"):
        variables, world = given["variables"], given["assignment"]
        rows = {name: oracle.row_of(variables, name, world) for name in world}
        misread = {
            part.answer.key / rows[v["name"]][world[v["name"]]] * Fraction(row[column])
            for v in variables
            for column in [int(world[v["name"]])]
            for row in v["rows"]
        }
        marginals = [brute_force(variables, {name: state}) for name, state in world.items()]
        assert stored(part) == {
            "wrong-row": sorted(misread - {part.answer.key}),
            "complement-missed": [prod(row["1"] for row in rows.values())],
            "marginals-multiplied": [prod(marginals)],
        }


@pytest.mark.parametrize("indirect", [False, True])
def test_explaining_away(indirect):
    for given, (_, before, after) in questions("explaining_away", indirect=indirect):
        variables, query, evidence = given["variables"], given["query"], given["evidence"]
        prior = oracle.conditional(variables, query, given["rival"])
        assert prior < after.answer.key < before.answer.key
        assert stored(after) == {"causes-still-independent": [before.answer.key, prior]}
        assert stored(before) == {
            "not-normalised": [brute_force(variables, query | evidence)],
            "reversed": [oracle.conditional(variables, evidence, query)],
        }


def test_most_probable():
    for given, (part,) in questions("most_probable"):
        variables, evidence, free = given["variables"], given["evidence"], part.answer.key
        ones = {name: oracle.conditional(variables, {name: "1"}, evidence) for name in free}
        assert stored(part, literal_eval) == {
            "separate-maxima": [{name: str(round(p)) for name, p in ones.items()}],
            "greedy-choice": [{name: greedy(variables, evidence)[name] for name in free}],
        }


@pytest.mark.parametrize(("meant", "other"), [("before", "after"), ("after", "before")])
def test_elimination(meant, other):
    for given, parts in questions("elimination", factor_size=meant):
        order = given["order"]
        methods = {
            "evidence-left-in-scope": oracle.eliminated_cliques(given | {"observed": []}, order),
            "fill-in-forgotten": oracle.eliminated_cliques(given, order, fill_in=False),
            "other-convention": oracle.eliminated_cliques(given | {"factor_size": other}, order),
        }
        for name, (*scopes, second_last, last) in methods.items():
            largest = oracle.largest_factor(given, [*scopes, second_last, last])
            for part, value in zip(parts[:-1], [*scopes, largest], strict=True):
                key = literal_eval(part.answer.key_text())
                assert stored(part, literal_eval).get(name, [key]) == [value]
        assert parts[-1].answer.mark(tuple(order)).credit == 0


@pytest.mark.parametrize("states", [2, 3])
def test_ancestral_sampling(states):
    for given, parts in questions("ancestral_sampling", nodes=4, states=states):
        variables = given["variables"]
        for uniforms, part in zip(given["uniforms"], parts, strict=True):
            wrong = stored(part, literal_eval)
            assert wrong["states-reversed"] == oracle.worlds_selected(variables, uniforms, True)
            assert wrong["greedy-choice"] == [greedy(variables, {})]
            one_row = [
                [w | {"rows": [row] * len(v["rows"])} if w is v else w for w in variables]
                for v in variables
                for row in v["rows"]
            ]
            misread = [oracle.worlds_selected(changed, uniforms)[0] for changed in one_row]
            assert all(sample in misread for sample in wrong["wrong-row"])


def test_likelihood_weighting():
    for given, (*weights, estimate) in questions("likelihood_weighting"):
        joints = [brute_force(given["variables"], s | given["evidence"]) for s in given["samples"]]
        assert [stored(w) for w in weights] == [{"sampled-nodes-in-weight": [j]} for j in joints]
        mean_weight = sum(part.answer.key for part in weights) / len(weights)
        assert stored(estimate) == {
            "sampled-nodes-in-weight": [oracle.weighted_estimate(given, joints)],
            "weights-ignored": [oracle.weighted_estimate(given, [1] * len(joints))],
            "not-normalised": [estimate.answer.key * mean_weight],
        }


def test_gibbs():
    for given, parts in questions("gibbs"):
        variables, target = given["variables"], given["target"]
        children = [v["name"] for v in variables if target in v["parents"]]
        for name, tables in ("children-omitted", [target]), ("own-table-omitted", children):
            worlds = [given["state"] | {target: state} for state in "01"]
            off, on = (oracle.entries_product(variables, tables, world) for world in worlds)
            assert [stored(part)[name] for part in parts] == [[off], [on], [on / (off + on)]]
        assert stored(parts[2])["not-normalised"] == [parts[1].answer.key]


def test_learn_tables():
    for given, parts in questions("learn_tables"):
        cases = [line["case"].items() for line in given["data"] for _ in range(line["count"])]
        query, setting = given["query"].items(), given["parent_states"].items()
        own, row, column = (sum(e <= c for c in cases) for e in (query | setting, setting, query))
        alpha, total = parts[1].answer.key, len(cases) + sum(given["prior"])
        methods = {
            "wrong-denominator": {
                "a": Fraction(own, len(cases)),
                "c": total,
                "d": Fraction(alpha, total),
                "e": Fraction(alpha - 1, total - len(given["prior"])),
            },
            "reversed": {"a": Fraction(own, column)},
            "prior-ignored": {"b": own, "c": row, "d": Fraction(own, row), "e": Fraction(own, row)},
            "mean-for-mode": {"e": parts[3].answer.key},
        }
        for (name, values), part in product(methods.items(), parts):
            assert stored(part).get(name, [None]) == [values.get(part.letter)]


@pytest.mark.parametrize(
    "kind", ["posterior", "explaining_away", "likelihood_weighting", "gibbs", "learn_tables"]
)
def test_a_part_follows_from_the_keys_of_the_earlier_ones(kind):
    for _, parts in questions(kind):
        keys = {part.letter: part.answer.key_value() for part in parts}
        derived = {part.letter: evaluate(part.follows, keys) for part in parts if part.follows}
        assert derived
        assert derived.items() <= keys.items()
