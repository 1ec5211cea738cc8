"""Paper exams, judged by their PDFs as other programs read them."""

import json
import re
import shutil
import subprocess
from fractions import Fraction
from io import BytesIO

import pytest
from fontTools.cffLib import CFFFontSet
from fontTools.pens.boundsPen import BoundsPen
from pypdf import PdfReader
from support import Classroom, autograder, tree

from autograder import api
from autograder.formats import pdf
from autograder.workflow.generation.marking_guide import marking_guide

KINDS = (
    *("independence", "open_path", "posterior", "parameters", "separating_set"),
    *("bayes_rule", "most_probable", "graph_from_factors", "topological_order", "moralisation"),
)
NAMES = {"s1": "Nguyễn Thị Ọ̀ṣun", "s2": "Ελένη Щербак 王小明", "s3": r"O'Neil & \relax محمد"}


def ask(room, head, *kinds):
    questions = "".join(f'[[question]]\nkind = "{kind}"\npoints = 6\n' for kind in kinds)
    room.hw1.file.write_text(f'title = "Final"\n{head}\n{questions}', encoding="utf-8")


def enrol(room, names):
    rows = "".join(f"{student},{name}\n" for student, name in names.items())
    (room.root / "roster.csv").write_text(f"id,name\n{rows}", encoding="utf-8")


def pages(path):
    return [" ".join(page.extract_text().split()) for page in PdfReader(path).pages]


def pagination(path):
    return [re.findall(r"Question (\d+)(?::.*?)? 6 points", page) for page in pages(path)]


def codes(room):
    return json.loads((room.root / "releases/hw1/release.json").read_bytes())["variants"]


def copy_of(room, tmp_path):
    return Classroom(shutil.copytree(room.root, tmp_path / "course"), exists=True)


def template(room, name, text):
    (room.root / "templates").mkdir(exist_ok=True)
    (room.root / "templates" / name).write_text(text)


@pytest.fixture(scope="module")
def versions(tmp_path_factory, pdflatex):
    room = Classroom(tmp_path_factory.mktemp("versions") / "course")
    ask(room, "versions = 3", *KINDS)
    assert room.generate("latex", "pdf").notes == []
    return room


@pytest.fixture(scope="module")
def individual(tmp_path_factory, pdflatex):
    room = Classroom(tmp_path_factory.mktemp("individual") / "course")
    (room.root / "course.toml").write_text('paper = "letter"')
    ask(room, 'exam = true\nintro = "No *calculators*."', "posterior", "open_path")
    enrol(room, NAMES)
    room.written = room.generate("latex", "pdf")
    return room


def test_versions_have_a_cover_and_turn_their_pages_together(versions):
    plans = []
    for letter, code in codes(versions).items():
        text = pages(path := versions.hw1.handout(letter, ".pdf"))
        assert len(text) % 2 == 0
        for number, page in enumerate(text, start=1):
            assert page.endswith(f"Version {letter}, {code} Page {number} of {len(text)}")
        assert all(words in text[0] for words in ("Name", "Instructions", "Total", "6 60"))
        plans.append(pagination(path))
    assert plans[0] == plans[1] == plans[2]
    assert [int(number) for page in plans[0] for number in page] == list(range(1, 11))
    assert max(map(len, plans[0])) > 1
    copies = [page for letter in "ABC" for page in pages(versions.hw1.handout(letter, ".pdf"))]
    assert pages(versions.root / "handouts/hw1/hw1-print.pdf") == copies * 3


def test_a_make_up_changes_no_other_version(versions, tmp_path):
    room, folders = copy_of(versions, tmp_path), ("handouts/hw1/A", "handouts/hw1/C", "keys/hw1/B")
    room.edit("versions = 3", "versions = 4")
    room.generate("latex", "pdf")
    assert tree(room.root, *folders) == tree(versions.root, *folders)
    assert pagination(room.hw1.handout("D", ".pdf")) == pagination(room.hw1.handout("A", ".pdf"))


