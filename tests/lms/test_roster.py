import pytest

from autograder.errors import InputError
from autograder.lms.roster import read_roster

CLEAN = "id,name,email\n007,José Müller,a@example.edu\nb2,Zoë Åberg,b@example.edu\n"
STUDENTS = [("007", "José Müller", "a@example.edu", ()), ("b2", "Zoë Åberg", "b@example.edu", ())]


@pytest.fixture
def read(tmp_path):
    def read(content):
        (tmp_path / "roster.csv").write_bytes(
            content.encode() if isinstance(content, str) else content
        )
        return read_roster(tmp_path / "roster.csv")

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
        ("id,name\n", "lists no student"),
        ("", "no column named id"),
        ("id\n" + "x" * 101, "too long"),
    ],
)
def test_refusals_name_the_cause(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content)
