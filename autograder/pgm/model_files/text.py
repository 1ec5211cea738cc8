"""From bytes to text, and from a fault in the text to a message that says where it is."""

import codecs
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from autograder.errors import InputError
from autograder.pgm.model_files.limits import LONGEST_NAME


class PlacedError(InputError):
    """A fault whose message already begins with its line or field."""


@contextmanager
def at(place: str) -> Iterator[None]:
    """Put the place before the message of a fault that has none yet."""
    try:
        yield
    except PlacedError:
        raise
    except InputError as error:
        raise PlacedError(f"{place}: {error}") from None


def decode(content: bytes, legacy: str = "cp1252") -> str:
    """Unicode text with plain line ends. `legacy` is the encoding to try if it is not Unicode."""
    text = None
    with suppress(UnicodeDecodeError):
        text = content.decode()
    if text is None or "\0" in text:
        from charset_normalizer import from_bytes

        encodings = ["utf_16", "utf_32", "utf_16_le", "utf_16_be"] if b"\0" in content else [legacy]
        if content.startswith(codecs.BOM_UTF8):
            encodings = ["utf_8"]
        match = from_bytes(content, cp_isolation=encodings, threshold=1).best()
        if match is None or "\0" in (text := str(match)):
            raise InputError("This is not text. Unpack it if it is packed, and save it as UTF-8.")
    text = text.lstrip("\ufeff").rstrip("\x1a").replace("\r\n", "\n").replace("\r", "\n")
    # Text pasted from a web page has non-breaking spaces.
    return unicodedata.normalize("NFC", text.replace("\xa0", " "))


def quoted(text: str) -> str:
    """The text for a message, cut short if it is long."""
    return repr(text if len(text) <= 60 else f"{text[:57]}...")


def check_name(name: str) -> None:
    if not name.strip():
        raise InputError("A variable or a state has no name. Give it one.")
    if len(name) > LONGEST_NAME:
        raise InputError(f"The name {quoted(name)} is over the limit of {LONGEST_NAME} characters.")
    if not name.isprintable():
        raise InputError(f"The name {quoted(name)} has an invisible character. Type it again.")
