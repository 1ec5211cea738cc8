"""A grade export writes the right number into the right column, and harms no other grade."""

import csv
import io
import shutil

import pytest
from lms_files import GRADED_SYSTEMS, Person, grade_export, grades_in
from support import Classroom, autograder

from autograder import api

ADA = Person("001", "Ada One", "ada@example.edu")
BO = Person("002", "Bo Two", "bo@example.edu")
CY = Person("003", "Cy Three", "cy@example.edu")
CLASS = [ADA, BO, CY]
HOMEWORK = """
title = "Homework 1"
due = 2020-01-01T09:00:00

[[question]]
kind = "parameters"
points = 10

[[question]]
kind = "open_path"
points = 4
"""
WITHOUT_MAXIMUM = {
    "moodle": grade_export("moodle", CLASS),
    "canvas": grade_export("canvas", CLASS)
    .replace(b"    Points Possible", b"")
    .replace(b"10.00,20.00", b","),
    "brightspace": grade_export("brightspace", CLASS).replace(
        b" <Numeric MaxPoints:10 Weight:5>", b""
    ),
    "blackboard": grade_export("blackboard", CLASS).replace(
        " [Total Pts: 10 Score]".encode("utf-16-le"), b""
    ),
}


@pytest.fixture(scope="module")
def _graded(tmp_path_factory):
    room = Classroom(tmp_path_factory.mktemp("exports") / "course")
    people = "".join(f"{','.join(person)}\n" for person in CLASS)
    (room.root / "roster.csv").write_text(f"id,name,email\n{people}")
    room.hw1.file.write_text(HOMEWORK)
    for other in room.course.assignments():
        if other != room.hw1:
            other.file.unlink()
    room.generate()
    room.hand_in(room.notebook(ADA.id))
    room.grade()
    return room


@pytest.fixture
def room(_graded, tmp_path):
    """Ada has 14 of 14, and the others have handed in nothing."""
    return Classroom(shutil.copytree(_graded.root, tmp_path / "course"), exists=True)


def export(room, system, into=None, **options):
    """The file and the notes."""
    path = room.hand_in(into, "export.csv") if into else None
    exported = api.export(room.hw1, api.Request(system, into=path, **options))
    return exported.files["Grades"].read_bytes(), " ".join(exported.notes)


def score(room, system, into, title="HW1", **options):
    return grades_in(system, export(room, system, into, **options)[0], title)[ADA.id]


def rows(system, content):
    encoding, separator = ("utf-16", "\t") if system == "blackboard" else ("utf-8-sig", ",")
    return list(csv.reader(io.StringIO(content.decode(encoding)), delimiter=separator))


@pytest.mark.parametrize(
    ("system", "before", "after"),
    [
        ("canvas", "Student,ID,SIS User ID,SIS Login ID,Section", ""),
        (
            "moodle",
            "First name,Last name,ID number,Email address",
            "Last downloaded from this course",
        ),
        ("blackboard", "Last Name,First Name,Username,Student ID", ""),
        (
            "brightspace",
            "OrgDefinedId,Username,Last Name,First Name,Email",
            "End-of-Line Indicator",
        ),
    ],
)
def test_a_file_from_the_roster_has_no_other_grades(room, system, before, after):
    scores = {(ADA.id, "Quiz"): "1.11", (BO.id, "HW2"): "2.22", (BO.id, "HW1"): "3"}
    roster = grade_export(system, CLASS, {"Quiz": 5, "HW1": 14, "HW2": 9}, scores)
    (room.root / "roster.csv").write_bytes(roster)
    content, _ = export(room, system)
    written, original = rows(system, content), rows(system, roster)
    (column,) = [heading for heading in original[0] if "HW1" in heading]
    assert written[0] == [*before.split(","), column, *filter(None, [after])]
    assert [len(row) for row in written] == [len(written[0])] * len(original)
    cells = grades_in(system, content)
    assert (cells[ADA.id], cells[BO.id]) == ("14", "3")
    whole = grade_export(
        system, CLASS, {"Quiz": 5, "HW1": 14, "HW2": 9}, scores | {(ADA.id, "HW1"): "14"}
    )
    assert export(room, system, roster)[0] == whole


