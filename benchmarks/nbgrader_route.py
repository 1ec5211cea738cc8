"""The grading baseline: nbgrader's fastest route, on notebooks of ten answers.

That route is one `nbgrader autograde` per core, each with a course folder of its own, and kernels
that are killed without waiting. Feedback is a further command, which is not timed. Prints seconds.
"""

import os
import random
import shutil
import sys
from pathlib import Path

import nbformat
from measure import CORES, by_numpy, run
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook
from nbgrader.api import Gradebook

BIN = Path(sys.executable).parent
KERNEL = {"kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"}}
KEYS = ["True", "False", "['A', 'C', 'B']", "3 / 8", "17"] * 2


def graded_cell(source, name, is_test):
    roles = {"solution": not is_test, "grade": is_test, "locked": is_test, "task": False}
    tags = {"schema_version": 3, "grade_id": name, **roles} | ({"points": 1} if is_test else {})
    return new_code_cell(source, metadata={"nbgrader": tags})


def release(course):
    cells = []
    for n, key in enumerate(KEYS):
        solution = f"### BEGIN SOLUTION\na{n} = {key}\n### END SOLUTION"
        test = f"### BEGIN HIDDEN TESTS\nassert a{n} == {key}\n### END HIDDEN TESTS"
        cells.append(new_markdown_cell(f"Question {n}"))
        cells += [graded_cell(solution, f"a{n}", False), graded_cell(test, f"q{n}", True)]
    (course / "source/hw").mkdir(parents=True)
    (course / "nbgrader_config.py").write_text("c.CourseDirectory.course_id = 'bench'\n")
    nbformat.write(new_notebook(cells=cells, metadata=KERNEL), course / "source/hw/hw.ipynb")
    run([BIN / "nbgrader", "generate_assignment", "hw"], folders=[course])


def hand_in(course, student, rng, computed):
    notebook = nbformat.read(course / "release/hw/hw.ipynb", as_version=4)
    right = [rng.random() < 0.7 for _ in KEYS]
    for n, cell in enumerate(notebook.cells[1::3]):
        answer = KEYS[n] if right[n] else "None"
        cell.source = f"a{n} = {by_numpy(answer) if computed else answer}"
    (course / "submitted" / student / "hw").mkdir(parents=True)
    nbformat.write(notebook, course / "submitted" / student / "hw/hw.ipynb")
    return sum(right)


def main(folder, students, computed):
    os.environ["PATH"] = f"{BIN}{os.pathsep}{os.environ['PATH']}"
    os.environ["IPYTHONDIR"] = os.environ["JUPYTER_RUNTIME_DIR"] = str(folder / "jupyter")
    release(folder / "course")
    shards = [shutil.copytree(folder / "course", folder / f"shard{n}") for n in range(CORES)]
    rng = random.Random(0)
    expected = [hand_in(shards[n % CORES], f"s{n}", rng, computed) for n in range(students)]
    command = [BIN / "nbgrader", "autograde", "hw", "--Execute.shutdown_kernel=immediate"]
    cost = run(*[command] * CORES, folders=shards)
    for n, score in enumerate(expected):
        with Gradebook(f"sqlite:///{shards[n % CORES] / 'gradebook.db'}", "bench") as book:
            assert book.find_submission("hw", f"s{n}").score == score
    print(cost.seconds)


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]), "--computed" in sys.argv)
