"""The code, such as K7Q2-M9XD, that names a variant in every handout.

Seven characters of Crockford's base 32 come from a digest. The eighth is a check character that
catches every mistyped character, so a damaged code is never taken for someone else's.
"""

_ALPHABET = "0123456789ABCDEFGHJKMNPQRSTVWXYZ"

PATTERN = rf"[{_ALPHABET}]{{4}}-[{_ALPHABET}]{{4}}"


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
