"""An assignment is edited under way, and no mark changes by accident."""

import json
import shutil

import pytest
from support import autograder, tree

from autograder import api
from autograder.workflow.results.state import AssignmentState

NUMBER = '[[question]]\nkind = "number"\ntext = "Whta is 2 + 2?"\nkey = 5\npoints = 5\n'
OWN_KIND = """
from autograder.authoring import Ask, Count, Draft

def draw(rng):
    n = rng.integer(10, 10_000)
    return Draft(Ask("double", Count(2 * n + 1)), given={"n": n}, work=1, n=n)
"""


def ask(room, text):
    room.hw1.file.write_text(text, encoding="utf-8")
    room.generate()


def hand_in(room, student, **answers):
    room.hand_in(room.notebook(student, **answers), f"{student}.ipynb")


def scores(room):
    """Of those who have handed in, with the status unless it is `graded`."""
    return {
        student: (r.score, r.max) if r.status == "graded" else (r.status, r.score, r.max)
        for student, r in room.grade()[0].items()
        if r.marks
    }


def tables(room):
    return ["[[question]]" + table for table in room.hw1.file.read_text().split("[[question]]")[1:]]


@pytest.fixture
def wrong_key(room):
    """s1 gave the wrong key, and s2 the right answer."""
    ask(room, NUMBER)
    hand_in(room, "s1", q1="5")
    hand_in(room, "s2", q1="4")
    assert scores(room) == {"s1": (5, 5), "s2": (0, 5)}
    return room


@pytest.mark.parametrize("start", ["", "\ufeff"])
@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_generate_writes_ids_and_changes_nothing_else(room, start, end):
    lines = ["# Ours", "[[question]]  # first", 'KIND = "cliques"', "", "# Next", "[[question]]"]
    lines += [
        'id = "cliques-1"',
        "kind = 'written'",
        "rubric = 'Clear'",
        "text = '''",
        "[[question]]'''",
    ]
    room.hw1.file.write_bytes((start + end.join(lines)).encode())
    room.generate()
    lines.insert(2, 'id = "cliques-2"')
    assert room.hw1.file.read_bytes() == (start + end.join(lines)).encode()
    assert [q.slot.id for q in room.variant().questions] == ["cliques-2", "cliques-1"]


def test_inline_tables_get_ids_too(room):
    ask(room, 'question = [{kind = "cliques", count = 2}, {kind = ["gibbs", "posterior"]}]')
    assert [q.slot.id for q in room.variant().questions] == ["cliques-1", "cliques-1.2", "mixed-1"]
    assert room.generate().drawn == []


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (
            'id = "open_path-1"',
            'id = "Independence-1"',
            r"\]\] 2 has the id .* as \[\[question\]\] 1",
        ),
        ('id = "open_path-1"', 'id = "q7"', "neither a question's number"),
        ('id = "open_path-1"', 'id = "a:b"', "letters, digits and hyphens"),
        ("points = 2", "pionts = 2", "Did you mean 'points'"),
    ],
)
def test_a_table_that_could_move_a_mark_stops_grading(released, old, new, message):
    released.edit(old, new)
    with pytest.raises(api.InputError, match=message):
        released.grade()


def test_an_id_is_never_given_out_twice(room):
    for nodes in (7, 8, 9):
        room.hw1.file.write_text(f'[[question]]\nkind = "cliques"\nnodes = {nodes}\n')
        notes = room.generate(replace=True).notes
    assert room.variant().questions[0].slot.id == "cliques-3"
    assert 'write id = "cliques-2"' in notes[0]