@pytest.mark.parametrize("paper", ["a4", "letter"])
def test_the_sample_midterm_takes_two_sheets(room, paper, pdflatex):
    (room.root / "course.toml").write_text(f'paper = "{paper}"')
    written = api.generate(room.course.assignment("midterm"), ["pdf"], keys=False)
    assert written.notes == []
    assert len(PdfReader(written.for_printing[0].with_name("A") / "midterm.pdf").pages) == 4


def planned(room):
    """The numbers of the questions on each page of version A, from the cover on."""
    assert room.generate("latex").notes == []
    body = room.hw1.handout("A", ".tex").read_text().partition(r"\begin{document}")[2]
    turns = re.split(r"\\clearpage|\\end\{exampage\}", body)[:-1]
    return [re.findall(r"\\begin\{question\}\{(\d+)", page) for page in turns]


def test_a_question_stands_on_the_cover_only_to_save_a_sheet(room):
    ask(room, "versions = 1", "open_path", "open_path")
    assert planned(room) == [[], ["1", "2"]]
    room.hw1.file.write_text(room.hw1.file.read_text() + "working_cm = 12\n")
    assert planned(room) == [["1"], ["2"]]
    room.edit("versions = 1", "versions = 1\ncover_page = true")
    assert planned(room)[0] == []


def test_minutes_and_working_cm_change_the_room_and_no_question(room):
    ask(room, "versions = 2", "open_path", "bayes_rule", "open_path")
    before, drawn = planned(room), codes(room)
    text = room.hw1.file.read_text()
    for setting in ("minutes = 30", "working_cm = 15"):
        room.hw1.file.write_text(text.replace('"bayes_rule"', f'"bayes_rule"\n{setting}'))
        assert ["2"] in planned(room) != before
    room.hw1.file.write_text(text)
    assert (planned(room), codes(room)) == (before, drawn)


def test_working_cm_is_measured_on_the_page(room, pdflatex):
    def second_heading():
        assert room.generate("pdf", keys=False).notes == []
        found = []

        def visit(text, matrix, text_matrix, font, size):
            found.extend([text_matrix[5]] if "Question 2" in text else [])

        for page in PdfReader(room.hw1.handout("A", ".pdf")).pages:
            page.extract_text(visitor_text=visit)
        return found[0] * 2.54 / 72

    ask(room, "versions = 1", "open_path", "open_path")
    room.edit("points = 6", "points = 6\nworking_cm = 1")
    before = second_heading()
    room.edit("working_cm = 1", "working_cm = 3.5")
    assert before - second_heading() == pytest.approx(2.5, abs=0.05)


def test_homework_breaks_its_pages_around_the_room_for_working(room, pdflatex):
    ask(room, "", "posterior", "expressibility", "posterior")
    room.edit("points = 6", "points = 6\nworking_cm = 4")
    room.hw1.file.write_text(room.hw1.file.read_text() + "working_cm = 100\n")
    room.enrol("s1")
    assert room.generate("pdf", keys=False).notes == []
    assert pagination(room.hw1.handout("s1", ".pdf")) == [["1"], ["2"], ["3"], []]


def test_the_cover_has_the_duration_and_the_same_estimates_on_every_copy(room, pdflatex):
    ask(room, "versions = 2\nduration = 45", "posterior", "open_path")
    room.edit('"open_path"', '"open_path"\nminutes = 7.5')
    assert room.generate("pdf", keys=False).notes == []
    covers = [pages(room.hw1.handout(letter, ".pdf"))[0] for letter in "AB"]
    assert all("45 minutes" in cover for cover in covers)
    ((first, total),) = {re.search(r"about (\d+) 7.5 (\S+) Points", c).groups() for c in covers}
    assert float(total) == int(first) + 7.5


