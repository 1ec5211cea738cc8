"""Who may do what, and what survives."""

import json
import re
import threading
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import httpx
from served import Portal, running
from support import autograder, code_cell

from autograder import api
from autograder.portal.app import COURSE, PRACTICE, application
from autograder.portal.guard import HAND_INS_A_MINUTE
from autograder.portal.site import Site
from autograder.portal.students import LARGEST_UPLOAD
from autograder.workflow.online.submitting import SubmissionService
from autograder.workflow.results.state import AssignmentState

VALUES = {
    "name": "hw1",
    "form": "notebook",
    "number": 1,
    "choice": "parameters",
    "kind": "parameters",
    "draw": "0" * 16,
    "part": "q1a",
}


FOR_ASSISTANTS = """
    GET /staff
    GET /staff/{name}
    GET /staff/{name}/log
    POST /staff/{name}/withdraw
    GET,POST /staff/{name}/change/{key}
    GET /staff/{name}/report
    GET,POST /staff/{name}/student/{id_:path}
    GET /staff/{name}/feedback/{id_:path}
    GET /staff/{name}/questions/{id_:path}
    GET,POST /staff/{name}/files
    GET,POST /staff/{name}/files/{pseudonym}
    GET /staff/{name}/file/{id_}
    GET /staff/{name}/review
    GET /staff/{name}/review/{part}
    GET /staff/{name}/decided
    GET,POST /staff/{name}/review/{part}/{pseudonym}
    GET /staff/{name}/review/{part}/{pseudonym}/preview
    GET /staff/{name}/review/{part}/{pseudonym}/skip
    POST /staff/{name}/review/{part}/{pseudonym}/undo
    POST /staff/{name}/review/{part}/{pseudonym}/line
    GET /staff/{name}/papers
    GET /staff/{name}/papers/part/{part}
    GET /staff/{name}/papers/sample
    GET /staff/{name}/papers/open
    GET,POST /staff/{name}/pages
    GET,POST /staff/{name}/read
    GET /staff/{name}/read/echo
    POST /staff/{name}/read/undo
    GET /staff/{name}/scan/{scan}
    GET /staff/{name}/handouts
    GET /staff/{name}/handouts/file/{file}
    POST /staff/{name}/handouts/pack
    POST /staff/{name}/handouts/reprint
    GET,POST /staff/{name}/upload
    GET /course/jobs
    GET /course/jobs/{job}
    GET /course/jobs/{job}/progress
    GET /course/jobs/{job}/download/{number:int}
    POST /course/jobs/{job}/cancel
    POST /course/jobs/{job}/again
"""


def roles_of(page):
    """As the manual has them. A staff route that is not listed above is an instructor's."""
    if page.path == "/" or page.path.startswith("/practice"):
        return {"student", "assistant", "instructor"}
    if page.path.startswith("/a/"):
        return {"student"}
    for methods, path in map(str.split, FOR_ASSISTANTS.strip().splitlines()):
        if path == page.path and page.method in methods.split(","):
            return {"assistant", "instructor"}
    return {"instructor"}


def path_of(page, **values):
    path = re.sub(r":\w+}", "}", page.path)
    return path.format_map(defaultdict(lambda: "0", VALUES | values))


def content(room, student="s1", **answers):
    return json.dumps(room.notebook(student, **answers)).encode()


