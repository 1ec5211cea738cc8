"""A class hands in at once, over loopback. The clients share the machine with the server."""

import argparse
import csv
import re
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection
from pathlib import Path
from statistics import median, quantiles
from tempfile import TemporaryDirectory

from classes import AUTOGRADER, HERE, TEN_QUESTIONS, make_course
from measure import CORES, run

from autograder.workflow.online.practice import Practice


class Client:
    """One browser. `http.client` leaves most of the processor to the server."""

    def __init__(self, port, link):
        self.port, self.headers = port, {}
        self.headers["Cookie"] = self.ask("GET", link.partition(str(port))[2])[0][
            "Set-Cookie"
        ].split(";")[0]
        self.proof = re.search(rb'name="proof" value="(\w+)"', self.get("/"))[1]

    def ask(self, method, path, body=None, **headers):
        connection = HTTPConnection("127.0.0.1", self.port)
        connection.request(method, path, body, self.headers | headers)
        response = connection.getresponse()
        assert response.status in (200, 303), (path, response.status)
        return response.headers, response.read()

    def get(self, path):
        headers, page = self.ask("GET", path)
        return self.get(headers["Location"]) if "Location" in headers else page

    def hand_in(self, notebook):
        field = b'--edge\r\nContent-Disposition: form-data; name="%b"%b\r\n\r\n%b\r\n'
        body = field % (b"proof", b"", self.proof) + field % (
            b"notebook",
            b'; filename="hw.ipynb"',
            notebook,
        )
        kind = {"Content-Type": "multipart/form-data; boundary=edge"}
        return self.get(self.ask("POST", "/a/hw", body + b"--edge--\r\n", **kind)[0]["Location"])


def milliseconds(action, *arguments):
    start = time.perf_counter()
    action(*arguments)
    return 1000 * (time.perf_counter() - start)


def rush(clients, notebooks, seconds):
    """Each waiting time runs from when the student meant to upload until the receipt is read."""
    start = time.perf_counter() + 1

    def hand_in(number):
        due = start + seconds * number / len(clients)
        time.sleep(max(0, due - time.perf_counter()))
        assert b"was handed in" in clients[number].hand_in(notebooks[number])
        return 1000 * (time.perf_counter() - due)

    with ThreadPoolExecutor(min(len(clients), 400)) as pool:
        return list(pool.map(hand_in, range(len(clients))))


def load(course, port, seconds):
    run([AUTOGRADER, "links", "--address", f"http://127.0.0.1:{port}", "--course", course])
    links = {}
    for name in ("links.csv", "staff-links.csv"):
        with (course / "portal" / name).open() as listed:
            links |= {row["id"]: row["link"] for row in csv.DictReader(listed)}
    staff = Client(port, links.pop("instructor"))
    clients = [Client(port, link) for link in links.values()]
    notebooks = [(course / f"inbox/{student}.ipynb").read_bytes() for student in links]
    times = {f"Upload and receipt, all within {seconds} s": rush(clients, notebooks, seconds)}
    for student, notebook in zip(links, notebooks, strict=True):
        assert [p.read_bytes() for p in course.glob(f"submissions/hw/portal/{student}/*")] == [
            notebook
        ]
    kinds = list(Practice().kinds) * 5
    times["A practice question, of each kind"] = [
        milliseconds(clients[n % len(clients)].get, f"/practice/{kind}")
        for n, kind in enumerate(kinds)
    ]
    for path in ("/", "/a/hw", "/a/hw/handout/notebook", "/a/hw/answers", "/practice"):
        times[f"`{path}`"] = [milliseconds(client.get, path) for client in (clients * 20)[:20]]
    run([AUTOGRADER, "grade", "hw", "--course", course])
    for path in ("/staff/hw", "/staff/hw/review", "/staff/hw/report"):
        times[f"`{path}`"] = [milliseconds(staff.get, path) for _ in range(3)]
    return times


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--students", type=int, default=400)
    parser.add_argument("--seconds", type=int, default=10)
    arguments = parser.parse_args()
    with TemporaryDirectory() as scratch:
        course = make_course(Path(scratch, "course"), arguments.students, TEN_QUESTIONS)
        run([AUTOGRADER, "generate", "hw", "--format", "notebook", "--course", course])
        run([sys.executable, HERE / "simulated_class.py", course])
        command = [AUTOGRADER, "serve", "--port", "0", "--course", course]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
            try:
                port = int(re.search(r":(\d+)\.", server.stdout.readline())[1])
                times = load(course, port, arguments.seconds)
                status = Path(f"/proc/{server.pid}/status").read_text()
            finally:
                server.terminate()
    peak = int(re.search(r"VmHWM:\s+(\d+)", status)[1]) // 1024
    print(f"{arguments.students} students, {CORES} cores. None was lost. Peak memory: {peak} MB.\n")
    print("| Request | Median ms | 95 % within |\n|---|--:|--:|")
    for name, taken in times.items():
        most = quantiles(taken, n=20, method="inclusive")[-1]
        print(f"| {name} | {median(taken):.0f} | {most:.0f} |")


if __name__ == "__main__":
    main()
