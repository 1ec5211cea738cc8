"""Marking in the portal: items, rubric lines, groups and regrade requests."""

import html
import io
import json
import re
import shutil
from datetime import UTC, datetime
from fractions import Fraction

import pytest
from PIL import Image
from playwright.sync_api import expect
from served import Portal, running
from support import Classroom, autograder, markdown_cell

from autograder import api
from autograder.formats.typed_text import typed_html
from autograder.workflow.decisions.pseudonyms import Pseudonyms
from autograder.workflow.intake.portal import keep
from autograder.workflow.online.regrades import request_regrade
from autograder.workflow.results.saved import load_result
from autograder.workflow.results.state import AssignmentState
from autograder.workflow.staff.rubrics import lines_of, write_line

STUDENTS = [f"stud{n}" for n in range(1, 9)]
ASSIGNMENT = """
opens = 2020-01-01
due = 2100-01-01
[[question]]
kind = "written"
points = 3
[[question]]
kind = "independence"
points = 4
[[question]]
kind = "written"
points = 0
text = "What was hard?"
rubric = ["Says so"]
[[question]]
kind = "written"
points = 4
text = "Why?"
rubric = ["Uses $p(x)$ (2 points).", "Ends (25 %)", "Is clear", "Is short", "Errs (-1/2 point)"]
"""


def proof(student):
    """Two students write the same words, about graphs that differ."""
    number = min(int(student[-1]), 7)
    return f"Proof {number}: $p(x) = \\sum_y p(x, y)$ and <img src=x onerror=window.ran=1>"


def hand_in(room, student, elsewhere="", **answers):
    usual = {"q1": proof(student), "q2a": "'kind of'", "q3": "Nothing.", "q4": f"As {student[-1]}."}
    notebook = room.notebook(student, **usual | answers)
    notebook["cells"][1:1] = [markdown_cell(elsewhere)] if elsewhere else []
    keep(room.hw1, student, datetime.now(UTC), ".ipynb", json.dumps(notebook).encode())


@pytest.fixture(scope="module")
def _handed_in(tmp_path_factory):
    room = Classroom(tmp_path_factory.mktemp("marking") / "course")
    room.enrol(*STUDENTS)
    room.hw1.file.write_text(ASSIGNMENT)
    room.generate()
    for student in STUDENTS:
        hand_in(room, student, q2b=str(room.keys(student)["q2b"] != "True"))
    room.grade()
    autograder("links", "--assistant", "Ada", cwd=room.root)
    return room


@pytest.fixture
def room(_handed_in, tmp_path):
    return Classroom(shutil.copytree(_handed_in.root, tmp_path / "course"), exists=True)


@pytest.fixture
def portal(room):
    with running("serve", cwd=room.root) as (process, address):
        yield Portal(room, process, address)
    assert "Traceback" not in (room.root.parent / "server.log").read_text()


def address(room, part, student):
    return f"/staff/hw1/review/{part}/{Pseudonyms(room.course).of(student)}"


def whose(room, page_address):
    return next(s for s in STUDENTS if Pseudonyms(room.course).of(s) in str(page_address))


def mark(room, student, part):
    return next(m for m in load_result(room.hw1, student).marks if m.name == part)


def scores(room, part):
    """Of those who have one."""
    marks = {student: mark(room, student, part) for student in STUDENTS}
    return {student: m.score for student, m in marks.items() if m.status != "review"}


def values(page, name):
    return [html.unescape(v) for v in re.findall(rf'name="{name}" value="([^"]*)"', page.text)]


def save(marker, page, **fields):
    """Send the item's form as this page has it."""
    action = re.search(r'action="([^"]+)" id="mark"', page.text)[1]
    hidden = {name: values(page, name)[0] for name in ("seen", "known")}
    return marker.send_form(action, **hidden, **fields)


def undo(marker, page):
    """The first such button of the page."""
    action = re.search(r'action="([^"]+/undo)"', page.text)[1]
    return marker.send_form(action, decision=values(page, "decision")[0])


