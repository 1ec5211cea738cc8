"""Text as text in TeX."""

import re
from functools import lru_cache

_SPECIAL = {character: "\\" + character for character in "#$%&_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "[": "{[}",
    "]": "{]}",
    "`": r"\textasciigrave{}",
    "\n": " ",
    "\t": " ",
    "→": r"\ensuremath{\to}",
    "←": r"\ensuremath{\leftarrow}",
    "⊥": r"\ensuremath{\perp}",
    "≈": r"\ensuremath{\approx}",
    "∅": r"\ensuremath{\emptyset}",
    "−": r"\ensuremath{-}",
}
# pdflatex sets ASCII, Latin-1, most of Latin Extended-A and common punctuation.
_SETTABLE = " -~\xa0-ĥĨ-ķĹ-ľŁ-ňŊ-ťŨ-žȘ-ț–—‘’‚“”„•…€"
_TO_ESCAPE = re.compile(rf"[^{_SETTABLE}]|[#$%&_{{}}\\~^`\[\]]|([-<>,'])(?=\1)|(U)(?=\+)")
UNSETTABLE = re.compile(r"\{\[\}U\+([0-9A-F]+)\{\]\}")


def _escaped(match: re.Match[str]) -> str:
    if match.lastindex:
        return match[0] + "{}"  # It would make a ligature, or pass for a character's number.
    return _SPECIAL.get(match[0]) or f"{{[}}U+{ord(match[0]):04X}{{]}}"


@lru_cache(maxsize=4096)
def escape(text: str) -> str:
    """A character that pdflatex cannot set is shown by its number, such as [U+4E2D]."""
    return _TO_ESCAPE.sub(_escaped, text)


_ORIGINAL = {escaped: character for character, escaped in _SPECIAL.items() if escaped != " "}
_TO_UNESCAPE = re.compile("|".join([UNSETTABLE.pattern, *map(re.escape, _ORIGINAL), r"\{\}"]))


def unescape(tex: str) -> str:
    """The inverse of `escape`."""
    return _TO_UNESCAPE.sub(lambda m: chr(int(m[1], 16)) if m[1] else _ORIGINAL.get(m[0], ""), tex)
