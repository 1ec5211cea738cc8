"""Finding the question that an amendment is about."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Any, Literal, NamedTuple

from autograder.answers import Answer, Choice, UnreadableError
from autograder.errors import InputError, unknown
from autograder.question import Part, Question
from autograder.slots import Slot
from autograder.workflow.course.cache import digest
from autograder.workflow.course.names import PartId
from autograder.workflow.course.tables import OWN_KEY_KINDS
from autograder.workflow.decisions.log import Amend
from autograder.workflow.results.state import AssignmentState

Action = Literal["drop", "credit", "accept", "old key", "new key"]
_OF_REVISION = re.compile(r" of revision (\d{1,9})\b")
_ENOUGH_VARIANTS = 50
"""To meet each mistake of a question."""


class Amendable(NamedTuple):
    name: str
    slot: Slot
    """As it was last printed, with the points that it has now."""
    is_current: bool
    amendments: list[Amend]
    has_rival_key: bool
    """Whether its text and its key have both changed, so that staff say which key marks it."""
    revisions: list[int]
    """The last of each edit, if a letter may stand for another part in each."""


class AskedPart(NamedTuple):
    kind: str
    part: Part
    """As one student has it."""
    mistakes: list[str]


def amendable(state: AssignmentState) -> list[Amendable]:
    """The current questions in their order, and then those that only replaced variants have."""
    current, found = [slot.id for slot in state.record.revision.slots], []
    for id_, name in state.names.names.items():
        printed = [(r.number, s) for r in state.record.revisions for s in r.slots if s.id == id_]
        edits = {slot.label: number for number, slot in printed}
        found.append(
            Amendable(
                name,
                state.scheme.priced(printed[-1][1]),
                id_ in current,
                [a for a in state.decisions.amendments if a.question == id_],
                any(label in state.settings.scheme.rivals for label in edits),
                list(edits.values()) if len(edits) > 1 else [],
            )
        )
    return found


def asked_parts(state: AssignmentState, question: str) -> list[AskedPart]:
    """Going by some of the current variants, and some of the replaced ones."""
    found: dict[tuple[str, str], AskedPart] = {}
    for codes in (state.record.variants.values(), _replaced_codes(state)):
        for asked, parts in islice(_asked_in(state, PartId(question), codes), _ENOUGH_VARIANTS):
            for part in parts:
                known = found.setdefault((asked.kind, part.letter), AskedPart(asked.kind, part, []))
                known.mistakes.extend([m for m in part.mistakes if m not in known.mistakes])
    return [found[place] for place in sorted(found)]


def amendment(state: AssignmentState, name: str, action: Action, answer: str) -> dict[str, Any]:
    """The fields of an `Amend`. To be accepted, `answer` is an answer or a mistake's name."""
    name, revision = " ".join(name.lower().split()), None
    if found_revision := _OF_REVISION.search(name):
        name, revision = name.replace(found_revision[0], ""), int(found_revision[1])
    name, _, kind = name.partition(" of ")
    part = state.names.read(name)
    slots = [slot for slot in state.record.slots.values() if slot.id == part.question]
    if revision and not part.letter:
        raise InputError(f"Only a part is named with its revision. For the question, write {name}.")
    if action in ("old key", "new key"):
        return _ruling_on_key(state, slots, action)
    kinds = sorted({kind for slot in slots for kind in slot.kinds})
    if kind or (len(kinds) > 1 and (part.letter or action == "accept")):
        _check_kind(kinds, name, kind, action)
    asked = (pair for pair in _asked(state, part) if kind in ("", pair[0].kind))
    if not (found := list(islice(asked, _ENOUGH_VARIANTS if action == "accept" else 1))):
        raise InputError(f"Nobody got {kind} as {name}.") if kind else state.names.unknown(name)
    others, since = [], None
    if part.letter and (revision or len(slots) > 1):
        same = _with_same_part(state, part, kind, revision)
        others = [slot.edit for slot in slots if slot.label not in same]
        first = min(question.slot.edit for question in same.values())
        since = first if any(edit < first for edit in others) else None
        found = [pair for pair in found if pair[0].slot.label in same] or [
            (question, [p for p in question.parts if p.letter == part.letter])
            for question in same.values()
        ]
    printed = _printed_options(state, part.question)
    if action == "accept" and not any(answer in options for options in printed):
        parts = [parts for _, parts in found]
        _check_acceptable(parts, answer, state.names.name(part.question, "a"))
        _check_one_option(parts[0][0].answer, answer, printed)
    question = found[0][0]
    return {
        "question": part.question,
        "edit": max((slot.edit for slot in slots), default=question.slot.edit),
        "other_edits": others,
        "since": since,
        "letter": part.letter,
        "parts": len(question.parts),
        "action": action,
        "answer": answer,
        "value": _typed_value(found, answer),
        "kind": kind,
    }


def _typed_value(found: Sequence[tuple[Question, list[Part]]], mistake: str) -> str:
    for question, (part, *_) in found:
        if question.kind in OWN_KEY_KINDS and mistake in part.mistakes:
            answer, (value, *_) = part.answer, part.mistakes[mistake].values
            if isinstance(answer, Choice):
                return answer.texts[answer.options.index(answer.read(value))]
            return value
    return ""


