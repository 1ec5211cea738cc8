"""A real portal on loopback. With PORTAL_TLS=1, Caddy stands in front of it."""

import csv
import os
import re
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, nullcontext, suppress
from functools import cache
from pathlib import Path
from ssl import CERT_NONE, PROTOCOL_TLS_CLIENT, SSLContext
from tempfile import TemporaryDirectory

import httpx

from autograder.workflow.online.links import write_links

BEHIND_TLS = bool(os.environ.get("PORTAL_TLS"))


@contextmanager
def running(*command, cwd, env=None):
    """The process and its address. What it writes goes to server.log."""
    with (cwd.parent / "server.log").open("a") as log:
        arguments = [sys.executable, "-m", "autograder", *command, "--port", "0"]
        process = subprocess.Popen(
            arguments, cwd=cwd, env=env, stdout=subprocess.PIPE, stderr=log, text=True
        )
        try:
            address = re.search(r"http://[\d.]+:\d+", process.stdout.readline())[0]
            with (
                _proxy(address) if BEHIND_TLS and "serve" in command else nullcontext(address) as a
            ):
                yield process, a
        finally:
            process.kill()
            process.communicate()


@contextmanager
def _proxy(address):
    """Its certificate is of its own making, and nothing is told to trust it."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        outside = f"https://127.0.0.1:{free.getsockname()[1]}"
    options = "admin off\nskip_install_trust\nauto_https disable_redirects"
    site = f"bind 127.0.0.1\ntls internal\nreverse_proxy {address}"
    with TemporaryDirectory() as home:
        Path(home, "Caddyfile").write_text(f"{{\n{options}\n}}\n{outside} {{\n{site}\n}}\n")
        command = [shutil.which("caddy"), "run"]
        with subprocess.Popen(
            command, cwd=home, env={"HOME": home}, stderr=subprocess.DEVNULL
        ) as caddy:
            try:
                with Visitor(outside, None) as visitor:
                    _when_it_answers(visitor)
                yield outside
            finally:
                caddy.terminate()


def _when_it_answers(visitor):
    for _ in range(300):
        with suppress(httpx.TransportError):
            return visitor.get("/static/portal.css")
        time.sleep(0.1)
    raise AssertionError("The proxy did not start.")


class Portal:
    def __init__(self, room, process, address):
        self.room, self.process, self.address = room, process, address

    def links(self):
        path = write_links(self.room.course, self.address)
        files = (path, path.with_name("staff-links.csv"))
        return {
            row["id"]: row["link"]
            for f in files
            for row in csv.DictReader(f.read_text().splitlines())
        }

    def visitor(self, link=None):
        return Visitor(self.address, link)

    def sign_in(self, who):
        return self.visitor(self.links()[who])


@cache
def _any_certificate():
    context = SSLContext(PROTOCOL_TLS_CLIENT)
    context.check_hostname, context.verify_mode = False, CERT_NONE
    return context


class Visitor(httpx.Client):
    def __init__(self, address, link):
        super().__init__(
            base_url=address,
            follow_redirects=True,
            trust_env=False,
            timeout=60,
            verify=_any_certificate(),
        )
        found = link and re.search(r'name="proof" value="(\w{32})', self.get(link).text)
        self.proof = found[1] if found else ""

    def current(self, path):
        """A staff page, once its marks are up to date."""
        for _ in range(300):
            page = self.get(path)
            if page.status_code != 202 and 'id="old-marks"' not in page.text:
                return page
        raise AssertionError(f"The marks of {path} stay out of date.")

    def send_form(self, path, **fields):
        return self.post(path, data={"proof": self.proof, **fields})

    def upload(self, content, name="hw1"):
        return self.post(
            f"/a/{name}", data={"proof": self.proof}, files={"notebook": ("x.ipynb", content)}
        )
