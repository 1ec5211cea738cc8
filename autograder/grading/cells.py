"""The cells of a file that should be a notebook. Only their source is trusted to survive."""

import json
import re
from typing import Any, NamedTuple

_SIGNATURES = {
    rb"%PDF": "a PDF",
    rb"PK\x03\x04|\xd0\xcf\x11\xe0|\{\\rtf": "an office document",
    rb"\x89PNG|\xff\xd8\xff|GIF8": "a picture",
    rb"(?i:<!doctype html|<html)": "a saved web page",
    rb"\\documentclass": "a LaTeX file",
}
_PICTURE = re.compile(r"\(data:image/[a-z]+;base64,[A-Za-z0-9+/=]*+")


class UnusableError(Exception):
    """The file cannot be graded. The message says why."""


class Cell(NamedTuple):
    is_code: bool
    source: str


def read_cells(content: bytes) -> list[Cell]:
    try:
        notebook = json.loads(content, strict=False)
    except (ValueError, RecursionError) as error:
        raise UnusableError(_diagnosis(content, error)) from None
    cells = notebook.get("cells") if isinstance(notebook, dict) else None
    if not isinstance(cells, list):
        raise UnusableError("It is JSON, but not a notebook: it has no cells.")
    return [
        Cell(cell.get("cell_type") not in ("markdown", "raw"), _source(cell.get("source")))
        for cell in cells
        if isinstance(cell, dict)
    ]


def _source(stored: Any) -> str:
    text = "".join(map(str, stored)) if isinstance(stored, list) else str(stored or "")
    if "(data:image/" in text:
        text = _PICTURE.sub("(", text)
    if not text.isascii():
        # JSON can spell half a surrogate pair, which no file that we write could hold.
        text = text.encode(errors="replace").decode()
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def _diagnosis(content: bytes, error: Exception) -> str:
    start = content[:1024].removeprefix(b"\xef\xbb\xbf").lstrip()
    if not start.strip(b"\0"):
        return "It is empty."
    if re.match(rb"\x1f\x8b|Rar!|7z\xbc\xaf", start):
        return "It is an archive other than zip. Unpack it, and grade the folder."
    for signature, what in _SIGNATURES.items():
        if re.match(signature, start):
            return f"It is {what}, not a notebook. Ask for the .ipynb file."
    if not start.startswith(b"{"):
        return "It is not a notebook. Ask for the .ipynb file."
    if isinstance(error, UnicodeDecodeError) and error.end < len(error.object):
        return "It was saved in an encoding other than UTF-8. Ask for it as Jupyter saves it."
    if (
        isinstance(error, json.JSONDecodeError)
        and len(error.doc) - error.pos > len("\\u1234")
        and not error.msg.startswith("Unterminated")
    ):
        return f"It is damaged at line {error.lineno}: {error.msg}. Ask for it again."
    if isinstance(error, RecursionError):
        return "It is nested too deeply to be a notebook."
    return "It is cut off before its end. Ask for it again."
