"""The types of answer. Each reads what a student typed, marks it and shows an example."""

import re
from fractions import Fraction

from autograder.answers.assignment import Assignment
from autograder.answers.base import RefusedError, UnreadableError, Verdict
from autograder.answers.choice import Choice
from autograder.answers.edges import EdgeSet, SetOfSets
from autograder.answers.factorisation import Factorisation
from autograder.answers.function import Function
from autograder.answers.matrix import Matrix
from autograder.answers.nodes import NodePath, NodeSet
from autograder.answers.numbers import Count, Number, Probability
from autograder.answers.orders import NodeCycle, NodeOrder
from autograder.answers.written import Written
from autograder.answers.yes_no import YesNo

Answer = (
    YesNo
    | Choice
    | Count
    | Number
    | Probability
    | Matrix
    | Assignment
    | NodeSet
    | NodePath
    | NodeOrder
    | NodeCycle
    | EdgeSet
    | SetOfSets
    | Factorisation
    | Function
    | Written
)


def keyless(shape: str, details: tuple[str, ...]) -> Answer | None:
    """An answer that reads text as the real one does, from what a notebook tells of it."""
    if shape in ("vector", "matrix") and re.fullmatch(r"[1-9]\d? [1-9]\d?", " ".join(details)):
        return Matrix.of([[0] * int(details[1])] * int(details[0]))
    split = details.index("=") if "=" in details else 0
    stand_ins: list[Answer] = [
        YesNo(False),
        Written([]),
        Choice("", details),
        Count(0),
        Number(Fraction(0)),
        Probability(Fraction(0)),
        Assignment(dict.fromkeys(details[:split], ""), details[split + 1 :]),
        NodeSet((), details),
        NodePath(((),), details, ()),
        NodeOrder((), details),
        NodeCycle((), details, ()),
        EdgeSet((), details),
        EdgeSet((), details, directed=True),
        SetOfSets((), details),
        Factorisation((), details),
        Function("".join(details[:1]), "", [], [], []),
    ]
    return next((answer for answer in stand_ins if answer.shape == shape), None)


__all__ = [
    "Answer",
    "Assignment",
    "Choice",
    "Count",
    "EdgeSet",
    "Factorisation",
    "Function",
    "Matrix",
    "NodeCycle",
    "NodeOrder",
    "NodePath",
    "NodeSet",
    "Number",
    "Probability",
    "RefusedError",
    "SetOfSets",
    "UnreadableError",
    "Verdict",
    "Written",
    "YesNo",
    "keyless",
]
