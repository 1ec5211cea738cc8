import csv
import io
import json
import os
import shutil
import zipfile
from datetime import date, time
from fractions import Fraction

import openpyxl
import pytest
from support import Classroom, autograder, tree

from autograder import api
from autograder.workflow.course.record import load_record
from autograder.workflow.simulate import fill_in

QUESTIONS = """
title = "Exam"
due = 2020-01-01T09:00:00

[[question]]
kind = "separation"
points = 2

[[question]]
kind = "posterior"
points = 3

[[question]]
kind = "open_path"
"""
ROSTER = "id,name\ns1,Ada One\ns2,Bo Two\n007,=Cy Three\n"


class Exam(Classroom):
    """Rows are dicts from headings to values."""

    def __init__(self, root, exists=True):
        super().__init__(root, exists)
        self.staff = api.Staff(self.hw1, "tester")

    def sheet(self, suffix, number=""):
        return self.root / f"sheets/hw1/hw1-answers{number}{suffix}"

    def blank(self):
        with self.sheet(".csv").open(encoding="utf-8-sig", newline="") as stream:
            return list(csv.DictReader(stream))

    def rows(self, *owners):
        """Filled in with the keys of these students or versions."""
        rows = self.blank()
        for row, owner in zip(rows, owners or ("s1", "s2", "007"), strict=False):
            row |= self.keys(owner) | {"version": self.variant(owner).code}
        return rows

    def as_csv(self, rows, name="answers.csv", separator=","):
        text = io.StringIO()
        writer = csv.DictWriter(text, list(rows[0]), delimiter=separator)
        writer.writeheader()
        writer.writerows(rows)
        return self.hand_in(text.getvalue().encode(), name)

    def as_workbook(self, rows, name="answers.xlsx"):
        """A pair is a value and its format."""
        book = openpyxl.Workbook()
        book.active.append(list(rows[0]))
        for number, row in enumerate(rows, start=2):
            for column, value in enumerate(row.values(), start=1):
                value, shown = value if isinstance(value, tuple) else (value, None)
                cell = book.active.cell(number, column, None if value == "" else value)
                cell.number_format = shown or cell.number_format
        book.save(path := self.hand_in(b"", name))
        return path

    def take(self, *paths):
        grades = api.grade(self.hw1, paths)
        self.unmatched = [f"{entry.file}: {entry.reason}" for entry in grades.unmatched]
        return {result.student: result for result in grades.students}

    def cell(self, heading, row=2):
        letter = openpyxl.utils.get_column_letter(list(self.blank()[0]).index(heading) + 1)
        return f"cell {letter}{row}"


def made(folder, first_line, questions=QUESTIONS):
    exam = Exam(folder / "course", exists=False)
    (exam.root / "roster.csv").write_text(ROSTER)
    exam.hw1.file.write_text(first_line + questions)
    exam.generate()
    return exam


@pytest.fixture(scope="module")
def _made(tmp_path_factory):
    lines = {"exam": "exam = true", "versions": "versions = 2"}
    return {name: made(tmp_path_factory.mktemp(name), line).root for name, line in lines.items()}


@pytest.fixture
def exam(_made, tmp_path):
    return Exam(shutil.copytree(_made["exam"], tmp_path / "course"))


@pytest.fixture
def versions(_made, tmp_path):
    return Exam(shutil.copytree(_made["versions"], tmp_path / "shared"))


FULL, MISSING = ("graded", 6), ("missing", 0)


def outcome(results):
    return [(result.status, result.score) for result in results.values()]


def mark(results, name, student="s1"):
    return next(mark for mark in results[student].marks if mark.name == name)


def only(rows, *headings):
    kept = ("id", "name", *headings)
    return [{h: value if h in kept else "" for h, value in row.items()} for row in rows]


def repacked(path, name, change):
    with zipfile.ZipFile(path) as archive:
        members = {member: archive.read(member) for member in archive.namelist()}
    members[name] = change(members[name])
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for member, content in members.items():
            archive.writestr(member, content)
    return path


def test_the_blank_sheets(exam, versions):
    rows = exam.blank()
    assert list(rows[0])[:5] == ["id", "name", "version", "q1a", "q1a points"]
    assert [row["version"] for row in rows] == [exam.variant(r["id"]).code for r in rows]
    assert rows[2]["name"] == "'=Cy Three"
    assert {value for row in versions.blank() for value in list(row.values())[2:]} == {""}
    sheet, instructions = openpyxl.load_workbook(exam.sheet(".xlsx")).worksheets
    assert [cell.value for cell in sheet[1]] == list(rows[0])
    assert [(c.value, c.data_type) for c in sheet[4][:2]] == [("007", "s"), ("=Cy Three", "s")]
    assert {(c.value, c.number_format) for row in sheet["D2:K4"] for c in row} == {(None, "@")}
    assert sheet.freeze_panes == "D2"
    assert "dash" in str(list(instructions.values))
    assert "/sheets/" in (exam.root / ".gitignore").read_text().split()
    assert outcome(exam.take(exam.root / "sheets")) == [MISSING] * 3
    assert not exam.unmatched
    before = tree(exam.root, "sheets")
    shutil.rmtree(exam.root / "sheets")
    autograder("regenerate", "hw1", cwd=exam.root, env={"TZ": "Asia/Tokyo"})
    assert tree(exam.root, "sheets") == before


