"""Simulated papers, printed by pdflatex and read by the real model."""

import csv
import json
import shutil
import subprocess
import sys
import zipfile
from fractions import Fraction
from io import BytesIO
from itertools import islice

import numpy as np
import pikepdf
import pytest
from PIL import Image, ImageSequence
from support import Classroom, autograder

from autograder import api
from autograder.api import StaffReading
from autograder.paper import Box, code_rects
from autograder.scanning.files import pictures
from autograder.scanning.pages import locate
from autograder.scanning.picture import SCALE
from autograder.scanning.simulated import OFFICE, Stroke, save, scanned
from autograder.workflow import reasons
from autograder.workflow.intake.scans import reading, stored
from autograder.workflow.results.scans import PaperView, picture_of
from autograder.workflow.results.state import opened
from autograder.workflow.simulated_papers import answer_entries, copies_in, cover_entries

pytestmark = pytest.mark.xdist_group("scans")

EXAM = """
title = "Exam"
versions = 1

[[question]]
kind = "choice"
text = "Which is a graph?"
options = ["A tree", "A number"]
key = "A tree"

[[question]]
kind = "number"
text = "What is half of a half?"
key = "0.25"

[[question]]
kind = "bayes_rule"
working_cm = 0

[[question]]
kind = "written"
"""
ADA, BO, CY = "2043", "2047", "6385"
RIGHT = {"q1": "", "q2": "0.25", "q4": "By the chain rule"}


class Exam(Classroom):
    def __init__(self, root, copies=()):
        super().__init__(root, exists=bool(copies))
        self.copies, self.staff = copies, api.Staff(self.hw1, "tester")
        self.rng = np.random.default_rng(1)

    def print(self, text):
        self.enrol(ADA, BO, CY)
        self.hw1.file.write_text(text)
        self.piles = self.generate("pdf").for_printing
        self.copies = list(islice(copies_in(self.hw1, self.piles[0]), 3))
        return self

    def sit(self, student, copy, ticks=(), owner="A", **answers):
        """The pages, with right answers in q1, q2 and q4 unless others are given."""
        copy, variant = self.copies[copy] if isinstance(copy, int) else copy, self.variant(owner)
        answers = RIGHT | {"q1": variant.answers["q1"].key_text()} | answers
        entries = cover_entries(copy.layout, student, f"Name of {student}")
        entries |= answer_entries(copy.layout, variant, answers) | dict(ticks)
        return copy.filled_in(entries, self.rng)

    def sit_as(self, ticked, written, copy):
        return self.sit(ticked, copy, {self.copies[copy].layout.written_id: written})

    def extra_sheet(self, ticked, written):
        sheet = next(copies_in(self.hw1, self.hw1.extra_sheets))
        entries = cover_entries(sheet.layout, ticked, "A Name")
        return sheet.filled_in(entries | {sheet.layout.written_id: written}, self.rng)

    def scan(self, pages, name="more.pdf", device=OFFICE):
        path = self.inbox / name
        path.parent.mkdir(exist_ok=True)
        save([scanned(page, self.rng, device) for page in pages], path)
        return path

    def take(self, pages, name="more.pdf", device=OFFICE):
        return api.update(self.hw1, [self.scan(pages, name, device)]).unmatched

    def row(self, student):
        return next(row for row in api.update(self.hw1).rows if row.student == student)

    def marked(self, student):
        [result] = [r for r in api.grade(self.hw1).students if r.student == student]
        return {mark.name: mark for mark in result.marks}

    def statuses(self, student):
        return {name: mark.status for name, mark in self.marked(student).items()}

    def problems(self):
        with opened(self.hw1) as state:
            return state.papers.problems

    def causes(self):
        return [type(problem.reason) for problem in self.problems()]

    def read(self, student, version="", **texts):
        return self.staff.read([StaffReading(student, *entry, version) for entry in texts.items()])


def without_codes(page, layout):
    page = page.copy()
    for rect in code_rects(layout.size):
        left, top, right, bottom = (round(length * SCALE) for length in rect)
        page[top:bottom, left:right] = 255
    return page


