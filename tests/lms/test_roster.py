import pytest
from lms_files import SYSTEMS, Person, roster, worksheet, zipped

from autograder.errors import InputError
from autograder.lms.roster import RosterFile, read_roster

CLEAN = "id,name,email\n007,José Müller,a@example.edu\nb2,Zoë Åberg,b@example.edu\n"
STUDENTS = [("007", "José Müller", "a@example.edu", ()), ("b2", "Zoë Åberg", "b@example.edu", ())]


@pytest.fixture
def read(tmp_path):
    def read(content):
        (tmp_path / "roster.csv").write_bytes(
            content.encode() if isinstance(content, str) else content
        )
        return read_roster(RosterFile.at(tmp_path / "roster.csv"))

    return read


@pytest.mark.parametrize(
    "content",
    [
        *[CLEAN.encode(encoding) for encoding in ("utf-8", "utf-8-sig", "utf-16", "cp1252")],
        *[CLEAN.replace(",", separator) for separator in (";", "\t", " , ")],
        *[CLEAN.replace("\n", end) for end in ("\r\n", "\r", "\n\n", "\n,,\n", ",,\n")],
        CLEAN.replace("id,name,email", "Student ID,NAME,E-mail"),
        "Class list, spring\n\n" + CLEAN,
        "sep=;\n" + CLEAN.replace(",", ";"),
        CLEAN.strip(),
    ],
)
def test_as_people_save_it(read, content):
    assert read(content) == STUDENTS


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CLEAN + "007,Again,\n", "lines 2 and 4: both have the id '007'"),
        ("id\nJose\u0301\nJos\u00e9\n", "lines 2 and 3"),
        ("id\nab\nAB\n", "lines 2 and 3"),
        (CLEAN + ",No Id,\n", "line 4: the id is empty"),
        (CLEAN + "c3,Doe, Jo,c@example.edu\n", "line 4: the row does not fit"),
        ('id,name\na,"Open\nb,B\n', "Check its quotes"),
        ("name,email\nA,a@example.edu\n", "no column named id"),
        (f"```\n{CLEAN}```\n", "does not look like a student's row"),
        ("id,name\n", "lists no student"),
        ("", "no column named id"),
        ("id\n" + "x" * 101, "too long"),
    ],
)
def test_refusals_name_the_cause(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content)


PEOPLE = [
    Person("007", "José Müller", "jose@example.edu"),
    Person("a+b", "Zoë O'Neil-Åberg", "zoe@example.edu"),
    Person("o'neil", "=Ann =Lee", "ann@example.edu"),
    Person("../x", "Test Student", "real@example.edu"),
]


@pytest.mark.parametrize("system", SYSTEMS)
def test_an_export_is_a_roster_without_its_test_student(read, system):
    students = read(roster(system, PEOPLE))
    assert [(s.id, s.name) for s in students] == [(p.id, p.name) for p in PEOPLE]
    assert [s.email for s in students] == [p.email * (system != "blackboard") for p in PEOPLE]


@pytest.mark.parametrize(
    ("content", "student"),
    [
        (
            "LastName;FirstName;ID;SIS Login ID;Section;HW1 (5)\n    Points Possible;;;;;10,00\n"
            f"One;Student;101;sone;A;\nTeststudent;;9;{'0a' * 20};A;\n",
            ("101", "Student One", "", (("canvas", "101"), ("login", "sone"))),
        ),
        (
            'Student,ID,SIS User ID,SIS Login ID,Section\n"King, Martin, Jr.",101,01,mk,A\n',
            ("01", "Martin King Jr.", "", (("sis", "01"), ("canvas", "101"), ("login", "mk"))),
        ),
        (
            "Vorname,Nachname,ID-Nummer,Institution,E-Mail-Adresse\nMax,Muster,,,m@example.edu\n",
            ("m@example.edu", "Max Muster", "m@example.edu", ()),
        ),
        (
            worksheet(PEOPLE[:1]),
            ("jose@example.edu", "José Müller", "jose@example.edu", ()),
        ),
        (
            '"Last Name","First Name","Username","Student ID"\n"One","Student","s_one","0001"\n',
            ("s_one", "Student One", "", (("login", "s_one"), ("sis", "0001"))),
        ),
        (
            "Username,End-of-Line Indicator\n#sone,#\n",
            ("sone", "", "", (("login", "sone"),)),
        ),
        (
            "Name,SID,Email\nStudent One,,one@example.edu\n",
            ("one@example.edu", "Student One", "one@example.edu", ()),
        ),
        (
            "id,first name,last name,email,aliases\n1,Al,Bo,a@example.edu,Canvas:101; old7\n",
            ("1", "Al Bo", "a@example.edu", (("canvas", "101"), ("alias", "old7"))),
        ),
    ],
)
def test_the_id_is_the_most_stable_identifier_and_the_rest_are_aliases(read, content, student):
    assert read(content) == [student]


@pytest.mark.parametrize("system", SYSTEMS)
def test_an_export_with_one_id_twice_names_both_lines(read, system):
    with pytest.raises(InputError, match=r"lines \d and \d: both have the id '007'"):
        read(roster(system, [*PEOPLE, Person("007", "Some Other", "o@example.edu")]))


def test_logins_that_are_all_digests_drop_nobody_but_the_test_student(read):
    rows = [f'{i:040},"{name}",{i}' for i, name in enumerate(["A, B", "C, D", "Student, Test"], 1)]
    students = read("\n".join(["SIS Login ID,Student,ID", ",Points Possible,", *rows]))
    assert [student.name for student in students] == ["B A", "D C"]


def test_a_workbook_is_refused_with_the_remedy(read):
    with pytest.raises(InputError, match=r"workbook.*Save it as CSV"):
        read(zipped({"xl/workbook.xml": "<x/>"}))
