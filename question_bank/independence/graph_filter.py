"""Decide which DAGs can represent a distribution, and what one edge more or less changes.

The distribution is given by its independences. Every graph lacks exactly two edges, and all or
none have a v-structure, so their looks tell nothing. None is a perfect map. The independence that
is asked about after the change is between two nodes that no edge joins, so it takes d-separation.
"""

from collections.abc import Iterator
from itertools import combinations, islice
from typing import Annotated, NamedTuple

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
from autograder.pgm import DAG, Statement, separated
from autograder.pgm.drawing.excerpts import cut_down
from autograder.pgm.drawing.model_graphs import dag_of, state_counts
from autograder.pgm.drawing.planting import dag_without
from autograder.pgm.drawing.random_models import NAMES
from autograder.pgm.graphs import Edge
from autograder.pgm.structure.cliques import missing_edges
from autograder.pgm.structure.equivalence import (
    Independence,
    claims_about,
    independences,
    v_structures,
)
from autograder.pgm.structure.parameters import table_rows, table_sizes

BACKWARDS = "more-edges-more-assumptions"
GUARANTORS = {
    (True, False): "old",
    (False, True): "new",
    (True, True): "both",
    (False, False): "neither",
}
"""By whether the old graph guarantees an independence, and whether the new one does."""


class Change(NamedTuple):
    """One edge more or less, and an independence to follow through the change."""

    edge: Edge
    new: DAG
    claim: Independence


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
    # "old" can be right only if an edge is added, and "new" only if one is removed.
    sparser, denser = ("old", "new") if adding else ("new", "old")
    effects = [sparser] * 3 + ["neither"] * 2
    # If every graph is an I-map, only this part can catch a student who looks at skeletons alone.
    if not all(truths):
        effects += ["both"] * 2
    wanted = plan.choice(effects)
    if model:
        source = dag_of(cut_down(rng, model, nodes, most=nodes))
        names, gaps = source.nodes, gaps_of(source)
        require(gaps and len(names) > 2, "the graph has three nodes, and lacks an edge")
        prefer(len(names) == nodes, "there are as many variables as asked")
    else:
        gaps = rng.sample(list(combinations(names, 2)), 3)
        source = dag_without(rng, names, gaps)
    facts = independences(source)
    prefer(len(facts) <= 8, "the list of independences is short")
    lacking = min(2, len(gaps))
    tries = distinct(dag_without(rng, names, rng.sample(gaps, lacking)) for _ in range(16 * graphs))
    pool = (graph for graph in tries if bool(v_structures(graph)) == with_v)
    candidates = (
        from_what_there_is(tries, facts, truths)
        if model
        else [g for t in truths for g in islice(sort_of(pool, facts, t), 1)]
    )
    require(len(candidates) == graphs, "there are graphs enough of each sort")
    claims = [independences(graph) for graph in candidates]
    parts = [verdict(claimed, facts, number) for number, claimed in enumerate(claims, start=1)]
    verdicts = {part.answer for part in parts}
    require(
        verdicts.issuperset(map(YesNo, truths)), "there are graphs of each sort that is planned"
    )

    old = candidates[0]
    edge, new, claim = change = changed(rng, old, adding, wanted)
    guarantor = guarantor_of(change, old)
    prefer(guarantor == wanted, "some change has the planned effect")
    wrong = {BACKWARDS: denser}
    in_old, in_new = ((*claim.x, *claim.y) in gaps_of(graph) for graph in (old, new))
    if (believed := GUARANTORS[in_old, in_new]) != guarantor:
        wrong["skeleton-only"] = believed
    states = state_counts(rng, model, names, most=4)
    free = parameters == "free"
    before, after = (sum(table_sizes(graph, states, free).values()) for graph in (old, new))
    wrong_count = {"one-parameter-per-edge": before + (1 if adding else -1)}
    given = {"nodes": names, "independences": [fact._asdict() for fact in facts], "states": states}
    return Draft(
        *parts,
        Ask("independences", Choice(guarantor, tuple(GUARANTORS.values())), wrong, minutes=2),
        Ask("parameters", Count(after), wrong_count, minutes=1.5),
        given={
            **given,
            "graphs": [g.edges for g in candidates],
            "added_to_first" if adding else "removed_from_first": edge,
            "statement": claim._asdict(),
            "parameters": parameters,
        },
        work=graphs * 2 * 2 ** (len(names) - 2) + 2,
        variables=names,
        facts=facts,
        candidates=candidates,
        claims=claims,
        adding=adding,
        edge=edge,
        new=new,
        claim=claim,
        guarantor=guarantor,
        statements=[Statement.about(graph, *claim) for graph in (old, new)],
        states=states,
        rows=[table_rows(graph, states)[edge[1]] for graph in (old, new)],
        width=states[edge[1]] - free,
        before=before,
        after=after,
    )


def changed(rng: Rng, old: DAG, adding: bool, wanted: str) -> Change:
    """One whose independence is guaranteed by the `wanted` graphs, if there is any."""
    position = old.topological_order.index
    forward = [(min(gap, key=position), max(gap, key=position)) for gap in gaps_of(old)]
    for edge in rng.shuffled(forward if adding else old.edges):
        new = DAG(old.nodes, sorted(set(old.edges) ^ {edge}))
        # On a small model, the changed edge may be the only one that is missing.
        pairs = gaps_of(new if adding else old) or gaps_of(old)
        for claim in rng.shuffled([c for x, y in pairs for c in claims_about(old, x, y)]):
            change = Change(edge, new, claim)
            if guarantor_of(change, old) == wanted:
                return change
    return change


def gaps_of(graph: DAG) -> list[Edge]:
    return list(missing_edges(graph, graph.nodes))


def guarantor_of(change: Change, old: DAG) -> str:
    return GUARANTORS[separated(old, *change.claim), separated(change.new, *change.claim)]


def distinct(graphs: Iterator[DAG]) -> Iterator[DAG]:
    seen = set()
    for graph in graphs:
        if graph.edges not in seen:
            seen.add(graph.edges)
            yield graph


def sort_of(graphs: Iterator[DAG], facts: list[Independence], holds: bool) -> Iterator[DAG]:
    """Those that can represent the distribution, or those that cannot."""
    return (graph for graph in graphs if is_i_map(graph, facts) == holds)


def is_i_map(graph: DAG, facts: list[Independence]) -> bool:
    claims = (claim for x, y in gaps_of(graph) for claim in claims_about(graph, x, y))
    return not any(separated(graph, *claim) for claim in claims if claim not in facts)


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
    if claims == facts:  # Both wrong methods are right about a perfect map.
        wrong = {}
    return Ask("graph", YesNo(holds), wrong, minutes=3 if number == 1 else 2, number=number)