@pytest.mark.parametrize("keeps_ids", [True, False])
def test_swapping_two_questions_of_one_kind_changes_nothing(room, keeps_ids):
    table = '[[question]]\nkind = "parameters"\nwording = "{}"\npoints = {}\n'
    easy, hard = table.format("Easy.", 1), table.format("Hard.", 9)
    ask(room, easy + hard)
    given = [question.given for question in room.variant("s2").questions]
    hand_in(room, "s1", q1a="0", q1b="0", q1c="0")
    assert scores(room) == {"s1": (9, 10)}
    room.hw1.file.write_text("".join(tables(room)[::-1]) if keeps_ids else hard + easy)
    assert scores(room) == {"s1": (9, 10)}
    room.generate(replace=True)
    assert scores(room) == {"s1": (9, 10)}
    assert [question.given for question in room.variant("s2").questions] == given[::-1]


def test_a_lost_record_gives_the_same_handouts_after_any_edit(room):
    ask(room, '[[question]]\nkind = "cliques"\n' * 2 + NUMBER)
    room.hw1.file.write_text("".join(tables(room)[:0:-1]).replace("Whta", "What"))
    room.generate(replace=True)
    renamed = api.rename(room.hw1, "sheet1")
    api.generate(renamed, ["notebook"])
    before = tree(room.root, "handouts")
    shutil.rmtree(room.root / "releases")
    api.generate(renamed, ["notebook"])
    assert tree(room.root, "handouts") == before


@pytest.mark.parametrize("keeps_ids", [True, False])
@pytest.mark.parametrize(
    "command",
    [
        ["grade", "hw1"],
        ["generate", "hw1", "--replace"],
        ["gradebook"],
        ["report", "hw1"],
        ["show", "hw1"],
        ["status"],
    ],
)
def test_a_corrected_key_marks_everyone_and_the_first_command_says_so(
    wrong_key, command, keeps_ids
):
    room = wrong_key
    text = room.hw1.file.read_text() if keeps_ids else NUMBER
    room.hw1.file.write_text(text.replace("key = 5", 'key = 4\nsolution = "Count them."'))
    said = autograder(*command, cwd=room.root).stdout
    assert "s1: 5 of 5 (graded) → 0 of 5 (graded)" in said
    assert "s2: 0 of 5 (graded) → 5 of 5 (graded)" in said
    assert "→" not in autograder("grade", "hw1", cwd=room.root).stdout
    room.hw1.file.unlink()
    assert scores(room) == {"s1": (0, 5), "s2": (5, 5)}
    assert room.keys() == {"q1": "4"}
    assert "Count them." in room.hw1.feedback("s1").read_text(encoding="utf-8")


def test_a_list_of_changes_stays_out_of_json(wrong_key):
    wrong_key.edit("points = 5", "points = 6")
    done = autograder("grade", "hw1", "--json", cwd=wrong_key.root)
    assert json.loads(done.stdout)["students"][0]["score"] == 6
    assert "5 of 5 (graded) → 6 of 6" in done.stderr


def test_a_corrected_choice(room):
    ask(
        room,
        '[[question]]\nkind = "choice"\ntext = "?"\nkey = "It is"\n'
        'options = ["It is", "It is not"]',
    )
    hand_in(room, "s1", q1='"B"')
    room.edit('key = "It is"', 'key = "It is not"')
    assert scores(room) == {"s1": (1, 1)}
    room.edit('["It is", "It is not"]', '["It is not", "It is"]')
    room.generate(replace=True)
    hand_in(room, "s2", q1='"A"')
    assert scores(room) == {"s1": (1, 1), "s2": (1, 1)}
    room.edit('key = "It is not"', 'key = "Perhaps"')
    with pytest.raises(api.InputError, match=r"\[\[question\]\] 1: key must be one of the options"):
        room.grade()