def test_a_sheet_that_was_typed_into_is_never_overwritten(exam):
    typed = exam.sheet(".csv").read_bytes().replace(b",,", b",True,", 1)
    exam.sheet(".csv").write_bytes(typed)
    exam.generate()
    api.regenerate(exam.hw1)
    assert not exam.sheet(".csv", "-2").exists()
    (exam.root / "roster.csv").write_text(ROSTER + "s4,Di Four\n")
    assert list(exam.generate().sheets) == [exam.sheet(".csv", "-2"), exam.sheet(".xlsx")]
    assert b"s4" in exam.sheet(".csv", "-2").read_bytes()
    assert openpyxl.load_workbook(exam.sheet(".xlsx")).active["A5"].value == "s4"
    (exam.root / "sheets/hw1/.autograder").unlink()
    exam.generate()
    assert exam.sheet(".csv").read_bytes() == typed


@pytest.mark.parametrize("form", ["as_csv", "as_workbook"])
def test_empty_is_not_entered_and_a_dash_is_blank(exam, form):
    rows = exam.rows("s1", "s2")
    rows[0] |= {"q3": "–"}
    rows[1] |= {"q3": ""}
    exam.staff.release()
    path = getattr(exam, form)(rows)
    results = exam.take(path)
    assert outcome(results) == [("graded", 5), ("review", 5), MISSING]
    assert mark(results, "q3").status == "blank"
    assert f"Not entered yet: {path.name}, {exam.cell('q3', 3)}" in results["s2"].note
    assert path.read_bytes() in tree(exam.root, "submissions").values()


def test_points_settle_a_part(exam):
    rows = exam.rows()
    rows[0] |= {"q3": "", "q3 points": "0,5"}
    rows[1] |= {"q3 points": "0"}
    rows[2] |= {"q3": "illegible", "q3 points": "1"}
    results = exam.take(exam.as_csv(rows, separator=";"))
    assert outcome(results) == [("graded", 5.5), ("graded", 5), FULL]
    assert "q3 has 0 by its points, where the answer would earn 1" in results["s2"].note
    for bad in ("2", "-1", "1%", "-", "one", "01-Feb", "1/2/2027"):
        rows[0] |= {"q3": rows[1]["q3"], "q3 points": bad}
        results = exam.take(exam.as_csv(rows))
        assert outcome(results) == [("review", 5), ("graded", 5), FULL]
        assert f"answers.csv, {exam.cell('q3 points')}" in results["s1"].note


def test_points_out_of_the_maximum_are_not_taken_for_a_fraction(tmp_path):
    exam = made(tmp_path, "exam = true", '\n[[question]]\nkind = "written"\npoints = 4')
    typed = zip(exam.blank(), ("3/4", "4 / 4", "7/2"), strict=True)
    results = exam.take(exam.as_csv([row | {"q1 points": text} for row, text in typed]))
    assert outcome(results) == [("review", 0), ("review", 0), ("graded", 3.5)]
    assert exam.cell("q1 points") in results["s1"].note


def test_a_number_may_come_with_its_working(exam):
    rows = exam.rows()
    keys = [Fraction(row["q2c"]) for row in rows]
    rows[0]["q2c"] = f"p(A=1 | B) = {keys[0] / 2} x 2 ≈ {float(keys[0]):.4f}"
    rows[1]["q2c"] = f"{keys[1]} = {float(keys[1]) + 0.01:.4f}"
    rows[2]["q2c"] = "p = 1/1000 = 0,001"
    results = exam.take(exam.as_csv(rows))
    assert [mark(results, "q2c", s).status for s in results] == ["correct", "review", "wrong"]


def test_written_and_code_parts_need_points_and_nothing_is_run(tmp_path):
    questions = [f'[[question]]\nkind = "{kind}"\n' for kind in ("code_moralise", "written")]
    exam = made(tmp_path, "exam = true\n", "".join(questions))
    rows, trap = exam.blank(), tmp_path / "ran"
    rows[0] |= dict.fromkeys(("q1", "q2"), f"open({str(trap)!r}, 'w')")
    rows[1] |= {"q1": "def f(): pass", "q1 points": "1", "q2": "So.", "q2 points": "1/2"}
    rows[2] |= {"q1": "-", "q2": "-"}
    results = exam.take(exam.as_csv(rows))
    assert outcome(results) == [("review", 0), ("graded", 1.5), ("graded", 0)]
    assert all(exam.cell(name) in results["s1"].note for name in ("q1", "q2"))
    assert not trap.exists()


def test_follow_through_is_as_in_a_notebook(exam):
    parts, rows = exam.parts(), exam.rows("s1")
    wrong = str(parts["q2b"].answer.key + Fraction(1, 100))
    slips = {"q2b": wrong, "q2c": f"({exam.keys()['q2a']}) / ({wrong})"}
    results = exam.take(exam.as_csv([rows[0] | slips]))
    assert not mark(results, "q2b").score and mark(results, "q2c").carried_forward
    on_paper = results["s1"].marks
    # Points alone do not tell what the student went on with.
    results = exam.take(exam.as_csv([rows[0] | slips | {"q2b": "(empty)", "q2b points": "0"}]))
    assert mark(results, "q2c").status == "review"
    again = {"q2a": "(empty)", "q2a points": "1", "q2b": f"({wrong})", "q2b points": "(Empty)"}
    results = exam.take(exam.as_csv([rows[0] | slips | again]))
    assert mark(results, "q2c").carried_forward
    shutil.rmtree(exam.root / "submissions")
    assert exam.take(exam.hand_in(exam.notebook(**slips)))["s1"].marks == on_paper


