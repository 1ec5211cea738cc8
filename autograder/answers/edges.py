"""Sets of edges, and sets of sets of nodes."""

from collections.abc import Iterable, Iterator, Sequence

from msgspec import UNSET, UnsetType

from autograder.answers.adjacency import edges_by_node, with_arrows
from autograder.answers.base import UnreadableError, Verdict
from autograder.answers.groups import Group, grouped, spaces_as_semicolons
from autograder.answers.members import is_near, mark_members
from autograder.answers.names import Nodes
from autograder.answers.nodes import OfNodes, python_list
from autograder.answers.properties import JoinsCliques, Triangulates
from autograder.answers.routes import edges_of, one_list

Groups = tuple[Nodes, ...]

_OWN_BRACKETS = "Put each set in brackets of its own."


class EdgeSet(OfNodes, frozen=True, tag="edge set"):
    key: Groups
    nodes: Nodes
    directed: bool = False
    alternatives: tuple[Groups, ...] = ()
    """Other right answers."""
    candidates: int = 0
    """How many edges there are to choose among, if not all pairs of nodes."""
    shown: Groups | UnsetType = UNSET
    """Those of the key that can be copied from the question. They alone earn nothing."""
    has_to: Triangulates | JoinsCliques | UnsetType = UNSET

    for_partial_credit = ("shown", "has_to")

    @property
    def shape(self) -> str:  # type: ignore[override]
        return "arrow set" if self.directed else "edge set"

    @property
    def example(self) -> str:  # type: ignore[override]
        pairs = "(parent, child) pairs" if self.directed else "pairs"
        sample = "[(7, 8), (8, 9)]" if "".join(self.nodes).isdigit() else '[("X", "Y"), ("Y", "Z")]'
        return f"a list of {pairs} such as {sample}, or [] for none"

    @property
    def hint(self) -> str:  # type: ignore[override]
        x, y, z = "789" if "".join(self.nodes).isdigit() else "XYZ"
        links, link = ("arrows", "→") if self.directed else ("edges", "–")
        return f"Write {links} like {x} {link} {y}, {y} {link} {z}, or “none” if there are none."

    def parse(self, text: str) -> Groups:
        listed = edges_by_node(text, self.nodes, directed=self.directed)
        if listed is None:
            text = spaces_as_semicolons(with_arrows(text), self.nodes)
            listed = list(edges_of(grouped(text, self.nodes, ("+",)), directed=self.directed))
        return self._ordered(listed)

    def _ordered(self, edges: Iterable[Sequence[str]]) -> Groups:
        return tuple(sorted({tuple(edge if self.directed else sorted(edge)) for edge in edges}))

    def _named(self, edges: Iterable[Sequence[str]]) -> list[str]:
        return [(" → " if self.directed else " – ").join(edge) for edge in self._ordered(edges)]

    def write(self, value: Iterable[Sequence[str]]) -> str:
        return "[" + ", ".join(f"({python_list(e)[1:-1]})" for e in self._ordered(value)) + "]"

    def display(self, value: Groups) -> str:
        return ", ".join(self._named(value)) or "no edges"

    def key_value(self) -> Groups:
        return self._ordered(self.key)

    def is_unique(self) -> bool:
        return not self.alternatives

    def mark(self, value: Groups) -> Verdict:
        keys = [self._ordered(key) for key in (self.key, *self.alternatives)]
        if self.has_to and self._ordered(value) not in keys:
            return self.has_to.judge(value, self.nodes, keys)
        pairs = len(self.nodes) * (len(self.nodes) - 1) // (1 if self.directed else 2)
        shown = self._named(self.shown or ())
        candidates = (self.candidates or pairs) - len(shown)
        return mark_members(self._named(value), list(map(self._named, keys)), candidates, shown)

    def is_slip(self, value: Groups) -> bool:
        return is_near(value, self.key_value())


class SetOfSets(OfNodes, frozen=True, tag="set of sets"):
    key: Groups
    nodes: Nodes

    shape = "set of sets"
    example = 'a list of sets such as [{"X", "Y"}, {"Y", "Z"}]'
    hint = "Put each set in braces, like {X, Y}, {Y, Z}."

    def parse(self, text: str) -> Groups:
        group = grouped(
            spaces_as_semicolons(text, self.nodes), self.nodes, ("/", "|", "+", "*", "·")
        )
        if group.is_flat():
            nodes = group.nodes()
            # `A, B, C` may be one set or three, and `A B A C` has lost what parted two sets.
            is_parted = group.joint == ";" or (group.joint in (",", "and") and not group.bracket)
            if is_parted or (len(set(nodes)) < len(nodes) and not group.arrows):
                raise UnreadableError(_OWN_BRACKETS)
        return _sorted_sets(_sets(group))

    def write(self, value: Iterable[Sequence[str]]) -> str:
        return "[" + ", ".join(map(python_list, _sorted_sets(value))) + "]"

    def display(self, value: Groups) -> str:
        return ", ".join(_named_sets(value)) or "no sets"

    def key_value(self) -> Groups:
        return _sorted_sets(self.key)

    def mark(self, value: Groups) -> Verdict:
        return mark_members(_named_sets(value), [_named_sets(self.key)], 2 ** len(self.nodes))


def _sets(group: Group) -> Iterator[Nodes]:
    if group.is_flat():
        yield group.nodes()
        return
    if group.joint == "∪":
        raise UnreadableError("A union is one set. Put commas between the sets.")
    if group.arrows and not all(isinstance(m, Group) and m.bracket for m in group.members):
        raise UnreadableError(_OWN_BRACKETS)
    # Beside `{B, C}`, `B and C` or `B C`, a bare node may belong to another set.
    is_marked = any(
        inner.bracket not in ("", '"') or inner.joint == "and" for inner in group.inner()
    )
    is_marked |= group.joint == "," and any(inner.joint == " " for inner in group.inner())
    for member in group.members:
        if isinstance(member, str):
            if is_marked:
                raise UnreadableError(_OWN_BRACKETS)
            yield (member,)
        elif not member.bracket:
            yield from _sets(member)
        elif sum([not inner.joint for inner in member.inner()]) > 1:
            raise UnreadableError(_OWN_BRACKETS)  # {AB, BC} among other sets
        else:
            yield one_list(member)


def _sorted_sets(groups: Iterable[Sequence[str]]) -> Groups:
    return tuple(sorted({tuple(sorted(set(group))) for group in groups if group}))


def _named_sets(groups: Groups) -> list[str]:
    return [f"{{{', '.join(group)}}}" for group in _sorted_sets(groups)]
