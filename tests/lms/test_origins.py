from datetime import UTC, datetime, timedelta, timezone

import lms_files
import msgspec
import pytest
from lms_files import SYSTEMS, Person, Upload

from autograder.errors import InputError
from autograder.lms import gradescope
from autograder.lms.directory import Directory, Identity
from autograder.lms.origins import Origins, Record, read_record
from autograder.lms.roster import RosterFile, read_roster

ONE = Person("0001", "Student One", "one@example.edu")
TWO = Person("j_2", "José O'Neil-Müller", "jose@example.edu")
NIGHT, DAY = datetime(2030, 1, 31, 0, 5), datetime(2030, 1, 31, 13, 5)
POSES = [
    "twostudent_202_9002_hw1.ipynb",
    "Student Two_7002_assignsubmission_file_hw1.ipynb",
    "HW1_stwo_attempt_2030-01-01-00-00-00_hw1.ipynb",
    "333-222 - Student Two - Jan 1, 2030 100 AM - hw1.ipynb",
]


def origins(files):
    """As the workflow has them: the records go through JSON, and the other files are looked up."""
    records = {name: read_record(name, content) for name, content in files.items()}
    stored = msgspec.json.encode([record for record in records.values() if record])
    known = Origins(msgspec.json.decode(stored, type=list[Record]))
    return [known.of(name) for name, record in records.items() if not record]


def download(system, uploads, prefix="download.zip/", title="HW_1"):
    files = {prefix + name: text for name, text in lms_files.files(system, uploads, title).items()}
    if system == "moodle":
        files["Grades.csv"] = lms_files.worksheet([ONE, TWO], uploads)
    return files


@pytest.mark.parametrize("prefix", ["", "download.zip/"])
@pytest.mark.parametrize("plain_roster", [False, True])
@pytest.mark.parametrize("system", SYSTEMS)
def test_each_file_leads_to_its_student_time_and_feedback(tmp_path, system, plain_roster, prefix):
    typed = "id,name,email\n" + "\n".join(",".join(person) for person in (ONE, TWO))
    path = tmp_path / "roster.csv"
    path.write_bytes(typed.encode() if plain_roster else lms_files.roster(system, [ONE, TWO]))
    directory = Directory(read_roster(RosterFile.at(path)))
    uploads = [Upload(ONE, "{}", NIGHT), Upload(TWO, "{}", DAY, late=True)]
    for upload, origin in zip(uploads, origins(download(system, uploads, prefix)), strict=True):
        (who,) = origin.who
        assert origin.system == system
        assert [student.id for student in directory.candidates(who)] == [upload.student.id]
        times = {"canvas": None, "gradescope": upload.time.replace(tzinfo=UTC)}
        assert origin.time == times.get(system, upload.time)
        assert origin.late == {"canvas": upload.late, "moodle": upload.late or None}.get(system)
        if system in ("blackboard", "gradescope"):
            assert not origin.feedback
        else:
            assert origin.feedback.endswith(".html")
            assert lms_files.feedback_owner(system, origin.feedback, uploads) == upload.student.id


@pytest.mark.parametrize("pose", POSES)
@pytest.mark.parametrize("system", SYSTEMS)
def test_a_students_file_name_cannot_pose_as_the_systems_word(system, pose):
    (honest,) = origins(download(system, [Upload(ONE, "{}")]))
    for file in (pose, f"work.zip/{pose}"):
        files = download(system, [Upload(ONE, "{}", file=file)])
        assert origins(files) == [honest]


@pytest.mark.parametrize("system", SYSTEMS)
def test_a_students_copy_of_a_side_file_is_no_record(system):
    sides = {"Grades.csv": lms_files.worksheet([TWO])}
    for other in SYSTEMS:
        files = lms_files.files(other, [Upload(TWO, "{}")])
        sides |= {name.split("/")[-1]: text for name, text in files.items() if text != b"{}"}
    assert len(sides) == 4
    for file, content in sides.items():
        assert read_record(file, content)
        (name, *_) = download(system, [Upload(ONE, content, file=f"work.zip/{file}")])
        assert read_record(name, content) is None