def test_every_route_admits_only_those_it_is_for(portal):
    pages = [*PRACTICE, *COURSE]
    others = {route.path for route in application(Site(portal.room.course)).routes} - {
        p.path for p in pages
    }
    assert others == {"/in/{token}", "/out/staff", "/out/student", "/static/{name}", "/{rest:path}"}
    autograder("links", "--assistant", "Ada", cwd=portal.room.root)
    visitors = {
        "student": portal.sign_in("s1"),
        "assistant": portal.sign_in("Ada"),
        "instructor": portal.sign_in("instructor"),
        None: portal.visitor(),
    }
    swapped = portal.visitor()
    for name, token in visitors["student"].cookies.items():
        swapped.cookies.set(name.replace("student", "staff"), token)
    for page in pages:
        owners = roles_of(page)
        for role, visitor in visitors.items():
            data = {"proof": visitor.proof} if page.method == "POST" else None
            response = visitor.request(page.method, path_of(page), data=data)
            assert (response.status_code in (401, 403)) == (role not in owners), (page, role)
            assert response.status_code < 500
            assert "default-src 'none'" in response.headers["Content-Security-Policy"]
            assert response.headers["Referrer-Policy"] == "no-referrer"
            if page.method == "POST" and role in owners:
                forged = [
                    ({"proof": "0" * 32}, {}),
                    ({}, {}),
                    (data, {"Sec-Fetch-Site": "cross-site"}),
                ]
                for fields, headers in forged:
                    assert (
                        visitor.post(path_of(page), data=fields, headers=headers).status_code == 403
                    )
        if "student" not in owners:
            assert swapped.request(page.method, path_of(page)).status_code == 401
    assert visitors["student"].get("/a/hw1/receipt/" + "1" * 5000).status_code == 404
    assert portal.visitor().get("/static/..%2Ffeedback.html").status_code == 404


def test_exams_and_what_has_not_opened_do_not_exist(portal):
    room, student = portal.room, portal.sign_in("s1")
    question = '\n[[question]]\nkind = "parameters"'
    heads = {
        "exam": "opens = 2020-01-01\nexam = true",
        "later": "opens = 2999-01-01",
        "never": "",
        "versions": "opens = 2020-01-01\nversions = 2",
    }
    for name, head in heads.items():
        (room.root / f"assignments/{name}.toml").write_text(f'title = "Hidden"\n{head}{question}')
        api.generate(room.course.assignment(name), ["notebook"])
        for page in COURSE:
            if page.path.startswith("/a/"):
                data = {"proof": student.proof} if page.method == "POST" else None
                assert (
                    student.request(page.method, path_of(page, name=name), data=data).status_code
                    == 404
                )
    assert "Hidden" not in student.get("/").text
    (room.root / "assignments/later.toml").write_text(
        f'title = "Hidden"\nopens = 2020-01-01{question}'
    )
    assert "Hidden" in student.get("/").text


def test_nothing_tells_right_from_wrong_before_the_release(portal):
    room, student = portal.room, portal.sign_in("s1")
    key = int(room.keys()["q4a"])
    receipts = [student.upload(content(room, q4a=str(value))).text for value in (key, key + 1)]
    tables = [re.sub(r"\d+", "0", text.partition("<table")[2]) for text in receipts]
    assert tables[0] == tables[1] != ""
    autograder("grade", "hw1", cwd=room.root)
    assert student.get("/a/hw1/feedback").status_code == 404
    assert student.send_form("/a/hw1/regrade", part="q1a", text="x").status_code == 400
    assert "Marked" not in student.get("/").text + student.get("/a/hw1").text
    assert (
        student.get("/a/hw1/handout/notebook").content
        == room.hw1.handout("s1", ".ipynb").read_bytes()
    )
    autograder("release", "hw1", cwd=room.root)
    assert "13 of 14" in student.get("/a/hw1/feedback").text
    assert "no longer takes work" in student.upload(content(room)).text
    other = portal.sign_in("s2")
    assert {other.get(f"/a/hw1/{p}").status_code for p in ("feedback", "receipt/1", "file/1")} == {
        404
    }
    other.upload(content(room, "s2"))
    assert api.grade(room.hw1).students[1].status == "review"


def test_what_is_not_the_students_own_notebook_gets_no_receipt(portal):
    room, student = portal.room, portal.sign_in("s1")
    for sent, words in (
        (content(room, "s2"), "not your notebook"),
        (b"%PDF", "a PDF"),
        (b"", "empty"),
    ):
        response = student.upload(sent)
        assert (response.status_code, words in response.text) == (400, True)
    assert student.upload(b" " * (LARGEST_UPLOAD + 2**13)).status_code == 413
    assert not (room.root / "submissions").exists()
    statuses = [student.upload(b"").status_code for _ in range(HAND_INS_A_MINUTE)]
    assert statuses[-1] == 429
    assert portal.sign_in("s2").upload(content(room, "s2")).status_code == 200


