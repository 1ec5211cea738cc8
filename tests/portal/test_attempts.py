"""An attempt keeps everything, whatever mixture of uploads and forms it comes from."""

import json
import random
import shutil
import textwrap
from base64 import b64decode, b64encode
from datetime import UTC, datetime
from io import BytesIO

import nbformat
import pytest
from lxml import html
from PIL import Image
from playwright.sync_api import expect
from support import Classroom, cell_of, code_cell, markdown_cell

from autograder import api
from autograder.errors import InputError
from autograder.grading.forms import sheet_of
from autograder.grading.given import Given
from autograder.grading.held import can_be_shown
from autograder.workflow.intake.submissions import content_of
from autograder.workflow.online.downloads import as_notebook
from autograder.workflow.online.receipts import receipt_of
from autograder.workflow.online.submitting import SubmissionService
from autograder.workflow.results.state import AssignmentState

CODE, PROOF = "q6", "q7"
NO_EDGES = "def mine(nodes, edges):\n    return []"


@pytest.fixture(scope="module")
def course_with_proof(tmp_path_factory):
    room = Classroom(tmp_path_factory.mktemp("attempts") / "course")
    more = '\n[[question]]\nkind = "code_moralise"\n[[question]]\nkind = "written"\n'
    room.hw1.file.write_text(room.hw1.file.read_text() + more)
    room.generate()
    return room


@pytest.fixture
def released(course_with_proof, tmp_path):
    """The sample homework, and then a code question and a proof."""
    return Classroom(shutil.copytree(course_with_proof.root, tmp_path / "course"), exists=True)


def service(room):
    return SubmissionService(AssignmentState(room.hw1), "s1")


def short_keys(room):
    return {name: key for name, key in room.keys().items() if name not in (CODE, PROOF)}


def right_function(room):
    return eval(room.keys()[CODE].removeprefix("exec").rpartition(" or ")[0])


def notebook(room, proof=(), **answers):
    """With right short answers, and these cells in the proof's place."""
    filled = room.notebook(**{CODE: "...", PROOF: "..."} | answers)
    place = [cell["id"] for cell in filled["cells"]].index(f"{PROOF}-written")
    filled["cells"][place : place + 1] = proof or filled["cells"][place : place + 1]
    return filled


def upload(room, filled):
    return service(room).hand_in_notebook(json.dumps(filled).encode())


def marks(room):
    return {mark.name: mark for mark in api.grade(room.hw1).students[0].marks}


def not_right(room):
    return {name: mark.status for name, mark in marks(room).items() if mark.status != "correct"}


def counted(room):
    state = AssignmentState(room.hw1)
    (file,) = state.work(state.students[0]).counted
    return content_of(room.course, file), file.stored


def pictures(room):
    held = Given(room.variant().answers, *counted(room)).held(PROOF)
    return list(filter(can_be_shown, held.all_pictures))


def download_gets_the_same_marks(room, alone=True):
    def outcome():
        scores = {name: (mark.status, mark.score) for name, mark in marks(room).items()}
        return scores, pictures(room)

    before, content = outcome(), as_notebook(AssignmentState(room.hw1), *counted(room))
    assert not list(nbformat.validator.iter_validate(json.loads(content)))
    if alone:
        shutil.rmtree(room.hw1.folder("submissions"))
    service(room).hand_in_notebook(content)
    assert outcome() == before
    return content.decode()


def picture(kind="PNG", size=(60, 40), **options):
    saved, noise = BytesIO(), random.Random(0).randbytes(3 * size[0] * size[1])
    Image.frombytes("RGB", size, noise).save(saved, kind, **options)
    return saved.getvalue()


def uri(png):
    return f"data:image/png;base64,{b64encode(png).decode()}"


def pasted(png):
    attachments = {"my proof.png": {"image/png": b64encode(png).decode()}}
    return markdown_cell("![](attachment:my%20proof.png)") | {"attachments": attachments}


def form_of(page):
    return dict(html.fromstring(page.text).xpath("//form[.//*[@name='variant']]")[0].form_values())


