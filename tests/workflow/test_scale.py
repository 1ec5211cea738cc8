"""A cluster, a full disk, and runs that go on where they stopped."""

import json
import shutil
import subprocess
import sys
import time
from contextlib import ExitStack

import psutil
import pytest
from support import Classroom, autograder, code_cell, tree

from autograder import api, variant_code

FOLDERS = ("releases", "handouts", "keys", "submissions", "results")
STUDENTS = [f"s{n}" for n in range(40)]


@pytest.fixture
def twins(tmp_path):
    """Two courses that are the same, with a model, a wording and a template of their own."""
    first = Classroom(tmp_path / "first" / "course")
    first.enrol(*STUDENTS)
    first.edit('"posterior"', '"posterior"\nmodel = "models/commute.toml"\nwording = "mine.md"')
    (first.root / "mine.md").write_text("# Solution\nAsk me.")
    first.course.templates.mkdir(exist_ok=True)
    (first.course.templates / "style.css").write_text("p { color: teal }")
    return first, Classroom(
        shutil.copytree(first.root, tmp_path / "second" / "course"), exists=True
    )


@pytest.fixture
def dask(tmp_path, sandbox):
    """A scheduler and two workers on loopback, from which the second course is hidden."""
    hidden = ["bwrap", "--dev-bind", "/", "/", "--tmpfs", tmp_path / "second", "--die-with-parent"]
    (tmp_path / "second").mkdir(exist_ok=True)
    file, command = tmp_path / "scheduler.json", [sys.executable, "-m", "dask"]
    common = ["--host", "127.0.0.1", "--scheduler-file", file, "--no-dashboard"]
    with ExitStack() as stack:

        def start(*arguments):
            process = psutil.Popen(arguments, cwd=tmp_path, stderr=subprocess.DEVNULL)
            stack.callback(lambda: process.poll() is None and process.kill())
            return process

        start(*command, "scheduler", *common, "--port", "0", "--dashboard-address", "127.0.0.1:0")
        workers = [
            start(*hidden, *command, "worker", *common, "--nthreads", "1", "--no-nanny")
            for _ in "12"
        ]
        while not (file.exists() and file.read_text().endswith("}")):
            time.sleep(0.05)
        from distributed import Client

        with Client(address := json.loads(file.read_text())["address"]) as client:
            client.wait_for_workers(2, timeout=60)
        yield address, workers


def test_a_cluster_gives_the_same_bytes_though_a_worker_is_killed(twins, dask, tmp_path):
    (local, remote), (address, workers) = twins, dask
    local.generate("notebook", "latex")
    command = [sys.executable, "-m", "autograder", "generate", "hw1", "--cluster", address]
    with subprocess.Popen(command, cwd=remote.root, stdout=subprocess.DEVNULL) as process:
        while process.poll() is None and not any(remote.root.glob(".cache/hw1/drawn/*/*.json")):
            time.sleep(0.005)
        assert process.poll() is None
        workers[0].kill()
    assert process.returncode == 0
    secret = tmp_path / "secret"
    secret.write_text("1")
    for student in STUDENTS:
        notebook = local.notebook(student, **{"q4a": "seen"} if student == "s1" else {})
        if student == "s1":
            notebook["cells"].insert(
                2, code_cell(f"import os\nseen = 7 + os.path.exists({str(secret)!r})")
            )
        local.hand_in(notebook, f"{student}.ipynb")
    archive = shutil.make_archive(tmp_path / "all", "zip", local.inbox)
    marks = api.grade(local.hw1, [archive]).students[1].marks
    assert [(mark.read, mark.source) for mark in marks if mark.name == "q4a"] == [("7", "run")]
    autograder("grade", "hw1", archive, "--cluster", address, cwd=remote.root)
    assert tree(remote.root, *FOLDERS) == tree(local.root, *FOLDERS)


def test_an_interrupted_run_goes_on_where_it_stopped(twins):
    whole, broken = twins
    whole.generate()
    for student in STUDENTS:
        whole.hand_in(whole.notebook(student), f"{student}.ipynb")
    whole.grade()
    left = {}

    def stopping_in(phase):
        def track(results, description, total):
            left[description] = total
            for number, result in enumerate(results):
                yield result
                if (description, number) == (phase, 24):
                    raise KeyboardInterrupt

        return api.Workers(1, track)

    for phase in ("Drawing", "Writing"):
        with pytest.raises(KeyboardInterrupt):
            broken.generate(workers=stopping_in(phase))
    assert left["Drawing"] == 15
    broken.generate(workers=stopping_in(None))
    with pytest.raises(KeyboardInterrupt):
        api.grade(broken.hw1, [whole.inbox], workers=stopping_in("Marking"))
    api.grade(broken.hw1, workers=stopping_in(None))
    assert (left["Writing"], left["Marking"]) == (15, 15)
    assert tree(broken.root, *FOLDERS) == tree(whole.root, *FOLDERS)


def test_a_late_student_costs_only_their_own_files_and_an_edited_one_comes_back(released):
    before = tree(released.root, "handouts")
    untouched = released.hw1.handout("s2", ".ipynb").stat().st_ino
    time.sleep(0.02)
    released.hw1.handout("s1", ".ipynb").write_text("tried out")
    released.enrol("s1", "s2", "s3", "s4")
    released.generate()
    assert released.hw1.handout("s2", ".ipynb").stat().st_ino == untouched
    assert tree(released.root, "handouts").items() > before.items()
    released.edit("points = 4", "points = 5")
    released.generate()
    assert tree(released.root, "edited") == {"edited/hw1/s1/hw1.ipynb": b"tried out"}


def test_students_who_draw_one_code_get_different_ones(room, monkeypatch):
    original = variant_code.from_digest
    monkeypatch.setattr(
        variant_code, "from_digest", lambda digest: original(bytes([digest[0] % 12] * 7))
    )
    room.enrol(*STUDENTS[:10])
    room.generate()
    assert [room.variant(student).student for student in STUDENTS[:10]] == STUDENTS[:10]


def test_a_full_disk_is_named_and_loses_nothing(twins, sandbox, tmp_path):
    room, expected = twins
    for course in twins:
        course.generate()
    for student in STUDENTS:
        room.hand_in(room.notebook(student), f"{student}.ipynb")
    room.grade()
    small = expected.root / "results"
    small.mkdir()
    grade = [sys.executable, "-m", "autograder", "grade", "hw1", room.inbox]
    limited = ["bwrap", "--dev-bind", "/", "/", "--size", "500000", "--tmpfs", small, *grade]
    done = subprocess.run(limited, cwd=expected.root, capture_output=True, text=True, check=False)
    assert (done.returncode, done.stderr.partition(".")[0]) == (2, "Error: the disk is full")
    api.grade(expected.hw1)
    assert tree(expected.root, *FOLDERS) == tree(room.root, *FOLDERS)
