"""The class report and the gradebook, on classes whose figures are known."""

import csv
import json
import shutil
import statistics
from collections import Counter
from datetime import datetime

import lms_files
import pytest
from support import Classroom, autograder, tree

from autograder import api
from autograder.exact import rounded
from autograder.workflow.report.statistics import chance_of_difference

CLASS = [f"stu{n:02}" for n in range(30)]
QUESTIONS = """title = "Homework <b>1</b>"
[[question]]
kind = "posterior"
points = 3
count = 2
[[question]]
kind = ["open_path", "markov_blanket"]
"""


def hand_in(room, student, **answers):
    room.hand_in(room.notebook(student, **answers), f"{student}.ipynb")


def blank(room, student, *questions):
    return {name: "..." for name in room.keys(student) if name.startswith(questions)}


@pytest.fixture(scope="module")
def _taught(tmp_path_factory):
    """Ten do not normalise, all skip open paths, stu27 copies, stu28 waits, stu29 is missing."""
    room = Classroom(tmp_path_factory.mktemp("taught") / "course")
    room.enrol(*CLASS, name="<i>Name</i>")
    room.hw1.file.write_text(QUESTIONS)
    room.generate()
    for n, student in enumerate(CLASS[:29]):
        answers = blank(room, student, "q2") if n < 6 or n == 20 else {}
        if room.variant(student).questions[2].kind == "open_path":
            answers |= blank(room, student, "q3")
        if n < 10:
            answers["q1c"] = room.parts(student)["q1c"].mistakes["not-normalised"].values[0]
        if n == 27:
            theirs = [item for item in room.parts("stu29").items() if item[0] < "q3"]
            answers |= {name: rounded(part.answer.key, 3) for name, part in theirs}
        hand_in(room, student, **answers | ({"q1a": '"<script>"'} if n == 28 else {}))
    room.hand_in(b"An essay", "<u>essay.txt")
    room.grade()
    return room


@pytest.fixture
def taught(_taught, tmp_path):
    return Classroom(shutil.copytree(_taught.root, tmp_path / "course"), exists=True)


def test_the_figures_are_those_of_the_grades(taught):
    before = tree(taught.root, "results")
    report = json.loads(autograder("report", "hw1", "--json", cwd=taught.root).stdout)
    assert report["statuses"] == {"graded": 28, "missing": 1, "excused": 0, "review": 1}
    graded = [row for row in taught.grades_csv() if row["status"] == "graded"]
    totals, first = ([float(row[column]) for row in graded] for column in ("score", "q1"))
    assert report["distribution"]["mean"] == pytest.approx(statistics.mean(totals) / 7, abs=1e-4)
    assert report["distribution"]["tenths"][9] == sum(total >= 6.3 for total in totals)
    q1 = report["questions"][0]
    assert (q1["students"], q1["in_review"], report["questions"][1]["blank"]) == (28, 1, 7)
    assert q1["mean"] == pytest.approx(statistics.mean(first) / 3)
    rest = [total - own for total, own in zip(totals, first, strict=True)]
    assert q1["discrimination"] == pytest.approx(statistics.correlation(first, rest), abs=1e-3)
    assert [part["students"] for part in q1["parts"]] == [28, 29, 29]

    mistake = report["mistakes"][0]
    assert (mistake["name"], mistake["students"], mistake["out_of"]) == ("not-normalised", 10, 29)
    assert mistake["example"]["part"] == "q1c"
    shown = [taught.parts(student)["q1c"].answer.display_key() for student in CLASS[:10]]
    assert mistake["example"]["key"] in shown
    assert not any(student in json.dumps(mistake) for student in CLASS)

    (kinds,) = report["comparisons"]
    assert (kinds["of"], kinds["differs"]) == ("q3", True)
    assert [(g["name"], g["mean"]) for g in kinds["groups"]] == [
        ("markov_blanket", 1),
        ("open_path", 0),
    ]
    (copying,) = report["copying"]
    assert (copying["student"], copying["sources"]) == ("stu27", ["stu29"])
    assert [entry["student"] for entry in report["review"]] == ["stu28"]

    after = tree(taught.root, "results")
    page = after.pop("results/hw1/report.html").decode()
    assert after == before
    assert b"stu29" not in after["results/hw1/feedback/stu27.html"]
    assert all(text in page for text in ("They differ", "stu27", "&lt;u&gt;essay.txt"))
    assert not any(text in page for text in ("Homework <b>", "<i>", "<u>", "<script", "src="))


