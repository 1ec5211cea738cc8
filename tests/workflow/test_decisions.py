"""Overrides, amendments and the log that keeps them."""

import json
import re
import shutil
import subprocess
from fractions import Fraction

import pytest
from support import autograder

from autograder import api


@pytest.fixture
def marked(released):
    """s1 has an unreadable answer, s2 a named mistake, and s3 is missing."""
    wrong = released.parts("s2")["q4a"].mistakes["entries-counted"].values[0]
    released.hand_in(released.notebook("s1", q1a="maybe"), "one.ipynb")
    released.hand_in(released.notebook("s2", q4a=wrong), "two.ipynb")
    released.grade()
    return released


def staff(room, author="ta", **options):
    return api.Staff(room.hw1, author, **options)


def standing(room):
    return {r.student: (r.status, r.score, r.max) for r in api.grade(room.hw1).students}


def test_an_override_outlives_regrading_and_can_be_withdrawn(marked):
    before = standing(marked)
    arguments = ["s1", "q1a", "0,5", "--reason", "Seen s2 too", "--comment", "Half <b>right</b>."]
    said = autograder("override", "hw1", *arguments, "--author", "Ada", cwd=marked.root).stdout
    assert "s1: 13 of 14 (review) → 13.5 of 14 (graded)" in said
    shutil.rmtree(marked.root / "results")
    assert standing(marked) == before | {"s1": ("graded", Fraction("13.5"), 14)}
    page = marked.hw1.feedback("s1").read_text(encoding="utf-8")
    assert "Half &lt;b&gt;right" in page
    assert "Seen s2" not in page
    shown = autograder("show", "hw1", "--student", "s1", "-q", "1", cwd=marked.root).stdout
    assert all(text in shown for text in ("Ada", "Seen s2 too", "Typed: maybe", "Solution"))
    assert "q2" not in shown
    (line,) = json.loads(autograder("decisions", "hw1", "--json", cwd=marked.root).stdout)
    log = marked.hw1.log.read_bytes()
    autograder("withdraw", "hw1", line["id"], cwd=marked.root)
    assert standing(marked) == before
    assert marked.hw1.log.read_bytes().startswith(log)


def test_the_log_names_no_student_and_no_file(marked):
    marked.enrol("s1", "s2", "s3", name="Grace Hopper")
    staff(marked).override("s1", "q1a", 1, reason="x")
    staff(marked).assign("two.ipynb", "s2")
    staff(marked).excuse("s3")
    log = marked.hw1.log.read_text()
    assert not any(text in log for text in ('"s1', '"s2', '"s3', "Hopper", "ipynb"))
    assert [line.student for line in api.history(marked.hw1)] == ["s1", "s2", "s3"]


def test_an_override_is_flagged_after_a_new_submission(marked):
    staff(marked).override("s2", "q4a", "100%", reason="Fair")
    marked.hand_in((marked.inbox / "two.ipynb").read_bytes(), "again.ipynb")
    assert marked.grade()[0]["s2"].status == "graded"
    marked.hand_in(marked.notebook("s2", q4a="1"), "new.ipynb")
    result = marked.grade()[0]["s2"]
    assert (result.status, result.score) == ("review", 14)
    assert "overridden before the latest submission" in result.note
    staff(marked).override("s2", "q4a", 0, reason="Confirmed")
    assert standing(marked)["s2"] == ("graded", 13, 14)