@pytest.mark.parametrize("way", ["attached", "inline", "output", "elsewhere"])
def test_a_proof_outlives_a_change_to_another_field(released, way):
    room, png = released, picture()
    shown = {"output_type": "display_data", "data": {"image/png": b64encode(png).decode()}}
    unsafe = markdown_cell(f"![](data:image/png;base64,{b64encode(b'<svg/>').decode()})")
    proofs = {
        "attached": [pasted(png), unsafe],
        "inline": [markdown_cell(f"![]({uri(png)})")],
        "output": [code_cell("") | {"outputs": [shown]}],
    }
    filled = notebook(room, proofs.get(way, ()), q4a="1")
    if way == "elsewhere":
        filled["cells"].insert(1, markdown_cell(f"My proof ![]({uri(png)})"))
    upload(room, filled)
    page = {name: field.text for name, field in service(room).form.fields().items()}
    service(room).hand_in_form(page | {"q4a": room.keys()["q4a"]})
    assert (not_right(room), pictures(room)) == ({CODE: "blank", PROOF: "review"}, [uri(png)])
    service(room).hand_in_form({PROOF: "See the photo. \nq4a = 1"} if way == "attached" else {})
    assert pictures(room) == [uri(png)]
    download_gets_the_same_marks(room)


def test_corrections_to_a_large_notebook_take_little_room(released):
    room, png = released, picture(size=(700, 700))
    upload(room, notebook(room, [pasted(png)]))
    service(room).hand_in_form({}, {PROOF: [picture("JPEG", (700, 700))]})
    sizes = [service(room).hand_in_form({"q4a": str(n)}).path.stat().st_size for n in range(3)]
    assert max(sizes) < len(png) / 20
    assert [found == uri(png) for found in pictures(room)] == [True, False]
    download_gets_the_same_marks(room)


def test_a_form_left_open_does_not_undo_a_finished_notebook(portal):
    room, student = portal.room, portal.sign_in("s1")
    keys, path = short_keys(room), "/a/hw1/answers"
    rough = {"q1a": "no" if keys["q1a"] == "True" else "yes", "q4a": "1", "q4b": "1", "q4c": "1"}
    student.upload(json.dumps(notebook(room, **rough)).encode())
    left_open = form_of(student.get(path))
    drafted = left_open | {"q4b": "2", "q4c": "2"}
    student.post("/a/hw1/draft", data=drafted)
    assert "You have a draft of q4b, q4c" in student.get("/").text
    student.upload(json.dumps(notebook(room, q4a="3")).encode())
    assert "A newer attempt changed this answer" in student.get(path).text
    receipt = student.post(path, data=drafted | {"q4a": keys["q4a"]}).text
    assert "Attempt 2 came in while your form was open" in receipt
    assert "It changes q4a." in receipt
    assert "<b>q4b</b> 2" in receipt
    assert not_right(room) == {CODE: "blank", PROOF: "blank"}
    # Without a script, nothing tells when these two were typed.
    asked = student.post(path, data=left_open | {"q4b": "4", "q4c": "5"})
    assert (asked.status_code, "<pre>5</pre>" in asked.text) == (400, True)
    student.post(path, data=form_of(asked))
    assert not_right(room) == {CODE: "blank", PROOF: "blank"}


def test_a_hand_in_has_what_another_device_added_to_the_draft(released):
    room, keys = released, short_keys(released)

    def save(typed, photos):
        form = service(room).form
        assert form.take(typed, photos) == []
        form.draft.save()

    laptop = keys | {PROOF: "", "q4b": "", "q4a-typed": "1"}
    save({"q4a": keys["q4a"], "q4a-typed": "1"}, {})
    save({"q4a": "999", "q4b": keys["q4b"]}, {PROOF: [picture()]})
    save({}, {PROOF: [picture(size=(9, 9))]})
    attempt = service(room).hand_in_form(laptop)
    assert (not_right(room), len(pictures(room))) == ({CODE: "blank", PROOF: "review"}, 2)
    assert receipt_of(service(room), attempt).form.passed_over == {"q4a": "999"}
    assert service(room).form.fields()["q4a"].older_text == "999"


