"""From a learning system's files to the files that it takes back, with attempts and deadlines."""

import json
import zipfile
from datetime import UTC, datetime, timedelta
from fractions import Fraction

import lms_files
import pytest
from lms_files import GRADED_SYSTEMS, SYSTEMS, Person, Upload
from support import autograder

from autograder import api

CLASS = [
    Person("007", "José O'Neil", "jose@example.edu"),
    Person("0102", "Kim Lee", "kim_lee@example.edu"),
    Person("0103", "Kim Lee", "lee@example.edu"),
    Person("0104", "Ana Ruiz", "ana@example.edu"),
]
JOSE, KIM, LEE, ANA = CLASS
DUE = datetime(2030, 1, 31, 23, 59)
DAY = timedelta(days=1)


def begin(room, system, due=DUE, course=""):
    (room.root / "course.toml").write_text(course)
    (room.root / "roster.csv").write_bytes(lms_files.roster(system, CLASS))
    points = {"parameters": 6, "open_path": 4}
    questions = "".join(f'[[question]]\nkind = "{k}"\npoints = {n}\n' for k, n in points.items())
    room.hw1.file.write_text(f'title = "Homework 1"\ndue = {due.isoformat()}\n{questions}')
    room.generate()


def upload(room, student, owner=None, answers=None, **details):
    return Upload(
        student, json.dumps(room.notebook((owner or student).id, **answers or {})), **details
    )


def download(room, system, *uploads, name="submissions.zip"):
    room.hand_in(lms_files.archive(system, uploads), name)
    return room.grade()[0]


def brief(result):
    return result.status, result.score


@pytest.mark.parametrize("system", SYSTEMS)
def test_the_round_trip(room, system):
    begin(room, system)
    uploads = [
        upload(room, JOSE),
        upload(room, KIM, answers={"q2": "[]"}),
        upload(room, LEE, answers={"q1a": "many"}),
    ]
    room.hand_in(lms_files.archive(system, uploads), "submissions.zip")
    grades = json.loads(autograder("grade", "hw1", room.inbox, "--json", cwd=room.root).stdout)
    assert grades["unmatched"] == []
    assert [(s["student"], s["status"], s["score"]) for s in grades["students"]] == [
        ("007", "graded", 10),
        ("0102", "graded", 6),
        ("0103", "review", 8),
        ("0104", "missing", 0),
    ]
    if system not in GRADED_SYSTEMS:
        return
    sheet, exports = room.root / "grades.csv", room.root / "exports/hw1"
    sheet.write_bytes(lms_files.grade_export(system, CLASS, scores={("0103", "HW1"): "1"}))

    def export(*options):
        said = autograder("export", "hw1", "--to", system, "--into", sheet, *options, cwd=room.root)
        (path,) = exports.glob(f"{system}-grades.*")
        cells = lms_files.grades_in(system, path.read_bytes(), "HW1")
        return [cells[s.id].strip("-") and float(cells[s.id]) for s in CLASS], said.stdout

    scores, said = export()
    assert scores == [10, 6, 1, ""]
    assert "in review: 0103" in said
    assert not list(exports.glob("*.zip"))
    autograder("release", "hw1", cwd=room.root)
    assert export("--missing-as-zero")[0] == [10, 6, 1, 0]
    if system != "blackboard":
        with zipfile.ZipFile(exports / f"{system}-feedback.zip") as archive:
            pages = {
                lms_files.feedback_owner(system, n, uploads): archive.read(n)
                for n in archive.namelist()
            }
        assert pages == {s.id: room.hw1.feedback(s.id).read_bytes() for s in (JOSE, KIM)}


@pytest.mark.parametrize("system", SYSTEMS)
@pytest.mark.parametrize("unpacked", [False, True])
def test_the_systems_word_outranks_the_notebooks(room, system, unpacked):
    begin(room, system)
    uploads = [
        upload(room, JOSE),
        upload(room, ANA, JOSE, {"q2": "[]"}, time=DUE, file="007.ipynb"),
    ]
    for name, content in lms_files.files(system, uploads).items() if unpacked else ():
        room.hand_in(content if isinstance(content, bytes) else content.encode(), name)
    results = room.grade()[0] if unpacked else download(room, system, *uploads)
    assert (brief(results["007"]), brief(results["0104"])) == (("graded", 10), ("review", 0))
    assert (
        "007"
        not in room.hw1.feedback("0104").read_text(encoding="utf-8").split("</style>")[1][:2000]
    )


@pytest.mark.parametrize("system", ["canvas", "blackboard", "gradescope"])
def test_a_stranger_cannot_replace_a_students_work(room, system):
    begin(room, system)
    stranger = Person("0999", "No One", "no@example.edu")
    results = download(
        room, system, upload(room, JOSE), upload(room, stranger, JOSE, {"q2": "[]"}, time=DUE)
    )
    assert brief(results["007"]) == ("graded", 10)
    assert len(room.grade()[1]) == 1


