"""Pictures of scanned pages, for staff. An address names the scan, so it never shows another."""

import re
from contextlib import suppress

from starlette.exceptions import HTTPException
from starlette.responses import Response

from autograder.portal.routes import STAFF, Page
from autograder.portal.visit import Visit, url
from autograder.workflow.course.folder import Assignment
from autograder.workflow.intake.scans.stored import ScannedPage
from autograder.workflow.results.scans import Cutting, picture_of

_SCAN = re.compile(r"([0-9a-f]{8,64})-(\d{1,6})")
_KEPT = {"Cache-Control": "private, max-age=600"}
"""A list of pages comes back after each decision, and would use up a minute's requests."""
_CUT = re.compile(r"\d{1,4}(?:,\d{1,4}){5}")


def picture_address(assignment: Assignment, shown: Cutting | ScannedPage) -> str:
    cutting = shown if isinstance(shown, Cutting) else Cutting(shown)
    address = url("staff", assignment.name, "scan", cutting.page.id)
    if not cutting.rect:
        return address
    return f"{address}?cut={','.join(str(round(n)) for n in (*cutting.rect, *cutting.size))}"


def picture(visit: Visit, name: str, scan: str) -> Response:
    assignment = visit.assignment(name)
    if not (found := _SCAN.fullmatch(scan)):
        raise HTTPException(404)
    cutting = Cutting(ScannedPage(found[1], int(found[2]), "read"))
    if _CUT.fullmatch(cut := visit.query.get("cut", "")):
        left, top, right, bottom, width, height = map(int, cut.split(","))
        if not (left < right <= width and top < bottom <= height <= 2 * width):
            raise HTTPException(404)
        cutting = cutting._replace(rect=(left, top, right, bottom), size=(width, height))
    with suppress(FileNotFoundError, ValueError):  # It has been erased, or the cut has no pixel.
        return Response(picture_of(assignment, cutting), 200, _KEPT, "image/jpeg")
    raise HTTPException(404)


PAGES = [Page("GET", "/staff/{name}/scan/{scan}", picture, STAFF)]
