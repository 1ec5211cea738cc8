"""The model-written spellings of spellings.txt, typed into real notebooks and graded."""

from pathlib import Path
from string import ascii_lowercase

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


def spellings():
    """For each part, its texts and whether each is `right`, `wrong` or left to `review`."""
    found = {part: [] for part in PARTS.values()}
    text = Path(__file__).with_name("spellings.txt").read_text(encoding="utf-8")
    for section in text.strip().split("\n\n")[1:]:
        heading, *lines = section.split("\n")
        name, truth = heading.strip("[]").split()
        for line in lines:
            typed = line.removeprefix("? ").replace("⏎", "\n")
            found[PARTS[name]].append((typed, "review" if line.startswith("? ") else truth))
    return found


@pytest.fixture(scope="module")
def outcomes(tmp_path_factory):
    """The first student types the first spelling of every part, and so on."""
    room, texts = Classroom(tmp_path_factory.mktemp("awkward") / "course"), spellings()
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
    return [
        (text, truth, marks[student][part].status)
        for part, listed in texts.items()
        for student, (text, truth) in zip(students, listed, strict=False)
    ]


@pytest.mark.parametrize(
    ("truth", "statuses"),
    [("right", {"correct"}), ("review", {"review"}), ("wrong", {"wrong", "partial", "review"})],
)
def test_every_spelling_gets_its_status(outcomes, truth, statuses):
    assert [row for row in outcomes if row[1] == truth and row[2] not in statuses] == []


def test_few_right_answers_go_to_review(outcomes):
    statuses = [status for _, truth, status in outcomes if truth != "wrong"]
    assert len(statuses) >= 300
    assert statuses.count("review") < 0.05 * len(statuses)
