"""The places of an exam's boxes, which templates/boxes.tex has pdflatex leave as annotations.

pdfTeX scales and turns an annotation with the text around it, as it does not a saved position.
"""

from collections.abc import Sequence
from io import BytesIO
from typing import NamedTuple

from pikepdf import Array, Dictionary, Name, Object, Pdf

from autograder.paper import Rect


class Frame(NamedTuple):
    page: int
    """From 1."""
    rect: Rect
    owner: str
    """The part as the template names it, or the place on the cover."""
    role: str
    """`write`, `tick` with a label, `value` with its number, or `cover`."""
    label: str


def take_frames(pages: Sequence[Object | Dictionary]) -> list[Frame]:
    """The pages are left without them."""
    frames = []
    for number, page in enumerate(pages, start=1):
        if (annotations := page.get(Name.Annots)) is None:
            continue
        height, others = float(page.MediaBox[3]), []
        for annotation in annotations.as_list():
            if (text := annotation.get(Name.Frame)) is None:
                others.append(annotation)
                continue
            left, bottom, right, top = map(float, annotation.Rect.unparse().split()[1:-1])
            owner, role, label = bytes(text).decode(errors="replace").split("|", 2)
            rect = (left, height - top, right, height - bottom)
            frames.append(Frame(number, rect, owner, role, label))
        del page[Name.Annots]
        if others:
            page.Annots = Array(others)
    return frames


def without_frames(content: bytes) -> tuple[bytes, list[Frame]]:
    with Pdf.open(BytesIO(content)) as pdf:
        if not (frames := take_frames([page.obj for page in pdf.pages])):
            return content, []
        pdf.save(saved := BytesIO(), deterministic_id=True)
    return saved.getvalue(), frames
