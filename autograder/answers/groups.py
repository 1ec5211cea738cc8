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
from autograder.answers.numbering import without_numbering
from autograder.answers.sentences import is_label, outside_brackets, sides
from autograder.answers.tokens import CLOSING, END, Parser, Token, Tokens, tokenise, words
from autograder.answers.vocabulary import is_english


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
_SIGNS_AS_WORDS = {"to": "->", "and": "and", "&": "and", "then": ",", "next": ",", "u": "∪"}
_SIGNS_AS_WORDS |= {"before": "≺", "causes": "->", "with": "-", "plus": ","}
_PHRASES = {
    ("points", "to"): "->",
    ("leads", "to"): "->",
    ("followed", "by"): ",",
    ("comes", "before"): "≺",
}
_CONSTRUCTORS = {"set", "frozenset", "list", "tuple", "array"}
_BEFORE_NODES = {"of", "for", "from", "to", "between", "and", "given"}
_SCALARS = {"str_", "int64"}
_NOUNS = {"the", "only", "just", "node", "nodes", "edge", "edges", "path", "order", "cycle", "from"}
_NOUNS |= {"first", "finally", "lastly", "cliques", "add", "between", "connect", "join", "marry"}
_NOUNS |= {"an", "triangle", "arrow", "arrows", "link", "links", "chord", "chords", "clique"}
_POTENTIAL = re.compile(r"(?:[ψφϕΨΦ]|psi|phi)(?:_\w+|[\d₀-₉]*)")
_NOTHING = re.compile(
    r"nothing|nil|null|[ø∅φϕ]|phi|(?:the |an )?(?:empty|null)(?: set| list)?|emptyset"
    r"|(?:there (?:is|are|exists) )?(?:none(?: of them| at all)?|(?:no|zero) "
    r"(?:such |open |active |new |extra |directed )*"
    r"(?:path|cycle|edge|arrow|node|chord|variable)s?)(?: exists?)?"
)
_EMPTY = r"(?:\{ ?\}|\\\{ ?\\\}|\[ ?\]|set\(\)|[∅Ø]|(?:the )?empty(?: set)?|none|no nodes)"
_EMPTY_TWICE = re.compile(rf'(?i)"?{_EMPTY}[ ,=(-]+(?:i\.e\.,? )?{_EMPTY}\)?\.?"?')
_TIGHT_LISTS = re.compile(r"\w+(?:,\w+)+(?: \w+(?:,\w+)+)+")
_SLASHED = re.compile(r'"?\w+ ?([/|]) ?\w+(?: ?\1 ?\w+)+"?')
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
    if text == "[]" or not unquoted(text) or _EMPTY_TWICE.fullmatch(text):
        return Group(())
    tokens = _with_semicolons(_with_phrases(tokenise(text, pattern(nodes))), separators)
    if len(tokens) == 1 and "name" in tokens[0].kind and _NOTHING.fullmatch(words(tokens)):
        raise UnreadableError(f'Write ["{tokens[0].text}"] for that node, or [] for no nodes.')
    listed, *others = sides(without_numbering(tokens), _is_label)
    if others:
        raise UnreadableError("Expected only nodes, but found '='.")
    # A lone word in small letters may be a variable that has lost its value.
    group = group_of(_closed(listed), nodes, small_runs=len(tokens) > 1 and text.islower())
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
        is_function or all(n and outside[n - 1].text in _BEFORE_NODES for n in named)
    )


def _with_semicolons(tokens: Tokens, separators: tuple[str, ...]) -> list[Token]:
    outside = outside_brackets(tokens) if separators else ()
    is_tight = any(token.kind in separators and not token.gap for token in outside)
    if is_tight and any(token.kind in (",", ";") for token in outside):
        # `A/B, C/D` and `A,B/C,D` are the same two sets.
        raise UnreadableError("Part the nodes in one way, and put each set in brackets.")
    return [token._replace(kind=";") if token.kind in separators else token for token in tokens]


