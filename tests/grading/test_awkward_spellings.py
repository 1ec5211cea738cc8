"""The model-written spellings of spellings.txt, typed into real notebooks and graded.

To measure another file of that format:

    PYTHONPATH=tests python tests/grading/test_awkward_spellings.py FILE
"""

import re
import sys
import warnings
from collections import Counter
from pathlib import Path
from string import ascii_lowercase
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np
import pytest
from support import Classroom

KEYS = {
    "probability": "Probability(Fraction(15, 49))",
    "count": "Count(148)",
    "number": "Number(log(Fraction(1, 4)))",
    "yes": "YesNo(True)",
    "choice": "Choice('converging', ('serial', 'diverging', 'converging'))",
    "vector": "Matrix.of([Fraction(n, 13) for n in (4, 5, 4)])",
    "matrix": "Matrix.of([[Fraction(1, 2), Fraction(-1, 4)], [0, 2]])",
    "set": "NodeSet(tuple('ACF'), NODES)",
    "empty": "NodeSet((), NODES)",
    "path": "NodePath((tuple('AHCG'),), NODES, pairs('AH CH CG'))",
    "order": "NodeOrder(tuple('BADC'), NODES, before=pairs('BA AD DC'))",
    "cycle": "NodeCycle(tuple('ADF'), NODES, pairs('AD DF FA'))",
    "edges": "EdgeSet(pairs('AC BD CE'), NODES)",
    "arrows": "EdgeSet(pairs('AC BC CD'), NODES, directed=True)",
    "sets": "SetOfSets(pairs('ABF AC BD'), NODES)",
    "product": "Factorisation((('A', ()), ('B', ('A',)), ('C', ('A', 'B'))), NODES)",
    "states": "Assignment({'A': '0', 'B': '1', 'D': '1'})",
}
PARTS = {name: f"q1{letter}" for name, letter in zip(KEYS, ascii_lowercase, strict=False)}
KIND = f"""
from fractions import Fraction
from autograder.authoring import *
NODES = tuple("ABCDEFGH")
def pairs(text):
    return tuple(map(tuple, text.split()))
def draw(rng):
    return Draft({", ".join(f"Ask('', {key})" for key in KEYS.values())}, given={{}}, work=1)
"""
HEADING = re.compile(r"\[([a-z]+) (right|wrong)\]")
ALLOWED = {"right": {"correct"}, "review": {"review"}, "wrong": {"wrong", "partial", "review"}}


class Outcome(NamedTuple):
    part: str
    text: str
    truth: str
    notebook: str
    form: str


def spellings(file):
    """For each part, its texts and whether each is `right`, `wrong` or left to `review`."""
    found = {part: [] for part in PARTS.values()}
    for line in file.read_text(encoding="utf-8").split("\n"):
        if heading := HEADING.fullmatch(line.strip()):
            texts, truth = found[PARTS[heading[1]]], heading[2]
        elif line and not line.startswith("# "):
            typed = line.removeprefix("? ").replace("⏎", "\n")
            texts.append((typed, "review" if line.startswith("? ") else truth))
    return found


def graded(file, course):
    """Each text, its truth, and its status in a notebook and in a web form.

    The first student types the first spelling of every part, and so on.
    """
    room, texts = Classroom(course), spellings(file)
    students = [f"s{number}" for number in range(max(map(len, texts.values())))]
    room.enrol(*students)
    (room.root / "questions").mkdir(exist_ok=True)
    (room.root / "questions/own.py").write_text(KIND)
    (room.root / "questions/own.md").write_text(
        "# Question\nAnswer.\n" + "# Part\nAnswer.\n" * (len(KEYS) - 1) + "# Solution\nSo."
    )
    room.hw1.file.write_text('[[question]]\nkind = "own"')
    room.generate()
    for n, student in enumerate(students):
        typed = {part: listed[n][0] for part, listed in texts.items() if n < len(listed)}
        room.hand_in(room.notebook(student, **typed), f"{student}.ipynb")
    results, _ = room.grade()
    marks = {student: {m.name: m for m in results[student].marks} for student in students}
    parts = room.parts(students[0])
    return [
        Outcome(part, text, truth, marks[student][part].status, in_a_form(parts[part].answer, text))
        for part, listed in texts.items()
        for student, (text, truth) in zip(students, listed, strict=False)
    ]


def in_a_form(answer, text):
    """A web form and a marker's sheet give the whole text to the answer, and run nothing."""
    value = answer.reading(text)
    if value is None or (verdict := answer.mark(value)).for_staff:
        return "review"
    return {0: "wrong", 1: "correct"}.get(verdict.credit, "partial")


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    return tmp_path_factory.mktemp("awkward") / "course"


@pytest.fixture(scope="module")
def outcomes(course):
    return graded(Path(__file__).with_name("spellings.txt"), course)


@pytest.mark.parametrize("truth", ALLOWED)
def test_every_spelling_gets_its_status(outcomes, truth):
    assert [o for o in outcomes if o.truth == truth and o.notebook not in ALLOWED[truth]] == []


def test_a_form_gives_no_wrong_mark(outcomes):
    allowed = ALLOWED | dict.fromkeys(("right", "review"), ("correct", "review"))
    assert [outcome for outcome in outcomes if outcome.form not in allowed[outcome.truth]] == []


def test_few_right_answers_go_to_review(outcomes):
    statuses = [outcome.notebook for outcome in outcomes if outcome.truth != "wrong"]
    assert len(statuses) >= 300
    assert statuses.count("review") < 0.05 * len(statuses)


def test_a_notebook_warns_of_no_right_answer_that_is_read(course, outcomes, capsys):
    room = Classroom(course, exists=True)
    sources = ["".join(cell["source"]) for cell in room.notebook("s0")["cells"]]
    (setup,) = [source for source in sources if "def show_answer" in source]
    names = {"np": np, **{node: node for node in "ABCDEFGH"}}
    exec(setup, names)
    answers = {name: part.answer for name, part in room.parts("s0").items()}
    shown = []
    for outcome in outcomes:
        answer = answers[outcome.part]
        # Python gives these signs another meaning, and the cell sees only the value.
        is_changed = re.search(r"\^| and | / .* / ", outcome.text)
        if outcome.notebook == outcome.form == "correct" and not is_changed:
            for text in (outcome.text, repr(outcome.text)):
                try:
                    with warnings.catch_warnings(action="ignore"):
                        value = eval(text, names)
                except (SyntaxError, NameError, TypeError, AttributeError):
                    continue
                names["show_answer"](outcome.part, value, answer.shape, answer.details())
                shown.append((text, capsys.readouterr().out))
    assert len(shown) > 700
    assert [text for text, said in shown if "wrong shape" in said] == []


def report(outcomes):
    for place in ("notebook", "form"):
        right, wrong = Counter(), Counter()
        print(f"In a {place}:")
        for outcome in outcomes:
            status, is_wrong = getattr(outcome, place), outcome.truth == "wrong"
            (wrong if is_wrong else right)[status] += 1
            if (status == "correct") == is_wrong:
                print(f"  {'wrong' if is_wrong else 'right'}, but {status}: {outcome.text!r}")
        lost = right.total() - right["correct"] - right["review"]
        print(
            f"Of {right.total()} right answers, {lost} lost marks and {right['review']} "
            f"({right['review'] / right.total():.1%}) went to review. "
            f"Of {wrong.total()} wrong ones, {wrong['correct']} were marked right.\n"
        )


if __name__ == "__main__":
    with TemporaryDirectory() as temporary:
        report(graded(Path(sys.argv[1]), Path(temporary, "course")))