def test_what_a_spreadsheet_spoiled_is_a_message_that_names_the_cell(exam):
    key = Fraction(exam.keys()["q2c"])
    texts = ("08-Mar", "3-Aug", "Sep-35", "8. Mär", "3/8/2027", "3/8/27", "8.3.2027", "08.03.")
    texts += ("2027-03-08", "08-03-2027", "03/08", "46454", "13028", "#DIV/0!", "#NAME?", "1,375")
    values = (date(2027, 3, 8), (46454, "d-mmm"), 46454, time(3, 8), "=A1", "#N/A", (1375, "#,##0"))
    cases = [(exam.as_csv, text) for text in (*texts, f"{float(key):.0%}")]
    cases += [(exam.as_workbook, value) for value in (*values, (float(key) / 100, "0.00%"))]
    rows = exam.rows("s1", "s2")
    for form, value in cases:
        shutil.rmtree(exam.root / "submissions", ignore_errors=True)
        results = exam.take(path := form([rows[0] | {"q2c": value}, rows[1]]))
        assert outcome(results) == [("review", 5), FULL, MISSING], value
        assert f"{path.name}, {exam.cell('q2c')}" in results["s1"].note


def test_what_a_spreadsheet_only_dressed_gets_its_mark(exam):
    rows = exam.rows()
    for row, kinds in zip(rows, [(True, False), ("WAHR", "FALSCH"), ("TRUE", "faux")], strict=True):
        row |= {h: kinds[v == "False"] for h, v in row.items() if v in ("True", "False")}
    a, b, c = (float(Fraction(rows[0][name])) for name in ("q2a", "q2b", "q2c"))
    rows[0] |= {"q2a": (a, "0%"), "q2b": f"{b:.4f}".replace(".", ","), "q2c": "=Z1+Z2"}
    rows[1] |= {"q2a": "=" + rows[1]["q2a"], "q2b": "'" + rows[1]["q2b"], "q2c": -0.5}
    rows[2] |= {"id": 7, "version": rows[2]["version"].lower().replace("-", " ").replace("0", "o")}
    path = repacked(
        exam.as_workbook(rows),
        "xl/worksheets/sheet1.xml",
        lambda xml: xml.replace(b"Z2</f><v></v>", b"Z2</f><v />").replace(
            b"Z2</f><v />", b"Z2</f><v>%f</v>" % c
        ),
    )
    results = exam.take(path)
    assert outcome(results) == [FULL, ("graded", 5), FULL]
    assert mark(results, "q2c", "s2").read == "-1/2"


def test_the_layout_may_change(exam):
    rows = [dict(reversed(row.items())) for row in reversed(exam.rows())]
    rows = [{h.upper(): v for h, v in r.items() if "points" not in h and h != "id"} for r in rows]
    path = exam.as_csv([dict.fromkeys(rows[0], ""), *rows, rows[0]], separator=";")
    path.write_bytes(("Exam, room 2\r\n\r\n" + path.read_text()).encode("utf-16"))
    assert outcome(exam.take(path)) == [FULL] * 3
    assert not exam.unmatched


def test_several_worksheets(exam):
    rows, book = exam.rows(), openpyxl.Workbook()
    book.active.append(["Who typed what"])
    for title, own in {"Room 1": rows[:1], "Room 2": [rows[1] | {"q3": "?"}, rows[2]]}.items():
        sheet = book.create_sheet(title)
        for row in (["Exam"], own[0], *[row.values() for row in own]):
            sheet.append(list(row))
    book.save(path := exam.inbox / "answers.xlsx")
    with zipfile.ZipFile(exam.inbox / "sheets.zip", "w") as archive:
        archive.write(path, path.name)
    results = exam.take(exam.inbox / "sheets.zip")
    assert outcome(results) == [FULL, ("review", 5), FULL]
    assert f"answers.xlsx, worksheet Room 2, {exam.cell('q3', 3)}" in results["s2"].note


@pytest.mark.parametrize("typed", ["0,375", '"0.375'])
def test_a_row_that_slipped_spoils_no_other(exam, typed):
    rows = exam.rows()
    path = exam.as_csv([rows[0] | {"q2a": "HERE"}, *rows[1:]])
    path.write_text(path.read_text().replace("HERE", typed))
    results = exam.take(path)
    assert outcome(results) == [("review", 0), FULL, FULL]
    assert "answers.csv, row 2" in results["s1"].note
    assert outcome(exam.take(exam.as_csv(rows))) == [FULL] * 3


def test_a_column_of_no_part_is_not_passed_over(exam):
    rows = [row | {"q3 pnts": "", "q3 comment": "neat", "room": "2"} for row in exam.rows()]
    results = exam.take(exam.as_csv([rows[0] | {"q3 pnts": "0"}, *rows[1:]]))
    assert outcome(results) == [("review", 6), FULL, FULL]
    assert "(q3 pnts) holds '0'" in results["s1"].note


def test_ids(versions):
    (versions.root / "roster.csv").write_text(ROSTER + "7,Di Four\n")
    rows = versions.rows("A", "A", "B")
    rows[0] |= {"id": "s2"}
    rows[1] |= {"id": "s22"}
    rows[2] |= {"id": "7", "name": ""}
    results = versions.take(versions.as_csv(rows))
    assert outcome(results) == [MISSING, ("review", 0), MISSING, MISSING]
    assert "cell B2 holds the name of s1" in results["s2"].note
    assert "cell A3 (id) holds 's22'" in versions.unmatched[0]
    assert "cell A4 (id) holds '7'. It could be 7 or 007" in versions.unmatched[1]
    rows = versions.rows("A", "A", "B")
    results = versions.take(versions.as_csv([*rows[:2], rows[2] | {"id": "7"}]))
    assert outcome(results) == [FULL, FULL, FULL, MISSING]
    assert not versions.unmatched


