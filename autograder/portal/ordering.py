"""Sorting as a person would."""

import re
import unicodedata
from functools import lru_cache

_DIGITS = re.compile(r"([0-9]{1,18})")
_STRUCK_THROUGH = str.maketrans("øłđħ", "oldh")
"""Unicode does not take these apart."""


@lru_cache(maxsize=2**15)
def plain(text: str) -> str:
    """Without letter case and accents."""
    letters = unicodedata.normalize("NFKD", text.casefold()).translate(_STRUCK_THROUGH)
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


@lru_cache(maxsize=2**15)
def natural_key(text: str) -> tuple[str | int, ...]:
    """Week 2 comes before Week 10, and letter case and accents make no difference."""
    pieces = _DIGITS.split(plain(text))
    return tuple(int(piece) if n % 2 else piece for n, piece in enumerate(pieces))
