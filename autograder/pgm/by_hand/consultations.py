"""Diagnosis in an expert system: the belief in a hypothesis, as one finding follows another."""

from collections.abc import Collection, Mapping
from fractions import Fraction
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

from autograder.pgm.by_hand.enumeration import (
    Term,
    count_assignments,
    enumerate_terms,
    hidden_ancestors,
    mass,
)
from autograder.pgm.graphs import DAG, Edge, Nodes
from autograder.pgm.networks import Assignment, BayesianNetwork
from autograder.pgm.separation import separated


class Case(NamedTuple):
    hypothesis: str
    symptom: str
    """A descendant of the hypothesis."""
    further: str


def cases(network: BayesianNetwork, rows: int) -> list[Case]:
    """Those in which both findings matter, and the sums have as near to `rows` terms as can be."""
    return _cases(tuple(network.states.items()), tuple(network.graph.edges), rows)


@lru_cache(maxsize=256)
def _cases(named: tuple[tuple[str, Nodes], ...], edges: tuple[Edge, ...], rows: int) -> list[Case]:
    graph = DAG(states := dict(named), edges)

    def misfit(case: Case) -> int:
        first, both = (
            count_assignments(states, _unobserved(graph, case.hypothesis, seen))
            for seen in (case[1:2], case[1:])
        )
        return abs(first - rows) + max(0, both - rows)

    def matters(case: Case) -> bool:
        h, a, b = ([node] for node in case)
        return not separated(graph, h, a, b) and not separated(graph, h, b, a)

    every = [
        Case(hypothesis, symptom, further)
        for hypothesis in graph.nodes
        for symptom in graph.descendants(hypothesis)
        for further in graph.nodes
        if further not in (hypothesis, symptom)
    ]
    fitting = (
        list(filter(matters, group)) for _, group in groupby(sorted(every, key=misfit), misfit)
    )
    return next(filter(None, fitting), [])


def _unobserved(graph: DAG, hypothesis: str, seen: Collection[str]) -> list[str]:
    return [hypothesis, *hidden_ancestors(graph, [hypothesis, *seen])]


class Belief(NamedTuple):
    """The sums that give the probability of a query, given some evidence."""

    query: Assignment
    evidence: Assignment
    free: list[str]
    """The hypothesis, then the nodes that are summed out."""
    terms: list[Term]
    joint: Fraction
    total: Fraction

    @classmethod
    def about(cls, network: BayesianNetwork, query: Assignment, evidence: Assignment) -> "Belief":
        (hypothesis,) = query
        free = _unobserved(network.graph, hypothesis, evidence)
        terms = enumerate_terms(network, free, evidence)
        return cls(query, evidence, free, terms, mass(terms, query), mass(terms, {}))

    @property
    def posterior(self) -> Fraction:
        return self.joint / self.total

    def survives_rounding(self, decimals: int) -> bool:
        """Whether products with one more decimal still give the posterior to so many."""
        rough = [t._replace(value=round(t.value, decimals + 1)) for t in self.terms]
        total = mass(rough, {})
        error = abs(mass(rough, self.query) - self.posterior * total)
        return error < Fraction(total, 2 * 10**decimals)

    def slips(self, priors: Mapping[str, Fraction]) -> dict[str, Fraction]:
        """What each wrong use of Bayes' rule gives, from the prior of each of the states."""
        ((name, state),) = self.query.items()
        likelihoods = {s: mass(self.terms, {name: s}) / p for s, p in priors.items() if p}
        return {
            "not-normalised": self.joint,
            "ignored-evidence": priors[state],
            "reversed": likelihoods[state],
            "base-rate-ignored": likelihoods[state] / sum(likelihoods.values()),
        }