@pytest.mark.parametrize(
    ("cells", "text"),
    [
        ([markdown_cell("See."), code_cell("print(1)")], "See.\n\nprint(1)"),
        ([markdown_cell("See."), code_cell("moralise([], [])"), code_cell("q4a = 1")], "See."),
        ([code_cell("# Sum it out of the joint.")], "# Sum it out of the joint."),
        ([code_cell(f"{NO_EDGES}  # It is all that I have."), code_cell("2 + 2")], ""),
    ],
)
def test_code_at_the_end_of_a_notebook_is_not_taken_for_its_proof(course_with_proof, cells, text):
    filled = json.dumps(notebook(course_with_proof, cells)).encode()
    assert sheet_of(filled, "hw1.ipynb").essays.texts[PROOF] == text


def test_the_receipt_warns_of_a_photo_that_is_only_linked(released):
    attempt = upload(released, notebook(released, [markdown_cell("![](proof.jpg)")]))
    assert "not in the notebook" in receipt_of(service(released), attempt).parts[-1].reason


def test_the_function_that_is_typed_is_the_one_that_is_marked(released, sandbox):
    room, right = released, right_function(released)
    filled = notebook(room, **{CODE: "mine"})
    filled["cells"].insert(2, code_cell(f"{NO_EDGES}\nq4a = {room.keys()['q4a']}"))
    filled["cells"].append(code_cell(f"if True:\n    {CODE} = mine"))
    cell_of(filled, "q4a")["source"] = ""
    upload(room, filled)
    assert service(room).form.fields()[CODE].text == NO_EDGES
    body = right.rpartition('"""\n')[2]
    for typed, status, words in (
        (right, "correct", "Your function moralise is marked"),
        (right.replace("moralise", "marry"), "correct", "Your function marry is marked"),
        (body, "correct", "read as the body"),
        (right.replace("):", ")", 1), "review", "expected ':' in the line “def moralise("),
        (f"{NO_EDGES}\n{NO_EDGES.replace('mine', 'yours')}", "review", "not clear which"),
        ("", "blank", ""),
        (textwrap.dedent(body).replace("return ", "edges = "), "review", "never returns"),
    ):
        attempt = service(room).hand_in_form({CODE: typed})
        assert words in receipt_of(service(room), attempt).parts[-2].reason
        assert service(room).form.fields()[CODE].text == (
            typed.rstrip() or room.parts()[CODE].answer.stub
        )
        found = marks(room)
        assert (found[CODE].status, found["q4a"].status) == (status, "correct")
    service(room).hand_in_form({CODE: body})
    download_gets_the_same_marks(room)


def test_what_an_upload_leaves_blank_is_carried_over(portal, sandbox):
    room, student = portal.room, portal.sign_in("s1")
    keys, path = short_keys(room), "/a/hw1/answers"
    blank = dict.fromkeys(keys, "...")
    upload(room, notebook(room, **blank | {"q3a": f"sum([{keys['q3a']}])"}))
    student.post(path, data=form_of(student.get(path)) | keys | {"q3a": "", PROOF: "Because."})
    only_code = notebook(room, **blank)
    only_code["cells"] += [code_cell(right_function(room)), code_cell("%time 1\nfor x in")]
    receipt = student.upload(json.dumps(only_code).encode()).text
    assert "An earlier attempt answered q1a" in receipt
    assert marks(room)[PROOF].typed == ["Because."]
    assert receipt.count("syntax error") == receipt.count("in the line “for x in”") == 1
    page = student.get(path)
    assert "This comes from attempt 2" in page.text
    assert "Only an earlier attempt has something" in page.text
    assert "q7 from attempt 2" in student.post(path, data=form_of(page) | {"q4a": ""}).text
    student.post(path, data=form_of(student.get(path)) | {"q4b": f"sum([{keys['q4b']}])"})
    expected = {"q3a": "review", "q4a": "blank", "q4b": "review", PROOF: "review"}
    assert (not_right(room), marks(room)[PROOF].typed) == (expected, ["Because."])
    api.Staff(room.hw1).extend("s1", "2031-02-03")
    for address in ("file/1", "handout/notebook"):
        assert "**Due 3 February 2031" in student.get(f"/a/hw1/{address}").text
    assert "**Due 3 February 2031" in download_gets_the_same_marks(room, alone=False)
    student.post(path, data=form_of(student.get(path)) | {"q3a-clear": "on"})
    assert marks(room)["q3a"].status == "blank"


