"""Long work that is started in the browser: generating, uploading and exporting."""

import csv
import html
import io
import json
import os
import re
import shutil
import time
import zipfile
from contextlib import contextmanager
from datetime import timedelta
from pathlib import Path

import psutil
import pytest
from served import Portal, running

from autograder import api
from autograder.errors import InputError
from autograder.portal.messages import for_the_page
from autograder.workflow.course.roster import Roster
from autograder.workflow.erase import erase
from autograder.workflow.generation.differences import compare
from autograder.workflow.jobs import tasks
from autograder.workflow.jobs.perform import Performer
from autograder.workflow.jobs.runner import MOST_STARTS
from autograder.workflow.jobs.store import DAYS_KEPT, MOST_WAITING, JobStore
from autograder.workflow.jobs.uploads import Uploads, safe_name
from autograder.workflow.online.links import change_links
from autograder.workflow.parallel.workers import ONE_PROCESS
from autograder.workflow.summaries import gradebook_notes
from autograder.workflow.term.creating import copy_material
from autograder.workflow.term.renaming import rename

CANVAS = (
    "Student,ID,SIS User ID,Section,Essay (7),First (8)\n"
    "    Points Possible,,,,10,28\n"
    '"One, A",101,s1,x,9,\n'
    '"Two, B",102,s2,x,8,\n'
)


def until(condition):
    for _ in range(600):
        if found := condition():
            return found
        time.sleep(0.15)  # Nobody may make more than ten requests a second.
    raise AssertionError("It never happened.")


def ended(visitor, page):
    """The page of a job, once that has ended."""
    path = page.url.path
    assert path.startswith("/course/jobs/"), words(page)
    until(lambda: not visitor.get(f"{path}/progress").json()["is_active"])
    return visitor.get(path)


def words(page):
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", page.text.partition("<main")[2])).split())


def links(page):
    return re.findall(r'href="([^"]*/download/\d+)"', page.text)


def send(visitor, path, files, **fields):
    return visitor.post(path, data={"proof": visitor.proof, **fields}, files=files)


def notebook(room, student="s1", **answers):
    return json.dumps(room.notebook(student, **answers)).encode()


def zipped(members):
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        for name, member in members.items():
            archive.writestr(name, member)
    return content.getvalue()


def test_uploads_are_graded_and_their_grades_exported(portal):
    room, path = portal.room, "/staff/hw1/upload"
    change_links(room.course, assistants=["Ada"])
    ada, staff = portal.sign_in("Ada"), portal.sign_in("instructor")
    assert "Choose the files" in words(ada.send_form(path))
    assert "holds nobody's work" in words(send(ada, path, {"files": ("~$a.xlsx", b"x")}))
    assert "are gone" in words(ada.send_form(path, batch="lost", continues="yes"))
    first = [("files", ("../../course.toml", notebook(room))), ("files", ("<b>.txt", b"Hello"))]
    assert send(ada, path, first, batch="../b", has_more="yes").status_code == 204
    archive = {"files": ("all.zip", zipped({"x/hw1.ipynb": notebook(room, "s2", q4a="0")}))}
    result = words(ended(ada, send(ada, path, archive, batch="../b", continues="yes")))
    assert "Took in 3 files. hw1: 2 graded, 0 in review, 1 missing, 1 file not used." in result
    assert "Not used, of this upload _b_.txt: " in result
    assert len(list(room.hw1.folder("submissions").glob("*/course.toml"))) == 1
    assert room.course.settings().title

    path = "/staff/hw1/exports"
    assert staff.send_form(path, to="canvas", out_of="1,000").status_code == 400
    failed = ended(staff, send(staff, path, {"into": ("mine.csv", CANVAS)}, to="canvas"))
    assert "mine.csv has no grade column" in words(failed)
    assert "Name one with “Column”" in words(failed)
    assert "--" not in words(failed)
    kept = re.search(r'name="file_of" value="(\w+)"', failed.text)[1]
    done = ended(staff, staff.send_form(path, to="canvas", column="First", file_of=kept))
    (link,) = links(done)
    rows = list(csv.reader(staff.get(link).text.splitlines()))
    assert [row[-2:] for row in rows[2:]] == [["9", "28"], ["8", "26"]]
    assert links(staff.get(path)) == [link]
    assert ada.get(link).status_code == ada.send_form(f"{failed.url}/again").status_code == 403
    assert "Filled in" in words(done)
    assert "Filled in" not in words(ada.get(done.url))

    portal.sign_in("s3").upload(notebook(room, "s3"))
    assert staff.get(link).status_code == 409
    assert not links(staff.get(path)) + links(stale := staff.get(done.url))
    assert "out of date" in words(stale)
    assert f'"{link}?as-it-was"' in stale.text
    assert list(csv.reader(staff.get(f"{link}?as-it-was").text.splitlines())) == rows
    assert ada.get(f"{link}?as-it-was").status_code == 403

    room.edit("points = 3", "points = 6")
    book = ended(staff, staff.send_form("/course/gradebook"))
    assert "s1: 14 of 14 (graded) → 17 of 17 (graded)" in words(book)
    assert "s1: 14 of 14 (graded) → 17 of 17 (graded)" in words(staff.get("/staff"))
    assert "s1,A Name,,17," in staff.get(links(book)[0]).text
    portal.sign_in("s3").upload(notebook(room, "s3", q4a="0"))
    assert staff.get(links(book)[0]).status_code == 409


