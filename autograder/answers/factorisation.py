"""A product of conditional probabilities, such as p(A) p(B | A)."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import accumulate, islice

from autograder.answers.base import UnreadableError, Verdict
from autograder.answers.groups import group_of
from autograder.answers.members import mark_members
from autograder.answers.names import Nodes, is_compound, pattern
from autograder.answers.nodes import OfNodes
from autograder.answers.routes import arrows_of, one_list
from autograder.answers.sentences import is_label, sides
from autograder.answers.tokens import CLOSING, Token, Tokens, check_brackets, split, tokenise

Factor = tuple[str, Nodes]
Factors = tuple[Factor, ...]

_EXPECTED = "Expected a product of probabilities."
_PLAIN = re.compile(r'("?)(?:[pP]\(\w+(?: ?\| ?\w+(?:, ?\w+)*)?\) ?\*? ?)+\1')
_WORD = re.compile(r"\w+")
_PROBABILITY = ("p", "pr", "prob", "ℙ", "f")
_SIGNS = dict.fromkeys(("given", "l", "I"), Token("|", "|"))
_SIGNS |= dict.fromkeys(("∩", "∧", "cap", "land", ":"), Token(",", ","))
# `A = a` and `x_A` are A, and `[A][B|A]` is how bnlearn prints a network.
_RESPELLINGS = (
    (r"\b([pP])_(?:\w+|\{[^{}]*\})(?=\()", r"\1"),
    (r"(?i)\b(\w+) ?= ?\1(?= ?[,|)\]\\])", r"\1"),
    (r"(?<=[(|, ])[xX]_\{?([A-Z])\b\}?", r"\1"),
    (r'(?:^|(?<=[\]"]))\[(?=\w+(?:\|[\w:,]+)?\])', "p["),
)
_BETWEEN_FACTORS = {"*", "·", "•", ".", ",", '"', "[", "]", "(", ")"}


def _factors(tokens: Tokens) -> Iterator[Tokens]:
    """What stands in the brackets of each factor."""
    position = 0
    while position < len(tokens):
        token, bracket = tokens[position], tokens[position + 1 : position + 2]
        position += 1
        if token.text.lower() in _PROBABILITY and bracket and bracket[0].kind in CLOSING:
            depths = accumulate(
                (later.kind in CLOSING) - (later.kind in CLOSING.values())
                for later in islice(tokens, position, None)
            )
            end = next(n for n, depth in enumerate(depths, start=position) if not depth)
            yield tokens[position + 1 : end]
            position = end + 1
        elif token.kind not in _BETWEEN_FACTORS and token.text not in ("x", "X", "times", "and"):
            raise UnreadableError(_EXPECTED)


def _listed(tokens: Tokens, nodes: Nodes) -> Nodes:
    if not tokens:
        return ()
    group = group_of(tokens, nodes, small_runs=True)
    if arrows_of(group):
        raise UnreadableError(_EXPECTED)
    return one_list(group)


@lru_cache(maxsize=256)
def _product(text: str, nodes: Nodes) -> Factors:
    factors = _plain(text, nodes) or _parsed(text, nodes)
    ordered = _ordered(factors)
    if len(ordered) < len(factors):
        raise UnreadableError("It has the same factor twice.")
    return ordered


def _plain(text: str, nodes: Nodes) -> list[Factor]:
    """The quick way to read it as it is printed."""
    if not _PLAIN.fullmatch(text):
        return []
    listed = [_WORD.findall(factor)[1:] for factor in text.split(")")[:-1]]
    if not set().union(*listed).issubset(nodes):
        return []
    return [(node, tuple(given)) for node, *given in listed]


def _parsed(text: str, nodes: Nodes) -> list[Factor]:
    if not any("_" in node for node in nodes):
        for spelling, plain in _RESPELLINGS:
            text = re.sub(spelling, plain, text)
    product, *others = sides(tokenise(text, pattern(nodes)), is_label)
    check_brackets(product)
    factors = []
    for inside in _factors(product):
        marked = [
            token if "name" in token.kind else _SIGNS.get(token.text, token) for token in inside
        ]
        subject, *conditions = [_listed(side, nodes) for side in split(marked, "|", "/")]
        if len(conditions) > 1:
            raise UnreadableError(_EXPECTED)
        if len(subject) != 1:
            listed = ", ".join(subject)
            raise UnreadableError(f"Expected one variable before the bar, not {listed!r}.")
        factors.append((subject[0], conditions[0] if conditions else ()))
    if others or not factors:
        raise UnreadableError(_EXPECTED)
    return factors


class Factorisation(OfNodes, frozen=True, tag="factorisation"):
    key: Factors
    """Each node with what it is conditioned on."""
    nodes: Nodes

    shape = "factorisation"
    example = 'a product in quotes, such as "p(X) p(Y | X) p(Z | X, Y)"'
    hint = "Write a product like p(X) p(Y | X) p(Z | X, Y)."

    def parse(self, text: str) -> Factors:
        return _product(text, self.nodes)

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
