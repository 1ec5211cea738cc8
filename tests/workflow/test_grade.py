import io
import json
import shutil
import zipfile

import pytest
from support import cell_of, tree

from autograder import api
from autograder.answers import YesNo


def zipped(members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, json.dumps(content) if isinstance(content, dict) else content)
    return buffer.getvalue()


def statuses(results):
    return {student: (result.status, result.score) for student, result in results.items()}


def test_every_student_has_a_row(released):
    released.hand_in(released.notebook("s1", q2="[]"), "Copy of hw1 (2).IPYNB.txt")
    released.hand_in(released.notebook("s2", q1a="maybe"), "hw1.json")
    released.grade()
    columns = ("student", "status", "score", "max", "in_review", "q1", "q2", "note")
    assert [[row[column] for column in columns] for row in released.grades_csv()] == [
        ["s1", "graded", "12", "14", "", "4", "0", ""],
        ["s2", "review", "13", "14", "1", "3", "2", "To review: q1a."],
        ["s3", "missing", "", "14", "", "", "", ""],
    ]


def test_untouched_is_told_apart_from_wrong(released):
    released.hand_in(released.hw1.handout("s1", ".ipynb").read_bytes())
    result = released.grade()[0]["s1"]
    assert (result.status, {mark.status for mark in result.marks}) == ("graded", {"blank"})
    assert "untouched" in result.note


def test_a_file_that_cannot_be_used_is_listed_with_its_cause_and_stops_nothing(released):
    good, quiz = json.dumps(released.notebook()).encode(), released.course.assignment("quiz")
    api.generate(quiz)
    files = {
        "empty": b"",
        "cut off": good[:5000],
        "damaged at line": good.replace(b'"metadata"', b"metadata", 1),
        "a PDF": b"%PDF-1.5\n\xe2\xe3",
        "a saved web page": b"\n<!DOCTYPE html><html>",
        "an office document": zipped({"[Content_Types].xml": "", "word/document.xml": ""}),
        "a zip that is damaged": zipped({"a": good})[:-30],
        "nested more than": zipped({"a": zipped({"b": zipped({"c": zipped({"d": good})})})}),
        "over the limit of 64 MB": zipped({"big.ipynb": b" " * (64 * 2**20 + 1)}),
        "nested too deeply": b'{"metadata":' + b"[" * 200_000,
        "not a notebook with cells": b'{"worksheets": []}',
        "limit of 5,000 cells": json.dumps({"cells": [{"source": ""}] * 5001}).encode(),
        "limit of 2,000,000 characters": json.dumps(
            {"cells": [{"source": "x" * 2_000_001}]}
        ).encode(),
        "no variant code": b'{"cells": [{"source": "q1 = 3"}]}',
        "another assignment, quiz": quiz.handout("s2", ".ipynb").read_bytes(),
    }
    for n, content in enumerate(files.values()):
        released.hand_in(content, f"{n}.ipynb")
    released.hand_in(good)
    results, unmatched = released.grade()
    reasons = {entry.file.partition(".")[0]: entry.reason for entry in unmatched}
    assert len(reasons) == len(files)
    for n, cause in enumerate(files):
        assert cause in reasons[str(n)]
    assert statuses(results) == {"s1": ("graded", 14), "s2": ("missing", 0), "s3": ("missing", 0)}


def test_files_are_kept_unchanged_and_graded_again_without_the_originals(released):
    first = released.hand_in(released.notebook("s1")).read_bytes()
    released.grade()
    second = released.hand_in(released.notebook("s2")).read_bytes()
    expected = released.grade()[0]
    assert released.grade()[0] == expected
    assert sorted(tree(released.root, "submissions").values()) == sorted([first, second])
    results = tree(released.root, "results")
    shutil.rmtree(released.inbox)
    shutil.rmtree(released.root / "results")
    api.grade(released.hw1)
    assert tree(released.root, "results") == results
    assert expected["s1"].score == expected["s2"].score == 14


def test_a_zip_in_a_zip_is_read_and_clutter_is_not(released):
    inner = zipped({"../hw1.ipynb": released.notebook("s2")})
    members = {"all/hw1.ipynb": released.notebook("s1"), "all/inner.zip": inner}
    clutter = ["__MACOSX/all/._hw1.ipynb", ".DS_Store", "all/.ipynb_checkpoints/hw1.ipynb"]
    released.hand_in(zipped(members | dict.fromkeys(clutter, "x")), "class.zip")
    released.hand_in(b"x", ".ipynb_checkpoints/hw1.ipynb")
    results, unmatched = released.grade()
    assert (results["s1"].score, results["s2"].score, unmatched) == (14, 14, [])


