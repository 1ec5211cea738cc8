"""Trace variable elimination in a given order, and find a best order.

No node is barren, and the given order is a poor one. Any order whose largest factor is as small as
can be is right, and at most a quarter of the orders are. The scopes of the last two steps are not
asked: too few variables are left.
"""

from math import factorial
from typing import Annotated, Any

from autograder.authoring import (
    Ask,
    Count,
    Draft,
    LargestTable,
    NodeOrder,
    NodeSet,
    Rng,
    between,
    conventions,
    models,
    prefer,
    require,
)
from autograder.pgm import Model, random_dag
from autograder.pgm.by_hand import elimination_orders as orders
from autograder.pgm.by_hand.enumeration import tableless_variables
from autograder.pgm.drawing.excerpts import connected_part


def draw(
    rng: Rng,
    *,
    eliminated: Annotated[int, between(4, 5, "Variables to eliminate")] = 4,
    observed: Annotated[int, between(1, 2, "Observed nodes")] = 1,
    max_states: Annotated[int, between(4, 6, "Most states that a variable has")] = 5,
    factor_size: conventions.FactorSize = "before",
    model: models.Directed = None,
) -> Draft:
    nodes, after = eliminated + observed + 1, factor_size == "after"
    if model:
        model = connected_part(rng, Model(model.graph, model.states), nodes)
        nodes = len(model.graph.nodes)
        require(nodes > 3, "four nodes are connected, so that the order can matter")
        observed = min(observed, nodes - 4)
        prefer(eliminated == nodes - observed - 1, "the number of variables is right")
        eliminated = nodes - observed - 1
    graph = model.dag if model else random_dag(rng, nodes, edges=nodes, max_parents=2)
    leaves = rng.shuffled([node for node in graph.nodes if not graph.children[node]])
    require(model or len(leaves) <= observed + 1, "no node is barren")
    roles = leaves + rng.shuffled([node for node in graph.nodes if node not in leaves])
    roles = rng.shuffled(roles) if model else roles
    seen, query = sorted(roles[:observed]), roles[observed]
    named = model.states if model else {}
    states = {n: len(named[n]) if named else rng.integer(2, max_states) for n in graph.nodes}
    scopes = orders.table_scopes(graph, seen)
    candidates = orders.instructive_orders(scopes, roles[-eliminated:])
    prefer(candidates, "some order has fill-in, and scopes that leave a variable out")
    order = rng.choice(candidates) if candidates else tuple(roles[-eliminated:])
    steps = orders.elimination_steps(scopes, order)

    def answers(steps: list[orders.EliminationStep], after: bool) -> list[Any]:
        largest = max(orders.factor_sizes(steps, states, after))
        return [*[step.scope(after) for step in steps[:-2]], largest]

    key, unfixed = answers(steps, after), orders.table_scopes(graph)
    methods = {
        "evidence-left-in-scope": answers(orders.elimination_steps(unfixed, order), after),
        "fill-in-forgotten": answers(orders.steps_without_fill_in(scopes, order), after),
        "other-convention": answers(steps, not after),
    }
    prefer(all(own[:-1] != key[:-1] for own in methods.values()), "each method fails on a scope")
    wrong = [{m: own[n] for m, own in methods.items() if own[n] != k} for n, k in enumerate(key)]
    best = orders.best_orders(scopes, order, states, after)
    prefer(4 * len(best) <= factorial(eliminated), "few orders are best")
    require(order not in best, "the given order can be improved")
    parts = []
    for n, step in enumerate(steps[:-2]):
        left = tuple(node for node in graph.nodes if node not in (*seen, *order[: n + 1]))
        scope = NodeSet(key[n], graph.nodes, candidates=left)
        parts.append(Ask("scope", scope, wrong[n], minutes=1 if n else 2.5, step=step))
    largest = LargestTable(dict(states), max(orders.factor_sizes(steps[-2:], states, after)))
    given = {"query": query, "observed": seen, "order": order, "factor_size": factor_size}
    earlier = ", ".join("abcdefgh"[: len(steps) - 2])
    return Draft(
        *parts,
        Ask("largest", Count(key[-1], largest), wrong[-1], follows=earlier, minutes=2, step=None),
        Ask("order", NodeOrder(best[0], graph.nodes, accepted=best), minutes=eliminated),
        given={"variables": tableless_variables(graph, states, named), **given},
        work=2 * sum(len(step.multiplied) for step in steps),
        graph=graph,
        states=states,
        query=query,
        seen=seen,
        order=order,
        scopes=scopes,
        best=best,
        orders=orders,
    )
