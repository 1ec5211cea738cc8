"""Carrying out a decision: at once or, if it needs one, after a preview."""

from collections.abc import Callable, Sequence
from concurrent.futures import wait
from urllib.parse import urlencode

from starlette.exceptions import HTTPException
from starlette.responses import Response

from autograder.errors import InputError
from autograder.portal.routes import STAFF, Page
from autograder.portal.staff.listing import STATUSES, paged, student_url
from autograder.portal.visit import Visit, redirect, url
from autograder.workflow.notices import Change
from autograder.workflow.online.choosing_files import score_in_words
from autograder.workflow.online.proposals import Origin, Proposal, proposals
from autograder.workflow.online.steps import Outcome, OvertakenError, Plan, take

_SECONDS_FOR_A_PAGE = 0.15
_SECONDS_FOR_A_FORM = 3
_MOST_NAMED = 3


def carry_out(
    visit: Visit, name: str, plan: Plan, page: str, refuse: Callable[[int, str], Response]
) -> Response:
    """`page` is the form's address. `refuse` gives that page again, with a status and a reason."""
    try:
        # Long work may hold the lock. A preview waits for that in the background.
        if not plan(visit.marked(name)).needs_preview:
            with visit.deciding(name) as (marked, _):
                if not (step := plan(marked)).needs_preview:
                    outcome = take(step, marked, visit.who.name, dry_run=False)
                    return visit.done(page, *_news(outcome))
    except InputError as error:
        return refuse(refusal_status(error), str(error))
    typed = {k: text for k, text in visit.typed.items() if text and k not in ("proof", "origin")}
    origin = Origin(page, f"{page}{'&' if '?' in page else '?'}{urlencode(typed)}")
    kept = proposals(visit.site.keeper(visit.assignment(name)))
    proposal = kept.propose(visit.who, plan, origin)
    wait([proposal.run.outcome], _SECONDS_FOR_A_FORM)
    return redirect(url("staff", name, "change", proposal.key))


def refusal_status(error: InputError) -> int:
    return 409 if isinstance(error, OvertakenError) else 400


def _news(outcome: Outcome) -> list[str]:
    lines = outcome.lines
    more = f"; and {len(lines) - _MOST_NAMED:,} more" if lines[_MOST_NAMED:] else ""
    recorded = "; ".join(line.what for line in lines[:_MOST_NAMED])
    return [f"Recorded: {recorded}{more}.", changes_in_words(outcome.changes), *outcome.notes]


def changes_in_words(changes: Sequence[Change]) -> str:
    if len(changes) == 1:
        before, after = map(score_in_words, changes[0])
        return f"One result has changed, from {before} to {after}."
    return f"{len(changes):,} results have changed." if changes else "No result has changed."


def _proposal(visit: Visit, name: str, key: str) -> Proposal:
    if found := proposals(visit.site.keeper(visit.assignment(name))).find(key, visit.who):
        return found
    raise HTTPException(
        404,
        "This preview is someone else's, or is no longer kept. The assignment's log of decisions "
        "says whether it was applied.",
    )


def change_page(visit: Visit, name: str, key: str) -> Response:
    """It does not ask for the marks, which may be the ones that are being worked out."""
    proposal = _proposal(visit, name, key)
    assignment, run = proposal.keeper.assignment, proposal.run
    shared = {"assignment": assignment, "proposal": proposal, "run": run}
    if not wait([run.outcome], _SECONDS_FOR_A_PAGE).done:
        return visit.page("staff/change_waiting", 202, progress=proposal.keeper.progress, **shared)
    try:
        outcome = run.outcome.result()
    except InputError as error:
        is_overtaken = isinstance(error, OvertakenError)
        return visit.page(
            "staff/change_failed", 409, problem=str(error), is_overtaken=is_overtaken, **shared
        )
    state, changes = visit.site.state(assignment), outcome.changes
    gains = [_gain(change) for change in changes]
    return visit.page(
        "staff/change",
        outcome=outcome,
        page=paged(sorted(changes, key=lambda change: -abs(_gain(change))), visit.query),
        higher=[gain for gain in gains if gain > 0],
        lower=[-gain for gain in gains if gain < 0],
        other_maximum=sum(before.max != after.max for before, after in changes),
        other_status=sum(before.status != after.status for before, after in changes),
        names={student.id: student.name for student in state.students},
        keys_are_out=state.decisions.keys_are_out(visit.time),
        in_words=score_in_words,
        statuses=STATUSES,
        student_url=student_url,
        **shared,
    )


def _gain(change: Change) -> float:
    return float(change.after.score) - float(change.before.score)


def apply(visit: Visit, name: str, key: str) -> Response:
    proposal = _proposal(visit, name, key)
    proposal.go_on(visit.typed.get("run", ""))
    outcome = proposal.run.outcome
    has_ended_well = wait([outcome], _SECONDS_FOR_A_FORM).done and not outcome.exception()
    if has_ended_well and outcome.result().is_applied:
        return visit.done(proposal.origin.page, *_news(outcome.result()))
    return redirect(url("staff", name, "change", key))


PAGES = [
    Page("GET", "/staff/{name}/change/{key}", change_page, STAFF),
    Page("POST", "/staff/{name}/change/{key}", apply, STAFF),
]
