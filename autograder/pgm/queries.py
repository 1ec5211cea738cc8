"""Queries as people type them: `p(A=yes | B=no)` and `A _|_ B | C, D`."""

import re
from collections.abc import Collection
from typing import NamedTuple

from autograder.errors import InputError, unknown
from autograder.pgm.graphs import Nodes
from autograder.pgm.models import Model
from autograder.pgm.paths import check_disjoint

LONGEST_QUERY = 100_000

_QUOTED = re.compile(r""""([^"]*)"|“([^”]*)”|(?<![^\s(){},=|])['‘]([^'’]*)['’]""")
_HIDDEN = "\ue000"
_INDEPENDENT = re.compile(r"_\|\|?_|[⊥⟂⫫]+|\\perp\b")
_PROBABILITY = re.compile(r"(?:p|pr|prob)\s*[(\[](.*)[)\]]", re.IGNORECASE | re.DOTALL)
_GIVEN = re.compile(r"[|∣]|\\mid\b|\sgiven\s")
_FORMS = 'Write a query as "p(A=yes | B=no)" or as "A _|_ B | C, D".'


class ProbabilityQuery(NamedTuple):
    asked: dict[str, str]
    evidence: dict[str, str]

    @property
    def nodes(self) -> Nodes:
        return (*self.asked, *self.evidence)


class DistributionQuery(NamedTuple):
    variable: str
    evidence: dict[str, str]


class IndependenceQuery(NamedTuple):
    x: Nodes
    y: Nodes
    observed: Nodes

    @property
    def nodes(self) -> Nodes:
        return self.x + self.y + self.observed


Query = ProbabilityQuery | DistributionQuery | IndependenceQuery


def parse_query(text: str, model: Model) -> Query:
    if len(text) > LONGEST_QUERY:
        raise InputError(f"The query is longer than the limit of {LONGEST_QUERY:,} characters.")
    return _Parser(model).query(text)


class _Parser:
    def __init__(self, model: Model) -> None:
        self._model = model
        self._quoted: list[str] = []

    def query(self, typed: str) -> Query:
        text = _QUOTED.sub(self._hide, typed.replace(_HIDDEN, "")).strip()
        if len(sides := _INDEPENDENT.split(text)) == 2:
            if text[0] + text[-1] == "()":
                sides = _INDEPENDENT.split(text[1:-1])
            x, y, observed = map(self._nodes, [sides[0], *self._conditioned(sides[1])])
            if not (x and y):
                raise InputError(f"Each side of an independence needs a node. {_FORMS}")
            check_disjoint(self._model.graph, x, y, observed)
            return IndependenceQuery(x, y, observed)
        if not (inside := _PROBABILITY.fullmatch(text)):
            raise InputError(f"{typed!r:.200} is no query. {_FORMS}")
        if not self._model.network:
            raise InputError("The model has no tables, so it answers only independence queries.")
        subject, condition = self._conditioned(inside[1])
        evidence = self._assignment(condition)
        if "=" not in subject and len(nodes := self._nodes(subject)) == 1:
            return DistributionQuery(nodes[0], evidence)
        if not (asked := self._assignment(subject)):
            raise InputError(f"The query asks for nothing. {_FORMS}")
        return ProbabilityQuery(asked, evidence)

    def _hide(self, quoted: re.Match[str]) -> str:
        self._quoted.append(quoted[quoted.lastindex or 0])
        return f"{_HIDDEN}{len(self._quoted) - 1}{_HIDDEN}"

    def _conditioned(self, text: str) -> tuple[str, str]:
        subject, *conditions = _GIVEN.split(text)
        if len(conditions) > 1:
            raise InputError(f"The query has two bars; put commas between conditions. {_FORMS}")
        return subject, "".join(conditions)

    def _name(self, text: str, names: Collection[str], what: str) -> str:
        name = re.sub(rf"{_HIDDEN}(\d+){_HIDDEN}", lambda n: self._quoted[int(n[1])], text.strip())
        alike = [name] if name in names else [n for n in names if n.casefold() == name.casefold()]
        if len(alike) != 1:
            raise InputError(unknown(what, name, names))
        return alike[0]

    def _nodes(self, text: str) -> Nodes:
        listed = [item for item in text.strip().strip("{}∅").split(",") if item.strip()]
        names = self._model.graph.neighbours
        return tuple(dict.fromkeys(self._name(item, names, "variable") for item in listed))

    def _assignment(self, text: str) -> dict[str, str]:
        assignment: dict[str, str] = {}
        for item in filter(str.strip, text.split(",")):
            left, equals, right = item.partition("=")
            name = self._name(left, self._model.states, "variable")
            states = self._model.states[name]
            if not equals:
                raise InputError(f"Give {name} a state, as in {name}={states[0]}.")
            try:
                state = self._name(right, states, "state")
            except InputError as error:
                raise InputError(f"{name}: {error}") from None
            if assignment.setdefault(name, state) != state:
                raise InputError(f"{name} is given two states: {assignment[name]} and {state}.")
        return assignment
