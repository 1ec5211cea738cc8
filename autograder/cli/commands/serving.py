"""Commands for the portal."""

import sys
from contextlib import suppress
from pathlib import Path

from click import IntRange, command, get_app_dir, launch, option

from autograder.cli.commands.shared import course_option, open_course, workers_for
from autograder.errors import InputError

_LOOPBACK = "127.0.0.1"


@command()
@option("--port", type=IntRange(0, 65535), default=8000, metavar="N", help="Default: 8000.")
@option("--host", default=_LOOPBACK, metavar="ADDRESS", help="Default: this machine only.")
@course_option
def serve(port: int, host: str, course: str | None) -> None:
    """Start the portal, where students fetch, hand in and practise, and staff run the course.

    Other commands can be run meanwhile. For a class, put it behind a proxy with TLS.
    """
    from autograder.portal.app import serve
    from autograder.portal.site import Site
    from autograder.workflow.online.links import change_links, write_way_in

    opened = open_course(course)
    opened.settings()
    change_links(opened)

    def ready(actual: int) -> None:
        address = f"http://{f'[{host}]' if ':' in host else host}:{actual}"
        page = write_way_in(opened, address)
        print(f"The portal is at {address}. Stop it with Ctrl-C.")
        print(f"To come in on this machine, as staff or as a student, open {page.as_uri()}")
        print("The instructor's page People has the links for the class.", flush=True)

    serve(Site(opened, jobs=workers_for(None).jobs), host, port, ready)


@command()
@option(
    "--address",
    default="",
    metavar="URL",
    help="Where students reach the portal. It is remembered.",
)
@option("--staff", multiple=True, metavar="NAME", help="Give this instructor a link.")
@option("--assistant", multiple=True, metavar="NAME", help="Give this assistant a link.")
@option("--revoke", multiple=True, metavar="ID", help="End a link. A student gets a new one.")
@course_option
def links(
    address: str,
    staff: tuple[str, ...],
    assistant: tuple[str, ...],
    revoke: tuple[str, ...],
    course: str | None,
) -> None:
    """Write everyone's personal link to the portal, for a mail merge."""
    from autograder.workflow.online.links import change_links, load_keys, write_links

    opened = open_course(course)
    change_links(opened, staff=staff, assistants=assistant, revoke=revoke)
    path = write_links(opened, address)
    print(f"Wrote {path} and, for staff, {path.with_name('staff-links.csv').name} beside it.")
    if _LOOPBACK in load_keys(opened).address:
        print("These work only on this machine. For a class, add --address https://YOUR.HOST.")
    print("Each link is a password: send it to its owner alone.")


@command()
@option("--port", type=IntRange(0, 65535), default=0, metavar="N", help="Default: the last one.")
@option("--no-browser", is_flag=True, help="Only print the address.")
def practice(port: int, no_browser: bool) -> None:
    """For students: practise in the browser, with no course."""
    from autograder.portal.app import serve
    from autograder.portal.site import Site
    from autograder.workflow.online.links import Person
    from autograder.workflow.online.practice.local import LocalServer

    home = Path(get_app_dir("pgm-autograder"))
    server = LocalServer.load(home)

    def ready(actual: int) -> None:
        server.port = actual
        server.save(home)
        address = f"http://{_LOOPBACK}:{actual}/practice"
        print(f"Practise at {address}. Stop with Ctrl-C.", flush=True)
        if not no_browser and sys.stdout.isatty():
            launch(address)

    site, person = Site(None, home), Person("student", "", "", "", server.token)
    if server.port and not port:
        with suppress(InputError):  # Another program has that port now.
            return serve(site, _LOOPBACK, server.port, ready, person)
    return serve(site, _LOOPBACK, port, ready, person)
