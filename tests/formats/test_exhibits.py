"""Captions, and tables and graphs that stand side by side."""

import json
import re

import pytest
from pypdf import PdfReader
from support import Classroom

from autograder.authoring.exhibits import table

WORDING = """
{{ row(picture(graph), table(["x"], [[1]], caption="Short & <b>"),
       table(["y"], [[2], [3], [4]], caption="Tall"), table(["z"], [[5]])) }}
"""


@pytest.fixture(scope="module")
def room(tmp_path_factory, pdflatex):
    room = Classroom(tmp_path_factory.mktemp("exhibits") / "course")
    room.enrol("s1")
    room.hw1.file.write_text(
        f"[[question]]\nkind = 'factorisation'\nwording = '''{WORDING}'''\n"
        "[[question]]\nkind = 'graph_filter'\n"
    )
    assert room.generate("notebook", "html", "pdf").notes == []
    return room


def test_captions_and_tables_are_level_on_paper(room):
    heights = {}

    def visit(text, matrix, text_matrix, font, size):
        for word in text.split():
            heights.setdefault(word, matrix[5] + text_matrix[5])

    PdfReader(room.hw1.handout("s1", ".pdf")).pages[0].extract_text(visitor_text=visit)
    assert heights["Short"] == pytest.approx(heights["Tall"], abs=0.1)
    assert heights["x"] == pytest.approx(heights["z"], abs=0.1)
    assert heights["Short"] > heights["x"]


def test_captions_and_tables_are_level_in_a_browser(room, browser):
    page = browser.new_page()
    page.goto(room.hw1.handout("s1", ".html").as_uri())
    assert page.locator("caption").all_inner_texts() == ["Short & <b>", "Tall"]
    for selector in ("#q1 thead", "#q1 caption", "#q2 figcaption"):
        tops = [element.bounding_box()["y"] for element in page.locator(selector).all()]
        assert max(tops[:3]) - min(tops[:3]) < 2, selector


def test_a_notebook_sets_graphs_side_by_side_and_folds_their_edges(room):
    cells = json.loads(room.hw1.handout("s1", ".ipynb").read_bytes())["cells"]
    first, second = ("".join(cell["source"]) for cell in cells if cell["id"].endswith("-text"))
    assert "**Tall**" in first
    assert re.search(r"^\| !\[Graph 1.*\| !\[Graph 2", second, re.MULTILINE)
    (folded,) = re.findall("<details>.*</details>", second)
    assert folded.count("Edges:") == second.count("Edges:") == second.count("![") > 1


def test_each_piece_of_a_cut_table_has_the_caption():
    cut = table(range(1000, 1030), [range(1000, 1030)] * 30, fit=True, caption="Samples")
    assert [piece.caption for piece in cut.items[:2]] == ["Samples", "Samples (continued)"]
