"""Simulated scans in the portal, from the upload to the student's feedback."""

import shutil
import time
import zipfile
from contextlib import contextmanager
from io import BytesIO

import pikepdf
import pytest
from lxml import html
from PIL import Image
from served import Portal, running
from support import autograder
from workflow.test_scans import ADA, BO, CY, EXAM, Exam, without_codes

from autograder import api
from autograder.scanning.simulated import Stroke
from autograder.workflow.decisions.log import Read, of_type, read_log
from autograder.workflow.decisions.pseudonyms import Pseudonyms
from autograder.workflow.export import Request, export
from autograder.workflow.results.saved import load_result
from autograder.workflow.results.state import opened
from autograder.workflow.simulated_papers import copies_in

pytestmark = pytest.mark.xdist_group("papers")


@pytest.fixture(scope="module")
def _scanned(tmp_path_factory, pdflatex):
    """Ada's q2 is right and her q3a wrong. Both of Bo's are wrong. Cy has not been scanned."""
    exam = Exam(tmp_path_factory.mktemp("scanned") / "course").print(EXAM)
    exam.ada, exam.bo = exam.sit(ADA, 0, q3a="0.987"), exam.sit(BO, 1, q2="0.75", q3a="0.986")
    exam.take([*exam.ada, *exam.bo], "scans.pdf")
    autograder("links", "--assistant", "Ann", "--assistant", "Ben", cwd=exam.root)
    return exam


@pytest.fixture
def exam(_scanned, tmp_path):
    exam = Exam(shutil.copytree(_scanned.root, tmp_path / "course"), _scanned.copies)
    exam.ada, exam.bo = _scanned.ada, _scanned.bo
    return exam


@contextmanager
def serving(exam):
    with running("serve", cwd=exam.root) as (process, address):
        yield Portal(exam, process, address)
    assert "Traceback" not in (exam.root.parent / "server.log").read_text()


def main(page):
    return html.fromstring(page.text).find(".//main")


def words(page):
    return " ".join(main(page).text_content().split())


def box(exam, part, student):
    return f"{part}.{Pseudonyms(exam.course).of(student)}"


def readings(exam):
    return [reading.text for reading in of_type(read_log(exam.hw1.log), Read)]


def typed(exam, student):
    return {mark.name: mark.typed for mark in load_result(exam.hw1, student).marks if mark.typed}


def send(visitor, page, button, **fields):
    """The form that has this button, as a browser without scripts would send it."""
    [pressed, *_] = main(page).xpath(".//button[starts-with(., $words)]", words=button)
    form = next(pressed.iterancestors("form"))
    own = {pressed.get("name"): pressed.get("value")} if pressed.get("name") else {}
    return visitor.post(form.action, data=dict(form.form_values()) | own | fields)


def read(visitor, page, texts):
    fields = {f"text {key}": text for key, text in texts.items()}
    return send(visitor, page, "Save", **fields, **{f"confirmed {key}": "on" for key in texts})


def test_a_reading_goes_only_to_the_box_that_was_shown(exam):
    adas, bos = box(exam, "q3a", ADA), box(exam, "q3a", BO)
    with serving(exam) as portal:
        ann, ben = portal.sign_in("Ann"), portal.sign_in("Ben")
        assert "To read" in words(ann.current("/staff/hw1/papers"))
        assert "q3a" not in words(ann.get("/staff/hw1/review"))
        anns = ann.get("/staff/hw1/papers/part/q3a")
        assert set(main(anns).xpath(".//@data-box")) == {adas, bos}
        assert exam.variant("A").answers["q3a"].display_key() not in anns.text
        crop = Image.open(BytesIO(ann.get(main(anns).find(".//img").get("src")).content))
        assert crop.height < crop.width < 700
        assert "q3a" not in main(ben.get("/staff/hw1/papers/part/q2")).xpath(".//@data-box")[0]
        bens = ben.get(str(anns.url))
        assert "A colleague has some of these open" in words(bens)

        assert "nothing was saved" in words(send(ann, anns, "Save"))
        refused = read(ann, anns, {adas: "0.1", bos: "0.2 +"})
        assert (refused.status_code, readings(exam)) == (400, [])
        assert {"0.1", "0.2 +"} <= set(main(refused).xpath(".//input[@type='text']/@value"))
        saved = read(ann, refused, {bos: "0.2"})
        read(ann, refused, {bos: "0.2"})
        assert sorted(readings(exam)) == ["0.1", "0.2"]
        assert (typed(exam, ADA)["q3a"], typed(exam, BO)["q3a"]) == (["0.1"], ["0.2"])

        late = read(ben, bens, {adas: "0.1", bos: "0.3"})
        assert late.status_code == 409 and "Ann has read it as 0.2" in words(late)
        assert typed(exam, BO)["q3a"] == ["0.2"]
        read(ben, late, {bos: "0.3"})
        undone = send(ann, saved, "Undo")
        assert "except for what has been decided anew" in words(undone)
        assert "q3a" not in typed(exam, ADA) and typed(exam, BO)["q3a"] == ["0.3"]
        assert "0.1" in main(undone).xpath(".//input[@type='text']/@value")

        # The two papers change hands while Ann has Ada's open.
        with opened(exam.hw1) as state:
            papers = {student: paper.id for student, paper in state.papers.of_student.items()}
        exam.staff.give_papers({papers[ADA]: BO, papers[BO]: ADA})
        before = readings(exam)
        moved = read(ann, undone, {adas: "0.4"})
        assert (moved.status_code, readings(exam)) == (409, before)
        assert "0.4" in main(moved).xpath(".//input[@type='text']/@value")
        assert not main(moved).xpath(".//input[@checked]")