def test_deadlines_and_extensions_apply_at_once(portal):
    room, student = portal.room, portal.sign_in("s1")
    room.edit("2030-01-31T23:59:00", "2021-01-31T23:59:00")
    assert student.upload(content(room)).status_code == 400
    autograder("extend", "hw1", "s1", "2999-01-01", cwd=room.root)
    assert "This is the attempt that counts" in student.upload(content(room)).text
    assert "with your extension" in student.get("/").text
    (result, *_) = api.grade(room.hw1).students
    api.Staff(room.hw1).assign(result.files[0], "s1")
    assert "Staff have settled" in student.get("/a/hw1/receipt/1").text
    assert (result.status, result.score, result.late) == ("graded", 14, False)


def test_a_form_is_never_run_and_keeps_what_the_notebook_computes(portal, sandbox):
    room, student = portal.room, portal.sign_in("s1")
    keys, code = room.keys(), room.variant().code
    student.upload(content(room, q4a=f"sum([{keys['q4a']}])", q4b="1"))
    assert "Your notebook answers this" in student.get("/a/hw1/answers").text
    typed = {"q4a": "", "q4b": keys["q4b"], "q4c": f"sum([{keys['q4c']}])", "q2": ""}
    assert student.send_form("/a/hw1/answers", variant="0", **typed).status_code == 400
    assert (
        "q4c could not be read" in student.send_form("/a/hw1/answers", variant=code, **typed).text
    )
    marks = {mark.name: mark for mark in api.grade(room.hw1).students[0].marks}
    assert {n: m.status for n, m in marks.items() if m.status != "correct"} == {
        "q2": "blank",
        "q4c": "review",
    }
    assert marks["q4a"].source == "run"


def test_a_function_and_a_proof_can_be_typed(portal, sandbox):
    room, student = portal.room, portal.sign_in("s1")
    room.hw1.file.write_text(
        'opens = 2020-01-01\n[[question]]\nkind = "code_moralise"\n[[question]]\nkind = "written"'
    )
    room.generate(replace=True)
    source = eval(room.keys()["q1"].removeprefix("exec").rpartition(" or ")[0])
    for typed in ({"q1": "def moralise(): pass", "q2": "First"}, {"q1": source}):
        student.send_form("/a/hw1/answers", variant=room.variant().code, **typed)
    function, proof = api.grade(room.hw1).students[0].marks
    assert (function.status, proof.status, proof.typed) == ("correct", "review", ["First"])


def test_links_can_be_revoked_and_stay_out_of_the_log(portal):
    room, before = portal.room, portal.links()
    student, staff = portal.sign_in("s1"), portal.sign_in("instructor")
    assert str(student.get(before["s1"]).url) == portal.address + "/"
    autograder("links", "--revoke", "s1", "--revoke", "instructor", "--staff", "Ada", cwd=room.root)
    after = portal.links()
    assert {
        student.get("/").status_code,
        staff.get("/staff").status_code,
        student.get(before["s1"]).status_code,
    } == {401}
    assert (after["s2"], "instructor" in after) == (before["s2"], False)
    assert {portal.sign_in(who).get("/").status_code for who in ("s1", "Ada")} == {200}
    room.enrol("s1")
    assert portal.visitor().get(after["s2"]).status_code == 401
    assert "/in/" not in (room.root.parent / "server.log").read_text()
    assert (room.root / "portal/links.csv").stat().st_mode & 0o077 == 0


def test_killed_in_a_rush_it_has_every_upload_that_got_a_receipt(room):
    students = [f"s{n}" for n in range(30)]
    room.enrol(*students)
    room.generate()
    notebooks, receipts, enough = {s: room.notebook(s) for s in students}, [], threading.Event()
    with running("serve", cwd=room.root) as (process, address):
        links = Portal(room, process, address).links()

        def hand_in(student):
            with suppress(httpx.TransportError):
                visitor = Portal(room, process, address).visitor(links[student])
                visitor.follow_redirects = False
                for attempt in range(10):
                    sent = json.dumps(notebooks[student] | {"attempt": attempt}).encode()
                    if visitor.upload(sent).status_code == 303:
                        receipts.append(sent)
                    if len(receipts) >= 60:
                        enough.set()

        with ThreadPoolExecutor(30) as pool:
            pool.map(hand_in, students)
            assert enough.wait(60)
            process.kill()
    held = {path.read_bytes() for path in room.root.glob("submissions/hw1/portal/*/*")}
    assert 60 <= len(receipts) < 300
    assert held >= set(receipts)
    grades = api.grade(room.hw1)
    assert not grades.unmatched
    assert {(r.status, r.score) for r in grades.students if r.marks} == {("graded", 14)}