@pytest.fixture(scope="module")
def _printed(tmp_path_factory, pdflatex):
    exam = Exam(tmp_path_factory.mktemp("printed") / "course").print(EXAM)
    assert exam.copies[0].layout.pages == 2
    return exam


@pytest.fixture(scope="module")
def _graded(tmp_path_factory, _printed):
    """Ada is right. Bo ticks the wrong box, and writes wrong numbers. Cy has not been scanned.

    Staff have confirmed the empty boxes.
    """
    root = shutil.copytree(_printed.root, tmp_path_factory.mktemp("graded") / "course")
    exam = Exam(root, _printed.copies)
    exam.ada, exam.bo = exam.sit(ADA, 0), exam.sit(BO, 1, q1='"A number"', q2="0.75", q3a="0.5")
    exam.take([exam.bo[1], exam.ada[0], exam.bo[0], np.rot90(exam.ada[1], 2)], "scans.pdf")
    exam.read(ADA, q3a=None, q3b=None, q3c=None)
    exam.read(BO, q3b=None, q3c=None)
    return exam


@pytest.fixture
def printed(_printed, tmp_path):
    return Exam(shutil.copytree(_printed.root, tmp_path / "course"), _printed.copies)


@pytest.fixture
def exam(_graded, tmp_path):
    exam = Exam(shutil.copytree(_graded.root, tmp_path / "course"), _graded.copies)
    exam.ada, exam.bo = _graded.ada, _graded.bo
    return exam


def test_ticks_count_either_way_and_handwriting_only_if_it_is_right(exam):
    blank = dict.fromkeys(["q3a", "q3b", "q3c"], "blank")
    assert exam.statuses(ADA) == {"q1": "correct", "q2": "correct", **blank, "q4": "review"}
    waiting = dict.fromkeys(["q2", "q3a", "q4"], "review")
    assert exam.statuses(BO) == {"q1": "wrong", **blank, **waiting}
    assert (exam.row(ADA).unread, len(exam.row(ADA).confirmed)) == ([], 1)
    assert "To read from the paper: q2, q3a. To review: q4." in exam.row(BO).note
    assert exam.row(CY).status == "missing"
    assert not exam.problems()


def test_a_page_shows_each_box_with_its_proposal(exam):
    with opened(exam.hw1) as state:
        work = state.work(state.roster.student(BO))
        view = PaperView(exam.hw1, work.paper, state.variant(work.variant))
    part = view.part("q2")
    assert [page.number for page in view.pages] == [3, 1]
    assert (part.state, part.text) == ("unread", "0.75")
    left, _, right, _ = part.boxes[0].rect
    width = Image.open(BytesIO(picture_of(exam.hw1, part.cuttings[0]))).width
    assert right - left < width / SCALE < right - left + 110


def test_what_staff_read_is_marked_and_can_be_withdrawn(exam):
    wrong = next(iter(exam.parts("A")["q3c"].mistakes.items()))
    [decision] = exam.read(BO, q3c=wrong[1].values[0]).decisions
    assert exam.marked(BO)["q3c"].mistakes == [wrong[0]]
    exam.read(BO, q3b="0.3")
    assert "may follow from" in exam.marked(BO)["q3c"].remark
    exam.read(BO, q2=None, q3a="-", q3b="about so")
    marks = exam.marked(BO)
    assert (marks["q2"].status, marks["q2"].read, marks["q3a"].status) == ("wrong", "3/4", "blank")
    assert (marks["q3b"].status, exam.row(BO).unread) == ("review", [])
    exam.staff.withdraw(decision.id)
    assert exam.statuses(BO)["q3c"] == "blank"
    assert "q2 reads “0.75”" in [line.what for line in api.history(exam.hw1, BO)]
    with pytest.raises(api.InputError, match="several parts"):
        exam.read(BO, q2="0.25", q3="1")
    assert exam.statuses(BO)["q2"] == "wrong"


