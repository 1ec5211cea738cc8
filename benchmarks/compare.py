"""Time whole commands on a class with ten questions, beside their peers, in one run."""

import argparse
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from classes import AUTOGRADER, HERE, TEN_QUESTIONS, grade, make_course
from measure import CORES, median, run

OTTER_SAMPLE = 40


def our_round(course, students):
    make_course(course, students, TEN_QUESTIONS)
    costs = {"generate": run([AUTOGRADER, "generate", "hw"], folders=[course])}
    run([sys.executable, HERE / "simulated_class.py", course])
    costs["grade, typed"] = grade(course, "inbox")
    shutil.rmtree(course / "submissions")
    run([sys.executable, HERE / "simulated_class.py", course, "--computed"])
    costs["grade, computed"] = grade(course, "inbox")
    costs["check"] = run([AUTOGRADER, "check", "handouts/hw/s0/hw.ipynb"], folders=[course])
    costs["show --student"] = run([AUTOGRADER, "show", "hw", "--student", "s0"], folders=[course])
    shutil.rmtree(course)
    return costs


def peer_seconds(python, folder, students):
    """For each of our commands, each peer's time."""

    def route(script, name, count, *options):
        command = [python, HERE / script, folder / name, str(count), *options]
        # Now and then two of a peer's kernels pick the same port, and one dies.
        try:
            said = subprocess.check_output(command)
        except subprocess.CalledProcessError:
            shutil.rmtree(folder / name)
            said = subprocess.check_output(command)
        return float(said.split()[-1]) * students / count

    plain = run([python, HERE / "plain_script.py", folder / "plain", str(students)])
    start = median(run([python.parent / "nbgrader", "--help"]) for _ in range(9)).seconds
    return [
        ("generate", "a plain script", plain.seconds),
        ("grade, typed", "nbgrader", route("nbgrader_route.py", "typed", students)),
        ("grade, typed", "Otter", route("otter_route.py", "otter", min(students, OTTER_SAMPLE))),
        ("grade, computed", "nbgrader", route("nbgrader_route.py", "run", students, "--computed")),
        *[(command, "nbgrader --help", start) for command in ("--help", "check", "show --student")],
    ]


def chart(path, ours, peers):
    from matplotlib.figure import Figure

    rows = peers[:5][::-1]
    figure = Figure((7, 2.9), layout="constrained")
    axes = figure.subplots()
    for shift, colour, label, seconds in (
        (0.2, "#1f4e8c", "autograder", [ours[command].seconds for command, _, _ in rows]),
        (-0.2, "#a9b1bb", "peer", [taken for _, _, taken in rows]),
    ):
        bars = axes.barh(
            [n + shift for n in range(len(rows))], seconds, 0.38, color=colour, label=label
        )
        axes.bar_label(bars, [f" {taken:.3g} s" for taken in seconds], fontsize=8)
    axes.set_yticks(
        range(len(rows)), [f"{command}\nagainst {peer}" for command, peer, _ in rows], fontsize=8
    )
    axes.set(xscale="log", xlabel="Seconds, on a logarithmic scale", xlim=(0.01, 3000))
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False, loc="lower right")
    figure.savefig(path, dpi=110)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--students", type=int, default=400)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument(
        "--peers", type=Path, required=True, help="a Python with peers.txt installed"
    )
    parser.add_argument("--chart", type=Path, help="where to save a chart")
    arguments = parser.parse_args()
    with TemporaryDirectory() as scratch:
        folder, students = Path(scratch), arguments.students
        rounds = [our_round(folder / "course", students) for _ in range(arguments.rounds)]
        ours = {command: median(costs[command] for costs in rounds) for command in rounds[0]}
        ours["--help"] = median(run([AUTOGRADER, "--help"]) for _ in range(9))
        peers = peer_seconds(arguments.peers.absolute(), folder, students)
    print(f"{students} students, {CORES} cores\n")
    print("| Command | Seconds | Peak MB | Peer | Its seconds | Times as fast |")
    print("|---|--:|--:|---|--:|--:|")
    for command, peer, taken in peers:
        seconds, megabytes = ours[command]
        beside = f"{peer} | {taken:.2f} | {taken / seconds:.1f}"
        print(f"| `{command}` | {seconds:.2f} | {megabytes:.0f} | {beside} |")
    if arguments.chart:
        chart(arguments.chart, ours, peers)


if __name__ == "__main__":
    main()
