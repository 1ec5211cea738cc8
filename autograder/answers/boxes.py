"""An answer on paper: what its boxes are, and the text that their contents stand for.

A box's content is what is written in it or, for a box to tick, its value if it is ticked. That of
an empty box is "".
"""

from collections.abc import Sequence

from autograder.answers import Answer, Assignment, Choice, Matrix, NodeSet, UnreadableError, YesNo
from autograder.paper import Box

EMPTY_SET = "[]"
"""The value of the box for a set with no node, which is not the same as no answer."""
_MOST_NODES = 40
"""A set from among more is written."""


def tick_values(answer: Answer) -> tuple[str, ...]:
    """Of its boxes to tick, if it is ticked. They never depend on the key."""
    if isinstance(answer, YesNo):
        return ("True", "False")
    if isinstance(answer, Choice):
        return answer.options
    if isinstance(answer, NodeSet) and len(answer.nodes) <= _MOST_NODES:
        return (*answer.details(), EMPTY_SET)
    return ()


def entry_count(answer: Answer) -> int:
    """How many boxes it has if each entry is written in its own."""
    return len(answer.key) if isinstance(answer, Matrix | Assignment) else 1


def text_from_boxes(answer: Answer, boxes: Sequence[Box], contents: Sequence[str]) -> str:
    """What `answer.read` takes, or "" if every box is empty.

    Raises `UnreadableError` if the boxes make no one answer, as when True and False are ticked.
    """
    filled = [content for _, content in zip(boxes, contents, strict=True) if content.strip()]
    if not filled:
        return ""
    if boxes[0].value is not None:
        return _ticked(answer, filled)
    if len(boxes) == 1 and not isinstance(answer, Assignment):
        return filled[0]
    if len(filled) < len(boxes):
        raise UnreadableError("Some of its boxes are filled in, and others are empty.")
    if isinstance(answer, Assignment) and len(boxes) == len(answer.key):
        return answer.write(dict(zip(answer.key, filled, strict=True)))
    if isinstance(answer, Matrix):
        return answer.from_entries(filled)
    return filled[0]


def is_right(answer: Answer, text: str) -> bool:
    """Whether it earns full marks by itself."""
    value = answer.reading(text)
    return value is not None and answer.mark(value).credit == 1


def _ticked(answer: Answer, values: Sequence[str]) -> str:
    if isinstance(answer, NodeSet):
        if EMPTY_SET in values and len(values) > 1:
            raise UnreadableError("The empty set is ticked, and so is a node.")
        return answer.write([value for value in values if value != EMPTY_SET])
    if len(values) > 1:
        raise UnreadableError("More than one box is ticked.")
    return values[0]


def contents_for(answer: Answer, boxes: Sequence[Box], text: str) -> list[str]:
    """How a student would put this answer into the boxes: the reverse of `text_from_boxes`."""
    if not text:
        return [""] * len(boxes)
    if boxes[0].value is not None:
        value = answer.read(text)
        ticked = (value or [EMPTY_SET]) if isinstance(answer, NodeSet) else [str(value)]
        return [box.value if box.value and box.value in ticked else "" for box in boxes]
    if isinstance(answer, Assignment) and len(boxes) == len(answer.key):
        return [state for _, state in answer.read(text)]
    if isinstance(answer, Matrix) and len(boxes) > 1:
        return [answer.entry.write(entry) for entry in answer.read(text)]
    return [text]
