"""What was stored in any format has to open in every later version. Never rewrite these files."""

import csv
import json
import re
import shutil
import subprocess
import sys
import zipfile
from fractions import Fraction
from pathlib import Path

import pytest
from served import Portal, running
from support import Classroom, autograder, read_only, tree

from autograder import api
from autograder.document.tex import escape
from autograder.formats.latex import latex
from autograder.workflow.course.record import load_record, load_variant
from autograder.workflow.online.regrades import regrades

FORMATS = Path(__file__).with_name("formats")
NAMES = ("hw1", "hw2", "hw3", "hw4", "hw5", "midterm", "final")


def test_format_1_with_every_type_of_answer(tmp_path):
    shutil.unpack_archive(FORMATS / "format1-answers.zip", tmp_path)
    assignment = api.Course.open(tmp_path).assignment("hw1")
    (result,) = api.grade(assignment).students
    assert (result.status, result.max) == ("graded", 11)
    assert Fraction("215/28") <= result.score == Fraction("673/84")  # Format 1 gave the first.
    api.regenerate(assignment, ["notebook", "latex", "html"])
    assert result.variant in assignment.handout("s1", ".tex").read_text(encoding="utf-8")


def unpacked(folder):
    shutil.unpack_archive(FORMATS / "format1-term.zip", folder)
    return folder / "course"


@pytest.fixture
def old(tmp_path):
    """A whole term in format 1, which nothing has opened yet."""
    return unpacked(tmp_path)


@pytest.fixture(scope="module")
def expected():
    with zipfile.ZipFile(FORMATS / "format1-term.zip") as archive:
        return json.loads(archive.read("expected.json"))


@pytest.fixture(scope="module")
def _converted(tmp_path_factory):
    return api.Course.open(unpacked(tmp_path_factory.mktemp("converted"))).root


@pytest.fixture
def course(_converted, tmp_path):
    return api.Course.open(shutil.copytree(_converted, tmp_path / "converted"))


def rows(path):
    with path.open(encoding="utf-8", newline="") as stream:
        return list(csv.DictReader(stream))


def marks(graded):
    kept = ("student", "variant", "status", "score", "max", "late", "penalty")
    return [
        [*[row[key] for key in kept], [(p["name"], p["score"], p["points"]) for p in row["parts"]]]
        for row in graded["students"]
    ]


def graded(root, name):
    return json.loads(autograder("grade", name, "--json", cwd=root).stdout)


@pytest.mark.parametrize("name", NAMES)
def test_every_mark_variant_and_decision_is_as_it_was(course, expected, name):
    assignment, before = course.assignment(name), expected["assignments"][name]
    now = graded(course.root, name)
    assert marks(now) == marks(before["grade"])
    assert [u["id"] for u in now["unmatched"]] == [u["id"] for u in before["grade"]["unmatched"]]
    for stored in before["variants"]:
        variant = load_variant(assignment, stored["code"])
        keys = {part: answer.key_text() for part, answer in variant.answers.items()}
        assert (variant.student, keys) == (stored["owner"], stored["keys"])
    fields = ("id", "time", "author", "student", "reason", "in_force")
    lines = [line._asdict() for line in api.history(assignment) if line.author != "autograder"]
    assert [[line[f] for f in fields] for line in lines] == [
        [line[f] for f in fields] for line in before["decisions"]
    ]
    if assignment.file.exists():
        assert api.generate(assignment, ["notebook"]).drawn == []
        for difference in api.verify(assignment):
            assert "(relatives): this kind draws differently" in difference
            assert "Version 0.1.0 made the record" in difference
        assert marks(graded(course.root, name)) == marks(before["grade"])


def test_only_erased_cells_need_a_decision_to_keep_their_marks(course):
    added = {
        (name, line.student, line.what.split()[0])
        for name in NAMES
        for line in api.history(course.assignment(name))
        if line.author == "autograder"
    }
    assert {(name, student) for name, student, _ in added} == {("midterm", "s2"), ("midterm", "s6")}


