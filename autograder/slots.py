"""An assignment's questions before they are drawn, and how each is known again after an edit."""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from typing import Any

from msgspec import Struct, json
from msgspec.structs import replace


class Room(Struct, frozen=True, gc=False):
    """The heights, in points, that a paper exam keeps for a question and for working on it."""

    question: int
    working: int


class Slot(Struct, frozen=True, gc=False, omit_defaults=True):
    """One question of an assignment, before it is drawn."""

    kind: str
    """Or several, as in `independence or open_path`, of which each student gets one."""
    options: dict[str, Any]
    """Those that differ from the kind's defaults, in alphabetical order."""
    repeat: int
    """How many questions of this kind with these options come before it."""
    points: Fraction
    wording: str = ""
    """Sections that replace the kind's own, or the file that holds them."""
    material: str = ""
    """A digest of the course's own code, wording and model that go into it."""
    room: Room | None = None

    @property
    def kinds(self) -> list[str]:
        return self.kind.split(" or ")

    @property
    def identity(self) -> str:
        """What decides the draw. Neither position nor points do."""
        options = ", ".join(f"{name}={_as_stored(value)}" for name, value in self.options.items())
        return f"{self.kind}({options})#{self.repeat}"


def _as_stored(option: Any) -> Any:
    """A tuple comes back from the record as a list, and must be the same option."""
    return option if isinstance(option, str | int) else json.decode(json.encode(option))


def identities(slots: Iterable[Slot]) -> tuple[str, ...]:
    return tuple(slot.identity for slot in slots)


def repeats(slots: Sequence[Slot]) -> dict[str, list[Slot]]:
    """For each identity, all the slots with its kind and options.

    Only their order tells them apart, so once one has come or gone, it may stand for another.
    """
    alike: dict[str, list[Slot]] = {}
    found = {}
    for slot, identity in zip(slots, identities(slots), strict=True):
        found[identity] = alike.setdefault(identity.rpartition("#")[0], [])
        found[identity].append(slot)
    return found


def sure_identities(slots: Sequence[Slot]) -> list[tuple[str, int]]:
    """Each identity with the number of its repeats, which together stand for no other question."""
    return [(identity, len(alike)) for identity, alike in repeats(slots).items()]


def repriced(slots: Sequence[Slot], current: Sequence[Slot]) -> list[Slot]:
    """The slots at the points that they have in a later version of the assignment.

    One that was edited or removed keeps its own. So does a repeat that may have changed places.
    """
    now, priced = repeats(current), []
    for slot, (identity, old) in zip(slots, repeats(slots).items(), strict=True):
        new = now.get(identity, [])
        is_clear = len(old) == len(new) or (_worth_the_same(old) and _worth_the_same(new))
        later = new[slot.repeat] if new and is_clear else slot
        priced.append(replace(slot, points=later.points, room=slot.room or later.room))
    return priced


def _worth_the_same(slots: Iterable[Slot]) -> bool:
    return len({slot.points for slot in slots}) <= 1
