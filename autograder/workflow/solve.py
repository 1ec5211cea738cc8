"""Answering a query on a model file."""

import os
from fractions import Fraction
from typing import TYPE_CHECKING, NamedTuple

from autograder.pgm import Path, open_path
from autograder.pgm.model_files import read_model
from autograder.pgm.queries import DistributionQuery, IndependenceQuery, parse_query

if TYPE_CHECKING:
    from autograder.document import Document


class Separation(NamedTuple):
    separated: bool
    path: Path | None
    """A shortest open one."""


def solve(model: str | os.PathLike[str], query: str) -> Fraction | dict[str, Fraction] | Separation:
    """A probability, each state's if the query names none, or whether an independence holds."""
    loaded = read_model(model)
    parsed = parse_query(query, loaded)
    if isinstance(parsed, IndependenceQuery):
        path = open_path(loaded.graph, *parsed)
        return Separation(path is None, path)
    assert loaded.network
    if isinstance(parsed, DistributionQuery):
        return loaded.network.distribution(*parsed)
    return loaded.network.p(*parsed)


def steps(model: str | os.PathLike[str], query: str) -> "Document":
    """The solution that a fixed question with this query has."""
    from autograder.workflow.generation.sample import sample

    (question,) = sample("fixed", options={"model": str(model), "query": query, "show": False})
    return question.solution
