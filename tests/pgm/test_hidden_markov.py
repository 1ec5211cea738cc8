"""The recursions that solutions show agree with exact inference on the unrolled network."""

from fractions import Fraction
from itertools import product

import pytest

from autograder.pgm import DAG, random_network
from autograder.pgm.families.hidden_markov import HMM, sole_leaders
from autograder.rng import Rng

HALVES = [Fraction(1, 2)] * 2


@pytest.mark.parametrize("seed", range(12))
def test_the_tables_mean_what_the_textbook_says(seed):
    rng = Rng("hmm", str(seed))
    drawn = random_network(rng, DAG("ZNX", ["ZN", "ZX"]), 2 + seed % 2).variables
    hmm, xs = (
        HMM(drawn["Z"].rows[0], drawn["N"].rows, drawn["X"].rows),
        [rng.below(2) for _ in range(4)],
    )
    network, seen = hmm.unrolled(4), [(f"X{t + 1}", str(x)) for t, x in enumerate(xs)]
    alpha, beta, delta = hmm.forward(xs), hmm.backward(xs), hmm.forward(xs, max)
    for t, k in product(range(4), hmm.states):
        state = {f"Z{t + 1}": str(k)}
        assert alpha[t][k] == network.p(state | dict(seen[: t + 1]))
        assert beta[t][k] == network.p(dict(seen[t + 1 :]), state)
    for path in hmm.best_paths(delta):
        states = {f"Z{t + 1}": str(k) for t, k in enumerate(path)}
        best = network.most_probable(dict(seen))
        assert network.p(states | dict(seen)) == network.p(best | dict(seen)) == max(delta[-1])


def test_ties_are_all_reported():
    hmm = HMM(HALVES, [HALVES] * 2, [HALVES] * 2)
    delta = hmm.forward([0, 1], max)
    assert sorted(hmm.best_paths(delta)) == [[0, 0], [0, 1], [1, 0], [1, 1]]
    assert sole_leaders(delta) is None
