"""Grading finds the variant and written answers in whatever words a course's templates use."""

import json
import re
import shutil

import pytest
from support import Classroom, cell_of, code_cell, markdown_cell

from autograder import api

HOMEWORK = """
[[question]]
kind = "written"

[[question]]
kind = "parameters"

[[question]]
kind = "written"
text = "Why?"
rubric = ["A counterexample"]
"""
GERMAN = {
    "title.md": "# Blatt\n\nVariante {{ variant.code }}",
    "setup.py": "# Einmal ausführen.\ndef show_answer(name, value, *rest):\n    print(value)",
    "question.md": "## Nr. {{ question.number }}\n\n{{ question.prompt | document }}\n\nZahl: 2",
    "given.py": "# Die Daten.\ngiven{{ question.number }} = {{ question.python }}",
    "part.md": "{{ part.letter }}) {{ part.prompt | document }}\n\n*Antworten Sie unten.*",
    "written.md": "Hier doppelklicken.\n\nFormeln stehen zwischen Dollarzeichen.",
    "answer.py": "# Ihre Antwort:\n{{ name }} = ...\n"
    'show_answer("{{ name }}", {{ name }}, "{{ part.answer.shape }}")'
    "  # Fassung {{ variant.code }}",
}
PROOF = "Sum out $C$.\n\nThen divide."


@pytest.fixture(scope="module", params=["built in", "translated", "without markers"])
def room(request, tmp_path_factory):
    room = Classroom(tmp_path_factory.mktemp("markers") / "course")
    room.hw1.file.write_text(HOMEWORK)
    if request.param == "translated":
        (folder := room.root / "templates/notebook").mkdir(parents=True)
        for name, text in GERMAN.items():
            (folder / f"{name}.j2").write_text(text, encoding="utf-8")
    room.generate()
    if request.param == "without markers":
        for student in ("s1", "s2"):
            remove_markers(room.hw1.handout(student, ".ipynb"))
    return room


def remove_markers(path):
    """This makes it a notebook as they were handed out before there were markers."""
    text = re.sub(r'"<!-- autograder:.*? -->\\n",\s*"\\n",', "", path.read_text(encoding="utf-8"))
    text = re.sub(r'(show_answer\(\\".*)# autograder:', r"\1# Variant ", text)
    path.write_text(re.sub(r"  # autograder:[\w-]+", "", text), encoding="utf-8")


def notebook_of(room, student="s1", **answers):
    return room.notebook(student, q1="...", q3="...", **answers)


def place(notebook, cell_id):
    return next(at for at, cell in enumerate(notebook["cells"]) if cell.get("id") == cell_id)


def graded(room, notebook):
    """Only the source of the cells survives."""
    cells = [{"cell_type": c["cell_type"], "source": c["source"]} for c in notebook["cells"]]
    shutil.rmtree(room.root / "submissions", ignore_errors=True)
    room.hand_in({"cells": cells}, "hw1.ipynb")
    results, unmatched = room.grade()
    assert not unmatched
    return results["s1"], {mark.name: mark for mark in results["s1"].marks}


def test_an_untouched_notebook_is_matched_and_blank(room):
    result, marks = graded(room, json.loads(room.hw1.handout("s1", ".ipynb").read_bytes()))
    assert (result.status, {mark.status for mark in marks.values()}) == ("graded", {"blank"})
    assert api.check(room.inbox / "hw1.ipynb").variant == room.variant().code


@pytest.mark.parametrize("name", ["q1", "q3"])
@pytest.mark.parametrize("where", ["written", "below written", "below part", "new cell"])
def test_a_written_answer_is_found_without_our_words(room, name, where):
    notebook = notebook_of(room)
    if where == "new cell":
        notebook["cells"].insert(place(notebook, f"{name}-answer") + 1, markdown_cell(PROOF))
    else:
        cell = notebook["cells"][place(notebook, f"{name}-{where.removeprefix('below ')}")]
        cell["source"] = [*cell["source"], "\n\n", PROOF] if "below" in where else PROOF
    _, marks = graded(room, notebook)
    assert (marks[name].status, marks[name].typed) == ("review", [PROOF])
    other = marks["q3" if name == "q1" else "q1"]
    assert other.status == ("review" if where == "new cell" else "blank")


def test_a_written_answer_that_may_be_elsewhere_is_not_blank(room):
    notebook = notebook_of(room)
    notebook["cells"].insert(place(notebook, "q2a-answer") + 1, markdown_cell(PROOF))
    assert graded(room, notebook)[1]["q1"].status == "review"
    notebook = notebook_of(room)
    del notebook["cells"][place(notebook, "q1-part")]
    assert graded(room, notebook)[1]["q1"].status == "review"


def test_the_answer_cells_alone_name_the_variant(room):
    cells = [cell for cell in notebook_of(room)["cells"] if cell["id"].endswith("-answer")]
    assert graded(room, {"cells": cells})[1]["q2a"].status == "correct"


def test_a_cell_from_another_variant_is_noticed(room):
    notebook = notebook_of(room)
    notebook["cells"].append(cell_of(notebook_of(room, "s2"), "q1"))
    assert "mixes the variants" in graded(room, notebook)[0].note


def test_text_that_looks_like_a_code_is_no_second_variant(room):
    notebook = notebook_of(room)
    # Some of these have a valid check character.
    numbers = " ".join(f"2023-{year}" for year in range(2000, 2200))
    notebook["cells"] += [code_cell(f"# {numbers}"), markdown_cell(room.variant("s2").code)]
    result, marks = graded(room, notebook)
    assert "mixes" not in result.note
    assert marks["q2a"].status == "correct"


def test_data_that_was_turned_to_markdown_is_still_code(room, sandbox):
    notebook = notebook_of(room, q2a=f"{room.keys()['q2a']} + 0 * len(given2)")
    notebook["cells"][place(notebook, "q2-given")]["cell_type"] = "markdown"
    assert graded(room, notebook)[1]["q2a"].status == "correct"


def test_a_template_may_end_with_the_bare_answer(tmp_path, no_sandbox):
    room = Classroom(tmp_path / "course")
    (folder := room.root / "templates/notebook").mkdir(parents=True)
    (folder / "answer.py.j2").write_text("{{ name }} = ...\n{{ name }}")
    room.generate()
    notebook = room.notebook(q4a="work_it_out()")
    cell_of(notebook, "q4a")["outputs"] = [{"data": {"text/plain": room.keys()["q4a"]}}]
    assert {mark.status for mark in room.marks(notebook).values()} == {"correct"}
