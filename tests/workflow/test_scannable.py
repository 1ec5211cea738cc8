"""The codes and the boxes of an exam, judged by pictures of its pages."""

import json
import re
import shutil
from importlib.resources import files

import numpy as np
import pypdfium2 as pdfium
import pytest
import zxingcpp
from support import Classroom, autograder, tree

from autograder import api
from autograder.answers import Assignment, Matrix, NodeSet, UnreadableError, YesNo
from autograder.answers.boxes import contents_for, text_from_boxes, tick_values
from autograder.formats.id_grid import id_grid_for
from autograder.paper import EXTRA, Box, Layout, PageCode, code_rects, corner_marks
from autograder.workflow.course.layouts import layouts_of, load_layout

KINDS = ("connection", "hmm", "factor_analysis", "markov_blanket")
SCALE = 150 / 72


def ask(room, head, *kinds):
    room.hw1.file.write_text(head + "".join(f'\n[[question]]\nkind = "{k}"' for k in kinds))


def copy_of(room, tmp_path):
    return Classroom(shutil.copytree(room.root, tmp_path / "course"), exists=True)


def own_template(room, name, *changes):
    text = files("autograder.templates").joinpath(name).read_text()
    for pattern, new in changes:
        text, count = re.subn(pattern, lambda _, new=new: new, text)
        assert count, pattern
    (room.root / "templates").mkdir(exist_ok=True)
    (room.root / "templates" / name).write_text(text)


def picture(page):
    return page.render(SCALE, grayscale=True).to_numpy().squeeze()


def within(pixels, rect, inset=0):
    left, top, right, bottom = (round(SCALE * side) for side in rect)
    return pixels[top + inset : bottom - inset, left + inset : right - inset]


def code_on(page):
    """Both of its codes have to say it, with nothing else printed near them or the marks."""
    pixels, size, texts = picture(page), page.get_size(), []
    for x, y in corner_marks(size):
        mark = within(pixels, (x - 5, y - 5, x + 5, y + 5), -6)
        assert 380 < (mark < 128).sum() < 500
    for rect in code_rects(size):
        around = within(pixels, rect, -8).copy()
        texts += [symbol.text for symbol in zxingcpp.read_barcodes(around)]
        around[6:-6, 6:-6] = 255
        assert around.min() > 200
    assert len(texts) == 2 and texts[0] == texts[1]
    return PageCode.read(texts[0])


def codes_in(path, step=1):
    document = pdfium.PdfDocument(path)
    return [code_on(document[number]) for number in range(0, len(document), step)]


def checked_layout(room, path):
    """The one that the file's codes name. Each of its boxes is an empty frame on the page."""
    document, codes = pdfium.PdfDocument(path), codes_in(path)
    layout = load_layout(room.hw1, codes[0].variant, codes[0].layout)
    assert [code.page for code in codes] == list(range(1, layout.pages + 1))
    pages = list(map(picture, document))
    for box in [box for boxes in (*layout.parts.values(), *layout.id_grid) for box in boxes]:
        ink = within(pages[box.page - 1], box.rect, -2) < 200
        assert not ink[6:-6, 6:-6].any(), box
        for edge in (ink[:5], ink[-5:], ink.T[:5], ink.T[-5:]):
            assert edge.any(axis=0)[3:-3].all(), box
    return layout


def label_of(document, box):
    page, (_, top, right, bottom) = document[box.page - 1], box.rect
    height, reach = page.get_height(), 1.3 * (bottom - top)
    text = page.get_textpage().get_text_bounded(right, height - bottom, right + reach, height - top)
    return text.strip()


@pytest.fixture(scope="module")
def exam(tmp_path_factory, pdflatex):
    room = Classroom(tmp_path_factory.mktemp("scannable") / "course")
    ask(room, "versions = 2", *KINDS)
    room.enrol("ab123", "cde45678", "fg9")
    assert room.generate("pdf", "large-print", keys=False).notes == []
    return room


