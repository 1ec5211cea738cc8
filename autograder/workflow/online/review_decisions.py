"""Deciding an item, alone or with its group, and taking that back."""

import secrets
from collections.abc import Collection, Sequence
from fractions import Fraction
from typing import NamedTuple

from msgspec.structs import replace

from autograder.errors import InputError
from autograder.exact import exact_sum
from autograder.workflow.decisions.log import Line, Override
from autograder.workflow.decisions.rubrics import share_of
from autograder.workflow.marking.scores import as_typed, read_share
from autograder.workflow.online.review import Queue
from autograder.workflow.online.review_item import Item
from autograder.workflow.staff.decide import Decided, Staff, override_notes

LONGEST_COMMENT = 2000


class ChangedError(InputError):
    """The item is no longer as the marker saw it. They may decide once they have looked again."""


class Entered(NamedTuple):
    """What a marker's form holds."""

    score: str = ""
    """If there is one, it is the whole score, whatever the lines add up to."""
    lines: Sequence[str] = ()
    """The ids of those that are ticked."""
    comment: str = ""


class Scoring(NamedTuple):
    share: Fraction
    lines: list[Line]
    base: Fraction
    """What the lines add to."""


def entered_before(item: Item, override: Override) -> Entered:
    """The form that would give this mark again."""
    still_there = {line.id for line in item.lines}
    lines = [line for line in item.ticked_in(override) if line.id in still_there]
    share = override.score / override.out_of
    is_by_lines = lines and share == share_of(lines, item.starting_share)
    score = "" if is_by_lines else as_typed(share, item.points)
    return Entered(score, [line.id for line in lines], override.comment)


def scoring(item: Item, entered: Entered) -> Scoring:
    lines = [line for line in item.lines if line.id in entered.lines]
    if len(lines) < len(set(entered.lines)):
        raise ChangedError("A line that you ticked has just been removed. Look at the lines again.")
    if not entered.score.strip():
        if not lines:
            raise InputError("Tick a line, or type a score." if item.lines else "Type a score.")
        return Scoring(share_of(lines, item.starting_share), lines, item.starting_share)
    share = _typed_share(item, entered.score.strip())
    base = share - exact_sum([line.share for line in lines]) if lines else Fraction(0)
    return Scoring(share, lines, base)


def _typed_share(item: Item, text: str) -> Fraction:
    """A score that was filled in, and so rounded, stays what it was."""
    if (earlier := item.override) and text == entered_before(item, earlier).score:
        return earlier.score / earlier.out_of
    return read_share(text, item.points, "this part")


def check_unchanged(item: Item, marker: str, seen: str, known: Collection[str]) -> None:
    """`seen` is the item's as the marker's page had it, and `known` the ids of its decisions."""
    if seen != item.seen:
        raise ChangedError(
            "Nothing was saved: the student has handed in again, or the key or the points have "
            "changed. This is the item as it is now. What you entered is kept."
        )
    for theirs in reversed(item.decisions):
        if theirs.id not in known and theirs.author != marker:
            raise ChangedError(
                f"Nothing was saved: {theirs.author} has decided this since you opened it. Their "
                "decision is shown, and what you entered is kept. Save again to replace theirs."
            )


def save(staff: Staff, item: Item, entered: Entered, with_group: bool) -> Decided:
    if keeps_the_mark(item, entered):
        return keep(staff, item, entered.comment)
    share, lines, base = scoring(item, entered)
    state, others = item.state, set(item.queue.group(item.id) if with_group else ())
    own = {line.id: line for line in item.own_lines}
    ticked = [own.get(line.id, Line(line.id)) for line in lines]
    comment = _checked(entered.comment)
    group = secrets.token_hex(4) if others else ""
    reason = "A regrade request." if item.has_open_request else "Marked in review."
    decisions = [
        replace(override, score=share * override.out_of, lines=ticked, base=base, group=group)
        for who in [item.work.student, *[s for s in state.students if s.id in others]]
        for override in staff.overriding(
            state,
            who,
            item.id.about,
            0,
            reason=reason,
            comment=comment,
        )
    ]
    notes = override_notes(state, decisions[0])
    return staff.decide(state, decisions)._replace(notes=notes)


def keeps_the_mark(item: Item, entered: Entered) -> bool:
    """Whether it answers a regrade request with no other mark than the student has."""
    if item.is_waiting or not item.has_open_request:
        return False
    if not (entered.score.strip() or entered.lines):
        return True
    share, lines, _ = scoring(item, entered)
    if earlier := item.override:
        return share == earlier.score / earlier.out_of and lines == item.ticked_in(earlier)
    return share * item.points == item.mark.score and not lines


def keep(staff: Staff, item: Item, reply: str) -> Decided:
    """Answer a regrade request. The mark stays with its feedback, and goes on following the key."""
    if not item.request or item.is_waiting:
        raise InputError("Only a mark that the student has asked about can be kept.")
    (override,) = staff.overriding(
        item.state,
        item.work.student,
        item.id.about,
        item.mark.score,
        reason="A regrade request.",
        comment=_checked(reply),
    )
    return staff.decide(item.state, [replace(override, is_reply=True)])


def _checked(comment: str) -> str:
    comment = comment.replace("\r\n", "\n").strip()
    if len(comment) > LONGEST_COMMENT:
        raise InputError(
            f"The comment has {len(comment):,} characters, and may have {LONGEST_COMMENT:,}."
        )
    return comment


def undo(staff: Staff, queue: Queue, override: Override) -> int:
    """Withdraw it with all of its group, but leave what has been decided anew. Returns how many."""
    if ids := [made.id for _, made in queue.made_with(override)]:
        staff.withdraw(*ids, reason="Undone in review.")
    return len(ids)
