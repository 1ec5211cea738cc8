import json
import re
import shutil

import pytest
from support import Classroom, autograder, tree

from autograder import api

OUTPUT = ("releases", "handouts", "keys")


@pytest.mark.usefixtures("pdflatex")
def test_the_same_seed_gives_the_same_bytes(tmp_path):
    students, trees = [f"s{n}" for n in range(6)], []
    for n, zone in enumerate(["UTC", "Asia/Tokyo"], start=1):
        room = Classroom(tmp_path / ("here" * n))
        room.enrol(*(students if n == 1 else students[::-1]))
        env = {"PYTHONHASHSEED": str(n), "TZ": zone, "SOURCE_DATE_EPOCH": f"{n}000000000"}
        formats = "notebook,latex,pdf,html"
        autograder("generate", "hw1", "--format", formats, "--jobs", n, cwd=room.root, env=env)
        trees.append(tree(room.root, *OUTPUT))
    assert trees[0] == trees[1]
    shutil.rmtree(room.root / "handouts/hw1/s3")
    api.regenerate(room.hw1, student="s3")
    assert tree(room.root, *OUTPUT) == trees[0]


def test_students_and_seeds_get_different_questions(released):
    given = [released.variant(student).questions[0].given for student in ("s1", "s2")]
    assert given[0] != given[1]
    (released.root / "seed.txt").write_text("another")
    released.generate(replace=True)
    assert released.variant().questions[0].given != given[0]


def test_questions_with_lists_stay_the_same_questions(room):
    def ask(*points):
        room.hw1.file.write_text(
            "".join(
                f'[[question]]\nkind = "written"\ntext = "Why?"\nrubric = ["{name}", "Clear"]\n'
                f"points = {worth}\n"
                for name, worth in points
            )
        )

    ask(("First", 1), ("Second", 2))
    room.generate()
    room.enrol("s1", "s4")
    assert room.generate().drawn == ["s4"]
    ask(("Second", 2), ("First", 5))
    assert [question.slot.points for question in room.variant().questions] == [5, 2]


def test_adding_dropping_or_renaming_a_student_changes_no_other(released):
    before = tree(released.root, "handouts", "keys", "releases/hw1/variants")
    released.enrol("s0", "s3", "s1", name="Renamed")
    assert released.generate().drawn == ["s0"]
    assert before.items() < tree(released.root, *OUTPUT).items()


def test_regenerating_needs_only_the_record(released):
    before = tree(released.root, *OUTPUT)
    for name in ("handouts", "keys", "assignments"):
        shutil.rmtree(released.root / name)
    for name in ("seed.txt", "roster.csv"):
        (released.root / name).unlink()
    api.regenerate(released.course.assignment("hw1"))
    assert tree(released.root, *OUTPUT) == before


def test_a_lost_record_is_drawn_again_from_the_seed(released):
    before = tree(released.root, *OUTPUT)
    shutil.rmtree(released.root / "releases")
    released.generate()
    assert tree(released.root, *OUTPUT) == before


def test_inserting_a_question_changes_no_other_and_old_handouts_still_grade(released):
    released.generate("html")
    old = released.variant()
    released.hand_in(released.notebook())
    released.edit("[[question]]", '[[question]]\nkind = "parameters"\nnodes = 6\n[[question]]')
    with pytest.raises(api.InputError, match="--replace"):
        released.generate()
    released.generate(replace=True)
    new = released.variant()
    assert new.code != old.code
    assert [q.given for q in new.questions[1:]] == [q.given for q in old.questions]
    assert new.code in released.hw1.handout("s1", ".html").read_text(encoding="utf-8")
    result = released.grade()[0]["s1"]
    assert (result.variant, result.score, result.max) == (old.code, 14, 14)
    assert released.variant().code == old.code