def test_two_tabs_keep_each_others_answers(portal):
    room, student = portal.room, portal.sign_in("s1")
    keys, code = room.keys(), room.variant().code
    assert 'name="attempts" value="0"' in student.get("/a/hw1/answers").text

    def send(attempts, *parts):
        typed = {name: keys[name] * (name in parts) for name in keys}
        student.send_form("/a/hw1/answers", variant=code, attempts=attempts, **typed)

    def answered():
        return [m.name for m in api.grade(room.hw1).students[0].marks if m.status == "correct"]

    with ThreadPoolExecutor(3) as pool:
        list(pool.map(send, "000", ["q4a", "q4b", "q4c"]))
    assert answered() == ["q4a", "q4b", "q4c"]
    send("3", "q4a")
    assert answered() == ["q4a"]


def test_a_form_does_not_copy_the_notebooks_pictures(released):
    notebook = released.notebook()
    notebook["cells"].append(code_cell("1") | {"outputs": [{"data": {"image/png": "A" * 10**6}}]})
    SubmissionService(AssignmentState(released.hw1), "s1").hand_in_notebook(
        json.dumps(notebook).encode()
    )
    assert (
        SubmissionService(AssignmentState(released.hw1), "s1").hand_in_form({}).path.stat().st_size
        < 10**5
    )


def test_marks_follow_edits_and_a_broken_file_stops_no_hand_in(portal):
    room, (first, second, staff) = portal.room, map(portal.sign_in, ("s1", "s2", "instructor"))
    first.upload(content(room))
    room.hand_in(room.notebook("s3"), "s2.ipynb")
    room.grade()
    api.Staff(room.hw1).assign("s2.ipynb", "s2")
    room.edit("2030-01-31T23:59:00", "2021-01-31T23:59:00")
    room.edit("points = 4 ", "points = 10 ")
    assert "Marked: 20 of 20" in second.get("/").text
    assert AssignmentState(room.hw1).decisions.release
    assert "Student s2" in second.get("/a/hw1/feedback").text
    api.Staff(room.hw1).extend("s1", "2999-01-01")
    sent = content(room)
    assert "Attempt 2 was handed in" in first.upload(sent).text
    for name in ("roster.csv", "course.toml", "assignments/hw1.toml"):
        (room.root / name).write_text("broken = ")
    assert "Attempt 3 was handed in" in first.upload(sent).text
    assert "being brought up to date" in second.get("/a/hw1/feedback").text
    assert "roster.csv" in staff.get("/staff/hw1").text


def test_an_older_form_changes_only_what_was_changed_in_it(portal):
    room, student = portal.room, portal.sign_in("s1")
    keys, code = room.keys(), room.variant().code
    start = keys | {"q4a": "1", "q4b": "1"}
    for attempts, change in (("0", {}), ("1", {"q4a": keys["q4a"]}), ("1", {"q4b": keys["q4b"]})):
        student.send_form("/a/hw1/answers", variant=code, attempts=attempts, **start | change)
    assert {mark.status for mark in api.grade(room.hw1).students[0].marks} == {"correct"}


def test_an_edit_that_the_portal_applies_is_listed_by_the_next_command(portal):
    room, student = portal.room, portal.sign_in("s1")
    student.send_form("/a/hw1/answers", variant=room.variant().code, **room.keys())
    api.Staff(room.hw1, "Staff").release()
    room.edit("points = 3", "points = 13")
    student.get("/a/hw1")
    said = [autograder("grade", "hw1", cwd=room.root).stdout for _ in range(2)]
    assert ["14 of 14 (graded) → 24 of 24" in text for text in said] == [True, False]