@pytest.mark.parametrize("head", ["versions = 1", ""])
def test_too_short_a_duration_is_noted(room, head):
    ask(room, f"{head}\nduration = 30", "open_path")
    room.edit("points = 6", "minutes = 32")
    assert room.generate("latex").notes == []
    room.edit("minutes = 32", "minutes = 40")
    (note,) = room.generate("latex").notes
    assert "40 minutes, but the duration is 30 minutes" in note


def test_the_tex_stands_alone_and_gives_the_same_pages(individual, tmp_path, pdflatex):
    shutil.copy(individual.hw1.handout("s2", ".tex"), tmp_path)
    command = [pdflatex, "-interaction=batchmode", "-halt-on-error", "hw1.tex"]
    subprocess.run(command, cwd=tmp_path, capture_output=True, check=True)
    batched = individual.hw1.handout("s2", ".pdf")
    alone, together = (
        [p.replace(" ", "") for p in pages(f)] for f in (tmp_path / "hw1.pdf", batched)
    )
    assert alone == together
    assert PdfReader(batched).pages[0].mediabox[2:] == [612, 792]
    assert re.search("Answer every question.*No calculators", pages(batched)[0])


def test_every_font_holds_the_outlines_of_its_characters(versions):
    fonts = PdfReader(versions.hw1.key("A", ".pdf")).pages[0]["/Resources"]["/Font"]
    assert len(fonts) > 5
    for font in [reference.get_object() for reference in fonts.values()]:
        program = CFFFontSet()
        program.decompile(BytesIO(font["/FontDescriptor"]["/FontFile3"].get_data()), None)
        encoding = font["/Encoding"]["/Differences"]
        for code, name in zip(encoding[::2], encoding[1::2], strict=True):
            glyph = program[0].CharStrings[name[1:]]
            glyph.draw(pen := BoundsPen(None))
            assert pen.bounds
            assert abs(glyph.width - font["/Widths"][code - font["/FirstChar"]]) < 2


def test_names_are_set_or_else_shown_by_number_and_reported(individual):
    covers = {student: pages(individual.hw1.handout(student, ".pdf"))[0] for student in NAMES}
    assert "NguyễnThị" in covers["s1"].replace(" ", "")
    assert "U+" not in covers["s1"]
    source = individual.hw1.handout("s2", ".tex").read_text(encoding="utf-8")
    assert "Ελένη Щербак" in source
    assert r"\Letter{Щ}{\Outline" in source
    assert r"Neil & \relax [U+0645]" in covers["s3"]
    # Chinese needs a font of the system's. Without one, the page and the notes have to say so.
    reported = [note.split()[1] for note in individual.written.notes]
    assert reported == (["s2", "s3"] if "[U+738B]" in covers["s2"] else ["s3"])
    assert ("[U+738B]" in covers["s2"]) != (r"\Letter{王}{\Outline" in source)


def test_bytes_depend_on_neither_the_batch_nor_the_roster(individual, tmp_path):
    room = copy_of(individual, tmp_path)
    for name in ("handouts", "keys", "assignments"):
        shutil.rmtree(room.root / name)
    (room.root / "roster.csv").unlink()
    api.regenerate(room.hw1, student="s2")
    folders = ("handouts/hw1/s2", "keys/hw1/s2")
    assert tree(room.root, "handouts", "keys") == tree(individual.root, *folders)
    api.regenerate(room.hw1, ["pdf"], keys=False)
    pile = "handouts/hw1/hw1-print.pdf"
    assert (room.root / pile).read_bytes() == (individual.root / pile).read_bytes()


def test_a_class_shares_one_run_and_who_left_is_not_printed(individual, tmp_path, monkeypatch):
    room, runs, run = copy_of(individual, tmp_path), [], pdf._run
    monkeypatch.setattr(pdf, "_run", lambda *arguments: runs.append(1) or run(*arguments))
    enrol(room, {"s1": "Ann", "s4": "Bob", "s5": "Cy"})
    (pile,) = room.generate("pdf", keys=False).for_printing
    assert len(runs) == 1
    assert re.findall(r"Name (\w+) Student ID", " ".join(pages(pile))) == ["Ann", "Bob", "Cy"]