def test_a_typo_and_new_points_leave_one_maximum_and_one_key(wrong_key):
    room = wrong_key
    room.edit("Whta", "What")
    room.edit("points = 5", "points = 7")
    room.generate(replace=True)
    hand_in(room, "s3", q1="4")
    assert scores(room) == {"s1": (7, 7), "s2": (0, 7), "s3": (0, 7)}
    # The new text may have been another question, whose key was forgotten.
    room.edit("key = 5", "key = 4")
    assert scores(room) == {"s1": ("review", 0, 7), "s2": ("review", 0, 7), "s3": (7, 7)}
    api.Staff(room.hw1).amend("q1", "new key")
    corrected = {"s1": (0, 7), "s2": (7, 7), "s3": (7, 7)}
    assert scores(room) == corrected
    room.edit("2 + 2", "3 + 3")
    room.edit("key = 4", "key = 6")
    room.generate(replace=True)
    assert scores(room) == {"s1": (0, 7), "s2": ("review", 0, 7), "s3": ("review", 0, 7)}
    api.Staff(room.hw1).amend("q1", "old key")
    assert scores(room) == corrected


def test_a_choice_whose_right_option_is_reworded_as_it_becomes_the_key(room):
    options = 'options = ["It is red", "It is gren"]'
    ask(room, f'[[question]]\nkind = "choice"\ntext = "?"\nkey = "It is red"\n{options}')
    hand_in(room, "s1", q1='"A"')
    hand_in(room, "s2", q1='"B"')
    room.edit("gren", "green")
    room.edit('key = "It is red"', 'key = "It is green"')
    assert scores(room) == {"s1": ("review", 0, 1), "s2": ("review", 0, 1)}
    api.Staff(room.hw1).amend("q1", "new key")
    assert scores(room) == {"s1": (0, 1), "s2": (1, 1)}


@pytest.mark.parametrize(("ruling", "first", "second"), [("--old-key", 5, 0), ("--new-key", 0, 5)])
def test_a_new_text_with_a_new_key_waits_for_staff(wrong_key, ruling, first, second):
    room = wrong_key
    hand_in(room, "s3", q1="99")
    room.edit("Whta", "What")
    room.edit("key = 5", "key = 4")
    waiting = {"s1": ("review", 0, 5), "s2": ("review", 0, 5), "s3": (0, 5)}
    assert scores(room) == waiting
    room.generate(replace=True)
    assert scores(room) == waiting
    assert "amend hw1 q1 --old-key" in room.grades_csv()[0]["note"]
    autograder("amend", "hw1", "q1", ruling, cwd=room.root)
    assert scores(room) == {"s1": (first, 5), "s2": (second, 5), "s3": (0, 5)}


@pytest.fixture
def own_kind(room):
    (folder := room.root / "questions").mkdir()
    (folder / "double.py").write_text(OWN_KIND)
    (folder / "double.md").write_text(
        "# Question\nDouble {{ n }}.\n# Part: double\nWell?\n# Solution\n"
    )
    return folder / "double.py"


def test_a_key_that_is_corrected_in_a_courses_own_kind(room, own_kind):
    ask(room, '[[question]]\nkind = "double"\n')
    hand_in(room, "s1")
    hand_in(room, "s2", q1=room.keys("s2")["q1"] + " - 1")
    assert scores(room) == {"s1": (1, 1), "s2": (0, 1)}
    own_kind.write_text(OWN_KIND.replace(" + 1", ""))
    assert "s2: 0 of 1" in autograder("generate", "hw1", "--replace", cwd=room.root).stdout
    room.hw1.file.write_text(NUMBER)
    room.generate(replace=True)
    assert scores(room) == {"s1": (0, 1), "s2": (1, 1)}


def test_grading_runs_no_kind_and_reads_no_model(room, own_kind):
    model = '[[question]]\nkind = "posterior"\nmodel = "models/commute.toml"\n'
    ask(room, f'due = 2030-01-31\n[[question]]\nkind = "double"\n{model}')
    hand_in(room, "s1")
    own_kind.write_text("broken(")
    (room.root / "models/commute.toml").rename(room.root / "models/other.toml")
    room.edit("2030-01-31", "2030-02-07")
    room.edit('kind = "double"', 'kind = "double"\npoints = 3')
    api.Staff(room.hw1).extend("s2", days=1)
    assert scores(room) == {"s1": (4, 4)}
    assert api.report(room.hw1).statuses["graded"] == 1
    assert "double.py" in autograder("status", "hw1", cwd=room.root).stdout


