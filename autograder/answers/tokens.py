"""The tokeniser that every type of answer shares.

Plain text, Python, Unicode and LaTeX have different signs for one thing: `->`, `→` and `\\to`. Each
becomes a token of the same kind here, so that no later rule has to know them apart.
"""

import re
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from typing import NamedTuple

from autograder.answers.base import UnreadableError

DEEPEST_NESTING = 50
CLOSING = {"(": ")", "[": "]", "{": "}"}
VULGAR_FRACTIONS = "½⅓⅔¼¾⅕⅖⅗⅘⅙⅚⅛⅜⅝⅞"


class Token(NamedTuple):
    kind: str
    """`number`, `word`, `name`, `quoted name`, `end`, or else the plain form of a sign."""
    text: str
    gap: str = ""
    """What stands before it: nothing, a space or a line break."""


Tokens = Sequence[Token]
END = Token("end", "")

_SPELLINGS = {
    "->": r"→ ⟶ ⇒ ⟹ ➔ ➝ ➞ ➜ ➡ ➙ ➛ ➤ ⇨ ⇢ ↦ ⇾ ⭢ => \implies \mapsto \to \rightarrow"
    r" \longrightarrow \Rightarrow",
    "<-": r"← ⟵ ⇐ ⟸ ⬅ ↤ ⇽ ⭠ \gets \leftarrow \longleftarrow \Leftarrow",
    "<->": r"↔ ⟷ ⇔ ⟺ ⇄ ⇆ \leftrightarrow \Leftrightarrow",
    "≺": r"\prec",
    "*": r"× ∗ ✕ ⨯ ⋅ ∙ \cdot \times \ast",
    "/": r"÷ ⁄ ∕ \div",
    "^": "**",
    "=": r"≈ ≃ ≅ ≐ ~ ~= =~ := \approx \simeq \sim",
    "|": r"∣ │ ¦ \| \mid \vert",
    "∪": r"\cup",
    "∅": r"⌀ \emptyset \varnothing",
    "√": r"\sqrt",
    "⊤": r"\top \intercal",
    "frac": r"\frac \dfrac \tfrac",
    "{": r"\{ \lbrace",
    "}": r"\} \rbrace",
    "(": r"⟨ \langle",
    ")": r"⟩ \rangle",
    "%": r"\%",
    ",": "{,} 、",
    '"': '"""',
    "...": "… \\dots \\ldots",
}
_KINDS = {text: kind for kind, texts in _SPELLINGS.items() for text in texts.split()}
_SUPERSCRIPTS = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁺ᵀ", "0123456789-+T")
_RAISED = "".join(map(chr, _SUPERSCRIPTS))
_COMMANDS = "|".join([text[1:] for text in _KINDS if text[0] == "\\" and text[1:].isalpha()])
_LAYOUT = "q?quad|left|right|middle|[bB]igg?[lr]?|boxed|displaystyle"
_RULES = {
    "space": rf"[ $]+|\\+(?:[,;:! ()[\]]|(?:{_LAYOUT})(?![a-z]))(?<!\\\\ )",
    "line": r"\n|<br ?/?>|\\n(?![a-z])|\\n(?=p\()",
    # A point at the very end is a full stop.
    "number": r'(?:[0-9]+(?:_[0-9]+)*(?:\.(?!\.|["$]*$)[0-9]*)?|\.[0-9]+)'
    rf"(?: ?[eE] ?[-+] ?[0-9]+|[eE][0-9]+)?|[{VULGAR_FRACTIONS}]",
    "times": r"(?:(?<=[0-9)%])|(?<=[0-9)%] ))[xX](?=\.?[0-9])",
    "raised": f"[{_RAISED}]+",
    "module": r"(?:np|numpy|jnp|torch|[mM]ath|fractions|decimal|sp|sympy)\.(?=[A-Za-z])",
    "dtype": r", ?dtype ?= ?(?:np\.|torch\.)?float(?:32|64)?(?=\))",
    "word": rf"π|[^\W\d{_RAISED}][^\W{_RAISED}]*",
    "arrow": r"<(?:-+|=+)>|<-+|<==+|-+>>?|==+>",
    "matrix": r"\\+(?:begin|end)\{(?:(?:[bp]|small)?matrix|array(?:\}\{[clr]+)?)\}",
    "command": rf"\\+(?:(?:{_COMMANDS})(?![a-z])|[{{}}%|])",
    "row": r"\\\\+(?![A-Za-z])",
    "escape": r'\\+(?=[A-Za-z"])',
    "sign": r'"""|\.\.\.|\*\*|=>|<=|==|~=|=~|:=|\{,\}|.',
}
_SILENT = ("module", "dtype", "escape")
_BOXED = re.compile(r"\\+boxed\{(.*)\}(?=[$.\"]*$)")
_FONT = re.compile(
    r"\\+(?:text\w{0,2}|math\w{2,3}|operatorname|boldsymbol|hat|vec)\{([^{}]*)\}|(?<=_)\{(\w+)\}"
)


