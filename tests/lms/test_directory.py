import pytest

from autograder.lms.directory import Directory, Identity
from autograder.lms.roster import Student

DIRECTORY = Directory(
    [
        Student("0001", "José de la Cruz", "jose@x.edu", (("sis", "0001"), ("canvas", "101"))),
        Student("101", "Li Wei", "li1@x.edu", (("alias", "shared"),)),
        Student("102", "Wei Li", "li2@x.edu", (("alias", "shared"), ("alias", "0001"))),
        Student("José", "Ann O'Neil-Smith", "", (("login", "a_smith"),)),
        Student("smith", "Amy Lane", ""),
        Student("777", "May Lane", "", (("canvas", "777"),)),
    ]
)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (" JOSE\u0301 ", "José"),
        ("101", "101"),
        ("0001", "0001"),
        ("canvas:101", "0001"),
        ("LI2@X.edu", "102"),
        ("A_Smith", "José"),
        *[(text, None) for text in ("shared", "1", "", "Li Wei")],
    ],
)
def test_what_an_instructor_types(text, expected):
    assert getattr(DIRECTORY.find(text), "id", None) == expected


@pytest.mark.parametrize(
    ("keys", "name", "expected"),
    [
        ("canvas:101", "Someone Renamed", "0001"),
        ("sis:101", "", "101"),
        ("login:LI1@x.edu", "", "101"),
        ("sis:0001 email:second@home.org", "", "0001"),
        ("sis:1 canvas:101", "", "0001"),
        ("", "delacruzjose", "0001"),
        ("canvas:5", "oneilsmithann", "José"),
        ("", "O’NEIL SMITH, Ann", "José"),
        ("", "Wei Li", "101 102"),
        ("", "laneamy", "smith"),
        ("sis:55", "Amy Lane", "smith"),
        ("alias:unknown", "Wei Li", "101 102"),
        ("login:a_smith login:smith", "", "José smith"),
        ("login:a_smith login:smith", "Amy Lane", "smith"),
    ],
)
def test_who_a_system_means(keys, name, expected):
    assert candidates(keys, name) == expected.split()


@pytest.mark.parametrize(
    ("keys", "name"),
    [
        ("canvas:102", ""),
        ("moodle-participant:101", ""),
        ("sis:777", ""),
        ("canvas:999", "José de la Cruz"),
        ("sis:0002 canvas:101", ""),
        ("sis:0001 email:li1@x.edu", ""),
        ("email:other@x.edu", "Li Wei"),
        ("sis:103", "Li Wei"),
        ("", "Yam Lane"),
        ("", "Lane"),
        ("", "?"),
    ],
)
def test_no_match_on_a_coincidence_or_against_a_key(keys, name):
    assert candidates(keys, name) == []


def candidates(keys, name):
    identity = Identity(tuple(tuple(key.split(":")) for key in keys.split()), name)
    return [student.id for student in DIRECTORY.candidates(identity)]
