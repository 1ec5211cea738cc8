"""What groups of nodes mean as edges, and as a walk along them."""

from collections import Counter
from collections.abc import Iterator
from itertools import pairwise, product

from autograder.answers.base import UnreadableError
from autograder.answers.groups import BACKWARD, FORWARD, Group, nodes_of
from autograder.answers.names import Nodes

Edge = tuple[str, str]

_PAIRS = "Expected a list of pairs of nodes."
_DIRECTION = "Expected a direction for each edge, as in X → Y."


def edges_of(group: Group | str, *, directed: bool) -> Iterator[Edge]:
    """A pair begins with its parent. `A -> {B, C}` is two edges."""
    if isinstance(group, str):
        raise UnreadableError(_PAIRS)
    if group.arrows:
        for arrow, (left, right) in zip(group.arrows, pairwise(group.members), strict=True):
            if directed and arrow not in FORWARD + BACKWARD:
                raise UnreadableError(_DIRECTION)
            if left == right and len(group.arrows) > 1:
                raise UnreadableError(_PAIRS)
            for one, other in product(_ends(left), _ends(right)):
                yield (other, one) if arrow in BACKWARD else (one, other)
    elif group.members and group.is_flat():
        if len(group.members) != 2 or group.joint == ";" or group.is_about_a_node:
            raise UnreadableError(_PAIRS)
        if directed and (group.bracket == "{" or group.joint == "and"):
            raise UnreadableError(_DIRECTION)
        one, other = group.nodes()
        yield one, other
    else:
        for member in [_fanned(piece, group.joint) for piece in group.members]:
            if isinstance(member, Group) and _is_whole_list(member):
                raise UnreadableError("Expected one list of edges, not several.")
            yield from edges_of(member, directed=directed)


def _fanned(piece: Group | str, between_pieces: str) -> Group | str:
    """`A and B -> C` is `{A, B} -> C`. Between semicolons, so is `A, B -> C`."""
    joints = (",", "and") if between_pieces == ";" else ("and",)
    if isinstance(piece, str) or piece.joint not in joints or piece.bracket:
        return piece
    chains = [n for n, member in enumerate(piece.members) if isinstance(member, Group)]
    chain = piece.members[chains[0]] if len(chains) == 1 else ""
    if isinstance(chain, str) or chain.arrows not in (("->",), ("<-",)) or not chain.is_flat():
        return piece
    left = (*piece.members[: chains[0]], chain.members[0])
    right = (chain.members[1], *piece.members[chains[0] + 1 :])
    return chain._replace(members=(Group(left, bracket="{"), Group(right, bracket="{")))


def _is_whole_list(group: Group) -> bool:
    is_edge = group.arrows or (group.members and group.is_flat())
    return group.bracket not in ("", '"') and not is_edge


def _ends(member: Group | str) -> set[str]:
    if isinstance(member, Group):
        is_set = member.bracket == "{" or (member.bracket and len(member.members) == 1)
        if not (is_set and member.members and member.is_flat() and not member.arrows):
            raise UnreadableError(_PAIRS)
    return set(nodes_of(member))


def one_list(group: Group) -> Nodes:
    """The only brackets within it are those that circle a node, as in `A -> (B) <- C`."""
    for inner in group.inner():
        is_circled = group.arrows and inner.bracket in "([" and len(inner.members) == 1
        if inner.bracket not in ("", '"') and not is_circled:
            raise UnreadableError(f"Expected one list of nodes, but found {inner.bracket!r}.")
    return group.nodes()


def arrows_of(group: Group) -> set[str]:
    return {arrow for inner in (group, *group.inner()) for arrow in inner.arrows}


def is_in_pieces(group: Group) -> bool:
    """Whether it is written edge by edge, as `A-C, C-B` and `[(A, C), (C, B)]` are."""
    is_list = len(group.members) > 1 and not group.arrows
    return is_list and all(len(nodes_of(member)) > 1 for member in group.members)


def steps_of(group: Group) -> list[Edge]:
    """Each two neighbours of each piece, in the direction of their arrow if there is one."""
    if is_in_pieces(group):
        pieces = [member for member in group.members if isinstance(member, Group)]
        return [step for piece in pieces for step in steps_of(piece)]
    if not group.is_flat():
        raise UnreadableError(_PAIRS)
    arrows = group.arrows or ("-",) * (len(group.members) - 1)
    return [
        (other, one) if arrow in BACKWARD else (one, other)
        for arrow, (one, other) in zip(arrows, pairwise(group.nodes()), strict=True)
    ]


def walk(steps: list[Edge], *, directed: bool) -> Nodes:
    """The one path or cycle that takes every step once, or else nothing. A cycle ends as begun."""
    degrees = Counter([node for step in steps for node in step])
    if max(degrees.values()) > 2:
        return ()
    onward: dict[str, list[str]] = {node: [] for node in degrees}
    for one, other in steps:
        onward[one].append(other)
        if not directed:
            onward[other].append(one)
    ends = [node for node in degrees if degrees[node] == 1 and onward[node]]
    nodes = [ends[0] if ends else steps[0][0]]
    while onward[nodes[-1]]:
        nodes.append(onward[nodes[-1]].pop())
        if not directed:
            onward[nodes[-1]].remove(nodes[-2])
    return tuple(nodes) if len(nodes) == len(steps) + 1 else ()