def test_points_and_dates_are_policy(released):
    code = released.variant().code
    released.edit("points = 4", "points = 10")
    released.edit("2030-01-31", "2030-02-07")
    released.edit("nodes = 7", "")
    released.hand_in(released.notebook())
    assert released.grade()[0]["s1"].score == 20
    assert released.generate().drawn == []
    handout = released.hw1.handout("s1", ".ipynb").read_text(encoding="utf-8")
    assert all(text in handout for text in (code, "10 points", "7 February 2030"))


def test_an_edited_question_has_one_maximum_and_a_removed_one_keeps_its_last(released):
    released.hand_in(released.notebook())
    released.edit("nodes = 7", "nodes = 8")
    released.edit("points = 4", "points = 10")
    assert released.grade()[0]["s1"].score == 20
    released.generate(replace=True)
    released.edit("points = 10", "points = 12")
    released.grade()
    released.hw1.file.write_text('[[question]]\nkind = "cliques"\n')
    released.generate(replace=True)
    result = released.grade()[0]["s1"]
    assert (result.score, result.max) == (22, 22)
    assert "replaced" in result.note


@pytest.mark.parametrize(
    ("before", "after", "points"),
    [
        ("easy:1 hard:9", "Hard:9 Easy:1", [1, 9]),
        ("easy:1 hard:9", "Hard:9", [1, 9]),
        ("easy:1 hard:9", "easy:1 new:2 Hard:9", [1, 9]),
        ("easy:1 hard:9", "hard:9 new:5", [1, 9]),
        ("easy:1 hard:9", "easy:2 Hard:8", [2, 9]),
        ("same:1 same:9", "same:9", [1, 9]),
        ("same:1", "same:9 same:1", [1]),
        ("same:1 same:9", "same:9 same:1", [1, 9]),
        ("same:1 same:9", "same:2 same:8", None),
        ("same:1", "same:2 same:2", None),
    ],
)
def test_an_old_question_never_takes_anothers_points(room, before, after, points):
    def ask(questions):
        table = '[[question]]\nkind = "number"\nkey = 3\ntext = "{}"\npoints = {}\n'
        room.hw1.file.write_text("".join(table.format(*q.split(":")) for q in questions.split()))

    ask(before)
    room.generate()
    notebook = room.notebook()
    ask(after)
    if points is None:
        with pytest.raises(api.InputError, match="has no id, and it is not clear"):
            room.marks(notebook)
        return
    assert [mark.points for mark in room.marks(notebook).values()] == points
    room.generate(replace=True)
    assert [mark.points for mark in room.marks(notebook).values()] == points


def test_no_key_is_left_with_old_points(released):
    released.generate(keys=False)
    assert released.hw1.key("s1", ".html").exists()
    api.regenerate(released.hw1, ["latex"], student="s1")
    released.edit("points = 4", "points = 10")
    released.generate(keys=False)
    assert released.hw1.handout("s1", ".tex").exists()
    assert not released.hw1.key("s1", ".html").exists()
    assert released.hw1.handout("s1", ".ipynb").exists()


def test_no_handout_is_left_with_an_old_date(room):
    room.generate("notebook", "html")
    api.regenerate(room.hw1, ["latex"], student="s2")
    own = room.hw1.handout("s2", ".tex")
    own.write_text("By hand")
    room.edit("2030-01-31", "2030-02-07")
    room.enrol("s1", "s2", "s4")
    assert room.generate("notebook").formats == ["notebook", "html"]
    for path in (room.hw1.handout("s1", ".html"), room.hw1.handout("s4", ".html"), own):
        assert "February 2030" in path.read_text(encoding="utf-8")
    assert list(tree(room.root, "edited").values()) == [b"By hand"]
    assert not room.hw1.handout("s1", ".tex").exists()
    for path in room.root.glob("handouts/hw1/*/*.html"):
        path.unlink()
    assert room.generate("notebook").formats == ["notebook"]


def test_an_id_in_another_letter_case_is_the_same_student(released):
    released.enrol("S1", "s2")
    assert released.generate().drawn == []