def test_credit_stays_with_the_flawed_wording_and_each_printing_can_be_had(room, tmp_path):
    ask(room, '[[question]]\nkind = "parameters"\nwording = "Flawed words."\npoints = 4\n')
    blank = dict.fromkeys(room.keys(), "...")
    hand_in(room, "s1", **blank)
    old = room.variant("s2").code
    api.Staff(room.hw1).amend("q1", "credit")
    room.edit("Flawed", "Sound")
    assert "credited only for those who hand in an old" in room.generate(replace=True).notes[0]
    hand_in(room, "s2", **blank)
    assert scores(room) == {"s1": (4, 4), "s2": (0, 4)}
    for code, words in ((old, "Flawed words"), (room.variant("s2").code, "Sound words")):
        api.reprint(room.course, code, ["html"], out=tmp_path / code)
        assert words in (tmp_path / code / "hw1.html").read_text(encoding="utf-8")


def test_a_number_that_could_mean_two_questions_is_refused_everywhere(room):
    ask(room, NUMBER + '[[question]]\nkind = "open_path"\npoints = 2\n')
    hand_in(room, "s1", q2="unreadable")
    room.grade()
    room.hw1.file.write_text("".join(tables(room)[::-1]))
    room.generate(replace=True)
    hand_in(room, "s2", q1="unreadable")
    room.grade()
    for command in (
        ["amend", "hw1", "q1", "--drop"],
        ["show", "hw1", "-q", "q1"],
        ["show", "hw1", "-q", "1", "--student", "s1"],
        ["override", "hw1", "s1", "q1", "0", "--reason", "x"],
    ):
        assert "open_path-1 or number-1" in autograder(*command, cwd=room.root, status=2).stderr
    rows = room.grades_csv()
    assert [
        (row["number-1"], row["note"].partition(". ")[2] or row["note"]) for row in rows[:2]
    ] == [("5", "To review: open_path-1.")] * 2
    assert [question.name for question in api.report(room.hw1).questions] == [
        "open_path-1",
        "number-1",
    ]
    shown = autograder("show", "hw1", "-q", "number-1", cwd=room.root).stdout
    assert "number-1 (printed as q1)" in shown and "number-1 (printed as q2)" in shown
    api.Staff(room.hw1).amend("open_path-1", "drop")
    assert scores(room) == {"s1": (5, 5), "s2": (5, 5)}


def test_numbers_serve_again_once_work_shows_that_a_draft_was_never_out(room):
    ask(room, NUMBER + '[[question]]\nkind = "open_path"\n')
    room.hw1.file.write_text("".join(tables(room)[::-1]))
    room.generate(replace=True)
    with pytest.raises(api.InputError, match="by its id"):
        api.Staff(room.hw1).amend("q1", "drop")
    hand_in(room, "s1")
    room.grade()
    api.Staff(room.hw1).amend("q1", "drop")
    assert [room.grades_csv()[0][name] for name in ("q1", "q2")] == ["0", "5"]


@pytest.mark.parametrize("count", [1, 3])
def test_points_reach_old_notebooks_after_a_change_of_count(room, count):
    ask(room, '[[question]]\nkind = "open_path"\ncount = 2\npoints = 1\n')
    hand_in(room, "s1")
    room.edit("count = 2\npoints = 1", f"count = {count}\npoints = 2")
    room.generate(replace=True)
    hand_in(room, "s2")
    room.edit("points = 2", "points = 5")
    assert scores(room) == {"s1": (10, 10), "s2": (5 * count, 5 * count)}
    columns = [name for name in room.grades_csv()[0] if name.startswith("q")]
    assert columns == [question.name for question in api.report(room.hw1).questions]


def test_points_do_not_fall_back_when_a_convention_changes(released):
    hand_in(released, "s1")
    released.edit("points = 4", "points = 10")
    assert scores(released) == {"s1": (20, 20)}
    (released.root / "course.toml").write_text('[conventions]\nopen_paths = "free"')
    assert scores(released) == {"s1": (20, 20)}


