"""One request by someone who may make it, and the pages that answer it."""

import hmac
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import Any
from urllib.parse import quote

from starlette.datastructures import FormData
from starlette.responses import FileResponse, HTMLResponse, RedirectResponse, Response

from autograder.formats import html
from autograder.portal.site import Site
from autograder.workflow.online.links import Person


@dataclass
class Visit:
    site: Site
    person: Person | None = None
    query: Mapping[str, str] = field(default_factory=dict)
    form: FormData = field(default_factory=FormData)
    time: datetime = field(default_factory=lambda: datetime.now(UTC))
    """When the request began, so that a slow upload is not late."""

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

    def page(self, template: str, status: int = 200, /, **context: Any) -> Response:
        proof, title = self.person and self.proof, context.pop("course", None) or self.site.title
        shared = {
            "course": title,
            "person": self.person,
            "proof": proof,
            "has_course": self.site.has_course,
            "problem": "",
            "url": url,
        }
        return HTMLResponse(html.page(f"portal/{template}.html", None, **shared | context), status)

    def within(self, page: str, back: str, label: str) -> Response:
        """A page that stands alone, such as feedback, with a way back."""
        link = html.page("portal/back.html", None, back=back, label=label)
        return HTMLResponse(page.replace("<main", f"{link}<main", 1))


def url(*parts: object) -> str:
    return "/" + "/".join(quote(str(part), safe="") for part in parts)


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
