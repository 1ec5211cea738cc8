"""Which file counts, and the unmatched files, in the portal."""

import csv
import html
import io
import json
import re
from datetime import UTC, datetime

import lms_files
import nbformat
import pytest
from playwright.sync_api import expect
from served import Portal, running
from support import code_cell

from autograder import api
from autograder.workflow.decisions.pseudonyms import Pseudonyms
from autograder.workflow.intake.portal import keep
from autograder.workflow.online.links import change_links

FILES = "/staff/hw1/files"


def words(page):
    main = page.text.partition("<main")[2]
    return html.unescape(" ".join(re.sub(r"<[^>]*>", " ", main).split()))


def hidden(text):
    found = re.findall(r'<input type="hidden" name="(\w+)" value="([^"]*)"', text)
    return {name: html.unescape(value) for name, value in found if name != "proof"}


class Desk:
    """One member of staff, who sends only what a page offers."""

    def __init__(self, portal, name):
        self.visitor, self._pseudonyms = portal.sign_in(name), Pseudonyms(portal.room.course)

    def address(self, student):
        return f"{FILES}/{self._pseudonyms.of(student)}"

    def open(self, student=None):
        page = self.visitor.current(self.address(student) if student else FILES)
        assert page.status_code == 200 and "`" not in words(page)
        return page

    def choose(self, page, label, **more):
        choice = re.search(rf'value="(\w+ \w+)"[^>]*><span>{label}', page.text)[1]
        fields = {"seen": hidden(page.text)["seen"], "choice": choice} | more
        return self.send(page.url.path, **fields)

    def send(self, path, **fields):
        answer = self.visitor.send_form(path, **fields)
        return self.visitor.current(answer.url) if answer.status_code == 202 else answer

    def confirm(self, page):
        return self.send(page.url.path, **hidden(page.text))

    def undo(self, page, what):
        form = re.search(f'Withdraw<span class="unseen"> “{what}.*?</form>', page.text, re.DOTALL)
        return self.send("/staff/hw1/withdraw", **hidden(form[0]))


def by_portal(room, student, notebook, day):
    keep(
        room.hw1,
        student,
        datetime(2020, 2, day, tzinfo=UTC),
        ".ipynb",
        json.dumps(notebook).encode(),
    )


@pytest.fixture
def troubled(released):
    """s1 has a late second attempt, s2 has handed in that of s1, and s3 has nothing."""
    released.edit("due = 2030-01-31T23:59:00", "due = 2020-02-01\nlate = {percent_per_day = 10}")
    late = released.notebook()
    late["cells"].append(code_cell("helper = '<b>'"))
    by_portal(released, "s1", released.notebook(q3a="0.987"), 1)
    by_portal(released, "s1", late, 4)
    by_portal(released, "s2", late, 1)
    change_links(released.course, staff=["Ann"], assistants=["Bob"])
    with running("serve", cwd=released.root) as (process, address):
        yield Portal(released, process, address)
    assert "Traceback" not in (released.root.parent / "server.log").read_text()


