"""A model as a file or a story describes it: a graph, and perhaps its states and tables."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TypeVar

from autograder.errors import InputError
from autograder.pgm.graphs import DAG, Graph, UndirectedGraph
from autograder.pgm.networks import BayesianNetwork, MarkovNetwork

T = TypeVar("T")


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

    @property
    def dag(self) -> DAG:
        return _as(self.graph, DAG, "a directed graph")

    @property
    def undirected(self) -> UndirectedGraph:
        return _as(self.graph, UndirectedGraph, "an undirected graph")

    @property
    def bayesian(self) -> BayesianNetwork:
        return _as(self.network, BayesianNetwork, "a directed graph with tables")

    @property
    def markov(self) -> MarkovNetwork:
        return _as(self.network, MarkovNetwork, "an undirected graph with factors")


def _as(value: object, wanted: type[T], what: str) -> T:
    if not isinstance(value, wanted):
        raise InputError(f"The model is not {what}.")
    return value
