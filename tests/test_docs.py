"""The docs' examples run, and the catalogue is the bank's."""

import re
import runpy
import shlex
from pathlib import Path

from support import autograder

DOCS = Path(__file__).parents[1] / "docs"


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (DOCS / page).read_text(encoding="utf-8"), re.S)


def test_the_instructors_guide(tmp_path):
    first, *commands = [shlex.split(block)[1:] for block in blocks("instructors.md", "sh")]
    autograder(*first, cwd=tmp_path)
    course = tmp_path / "my-course"
    (course / "assignments/hw2.toml").write_text(blocks("instructors.md", "toml")[0])
    (course / "inbox").mkdir()
    said = [autograder(*command, cwd=course).stdout for command in commands]
    assert "Student s04" in said[-1]


def test_the_python_reference(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    examples = blocks("reference.md", "python")
    assert len(examples) == 2
    for example in examples:
        exec(example, {})


def test_the_catalogue_is_current():
    for name, content in runpy.run_path(str(DOCS / "write_catalogue.py"))["pages"]().items():
        # Pictures depend on the version of Pillow.
        current = (
            (DOCS / name).exists()
            if name.endswith(".png")
            else (DOCS / name).read_bytes() == content
        )
        assert current, f"{name} is out of date: run `make catalogue`"


def test_links_lead_somewhere():
    for page in [DOCS.parent / "README.md", *DOCS.rglob("*.md")]:
        for target in re.findall(r"\]\((?!https:)([\w./-]+)[)#]", page.read_text(encoding="utf-8")):
            assert (page.parent / target).exists(), f"{page.name}: {target}"