def test_counting_and_rejecting(troubled):
    room, ann, bob = troubled.room, Desk(troubled, "Ann"), Desk(troubled, "Bob")
    api.Staff(room.hw1).extend("s1", days=1)
    assert "is the variant of another student" in words(ann.open())
    anns, bobs = ann.open("s1"), bob.open("s1")
    assert re.search(
        "an earlier one was in time.* 2 February 2020, 23:59 , extended from 1 February"
        ".* 2 days late Penalty 20 %, which is 2.8 points.* q3a 0.987 .*[+]helper = '<b>'",
        words(anns),
    )

    saved = ann.choose(anns, "Count file 2")
    assert "Recorded: file 2 counts." in words(saved) and "to 11.2 of 14." in words(saved)
    refused = bob.choose(bobs, "Count file 1", reason="Mine")
    assert refused.status_code == 409 and "Ann has decided" in words(refused)
    assert re.search("checked><span>Count file 1", refused.text) and 'value="Mine"' in refused.text
    replaced = bob.choose(refused, "Count file 1")
    assert "Result 11.2 of 14," in words(bob.confirm(bob.undo(replaced, "file 1 counts")))
    assert bob.undo(replaced, "file 1 counts").status_code == 409

    before = bob.open("s1")
    by_portal(room, "s1", room.notebook(q3a="0.5"), 5)
    troubled.sign_in("s3").upload(json.dumps(room.notebook("s3")).encode())
    api.grade(room.hw1)
    refused = bob.choose(before, "Reject file 2")
    assert refused.status_code == 409 and "have changed" in words(refused)
    for bad in ({"choice": f"count {room.root}/seed.txt"}, {"choice": "reject *"}, {"time": "x"}):
        assert bob.choose(refused, "Count file 1", **bad).status_code == 400

    copied = bob.open("s2")
    assert "who handed in the very same file" in words(copied) and " checked" not in copied.text
    preview = bob.choose(copied, "Count file 1 all the same")
    assert "After 14 of 14" in words(preview) and "A Name" not in words(preview)
    assert re.findall("<button[^>]*>", preview.text.partition("<main")[2]) == [
        '<button class="danger">'
    ]
    assert ann.confirm(preview).status_code == 404
    (drop,) = api.Staff(room.hw1).amend("q1", "drop").decisions
    assert re.search("Nothing was applied.*After 10 of 10", words(bob.confirm(preview)))
    assert "in question" in words(bob.open("s2")).lower()
    api.Staff(room.hw1).withdraw(drop.id)
    counted = bob.confirm(bob.choose(copied, "Count file 1 all the same"))
    assert "Result 14 of 14 ·" in words(counted)

    # The marks that were given on a file do not outlast its rejection unseen.
    api.Staff(room.hw1).override("s2", "q2", 1, reason="x")
    rejected = bob.choose(counted, "Reject file 1")
    assert "q2 was overridden on work that no longer counts" in words(rejected)
    assert "to no score (missing)" in words(bob.undo(rejected, "q2"))
    assert "After 14 of 14" in words(bob.undo(rejected, "file 1 is rejected"))
    assert api.grade(room.hw1).students[1].status == "missing"

    link = re.search(r'href="([^"]*/file/\w+)"', copied.text)[1]
    download = bob.visitor.get(link)
    assert re.search(r"attachment.*\w{12}\.ipynb$", download.headers["Content-Disposition"])
    assert "2 February 2020" in download.text
    nbformat.reads(download.text, 4)
    student = troubled.sign_in("s2")
    assert {student.get(path).status_code for path in (link, FILES, bob.address("s2"))} == {401}


def test_unmatched_files_lateness_and_an_override_on_a_lost_question(troubled):
    room, ann, bob = troubled.room, Desk(troubled, "Ann"), Desk(troubled, "Bob")
    room.hand_in({"cells": [code_cell("q1a = True")]}, "bare.ipynb")
    room.hand_in(b"<script>", "page.html")
    room.hand_in(b"%PDF", "scan.pdf")
    (room.inbox / "gone.ipynb").symlink_to(room.root.parent / "outside")
    room.grade()
    (room.root.parent / "outside").write_text("Not the course's.")
    ids = {entry.file: entry.id for entry in api.grade(room.hw1).unmatched}
    bob.open()
    page = bob.visitor.get(f"/staff/hw1/file/{ids['page.html']}")
    assert page.content == b"<script>" and page.headers["Content-Disposition"].endswith(".txt")
    assert bob.visitor.get(f"/staff/hw1/file/{ids['gone.ipynb']}").status_code == 404

    def send(action, file="", **more):
        return bob.send(FILES, action=action, file=ids.get(file, file), **more)

    refused = send("give", "bare.ipynb", student="s33")
    assert refused.status_code == 400 and 'value="s33"' in refused.text
    assert send("set aside", "*").status_code == 409
    assert "in place of the work" in words(send("give", "bare.ipynb", student="s1"))
    given = bob.confirm(send("give", "bare.ipynb", student="s3"))
    assert "Recorded: bare.ipynb counts. One result has changed" in words(given)
    assert send("give", "bare.ipynb", student="s2").status_code == 409
    cleared = bob.confirm(send("set all aside"))
    assert "Every file has been used" in words(cleared)
    assert "Files that were not used 1" in words(bob.undo(cleared, "gone.ipynb"))
    bob.undo(bob.open("s3"), "file 1 counts")

    # s3 gets a mark, and then hands in, with no time, a variant that lacks the question.
    api.Staff(room.hw1).override("s3", "q5", 1, reason="x")
    room.hw1.file.write_text(room.hw1.file.read_text().rpartition("[[question]]")[0])
    room.generate(replace=True)
    work = json.dumps(room.notebook("s3"))
    upload = lms_files.Upload(lms_files.Person("s3", "A Name", ""), work, late=True)
    room.hand_in(lms_files.archive("canvas", [upload]), "submissions.zip")
    room.grade()
    page = bob.open("s3")
    assert "gives no time" in words(page) and "overridden on another variant" in words(page)
    for letter in "abcd":
        page = bob.undo(page, f"q5{letter} of the replaced variant")
    timed = bob.choose(page, "Count file 1", time="2020-02-02T10:00")
    assert "to 10.8 of 12." in words(timed)
    bob.undo(timed, "file 1 counts")
    assert bob.visitor.send_form("/staff/hw1/settle", days="2").status_code == 403
    assert ann.send("/staff/hw1/settle", days="-1").status_code == 400
    preview = ann.send("/staff/hw1/settle", days="2")
    assert "s3 In review → graded 12 of 12 9.6 of 12" in words(preview)
    settled = ann.confirm(preview)
    assert "Result 9.6 of 12" in words(ann.open("s3"))
    assert bob.undo(settled, "of the work").status_code == 400


