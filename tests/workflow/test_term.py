"""Status, renaming and removing, deadlines across a release, and courses that are read-only."""

import json
import shutil
import subprocess
import zipfile
from datetime import UTC, datetime, timedelta
from pathlib import Path

import lms_files
import pytest
from lms_files import Person, Upload
from support import Classroom, autograder, read_only, tree

from autograder import api
from autograder.workflow.course import cache
from autograder.workflow.online.submitting import SubmissionService
from autograder.workflow.results.state import AssignmentState

CLASS = [
    Person(f"0{n}", f"{name} Lee", f"{name}@example.edu")
    for n, name in enumerate(["Al", "Bo", "Cy"], 1)
]
NOW = datetime.now(UTC).replace(tzinfo=None, second=0, microsecond=0)
DAY = timedelta(days=1)
LATE = "[late]\npercent_per_day = 10\ndays = 3\n"


def begin(room, system="canvas", due=NOW - 10 * DAY, course=LATE):
    (room.root / "course.toml").write_text(course)
    (room.root / "roster.csv").write_bytes(lms_files.roster(system, CLASS))
    question = '[[question]]\nkind = "number"\ntext = "?"\nkey = 1\npoints = 10\n'
    room.hw1.file.write_text(
        f'title = "HW1"\nopens = 2020-01-01\ndue = {due.isoformat()}\n{question}'
    )
    room.generate()


def download(room, system, *details, name="all.zip"):
    uploads = [
        Upload(s, json.dumps(room.notebook(s.id)), **own)
        for s, own in zip(CLASS, details, strict=False)
    ]
    room.hand_in(lms_files.archive(system, uploads), name)
    return brief(room)


def brief(room):
    return [(result.status, result.score) for result in room.grade()[0].values()]


def service(room, student, now=None):
    return SubmissionService(AssignmentState(room.hw1), student, now)


@pytest.fixture
def graded(released):
    released.hand_in(released.notebook("s1"), "one.ipynb")
    released.grade()
    api.Staff(released.hw1).override("s1", "q2", 1, reason="Near")
    return released


def test_status_says_what_differs_and_what_comes_next(room):
    def status():
        (found,) = json.loads(autograder("status", "hw1", "--json", cwd=room.root).stdout)
        return found["next"], found["differences"]

    assert status() == ("generate", [])
    room.generate()
    assert status() == ("collect", [])
    room.edit("points = 4", "points = 5")
    room.enrol("s1", "s4")
    assert status() == (
        "generate",
        ["independence-1 is worth 5, but handouts say 4", "there is no variant for s4"],
    )
    room.edit("nodes = 7", "nodes = 8")
    assert status()[0] == "replace"
    room.generate(replace=True)
    room.hand_in(room.notebook("s1", q2="?!"))
    room.grade()
    assert status() == ("review", [])
    api.Staff(room.hw1).override("s1", "q2", 0, reason="No answer")
    api.Staff(room.hw1).release()
    assert status() == ("export", [])
    said = autograder("status", "hw1", cwd=room.root).stdout
    assert "1 graded, 1 missing" in said and "2. Homework 1: q1 independence-1 (5)" in said
    room.hw1.file.unlink()
    assert "autograder remove hw1" in autograder("status", cwd=room.root).stdout


def test_renaming_keeps_variants_work_and_decisions(graded):
    out, code = graded.notebook("s2"), graded.variant("s3").code
    service(graded, "s3").hand_in_form({"q2": "none"})
    before = brief(graded)
    autograder("rename", "hw1", "sheet1", cwd=graded.root)
    assert not [path for path in graded.root.rglob("hw1*") if ".cache" not in path.parts]
    graded.hw1 = graded.course.assignment("sheet1")
    assert brief(graded) == before
    graded.enrol("s1", "s2", "s3", "s4")
    assert (graded.generate().drawn, graded.variant("s3").code) == (["s4"], code)
    assert not (graded.root / "edited").exists() and api.verify(graded.hw1) == []
    graded.hand_in(out, "hw1_s2.ipynb")
    assert brief(graded)[1] == ("graded", 14)
    # A new assignment of the old name has draws and decisions of its own.
    shutil.copy(graded.hw1.file, graded.hw1.file.with_stem("hw1"))
    again = Classroom(graded.root, exists=True)
    again.generate()
    assert again.variant("s3").code != code and not api.history(again.hw1)
    for name, problem in (("hw1", "already"), ("../x", "cannot be a file's name")):
        assert problem in autograder("rename", "sheet1", name, cwd=graded.root, status=2).stderr


