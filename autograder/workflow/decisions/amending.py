"""Finding the question that an amendment is about."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from autograder.answers import UnreadableError
from autograder.errors import InputError, unknown
from autograder.workflow.folder.record import load_variant
from autograder.workflow.marking.standing import Standing


class Subject(NamedTuple):
    identity: str
    parts: int
    letter: str
    """Empty for the whole question."""
    notes: list[str]


def subject(standing: Standing, name: str, to_accept: str | None) -> Subject:
    """`to_accept` must be an answer to it, or one of its mistakes."""
    codes = list(dict.fromkeys(standing.release.variants.values()))
    former = _former_questions(standing)
    if is_former := re.fullmatch(r"\s*former\s*(.*)", name, re.IGNORECASE):
        name = is_former[1]
        codes = _codes_with(former, name)
    asked, parts = standing.variant(next(iter(codes), "")).find(name)
    letter = "" if name.strip().lower() in (asked.id, asked.number) else parts[0].letter
    if to_accept is not None:
        _check_acceptable(standing, codes, name, to_accept)
    identity = asked.slot.identity
    is_new = not is_former and any(
        all(question.slot.identity != identity for question in standing.variant(code).questions)
        for code in {codes[0] for own in former.values() for codes in own.values()}
    )
    names = " or ".join(f"'former {id_}'" for id_ in former)
    note = f"Some handed in a variant from before this question. For theirs, amend {names}."
    return Subject(identity, len(asked.parts), letter, [note] * is_new)


def _former_questions(standing: Standing) -> dict[str, dict[str, list[str]]]:
    """The codes of the variants that are marked on questions since replaced, by id and identity."""
    current, codes = (
        {s.identity for s in standing.release.slots},
        standing.release.variants.values(),
    )
    former: dict[str, dict[str, list[str]]] = {}
    marked = {work.variant for work in map(standing.work, standing.roster) if work.variant}
    for code in sorted(marked.difference(codes)):
        for question in load_variant(standing.assignment, code).questions:
            if (identity := question.slot.identity) not in current:
                former.setdefault(question.id, {}).setdefault(identity, []).append(code)
    return former


def _codes_with(former: dict[str, dict[str, list[str]]], name: str) -> list[str]:
    id_ = "q" + re.sub(r"\D", "", name)
    if id_ not in former:
        raise InputError(unknown("question", f"former {name}", [f"former {q}" for q in former]))
    if len(former[id_]) > 1:
        raise InputError(f"Several questions have been {id_}. Use `override` for each student.")
    return next(iter(former[id_].values()))


def _check_acceptable(standing: Standing, codes: Sequence[str], name: str, answer: str) -> None:
    mistakes: dict[str, None] = {}
    for code in codes[:50]:
        _, parts = standing.variant(code).find(name)
        mistakes |= dict.fromkeys(mistake for part in parts for mistake in part.mistakes)
        if answer in mistakes:
            return
    if len(parts) > 1:
        problem = unknown("mistake", answer, mistakes)
        raise InputError(f"{problem} To accept an answer, name its part, such as {name}a.")
    try:
        parts[0].answer.read(answer)
    except UnreadableError as error:
        raise InputError(f"{unknown('mistake', answer, mistakes)} As an answer: {error}") from None
