"""Taking a batch of documents apart, and putting copies together for the print shop."""

import re
from collections import defaultdict
from collections.abc import Iterable
from contextlib import ExitStack
from io import BytesIO
from pathlib import Path

from pikepdf import Dictionary, Name, Object, Page, Pdf

from autograder.files import replacing
from autograder.formats.pdf_fonts import Font, UnusualError
from autograder.formats.pdf_frames import Frame, take_frames

# In a string, pdfTeX writes spaces and parentheses in octal, so text never looks like an operator.
_FONT = re.compile(rb"(/F\d+)(?= [\d.]+ Tf)")
_STRING = re.compile(rb"\(([^()]*)\)")
_OCTAL = re.compile(rb"\\([0-7]{3})")
_PLAIN_PAGE = {"/Type", "/Contents", "/MediaBox", "/Parent", "/Resources"}


class Batch:
    """What pdflatex made of many documents in one run."""

    def __init__(self, content: bytes) -> None:
        self._pdf = Pdf.open(BytesIO(content))
        self._pages = [page.obj for page in self._pdf.pages]
        self._fonts: dict[bytes, Font] = {}

    def take_frames(self, first: int, end: int) -> list[Frame]:
        return take_frames(self._pages[first:end])

    def document(self, first: int, end: int) -> bytes:
        """These pages as a file of their own. Nothing in it tells of the batch."""
        pdf, fonts = Pdf.new(), Dictionary()
        resources = pdf.make_indirect(Dictionary())
        numbers: dict[bytes, bytes] = {}
        texts: dict[bytes, list[bytes]] = defaultdict(list)
        for page in self._pages[first:end]:
            if set(page.keys()) - _PLAIN_PAGE or set(page.Resources.keys()) - {"/Font", "/ProcSet"}:
                raise UnusualError
            pieces = _FONT.split(page.Contents.read_bytes())
            for n in range(1, len(pieces), 2):
                if (name := pieces[n]) not in self._fonts:
                    self._fonts[name] = Font(page.Resources.Font[name.decode()])
                texts[name].append(pieces[n + 1])
                pieces[n] = numbers.setdefault(name, b"/F%d" % len(numbers))
            size, content = Object.parse(page.MediaBox.unparse()), pdf.make_stream(b"".join(pieces))
            sheet = Dictionary(Type=Name.Page, MediaBox=size, Contents=content, Resources=resources)
            pdf.pages.append(Page(pdf.make_indirect(sheet)))
        for name, number in numbers.items():
            fonts[number.decode()] = self._fonts[name].embedded(pdf, _codes(b"".join(texts[name])))
        resources.Font = fonts
        pdf.save(saved := BytesIO(), deterministic_id=True, fix_metadata_version=False)
        return saved.getvalue()


def _codes(content: bytes) -> list[int]:
    text = b"".join(_STRING.findall(content))
    return sorted({*_OCTAL.sub(b"", text), *[int(code, 8) for code in set(_OCTAL.findall(text))]})


def collate(copies: Iterable[Path], path: Path) -> None:
    with ExitStack() as opened, replacing(path) as scratch:
        pile = Pdf.new()
        for copy in copies:
            pile.pages.extend(opened.enter_context(Pdf.open(BytesIO(copy.read_bytes()))).pages)
        pile.save(scratch, deterministic_id=True)