def test_a_corrected_key_sends_what_the_machine_confirmed_to_a_person(exam):
    exam.edit('key = "0.25"', 'key = "0.75"')
    assert exam.statuses(ADA)["q2"] == exam.statuses(BO)["q2"] == "review"
    exam.read(ADA, q2=None)
    assert exam.statuses(ADA)["q2"] == "wrong"


def test_an_exam_that_was_not_scanned_is_entered_and_a_later_scan_is_held_against_that(exam):
    with pytest.raises(api.InputError, match="which paper"):
        exam.read(CY, q2="1/4")
    code, course = exam.variant("A").code, ("--course", exam.root)
    autograder("enter", "hw1", CY, "q1=A number", "q2=1/4", "--code", code.lower(), *course)
    assert [*exam.statuses(CY).values()][:3] == ["wrong", "correct", "review"]
    exam.take(exam.sit(CY, 2))
    assert [*exam.statuses(CY).values()][:3] == ["review", "correct", "review"]


def test_a_missing_page_is_no_blank_answer(exam):
    cover, back = exam.sit(CY, 2)
    scan, course = exam.scan([cover, np.full_like(back, 255)]), ("--course", exam.root)
    [listed] = json.loads(autograder("grade", "hw1", scan, "--json", *course).stdout)["unmatched"]
    assert f"{CY}: Page 2 of the paper {listed['id']} is missing" in listed["reason"]
    assert listed["reason"] in (exam.root / "results/hw1/unmatched.csv").read_text()
    assert exam.statuses(CY)["q3c"] == exam.statuses(CY)["q4"] == "review"
    autograder("place", "hw1", listed["id"], "--absent", 2, *course)
    assert (exam.statuses(CY)["q4"], exam.row(CY).status) == ("blank", "graded")
    exam.take([back], "back.png")
    assert exam.statuses(CY)["q4"] == "review"


def test_a_page_without_a_code_is_placed_and_read_by_staff(exam):
    cover, back = exam.sit(CY, 2)
    exam.take([cover, without_codes(back, exam.copies[2].layout)])
    assert exam.causes() == [reasons.PageUnreadable, reasons.PageMissing]
    with pytest.raises(api.InputError, match="cannot be page 2"):
        exam.staff.place_page("more.pdf:1", CY, 2)
    exam.staff.place_page("more.pdf:2", CY, 2)
    assert (exam.causes(), exam.statuses(CY)["q3c"]) == ([], "review")
    exam.read(CY, q3c="0.5")
    exam.take([back], "again.png")
    assert exam.causes() == [reasons.PageDoubled]
    exam.staff.note_rescan("again.png", "more.pdf:2")
    assert (exam.causes(), exam.marked(CY)["q3c"].read) == ([], "1/2")


def test_a_rescan_keeps_decisions(exam):
    exam.read(BO, q2="0.75", q3a="0.5")
    exam.staff.override(BO, "q4", "50%", reason="Half a proof")
    before = exam.row(BO)
    assert not exam.take(exam.bo, "again.tif", OFFICE._replace(dpi=200, quarter_turns=2))
    after = exam.row(BO)
    assert (after.status, after.score) == ("graded", before.score)
    assert "again.tif:1, again.tif:2" in after.note


def test_another_page_with_the_same_code_takes_no_decision_over(exam):
    exam.read(BO, q3c="0.5")
    exam.staff.override(BO, "q4", "50%", reason="Half a proof")
    exam.take(exam.sit(BO, 1, q3a="0.5", q4="By symmetry")[1:], "other.png")
    assert (exam.causes(), exam.statuses(BO)["q3c"]) == ([reasons.PageDoubled], "review")
    exam.staff.set_pages_aside("scans.pdf:1")
    assert (exam.causes(), exam.statuses(BO)["q3c"]) == ([], "review")
    assert any(isinstance(reason, reasons.OverrideOutdated) for reason in exam.row(BO).reasons)


def test_a_ticked_id_settles_nothing_if_anothers_is_written(exam):
    exam.take(exam.sit_as(CY, BO, 2))
    assert [problem.reason for problem in exam.problems()] == [reasons.IdsDiffer(CY, BO)]
    assert (exam.marked(CY), exam.row(BO).status) == ({}, "review")


