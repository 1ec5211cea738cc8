"""Numbers whose point a spreadsheet took for a thousands separator.

The converted texts have the forms that LibreOffice Calc 7.4 saves in a German locale.
"""

import csv
import io
import shutil
from fractions import Fraction

import openpyxl
import pytest
from support import Classroom

from autograder import api

EXAM = """
exam = true

[[question]]
kind = "posterior"
points = 6

[[question]]
kind = "parameters"
points = 3

[[question]]
kind = "kalman"
"""


@pytest.fixture(scope="module")
def exam(tmp_path_factory):
    room = Classroom(tmp_path_factory.mktemp("exam") / "course")
    room.enrol("s1")
    room.hw1.file.write_text(EXAM)
    room.generate()
    return room


def graded(exam, cells, suffix=".csv"):
    """The result and its marks, for a sheet that has the keys but for these cells."""
    row = {"id": "s1", "version": exam.variant().code} | exam.keys() | cells
    if suffix == ".csv":
        csv.writer(text := io.StringIO()).writerows([row, row.values()])
        content = text.getvalue().encode()
    else:
        book = openpyxl.Workbook()
        book.active.append(list(row))
        book.active.append(list(row.values()))
        book.save(stream := io.BytesIO())
        content = stream.getvalue()
    shutil.rmtree(exam.root / "submissions", ignore_errors=True)
    (result,) = api.grade(exam.hw1, [exam.hand_in(content, f"answers{suffix}")]).students
    return result, {mark.name: mark for mark in result.marks}


def assert_message(exam, name, cell, suffix=".csv"):
    result, marks = graded(exam, {name: cell}, suffix)
    assert (result.status, marks[name].status) == ("review", "review"), cell
    assert f"({name}) holds" in result.note
    assert marks[name].typed == []  # The student is not told that they wrote it.
    assert {mark.status for mark in marks.values()} == {"correct", "review"}


def thousandths(text):
    return round(1000 * Fraction(text))


def first(exam, shape):
    return next(name for name, part in exam.parts().items() if part.answer.shape == shape)


@pytest.mark.parametrize("shape", ["probability", "number"])
def test_a_right_or_wrong_decimal_that_lost_its_point_is_a_message(exam, shape):
    name = first(exam, shape)
    right = thousandths(exam.keys()[name])
    for text in (str(right), "777", "-418", "1250", "1", "41800,00 %", "4,18E+02", "418,00"):
        assert_message(exam, name, text)
    for value in (right, 777, "=418*2", "=418/0.5"):
        assert_message(exam, name, value, ".xlsx")


def test_a_right_answer_that_did_not_become_a_whole_number(exam):
    digits = f"{1000 * float(Fraction(exam.keys()['q1a'])) + 0.01:.4f}"
    assert_message(exam, "q1a", digits.replace(".", ",") + "E+00")


def test_follow_through_waits_for_the_cell(exam):
    wrong = str(Fraction(exam.keys()["q1b"]) + Fraction(1, 100))
    follows = Fraction(exam.keys()["q1a"]) / Fraction(wrong)
    typed = {"q1b": wrong, "q1c": f"{float(follows):.4f}"}
    assert graded(exam, typed)[1]["q1c"].carried_forward
    for lost in ("q1b", "q1c"):
        _, marks = graded(exam, typed | {lost: str(thousandths(typed[lost]))})
        assert (marks[lost].status, marks["q1c"].status) == ("review", "review")


def test_a_count_is_marked_unless_it_is_a_thousand_times_the_key(exam):
    name = first(exam, "count")
    key = int(exam.keys()[name])
    for count, status in {key: "correct", key + 1: "wrong", 418: "wrong", 0: "wrong"}.items():
        assert graded(exam, {name: str(count)})[1][name].status == status
        assert graded(exam, {name: count}, ".xlsx")[1][name].status == status
    assert_message(exam, name, str(1000 * key))


def test_what_no_spreadsheet_converted_is_marked(exam):
    name = first(exam, "number")
    for text in ("0", "418.0", "0.777", "0,777", "400 + 18", "'418"):
        assert graded(exam, {name: text})[1][name].status == "wrong", text
    assert graded(exam, {name: "418"}, ".xlsx")[1][name].status == "wrong"


@pytest.mark.parametrize("points", ["1250", "500", "2000", "1,25E+03"])
def test_points_that_lost_their_point_are_a_message(exam, points):
    result, marks = graded(exam, {"q1c points": points})
    assert marks["q1c"].status == "review"
    assert "(q1c points) holds" in result.note
