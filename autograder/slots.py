"""An assignment's questions before they are drawn."""

from collections.abc import Mapping
from fractions import Fraction
from typing import Any

from msgspec import Struct, json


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
    stream: str
    """The name of its random draws. No edit changes it."""
    points: Fraction
    id: str = ""
    """Permanent. A table with `count = 3` and the id `x` gives `x`, `x.2` and `x.3`."""
    edit: int = 0
    """Counts the edits to what the question asks. Its points and position are not among them."""
    wording: str = ""
    """Sections that replace the kind's own, or the file that holds them."""
    material: str = ""
    """A digest of the course's own code, wording and model that go into it."""
    room: Room | None = None

    @classmethod
    def alone(cls, kind: str, options: dict[str, Any], repeat: int = 0) -> "Slot":
        """A question that belongs to no assignment."""
        return cls(kind, options, f"{stream_family(kind, options)}#{repeat}", Fraction(1))

    @property
    def kinds(self) -> list[str]:
        return self.kind.split(" or ")

    @property
    def table(self) -> str:
        """The id of its `[[question]]` table."""
        return self.id.partition(".")[0]

    @property
    def label(self) -> str:
        """Two slots with one label ask the same."""
        return f"{self.id}@{self.edit}"

    @property
    def repeat(self) -> int:
        """Its place in its family of streams."""
        return int(self.stream.rpartition("#")[2])


def stream_family(kind: str, options: Mapping[str, Any]) -> str:
    """A new question's stream is this, then `#` and a number that no other question has."""
    listed = ", ".join(f"{name}={_as_stored(value)}" for name, value in options.items())
    return f"{kind}({listed})"


def _as_stored(option: Any) -> Any:
    """A tuple comes back from the record as a list, and must be the same option."""
    return option if isinstance(option, str | int) else json.decode(json.encode(option))
