"""Decide which DAGs can represent a distribution, and what one edge more or less changes.

The distribution is given by its independences. Every graph lacks exactly two edges, and all or
none have a v-structure, so their looks tell nothing. None is a perfect map.
"""

from itertools import combinations
from typing import Annotated

from autograder.authoring import (
    Ask,
    Choice,
    Count,
    Draft,
    Rng,
    YesNo,
    between,
    conventions,
    mixed_truths,
    require,
)
from autograder.pgm import DAG
from autograder.pgm.cliques import missing_edges
from autograder.pgm.equivalence import independences, v_structures
from autograder.pgm.parameters import table_rows, table_sizes
from autograder.pgm.planting import dag_without
from autograder.pgm.random_models import NAMES

BACKWARDS = "more-edges-more-assumptions"


def draw(
    rng: Rng,
    *,
    nodes: Annotated[int, between(4, 5, "Variables in the distribution")] = 4,
    graphs: Annotated[int, between(2, 4, "Graphs to decide on")] = 3,
    parameters: conventions.Parameters = "free",
) -> Draft:
    plan, names = rng.steady(), tuple(NAMES[:nodes])
    truths, adding, with_v = mixed_truths(plan, graphs), plan.coin(), plan.coin()
    gaps = rng.sample(list(combinations(names, 2)), 3)
    facts = independences(dag_without(rng, names, gaps))
    require(len(facts) <= 8, "the list of independences is short")
    tries = (dag_without(rng, names, rng.sample(gaps, 2)) for _ in range(16 * graphs))
    pool = (graph for graph in tries if bool(v_structures(graph)) == with_v)
    candidates: list[DAG] = []
    for holds in truths:
        found = next((g for g in pool if (set(independences(g)) <= set(facts)) == holds), None)
        candidates += [found] if found else []
    require(len({g.edges for g in candidates}) == graphs, "there are graphs enough of each sort")
    parts = [
        Ask("graph", YesNo(holds), {BACKWARDS if holds else "skeleton-only": not holds}, number=n)
        for n, holds in enumerate(truths, start=1)
    ]

    old = candidates[0]
    gap = sorted(rng.choice(missing_edges(old, names)), key=old.topological_order.index)
    edge = (gap[0], gap[1]) if adding else rng.choice(old.edges)
    new = DAG(names, sorted(set(old.edges) ^ {edge}))
    sparser, denser = (old, new) if adding else (new, old)
    states = {node: rng.integer(2, 4) for node in names}
    free = parameters == "free"
    before, after = (sum(table_sizes(graph, states, free).values()) for graph in (old, new))
    effect, opposite = ("fewer", "more") if adding else ("more", "fewer")
    given = {"nodes": names, "independences": [fact._asdict() for fact in facts], "states": states}
    change = {"added_to_first" if adding else "removed_from_first": edge}
    return Draft(
        *parts,
        Ask("independences", Choice(effect, ("more", "fewer")), {BACKWARDS: opposite}),
        Ask("parameters", Count(after), {"one-parameter-per-edge": before + (1 if adding else -1)}),
        given={
            **given,
            "graphs": [g.edges for g in candidates],
            **change,
            "parameters": parameters,
        },
        work=graphs * 2 * 2 ** (nodes - 2) + 2,
        variables=names,
        facts=facts,
        candidates=candidates,
        claims=[independences(graph) for graph in candidates],
        adding=adding,
        edge=edge,
        denser=denser,
        at_stake=next(s for s in independences(sparser) if {*s.x, *s.y} == {*edge}),
        states=states,
        rows=[table_rows(graph, states)[edge[1]] for graph in (old, new)],
        width=states[edge[1]] - free,
        before=before,
        after=after,
    )