def test_a_version_code_is_checked(versions):
    api.generate(quiz := versions.course.assignment("quiz"), ["notebook"])
    rows, foreign = versions.rows("A", "B"), next(api.show(quiz)).variant.code
    code = rows[0]["version"]
    causes = {
        "": "not entered",
        "a": "no check",
        code[:-1] + "XY"[code[-1] == "X"]: "mistyped",
        f"B {code}": "mistyped",
        1.2e46: "become a number",
        date(2027, 3, 8): "a date",
        foreign: "another assignment, quiz",
    }
    for typed, cause in causes.items():
        shutil.rmtree(versions.root / "submissions", ignore_errors=True)
        results = versions.take(versions.as_workbook([rows[0] | {"version": typed}, rows[1]]))
        assert outcome(results) == [("review", 0), FULL, MISSING]
        assert "answers.xlsx, cell C2" in results["s1"].note and cause in results["s1"].note
    results = versions.take(versions.as_workbook([rows[0] | {"version": f"Version A, {code}"}]))
    assert outcome(results) == [FULL, FULL, MISSING]
    # Another exam's sheet of the same name corrects nothing.
    results = versions.take(versions.as_workbook([rows[0] | {"version": foreign}]))
    assert outcome(results) == [FULL, FULL, MISSING]
    assert "not for this exam" in versions.unmatched[0]


def test_after_a_replacement_a_row_needs_its_code(exam):
    row, _, later = exam.rows()
    bare = {heading: text for heading, text in row.items() if heading != "version"}
    (exam.root / "roster.csv").write_text(ROSTER.replace("s2,Bo Two\n", ""))
    exam.generate(replace=True)
    assert outcome(exam.take(exam.as_csv([bare])))[0] == FULL
    exam.edit("[[question]]", '[[question]]\nkind = "cliques"\n[[question]]')
    assert "earlier printing" in exam.generate(replace=True).notes[0]
    assert {blank["version"] for blank in exam.blank()} == {""}
    # The sheet that came in before the replacement can only be of the first printing.
    assert outcome(exam.take())[0] == FULL
    other = {heading: text for heading, text in later.items() if heading != "version"}
    result = exam.take(exam.as_csv([other], "later.csv"))["007"]
    assert (result.status, "version is not entered" in result.note) == ("review", True)
    assert outcome(exam.take(exam.as_csv([later], "later.csv"))) == [FULL, FULL]


def test_a_row_that_moves_to_another_student_does_not_count_twice(versions):
    first, second, _ = versions.rows("A", "A")
    versions.take(versions.as_csv([first]))
    results = versions.take(versions.as_csv([versions.blank()[0], second]))
    assert [results[student].status for student in ("s1", "s2")] == ["review", "graded"]
    assert "wrong student" in results["s1"].note
    autograder("assign", "hw1", "answers.csv", "s1", "--nobody", cwd=versions.root)
    assert outcome(versions.take()) == [MISSING, FULL, MISSING]
    versions.hw1.log.unlink()
    shutil.rmtree(versions.root / "submissions")
    # A colleague's copy may have an equal paper, but lacks the other rows too.
    (versions.root / "roster.csv").write_text(ROSTER + "s4,Di Four\n")
    rows, empty = versions.rows("A", "A", "B"), versions.blank()
    fourth = rows[2] | {"id": "s4", "name": "Di Four", "q1a": "-", "q3": "-"}
    versions.take(versions.as_csv([first, fourth]))
    colleagues = [empty[0], *rows[1:]]
    assert outcome(versions.take(versions.as_csv(colleagues)))[:3] == [FULL] * 3


def test_an_alias_without_its_leading_zeros(versions):
    (versions.root / "roster.csv").write_text("id,name,aliases\ns1,Ada One,00130\ns2,Bo Two,\n")
    rows = versions.rows("A", "B")[:2]
    rows[0] |= {"id": "130", "name": ""}
    assert outcome(versions.take(versions.as_csv(rows))) == [FULL, FULL]


def test_swapped_individual_exams(exam):
    results = exam.take(exam.as_csv(exam.rows("s2", "s1", "007")))
    assert outcome(results) == [("review", 0), ("review", 0), FULL]
    assert "cell C2" in results["s1"].note and "the exam of s2" in results["s1"].note
    exam.staff.assign("answers.csv", "s1")
    exam.staff.assign("answers.csv", "s2")
    assert outcome(exam.take()) == [FULL] * 3


def test_copies_merge_cell_by_cell_and_differences_go_to_review(versions):
    rows = versions.rows("A", "B", "A")
    first = only(rows, "version", "q1a", "q1b", "q2a", "q3")
    second = only(rows, *[h for h in rows[0] if h not in ("version", "q1a", "q1b")])
    second[0] |= {"q3": "-"}
    second[1] |= {"q2a": f"2 * {rows[1]['q2a']} / 2"}
    versions.take(versions.as_csv(first, "ann.csv"))
    results = versions.take(versions.as_workbook(second, "ben.xlsx"))
    assert outcome(results) == [("review", 5), FULL, FULL]
    assert mark(results, "q3").typed == [rows[0]["q3"], "-"]
    for name in ("ann.csv", "ben.xlsx"):
        assert f"{name}, {versions.cell('q3')}" in results["s1"].note
    versions.staff.assign("ben.xlsx", "s1")
    assert outcome(versions.take()) == [("graded", 5), FULL, FULL]