def test_the_gradebook_links_requests_and_practice_are_as_they_were(course, expected):
    assert rows(api.gradebook(course).path) == expected["gradebook"]
    autograder("links", cwd=course.root)
    assert rows(course.root / "portal/links.csv") == expected["links"]
    assert rows(course.root / "portal/staff-links.csv") == expected["staff_links"]
    for path, progress in expected["practice"].items():
        assert json.loads((course.root / path).read_bytes()) == progress
    asked = [(r.student, r.part, r.text) for r in regrades(course.assignment("hw5"))]
    assert asked == [(r["student"], r["part"], r["text"]) for r in expected["regrades"]]
    with running("serve", cwd=course.root) as (process, address):
        portal = Portal(Classroom(course.root, exists=True), process, address)
        pages = {
            r["student"]: portal.sign_in(r["student"]).get("/a/hw5").text
            for r in expected["regrades"]
        }
    for student, page in pages.items():
        own = [
            request["answered"] for request in expected["regrades"] if request["student"] == student
        ]
        assert (page.count(">Answered<"), page.count("With staff")) == (sum(own), own.count(False))
        assert "See marks and solutions" in page


@pytest.mark.parametrize("name", ["midterm", "final"])
def test_every_printing_of_an_exam_can_be_had_again(course, expected, name, tmp_path):
    for code, digests in expected["assignments"][name]["reprints"].items():
        api.reprint(course, code, ["latex"], out=tmp_path / code)
        written = tree(tmp_path / code, ".")
        assert written.keys() == digests.keys()
        # The templates have changed since. What is asked and what is right have not.
        variant = load_variant(course.assignment(name), code)
        parts = [part for question in variant.questions for part in question.parts]
        texts = [latex([block]) for own in (*variant.questions, *parts) for block in own.prompt]
        keys = [escape(p.answer.display_key()) for p in parts if p.answer.shape != "written"]
        for path in [path for path in written if not path.endswith("-marking.tex")]:
            source = written[path].decode()
            assert [text for text in [code, *texts] if text not in source] == [], path
            if path.endswith("-key.tex"):
                printed = re.findall(r"\\raggedleft\\bfseries\\boldmath (.*?)}+\n", source)
                assert printed == [key.rstrip("}") for key in keys]


def test_an_old_exam_keeps_its_rooms_and_gets_estimates_with_a_duration(course):
    final = course.assignment("final")
    before = [slot.room for slot in load_record(final).revision.slots]
    final.file.write_text(f"duration = 90\n{final.file.read_text()}")
    assert api.generate(final, ["latex"]).drawn == []
    after = [slot.room for slot in load_record(final).revision.slots]
    assert [(r.question, r.working) for r in after] == [(r.question, r.working) for r in before]
    assert all(room.minutes for room in after)


def test_no_original_is_lost(old):
    before = tree(old, ".")
    api.Course.open(old)
    after = tree(old, ".")
    for backup in old.glob("releases/**/before-conversion.zip"):
        with zipfile.ZipFile(backup) as archive:
            after |= {name: archive.read(name) for name in archive.namelist()}
    changed = {path for path in before if before[path] != after[path]}
    assert {path for path in changed if not path.endswith("unmatched.csv")} == {".gitignore"}
    assert after[".gitignore"].startswith(before[".gitignore"])


KILLING = """
import os, sys
from pathlib import Path
from autograder import api
left, replace = int(sys.argv[1]), Path.replace
def dying(self, target):
    global left
    if (left := left - 1) < 0:
        os._exit(9)
    return replace(self, target)
Path.replace = dying
api.Course.open(".")
"""


def test_it_survives_being_killed_again_and_again(old, course):
    kills = 0
    for writes in (1, 2, 3, 5, 8, 13, 17, 19, 21, 23, 27, 29, 31, 37, 41, 43, 47, 53, 59, 10**6):
        done = subprocess.run(
            [sys.executable, "-c", KILLING, str(writes)], cwd=old, capture_output=True, check=False
        )
        assert done.returncode in (0, 9), done.stderr
        kills += done.returncode == 9
        if not done.returncode:
            break
    assert kills > 10

    def stored(root):
        files = tree(root, "releases", "assignments", "submissions", "portal")
        return {p: c for p, c in files.items() if ".unfinished" not in p and not p.endswith(".zip")}

    assert stored(old) == stored(course.root)
    assert rows(api.gradebook(api.Course.open(old)).path) == rows(api.gradebook(course).path)


