"""Likely copying, on simulated classes, and shared versions."""

import runpy
from fractions import Fraction
from pathlib import Path

import pytest

from autograder import api
from autograder.answers import Matrix, Probability
from autograder.question import Part, Question
from autograder.slots import Slot
from autograder.workflow.report.key_index import KeyIndex, keys_of
from autograder.workflow.results.saved import csv_text

BENCHMARK = runpy.run_path(str(Path(__file__).parents[2] / "benchmarks/copying.py"))


@pytest.fixture(scope="module")
def simulation():
    kinds = ["posterior", "joint_probability", "bayes_rule", "joint_table"]
    return BENCHMARK["Simulation"](kinds, pool=160, seed="tests")


def test_copying_is_found_and_honest_classes_are_left_alone(simulation):
    assert simulation.false_alarms(classes=40, students=100)[0] <= 1
    assert simulation.found("all probabilities", classes=4, students=100) >= 0.95


def test_a_question_that_everyone_shares_is_no_evidence(simulation):
    picks, attempts = simulation.honest_class(100)
    slip = simulation.drawn[0][2]
    fixed = [(0, 0, 0, 0)] * len(picks)
    texts = [part.answer.key_text() for part in slip.parts]
    wrong = texts, BENCHMARK["marked"](simulation.drawn[0][0], texts)
    assert len(wrong[1]) == 3
    assert simulation.examine(fixed, [[wrong, None, None, None] for _ in attempts])[0] == []


def question(answer):
    slot = Slot.alone("kind", {})
    return Question("q1", slot, {}, "", [], [Part("", [], answer, {})], [])


@pytest.mark.parametrize(
    ("typed", "holders"),
    [
        ("0.257", {1, 2}),
        ("25.7%", {1, 2}),
        ("0.25714", {1}),
        ("9/35", {1}),
        ("0.2571428571428571", {1}),
        ("0.26", set()),
        ("0.258", set()),
        ("0.063", {3}),
        ("3/8", set()),
        ("0.375", {4}),
        ("1e400", None),
    ],
)
def test_a_key_is_recognised_as_it_would_be_typed(typed, holders):
    keys = ["0.9", "9/35", "0.2568", "0.0625", "0.3752"]
    questions, index = [question(Probability(Fraction(key))) for key in keys], KeyIndex()
    for drawn in questions:
        index.add(dict(keys_of(drawn)))
    found = [set(index.holders(wrong)) for wrong in BENCHMARK["marked"](questions[0], [typed])]
    assert found == ([] if holders is None else [holders])


def test_every_entry_of_a_matrix_must_match():
    keys = [[[0, 0], [0, 1]], [[1, Fraction(2, 3)], [3, -4]], [[1, Fraction(2, 3)], [3, 4]]]
    questions, index = [question(Matrix.of(key)) for key in keys], KeyIndex()
    for drawn in questions:
        index.add(dict(keys_of(drawn)))
    (wrong,) = BENCHMARK["marked"](questions[0], ["[[1, 0.667], [3, -4]]"])
    assert set(index.holders(wrong)) == {1}


def test_shared_versions_from_a_typed_answer_sheet(room):
    """Version B is much harder, nobody is recorded with D, and one student answers D."""
    room.enrol(*[f"s{n}" for n in range(25)])
    room.hw1.file.write_text('versions = 4\n[[question]]\nkind = "posterior"\ncount = 2\n')
    room.generate("html")
    keys = {letter: room.keys(letter) for letter in "ACD"}
    keys["B"] = dict.fromkeys(keys["A"], "0")
    sat = [(letter, letter) for letter in "ABC" * 8] + [("A", "D")]
    rows = [
        [f"s{n}", room.variant(recorded).code, *keys[answered].values()]
        for n, (recorded, answered) in enumerate(sat)
    ]
    room.hand_in(csv_text([["id", "version", *keys["A"]], *rows]).encode(), "answers.csv")
    room.grade()
    report = api.report(room.hw1)
    assert (report.versions, report.copying) == (list("ABCD"), [])
    assert [(e.student, e.own, e.other) for e in report.other_version] == [("s24", "A", "D")]
    assert [(c.of, c.differs) for c in report.comparisons] == [
        ("total", True),
        ("q1", True),
        ("q2", True),
    ]
    assert [(g.name, g.students) for g in report.comparisons[0].groups] == [
        ("A", 9),
        ("B", 8),
        ("C", 8),
    ]
    assert "s24" in api.report_page(report)