def test_a_later_sheet_of_the_same_name_corrects(exam):
    rows = exam.rows()
    spoiled = [rows[0] | {"q3 points": "0"}, rows[1] | {"q3": "08-Mar"}, rows[2] | {"id": "x"}]
    assert outcome(exam.take(exam.as_csv(spoiled))) == [("graded", 5), ("review", 5), MISSING]
    results = exam.take(exam.as_csv(rows))
    assert (outcome(results), exam.unmatched) == ([("review", 5), FULL, FULL], [])
    assert "leaves it empty, which erases nothing" in results["s1"].note
    results = exam.take(exam.as_csv([rows[0] | {"q3 points": "(empty)"}, *rows[1:]]))
    assert outcome(results) == [FULL] * 3
    assert results["s1"].note == "A later sheet corrected q3."
    # Neither file times nor the results hold the order.
    for age, path in enumerate(sorted(exam.root.glob("submissions/hw1/*/*"), key=os.path.getmtime)):
        os.utime(path, (1000 - age, 1000 - age))
    shutil.rmtree(exam.root / "results")
    assert exam.take() == results
    patch = only(rows)
    patch[1] |= {"q3": "-"}
    assert outcome(exam.take(exam.as_csv(patch))) == [FULL, ("graded", 5), FULL]
    # The same bytes again are no new event, and an old value in a new sheet may be a stale copy.
    assert outcome(exam.take(exam.as_csv(rows))) == [FULL, ("graded", 5), FULL]
    assert outcome(exam.take(exam.as_csv([*rows[:2], patch[2]]))) == [FULL, ("review", 5), FULL]


def test_colleagues_copies_of_one_name(exam):
    rows, empty = exam.rows(), exam.blank()
    exam.take(exam.as_csv([rows[0], *empty[1:]]))
    assert outcome(exam.take(exam.as_csv([empty[0], *rows[1:]]))) == [FULL] * 3
    together = exam.as_csv(rows, "a/answers.csv"), exam.as_csv([rows[0] | {"q3": "-"}])
    assert outcome(exam.take(*together)) == [("review", 5), FULL, FULL]


def test_a_workbook_that_cannot_be_used_stops_nothing(exam):
    rows, sheet = exam.rows(), "xl/worksheets/sheet1.xml"
    exam.as_csv(rows)
    repacked(exam.as_workbook(rows, "bomb.xlsx"), sheet, lambda xml: xml + b" " * 2**24)
    repacked(exam.as_workbook(rows, "cut.xlsx"), sheet, lambda xml: xml[:700])
    far = b"".join(b'<row r="%d"><c r="XFD%d"/></row>' % (n, n) for n in range(9, 700))
    repacked(
        exam.as_workbook(rows, "far.xlsx"),
        sheet,
        lambda xml: xml.replace(b"</sheetData>", far + b"</sheetData>"),
    )
    exam.as_workbook([{"a": 1}], "other.xlsx")
    exam.hand_in(b"\xd0\xcf\x11\xe0", "old.xls")
    exam.hand_in(b"lock", "~$answers.xlsx")
    assert outcome(exam.take(exam.inbox)) == [FULL] * 3
    causes = ["unpacks to more", "damaged", "cells for a workbook", "as .xlsx", "no answer sheet"]
    for message, cause in zip(sorted(exam.unmatched), causes, strict=True):
        assert cause in message
    exam.staff.ignore("*.xls*")
    assert (outcome(exam.take()), exam.unmatched) == ([FULL] * 3, [])


def test_a_student_cannot_hand_in_points(exam):
    rows = [row | {"q3 points": "1"} for row in exam.blank()]
    exam.as_csv(rows, "s2/answers.csv")
    exam.as_csv(rows, "twobo_1234_56789_answers.csv")
    assert outcome(exam.take(exam.inbox)) == [MISSING] * 3
    assert len(exam.unmatched) == 2


def test_only_an_exam_has_sheets(released):
    released.hand_in(b"id,q2 points\ns1,2\n", "answers.csv")
    results, (unmatched,) = released.grade()
    assert results["s1"].status == "missing" and "Only an exam" in unmatched.reason
    assert not (released.root / "sheets").exists()


def test_versions_from_sheet_to_export(versions):
    rows = versions.rows("B", "A")
    rows[0] |= {"q3": "-"}
    path = versions.as_workbook(rows)
    graded = json.loads(autograder("grade", "hw1", path, "--json", cwd=versions.root).stdout)
    assert [student["score"] for student in graded["students"]] == [5, 6, 0]
    shown = autograder("show", "hw1", "--student", "s1", "--json", cwd=versions.root).stdout
    (shown,) = json.loads(shown)
    assert (shown["student"], shown["variant"]) == ("s1", rows[0]["version"])
    assert (shown["score"], shown["note"]) == (5, "Version B.")
    assert [(s.variant.student, s.result) for s in api.show(versions.hw1)] == [
        ("A", None),
        ("B", None),
    ]
    assert "Ada One (s1)" in versions.hw1.feedback("s1").read_text(encoding="utf-8")
    with pytest.raises(api.InputError, match="which version 007 sat"):
        versions.staff.override("007", "q3", 1, reason="Appeal")
    versions.staff.override("s1", "q3", "1/2 point", reason="On the back")
    versions.staff.amend("q2a", "drop")
    versions.staff.excuse("007")
    assert len(api.history(versions.hw1, "s1")) == 2
    # An override stands while its own cells do.
    rows[0] |= {"q2b points": "1"}
    results = versions.take(versions.as_workbook(rows))
    assert outcome(results) == [("graded", 4.5), ("graded", 5), ("excused", 0)]
    gradebook = versions.hand_in(
        b"Student,ID,SIS User ID,SIS Login ID,Section,Exam (1)\nPoints Possible,,,,,5\n"
        b'"One, Ada",11,s1,s1,x,\n',
        "canvas.csv",
    )
    exported = api.export(versions.hw1, api.Request("canvas", into=gradebook))
    assert exported.files["Grades"].read_text().endswith(",4.5\n")
    rows[0] |= {"q3": "A"}
    assert "confirm it" in versions.take(versions.as_workbook(rows))["s1"].note


