"""Cutting a font that pdflatex embedded for many documents down to what one of them uses.

The result depends only on the characters asked for, and never on the other documents. Type 1 is
encrypted, which is slow to write, so the outlines go into the Compact Font Format.
"""

import re
import struct
from collections.abc import Sequence
from functools import cached_property, lru_cache
from hashlib import sha256
from itertools import accumulate
from typing import Any
from unicodedata import normalize

from fontTools import agl
from fontTools.cffLib import cffStandardStringMapping, cffStandardStrings
from fontTools.misc.eexec import decrypt
from fontTools.misc.psCharStrings import T1CharString
from fontTools.pens.recordingPen import DecomposingRecordingPen
from fontTools.pens.t2CharStringPen import T2CharStringPen
from pikepdf import Dictionary, Name, Object, Pdf

_EEXEC_KEY, _CHARSTRING_KEY = 55665, 4330
_ENTRY = re.compile(rb"(?:dup (\d+)|/(\S+)) (\d+) (?:RD|-\|) ")
_THOUSANDTHS = re.compile(rb"/FontMatrix\s*\[\s*0?\.001 0 0 0?\.001 0 0\s*\]")
_METRICS = ("/Ascent", "/CapHeight", "/Descent", "/FontBBox", "/ItalicAngle", "/StemV")
_OUTLINES: dict[tuple[str, str], bytes] = {}
"""By font and glyph. Every batch needs much the same ones."""


class UnusualError(Exception):
    """The document holds something that cannot be lifted out of its batch."""


class Font:
    def __init__(self, font: Object) -> None:
        if font.Subtype != Name.Type1 or "/FontFile" not in font.get("/FontDescriptor", {}):
            raise UnusualError
        descriptor = font.FontDescriptor
        program, clear = descriptor.FontFile.read_bytes(), int(descriptor.FontFile.Length1)
        if not _THOUSANDTHS.search(program, 0, clear):
            raise UnusualError
        self._encrypted = program[clear:]
        self._name = str(font.BaseFont)[1:].rpartition("+")[2]
        self._metrics = Dictionary({key: descriptor[key] for key in _METRICS}).unparse()[2:-2]
        widths = font.Widths.unparse(resolved=True).split()[1:-1]
        self._widths = dict(enumerate(widths, start=int(font.FirstChar)))
        built_in = re.findall(r"dup (\d+) ?/(\S+) put", program[:clear].decode("latin-1"))
        self._glyphs = {int(code): glyph for code, glyph in built_in}
        code = 0
        for item in font.Encoding.Differences.as_list() if "/Encoding" in font else []:
            if isinstance(item, int):
                code = item
            else:
                self._glyphs[code], code = str(item)[1:], code + 1

    def embedded(self, pdf: Pdf, codes: Sequence[int]) -> Object:
        """The font with just these characters, which are in ascending order."""
        if not all(code in self._glyphs for code in codes):
            raise UnusualError
        glyphs = {code: self._glyphs[code] for code in codes}
        digest = sha256(repr((self._name, glyphs)).encode()).digest()
        name = "".join([chr(65 + byte % 26) for byte in digest[:6]]) + f"+{self._name}"
        outlines = {glyph: self._outline(glyph) for glyph in (".notdef", *glyphs.values())}
        descriptor = Object.parse(
            b"<</Type/FontDescriptor/Flags 4/FontName/%b%b>>" % (name.encode(), self._metrics)
        )
        descriptor.FontFile3 = pdf.make_stream(_compact(name, outlines), Subtype=Name.Type1C)
        span = range(codes[0], codes[-1] + 1)
        widths = b" ".join([self._widths[code] if code in glyphs else b"0" for code in span])
        differences = " ".join([f"{code}/{glyph}" for code, glyph in glyphs.items()])
        font = Object.parse(
            f"<</Type/Font/Subtype/Type1/BaseFont/{name}/FirstChar {span[0]}/LastChar {span[-1]}"
            f"/Widths[{widths.decode()}]/Encoding<</Differences[{differences}]>>>>".encode()
        )
        font.FontDescriptor = pdf.make_indirect(descriptor)
        font.ToUnicode = pdf.make_stream(_to_unicode(glyphs))
        return pdf.make_indirect(font)

    def _outline(self, glyph: str) -> bytes:
        if (key := (self._name, glyph)) not in _OUTLINES:
            if glyph not in self._charstrings:
                raise UnusualError
            charstring, drawn = self._charstrings[glyph], DecomposingRecordingPen(self._charstrings)
            charstring.draw(drawn)
            pen = T2CharStringPen(charstring.width, None)
            drawn.replay(pen)
            converted = pen.getCharString(optimize=False)
            converted.compile()
            _OUTLINES[key] = converted.bytecode
        return _OUTLINES[key]

    @cached_property
    def _charstrings(self) -> dict[str, Any]:
        private = decrypt(self._encrypted, _EEXEC_KEY)[0]
        padding = int(found[1]) if (found := re.search(rb"/lenIV (\d+)", private)) else 4
        subroutines: dict[int, Any] = {}
        charstrings, end = {}, 0
        while entry := _ENTRY.search(private, end):
            end = entry.end() + int(entry[3])
            code = decrypt(private[entry.end() : end], _CHARSTRING_KEY)[0][padding:]
            if entry[1]:
                subroutines[int(entry[1])] = T1CharString(code, subrs=subroutines)
            else:
                charstrings[entry[2].decode()] = T1CharString(code, subrs=subroutines)
        return charstrings


