"""What was stored in any format has to open in every later version. Never rewrite these files."""

import shutil
from fractions import Fraction
from pathlib import Path

from autograder import api


def test_format_1(tmp_path):
    """A release with every type of answer, and one simulated student's submission."""
    shutil.unpack_archive(Path(__file__).with_name("format1.zip"), tmp_path)
    assignment = api.Course.open(tmp_path).assignment("hw1")
    (result,) = api.grade(assignment).students
    assert (result.status, result.score, result.max) == ("graded", Fraction("215/28"), 11)
    api.regenerate(assignment, ["notebook", "latex", "html"])
    assert result.variant in assignment.handout("s1", ".tex").read_text(encoding="utf-8")
