"""Answers that are one slip away from another answer, and look as plausible."""

from collections.abc import Sequence
from fractions import Fraction
from math import lcm
from typing import Any, TypeVar

from msgspec import UNSET

from autograder.answers import (
    Answer,
    Assignment,
    Count,
    EdgeSet,
    Factorisation,
    Matrix,
    NodeCycle,
    NodeOrder,
    NodePath,
    NodeSet,
    Number,
    Probability,
    SetOfSets,
)
from autograder.answers.names import Nodes
from autograder.exact import leading_zeros
from autograder.rng import Rng

T = TypeVar("T")


def neighbour(answer: Answer, value: Any, known: Sequence[Any], rng: Rng) -> Any:
    """It may well be right. `known` holds the key and what the named mistakes give."""
    match answer:
        case Count():
            return abs(value + _step(value, Fraction(1), rng)) * (-1 if value < 0 else 1)
        case Probability() if 0 <= value <= 1:
            return _entries((value, 1 - value), 1, answer.decimals, rng)[0]
        case Number():
            return value + _step(value, _grain([value], answer.decimals), rng)
        case Matrix():
            return _entries(value, answer.columns, answer.decimals, rng)
        case Assignment(states=states, own_states=own):
            name = rng.choice(value)[0]
            state = {name: rng.choice(states if own is UNSET else own[name])}
            return tuple((dict(value) | state).items())
        case NodePath():
            return _other_path(answer, value, rng)
        case NodeOrder():
            return _moved(value, rng)
        case NodeCycle():
            changed = (
                _moved(value, rng) if rng.coin() else _members(value, known, answer.nodes, rng)
            )
            return answer.read(answer.write(changed)) if len(changed) > 2 else value
        case NodeSet():
            return tuple(sorted(_members(value, known, answer.nodes, rng)))
        case EdgeSet():
            edges = _members(value, known, [tuple(rng.sample(answer.nodes, 2))], rng)
            one_way = {frozenset(edge): edge for edge in edges}
            return answer.read(answer.write(one_way.values()))
        case SetOfSets():
            model = rng.choice(value) if value else ()
            group = _members(model, [], answer.nodes, rng)
            others = [kept for kept in value if kept != model]
            groups = [*others, group] if rng.coin() else _members(value, known, [group], rng)
            return answer.read(answer.write(groups))
        case Factorisation():
            node, given = rng.choice(value)
            around = [n for n, parents in value if n != node and node not in parents]
            parents = {node: tuple(sorted(_members(given, [], around, rng)))}
            return tuple((dict(value) | parents).items())
    return value


def _members(
    members: Sequence[T], known: Sequence[Sequence[T]], anything: Sequence[T], rng: Rng
) -> tuple[T, ...]:
    """With one dropped, added or exchanged. One that some method gives is the likelier to come."""
    changed, change = list(members), rng.choice(("drop", "add", "exchange"))
    if changed and change != "add":
        changed.pop(rng.below(len(changed)))
    likely = [member for other in known for member in other if member not in members]
    new = likely if likely and rng.below(4) else [m for m in anything if m not in members]
    if new and change != "drop":
        changed.append(rng.choice(new))
    return tuple(changed)


def _moved(nodes: Nodes, rng: Rng) -> Nodes:
    order = list(nodes)
    if order:
        order.insert(rng.below(len(order)), order.pop(rng.below(len(order))))
    return tuple(order)


def _other_path(answer: NodePath, path: Nodes, rng: Rng) -> Nodes:
    """Along edges, between the same ends."""
    walk, steps = list(path[:1]), [*answer.edges, *[edge[::-1] for edge in answer.edges]]
    visited = set(walk)
    while walk and walk[-1] != path[-1]:
        if onward := [head for tail, head in steps if tail == walk[-1] and head not in visited]:
            walk.append(rng.choice(onward))
            visited.add(walk[-1])
        else:
            walk.pop()
    return tuple(walk)


def _grain(entries: Sequence[Fraction], decimals: int) -> Fraction:
    """Whole numbers are to stay whole, and halves halves."""
    places = decimals + min(leading_zeros(entry) for entry in entries)
    denominator = lcm(*[entry.denominator for entry in entries])
    return Fraction(1, 10**places if 10**places % denominator else denominator)


def _step(size: Fraction, grain: Fraction, rng: Rng) -> Fraction:
    grains = max(round(abs(size) * rng.integer(5, 40) / 100 / grain), rng.integer(1, 2))
    return grain * grains * rng.choice((-1, 1))


def _entries(
    value: Sequence[Fraction], columns: int, decimals: int, rng: Rng
) -> tuple[Fraction, ...]:
    """A distribution stays one, and a covariance matrix stays symmetric."""
    entries, at = list(value), rng.below(len(value))
    step = _step(value[at], _grain(value, decimals), rng)
    entries[at] += step
    transposed = [entry for column in range(columns) for entry in value[column::columns]]
    if columns == 1 and abs(sum(value, Fraction(-1))) < Fraction(1, 10**9) and min(value) >= 0:
        entries[rng.below(len(value))] -= step
        return tuple(entries if min(entries) >= 0 else value)
    if len(value) == columns**2 and transposed == list(value):
        row, column = divmod(at, columns)
        entries[column * columns + row] = entries[at]
        return tuple(value if row == column and entries[at] <= 0 < value[at] else entries)
    return tuple(entries)
