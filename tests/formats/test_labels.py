"""What every format says around a question's own words."""

import json
import re
from html import unescape

import pytest
from pypdf import PdfReader
from support import Classroom

ASSIGNMENT = r"""
title = "Quiz"
duration = 600
[[question]]
kind = "posterior"
title = '50% <b> & \more#'
points = 2
[[question]]
kind = "posterior"
title = "Weighed"
points = [1, 2.5, 0.5]
all_or_nothing = "parts"
[[question]]
kind = "posterior"
title = "Whole"
points = 9
all_or_nothing = true
[[question]]
kind = "elimination"
title = "Scopes"
"""


@pytest.fixture(scope="module")
def quiz(tmp_path_factory, pdflatex):
    room = Classroom(tmp_path_factory.mktemp("labels") / "course")
    room.enrol("s1")
    room.hw1.file.write_text(ASSIGNMENT)
    assert room.generate("notebook", "html", "pdf", "large-print").notes == []
    return room


def shown(path):
    """Its text, without spaces, which a PDF does not keep."""
    if path.suffix == ".pdf":
        text = "".join(page.extract_text() for page in PdfReader(path).pages)
    elif path.suffix == ".ipynb":
        cells = json.loads(path.read_bytes())["cells"]
        text = unescape("".join(line for cell in cells for line in cell["source"]))
    else:
        page = path.read_text(encoding="utf-8")
        text = unescape(re.sub("<p[^>]* hidden>.*?</p>|<.*?>", "", page))
    return "".join(text.split())


@pytest.mark.parametrize(
    ("place", "suffix"),
    [
        *[("handout", suffix) for suffix in (".pdf", ".html", ".ipynb")],
        *[("key", suffix) for suffix in (".pdf", ".html")],
        ("large_print", ".pdf"),
    ],
)
def test_titles_points_and_rules(quiz, place, suffix):
    text = shown(getattr(quiz.hw1, place)("s1", suffix))
    head, *questions, _ = re.split(r"Question\d:", text)
    assert questions[0].startswith(r"50%<b>&\more#")
    assert re.match(r"Weighed\(?4points,eachpartallornothing", questions[1])
    assert re.match(r"Whole\(?9points,allornothing", questions[2])
    assert [re.findall(r"\([abc]\)[*\[(]+([\d./]+points?)", own) for own in questions] == [
        ["2/3point"] * 3,
        ["1point", "2.5points", "0.5points"],
        [],
    ]
    assert place == "key" or "600minutes" in head


@pytest.mark.parametrize("suffix", [".pdf", ".html"])
def test_a_hint_is_given_once_and_is_no_python(quiz, suffix):
    hints = [part.answer.hint for part in quiz.variant().questions[3].parts]
    assert hints[0] == hints[1] != ""
    text = shown(quiz.hw1.handout("s1", suffix))
    assert text.count("".join(hints[0].split())) == 1
    assert '{"' not in text