def test_an_override_follows_the_points_and_needs_no_submission(marked):
    staff(marked).override("s3", "q1", 2, reason="On paper")
    assert standing(marked)["s3"] == ("graded", 2, 14)
    marked.edit("points = 4", "points = 8")
    assert standing(marked)["s3"] == ("graded", 4, 18)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["override", "hw1", "s1", "q1a", "1"], "needs a reason"),
        (["override", "hw1", "s1", "q1a", "2", "--reason", "x"], "from 0 to 1"),
        (["override", "hw1", "s1", "q1", "3/4", "--reason", "x"], "points out of 4"),
        (["override", "hw1", "s1", "q3", "3/4", "--reason", "x"], "share of 3, type 2.25"),
        (["override", "hw1", "s1", "q9", "1", "--reason", "x"], "no question or part 'q9'"),
        (["override", "hw1", "s7", "q1a", "1", "--reason", "x"], "no student 's7'"),
        (["assign", "hw1", "onee.ipynb", "s1"], "Did you mean 'one.ipynb'"),
        (["amend", "hw1", "q4", "--accept", "entries-countd"], "Did you mean 'entries-counted'"),
        (["amend", "hw1", "q4", "--drop", "--credit"], "Give one of"),
        (["extend", "hw1", "s1", "1/2/2030"], "write the date as"),
        (["withdraw", "hw1", "abc"], "no decision"),
    ],
)
def test_a_faulty_decision_is_refused_and_not_kept(marked, arguments, message):
    assert message in autograder(*arguments, cwd=marked.root, status=2).stderr
    assert not marked.hw1.log.exists()


@pytest.mark.parametrize(
    ("amendment", "first", "second", "most"),
    [
        (("q1", "drop"), ("graded", 10), ("graded", 9), 10),
        (("q4a", "drop"), ("review", 12), ("graded", 13), 13),
        (("q1a", "credit"), ("graded", 14), ("graded", 13), 14),
        (("q4", "accept", "entries-counted"), ("review", 13), ("graded", 14), 14),
        (("q4a", "accept", "123456"), ("review", 13), ("graded", 13), 14),
    ],
)
def test_amendments(marked, amendment, first, second, most):
    before = standing(marked)
    planned = staff(marked, dry_run=True).amend(*amendment).changes
    assert not marked.hw1.log.exists()
    assert {row["student"]: row["score"] for row in marked.grades_csv()}["s1"] == "13"
    assert staff(marked).amend(*amendment).changes == planned
    after = standing(marked)
    assert after == {"s1": (*first, most), "s2": (*second, most), "s3": ("missing", 0, most)}
    assert {change.after.student for change in planned} == {
        s for s in after if after[s] != before[s]
    }


def test_another_answer_is_accepted_in_any_spelling(room):
    room.hw1.file.write_text('[[question]]\nkind = "number"\ntext = "?"\nkey = 1')
    room.generate()
    for student, answer in (("s1", "0.667"), ("s2", "0.6")):
        room.hand_in(room.notebook(student, q1=answer), f"{student}.ipynb")
    room.grade()
    assert [c.after.student for c in staff(room).amend("q1", "accept", "2/3").changes] == ["s1"]


def test_an_amendment_follows_its_question_when_it_moves(marked):
    staff(marked).amend("q1", "drop")
    marked.edit("[[question]]", '[[question]]\nkind = "cliques"\n[[question]]')
    marked.generate(replace=True)
    marked.hand_in(marked.notebook("s3"), "three.ipynb")
    marked.grade()
    assert standing(marked) == {
        "s1": ("graded", 10, 10),
        "s2": ("graded", 9, 10),
        "s3": ("graded", 11, 11),
    }


def test_assign_settles_attempts_strangers_and_clutter(marked):
    bare = marked.notebook("s3")
    marked.hand_in(json.dumps(bare).replace(marked.variant("s3").code, "").encode(), "bare.ipynb")
    marked.hand_in(marked.notebook("s2"), "better.ipynb")
    marked.hand_in(b"%PDF", "notes.pdf")
    results, unmatched = marked.grade()
    assert (results["s2"].status, len(unmatched)) == ("review", 2)
    staff(marked).assign(marked.inbox.joinpath("bare.ipynb").as_posix(), "s3")
    staff(marked).assign("two.ipynb", "s2")
    assert standing(marked)["s2"] == ("graded", 13, 14)
    staff(marked).assign("better.ipynb", "s2")
    with pytest.raises(api.InputError, match="It is a PDF"):
        staff(marked).assign("notes.pdf", "s1")
    staff(marked).ignore("*")
    results, unmatched = marked.grade()
    assert [(r.status, r.score) for r in results.values()] == [
        ("review", 13),
        *[("graded", 14)] * 2,
    ]
    assert not unmatched


