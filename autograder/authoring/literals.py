"""Data as Python source, for a notebook or a function's arguments."""

from fractions import Fraction
from json.encoder import encode_basestring
from typing import Any

from autograder.exact import exact_text


def python_literal(value: Any, indent: str = "", in_list: bool = False) -> str:
    """Each entry at the top and each record in a list gets a line. Edges are tuples."""
    if isinstance(value, str):
        return encode_basestring(value)
    if not isinstance(value, (dict, list, tuple)):
        return exact_text(value) if isinstance(value, Fraction) else repr(value)
    inner = indent + "    "
    if isinstance(value, dict):
        items = [f"{python_literal(k)}: {python_literal(item, inner)}" for k, item in value.items()]
        opening, closing, tall = "{", "}", not indent
    else:
        items = [python_literal(item, inner, in_list=True) for item in value]
        is_edge = in_list and isinstance(value, tuple) and [*map(type, value)] == [str, str]
        opening, closing = ("(", ")") if is_edge else ("[", "]")
        tall = dict in map(type, value)
    if tall:
        return opening + "".join(f"\n{inner}{item}," for item in items) + f"\n{indent}{closing}"
    return opening + ", ".join(items) + closing
