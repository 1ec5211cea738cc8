"""The grammar of every answer that is made of nodes. From the loosest joint to the tightest:

list  = list joint list, with the joints "∪", ";" or a line break, ",", "and", and a space
chain = atom { arrow atom }
atom  = node | nodes run together | "(" list ")" | "[" list "]" | "{" list "}" | '"' list '"'

It says how the nodes are grouped. Each type of answer then says what such groups mean.
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from autograder.answers.base import UnreadableError, unquoted
from autograder.answers.names import JOINING_WORDS, Nodes, is_compound, pattern, spelled
from autograder.answers.sentences import is_label, outside_brackets, sides
from autograder.answers.tokens import CLOSING, END, Parser, Token, Tokens, tokenise, words


class Group(NamedTuple):
    members: tuple["Group | str", ...]
    joint: str = ""
    """What stands between the members: one of the joints, `arrows`, or nothing as in `ABC`."""
    arrows: tuple[str, ...] = ()
    bracket: str = ""
    """The innermost bracket or quote around it."""
    is_about_a_node: bool = False
    """Whether its label names one, as in `parents(C) = [A, B]`."""

    def nodes(self) -> Nodes:
        return tuple([node for member in self.members for node in nodes_of(member)])

    def is_flat(self) -> bool:
        return all(isinstance(member, str) for member in self.members)

    def inner(self) -> Iterator["Group"]:
        """The groups in it, at any depth."""
        for member in self.members:
            if isinstance(member, Group):
                yield member
                yield from member.inner()


def nodes_of(member: Group | str) -> Nodes:
    return (member,) if isinstance(member, str) else member.nodes()


FORWARD = ("->", ">")
BACKWARD = ("<-", "<", "<=")
_ARROWS = {*FORWARD, *BACKWARD, "<->", "-", "≺"}
_JOINTS = ("∪", ";", ",", "and", " ")
_SIGNS_AS_WORDS = {"to": "->", "and": "and", "&": "and", "then": ","}
_CONSTRUCTORS = {"set", "frozenset", "list", "tuple", "array"}
_SCALARS = {"str_", "int64"}
_NOUNS = {"the", "only", "just", "node", "nodes", "edge", "edges", "path", "order", "cycle", "from"}
_NOUNS |= {"first", "finally", "cliques", "add"}
_NOTHING = re.compile(
    r"none|nothing|ø|∅|(?:the )?empty(?: set| list)?"
    r"|(?:there (?:is|are) )?(?:none|no (?:such |open |active )?"
    r"(?:path|cycle|edge|arrow|node|chord)s?(?: exists| needed)?)"
)
_NUMBERED_NAME = re.compile(r"[A-Za-z]_?\d+")
_RUN = re.compile(r"[A-Z]\d+|.")
_LIST = r'(?:"\w+"|\w+)(?:, ?(?:"\w+"|\w+))*'
_GROUP = rf"(?:\[{_LIST}\]|\({_LIST}\)|\{{{_LIST}\}})"
_GROUPS = rf"{_GROUP}(?:, ?{_GROUP})+"
_PLAIN = re.compile(rf"{_GROUP}|\[{_GROUPS}\]|{_GROUPS}")
_PLAIN_GROUP = re.compile(r'([\[({])([\w", ]+)')


@lru_cache(maxsize=1024)
def grouped(text: str, nodes: Nodes, separators: tuple[str, ...] = ()) -> Group:
    """A whole answer. It has no members if it says that there are none.

    The `separators` are signs that mean a semicolon in this type of answer only.
    """
    if plain := _plain(text, nodes):
        return plain
    if text == "[]" or not unquoted(text):
        return Group(())
    tokens = [
        token._replace(kind=";") if token.kind in separators else token
        for token in tokenise(text, pattern(nodes))
    ]
    if len(tokens) == 1 and "name" in tokens[0].kind and _NOTHING.fullmatch(words(tokens)):
        raise UnreadableError(f'Write ["{tokens[0].text}"] for that node, or [] for no nodes.')
    listed, *others = sides(_without_numbering(tokens), _is_label)
    if others:
        raise UnreadableError("Expected only nodes, but found '='.")
    group = group_of(listed, nodes)
    if _count(tokens, "name") > _count(listed, "name"):
        return group._replace(is_about_a_node=True)
    if tokens[0].kind == '"' and not group.bracket:
        return group._replace(bracket='"')
    return group


def _count(tokens: Tokens, kind: str) -> int:
    return [token.kind for token in tokens].count(kind)


def _plain(text: str, nodes: Nodes) -> Group | None:
    """The quick way to read Python's lists, and those that the portal's pictures fill in."""
    if not _PLAIN.fullmatch(text):
        return None
    groups = []
    for bracket, listed in _PLAIN_GROUP.findall(text):
        members = tuple(listed.replace('"', "").replace(" ", "").split(","))
        if not set(members).issubset(nodes):
            return None
        groups.append(Group(members, ",", (), bracket))
    return groups[0] if len(groups) == 1 else Group(tuple(groups), ",")


def _is_label(tokens: Tokens) -> bool:
    """`A: B, C` may list the children of A, but `Z = {B, C}` and `blanket of A: B, C` are clear."""
    outside = outside_brackets(tokens)
    named = [n for n, token in enumerate(outside) if token.kind == "name"]
    is_function = len(outside) == 1 and len(tokens) > 1
    return is_label(tokens) and (
        is_function or all(n and outside[n - 1].text in ("of", "for") for n in named)
    )


def _without_numbering(tokens: list[Token]) -> list[Token]:
    """Without the bullets of a list, and names for its sets as in `C1 = {A, B}, C2 = {B, C}`."""
    bullet = tokens[0].kind if tokens and tokens[0].kind in ("-", "*", "•", "number") else ""
    padded, kept, position = [*tokens, END, END], [], 0
    while (token := padded[position]) is not END:
        if skipped := _numbering(padded[position : position + 3], bullet, is_first=not position):
            position += skipped
            if padded[position] is not END:
                padded[position] = padded[position]._replace(gap=token.gap)
        else:
            kept.append(token)
            position += 1
    return kept


def _numbering(ahead: Tokens, bullet: str, *, is_first: bool) -> int:
    """How many of these tokens only number or name what follows."""
    first, second, third = ahead
    if second.kind in ("=", ":") and third.kind in CLOSING:
        is_numbered = first.kind == "word" and _NUMBERED_NAME.fullmatch(first.text)
        is_letter = is_first and first.kind == "name" and second.kind == "="
        return 2 if is_numbered or is_letter else 0
    if first.kind != bullet:
        return 0
    if bullet == "number":
        return 2 if second.kind == ")" else int(first.text[-1] == ".")
    return 1 if (is_first or first.gap == "\n") and second.gap else 0


def group_of(tokens: Tokens, nodes: Nodes) -> Group:
    if _count(tokens, '"') == 1:
        tokens = [token for token in tokens if token.kind != '"']  # Its partner was forgotten.
    if all(token.kind in _JOINTS for token in tokens):
        raise UnreadableError("Expected a list of nodes.")
    parser = _Nodes(tokens, nodes)
    found = parser.contents("end")
    return found if isinstance(found, Group) else Group((found,))


def resembles_nodes(line: str, nodes: Nodes) -> bool:
    """Whether it could be one more line of an answer, perhaps with a slip, and not a remark."""
    tokens = tokenise(line, pattern(nodes))
    unknown = [token.text for token in tokens if token.kind == "word"]
    unknown = [word for word in unknown if not _run(word, nodes) and word.lower() != "p"]
    remarks = [word for word in unknown if word.islower() and word not in _SIGNS_AS_WORDS]
    has_nodes = any("name" in token.kind or _run(token.text, nodes) for token in tokens)
    has_arrows = any(token.kind in _ARROWS for token in tokens)
    if has_nodes:
        return len(remarks) <= 1 or has_arrows
    return bool(unknown) and all(
        word.isupper() or set(word.upper()) <= set(nodes) for word in unknown
    )


def _run(word: str, nodes: Nodes) -> Nodes:
    """The nodes of `ACB` or `Z1Z2`. In small letters, `bad` would be three nodes."""
    if word != word.upper():
        return ()
    return next((tuple(r) for r in (word, _RUN.findall(word)) if set(r).issubset(nodes)), ())


class _Nodes(Parser):
    expected = "Expected a list of nodes, with every bracket and quote closed."

    def __init__(self, tokens: Tokens, nodes: Nodes) -> None:
        super().__init__([self._as_sign(token) for token in tokens])
        self.nodes = nodes

    @staticmethod
    def _as_sign(token: Token) -> Token:
        if token.kind in ("word", "&") and (kind := _SIGNS_AS_WORDS.get(token.text.lower())):
            return token._replace(kind=kind)
        return token

    def contents(self, closing: str) -> Group | str:
        self.descend()
        members, joints = [], []
        if not self.says_nothing(closing):
            while self.next.kind != closing:
                members.append(self.chain())
                joints.append(self.joint(closing))
        self.require(closing)
        self.depth -= 1
        return _nested(members, joints[:-1])

    def says_nothing(self, closing: str) -> bool:
        ahead = self.tokens[self.position : self.position + 8]
        length = next((n for n, token in enumerate(ahead) if token.kind == closing), 0)
        if not length or ahead[0].kind not in ("word", "∅"):
            return False
        if ahead[0].kind + ahead[1].kind != f"∅{closing}" and not _NOTHING.fullmatch(
            words(ahead[:length])
        ):
            return False
        for _ in range(length):
            self.take()
        return True

    def joint(self, closing: str) -> str:
        """The loosest of the signs before the next member. A line may break after a comma."""
        found, breaks_line = set(), False
        while True:
            breaks_line |= self.next.gap == "\n"
            if self.next.kind not in _JOINTS:
                break
            found.add(self.take().kind)
        if breaks_line and found <= {"and"}:
            return ";"
        is_touching = not (found or self.next.gap) and "name" in self.peek(-1).kind
        if is_touching and self.next.kind in CLOSING:
            raise UnreadableError(f"Expected one list of nodes, but found {self.next.text!r}.")
        return next((joint for joint in _JOINTS if joint in found), " ")

    def chain(self) -> Group | str:
        members, arrows = [self.atom()], []
        while self.next.kind in _ARROWS:
            if self.next.kind == "-" and self.next.gap == "\n":
                raise UnreadableError("A dash that begins a line may be a bullet or an edge.")
            arrow = self.take().kind
            while arrow == "-" and self.next.kind in ("-", ">", "->"):
                arrow = "-" if self.take().kind == "-" else "->"
            if arrow == "<" and self.accept("-"):
                arrow = "<-"
            arrows.append(arrow)
            members.append(self.atom())
        return Group(tuple(members), "arrows", tuple(arrows)) if arrows else members[0]

    def atom(self) -> Group | str:
        while self.next.kind == "word" and self.next.text.lower() in _NOUNS:
            self.take()
        if words([self.next, self.peek(1)]) == "back to" and self.next.kind == "word":
            self.take()
            self.take()
        token = self.take()
        if self.next.kind == "(" and token.text in _SCALARS:
            self.take()
            return self.contents(")")
        if self.next.kind == "(" and token.text in _CONSTRUCTORS:
            inner = self.atom()
            is_set = isinstance(inner, Group) and "set" in token.text
            return inner._replace(bracket="{") if isinstance(inner, Group) and is_set else inner
        if token.kind in CLOSING or token.kind == '"':
            inner = self.contents(CLOSING.get(token.kind, '"'))
            if isinstance(inner, str):
                return inner if token.kind == '"' else Group((inner,), bracket=token.kind)
            return inner if inner.bracket not in ("", '"') else inner._replace(bracket=token.kind)
        member = self.node(token)
        if self.next.kind == "word" and self.next.text == "only":
            self.take()
        return member

    def node(self, token: Token) -> Group | str:
        if token.kind == "quoted name":
            return spelled(token.text, self.nodes)
        if token.kind == "name":
            node = spelled(token.text, self.nodes)
            before, after = self.peek(-2), self.next
            joins = token.text.lower() in JOINING_WORDS and token.gap and after.gap
            ends = before.kind in ("name", "quoted name", "word", '"', ",", *CLOSING.values())
            begins = after.kind in ("name", "quoted name", "word", '"', *CLOSING)
            if (joins and ends and begins) or is_compound(node, self.nodes):
                raise UnreadableError(
                    f"{token.text!r} has two readings here. Put each node in quotes of its own."
                )
            return node
        if token.kind not in ("word", "number"):
            raise UnreadableError(f"Expected only nodes or groups of them, not {token.text!r}.")
        if run := _run(token.text, self.nodes):
            return Group(run)
        raise UnreadableError(f"The graph has no node {token.text!r}.")


def _nested(members: list[Group | str], joints: list[str]) -> Group | str:
    if len(members) <= 1:
        return members[0] if members else Group(())
    loosest = next(joint for joint in _JOINTS if joint in joints)
    pieces: list[Group | str] = []
    start = 0
    for end, joint in enumerate([*joints, loosest], start=1):
        if joint == loosest:
            pieces.append(_nested(members[start:end], joints[start : end - 1]))
            start = end
    last = pieces[-1]
    is_enumeration = loosest == "," and joints.count("and") == 1
    if is_enumeration and isinstance(last, Group) and last.joint == "and" and not last.bracket:
        pieces[-1:] = last.members  # A, B and C
    return Group(tuple(pieces), loosest)