def test_long_texts_photos_and_refusals_lose_nothing(portal):
    room, student, path = portal.room, portal.sign_in("s1"), "/a/hw1/answers"
    for length in (30_000, 130_000):
        upload(room, notebook(room, [markdown_cell("x" * length + " QED")]))
        assert student.post(path, data=form_of(student.get(path)) | {"q4a": "1"}).status_code == 200
        assert "x" * length + " QED" in as_notebook(service(room).state, *counted(room)).decode()
    exif = Image.Exif()
    exif[0x0112], exif[0x8825] = 6, {1: "N"}
    photos = [picture("JPEG", exif=exif), b"%PDF", b"\0\0\0\x18ftypheic", picture()[:99]]
    japanese = "したがって独立である。" * 9_000
    refused = student.post(
        path,
        data=form_of(student.get(path)) | {PROOF: japanese * 2},
        files=[(f"{PROOF}-photo", ("photo", content)) for content in photos],
    )
    assert refused.status_code == 400
    assert all(words in refused.text for words in ("a PDF", "HEIC", "damaged"))
    refused = student.post(path, data=form_of(refused))
    assert ("Shorten it" in refused.text, form_of(refused)[PROOF].strip()) == (True, japanese * 2)
    student.post(path, data=form_of(refused) | {PROOF: japanese})
    (kept,) = [Image.open(BytesIO(b64decode(found.partition(",")[2]))) for found in pictures(room)]
    assert (kept.size, dict(kept.getexif()), marks(room)[PROOF].typed) == ((40, 60), {}, [japanese])
    page = form_of(student.get(path))
    photo = "/a/hw1/photo/" + next(id_ for field, id_ in page.items() if "-photos-" in field)
    assert [who.get(photo).status_code for who in (student, portal.sign_in("s2"))] == [200, 404]
    student.post(path, data=page | {PROOF: "", f"{PROOF}-remove-{photo[-12:]}": "on"})
    assert marks(room)[PROOF].status == "blank"
    for archive in (b"PK\x03\x04", b"\x1f\x8b"):
        assert "It is a zip, another archive" in student.upload(archive).text

    staff = api.Staff(room.hw1, "ta")
    staff.release()
    refused = student.send_form("/a/hw1/regrade", part="q4a", text=japanese)
    assert html.fromstring(refused.text).forms[-1].fields["text"].strip() == japanese
    for part in ("q4a", "q4b"):
        student.send_form("/a/hw1/regrade", part=part, text="Please look.")
        staff.override("s1", part, 1, reason="Asked", comment=f"I looked at {part}.")
    staff.override("s1", "q4a", 1, reason="Checked again")
    staff.amend("q4b", "credit")
    page = student.get("/a/hw1").text
    assert all(words in page for words in ("went from 0 to 1 of 1", "at q4a.", "at q4b."))
    assert "answered your request about q4a, q4b" in student.get("/").text


def test_a_late_student_is_told_the_cost_and_keeps_a_refused_form(released):
    room = released
    room.hw1.file.write_text(
        "late = { percent_per_day = 10, days = 2 }\n" + room.hw1.file.read_text()
    )
    late, too_late = (
        SubmissionService(AssignmentState(room.hw1), "s1", datetime(2030, 2, day, 12, tzinfo=UTC))
        for day in (2, 5)
    )
    assert (late.late_work_ends, 100 * late.penalty) == (datetime(2030, 2, 2, 23, 59), 20)
    with pytest.raises(InputError, match="no longer takes work"):
        too_late.hand_in_form({PROOF: "My secret"}, {PROOF: [picture()]})
    renamed = api.rename(room.hw1, "first")
    field = SubmissionService(AssignmentState(renamed), "s1").form.fields()[PROOF]
    assert (field.text, len(field.photos)) == ("My secret", 1)
    api.erase(room.course, "s1")
    assert not [path for path in room.root.glob("portal/drafts/**/*") if path.is_file()]


