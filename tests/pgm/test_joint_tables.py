from fractions import Fraction
from itertools import product
from math import prod

import pytest
from oracles.probability import cells_that_factorise, mass

from autograder.errors import InputError
from autograder.pgm.by_hand.joint_diagnosis import DiagnosticTest
from autograder.pgm.by_hand.joint_tables import (
    JointTable,
    planted_table,
    random_i_map,
    random_table,
)
from autograder.rng import Rng

EXCLUSIVE_OR = JointTable(dict.fromkeys("ABC", "01"), ["1/4", 0, 0, "1/4", 0, "1/4", "1/4", 0])
PLANS = [
    (holds, near_miss)
    for holds in product([False, True], repeat=2)
    for near_miss in (None, 0, 1)
    if near_miss is None or not holds[near_miss]
]


def test_the_inputs_of_an_exclusive_or_are_only_marginally_independent():
    assert EXCLUSIVE_OR.independent("A", "B")
    assert not EXCLUSIVE_OR.independent("A", "B", ["C"])
    values = [[ratio.value for ratio in row] for row in EXCLUSIVE_OR.comparisons("A", "B", ["C"])]
    assert values == [[1, 0], [0, 1]]


def test_bad_input_is_refused():
    with pytest.raises(InputError, match="sums to 1"):
        JointTable({"A": "01"}, [0.5, 0.6])
    with pytest.raises(InputError, match="state"):
        EXCLUSIVE_OR.entries({"A": "2"})
    with pytest.raises(InputError, match="near miss"):
        planted_table(Rng("bad"), "ZXY", 3, [True, False], near_miss=0)


def test_entries_add_up_to_the_marginal():
    table = random_table(Rng("entries"), {"A": 2, "B": 3, "C": 4})
    assert min(table.values) >= Fraction(1, 100)
    for event in table.assignments(["C", "A"]):
        assert len(table.entries(event)) == 3
        assert sum(table.entries(event)) == mass(vars(table), event)


@pytest.mark.parametrize("states", [3, 4])
@pytest.mark.parametrize(("holds", "near_miss"), PLANS)
def test_a_planted_table_is_as_planned_and_factorises_over_its_graph(states, holds, near_miss):
    for seed in range(5):
        rng = Rng("planted", str(seed))
        table = planted_table(rng, "ZXY", states, holds, near_miss)
        data = vars(table)
        cells = [list(cells_that_factorise(data, x, "Y", z)) for x, z in (("Z", ""), ("X", "Z"))]
        assert tuple(map(all, cells)) == holds
        assert all(cells_that_factorise(data, "X", "Y", [])) == (all(holds) or not holds[1])
        assert near_miss is None or cells[near_miss][0]
        graph = random_i_map(rng, table)
        for world in table.assignments("ZXY"):
            given = {node: {q: world[q] for q in graph.parents[node]} for node in world}
            factors = [mass(data, e | {n: world[n]}) / mass(data, e) for n, e in given.items()]
            assert prod(factors) == mass(data, world)


def test_a_rare_condition_stays_improbable_after_one_positive():
    test = DiagnosticTest(Fraction(1, 100), Fraction(9, 10), Fraction(9, 10))
    assert [test.posterior(n) for n in range(3)] == [*map(Fraction, ["1/100", "1/12", "9/20"])]