@pytest.mark.parametrize("system", ["blackboard", "brightspace", "gradescope", "canvas"])
@pytest.mark.parametrize("names", [("a.zip", "b.zip"), ("b.zip", "a.zip")])
def test_the_later_attempt_counts(room, system, names):
    begin(room, system)
    first, second = (
        upload(room, JOSE, time=DUE - DAY),
        upload(room, JOSE, answers={"q2": "[]"}, time=DUE),
    )
    if system == "canvas":
        for name, (file, content) in zip(
            names, lms_files.files(system, [first, second]).items(), strict=True
        ):
            with zipfile.ZipFile(room.inbox / name, "w") as archive:
                archive.writestr(file, content)
    else:
        download(room, system, first, name=names[0])
        download(room, system, first, second, name=names[1])
    assert brief(room.grade()[0]["007"]) == ("graded", 6)


def test_attempts_with_no_order_must_agree(room):
    begin(room, "moodle")
    download(room, "moodle", upload(room, JOSE), name="first.zip")
    results = download(room, "moodle", upload(room, JOSE, answers={"q2": "[]"}))
    assert brief(results["007"]) == ("review", 6)


@pytest.mark.parametrize("fault", ["unusable", "no notebook", "late", "blanks"])
def test_a_doubtful_later_attempt_goes_to_review_until_it_is_assigned(room, fault):
    begin(room, "blackboard", course="[late]\npercent_per_day = 10")
    later = {
        "unusable": Upload(JOSE, "{", DUE),
        "no notebook": Upload(JOSE, "%PDF", DUE, file="hw1.pdf"),
        "late": upload(room, JOSE, answers={"q2": "[]"}, time=DUE + DAY),
        "blanks": upload(room, JOSE, answers={"q2": "..."}, time=DUE),
    }[fault]
    results = download(
        room, "blackboard", upload(room, JOSE, time=DUE - DAY, file="a.ipynb"), later
    )
    assert results["007"].status == "review"
    (name,) = [name for name in results["007"].files if name.endswith("a.ipynb")]
    api.Staff(room.hw1).assign(name, "007")
    assert brief(room.grade()[0]["007"]) == ("graded", 10)


def test_late_with_no_time_waits_for_one(room):
    begin(room, "canvas", course="[late]\npercent_per_day = 10")
    result = download(room, "canvas", upload(room, JOSE, late=True))["007"]
    assert (*brief(result), result.late) == ("review", 10, True)
    assert room.grades_csv()[0]["late"] == "yes"
    api.Staff(room.hw1).assign(result.files[0], "jose@example.edu", handed_in="2030-02-02T08:00")
    assert brief(room.grade()[0]["007"]) == ("graded", 8)


@pytest.mark.parametrize(
    ("due", "utc", "score"),
    [
        ("2030-03-30T23:59", "2030-03-30T22:59:59", 10),
        ("2030-03-30T23:59", "2030-03-30T23:00:00", 9),
        ("2030-03-30T23:59", "2030-03-31T22:30:00", 8),  # That day has 23 hours.
        ("2030-03-31T23:59", "2030-03-31T22:30:00", 9),
        ("2030-10-26T23:59", "2030-10-27T22:30:00", 9),  # That one has 25.
        ("2030-10-27T23:59", "2030-10-27T22:30:00", 10),
    ],
)
def test_the_courses_clocks_decide(room, due, utc, score):
    course = 'time_zone = "Europe/Stockholm"\n[late]\npercent_per_day = 10'
    begin(room, "gradescope", datetime.fromisoformat(due), course)
    time = datetime.fromisoformat(utc).replace(tzinfo=UTC)
    assert brief(download(room, "gradescope", upload(room, JOSE, time=time))["007"]) == (
        "graded",
        score,
    )


def test_the_late_policy_extensions_and_excuses(room):
    begin(room, "canvas", course="[late]\npercent_per_day = 12.5\ndays = 2\ngrace_minutes = 5")
    minutes = timedelta(minutes=5)
    times = {JOSE: DUE + minutes, KIM: DUE + DAY + 2 * minutes, LEE: DUE + 3 * DAY}
    results = download(
        room, "gradescope", *[upload(room, s, time=time) for s, time in times.items()]
    )
    assert [brief(results[s.id]) for s in times] == [
        ("graded", 10),
        ("graded", 7.5),
        ("review", Fraction("6.25")),
    ]
    assert "cost 2.5 points" in room.hw1.feedback(KIM.id).read_text(encoding="utf-8")
    autograder("extend", "hw1", KIM.email, "--days", "1", cwd=room.root)
    autograder("extend", "hw1", LEE.id, "2030-02-03", cwd=room.root)
    autograder("extend", "hw1", ANA.id, "--excuse", cwd=room.root)
    assert [brief(result) for result in room.grade()[0].values()] == [
        ("graded", 10),
        ("graded", 8.75),
        ("graded", 10),
        ("excused", 0),
    ]
    (path,) = api.export(room.hw1, api.Request("canvas")).files.values()
    assert lms_files.grades_in("canvas", path.read_bytes(), "HW1")[ANA.id] == "EX"