def test_a_score_goes_to_the_student_who_was_seen_and_markers_do_not_collide(portal):
    room, ada, boss = portal.room, portal.sign_in("Ada"), portal.sign_in("instructor")
    first, other = ada.current("/staff/hw1/review/q1"), boss.get("/staff/hw1/review/q1")
    student = whose(room, first.url)
    assert whose(room, other.url) != student
    assert not re.search(r"stud\d|A Name|<img src=x", first.text)
    assert "<math>" in first.text.partition('class="written"')[2].partition("</div>")[0]

    refused = save(ada, first, score="3/4", comment="Nearly there")
    assert (refused.status_code, scores(room, "q1")) == (400, {})
    assert all(words in refused.text for words in ("type 2.25", 'value="3/4"', "Nearly there"))

    following = save(ada, first, score="1")
    assert whose(room, following.url) not in (student, whose(room, other.url))
    assert "Saved <b>1 of 3</b>" in following.text
    assert whose(room, re.search(r'href="([^"]+)" rel="prev"', following.text)[1]) == student
    corrected = save(ada, first, score="2", comment="On second thoughts")  # After Back.
    assert scores(room, "q1") == {student: 2}
    assert "On second thoughts</textarea>" in undo(ada, corrected).text
    assert "Nothing was changed" in undo(ada, corrected).text
    assert scores(room, "q1") == {student: 1}

    same = ada.get(other.url)
    assert "instructor has this open too" in same.text
    theirs = save(boss, other, score="3", comment="Flawless")
    clash = save(ada, same, score="0", comment="Circular")
    assert (clash.status_code, mark(room, whose(room, other.url), "q1").score) == (409, 3)
    assert all(words in clash.text for words in ("instructor gave", "Flawless", "Circular"))
    save(ada, clash, score="0", comment="Circular")
    assert "Nothing was changed" in undo(boss, theirs).text
    assert scores(room, "q1") == {student: 1, whose(room, other.url): 0}

    assert "2 in all" in ada.get("/staff/hw1/decided?question=q1&mine").text
    assert "Nothing has been decided" in boss.get("/staff/hw1/decided?mine").text
    machine = ada.get(address(room, "q2c", "stud1"))
    assert "Marked by the machine" in machine.text
    save(ada, machine, score="0.5")
    assert mark(room, "stud1", "q2c").score == Fraction(1, 2)

    page = ada.get(first.url)
    room.edit("points = 3", "points = 6")
    assert save(ada, page, score="3").status_code == 409
    page = ada.get(first.url)
    portal.sign_in(student).upload(json.dumps(room.notebook(student, q1="Anew")).encode())
    assert save(ada, page, score="3").status_code == 409
    assert mark(room, student, "q1").score == 2
    assert "2 of 6" in ada.get("/staff/hw1/decided").text


def test_a_line_rescores_all_who_have_it_and_reaches_their_feedback(portal):
    room, ada = portal.room, portal.sign_in("Ada")
    page = ada.current(address(room, "q1", "stud1"))
    one, two, three = values(page, "line")
    save(ada, page, line=[one, two], comment="Conclude.")
    save(ada, ada.get(address(room, "q1", "stud2")), line=[one], score="1")
    save(ada, ada.get(address(room, "q1", "stud3")), line=[three])
    assert scores(room, "q1") == {"stud1": 2.25, "stud2": 1, "stud3": 0.75}

    def write(**fields):
        return ada.send_form(address(room, "q1", "stud4") + "/line", **fields)

    page = write(text="Calls $x$ a parent", worth="-0.5")
    assert "rescores the 2 students who have it" in page.text
    save(ada, page, line=[two, values(page, "line")[3]])
    change = {"id": one, "was": values(page, "was")[0], "text": "Factorises"}
    assert "rescored 2 students" in write(**change, worth="1.5").text
    assert write(**change, worth="1").status_code == 409
    after = {"stud1": 3, "stud2": 1.75, "stud3": 0.75, "stud4": 1}
    assert scores(room, "q1") == after
    feedback = room.hw1.feedback("stud1").read_text()
    assert all(words in feedback for words in ("Conclude.", "<li>Factorises (+50 %)"))
    assert "</math> a parent (−16.7 %)" in room.hw1.feedback("stud4").read_text()

    shutil.rmtree(room.root / ".cache")
    shutil.rmtree(room.root / "results")
    room.grade()
    assert scores(room, "q1") == after
    (logged,) = [line for line in api.history(room.hw1) if "Factorises" in line.what]
    api.Staff(room.hw1).withdraw(logged.id)
    assert scores(room, "q1") == after | {"stud1": 2.25, "stud2": 1}

    was = values(ada.current(address(room, "q1", "stud4")), "was")[1]
    assert "rescored 2 students" in write(id=two, was=was, remove="yes").text
    assert [row["q1"] for row in room.grades_csv()[:4]] == ["0.75", "1", "0.75", "0"]
    assert "Sums out" not in mark(room, "stud1", "q1").remark

    # A part with only deductions is marked down from full marks, and stays so.
    line = address(room, "q2c", "stud1") + "/line"
    ada.send_form(line, text="Fine", worth="0")
    page = ada.send_form(line, text="Careless", worth="-0.25")
    fine, careless = values(page, "line")
    save(ada, page, line=[fine])
    save(ada, ada.get(address(room, "q2c", "stud2")), line=[careless])
    assert [mark(room, s, "q2c").score for s in ("stud1", "stud2")] == [1, 0.75]
    refused = ada.send_form(line, text="Neat", worth="0.25")
    assert "2 students have been marked down from full marks" in refused.text


