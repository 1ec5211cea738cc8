"""All that a kind needs besides `autograder.pgm`."""

from autograder.answers import (
    Assignment,
    Choice,
    Count,
    EdgeSet,
    Factorisation,
    Matrix,
    NodeCycle,
    NodeOrder,
    NodePath,
    NodeSet,
    Number,
    Probability,
    SetOfSets,
    Written,
    YesNo,
)
from autograder.answers.properties import Exactly, JoinsCliques, Route, Separates, Triangulates
from autograder.answers.tallies import LargestTable, TableSizes
from autograder.authoring import conventions, models
from autograder.authoring.draft import Ask, Draft, check_options, prefer, require
from autograder.authoring.markup import prose
from autograder.authoring.options import between, described
from autograder.authoring.own_keys import Decimals, Slips, choice_key, number_key, typed_number
from autograder.authoring.paper import decimals_for
from autograder.authoring.parts.functions import Trial, function_draft
from autograder.authoring.parts.statements import mixed_truths, pick_statements, statement_draft
from autograder.authoring.parts.structure_parts import Claim, independence_parts
from autograder.authoring.pictures import Plan
from autograder.reals import PI, exp, log, logistic, sqrt
from autograder.rng import Rng

__all__ = [
    "PI",
    "Ask",
    "Assignment",
    "Choice",
    "Claim",
    "Count",
    "Decimals",
    "Draft",
    "EdgeSet",
    "Exactly",
    "Factorisation",
    "JoinsCliques",
    "LargestTable",
    "Matrix",
    "NodeCycle",
    "NodeOrder",
    "NodePath",
    "NodeSet",
    "Number",
    "Plan",
    "Probability",
    "Rng",
    "Route",
    "Separates",
    "SetOfSets",
    "Slips",
    "TableSizes",
    "Trial",
    "Triangulates",
    "Written",
    "YesNo",
    "between",
    "check_options",
    "choice_key",
    "conventions",
    "decimals_for",
    "described",
    "exp",
    "function_draft",
    "independence_parts",
    "log",
    "logistic",
    "mixed_truths",
    "models",
    "number_key",
    "pick_statements",
    "prefer",
    "prose",
    "require",
    "sqrt",
    "statement_draft",
    "typed_number",
]