def test_feedback_waits_for_the_last_extension_and_later_work_is_reviewed(room):
    now = datetime.now(UTC).replace(tzinfo=None, microsecond=0)
    begin(room, "canvas", now - 2 * DAY)
    download(room, "canvas", upload(room, JOSE))
    staff = api.Staff(room.hw1)
    (extension,) = staff.extend(ANA.id, days=5).decisions
    with pytest.raises(api.InputError, match="held back until"):
        api.export(room.hw1, api.Request("feedback"))
    exported = api.export(room.hw1, api.Request("canvas", missing_as_zero=True))
    assert list(exported.files) == ["Grades"]
    cells = lms_files.grades_in("canvas", exported.files["Grades"].read_bytes(), "HW1")
    assert (float(cells[KIM.id]), cells[ANA.id]) == (0, "")
    staff.withdraw(extension.id)
    assert "Feedback" in api.export(room.hw1, api.Request("canvas")).files
    uploads = [upload(room, JOSE), upload(room, KIM), upload(room, LEE, late=True)]
    room.hand_in(room.notebook(ANA.id), "by e-mail.ipynb")
    results = download(room, "canvas", *uploads, name="again.zip")
    assert [result.status for result in results.values()] == [
        "graded",
        "graded",
        "review",
        "review",
    ]


def test_no_zero_for_work_that_is_not_due_or_worth_nothing(room):
    begin(room, "canvas")
    download(room, "canvas", upload(room, JOSE))
    request = api.Request("canvas", missing_as_zero=True)
    notes = api.export(room.hw1, request).notes
    assert "1 cell " in notes[0] and "still in time" in notes[1]
    for question in ("q1", "q2"):
        api.Staff(room.hw1).amend(question, "drop")
    notes = api.export(room.hw1, request).notes
    assert "0 cells" in notes[0] and "worth no points" in notes[1]


def test_a_new_name_on_moodles_worksheet_keeps_the_time(room):
    begin(room, "moodle", course="[late]\npercent_per_day = 10")
    late, renamed = upload(room, ANA, time=DUE + 2 * DAY), ANA._replace(name="Ana Smith")
    for name, student in (("a.csv", ANA), ("b.csv", renamed), ("c.csv", renamed)):
        room.hand_in(lms_files.worksheet([student], [Upload(student, "", time=late.time)]), name)
        assert brief(download(room, "moodle", late)[ANA.id]) == ("graded", 8)


def test_the_same_file_again_but_late_in_moodle_is_reviewed(room):
    begin(room, "moodle", course="[late]\npercent_per_day = 10")
    for name, time in (("first", DUE), ("second", DUE + DAY)):
        attempt = upload(room, JOSE, time=time)
        room.hand_in(lms_files.worksheet(CLASS, [attempt]), f"{name}.csv")
        result = download(room, "moodle", attempt, name=f"{name}.zip")["007"]
    assert (result.status, "earlier one was in time" in result.note) == ("review", True)


def test_a_second_attempt_does_not_pass_on_the_time_of_the_first(room):
    begin(room, "moodle", course="[late]\npercent_per_day = 10")
    first = upload(room, JOSE, answers={"q2": "[]"}, time=DUE)
    room.hand_in(lms_files.worksheet(CLASS, [first]), "first.csv")
    download(room, "moodle", first, name="first.zip")
    files = download(room, "moodle", upload(room, JOSE), name="second.zip")["007"].files
    (name,) = [name for name in files if name.startswith("second")]
    api.Staff(room.hw1).assign(name, "007")
    assert room.grade()[0]["007"].status == "review"
    api.Staff(room.hw1).assign(name, "007", handed_in=DUE + DAY)
    assert brief(room.grade()[0]["007"]) == ("graded", 9)


@pytest.mark.parametrize("system", ["blackboard", "brightspace", "canvas"])
def test_a_new_name_keeps_the_order_of_attempts(room, system):
    begin(room, system)
    download(room, system, upload(room, ANA, answers={"q2": "[]"}, time=DUE - DAY), name="a.zip")
    again = upload(room, ANA._replace(name="Ana Smith"), time=DUE)
    results = download(room, system, upload(room, JOSE), again, name="b.zip")
    assert brief(results[ANA.id]) == ("graded", 10)