def test_a_converted_course_goes_on_with_permanent_ids(course, expected):
    hw2 = course.assignment("hw2")
    before = {r.student: r.max for r in api.grade(hw2).students}
    first = next(api.show(hw2)).variant.questions[0].slot
    text = hw2.file.read_text().replace(
        f'id = "{first.id}"', f'id = "{first.id}"\nwording = "New."'
    )
    hw2.file.write_text(text.replace(f"points = {first.points}", f"points = {first.points + 5}", 1))
    api.generate(hw2, ["notebook"], replace=True)
    assert {r.student: r.max - 5 for r in api.grade(hw2).students} == before


def test_a_lost_record_of_a_converted_course_gives_the_same_codes(course, expected):
    shutil.rmtree(course.root / "releases/hw2")
    api.generate(hw2 := course.assignment("hw2"), ["notebook"])
    stored = expected["assignments"]["hw2"]["variants"]
    codes = {variant["owner"]: variant["code"] for variant in stored if variant["in_last_generate"]}
    for result in api.grade(hw2).students:
        assert codes[result.student] in hw2.handout(result.student, ".ipynb").read_text("utf-8")


def test_a_lost_record_whose_kinds_draw_differently_marks_nobody_against_new_keys(course):
    shutil.rmtree(course.root / "releases/hw1")
    api.generate(hw1 := course.assignment("hw1"), ["notebook"])
    grades = api.grade(hw1)
    assert grades.unmatched and "graded" not in {result.status for result in grades.students}


def test_old_lines_that_a_merge_brings_back_count_once(old):
    log = old / "decisions/hw1.jsonl"
    lines, before = log.read_bytes(), marks(graded(old, "hw1"))
    converted = log.read_bytes()
    log.write_bytes(converted + lines)
    assert marks(graded(old, "hw1")) == before
    assert log.read_bytes() == converted


def test_an_old_course_with_a_new_seed_is_not_taken_for_this_term(old, tmp_path):
    (old / "seed.txt").write_text("next year")
    before = tree(old, "releases", "decisions")
    said = autograder("grade", "hw1", cwd=old, status=2).stderr
    assert "new-term" in said and "pgrade" not in said
    assert tree(old, "releases", "decisions") == before
    autograder("new-term", tmp_path / "next", cwd=old)


def test_an_old_course_that_is_read_only(old, expected, tmp_path, sandbox):
    code = next(iter(expected["assignments"]["final"]["reprints"]))
    read_only(old, "gradebook", "--out", tmp_path / "all.csv")
    assert rows(tmp_path / "all.csv") == expected["gradebook"]
    read_only(old, "reprint", code, "--format", "latex", "--out", tmp_path / "again")
    assert code in (tmp_path / "again/final.tex").read_text(encoding="utf-8")


def test_an_old_record_is_enough_to_print_an_exam_again(old, expected, tmp_path):
    for path in old.iterdir():
        if path.name not in ("course.toml", "releases"):
            shutil.rmtree(path) if path.is_dir() else path.unlink()
    code, digests = next(iter(expected["assignments"]["midterm"]["reprints"].items()))
    autograder("reprint", code, "--format", "latex", "--out", tmp_path / "again", cwd=old)
    assert tree(tmp_path / "again", ".").keys() == digests.keys()


def test_erasing_reaches_the_originals(course):
    api.erase(course, "s1")
    assert not list(course.root.rglob("before-conversion.zip"))


def test_a_key_that_was_corrected_before_the_upgrade_lowers_no_mark(old, expected):
    path = old / "assignments/hw2.toml"
    before = {row["student"]: row for row in expected["assignments"]["hw2"]["grade"]["students"]}
    key = re.search(r'kind = "number"[^\[]*?\nkey = (.*)', path.read_text())
    path.write_text(path.read_text().replace(key[0], key[0].replace(key[1], "12345")))
    for row in graded(old, "hw2")["students"]:
        assert row["score"] >= before[row["student"]]["score"]
    lines = api.history(api.Course.open(old).assignment("hw2"))
    assert any(line.author == "autograder" for line in lines)