def test_once_everyone_has_one_paper_the_ticks_are_enough_but_not_on_an_extra_sheet(exam):
    exam.take(exam.sit_as(CY, "see below", 2) + exam.extra_sheet(CY, "see below"))
    [problem] = exam.problems()
    assert (problem.reason, problem.paper.is_extra) == (reasons.IdNotConfirmed(CY), True)
    assert exam.statuses(CY)["q1"] == "correct"
    exam.enrol(ADA, BO, CY, "9999")
    assert (exam.causes(), exam.marked(CY)) == ([reasons.IdNotConfirmed] * 2, {})


def test_an_id_that_is_only_ticked_waits_while_a_student_has_no_paper(printed):
    printed.take(printed.sit_as(ADA, "see below", 0))
    assert printed.causes() == [reasons.IdNotConfirmed]
    assert (printed.row(ADA).status, printed.marked(ADA)) == ("review", {})
    with pytest.raises(api.InputError, match="may be that of"):
        api.erase(printed.course, ADA)
    [decision] = printed.staff.give_papers({"more.pdf:1": BO}).decisions
    assert (printed.row(ADA).status, printed.statuses(BO)["q1"]) == ("missing", "correct")
    printed.staff.withdraw(decision.id)
    assert not printed.marked(BO)


def test_a_mark_on_a_paper_does_not_stay_with_its_former_owner(exam):
    [decision] = exam.staff.override(BO, "q4", 1, reason="A full proof").decisions
    exam.staff.give_papers({"scans.pdf:3": CY})
    assert (exam.row(BO).score, exam.statuses(CY)["q4"]) == (0, "review")
    assert "`withdraw`" in exam.row(BO).note
    exam.staff.withdraw(decision.id)
    assert exam.row(BO).status == "missing"


def test_two_papers_for_one_student_go_to_staff(exam):
    exam.take(exam.sit(ADA, 2, q1='"A number"'))
    first, second = exam.problems()
    assert first.reason == second.reason == reasons.TwoPapers(ADA)
    assert not exam.marked(ADA)
    exam.staff.give_papers({second.id: CY})
    assert (exam.statuses(ADA)["q1"], exam.statuses(CY)["q1"]) == ("correct", "wrong")


def test_photocopies_of_one_copy_go_to_staff(exam):
    exam.take(exam.sit(CY, 0, q1='"A number"', q4="No idea"))
    assert exam.causes() == [reasons.CodeNotUnique] * 2
    exam.staff.give_papers({"scans.pdf:2": ADA, "more.pdf:1": CY})
    assert (exam.statuses(ADA)["q1"], exam.statuses(CY)["q1"]) == ("correct", "wrong")
    assert not exam.causes()


def test_an_unnumbered_copy_is_put_together_by_staff(exam):
    copy = next(copies_in(exam.hw1, exam.hw1.handout("A", ".pdf")))
    exam.take(exam.sit(CY, copy)[::-1])
    assert exam.causes() == [reasons.PageOfNoPaper, reasons.CodeNotUnique, reasons.PageMissing]
    exam.staff.give_papers({"more.pdf:2": CY})
    exam.staff.place_page("more.pdf:1", CY)
    assert (exam.causes(), exam.statuses(CY)["q2"]) == ([], "correct")


def test_a_corrected_tick_goes_to_a_person(exam):
    boxes = exam.copies[2].layout.parts["q1"]
    exam.take(exam.sit(CY, 2, {box: Stroke("filled") for box in boxes if box.value == "B"}))
    with pytest.raises(api.InputError, match="Nothing is proposed"):
        exam.read(CY, q1=None)
    assert "To read from the paper: q1, q3a" in exam.row(CY).note