@pytest.mark.parametrize("action", ["drop", "credit"])
def test_an_amended_question_distorts_nothing(taught, action):
    api.Staff(taught.hw1, "Staff").amend("q1", action)
    report = api.report(taught.hw1)
    q1, q2, _ = report.questions
    assert (q1.mean, q1.students, q1.dropped + q1.credited) == (None, 0, 29)
    assert "not-normalised" not in [mistake.name for mistake in report.mistakes]
    rows = [row for row in taught.grades_csv() if row["status"] == "graded"]
    second, third = ([float(row[column]) for row in rows] for column in ("q2", "q3"))
    assert q2.discrimination == pytest.approx(statistics.correlation(second, third), abs=1e-3)
    assert report.distribution.mean == pytest.approx(sum(second + third) / 4 / 29, abs=1e-4)
    assert action[:4] in api.report_page(report).partition('id="questions"')[2][:2000]


def test_questions_are_followed_to_their_new_positions(room):
    def ask(*kinds):
        room.hw1.file.write_text("".join(f'[[question]]\nkind = "{kind}"\n' for kind in kinds))
        room.generate(replace=True)

    ask("posterior", "open_path")
    hand_in(room, "s1", **blank(room, "s1", "q1"))
    ask("parameters", "posterior")
    hand_in(room, "s2")
    room.grade()
    report = api.report(room.hw1)
    assert [(q.name, q.kind, q.students, q.mean) for q in report.questions] == [
        ("parameters-1", "parameters", 1, 1),
        ("posterior-1", "posterior", 2, 0.5),
        ("open_path-1", "open_path", 1, 1),
    ]
    assert report.questions[1].discrimination is None
    assert "too few students" in api.report_page(report)


def test_late_work_is_listed_and_its_penalty_is_no_difficulty(room):
    people = [lms_files.Person("01", "Ana Ruiz", "ana@example.edu")]
    (room.root / "course.toml").write_text("[late]\npercent_per_day = 50")
    (room.root / "roster.csv").write_bytes(lms_files.roster("blackboard", people))
    room.generate()
    time = datetime(2030, 2, 1, 9, 30)
    upload = lms_files.Upload(people[0], json.dumps(room.notebook("01")), time)
    room.hand_in(lms_files.archive("blackboard", [upload]), "all.zip")
    room.grade()
    report = api.report(room.hw1)
    assert [(late.student, late.handed_in, late.penalty) for late in report.late] == [
        ("01", time, 7)
    ]
    assert report.distribution.mean == 1
    assert "1 February 2030, 09:30" in api.report_page(report)


def test_nothing_handed_in(released, tmp_path):
    autograder("report", "hw1", "--out", tmp_path / "page.html", cwd=released.root)
    assert "Nothing has been marked yet" in (tmp_path / "page.html").read_text(encoding="utf-8")


def test_nothing_generated(room):
    for command in (["report", "hw1"], ["gradebook"]):
        assert "autograder generate" in autograder(*command, cwd=room.root, status=2).stderr


