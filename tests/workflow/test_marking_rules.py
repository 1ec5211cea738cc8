"""What an instructor decides about a question: its parts, their points and the partial credit."""

import json
import re
from fractions import Fraction
from xml.etree import ElementTree

import pytest
from support import autograder

from autograder import api
from autograder.exact import rounded
from autograder.workflow.generation.marking_guide import marking_guide

POSTERIOR = '[[question]]\nid = "alarm"\nkind = "posterior"\n'
VECTOR_KIND = """
from autograder.authoring import Ask, Draft, Matrix

def draw(rng):
    return Draft(Ask("all", Matrix.of(list(range(1, 8)))), given={}, work=1)
"""


def ask(room, text):
    room.hw1.file.write_text(text, encoding="utf-8")
    room.generate()


def scores(room, student="s1", **answers):
    """Of each part. With answers, the student hands them in first."""
    if answers:
        room.hand_in(room.notebook(student, **answers), f"{student}.ipynb")
    return [mark.score for mark in room.grade()[0][student].marks]


def mistake(room, part, name):
    return room.parts()[part].mistakes[name].values[0]


def test_chosen_parts_get_new_letters_and_their_own_points(room):
    ask(room, POSTERIOR + 'parts = ["evidence", "posterior"]\npoints = [1, 4]')
    (shown, *_) = json.loads(autograder("show", "hw1", "--json", cwd=room.root).stdout)
    parts = [(p["name"], p["part"], p["points"]) for p in shown["questions"][0]["parts"]]
    assert parts == [("q1a", "evidence", 1), ("q1b", "posterior", 4)]
    assert scores(room, q1a="0.9999") == [0, 4]


def test_a_slip_costs_once_though_an_input_is_not_asked(room):
    ask(room, POSTERIOR + 'parts = ["evidence", "posterior"]\npoints = [1, 4]')
    evidence, posterior = (Fraction(key) for key in room.keys().values())
    slip = evidence - Fraction(1, 100)
    own = rounded(posterior * evidence / slip, 4)
    assert scores(room, q1a=str(slip), q1b=own) == [0, 4]


def test_one_part_alone_has_no_letter(room):
    ask(room, POSTERIOR + 'parts = "Posterior"')
    assert list(room.keys()) == ["q1"]


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ('parts = ["prior"]', "no part 'prior', only joint, evidence, posterior"),
        ('parts = ["posterior", "joint"]', "posterior follows from joint"),
        ('parts = ["joint", "joint"]', "list each name once"),
        ("parts = []", "parts"),
        ("points = [1, 2]", r"points lists 2, .* 3 here \(joint, evidence, posterior\)"),
        ("credit.not-normalized = 0.5", "Did you mean 'not-normalised'"),
        ("credit.reversed = 50", "a share from 0 to 1"),
        ("credit.reversed = 0.5\nall_or_nothing = true", "Remove one"),
    ],
)
def test_what_cannot_be_meant_is_refused(room, lines, message):
    with pytest.raises(api.InputError, match=message):
        ask(room, POSTERIOR + lines)
    assert not room.hw1.record_file.exists()


def test_a_list_of_points_reaches_work_that_is_in(room):
    ask(room, POSTERIOR + "points = 6")
    assert scores(room, q1a="0.9999") == [0, 2, 2]
    api.Staff(room.hw1).override("s1", "q1a", 1, reason="Half right.")
    room.edit("points = 6", "points = [4, 1, 3]")
    assert scores(room) == [2, 1, 3]
    room.edit("[4, 1, 3]", "[4, 4]")
    with pytest.raises(api.InputError, match="the number of parts is 3"):
        room.grade()
    room.hw1.file.unlink()
    assert scores(room) == [2, 1, 3]
    api.Staff(room.hw1).amend("q1a", "drop")
    assert {result.max for result in room.grade()[0].values()} == {4}


def test_an_override_of_a_question_is_shared_by_the_points_of_its_parts(room):
    ask(room, POSTERIOR + "points = [1, 1, 4]")
    scores(room, q1a="0.9999")
    api.Staff(room.hw1).override("s1", "q1", 3, reason="Half right.")
    assert scores(room) == [0.5, 0.5, 2]


@pytest.fixture
def two_printings(room):
    """s1 has all three parts, and s2 the last two. Both have their (a) wrong."""
    ask(room, POSTERIOR + "points = [1, 2, 3]")
    scores(room, q1a="0.9999")
    room.edit("[1, 2, 3]", '[2, 4]\nparts = ["evidence", "posterior"]')
    room.generate(replace=True)
    scores(room, "s2", q1a="0.9999")
    return room


def test_a_list_of_points_for_other_parts_leaves_old_handouts_their_shares(two_printings):
    assert (scores(two_printings), scores(two_printings, "s2")) == ([0, 2, 3], [0, 4])