def test_a_student_who_was_given_anothers_handout(released):
    released.hand_in(released.notebook("s1"), "s1/hw1.ipynb")
    released.hand_in(released.notebook("s1", q2="[]"), "s2/hw1.ipynb")
    assert released.grade()[0]["s2"].status == "review"
    staff(released).assign("s2/hw1.ipynb", "s2")
    staff(released).override("s2", "q2", 1, reason="Near")
    assert standing(released)["s1"] == ("graded", 14, 14)
    assert standing(released)["s2"] == ("graded", 13, 14)


def test_two_assistants_merge_their_logs_in_git(marked):
    def git(*arguments):
        command = ["git", "-c", "user.name=T", "-c", "user.email=t@example.edu", *arguments]
        subprocess.run(command, cwd=marked.root, check=True, capture_output=True)

    def commit(*branch):
        git("add", "-A")
        git("commit", "-m", "Decide")
        git("checkout", *branch)

    git("init", "-b", "ada")
    staff(marked).override("s2", "q2", 2, reason="Before")
    commit("-b", "bob")
    staff(marked, "Bob").override("s1", "q1a", 1, reason="Yes")
    staff(marked, "Bob").override("s2", "q4a", 1, reason="Yes")
    commit("ada")
    staff(marked, "Ada").override("s2", "q4a", 0.5, reason="Half")
    commit("ada")
    git("merge", "bob")
    results = marked.grade()[0]
    assert [result.status for result in results.values()] == ["graded", "review", "missing"]
    assert "both 1 (Bob) and 0.5 (Ada)" in results["s2"].note
    staff(marked).override("s2", "q4a", 1, reason="Agreed")
    assert standing(marked)["s2"] == ("graded", 14, 14)


def test_a_damaged_or_newer_log_stops_grading(marked):
    staff(marked).override("s1", "q1a", 1, reason="x")
    line = marked.hw1.log.read_text()
    for text, message in (
        (line[:30], "line 2 is damaged"),
        (line.replace(":2,", ":3,", 1), "Upgrade"),
    ):
        marked.hw1.log.write_text(line + text)
        with pytest.raises(api.InputError, match=message):
            api.grade(marked.hw1)


def test_another_seed_cannot_lose_decisions_silently(marked):
    staff(marked).excuse("s3")
    (marked.root / "seed.txt").write_text("another")
    with pytest.raises(api.InputError, match=r"another seed\.txt"):
        api.grade(marked.hw1)


def test_only_what_has_changed_is_marked_again(marked):
    def written():
        return {s: marked.hw1.feedback(s).stat().st_ino for s in ("s1", "s2")}

    before = written()
    staff(marked).override("s1", "q1a", 1, reason="x")
    assert written()["s2"] == before["s2"]
    marked.hw1.feedback("s2").unlink()
    marked.course.templates.mkdir(exist_ok=True)
    api.grade(marked.hw1)
    assert marked.hw1.feedback("s2").exists()
    (marked.course.templates / "feedback.html").write_text("Ours")
    api.grade(marked.hw1)
    assert {marked.hw1.feedback(s).read_text() for s in ("s1", "s2")} == {"Ours"}


def apart(room, ours, theirs):
    """As if two assistants decided without knowing of each other, and then merged."""
    room.hw1.log.parent.mkdir(exist_ok=True)
    room.hw1.log.touch()
    common, first = room.hw1.log.read_text(), ours(staff(room, "Ada")).decisions[0]
    merged = room.hw1.log.read_text()
    room.hw1.log.write_text(common)
    theirs(staff(room, "Bob"))
    room.hw1.log.write_text(merged + room.hw1.log.read_text().removeprefix(common))
    return first


