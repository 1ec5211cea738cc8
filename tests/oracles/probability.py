import tomllib
from fractions import Fraction
from functools import cache
from itertools import product
from pathlib import Path

from oracles import brute_force


def mass(table, event):
    worlds = [
        dict(zip(table["states"], row, strict=True)) for row in product(*table["states"].values())
    ]
    cells = zip(worlds, table["values"], strict=True)
    return sum(Fraction(p) for world, p in cells if event.items() <= world.items())


def joint_table(given):
    return [
        [mass(given, q["query"] | q["evidence"]) / mass(given, q["evidence"])]
        for q in given["queries"]
    ]


def bayes_rule(given):
    prior, hit, clear = (Fraction(given[k]) for k in ("prevalence", "sensitivity", "specificity"))
    tests = range(given["positive_results"])
    rows = [[clear, 1 - clear], [1 - hit, hit]]
    variables = [{"name": "H", "states": "01", "parents": [], "rows": [[1 - prior, prior]]}]
    variables += [{"name": n, "states": "-+", "parents": ["H"], "rows": rows} for n in tests]
    seen = [dict.fromkeys(tests[: n + 1], "+") for n in tests]
    posteriors = [brute_force(variables, e | {"H": "1"}) / brute_force(variables, e) for e in seen]
    return [[brute_force(variables, seen[0])], *[[value] for value in posteriors]]


def cells_that_factorise(table, x, y, observed):
    for a, b, *rest in product(*[table["states"][name] for name in (x, y, *observed)]):
        z = dict(zip(observed, rest, strict=True))
        together = mass(table, {x: a, y: b} | z) * mass(table, z)
        yield together == mass(table, {x: a} | z) * mass(table, {y: b} | z)


def statements_with_tables(given):
    for statement in given["statements"]:
        (x,), (y,) = statement["x"], statement["y"]
        (table,) = [table for table in given["tables"] if x in table["states"]]
        yield table, x, y, statement["observed"]


def table_independence(given):
    return [[all(cells_that_factorise(*asked))] for asked in statements_with_tables(given)]


@cache
def concept_labels():
    source = Path(__file__).with_name("probability_labels.toml")
    return tomllib.loads(source.read_text(encoding="utf-8"))


def concepts(given):
    return [[concept_labels()[text]] for text in given["statements"]]
