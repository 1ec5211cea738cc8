"""Every course command, on classes of several sizes. Nothing was tuned on these ten kinds."""

import argparse
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZipFile

from classes import AUTOGRADER, HERE, make_course
from measure import CORES, run

KINDS = [
    *("bayes_rule", "relatives", "markov_blanket", "gibbs", "elimination"),
    *("cliques", "partition_function", "gaussian_mixture", "kalman", "explaining_away"),
]
LATER = {
    "`grade`, nothing new": ["grade", "hw"],
    "`show --student`": ["show", "hw", "--student", "s0"],
    "`override`": ["override", "hw", "s0", "q1", "0.5", "--reason", "A benchmark"],
    "`extend`": ["extend", "hw", "s0", "--days", "2"],
    "`amend`": ["amend", "hw", "q2", "--credit"],
    "`report`": ["report", "hw"],
    "`gradebook`": ["gradebook"],
    "`release`": ["release", "hw"],
    "`export --to canvas`": ["export", "hw", "--to", "canvas"],
    "`export --to pickup`": ["export", "hw", "--to", "pickup"],
    "`export --to gradescope`": ["export", "hw", "--to", "gradescope"],
    "`regenerate --student`": ["regenerate", "hw", "--student", "s0"],
    "`links`": ["links"],
    "`erase`": ["erase", "s0", "--yes"],
}


def canvas_row(number):
    return f'"{number}, Student",{1000 + number},s{number},s{number}@example.edu,A,\n'


def costs(course, students, everything):
    def command(*arguments):
        return run([AUTOGRADER, *arguments], folders=[course])

    make_course(course, students, KINDS)
    header = "Student,ID,SIS User ID,SIS Login ID,Section,hw (1)\n    Points Possible,,,,,10\n"
    (course / "roster.csv").write_text(header + "".join(map(canvas_row, range(students))))
    yield "`generate`", command("generate", "hw", *[] if everything else ["--format", "notebook"])
    run([sys.executable, HERE / "simulated_class.py", course])
    with ZipFile(course / "submissions.zip", "w", compression=8, compresslevel=1) as archive:
        for n in range(students):
            notebook = course / f"inbox/s{n}.ipynb"
            archive.write(notebook, f"student_{1000 + n}_{5000 + n}_hw.ipynb")
            notebook.unlink()
    yield "`grade`, a Canvas zip", command("grade", "hw", "submissions.zip")
    with (course / "roster.csv").open("a") as roster:
        roster.write(canvas_row(students))
    yield (
        "`generate`, one late student",
        command("generate", "hw", *[] if everything else ["--format", "notebook"]),
    )
    yield "`grade`, one late file", command("grade", "hw", f"handouts/hw/s{students}/hw.ipynb")
    for name, arguments in LATER.items():
        if everything or arguments[0] in ("show", "override", "report") or "canvas" in arguments:
            yield name, command(*arguments)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("students", type=int, nargs="*", default=[1, 40, 400, 4000])
    parser.add_argument("--main", action="store_true", help="only notebooks, and the main commands")
    arguments, rows = parser.parse_args(), {}
    for students in arguments.students:
        with TemporaryDirectory() as scratch:
            for name, cost in costs(Path(scratch, "course"), students, not arguments.main):
                rows.setdefault(name, []).append(cost)
                print(students, name, cost, file=sys.stderr)
    print(f"Seconds on {CORES} cores, and peak MB for the largest class.\n")
    print(f"| Command | {' | '.join(f'{n:,}' for n in arguments.students)} | MB |")
    print(f"|---{'|--:' * (len(arguments.students) + 1)}|")
    for name, own in rows.items():
        seconds = " | ".join(f"{cost.seconds:.2f}" for cost in own)
        print(f"| {name} | {seconds} | {own[-1].megabytes:.0f} |")


if __name__ == "__main__":
    main()