def test_an_exam_is_generated_replaced_and_printed(portal, pdflatex):
    room, path = portal.room, "/staff/exam/handouts"
    exam = room.root / "assignments/exam.toml"
    exam.write_text('versions = 2\n[[question]]\nkind = "parameters"\n')
    change_links(room.course, assistants=["Ada"])
    ada, staff = portal.sign_in("Ada"), portal.sign_in("instructor")
    assert "not been generated" in words(staff.get(path))
    assert "at least one format" in words(staff.send_form(f"{path}/generate"))
    started = staff.send_form(f"{path}/generate", format="pdf", keys="on")
    assert "wrote pdf for 2 versions" in words(ended(staff, started))
    page, own = ada.get(path), room.course.assignment("exam")
    assert "are up to date" in words(page)
    files = {a: ada.get(a).content for a in re.findall(r'href="([^"]*/file/[^"]*)"', page.text)}
    assert (
        files[f"{path}/file/print-1"] == (room.root / "handouts/exam/exam-print.pdf").read_bytes()
    )
    assert files[f"{path}/file/marking-pdf?of=B"] == own.markers_key("B", ".pdf").read_bytes()
    assert b"s3,A Name" in files[f"{path}/file/sheet-csv"]
    assert ada.get(f"{path}/file/pdf", params={"of": "../exam/A"}).status_code == 404
    packed = ended(ada, ada.send_form(f"{path}/pack", handouts="yes"))
    archive = zipfile.ZipFile(io.BytesIO(ada.get(links(packed)[0]).content))
    assert archive.namelist() == ["A/exam.pdf", "B/exam.pdf"]

    code = re.search(r"Version A <code>(.*?)</code>", page.text)[1]
    shutil.rmtree(own.folder("handouts"))  # Or the PDFs would be written again.
    api.Staff(own).amend("q1", "drop")
    text = exam.read_text()
    exam.write_text(text + "nodes = 4\n")
    assert "parameters-1 is dropped only for those" in words(staff.get(f"{path}/replace"))
    exam.write_text(text + '[[question]]\nkind = "separation"\n')
    assert "separation-1 is new" in words(ada.get(path))
    assert "is marked against the questions that it holds" in words(staff.get(f"{path}/replace"))
    unseen = staff.send_form(f"{path}/replace", format="html", change="another is new")
    assert unseen.status_code == 409
    started = staff.send_form(f"{path}/replace", format="html", change="separation-1 is new")
    assert "2 new variants" in words(ended(staff, started))
    assert ada.get(links(packed)[0]).status_code == 409
    assert "is not a code" in words(ada.send_form(f"{path}/reprint", code="*", format="html"))
    unknown = ada.send_form(f"{path}/reprint", code="X4N1-5P6X", format="html")
    assert "No assignment in the course has" in words(unknown)
    old = ended(ada, ada.send_form(f"{path}/reprint", code=code.lower(), format="html"))
    assert "since been replaced" in words(old)
    assert re.search("exam-key.html Holds keys Web page exam.html Back", words(old))
    assert all(code in ada.get(link).text for link in links(old))


@contextmanager
def with_endless_tex(room):
    """A portal whose pdflatex never ends, so a job that writes PDFs keeps the course's lock."""
    program = room.root.parent / "bin" / "pdflatex"
    program.parent.mkdir(exist_ok=True)
    program.write_text("#!/bin/sh\nexec sleep 600\n")
    program.chmod(0o755)
    env = os.environ | {"PATH": f"{program.parent}{os.pathsep}{os.environ['PATH']}"}
    with running("serve", cwd=room.root, env=env) as (process, address):
        yield Portal(room, process, address)


def stuck(portal):
    """The processes of the job that has reached pdflatex, its own first."""
    server = psutil.Process(portal.process.pid)

    def processes():
        found = server.children(recursive=True)
        return any(process.name() == "sleep" for process in found) and found

    return until(processes)


def are_gone(processes):
    def is_gone(process):
        try:
            return process.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    return until(lambda: all(map(is_gone, processes)))


