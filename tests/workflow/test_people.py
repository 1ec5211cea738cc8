"""The roster changes, and a student's marks stay with them and go to nobody else."""

import shutil

import pytest
from support import Classroom, autograder, tree

from autograder import api

ANN, BOB, CY = "Ann One,ann@example.edu", "Bob Two,bob@example.edu", "Cy Three,cy@example.edu"
DI = "Di Four,di@example.edu"


def enrol(room, *rows):
    (room.root / "roster.csv").write_text("\n".join(["id,name,email", *rows]), encoding="utf-8")


def begin(room, *rows):
    """The first student scores 1, the second 2, and so on."""
    enrol(room, *rows)
    question = '[[question]]\nkind = "number"\ntext = "?"\nkey = 1\ncount = 3\n'
    room.hw1.file.write_text(f"due = 2030-01-31\n{question}")
    room.generate()
    for number, row in enumerate(rows, start=1):
        wrong = {f"q{n}": "0" for n in range(number + 1, 4)}
        room.hand_in(room.notebook(row.split(",")[0], **wrong), f"file{number}.ipynb")
    room.grade()


def by_name(room):
    api.grade(room.hw1)
    return {row["name"].split()[0]: row["score"] or row["status"] for row in room.grades_csv()}


@pytest.fixture
def graded(room):
    begin(room, f"s1,{ANN}", f"s2,{BOB}", f"s3,{CY}")
    return room


@pytest.mark.parametrize("has_addresses", [True, False])
def test_ids_that_were_filled_down_stop_every_command(room, has_addresses):
    people = [row if has_addresses else row.split(",")[0] + "," for row in (ANN, DI, BOB, CY)]
    begin(room, *[f"s{n},{row}" for n, row in enumerate([people[0], *people[2:]], start=1)])
    enrol(room, *[f"s{n},{row}" for n, row in enumerate(people, start=1)])
    before = tree(room.root, "results", "releases")
    for command in (["grade", "hw1"], ["generate", "hw1"], ["gradebook"], ["links"], ["status"]):
        said = autograder(*command, cwd=room.root, status=2).stderr
        assert "The row s3 has Bob Two" in said and "s2 was Bob Two" in said
    assert tree(room.root, "results", "releases") == before

    autograder("roster", "--trust", "name", cwd=room.root)
    assert room.generate().drawn == ["s2+2"]
    assert by_name(room) == {"Ann": "1", "Di": "missing", "Bob": "2", "Cy": "3"}
    assert [row["roster_id"] for row in room.grades_csv()] == ["s1", "s2", "s3", "s4"]
    for command in (["extend", "hw1", "s3", "--excuse"], ["show", "hw1", "--student", "s3"]):
        assert "roster's id for Bob" in autograder(*command, cwd=room.root, status=2).stderr


@pytest.mark.parametrize("address", ["n/a", "-", "none@example.edu"])
def test_a_placeholder_address_makes_no_newcomer_a_leaver(room, address):
    begin(room, f"s1,{ANN}", f"s2,Bob Two,{address}")
    enrol(room, f"s1,{ANN}", f"s9,Di Four,{address}")
    if "@" in address:
        assert "The row s9" in autograder("grade", "hw1", cwd=room.root, status=2).stderr
        autograder("roster", "--new", "s9", cwd=room.root)
    assert by_name(room) == {"Ann": "1", "Di": "missing"}


@pytest.mark.parametrize("rest", [ANN, "Ann One,"])
def test_an_id_without_its_zeros_is_the_same_student(room, rest):
    begin(room, f"00123,{rest}", f"00124,{BOB}")
    enrol(room, f"123,{rest}", f"124,{BOB}")
    assert room.generate().drawn == []
    assert by_name(room) == {"Ann": "1", "Bob": "2"}


