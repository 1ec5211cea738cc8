"""XML as a small tree with line numbers, lower-case names and no namespaces."""

import codecs
import re
from dataclasses import dataclass, field
from xml.sax import SAXParseException
from xml.sax.handler import ContentHandler, feature_external_ges
from xml.sax.xmlreader import AttributesImpl

from defusedxml import DefusedXmlException
from defusedxml.expatreader import DefusedExpatParser

from autograder.errors import InputError
from autograder.pgm.model_files.limits import DEEPEST_NESTING, MOST_ELEMENTS, check_limit
from autograder.pgm.model_files.text import PlacedError, at, decode

_ENCODING = re.compile(rb"""\s*<\?xml[^>]*encoding\s*=\s*["']([\w-]+)""")
# Some versions of pyAgrum write a comment with one dash at each end.
_FAULTY_COMMENT = re.compile(r"<!- [^<>\n]*->")


@dataclass(slots=True)
class Element:
    tag: str
    attributes: dict[str, str]
    place: str
    children: list["Element"] = field(default_factory=list)
    pieces: list[str] = field(default_factory=list)

    @property
    def text(self) -> str:
        if self.children:
            raise InputError(f"<{self.tag}> must hold only text. Remove the tags inside it.")
        return "".join(self.pieces).strip()

    def all(self, *tags: str) -> list["Element"]:
        return [child for child in self.children if child.tag in tags]

    def one(self, tag: str) -> "Element":
        if len(found := self.all(tag)) != 1:
            raise InputError(f"<{self.tag}> needs one <{tag}>, and has {len(found)}.")
        return found[0]

    def words(self, tag: str) -> list[str] | None:
        """The words in the child with this tag, if there is one that has any."""
        return (self.one(tag).text.split() or None) if self.all(tag) else None


class _Handler(ContentHandler):
    def __init__(self, parser: DefusedExpatParser) -> None:
        super().__init__()
        self.open = [Element("", {}, "")]
        self._parser, self._elements = parser, 0

    def startElement(self, name: str, attrs: AttributesImpl) -> None:  # noqa: N802
        attributes = {_plain(key): value for key, value in attrs.items()}
        element = Element(_plain(name), attributes, f"line {self._parser.getLineNumber()}")
        self._elements += 1 + len(attributes)
        if self._elements > MOST_ELEMENTS or len(self.open) > DEEPEST_NESTING:
            with at(element.place):
                check_limit(len(self.open), DEEPEST_NESTING, "levels of nesting")
                check_limit(self._elements, MOST_ELEMENTS, "elements and attributes")
        self.open[-1].children.append(element)
        self.open.append(element)

    def endElement(self, name: str) -> None:  # noqa: N802
        self.open.pop()

    def characters(self, content: str) -> None:
        self.open[-1].pieces.append(content)

    def skippedEntity(self, name: str) -> None:  # noqa: N802
        raise DefusedXmlException(name)


def _plain(name: str) -> str:
    return name.rpartition(":")[2].lower()


def parse_xml(content: bytes) -> Element:
    text = _FAULTY_COMMENT.sub("", decode(content, _declared_encoding(content)))
    start = text.lstrip()
    # A declaration must come first, so it moves above any blank lines.
    first, end, rest = start.partition(">")
    text = first + end + "\n" * text.count("\n", 0, len(text) - len(start)) + rest
    # Entities are refused. A reference to a DTD is common, and is passed over without a look.
    parser = DefusedExpatParser(forbid_entities=True, forbid_external=False)
    parser.setFeature(feature_external_ges, False)
    parser.setContentHandler(handler := _Handler(parser))
    try:
        parser.feed(text)
        parser.close()
    except SAXParseException as error:
        raise PlacedError(
            f"line {error.getLineNumber()}: The XML is faulty: {error.getMessage()}. "
            "Correct it, or save the network again."
        ) from None
    except DefusedXmlException:
        raise InputError("It uses XML entities, which are not read. Remove them.") from None
    return handler.open[0].children[0]


def _declared_encoding(content: bytes) -> str:
    """What a file that is not Unicode is written in."""
    declared = _ENCODING.match(content[:200])
    try:
        name = codecs.lookup(declared[1].decode()).name if declared else "utf-8"
    except LookupError:
        name = "utf-8"
    return "cp1252" if name.startswith("utf") or name in ("ascii", "iso8859-1") else name
