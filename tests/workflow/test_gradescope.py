"""The zip is run as Gradescope runs it, by a Python that has only the libraries that it names."""

import io
import json
import os
import re
import shutil
import subprocess
import venv
import zipfile
from importlib.util import find_spec
from pathlib import Path

import pytest
from support import Classroom, autograder, code_cell, saved

from autograder import api
from autograder.workflow.simulate import simulated_answers

ROSTER = """id,name,email
student-1,Ada Lovelace,Ada@example.edu
student-2,Alan Turing,alan@example.edu
"""
ADA, ALAN = "student-1", "student-2"


def classroom(folder):
    room = Classroom(folder / "course")
    (room.root / "roster.csv").write_text(ROSTER)
    (room.root / "seed.txt").write_text("a-secret-seed")
    room.generate()
    return room


def export(room):
    return api.export(room.hw1, api.Request("gradescope"))


class Gradescope:
    def __init__(self, room, root):
        self.room, self.root = room, root
        with zipfile.ZipFile(export(room).files["Autograder"]) as archive:
            archive.extractall(root / "source")
            mode = archive.getinfo("run_autograder").external_attr >> 16
        Path(shutil.copy(root / "source/run_autograder", root)).chmod(mode)
        venv.create(root / "venv", symlinks=True)
        packages = next(root.glob("venv/lib/*/site-packages"))
        for name in re.findall(r"^\w+", (root / "source/requirements.txt").read_text(), re.M):
            (packages / name).symlink_to(Path(find_spec(name).origin).parent)

    def run(self, files, *emails, fails=False):
        for folder in ("submission", "results"):
            shutil.rmtree(self.root / folder, ignore_errors=True)
            (self.root / folder).mkdir()
        for name, content in files.items():
            path = self.root / "submission" / name
            path.parent.mkdir(exist_ok=True)
            path.write_bytes(as_bytes(content))
        users = [{"email": e, "id": 7, "name": "N"} for e in emails or [" ada@EXAMPLE.edu"]]
        metadata = {"id": 1, "users": users, "previous_submissions": []}
        (self.root / "submission_metadata.json").write_text(json.dumps(metadata))
        done = subprocess.run(
            [self.root / "run_autograder"],
            cwd=self.root,
            env=os.environ | {"AUTOGRADER_ROOT": str(self.root)},
            capture_output=True,
            check=True,
        )
        assert bool(done.stdout or done.stderr) == fails, done.stderr
        results = json.loads((self.root / "results/results.json").read_bytes())
        assert results["visibility"] == results["stdout_visibility"] == "after_published"
        # Only a hidden test keeps the total from the student once grades are published.
        hides_total = any(test["visibility"] == "hidden" for test in results["tests"])
        assert hides_total == (results["extra_data"]["status"] == "review")
        assert hides_total or "output" not in results
        # The total shows unless some test is held back.
        assert len(visible(results)) < len(results["tests"])
        assert not any("score" in test for test in visible(results))
        return results


def as_bytes(content):
    return content if isinstance(content, bytes) else json.dumps(content).encode()


def zipped(files):
    with zipfile.ZipFile(stream := io.BytesIO(), "w") as archive:
        for name, content in files.items():
            archive.writestr(name, as_bytes(content))
    return stream.getvalue()


def visible(results):
    return [test for test in results["tests"] if test["visibility"] == "visible"]


def said(results):
    return "\n".join(test["output"] for test in visible(results))


def by_name(results):
    return {test["name"]: test for test in results["tests"]}


def assert_same_as_grade(results, room, notebook):
    room.hand_in(notebook)
    result, tests = room.grade()[0][ADA], by_name(results)
    assert results["score"] == pytest.approx(float(result.score), abs=1e-4)
    assert results["extra_data"]["status"] == result.status
    for mark in result.marks:
        if mark.status == "review":
            assert "score" not in tests[f"{mark.name}: waiting for staff"]
        else:
            given = tests[mark.name]["score"], tests[mark.name]["max_score"]
            assert given == pytest.approx((float(mark.score), float(mark.points)), abs=1e-4)
            assert all(m.replace("-", " ") in tests[mark.name]["output"] for m in mark.mistakes)
    return result


def assert_unmarked(results, reason):
    assert reason in said(results)
    assert "This is not a zero" in said(results)
    assert "NOT FINAL" in results["output"]
    assert (results["score"], results["extra_data"]["status"]) == (0, "review")
    assert {test["visibility"] for test in results["tests"]} == {"visible", "hidden"}


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("gradescope")
    return Gradescope(classroom(folder), folder / "autograder")


def count_part(room):
    return next(name for name, part in room.parts(ADA).items() if part.answer.shape == "count")


def test_marks_are_those_of_grade(site):
    room = site.room
    answers = simulated_answers(room.variant(ADA), 0) | {"q1a": "perhaps", "q1b": "..."}
    notebook = room.notebook(ADA, **answers)
    results = site.run({"hw1.ipynb": notebook})
    result = assert_same_as_grade(results, room, notebook)
    assert {mark.status for mark in result.marks} >= {"correct", "wrong", "blank", "review"}
    assert "q1a: PROBLEM with perhaps" in said(results)
    assert "q1b: not answered" in said(results)
    assert "NOT FINAL" in results["output"]
    assert re.match("Waiting for staff.*not final", results["tests"][0]["name"])
    assert not re.search("mistake|correct|wrong|answer is", said(results), re.I)


