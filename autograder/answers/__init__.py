"""The types of answer. Each reads what a student typed, marks it and shows an example."""

from autograder.answers.base import UnreadableError, Verdict
from autograder.answers.nodes import NodePath, NodeSet
from autograder.answers.numbers import Count, Probability
from autograder.answers.yes_no import YesNo

Answer = YesNo | Count | Probability | NodeSet | NodePath

__all__ = [
    "Answer",
    "Count",
    "NodePath",
    "NodeSet",
    "Probability",
    "UnreadableError",
    "Verdict",
    "YesNo",
]
