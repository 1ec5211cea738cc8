"""All that a kind needs besides `autograder.pgm`."""

from autograder.answers import (
    Assignment,
    Choice,
    Count,
    EdgeSet,
    Factorisation,
    NodeCycle,
    NodeOrder,
    NodePath,
    NodeSet,
    Probability,
    SetOfSets,
    YesNo,
)
from autograder.authoring import conventions
from autograder.authoring.draft import Ask, Draft, check_options, require
from autograder.authoring.functions import Trial, function_draft
from autograder.authoring.options import between, described
from autograder.authoring.statements import mixed_truths, pick_statements, statement_draft
from autograder.rng import Rng

__all__ = [
    "Ask",
    "Assignment",
    "Choice",
    "Count",
    "Draft",
    "EdgeSet",
    "Factorisation",
    "NodeCycle",
    "NodeOrder",
    "NodePath",
    "NodeSet",
    "Probability",
    "Rng",
    "SetOfSets",
    "Trial",
    "YesNo",
    "between",
    "check_options",
    "conventions",
    "described",
    "function_draft",
    "mixed_truths",
    "pick_statements",
    "require",
    "statement_draft",
]
