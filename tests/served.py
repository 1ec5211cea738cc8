"""A real portal on loopback."""

import csv
import re
import subprocess
import sys
from contextlib import contextmanager
from functools import cache
from ssl import PROTOCOL_TLS_CLIENT, SSLContext

import httpx

from autograder.workflow.online.links import write_links


@contextmanager
def running(*command, cwd, env=None):
    """The process and its address. What it writes goes to server.log."""
    with (cwd.parent / "server.log").open("a") as log:
        arguments = [sys.executable, "-m", "autograder", *command, "--port", "0"]
        process = subprocess.Popen(
            arguments, cwd=cwd, env=env, stdout=subprocess.PIPE, stderr=log, text=True
        )
        try:
            yield process, re.search(r"http://[\d.]+:\d+", process.stdout.readline())[0]
        finally:
            process.kill()
            process.communicate()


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
def _unused_tls():
    return SSLContext(PROTOCOL_TLS_CLIENT)


class Visitor(httpx.Client):
    def __init__(self, address, link):
        super().__init__(
            base_url=address,
            follow_redirects=True,
            trust_env=False,
            timeout=60,
            verify=_unused_tls(),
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
