"""Find the arrows of a network from the chain rule and stated independence assumptions.

The assumptions come in any order and either way round, and one conditional factor has none.
"""

from itertools import combinations
from typing import Annotated

from autograder.authoring import Ask, Draft, EdgeSet, Rng, between, models, prefer, require
from autograder.pgm import Statement, random_dag
from autograder.pgm.drawing.excerpts import cut_down
from autograder.pgm.drawing.model_graphs import dag_of
from autograder.pgm.structure.orderings import topological_steps


def draw(
    rng: Rng,
    *,
    nodes: Annotated[int, between(4, 7, "Variables")] = 5,
    extra_edges: Annotated[int, between(0, 1, "Edges beyond those that connect the graph")] = 1,
    model: models.Directed = None,
) -> Draft:
    if model:
        graph = dag_of(cut_down(rng, model, nodes, most=7))
        prefer(len(graph.nodes) >= nodes, "there are as many variables as asked")
    else:
        graph = random_dag(rng, nodes, edges=nodes - 1 + extra_edges)
    order = list(topological_steps(graph, rng.shuffled(graph.nodes)))
    earlier = {node: sorted(order[:position]) for position, node in enumerate(order)}
    assumptions = {}
    for node in order:
        if dropped := tuple(other for other in earlier[node] if other not in graph.parents[node]):
            x, y = rng.shuffled([(node,), dropped])
            assumptions[node] = Statement(x, y, tuple(graph.parents[node]), paths=())
    whole = [node for node in order[1:] if node not in assumptions]
    require(graph.edges and assumptions, "the graph has some edges, but not all")
    prefer(len(whole) == 1, "just one conditional factor has no assumption")

    complete = tuple(combinations(order, 2))
    unchanged = [edge for edge in graph.edges if edge[1] in whole]
    mistakes = {
        "arrows-reversed": tuple(edge[::-1] for edge in graph.edges),
        "assumptions-ignored": complete,
        "wrong-variables-dropped": (*unchanged, *[e for e in complete if e not in graph.edges]),
        "unchanged-factor-omitted": tuple(edge for edge in graph.edges if edge not in unchanged),
    }
    stated = rng.shuffled(list(assumptions.values()))
    listed = [s.as_data() for s in stated]
    answer = EdgeSet(graph.edges, graph.nodes, directed=True, candidates=len(complete))
    return Draft(
        Ask("edges", answer, mistakes, minutes=1 + len(order) / 2),
        given={"nodes": graph.nodes, "order": order, "assumptions": listed},
        work=len(complete),
        graph=graph,
        order=order,
        earlier=earlier,
        assumptions=assumptions,
        stated=stated,
        whole=whole[0] if whole else graph.edges[0][1],
        last=list(assumptions)[-1],
    )
