"""A portal on loopback, and the browsers that visit it."""

import csv
import re
import subprocess
import time
from contextlib import contextmanager
from http.client import HTTPConnection
from pathlib import Path
from statistics import median, quantiles
from urllib.parse import urlencode, urlsplit

from classes import AUTOGRADER
from measure import run


class Client:
    """One browser. `http.client` leaves most of the processor to the server."""

    def __init__(self, link):
        self.port, self.headers = urlsplit(link).port, {}
        cookie = self.ask("GET", urlsplit(link).path)[0]["Set-Cookie"]
        self.headers["Cookie"] = cookie.split(";")[0]
        self.path = ""
        self.proof = re.search(rb'name="proof" value="(\w{32})', self.get("/"))[1]

    def ask(self, method, path, body=None, **headers):
        connection = HTTPConnection("127.0.0.1", self.port)
        connection.request(method, path, body, self.headers | headers)
        response = connection.getresponse()
        assert response.status in (200, 202, 303), (path, response.status)
        return response.headers, response.read()

    def get(self, path):
        """The page to which it leads. `path` is then the address of that page."""
        self.path = path
        headers, page = self.ask("GET", path)
        return self.get(headers["Location"]) if "Location" in headers else page

    def send_form(self, path, **fields):
        kind = {"Content-Type": "application/x-www-form-urlencoded"}
        headers, page = self.ask("POST", path, urlencode({"proof": self.proof, **fields}), **kind)
        return self.get(headers["Location"]) if "Location" in headers else page

    def hand_in(self, notebook):
        field = b'--edge\r\nContent-Disposition: form-data; name="%b"%b\r\n\r\n%b\r\n'
        body = field % (b"proof", b"", self.proof)
        body += field % (b"notebook", b'; filename="hw.ipynb"', notebook)
        kind = {"Content-Type": "multipart/form-data; boundary=edge"}
        return self.get(self.ask("POST", "/a/hw", body + b"--edge--\r\n", **kind)[0]["Location"])


@contextmanager
def served(course):
    """The server's process, and everyone's link by their id."""
    command = [AUTOGRADER, "serve", "--port", "0", "--course", course]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            address = re.search(r"http://[\d.]+:\d+", server.stdout.readline())[0]
            run([AUTOGRADER, "links", "--address", address, "--course", course])
            links = {}
            for name in ("links.csv", "staff-links.csv"):
                with (course / "portal" / name).open() as listed:
                    links |= {row["id"]: row["link"] for row in csv.DictReader(listed)}
            yield server, links
        finally:
            server.terminate()


def peak_megabytes(process):
    status = Path(f"/proc/{process.pid}/status").read_text()
    return int(re.search(r"VmHWM:\s+(\d+)", status)[1]) // 1024


def milliseconds(action, *arguments, **keywords):
    start = time.perf_counter()
    action(*arguments, **keywords)
    return 1000 * (time.perf_counter() - start)


def print_times(times):
    print("| Request | Median ms | 95 % within | Slowest |\n|---|--:|--:|--:|")
    for name, taken in times.items():
        most = quantiles(taken, n=20, method="inclusive")[-1]
        print(f"| {name} | {median(taken):.0f} | {most:.0f} | {max(taken):.0f} |")