def test_worths_are_read_from_the_rubric_and_clones_merge_their_lines(room):
    def lines():
        state = AssignmentState(room.hw1)
        question = state.variant(state.drawn_for("stud1")).questions[3]
        return state, question, lines_of(state, question, question.parts[0])

    def in_a_clone(text, worth, id_=""):
        room.hw1.log.unlink(missing_ok=True)
        state, question, _ = lines()
        write_line(api.Staff(room.hw1), state, question, question.parts[0], id_, text, worth)
        return room.hw1.log.read_text()

    expected = {"Uses $p(x)$.": 4, "Ends": 2, "Is clear": 1, "Is short": 1, "Errs": -1}
    assert {line.text: 8 * line.share for line in lines()[2]} == expected
    room.edit('points = 4\ntext = "Why?"', 'points = 8\ntext = "Why?"')
    room.grade()
    assert {line.text: 8 * line.share for line in lines()[2]} == expected
    logs = [in_a_clone("Ends", "4", lines()[2][1].id), in_a_clone("A", "1"), in_a_clone("B", "-2")]
    room.hw1.log.write_text("".join(logs))
    merged = {line.text: 8 * line.share for line in lines()[2]}
    assert merged == expected | {"Ends": 4, "A": 1, "B": -2}


def test_only_the_same_answer_to_the_same_key_is_decided_as_a_group(portal):
    room, ada = portal.room, portal.sign_in("Ada")
    keys = {student: room.keys(student)["q2a"] for student in STUDENTS}
    most = max(["True", "False"], key=list(keys.values()).count)
    alone, first, *rest = [student for student in STUDENTS if keys[student] == most]
    assert len(rest) < 6
    assert 'name="group"' not in ada.current(address(room, "q1", "stud8")).text

    save(ada, ada.get(address(room, "q2a", alone)), share="0")
    page = ada.get(address(room, "q2a", first))
    assert f"all <b>{len(rest) + 1}</b> students" in page.text
    following = save(ada, page, share="100%", group="on")
    assert scores(room, "q2a") == {alone: 0} | dict.fromkeys([first, *rest], 1)
    save(ada, ada.get(address(room, "q2a", rest[0])), score="0.5")
    undo(ada, following)
    assert scores(room, "q2a") == {alone: 0, rest[0]: 0.5}

    save(ada, ada.get(address(room, "q3", "stud1")), share="100%", group="on")
    assert {mark(room, student, "q3").status for student in STUDENTS} == {"correct"}
    saved = save(ada, ada.get(address(room, "q3", "stud1")), share="0", group="on")
    assert "Saved <b>0%</b>" in saved.text
    assert {mark(room, student, "q3").status for student in STUDENTS} == {"wrong"}


def test_answers_that_only_look_alike_are_shown_whole_and_not_grouped(portal):
    room = portal.room
    for student in STUDENTS[:4]:
        hand_in(room, student, q2a="'only if B is seen'", q4="![](proof.jpg)")
    for student in STUDENTS[4:6]:
        hand_in(room, student, q4="...")
    ada, uris = portal.sign_in("Ada"), []

    def send_photo(student, colour):
        photo, visitor = io.BytesIO(), portal.sign_in(student)
        Image.new("RGB", (20, 20), colour).save(photo, "PNG")
        fields = {"proof": visitor.proof, "q4": "See the photo."}
        visitor.post("/a/hw1/answers", data=fields, files={"q4-photo": ("a.png", photo)})
        return ada.current(address(room, "q4", student))

    for student, colour in (("stud7", "red"), ("stud8", "blue")):
        page = send_photo(student, colour)
        uris += re.findall(r'<img src="(data:image/jpeg[^"]+)"', page.text)
    assert len(set(uris)) == 2
    for part, students in (("q4", STUDENTS), ("q2a", STUDENTS[:4])):
        assert not any('name="group"' in ada.get(address(room, part, s)).text for s in students)
    assert "cannot be shown here" in ada.get(address(room, "q4", "stud1")).text
    assert re.search(
        r"(?s)In an earlier attempt.*As 5\.", ada.get(address(room, "q4", "stud5")).text
    )

    save(ada, page, score="4")
    assert "before their work changed" in send_photo("stud8", "green").text
    hand_in(room, "stud1", elsewhere="The rest of **my proof**.")
    room.grade()
    assert "<strong>my proof</strong>" in ada.current(address(room, "q1", "stud1")).text