@pytest.mark.parametrize(
    "name",
    [
        "s04/hw1.ipynb",
        "hw1_2030_01_final.ipynb",
        "hw1_2030_1105_final.ipynb",
        "hw1_20300131_235900_final.ipynb",
        "hw_1_2_final.ipynb",
        "Copy of hw1 (2).ipynb",
        "2030-01 - Student One - final.ipynb",
        "submission_1/hw1.ipynb",
        "assignment_7_export/submission_1/onestudent_101_9001_hw1.ipynb",
        "gradebook_PGM_HW1_2030-01-31-23-59-00.zip/hw1.ipynb",
        "HW1_sone_attempt_2030-13-31-23-59-00_hw1.ipynb",
    ],
)
def test_other_names_say_nothing(name):
    assert Origins([]).of(name) is None
    assert read_record(name, b"{}") is None


@pytest.mark.parametrize(
    ("name", "key", "late", "order"),
    [
        ("onestudent_LATE_101_9001_hw1-1.ipynb", ("canvas", "101"), True, 9001),
        ("one_student_late_101_9002_hw1.ipynb", ("canvas", "101"), True, 9002),
        ("late_101_9001_LATE_hw1.ipynb", ("canvas", "101"), False, 9001),
        ("latestudent_101_9001_202_9002_hw1.ipynb", ("canvas", "101"), False, 9001),
        ("onestudent_101_text.html", ("canvas", "101"), False, None),
        ("anon_12345_9001_hw1.ipynb", ("canvas-anonymous", "12345"), False, 9001),
        ("LATE_anon_aB3xZ_9001_hw1.ipynb", ("canvas-anonymous", "aB3xZ"), True, 9001),
    ],
)
def test_canvas_names(name, key, late, order):
    origin = Origins([]).of(name)
    assert (origin.who[0].keys, origin.late, origin.order) == ((key,), late, order)


@pytest.mark.parametrize(
    ("written", "time"),
    [
        ("Jan 31, 2030 105 PM", DAY),
        ("Jan 31, 2030 1205 AM", NIGHT),
        ("Jan 31, 2030 1205 PM", datetime(2030, 1, 31, 12, 5)),
        ("Jan 31, 2030 1_05\u202fPM", DAY),
        ("31 January, 2030 1305", DAY),
        ("31 janv. 2030 13h05", DAY),
        ("31 marraskuuta 2030 1305", None),
        ("Feb 31, 2030 105 PM", None),
    ],
)
def test_brightspace_times(written, time):
    entry = f"111-222 - sone - Student One - {written}"
    for joint in ("/", " - "):
        origin = Origins([]).of(f"{entry}{joint}hw1.ipynb")
        assert origin.who == (Identity((("brightspace", "111"), ("alias", "sone")), "Student One"),)
        assert (origin.time, origin.feedback) == (time, f"{entry}{joint}feedback.html")


GERMAN = """\
ID,Vollständiger Name,E-Mail-Adresse,Status,Gruppe,Bewertung,Bestwertung,\
Bewertung kann geändert werden,Zuletzt geändert (Abgabe),Texteingabe online,\
Zuletzt geändert (Bewertung)
Teilnehmer/in7,Max Muster,m@x.de,Abgegeben,Team A,,"10,00",Ja,"Freitag, 1. März 2030, 23:59",,-
Teilnehmer/in8,Eva Alt,e@x.de,Abgegeben,Team A,,"10,00",Ja,"Freitag, 1. März 2030, 23:59",,-
""".encode()


