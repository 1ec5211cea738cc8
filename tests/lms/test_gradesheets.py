from fractions import Fraction

import pytest
from lms_files import GRADED_SYSTEMS, Person, grade_export, grades_in, worksheet

from autograder.errors import InputError
from autograder.lms.gradesheets import SYSTEMS, Grade, fill_in

PEOPLE = [Person(f"00{i}", f"José N{i}", f"s{i}@example.edu") for i in range(3)]
GRADES = {
    "José N0": Grade(Fraction(33, 20), Fraction(4)),
    "José N1": Grade(Fraction(0), Fraction(4), excused=True),
}


@pytest.fixture
def fill(tmp_path):
    def fill(system, content, titles=("Homework one", "hw 1"), column=None, grades=GRADES):
        path = tmp_path / "export.xls"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return fill_in(
            system,
            path,
            titles=titles,
            column=column,
            grade_of=lambda who: grades.get(who.name),
            printed_points={Fraction(4)},
        )

    return fill


@pytest.mark.parametrize("system", SYSTEMS)
def test_only_the_graded_cells_change(fill, system):
    before = {("000", "HW10"): "3.00", ("001", "HW1"): "1.00", ("002", "HW1"): "2.00"}
    after = before | {("000", "HW1"): "1.65" if system == "moodle" else "4.13"}
    after |= {("001", "HW1"): "EX"} if system == "canvas" else {}
    filled = fill(system, grade_export(system, PEOPLE, scores=before))
    assert filled.content == grade_export(system, PEOPLE, scores=after)
    assert (filled.suffix, filled.changed) == (".xls", 1 + (system == "canvas"))
    assert filled.out_of == (None if system == "moodle" else 10)
    assert "HW1 " in filled.column
    assert fill(system, filled.content) == filled._replace(changed=0, replaced=[])


def test_the_offline_worksheet(fill):
    before = worksheet(PEOPLE, out_of=100)
    filled = fill("moodle", before)
    assert filled.content == before.replace(b",,100.00", b",41.25,100.00", 1)
    assert (filled.column, filled.out_of) == ("Grade", 100)


@pytest.mark.parametrize(
    ("system", "template", "score"),
    [
        (
            "canvas",
            "Student;ID;Section;HW1 (5)\r Points Possible;;;1.000,50\rN0, José;1;A;{}",
            "412,71",
        ),
        (
            "moodle",
            "ID,Name,Status,Bewertung,Bestwertung,Zuletzt geändert (Bewertung)\n"
            'Teilnehmer/in7,José N0,,{},"10,00",-\n',
            '"4,13"',
        ),
        (
            "blackboard",
            "Last Name,First Name,Username,Sum [Total Pts: up to 1 Score] |1,"
            '"HW1 [Total Pts: 1,000 Score] |2"\nN0,José,s,"1,499",{}\n',
            "412.5",
        ),
        ("canvas", 'Student,ID,Section,HW1 (5)\nPoints Possible,,,0.00\n"N0, José",1,A,{}', "1.65"),
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16-be"])
def test_numbers_and_encoding_are_the_files_own(fill, system, template, score, encoding):
    template = "\ufeff" * (encoding == "utf-16-be") + template
    filled = fill(system, template.format("").encode(encoding))
    assert filled.content == template.format(score).encode(encoding)


@pytest.mark.parametrize("cell", ["EX", "N/A"])
def test_canvas_keeps_those_whom_it_excused_or_did_not_assign(fill, cell):
    export = grade_export("canvas", PEOPLE[:1], scores={("000", "HW1"): cell})
    assert fill("canvas", export).content == export


def test_rounding_never_lifts_a_score_over_the_maximum(fill):
    export = grade_export("brightspace", PEOPLE, {"HW1": 6.666})
    filled = fill("brightspace", export, grades={"José N0": Grade(Fraction(4), Fraction(4))})
    assert grades_in("brightspace", filled.content)["000"] == "6.666"


@pytest.mark.parametrize("system", SYSTEMS)
def test_a_doubtful_column_is_refused_until_it_is_named(fill, system):
    export = grade_export(system, PEOPLE, {"HW10": 4, "HW 1 1": 4, "Quiz": 4, "quiz": 8})
    with pytest.raises(InputError, match=r"no grade column for 'HW1' or 'HW11'.*HW10.*Quiz") as no:
        fill(system, export, titles=["HW1", "HW11"])
    assert "otal (" not in str(no.value) and "up to" not in str(no.value)
    with pytest.raises(InputError, match="several grade columns"):
        fill(system, export, titles=["HW10", "Quiz"])
    named = fill(system, export, column="hw10")
    assert grades_in(system, named.content, "HW10")["000"] == "1.65"
    assert fill(system, export, column=named.column) == named
    heading = named.column.replace("HW10", "Quiz").replace("501", "503").replace("4001", "4003")
    assert fill(system, export, column=heading).column == heading


@pytest.mark.parametrize(
    ("system", "part"),
    [
        ("canvas", "Section,HW1,Assignments Current Score"),
        ("canvas", "Points Possible,,,,,4,(read only)"),
        ("moodle", ',"Last downloaded from this course",HW1\n'),
        ("moodle", "1896134400,-\n"),
        ("brightspace", "HW1 Points Grade <Numeric MaxPoints:4>,End-of-Line Indicator\r\n"),
    ],
)
def test_a_column_is_added_where_there_is_none(fill, system, part):
    filled = fill(system, grade_export(system, PEOPLE, {}), titles=["HW1"])
    assert part.encode() in filled.content
    assert grades_in(system, filled.content)["000"] == ("41.25" if system == "moodle" else "1.65")


@pytest.mark.parametrize(
    ("system", "content", "message"),
    [
        ("blackboard", grade_export("blackboard", PEOPLE, {}), "cannot make one"),
        ("moodle", grade_export("moodle", PEOPLE).replace(b"Real", b"Letter"), "holds letters"),
        ("moodle", worksheet(PEOPLE).replace(b"10.00", b"fail pass"), "holds a scale"),
        ("canvas", grade_export("canvas", []), "lists no student"),
        ("canvas", "id,name\n1,A\n", "not a grade export from Canvas"),
        ("canvas", "", "not a grade export from Canvas"),
        ("canvass", "", "Did you mean 'canvas'"),
        *[
            (system, grade_export(other, PEOPLE), f"from {other.title()}, not {system.title()}")
            for system in SYSTEMS
            for other in (*GRADED_SYSTEMS, "gradescope")
            if other != system
        ],
    ],
    ids=lambda value: value if isinstance(value, str) else "file",
)
def test_refusals_name_the_cause(fill, system, content, message):
    with pytest.raises(InputError, match=message):
        fill(system, content)