def test_an_id_corrected_and_then_the_address(graded):
    enrol(graded, f"s11,{ANN}", f"s2,{BOB}", f"s3,{CY}")
    graded.grade()
    enrol(graded, "s11,Ann One,a.one@example.edu", f"s2,{BOB}", f"s3,{CY}")
    assert by_name(graded) == {"Ann": "1", "Bob": "2", "Cy": "3"}
    assert graded.generate().drawn == []
    # Someone else may then have the id that was a slip.
    enrol(graded, "s11,Ann One,a.one@example.edu", f"s1,{DI}", f"s2,{BOB}")
    assert by_name(graded) == {"Ann": "1", "Di": "missing", "Bob": "2"}


@pytest.mark.parametrize(
    ("row", "settlement", "score"),
    [
        ("s11,Ann One,new@example.edu", ["--same", "s11", "s1"], "1"),
        ("s11,Ann One,new@example.edu", ["--new", "s11"], "missing"),
        ("s1,Ann Other,new@example.edu", ["--trust", "id"], "1"),
        ("s1,Ann Other,new@example.edu", ["--new", "s1"], "missing"),
    ],
)
def test_a_row_that_may_be_someone_else_waits_until_it_is_settled(graded, row, settlement, score):
    enrol(graded, row, f"s2,{BOB}", f"s3,{CY}")
    assert "s1 was Ann One" in autograder("grade", "hw1", cwd=graded.root, status=2).stderr
    autograder("roster", *settlement, cwd=graded.root)
    assert by_name(graded) == {"Ann": score, "Bob": "2", "Cy": "3"}


def test_a_new_name_or_a_new_address_alone_needs_no_word(graded):
    enrol(graded, "s1,Zoe Smith,ann@example.edu", "s2,Bob Two,robert@example.edu", f"s3,{CY}")
    assert by_name(graded) == {"Zoe": "1", "Bob": "2", "Cy": "3"}


def test_the_sample_roster_can_be_replaced_after_a_trial(room):
    enrol(room, f"s1,{ANN}")
    room.generate()
    enrol(room, f"s1,{BOB}", f"s2,{CY}")
    assert room.generate().drawn == ["s2"]


def clone(room, folder, seed=True):
    """What git holds, and the secrets that an assistant is given."""
    folder.mkdir()
    for name in ("course.toml", "roster.csv", "seed.txt"):
        shutil.copy(room.root / name, folder)
    for name in ("assignments", "decisions"):
        if (room.root / name).exists():
            shutil.copytree(room.root / name, folder / name)
    return Classroom(folder, exists=True)


def pull(room, other):
    shutil.copytree(other.root / "decisions", room.root / "decisions", dirs_exist_ok=True)


@pytest.mark.parametrize("theirs", [f"s11,{ANN}", f"0011,{ANN}", "s11,Ann One,"])
def test_a_decision_from_a_clone_finds_a_student_whose_id_was_corrected(graded, tmp_path, theirs):
    enrol(graded, f"s11,{ANN}", f"s2,{BOB}")
    api.Staff(graded.hw1).extend("s11", days=1)
    other = clone(graded, tmp_path / "clone")
    enrol(other, theirs, f"s2,{BOB}")
    other.generate()
    api.Staff(other.hw1).excuse(theirs.split(",")[0])
    pull(graded, other)
    # A clone that has neither her first id nor her address cannot know of the extension.
    assert by_name(graded) == {"Ann": "excused" if "@" in theirs else "1", "Bob": "2"}
    assert graded.grades_csv()[0]["status"] == ("excused" if "@" in theirs else "review")


def test_a_decision_that_cannot_be_placed_is_named(graded, tmp_path):
    other = clone(graded, tmp_path / "clone")
    enrol(other, "x1,,")
    other.generate()
    (decision,) = api.Staff(other.hw1, "Ada").excuse("x1", reason="Ill").decisions
    pull(graded, other)
    said = autograder("grade", "hw1", cwd=graded.root).stdout
    assert f"the decision {decision.id} by Ada (Ill) is about a student whom" in said


