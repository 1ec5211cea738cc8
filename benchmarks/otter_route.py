"""Otter-Grader's fastest route without Docker: its API, in one process per core. Prints seconds."""

import os
import random
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path

import nbformat
from measure import CORES, run
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output, new_raw_cell
from nbgrader_route import BIN, KERNEL, KEYS


def release(folder):
    cells = [new_raw_cell("# ASSIGNMENT CONFIG\ngenerate: true\nexport_cell: false")]
    for n, key in enumerate(KEYS):
        test = f'""" # BEGIN TEST CONFIG\nhidden: true\n""" # END TEST CONFIG\na{n} == {key}'
        cells += [new_raw_cell(f"# BEGIN QUESTION\nname: q{n}\npoints: 1"), new_markdown_cell("?")]
        for part, cell in (
            ("SOLUTION", new_code_cell(f"# answer\na{n} = {key} # SOLUTION")),
            (
                "TESTS",
                new_code_cell(test, outputs=[new_output("execute_result", {"text/plain": "True"})]),
            ),
        ):
            cells += [new_raw_cell(f"# BEGIN {part}"), cell, new_raw_cell(f"# END {part}")]
        cells.append(new_raw_cell("# END QUESTION"))
    nbformat.write(new_notebook(cells=cells, metadata=KERNEL), folder / "hw.ipynb")
    run([BIN / "otter", "assign", "--no-run-tests", "hw.ipynb", "dist"], folders=[folder])


def hand_in(folder, student, rng):
    notebook = nbformat.read(folder / "dist/student/hw.ipynb", as_version=4)
    right = [rng.random() < 0.7 for _ in KEYS]
    for n, cell in enumerate(c for c in notebook.cells if c.source.startswith("# answer")):
        cell.source = f"a{n} = {KEYS[n] if right[n] else None}"
    (folder / student).mkdir()
    nbformat.write(notebook, folder / student / "hw.ipynb")
    return sum(right)


def score(folder, student):
    from otter.api import grade_submission

    autograder = next(folder.glob("dist/autograder/*.zip"))
    return grade_submission(str(folder / student / "hw.ipynb"), str(autograder), quiet=True).total


def main(folder, count):
    os.environ["PATH"] = f"{BIN}{os.pathsep}{os.environ['PATH']}"
    os.environ["IPYTHONDIR"] = os.environ["JUPYTER_RUNTIME_DIR"] = str(folder / "jupyter")
    folder.mkdir()
    release(folder)
    rng, students = random.Random(0), [f"s{n}" for n in range(count)]
    expected = [hand_in(folder, student, rng) for student in students]
    start = time.perf_counter()
    with ProcessPoolExecutor(CORES, mp_context=get_context("spawn")) as pool:
        assert list(pool.map(partial(score, folder), students)) == expected
    print(time.perf_counter() - start)


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]))