@cache
def _scanner() -> re.Pattern[str]:
    """Compiled late, as a notebook of plain answers never needs it."""
    return re.compile("|".join([f"(?P<{rule}>{pattern})" for rule, pattern in _RULES.items()]))


@lru_cache(maxsize=256)
def _name_scanner(names: str) -> re.Pattern[str]:
    """The `=` in `CO2=>5` begins no arrow if `>5` is a name."""
    rules = f'(?P<quoted>"(?:{names})")|(?P<name>{names})|(?P<equals>=(?={names}))'
    return re.compile(rules, re.IGNORECASE)


def _matches(text: str, names: str) -> Iterator[re.Match[str]]:
    """A name such as `dog-out` looks like syntax, so names are tried first."""
    if not names:
        yield from _scanner().finditer(text)
        return
    name, other, position = _name_scanner(names).match, _scanner().match, 0
    while found := name(text, position) or other(text, position):
        yield found
        position = found.end()


@lru_cache(maxsize=256)
def tokenise(text: str, names: str = "") -> Tokens:
    """`names` is a pattern for the nodes or states that the answer may hold."""
    if "{" in text and "\\{" not in names:
        text = _BOXED.sub(r"\1", text)
        text = _FONT.sub(r"\1\2", text)
    tokens, gap = [], ""
    for found in _matches(text, names):
        rule, typed = found.lastgroup, found[0]
        if rule in ("number", "word", "name"):
            tokens.append(Token(rule, typed, gap))
            gap = ""
        elif rule == "space":
            gap = gap or " "
        elif rule == "line":
            gap = "\n"
        elif rule == "module" and text.startswith("e", found.end()):
            tokens.append(Token("module", typed, gap))  # np.e is a number, and a lone e is not.
            gap = ""
        elif rule == "raised":
            raised = tokenise(typed.translate(_SUPERSCRIPTS))
            tokens += [Token("^", "^"), Token("{", "{"), *raised, Token("}", "}")]
            gap = ""
        elif rule not in _SILENT:
            tokens.append(_token(rule, typed, gap))
            gap = ""
    return tuple(tokens)


def _token(rule: str | None, typed: str, gap: str) -> Token:
    kind: str
    match rule:
        case "quoted":
            return Token("quoted name", typed[1:-1], gap)
        case "times":
            kind = "*"
        case "arrow":
            kind = "<-" if typed[-1] != ">" else "<->" if typed[0] == "<" else "->"
        case "matrix":
            kind = "[" if "begin" in typed else "]"
        case "command":
            kind = _KINDS["\\" + typed.lstrip("\\")]
        case "row":
            kind = ";"
        case _:
            kind = _KINDS.get(typed, typed)
    return Token(kind, typed, gap)


def split(tokens: Tokens, *kinds: str) -> list[Tokens]:
    """The pieces between those tokens of these kinds that are outside all brackets."""
    pieces: list[Tokens] = []
    depth = start = 0
    for position, token in enumerate(tokens):
        if token.kind in CLOSING:
            depth += 1
        elif token.kind in (")", "]", "}"):
            depth -= 1
        elif not depth and token.kind in kinds:
            pieces.append(tokens[start:position])
            start = position + 1
    return [*pieces, tokens[start:]]


def check_brackets(tokens: Tokens) -> None:
    """For a grammar that passes over brackets."""
    awaited = []
    for token in tokens:
        if token.kind in CLOSING:
            awaited.append(CLOSING[token.kind])
        elif token.kind in (")", "]", "}") and (not awaited or awaited.pop() != token.kind):
            raise UnreadableError(f"Its {token.text} closes nothing.")
    if awaited:
        raise UnreadableError(f"It lacks a {awaited[-1]}.")


def words(tokens: Tokens) -> str:
    """In small letters with one space between them, to look up in a vocabulary."""
    return " ".join([token.text.lower() for token in tokens])


class Parser:
    """A position in a list of tokens, for a grammar that descends through them."""

    expected = "Expected something else."

    def __init__(self, tokens: Tokens) -> None:
        self.tokens = [*tokens, END, END]
        self.position = 0
        self.next = self.tokens[0]
        self.depth = 0

    def take(self) -> Token:
        token = self.next
        if token is END:
            raise UnreadableError(self.expected)
        self.position += 1
        self.next = self.tokens[self.position]
        return token

    def accept(self, kind: str) -> bool:
        if self.next.kind != kind:
            return False
        self.take()
        return True

    def require(self, kind: str) -> None:
        if self.next.kind != kind:
            raise UnreadableError(self.expected)
        if kind != "end":
            self.take()

    def peek(self, offset: int) -> Token:
        """The token after the next one is at 1, and the one taken last at -1."""
        return self.tokens[self.position + offset]

    def descend(self) -> None:
        self.depth += 1
        if self.depth > DEEPEST_NESTING:
            raise UnreadableError(f"Expected nothing nested more than {DEEPEST_NESTING} deep.")