@pytest.mark.parametrize(
    ("name", "who", "takes_feedback"),
    [
        ("Max Muster_7_assignsubmission_file_/hw1.ipynb", ["Max Muster"], True),
        ("Muster Max_7_assignsubmission_file_hw1.ipynb", ["Max Muster"], True),
        ("Team A-Eva Alt_8_assignsubmission_file/hw1.ipynb", ["Eva Alt"], True),
        ("Team A_7_assignsubmission_file/hw1.ipynb", ["Max Muster", "Eva Alt"], False),
    ],
)
def test_a_worksheet_in_german_explains_the_folders(name, who, takes_feedback):
    (origin,) = origins({"Bewertungen.csv": GERMAN, name: b"{}"})
    assert [identity.name for identity in origin.who] == who
    assert (origin.time, bool(origin.feedback)) == (datetime(2030, 3, 1, 23, 59), takes_feedback)


def test_a_groups_number_is_not_taken_for_a_participants():
    (origin,) = origins({"Bewertungen.csv": GERMAN, "Team B_7_assignsubmission_file/a": b"{}"})
    assert (origin.who[0].name, origin.time, origin.feedback) == ("Team B", None, "")


def test_the_newer_of_two_worksheets_counts_in_either_order():
    sheets = [lms_files.worksheet([ONE], [Upload(ONE, "", time)]) for time in (NIGHT, DAY)]
    for first, second in (sheets, sheets[::-1]):
        files = lms_files.files("moodle", [Upload(ONE, "{}")])
        assert origins({"a.csv": first, "b.csv": second, **files})[0].time == DAY


def test_blackboards_receipt_settles_the_username_and_the_time():
    student = Person("123456", "Student One", "")
    (name, text), (receipt, written) = download(
        "blackboard", [Upload(student, "{}", NIGHT)], title="hw_1"
    ).items()
    (origin,) = origins({name: text, receipt: written.replace(b"12:05:00 AM", b"1:05:00 PM")})
    assert (origin.who, origin.time) == ((Identity((("login", "123456"),), "Student One"),), DAY)


def test_without_a_receipt_every_possible_username_is_offered():
    origin = Origins([]).of("HW_1_s_one_attempt_2030-01-31-13-05-00_hw1.ipynb")
    assert [value for _, value in origin.who[0].keys] == ["1_s_one", "s_one", "one"]
    assert origin.time == DAY


def test_gradescope_keeps_groups_zeros_and_offsets():
    time = DAY.replace(tzinfo=timezone(timedelta(hours=-8)))
    files = download("gradescope", [Upload(ONE, "{}", time, partners=(TWO,))])
    (origin,) = origins({name: text.replace(b"'0001'", b"0001") for name, text in files.items()})
    assert [who.keys[0] for who in origin.who] == [("sis", "0001"), ("sis", "j_2")]
    assert origin.time == datetime(2030, 1, 31, 21, 5, tzinfo=UTC)


def test_gradescope_may_repeat_a_value_by_alias():
    metadata = b"1.pdf:\n  :submitters: &1\n  - {':name': A, ':sid': ~}\n2.pdf:\n  :submitters: *1"
    (origin,) = origins({"submission_metadata.yml": metadata, "2.pdf": b""})
    assert origin.who == (Identity((), "A"),)


@pytest.mark.parametrize(
    ("rest", "cause"),
    [
        (
            "\na0: &a0 x" + "".join(f"\na{i + 1}: &a{i + 1} [{f'*a{i},' * 9}]" for i in range(12)),
            "aliases repeat",
        ),
        ("[" * 100 + "]" * 100, "nested more than"),
        ("'cut off", "line"),
        ("text", "no list of submitters"),
        ("[]\n  :created_at: soon", "soon"),
        ("[]\n#" + "x" * 100_000, "over the limit"),
    ],
    ids=lambda text: text[:20],
)
def test_bad_metadata_is_refused_by_name(monkeypatch, rest, cause):
    monkeypatch.setattr(gradescope, "LARGEST_METADATA", 100_000)
    with pytest.raises(InputError, match=f"a.zip/submission_metadata.yml cannot.*{cause}"):
        read_record("a.zip/submission_metadata.yml", f"s:\n  :submitters: {rest}".encode())