def test_a_notebook_of_a_version(versions):
    notebook = fill_in(versions.hw1.handout("B", ".ipynb").read_bytes(), versions.keys("B"))
    notebook = json.loads(notebook)
    for name in ("hw1_s1.ipynb", "twobo_1234_56789_hw1.ipynb", "hw1.ipynb"):
        versions.hand_in(notebook, name)
    results = versions.take(versions.inbox)
    assert (outcome(results), results["s1"].note) == ([FULL, FULL, MISSING], "")
    assert "It is version B, which many students share" in versions.unmatched[0]
    versions.staff.assign("hw1.ipynb", "007")
    rows = [row | {"q3": "-"} for row in versions.rows("A", "A")[:2]]
    results = versions.take(versions.as_csv(rows))
    assert "Both a notebook and a sheet" in results["s1"].note
    versions.staff.assign("answers.csv", "s1")
    versions.staff.assign("twobo_1234_56789_hw1.ipynb", "s2")
    assert outcome(versions.take()) == [("graded", 5), FULL, FULL]


def test_the_first_sheet_again_does_not_undo_its_correction(exam):
    rows = exam.rows()
    first = exam.as_csv([rows[0] | {"q3": "-"}, *rows[1:]], "monday/answers.csv")
    exam.take(first.parent)
    assert outcome(exam.take(exam.as_csv(rows, "tuesday/answers.csv").parent)) == [FULL] * 3
    assert outcome(exam.take(first.parent)) == [FULL] * 3
    assert outcome(exam.take(exam.inbox)) == [FULL] * 3


def test_two_assistants_go_on_from_one_sheet(exam):
    rows, empty = exam.rows(), exam.blank()
    half = only(rows, "version", "q1a", "q1b", "q2a", "q2b")
    exam.take(exam.as_csv([rows[0], half[1], empty[2]]))
    exam.take(exam.as_csv([rows[0], rows[1], empty[2]]))
    assert outcome(exam.take(exam.as_csv([rows[0], half[1], rows[2]]))) == [FULL] * 3


@pytest.mark.parametrize("is_first_graded", [True, False])
def test_a_colleagues_copy_does_not_undo_a_correction(exam, is_first_graded):
    rows, empty = exam.rows(), exam.blank()
    slip = rows[0] | {"q3": "-"}
    if is_first_graded:
        exam.take(exam.as_csv([slip, *empty[1:]]))
    exam.take(exam.as_csv([rows[0], rows[1], empty[2]]))
    assert outcome(exam.take(exam.as_csv([slip, empty[1], rows[2]]))) == [("review", 5), FULL, FULL]


@pytest.fixture
def written(tmp_path):
    return made(tmp_path, "exam = true", '\n[[question]]\nkind = "written"\npoints = 4\n')


def typed_points(exam, *texts):
    return exam.as_csv(
        [row | {"q1 points": t} for row, t in zip(exam.blank(), texts, strict=False)]
    )


def test_typed_points_follow_their_question_as_an_override_does(written):
    written.take(typed_points(written, "4", "1"))
    written.staff.override("s2", "q1", 4, reason="Appeal")
    written.edit("points = 4", "points = 8")
    assert outcome(written.take())[:2] == [("graded", 8)] * 2
    # What is typed after the change may be out of either, unless it fits only one or says so.
    results = written.take(typed_points(written, "4", "1", "3"))
    assert outcome(results) == [("graded", 8), ("graded", 8), ("review", 0)]
    assert "worth 4 and 8" in results["007"].note
    for text, score in (("7", 7), ("3 of 4", 6), ("3 out of 8", 3), ("0", 0)):
        assert outcome(written.take(typed_points(written, "4", "1", text)))[2] == ("graded", score)


def test_one_decision_says_what_points_are_out_of(written):
    written.edit("points = 4", "points = 8")
    written.generate()
    assert outcome(written.take(typed_points(written, "3", "2")))[:2] == [("review", 0)] * 2
    for revision, first in (("1", 6), ("2", 3)):
        autograder("settle", "hw1", "--sat", revision, cwd=written.root)
        assert outcome(written.take())[0] == ("graded", first)


def test_an_exam_that_is_replaced_after_it_was_sat(exam):
    sat = exam.rows()
    exam.edit('kind = "posterior"', 'kind = "posterior"\nnodes = 5')
    exam.edit('kind = "separation"', 'kind = "separation"\nnodes = 8')
    exam.generate(replace=True)
    typed = [old | {"version": new["version"]} for old, new in zip(sat, exam.blank(), strict=True)]
    assert outcome(exam.take(exam.as_csv(typed))) == [("review", 0)] * 3
    autograder("settle", "hw1", "--sat", "1", cwd=exam.root)
    assert outcome(exam.take()) == [FULL] * 3


