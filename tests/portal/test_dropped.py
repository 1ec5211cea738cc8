"""What was handed in is marked or shown to a marker, unless the student cleared or replaced it."""

import json
import shutil
from base64 import b64encode
from datetime import UTC, datetime, timedelta
from io import BytesIO
from itertools import count

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image
from support import Classroom, cell_of, code_cell, markdown_cell

from autograder import api
from autograder.errors import InputError
from autograder.workflow.course.names import PartId
from autograder.workflow.intake.portal import read_whole
from autograder.workflow.online.comparing import compare
from autograder.workflow.online.downloads import as_notebook
from autograder.workflow.online.marked import MarkKeeper
from autograder.workflow.online.photos import photo_of, read_photo
from autograder.workflow.online.receipts import receipt_of
from autograder.workflow.online.review import ItemId, Queue
from autograder.workflow.online.review_item import Item, answers_of
from autograder.workflow.online.student_files import StudentFiles
from autograder.workflow.online.submitting import SubmissionService
from autograder.workflow.parallel.workers import Workers
from autograder.workflow.results.state import AssignmentState

ASSIGNMENT = """
[[question]]
kind = "code_moralise"
[[question]]
kind = "written"
text = "Show that it holds."
rubric = ["It does."]
[[question]]
kind = "posterior"
[[question]]
kind = "written"
text = "How long did it take?"
rubric = ["Any time"]
"""
CODE, PROOF, SHORT = "q1", "q2", "q3a"
RENAMED = "def marry(nodes, edges):\n    return edges"
_seconds = count()


@pytest.fixture(scope="module")
def _course(tmp_path_factory):
    room = Classroom(tmp_path_factory.mktemp("dropped") / "course")
    room.hw1.file.write_text(ASSIGNMENT)
    room.generate()
    return room


@pytest.fixture
def room(_course, no_sandbox):
    return emptied(_course)


def emptied(room):
    for folder in ("submissions", "results", "portal/drafts"):
        shutil.rmtree(room.hw1.folder(folder), ignore_errors=True)
    room.hw1.log.unlink(missing_ok=True)
    return room


def now():
    return datetime(2026, 1, 1, tzinfo=UTC) + timedelta(seconds=next(_seconds))


