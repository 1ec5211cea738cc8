"""The code, such as K7Q2-M9XD, that names a variant in every handout.

Seven characters of Crockford's base 32 come from a digest. The eighth is a check character that
catches every mistyped character, so a damaged code is never taken for someone else's.
"""

import re
from unicodedata import normalize

_ALPHABET = "0123456789ABCDEFGHJKMNPQRSTVWXYZ"

PATTERN = rf"[{_ALPHABET}]{{4}}-[{_ALPHABET}]{{4}}"

# The letters that the alphabet leaves out, and Greek and Cyrillic ones that look like its own.
_LOOK_ALIKES = str.maketrans("OILU|ΑΒΕΖΗΙΚΜΝΟΡΤΥΧАВЕКМНОРСТУХ", "011V1ABEZH1KMN0PTYXABEKMH0PCTYX")


def _check_character(body: str) -> str:
    # Horner's rule in GF(32), which also catches any two characters swapped.
    check = 0
    for character in body:
        check = (check ^ _ALPHABET.index(character)) << 1
        if check & 0b100000:
            check ^= 0b100101
    return _ALPHABET[check]


def from_digest(digest: bytes) -> str:
    body = "".join(_ALPHABET[byte % 32] for byte in digest[:7])
    return f"{body[:4]}-{body[4:]}{_check_character(body)}"


def is_valid(code: str) -> bool:
    """For text that matches `PATTERN`."""
    return _check_character(code[:-1].replace("-", "")) == code[-1]


def as_meant(typed: str) -> str | None:
    """The code in its printed form, whatever its case, spaces and look-alike characters."""
    bare = re.sub(r"[\W_]", "", normalize("NFKC", typed).upper().translate(_LOOK_ALIKES))
    code = f"{bare[:4]}-{bare[4:]}"
    return code if re.fullmatch(PATTERN, code) else None


def corrections(code: str) -> list[str]:
    """The valid codes that differ from it by one character, or by two neighbours swapped."""
    bare = code.replace("-", "")
    near = [bare[:n] + other + bare[n + 1 :] for n in range(8) for other in _ALPHABET]
    near += [bare[:n] + bare[n + 1] + bare[n] + bare[n + 2 :] for n in range(7)]
    return [f"{other[:4]}-{other[4:]}" for other in dict.fromkeys(near) if is_valid(other)]