def test_a_new_column_in_a_file_from_the_roster(room):
    (room.root / "roster.csv").write_bytes(grade_export("canvas", CLASS, {}))
    header, points, ada, *_ = rows("canvas", export(room, "canvas")[0])
    assert (header[4:], points[4:], ada[4:]) == (["Section", "Homework 1"], ["", "14"], ["A", "14"])


@pytest.mark.parametrize("system", GRADED_SYSTEMS)
@pytest.mark.parametrize("grade", ["7.50", "B+", "Needs Grading"])
def test_a_zero_for_missing_work_replaces_no_grade(room, system, grade):
    into = grade_export(system, CLASS, scores={(BO.id, "HW1"): grade})
    content, notes = export(room, system, into, missing_as_zero=True)
    cells = grades_in(system, content)
    assert (cells[BO.id], cells[CY.id]) == (grade, "0")
    assert "with a grade in the file, which stays: 002." in notes


def test_a_new_moodle_item_is_out_of_100(room):
    participants = grade_export("moodle", CLASS, {})
    assert score(room, "moodle", participants, "Homework 1") == "100"
    assert score(room, "moodle", participants, "Homework 1", out_of=14) == "14"
    # The next download has that item, and does not say what it is out of.
    again = grade_export("moodle", CLASS, scores={(ADA.id, "HW1"): "85.71"})
    with pytest.raises(api.InputError, match=r"holds 85\.71.*--out-of"):
        export(room, "moodle", again)
    assert score(room, "moodle", again, out_of=100) == "100"


@pytest.mark.parametrize("system", GRADED_SYSTEMS)
def test_without_a_maximum_scores_must_be_out_of_the_printed_points(room, system):
    into = WITHOUT_MAXIMUM[system]
    assert "as they are, out of 14" in export(room, system, into)[1]
    api.Staff(room.hw1).amend("q2", "drop")
    with pytest.raises(api.InputError, match=r"out of 10 while handouts say 14.*--out-of N\.$"):
        export(room, system, into)
    written = rows(system, export(room, system, into, out_of=14)[0])
    column = next(at for at, heading in enumerate(written[0]) if "HW1 " in heading)
    assert "14" in [row[column] for row in written]


def test_points_that_were_edited_after_the_handouts_were_written(room):
    room.edit("points = 4", "points = 8")
    (room.root / "roster.csv").write_bytes(WITHOUT_MAXIMUM["moodle"])
    command = ("export", "hw1", "--to", "moodle")
    assert "--out-of" in autograder(*command, cwd=room.root, status=2).stderr
    autograder(*command, "--out-of", "12.5", cwd=room.root)
    content = (room.root / "exports/hw1/moodle-grades.csv").read_bytes()
    assert grades_in("moodle", content)[ADA.id] == "12.5"


def test_a_stated_maximum_must_be_possible(room):
    into = grade_export("canvas", CLASS)
    assert score(room, "canvas", into, out_of=10) == "10"
    with pytest.raises(api.InputError, match="out of 10, not 14"):
        export(room, "canvas", into, out_of=14)
    for maximum in (0, -1, float("nan"), float("inf")):
        with pytest.raises(api.InputError, match="above 0"):
            export(room, "canvas", into, out_of=maximum)


@pytest.mark.parametrize("is_generated", [False, True])
def test_a_title_that_two_assignments_have_chooses_no_column(room, is_generated):
    into = grade_export("canvas", CLASS, {"Homework 1": 14})
    room.hw1.file.with_stem("draft").write_text("title = ")
    assert score(room, "canvas", into, "Homework 1") == "14"
    room.hw1.file.with_stem("hw2").write_text(HOMEWORK.replace("Homework 1", "homework1"))
    if is_generated:
        api.generate(room.course.assignment("hw2"), ["notebook"])
    with pytest.raises(api.InputError, match="--column"):
        export(room, "canvas", into)
    assert score(room, "canvas", into, "Homework 1", column="Homework 1") == "14"
    both = grade_export("canvas", CLASS, {"Homework 1": 14, "HW1": 14})
    assert (score(room, "canvas", both), score(room, "canvas", both, "Homework 1")) == ("14", "")
