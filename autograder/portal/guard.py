"""Who may make a request, how often, and how large. Every route comes through here."""

import hmac
import logging
from collections import defaultdict, deque
from collections.abc import Awaitable, Callable, Collection
from functools import partial
from hashlib import sha256
from time import monotonic

import anyio
from starlette.datastructures import FormData, UploadFile
from starlette.exceptions import HTTPException
from starlette.formparsers import MultiPartParser
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response

from autograder.errors import InputError
from autograder.portal.site import Site
from autograder.portal.visit import Visit
from autograder.workflow.online.links import Person, Role

LARGEST_UPLOAD = 16 * 2**20
LARGEST_FORM = 2**19
MOST_FIELDS = 6000
SECONDS_FOR_A_BODY = 120
REQUESTS_A_MINUTE = 600
HAND_INS_A_MINUTE = 20

HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; img-src data:; "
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
    413: "It is too large, and nothing was handed in. Clear the notebook's outputs, and save it "
    f"again: the limit is {LARGEST_UPLOAD >> 20} MB.",
    429: "That was too many requests. Wait a minute, and try again.",
    500: "Something went wrong on our side. Work counts as handed in only if it has a receipt. "
    "Try again, or tell the staff.",
}

MultiPartParser.spool_max_size = 2**17  # A class that uploads at once must not fill the memory.

View = Callable[..., Response]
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
        # Staff may wait for the course's lock, and practice for the processor; hand-ins must not.
        self._threads = {
            name: anyio.CapacityLimiter(n)
            for name, n in (("hand in", 3), ("staff", 2), ("other", 4))
        }

    def cookie(self, role: Role) -> str:
        """Browsers share cookies among the ports of a host, so its name is the course's own."""
        return f"{role}-{sha256(bytes(self.site.course.root)).hexdigest()[:8]}"

    def person(self, request: Request, roles: Collection[Role]) -> Person | None:
        if self._local:
            return self._local if self._local.role in roles else None
        found = (self.site.person(request.cookies.get(self.cookie(role), "")) for role in roles)
        return next((person for person in found if person and person.role in roles), None)

    def endpoint(self, view: View, roles: Collection[Role], hands_in: bool = False) -> Endpoint:
        threads = self._threads[
            "hand in" if hands_in else "other" if "student" in roles else "staff"
        ]

        async def serve(visit: Visit, request: Request) -> Response:
            if not (person := self.person(request, roles)):
                raise HTTPException(401)
            visit.person = person
            self._requests.count(person.token)
            if request.method == "POST":
                if hands_in:
                    self._hand_ins.count(person.token)
                visit.form = await _form(request, LARGEST_UPLOAD if hands_in else LARGEST_FORM)
                proof = visit.typed.get("proof", "").encode(errors="replace")
                if not hmac.compare_digest(proof, visit.proof.encode()):
                    raise HTTPException(403)
            run = partial(view, visit, **request.path_params)
            return await anyio.to_thread.run_sync(run, limiter=threads)

        return self.public(serve)

    def public(self, serve: Callable[[Visit, Request], Awaitable[Response]]) -> Endpoint:
        async def endpoint(request: Request) -> Response:
            visit = Visit(self.site, query=request.query_params)
            try:
                response = await serve(visit, request)
            except HTTPException as refusal:
                response = refused(visit, refusal.status_code)
            except ClientDisconnect:
                response = refused(visit, 408)
            except InputError as error:  # A file of the course is broken.
                logging.getLogger("autograder").error("%s", error)
                is_staff = visit.person and visit.person.role == "staff"
                response = refused(visit, 500, str(error) if is_staff else "")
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


async def _form(request: Request, largest: int) -> FormData:
    if request.headers.get("Sec-Fetch-Site", "same-origin") != "same-origin":
        raise HTTPException(403)
    length = request.headers.get("Content-Length", "")
    if not length.isdigit() or "Transfer-Encoding" in request.headers:
        raise HTTPException(411)
    is_upload = request.headers.get("Content-Type", "").startswith("multipart/")
    with anyio.move_on_after(SECONDS_FOR_A_BODY):
        if int(length) > (largest + 2**12 if is_upload else LARGEST_FORM):
            # A browser shows no answer until it has sent all that it has.
            if int(length) < 8 * LARGEST_UPLOAD:
                async for _ in request.stream():
                    pass
            raise HTTPException(413)
        return await request.form(
            max_files=1, max_fields=5 if is_upload else MOST_FIELDS, max_part_size=2**17
        )
    raise HTTPException(408)


def uploaded(visit: Visit, name: str) -> bytes:
    file = visit.form.get(name)
    return file.file.read() if isinstance(file, UploadFile) else b""