def png(shade):
    saved = BytesIO()
    Image.new("RGB", (8, 8), (shade * 16 % 256, shade // 16 * 16, 0)).save(saved, "PNG")
    return saved.getvalue()


def pasted_uri(shade):
    return f"data:image/png;base64,{b64encode(png(shade)).decode()}"


def photo_uri(shade):
    return read_photo(png(shade)).uri


def written(text, shade=None):
    if shade is None:
        return markdown_cell(text)
    attached = {"image.png": {"image/png": b64encode(png(shade)).decode()}}
    return markdown_cell(f"{text} ![image.png](attachment:image.png)") | {"attachments": attached}


class Student:
    def __init__(self, room, id_="s1"):
        self.room, self.id, self.state = room, id_, AssignmentState(room.hw1)

    @property
    def service(self):
        return SubmissionService(self.state, self.id, now())

    def notebook(self, proof=None, elsewhere=None, short="...", below_stub=""):
        filled = json.loads(self.room.hw1.handout(self.id, ".ipynb").read_bytes())
        cells, own = filled["cells"], cell_of(filled, SHORT)
        own["source"] = "".join(own["source"]).replace(f"{SHORT} = ...", f"{SHORT} = {short}")
        if proof:
            cells[[cell["id"] for cell in cells].index(f"{PROOF}-written")] = proof
        if below_stub:
            cells.insert(cells.index(cell_of(filled, CODE)) + 1, code_cell(below_stub))
        cells[1:1] = [elsewhere] if elsewhere else []
        return json.dumps(filled).encode()

    def upload(self, content=None, **cells):
        attempt = self.service.hand_in_notebook(content or self.notebook(**cells))
        return receipt_of(self.service, attempt)

    def download(self):
        path = self.service.attempts[-1].path
        return as_notebook(self.state, read_whole(path), path.name)

    def change(self, *shades, **typed):
        self.service.hand_in_form(Page(self).sent | typed, {PROOF: list(map(png, shades))})

    def field(self, part):
        return self.service.form.fields()[part]


class Page:
    """The form on one device, with its script."""

    def __init__(self, student):
        self.student, service = student, student.service
        self.sent = {"attempts": str(len(service.attempts))}
        self.sent |= {part: field.text for part, field in service.form.fields().items()}
        self._show(service.form, lambda field: True)

    def _show(self, form, is_shown):
        self.photos = form.fields()[PROOF].photos
        self.sent = {
            f: text for f, text in self.sent.items() if not f.startswith(f"{PROOF}-photos")
        }
        self.sent |= {f"{PROOF}-photos-{id_}": id_ for id_ in self.photos}
        for field, change in form.unsent().items():
            if is_shown(field):
                self.sent[f"{field}-typed"] = str(int(change.time.timestamp() * 1000))

    def _save(self, typed, photos):
        form = self.student.service.form
        assert form.take(typed | {"attempts": self.sent["attempts"]}, photos) == []
        form.draft.save()
        return form

    def type(self, field, text, **ticks):
        typed = {field: text, f"{field}-typed": str(int(now().timestamp() * 1000)), **ticks}
        self.sent |= typed
        self._save(typed, {})

    def add(self, shade):
        self._show(self._save({}, {PROOF: [png(shade)]}), lambda field: "-photos-" in field)

    def remove(self, id_):
        self.type(f"{PROOF}-photos-{id_}", id_, **{f"{PROOF}-remove-{id_}": "on"})

    def hand_in(self):
        self.student.service.hand_in_form(self.sent)


class Marker:
    def __init__(self, room):
        keeper = MarkKeeper(room.hw1, Workers(1))
        keeper.update().result()
        self.queue = Queue(keeper.latest(0))

    def item(self, part, student="s1"):
        variant = self.queue.state.variant(self.queue.marked.rows[student].variant)
        question, own = next(
            (q, p) for q in variant.questions for p in q.parts if q.name(p) == part
        )
        return Item.find(self.queue, ItemId(PartId(question.slot.id, own.letter), student))

    def shown(self, part, student="s1"):
        return repr(answers_of(self.item(part, student)))

    def status(self, part, student="s1"):
        return self.item(part, student).mark.status

    def are_grouped(self, part):
        return "s2" in self.queue.group(self.item(part).id)


@pytest.mark.parametrize(
    ("chosen", "statuses"), [(0, ("review", "blank")), (1, ("review", "wrong"))]
)
def test_counting_a_later_attempt_does_not_lose_an_earlier_proof(room, chosen, statuses):
    student = Student(room)
    student.upload(proof=written("It holds."))
    student.upload(short="0.00001")
    api.Staff(room.hw1).assign(str(student.service.attempts[chosen].path), "s1")
    marks = {mark.name: mark for mark in api.grade(room.hw1).students[0].marks}
    assert (marks[PROOF].status, marks[SHORT].status) == statuses
    assert "It holds." in marks[PROOF].typed


@pytest.mark.parametrize("is_photo", [False, True])
def test_a_proof_in_another_cell_outlives_an_upload_and_forms_without_it(room, is_photo):
    students = [Student(room), Student(room, "s2")]
    for n, student in enumerate(students):
        student.upload(elsewhere=written("", n) if is_photo else written(f"Proof {n}"))
        assert list(student.upload(short="0.1").dropped) == [PROOF, "q4"]
    for _ in range(3):
        marker = Marker(room)
        assert (marker.status(PROOF), marker.are_grouped(PROOF)) == ("review", False)
        assert (pasted_uri(0) if is_photo else "Proof 0") in marker.shown(PROOF)
        for student in students:
            student.change(**{SHORT: "0.2"})
    assert pasted_uri(0) not in students[0].service.attempts[-1].path.read_text()
    students[0].change(**{f"{PROOF}-clear": "on"})
    assert Marker(room).status(PROOF) == "blank"


def test_a_photo_that_the_last_upload_lacks_is_shown(room):
    for n, student in enumerate([Student(room, "s2"), Student(room)]):
        student.change(n)
        receipt = student.upload(proof=written("See photo."))
    marker, field = Marker(room), student.field(PROOF)
    assert (photo_uri(1) in marker.shown(PROOF), marker.are_grouped(PROOF)) == (True, False)
    assert (list(receipt.dropped), field.text, len(field.photos)) == ([PROOF], "See photo.", 1)
    api.Staff(room.hw1).override("s1", PROOF, 1, reason="x")
    student.upload(proof=written("See photo."), short="0.1")
    assert not Marker(room).item(PROOF).is_waiting


@pytest.mark.parametrize("removes", [False, True])
def test_the_photos_of_two_devices_are_merged_one_by_one(room, removes):
    laptop, phone = Page(Student(room)), Page(Student(room))
    laptop.add(1)
    phone.add(2)
    if removes:
        laptop.remove(laptop.photos[0])
    laptop.hand_in()
    shown = Marker(room).shown(PROOF)
    assert [photo_uri(shade) in shown for shade in (1, 2)] == [not removes, True]


@pytest.mark.parametrize(
    ("code", "short", "status"),
    [
        (RENAMED, "...", "review"),
        (RENAMED.replace("nodes, ", "v, ") + "\nprint(marry([], []))", "...", "review"),
        (RENAMED, "len(marry([], []))", "review"),
        (f"{RENAMED}\ndef size():\n    return len(marry([], []))", "size()", "review"),
        (RENAMED.replace("return", "result ="), "len(result)", "review"),
        ("def marry(p):\n    return p", "...", "blank"),
    ],
)
def test_a_function_under_another_name_goes_to_review(room, code, short, status):
    receipt = Student(room).upload(below_stub=code, short=short)
    marker = Marker(room)
    assert (marker.status(CODE), receipt.parts[0].status) == (status, status)
    assert ("def marry" in marker.shown(CODE)) == (status == "review")


def edited(student, cell_id, text, *appended, **cells):
    """With a text below that of one of our cells, and with new cells at the end."""
    filled = json.loads(student.notebook(**cells))
    own = next(cell for cell in filled["cells"] if cell.get("id") == cell_id)
    own["source"] = "".join(own["source"]) + text
    filled["cells"] += appended
    return json.dumps(filled).encode()


def plot(shade):
    data = {"image/png": b64encode(png(shade)).decode()}
    return code_cell("draw()") | {"outputs": [{"output_type": "display_data", "data": data}]}


@pytest.mark.parametrize("cell", [code_cell, markdown_cell])
def test_a_function_anywhere_may_be_meant(room, cell):
    student = Student(room)
    student.upload(edited(student, "title", "", cell(RENAMED.replace("nodes, ", "v, "))))
    marker = Marker(room)
    assert (marker.status(CODE), "def marry" in marker.shown(CODE)) == ("review", True)


@pytest.mark.parametrize(
    "cell_id", ["title", "setup", "q2-text", "q2-given", "q3a-part", "q1-answer", "q4-answer"]
)
def test_a_proof_in_one_of_our_cells_is_shown(room, cell_id):
    student = Student(room)
    if cell_id == "q4-answer":  # It is the last cell, and that of another written part.
        student.upload(edited(student, cell_id, "", written("Sum out C.")))
    else:
        student.upload(edited(student, cell_id, "\n# Sum out C."))
    marker = Marker(room)
    (answer,) = answers_of(marker.item(PROOF))
    assert marker.status(PROOF) == "review"
    assert [text.lstrip("# ") for text in answer.held.all_texts] == ["Sum out C."]


def test_a_photo_at_the_end_is_shown_with_each_written_part(room):
    for n, student in enumerate([Student(room), Student(room, "s2")]):
        student.upload(edited(student, "title", "", written("", n), proof=written("See the end.")))
    marker = Marker(room)
    assert (pasted_uri(0) in marker.shown(PROOF), marker.are_grouped(PROOF)) == (True, False)


def test_a_proof_in_a_code_cell_is_shown_and_waits_again_if_it_changes(room):
    for proof in ("# My proof\na = [0.3, 0.7]", "# Another proof\na = [0.3, 0.7]"):
        Student(room).upload(elsewhere=code_cell(proof))
        item = Marker(room).item(PROOF)
        assert (item.is_waiting, answers_of(item)[0].held.all_texts) == (True, [proof])
        api.Staff(room.hw1).override("s1", PROOF, 0, reason="x")


def test_a_note_in_place_of_an_answer_does_not_hide_the_earlier_one(room):
    for n, student in enumerate([Student(room, "s2"), Student(room)]):
        student.change(**{CODE: RENAMED, PROOF: f"Proof {n}."})
        content = student.notebook(proof=written("Typed in the form."))
        assert b'"    ...' in content
        receipt = student.upload(content.replace(b'"    ...', b'"    # in the form\\n    ...'))
    marker = Marker(room)
    assert (receipt.unanswered, marker.status(CODE)) == ([CODE], "review")
    assert "def marry" in marker.shown(CODE)
    item = marker.item(PROOF)
    assert "Proof 1." in repr(item.rest_beside(answers_of(item)))
    assert not marker.are_grouped(PROOF)
    student.change(**{SHORT: "0.2"})
    item = Marker(room).item(PROOF)
    assert "Proof 1." in repr(item.rest_beside(answers_of(item)))


def test_a_function_that_the_form_takes_over_brings_its_imports(room):
    student, imports = Student(room), "from collections import deque"
    function = student.service.variant.answers[CODE].stub.replace("...", "return deque()")
    student.upload(elsewhere=code_cell(f"{imports}\nunused = 1"), below_stub=function)
    student.upload(proof=written("Proof."))
    student.change()
    assert student.field(CODE).text == f"{imports}\n\n{function}"


def test_a_scratch_cell_of_arithmetic_is_no_proof(room):
    student = Student(room)
    student.upload(elsewhere=code_cell("0.3*0.2"), short="0.06")
    assert not student.upload(short="0.06").dropped
    assert [Marker(room).status(part) for part in (CODE, PROOF, "q4")] == ["blank"] * 3


@pytest.mark.parametrize("is_plot", [True, False])
def test_a_marked_proof_stays_marked_when_a_form_changes_another_part(room, is_plot):
    student = Student(room)
    for n in range(2):
        picture = plot(n) if is_plot else written("", n)
        receipt = student.upload(proof=written("Proof."), elsewhere=picture)
    assert (PROOF in receipt.dropped) == (not is_plot)
    api.Staff(room.hw1).override("s1", PROOF, 1, reason="x")
    student.change(**{SHORT: "0.2"})
    assert not Marker(room).item(PROOF).is_waiting
    student.upload(proof=written("Proof."), elsewhere=written("", 5))
    student.upload(proof=written("Proof."), elsewhere=picture)
    student.change()
    assert Marker(room).item(PROOF).is_waiting


def test_an_upload_that_undoes_a_correction_is_told_so(room):
    student = Student(room)
    student.upload(short="0.9", proof=written("Draft."))
    student.change(**{SHORT: "0.5"})
    student.change(**{SHORT: "0.25", PROOF: "Final."})
    for _ in range(2):
        assert student.upload(short="0.9", proof=written("Better.")).undone == [SHORT]
    assert Marker(room).item(SHORT).mark.typed == ["0.9"]
    student.change()
    assert [Marker(room).item(part).mark.typed for part in (SHORT, PROOF)] == [
        ["0.25"],
        ["Better."],
    ]
    assert student.upload(short="0.7").undone == []


def test_a_picture_that_cannot_be_shown_outlives_an_edit(room):
    student, svg = Student(room), b64encode(b"<svg/>").decode()
    proof = written("See ![a](attachment:a.svg) and", 1)
    proof["attachments"]["a.svg"] = {"image/svg+xml": svg}
    student.upload(proof=proof)
    student.change(**{PROOF: student.field(PROOF).text + " done"})
    assert svg.encode() in student.download()
    (answer,) = answers_of(Marker(room).item(PROOF))
    assert (answer.held.lacks_a_picture, answer.pictures) == (True, [pasted_uri(1)])


def test_an_attempt_that_is_downloaded_and_uploaded_is_the_same(room):
    student = Student(room)
    student.change(1, **{PROOF: "See it.\nq3 = 1", SHORT: "33/250"})
    api.Staff(room.hw1).override("s1", PROOF, 1, reason="x")
    receipt = student.upload(student.download())
    marker = Marker(room)
    assert not (marker.item(PROOF).is_waiting or receipt.dropped or receipt.undone)
    assert "![" not in marker.shown(PROOF)
    comparison = compare(StudentFiles(marker.queue.marked, marker.item(PROOF).work.student), "", "")
    assert (comparison.code, [row.name for row in comparison.parts if row.differs]) == ([], [])


class Owed:
    """Takes steps as a student, and keeps count of what has to reach a marker."""

    def __init__(self, student):
        self.student, self.pages, self.uploads = student, {}, []
        self.pictures, self.elsewhere, self.added = set(), set(), set()
        self.texts = {PROOF: {""}, SHORT: {""}}
        """For each part, one of these has to."""
        self.typed = {PROOF: set(), SHORT: set()}
        self.fresh = {}
        """What each device has typed last, if no attempt has come in since."""

    def page(self, device):
        if device not in self.pages:
            self.pages[device] = Page(self.student)
        return self.pages[device]

    def upload(self, n, text, picture, elsewhere, short):
        texts = {PROOF: f"Proof {n}." * text, SHORT: f"0.{n:03}1" * short}
        other = {"text": written(f"Aside {n}."), "picture": written("", n + 1)}.get(elsewhere)
        proof = written(texts[PROOF], n if picture else None) if text or picture else None
        self.uploads.append((self.student.notebook(proof, other, texts[SHORT] or "..."), texts))
        self.student.upload(self.uploads[-1][0])
        self.texts |= {part: {own} for part, own in texts.items() if own}
        self.elsewhere = set() if proof else self.elsewhere
        self.elsewhere |= {f"Aside {n}."} if elsewhere == "text" else set()
        self.pictures |= {pasted_uri(n)} if picture else set()
        self.pictures |= {pasted_uri(n + 1)} if elsewhere == "picture" else set()
        self.fresh = {}

    def upload_again(self, n):
        for content, texts in self.uploads[:1]:
            self.student.upload(content)
            self.texts = {part: self.texts[part] | ({own} - {""}) for part, own in texts.items()}
            self.elsewhere, self.fresh = set(), {}

    def upload_download(self, n):
        if self.student.service.attempts:
            self.student.upload(self.student.download())
            self.fresh = {}

    def open(self, n, device):
        self.pages[device] = Page(self.student)
        self.fresh = {key: text for key, text in self.fresh.items() if key[0] != device}

    def type(self, n, device, part, clears):
        text = "" if clears else f"Typed {n}." if part == PROOF else f"0.{n:03}2"
        self.page(device).type(part, text)
        self.typed[part].add(text)
        self.fresh[device, part] = text

    def add(self, n, device):
        self.page(device).add(n)
        self.added.add(photo_uri(n))

    def remove(self, n, device):
        for id_ in self.page(device).photos[:1]:
            self.page(device).remove(id_)
            self.pictures, self.added = (
                {uri for uri in own if photo_of(uri).id != id_}
                for own in (self.pictures, self.added)
            )

    def hand_in(self, n, device):
        page, in_fields = self.page(device), self.student.field(PROOF).photos
        try:
            page.hand_in()
        except InputError as error:  # The other device removed it, and handed in.
            assert "has been discarded" in str(error)
            return
        del self.pages[device]
        if "" in self.typed[PROOF]:
            self.pictures = {uri for uri in self.pictures if photo_of(uri).id in in_fields}
        self.pictures, self.added = self.pictures | self.added, set()
        self.elsewhere = set() if self.typed[PROOF] else self.elsewhere
        for part, typed in self.typed.items():
            fresh = self.fresh.get((device, part))
            self.texts[part] = {fresh} if fresh else self.texts[part] | typed
        self.fresh = {}

    def check(self, marker):
        id_ = self.student.id
        shown = {part: marker.shown(part, id_) for part in self.texts}
        for part, texts in self.texts.items():
            assert any(text in shown[part] for text in texts)
            assert "" in texts or marker.status(part, id_) != "blank"
        for owed in self.pictures | self.elsewhere:
            assert owed in shown[PROOF]
            assert marker.status(PROOF, id_) == "review"


_device, _yes = st.sampled_from(["laptop", "phone"]), st.booleans()
_steps = st.one_of(
    st.tuples(st.just("upload"), _yes, _yes, st.sampled_from(["", "text", "picture"]), _yes),
    st.tuples(st.just("upload"), *map(st.just, (False, False, "", False))),
    st.tuples(st.sampled_from(["upload_again", "upload_download"])),
    st.tuples(st.just("type"), _device, st.sampled_from([PROOF, SHORT]), _yes),
    st.tuples(st.sampled_from(["add", "remove", "add", "open"]), _device),
    st.tuples(st.just("hand_in"), _device),
)


@settings(max_examples=15)
@given(st.lists(_steps, min_size=5, max_size=10), st.integers(0, 9), _yes)
def test_nothing_is_lost_in_any_order_of_uploads_and_forms(_course, steps, differing, ends_by_form):
    """The second student takes the same steps, and gives something else in one of them."""
    room = emptied(_course)
    students = [Owed(Student(room)), Owed(Student(room, "s2"))]
    last = ("hand_in", "laptop") if ends_by_form else ("upload", False, False, "", False)
    for n, (step, *arguments) in enumerate([*steps, last]):
        for other, student in enumerate(students):
            getattr(student, step)(2 * n + 40 * (other and n == differing), *arguments)
    if all(student.student.service.attempts for student in students):
        marker = Marker(room)
        for student in students:
            student.check(marker)
        for part in (PROOF, SHORT):
            if marker.are_grouped(part):
                assert marker.shown(part) == marker.shown(part, "s2")
