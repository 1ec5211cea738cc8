"""A question in two columns: its graph on the left, and its parts on the right."""

from math import ceil
from typing import NamedTuple

from autograder.document import Document, Items, Paragraph, Row
from autograder.document.figure import Figure
from autograder.formats.sizes import size_of
from autograder.question import Question

_WIDEST_LEFT, _MOST_SHRINKING = 230, 0.8
"""A graph that is a little too wide is scaled down."""
_NEED_THE_WHOLE_LINE = ("function", "written", "matrix", "vector")


class Columns(NamedTuple):
    above: Document
    left: Document
    width: int
    """Of the left column, in points."""
    right: Document
    """What is left of the question's text. The parts follow it."""


def in_columns(question: Question) -> Columns | None:
    """None unless it has one narrow graph, perhaps with a table that can go below it."""
    prompt = question.prompt
    places = [(n, block) for n, block in enumerate(prompt) if isinstance(block, Figure | Row)]
    if len(places) != 1 or any(p.answer.shape in _NEED_THE_WHOLE_LINE for p in question.parts):
        return None
    ((place, block),) = places
    right = prompt[place + 1 :]
    if not all(isinstance(text, Paragraph | Items) for text in right):
        return None
    exhibits = block.items if isinstance(block, Row) else [block]
    graphs = [exhibit for exhibit in exhibits if isinstance(exhibit, Figure)]
    if len(graphs) != 1 or graphs[0].small or len(exhibits) > 2:
        return None
    width = ceil(max(size_of(exhibit)[0] for exhibit in exhibits)) + 2
    if width * _MOST_SHRINKING > _WIDEST_LEFT:
        return None
    return Columns(prompt[:place], [block], min(width, _WIDEST_LEFT), right)