@pytest.mark.parametrize(
    ("part", "text", "across", "down"),
    [("q2", "1 -", -30, 0), ("q2", "0", 112, 0), ("q2", "no! 0.9", 0, 28), ("q1", "no", -36, 0)],
)
def test_handwriting_beside_a_right_answer_sends_it_to_a_person(exam, part, text, across, down):
    box = exam.copies[2].layout.parts[part][0]
    left, top = box.rect[0] + across, box.rect[1] + down
    beside = Box(box.page, (left, top, left + 9 * len(text) + 3, top + 20))
    exam.take(exam.sit(CY, 2, {beside: text}))
    expected = {"q1": "correct", "q2": "correct"} | {part: "review"}
    assert expected.items() <= exam.statuses(CY).items()
    with opened(exam.hw1) as state:
        work = state.work(state.roster.student(CY))
        assert PaperView(exam.hw1, work.paper, state.variant(work.variant)).part(part).flaw


def test_an_empty_box_is_blank_only_once_a_person_has_seen_the_room_around_it(exam):
    exam.take(exam.sit(CY, 2, q1="", q2="", q4=""))
    assert set(exam.statuses(CY).values()) == {"review"}
    with opened(exam.hw1) as state:
        work = state.work(state.roster.student(CY))
        view = PaperView(exam.hw1, work.paper, state.variant(work.variant))
    part = view.part("q2")
    left, _, _, bottom = view.with_working(part.cuttings[0], ["q2"]).rect
    assert part.is_blank and left == 0 and bottom > part.boxes[0].rect[3] + 100
    exam.read(CY, q1=None, q2=None, q4=None)
    assert [exam.statuses(CY)[name] for name in ("q1", "q2", "q4")] == ["blank"] * 3


def test_an_extra_sheet_reopens_a_box_that_was_confirmed_as_empty(exam):
    sheet = next(copies_in(exam.hw1, exam.hw1.extra_sheets))
    exam.take(exam.sit(CY, 2), "paper.pdf")
    exam.read(CY, q3c=None)
    exam.take(sheet.filled_in(cover_entries(sheet.layout, CY, "Cy"), exam.rng))
    assert (exam.causes(), exam.statuses(CY)["q3c"]) == ([], "review")
    exam.read(CY, q3c="")
    assert exam.statuses(CY)["q3c"] == "blank"


def test_an_answer_sheet_fills_in_and_differences_go_to_review(exam):
    rows = [["id", "q1", "q2", "q4 points"], [BO, "A tree", "0.75", "1"], [ADA, "", "1/4", ""]]
    with (exam.inbox / "typed.csv").open("w", newline="") as stream:
        csv.writer(stream).writerows(rows)
    api.update(exam.hw1, [exam.inbox / "typed.csv"])
    marks = exam.marked(BO)
    assert (marks["q1"].status, marks["q2"].status, marks["q4"].score) == ("review", "wrong", 1)
    assert "but the paper was read as" in exam.row(BO).note
    assert exam.statuses(ADA)["q1"] == exam.statuses(ADA)["q2"] == "correct"


def test_a_students_own_picture_and_a_damaged_file_are_listed(exam):
    exam.scan(exam.sit(CY, 2), f"{CY}/photos.pdf")
    exam.hand_in(b"%PDF-1.4 cut off", "cut.pdf")
    results, unmatched = exam.grade()
    assert not results[CY].marks
    found = {entry.file: entry.reason for entry in unmatched}
    assert "a student handed this in" in found.pop(f"{CY}/photos.pdf")
    assert "is damaged" in found.pop("cut.pdf")
    assert not found
    exam.staff.ignore("scans.pdf")
    assert exam.row(ADA).status == "missing"


def test_an_interrupted_run_reads_no_page_twice(printed, monkeypatch):
    seen = []

    def failing_once(picture):
        seen.append(picture)
        if len(seen) == 2:
            raise KeyboardInterrupt
        return locate(picture)

    monkeypatch.setattr(stored, "PAGES_IN_A_BATCH", 1)
    monkeypatch.setattr(reading, "locate", failing_once)
    with pytest.raises(KeyboardInterrupt):
        printed.take(printed.sit(CY, 2))
    assert (printed.statuses(CY)["q1"], len(seen)) == ("correct", 3)


