"""A neutral document: what the wording becomes, the record stores and every format reads."""

from msgspec import Struct

from autograder.document.figure import Figure


class Node(Struct, frozen=True, array_like=True, gc=False, tag=str.lower):
    """Stored as `[tag, *fields]`, so a new field goes last and has a default."""


class Formula(Node, frozen=True):
    tex: str


class Code(Node, frozen=True):
    text: str


class Emphasis(Node, frozen=True):
    content: "Text"
    strong: bool = False


Inline = str | Formula | Code | Emphasis
Text = list[Inline]


class Heading(Node, frozen=True):
    content: Text


class Paragraph(Node, frozen=True):
    content: Text


class Equation(Node, frozen=True):
    tex: str


class Listing(Node, frozen=True):
    code: str


class Items(Node, frozen=True):
    items: list[Text]
    numbered: bool = False


class Table(Node, frozen=True, omit_defaults=True):
    header: list[Text]
    rows: list[list[Text]]
    caption: str = ""


class Row(Node, frozen=True):
    """Figures and tables side by side, as far as the page allows."""

    items: list[Figure | Table]


Block = Heading | Paragraph | Equation | Listing | Items | Table | Figure | Row
Document = list[Block]