def test_the_markers_table_is_one_page_and_gives_what_grading_gives(versions):
    variant = versions.variant("A")
    text, explained, _ = pages(versions.root / "keys/hw1/A/hw1-marking.pdf")[0].partition(
        "The mistakes, as feedback explains them"
    )
    assert explained
    assert variant.code in text
    rows = {q.name(row.part): row for q, own in marking_guide(variant) for row in own}
    for name, row in rows.items():
        assert "".join(row.right[0].split()) in "".join(text.split()), name
        assert all(mistake in text for mistake in row.part.mistakes)
    assert rows["q3c"].rule == "±0.001; follows as a / b"
    assert len(rows["q2"].right) == len(rows["q2"].part.answer.accepted)
    assert len(rows["q5"].right) == 1 + len(rows["q5"].part.answer.alternatives)
    assert "or any order with" in rows["q9a"].rule
    edges = rows["q10a"].part.answer
    assert any(slip.earns != "0" for slip in rows["q10a"].slips)
    for slip in rows["q10a"].slips:
        credit = edges.mark(edges.read(slip.value.split(" or ")[0])).credit
        assert abs(Fraction(slip.earns) - min(credit, 0.5) * Fraction(6, 4)) < 0.006
    assert "Solution" in pages(versions.hw1.key("A", ".pdf"))[0]


def test_large_print_is_the_same_variant_in_at_least_16_points(individual, tmp_path):
    code = codes(individual)["s1"]
    assert api.reprint(individual.course, code, ["large-print"], out=tmp_path).notes == []
    large, sizes = PdfReader(tmp_path / "hw1-large-print.pdf"), []

    def measure(text, matrix, text_matrix, font, size):
        sizes.extend([size * matrix[0]] * len(text.strip()))

    text = "".join(page.extract_text(visitor_text=measure) for page in large.pages)
    assert min(sizes) >= 16
    assert large.pages[0].mediabox[2:] == pytest.approx([612, 792], abs=0.1)
    assert text.count(f"Variant {code}") == len(large.pages)
    usual = " ".join(pages(individual.hw1.handout("s1", ".pdf")))
    assert re.findall(r"0\.\d+", text) == re.findall(r"0\.\d+", usual)


def test_the_code_on_a_page_reprints_a_replaced_exam(individual, tmp_path):
    room, code = copy_of(individual, tmp_path), codes(individual)["s1"]
    ask(room, 'exam = true\nintro = "Next year."', "posterior", "parameters")
    room.edit("points = 6", "points = 7")
    old = {path.read_bytes() for path in room.root.glob("*/hw1/**/*.pdf")}
    room.generate("latex", replace=True)
    assert old.isdisjoint(path.read_bytes() for path in room.root.glob("*/hw1/**/*.pdf"))
    for name in ("roster.csv", "seed.txt", "assignments/hw1.toml"):
        (room.root / name).unlink()
    typed = code.lower().replace("0", "o").replace("1", "l").split("-")
    assert "since been replaced" in autograder("reprint", *typed, cwd=room.root).stdout
    originals = {path.name: path for path in individual.root.glob("*/hw1/s1/*.pdf")}
    reprints = {p.name: p.read_bytes() for p in (room.root / "exports/hw1" / code).iterdir()}
    assert reprints == {name: path.read_bytes() for name, path in originals.items()}


def test_a_cover_that_was_changed_for_the_make_up_is_reprinted_too(room, tmp_path):
    for head in ('versions = 2\nintro = "In May."', 'versions = 3\nintro = "In August."'):
        ask(room, head, "parameters")
        room.generate("latex")
    for letter, months in {"A": ["August", "May"], "C": ["August"]}.items():
        done = api.reprint(room.course, codes(room)[letter], ["latex"], out=tmp_path / letter)
        texts = [path.read_text() for path in sorted(done.folder.rglob("hw1.tex"), reverse=True)]
        assert [re.search(r"In (May|August)", text)[1] for text in texts] == months
        assert len(done.notes) == len(months) - 1


