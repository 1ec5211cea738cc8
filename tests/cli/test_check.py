import json

import pytest
from support import autograder, cell_of, saved

from autograder import api


def test_it_reads_as_grading_does_with_no_course_at_hand(released, tmp_path, sandbox):
    path = "-".join(released.parts()["q2"].answer.key_value()).lower()
    answers = {"q1a": "yes", "q1b": "...", "q1c": "1", "q2": path, "q3a": "0,375", "q3b": "q3a * 2"}
    notebook = released.notebook(**answers, q4a="2^5-1", q4b="1,023")
    marks = released.marks(notebook)
    alone = released.hand_in(notebook).rename(tmp_path / "mine.ipynb")
    checked = json.loads(autograder("check", alone, "--json", cwd="/", status=1).stdout)
    assert checked["variant"] == released.variant().code
    assert [part["name"] for part in checked["parts"]] == list(marks)
    for part in checked["parts"]:
        mark = marks[part["name"]]
        assert part["status"] == (mark.status if mark.status in ("blank", "review") else "read")
        assert (part["read"] or "") == mark.shown.replace("→", "–").replace("←", "–")
        assert part["source"] == mark.source
    said = autograder("check", alone, status=1).stdout
    assert "q3b   0.75 (run)" in said
    assert "PROBLEM with 1,023: Not readable. 1,023 has two readings" in said


def test_right_and_wrong_look_alike(released):
    key = released.keys()["q1a"]
    said = [
        autograder("check", released.hand_in(released.notebook(q1a=text))).stdout.replace(
            f"q1a   {text}", ""
        )
        for text in (key, str(key == "False"))
    ]
    assert said[0] == said[1]


def test_without_a_sandbox_it_says_what_it_cannot_tell(released, no_sandbox):
    notebook = released.notebook(q4a="total")
    cell_of(notebook, "q4a")["source"].insert(0, "total = 5\n")
    saved(notebook, "q4a", "5")
    cell_of(notebook, "q4b")["source"] = "q4b = 7"
    parts = {part.name: part for part in api.check(released.hand_in(notebook)).parts}
    assert (parts["q4a"].status, parts["q4b"].status) == ("unknown", "unknown")
    assert "saved output shows 5" in parts["q4a"].reason


def test_a_function_is_found(room, sandbox):
    room.hw1.file.write_text(
        '[[question]]\nkind = "code_moralise"\n[[question]]\nkind = "code_inference"'
    )
    room.generate()
    parts = api.check(room.hand_in(room.notebook(q2="..."))).parts
    assert [(part.status, part.read) for part in parts] == [("read", "a function"), ("blank", None)]


@pytest.mark.parametrize(
    ("content", "cause"), [(b"%PDF", "a PDF"), (b'{"cells": []}', "no variant code")]
)
def test_a_file_that_would_not_be_graded(released, content, cause):
    assert cause in autograder("check", released.hand_in(content), status=1).stdout
