"""Text that may have been meant as an answer, though it is not on the answer's line.

It is never marked. If a part is otherwise blank and such text can be read, staff have a look.
"""

import re
from collections.abc import Collection, Iterator, Sequence
from functools import lru_cache

from autograder.grading import markers
from autograder.grading.cells import Cell
from autograder.grading.echo import MENTION, PART

_ANCHOR = re.compile(rf'^(?:show_answer\("({PART})"|({PART}) = \.\.\.)', re.MULTILINE)
_LABELLED = re.compile(r'(q\d{1,4}[a-z]?)\b["*`$ ]*(?:==?|:|<-|,|is\b)(.*)', re.IGNORECASE)
_ECHO_END = re.compile(r', "[\w /]+"\).*')
_PRINTED = re.compile(r"""(?:print|display) ?\((?:["'][^"']*["'], ?)?(.*)\)""")
# Without a marker, the next part's text begins with its letter in bold, or with a heading.
_OUR_TEXT = (markers.IN_MARKDOWN, "**(", "## Question")
_MOST_LINES = 20


def find_strays(cells: Sequence[Cell], answered: Collection[str]) -> Iterator[tuple[str, str]]:
    """Parts that are not among `answered`, with text near their cell or after their name."""
    anchors = [
        {echo or dots for echo, dots in _ANCHOR.findall(source)}
        if "q" in source and ("show_answer" in source or "..." in source)
        else set()
        for _, source, _ in cells
    ]
    known = set().union(*anchors)
    for position, (_, source, _) in enumerate(cells):
        names = anchors[position]
        if len(names) == 1 and names.isdisjoint(answered):
            (name,) = names
            lines = _lines(source) + _comments_below_dots(source)
            lines = [line for line in lines if _label(line) not in known]
            for output in filter(None, cells[position].saved_output()):
                lines += _lines(output)
            for following in cells[position + 1 : position + 2]:
                if not following.source.startswith(_OUR_TEXT):
                    lines += [line for line in _lines(following.source) if not _label(line)]
            yield from ((name, text) for line in lines for text in _values(line) if text)
        if (not names or not names.issubset(answered)) and MENTION.search(source):
            for line in _lines(source, comments=True):
                for name, text in _LABELLED.findall(line):
                    if name.lower() not in answered:
                        yield name.lower(), _bare(_ECHO_END.sub("", text).partition(" #")[0])


def _lines(source: str, comments: bool = False) -> list[str]:
    lines = [line.strip()[:1000] for line in source.split("\n", _MOST_LINES)[:_MOST_LINES]]
    return [line for line in lines if line and (comments or not line.startswith("#"))]


def _comments_below_dots(source: str) -> list[str]:
    """Those above the dots are ours, and may hold an example."""
    lines = _lines(source.partition(" = ...")[2], comments=True)
    return [line.lstrip("# ") for line in lines if line[0] == "#" and markers.IN_CODE not in line]


@lru_cache(maxsize=256)
def _values(line: str) -> Sequence[str]:
    """What follows the last label. In `A=0, B=1`, those are no labels."""
    line = line.partition(" #")[0]
    if printed := _PRINTED.fullmatch(line.strip()):
        line = printed[1]
    last = re.split("[=:]", line)[-1]
    return [_bare(last), _bare(line)] if len(re.findall("[=:]", line)) > 1 else [_bare(last)]


def _label(line: str) -> str:
    labelled = _LABELLED.search(line)
    return labelled[1].lower() if labelled else ""


def _bare(text: str) -> str:
    return text.strip("`*$ ").removesuffix(".")
