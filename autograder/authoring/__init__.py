"""All that a kind needs besides `autograder.pgm`."""

from autograder.answers import Count, NodePath, NodeSet, Probability, YesNo
from autograder.authoring.draft import Ask, Draft, between, check_options, require
from autograder.authoring.statements import pick_statements, statement_draft
from autograder.rng import Rng

__all__ = [
    "Ask",
    "Count",
    "Draft",
    "NodePath",
    "NodeSet",
    "Probability",
    "Rng",
    "YesNo",
    "between",
    "check_options",
    "pick_statements",
    "require",
    "statement_draft",
]