@pytest.mark.parametrize(
    "rows",
    [
        ["s1,Di Four,di@example.edu", "s2,Ed Five,ed@example.edu"],
        ["s1,Di Four,ann@example.edu", "s2,Ed Five,bob@example.edu"],
        ["t1,Di Four,di@example.edu", "t2,Ed Five,ed@example.edu"],
        ["t1,,", "t2,,"],
    ],
)
def test_next_years_roster_in_the_same_folder_stops(graded, rows):
    api.Staff(graded.hw1).release()
    enrol(graded, *rows)
    graded.edit("2030", "2031")
    before = tree(graded.root, "releases", "results")
    for command in (["generate", "hw1"], ["grade", "hw1"], ["links"], ["generate", "quiz"]):
        assert "autograder new-term" in autograder(*command, cwd=graded.root, status=2).stderr
    assert tree(graded.root, "releases", "results") == before


def test_a_clone_with_a_new_seed_stops(graded, tmp_path):
    api.Staff(graded.hw1).amend("q1", "credit")
    other = clone(graded, tmp_path / "clone")
    (other.root / "seed.txt").write_text("next year")
    for name in ("hw1", "quiz"):
        assert "new-term" in autograder("generate", name, cwd=other.root, status=2).stderr


def test_a_new_term_has_the_material_and_nothing_of_the_last(graded, tmp_path):
    (graded.root / "nets").mkdir()
    (graded.root / "nets/own.toml").write_text('edges = "A -> B"')
    graded.edit("count = 3", 'count = 3\nmodel = "nets/own.toml"')
    graded.generate(replace=True)
    api.Staff(graded.hw1).release()
    autograder("links", cwd=graded.root)
    autograder("remove", "quiz", cwd=graded.root)
    autograder("new-term", tmp_path / "next", cwd=graded.root)
    after = Classroom(tmp_path / "next", exists=True)
    names = {path.name for path in after.root.iterdir()}
    assert names == {
        ".gitattributes",
        ".gitignore",
        "assignments",
        "course.toml",
        "models",
        "nets",
        "roster.csv",
        "seed.txt",
    }
    assert not list(after.root.glob("assignments/quiz*")) and not list(after.root.rglob("*.json"))
    assert after.course.seed() != graded.course.seed()
    enrol(after, f"s1,{DI}")
    after.generate()
    assert after.variant().code != graded.variant().code
    assert by_name(after) == {"Di": "missing"}
    assert (
        "not an empty folder"
        in autograder("new-term", after.root, cwd=graded.root, status=2).stderr
    )


def test_a_newcomer_with_a_leavers_id_gets_none_of_their_work(room):
    enrol(room, f"s1,{ANN}", f"s2,{BOB}")
    room.generate()
    room.hand_in(room.notebook("s2"), "s2/hw1.ipynb")
    exam = room.course.assignment("midterm")
    api.generate(exam, ["notebook"])
    code = next(api.show(exam)).variant.code
    (sheet := room.root / "typed.csv").write_text(f"id,version,q7 points\ns2,{code},4\n")
    api.grade(exam, [sheet])
    room.grade()
    enrol(room, f"s1,{ANN}", f"s2,{DI}")
    api.settle_roster(room.course, new=["s2"])
    room.generate()
    assert by_name(room) == {"Ann": "missing", "Di": "missing"}
    (_, newcomer), (row,) = api.grade(exam)
    assert newcomer.status == "missing" and "two people have had" in row.reason


def test_a_release_from_a_clone_with_no_work_holds_back_only_what_comes_later(graded, tmp_path):
    enrol(graded, f"s1,{ANN}", f"s2,{BOB}", f"s3,{CY}", f"s4,{DI}")
    graded.generate()
    other = clone(graded, tmp_path / "clone")
    other.generate()
    api.Staff(other.hw1).release()
    pull(graded, other)
    graded.hand_in(graded.notebook("s4"))
    assert [result.status for result in graded.grade()[0].values()] == [*["graded"] * 3, "review"]


