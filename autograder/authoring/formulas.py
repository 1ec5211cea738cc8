"""The helpers that wording calls to write formulas and numbers."""

from collections.abc import Iterable, Mapping
from fractions import Fraction
from typing import Any

from numpy import ndarray

from autograder.answers import Probability
from autograder.authoring.notation import approx, as_tex, as_words
from autograder.document import Formula
from autograder.exact import exact_text, leading_zeros, rounded
from autograder.pgm import DAG, Statement
from autograder.pgm.by_hand.worked_elimination import Piece


def _given(subject: Any, condition: Any = ()) -> Formula:
    return Formula(as_tex(subject) + (rf" \mid {as_tex(condition)}" if condition else ""))


def probability(subject: Any, condition: Any = ()) -> Formula:
    """p(A | B), or p(A = 1 | B = 0) for assignments."""
    return Formula(f"p({_given(subject, condition).tex})")


def product(terms: Iterable[Any], sign: str = r"\times") -> Formula:
    return Formula(f" {sign} ".join([as_tex(term) for term in terms]))


def set_of(members: Iterable[Any]) -> Formula:
    listed = ", ".join([as_tex(member) for member in members])
    return Formula(rf"\{{{listed}\}}" if listed else r"\emptyset")


def factors(graph: DAG, nodes: Iterable[str]) -> Formula:
    """The product of these nodes' conditionals."""
    return product([probability(node, graph.parents[node]) for node in nodes], r"\,")


def independent(statement: Statement) -> Formula:
    x, y = (
        as_tex(set_of(nodes) if len(nodes) > 1 else nodes) for nodes in (statement.x, statement.y)
    )
    return _given(Formula(rf"{x} \perp {y}"), statement.observed)


def result(value: Fraction, decimals: int) -> Formula:
    """The end of a calculation: `= 0.25`, or `≈ 0.333`."""
    text = rounded(value, decimals)
    return Formula(f"= {exact_text(value)}" if Fraction(text) == value else rf"\approx {text}")


def equals(value: Fraction, digits: int = 6) -> Formula:
    """Like `result`, for a number of any size."""
    return result(value, digits + leading_zeros(value))


def sum_of_products(terms: Iterable[Iterable[Fraction]]) -> Formula:
    return product([product([approx(entry, 6) for entry in term]) for term in terms], "+")


def pieces(factors: Iterable[Piece], evidence: Mapping[str, str]) -> Formula:
    """The product of factors in variable elimination."""
    written = []
    for origin, number, family, _ in factors:
        names = [{name: evidence[name]} if name in evidence else name for name in family]
        if origin == "table":
            written.append(probability(names[-1], names[:-1]))
        else:
            letter = r"\tau" if origin == "sum" else r"\phi"
            written.append(Formula(f"{letter}_{{{number}}}" + f"({as_tex(names)})" * bool(names)))
    return product(written or [1], r"\cdot")


def signed(value: Any) -> Formula:
    """In brackets if it is negative, to follow an operator or go under a power."""
    return Formula(f"({as_tex(value)})" if value < 0 else as_tex(value))


def matrix(value: Iterable[Any]) -> Formula:
    """A list of rows, or a list of entries as a column."""
    rows = [row if isinstance(row, list | tuple | ndarray) else [row] for row in value]
    cells = [[_slashed(entry) for entry in row] for row in rows]
    body = r" \\ ".join([" & ".join(row) for row in cells])
    return Formula(rf"\begin{{pmatrix}} {body} \end{{pmatrix}}")


def _slashed(entry: Any) -> str:
    # Stacked fractions in neighbouring rows would touch.
    return as_words(entry) if isinstance(entry, Fraction) else as_tex(entry)


def tolerance(decimals: int) -> Fraction:
    return Probability(Fraction(0), decimals).tolerance


def brief(value: Any) -> Any:
    """A number, or each of several, cut short as in 0.12345… if it has too many digits.

    Only a short fraction, such as 2/15, stays a fraction.
    """
    if not isinstance(value, Fraction | int):
        return [brief(item) for item in value]
    if 10**8 % value.denominator == 0 or value.denominator < 100:
        return value
    places = 5 + leading_zeros(Fraction(value))
    cut = Fraction(int(value * 10**places), 10**places)
    return value if cut == value else rounded(cut, places) + "…"


def in_words(listed: Iterable[str]) -> str:
    """Names, or an assignment, as text. Unlike a formula, it can run over several lines."""
    if isinstance(listed, Mapping):
        listed = [f"{name}\xa0=\xa0{state}" for name, state in listed.items()]
    return ", ".join(listed)


def in_braces(names: Iterable[str]) -> str:
    """A set as text."""
    return f"{{{in_words(names)}}}"