def test_attempts_that_differ_wait_until_one_is_moved_out(released):
    released.hand_in(released.notebook(), "first.ipynb")
    released.hand_in(released.notebook(q2="...", q4a="1"), "second.ipynb")
    result = released.grade()[0]["s1"]
    assert [mark.name for mark in result.marks if mark.status != "correct"] == ["q2", "q4a"]
    assert (result.status, result.score) == ("review", 11)
    (stored,) = released.root.glob("submissions/hw1/*/second.ipynb")
    assert "second.ipynb" in result.note
    stored.unlink()
    assert api.grade(released.hw1).students[0].score == 14


@pytest.mark.parametrize("name", ["s2/hw1.ipynb", "S2.ipynb", "hw1_s2.ipynb", "s2-hw1.ipynb"])
def test_anothers_variant_goes_to_review_and_leaves_its_owner_alone(released, name):
    released.hand_in(released.notebook("s1"))
    released.hand_in(released.notebook("s1", q4a="1"), name)
    results = released.grade()[0]
    assert statuses(results) == {"s1": ("graded", 14), "s2": ("review", 0), "s3": ("missing", 0)}
    assert "the variant of s1" in results["s2"].note


def test_an_unusable_second_attempt_goes_to_review_but_an_attachment_does_not(released):
    for student, extra in (("s1", "final.ipynb"), ("s2", "working.pdf")):
        released.hand_in(released.notebook(student), f"{student}/hw1.ipynb")
        released.hand_in(b"", f"{student}/{extra}")
    results = released.grade()[0]
    assert (results["s1"].status, results["s2"].status) == ("review", "graded")


def test_two_variant_codes_in_one_file_go_to_review(released):
    mixed = released.notebook("s1")
    mixed["cells"].insert(0, cell_of(released.notebook("s2"), "q1a"))
    released.hand_in(mixed)
    released.hand_in(released.notebook("s2"), "other.ipynb")
    assert statuses(released.grade()[0]) == {
        "s1": ("review", 0),
        "s2": ("graded", 14),
        "s3": ("missing", 0),
    }


def test_a_dropped_students_work_is_listed(released):
    released.hand_in(released.notebook("s1"))
    released.grade()
    released.enrol("s2", "late")
    results, (entry,) = released.grade()
    assert "s1, who is not on the roster" in entry.reason
    assert "No variant" in results["late"].note
    assert not released.hw1.feedback("s1").exists()


def test_ids_and_names_stay_text(room):
    students = ["007", "a+b", "o'neil", "../x", "..", "Jose\u0301", "=1+1", "a%2Fb", "a/b", "con"]
    room.enrol(*students, name="=HYPERLINK(1)")
    room.generate()
    for n, student in enumerate(students):
        room.hand_in(room.notebook(student.replace("e\u0301", "é")), f"file{n}.ipynb")
    assert {result.score for result in room.grade()[0].values()} == {14}
    assert len(list(room.root.glob("handouts/hw1/*/hw1.ipynb"))) == len(students)
    assert len(list(room.root.glob("results/hw1/feedback/*.html"))) == len(students)
    rows = room.grades_csv()
    assert [rows[n]["student"] for n in (0, 5, 6)] == ["007", "José", "'=1+1"]
    assert rows[0]["name"] == "'=HYPERLINK(1)"


def test_a_fault_in_the_grader_is_a_status_and_not_a_zero(released, monkeypatch):
    def parse(self, text):
        return 1 / 0 if text == "boom" else original(self, text)

    original = YesNo.parse
    monkeypatch.setattr(YesNo, "parse", parse)
    released.hand_in(released.notebook("s1", q1a="boom"), "one.ipynb")
    released.hand_in(released.notebook("s2"), "two.ipynb")
    first, second, _ = api.grade(released.hw1, [released.inbox]).students
    assert (first.status, second.score) == ("review", 14)
    assert "ZeroDivisionError" in first.note


def test_the_course_is_not_taken_for_a_submission(released):
    with pytest.raises(api.InputError, match="holds the course itself"):
        api.grade(released.hw1, [released.root.parent])
