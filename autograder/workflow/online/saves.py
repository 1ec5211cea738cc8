"""The decisions that one form has made, so that they can be undone together."""

from collections.abc import Sequence

from autograder.workflow.decisions.log import Decision, OnPages, Read
from autograder.workflow.results.state import AssignmentState
from autograder.workflow.staff.decide import Staff


def name_of_save(decisions: Sequence[Decision]) -> str:
    """They stand together in the log, so the first and the last tell them."""
    return f"{decisions[0].id}.{decisions[-1].id}"


def made_in(state: AssignmentState, save: str) -> list[Decision]:
    """Its readings and decisions on pages, whether or not they are in force."""
    log, (first, _, last) = state.decisions.log, save.partition(".")
    places = {decision.id: place for place, decision in enumerate(log)} if save else {}
    if not (first in places and last in places):
        return []
    author, between = log[places[first]].author, log[places[first] : places[last] + 1]
    return [d for d in between if isinstance(d, Read | OnPages) and d.author == author]


def still_in_force(state: AssignmentState, decisions: Sequence[Decision]) -> list[Decision]:
    ids = {decision.id for decision in state.decisions.in_force} if decisions else set()
    return [decision for decision in decisions if decision.id in ids]


def undo(staff: Staff, state: AssignmentState, save: str) -> str:
    """It leaves what has been decided anew, and says what it did."""
    made = made_in(state, save)
    if not (own := still_in_force(state, made)):
        return "Nothing was changed: that had been undone or replaced already."
    staff.withdraw(*[decision.id for decision in own], reason="Undone in the portal.")
    return "Undone." if own == made else "Undone, except for what has been decided anew."
