import json

import pytest
from pypdf import PdfReader
from support import autograder, tree

from autograder import api

TITLE = r"<script>alert(1)</script> $5 & 50% #1 a_b ~^ {x} \input{x} [y] -- Å ő"


def retitle(room, title):
    room.edit('"Homework 1"', f"'{title}'")


def test_pages_stand_alone_and_keep_text_as_text(browser, room):
    retitle(room, TITLE)
    room.enrol("s1", name="<i>Name</i>")
    room.generate("notebook", "html")
    room.marks(room.notebook(q1a='"<img src=x onerror=alert(1)>"'))
    page, requests = browser.new_page(viewport={"width": 380, "height": 700}), []
    page.on("request", lambda request: requests.append(request.url))
    paths = [room.hw1.handout("s1", ".html"), room.hw1.key("s1", ".html"), room.hw1.feedback("s1")]
    for path in paths:
        page.goto(path.as_uri())
        assert page.inner_text("h1").endswith(TITLE)
        assert page.locator("script, img, i, merror").count() == 0
        assert page.locator("svg").first.bounding_box()["height"] > 50
        assert page.locator("math").first.bounding_box()["width"] > 10
        assert page.evaluate("document.documentElement.scrollWidth") == 380
    assert requests == [path.as_uri() for path in paths]
    assert '"<img src=x onerror=alert(1)>"' in page.inner_text(".part.review")


@pytest.mark.usefixtures("pdflatex")
def test_a_pdf_keeps_text_as_text(room):
    retitle(room, TITLE + " ก")
    room.enrol("o'neil_#1")
    room.generate("pdf")
    pages = [page.extract_text() for page in PdfReader(room.hw1.handout("o'neil_#1", ".pdf")).pages]
    assert (TITLE + "[U+0E01]").replace(" ", "") in "".join(pages[0].split())
    assert all(room.variant("o'neil_#1").code in page for page in pages)
    assert "Solution" not in "".join(pages)
    assert "Solution" in PdfReader(room.hw1.key("o'neil_#1", ".pdf")).pages[0].extract_text()


@pytest.mark.usefixtures("pdflatex")
def test_every_european_letter_compiles(room):
    retitle(room, " ".join(chr(code) for code in range(0xA1, 0x460) if chr(code).isprintable()))
    room.enrol("s1")
    room.generate("pdf")
    assert "Ł" in PdfReader(room.hw1.handout("s1", ".pdf")).pages[0].extract_text()


def test_asking_for_a_pdf_without_tex_says_how_to_get_it(room):
    error = autograder(
        "generate", "hw1", "--format", "pdf", cwd=room.root, env={"PATH": ""}, status=2
    )
    assert "apt install texlive" in error.stderr
    assert "--format html" in error.stderr
    assert not (room.root / "releases").exists()


def test_a_handout_holds_no_key_and_no_seed(room):
    (room.root / "seed.txt").write_text("a-very-secret-seed")
    room.generate("notebook", "latex", "html")
    handouts = tree(room.root, "handouts")
    assert not any(
        b"secret-seed" in content for content in tree(room.root, "releases", "handouts").values()
    )
    # With every key, mistake and solution of the record changed, the handouts are the same.
    for path in room.root.glob("releases/hw1/variants/*.json"):
        record = json.loads(path.read_bytes())
        for question in record["questions"]:
            question["solution"] = []
            for part in question["parts"]:
                part["mistakes"], answer = {}, part["answer"]
                other = {"yes/no": True, "count": 0, "probability": "0"}.get(answer["type"])
                answer.update({"accepted": [[]]} if other is None else {"key": other})
        path.write_text(json.dumps(record))
    api.regenerate(room.hw1)
    assert tree(room.root, "handouts") == handouts


def test_a_course_overrides_a_template(room):
    (room.root / "templates").mkdir()
    (room.root / "templates/style.css").write_text("h1 { color: teal }")
    room.generate("html")
    assert "color: teal" in room.hw1.handout("s1", ".html").read_text(encoding="utf-8")


@pytest.mark.parametrize("text", ["\n{{ cover.titel }}", "\n{% for %}"])
def test_a_broken_template_is_named_with_its_line(room, text):
    (room.root / "templates").mkdir()
    (room.root / "templates/handout.html").write_text(text)
    with pytest.raises(api.InputError, match=r"handout\.html, line 2"):
        room.generate("html")
