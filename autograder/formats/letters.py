"""Letters that pdflatex does not know. A .tex file declares those it uses, so still stands alone.

Vietnamese comes from Latin Modern, and a letter with accents is put together. Any other is drawn
from its outline in some font. What is left is shown by its number, such as [U+0E01].
"""

import re
import shutil
import subprocess
import unicodedata
from functools import cache, lru_cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from autograder.document.tex import UNSETTABLE, unescape

_VIETNAMESE = dict(zip("ỶỷỴỵ", range(26, 30), strict=True)) | dict(
    zip(
        "ÀÁÃẢẠÂẦẤẪẨẬĂẰẮẴẲẶÈÉẼẺẸÊỀẾỄỂỆÌÍĨỈàáãảạâầấẫẩậăằắẵẳặèéẽẻẹêềếễểệìíĩỉ"
        "ỊÒÓÕỎỌÔỒỐỖỔỘƠỜỚỠỞỢÙÚŨỦỤƯỪỨỮỬỰỲÝỸịòóõỏọôồốỗổộơờớỡởợùúũủụưừứữửựỳýỹ",
        range(128, 256),
        strict=True,
    )
)
"""Their places in TeX's encoding T5."""

_ACCENTS = dict(
    zip(
        "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030c\u0323\u0327\u0328\u0331",
        "`'^~=u.\"rvdckb",
        strict=True,
    )
)
_ABOVE = 230
_SYSTEM_FONTS = (
    "/System/Library/Fonts/Supplemental/Songti.ttc",
    "/System/Library/Fonts/Supplemental/Arial Unicode.ttf",
    "C:/Windows/Fonts/simsun.ttc",
    "C:/Windows/Fonts/malgun.ttf",
)
_DEJAVU_SIZE = 880
"""In thousandths of the type size. At full size its letters would tower over Latin Modern's."""

_MACROS = r"""
% Letters that pdflatex does not know. \Outline takes a width and a PDF path, in 1/1000 em.
\makeatletter
\def\Letter#1#2{\@namedef{u8:\detokenize{#1}}{\ifmmode\expandafter\mbox\fi{\leavevmode#2}}}
\def\IfBold#1#2{\if b\expandafter\@car\f@series\@nil#1\else#2\fi}
\def\Vietnamese#1{\font\viet=t5-lm\IfBold{bx}{r}10 at\f@size pt \viet\char#1 }
\def\Outline#1#2{\hbox to\dimexpr\f@size pt*#1/1000{\vrule width0pt height.7em\pdfliteral{q
  \f@size\space0 0 \f@size\space0 0 cm .001 0 0 .001 0 0 cm 25 w 1 j #2 \IfBold{B}{f} Q}\hss}}
\makeatother
"""
_WITH_MARKS = re.compile(rf"(?:\w|{UNSETTABLE.pattern})(?:\{{\[\}}U\+03[0-6].\{{\]\}})+")
_START = re.compile(r"^\\begin\{document\}(?:\s*\\begin\{sheet\})?", re.MULTILINE)


def with_letters(source: str, overrides: Path | None) -> str:
    """The source, with each letter that can be set in place of its number."""
    if not (start := _START.search(source)):
        return source
    used: dict[str, str] = {}

    def restored(number: re.Match[str]) -> str:
        if not (definition := _definition(letter := chr(int(number[1], 16)), overrides)):
            return rf"\allowbreak{number[0]}"
        used[letter] = f"\\Letter{{{letter}}}{{{definition}}}\n"
        return letter

    head, body = source[: start.end()], source[start.end() :]
    if not UNSETTABLE.search(body):
        return source
    body = _WITH_MARKS.sub(lambda letter: _accented(unescape(letter[0])) or letter[0], body)
    body = UNSETTABLE.sub(restored, body)
    return head + (_MACROS + "".join(used.values()) if used else "") + body


def missing_letters(source: str) -> str:
    """Those that the source shows by their numbers."""
    return "".join(dict.fromkeys([chr(int(number, 16)) for number in UNSETTABLE.findall(source)]))


