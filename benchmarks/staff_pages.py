"""Every staff page for a large class, in the middle of marking."""

import argparse
import re
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from classes import AUTOGRADER, HERE, TEN_QUESTIONS, make_course
from measure import CORES, run
from portal_client import Client, milliseconds, peak_megabytes, print_times, served

from autograder import api
from autograder.workflow.decisions.pseudonyms import Pseudonyms
from autograder.workflow.online.regrades import request_regrade
from autograder.workflow.results.saved import load_result
from autograder.workflow.results.state import opened

PROOF = "q11"
TIMES = 10


def make_class(folder, students):
    """Half of the proofs are marked. One in 50 has an extension, and one in 50 a request."""
    course = make_course(folder, students, [*TEN_QUESTIONS, "written"])
    run([AUTOGRADER, "generate", "hw", "--format", "notebook", "--course", course])
    run([sys.executable, HERE / "simulated_class.py", course])
    run([AUTOGRADER, "grade", "hw", course / "inbox", "--course", course])
    assignment = api.Course.open(course).assignment("hw")
    with opened(assignment) as state:
        staff, part = api.Staff(assignment, "Ada", state=state), state.names.read(PROOF)
        marks = [
            staff.overriding(state, who, part, "50%", reason="Read.", comment="Half is shown.")[0]
            for who in state.students[::2]
        ]
        staff.decide(state, marks)
        for who in state.students[::50]:
            staff.extend(who.id, days=2)
            request_regrade(assignment, load_result(assignment, who.id), "q3a", "Look again.")
    return course


def pages(course):
    pseudonym = Pseudonyms(api.Course.open(course)).of("s1")
    of_the_assignment = [
        *("", "?sort=score&status=review", "?search=student+7", "/student/s1", "/feedback/s1"),
        *("/log", "/review", f"/review/{PROOF}", f"/review/{PROOF}/{pseudonym}", "/decided"),
        *("/files", f"/files/{pseudonym}", "/amend", "/amend/posterior-1", "/release", "/report"),
        *("/handouts", "/upload", "/exports"),
    ]
    of_the_course = [
        *("people", "people?find=student+7", "jobs", "gradebook", "new", "settings", "practice"),
        *("assignments/hw", "assignments/hw/add", "assignments/hw/add/posterior"),
    ]
    return [
        "/staff",
        *(f"/staff/hw{path}" for path in of_the_assignment),
        *(f"/course/{path}" for path in of_the_course),
    ]


def when_marked(staff):
    while b'id="old-marks"' in (page := staff.get("/staff/hw")) or b"s1" not in page:
        time.sleep(0.1)


def save_marks(staff):
    """Each time runs from Enter until the next item has come."""
    page, taken = staff.get(f"/staff/hw/review/{PROOF}").decode(), []
    for _ in range(TIMES):
        action = re.search(r'action="([^"]+)" id="mark"', page)[1]
        fields = dict(re.findall(r'name="(seen|known)" value="([^"]*)"', page))
        start = time.perf_counter()
        page = staff.send_form(action, score="1", comment="Good.", **fields).decode()
        taken.append(1000 * (time.perf_counter() - start))
        assert "?saved=" in staff.path
    return taken


def extend(staff):
    taken = []
    for number in range(TIMES):
        start = time.perf_counter()
        page = staff.send_form(f"/staff/hw/student/s{2 * number + 1}", action="extend", days="2")
        taken.append(1000 * (time.perf_counter() - start))
        assert b'class="news"' in page
    return taken


def after_hand_ins(staff, course, links):
    """The class list, just after a student has handed in, while the marks are worked out anew."""
    taken = []
    for student in list(links)[:TIMES]:
        Client(links[student]).hand_in((course / f"inbox/{student}.ipynb").read_bytes() + b"\n")
        taken.append(milliseconds(staff.get, "/staff/hw"))
    return taken


def measure(course):
    with served(course) as (server, links):
        start = time.perf_counter()
        staff = Client(links.pop("instructor"))
        when_marked(staff)
        print(f"The marks were there {time.perf_counter() - start:.1f} s after the start.")
        times = {}
        for path in pages(course):
            name = re.sub(r"\w{4}-\w{12}", "STUDENT", path)
            first = milliseconds(staff.get, path)
            while b"is being made" in staff.get(path):
                time.sleep(1)
            times[f"`{name}`"] = [first, *[milliseconds(staff.get, path) for _ in range(TIMES)]]
        times["Saving a mark, and the next item"] = save_marks(staff)
        times["Giving an extension"] = extend(staff)
        times["The class list after a hand-in"] = after_hand_ins(staff, course, links)
        print(f"{len(links)} students, {CORES} cores. Peak memory: {peak_megabytes(server)} MB.\n")
    print_times(times)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--students", type=int, default=4000)
    with TemporaryDirectory() as scratch:
        measure(make_class(Path(scratch, "course"), parser.parse_args().students))


if __name__ == "__main__":
    main()
