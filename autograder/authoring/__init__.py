"""All that a kind needs besides `autograder.pgm`."""

from autograder.answers import Count, EdgeSet, NodePath, NodeSet, Probability, YesNo
from autograder.authoring.draft import Ask, Draft, check_options, require
from autograder.authoring.functions import Trial, function_draft
from autograder.authoring.options import between, described
from autograder.authoring.statements import pick_statements, statement_draft
from autograder.rng import Rng

__all__ = [
    "Ask",
    "Count",
    "Draft",
    "EdgeSet",
    "NodePath",
    "NodeSet",
    "Probability",
    "Rng",
    "Trial",
    "YesNo",
    "between",
    "check_options",
    "described",
    "function_draft",
    "pick_statements",
    "require",
    "statement_draft",
]