def spaces_as_semicolons(text: str, nodes: Nodes) -> str:
    """In `A,B C,D` the space parts more than the commas do."""
    listed = unquoted(text)
    if _TIGHT_LISTS.fullmatch(listed) and set(re.split("[, ]", listed)).issubset(nodes):
        return listed.replace(" ", ";")
    return text


def slashes_as_commas(text: str) -> str:
    """For nodes in order, as in `A/B/C` and `A | B | C`."""
    return re.sub("[/|]", ",", text) if _SLASHED.fullmatch(text) else text


def _with_phrases(tokens: Tokens) -> list[Token]:
    """With one sign for `points to` and the like, and for a `~` between two nodes."""
    found: list[Token] = []
    for token in tokens:
        before = found[-1] if found else END
        if before.kind == "word" and (kind := _PHRASES.get((before.text, token.text))):
            found[-1] = before._replace(kind=kind)
        elif token.text in ("~", "\\sim") and before.kind == "name":
            found.append(token._replace(kind="-"))
        else:
            found.append(token)
    return found


def _closed(tokens: Tokens) -> Tokens:
    """A plain list whose last bracket is missing or of another kind, as in `{A, B)`, is clear."""
    brackets = [n for n, token in enumerate(tokens) if token.kind in "()[]{}"]
    if brackets not in ([0], [0, len(tokens) - 1]) or tokens[0].kind not in CLOSING:
        return tokens
    inside = tokens[1:-1] if len(brackets) == 2 else tokens[1:]
    if not inside or "name" not in inside[-1].kind or tokens[-1].kind in CLOSING:
        return tokens
    closing = CLOSING[tokens[0].kind]
    return [tokens[0], *inside, Token(closing, closing)]


def group_of(tokens: Tokens, nodes: Nodes, *, small_runs: bool = False) -> Group:
    if _count(tokens, '"') == 1:
        tokens = [token for token in tokens if token.kind != '"']  # Its partner was forgotten.
    if all(token.kind in _JOINTS for token in tokens):
        raise UnreadableError("Expected a list of nodes.")
    parser = _Nodes(tokens, nodes, small_runs)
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
        is_reason = tokens[0].text.lower() in ("as", "because", "since")
        return len(remarks) <= 1 or has_arrows or (all(map(is_english, remarks)) and not is_reason)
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

    def __init__(self, tokens: Tokens, nodes: Nodes, small_runs: bool) -> None:
        super().__init__([self._as_sign(token) for token in tokens])
        self.nodes = nodes
        self.small_runs = small_runs
        """Whether `ac` may stand for `AC`."""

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
            self.noun()
        if words([self.next, self.peek(1)]) == "back to" and self.next.kind == "word":
            self.take()
            self.take()
        token = self.take()
        if self.next.kind == "(" and token.text in _SCALARS:
            self.take()
            return self.contents(")")
        if self.next.kind == "(" and token.kind == "word" and _POTENTIAL.fullmatch(token.text):
            return self.atom()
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

    def noun(self) -> None:
        """Some say nothing only in their own place: `A from B`, `B, first A`, `finally B, A`."""
        before, word = self.peek(-1), self.take()
        if self.next.kind == "(" and not self.next.gap:
            is_misplaced = self.peek(1).kind in (")", "quoted name")  # It calls a function.
        elif word.text.lower() == "from":
            follows_node = "name" in before.kind and word.gap != "\n"
            is_misplaced = follows_node or before.kind in _ARROWS
        elif word.text.lower() == "first":
            is_misplaced = any("name" in token.kind for token in self.tokens[: self.position])
        else:
            later = sum("name" in token.kind for token in self.tokens[self.position :])
            is_misplaced = word.text.lower() in ("finally", "lastly") and later > 1
        if is_misplaced:
            raise UnreadableError(f"Expected only nodes or groups of them, not {word.text!r}.")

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
        letters = token.text
        if self.small_runs and len(set(letters)) == len(letters) and not is_english(letters):
            letters = letters.upper()
        if run := _run(letters, self.nodes):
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