def test_an_override_on_a_replaced_variant_is_given_again_or_taken_back(portal):
    room, ada = portal.room, portal.sign_in("Ada")
    for part in ("q1", "q4"):
        api.Staff(room.hw1).override("stud1", part, 1, reason="x", comment="On the old one.")
    gone = address(room, "q4", "stud1")
    room.hw1.file.write_text(ASSIGNMENT.rpartition("[[question]]")[0])
    old = json.dumps(room.notebook("stud2", q1="Old.")).encode()
    room.generate(replace=True)
    assert "have since been replaced" in portal.sign_in("stud2").upload(old).text
    new = json.dumps(room.notebook("stud1", q1="New.", q3="'No.'")).encode()
    assert "have since been replaced" not in portal.sign_in("stud1").upload(new).text
    page = ada.current(address(room, "q1", "stud1"))
    assert all(words in page.text for words in ("has been replaced", "On the old one.</textarea>"))
    assert "The mark has been taken back" in undo(ada, ada.get(gone)).text
    assert "It is not settled" not in ada.get(address(room, "q1", "stud1")).text
    save(ada, page, score="2")
    save(ada, ada.get(address(room, "q3", "stud1")), share="0")
    assert (load_result(room.hw1, "stud1").status, mark(room, "stud1", "q1").score) == ("graded", 2)


def test_the_marker_sees_points_that_a_corrected_sheet_gives(portal):
    room, ada = portal.room, portal.sign_in("Ada")
    exam = room.course.root / "assignments/exam.toml"
    exam.write_text('exam = true\n[[question]]\nkind = "written"\npoints = 4\n')
    api.generate(exam := room.course.assignment("exam"), ["latex"])
    (sheet := room.root.parent / "sheet.csv").write_text("id,q1,q1 points\nstud1,Some words,\n")
    api.grade(exam, [sheet])
    api.Staff(exam).override("stud1", "q1", 2, reason="Read.")
    sheet.write_text("id,q1,q1 points\nstud1,Some words,3\n")
    api.grade(exam, [sheet])
    page = ada.current("/staff/exam/review/q1").text
    assert "Under “q1 points”, it has <code>3</code>" in page
    assert 'href="/staff/exam/student/stud1"' in page


def test_feedback_states_no_worth_that_staff_may_have_changed(room):
    feedback = room.hw1.feedback("stud1").read_text(encoding="utf-8")
    assert "<li>Ends</li>" in feedback
    assert "(2 points)" not in feedback


