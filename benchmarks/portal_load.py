"""A class hands in at once, over loopback. The clients share the machine with the server."""

import argparse
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

from classes import AUTOGRADER, HERE, TEN_QUESTIONS, make_course
from measure import CORES, run
from portal_client import Client, milliseconds, peak_megabytes, print_times, served

from autograder.workflow.online.practice import Practice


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


def load(course, links, seconds):
    del links["instructor"]
    clients = [Client(link) for link in links.values()]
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
        with served(course) as (server, links):
            times, peak = load(course, links, arguments.seconds), peak_megabytes(server)
    print(f"{arguments.students} students, {CORES} cores. None was lost. Peak memory: {peak} MB.\n")
    print_times(times)


if __name__ == "__main__":
    main()
