"""What happens to hand-ins when the assignment changes while the portal runs."""

import json
from datetime import UTC, datetime

import pytest

from autograder import api
from autograder.errors import InputError
from autograder.workflow.online.submitting import SubmissionService
from autograder.workflow.results.state import AssignmentState


def results(room):
    return {result.student: result for result in api.grade(room.hw1).students}


def put_a_question_first(room):
    room.edit("[[question]]", '[[question]]\nkind = "bayes_rule"\n[[question]]')
    room.generate(replace=True)


def service(room, now=None):
    return SubmissionService(AssignmentState(room.hw1), "s1", now)


def as_bytes(notebook):
    return json.dumps(notebook).encode()


@pytest.mark.parametrize("is_handed_in", [True, False])
def test_answers_in_a_form_follow_their_questions(released, is_handed_in):
    room = released
    typed = room.keys() | {"variant": room.variant().code}
    if is_handed_in:
        service(room).hand_in_form(typed)
    put_a_question_first(room)
    if not is_handed_in:
        with pytest.raises(InputError, match="have been replaced"):
            service(room).hand_in_form(typed)
    page = {name: field.text for name, field in service(room).form.fields().items()}
    service(room).hand_in_form(page)
    result = results(room)["s1"]
    assert (result.status, result.variant, result.score) == ("graded", room.variant().code, 14)
    assert {mark.status for mark in result.marks if mark.question == "q1"} == {"blank"}


def test_answers_on_a_replaced_variant_are_not_lost_to_blanks(released):
    room = released
    service(room).hand_in_notebook(as_bytes(room.notebook()))
    put_a_question_first(room)
    service(room).hand_in_notebook(room.hw1.handout("s1", ".ipynb").read_bytes())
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
    march = datetime(2030, 3, 1, tzinfo=UTC)
    service(released, march).hand_in_notebook(as_bytes(released.notebook()))
    result = results(released)["s1"]
    assert (result.status, result.late, result.score) == ("graded", False, 14)


def test_going_back_to_an_attempt_after_the_keys_are_out_is_reviewed(released):
    room = released
    right, staff = as_bytes(room.notebook()), api.Staff(room.hw1, "ta")
    service(room).hand_in_notebook(right)
    service(room).hand_in_notebook(as_bytes(room.notebook(q4a="0")))
    staff.release()
    staff.extend("s1", days=1)
    assert results(room)["s1"].status == "graded"
    service(room).hand_in_notebook(right)
    result = results(room)["s1"]
    assert result.status == "review"
    assert "after the keys were out" in result.note
