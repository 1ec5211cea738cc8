"""The guards, against files and a loopback listener that each test sets up."""

import os
import socket
import subprocess
import sys
import venv
from pathlib import Path

import psutil
import pytest
from support import code_cell

from autograder import api
from autograder.grading.sandbox import Job, Limits, Sandbox

pytestmark = pytest.mark.usefixtures("sandbox")


def attempt(source, python=sys.executable, **settings):
    """The error of the cell, and the value that it leaves in `result`."""
    (step,) = Sandbox(Path(python), **settings).run(Job([source], False, ["result"], [])).cells
    return step.error, step.values.get("result")


def test_the_course_and_other_students_are_out_of_sight(released):
    other = released.hand_in(released.notebook("s2"), "other.ipynb")
    paths = [
        str(path) for path in (released.root / "seed.txt", released.root, other, Path(__file__))
    ]
    assert all(map(os.path.exists, paths))
    marks = released.marks(
        released.notebook(q4a=f"sum(map(__import__('os').path.exists, {paths}))")
    )
    assert marks["q4a"].read == "0"


def test_the_home_folder_and_the_environment_are_out_of_sight(tmp_path, monkeypatch):
    (tmp_path / "notes.txt").write_text("private")
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("A_SECRET", "hunter2")
    assert attempt(f"open({str(tmp_path / 'notes.txt')!r})")[0].startswith("FileNotFoundError")
    source = "import glob, os\nown = open('/proc/self/environ').read() + str(os.environ)\n"
    assert attempt(source + "result = ['hunter2' in own, len(glob.glob('/proc/[0-9]*'))]") == (
        "",
        "[False, 2]",
    )


def test_there_is_no_network():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        connect = f"import socket; socket.create_connection({listener.getsockname()}, 2)"
        assert attempt(connect)[0].startswith("ConnectionRefusedError")
        listener.settimeout(0.1)
        with pytest.raises(TimeoutError):
            listener.accept()
        exec(connect + ".close()")
        listener.accept()[0].close()


def test_only_scratch_space_can_be_written_and_it_does_not_last():
    places = [".", "/", "/dev", "/usr/lib", f"{sys.prefix}/lib"]
    source = f"import os\nresult = [os.access(place, os.W_OK) for place in {places}]"
    assert attempt(source + "\nopen('left', 'w')") == ("", "[True, False, False, False, False]")
    assert attempt("open('left')")[0].startswith("FileNotFoundError")


@pytest.mark.parametrize(
    ("source", "error"),
    [
        ("for n in range(30): open(f'f{n}', 'wb').write(bytes(10**7))", "No space left"),
        (
            "import subprocess\nfor n in range(200): subprocess.Popen(['sleep', '9'])",
            "BlockingIOError",
        ),
        ("import autograder", "ModuleNotFoundError"),
    ],
)
def test_limits_that_the_kernel_holds(source, error):
    assert error in attempt(source)[0]


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("while True: pass", "limit of 2 seconds"),
        ("while True:\n  try:\n    while True: pass\n  except BaseException: pass", "2 seconds"),
        ("while True: print('x' * 1000)", "limit of 2 seconds"),
        ("hoard = []\nwhile True: hoard.append(bytearray(10**7))", "limit of 300 MB"),
        ("import os, time\nos.fork(); os.fork()\nhoard = b'x' * 10**8\ntime.sleep(9)", "300 MB"),
        ("import os\nfor n in range(3): os.fork()\nraise ValueError", "Error"),
        ("import os\nwhile True: os.write(3, b' ' * 2**16)", "limit of 4 MB"),
        ("import os; os.write(3, b'nonsense\\n')", "garbling"),
        ("exit()", "SystemExit"),
        ("import os; os._exit(0)", "ended Python"),
        ("import os; os.abort()", "ended Python"),
    ],
)
def test_a_runaway_cell_is_stopped_and_the_other_answers_count(released, source, cause):
    released.limit("seconds = 2\nmemory_mb = 300")
    keys = released.keys()
    notebook = released.notebook(
        q1a=f"bool({keys['q1a']})", q4a="lost", q4b=f"sum([{keys['q4b']}])"
    )
    notebook["cells"].insert(12, code_cell(f"{source}\nlost = 1"))
    marks = released.marks(notebook)
    assert [name for name, mark in marks.items() if mark.status != "correct"] == ["q4a"]
    assert marks["q4a"].status == "review"
    assert cause in marks["q4a"].remark
    assert not [p for p in psutil.Process().children(recursive=True) if p.name() == "bwrap"]


def test_a_notebook_has_a_limit_of_its_own():
    job = Job(["import time; time.sleep(0.2)"] * 100, False, [], [])
    assert (
        "9 seconds for the notebook"
        in Sandbox(Path(sys.executable), Limits(1.5)).run(job).cells[-1].error
    )


@pytest.fixture
def environment(tmp_path):
    venv.create(tmp_path / "env", symlinks=True)
    (packages,) = (tmp_path / "env").glob("lib/*/site-packages")
    return packages


def test_the_instructor_names_the_environment(released, environment, tmp_path):
    released.limit('python = "../env"')
    notebook = released.notebook(q4a="__import__('course_tools').COUNT")
    assert "No module named 'course_tools'" in released.marks(notebook)["q4a"].remark
    (environment / "course_tools.py").write_text(f"COUNT = {released.keys()['q4a']}")
    assert released.marks(notebook)["q4a"].status == "correct"
    released.limit('python = "nowhere"')
    with pytest.raises(api.InputError, match=r"sandbox\.python: there is no"):
        released.grade()


def test_our_package_and_a_course_inside_the_environment_are_covered(environment, tmp_path):
    for folder in ("autograder", "course", "other"):
        (environment / folder).mkdir()
        (environment / folder / "secret.py").touch()
    source = (
        f"import glob\nresult = [p.split('/')[-2] for p in glob.glob('{environment}/*/secret.py')]"
    )
    python = tmp_path / "env/bin/python"
    assert attempt(source, python, private=(environment / "course",)) == ("", "['other']")


def test_a_sandbox_that_does_not_start_runs_nothing(released, tmp_path):
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/bwrap").write_text("#!/bin/sh\necho 'bwrap: No permissions' >&2; exit 1")
    (tmp_path / "bin/bwrap").chmod(0o755)
    released.hand_in(released.notebook(q4a=f"open({str(tmp_path / 'ran')!r}, 'w')"))
    command = [sys.executable, "-m", "autograder", "grade", "hw1", released.inbox]
    said = subprocess.check_output(
        command, cwd=released.root, env={"PATH": str(tmp_path / "bin")}, text=True
    )
    assert "does not start here (bwrap: No permissions). To finish" in said
    assert not (tmp_path / "ran").exists()
