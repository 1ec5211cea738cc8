"""What happens to hand-ins when the assignment changes while the portal runs."""

import json
from datetime import UTC, datetime

import pytest
from lxml import html

from autograder import api
from autograder.workflow.online.submitting import SubmissionService
from autograder.workflow.results.state import AssignmentState


def results(room):
    return {result.student: result for result in api.grade(room.hw1).students}


def form_of(page):
    return dict(html.fromstring(page.text).xpath("//form[.//*[@name='variant']]")[0].form_values())


def put_a_question_first(room):
    room.edit("[[question]]", '[[question]]\nkind = "bayes_rule"\n[[question]]')
    room.generate(replace=True)


def desk_at(room, *day):
    return SubmissionService(AssignmentState(room.hw1), "s1", datetime(*day, 12, tzinfo=UTC))


def as_bytes(notebook):
    return json.dumps(notebook).encode()


@pytest.mark.parametrize("is_handed_in", [True, False])
def test_answers_in_a_form_follow_their_questions(portal, is_handed_in):
    room, student = portal.room, portal.sign_in("s1")
    typed = room.keys() | {"variant": room.variant().code}
    if is_handed_in:
        student.send_form("/a/hw1/answers", **typed)
    put_a_question_first(room)
    if is_handed_in:
        page = student.get("/a/hw1/answers")
    else:
        page = student.send_form("/a/hw1/answers", **typed)
        assert "Nothing was handed in" in page.text
    assert student.send_form("/a/hw1/answers", **form_of(page)).status_code == 200
    result = results(room)["s1"]
    assert (result.status, result.variant, result.score) == ("graded", room.variant().code, 14)
    assert {mark.status for mark in result.marks if mark.question == "q1"} == {"blank"}


def test_answers_on_a_replaced_variant_are_not_lost_to_blanks(portal):
    room, student = portal.room, portal.sign_in("s1")
    student.upload(as_bytes(room.notebook()))
    put_a_question_first(room)
    student.upload(room.hw1.handout("s1", ".ipynb").read_bytes())
    statuses = {(mark.question == "q1", mark.status) for mark in results(room)["s1"].marks}
    assert statuses == {(True, "blank"), (False, "review")}


def test_a_column_of_grades_holds_one_question(released):
    released.hand_in(released.notebook("s1"), "one.ipynb")
    released.edit('id = "parameters-1"\nkind = "parameters"', 'kind = "cliques"')
    put_a_question_first(released)
    released.hand_in(released.notebook("s2"), "two.ipynb")
    released.grade()
    old, new, _ = released.grades_csv()
    stayed = ("independence-1", "open_path-1", "posterior-1", "separation-1")
    assert all(old[column] == new[column] != "" for column in stayed)
    assert (old["bayes_rule-1"], old["cliques-1"], new["parameters-1"]) == ("", "", "")
    assert old["parameters-1"] == new["cliques-1"] != ""


def test_an_extension_never_shortens_the_time(released):
    api.Staff(released.hw1, "ta").extend("s1", days=1)
    released.edit("2030-01-31", "2030-03-31")
    desk_at(released, 2030, 3, 1).hand_in_notebook(as_bytes(released.notebook()))
    result = results(released)["s1"]
    assert (result.status, result.late, result.score) == ("graded", False, 14)


def test_going_back_to_an_attempt_after_the_keys_are_out_is_reviewed(portal):
    room, student = portal.room, portal.sign_in("s1")
    right, staff = as_bytes(room.notebook()), api.Staff(room.hw1, "ta")
    student.upload(right)
    student.upload(as_bytes(room.notebook(q4a="0")))
    staff.release()
    staff.extend("s1", days=1)
    assert results(room)["s1"].status == "graded"
    student.upload(right)
    result = results(room)["s1"]
    assert result.status == "review"
    assert "after the keys were out" in result.note