def test_jobs_block_no_student_and_outlive_the_server(released):
    room, generate = released, "/staff/hw1/handouts/generate"
    work = {"files": ("hw1.ipynb", notebook(room, "s2"))}
    with with_endless_tex(room) as portal:
        staff, student = portal.sign_in("instructor"), portal.sign_in("s1")
        slow = staff.send_form(generate, format="pdf").url.path
        processes = stuck(portal)
        assert processes[0].nice() >= 10
        with pytest.raises(InputError, match="busy"), room.course.lock(patience=0):
            pass
        assert "/receipt/1" in student.upload(notebook(room)).url.path
        for path in ("/", "/a/hw1", "/a/hw1/handout/notebook"):
            assert student.get(path).status_code == 200
        assert staff.send_form(generate, format="pdf").url.path == slow
        upload = send(staff, "/staff/hw1/upload", work)
        assert send(staff, "/staff/hw1/upload", work).url == upload.url
        assert "Waiting for 1 earlier job" in words(upload)
        assert slow in staff.get("/staff/hw1/handouts").text
        assert staff.get(f"{slow}/progress").json()["words"] == "Writing"
        with pytest.raises(InputError, match="not finished"):
            erase(room.course, "s2")
    assert are_gone(processes)

    with with_endless_tex(room) as portal:
        staff = portal.sign_in("instructor")
        for _ in range(MOST_STARTS - 1):
            processes = stuck(portal)
            processes[0].kill()
            assert are_gone(processes)
        assert "begun 3 times" in words(ended(staff, staff.get(slow)))
        assert "2 graded" in words(ended(staff, staff.get(upload.url.path)))
        staff.send_form(f"{slow}/again")
        processes = stuck(portal)
        source = next(Path(p.cwd(), "sheet.tex") for p in processes if p.name() == "sleep")
        assert source.exists()
        dropped = send(staff, "/staff/hw1/upload", work)
        staff.send_form(f"{dropped.url.path}/cancel")
        assert "may not count" not in words(staff.get("/staff/hw1/upload"))  # It came before.
        dropped = send(staff, "/staff/hw1/upload", {"files": ("other.zip", b"x")})
        staff.send_form(f"{dropped.url.path}/cancel")
        assert "other.zip was cancelled" in words(staff.get("/staff/hw1/upload"))
        refused = staff.send_form("/staff/hw1/handouts/reprint", code="*")
        assert 'data-then="/staff/hw1/handouts"' in refused.text
        assert "Cancelled" in words(staff.send_form(f"{slow}/cancel"))
        assert are_gone(processes)
        assert until(lambda: not source.exists())
        handouts = words(staff.get("/staff/hw1/handouts"))
        assert "was cancelled" in handouts
        assert "Up to date" not in handouts


def test_every_other_export_comes_as_files_that_say_if_they_hold_keys(released, tmp_path):
    room = released
    (room.root / "roster.csv").write_text("id,email\ns1,a@x.edu\ns2,b@x.edu\ns3,c@x.edu\n")
    room.marks(room.notebook())

    def made(task):
        shutil.rmtree(outputs := tmp_path / "outputs", ignore_errors=True)
        outputs.mkdir()
        result = Performer(room.course, "hw1", tmp_path, outputs, ONE_PROCESS).perform(task)
        assert {path.name for path in outputs.iterdir()} == {d.place for d in result.downloads}
        return {download.place: download.holds_keys for download in result.downloads}

    assert made(tasks.Export("pickup")) == {"pickup.zip": False}
    assert "pickup/index.html" in zipfile.ZipFile(tmp_path / "outputs/pickup.zip").namelist()
    assert made(tasks.Export("qti", variants=1)) == {"qti-quiz.zip": True}
    assert made(tasks.Export("gradescope")) == {"gradescope.zip": True}
    assert made(tasks.GradeTable()) == {"grades.csv": False}
    assert made(tasks.Report()) == {"report.html": True, "report.json": True}
    assert made(tasks.Pack("keys")) == {"hw1-keys.zip": True}
    with pytest.raises(InputError, match="held back") as refusal:
        made(tasks.Export("feedback"))
    shown = for_the_page(f"<i>{refusal.value}", room.course, "hw1")
    assert shown.startswith("&lt;i&gt;")
    assert shown.endswith('until <a href="/staff/hw1/release">Release</a>.')
    api.Staff(room.hw1).release()
    assert made(tasks.Export("feedback")) == {"feedback.zip": True}
    assert made(tasks.Export("pickup", with_feedback=True)) == {"pickup.zip": True}
    room.edit('kind = "separation"', 'kind = "parameters"')
    with pytest.raises(InputError, match="Nothing was generated"):
        made(tasks.Generate(["notebook"], replacing=["what was agreed to"]))
    agreed = tasks.Generate(["notebook"], replacing=compare(room.hw1).replacing)
    made(agreed)
    record = room.hw1.record_file.read_bytes()
    made(agreed)  # As after a restart.
    assert room.hw1.record_file.read_bytes() == record


