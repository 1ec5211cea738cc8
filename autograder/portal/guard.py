"""Who may make a request, how often, and how large. Every route comes through here."""

import hmac
import logging
from collections import defaultdict, deque
from collections.abc import Awaitable, Callable
from functools import partial
from hashlib import sha256
from http import HTTPStatus
from time import monotonic

import anyio
from starlette.datastructures import FormData
from starlette.exceptions import HTTPException
from starlette.formparsers import MultiPartParser
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response

from autograder.errors import InputError
from autograder.portal.messages import for_the_page
from autograder.portal.repeats import Repeats
from autograder.portal.routes import LARGEST_FORM, Page, Upload
from autograder.portal.site import Site
from autograder.portal.visit import Done, StillMarkingError, Visit
from autograder.workflow.online.links import Person

MOST_FIELDS = 6000
REQUESTS_A_MINUTE = 600
HAND_INS_A_MINUTE = 20

HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; connect-src 'self'; "
    "img-src 'self' data: blob:; "
    "style-src 'self' 'unsafe-inline'; form-action 'self'; frame-ancestors 'none'; base-uri 'none'",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}
_WORDS = {
    401: "Open the personal link that you were sent. If it no longer works, ask the staff.",
    403: "This form did not come from the portal, or is too old. Reload its page.",
    404: "There is no such page.",
    408: "The upload took too long, and nothing was handed in. Try again.",
    411: "The request does not say how long it is.",
    429: "That was too many requests. Wait a minute, and try again.",
    500: "Something went wrong on our side. Work counts as handed in only if it has a receipt. "
    "Try again, or tell the staff.",
}

MultiPartParser.spool_max_size = 2**17  # A class that uploads at once must not fill the memory.

Endpoint = Callable[[Request], Awaitable[Response]]


class _Rate:
    """Counted for each person, so a class behind one address never shares a limit."""

    def __init__(self, most: int) -> None:
        self._times: defaultdict[str, deque[float]] = defaultdict(lambda: deque(maxlen=most))

    def count(self, who: str) -> None:
        times, now = self._times[who], monotonic()
        if len(times) == times.maxlen and now - times[0] < 60:
            raise HTTPException(429)
        times.append(now)


class Guard:
    def __init__(self, site: Site, local: Person | None = None) -> None:
        """`local` is whoever sits at this machine, when there is no course."""
        self.site, self._local = site, local
        self._requests, self._hand_ins = _Rate(REQUESTS_A_MINUTE), _Rate(HAND_INS_A_MINUTE)
        self._repeats = Repeats()
        # Staff may wait for the course's lock, and practice for the processor; hand-ins must not.
        self._threads = {
            name: anyio.CapacityLimiter(n)
            for name, n in (("hand in", 3), ("staff", 8), ("other", 4))
        }

    def cookie(self, side: str) -> str:
        """Browsers share cookies among the ports of a host, so its name is the course's own."""
        return f"{side}-{sha256(bytes(self.site.course.root)).hexdigest()[:8]}"

    def _signed_in(self, request: Request, side: str) -> Person | None:
        token = request.cookies.get(self.cookie(side))
        return self.site.person(token, [side]) if token else None

    def _admit(self, visit: Visit, request: Request, page: Page) -> None:
        sides = dict.fromkeys("student" if role == "student" else "staff" for role in page.roles)
        people = (self._local or self._signed_in(request, side) for side in sides)
        visit.person = next(filter(None, people), None)
        if not visit.person:
            raise HTTPException(401)
        if visit.person.role not in page.roles:
            raise HTTPException(403, "Only an instructor of the course can do this.")

    def endpoint(self, page: Page) -> Endpoint:
        threads = self._threads[
            "hand in" if page.hands_in else "other" if "student" in page.roles else "staff"
        ]

        async def serve(visit: Visit, request: Request) -> Response:
            async def act() -> Response:
                run = partial(page.view, visit, **request.path_params)
                return await anyio.to_thread.run_sync(run, limiter=threads)

            self._admit(visit, request, page)
            self._requests.count(visit.who.token)
            if request.method != "POST":
                return await act()
            if page.hands_in:
                self._hand_ins.count(visit.who.token)
            visit.form = await _form(request, page.upload)
            proof, ours = (
                visit.typed.get("proof", "").encode(errors="replace"),
                visit.proof.encode(),
            )
            if not hmac.compare_digest(proof[: len(ours)], ours):
                raise HTTPException(403)
            if proof == ours:  # A script's, which means each request that it sends.
                return await act()
            return await self._repeats.once(visit.who.token, request.url.path, visit.form, act)

        return self.public(serve)

    def public(self, serve: Callable[[Visit, Request], Awaitable[Response]]) -> Endpoint:
        async def endpoint(request: Request) -> Response:
            origin = f"{request.url.scheme}://{request.url.netloc}"
            visit = Visit(self.site, origin, query=request.query_params)
            try:
                response = await serve(visit, request)
                if isinstance(response, Done):
                    self.site.news[visit.who.token] = response.news
            except HTTPException as refusal:
                is_plain = refusal.detail == HTTPStatus(refusal.status_code).phrase
                response = refused(visit, refusal.status_code, "" if is_plain else refusal.detail)
            except StillMarkingError as marking:
                response = visit.page("staff/still_marking", 202, progress=marking.progress)
            except ClientDisconnect:
                response = refused(visit, 408)
            except InputError as error:  # A file of the course is broken.
                logging.getLogger("autograder").error("%s", error)
                is_staff = visit.person and visit.person.is_staff
                words = for_the_page(str(error), self.site.course) if is_staff else ""
                response = refused(visit, 500, words)
            except Exception:  # The cause may name files or students, so only the log has it.
                logging.getLogger("autograder").exception("A request failed.")
                response = refused(visit, 500)
            finally:
                await visit.form.close()
            for name, value in HEADERS.items():
                response.headers.setdefault(name, value)
            return response

        return endpoint


def refused(visit: Visit, status: int, words: str = "") -> Response:
    words = words or _WORDS.get(status, "The request is not one that the portal's pages make.")
    return visit.page("refused", status, course="Portal", words=words, signed_out=status == 401)


async def _form(request: Request, upload: Upload | None) -> FormData:
    if request.headers.get("Sec-Fetch-Site", "same-origin") != "same-origin":
        raise HTTPException(403)
    length = request.headers.get("Content-Length", "")
    if not length.isdigit() or "Transfer-Encoding" in request.headers:
        raise HTTPException(411)
    if not (upload and request.headers.get("Content-Type", "").startswith("multipart/")):
        upload = Upload(LARGEST_FORM, files=0)
    with anyio.move_on_after(upload.seconds):
        if int(length) > upload.size + 2**12:
            # A browser shows no answer until it has sent all that it has.
            if int(length) < 8 * max(upload.size, 2**24):
                async for _ in request.stream():
                    pass
            limit = f"the limit is {upload.size >> 20:,} MB"
            raise HTTPException(413, f"It is too large, and was not taken: {limit}.")
        return await request.form(
            max_files=upload.files, max_fields=MOST_FIELDS, max_part_size=LARGEST_FORM
        )
    raise HTTPException(408)