def test_the_gradebook_gives_no_silent_zero(room):
    room.enrol("s1", "s2", "s3", "s4", name="=1+1")
    room.generate()
    hand_in(room, "s1", q2="...")
    hand_in(room, "s2", q1a='"perhaps"')
    hand_in(room, "s3")
    room.grade()
    (room.root / "assignments/total.toml").write_text('[[question]]\nkind = "parameters"\n')
    second = room.course.assignment("total")
    api.generate(second, ["notebook"])
    api.grade(second, [second.handout("s3", ".ipynb")])
    api.Staff(second, "Staff").excuse("s1")
    autograder("gradebook", cwd=room.root)
    with (room.root / "results/gradebook.csv").open(encoding="utf-8", newline="") as file:
        rows = list(csv.reader(file))
    assert rows[1][:2] == ["s1", "'=1+1"]
    assert [row[3:] for row in rows] == [
        ["hw1", "total (assignment)", "total", "max", "percent", "missing", "excused", "review"],
        ["12", "excused", "12", "14", "85.7143", "0", "1", "0"],
        ["review", "missing", "", "", "", "1", "0", "1"],
        ["14", "0", "14", "15", "93.3333", "0", "0", "0"],
        ["missing", "missing", "", "", "", "2", "0", "0"],
    ]
    book = api.gradebook(room.course, missing_as_zero=True)
    still_in_time, over = book.path.read_text(encoding="utf-8").splitlines()[-1].split(",")[3:5]
    assert (still_in_time, over) == ("missing", "0")


@pytest.mark.parametrize(("groups", "chance"), [(2, 0.009023), (3, 0.001930), (4, 0.000478)])
def test_the_chance_of_a_difference(groups, chance):
    # Groups of five that do not overlap: the statistic is 75/11, 12.5 and 125/7.
    shares = [Counter(range(5 * n, 5 * n + 5)) for n in range(groups)]
    assert chance_of_difference(shares) == pytest.approx(chance, rel=0.02)
    assert chance_of_difference([shares[0]] * groups) == 1
    assert chance_of_difference([shares[0], Counter([9])]) is None


def test_part_marks_make_a_difference():
    assert chance_of_difference([Counter({1: 150, 0: 50}), Counter({1: 150, 0.7: 50})]) < 1e-6


def teach_again(room):
    autograder("report", "hw1", cwd=room.root)
    page = (room.root / "results/hw1/report.html").read_text()
    return " ".join(page.partition('id="teach"')[2].partition("</section>")[0].split())


def test_each_question_is_named_with_its_own_commonest_mistake(room):
    room.hw1.file.write_text('[[question]]\nkind = "posterior"\ncount = 2\n')
    room.generate()
    for student in ("s1", "s2", "s3"):
        parts = room.parts(student)
        answers = {"q1c": parts["q1c"].mistakes["not-normalised"].values[0], "q2b": "..."}
        if student == "s1":
            other = next(name for name in parts["q2c"].mistakes if name != "not-normalised")
            answers |= {"q2a": "...", "q2c": parts["q2c"].mistakes[other].values[0]}
        if student == "s2":
            answers |= {"q2a": "...", "q2c": parts["q2c"].mistakes["not-normalised"].values[0]}
        hand_in(room, student, **answers)
    room.grade()
    second, first = teach_again(room).split("<li>")[1:]
    assert "(q1)" in first and "not normalised</a>, made by 3 students" in first
    assert "(q2)" in second and "made by 1 student." in second


def test_answers_that_wait_are_not_reported_as_zero(room):
    room.hw1.file.write_text(
        '[[question]]\nkind = "written"\n\n'
        '[[question]]\nkind = "number"\ntext = "Is 2 < 3 + x?"\nkey = 1\n'
    )
    room.generate()
    for student in ("s1", "s2", "s3"):
        hand_in(room, student, q2="5", **({"q1": ""} if student == "s1" else {"q1": "A proof."}))
    room.grade()
    said = teach_again(room)
    assert "<b>Is 2 &lt; 3 + x?</b> (q2): the class earned 0%" in said
    assert "(q1)" not in said and "Most answers to q1 are still waiting" in said