def test_an_answer_sheets_upload_names_bad_cells_and_corrections(room):
    (room.root / "assignments/exam.toml").write_text(
        'exam = true\n[[question]]\nkind = "bayes_rule"\npoints = 3\n'
    )
    api.generate(room.course.assignment("exam"), ["html"])

    def upload(*rows):
        uploads = Uploads(JobStore(room.course))
        uploads.add("a.csv", io.BytesIO("\n".join(["id,q1a,q1b,q1c", *rows]).encode()))
        performer = Performer(room.course, "exam", uploads.folder, room.inbox, ONE_PROCESS)
        lists = performer.perform(uploads.as_task()).lists
        return {heading: lines for heading, lines in lists.items() if lines}

    first = upload("s1,0.5,-,-", "s2,08-Mar,-,-", "s9,-,-,-")
    assert first["In review"][0].startswith("s2: a.csv, cell B3")
    assert first["Not used, of this upload"][0].startswith("a.csv, cell A4")
    second = upload("s1,0.25,-,-", "s2,3/8,-,-")
    assert "In review" not in second
    assert second["Corrected, by this upload or before"][0] == "s1: A later sheet corrected q1a."


def test_messages_lead_to_pages_and_show_no_path(released):
    course = released.course
    released.hw1.file.rename(released.root / "gone.toml")
    (_, note) = gradebook_notes(api.gradebook(course))
    assert '<a href="/course/assignments/hw1">Remove' in for_the_page(note, course)
    roster = released.root / "roster.csv"
    roster.write_text("id,name\ns1,Ann One\ns2,Bob Two\n")
    Roster(course).save()
    roster.write_text("id,name\ns2,Ann One\ns1,Bob Two\n")
    with pytest.raises(InputError) as refusal:
        Roster(course)
    shown = for_the_page(str(refusal.value), course)
    assert shown.startswith("roster.csv contradicts")
    assert shown.endswith('who is who:\n<a href="/course/roster">Check the roster</a>')


def test_jobs_follow_a_renaming_and_are_cleared_away(released):
    store = JobStore(released.course)
    uploads = Uploads(store)
    uploads.add("s2.ipynb", io.BytesIO(notebook(released, "s2")))
    upload = store.add("Ada", "hw1", uploads.as_task(), uploads.folder)
    old, *others = [
        store.add("Ada", "hw1", tasks.Export("qti", variants=n)) for n in range(1, MOST_WAITING)
    ]
    with pytest.raises(InputError, match="waiting already"):
        store.add("Ada", "", tasks.Gradebook())
    rename(released.hw1, "first")
    assert {job.assignment for job in store.active()} == {"first"}
    for job in (upload, old, *others):
        store.cancel(job.id)
    with store.changing(old.id) as job:
        job.time -= timedelta(DAYS_KEPT)
    store.clear()
    assert [job.id for job in store.all()] == [job.id for job in (upload, *others)]
    assert list(store.folder.rglob("s2.ipynb"))
    copy_material(released.course, next_term := released.root.parent / "next")
    assert not (next_term / "portal").exists()
    erase(released.course, "s2")
    assert not store.all() + list(store.folder.rglob("s2.ipynb"))


@pytest.mark.parametrize(
    ("sent", "kept"),
    [
        ("Zoë O'Neil_12_assignsubmission_file_hw 1.ipynb",) * 2,
        ("C:\\Users\\me\\answers.xlsx", "answers.xlsx"),
        ("a/..", "_"),
        ("a\0b.zip", "a_b.zip"),
        ("é" * 200 + ".xlsx", "é" * 122 + ".xlsx"),
    ],
)
def test_an_uploads_name_is_never_a_path(sent, kept):
    assert safe_name(sent) == kept


def test_many_files_are_uploaded_in_a_browser(portal, browser, axe):
    page = browser.new_page(viewport={"width": 375, "height": 700})
    page.goto(portal.links()["instructor"])
    page.goto(f"{portal.address}/staff/hw1/upload")
    assert axe(page) == []
    page.evaluate("document.forms.upload.dataset.inARequest = 2")

    def choose(files):
        chosen = [{"name": n, "mimeType": "text/plain", "buffer": b} for n, b in files.items()]
        page.set_input_files("#files", chosen)
        page.dblclick("#send")

    files = {f"{who}.ipynb": notebook(portal.room, who) for who in ("s1", "s2", "s3")}
    choose(files | {"Thumbs.db": b"x"})
    page.get_by_text("holds nobody's work").wait_for()
    choose(files)
    page.get_by_text("3 graded").wait_for(timeout=90_000)
    assert len(JobStore(portal.room.course).all()) == 1
    assert axe(page) == []
