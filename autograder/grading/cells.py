"""The cells of a file that should be a notebook. Only their source is trusted to survive."""

import json
import re
from typing import Any, NamedTuple, TypeVar

import msgspec
from msgspec import Raw, Struct

T = TypeVar("T")

MOST_CELLS = 5000
MOST_SOURCE = 2_000_000
"""Characters in all cells, pictures aside."""
_LARGEST_OUTPUT_READ = 2**20

_SIGNATURES = {
    rb"%PDF": "a PDF",
    rb"PK\x03\x04|\xd0\xcf\x11\xe0|\{\\rtf": "an office document",
    rb"\x89PNG|\xff\xd8\xff|GIF8": "a picture",
    rb"(?i:<!doctype html|<html)": "a saved web page",
    rb"\\documentclass": "a LaTeX file",
}
# The first way, for Markdown's brackets, is several times as fast.
PICTURE = re.compile(
    r"data:image/[a-z+]+;base64,(?:(?<=\(data:image/png;base64,)[^)]*+(?=\))|[A-Za-z0-9+/=]*+)"
)
# Notebook tools write these, though JSON forbids them: NaN, and half of a surrogate pair.
_NOT_JSON = re.compile(
    rb"(?P<number>NaN|-?Infinity)(?=,?\r?\n)"
    rb"|(?P<keep>\\\\|\\ud[89ab]\w\w\\ud[c-f]\w\w)|\\ud[89a-f]\w\w"
)


class UnusableError(Exception):
    """The file cannot be graded. The remedy, if there is one, is addressed to staff."""

    def __init__(self, cause: str, remedy: str = "") -> None:
        super().__init__(cause, remedy)
        self.cause = cause
        self.remedy = remedy

    def __str__(self) -> str:
        return f"{self.cause} {self.remedy}".strip()


class _Output(Struct, gc=False):
    text: str | list[str] = ""
    data: dict[str, Raw] = {}


class _StoredCell(Struct, gc=False):
    source: str | list[str] | None
    cell_type: str | None = "code"
    outputs: Raw = Raw(b"[]")
    """Left unparsed: outputs can be huge, and few are needed."""


class _Notebook(Struct):
    cells: list[_StoredCell]


class Cell(NamedTuple):
    is_code: bool
    source: str
    outputs: Raw = Raw(b"[]")

    def saved_output(self) -> tuple[str, str]:
        """What the cell printed when the student last ran it, and the value that it ended with."""
        if not len(b"[]") < len(self.outputs) <= _LARGEST_OUTPUT_READ:
            return "", ""
        try:
            outputs = msgspec.json.decode(self.outputs, type=list[_Output])
            shown = [o.data["text/plain"] for o in outputs if "text/plain" in o.data][-1:]
            value: Any = msgspec.json.decode(shown[0], type=str | list[str]) if shown else ""
        except (msgspec.DecodeError, UnicodeDecodeError):
            return "", ""
        return "".join(["".join(output.text) for output in outputs]), "".join(value)


def read_cells(content: bytes) -> list[Cell]:
    try:
        stored = decode(content, _Notebook).cells
    except (ValueError, RecursionError, msgspec.DecodeError) as error:
        raise _diagnosis(content, error) from None
    if len(stored) > MOST_CELLS:
        raise UnusableError(f"It has more than the limit of {MOST_CELLS:,} cells.")
    cells = [Cell(c.cell_type not in ("markdown", "raw"), _source(c), c.outputs) for c in stored]
    if sum([len(cell.source) for cell in cells]) > MOST_SOURCE:
        raise UnusableError(f"Its cells hold more than the limit of {MOST_SOURCE:,} characters.")
    return cells


def decode(content: bytes, shape: type[T]) -> T:
    """JSON as notebook tools write it."""
    if (encoding := json.detect_encoding(content)) != "utf-8":
        content = content.decode(encoding).encode()
    try:
        return msgspec.json.decode(content, type=shape)
    except msgspec.ValidationError:
        raise
    except msgspec.DecodeError:
        return msgspec.json.decode(_NOT_JSON.sub(_as_json, content), type=shape)


def _as_json(found: re.Match[bytes]) -> bytes:
    return b"null" if found["number"] else found["keep"] or b"?"


def whole_notebook(content: bytes) -> dict[str, Any]:
    """Of a file that `read_cells` takes, with its pictures and outputs."""
    text = content.decode(json.detect_encoding(content), errors="replace")
    return decode(text.encode(), dict[str, Any])


def whole_cells(content: bytes) -> list[dict[str, Any]]:
    """Each source is one string."""
    return [cell | {"source": _text(cell["source"])} for cell in whole_notebook(content)["cells"]]


def _source(cell: _StoredCell) -> str:
    text = _text(cell.source)
    return PICTURE.sub("", text) if "data:image/" in text else text


def _text(source: str | list[str] | None) -> str:
    text = "".join(source) if isinstance(source, list) else source or ""
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def _diagnosis(content: bytes, error: Exception) -> UnusableError:
    start = content[:1024].removeprefix(b"\xef\xbb\xbf").lstrip()
    if not start.strip(b"\0"):
        return UnusableError("It is empty.")
    if re.match(rb"\x1f\x8b|Rar!|7z\xbc\xaf", start):
        return UnusableError("It is an archive other than zip.", "Pack its files as a zip instead.")
    for signature, what in _SIGNATURES.items():
        if re.match(signature, start):
            return UnusableError(f"It is {what}, not a notebook.", "Ask for the .ipynb file.")
    if not start.startswith(b"{"):
        return UnusableError("It is not a notebook.", "Ask for the .ipynb file.")
    if isinstance(error, msgspec.ValidationError):
        return UnusableError(f"It is JSON, but not a notebook with cells ({error}).")
    if isinstance(error, UnicodeDecodeError):
        cause = "It was saved in an encoding other than UTF-8."
        return UnusableError(cause, "Ask for it as Jupyter saves it.")
    if isinstance(error, RecursionError):
        return UnusableError("It is nested too deeply to be a notebook.")
    if position := re.search(r"\(byte (\d+)\)", str(error)):
        line = content.count(b"\n", 0, int(position[1])) + 1
        return UnusableError(f"It is damaged at line {line}: {error}.", "Ask for it again.")
    return UnusableError("It is cut off before its end.", "Ask for it again.")