def test_a_withdrawal_in_the_middle_of_a_chain_leaves_one_decision(marked):
    def in_force():
        return [line.what for line in api.history(marked.hw1) if line.in_force]

    staff(marked).override("s2", "q2", 0, reason="First")
    (middle,) = staff(marked).override("s2", "q2", 1, reason="Second").decisions
    last = apart(
        marked,
        lambda ada: ada.override("s2", "q2", 2, reason="Third"),
        lambda bob: bob.withdraw(middle.id),
    )
    assert (in_force(), standing(marked)["s2"]) == (["q2 gets 2 of 2"], ("graded", 13, 14))
    staff(marked).withdraw(last.id)
    assert in_force() == ["q2 gets 0 of 2"]


@pytest.mark.parametrize(
    ("ours", "theirs", "statuses"),
    [
        (("amend", "q1", "drop"), ("amend", "q1", "credit"), "review review missing"),
        (("amend", "q1", "drop"), ("amend", "q1", "drop"), "graded graded missing"),
        (("assign", "two.ipynb", "s2"), ("assign", "two.ipynb", "s3"), "review review review"),
        (("assign", "two.ipynb", "s2"), ("ignore", "two.ipynb"), "review review missing"),
        (("extend", "s3", "2030-02-07"), ("excuse", "s3"), "review graded review"),
    ],
)
def test_merged_decisions_that_differ_go_to_review(marked, ours, theirs, statuses):
    def deciding(method, *arguments):
        return lambda assistant: getattr(assistant, method)(*arguments)

    first = apart(marked, deciding(*ours), deciding(*theirs))
    assert [status for status, _, _ in standing(marked).values()] == statuses.split()
    staff(marked).withdraw(first.id)
    assert "review" not in [standing(marked)[student][0] for student in ("s2", "s3")]


def test_a_question_that_was_replaced_can_still_be_amended(marked):
    marked.edit('id = "parameters-1"\nkind = "parameters"', 'kind = "cliques"')
    marked.generate(replace=True)
    said = autograder("amend", "hw1", "q4", "--credit", cwd=marked.root, status=2).stderr
    assert "cliques-1 or parameters-1" in said
    assert not staff(marked, dry_run=True).amend("q2", "credit").changes
    staff(marked).amend("parameters-1:a", "accept", "entries-counted")
    assert standing(marked)["s2"] == ("graded", 14, 14)
    said = autograder("decisions", "hw1", cwd=marked.root).stdout
    assert "parameters-1:a accepts entries-counted" in said


def test_replacing_says_that_an_amendment_stays_behind(marked):
    staff(marked).amend("q4", "credit")
    assert not marked.generate(replace=True).notes
    marked.edit('kind = "parameters"', 'kind = "cliques"')
    assert "parameters-1 is credited only for" in marked.generate(replace=True).notes[0]


def test_an_amendment_does_not_jump_to_a_repeat_of_its_question(room):
    table = '[[question]]\nkind = "open_path"\npoints = {}\n'
    room.hw1.file.write_text(table.format(4) + table.format(6))
    room.generate()
    room.hand_in(room.notebook("s1"), "old.ipynb")
    room.grade()
    staff(room).amend("q1", "drop")
    room.hw1.file.write_text(table.format(6))
    room.generate(replace=True)
    room.hand_in(room.notebook("s2"), "new.ipynb")
    room.grade()
    assert list(standing(room).values()) == [("graded", 6, 6), ("graded", 6, 6), ("missing", 0, 6)]
    assert [room.grades_csv()[0][f"open_path-{n}"] for n in (1, 2)] == ["0", "6"]
    staff(room).amend("open_path-2", "drop")
    assert [most for _, _, most in standing(room).values()] == [0, 0, 0]


def test_an_override_stays_with_its_question_when_that_moves(marked):
    staff(marked).override("s2", "q2", 1, reason="Near")
    marked.edit("[[question]]", '[[question]]\nkind = "cliques"\n[[question]]')
    marked.generate(replace=True)
    with pytest.raises(api.InputError, match="independence-1 or open_path-1"):
        staff(marked).override("s2", "q2", 0, reason="Which?")
    staff(marked).override("s2", "open_path-1", 2, reason="Right after all")
    assert standing(marked)["s2"] == ("graded", 13, 14)
    assert [line.in_force for line in api.history(marked.hw1)] == [False, True]