@pytest.mark.parametrize("moves", range(1, 8))
def test_a_renaming_that_is_interrupted_is_finished_by_the_next_command(graded, monkeypatch, moves):
    before, left = brief(graded), iter(range(moves))

    def dying(path, target, original=Path.replace):
        if next(left, None) is None:
            raise KeyboardInterrupt
        return original(path, target)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Path, "replace", dying)
        api.rename(graded.hw1, "sheet1")
    course = api.Course.open(graded.root)
    assert [assignment.name for assignment in course.generated()] == ["sheet1"]
    assert [(r.status, r.score) for r in api.grade(course.assignment("sheet1")).students] == before


def test_a_renaming_and_a_decision_meet_in_git(graded, tmp_path):
    def git(root, *arguments):
        command = ["git", "-c", "user.name=T", "-c", "user.email=t@example.edu", *arguments]
        subprocess.run(command, cwd=root, check=True, capture_output=True)

    def commit(root):
        git(root, "add", "-A")
        git(root, "commit", "-m", "Work")

    for folder in ("inbox", "reprint"):
        (graded.root / folder).mkdir()
        (graded.root / folder / "secret.txt").write_text("A key")
    git(graded.root, "init", "-b", "main")
    commit(graded.root)
    git(tmp_path, "clone", graded.root, "clone")
    assert not list((tmp_path / "clone").rglob("secret.txt"))
    for name in ("seed.txt", "roster.csv"):
        shutil.copy(graded.root / name, tmp_path / "clone")
    other = Classroom(tmp_path / "clone", exists=True)
    other.generate()
    api.Staff(other.hw1).excuse("s3")
    api.rename(graded.hw1, "sheet1")
    for root in (graded.root, other.root):
        commit(root)
    git(other.root, "pull", "--no-rebase", "origin", "main")
    git(graded.root, "pull", "--no-rebase", other.root, "main")
    for root in (graded.root, other.root):
        students = api.grade(api.Course.open(root).assignment("sheet1")).students
        assert students[2].status == "excused"
    assert api.grade(graded.course.assignment("sheet1")).students[0].score == 13


def test_a_trial_assignment_can_be_removed_and_brought_back(graded):
    api.generate(quiz := graded.course.assignment("quiz"), ["notebook"])
    quiz.file.unlink()
    said = autograder("gradebook", cwd=graded.root).stdout
    assert "quiz (3)" in said and "autograder remove quiz" in said
    autograder("remove", "quiz", cwd=graded.root)
    book = api.gradebook(graded.course)
    assert book.assignments == ["hw1"] and "92.8571" in book.path.read_text()
    autograder("rename", "quiz.removed", "quiz", cwd=graded.root)
    assert api.gradebook(graded.course).assignments == ["hw1", "quiz"]


def test_days_of_extension_follow_the_deadline(room):
    begin(room, "blackboard", due := NOW - 10 * DAY)
    api.Staff(room.hw1).extend("01", days=2)
    room.edit(due.isoformat(), (due + 2 * DAY).isoformat())
    late = {"time": due + 4 * DAY}
    assert download(room, "blackboard", late, late)[:2] == [("graded", 10), ("graded", 8)]


def test_an_extension_holds_through_a_release_and_its_solutions_wait(room):
    begin(room)
    staff, notebook = api.Staff(room.hw1), json.dumps(room.notebook("02")).encode()
    room.hand_in(room.notebook("01"))
    service(room, "02", datetime.now(UTC) - 11 * DAY).hand_in_notebook(
        notebook.replace(b"q1 = 1", b"q1 = 2")
    )
    room.grade()
    (extension,) = staff.extend("02", days=12).decisions
    staff.release()

    def exported():
        with zipfile.ZipFile(
            api.export(room.hw1, api.Request("feedback")).files["Feedback"]
        ) as pages:
            return pages.namelist()

    assert exported() == ["01.html"]
    assert service(room, "01").result and not service(room, "02").result
    service(room, "02").hand_in_notebook(notebook)
    assert brief(room)[1] == ("graded", 10)
    assert service(room, "02").accepts and not service(room, "02").result
    # Once it has ended, their solutions go out, and what comes in after that is reviewed.
    staff.extend("02", NOW + timedelta(minutes=5))
    (room.root / "course.toml").write_text("")
    staff.extend("02", NOW - DAY)
    assert extension.id not in [line.id for line in api.history(room.hw1) if line.in_force]
    staff.assign(room.grade()[0]["02"].files[0], "02")
    assert exported() == ["01.html", "02.html"]
    assert [line.student for line in api.history(room.hw1) if "released" in line.what] == ["", "02"]