def test_a_saved_output_counts_if_right_and_no_code_runs(site, tmp_path):
    name, seen = count_part(site.room), {}
    key = site.room.keys(ADA)[name]
    for value in (key, "98765"):
        notebook = site.room.notebook(ADA, **{name: "work_it_out()"})
        notebook["cells"].append(code_cell(f"open({str(tmp_path / 'ran')!r}, 'w')"))
        saved(notebook, name, value)
        seen[value] = site.run({"hw1.ipynb": notebook})
    right, other = seen.values()
    assert (right["score"], right["extra_data"]["review"]) == (14, [])
    assert other["extra_data"]["review"] == [name]
    assert "score" not in by_name(other)[f"{name}: waiting for staff"]
    # What the student sees does not tell the two apart.
    assert json.dumps(visible(other)).replace("98765", key) == json.dumps(visible(right))
    assert other.get("output") == right.get("output")
    assert not (tmp_path / "ran").exists()


def test_the_variant_must_be_the_submitters(site):
    files = {"hw1.ipynb": site.room.notebook(ADA)}
    assert_unmarked(site.run(files, "alan@example.edu"), "someone else's")
    stranger = site.run(files, "staff@example.edu")
    assert_unmarked(stranger, "not on the roster")
    assert "14 of 14" in by_name(stranger)["Waiting for staff"]["output"]
    group = site.run(files, "alan@example.edu", "ada@example.edu")
    assert (group["score"], group["extra_data"]["status"]) == (14, "review")


def test_uploads_that_cannot_be_marked(site):
    own, other = site.room.notebook(ADA), site.room.notebook(ALAN)
    assert_unmarked(site.run({}), "No notebook")
    foreign = {"cells": [code_cell("q1a = True")]}
    junk = site.run({"a.ipynb": as_bytes(own)[:900], "b.pdf": b"%PDF-1.7", "c.ipynb": foreign})
    for reason in ("a.ipynb: It is cut off", "b.pdf: It is a PDF", "c.ipynb: It has no variant"):
        assert_unmarked(junk, reason)
    assert_unmarked(site.run({"a.ipynb": own, "b.ipynb": other}), "mixes the variants")


def test_several_files(site):
    own, other = site.room.notebook(ADA), site.room.notebook(ADA, q1a="...")
    packed = zipped({"work/hw1.ipynb": own, ".ipynb_checkpoints/hw1.ipynb": other, "n.txt": b"hi"})
    results = site.run({"work.zip": packed})
    assert (results["score"], results["extra_data"]["status"]) == (14, "graded")
    results = site.run({"a.ipynb": own, "old/b.ipynb": other})
    assert results["extra_data"]["review"] == ["q1a"]
    results = site.run({"a.ipynb": own, "final.ipynb": b"{"})
    assert (results["score"], results["extra_data"]["status"]) == (14, "review")


def test_amendments_replaced_variants_and_written_answers(tmp_path):
    room = classroom(tmp_path)
    name = count_part(room)
    old = room.notebook(ADA, q1a="perhaps", q2="...", **{name: "98765"})
    room.hw1.file.write_text(room.hw1.file.read_text() + '[[question]]\nkind = "written"\n')
    room.edit("points = 4", "points = 8")
    room.generate(replace=True)
    staff = api.Staff(room.hw1, author="Grace Hopper")
    staff.amend("q1a", "credit", reason="Ada complained")
    staff.amend("q5", "drop")
    staff.amend(name, "accept", "98765")
    site = Gradescope(room, tmp_path / "autograder")
    results = site.run({"hw1.ipynb": old})
    decided = {mark.decided for mark in assert_same_as_grade(results, room, old).marks}
    assert decided == {"", "credited", "dropped", "accepted"}
    results = site.run({"hw1.ipynb": room.notebook(ADA, q6='"By the local Markov property."')})
    assert (results["score"], results["extra_data"]["review"]) == (16, ["q6"])
    assert "NOT FINAL" in results["output"]
    assert "points to 17." in export(room).notes[0]

    held = b"".join(path.read_bytes() for path in (site.root / "source").rglob("*.json")).lower()
    for secret in ("student-", "lovelace", "example.edu", "secret-seed", "hopper", "complained"):
        assert secret.encode() not in held


def test_our_own_failure_leaves_results_that_say_so(site, tmp_path):
    broken = Gradescope(site.room, tmp_path)
    rehearsal = [tmp_path / "venv/bin/python", "-m", "autograder.workflow.hosted", "rehearse", ".."]
    assert subprocess.run(rehearsal, cwd=tmp_path / "source", check=False).returncode == 0
    with (tmp_path / "source/autograder/answers/yes_no.py").open("a") as module:
        module.write("YesNo.mark = lambda self, value: 1 / 0\n")
    assert subprocess.run(rehearsal, cwd=tmp_path / "source", check=False).returncode == 1
    results = broken.run({"hw1.ipynb": site.room.notebook(ADA)}, fails=True)
    assert_unmarked(results, "no fault of yours")


def test_refusals(tmp_path):
    room = classroom(tmp_path)
    plain = room.hw1.file.read_text()
    room.hw1.file.write_text(plain + '[[question]]\nkind = "code_moralise"\n')
    room.generate(replace=True)
    refused = autograder("export", "hw1", "--to", "gradescope", cwd=room.root, status=2)
    assert "q6 (code_moralise)" in " ".join(refused.stderr.split())
    assert not list(room.root.glob("exports/hw1/*"))
    room.hw1.file.write_text(plain)
    room.generate(replace=True)
    first = export(room).files["Autograder"].read_bytes()
    assert export(room).files["Autograder"].read_bytes() == first
    (room.root / "roster.csv").write_text(ROSTER.replace("alan@example.edu", ""))
    with pytest.raises(api.InputError, match=f"no e-mail address for {ALAN}"):
        export(room)
    room.hw1.file.write_text("exam = true\n" + plain)
    with pytest.raises(api.InputError, match="is an exam"):
        export(room)
