"""Write a proof or an explanation, which staff mark against a rubric.

With `text` and `rubric` it is your own question. Without them each student proves, on a graph of
their own, that a node is independent of a non-descendant given its parents.
"""

from typing import Annotated

from autograder.authoring import (
    Ask,
    Draft,
    Rng,
    Written,
    check_options,
    described,
    models,
    prose,
    require,
)
from autograder.pgm import Statement, random_dag

MINUTES = 12
"""To plan an argument and write half a page."""


def draw(
    rng: Rng,
    *,
    text: Annotated[str, described("Your question, in Markdown")] = "",
    rubric: Annotated[str | tuple[str, ...], described("What earns the marks")] = "",
    solution: Annotated[str, described("A model answer")] = "",
    model: models.Whole = None,
) -> Draft:
    listed = rubric if isinstance(rubric, str) else "\n".join(f"- {item}" for item in rubric)
    if text:
        check_options(listed, "add a rubric, which lists what earns the marks.")
        own = Ask("own", Written(prose(listed)), minutes=MINUTES)
        return Draft(own, given=models.as_data(model), work=1, same_for_all=True)
    check_options(not solution, "a solution needs the text of its question.")
    graph = model.dag if model else random_dag(rng, 6, edges=7, max_parents=2)
    x, y = rng.sample(graph.nodes, 2)
    parents = tuple(graph.parents[x])
    require(parents and y not in (*parents, *graph.descendants(x)), "y is a non-descendant of x")
    kept = graph.ancestral_set([x, y])
    require(model or len(kept) < len(graph.nodes), "some node has to be summed out")
    statement = Statement((x,), (y,), parents, paths=())
    return Draft(
        Ask("proof", Written(prose(listed or _RUBRIC)), minutes=MINUTES),
        given={"nodes": graph.nodes, "edges": graph.edges, **statement.as_data()},
        work=len(graph.nodes),
        graph=graph,
        statement=statement,
        x=x,
        y=y,
        parents=parents,
        barren=[node for node in reversed(graph.topological_order) if node not in kept],
        above=[node for node in graph.topological_order if node in kept and node != x],
    )


_RUBRIC = """
- Writes the factorisation that the graph gives (one quarter).
- Sums out the other nodes, and says why the node's own factor can be taken outside (one half).
- Divides to get a conditional that depends on the parents alone, and concludes (one quarter).
"""