def test_one_who_was_taken_for_a_newcomer_has_the_work_and_decisions_of_both_ids(graded):
    enrol(graded, f"s1,{ANN}", "x77,Rob Other,rob@example.edu", f"s3,{CY}")
    graded.generate()
    graded.hand_in(graded.notebook("x77"), "newer.ipynb")
    graded.grade()
    api.Staff(graded.hw1).extend("x77", days=2)
    autograder("roster", "--same", "x77", "s2", cwd=graded.root)
    results, unmatched = graded.grade()
    assert (results["s2"].status, unmatched) == ("review", [])
    assert [line.student for line in api.history(graded.hw1)] == ["s2"]
    api.Staff(graded.hw1).assign("newer.ipynb", "x77")
    assert by_name(graded)["Rob"] == "3"
    api.erase(graded.course, "x77")
    assert not [path for path, content in tree(graded.root, ".").items() if b"x77" in content]


def test_a_newcomer_gets_nothing_of_an_erased_students(graded):
    def link():
        autograder("links", cwd=graded.root)
        return (graded.root / "portal/links.csv").read_text().splitlines()[-1].rpartition("/")[2]

    links = [link()]
    for name in ("Di Four,di@example.edu", "Ed Five,ed@example.edu"):
        api.erase(graded.course, "s3")
        enrol(graded, f"s1,{ANN}", f"s2,{BOB}", f"s3,{name}")
        graded.generate()
        graded.grade()
        assert by_name(graded)[name[:2]] == "missing"
        links.append(link())
    assert len(set(links)) == 3
    api.erase(graded.course, "s3")
    enrol(graded, f"s1,{ANN}", f"s2,{BOB}", f"s3,{CY}")
    assert graded.generate().drawn == ["s3"]


def test_a_leavers_file_does_not_go_to_the_owner_of_its_variant(released):
    released.hand_in(released.notebook("s1"), "s2.ipynb")
    assert released.grade()[0]["s1"].status == "missing"
    released.enrol("s1", "s3")
    results, (unmatched,) = released.grade()
    assert results["s1"].status == "missing"
    assert "handed in by s2, who is not on the roster" in unmatched.reason


def test_a_file_under_a_former_name_stays_with_its_sender(room):
    roster = "id,name,email\ns1,Ann Ash,ann@example.edu\ns2,Bob Birch,bob@example.edu\n"
    (room.root / "roster.csv").write_text(roster)
    room.generate()
    room.hand_in(room.notebook("s1"), "Bob Birch_102_assignsubmission_file/hw1.ipynb")
    before = {student: result.status for student, result in room.grade()[0].items()}
    (room.root / "roster.csv").write_text(roster.replace("Bob", "Robert"))
    after = {student: result.status for student, result in room.grade()[0].items()}
    assert before == after == {"s1": "missing", "s2": "review"}


def test_what_turns_up_later_about_an_erased_student_is_not_the_newcomers(room):
    roster = "id,name,email\ns1,Ann Ash,ann@example.edu\ns2,Bob Birch,bob@example.edu\n"
    (room.root / "roster.csv").write_text(roster)
    room.hw1.file.write_text('versions = 1\n[[question]]\nkind = "open_path"')
    room.generate()
    api.Staff(room.hw1).excuse("s2")
    decisions = room.hw1.log.read_bytes()
    api.erase(room.course, "s2")
    (room.root / "roster.csv").write_text(roster.replace("Bob Birch,bob", "Dee Dove,dee"))
    room.hw1.log.write_bytes(decisions)
    room.hand_in(f"id,version,q1 points\ns2,{room.variant('A').code},1\n".encode(), "marks.csv")
    results, (unmatched,) = room.grade()
    assert results["s2+2"].status == "missing"
    assert "an id that two people have had" in unmatched.reason