def test_sheets_that_differ_and_decisions_that_differ(room):
    room.hw1.file.write_text('exam = true\n[[question]]\nkind = "written"\npoints = 4')
    room.generate()
    room.edit("points = 4", "points = 8")
    room.generate()
    codes = {student: room.variant(student).code for student in ("s1", "s2", "s3")}

    def sheet(name, *rows):
        text = io.StringIO()
        csv.writer(text).writerows([("id", "version", "q1 points"), *rows])
        room.hand_in(text.getvalue().encode(), name)

    sheet("a.csv", ("s1", codes["s1"], 7), ("s2", codes["s2"], 3), ("s3", "ABCD", 8), ("x", "", 1))
    sheet("b.csv", ("s1", codes["s1"], 5))
    room.grade()
    change_links(room.course, staff=["Ann"])
    with running("serve", cwd=room.root) as (process, address):
        ann = Desk(Portal(room, process, address), "Ann")
        page = ann.open("s1")
        assert "The sheets file 1, file 2 differ" in words(page) and "q1 points 7 5" in words(page)
        assert "to 5 of 8" in words(ann.choose(page, "Reject their row in file 1"))
        page = ann.open("s3")
        assert "cell B4" in words(page) and 'href="/staff/hw1/upload">upload' in page.text
        page = ann.open()
        assert "which printing" in words(page)
        ann.confirm(ann.send("/staff/hw1/settle", revision="1"))
        assert "Result 6 of 8" in words(ann.open("s2"))
        stray = ann.send(FILES, action="set aside", file=hidden(page.text)["file"])
        assert re.search("The other rows.*s2 Graded → missing", words(stray))

        # As after a merge with a clone that has decided otherwise.
        log = room.hw1.log.read_text()
        room.hw1.log.write_text("")
        api.Staff(room.hw1, "Bob").settle_paper(2)
        room.hw1.log.write_text(log + room.hw1.log.read_text())
        page = ann.open("s2")
        assert "differ: withdraw one" in words(page)
        assert "Result 3 of 8 ·" in words(ann.confirm(ann.undo(page, "revision 1")))


def test_points_that_changed_after_the_only_printing(room):
    room.hw1.file.write_text('exam = true\n[[question]]\nkind = "written"\npoints = 4')
    room.generate()
    room.edit("points = 4", "points = 8")
    room.hand_in(f"id,version,q1 points\ns1,{room.variant().code},3\n".encode(), "a.csv")
    room.grade()
    change_links(room.course, staff=["Ann"])
    with running("serve", cwd=room.root) as (process, address):
        ann = Desk(Portal(room, process, address), "Ann")
        assert "Count file 1" not in words(ann.open("s1"))
        assert '<option value="1">Revision 1: 1 question, 4 points' in ann.open().text
        ann.confirm(ann.send("/staff/hw1/settle", revision="1"))
        assert "Result 6 of 8 ·" in words(ann.open("s1"))


def test_the_reason_is_in_view_and_the_keyboard_decides(troubled, browser, axe):
    page = browser.new_page(viewport={"width": 375, "height": 600})
    page.goto(troubled.links()["Bob"])
    bob = Desk(troubled, "Bob")
    bob.open()
    page.goto(troubled.address + FILES)
    assert not axe(page)
    page.goto(troubled.address + bob.address("s2"))
    expect(page.get_by_text("File 1 is the variant of another student.")).to_be_in_viewport(ratio=1)
    page.get_by_label("Reason").press("Enter")
    page.get_by_label("Reject file 1").press("Space")
    page.get_by_role("button", name="Save").dblclick()
    expect(page.get_by_role("status")).to_contain_text("file 1 is rejected.")
    page.get_by_role("link", name="Next student").click()
    expect(page.get_by_text("an earlier one was in time")).to_be_in_viewport(ratio=1)
    assert not axe(page) and page.evaluate("document.documentElement.scrollWidth") <= 375
    assert len(api.history(troubled.room.hw1)) == 1
