"""The types of answer. Each reads what a student typed, marks it and shows an example."""

from fractions import Fraction

from autograder.answers.assignment import Assignment
from autograder.answers.base import RefusedError, UnreadableError, Verdict
from autograder.answers.choice import Choice
from autograder.answers.edges import EdgeSet, SetOfSets
from autograder.answers.factorisation import Factorisation
from autograder.answers.function import Function
from autograder.answers.nodes import NodePath, NodeSet
from autograder.answers.numbers import Count, Probability
from autograder.answers.orders import NodeCycle, NodeOrder
from autograder.answers.yes_no import YesNo

Answer = (
    YesNo
    | Choice
    | Count
    | Probability
    | Assignment
    | NodeSet
    | NodePath
    | NodeOrder
    | NodeCycle
    | EdgeSet
    | SetOfSets
    | Factorisation
    | Function
)


def keyless(shape: str, details: tuple[str, ...]) -> Answer | None:
    """An answer that reads text as the real one does, from what a notebook tells of it."""
    split = details.index("=") if "=" in details else 0
    stand_ins: list[Answer] = [
        YesNo(False),
        Choice("", details),
        Count(0),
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
    "NodeCycle",
    "NodeOrder",
    "NodePath",
    "NodeSet",
    "Probability",
    "RefusedError",
    "SetOfSets",
    "UnreadableError",
    "Verdict",
    "YesNo",
    "keyless",
]