def test_without_the_extra_marks_stay_and_a_new_scan_says_what_to_install(exam):
    before = exam.row(ADA).score
    shutil.rmtree(exam.root / ".cache")
    exam.scan(exam.ada[:1], "new.png")
    code = (
        "import sys; from autograder.cli import main;"
        "sys.modules.update(dict.fromkeys(['cv2', 'onnxruntime', 'pypdfium2', 'zxingcpp']));"
        "main()"
    )
    arguments = ["grade", "hw1", exam.inbox / "new.png", "--json", "--course", exam.root]
    done = subprocess.run([sys.executable, "-c", code, *arguments], capture_output=True, check=True)
    graded = json.loads(done.stdout)
    assert Fraction(graded["students"][0]["score"]) == before == 2
    assert "pgm-autograder[scan]" in graded["unmatched"][0]["reason"]


def test_erasing_reaches_the_originals_and_leaves_the_others_marks(exam):
    exam.take([exam.ada[1], exam.bo[1]], "again.tif")
    with zipfile.ZipFile(exam.inbox / "phone.zip", "w") as archive:
        archive.write(exam.scan(exam.ada[:1], "1.jpg"), "1.jpg")
        archive.write(exam.scan([exam.bo[0], exam.ada[1]], "2.pdf"), "2.pdf")
    assert not api.update(exam.hw1, [exam.inbox / "phone.zip"]).unmatched
    exam.read(ADA, q3a="0.123")
    exam.read(BO, q2="0.75")
    before, kept = exam.statuses(BO), exam.root / "submissions/hw1"
    api.erase(exam.course, ADA)
    assert (exam.statuses(BO), exam.causes()) == (before, [])
    assert "0.123" not in exam.hw1.log.read_text()
    assert len(list(kept.glob(".autograder-pages/*/*.jpg"))) == 4
    [pdf], [tiff], [archive] = (kept.glob(f"*/*.{kind}") for kind in ("pdf", "tif", "zip"))
    copies = [found and found.code.copy for found in map(locate, pictures(pdf, range(1, 5)))]
    assert copies == [2, None, 2, None]
    sizes = [frame.width > 1000 for frame in ImageSequence.Iterator(Image.open(tiff))]
    assert sizes == [False, True]
    with zipfile.ZipFile(archive) as left:
        assert left.namelist() == ["2.pdf"]
        for content, count in ((left.read("2.pdf"), 1), (pdf.read_bytes(), 2)):
            assert content.count(b"/Subtype /Image") == count
            assert len(pikepdf.open(BytesIO(content)).pages) == 2 * count


def test_an_individual_exam_goes_by_its_variant(tmp_path, pdflatex):
    exam = Exam(tmp_path / "course").print(EXAM.replace("versions = 1", "exam = true"))
    exam.take(exam.sit(BO, 1, owner=BO))
    assert (exam.causes(), exam.statuses(BO)["q1"], exam.marked(ADA)) == ([], "correct", {})


def test_the_rest_of_the_term_works_as_for_any_work(exam, tmp_path):
    exam.read(BO, q2="0.75", q3a="0.5")
    for student in (ADA, BO):
        exam.staff.override(student, "q4", 1, reason="A full proof")
    renamed = api.rename(exam.hw1, "resit")
    [status] = api.status(exam.course, "resit")
    assert (status.students, status.next) == ({"graded": 2, "missing": 1}, "release")
    assert next(api.show(renamed, student=BO)).result.marks[1].source == "read by staff"
    assert api.report(renamed).statuses["graded"] == 2
    assert f"{ADA},A Name,,3," in api.gradebook(exam.course).path.read_text()
    api.Staff(renamed).release()
    [archive] = api.export(renamed, api.Request("feedback")).files.values()
    assert zipfile.ZipFile(archive).namelist() == [
        f"{student}.{kind}" for student in (ADA, BO) for kind in ("html", "pdf")
    ]
    assert not list(exam.course.new_term(tmp_path / "next").root.rglob("*.jpg"))
