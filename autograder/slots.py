"""An assignment's questions before they are drawn."""

from collections.abc import Mapping
from fractions import Fraction
from functools import lru_cache
from math import floor
from string import ascii_lowercase
from typing import Any, Literal

from msgspec import Struct, json


class Room(Struct, frozen=True, gc=False, omit_defaults=True):
    """The heights, in points, that a paper exam keeps for a question and for working on it."""

    question: int
    working: int
    excess: int = 0
    """How much taller than `question` the tallest trial draw was."""
    minutes: float = 0
    """The estimate that every copy prints. Version 0.1.0 kept none."""
    has_columns: bool = False
    """Whether the parts stand beside the graph."""


class Worth(Struct, frozen=True, gc=False, array_like=True):
    """A question's points, and how its parts share them."""

    points: Fraction
    weights: tuple[Fraction, ...] = ()

    def of_part(self, letter: str, parts: int) -> Fraction:
        ratios = [value.as_integer_ratio() for value in (self.points, *self.weights)]
        return _points_of_parts(parts, *ratios)[ascii_lowercase.index(letter)]


@lru_cache(maxsize=1024)  # By whole numbers, as hashing a fraction is slow.
def _points_of_parts(parts: int, *ratios: tuple[int, int]) -> list[Fraction]:
    points, *weights = [Fraction(*ratio) for ratio in ratios]
    if len(weights) != parts or not any(weights):
        weights = [Fraction(1)] * parts
    return [points * weight / sum(weights) for weight in weights]


class Marking(Struct, frozen=True, gc=False, omit_defaults=True):
    """What the instructor has decided about a question's marks, besides its points."""

    weights: tuple[Fraction, ...] = ()
    """The list of points, one for each part. Without it, the parts count the same."""
    all_or_nothing: Literal["", "parts", "question"] = ""
    credit: dict[str, Fraction] = {}
    """The share of a part's points that each of these named mistakes earns."""
    step: Fraction = Fraction(0)
    """Partial scores are multiples of this."""

    def score(self, points: Fraction, credit: Fraction) -> Fraction:
        """For a part. Rounding goes half up, but never makes full marks of less."""
        if credit == 1:
            return points
        if self.all_or_nothing:
            return Fraction(0)
        if not self.step:
            return points * credit
        steps = floor(points * credit / self.step + Fraction(1, 2))
        return self.step * (steps - 1 if steps and steps * self.step >= points else steps)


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
    parts: list[str] = []
    """The names of the parts to ask, if the instructor has chosen them."""
    has_optional_parts: bool = False
    """Whether it was first generated when its kind asked every part by default."""
    marking: Marking = Marking()
    title: str = ""
    """In place of the kind's."""
    minutes: float | None = None
    """The instructor's estimate, in place of the kind's."""
    working_cm: float | None = None
    """The room for working that the instructor wants on paper."""
    room: Room | None = None

    @classmethod
    def alone(cls, kind: str, options: dict[str, Any], repeat: int = 0) -> "Slot":
        """A question that belongs to no assignment."""
        return cls(kind, options, f"{stream_family(kind, options)}#{repeat}", Fraction(1))

    @property
    def worth(self) -> Worth:
        return Worth(self.points, self.marking.weights)

    @property
    def kinds(self) -> list[str]:
        return self.kind.split(" or ")

    @property
    def table(self) -> str:
        """The id of its `[[question]]` table."""
        return self.id.partition(".")[0]

    @property
    def layout(self) -> object:
        """Where this and the number of parts are the same, a letter stands for the same part."""
        queries = self.options.get("query") if self.kind == "fixed" else None
        return self.kind, self.parts, json.encode(queries)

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