def test_no_zero_while_a_file_is_unmatched(room):
    begin(room, "canvas", datetime(2020, 1, 1))
    download(room, "canvas", Upload(JOSE, "%PDF", file="hw1.pdf"))
    request = api.Request("canvas", missing_as_zero=True)
    with pytest.raises(api.InputError, match=r"not used: .*hw1\.pdf"):
        api.export(room.hw1, request)
    api.Staff(room.hw1).ignore("*.pdf")
    assert "4 cells" in api.export(room.hw1, request).notes[0]


def test_an_id_outlives_a_change_of_roster(room):
    (room.root / "roster.csv").write_text(
        "id,email\n" + "".join(f"u{s.id},{s.email}\n" for s in CLASS)
    )
    room.generate()
    codes = [shown.variant.code for shown in api.show(room.hw1)]
    for system in ("canvas", "moodle"):
        renamed = [student._replace(name=f"New {student.name}") for student in CLASS]
        (room.root / "roster.csv").write_bytes(lms_files.roster(system, renamed))
        assert room.generate().drawn == []
        assert [shown.variant.code for shown in api.show(room.hw1)] == codes
    assert room.variant("007").student == "u007"
    results = download(room, "canvas", Upload(JOSE, json.dumps(room.notebook("u0104"))))
    assert results["u007"].status == "review"


def test_moodles_last_time_costs_an_earlier_attempt_nothing_unseen(room):
    begin(room, "moodle", course="[late]\npercent_per_day = 10")
    first = upload(room, JOSE, time=DUE)
    second = upload(room, JOSE, answers={"q2": "[]"}, time=DUE + DAY)
    for name, attempt in (("first", first), ("second", second)):
        room.hand_in(lms_files.worksheet(CLASS, [attempt]), f"{name}.csv")
        files = download(room, "moodle", attempt, name=f"{name}.zip")["007"].files
    (name,) = [name for name in files if name.startswith("first")]
    api.Staff(room.hw1).assign(name, "007")
    result = room.grade()[0]["007"]
    assert (result.status, "assign --time" in result.note) == ("review", True)
    api.Staff(room.hw1).assign(name, "007", handed_in=DUE)
    assert brief(room.grade()[0]["007"]) == ("graded", 10)


def test_an_export_says_what_it_replaces_and_leaves_out(room):
    def notes(system, scores, **options):
        (sheet := room.root / "now.csv").write_bytes(
            lms_files.grade_export(system, CLASS, scores=scores)
        )
        request = api.Request(system, into=sheet, missing_as_zero=True, **options)
        return "\n".join(api.export(room.hw1, request).notes)

    begin(room, "canvas", datetime(2020, 1, 1))
    download(room, "canvas", upload(room, JOSE))
    api.Staff(room.hw1).excuse(ANA.id)
    assert "starts from roster.csv" in "".join(api.export(room.hw1, api.Request("canvas")).notes)
    assert "scores that the file had for 007." in notes("canvas", {(JOSE.id, "HW1"): "4"})
    said = notes("canvas", {(JOSE.id, "HW1"): "EX"})
    assert "excused or not assigned: 007." in said
    room.edit("points = 4", 'points = 4\n[[question]]\nkind = "cliques"')
    room.generate(replace=True)
    said = notes("moodle", {}, out_of=20)
    assert "to be excused in the system: 0104." in said
    assert "scaled from 10 or 11 points to its 20." in said


def test_work_that_is_newer_than_moodles_worksheet_is_noted(room):
    begin(room, "moodle")
    room.hand_in(lms_files.worksheet(CLASS), "worksheet.csv")
    assert "worksheet has no time" in download(room, "moodle", upload(room, JOSE))["007"].note


def test_assigning_a_groups_file_takes_it_from_no_member(room):
    begin(room, "gradescope")
    members = "".join(f"  - :sid: '{student.id}'\n" for student in (JOSE, KIM, LEE))
    room.hand_in(f"submission_1:\n  :submitters:\n{members}".encode(), "submission_metadata.yml")
    room.hand_in(room.notebook(JOSE.id), "submission_1/hw1.ipynb")
    assert room.grade()[0][KIM.id].status == "review"
    api.Staff(room.hw1).assign("hw1.ipynb", KIM.id)
    assert list(map(brief, room.grade()[0].values())) == [*[("graded", 10)] * 3, ("missing", 0)]
    api.Staff(room.hw1).assign("hw1.ipynb", ANA.id)
    assert list(map(brief, room.grade()[0].values())) == [*[("missing", 0)] * 3, ("graded", 10)]
