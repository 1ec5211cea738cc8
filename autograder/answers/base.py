"""What every type of answer provides."""

from ast import literal_eval
from contextlib import suppress
from fractions import Fraction
from typing import Any, ClassVar, NamedTuple, Self

from msgspec import UNSET, Struct
from msgspec.structs import replace

from autograder.answers.remarks import Remark, cuts, respelled

LONGEST_ANSWER = 2000
_LONGEST_WITH_REMARKS = 500
"""Such a text is parsed several times over."""

_FULL_WIDTH = {chr(code + 0xFEE0): chr(code) for code in range(0x21, 0x7F)}
TYPOGRAPHY = str.maketrans(
    _FULL_WIDTH
    | dict.fromkeys("“”„«»‘’‚`´'＇", '"')
    | dict.fromkeys("−–—‐‑‒―─⎯━", "-")
    | dict.fromkeys("\u200b\ufeff\ufe0f")
)


class UnreadableError(Exception):
    """The text has no reading, or more than one. That is never the same as being wrong."""


class RefusedError(UnreadableError):
    """Running it would not help: it has two readings, or is too large to work out."""


class Verdict(NamedTuple):
    credit: Fraction
    """From 0 to 1."""
    remark: str = ""
    for_staff: bool = False
    exhibit: int | None = None
    """Which of the part's exhibits shows what went wrong."""
    clue: str = ""
    """What a wrong value has in common with the key. A named mistake explains it better."""


HALF = Fraction(1, 2)
RIGHT = Verdict(Fraction(1))
WRONG = Verdict(Fraction(0))


class AnswerType(Struct, frozen=True, gc=False, tag_field="type"):
    """A key, with the rules for reading and marking what students type against it."""

    shape: ClassVar[str]
    """The name that a notebook prints beside the answer's line."""
    example: ClassVar[str]
    """How to type an answer in a notebook, as Python. It never depends on the key."""
    hint: ClassVar[str] = ""
    """How to write one on paper or in a web form: a sentence of plain text, if one is needed."""
    wide: ClassVar[bool] = False
    """Whether it needs more room on paper than a number does."""
    may_be_negative: ClassVar[bool] = False
    """If so, the dash of `Answer - 3` has two readings."""
    for_partial_credit: ClassVar[tuple[str, ...]] = ()
    """The fields that bear only on what a wrong answer earns. Each may be unset."""

    def read(self, typed: str) -> Any:
        """The value that the text spells. No code is run."""
        if len(typed) > LONGEST_ANSWER:
            raise UnreadableError(f"It is longer than {LONGEST_ANSWER} characters.")
        text = tidied(typed)
        try:
            return self.parse(text)
        except RefusedError:
            raise
        except UnreadableError:
            if len(text) > _LONGEST_WITH_REMARKS or len(values := self._among_remarks(text)) != 1:
                raise
        return values.pop()

    def _among_remarks(self, text: str) -> set[Any]:
        """The value of each way to part the text into an answer and remarks on it."""
        values = set()
        plain = unquoted(respelled(unquoted(text)))
        for answer, remarks in cuts(plain, self.names(), may_be_negative=self.may_be_negative):
            with suppress(UnreadableError):
                if answer != text:
                    value = self.parse(answer)
                    if all(self.allows(value, remark) for remark in remarks):
                        values.add(value)
        return values

    def names(self) -> tuple[str, ...]:
        """Of the nodes or states, if an answer is a list of them."""
        return ()

    def allows(self, value: Any, remark: Remark) -> bool:
        """Whether the remark neither adds to the value nor contradicts it."""
        return False

    def reading(self, typed: str) -> Any:
        """None if it cannot be read."""
        try:
            return self.read(typed)
        except UnreadableError:
            return None

    def parse(self, text: str) -> Any:
        raise NotImplementedError

    def write(self, value: Any) -> str:
        """Python text that reads back as the value."""
        raise NotImplementedError

    def python(self, value: Any, typed: str) -> str:
        """The value for the student's own code to go on with."""
        with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            if isinstance(literal_eval(typed), list | set | tuple | dict):
                return typed  # In its own order, and of its own type.
        return self.write(value)

    def details(self) -> tuple[str, ...]:
        """What reading needs besides the shape. A notebook prints it, so it tells nothing."""
        return ()

    def key_value(self) -> Any:
        """A right answer, as `read` would give it."""
        raise NotImplementedError

    def key_text(self) -> str:
        return self.write(self.key_value())

    def display(self, value: Any) -> str:
        """The value as a person would write it."""
        return self.write(value)

    def is_unique(self) -> bool:
        """Whether the key is the only right answer."""
        return True

    def display_key(self) -> str:
        return self.display(self.key_value())

    def same(self, value: Any, target: Any) -> bool:
        """Whether a student who gave `value` meant `target`."""
        return bool(value == target)

    def mark(self, value: Any) -> Verdict:
        return RIGHT if self.same(value, self.key_value()) else WRONG

    def is_possible(self, value: Any) -> bool:
        """False for what no such quantity can be, such as a probability above 1."""
        return True

    def is_slip(self, value: Any) -> bool:
        """Whether a wrong value is so near to the key that the student will have worked it out."""
        return False

    def key_alone(self) -> Self:
        """Without the fields for partial credit."""
        unset: dict[str, Any] = dict.fromkeys(self.for_partial_credit, UNSET)
        return replace(self, **unset) if unset else self

    def clearly_wrong(self, value: Any) -> bool:
        """Whether a student who arrives at the value loses marks, however they round it."""
        return self.mark(value).credit < 1


def tidied(typed: str) -> str:
    """With plain quotes and dashes, and single spaces and line breaks."""
    text = typed.translate(TYPOGRAPHY)
    if text.startswith('r"') and text.endswith('"'):
        text = text[1:]
    if "\n" not in text:
        return " ".join(text.split())
    return "\n".join(filter(None, [" ".join(line.split()) for line in text.split("\n")]))


def unquoted(text: str) -> str:
    """The text without the quotes that enclose all of it."""
    inner = text.strip('"')
    whole = '"' not in inner or inner[0] + inner[-1] in ("[]", "{}", "()")
    return inner.strip() if text[:1] == text[-1:] == '"' and whole else text
