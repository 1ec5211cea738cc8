"""The routes, each with who may use it, and the server."""

import ctypes
import socket
import sys
from collections.abc import Callable
from importlib.resources import files
from threading import Thread
from typing import NamedTuple

import uvicorn
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from autograder.errors import InputError
from autograder.portal import practising, staff, students
from autograder.portal.guard import Guard, View
from autograder.portal.site import Site
from autograder.portal.visit import Visit, redirect
from autograder.workflow.online.links import Person, Role

STUDENT: tuple[Role, ...] = ("student",)
STAFF: tuple[Role, ...] = ("staff",)
ANYONE: tuple[Role, ...] = ("student", "staff")

_M_MMAP_THRESHOLD = -3
_TERM = 200 * 24 * 3600
_ASSETS = {
    "style.css": "style.css",
    "portal.css": "portal/portal.css",
    "portal.js": "portal/portal.js",
}


class Page(NamedTuple):
    method: str
    path: str
    view: View
    roles: tuple[Role, ...]
    hands_in: bool = False


PRACTICE = [
    Page("GET", "/practice", practising.mastery, ANYONE),
    Page("GET", "/practice/{choice}", practising.begin, ANYONE),
    Page("GET", "/practice/{choice}/{kind}/{draw}", practising.question, ANYONE),
    Page("POST", "/practice/{choice}/{kind}/{draw}", practising.question, ANYONE),
]
COURSE = [
    Page("GET", "/", students.home, ANYONE),
    Page("GET", "/a/{name}", students.assignment, STUDENT),
    Page("POST", "/a/{name}", students.upload, STUDENT, hands_in=True),
    Page("GET", "/a/{name}/handout/{form}", students.handout, STUDENT),
    Page("GET", "/a/{name}/answers", students.answers, STUDENT),
    Page("POST", "/a/{name}/answers", students.hand_in_answers, STUDENT, hands_in=True),
    Page("GET", "/a/{name}/receipt/{number:int}", students.receipt, STUDENT),
    Page("GET", "/a/{name}/file/{number:int}", students.own_file, STUDENT),
    Page("GET", "/a/{name}/feedback", students.feedback, STUDENT),
    Page("POST", "/a/{name}/regrade", students.regrade, STUDENT),
    Page("GET", "/staff", staff.home, STAFF),
    Page("GET", "/staff/{name}", staff.overview, STAFF),
    Page("POST", "/staff/{name}/release", staff.release, STAFF),
    Page("GET", "/staff/{name}/report", staff.report, STAFF),
    Page("GET", "/staff/{name}/file/{id_}", staff.file, STAFF),
    Page("GET", "/staff/{name}/review", staff.questions, STAFF),
    Page("GET", "/staff/{name}/review/{part}/{pseudonym}", staff.item, STAFF),
    Page("POST", "/staff/{name}/review/{part}/{pseudonym}", staff.decide, STAFF),
]


def application(site: Site, local: Person | None = None) -> Starlette:
    guard = Guard(site, local)

    async def sign_in(visit: Visit, request: Request) -> Response:
        """The secret moves into a cookie, and out of the address bar."""
        if not (person := site.person(request.path_params["token"])):
            raise HTTPException(401)
        response = redirect("/staff" if person.role == "staff" else "/")
        secure, name = request.url.scheme == "https", guard.cookie(person.role)
        response.set_cookie(name, person.token, _TERM, secure=secure, httponly=True, samesite="lax")
        return response

    def sign_out(visit: Visit) -> Response:
        response = redirect("/")
        response.delete_cookie(guard.cookie(visit.who.role))
        return response

    async def asset(visit: Visit, request: Request) -> Response:
        if (name := request.path_params["name"]) not in _ASSETS:
            raise HTTPException(404)
        content = files("autograder.templates").joinpath(_ASSETS[name]).read_bytes()
        media_type = "text/css" if name.endswith(".css") else "text/javascript"
        return Response(content, media_type=media_type, headers={"Cache-Control": "max-age=600"})

    async def nowhere(visit: Visit, request: Request) -> Response:
        raise HTTPException(404)

    if local:
        pages, routes = (
            [*PRACTICE, Page("GET", "/", lambda visit: redirect("/practice"), ANYONE)],
            [],
        )
    else:
        leaving = [Page("POST", f"/out/{role}", sign_out, (role,)) for role in ANYONE]
        pages, routes = (
            [*PRACTICE, *COURSE, *leaving],
            [Route("/in/{token}", guard.public(sign_in))],
        )
    routes += [
        Route(p.path, guard.endpoint(p.view, p.roles, p.hands_in), methods=[p.method])
        for p in pages
    ]
    routes.append(Route("/static/{name}", guard.public(asset)))
    routes.append(Route("/{rest:path}", guard.public(nowhere), methods=["GET", "POST"]))
    return Starlette(routes=routes)


def _give_memory_back() -> None:
    """Left to itself, glibc keeps the room of a large upload in every thread that has read one."""
    if sys.platform == "linux" and (mallopt := getattr(ctypes.CDLL(None), "mallopt", None)):
        mallopt(_M_MMAP_THRESHOLD, 2**20)


def serve(
    site: Site, host: str, port: int, ready: Callable[[int], None], local: Person | None = None
) -> None:
    """`ready` is told the port, once connections to it are taken."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, backlog=2048)
    except OSError as error:
        raise InputError(
            f"Cannot listen on {host}, port {port}: {error.strerror}. Try another --port."
        ) from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    # An address can hold a personal link, so none is logged.
    config = uvicorn.Config(
        application(site, local),
        access_log=False,
        log_level="warning",
        server_header=False,
        timeout_graceful_shutdown=10,
        lifespan="off",
    )
    _give_memory_back()
    Thread(target=lambda: site.practice, daemon=True).start()
    ready(listener.getsockname()[1])
    uvicorn.Server(config).run([listener])