def test_pages_are_settled_with_their_pictures(exam):
    cover, back = exam.sit("", 2)
    scan = exam.scan([cover, without_codes(back, exam.copies[2].layout)])
    with serving(exam) as portal:
        ann, ben = portal.sign_in("Ann"), portal.sign_in("Ben")
        files = {"files": (scan.name, scan.read_bytes())}
        job = ann.post("/staff/hw1/upload", data={"proof": ann.proof}, files=files)
        while "Cancel the job" in job.text:
            time.sleep(0.2)
            job = ann.get(job.url)
        assert "Read 2 scanned pages" in words(job) and "No code can be read" in words(job)
        page, bens = ann.current("/staff/hw1/pages"), ben.get("/staff/hw1/pages")
        assert "3 to settle" in words(page)
        assert all(ann.get(src).status_code == 200 for src in main(page).xpath(".//img/@src"))
        page = send(ann, page, "It is page 2")
        refused = send(ann, page, "Give", student="c54")
        assert refused.status_code == 400 and "c54" in main(refused).xpath(".//input/@value")
        page = send(ann, refused, "Give", student=CY)
        assert f"({CY})" in words(page) and "Every scanned page has its place" in words(page)
        assert send(ben, bens, "Set it aside").status_code == 409
        assert send(ben, bens, "It was not handed in").status_code == 409
        assert load_result(exam.hw1, CY).marks
        assert "Whose paper is this?" in words(send(ann, page, "Undo that"))
        assert not load_result(exam.hw1, CY).marks


def test_many_papers_are_confirmed_at_once(exam, browser, axe):
    exam.enrol(ADA, BO, CY, "9999")
    exam.take([*exam.sit_as(CY, "see below", 2), *exam.extra_sheet(BO, "see below")])
    with serving(exam) as portal:
        ben = portal.sign_in("Ben")
        bens = ben.current("/staff/hw1/pages")
        assert send(ben, bens, "Confirm those").status_code == 400
        page = browser.new_context(base_url=portal.address).new_page()
        page.goto(portal.links()["Ann"])
        page.goto("/staff/hw1/pages")
        assert not axe(page)
        page.locator("#confirming [type=checkbox]").first.focus()
        page.keyboard.press("Enter")
        with page.expect_navigation():
            page.keyboard.press("Enter")
        assert "Every scanned page has its place" in page.inner_text("main")
        assert load_result(exam.hw1, CY).marks
        tick = main(bens).find(".//input[@type='checkbox']")
        assert send(ben, bens, "Confirm those", **{tick.name: tick.get("value")}).status_code == 409


def test_a_page_of_another_exam_is_offered_to_no_paper(exam):
    other = exam.root / "assignments/other.toml"
    other.write_text(EXAM)
    other = exam.course.assignment("other")
    [pile, *_] = api.generate(other, ["pdf"]).for_printing
    exam.take([exam.sit(CY, 2)[0], next(copies_in(other, pile)).pages[1]])
    with serving(exam) as portal:
        page = portal.sign_in("Ann").current("/staff/hw1/pages")
    assert "a page of another assignment, other" in words(page)
    buttons = [button.text for button in main(page).iter("button")]
    assert buttons == ["Set it aside", "It was not handed in"]


def test_a_fresh_screen_starts_on_its_first_box(exam, browser):
    first, second = sorted([ADA, BO], key=Pseudonyms(exam.course).of)
    exam.staff.set_pages_aside(*(f"scans.pdf:{n}" for n in range(1, 5)))
    muddled = {exam.copies[1].layout.parts["q2"][0]: "0.2.6"}
    exam.take([*exam.sit(first, 0, q2="0.5"), *exam.sit(second, 1, muddled)])
    with serving(exam) as portal:
        portal.sign_in("Ann").current("/staff/hw1/papers")
        page = browser.new_context(base_url=portal.address).new_page()
        page.goto(portal.links()["Ann"])
        page.goto("/staff/hw1/papers/part/q2")
        assert page.locator("[data-box]:nth-child(2) [aria-invalid]").count() == 1
        with page.expect_navigation():
            page.keyboard.type("0.1\n0.2\n")
        assert (typed(exam, first)["q2"], typed(exam, second)["q2"]) == (["0.1"], ["0.2"])


