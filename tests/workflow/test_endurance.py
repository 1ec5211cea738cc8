"""Limits, and runs that are killed or overlap."""

import json
import os
import resource
import shutil
import subprocess
import sys
import time
import zipfile

import psutil
import pytest
from support import code_cell, markdown_cell, tree


def start_grading(room, **options):
    command = [sys.executable, "-m", "autograder", "grade", "hw1", room.inbox, "--json", "-j2"]
    return subprocess.Popen(command, cwd=room.root, stdout=subprocess.PIPE, **options)


def capped():
    resource.setrlimit(resource.RLIMIT_CPU, (60, 60))
    resource.setrlimit(resource.RLIMIT_DATA, (500 * 2**20,) * 2)


def test_huge_and_tangled_files_are_dealt_with_alone_under_a_cap(released, no_sandbox):
    with (
        zipfile.ZipFile(
            released.inbox / "large.zip", "w", zipfile.ZIP_DEFLATED, compresslevel=1
        ) as archive,
        archive.open("large.ipynb", "w") as member,
    ):
        for _ in range(600):
            member.write(bytes(2**20))
    released.hand_in(b'{"cells": [], "x": [' + b"[]," * 20_000_000 + b"[]]}", "lists.ipynb")
    fillers = [
        "(",
        "'\\",
        "\\'",
        " ",
        "q1a = ",
        "q1a ",
        "x;",
        "q1a = x\n",
        "#\n",
        '"""',
        "-,",
        "def f():\n",
    ]
    for n, filler in enumerate(fillers):
        source = "q1a = " + filler * (100_000 // len(filler))
        cells = [code_cell(source), markdown_cell(source), code_cell(f"{source}\nq2 = [a]")]
        released.hand_in({"cells": [*released.notebook("s2")["cells"], *cells]}, f"tangle{n}.ipynb")
    good = released.notebook("s1")
    good["cells"][1]["outputs"] = [{"text": ["12345678\n"] * 4_000_000}]
    released.hand_in(good)
    output, _ = start_grading(released, preexec_fn=capped).communicate()
    grades = json.loads(output)
    assert [(s["status"], s["score"] == 14) for s in grades["students"][:2]] == [
        ("graded", True),
        ("review", False),
    ]
    assert [entry["file"] for entry in grades["unmatched"]] == [
        "large.zip/large.ipynb",
        "lists.ipynb",
    ]


@pytest.fixture
def busy(room):
    students = [f"s{n}" for n in range(40)]
    room.enrol(*students)
    room.generate()
    for student in students:
        room.hand_in(room.notebook(student), f"{student}.ipynb")
    room.grade()
    expected = tree(room.root, "submissions", "results")
    for folder in ("submissions", "results"):
        shutil.rmtree(room.root / folder)
    return room, expected


def test_killed_at_any_moment_it_leaves_only_whole_files_and_no_process(busy):
    room, expected = busy
    for files in (1, 15, 41, 60):
        process = start_grading(room)
        while (
            process.poll() is None
            and sum(
                len(names)
                for folder in ("submissions", "results")
                for *_, names in os.walk(room.root / folder)
            )
            < files
        ):
            time.sleep(0.001)
        workers = psutil.Process(process.pid).children() if process.poll() is None else []
        process.kill()
        process.communicate()
        assert all(w.status() == "zombie" for w in psutil.wait_procs(workers, timeout=3)[1])
        left = tree(room.root, "submissions", "results")
        assert all(expected[name] == left[name] for name in left if "/.unfinished-" not in name)
    start_grading(room).communicate()
    assert tree(room.root, "submissions", "results") == expected


def test_two_runs_at_once(busy):
    room, expected = busy
    processes = [start_grading(room) for _ in range(2)]
    first, second = (process.communicate()[0] for process in processes)
    assert first == second
    assert tree(room.root, "submissions", "results") == expected