def test_the_box_for_a_proof_takes_what_is_left_of_its_page(room):
    ask(room, "versions = 2", "written")
    room.generate("latex")
    (spare,) = {
        re.search(r"78mm\+(\d+)pt", room.hw1.handout(letter, ".tex").read_text())[1]
        for letter in "AB"
    }
    assert int(spare) > 150


def test_a_wrong_code_is_explained(individual, versions):
    code = codes(individual)["s1"]
    for typed, message in {
        ("X" if code[0] != "X" else "Y") + code[1:]: f"check character.*Did you mean {code}",
        code[:-1]: "is not a code",
        "oooo oooo": "has the variant 0000-0000",
        codes(versions)["A"]: "No assignment",
    }.items():
        with pytest.raises(api.InputError, match=message):
            api.reprint(individual.course, typed)


def edit_prompt(room, student, question, blocks):
    path = room.root / f"releases/hw1/variants/{codes(room)[student]}.json"
    record = json.loads(path.read_bytes())
    record["questions"][question - 1]["prompt"] += blocks
    path.write_text(json.dumps(record))


@pytest.mark.parametrize("tex", [r"x^1^2", r"\frac{1"])
def test_a_latex_error_names_its_student_and_question(individual, tmp_path, tex):
    room = copy_of(individual, tmp_path)
    edit_prompt(room, "s2", 2, [["equation", tex]])
    with pytest.raises(api.InputError, match=r"Student s2 \(Ελένη.*exam, question 2: pdflatex"):
        api.regenerate(room.hw1, ["pdf"])


def test_a_question_that_is_taller_than_planned_loses_nothing(individual, tmp_path):
    room = copy_of(individual, tmp_path)
    for student, lines in (("s1", 11), ("s2", 45)):
        edit_prompt(room, student, 1, [["paragraph", ["Filler."]]] * lines)
    notes = api.regenerate(room.hw1, ["pdf"], keys=False).notes
    assert [note.split()[1] for note in notes if "Pagination" in note] == ["s2"]
    assert not any("Overfull" in note for note in notes)
    assert pagination(room.hw1.handout("s1", ".pdf")) == pagination(room.hw1.handout("s3", ".pdf"))
    text = pages(room.hw1.handout("s2", ".pdf"))
    assert "".join(text).count("Filler.") == 45
    assert text[-1].endswith(f"Page {len(text)} of {len(text)}")


def test_a_course_replaces_the_template_and_copies_are_still_even(individual, tmp_path):
    room = copy_of(individual, tmp_path)
    own = (
        "\\documentclass{article}\n\\begin{document}\nOurs: << variant.student >>\n\\end{document}"
    )
    template(room, "exam.tex", own)
    (pile,) = api.regenerate(room.hw1, ["pdf"], keys=False).for_printing
    assert pages(pile) == ["Ours: s1 1", "", "Ours: s2 1", "", "Ours: s3 1", ""]


def test_a_logo_in_the_templates_folder_is_printed(individual, tmp_path):
    from PIL import Image

    room = copy_of(individual, tmp_path)
    template(room, "question.tex", r"\includegraphics[width=1cm]{logo}")
    Image.new("L", (8, 8)).save(room.root / "templates/logo.png")
    api.regenerate(room.hw1, ["pdf"], student="s1", keys=False)
    assert PdfReader(room.hw1.handout("s1", ".pdf")).pages[1].images


def test_every_kind_fits_on_paper(room, pdflatex):
    ask(room, "exam = true", *[kind.name for kind in api.all_kinds()])
    room.enrol("s1")
    assert room.generate("pdf", "large-print").notes == []
