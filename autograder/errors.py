"""The error that users see."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """Bad usage or input. The message names the cause and the remedy."""


def unknown(what: str, name: str, valid: Iterable[str]) -> str:
    """Say that there is no such name, and offer the nearest valid one or else a few of them."""
    names = {candidate.casefold(): candidate for candidate in valid}
    message = f"There is no {what} {name!r}."
    if nearest := get_close_matches(name.casefold(), names, n=1):
        return f"{message} Did you mean {names[nearest[0]]!r}?"
    if not names:
        return message
    shown = list(names.values())[:12]
    return f"{message} Choose from: {', '.join(shown)}{', ...' if len(names) > 12 else '.'}"
