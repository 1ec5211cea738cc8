"""One request by someone who may make it, and the pages that answer it."""

import hmac
import secrets
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import Any
from urllib.parse import quote

from starlette.datastructures import FormData, UploadFile
from starlette.exceptions import HTTPException
from starlette.responses import FileResponse, HTMLResponse, RedirectResponse, Response

from autograder.formats import html
from autograder.portal.messages import for_the_page
from autograder.portal.site import Site
from autograder.workflow.course.cache import program_digest
from autograder.workflow.course.folder import Assignment
from autograder.workflow.online.links import Person
from autograder.workflow.online.marked import MarkedClass, Progress
from autograder.workflow.staff.decide import Staff

SECONDS_FOR_MARKS = 0.15
_SECONDS_AT_FIRST = 2


class StillMarkingError(Exception):
    """There are no marks to show yet."""

    def __init__(self, progress: Progress | None) -> None:
        self.progress = progress


class Done(RedirectResponse):
    def __init__(self, address: str, news: Sequence[str]) -> None:
        super().__init__(address, 303)
        self.news = news


@dataclass
class Visit:
    site: Site
    origin: str
    person: Person | None = None
    query: Mapping[str, str] = field(default_factory=dict)
    form: FormData = field(default_factory=FormData)
    time: datetime = field(default_factory=lambda: datetime.now(UTC))
    """When the request began, so that a slow upload is not late."""
    has_old_marks: bool = False
    """Whether newer ones are being worked out."""

    @property
    def who(self) -> Person:
        assert self.person
        return self.person

    @property
    def proof(self) -> str:
        """What a form carries to show that it is one of our pages."""
        return hmac.digest(self.who.token.encode(), b"form", "sha256").hex()[:32]

    @property
    def typed(self) -> dict[str, str]:
        return {name: text for name, text in self.form.items() if isinstance(text, str)}

    def files(self, name: str) -> list[UploadFile]:
        """Those that were chosen in this field."""
        return [f for f in self.form.getlist(name) if isinstance(f, UploadFile) and f.filename]

    def assignment(self, name: str) -> Assignment:
        """One that has been generated."""
        if not (assignment := self.site.assignment(name)):
            raise HTTPException(404)
        return assignment

    def any_assignment(self, name: str) -> Assignment:
        """It may have only its file so far."""
        for assignment in self.site.course.assignments():
            if assignment.name == name:
                return assignment
        raise HTTPException(404)

    def marked(self, name: str) -> MarkedClass:
        """An assignment's marks, for a page that has to answer at once."""
        keeper = self.site.keeper(self.assignment(name))
        if not (marked := keeper.latest(SECONDS_FOR_MARKS) or keeper.latest(_SECONDS_AT_FIRST)):
            raise StillMarkingError(keeper.progress)
        self.has_old_marks |= not keeper.is_current
        return marked

    @contextmanager
    def deciding(self, name: str, dry_run: bool = False) -> Iterator[tuple[MarkedClass, Staff]]:
        """The current marks, which nobody else can change meanwhile, and the means to decide."""
        with self.site.keeper(assignment := self.assignment(name)).deciding() as marked:
            yield marked, Staff(assignment, self.who.name, dry_run=dry_run, state=marked.state)

    def done(self, address: str, *news: str) -> Response:
        """The answer to a form that has acted. The next page says what it did."""
        return Done(address, news)

    def page(self, template: str, status: int = 200, /, **context: Any) -> Response:
        if context.get("problem") and self.person and self.person.is_staff:
            name = context["assignment"].name if context.get("assignment") else ""
            context["problem"] = for_the_page(str(context["problem"]), self.site.course, name)
        shared = {
            "course": context.pop("course", None) or self.site.title,
            "person": self.person,
            # Its end differs from page to page, which tells a double click from a second decision.
            "proof": self.person and self.proof + secrets.token_hex(4),
            "has_course": self.site.has_course,
            "has_old_marks": self.has_old_marks,
            "news": self.site.news.pop(self.person.token, []) if self.person else [],
            "problem": "",
            "typed": self.typed,
            "title_of": self.site.title_of,
            "has_papers": self.site.has_papers,
            "url": url,
            "asset": asset_url,
        }
        return HTMLResponse(html.page(f"portal/{template}.html", None, **shared | context), status)

    def within(self, page: str, back: str, label: str) -> Response:
        """A page that stands alone, such as feedback, with a way back."""
        link = html.page("portal/back.html", None, back=back, label=label)
        return HTMLResponse(page.replace("<main", f"{link}<main", 1))


def url(*parts: object) -> str:
    return "/" + "/".join(quote(str(part), safe="") for part in parts)


def asset_url(name: str) -> str:
    """It changes with the program, so that a browser may keep the file."""
    return f"/static/{name}?{program_digest()[:8]}"


def redirect(address: str) -> Response:
    return RedirectResponse(address, 303)


def download(
    content: bytes | Path, name: str, media_type: str = "application/octet-stream"
) -> Response:
    """A path is sent in pieces, so slow readers do not fill the memory."""
    headers = {"Content-Disposition": f"attachment; filename*=UTF-8''{quote(name, safe='')}"}
    if isinstance(content, Path):
        return FileResponse(content, media_type=media_type, headers=headers)
    return Response(content, media_type=media_type, headers=headers)
