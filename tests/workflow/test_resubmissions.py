"""What becomes of an override, and of a rejected file, when a student hands in again."""

import json
import zipfile
from base64 import b64encode
from datetime import UTC, datetime, timedelta
from itertools import count
from pathlib import Path

import pytest
from support import Classroom, autograder, cell_of, code_cell, markdown_cell

from autograder import api
from autograder.grading import forms
from autograder.workflow.intake.portal import keep, kept

ASSIGNMENT = """
[[question]]
kind = "written"
points = 4
[[question]]
kind = "posterior"
points = 3
[[question]]
kind = "code_moralise"
points = 2
[[question]]
kind = "written"
"""
PROOF = "It holds. " * 2100
_minutes = count()


@pytest.fixture
def homework(room, no_sandbox):
    room.hw1.file.write_text(ASSIGNMENT)
    room.generate()
    return room


def notebook(room, student="s1", proof=PROOF, helper="1", **answers):
    filled = room.notebook(student, **{"q1": "...", "q3": "...", "q4": "'Hard.'"} | answers)
    cells = filled["cells"]
    cells.insert(cells.index(cell_of(filled, "q1")), markdown_cell(proof))
    own = cell_of(filled, "q3")
    own["source"] = ["def moralise(nodes, edges):\n    return helper\n", own["source"][-1]]
    cells.insert(cells.index(own), code_cell(f"helper = {helper}"))
    return filled


def hand_in(room, content, student="s1", suffix=".ipynb"):
    """The student's result afterwards."""
    time = datetime(2026, 1, 1, tzinfo=UTC) + timedelta(minutes=next(_minutes))
    keep(room.hw1, student, time, suffix, json.dumps(content).encode())
    return room.grade()[0][student]


def outdated(result):
    return [m.name for m in result.marks if f"{m.name} was overridden before" in result.note]


def photo(shade):
    data = b64encode(b"\x89PNG" + bytes([shade])).decode()
    return f"![](data:image/png;base64,{data})"


def test_only_a_changed_part_goes_back_to_review(homework):
    staff = api.Staff(homework.hw1, "Ann")
    hand_in(homework, notebook(homework, q2c="0.123"))
    for part, score in (("q1", 3), ("q2c", 0.5), ("q3", 1), ("q4", 1)):
        staff.override("s1", part, score, reason="x", comment=f"On {part}.")
    assert "0.123" not in homework.hw1.log.read_text()

    changes = {
        "q1": {"proof": PROOF + "Beyond what is shown."},
        "q2c": {"q2a": "0.77"},
        "q3": {"helper": "2"},
        "q4": {"q4": "'Easy.'"},
    }
    for part, change in changes.items():
        result = hand_in(homework, notebook(homework, q2c="0.123", **change))
        # A cell that the student added may also be meant for a written part.
        waiting = ["q1", "q3", "q4"] if "helper" in change else [part]
        assert (result.status, outdated(result)) == ("review", waiting)
        [mark] = [mark for mark in result.marks if mark.name == part]
        assert mark.score and f"On {part}." in mark.remark

    again = notebook(homework, q2c="0.123")
    again["metadata"]["saved"] = "again"
    assert hand_in(homework, again).status == "graded"
    by_form = hand_in(homework, again | {"format": 2, "essays": {"q4": "New"}}, suffix=forms.SUFFIX)
    assert outdated(by_form) == ["q4"]

    # A score for a whole question does not say which part earned it.
    hand_in(homework, notebook(homework))
    staff.override("s1", "q2", 2, reason="x")
    assert outdated(hand_in(homework, notebook(homework, q2c="0.5"))) == ["q2a", "q2b", "q2c"]


def test_equal_answers_have_one_digest_whoever_gave_them(homework):
    def digest(student, proof, elsewhere=""):
        filled = notebook(homework, student, proof)
        filled["cells"][1:1] = [markdown_cell(elsewhere)] if elsewhere else []
        return hand_in(homework, filled, student).marks[0].answer_digest

    assert digest("s1", photo(1)) == digest("s2", photo(1)) != digest("s3", photo(2))
    assert digest("s1", "See above.", photo(1)) != digest("s2", "See above.", photo(2))
    # Where the last attempt is blank, staff mark the earlier ones, which differ.
    assert digest("s2", "") != digest("s3", "")


def test_an_override_of_version_0_1_is_for_the_whole_file(tmp_path):
    with zipfile.ZipFile(Path(__file__).with_name("formats") / "format1-term.zip") as archive:
        archive.extractall(tmp_path)
    room = Classroom(next(tmp_path.rglob("course.toml")).parent, exists=True)
    assignment = room.course.assignment("hw5")
    api.Staff(assignment, "Ann").override("s1", "parameters-2:a", "50%", reason="x")
    last = kept(assignment, "s1")[-1]
    later = last.time + timedelta(seconds=1)
    suffix = last.path.name.partition("Z")[2]
    keep(assignment, "s1", later, suffix, last.path.read_bytes() + b"\n")
    [result] = [r for r in api.grade(assignment).students if r.student == "s1"]
    assert result.note.startswith("separation-1:a was overridden before")
    assert "parameters-2" not in result.note


def test_a_rejected_attempt_leaves_the_others(released):
    first = hand_in(released, released.notebook(q1a="..."))
    second = hand_in(released, released.notebook())
    assert second.score > first.score
    autograder("assign", "hw1", second.files[0], "s1", "--nobody", cwd=released.root)
    result = released.grade()[0]["s1"]
    assert (result.status, result.score) == ("graded", first.score)
    assert f"Staff rejected {second.files[0]}" in result.note

    staff = api.Staff(released.hw1, "Ann")
    with pytest.raises(api.InputError, match="is no attempt of s2"):
        staff.ignore(first.files[0], "s2")
    with pytest.raises(api.InputError, match="Check the year"):
        staff.assign(first.files[0], "s1", handed_in="9999-12-31")
    assert staff.ignore(first.files[0], "s1").changes[0].after.status == "missing"
    assert staff.assign(second.files[0], "s1").changes[0].after.score == second.score
