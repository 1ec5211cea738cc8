"""Individual exams of ten questions as PDFs, against one pdflatex run each with TikZ figures.

    python benchmarks/printing.py [--students 400] [--peer 40]

Ours is a whole command, which also joins the PDFs for the print shop. The peer only compiles the
same pages, from files that are written for it beforehand. Its runs are independent, so it is timed
on a sample and scaled. It needs TikZ: texlive-pictures on Debian.
"""

import argparse
import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

from measure import CORES, run

from autograder import api
from autograder.formats import latex

KINDS = (
    *("independence", "open_path", "posterior", "parameters", "separation"),
    *("separating_set", "markov_blanket", "factorisation", "moralisation", "partition_function"),
)
ROUNDS = (
    ("Drawing the questions, and exams", "generate", False),
    ("Exams from the record", "regenerate", False),
    ("Exams, markers' keys and solutions from the record", "regenerate", True),
)


def exam(folder, students):
    course = api.Course.create(folder, seed="printing")
    rows = "".join(f"s{n:04},Student {n}\n" for n in range(students))
    (course.root / "roster.csv").write_text(f"id,name\n{rows}")
    questions = "".join(f'[[question]]\nkind = "{kind}"\n' for kind in KINDS)
    (course.root / "assignments/exam.toml").write_text(f"exam = true\n{questions}")
    return course.assignment("exam")


def in_tikz(figure):
    unit = latex.figure_unit(figure)
    lines = [f"\\begin{{tikzpicture}}[x={unit:.4f}pt,y=-{unit:.4f}pt]"]
    for vertex in figure.vertices:
        style = (
            f"circle,draw,minimum size={260 * unit:.1f}pt,inner sep=0"
            + ",fill=black!25" * vertex.shaded
        )
        lines.append(f"\\node[{style}] at ({vertex.x},{vertex.y}) {{${vertex.name}$}};")
    for line in figure.lines:
        points = " -- ".join(f"({x},{y})" for x, y in line.points)
        lines.append(f"\\draw[{'-latex' * line.arrow}] {points};")
    return "\n".join([*lines, "\\end{tikzpicture}"])


def timed(action):
    """The seconds on the clock, and those of processor time in child processes."""
    start, before = time.perf_counter(), os.times()
    action()
    return time.perf_counter() - start, sum(os.times()[2:4]) - sum(before[2:4])


def ours(root, verb, keys):
    command = [sys.executable, "-m", "autograder", verb, "exam", "--format", "pdf"]
    return timed(lambda: run([*command, "--keys" if keys else "--no-keys"], folders=[root]))


def peer(folder, students, keys):
    assignment = exam(folder, students)
    with patch.object(latex, "_picture", in_tikz):
        api.generate(assignment, ["latex"], keys=keys)
    sources = sorted(assignment.course.root.glob("*/exam/*/*.tex"))
    for source in sources:
        if "tikzpicture" in (text := source.read_text(encoding="utf-8")):
            source.write_text(text.replace("graphicx}", "graphicx,tikz}", 1), encoding="utf-8")

    def pdflatex(source):
        command = ["pdflatex", "-interaction=batchmode", "-halt-on-error", source.name]
        subprocess.run(command, cwd=source.parent, capture_output=True, check=True)

    with ThreadPoolExecutor(CORES) as pool:
        return timed(lambda: list(pool.map(pdflatex, sources)))


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--students", type=int, default=400)
    parser.add_argument("--peer", type=int, default=40, help="how many students to time it on")
    parser.add_argument("--exams-only", action="store_true")
    options = parser.parse_args()
    print(f"{options.students} students, {CORES} cores. Seconds on the clock (of processor time).")
    print("\n| Work | autograder | A run each, with TikZ | Times as fast |\n|---|---|---|---|")
    with TemporaryDirectory() as scratch:
        root, samples = exam(Path(scratch, "ours"), options.students).course.root, {}
        for work, verb, keys in ROUNDS[: 2 if options.exams_only else None]:
            own = ours(root, verb, keys)
            assert len(list(root.glob("*/exam/*/*.pdf"))) == options.students * (3 if keys else 1)
            if keys not in samples:
                samples[keys] = peer(Path(scratch, f"peer-{keys}"), options.peer, keys)
            other = [seconds * options.students / options.peer for seconds in samples[keys]]
            ratios = [theirs / mine for theirs, mine in zip(other, own, strict=True)]
            cells = [f"{clock:.1f} ({processor:.1f})" for clock, processor in (own, other, ratios)]
            print(f"| {work} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