def test_a_letter_that_has_stood_for_two_parts_needs_its_revision(two_printings):
    staff = api.Staff(two_printings.hw1)
    with pytest.raises(api.InputError, match="'q1a of revision 1' or 'q1a of revision 2'"):
        staff.amend("q1a", "credit")
    staff.amend("q1a of revision 2", "credit")
    assert (scores(two_printings), scores(two_printings, "s2")) == ([0, 2, 3], [2, 4])
    staff.amend("q1a of revision 1", "credit")
    assert (scores(two_printings), scores(two_printings, "s2")) == ([1, 2, 3], [2, 4])


def test_all_or_nothing_waits_for_staff_and_yields_to_a_score_for_the_whole(room):
    ask(room, POSTERIOR + "points = 6\nall_or_nothing = true")
    staff = api.Staff(room.hw1)
    assert scores(room, q1a="0.9999", q1b='"see my photo"') == [0, 0, 0]
    assert "only if every part is right" in room.hw1.feedback("s1").read_text(encoding="utf-8")
    assert "override the whole question" in staff.override("s1", "q1b", 2, reason="Right.").notes[0]
    assert scores(room) == [0, 0, 0]
    staff.override("s1", "q1", 3, reason="Appeal.")
    assert scores(room) == [1, 1, 1]
    scores(room, "s2", q1a="0.9999")
    staff.amend("q1a", "drop")
    assert scores(room, "s2") == [0, 2, 2]


def test_credit_for_a_mistake_reaches_work_that_is_in(room):
    ask(room, POSTERIOR + "points = [1, 1, 4]")
    assert scores(room, q1c=mistake(room, "q1c", "not-normalised")) == [1, 1, 0]
    room.edit("points", "credit.not-normalised = 0.75\npoints")
    assert scores(room) == [1, 1, 3]
    assert "earns 75 % of the points" in room.hw1.feedback("s1").read_text(encoding="utf-8")
    room.edit("not-normalised", "not-normalized")
    with pytest.raises(api.InputError, match="Did you mean 'not-normalised'"):
        room.grade()


@pytest.fixture
def vector(room):
    (room.root / "questions").mkdir(exist_ok=True)
    (room.root / "questions/seven.py").write_text(VECTOR_KIND)
    (room.root / "questions/seven.md").write_text("Count.\n# Part: all\nGo.\n# Solution\nSo.")
    return room


def with_wrong(entries):
    return str([99] * entries + list(range(entries + 1, 8)))


@pytest.mark.parametrize(
    ("setting", "earned"),
    [
        ("round_to = 0.5", [2, 1.5, 1.5, 1, 0]),
        ("round_to = 1", [2, 1, 1, 1, 0]),
        ('all_or_nothing = "parts"', [2, 0, 0, 0, 0]),
    ],
)
def test_partial_scores_are_rounded_but_never_up_to_full_marks(vector, setting, earned):
    students = {f"s{wrong}": with_wrong(wrong) for wrong in (0, 1, 2, 3, 7)}
    vector.enrol(*students)
    ask(vector, f'[[question]]\nkind = "seven"\npoints = 2\n{setting}')
    assert [scores(vector, s, q1=typed)[0] for s, typed in students.items()] == earned


def test_with_a_step_the_markers_key_lists_what_grading_gives(vector):
    students = {f"s{wrong}": with_wrong(wrong) for wrong in range(1, 8)}
    vector.enrol(*students)
    kinds = '[[question]]\nkind = "seven"\npoints = 2\n[[question]]\nkind = "markov_blanket"\n'
    ask(vector, f"round_to = 0.5\n{kinds}points = 4")
    (_, [entries]), (_, [members]) = marking_guide(vector.variant())
    listed = {int(n): Fraction(score) for n, score in re.findall(r"(\d)\s\[(.+?)\]", entries.rule)}
    given = [scores(vector, student, q1=typed)[0] for student, typed in students.items()]
    assert given == [listed.get(wrong, 0) for wrong in range(1, 8)]
    (for_one_missing,) = re.findall(r"1\smissing[^[]*\[(.+?)\]", members.rule)
    blanket = vector.parts()["q2"].answer
    assert Fraction(for_one_missing) % Fraction(1, 2) == 0
    assert abs(Fraction(for_one_missing) - 4 * blanket.mark(blanket.key[1:]).credit) <= 0.5


def test_a_quiz_weighs_its_gaps_and_refuses_what_it_cannot_mark(room):
    ask(room, POSTERIOR + "points = [0.5, 0.5, 2]")
    autograder("export", "hw1", "--to", "moodle-xml", "--variants", 1, cwd=room.root)
    (path,) = room.root.glob("exports/**/moodle-quiz.xml")
    text = "".join(ElementTree.parse(path).getroot().itertext())
    assert re.findall(r"\{(\d+):NUMERICAL", text) == ["1", "1", "4"]
    room.edit("points", "all_or_nothing = true\npoints")
    refused = autograder("export", "hw1", "--to", "qti", cwd=room.root, status=2)
    assert "not all or nothing" in refused.stderr


