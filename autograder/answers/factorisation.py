"""A product of conditional probabilities, such as p(A) p(B | A)."""

import json
import re
from collections.abc import Iterable, Sequence

from autograder.answers.base import UnreadableError, Verdict, unquoted
from autograder.answers.nodes import BETWEEN_MEMBERS, Nodes, OfNodes, listed_nodes, mark_members

Factors = tuple[tuple[str, Nodes], ...]

_FACTOR = re.compile(r"(?:pr?|prob) ?[(\[]([^][()|]*)(?:\|([^][()|]*))?[)\]]", re.IGNORECASE)


class Factorisation(OfNodes, frozen=True, tag="factorisation"):
    key: Factors
    """Each node with what it is conditioned on."""
    nodes: Nodes

    shape = "factorisation"
    example = 'a product in quotes, such as "p(X) p(Y | X) p(Z | X, Y)"'

    def parse(self, text: str) -> Factors:
        text = re.sub(r"\\mid|∣", "|", unquoted(text).rpartition("=")[2])
        found = _FACTOR.findall(text)
        if not found or re.sub(r'\\cdot|\\times|\\,|[][ ",*×·⋅x.$]', "", _FACTOR.sub("", text)):
            raise UnreadableError("Expected a product such as p(X) p(Y | X).")
        factors = []
        for subject, condition in found:
            if len(nodes := listed_nodes(subject, self.nodes, BETWEEN_MEMBERS)) != 1:
                raise UnreadableError(f"Expected one variable before the bar, not {subject!r}.")
            factors.append((nodes[0], listed_nodes(condition, self.nodes, BETWEEN_MEMBERS)))
        return _ordered(factors)

    def write(self, value: Factors) -> str:
        return json.dumps(self.display(value), ensure_ascii=False)

    def display(self, value: Factors) -> str:
        return " ".join(_named(value))

    def key_value(self) -> Factors:
        return _ordered(self.key)

    def mark(self, value: Factors) -> Verdict:
        return mark_members(_named(value), [_named(self.key)], 2 ** len(self.nodes))


def _ordered(factors: Iterable[tuple[str, Sequence[str]]]) -> Factors:
    return tuple(sorted({(node, tuple(sorted(set(given)))) for node, given in factors}))


def _named(factors: Factors) -> list[str]:
    return [
        f"p({node}{' | ' if given else ''}{', '.join(given)})" for node, given in _ordered(factors)
    ]