def _with_same_part(
    state: AssignmentState, part: PartId, kind: str, revision: int | None
) -> dict[str, Question]:
    """The edits in which the letter stands for the part that is meant, each with a variant's."""
    edits = [slot.label for slot in state.record.slots.values() if slot.id == part.question]
    having: dict[str, Question] = {}
    for question, _ in _asked(state, part):
        if kind in ("", question.kind):
            having.setdefault(question.slot.label, question)
        if len(having) == len(edits):
            break
    layouts = {label: repr((q.slot.layout, len(q.parts))) for label, q in having.items()}
    meant = set(layouts.values())
    if revision or len(meant) > 1:
        printings = [r.slots for r in state.record.revisions if r.number == revision]
        in_use = {
            s.label for slots in (printings if revision else state.printings()) for s in slots
        }
        meant = {layouts[label] for label in in_use & layouts.keys()} or (
            set() if revision else meant
        )
    if len(meant) != 1:
        name, revisions = state.names.name(*part), state.record.revisions
        last = {
            layouts[s.label]: r.number for r in revisions for s in r.slots if s.label in layouts
        }
        choices = " or ".join(f"'{name} of revision {number}'" for number in last.values())
        raise InputError(f"{name} has been printed on different parts. Name one: {choices}.")
    return {label: having[label] for label, layout in layouts.items() if layout in meant}


def _printed_options(state: AssignmentState, question: str) -> list[list[str]]:
    """Those of each printing, if the question is a choice."""
    return [
        [str(option).strip() for option in slot.options["options"]]
        for slot in state.record.slots.values()
        if (slot.id, slot.kind) == (question, "choice")
    ]


def other_spellings(state: AssignmentState, question: str, accepted: str) -> list[str]:
    """A note, if some printings of a choice lack the option that is accepted."""
    printed = _printed_options(state, question)
    beside = {option for options in printed if accepted in options for option in options}
    others = {option for options in printed for option in options} - beside
    note = (
        f"Some handouts have no option {accepted!r}. If one of theirs means the same, accept it "
        f"too: {', '.join(map(repr, sorted(others)))}."
    )
    return [note] if beside and others else []


def _asked(state: AssignmentState, part: PartId) -> Iterator[tuple[Question, list[Part]]]:
    """The part in each variant that has it, the current ones first."""
    return _asked_in(state, part, [*state.record.variants.values(), *_replaced_codes(state)])


def _replaced_codes(state: AssignmentState) -> list[str]:
    return [code for codes in state.record.replaced.values() for code in codes]


def _asked_in(
    state: AssignmentState, part: PartId, codes: Iterable[str]
) -> Iterator[tuple[Question, list[Part]]]:
    for code in codes:
        has_question = any(slot.id == part.question for slot in state.index.slots(code))
        if has_question and (found := part.find(state.variant(code))):
            yield found


def _ruling_on_key(state: AssignmentState, slots: Sequence[Slot], action: Action) -> dict[str, Any]:
    rivals = state.settings.scheme.rivals
    if not (doubted := [slot for slot in slots if slot.label in rivals]):
        raise InputError(
            "Every variant has the text that the assignment file has, so its key there marks them "
            "all. To correct the key of a number or a choice, edit it in that file."
        )
    last = max(doubted, key=lambda slot: slot.edit)
    key = digest(rivals[last.label].answer.key_text())
    # A text that kept its old key against another new one is another question, and stays settled.
    earlier = [a for a in state.decisions.amendments if a.action == "old key" and a.answer != key]
    others = [
        slot
        for slot in doubted
        if slot.label not in state.scheme.rivals
        and any(a.covers(slot.id, slot.edit) for a in earlier)
    ]
    others = others if len(others) < len(doubted) else []
    doubted = [slot for slot in doubted if slot not in others]
    if action == "new key" and (words := max(rivals[slot.label].unprinted for slot in doubted)):
        raise InputError(
            f"Earlier handouts have no option {words!r}. If it is one of theirs in other words, "
            "put their options back, correct only the key, have the class marked, and then reword "
            "it. If it is new, keep the old key, or credit the question."
        )
    return {
        "question": last.id,
        "edit": last.edit,
        "parts": 1,
        "action": action,
        "answer": key,
        "other_edits": [slot.edit for slot in others],
        "keys": {slot.label: rivals[slot.label] for slot in doubted if action == "new key"},
    }


def _check_kind(kinds: Sequence[str], name: str, kind: str, action: Action) -> None:
    if action == "drop":
        raise InputError(
            "Dropping it for one kind would give students different maxima. Credit it, or drop "
            "the whole question."
        )
    if not kind:
        choices = " or ".join(f"'{name} of {own}'" for own in kinds)
        raise InputError(f"Students got different kinds there, so name one: {choices}.")
    if kind not in kinds:
        raise InputError(unknown("kind", kind, kinds))


def _check_acceptable(asked: Sequence[Sequence[Part]], answer: str, first_part: str) -> None:
    mistakes = dict.fromkeys(name for parts in asked for part in parts for name in part.mistakes)
    if answer in mistakes:
        return
    problem, parts = unknown("mistake", answer, mistakes), asked[0]
    if len(parts) > 1:
        raise InputError(f"{problem} To accept an answer, name its part, such as {first_part}.")
    try:
        parts[0].answer.read(answer)
    except UnreadableError as error:
        raise InputError(f"{problem} As an answer: {error}") from None


def _check_one_option(choice: Answer, answer: str, printed: Sequence[Sequence[str]]) -> None:
    """`printed` has the options of each printing. A letter may stand for another one in each."""
    if (
        isinstance(choice, Choice)
        and (label := choice.reading(answer))
        and label not in choice.texts
    ):
        place = choice.options.index(label)
        if len(meant := {options[place] for options in printed if place < len(options)}) > 1:
            raise InputError(
                f"{answer} has been printed as {' and as '.join(map(repr, sorted(meant)))}. "
                "Accept each one that you mean, by its words."
            )
