"""The types of answer. Each reads what a student typed, marks it and shows an example."""

from fractions import Fraction

from autograder.answers.base import RefusedError, UnreadableError, Verdict
from autograder.answers.edges import EdgeSet
from autograder.answers.function import Function
from autograder.answers.nodes import NodePath, NodeSet
from autograder.answers.numbers import Count, Probability
from autograder.answers.yes_no import YesNo

Answer = YesNo | Count | Probability | NodeSet | NodePath | EdgeSet | Function


def keyless(shape: str, details: tuple[str, ...]) -> Answer | None:
    """An answer that reads text as the real one does, from what a notebook tells of it."""
    stand_ins: list[Answer] = [
        YesNo(False),
        Count(0),
        Probability(Fraction(0)),
        NodeSet((), details),
        NodePath(((),), details, ()),
        EdgeSet((), details),
        Function("".join(details[:1]), "", [], [], []),
    ]
    return next((answer for answer in stand_ins if answer.shape == shape), None)


__all__ = [
    "Answer",
    "Count",
    "EdgeSet",
    "Function",
    "NodePath",
    "NodeSet",
    "Probability",
    "RefusedError",
    "UnreadableError",
    "Verdict",
    "YesNo",
    "keyless",
]