@lru_cache(maxsize=4096)
def _definition(letter: str, overrides: Path | None) -> str:
    if letter in _VIETNAMESE:
        return rf"\Vietnamese{{{_VIETNAMESE[letter]}}}"
    if (accented := _accented(letter)) or not _stands_alone(letter):
        return accented
    for path in _font_files(overrides):
        characters, glyphs, units = _font(path)
        if name := characters.get(ord(letter)):
            size = _DEJAVU_SIZE if path.name.startswith("DejaVu") else 1000
            breakable = r"\hskip0pt" * (unicodedata.east_asian_width(letter) == "W")
            return _outline(glyphs, name, size / units) + breakable
    return ""


def _accented(letter: str) -> str:
    """With TeX's own accents, which allow one above and one below."""
    base, *marks = list(unicodedata.normalize("NFD", letter))
    above = [mark for mark in marks if unicodedata.combining(mark) == _ABOVE]
    below = [mark for mark in marks if mark not in above]
    if not (marks and base.isascii() and base.isalpha() and set(marks) <= _ACCENTS.keys()):
        return ""
    base = f"\\{base}" if base in "ij" and above else base
    for mark in (*above, *below):
        base = f"\\{_ACCENTS[mark]}{{{base}}}"
    return base if len(above) <= 1 and len(below) <= 1 else ""


def _stands_alone(letter: str) -> bool:
    """Scripts that run from the right, or whose letters join or change places, would be garbled."""
    return (
        letter.isprintable()
        and not letter.isascii()  # A formula could spell a backslash by its number.
        and not unicodedata.category(letter).startswith("M")
        and unicodedata.bidirectional(letter) not in ("R", "AL", "AN")
        and not "\u0590" <= letter <= "\u109f"
        and not "\u1100" <= letter <= "\u11ff"
        and not "\u1700" <= letter <= "\u1cff"
    )


@cache
def plain_outline(character: str) -> tuple[bytes, int]:
    """A PDF path for a digit or the like, and its width, in thousandths of the type size."""
    characters, glyphs, units = _font(_dejavu() / "DejaVuSerif.ttf")
    name, scale = characters[ord(character)], 1000 / units
    return " ".join(_steps(glyphs, name, scale)).encode(), round(scale * glyphs[name].width)


def _dejavu() -> Path:
    matplotlib = find_spec("matplotlib")
    return Path(str(matplotlib and matplotlib.origin)).parent / "mpl-data/fonts/ttf"


@cache
def _font_files(overrides: Path | None) -> list[Path]:
    dejavu, listed = _dejavu(), list(_SYSTEM_FONTS)
    if program := shutil.which("fc-list"):
        for language in ("zh-cn", "zh-tw", "ja", "ko"):
            command = [program, "--format=%{file}\n", f":lang={language}"]
            found = subprocess.run(command, capture_output=True, text=True, check=False).stdout
            listed += sorted(found.splitlines(), key=lambda file: ("Regular" not in file, file))
    own = sorted(overrides.glob("*")) if overrides else []
    paths = [*own, dejavu / "DejaVuSerif.ttf", dejavu / "DejaVuSans.ttf", *map(Path, listed)]
    return [p for p in paths if p.suffix.lower() in (".ttf", ".otf", ".ttc") and p.is_file()]


@cache
def _font(path: Path) -> tuple[dict[int, str], Any, int]:
    """The glyph of each character, the glyphs, and the units in an em."""
    from fontTools.ttLib import TTFont, TTLibError

    try:
        font = TTFont(path, fontNumber=0, lazy=True)
        return font.getBestCmap() or {}, font.getGlyphSet(), font["head"].unitsPerEm
    except (TTLibError, KeyError, OSError):
        return {}, None, 1


def _steps(glyphs: Any, name: str, scale: float) -> list[str]:
    from fontTools.pens.basePen import BasePen

    steps: list[str] = []

    def step(operator: str) -> Any:
        return lambda *points: steps.append(
            " ".join([*[str(round(scale * n)) for point in points for n in point], operator])
        )

    # The pen takes components apart, and makes quadratic curves cubic.
    pen = BasePen(glyphs)
    pen._moveTo, pen._lineTo, pen._curveToOne, pen._closePath = map(step, "mlch")
    glyphs[name].draw(pen)
    return steps


def _outline(glyphs: Any, name: str, scale: float) -> str:
    steps = _steps(glyphs, name, scale)
    lines = [" ".join(steps[n : n + 4]) for n in range(0, len(steps), 4)]
    path = "\n  ".join(lines)
    return f"\\Outline{{{round(scale * glyphs[name].width)}}}{{{path}}}"