def test_work_with_no_time_from_an_extension_is_not_taken_to_follow_the_keys(room):
    begin(room, course="")
    api.Staff(room.hw1).extend("02", days=12)
    api.Staff(room.hw1).release()
    for student in ("01", "02"):
        room.hand_in(room.notebook(student), f"{student}.ipynb")
    assert brief(room)[:2] == [("review", 10), ("graded", 10)]


def test_late_work_with_no_time_waits_for_one_decision(room):
    begin(room)
    api.Staff(room.hw1).extend("03", days=1)
    assert download(room, "canvas", {}, {"late": True}, {"late": True}) == [
        ("graded", 10),
        ("review", 10),
        ("review", 10),
    ]
    assert "autograder settle hw1 --days-late N" in room.grades_csv()[1]["note"]
    autograder("settle", "hw1", "--days-late", "2", cwd=room.root)
    assert brief(room) == [("graded", 10), ("graded", 8), ("graded", 9)]
    assert "cost 2 points" in room.hw1.feedback("02").read_text(encoding="utf-8")
    assert (
        "No work" in autograder("settle", "hw1", "--days-late", "0", cwd=room.root, status=2).stderr
    )


def test_moodle_without_times_waits_under_a_late_policy(room):
    begin(room, "moodle")
    assert download(room, "moodle", {}, {})[:2] == [("review", 10)] * 2
    api.Staff(room.hw1).settle_lateness(0)
    assert download(room, "moodle", {}, {}, {}, name="again.zip") == [
        ("graded", 10),
        ("graded", 10),
        ("review", 10),
    ]


def zeros(room):
    (path,) = [
        path
        for what, path in api.export(
            room.hw1, api.Request("canvas", missing_as_zero=True)
        ).files.items()
        if what == "Grades"
    ]
    return [
        who for who, cell in lms_files.grades_in("canvas", path.read_bytes(), "HW1").items() if cell
    ]


@pytest.mark.parametrize("is_released", [False, True])
def test_no_zero_while_late_work_is_taken(room, is_released):
    begin(room, due=NOW - DAY)
    if is_released:
        api.Staff(room.hw1).release()
    assert zeros(room) == []
    room.edit((NOW - DAY).isoformat(), (NOW - 4 * DAY).isoformat())
    assert zeros(room) == ["01", "02", "03"]


def test_no_zero_after_a_file_could_not_be_opened(room):
    begin(room)
    (room.inbox / "01.ipynb").symlink_to("nowhere")
    room.grade()
    (room.inbox / "01.ipynb").unlink()
    with pytest.raises(api.InputError, match=r"not used: 01\.ipynb"):
        zeros(room)
    room.hand_in(room.notebook("01"), "01.ipynb")
    assert room.grade()[1] == []
    assert zeros(room) == ["01", "02", "03"]


def test_the_handouts_are_not_submissions(released):
    for folder in ("handouts", "handouts/hw1"):
        said = autograder("grade", "hw1", folder, cwd=released.root, status=2).stderr
        assert "not what students handed in" in said
    copy = shutil.copytree(released.root / "handouts", released.inbox / "handouts")
    (copy / "hw1/s2/hw1.ipynb").write_text(json.dumps(released.notebook("s2")))
    assert brief(released) == [("missing", 0), ("graded", 14), ("missing", 0)]


@pytest.mark.parametrize("name", ["hw1-2.ipynb", "hw1_2.ipynb", "hw1 2.ipynb"])
def test_the_number_of_a_download_is_no_id(room, name):
    room.enrol("1", "2", "3")
    room.generate()
    room.hand_in(room.notebook("3"), name)
    assert brief(room) == [("missing", 0), ("missing", 0), ("graded", 14)]


