"""A product of conditional probabilities, such as p(A) p(B | A)."""

import json
import re
from collections.abc import Iterable, Sequence

from autograder.answers.base import UnreadableError, Verdict, unquoted
from autograder.answers.names import BETWEEN_MEMBERS, Nodes, is_compound, masked
from autograder.answers.nodes import OfNodes, listed_nodes, mark_members

Factors = tuple[tuple[str, Nodes], ...]

_FACTOR = re.compile(r"(?:pr?|prob) ?[(\[]([^][()|]*)(?:\|([^][()|]*))?[)\]]", re.IGNORECASE)


class Factorisation(OfNodes, frozen=True, tag="factorisation"):
    key: Factors
    """Each node with what it is conditioned on."""
    nodes: Nodes

    shape = "factorisation"
    example = 'a product in quotes, such as "p(X) p(Y | X) p(Z | X, Y)"'

    def parse(self, text: str) -> Factors:
        text = re.sub(r"\\mid|∣", "|", unquoted(masked(text, self.nodes)).rpartition("=")[2])
        found = _FACTOR.findall(text)
        if not found or re.sub(r'\\cdot|\\times|\\,|[][ ",*×·⋅x.$]', "", _FACTOR.sub("", text)):
            raise UnreadableError("Expected a product such as p(X) p(Y | X).")
        factors = []
        for subject, condition in found:
            nodes, given = (
                listed_nodes(side, self.nodes, BETWEEN_MEMBERS, is_member=True)
                for side in (subject, condition)
            )
            if len(nodes) != 1:
                listed = ", ".join(nodes)
                raise UnreadableError(f"Expected one variable before the bar, not {listed!r}.")
            factors.append((nodes[0], given))
        return _ordered(factors)

    def write(self, value: Factors) -> str:
        return json.dumps(self.display(value), ensure_ascii=False)

    def display(self, value: Factors) -> str:
        return " ".join(self._named(value))

    def key_value(self) -> Factors:
        return _ordered(self.key)

    def mark(self, value: Factors) -> Verdict:
        return mark_members(self._named(value), [self._named(self.key)], 2 ** len(self.nodes))

    def _named(self, factors: Factors) -> list[str]:
        needs_quotes = any(is_compound(node, self.nodes) for node in self.nodes)
        name = {node: f"'{node}'" if needs_quotes else node for node in self.nodes}
        return [
            f"p({name[node]}{' | ' if given else ''}{', '.join([name[n] for n in given])})"
            for node, given in _ordered(factors)
        ]


def _ordered(factors: Iterable[tuple[str, Sequence[str]]]) -> Factors:
    return tuple(sorted({(node, tuple(sorted(set(given)))) for node, given in factors}))
