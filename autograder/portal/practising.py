"""The practice pages."""

import re
from itertools import groupby

from starlette.exceptions import HTTPException
from starlette.responses import Response

from autograder.portal.routes import ANYONE, Page
from autograder.portal.visit import Visit, redirect, url
from autograder.question import Question
from autograder.workflow.online.practice import (
    MASTERY,
    TOPICS,
    load_progress,
    mark,
    record,
    save_progress,
)


def _titled(kind: str) -> str:
    words = kind.replace("_", " ").capitalize().replace("y cliff", "y–Cliff")
    return re.sub(r"(?i)\b(hmm|mrf|ppca|ica)\b", lambda acronym: acronym[0].upper(), words).replace(
        "Bayes ", "Bayes’ "
    )


def mastery(visit: Visit) -> Response:
    progress = load_progress(visit.site.progress_file(visit.who))
    topics = [
        (topic, [(kind, progress.skill(kind.name)) for kind in kinds])
        for topic, kinds in groupby(visit.site.practice.kinds.values(), lambda kind: kind.topic)
    ]
    return visit.page("practice/mastery", titled=_titled, topics=topics, needed=MASTERY)


def begin(visit: Visit, choice: str) -> Response:
    """`choice` is a kind, or a topic followed by `-all`, as some kinds have their topic's name."""
    practice, progress = visit.site.practice, load_progress(visit.site.progress_file(visit.who))
    topic = choice.removesuffix("-all")
    if not (topic in TOPICS if topic != choice else choice in practice.kinds):
        raise HTTPException(404)
    names = (
        [k.name for k in practice.kinds.values() if k.topic == topic]
        if topic != choice
        else [choice]
    )
    return redirect(url("practice", choice, *practice.next(progress, names)))


def _question(visit: Visit, kind: str, draw: str) -> Question:
    if kind not in visit.site.practice.kinds or not re.fullmatch("[0-9a-f]{16}", draw):
        raise HTTPException(404)
    return visit.site.practice.question(kind, draw)


def question(visit: Visit, choice: str, kind: str, draw: str) -> Response:
    asked, path = _question(visit, kind, draw), visit.site.progress_file(visit.who)
    progress, marks = load_progress(path), mark(asked, visit.typed)
    # What cannot be read is not wrong, so the student gets to put it another way.
    is_marked = bool(visit.form) and all(mark.read is not None or not mark.typed for mark in marks)
    if is_marked:
        record(progress, asked, draw, marks)
        save_progress(path, progress)
    return visit.page(
        "practice/solution" if is_marked else "practice/question",
        titled=_titled,
        question=asked,
        marks=list(zip(asked.parts, marks, strict=True)),
        choice=choice,
        skill=progress.skill(kind),
        needed=MASTERY,
    )


PAGES = [
    Page("GET", "/practice", mastery, ANYONE),
    Page("GET", "/practice/{choice}", begin, ANYONE),
    Page("GET", "/practice/{choice}/{kind}/{draw}", question, ANYONE),
    Page("POST", "/practice/{choice}/{kind}/{draw}", question, ANYONE),
]
