"""Time whole commands on a class with ten questions, beside their peers, in one run."""

import argparse
import csv
import json
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from measure import CORES, median, run

HERE = Path(__file__).resolve().parent
AUTOGRADER = Path(sys.executable).parent / "autograder"
KINDS = ["independence", "open_path", "posterior", "parameters", "separation"]


def grade(course):
    cost = run([AUTOGRADER, "grade", "hw", "inbox"], folders=[course])
    expected = json.loads((course / "expected.json").read_text())
    with (course / "results/hw/grades.csv").open() as grades:
        for row in csv.DictReader(grades):
            assert abs(float(row["score"]) - expected.pop(row["student"])) < 1e-3, row
    assert not expected
    return cost


def our_round(course, students, computed):
    """On a new course with a new seed."""
    run([AUTOGRADER, "init", course])
    (course / "roster.csv").write_text("id\n" + "".join(f"s{n}\n" for n in range(students)))
    questions = "".join(f'[[question]]\nkind = "{kind}"\ncount = 2\n' for kind in KINDS)
    (course / "assignments/hw.toml").write_text(questions)
    costs = {"generate": run([AUTOGRADER, "generate", "hw"], folders=[course])}
    run([sys.executable, HERE / "simulated_class.py", course])
    costs["grade, typed"] = grade(course)
    if computed:
        shutil.rmtree(course / "submissions")
        run([sys.executable, HERE / "simulated_class.py", course, "--computed"])
        costs["grade, computed"] = grade(course)
        costs["grade, computed, again"] = grade(course)
    costs["check"] = run([AUTOGRADER, "check", "handouts/hw/s0/hw.ipynb"], folders=[course])
    costs["regenerate"] = run([AUTOGRADER, "regenerate", "hw"], folders=[course])
    costs["show --student"] = run([AUTOGRADER, "show", "hw", "--student", "s0"], folders=[course])
    shutil.rmtree(course)
    return costs


def peer_seconds(python, folder, students, computed):
    def nbgrader(name, *options):
        command = [python, HERE / "nbgrader_route.py", folder / name, str(students), *options]
        return float(subprocess.check_output(command))

    return {
        "generate": run(
            [python, HERE / "plain_script.py", folder / "plain", str(students)]
        ).seconds,
        "grade, typed": nbgrader("typed"),
        "grade, computed": computed and nbgrader("computed", "--computed"),
        "--help": median(run([python.parent / "nbgrader", "--help"]) for _ in range(9)).seconds,
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--students", type=int, default=400)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--peers", type=Path, help="a Python that has peers.txt installed")
    parser.add_argument("--typed-only", dest="computed", action="store_false")
    arguments = parser.parse_args()
    with TemporaryDirectory() as scratch:
        folder, students, computed = Path(scratch), arguments.students, arguments.computed
        rounds = [our_round(folder / "course", students, computed) for _ in range(arguments.rounds)]
        ours = {command: median(costs[command] for costs in rounds) for command in rounds[0]}
        ours["--help"] = median(run([AUTOGRADER, "--help"]) for _ in range(9))
        peers = (
            peer_seconds(arguments.peers.absolute(), folder, students, computed)
            if arguments.peers
            else {}
        )
    print(f"{students} students, {CORES} cores\n")
    print("| Command | Seconds | Peak MB | Peer's seconds | Times as fast |\n|---|--:|--:|--:|--:|")
    for command, (seconds, megabytes) in ours.items():
        peer = peers.get(command)
        beside = f"{peer:.2f} | {peer / seconds:.1f}" if peer else " | "
        print(f"| {command} | {seconds:.2f} | {megabytes:.0f} | {beside} |")


if __name__ == "__main__":
    main()