def test_work_that_was_set_aside_counts_when_its_student_returns(marked):
    before = standing(marked)
    marked.enrol("s1", "s3")
    staff(marked).ignore("*.ipynb")
    assert not marked.grade()[1]
    marked.enrol("s1", "s2", "s3")
    assert standing(marked) == before


def test_amending_one_of_a_choice_among_kinds(room):
    students = [f"s{n}" for n in range(8)]
    room.enrol(*students)
    room.hw1.file.write_text('[[question]]\nkind = ["posterior", "gibbs"]\n')
    room.generate()
    for student in students:
        room.hand_in(room.hw1.handout(student, ".ipynb").read_bytes(), f"{student}.ipynb")
    room.grade()
    for name, action, cause in [
        ("q1a", "credit", "'q1a of gibbs' or 'q1a of posterior'"),
        ("q1", "accept", "name one"),
        ("q1a", "drop", "different maxima"),
        ("q1a of gibs", "credit", "Did you mean 'gibbs'"),
    ]:
        with pytest.raises(api.InputError, match=cause):
            staff(room).amend(name, action)
    changed = {c.after.student for c in staff(room).amend("Q1a of gibbs", "credit").changes}
    assert changed == {s for s in students if room.variant(s).questions[0].kind == "gibbs"}
    assert 0 < len(changed) < len(students)
    assert api.history(room.hw1)[0].what == "q1a of gibbs is credited to all"


def test_a_dry_run_takes_no_file_in(marked):
    path = marked.hand_in(marked.notebook("s3"), "new.ipynb")
    with pytest.raises(api.InputError, match="has not been taken in"):
        staff(marked, dry_run=True).assign(str(path), "s3")
    assert standing(marked)["s3"][0] == "missing"


def test_a_release_says_what_it_means_for_work_still_to_come(marked):
    marked.edit("2030-01-31", "2100-01-01")
    staff(marked).extend("s3", days=1)
    note, extension = staff(marked).release().notes
    assert all(text in note for text in ("2100", "goes to review"))
    assert "extension of s3" in extension


def test_an_export_says_that_it_releases_and_how_to_take_that_back(marked):
    marked.hw1.file.write_text(
        re.sub(r"(?m)^due = .*", "due = 2020-01-01", marked.hw1.file.read_text())
    )
    said = autograder("export", "hw1", "--to", "feedback", cwd=marked.root).stdout
    autograder(*re.search(r"`autograder (withdraw .*)`", said)[1].split(), cwd=marked.root)
    assert not staff(marked).extend("s3", days=1).notes


def test_an_extension_says_if_the_keys_are_out(marked):
    assert not staff(marked).extend("s3", days=1).notes
    staff(marked).release()
    assert not staff(marked).extend("s3", days=2).notes
    assert "goes to review" in staff(marked).extend("s2", days=2).notes[0]


def test_a_late_add_is_told_from_a_stranger(released):
    released.enrol("s1", "s4")
    with pytest.raises(api.InputError, match="s4 has no variant yet"):
        released.variant("s4")


def test_a_score_for_a_whole_question_is_out_of_what_is_left_of_it(marked):
    staff(marked).amend("q4a", "drop")
    staff(marked).override("s2", "q4", 1.5, reason="Nearly")
    assert marked.grades_csv()[1]["q4"] == "1.5"
    staff(marked).amend("q3a", "credit")
    with pytest.raises(api.InputError, match="q3a is credited"):
        staff(marked).override("s2", "q3", 2, reason="Two of which?")


def test_a_question_with_no_points_can_be_settled(marked):
    marked.edit("points = 4", "points = 0")
    staff(marked).override("s1", "q1a", 0, reason="Seen")
    assert standing(marked)["s1"] == ("graded", 10, 10)
