"""Each kind in each format, through the Python API: milliseconds a question, in one process."""

import argparse
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter

from autograder import api
from autograder.workflow.simulate import fill_in, simulated_answers

FORMATS = ("notebook", "latex", "html", "pdf")
QUESTIONS = 4


def milliseconds(course, kind, students):
    def timed(step, *arguments, **options):
        start = perf_counter()
        step(assignment, *arguments, **options)
        return 1000 * (perf_counter() - start) / (students * QUESTIONS)

    (course.root / f"assignments/{kind}.toml").write_text(
        f'[[question]]\nkind = "{kind}"\ncount = {QUESTIONS}'
    )
    assignment, inbox = course.assignment(kind), course.root.parent / kind
    times = {"draw": timed(api.generate, [])}
    times |= {name: timed(api.regenerate, [name]) for name in FORMATS}
    inbox.mkdir()
    for variant, _ in api.show(assignment):
        handout = assignment.handout(variant.student, ".ipynb").read_bytes()
        (inbox / f"{variant.student}.ipynb").write_bytes(
            fill_in(handout, simulated_answers(variant, 70))
        )
    return times | {"grade": timed(api.update, [inbox])}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--students", type=int, default=10)
    students = parser.parse_args().students
    with TemporaryDirectory() as scratch:
        course = api.Course.create(Path(scratch, "course"))
        (course.root / "roster.csv").write_text(
            "id\n" + "".join(f"s{n}\n" for n in range(students))
        )
        rows = {kind.name: milliseconds(course, kind.name, students) for kind in api.all_kinds()}
    print("| Step | Median kind | The slowest kinds |\n|---|--:|---|")
    for step in next(iter(rows.values())):
        worst = sorted(rows, key=lambda kind: -rows[kind][step])[:5]
        listed = ", ".join(f"`{kind}` {rows[kind][step]:.0f}" for kind in worst)
        print(f"| {step} | {median(row[step] for row in rows.values()):.1f} | {listed} |")


if __name__ == "__main__":
    main()
