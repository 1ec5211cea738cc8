"""Write a function that decides d-separation.

Half of the hidden cases are separated. Each pattern below comes bare and inside a larger graph.
"""

from typing import Annotated

from autograder.authoring import Draft, Rng, Trial, YesNo, described, function_draft, require
from autograder.pgm import DAG, open_path, random_dag
from autograder.pgm.drawing.random_models import NAMES

SOLUTION = '''
def d_separated(nodes, edges, x, y, observed):
    """Return True if `observed` d-separates the nodes x and y, else False.

    nodes and observed are lists of names; edges is a list of (parent, child) pairs.
    """
    children = {node: [b for a, b in edges if a == node] for node in nodes}
    parents = {node: [a for a, b in edges if b == node] for node in nodes}

    def opened(collider):
        return collider in observed or any(opened(child) for child in children[collider])

    def blocks(before, node, after):
        if before in parents[node] and after in parents[node]:
            return not opened(node)
        return node in observed

    def extensions(path):
        if path[-1] == y:
            return [path]
        onward = [n for n in parents[path[-1]] + children[path[-1]] if n not in path]
        return [whole for node in onward for whole in extensions(path + [node])]

    paths = extensions([x])
    return all(any(map(blocks, path, path[1:], path[2:])) for path in paths)
'''
SLIPS = {
    "collider-as-chain": ("not opened(node)", "node in observed"),
    "descendant-forgotten": ("not opened(node)", "node not in observed"),
    "children-only": ("any(opened(child) for", "any(child in observed for"),
    "shortest-path-only": ("in paths)", "in paths if len(path) == min(map(len, paths)))"),
    "directed-paths-only": (
        "in paths)",
        "in paths if any(set(zip(p, p[1:])) <= set(edges) for p in (path, path[::-1])))",
    ),
}
# Edges, then the observed nodes.
OPEN = ["xy|", "xa ay|", "ax ay|", "xa ya|a", "xa ya ab|b", "xa ya ab bc|c", "xa ay bx bc cy|a"]
OPEN += ["xa ya ab bc cd|d", "ax ab bc cd dy|"]
BLOCKED = ["xa yb|", "xa ay|a", "ax ay|a", "xa ya|", "xa ya ba|b", "xa ya ab|", "xa ay bx by|ab"]
BLOCKED += ["|", "xa ay xb by cx cy|abc"]


def draw(
    rng: Rng, *, libraries: Annotated[bool, described("Allow libraries that do the work")] = False
) -> Draft:
    hidden = [trial(rng, pattern, extra) for pattern in OPEN + BLOCKED for extra in (0, 2)]
    examples = [trial(rng, pattern, 1) for pattern in (OPEN[2], BLOCKED[1], OPEN[3])]
    ruled_out = None if libraries else ["networkx.algorithms.d_separation"]
    return function_draft(SOLUTION, SLIPS, examples=examples, hidden=hidden, ruled_out=ruled_out)


def trial(rng: Rng, pattern: str, extra: int) -> Trial:
    pairs, _, seen = pattern.partition("|")
    roles = sorted({"x", "y", *pairs} - {" "})
    nodes = NAMES[: len(roles) + extra]
    name = dict(zip(roles, rng.shuffled(nodes), strict=False))
    planted = [(name[pair[0]], name[pair[1]]) for pair in pairs.split()]
    x, y = rng.shuffled([name["x"], name["y"]])
    observed = sorted(name[role] for role in seen)
    graph = DAG(nodes, sorted(planted))
    for _ in range(50 if extra else 0):
        graph = random_dag(rng, len(nodes), len(planted) + extra + 1, planted=planted)
        joined = y in graph.neighbours[x] and pattern != "xy|"
        if not joined and (open_path(graph, [x], [y], observed) is None) == (pattern in BLOCKED):
            break
    path = open_path(graph, [x], [y], observed)
    require((path is None) == (pattern in BLOCKED), "the larger graph keeps the answer")
    arguments = {"nodes": graph.nodes, "edges": graph.edges, "x": x, "y": y, "observed": observed}
    return Trial(YesNo(path is None), arguments, graph=graph, path=path)
