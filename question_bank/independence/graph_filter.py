"""Decide which DAGs can represent a distribution, and what one edge more or less changes.

The distribution is given by its independences. Every graph lacks exactly two edges, and all or
none have a v-structure, so their looks tell nothing. None is a perfect map.
"""

from collections.abc import Iterator
from itertools import combinations, islice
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
    models,
    prefer,
    require,
)
from autograder.pgm import DAG
from autograder.pgm.drawing.excerpts import cut_down
from autograder.pgm.drawing.model_graphs import dag_of, state_counts
from autograder.pgm.drawing.planting import dag_without
from autograder.pgm.drawing.random_models import NAMES
from autograder.pgm.structure.cliques import missing_edges
from autograder.pgm.structure.equivalence import Independence, independences, v_structures
from autograder.pgm.structure.parameters import table_rows, table_sizes

BACKWARDS = "more-edges-more-assumptions"


def draw(
    rng: Rng,
    *,
    nodes: Annotated[int, between(4, 5, "Variables in the distribution")] = 4,
    graphs: Annotated[int, between(2, 4, "Graphs to decide on")] = 3,
    parameters: conventions.Parameters = "free",
    model: models.Directed = None,
) -> Draft:
    plan, names = rng.steady(), tuple(NAMES[:nodes])
    truths, adding, with_v = mixed_truths(plan, graphs), plan.coin(), plan.coin()
    if model:
        source = dag_of(cut_down(rng, model, nodes, most=nodes))
        names, gaps = source.nodes, list(missing_edges(source, source.nodes))
        require(gaps and len(names) > 2, "the graph has three nodes, and lacks an edge")
        prefer(len(names) == nodes, "there are as many variables as asked")
    else:
        gaps = rng.sample(list(combinations(names, 2)), 3)
        source = dag_without(rng, names, gaps)
    facts = independences(source)
    prefer(len(facts) <= 8, "the list of independences is short")
    lacking = min(2, len(gaps))
    tries = (dag_without(rng, names, rng.sample(gaps, lacking)) for _ in range(16 * graphs))
    pool = (graph for graph in tries if bool(v_structures(graph)) == with_v)
    candidates = (
        from_what_there_is(tries, facts, truths)
        if model
        else [g for t in truths for g in islice(sort_of(pool, facts, t), 1)]
    )
    require(len({g.edges for g in candidates}) == graphs, "there are graphs enough of each sort")
    claims = [independences(graph) for graph in candidates]
    parts = [verdict(claimed, facts, number) for number, claimed in enumerate(claims, start=1)]
    require({part.answer.key for part in parts} >= {*truths}, "there are graphs of each sort")

    old = candidates[0]
    gap = sorted(rng.choice(missing_edges(old, names)), key=old.topological_order.index)
    edge = (gap[0], gap[1]) if adding else rng.choice(old.edges)
    new = DAG(names, sorted(set(old.edges) ^ {edge}))
    sparser, denser = (old, new) if adding else (new, old)
    states = state_counts(rng, model, names, most=4)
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
        work=graphs * 2 * 2 ** (len(names) - 2) + 2,
        variables=names,
        facts=facts,
        candidates=candidates,
        claims=claims,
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


def sort_of(graphs: Iterator[DAG], facts: list[Independence], holds: bool) -> Iterator[DAG]:
    """Those that can represent the distribution, or those that cannot."""
    return (graph for graph in graphs if (set(independences(graph)) <= set(facts)) == holds)


def from_what_there_is(
    graphs: Iterator[DAG], facts: list[Independence], truths: list[bool]
) -> list[DAG]:
    """A model may have too few graphs of one sort. Then more are of the other."""
    unused, chosen = {graph.edges: graph for graph in graphs}, []
    for holds in truths[: len(unused)]:
        found = next(sort_of(iter(unused.values()), facts, holds), next(iter(unused.values())))
        chosen.append(unused.pop(found.edges))
    return chosen


def verdict(claims: list[Independence], facts: list[Independence], number: int) -> Ask:
    holds = set(claims) <= set(facts)
    wrong = {BACKWARDS if holds else "skeleton-only": not holds}
    # Both wrong methods are right about a perfect map.
    return Ask("graph", YesNo(holds), wrong if claims != facts else {}, number=number)
