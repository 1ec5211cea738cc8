"""Parts of a model that are small enough for a question.

An ancestral set keeps its tables, so it has the probabilities and the d-separations of the whole.
"""

from collections.abc import Callable, Collection
from math import prod

from autograder.errors import InputError
from autograder.pgm.graphs import DAG, Graph
from autograder.pgm.models import Model
from autograder.pgm.networks import BayesianNetwork, MarkovNetwork
from autograder.rng import Rng

_STARTS = 4


def table_entries(model: Model, nodes: Collection[str]) -> int:
    """In all the tables over these nodes. A variable without stated states is binary."""
    if isinstance(model.network, MarkovNetwork):
        return sum(len(p.values) for p in model.network.potentials if {*p.scope} <= {*nodes})
    parents = model.graph.parents if isinstance(model.graph, DAG) else {}
    families = [[node, *parents.get(node, ())] for node in nodes]
    return sum(prod(len(model.states.get(n, "01")) for n in family) for family in families)


def random_excerpt(rng: Rng, model: Model, nodes: int, entries: int | None = None) -> Model:
    """A connected part with at most so many nodes and table entries, grown from a random node."""
    largest: set[str] = set()
    # Growth often stops early, at a neighbour with many ancestors.
    for _ in range(_STARTS):
        largest = max(largest, _grown(rng, model, nodes, entries), key=len)
        if len(largest) >= 0.8 * nodes:
            break
    if not largest:
        raise InputError(f"Every table of the model has more than {entries} entries to print.")
    return _restricted(model, largest)


def cut_down(rng: Rng, model: Model, nodes: int, most: int) -> Model:
    """The model if it has no more than `most` nodes, or else a part with up to `nodes`."""
    return (
        model if len(model.graph.nodes) <= max(nodes, most) else random_excerpt(rng, model, nodes)
    )


def connected_part(rng: Rng, model: Model, most: int, size: int | None = None) -> Model:
    """The model if it is connected and has at `most` so many nodes, else a part of this `size`."""
    nodes = model.graph.nodes
    if len(nodes) <= most and model.graph.component(nodes[:1]) == nodes:
        return model
    return random_excerpt(rng, model, size or most)


def part_where(rng: Rng, model: Model, small_enough: Callable[[Model], bool]) -> Model:
    """The model, or ever smaller parts of it until one will do or one node is left."""
    while (nodes := len(model.graph.nodes)) > 1 and not small_enough(model):
        model = random_excerpt(rng, model, nodes - 1)
    return model


def _grown(rng: Rng, model: Model, nodes: int, entries: int | None) -> set[str]:
    graph, chosen = model.graph, set[str]()
    waiting = rng.shuffled(graph.nodes)
    while waiting and len(chosen) < nodes:
        node = waiting.pop()
        grown = chosen.union(graph.ancestral_set([node]) if isinstance(graph, DAG) else [node])
        if len(grown) <= nodes and (entries is None or table_entries(model, grown) <= entries):
            chosen = grown
            near = {other for member in chosen for other in graph.neighbours[member]} - chosen
            waiting = rng.shuffled(sorted(near))
    return chosen


def loops(graph: Graph) -> int:
    """How many edges would have to go to leave at most one path between any two nodes."""
    components = {graph.component([node]) for node in graph.nodes}
    return len(graph.edges) - len(graph.nodes) + len(components)


def sparse_excerpt(rng: Rng, model: Model, most_loops: int) -> Model:
    """The model, less as many random nodes as it takes. Of a DAG, only leaves go."""
    while loops(graph := model.graph) > most_loops:
        loose = [n for n in graph.nodes if not (isinstance(graph, DAG) and graph.children[n])]
        gone = rng.choice([node for node in loose if len(graph.neighbours[node]) > 1] or loose)
        model = _restricted(model, set(graph.nodes) - {gone})
    return model


def _restricted(model: Model, nodes: set[str]) -> Model:
    network, kept = model.network, [node for node in model.graph.nodes if node in nodes]
    if isinstance(network, BayesianNetwork):
        return Model.of(BayesianNetwork([network.variables[n] for n in kept]), model.description)
    states = {node: model.states[node] for node in kept if node in model.states}
    if isinstance(network, MarkovNetwork):
        potentials = [p for p in network.potentials if nodes.issuperset(p.scope)]
        return Model.of(MarkovNetwork(states, potentials), model.description)
    edges = [edge for edge in model.graph.edges if nodes.issuperset(edge)]
    graph: Graph = type(model.graph)(kept, edges)
    return Model(graph, states, None, model.description)