def test_a_read_only_course(graded, sandbox, tmp_path):
    graded.edit("points = 4", "points = 6")
    shutil.rmtree(graded.root / ".cache")
    read_only(graded.root, "gradebook", "--out", tmp_path / "all.csv")
    assert "15,15,16" in (tmp_path / "all.csv").read_text()
    assert (
        json.loads(
            read_only(graded.root, "report", "hw1", "--json", "--out", tmp_path / "r.html").stdout
        )["statuses"]["graded"]
        == 1
    )
    page = Path(read_only(graded.root, "report", "hw1").stdout.rpartition("Open ")[2].strip())
    assert page.read_text() == (tmp_path / "r.html").read_text()
    shutil.rmtree(page.parent)
    code = autograder(
        "show",
        "hw1",
        "--student",
        "s2",
        "--json",
        cwd=shutil.copytree(graded.root, tmp_path / "copy"),
    ).stdout
    code = json.loads(code)[0]["variant"]
    read_only(
        graded.root, "reprint", code, "--format", "notebook,html,latex", "--out", tmp_path / "again"
    )
    assert len(tree(tmp_path, "again")) == 5
    assert "15 of 16" in read_only(graded.root, "show", "hw1", "--student", "s1").stdout
    assert "1 graded" in read_only(graded.root, "status").stdout
    for command in (
        ["grade", "hw1"],
        ["generate", "hw1"],
        ["release", "hw1"],
        ["erase", "s1", "--yes"],
    ):
        assert "is read-only" in read_only(graded.root, *command, status=2).stderr


def test_the_digest_of_the_program_covers_every_file(monkeypatch):
    stamped = []
    monkeypatch.setattr(cache, "stamp", lambda path: stamped.append(Path(path)) or (0, 0))
    cache.program_digest.__wrapped__()
    root = Path(__file__).parents[2]
    folders = ("autograder", "question_bank", "templates")
    sources = [path for folder in folders for path in (root / folder).rglob("*") if path.is_file()]
    assert {path for path in sources if path.suffix != ".pyc"} <= set(stamped)


def test_a_pickup_site_outlives_a_renaming_and_needs_no_writable_course(room, sandbox, tmp_path):
    begin(room)
    api.export(room.hw1, api.Request("pickup"))
    site = api.export(api.rename(room.hw1, "sheet1"), api.Request("pickup")).files["Pickup site"]
    read_only(room.root, "export", "sheet1", "--to", "pickup", "--out", tmp_path / "out")
    assert tree(tmp_path / "out", "pickup") == tree(site.parents[1], "pickup")


def test_settled_lateness_stays_on_its_day_when_the_deadline_moves(room):
    begin(room)
    download(room, "canvas", {"late": True})
    api.Staff(room.hw1).settle_lateness(2)
    room.edit((NOW - 10 * DAY).isoformat(), (NOW - 9 * DAY).isoformat())
    assert brief(room)[0] == ("graded", 9)


def test_what_a_restored_backup_takes_away_is_listed(graded):
    graded.hand_in(graded.notebook("s2"), "two.ipynb")
    graded.grade()
    shutil.rmtree(graded.root / "submissions")
    said = autograder("status", "hw1", cwd=graded.root).stdout
    assert "s1: 13 of 14 (graded) → 1 of 14 (review)" in said
    assert "s2: 14 of 14 (graded) → no score" in said
    graded.grade()
    (line,) = api.history(graded.hw1)
    graded.hw1.log.write_text("")
    said = autograder("grade", "hw1", cwd=graded.root).stdout
    assert f"no longer has the decisions {line.id}" in said and "→ 14 of 14" in said


def test_a_renaming_that_git_has_undone_stops_and_can_be_taken_back(graded):
    tracked = tree(graded.root, "assignments", "decisions")
    autograder("rename", "hw1", "sheet1", cwd=graded.root)
    for folder in ("assignments", "decisions"):
        shutil.rmtree(graded.root / folder)
        (graded.root / folder).mkdir()
    for path, content in tracked.items():
        (graded.root / path).write_bytes(content)
    said = autograder("gradebook", cwd=graded.root, status=2).stderr
    assert "autograder rename sheet1 hw1" in said
    autograder("rename", "sheet1", "hw1", cwd=graded.root)
    assert brief(graded)[0] == ("graded", 13)