def test_a_regrade_can_keep_the_mark_and_a_new_answer_finds_the_old_comment(portal):
    room, ada = portal.room, portal.sign_in("Ada")
    page = ada.current(address(room, "q1", "stud1"))
    save(ada, page, line=values(page, "line")[:1], comment="Step two is missing.")
    for part in ("q1", "q2b"):
        request_regrade(room.hw1, load_result(room.hw1, "stud1"), part, f"Look at {part} again")
    before = [mark(room, "stud1", part) for part in ("q1", "q2b")]
    assert "2 regrade requests" in ada.get("/staff").text
    assert "Regrade requests" in ada.get("/staff/hw1/review").text

    page = ada.get("/staff/hw1/review/q1?regrades")
    shown = page.text.partition('class="standing"')[2].partition("<form")[0]
    assert all(words in shown for words in ("0.75 of 3", "Step two is missing."))
    save(ada, page, keep="yes", comment="It is still missing.")
    kept = save(ada, ada.get("/staff/hw1/review/q2?regrades"), score="0", comment="A collider.")
    assert "Regrade requests" not in kept.text
    assert [mark(room, "stud1", part) for part in ("q1", "q2b")] == before
    assert '"comment":"A collider."' in room.hw1.log.read_text()
    api.Staff(room.hw1).amend("q2b", "accept", before[1].read)
    assert mark(room, "stud1", "q2b").score == 1

    request_regrade(room.hw1, load_result(room.hw1, "stud2"), "q2b", "And mine?")
    request_regrade(room.hw1, load_result(room.hw1, "stud2"), "q2c", "This too.")
    api.Staff(room.hw1).amend("q2b", "credit")
    save(ada, ada.current(address(room, "q2b", "stud2")), score="0.5", comment="All get this one.")
    save(ada, ada.get(address(room, "q2c", "stud2")), score="0.5", comment="Only half.")
    assert [mark(room, "stud2", part).score for part in ("q2b", "q2c")] == [1, 0.5]
    replies = portal.sign_in("stud2").get("/a/hw1").text
    assert all(words in replies for words in ("All get this one.", "Only half."))

    sent = json.dumps(room.notebook("stud1", q1="Now with step two.")).encode()
    portal.sign_in("stud1").upload(sent)
    page = ada.current(address(room, "q1", "stud1"))
    assert all(words in page.text for words in ("Now with step two.", "before their work changed"))
    assert re.search(r"Step two is missing\.</textarea>", page.text)
    assert len(re.findall(r'name="line" value="\w+" checked', page.text)) == 1


@pytest.mark.parametrize(
    ("typed", "shown"),
    [
        ("p(a)*p(b)*p(c)", "p(a)*p(b)*p(c)"),
        (r"$\frac{1}{$", r"<code>$\frac{1}{$</code>"),
        ("[a](https://x.example) ![b](https://x.example)", "[a](https://x.example) ![b](https"),
        (r"$\def\a{\a\a}\a$", r"<code>$\def"),
        (r"$\hspace{-50em}x \rule{9em}{900em}$", r"<code>$\hspace"),
        ("1. First\n5. Then", '<li value="5">Then'),
        (r"\(x\) <script>", "</math> &lt;script&gt;"),
    ],
)
def test_what_is_not_set_stays_as_it_was_typed(typed, shown):
    assert shown in typed_html(typed)


def test_marking_by_keyboard(portal, browser, axe):
    room = portal.room
    page = browser.new_context(viewport={"width": 1280, "height": 800}).new_page()
    page.clock.install()
    page.goto(portal.links()["Ada"])
    portal.sign_in("Ada").current("/staff/hw1/review")
    page.goto(f"{portal.address}/staff/hw1/review")
    assert axe(page) == []
    page.get_by_role("link", name="Mark q1").click()
    page.wait_for_load_state()
    student = whose(room, page.url)

    def press(*keys):
        """The last leads to another page."""
        with page.expect_navigation():
            for key in keys:
                page.keyboard.press(key)

    page.keyboard.type("12cGood start")
    page.reload()
    expect(page.locator("#comment")).to_have_value("Good start")
    expect(page.locator("#to-be-saved")).to_have_text("To be saved: 2.25 of 3")
    assert axe(page) == []
    for selector in (".written", ".graph", "#save"):
        expect(page.locator(selector).first).to_be_in_viewport(ratio=1)

    page.clock.pause_at(page.evaluate("Date.now()") / 1000 + 5)
    press("Enter")
    page.keyboard.press("z")
    expect(page.locator("#held")).to_contain_text("too soon")
    page.keyboard.type("1.5\n")
    expect(page.locator("#held")).to_contain_text("Not saved yet. Number keys tick lines")
    assert scores(room, "q1") == {student: 2.25}

    page.clock.run_for(1000)
    page.keyboard.type("if so")
    expect(page.locator("#held")).to_contain_text("press C first")

    page.go_back()
    expect(page.locator("#comment")).to_have_value("Good start")
    press("=", "9", "Enter")
    expect(page.locator("#problem")).to_be_in_viewport()
    page.reload()  # It does not send the refused form again.
    expect(page.locator("#problem")).to_have_count(0)
    expect(page.locator("#score")).to_have_value("9")
    press("=", "1", "Enter")
    assert scores(room, "q1") == {student: 1}
    press("u")
    assert scores(room, "q1") == {student: 2.25}
    page.set_viewport_size({"width": 375, "height": 740})
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth && !window.ran")
    page.context.close()