@pytest.mark.parametrize("form", ["as_csv", "as_workbook"])
def test_erasing_a_student_changes_nobody_else(exam, form):
    rows, save = exam.rows(), getattr(exam, form)
    spoiled = [row | {"q3": "-"} for row in rows]
    suffix = ".csv" if form == "as_csv" else ".xlsx"
    paths = [save(rows, f"ann{suffix}"), save(spoiled, f"ben{suffix}")]
    paths.append(save([row | {"q2a": "-"} for row in rows], f"trial{suffix}"))
    exam.take(*paths)
    exam.staff.ignore(f"trial{suffix}")
    exam.staff.assign(f"ann{suffix}", "s1")
    exam.staff.assign(f"ben{suffix}", "007")
    exam.edit("points = 3", "points = 6")
    api.erase(exam.course, "s2")
    assert outcome(exam.take()) == [("graded", 9), ("graded", 8)]
    assert (outcome(exam.take(*paths)), exam.unmatched) == ([("graded", 9), ("graded", 8)], [])
    exam.edit("points = 6", "points = 3")
    assert outcome(exam.take()) == [FULL, ("graded", 5)]


def test_a_correction_stands_when_erasing_makes_two_copies_equal(exam):
    rows = exam.rows()
    slips = [row | {"q3": "-"} for row in rows]
    for first, second in ((rows, rows), (slips, rows), (rows, slips)):
        before = outcome(exam.take(exam.as_csv([first[0], second[1], rows[2]])))
    api.erase(exam.course, "s2")
    assert outcome(exam.take()) == [before[0], before[2]] == [("review", 5), FULL]


def test_a_colleagues_copy_does_not_fill_an_erased_cell_again(exam):
    rows, empty = exam.rows(), exam.blank()
    exam.take(exam.as_csv([rows[0], *empty[1:]]))
    exam.take(exam.as_csv([rows[0] | {"q3": "(empty)"}, *empty[1:]]))
    assert outcome(exam.take(exam.as_csv(rows))) == [("review", 5), FULL, FULL]


def test_a_sheet_keeps_its_paper_when_an_earlier_order_is_printed_again(tmp_path):
    one, two = (
        f'\n[[question]]\nid = "n{n}"\nkind = "number"\ntext = "{n}?"\nkey = {n}\n' for n in (1, 2)
    )
    exam = made(tmp_path, "exam = true", one + two)

    def replace(questions):
        exam.hw1.file.write_text("exam = true" + questions)
        exam.generate(replace=True)

    replace(two + one)
    (exam.root / "roster.csv").write_text(ROSTER + "s4,Di Four\n")
    exam.generate()
    exam.take(exam.as_csv([{"id": "s4", "q1": "2", "q2": "1"}]))
    replace(one + two)
    assert outcome(exam.take())[3] == ("graded", 2)


def test_points_go_with_the_answer_beside_them(exam):
    rows, empty = exam.rows(), exam.blank()
    exam.take(exam.as_csv([rows[0] | {"q3": "-", "q3 points": "0.5"}, *empty[1:]]))
    assert outcome(exam.take(exam.as_csv(rows)))[0] == ("review", 5)
    erased = [rows[0] | {"q3 points": "(empty)"}, *rows[1:]]
    assert outcome(exam.take(exam.as_csv(erased))) == [FULL] * 3

    other = only([rows[0], rows[1] | {"q3": "-", "q3 points": "0.5"}], "q3", "q3 points")
    results = exam.take(exam.as_csv(other[1:], "bo.csv"))
    assert outcome(results)[1] == ("review", 5) and "another answer" in results["s2"].note


@pytest.mark.parametrize("is_cleared", [True, False])
def test_a_misplaced_row_is_repaired_while_typing_goes_on(versions, is_cleared):
    rows, empty = versions.rows("A", "A", "B"), versions.blank()
    versions.take(versions.as_csv([rows[0], *empty[1:]]))
    if not is_cleared:
        versions.staff.ignore("answers.csv", "s1")
    results = versions.take(versions.as_csv([empty[0] if is_cleared else rows[0], *rows[1:]]))
    assert outcome(results) == [("review", 6) if is_cleared else MISSING, FULL, FULL]
    own = versions.rows("B", "A", "B")
    assert outcome(versions.take(versions.as_csv(own))) == [FULL] * 3


def test_a_row_that_moves_with_one_cell_corrected_goes_to_review(versions):
    rows, empty = versions.rows("A", "A", "B"), versions.blank()
    versions.take(versions.as_csv([rows[0] | {"q3": "-"}, *empty[1:]]))
    results = versions.take(versions.as_csv([empty[0], empty[1], rows[2]]))
    assert results["s1"].status == "graded" and "this row empty" in results["s1"].note
    assert outcome(versions.take(versions.as_csv([empty[0], *rows[1:]])))[0] == ("review", 5)


def test_a_path_stands_for_every_save_of_the_sheet(exam):
    rows = exam.rows()
    exam.take(exam.as_csv([rows[0] | {"q3": "-"}]))
    exam.take(path := exam.as_csv(rows))
    with pytest.raises(api.InputError, match="Name it by the id"):
        exam.staff.ignore(str(path))
    exam.staff.ignore(str(path), "s1")
    assert outcome(exam.take()) == [MISSING, FULL, FULL]


def test_points_that_a_later_save_leaves_empty_are_noted(exam):
    rows = [row | {"q3": ""} for row in exam.rows()]
    exam.take(exam.as_csv([rows[0] | {"q3 points": "1"}, rows[1]]))
    results = exam.take(exam.as_csv([rows[0], rows[1] | {"q3 points": "1"}]))
    assert ["leaves q3 points empty" in results[s].note for s in ("s1", "s2")] == [True, False]


def whole_paper(exam, student):
    return {"id": student, "version": exam.variant("A").code} | exam.keys("A")