def test_a_postponed_deadline_outlives_its_file(room):
    ask(room, f"due = 2020-01-01\n{NUMBER}")
    hand_in(room, "s1")
    room.edit("2020", "2100")
    room.grade()
    room.hw1.file.rename(room.hw1.file.with_stem("homework1"))
    with pytest.raises(api.InputError, match="held back until 2 January 2100"):
        api.export(room.hw1, api.Request("feedback"))
    autograder("rename", "hw1", "homework1", cwd=room.root)
    assert api.grade(room.course.assignment("homework1")).students[0].score == 5


def test_a_variant_is_never_overwritten(released):
    (released.root / "releases/hw1/release.json").unlink()
    before = tree(released.root, "releases/hw1/variants")
    released.edit("points = 4", "points = 5")
    released.generate(replace=True)
    assert tree(released.root, "releases/hw1/variants") == before


def test_a_mark_with_no_submission_outlives_a_replacement(released):
    api.Staff(released.hw1).override("s1", "q1", 3, reason="On paper")
    released.edit("nodes = 7", "nodes = 8")
    released.generate(replace=True)
    assert scores(released) == {"s1": (3, 14)}


def test_an_edit_that_was_only_looked_at_half_made_leaves_no_trace(wrong_key):
    wrong_key.edit("key = 5", "key = 6")
    AssignmentState(wrong_key.hw1)  # As the portal reads it for each student's page.
    wrong_key.edit("2 + 2", "3 + 3")
    assert scores(wrong_key)["s1"][0] == "review"


def test_an_edited_table_that_lost_its_id_is_pointed_out(wrong_key):
    wrong_key.hw1.file.write_text(
        NUMBER.replace("Whta", "What").replace("points = 5", "points = 9")
    )
    said = autograder("grade", "hw1", cwd=wrong_key.root).stdout
    assert "no longer has number-1, but has a table with no id" in said


def test_an_edit_is_listed_when_new_files_come_with_it(wrong_key):
    hand_in(wrong_key, "s1", q1="4.0")
    wrong_key.edit("key = 5", "key = 4")
    said = autograder("grade", "hw1", wrong_key.inbox, cwd=wrong_key.root).stdout
    assert "s1: 5 of 5 (graded) → 0 of 5 (graded)" in said


@pytest.fixture
def moved_options(room):
    """s1 chose red, and s2 blue. Then the two change places."""
    options = 'options = ["It is red", "It is green", "It is blue"]'
    ask(room, f'[[question]]\nkind = "choice"\ntext = "?"\nkey = "It is green"\n{options}')
    hand_in(room, "s1", q1='"A"')
    hand_in(room, "s2", q1='"C"')
    room.edit(options, 'options = ["It is blue", "It is green", "It is red"]')
    return room


def test_a_letter_that_has_meant_two_options_is_not_accepted(moved_options):
    moved_options.generate(replace=True)
    staff = api.Staff(moved_options.hw1)
    with pytest.raises(api.InputError, match="'It is blue' and as 'It is red'"):
        staff.amend("q1", "accept", "C")
    staff.amend("q1", "accept", "It is red")
    assert scores(moved_options) == {"s1": (1, 1), "s2": (0, 1)}


def test_a_new_key_finds_an_option_that_was_moved_and_reworded(moved_options):
    moved_options.edit("It is red", "It is red.")
    moved_options.edit('key = "It is green"', 'key = "It is red."')
    api.Staff(moved_options.hw1).amend("q1", "new key")
    assert scores(moved_options) == {"s1": (1, 1), "s2": (0, 1)}


