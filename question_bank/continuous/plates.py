"""Read independences off a plate diagram, and count what it stands for.

The diagram is a Bayesian mixture or regression with a new data point. The first true and the first
false statement drawn are about two parameters, which data can make dependent.
"""

from operator import ne
from typing import Annotated, Literal

from autograder.authoring import (
    Ask,
    Count,
    Draft,
    Plan,
    Rng,
    between,
    conventions,
    described,
    mixed_truths,
    require,
    statement_draft,
)
from autograder.pgm import fallacies
from autograder.pgm.families.plate_models import MODELS, blanket_members, miscounts, small_model
from autograder.pgm.families.plates import ancestral_paths


def draw(
    rng: Rng,
    *,
    diagram: Annotated[Literal["mixture", "regression"], described("The model shown")] = "mixture",
    statements: Annotated[int, between(2, 4, "Statements to decide")] = 4,
    connections: conventions.Connections = "serial",
    open_paths: conventions.OpenPaths = "open",
) -> Draft:
    model, small, plan = MODELS[diagram], small_model(diagram), rng.steady()
    truths = mixed_truths(plan, statements)
    # True and false statements take these in the same order, so their looks tell nothing.
    subjects = [
        ([pair for pair in small.pairs if fits(*pair)], rng.integer(1, 3))
        for fits in (small.are_parameters, small.in_different_copies, ne)
    ]
    picked, order = {}, plan.shuffled(range(statements))
    for n, position in enumerate(order):
        pairs, observed = subjects[sum(truths[other] == truths[position] for other in order[:n])]
        picked[position] = small.random_statement(rng, pairs, truths[position], observed)
    chosen = [statement for _, statement in sorted(picked.items()) if statement]
    require(len({(s.x, s.y, s.observed) for s in chosen}) == statements, "the statements differ")
    require(len({(s.x, s.y) for s in chosen}) >= statements - 1, "most are about different nodes")
    traps = {
        "parameters-still-independent": small.parameters_still_independent,
        "collider-as-chain": fallacies.collider_as_chain,
    }
    for (name, trap), caught_by in zip(traps.items(), (False, True), strict=True):
        # Two or three statements may be all true or all false.
        if caught_by in truths:
            require(any(fallacies.fails(trap, s) for s in chosen), f"{name} fails on a statement")
    routes = [ancestral_paths(small.graph, statement) for statement in chosen]
    checks = sum(len(path.nodes) - 2 for paths in routes for path in paths)
    require(statements <= checks <= 3 * statements + 2, "there is the usual amount to check")
    verdicts = statement_draft(
        small.graph, chosen, traps | {"copies-independent": small.copies_independent}
    )

    large, node = model.diagram(rng.integer(10, 40), rng.integer(3, 9)), model.parameters[0]
    edges, members = sum(map(large.repeats, large.graph.edges)), blanket_members(large, node)
    wrong_edges, wrong_size = miscounts(large, model.parameters, members)
    require(len(set(wrong_size.values())) == len(wrong_size), "each method has its own count")
    return Draft(
        *verdicts.parts,
        Ask("edges", Count(edges), wrong_edges, minutes=3),
        Ask("blanket", Count(sum(members.values())), wrong_size, minutes=3),
        given={
            "nodes": large.graph.nodes,
            "edges": large.graph.edges,
            "plates": large.plates,
            "statement_sizes": model.diagram().sizes,
            "statements": verdicts.given["statements"],
            "count_sizes": large.sizes,
            "blanket_of": large.copies(node)[0],
        },
        work=2 * statements + checks + len(large.graph.edges) + len(members),
        large=large,
        plan=Plan(model.places, large.plates),
        unrolled=small.graph,
        unrolled_plan=Plan(model.unrolled_places),
        chosen=chosen,
        routes=routes,
        node=node,
        members=members,
        edges=edges,
    )