def test_a_row_whose_id_is_corrected_waits_whatever_becomes_of_the_other_student(versions):
    versions.take(versions.as_csv([whole_paper(versions, "s1")]))
    results = versions.take(versions.as_csv([whole_paper(versions, "s2")]))
    assert (results["s1"].status, results["s2"].status) == ("review", "graded")
    api.erase(versions.course, "s2")
    assert versions.take()["s1"].status == "review"


def test_a_moved_row_waits_until_none_of_its_cells_counts(versions):
    moved = whole_paper(versions, "s2")
    versions.take(versions.as_csv([whole_paper(versions, "s1")]))
    versions.take(versions.as_csv([moved]))
    begun = dict.fromkeys(moved, "") | {"id": "s1", "version": moved["version"], "q3": "-"}
    assert versions.take(versions.as_csv([moved, begun]))["s1"].status == "review"


def test_copies_have_diverged_though_their_unused_rows_are_deleted(exam):
    first, second, third = exam.rows()
    exam.take(exam.as_csv([first, second]))
    results = exam.take(exam.as_csv([first | {"q3": "-"}, third]))
    assert [results[student].status for student in ("s1", "s2", "007")] == [
        "review",
        "graded",
        "graded",
    ]


def test_a_correction_that_loses_its_student_to_a_new_roster_is_not_undone(exam):
    exam.take(exam.as_csv(exam.rows()[:1]))
    assert exam.take(exam.as_csv([{"id": "s1", "q3": "-"}]))["s1"].score == 5
    swapped = ROSTER.replace("s1,Ada", "s2,Ada").replace("s2,Bo", "s1,Bo")
    (exam.root / "roster.csv").write_text(swapped)
    api.settle_roster(exam.course, trust="name")
    assert exam.take()["s1"].status == "review"


def test_what_was_sat_says_nothing_of_a_later_make_up(versions):
    versions.edit('kind = "open_path"', 'kind = "open_path"\npoints = 2')
    autograder("settle", "hw1", "--sat", 1, cwd=versions.root)
    versions.edit("versions = 2", "versions = 3")
    versions.generate()
    row = {"id": "s1", "version": versions.variant("C").code, "q3 points": "1"}
    mark = versions.take(versions.as_csv([row]))["s1"].marks[-1]
    assert (mark.status, mark.score) == ("review", 0)


def test_erasing_keeps_a_classmates_formula(exam):
    rows = exam.rows()
    rows[1]["q3 points"] = "=1/4+1/4"
    assert exam.take(exam.as_workbook(rows))["s2"].score == 5.5
    api.erase(exam.course, "s1")
    assert exam.take()["s2"].score == 5.5


def test_copies_have_diverged_though_their_other_students_wrote_the_same(versions):
    first = whole_paper(versions, "s1")
    versions.take(versions.as_csv([first, whole_paper(versions, "s2")]))
    results = versions.take(versions.as_csv([first | {"q3": "-"}, whole_paper(versions, "007")]))
    assert results["s1"].status == "review"


def test_sheets_count_after_an_exam_has_become_homework(exam):
    before = outcome(exam.take(exam.as_csv(exam.rows())))
    exam.edit("exam = true", "")
    exam.generate()
    assert outcome(exam.take()) == before == [FULL] * 3


def test_a_clone_knows_that_other_points_were_printed(exam):
    exam.edit('kind = "open_path"', 'kind = "open_path"\npoints = 2')
    shutil.rmtree(exam.root / "releases")
    exam.generate()
    rows = [exam.rows()[0] | {"q3 points": "1"}]
    assert "has been worth 1 and 2" in exam.take(exam.as_csv(rows))["s1"].note
    with pytest.raises(api.InputError, match="Another copy of the course"):
        exam.staff.settle_paper(1)


def test_a_respelled_cell_is_the_same_cell(exam):
    def save(*rows):
        return exam.take(exam.as_csv([{"id": id_, "q3 points": points} for id_, points in rows]))

    save(("s1", "0.50"))
    save(("s1", "1"))
    assert save(("s1", "0,5"), ("s2", "0.250"))["s1"].marks[-1].status == "review"
    exam.staff.ignore("answers.csv", "s2")
    renamed = exam.as_csv([{"id": "s2", "q3 points": "0,25"}], "final.csv")
    assert exam.take(renamed)["s2"].status == "missing"


def test_a_make_up_inherits_no_points_from_another_question(exam):
    row = {"id": "s1", "version": exam.variant().code, "q1a": "-"}
    exam.take(exam.as_csv([row | {"q3 points": "1"}]))
    exam.edit('kind = "open_path"', 'kind = "markov_blanket"')
    exam.generate(replace=True)
    later = row | {"version": load_record(exam.hw1).variants["s1"]}
    assert "typed for a paper with another question" in exam.take(exam.as_csv([later]))["s1"].note


def test_a_row_under_its_students_new_id_has_not_moved(exam):
    row = exam.rows()[0]
    exam.take(exam.as_csv([row | {"q3": "-"}]))
    (exam.root / "roster.csv").write_text(ROSTER.replace("s1,", "t1,"))
    api.settle_roster(exam.course, same={"t1": "s1"})
    assert outcome(exam.take(exam.as_csv([row | {"id": "t1"}])))[0] == FULL


def test_what_was_sat_says_nothing_of_rows_that_come_after_a_later_printing(exam):
    exam.staff.settle_paper(1)
    exam.edit('kind = "open_path"', 'kind = "markov_blanket"')
    exam.generate(replace=True)
    make_up = {"id": "s2"} | exam.keys("s2")
    assert "version is not entered" in exam.take(exam.as_csv([make_up], "make-up.csv"))["s2"].note
    exam.staff.settle_paper(2)
    assert outcome(exam.take())[1] == FULL
