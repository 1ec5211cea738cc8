"""The routes, each with who may use it, and the server."""

import ctypes
import gc
import multiprocessing
import socket
import sys
from collections.abc import Callable
from functools import cache
from importlib.resources import files
from threading import Thread

import uvicorn
from starlette.applications import Starlette
from starlette.convertors import IntegerConvertor, register_url_convertor
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from autograder.errors import InputError
from autograder.portal import practising, staff, students
from autograder.portal.guard import Guard
from autograder.portal.routes import ANYONE, STAFF, STUDENT, Page
from autograder.portal.site import Site
from autograder.portal.visit import Visit, redirect
from autograder.portal.watch import watch
from autograder.workflow.online.links import Person

_M_MMAP_THRESHOLD = -3
_TERM = 200 * 24 * 3600

PRACTICE = practising.PAGES
COURSE = [*students.PAGES, *staff.PAGES]


class _ShortInteger(IntegerConvertor):
    regex = "[0-9]{1,9}"  # Python refuses to read thousands of digits.


register_url_convertor("int", _ShortInteger())


@cache
def _assets() -> dict[str, bytes]:
    templates = files("autograder.templates")
    found = [templates / "style.css", *(templates / "portal" / "static").iterdir()]
    return {file.name: file.read_bytes() for file in found}


def application(site: Site, local: Person | None = None) -> Starlette:
    guard = Guard(site, local)

    async def sign_in(visit: Visit, request: Request) -> Response:
        """The secret moves into a cookie, and out of the address bar."""
        if not (person := site.person(request.path_params["token"])):
            raise HTTPException(401)
        response = redirect("/staff" if person.is_staff else "/")
        secure, name = request.url.scheme == "https", guard.cookie(person.side)
        response.set_cookie(name, person.token, _TERM, secure=secure, httponly=True, samesite="lax")
        return response

    def sign_out(visit: Visit) -> Response:
        response = redirect("/")
        response.delete_cookie(guard.cookie(visit.who.side))
        return response

    async def asset(visit: Visit, request: Request) -> Response:
        if (name := request.path_params["name"]) not in _assets():
            raise HTTPException(404)
        media_type = "text/css" if name.endswith(".css") else "text/javascript"
        return Response(_assets()[name], 200, {"Cache-Control": "max-age=86400"}, media_type)

    async def nowhere(visit: Visit, request: Request) -> Response:
        raise HTTPException(404)

    if local:
        pages, routes = (
            [*PRACTICE, Page("GET", "/", lambda visit: redirect("/practice"), ANYONE)],
            [],
        )
    else:
        leaving = [
            Page("POST", "/out/student", sign_out, STUDENT),
            Page("POST", "/out/staff", sign_out, STAFF),
        ]
        pages, routes = (
            [*PRACTICE, *COURSE, *leaving],
            [Route("/in/{token}", guard.public(sign_in))],
        )
    routes += [Route(p.path, guard.endpoint(p), methods=[p.method]) for p in pages]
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
    gc.set_threshold(2000)  # A command's rare collections are long, and would hold up requests.
    # A fork would copy the locks that the server's other threads hold.
    multiprocessing.set_start_method("spawn", force=True)
    Thread(target=lambda: site.practice, daemon=True).start()
    if site.has_course:
        Thread(target=watch, args=[site], daemon=True).start()
        site.runner.start()
    ready(listener.getsockname()[1])
    uvicorn.Server(config).run([listener])
