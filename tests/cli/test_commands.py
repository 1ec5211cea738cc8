import json
import os
import re
import subprocess
import sys

import pytest
from support import autograder


def test_the_demo_says_what_to_open_and_can_run_again(tmp_path):
    said = autograder("demo", cwd=tmp_path).stdout
    assert "9 graded, 1 in review, 2 missing, 1 file not used" in said
    paths = [
        line.split()[-1]
        for line in said.partition("Open these:\n")[2].partition("\n\n")[0].splitlines()
    ]
    assert said.endswith(" serve --course autograder-demo\n")
    assert len(paths) == 5
    assert all((tmp_path / path).is_file() for path in paths)
    assert autograder("demo", cwd=tmp_path).stdout == said


def test_init_draws_a_secret_seed_that_stays_out_of_git(tmp_path):
    for name in "ab":
        autograder("init", tmp_path / name)
    first, second = (tmp_path / name / "seed.txt" for name in "ab")
    assert first.read_text() != second.read_text()
    assert first.stat().st_mode & 0o077 == 0
    ignored = (tmp_path / "a/.gitignore").read_text().split()
    assert {"/seed.txt", "/roster.csv", "/keys/", "/releases/"} <= set(ignored)
    for command in ("init", "demo"):
        assert "not an empty folder" in autograder(command, tmp_path / "a", status=2).stderr


def test_kinds():
    listed = {kind["name"]: kind for kind in json.loads(autograder("kinds", "--json").stdout)}
    assert listed["posterior"]["topic"] == "inference"
    assert listed["posterior"]["options"]["nodes"] == 4
    assert "not-normalised" in listed["posterior"]["mistakes"]
    assert (
        "nodes = 7  Nodes in the graph: a whole number from 6 to 12" in autograder("kinds").stdout
    )


def test_sample():
    arguments = ["sample", "independence", "-n", 3, "--set", "nodes=8", "--seed", "x"]
    questions = json.loads(autograder(*arguments, "--json").stdout)
    assert [(q["id"], len(q["given"]["nodes"])) for q in questions] == [
        ("q1", 8),
        ("q2", 8),
        ("q3", 8),
    ]
    (x,), (y,), _ = questions[0]["given"]["statements"][0].values()
    text = autograder(*arguments).stdout
    assert f"{x} ⊥ {y} ∣" in text
    assert text.count("Solution") == 3


def test_grade_and_show_as_json_from_a_subfolder(released):
    wrong = released.parts()["q3c"].mistakes["not-normalised"].values[0]
    released.hand_in(released.notebook(q3c=wrong))
    released.hand_in(b"", "essay.docx")
    here = released.root / "assignments"
    grades = json.loads(autograder("grade", "hw1", released.inbox, "--json", cwd=here).stdout)
    first, second, _ = grades["students"]
    assert {"student": "s1", "status": "graded", "score": 13, "max": 14}.items() <= first.items()
    mark = {
        "name": "q3c",
        "status": "wrong",
        "score": 0,
        "read": wrong,
        "mistake": "not-normalised",
    }
    assert mark.items() <= first["parts"][7].items()
    assert second["status"] == "missing"
    assert [(u["file"], u["reason"]) for u in grades["unmatched"]] == [
        ("essay.docx", "It is empty.")
    ]

    arguments = ["show", "hw1", "--student", "s1", "--course", released.root]
    (shown,) = json.loads(autograder(*arguments, "--json").stdout)
    part = shown["questions"][2]["parts"][2]
    assert (
        mark | {"key": released.keys()["q3c"], "points": 1, "typed": [wrong]}
    ).items() <= part.items()
    assert shown["variant"] == first["variant"]
    assert "Wrong, 0 of 1. Fits not-normalised." in autograder(*arguments).stdout


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("genrate hw1", "Did you mean .*'generate'"),
        ("generate hw2", "Did you mean 'hw1'"),
        ("generate hw1 --format notebok", "Did you mean 'notebook'"),
        ("generate hw1 --jbos 2", "--jobs"),
        ("show hw1 --student s11", "Did you mean 's1'"),
        ("sample posteriro", "Did you mean 'posterior'"),
        ("sample posterior --set nodes", "OPTION=VALUE"),
        ("grade quiz", "Run `autograder generate quiz` first"),
        ("grade hw1 nowhere", "no file or folder nowhere"),
        ("grade hw1 --course assignments", "no course.toml"),
    ],
)
def test_errors_say_what_to_do(released, arguments, message):
    done = autograder(*arguments.split(), cwd=released.root, status=2)
    assert re.search(message, done.stderr)
    assert done.stdout == ""


def test_a_locale_without_unicode(released):
    released.hand_in(released.notebook(q1a='"å ⊥"'), "å.ipynb")
    env = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    autograder("generate", "hw1", cwd=released.root, env=env)
    assert (
        "1 in review"
        in autograder("grade", "hw1", released.inbox, cwd=released.root, env=env).stdout
    )
    assert "Typed" in autograder("show", "hw1", cwd=released.root, env=env).stdout


def test_a_terminal_gets_a_progress_bar(room):
    ours, theirs = os.openpty()
    command = [sys.executable, "-m", "autograder", "generate", "hw1"]
    subprocess.run(
        command, cwd=room.root, stderr=theirs, env=os.environ | {"TERM": "xterm"}, check=True
    )
    assert b"Drawing" in os.read(ours, 10_000)


@pytest.mark.parametrize(
    ("arguments", "unused"),
    [(["--help"], {"msgspec", "jinja2", "rich"}), (["grade", "hw1"], {"numpy", "PIL"})],
)
def test_a_command_imports_only_what_it_needs(released, arguments, unused):
    log = autograder(*arguments, cwd=released.root, env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr
    imported = {line.split()[-1] for line in log.splitlines()}
    assert "click" in imported
    assert not unused & imported