def test_a_form_of_the_first_format_keeps_its_marks(released, sandbox):
    room = released
    cells = [markdown_cell(f"Variant {room.variant().code}"), code_cell(right_function(room))]
    answers = short_keys(room) | {"q4a": "", "q4b": "many"}
    stored = {"format": 1, "answers": answers, "essays": {PROOF: ""}, "cells": cells}
    path = room.hw1.folder("submissions") / "portal/s1/20260101T000000.000000Z.form.json"
    path.parent.mkdir(parents=True)
    path.write_text(json.dumps(stored))
    assert not_right(room) == {"q4a": "blank", "q4b": "review", PROOF: "blank"}
    service(room).hand_in_form({"q4b": room.keys()["q4b"]})
    assert not_right(room) == {"q4a": "blank", PROOF: "blank"}
    assert "## Question 1" in download_gets_the_same_marks(room)


def test_a_draft_survives_reload_a_lost_network_and_signing_out(portal, browser, axe):
    room, links = portal.room, portal.links()
    context = browser.new_context(viewport={"width": 375, "height": 740})
    page, errors = context.new_page(), []
    page.on("pageerror", lambda error: errors.append(error))
    first, second = (page.get_by_label(f"Your answer to {name}") for name in ("q4a", "q4b"))
    hand_in = page.get_by_role("button", name="Hand in")

    def open_form(who):
        page.goto(links[who])
        page.goto(f"{portal.address}/a/hw1/answers")

    open_form("s1")
    first.fill("11")
    photo = {"name": "proof.png", "mimeType": "image/png", "buffer": picture()}
    page.get_by_label(f"Add a photo to {PROOF}").set_input_files(photo)
    expect(page.get_by_text("Your draft is saved, but not handed in")).to_be_visible()
    assert page.evaluate("localStorage.length") == 0
    page.reload()
    expect(first).to_have_value("11")
    expect(page.get_by_alt_text(f"Photo 1 for {PROOF}")).to_be_visible()
    expect(page.locator(".edges").first).to_be_hidden()
    assert axe(page) == []

    context.route("**/draft", lambda route: route.fulfill(status=413), times=1)
    page.get_by_label(f"Add a photo to {PROOF}").set_input_files(photo)
    expect(page.get_by_text("proof.png was not taken. It is too large")).to_be_visible()
    context.route("**/draft", lambda route: route.abort())
    second.fill("22")
    hand_in.click()
    expect(page.get_by_text("Nothing was handed in. There is no connection")).to_be_visible()
    context.clear_cookies()
    context.unroute("**/draft")
    hand_in.click()
    expect(page.get_by_text("Nothing was handed in. You are no longer signed in")).to_be_visible()
    page.goto("about:blank")
    open_form("s2")
    expect(second).to_have_value("")
    open_form("s1")
    expect(second).to_have_value("22")
    first.fill("12")
    page.get_by_role("button", name="Sign out").click()
    expect(page.get_by_text("You are not signed in")).to_be_visible()
    assert (service(room).drafted, page.evaluate("localStorage.length")) == (
        ["q4a", "q4b", PROOF],
        0,
    )
    page.goto(links["s1"])
    page.get_by_role("link", name="Open your draft").click()

    upload(room, notebook(room, q4c="3"))
    page.get_by_label("Your answer to q4c").fill(room.keys()["q4c"])
    page.keyboard.press("Enter")
    expect(page.get_by_text("Attempt 1 has come in")).to_be_visible()
    hand_in.dblclick()
    expect(page.get_by_text("Attempt 2 was handed in")).to_be_visible()
    expect(page.get_by_text("Open your draft")).to_be_hidden()
    assert (not_right(room), len(pictures(room))) == ({CODE: "blank", PROOF: "review"}, 1)
    assert axe(page) + errors == []
    assert len(service(room).attempts) == 2
