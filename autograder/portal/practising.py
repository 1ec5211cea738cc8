"""The practice pages. A `choice` is what the student goes on with: an exercise, or a group."""

import logging
import re
from html import escape
from urllib.parse import unquote, urlencode

from starlette.exceptions import HTTPException
from starlette.responses import Response

from autograder.errors import InputError
from autograder.portal.routes import ANYONE, INSTRUCTOR, Page
from autograder.portal.visit import Visit, redirect, url
from autograder.workflow.online.practice.exercises import Exercise, can_show
from autograder.workflow.online.practice.offer import Offer, most_needed
from autograder.workflow.online.practice.progress import (
    MASTERY,
    Progress,
    changing_progress,
    is_right,
    load_progress,
)
from autograder.workflow.online.practice.settings import allow_own_material
from autograder.workflow.online.practice.tries import Sitting

_GONE = "There is no such practice question now. Choose another under Practice."
_PLACE_FOR_A_LINK = re.compile(r"<!--practise ([^ >]+) ([^ >]*)-->")
"""As feedback.html and marked_part.html write it, with the kind and the mistake."""


def _offer(visit: Visit) -> Offer:
    site, states = visit.site, []
    for assignment in site.assignments() if site.has_course else ():
        try:
            states.append(site.state(assignment))
        except InputError as error:  # A fault in one assignment's file must not stop practice.
            logging.getLogger("autograder").error("%s", error)
    return Offer(site.practice, states, "" if visit.who.is_staff else visit.who.id, visit.time)


def _progress(visit: Visit) -> Progress:
    return load_progress(visit.site.progress_file(visit.who))


def _address(choice: str, **wanted: str) -> str:
    query = urlencode({name: value for name, value in wanted.items() if value})
    return url("practice", choice) + (f"?{query}" if query else "")


def mastery(visit: Visit) -> Response:
    offer, progress = _offer(visit), _progress(visit)
    return visit.page("practice/mastery", offer=offer, progress=progress, needed=MASTERY)


def begin(visit: Visit, choice: str) -> Response:
    """The query may name the `exercise` to begin with, and a `mistake` for it to test."""
    offer, progress = _offer(visit), _progress(visit)
    if not (exercises := offer.chosen(choice)):
        raise HTTPException(404, _GONE)
    exercise = offer.exercises.get(visit.query.get("exercise", ""))
    exercise = exercise or most_needed(exercises, progress)
    asked_for = visit.query.get("mistake", "")
    mistake = asked_for or progress.skill(exercise.kind.name).mistake
    if mistake and (found := offer.draw(exercise, mistake)):
        address = url("practice", choice, found[0].name, found[1])
        return redirect(f"{address}?{urlencode({'mistake': mistake})}" if asked_for else address)
    if not (found := offer.draw(exercise)):
        news = f"“{exercise.title}” has no other question than yours. Try when your marks are out."
        return visit.done("/practice", news)
    news = "No question here tests for that very mistake, so this is another of the same kind."
    return visit.done(url("practice", choice, exercise.name, found[1]), *[news] if mistake else [])


def _exercise(visit: Visit, name: str, draw: str) -> Exercise:
    offer = _offer(visit)
    exercise = offer.exercises.get(name) if re.fullmatch("[0-9a-f]{16}", draw) else None
    if not exercise or offer.gives_away(exercise.question(draw)):
        raise HTTPException(404, _GONE)
    return exercise


def question(visit: Visit, choice: str, kind: str, draw: str) -> Response:
    exercise, progress = _exercise(visit, kind, draw), _progress(visit)
    sitting, skill = Sitting(exercise, draw, progress), progress.skill(exercise.kind.name)
    mistake = visit.query.get("mistake") or skill.mistake
    return visit.page(
        "practice/solution" if sitting.work.is_over else "practice/question",
        sitting=sitting,
        progress=progress,
        skill=skill,
        needed=MASTERY,
        is_right=is_right,
        tested=mistake if can_show(sitting.question, mistake) else "",
        here=url("practice", choice, kind, draw),
        onward=_address(choice, exercise=skill.mistake and kind, mistake=skill.mistake),
    )


def answer(visit: Visit, choice: str, kind: str, draw: str) -> Response:
    """All that was typed is kept, so reload and Back show the question as it stands."""
    exercise, action = _exercise(visit, kind, draw), visit.typed.get("action", "check")
    with changing_progress(visit.site.progress_file(visit.who)) as progress:
        sitting = Sitting(exercise, draw, progress)
        sitting.act(action, visit.typed)
    place = "#held" if sitting.work.held else "#hint" if action == "hint" else ""
    return redirect(url("practice", choice, kind, draw) + place)


def with_practice_links(visit: Visit, feedback: str) -> str:
    """A page of feedback only marks the places, as it may also be read where no portal is."""
    offer = _offer(visit)

    def link(place: re.Match[str]) -> str:
        kind, mistake = map(unquote, place.groups())
        exercise = (
            offer.testing(kind, mistake) if mistake else next(iter(offer.of_kind(kind)), None)
        )
        if not exercise:
            return ""
        words = f"Practise avoiding “{mistake.replace('-', ' ')}”" if mistake else "Practise this"
        address = _address(exercise.name, mistake=mistake)
        return f'<a class="practise" href="{escape(address)}">{escape(words)}</a>'

    return _PLACE_FOR_A_LINK.sub(link, feedback)


def settings(visit: Visit, problem: str = "") -> Response:
    return visit.page(
        "practice/settings",
        409 if problem else 200,
        problem=problem,
        is_allowed=visit.site.practice.allows_own,
        own=_offer(visit).own_exercises(),
    )


def change_settings(visit: Visit) -> Response:
    is_allowed = visit.typed.get("own_material") == "yes"
    try:
        allow_own_material(visit.site.course, is_allowed)
    except InputError as error:
        return settings(visit, str(error))
    news = "Practice now uses your own material." if is_allowed else "Your material is kept out."
    return visit.done("/course/practice", news)


PAGES = [
    Page("GET", "/practice", mastery, ANYONE),
    Page("GET", "/practice/{choice}", begin, ANYONE),
    Page("GET", "/practice/{choice}/{kind}/{draw}", question, ANYONE),
    Page("POST", "/practice/{choice}/{kind}/{draw}", answer, ANYONE),
    Page("GET", "/course/practice", settings, INSTRUCTOR),
    Page("POST", "/course/practice", change_settings, INSTRUCTOR),
]
