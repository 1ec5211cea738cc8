"""A course to test on, driven as an instructor would."""

import csv
import json
import os
import re
import subprocess
import sys

from autograder import api
from autograder.workflow.simulate import fill_in


def autograder(*arguments, cwd=None, env=None, status=0, within=()):
    """Run the command, and check its exit status."""
    done = subprocess.run(
        [*within, sys.executable, "-m", "autograder", *map(str, arguments)],
        cwd=cwd,
        env=os.environ | (env or {}),
        capture_output=True,
        encoding="utf-8",
        check=False,
        timeout=300,
    )
    assert done.returncode == status, done.stderr
    assert "Traceback" not in done.stderr
    return done


def read_only(root, *arguments, status=0):
    """Run the command on a course that is mounted read-only, which holds for root too."""
    within = ["bwrap", "--dev-bind", "/", "/", "--ro-bind", root, root]
    return autograder(*arguments, "--course", root, status=status, within=within)


def tree(root, *folders):
    """The bytes of every file under these folders."""
    files = [path for folder in folders for path in (root / folder).rglob("*") if path.is_file()]
    assert files
    return {path.relative_to(root).as_posix(): path.read_bytes() for path in files}


def code_cell(source):
    return {
        "cell_type": "code",
        "metadata": {},
        "source": source,
        "outputs": [],
        "execution_count": None,
    }


def saved(notebook, name, text):
    """As if the part's cell had last shown this value."""
    cell_of(notebook, name)["outputs"] = [
        {"output_type": "stream", "name": "stdout", "text": [f"{name}: {text}\n"]}
    ]


def markdown_cell(source):
    return {"cell_type": "markdown", "metadata": {}, "source": source}


def cell_of(notebook, name):
    return next(cell for cell in notebook["cells"] if cell.get("id") == f"{name}-answer")


class Classroom:
    """The sample hw1 asks independence, open_path, posterior, parameters and separation.

    Here the parts of its third and fourth questions have one point each.
    """

    def __init__(self, root, exists=False):
        self.course = api.Course.open(root) if exists else api.Course.create(root, seed="tests")
        self.root, self.inbox = self.course.root, self.course.root.parent / "inbox"
        self.inbox.mkdir(exist_ok=True)
        self.hw1 = self.course.assignment("hw1")
        if not exists:
            self.enrol("s1", "s2", "s3")
            text = self.hw1.file.read_text()
            self.hw1.file.write_text(re.sub(r"points = \[.*", "points = 3", text))

    def enrol(self, *students, name="A Name"):
        with (self.root / "roster.csv").open("w", encoding="utf-8", newline="") as roster:
            csv.writer(roster).writerows([("id", "name"), *[(id_, name) for id_ in students]])

    def edit(self, old, new):
        text = self.hw1.file.read_text()
        assert old in text
        self.hw1.file.write_text(text.replace(old, new, 1), encoding="utf-8")

    def limit(self, settings):
        (self.root / "course.toml").write_text(f"[sandbox]\n{settings}")

    def generate(self, *formats, **options):
        return api.generate(self.hw1, formats or ["notebook"], **options)

    def variant(self, student="s1"):
        return next(api.show(self.hw1, student=student)).variant

    def parts(self, student="s1"):
        return {q.name(part): part for q in self.variant(student).questions for part in q.parts}

    def keys(self, student="s1"):
        return {name: part.answer.key_text() for name, part in self.parts(student).items()}

    def notebook(self, student="s1", **answers):
        """Filled in with the keys, but for these answers."""
        handout = self.hw1.handout(student, ".ipynb").read_bytes()
        return json.loads(fill_in(handout, self.keys(student) | answers))

    def hand_in(self, content, name="hw1.ipynb"):
        path = self.inbox / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else json.dumps(content).encode())
        return path

    def grade(self):
        """Each student's result, and the unmatched files."""
        grades = api.grade(self.hw1, [self.inbox])
        assert not any("grader failed" in result.note for result in grades.students)
        return {result.student: result for result in grades.students}, grades.unmatched

    def marks(self, notebook):
        self.hand_in(notebook)
        return {mark.name: mark for mark in self.grade()[0]["s1"].marks}

    def grades_csv(self):
        with (self.root / "results/hw1/grades.csv").open(encoding="utf-8", newline="") as grades:
            return list(csv.DictReader(grades))