@pytest.fixture
def two(graded):
    """hw2 is a copy of hw1 with other points, and s2 is excused from it."""
    hw2 = graded.hw1.file.with_stem("hw2")
    hw2.write_text(graded.hw1.file.read_text().replace("points = 4", "points = 40"))
    api.generate(graded.course.assignment("hw2"), ["notebook"])
    api.Staff(graded.course.assignment("hw2")).excuse("s2")
    return graded


def test_a_clone_follows_a_renumbering(two, tmp_path):
    clone = shutil.copytree(two.root, tmp_path / "clone")
    for old, new in (("hw2", "hw3"), ("hw1", "hw2")):
        autograder("rename", old, new, cwd=two.root)
    for folder in ("assignments", "decisions"):
        shutil.rmtree(clone / folder)
        shutil.copytree(two.root / folder, clone / folder)
    books = [api.gradebook(api.Course.open(root)).path.read_text() for root in (two.root, clone)]
    assert books[0] == books[1] and "hw2,hw3" in books[0] and "missing,excused" in books[0]


def test_a_file_in_anothers_place_gives_it_no_points(two):
    two.grade()
    hw2 = two.hw1.file.with_stem("hw2")
    hw2.rename(hw2.with_stem("hw3"))
    two.hw1.file.rename(hw2)
    assert "is the file of hw1" in autograder("grade", "hw2", cwd=two.root, status=2).stderr


def test_a_download_that_changes_a_late_penalty_says_so(room, caplog):
    begin(room)
    download(room, "canvas", {}, {"late": True})
    autograder("settle", "hw1", "--days-late", "2", cwd=room.root)
    assert download(room, "canvas", {}, {}, {}) == [("graded", 10)] * 3
    assert "other times for the same work has changed 1 result" in caplog.text


def test_an_attempt_that_staff_had_not_seen_does_not_overrule_their_choice(room):
    begin(room, "brightspace")
    room.hand_in(room.notebook("01"), "mail.ipynb")
    room.grade()
    api.Staff(room.hw1).assign("mail.ipynb", "01", handed_in=NOW - 12 * DAY)
    upload = Upload(CLASS[0], json.dumps(room.notebook("01", q1="0")), time=NOW - 11 * DAY)
    room.hand_in(lms_files.archive("brightspace", [upload]), "all.zip")
    assert brief(room)[0] == ("review", 0)
    api.Staff(room.hw1).assign("mail.ipynb", "01")
    assert brief(room)[0] == ("graded", 10)
    assert room.grade()[0]["01"].handed_in.date() == (NOW - 12 * DAY).date()


def test_a_decision_under_a_name_that_has_gone_to_another_assignment_finds_its_own(two, tmp_path):
    clone = api.Course.open(shutil.copytree(two.root, tmp_path / "clone"))
    for old, new in (("hw2", "hw3"), ("hw1", "hw2")):
        autograder("rename", old, new, cwd=two.root)
    api.Staff(clone.assignment("hw2")).excuse("s3")
    shutil.copy(clone.assignment("hw2").log, two.root / "decisions/hw2.jsonl")
    course = api.Course.open(two.root)
    assert api.history(course.assignment("hw2")) == []
    assert [line.student for line in api.history(course.assignment("hw3"))] == ["s2", "s3"]


def test_an_assigned_file_gets_the_time_of_its_copy_in_a_later_download(room):
    begin(room, "blackboard")
    student = next(api.show(room.hw1)).variant.student
    content = json.dumps(room.notebook(student)).encode()
    room.hand_in(content, "loose.ipynb")
    room.grade()
    api.Staff(room.hw1).assign("loose.ipynb", student)
    room.hand_in(content, f"HW_{student}_attempt_{NOW - 9 * DAY:%Y-%m-%d-%H-%M-%S}_hw1.ipynb")
    assert room.grade()[0][student].penalty > 0


def test_a_given_time_outlasts_setting_the_file_aside(room):
    begin(room)
    student, staff = next(api.show(room.hw1)).variant.student, api.Staff(room.hw1)
    room.hand_in(room.notebook(student), "loose.ipynb")
    room.grade()
    staff.assign("loose.ipynb", student, handed_in=NOW - 9 * DAY)
    staff.ignore("loose.ipynb")
    staff.assign("loose.ipynb", student)
    assert room.grade()[0][student].penalty > 0
