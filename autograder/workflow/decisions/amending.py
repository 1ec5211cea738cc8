"""Finding the question that an amendment is about."""

import re
from collections.abc import Sequence
from itertools import islice
from string import ascii_lowercase
from typing import NamedTuple

from autograder.answers import UnreadableError
from autograder.errors import InputError, unknown
from autograder.slots import Slot, sure_identities
from autograder.workflow.folder.record import load_variant
from autograder.workflow.marking.standing import Standing

_Key = tuple[str, int]
"""What an amendment knows its question by: the identity, and the number of its repeats."""

_ENOUGH_VARIANTS = 50
"""To meet each mistake of a question."""


class Subject(NamedTuple):
    identity: str
    repeats: int
    parts: int
    letter: str
    """Empty for the whole question."""
    kind: str
    """Empty unless one of a choice among kinds is meant."""
    notes: list[str]


def subject(standing: Standing, name: str, action: str, answer: str) -> Subject:
    """To be accepted, `answer` must be an answer to it, or one of its mistakes."""
    name, _, kind = " ".join(name.lower().split()).partition(" of ")
    codes = list(dict.fromkeys(standing.release.variants.values()))
    former = _former_questions(standing)
    if is_former := re.fullmatch(r"former ?(.*)", name):
        name = is_former[1]
        codes = _codes_with(former, name)
    whole = name.rstrip(ascii_lowercase) or name
    slot = standing.variant(next(iter(codes), "")).find(whole)[0].slot
    if kind or (len(slot.kinds) > 1 and (whole != name or action == "accept")):
        _check_kind(slot, name, kind, action)
        codes = _codes_of_kind(standing, codes, whole, kind)
    asked, parts = (variant := standing.variant(codes[0])).find(name)
    letter = "" if name in (asked.id, asked.number) else parts[0].letter
    if action == "accept":
        _check_acceptable(standing, codes, name, answer)
    key = sure_identities(variant.slots)[variant.questions.index(asked)]
    is_new = not is_former and any(
        key not in sure_identities(standing.variant(code).slots)
        for code in {codes[0] for own in former.values() for codes in own.values()}
    )
    names = " or ".join(f"'former {id_}'" for id_ in former)
    note = f"Some handed in a variant from before this question. For theirs, amend {names}."
    return Subject(*key, len(asked.parts), letter, kind, [note] * is_new)


def _check_kind(slot: Slot, name: str, kind: str, action: str) -> None:
    if action == "drop":
        raise InputError(
            "Dropping it for one kind would give students different maxima. Credit it, or drop "
            "the whole question."
        )
    if not kind:
        choices = " or ".join(f"'{name} of {own}'" for own in slot.kinds)
        raise InputError(f"Students got different kinds there, so name one: {choices}.")
    if kind not in slot.kinds:
        raise InputError(unknown("kind", kind, slot.kinds))


def _codes_of_kind(standing: Standing, codes: Sequence[str], name: str, kind: str) -> list[str]:
    having = (code for code in codes if standing.variant(code).find(name)[0].kind == kind)
    if not (found := list(islice(having, _ENOUGH_VARIANTS))):
        raise InputError(f"Nobody got {kind} as {name}.")
    return found


def _former_questions(standing: Standing) -> dict[str, dict[_Key, list[str]]]:
    """The codes of the variants that are marked on questions since replaced, by id and key."""
    current, codes = sure_identities(standing.release.slots), standing.release.variants.values()
    former: dict[str, dict[_Key, list[str]]] = {}
    marked = {work.variant for work in map(standing.work, standing.roster) if work.variant}
    for code in sorted(marked.difference(codes)):
        variant = load_variant(standing.assignment, code)
        for question, key in zip(variant.questions, sure_identities(variant.slots), strict=True):
            if key not in current:
                former.setdefault(question.id, {}).setdefault(key, []).append(code)
    return former


def _codes_with(former: dict[str, dict[_Key, list[str]]], name: str) -> list[str]:
    id_ = "q" + re.sub(r"\D", "", name)
    if id_ not in former:
        raise InputError(unknown("question", f"former {name}", [f"former {q}" for q in former]))
    if len(former[id_]) > 1:
        raise InputError(f"Several questions have been {id_}. Use `override` for each student.")
    return next(iter(former[id_].values()))


def _check_acceptable(standing: Standing, codes: Sequence[str], name: str, answer: str) -> None:
    mistakes: dict[str, None] = {}
    for code in codes[:_ENOUGH_VARIANTS]:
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
