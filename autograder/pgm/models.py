"""A model as a file or a story describes it: a graph, and perhaps its states and tables."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from autograder.pgm.graphs import Graph
from autograder.pgm.networks import BayesianNetwork, MarkovNetwork


@dataclass(frozen=True, eq=False)
class Model:
    graph: Graph
    states: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """Empty if the source gives none."""
    network: BayesianNetwork | MarkovNetwork | None = None
    description: str = ""
    """What the variables mean, in plain sentences."""

    @classmethod
    def of(cls, network: BayesianNetwork | MarkovNetwork, description: str = "") -> "Model":
        return cls(network.graph, network.states, network, description)
