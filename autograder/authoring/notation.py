"""How values look in wording: as words, and between dollar signs as mathematics."""

import re
from collections.abc import Iterable, Mapping
from fractions import Fraction
from typing import Any

from numpy import ndarray

from autograder.answers import Probability
from autograder.document import Formula
from autograder.document.symbols import symbol
from autograder.document.tex import escape
from autograder.exact import exact_text, is_unwieldy, leading_zeros, rounded, terminates
from autograder.pgm import DAG, Path, Statement
from autograder.pgm.by_hand.worked_elimination import Piece

_ARROWS = {"->": r"\to", "<-": r"\leftarrow", "-": "-"}
_PLAIN = re.compile(r"[A-Za-z]|\d+(?:\.\d+)?")


def as_words(value: Any) -> str:
    if not isinstance(value, Fraction):
        return str(value)
    return approx(value).tex if is_unwieldy(value) else exact_text(value)


def as_tex(value: Any) -> str:
    """A name, a number, an assignment such as A = 1, a path, or a list of them."""
    if isinstance(value, str):
        if _PLAIN.fullmatch(value):
            return value
        return sign.tex if (sign := symbol(value)) else rf"\text{{{escape(value)}}}"
    if isinstance(value, Formula):
        return value.tex
    if isinstance(value, Path):
        return _path(value)
    if isinstance(value, int | float):
        return str(value)
    if isinstance(value, Fraction):
        if terminates(value) or is_unwieldy(value):
            return as_words(value)
        return rf"{'-' * (value < 0)}\frac{{{abs(value.numerator)}}}{{{value.denominator}}}"
    if isinstance(value, Mapping):
        return ", ".join([f"{as_tex(name)}{{=}}{as_tex(state)}" for name, state in value.items()])
    return ", ".join([as_tex(item) for item in value if item or item == 0])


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


def _path(route: Path) -> str:
    steps = zip(route.arrows, route.nodes[1:], strict=True)
    tail = "".join([f" {_ARROWS[arrow]} {as_tex(node)}" for arrow, node in steps])
    return as_tex(route.nodes[0]) + tail


def independent(statement: Statement) -> Formula:
    x, y = (
        as_tex(set_of(nodes) if len(nodes) > 1 else nodes) for nodes in (statement.x, statement.y)
    )
    return _given(Formula(rf"{x} \perp {y}"), statement.observed)


def result(value: Fraction, decimals: int) -> Formula:
    """The end of a calculation: `= 0.25`, or `≈ 0.333`."""
    text = rounded(value, decimals)
    return Formula(f"= {exact_text(value)}" if Fraction(text) == value else rf"\approx {text}")


def approx(value: Fraction, digits: int = 4) -> Formula:
    """With so many decimals, not counting zeros after the point; fewer if they are exact."""
    text = rounded(value, digits + leading_zeros(value))
    return Formula(exact_text(value) if Fraction(text) == value else text)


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
