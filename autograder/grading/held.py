"""What an attempt holds for a part, and what a later one has dropped of that."""

import re
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

_PICTURE_MARKUP = re.compile(r"!\[[^\]\n]{0,200}\]\(|<img\s", re.IGNORECASE)
_OUR_CODE = ("# given", "# Run this cell once")
_SHOWN = tuple(f"data:image/{kind};base64," for kind in ("png", "jpeg", "gif", "webp"))


class OtherCell(NamedTuple):
    is_code: bool
    source: str


class Held(Struct, frozen=True, omit_defaults=True):
    """Only what the student gave. Two answers are the same if these are equal."""

    texts: tuple[str, ...] = ()
    """What stands in the part's own place, in full, less the markup of its `pictures`."""
    pictures: tuple[str, ...] = ()
    """As `data:` URIs. Only those that `can_be_shown` may reach a browser."""
    code: tuple[str, ...] = ()
    """The cells that compute it."""
    other_cells: tuple[OtherCell, ...] = ()
    """Those in which it may stand or go on."""
    other_pictures: tuple[str, ...] = ()
    unseen: tuple[str, ...] = ()
    """What else tells two answers apart, such as saved outputs."""

    @property
    def is_in_place(self) -> bool:
        return bool(self.texts or self.pictures)

    @property
    def is_empty(self) -> bool:
        return not (self.is_in_place or self.code or self.other_cells or self.other_pictures)

    @property
    def all_pictures(self) -> tuple[str, ...]:
        return self.pictures + self.other_pictures

    @property
    def all_texts(self) -> list[str]:
        return [*self.texts, *[cell.source for cell in self.other_cells]]

    @property
    def own_code(self) -> list[str]:
        return [cell for cell in self.code if cell and not cell.startswith(_OUR_CODE)]

    @property
    def links_a_picture(self) -> bool:
        """Whether it refers to one that is not in the notebook."""
        return any(map(_PICTURE_MARKUP.search, self.all_texts))

    @property
    def lacks_a_picture(self) -> bool:
        """Whether a marker cannot be shown one, such as an SVG or a link."""
        return self.links_a_picture or not all(map(can_be_shown, self.all_pictures))

    def without_answer(self) -> "Held":
        """What is left once another text or function has taken its place."""
        unseen = self.unseen if self.other_cells else ()
        return replace(self, texts=(), code=(), unseen=unseen)

    def beyond(self, shown: "Held") -> "Held":
        """Without what the other has too, in whichever place."""
        known = {*shown.all_texts, *shown.code}
        return Held(
            texts=tuple(text for text in self.texts if text not in known),
            code=tuple(cell for cell in self.code if cell not in known),
            other_cells=tuple(cell for cell in self.other_cells if cell.source not in known),
            pictures=self.pictures,
            other_pictures=self.other_pictures,
        ).without_pictures(shown.all_pictures)

    def without_pictures(self, pictures: tuple[str, ...]) -> "Held":
        return replace(
            self,
            pictures=tuple(uri for uri in self.pictures if uri not in pictures),
            other_pictures=tuple(uri for uri in self.other_pictures if uri not in pictures),
        )


class Dropped(Struct, frozen=True):
    attempt: int
    """Its number, where attempts have numbers."""
    held: Held


def can_be_shown(picture: str) -> bool:
    return picture.startswith(_SHOWN)
