import io
import json
import zipfile
from datetime import UTC, datetime

import lms_files
import openpyxl
import pytest
from lms_files import SYSTEMS, Person, Upload
from support import autograder, tree

from autograder import api
from autograder.workflow.online.submitting import SubmissionService
from autograder.workflow.results.state import AssignmentState

GONE = Person("00417735", "Zelda Quixote", "zquixote@example.edu")
CLASS = [
    Person("0102", "Kim Lee", "kim@example.edu"),
    GONE,
    Person("3", "Ana Ruiz", "ana@example.edu"),
]


def traces(files, words):
    for name, content in files.items():
        if content.startswith(b"PK"):
            with zipfile.ZipFile(io.BytesIO(content)) as archive:
                yield from traces(
                    {f"{name}/{n}": archive.read(n) for n in archive.namelist()}, words
                )
        text = (name.encode() + content.replace(b"\0", b"")).lower()
        yield from ((name, word) for word in words if word.lower().encode() in text)


@pytest.mark.parametrize("system", SYSTEMS)
def test_nothing_of_the_student_is_left_and_nobody_else_changes(room, system):
    (room.root / "roster.csv").write_bytes(lms_files.roster(system, CLASS))
    room.generate()
    replaced = room.variant(GONE.id).code
    room.edit("nodes = 7", "nodes = 8")
    room.generate("notebook", "html", replace=True)
    words = ["quixote", "417735", replaced, room.variant(GONE.id).code, "A private matter"]
    uploads = [Upload(s, json.dumps(room.notebook(s.id, q2="[]"))) for s in CLASS]
    with zipfile.ZipFile(room.inbox / "all.zip", "w") as outer:
        outer.writestr("inner.zip", lms_files.archive(system, uploads))
    room.hand_in(lms_files.worksheet(CLASS, uploads), "worksheet.csv")
    room.hand_in(b"%PDF", f"{GONE.id}/working.pdf")
    SubmissionService(AssignmentState(room.hw1), GONE.id, datetime.now(UTC)).hand_in_form(
        {"q2": "none"}
    )
    room.grade()
    staff = api.Staff(room.hw1)
    staff.override("3", "q2", 1, reason="Near")
    staff.withdraw(staff.extend(GONE.id, days=2, reason="A private matter").decisions[0].id)
    staff.release()

    exam = room.course.assignment("quiz")
    sheets = api.generate(exam, ["html"]).sheets
    (room.root / "typed.csv").write_text("id,q1a\n0102,417\n417735,yes\n3,no\n")
    book = openpyxl.load_workbook(sheets[1])
    for row in (2, 3, 4):
        book.active.cell(row, 6, "yes")
    book.save(room.root / "typed.xlsx")
    api.grade(exam, typed := [room.root / "typed.csv", room.root / "typed.xlsx"])
    for path in typed:
        path.unlink()
    for command in (
        ["report", "hw1"],
        ["gradebook"],
        ["links"],
        ["export", "hw1", "--to", "feedback"],
    ):
        autograder(*command, cwd=room.root)

    def others():
        grades = [api.grade(assignment).students for assignment in (room.hw1, exam)]
        return [
            (r.student, r.status, r.marks) for own in grades for r in own if r.student != GONE.id
        ]

    before = others()
    assert {word for _, word in traces(tree(room.root, "."), words)} == set(words)
    autograder("erase", GONE.id, "--yes", cwd=room.root)
    everything = {str(p): p.read_bytes() if p.is_file() else b"" for p in room.root.rglob("*")}
    assert list(traces(everything, words)) == []
    assert others() == before
    assert len(room.grades_csv()) == 2
    assert [line.what for line in api.history(room.hw1)] == [
        "q2 gets 1 of 2",
        "marks and solutions are released",
    ]


def test_a_student_who_has_left_the_roster_and_a_copy_of_their_work(released):
    released.hand_in(released.notebook("s1"), "mine.ipynb")
    released.hand_in(released.notebook("s1", q2="[]"), "s2.ipynb")
    released.grade()
    released.enrol("s2", "s3")
    assert api.erase(released.course, "s1").kept == ["s2.ipynb"]
    assert [path.name for path in released.root.glob("submissions/hw1/*/*")] == ["s2.ipynb"]
    with pytest.raises(api.InputError, match="no student 's1'"):
        api.erase(released.course, "s1")


def test_work_on_the_erased_students_variant_keeps_its_mark(released):
    released.hand_in(released.notebook("s1", q2="[]"), "s2.ipynb")
    released.hand_in(b"PK, cut short", "s3.xlsx")
    released.grade()
    api.Staff(released.hw1).assign("s2.ipynb", "s2")
    api.erase(released.course, "s1")
    result = api.grade(released.hw1).students[0]
    assert (result.student, result.status, result.score) == ("s2", "graded", 12)
    assert list(traces(tree(released.root, "releases"), ['"s1"'])) == []