def test_feedback_begins_with_the_question_that_cost_most(released):
    released.marks(released.notebook(q2="...", q3c=mistake(released, "q3c", "not-normalised")))
    page = released.hw1.feedback("s1").read_text(encoding="utf-8")
    advice = page[page.index("What to revise") : page.index("<nav")]
    questions = released.variant().questions
    assert re.findall(r'href="#(q\d)"', advice) == ["q2", "q3"]
    assert questions[2].title and questions[2].title in advice and "not normalised" in advice


def test_feedback_says_in_which_step_an_unnamed_error_is(room):
    ask(room, POSTERIOR)
    too_high = Fraction(room.keys()["q1c"]) + Fraction(7, 1000)
    mark = room.marks(room.notebook(q1c=str(too_high)))["q1c"]
    assert "(a), (b), so the error is in this last step" in mark.explanation


def test_a_part_alone_takes_the_minutes_of_the_steps_that_it_needs():
    (whole,), (alone,) = (
        api.sample("posterior", options={"parts": p}) for p in ("all", "posterior")
    )
    assert alone.minutes == pytest.approx(whole.minutes, abs=0.2)
    assert alone.minutes > whole.parts[-1].minutes


OWN = '[[question]]\nkind = "number"\ntext = "Whta?"\nkey = 1\npoints = 4\n'
PRIOR = 'mistakes.prior = { answer = 0.5, feedback = "The prior." }\n'


def test_credit_for_a_new_mistake_waits_for_staff_on_an_earlier_text(room):
    ask(room, OWN)
    scores(room, q1="0.5")
    room.edit("Whta", "What")
    room.generate(replace=True)
    room.edit("points", f"{PRIOR}credit.prior = 0.5\npoints")
    assert room.grade()[0]["s1"].status == "review"
    api.Staff(room.hw1).amend("q1", "new key")
    assert scores(room) == [2]


def test_old_handouts_keep_the_credit_for_a_mistake_that_the_question_has_lost(room):
    ask(room, POSTERIOR + "credit.not-normalised = 0.5\npoints = 6")
    assert scores(room, q1c=mistake(room, "q1c", "not-normalised")) == [2, 2, 1]
    room.edit('"posterior"\ncredit.not-normalised = 0.5', '"parameters"')
    room.generate(replace=True)
    assert scores(room) == [2, 2, 1]


def test_an_accepted_mistake_may_be_renamed(room):
    ask(room, OWN + PRIOR)
    scores(room, q1="0.5")
    api.Staff(room.hw1).amend("q1", "accept", "prior")
    room.edit("mistakes.prior", "mistakes.unconditional")
    assert scores(room) == [4]


@pytest.mark.parametrize("taken_back", ["drop", "share"])
def test_a_score_for_the_whole_waits_when_other_parts_come_to_count(room, taken_back):
    ask(room, POSTERIOR + "all_or_nothing = true\npoints = 6")
    scores(room, q1b="0.9999")
    staff = api.Staff(room.hw1)
    decisions = {
        "drop": staff.amend("q1a", "drop").decisions[0],
        "share": staff.override("s1", "q1", "50%", reason="Appeal.").decisions[0],
    }
    assert (room.grade()[0]["s1"].status, scores(room)) == ("graded", [0, 1, 1])
    staff.withdraw(decisions[taken_back].id)
    assert room.grade()[0]["s1"].status == "review"


def test_a_score_for_the_whole_waits_when_one_part_is_overridden_again(room):
    ask(room, POSTERIOR + "all_or_nothing = true\npoints = 6")
    scores(room, q1b="0.9999")
    staff = api.Staff(room.hw1)
    staff.override("s1", "q1", 3, reason="Appeal.")
    staff.override("s1", "q1a", "100%", reason="Right.")
    assert room.grade()[0]["s1"].status == "review"
    staff.override("s1", "q1", 4, reason="Appeal.")
    assert (room.grade()[0]["s1"].status, sum(scores(room))) == ("graded", 4)


def test_one_number_for_fewer_statements_leaves_old_handouts_their_shares(room):
    ask(room, '[[question]]\nkind = "independence"\npoints = [1, 1, 1, 5]')
    assert scores(room, q1a="...") == [0, 1, 1, 5]
    room.edit("points = [1, 1, 1, 5]", "points = 8\nstatements = 3")
    assert scores(room) == [0, 1, 1, 5]
    room.generate(replace=True)
    assert scores(room) == [0, 1, 1, 5]


def test_one_number_for_the_same_parts_shares_them_equally_again(room):
    ask(room, POSTERIOR + "points = [1, 1, 4]")
    scores(room, q1a="...")
    room.edit("[1, 1, 4]", "6")
    assert scores(room) == [0, 2, 2]


def test_an_earlier_text_keeps_its_credit_when_the_new_one_loses_the_mistake(room):
    ask(room, f"{OWN}{PRIOR}credit.prior = 0.5\n")
    assert scores(room, q1="0.5") == [2]
    room.edit('"Whta?"\nkey = 1', '"Other?"\nkey = 2')
    room.generate(replace=True)
    api.Staff(room.hw1).amend("q1", "old key")
    room.edit(f"{PRIOR}credit.prior = 0.5\n", "")
    assert scores(room) == [2]