def test_a_new_option_is_not_taken_for_the_one_that_it_replaces(moved_options):
    room, staff = moved_options, api.Staff(moved_options.hw1)
    before = room.hw1.file.read_text()
    reworded = before.replace("It is red", "Crimson").replace('= "It is green"', '= "Crimson"')
    room.hw1.file.write_text(reworded)
    with pytest.raises(api.InputError, match="no option 'Crimson'"):
        staff.amend("q1", "new key")
    assert scores(room) == {"s1": ("review", 0, 1), "s2": (0, 1)}

    room.edit('"It is blue", "It is green", "Crimson"', '"It is red", "It is green", "It is blue"')
    room.edit("Crimson", "It is red")
    assert scores(room) == {"s1": (1, 1), "s2": (0, 1)}
    room.hw1.file.write_text(reworded)
    assert scores(room) == {"s1": (1, 1), "s2": (0, 1)}


def test_accepting_an_option_names_its_other_spellings(moved_options):
    moved_options.edit("It is red", "It is scarlet")
    moved_options.generate(replace=True)
    said = autograder("amend", "hw1", "q1", "--accept", "It is scarlet", cwd=moved_options.root)
    assert "accept it too: 'It is red'" in said.stdout


@pytest.mark.parametrize(("action", "most"), [("credit", 3), ("drop", 2)])
def test_a_part_is_amended_under_an_override_of_its_question(room, action, most):
    ask(room, '[[question]]\nkind = "parameters"\npoints = 3\n')
    hand_in(room, "s1", q1c="0")
    room.grade()
    staff = api.Staff(room.hw1)
    staff.override("s1", "q1", 2.5, reason="Appeal")
    staff.amend("q1c", action)
    assert scores(room)["s1"][0] == "review"
    for part in ("q1a", "q1b"):
        assert not staff.override("s1", part, 1, reason="Right").notes
    assert scores(room) == {"s1": (most, most)}
    assert "no effect" in staff.override("s1", "q1c", 0, reason="Copied").notes[0]


def test_a_clone_with_no_record_gives_out_no_id_again(room):
    ask(room, '[[question]]\nkind = "posterior"')
    shutil.rmtree(room.root / "releases")
    ask(room, '[[question]]\nkind = "posterior"\nnodes = 5')
    assert room.variant().questions[0].slot.id == "posterior-2"


@pytest.mark.parametrize("is_replaced", [False, True])
def test_a_key_that_changes_with_its_model_waits_for_staff(room, is_replaced):
    ask(room, NUMBER + 'model = "models/commute.toml"')
    hand_in(room, "s1", q1="5")
    assert scores(room) == {"s1": (5, 5)}
    model = room.root / "models/commute.toml"
    model.write_text(model.read_text().replace("Rain", "Snow"))
    room.edit("key = 5", "key = 4")
    if is_replaced:
        room.generate(replace=True)
    assert scores(room) == {"s1": ("review", 0, 5)}


def test_ids_are_written_into_a_file_whose_lines_end_in_cr(room):
    room.hw1.file.write_bytes(NUMBER.replace("\n", "\r").encode())
    room.generate()
    assert 'id = "number-1"' in room.hw1.file.read_text()


def test_a_later_correction_leaves_a_text_that_kept_its_old_key(wrong_key):
    staff = api.Staff(wrong_key.hw1)
    wrong_key.edit('2 + 2?"\nkey = 5', '3 + 3?"\nkey = 7')
    wrong_key.generate(replace=True)
    staff.amend("q1", "old key")
    hand_in(wrong_key, "s3", q1="6")
    wrong_key.edit('Whta is 3 + 3?"\nkey = 7', 'What is 3 + 3?"\nkey = 6')
    wrong_key.generate(replace=True)
    staff.amend("q1", "new key")
    assert scores(wrong_key) == {"s1": (5, 5), "s2": (0, 5), "s3": (5, 5)}


def test_generating_a_file_that_was_renamed_by_hand_writes_nothing(wrong_key):
    wrong_key.hw1.file.rename(wrong_key.hw1.file.with_stem("h1"))
    with pytest.raises(api.InputError, match="autograder rename hw1 h1"):
        api.generate(wrong_key.course.assignment("h1"), ["notebook"])
    assert api.grade(api.rename(wrong_key.hw1, "h1")).students[0].score == 5
