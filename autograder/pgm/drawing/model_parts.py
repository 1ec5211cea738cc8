"""Cuts a model down further, for a kind whose work grows quickly with its size."""

from collections.abc import Callable

from autograder.pgm.drawing.excerpts import random_excerpt
from autograder.pgm.models import Model
from autograder.rng import Rng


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