def test_verify_names_what_differs(released):
    assert api.verify(released.hw1) == []
    path = released.root / f"releases/hw1/variants/{released.variant('s2').code}.json"
    record = json.loads(path.read_bytes())
    record["questions"][3]["parts"][0]["answer"]["key"] += 1
    record["questions"][4]["solution"] = []
    path.write_text(json.dumps(record))
    said = autograder("regenerate", "hw1", "--verify", cwd=released.root, status=1).stdout
    assert "s2, q4 (parameters): key" in said
    assert "s2, q5 (separation): wording or pictures" in said
    assert "s1," not in said

    record_file = released.root / "releases/hw1/release.json"
    record_file.write_text(re.sub(r'("program": ?)"[^"]*"', r'\1"0.0.9"', record_file.read_text()))
    (difference,) = api.verify(released.hw1)
    assert difference.startswith("s2, q4 (parameters): key. Version 0.0.9 made the record")


def test_a_code_that_is_taken_goes_to_nobody_else(released):
    taken = released.variant("s1").code
    path = released.root / f"releases/hw1/variants/{taken}.json"
    path.write_bytes(path.read_bytes().replace(b'"student": "s1"', b'"student": "other"'))
    released.generate(replace=True)
    assert released.variant("s1").code != taken
    assert b'"student": "other"' in path.read_bytes()


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [(b'"format": 2', b'"format": 3', "format 3. Upgrade"), (b'"slots"', b"slots", "is damaged")],
)
def test_a_record_that_cannot_be_read_is_named(released, old, new, message):
    path = released.root / "releases/hw1/release.json"
    path.write_bytes(path.read_bytes().replace(old, new))
    with pytest.raises(api.InputError, match=rf"release\.json.*{message}"):
        released.generate()


def test_a_missing_seed_is_never_a_new_draw(room):
    (room.root / "seed.txt").unlink()
    with pytest.raises(api.InputError, match=r"seed\.txt is missing"):
        room.generate()


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"open_path"', '"openpath"', r"\[\[question\]\] 2: .*Did you mean 'open_path'"),
        ("nodes = 7", "node = 7", "Did you mean 'nodes'"),
        ("points = 2", "pionts = 2", "Did you mean 'points'"),
        ("nodes = 7", "nodes = 70", "nodes must be a whole number from 6 to 12, not 70"),
        ("nodes = 7", "nodes = 6\npaths = 3", "question 1: independence: .*at least 7 nodes"),
        ("points = 2", "points = -2", "points: "),
        ("points = 2", "count = 200", "at most 200 questions"),
        ('kind = "posterior"', "", "3: Add the setting `kind`"),
        ("nodes = 7", "exam = true", "move exam above"),
        ("T23:59:00", "T23:59:", "\n.*\nWrite a date"),
        ("title =", "titel =", "Did you mean 'title'"),
        ('"Homework 1"', "Homework 1", "not valid TOML.*line 1"),
        ("2030-01-31T23:59:00", '"01/02/2030"', "due: write the date as"),
    ],
)
def test_a_bad_assignment_file_is_refused_before_anything_is_written(room, old, new, message):
    room.edit(old, new)
    with pytest.raises(api.InputError, match=rf"hw1\.toml.*{message}"):
        room.generate()
    assert not (room.root / "releases").exists()


@pytest.mark.parametrize("due", ["2030-01-31", '"2030-01-31 23:59"', "2030-01-31T22:59:00Z"])
def test_a_date_is_read_on_the_courses_clocks(room, due):
    (room.root / "course.toml").write_text('\ufefftime_zone = "Europe/Oslo"', encoding="utf-8")
    room.edit("2030-01-31T23:59:00", due)
    room.generate("latex")
    assert "31 January 2030, 23:59 (Europe/Oslo)" in room.hw1.handout("s1", ".tex").read_text()