def _compact(name: str, outlines: dict[str, bytes]) -> bytes:
    """A font in the format of Adobe's Technical Note 5176."""
    own = [glyph for glyph in outlines if glyph not in cffStandardStringMapping]
    ids = [
        len(cffStandardStrings) + own.index(glyph)
        if glyph in own
        else cffStandardStringMapping[glyph]
        for glyph in outlines
    ]
    charset = struct.pack(f">B{len(ids) - 1}H", 0, *ids[1:])
    charstrings, private = _index(list(outlines.values())), b"\x8b\x14"  # defaultWidthX is 0.

    def head(start: int) -> bytes:
        middle = start + len(charset)
        # Five-byte operands, and the operators charset, CharStrings and Private.
        top = struct.pack(
            ">BiBBiBBiBiB",
            *(29, start, 15, 29, middle, 17, 29, len(private), 29, middle + len(charstrings), 18),
        )
        indexes = [[name.encode()], [top], [glyph.encode() for glyph in own], []]
        return b"\x01\x00\x04\x04" + b"".join(map(_index, indexes))

    return head(len(head(0))) + charset + charstrings + private


def _index(items: Sequence[bytes]) -> bytes:
    if not items:
        return b"\0\0"
    offsets = accumulate(map(len, items), initial=1)
    return struct.pack(f">HB{len(items) + 1}I", len(items), 4, *offsets) + b"".join(items)


def _to_unicode(glyphs: dict[int, str]) -> bytes:
    """What lets a reader search and copy the text."""
    pairs = [
        f"1 beginbfchar\n<{c:02X}> <{u}>\nendbfchar\n"
        for c, g in glyphs.items()
        if (u := _utf16(g))
    ]
    return (
        "/CIDInit /ProcSet findresource begin 12 dict begin begincmap\n"
        "/CIDSystemInfo << /Registry (Adobe) /Ordering (UCS) /Supplement 0 >> def\n"
        "/CMapName /Adobe-Identity-UCS def /CMapType 2 def\n"
        f"1 begincodespacerange\n<00> <FF>\nendcodespacerange\n{''.join(pairs)}"
        "endcmap CMapName currentdict /CMap defineresource pop end end"
    ).encode()


@lru_cache(maxsize=2048)
def _utf16(glyph: str) -> str:
    text: str = agl.toUnicode(glyph)
    return (normalize("NFKC", text) if "ﬀ" <= text <= "ﬆ" else text).encode("utf-16-be").hex()