def test_a_doubtful_box_says_why_and_shows_the_page_around_it(exam):
    layout = exam.copies[2].layout
    exam.take(exam.sit(CY, 2, dict.fromkeys(layout.parts["q1"], Stroke())))
    exam.take(exam.extra_sheet(CY, CY), "extra.pdf")
    with serving(exam) as portal:
        ann = portal.sign_in("Ann")
        ann.current("/staff/hw1/papers")
        ticks = ann.get("/staff/hw1/papers/part/q1")
        assert "Its ticks contradict each other" in words(ticks)
        assert main(ticks).xpath(".//input[@type='text']/@value") == [""]
        page = main(ann.get("/staff/hw1/papers/part/q3c"))
        [empty] = page.xpath(".//*[@data-box=$box]", box=box(exam, "q3c", CY))
        assert "Its box looks empty" in empty.text_content()
        picture = Image.open(BytesIO(ann.get(empty.find(".//img").get("src")).content))
        assert picture.width > 1200 and picture.height > 200


def test_a_paper_is_given_back_only_to_its_student_and_after_the_release(exam):
    exam.read(ADA, q3a="0.987", q3b=None, q3c=None)
    exam.read(BO, q2="0.75", q3a="0.986", q3b=None, q3c=None)
    pages = ["/a/hw1", "/a/hw1/feedback", "/a/hw1/paper"]
    with serving(exam) as portal:
        ann, ada, bo, cy = map(portal.sign_in, ("Ann", ADA, BO, CY))
        ann.current("/staff/hw1/review")
        for student in (ADA, BO):
            item = ann.get("/staff/hw1/review/" + box(exam, "q4", student).replace(".", "/"))
            [picture] = main(item).xpath(".//img/@src")
            assert not main(item).xpath(".//input[@name='group']")
            assert ann.get(picture).status_code == 200 and ada.get(picture).status_code == 401
            assert ann.get(f"/staff/hw1/student/{student}").status_code == 200
            send(ann, item, "Save", score="50%")
        assert [ada.get(path).status_code for path in pages] == [404] * 3
        assert "Exam" not in words(ada.get("/"))

        exam.staff.release()
        assert "Marked" in words(ada.get("/")) and "Exam" not in words(cy.get("/"))
        assert [cy.get(path).status_code for path in pages] == [404] * 3
        for path in ("handout/pdf", "handout/notebook", "answers"):
            assert ada.get(f"/a/hw1/{path}").status_code == 404
        assert ada.upload(b"{}").status_code == 404 and "Hand in" not in words(ada.get("/a/hw1"))
        shown = [main(who.get("/a/hw1/feedback")).find_class("handwriting") for who in (ada, bo)]
        adas, bos = ([picture.get("src") for picture in own] for own in shown)
        assert len(adas) == len(bos) == 6 and adas[1] != bos[1]
        kept = {int(p.stem): p.read_bytes() for p in exam.root.glob("submissions/**/*.jpg")}
        paper = bo.get("/a/hw1/paper").content
        with pikepdf.open(BytesIO(paper)) as pdf:
            images = [page.Resources.XObject.Scan.read_raw_bytes() for page in pdf.pages]
        assert images == [kept[3], kept[4]]
        assert "has gone to the staff" in bo.send_form("/a/hw1/regrade", part="q2", text="?").text
        assert "Read it again" in words(ann.get("/staff/hw1/review/q2?regrades"))

        with zipfile.ZipFile(export(exam.hw1, Request("feedback")).files["Feedback"]) as archive:
            assert archive.read(f"{BO}.pdf") == paper
            assert bos[1] in archive.read(f"{BO}.html").decode()
        exam.staff.hold()
        assert [ada.get(path).status_code for path in pages] == [404] * 3


def test_reading_by_keyboard(exam, browser, axe):
    with serving(exam) as portal:
        portal.sign_in("Ann").current("/staff/hw1/papers")
        page = browser.new_context(base_url=portal.address).new_page()
        page.goto(portal.links()["Ann"])

        def enter(text):
            page.keyboard.type(text)
            page.keyboard.press("Enter")

        def enter_last(text):
            with page.expect_navigation():
                enter(text)

        page.goto("/staff/hw1/papers/sample")
        assert page.locator("[data-box] [type=text]").input_value() == ""
        page.keyboard.press("Escape")
        assert page.locator("dialog img").count() == 2
        page.keyboard.press("Escape")
        enter_last("0.26")
        assert "had confirmed 0.25, and you read 0.26" in page.inner_text("main")
        assert typed(exam, ADA)["q2"] == ["0.26"] and not axe(page)

        page.fill("#student", CY)
        page.fill("#code", exam.variant("A").code)
        enter_last("")
        for text in ("b", "1/", "-", "?"):
            enter(text)
        enter("0.5")
        page.wait_for_selector("[aria-invalid]:focus")
        assert not axe(page)
        page.reload()
        page.wait_for_selector("[aria-invalid]:focus")
        page.keyboard.type("1/4")
        with page.expect_navigation():
            page.keyboard.press("Control+Enter")
        assert typed(exam, CY) == {"q1": ["b"], "q2": ["1/4"], "q3b": ["?"], "q3c": ["0.5"]}
        assert "mark q3b" in page.inner_text("main")
        with page.expect_navigation():
            page.keyboard.press("Alt+u")
        assert not typed(exam, CY)
        assert page.locator("[data-box] [type=text]").nth(1).input_value() == "1/4"