@pytest.mark.parametrize(
    ("suffix", "key"), [(".pdf", "boxes"), ("-large-print.pdf", "large_print_boxes")]
)
def test_show_gives_the_boxes_as_they_are_on_the_page(exam, suffix, key):
    path, variant = exam.hw1.handout("A", suffix), exam.variant("A")
    layout, document = checked_layout(exam, path), pdfium.PdfDocument(path)
    shown = json.loads(autograder("show", "hw1", "--json", cwd=exam.root).stdout)[0]
    parts = [part for question in shown["questions"] for part in question["parts"]]
    assert {"yes/no", "choice", "node set", "matrix", "assignment"} < {p["type"] for p in parts}
    for part in parts:
        boxes = [Box(**box | {"rect": tuple(box["rect"])}) for box in part[key]]
        assert boxes == layout.parts[part["name"]]
        is_ticked = part["type"] in ("yes/no", "choice", "node set")
        assert all(("value" in box) == is_ticked for box in part[key])
        for box in boxes if is_ticked else ():
            assert label_of(document, box)[0] == box.value.replace("[]", "empty")[0]
        answer = variant.answers[part["name"]]
        text = text_from_boxes(answer, boxes, contents_for(answer, boxes, part["key"]))
        assert answer.mark(answer.read(text)).credit == 1
        if part["type"] == "matrix":
            assert boxes == sorted(boxes, key=lambda box: (box.rect[1], box.rect[0]))
    assert not any(pdfium.raw.FPDFPage_GetAnnotCount(page) for page in document)


def test_the_grid_has_each_students_id_under_its_characters(exam):
    layout = layouts_of(exam.hw1, exam.variant("A").code)[-1]
    page = pdfium.PdfDocument(exam.hw1.handout("A", ".pdf"))[0]
    text, above = page.get_textpage(), page.get_height() - layout.id_grid[0][0].rect[1]
    for student, start in {"ab123": "AB123", "cde45678": "CDE456", "fg9": "FG9"}.items():
        ticks = layout.id_ticks(student)
        rows = zip(layout.id_grid, ticks, strict=True)
        rects = [box.rect for row, tick in rows for box in row if box.value == tick]
        headings = [text.get_text_bounded(r[0] + 2, above + 2, r[2] - 2, above + 9) for r in rects]
        assert "".join(headings).replace(" ", "") == start
        assert layout.ids_ticked(ticks, ["ab123", "ab1234", "cde45678", "fg9"]) == [student]


def test_copies_are_numbered_and_keep_their_numbers(exam, tmp_path):
    def pile(room):
        path = room.root / "handouts/hw1/hw1-print.pdf"
        return codes_in(path, layouts_of(room.hw1, letters["A"])[-1].pages), path.stat().st_size

    letters = {letter: exam.variant(letter).code for letter in "AB"}
    before, size = pile(exam)
    assert [(c.variant, c.copy, c.page) for c in before] == [
        (letters[letter], copy, 1) for copy in range(1, 5) for letter in "AB"
    ]
    assert size < 1.5 * sum(exam.hw1.handout(letter, ".pdf").stat().st_size for letter in "AB")
    room = copy_of(exam, tmp_path)
    shutil.rmtree(room.root / "handouts")
    room.edit("versions = 2", "versions = 3")
    room.enrol("ab123", "cde45678", "fg9", *[f"hi{n}" for n in range(8)])
    room.generate("pdf", keys=False)
    after, _ = pile(room)
    assert len(after) == 15
    assert [code for code in after if code.variant in letters.values()][:8] == before


def test_extra_sheets_are_numbered_and_have_a_place_for_the_name(exam):
    document = pdfium.PdfDocument(exam.root / "handouts/hw1/hw1-extra-sheets.pdf")
    (layout,) = layouts_of(exam.hw1, EXTRA)
    assert [code_on(document[number]) for number in (0, 1, 19)] == [
        PageCode(EXTRA, layout.id, copy, page, True) for copy, page in ((1, 1), (1, 2), (10, 2))
    ]
    line = within(picture(document[0]), layout.name.rect, -1)[-4:] < 200
    assert line.any(axis=0).sum() > 800
    assert layout.id_ticks("fg9") == ["F", "G", "9", "", "", ""]


def test_a_reprint_with_other_templates_gets_a_layout_beside_the_first(exam, tmp_path):
    room, code = copy_of(exam, tmp_path), exam.variant("A").code
    first, record = layouts_of(room.hw1, code)[-1], tree(room.root, "releases")
    api.reprint(room.course, code, ["pdf"], out=tmp_path / "same")
    assert tree(room.root, "releases") == record
    # These know nothing of scanning: the text is where the codes go, and no part is named.
    own_template(room, "page.tex", (r"top=<< band >>bp,bottom=<< band >>bp", "top=8mm,bottom=15mm"))
    own_template(room, "question.tex", ("if scanned", "if false"), (r"\{True\}", "{Wahr}"))
    done = api.reprint(room.course, code, ["pdf"], out=tmp_path / "other")
    assert [note for note in done.notes if "scan" in note] == []
    second = checked_layout(room, tmp_path / "other/hw1.pdf")
    assert second.id != first.id and second.parts != first.parts
    assert [box.value for box in second.parts["q2e"]] == ["True", "False"]
    assert second.parts.keys() == first.parts.keys()
    assert layouts_of(room.hw1, code)[-2:] == [second, first]


