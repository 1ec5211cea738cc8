"""A student's own paper, as it is given back: beside each mark, and whole.

Feedback is saved with a place for each picture, and gets them only when it goes out. So marking
cuts no picture, and results/ holds no second copy of the scans.
"""

import re
from base64 import b64encode
from io import BytesIO
from itertools import chain
from typing import Literal

from msgspec import Struct

from autograder.formats import html
from autograder.grading.marks import Result
from autograder.workflow.course.folder import Assignment
from autograder.workflow.course.record import load_variant
from autograder.workflow.course.stored import load
from autograder.workflow.decisions.work import OnPaper
from autograder.workflow.intake.scans.stored import picture_path
from autograder.workflow.results.scans import Cutting, PaperView, pictures_of

_PLACE = re.compile(r"<!--handwriting (q\d+[a-z]?)-->")
_PLACE_OF_LINK = "<!--whole paper-->"
_A4 = 595.0, 842.0


class _Saved(Struct):
    format: Literal[1]
    result: Result
    paper: OnPaper | None = None


def marked_paper(assignment: Assignment, student: str) -> PaperView | None:
    """The one that their saved marks rest on, if it was scanned. It needs no lock."""
    if not (path := assignment.marks(student)).exists():
        return None
    saved = load(path, _Saved, f"Delete it, and run `autograder grade {assignment.name}`.")
    if not (saved.paper and saved.paper.scans):
        return None
    return PaperView(assignment, saved.paper, load_variant(assignment, saved.result.variant))


def feedback_to_give(assignment: Assignment, student: str, paper_address: str = "") -> str:
    """Their saved page, with their handwriting. It links to the whole paper, given its address."""
    page = assignment.feedback(student).read_text(encoding="utf-8")
    if not (paper := marked_paper(assignment, student)):
        return page
    # Several parts may have only a whole page to show, which is then shown with the first.
    shown, pictures = set[tuple[str, object]](), dict[str, list[Cutting]]()
    for name in _PLACE.findall(page):
        cuttings = paper.part(name).cuttings
        pictures[name] = [c for c in cuttings if (c.page.id, c.rect) not in shown]
        shown.update((cutting.page.id, cutting.rect) for cutting in cuttings)
    contents = iter(list(pictures_of(assignment, chain(*pictures.values()))))
    figures = {
        name: html.page(
            "handwriting.html",
            assignment.course.templates,
            part=name,
            pictures=[(cutting, b64encode(next(contents)).decode()) for cutting in cuttings],
        )
        for name, cuttings in pictures.items()
    }
    if paper_address:
        link = html.page("whole_paper.html", assignment.course.templates, address=paper_address)
        page = page.replace(_PLACE_OF_LINK, link, 1)
    return _PLACE.sub(lambda place: figures[place[1]], page)


def paper_as_pdf(assignment: Assignment, paper: PaperView) -> bytes:
    """The kept pictures go in as they are, with the extra sheets last."""
    import pikepdf
    from PIL import Image

    pdf, content = pikepdf.new(), BytesIO()
    width = (paper.layout.size if paper.layout else _A4)[0]
    for page in paper.pages:
        jpeg = picture_path(assignment, page).read_bytes()
        with Image.open(BytesIO(jpeg)) as picture:
            across, down = picture.size
        image = pdf.make_stream(
            jpeg,
            Type=pikepdf.Name.XObject,
            Subtype=pikepdf.Name.Image,
            Width=across,
            Height=down,
            ColorSpace=pikepdf.Name.DeviceGray,
            BitsPerComponent=8,
            Filter=pikepdf.Name.DCTDecode,
        )
        height = min(max(width * down / across, 3), 14400)  # All that a PDF's page may have.
        sheet = pdf.add_blank_page(page_size=(width, height))
        sheet.Resources = pikepdf.Dictionary(XObject=pikepdf.Dictionary(Scan=image))
        sheet.Contents = pdf.make_stream(f"{width:.2f} 0 0 {height:.2f} 0 0 cm /Scan Do".encode())
    pdf.save(content, deterministic_id=True)
    return content.getvalue()
