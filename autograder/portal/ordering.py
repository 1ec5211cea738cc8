"""Sorting as a person would."""

import re
import unicodedata
from functools import lru_cache

_DIGITS = re.compile(r"([0-9]{1,18})")


@lru_cache(maxsize=2**15)
def natural_key(text: str) -> tuple[str | int, ...]:
    """Week 2 comes before Week 10, and letter case and accents make no difference."""
    letters = unicodedata.normalize("NFKD", text.casefold())
    plain = "".join(letter for letter in letters if not unicodedata.combining(letter))
    return tuple(int(piece) if n % 2 else piece for n, piece in enumerate(_DIGITS.split(plain)))
