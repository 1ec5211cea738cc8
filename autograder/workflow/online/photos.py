"""A photo from a phone, made fit to keep: upright, smaller, and without its place and time."""

import warnings
from base64 import b64encode
from collections.abc import Iterable
from io import BytesIO

from autograder.errors import InputError
from autograder.grading.forms import Photo
from autograder.grading.held import can_be_shown
from autograder.workflow.intake.submissions import content_digest

LARGEST_PHOTO = 25 * 2**20
MOST_PHOTOS = 8
"""For one answer."""
_MOST_PIXELS = 40_000_000
"""That are decoded. A JPEG is decoded at a fraction of its size."""
_LONGEST_SIDE = 2400
_TAKEN = "Choose a JPEG, PNG or WebP picture"


def photo_of(uri: str) -> Photo:
    return Photo(content_digest(uri.encode()), uri)


def shown_ids(pictures: Iterable[str]) -> list[str]:
    return [photo_of(uri).id for uri in pictures if can_be_shown(uri)]


def read_photo(content: bytes) -> Photo:
    if len(content) > LARGEST_PHOTO:
        raise InputError(f"It is larger than {LARGEST_PHOTO >> 20} MB.")
    if content.startswith(b"%PDF"):
        raise InputError(f"It is a PDF. {_TAKEN} of each page.")
    if content[4:8] == b"ftyp":
        raise InputError(f"It is a HEIC picture or a video. {_TAKEN}; a screenshot of it will do.")
    return photo_of(f"data:image/jpeg;base64,{b64encode(_as_jpeg(content)).decode()}")


def _as_jpeg(content: bytes) -> bytes:
    from PIL import Image, ImageOps  # Most commands that import this module need neither.

    too_large = InputError("It has too many pixels. Take it at a lower resolution.")
    try:
        with warnings.catch_warnings(action="ignore"):
            picture: Image.Image = Image.open(BytesIO(content), formats=("JPEG", "PNG", "WEBP"))
            picture.draft("RGB", (_LONGEST_SIDE // 2, _LONGEST_SIDE // 2))
            if picture.width * picture.height > _MOST_PIXELS:
                raise too_large
            if picture.mode == "I;16":  # Converting it would turn all but black to white.
                picture = picture.point(lambda value: value / 256)
            ImageOps.exif_transpose(picture, in_place=True)
            picture = picture.convert("RGBA")
            picture.thumbnail((_LONGEST_SIDE, _LONGEST_SIDE))
    except Image.DecompressionBombError:
        raise too_large from None
    except (OSError, ValueError, SyntaxError):
        raise InputError(f"It is damaged, or is no picture. {_TAKEN}.") from None
    # A new picture has none of the old one's metadata, and ink on nothing gets white paper.
    paper, saved = Image.new("RGB", picture.size, "white"), BytesIO()
    paper.paste(picture, mask=picture)
    paper.save(saved, "JPEG", quality=80)
    return saved.getvalue()
