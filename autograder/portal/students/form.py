"""Answering in the browser: the form, its draft and its photos."""

from base64 import b64decode
from datetime import datetime
from math import ceil

from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse, Response

from autograder.errors import InputError
from autograder.formats import html
from autograder.grading.held import can_be_shown
from autograder.portal.routes import STUDENT, Page, Upload
from autograder.portal.students.access import handed_in, with_variant
from autograder.portal.visit import Visit, url
from autograder.workflow.online.answer_form import AnswerForm
from autograder.workflow.online.photos import LARGEST_PHOTO, MOST_PHOTOS, shown_ids
from autograder.workflow.online.submitting import SubmissionService

# A browser also sends a file for each field in which none was chosen.
_WITH_PHOTOS = Upload(64 * 2**20, files=200, seconds=300)


def _page(visit: Visit, service: SubmissionService, problem: str = "") -> Response:
    form = service.form
    return visit.page(
        "student/answers",
        400 if problem else 200,
        service=service,
        fields=form.fields(),
        times=_times(form),
        now=_milliseconds(service.now),
        last_attempt=_milliseconds(service.attempts[-1].time) if service.attempts else 0,
        problem=problem,
        largest_photo=LARGEST_PHOTO,
        most_photos=MOST_PHOTOS,
        shown_ids=shown_ids,
    )


def _milliseconds(time: datetime) -> int:
    """Rounded up, so that a change that a page sends back is not older than the one it was."""
    return ceil(round(time.timestamp() * 1000, 3))


def _times(form: AnswerForm) -> dict[str, int]:
    return {field: _milliseconds(change.time) for field, change in form.unsent().items()}


def _photos(visit: Visit, service: SubmissionService) -> dict[str, list[bytes]]:
    chosen = {part: visit.files(f"{part}-photo") for part in service.variant.answers}
    return {part: [file.file.read() for file in files] for part, files in chosen.items() if files}


def answers(visit: Visit, name: str) -> Response:
    return _page(visit, with_variant(visit, name))


def hand_in(visit: Visit, name: str) -> Response:
    service = with_variant(visit, name)
    return handed_in(
        visit,
        name,
        lambda: service.hand_in_form(visit.typed, _photos(visit, service)),
        lambda problem: _page(visit, service, problem),
    )


def save_draft(visit: Visit, name: str) -> Response:
    """For the page's script. It gets the new list of photos for each part that it sent one for."""
    service = with_variant(visit, name)
    photos = _photos(visit, service)
    try:
        with visit.site.turn_of(visit.who):
            problems = service.form.take(visit.typed, photos)
            service.form.draft.save()
    except InputError as error:
        return JSONResponse({"problems": [str(error)]}, 400)
    fields, here = service.form.fields(), url("a", name)
    lists = {
        part: html.page("portal/student/photos.html", None, here=here, name=part, own=fields[part])
        for part in photos
    }
    draft = {"attempts": len(service.attempts), "times": _times(service.form)}
    return JSONResponse({"problems": problems, "photos": lists, **draft})


def discard_draft(visit: Visit, name: str) -> Response:
    service = with_variant(visit, name)
    with visit.site.turn_of(visit.who):
        service.form.draft.discard()
    return visit.done(url("a", name, "answers"), "Your draft has been discarded.")


def photo(visit: Visit, name: str, id_: str) -> Response:
    found = with_variant(visit, name).form.photo(id_)
    if not (found and can_be_shown(found.uri)):
        raise HTTPException(404)
    media_type, _, data = found.uri.removeprefix("data:").partition(";base64,")
    return Response(b64decode(data), media_type=media_type)


PAGES = [
    Page("GET", "/a/{name}/answers", answers, STUDENT),
    Page("POST", "/a/{name}/answers", hand_in, STUDENT, _WITH_PHOTOS, hands_in=True),
    Page("POST", "/a/{name}/draft", save_draft, STUDENT, _WITH_PHOTOS),
    Page("POST", "/a/{name}/draft/discard", discard_draft, STUDENT),
    Page("GET", "/a/{name}/photo/{id_}", photo, STUDENT),
]
