"""A figure as HTML lists, for those who cannot see it."""

import re
from functools import lru_cache
from html import escape

from autograder.document.figure import Figure
from autograder.document.symbols import symbol

# The record holds one string, such as "Nodes: A, B. Edges: A → B.", and old ones must still print.
_LABEL = re.compile(
    r"\. (Nodes|Edges|Dashed|Constants|In the plate .+?|Observed \(shaded\)|Path in bold): "
)
_LINK = re.compile(" [→–] ")


def edge_list(figure: Figure) -> str:
    preamble, *facts = _LABEL.split(f". {figure.description}".removesuffix("."))
    if preamble:
        return f"<p>{escape(figure.description)}</p>"
    names = [vertex.name for vertex in figure.vertices if ", " in vertex.name]
    if squares := [vertex.name for vertex in figure.vertices if vertex.outline == "square"]:
        facts += ["Drawn as squares", ", ".join(squares)]
    if facts[2:3] not in (["Edges"], ["Dashed"]):
        facts[2:2] = ["No edges", ""]
    return "".join([_fact(*facts[n : n + 2], *names) for n in range(0, len(facts), 2)])


@lru_cache(maxsize=1024)
def _fact(label: str, listed: str, *names_with_commas: str) -> str:
    if not listed:
        return f"<p>{label}.</p>"
    for name in sorted(names_with_commas, key=len, reverse=True):
        listed = listed.replace(name, name.replace(", ", ",\xa0"))
    items = listed.split(", ")
    if label not in ("Edges", "Dashed"):
        return f"<p>{escape(label)}: {', '.join(map(_name, items))}.</p>"
    sort = "directed" if " → " in listed else "undirected"
    title = f"Dashed {sort}" if label == "Dashed" else sort.capitalize()
    return f'<div>{title} edges: <ul role="list">{"".join(map(_edge, items))}</ul></div>'


@lru_cache(maxsize=2048)
def _edge(edge: str) -> str:
    # Screen readers often pass over an arrow or a dash.
    word = " to " if " → " in edge else " and "
    return f"<li>{word.join(map(_name, _LINK.split(edge, maxsplit=1)))}</li>"


@lru_cache(maxsize=1024)
def _name(name: str) -> str:
    if not (sign := symbol(name)):
        return escape(name)
    return f"{sign.letter}<sub>{sign.subscript}</sub>" if sign.subscript else sign.letter
