"""The option `model`: an instructor's own graph or network in place of a random one.

A kind declares `model: models.Directed = None`, or another of these types. It then gets None, or a
`Model` that has what the type promises and is small enough to print.
"""

import json
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple

from autograder.authoring.options import Option, described
from autograder.errors import InputError
from autograder.pgm.by_hand.enumeration import variables_of
from autograder.pgm.drawing.excerpts import random_excerpt, table_entries
from autograder.pgm.drawing.fresh_tables import with_fresh_tables
from autograder.pgm.graphs import DAG
from autograder.pgm.models import Model
from autograder.pgm.networks import BayesianNetwork, MarkovNetwork
from autograder.rng import Rng

MOST_NODES = 12
MOST_ENTRIES = 80
_USUAL_NODES = 8
_MOST_PRINTED_NODES = 40
_MOST_PRINTED_ENTRIES = 400

Reference = str | dict[str, Any]
"""A file, a story's name, or the TOML form in place."""
Tables = Annotated[
    Literal["own", "fresh"], described("Whether the model keeps its numbers or gets new ones")
]


class Needs(NamedTuple):
    directed: bool | None
    """None if either type of graph will do."""
    tables: bool = False
    whole: bool = False
    """Never a part of it, however large it is."""

    @property
    def options(self) -> dict[str, Option]:
        model = Option("", Annotated[Reference, described("Your own model: a file or a story")])
        return {"model": model, **({"tables": Option("own", Tables)} if self.tables else {})}

    def check(self, model: Model) -> None:
        if self.directed and not model.graph.directed:
            raise InputError("the model is undirected, and this kind needs a directed one.")

    def prepare(self, rng: Rng, model: Model, options: Mapping[str, Any]) -> Model:
        """One student's instance: a part of the model if it is large, with the tables needed."""
        if self.whole:
            return model
        nodes, entries = model.graph.nodes, MOST_ENTRIES if self.tables else None
        if len(nodes) > MOST_NODES or (entries and table_entries(model, nodes) > entries):
            model = random_excerpt(rng, model, options.get("nodes", _USUAL_NODES), entries)
        if self.directed is False and isinstance(model.graph, DAG):
            told = (
                model.description
                and f"{model.description} This question starts from the moral graph of that network"
            )
            told += (", with numbers of its own." if self.tables else ".") if told else ""
            model = Model(model.graph.moral_graph(), model.states, None, told)
        if self.tables and (options.get("tables") == "fresh" or not model.network):
            model = with_fresh_tables(rng, model)
        return model


AnyGraph = Annotated[Model | None, Needs(None)]
Directed = Annotated[Model | None, Needs(True)]
Undirected = Annotated[Model | None, Needs(False)]
"""A directed model gives its moral graph."""
Bayesian = Annotated[Model | None, Needs(True, tables=True)]
Markov = Annotated[Model | None, Needs(False, tables=True)]
Whole = Annotated[Model | None, Needs(None, whole=True)]


def with_graph_as_model(options: Mapping[str, Any]) -> dict[str, Any]:
    """`graph = "A -> B"` is short for a model that has nothing but these edges."""
    if "graph" in options and "model" in options:
        raise InputError("give either a graph or a model, not both.")
    return dict(("model", {"edges": v}) if k == "graph" else (k, v) for k, v in options.items())


def as_data(model: Model | None, remedy: str = "Use a smaller model.") -> dict[str, Any]:
    """A model that a question prints in full, for its `given`."""
    if not model:
        return {}
    nodes, entries = (
        model.graph.nodes,
        table_entries(model, model.graph.nodes) if model.network else 0,
    )
    if len(nodes) > _MOST_PRINTED_NODES or entries > _MOST_PRINTED_ENTRIES:
        raise InputError(
            f"{len(nodes)} nodes and {entries} table entries are too many to print; the limits are "
            f"{_MOST_PRINTED_NODES} and {_MOST_PRINTED_ENTRIES}. {remedy}"
        )
    if isinstance(model.network, BayesianNetwork):
        return {"variables": variables_of(model.network)}
    if isinstance(model.network, MarkovNetwork):
        factors = [{"scope": p.scope, "values": p.values} for p in model.network.potentials]
        return {"states": dict(model.states), "factors": factors}
    return {"nodes": nodes, "edges": model.graph.edges, "directed": model.graph.directed}


def load_model(reference: Reference, course: Path | None) -> Model:
    if isinstance(reference, dict):
        return _typed(json.dumps(reference, default=str))
    return _read(path := model_path(reference, course), path.stat().st_mtime_ns)


def model_path(reference: str, course: Path | None) -> Path:
    from autograder.pgm.model_files import locate

    path = reference.replace("\\", "/")
    if course and not (course / path).exists() and (course / "models" / path).is_file():
        return course / "models" / path
    return locate(path, course)


@lru_cache(maxsize=256)
def _typed(table: str) -> Model:
    from autograder.pgm.model_files import model_from_table

    return model_from_table(json.loads(table), "model")


@lru_cache(maxsize=64)
def _read(path: Path, _modified: int) -> Model:
    from autograder.pgm.model_files import read_model

    return read_model(path)
