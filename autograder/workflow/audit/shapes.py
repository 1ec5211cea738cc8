"""Telling questions apart when the names of their nodes do not count."""

from typing import Any

from autograder.authoring.draft import Draft
from autograder.pgm import UndirectedGraph

_IN_ORDER = {"path", "order", "parents", "scope"}
_ROUNDS = 4


def shape(draft: Draft) -> int:
    """Equal for two drafts whose `given` data differ only by renaming.

    It is colour refinement: a node's colour is a digest of everything around each of its mentions.
    Rarely, that gives two different questions one shape, so counts of shapes err low.
    """
    given = draft.given
    names = given.get("nodes") or [v["name"] for v in given.get("variables", []) if "name" in v]
    states = given.get("states")
    colours = dict.fromkeys(names or (states if isinstance(states, dict) else ()), 0)
    directed = not isinstance(draft.context.get("graph"), UndirectedGraph)

    def digest(value: Any, key: str, mentions: list[tuple[str, int]]) -> int:
        if isinstance(value, str) and value in colours:
            mentions.append((value, 0))
            return colours[value]
        if not isinstance(value, dict | list | tuple):
            return hash(str(value))
        inner: list[list[tuple[str, int]]] = [[] for _ in value]
        if isinstance(value, dict):
            labels = [digest(name, "", found) for name, found in zip(value, inner, strict=True)]
            items = [digest(value[k], str(k), found) for k, found in zip(value, inner, strict=True)]
        else:
            items = [
                digest(item, f"{key}[]", found) for item, found in zip(value, inner, strict=True)
            ]
            arrow = directed and key.endswith("edges[]")
            in_order = key in _IN_ORDER or arrow or not any(inner)
            labels = [n if in_order else 0 for n in range(len(items))]
        whole = hash(tuple(sorted(zip(labels, items, strict=True))))
        for label, item, found in zip(labels, items, inner, strict=True):
            mentions += [(name, hash((around, label, item, whole))) for name, around in found]
        return whole

    for _ in range(_ROUNDS):
        mentions: list[tuple[str, int]] = []
        result = digest(given, "", mentions)
        colours = {n: hash(tuple(sorted(a for m, a in mentions if m == n))) for n in colours}
    return result