def test_boxes_are_followed_when_scaled_and_turned_and_doubtful_ones_are_left_out(room, pdflatex):
    ask(room, "versions = 1", "independence")
    (room.root / "templates").mkdir()
    (room.root / "templates/exam.tex").write_text(
        r"""\documentclass{article}\usepackage{graphicx}
        \newcommand{\square}{\framebox(12,12){}}
        \begin{document}
        \answering{q1a}\rotatebox{90}{\tickbox{False}{\square} F \tickbox{True}{\square} T}
        \answering{q1b}\scalebox{2}{\writebox{\framebox(50,20){}}}
        \answering{q1c}\tickbox{Red}{\square} \tickbox{Green}{\square}
        \end{document}"""
    )
    boxes, grid = room.generate("pdf", keys=False).notes
    assert "give q1c, q1d no boxes" in boxes and "id-grid.tex" in grid
    layout = checked_layout(room, room.hw1.handout("A", ".pdf"))
    lower, upper = layout.parts["q1a"]
    assert (lower.value, upper.value) == ("False", "True") and upper.rect[3] < lower.rect[1]
    assert (list(layout.parts), layout.pages) == (["q1a", "q1b"], 2)


def test_a_lost_layout_comes_back_from_the_seed(exam, tmp_path):
    room = copy_of(exam, tmp_path)
    shutil.rmtree(room.root / "releases/hw1/layouts")
    room.generate("pdf", keys=False)
    folders = ("releases/hw1/layouts", "handouts")
    assert tree(room.root, *folders) == tree(exam.root, *folders)


@pytest.mark.parametrize("paper", ["a4", "letter"])
@pytest.mark.parametrize("pattern", ["{n}000000000", "{letter}x{n}.b@example.edu"])
def test_no_page_of_the_sample_exams_is_lost_to_the_grid(room, paper, pattern):
    (room.root / "course.toml").write_text(f'paper = "{paper}"')
    room.enrol(*[pattern.format(n=n, letter=letter) for n, letter in enumerate("abcdefg")])
    midterm = room.course.assignment("midterm")
    api.generate(midterm, ["latex"], keys=False)
    body = midterm.handout("A", ".tex").read_text().partition(r"\begin{document}")[2]
    assert len(re.findall(r"\\clearpage|\\end\{exampage\}", body)) == 4


@pytest.mark.parametrize(
    "ids",
    [
        ["s01", "s02", "s10"],
        ["7", "123456789", "0123"],
        ["2023CS10123", "2023CS10124", "2024EE10123", "2022MT50001"],
        ["u-000000000000123", "u-000000000000124", "u-000000000001124"],
        ["zoë.li@example.edu", "bo@example.edu", "Max_Okafor@example.edu"],
    ],
)
def test_everyone_can_tick_an_id_of_their_own(ids):
    grid = id_grid_for(ids)
    rows = [[Box(1, (0, 0, 0, 0), character) for character in row] for row in grid.rows]
    layout = Layout("", (0, 0), 1, {}, id_grid=rows, id_start=len(grid.prefix))
    for student in ids:
        ticks = layout.id_ticks(student)
        assert all(tick in row for tick, row in zip(ticks, grid.rows, strict=True))
        assert layout.ids_ticked(ticks, ids) == [student]
    assert layout.ids_ticked([""] * len(rows), [*ids, "王"]) == []


def read(answer, *contents):
    values = tick_values(answer) or [None] * len(contents)
    text = text_from_boxes(answer, [Box(1, (0, 0, 0, 0), value) for value in values], contents)
    return answer.read(text) if text else None


def test_boxes_make_one_answer_or_none_or_a_doubt():
    nodes, vector = NodeSet(("B",), ("B", "A")), Matrix.of([1, 2])
    assert tick_values(nodes) == tick_values(NodeSet((), ("A", "B"), candidates=("A",)))
    assert read(nodes, "A", "B", "") == ("A", "B")
    assert read(nodes, "", "", "[]") == ()
    assert read(nodes, "", "", "") is None
    assert np.allclose(np.array(read(vector, "0,5", "1/4 + 1"), float), [0.5, 1.25])
    assert read(Assignment({"A": "0", "B": "0"}), "1", "0") == (("A", "1"), ("B", "0"))
    for answer, *contents in [
        (nodes, "A", "", "[]"),
        (YesNo(True), "True", "False"),
        (vector, "1, 2", ""),
        (vector, "1,023", "2"),
    ]:
        with pytest.raises(UnreadableError):
            read(answer, *contents)
