"""The courses that the benchmarks run on."""

import compileall
import csv
import json
import sys
from pathlib import Path

from measure import run

import autograder

HERE = Path(__file__).resolve().parent
AUTOGRADER = Path(sys.executable).parent / "autograder"
TEN_QUESTIONS = ["independence", "open_path", "posterior", "parameters", "separation"] * 2


def make_course(folder, students, kinds):
    """A new course, with a new seed and the assignment `hw`."""
    # pip compiles the peers when it installs them, but not an editable install.
    compileall.compile_dir(Path(autograder.__file__).parent, quiet=1)
    run([AUTOGRADER, "init", folder])
    rows = "".join(f"s{n},Student {n},s{n}@example.edu\n" for n in range(students))
    (folder / "roster.csv").write_text(f"id,name,email\n{rows}")
    questions = "".join(f'[[question]]\nkind = "{kind}"\n' for kind in kinds)
    (folder / "assignments/hw.toml").write_text(
        f"opens = 2020-01-01\ndue = 2100-01-01\n{questions}"
    )
    return folder


def grade(course, path):
    """The cost of grading the simulated class, whose scores are checked."""
    cost = run([AUTOGRADER, "grade", "hw", path], folders=[course])
    expected = json.loads((course / "expected.json").read_text())
    with (course / "results/hw/grades.csv").open() as grades:
        for row in csv.DictReader(grades):
            assert abs(float(row["score"]) - expected.pop(row["student"])) < 1e-3, row
    assert not expected
    return cost
