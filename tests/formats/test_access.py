import re
from io import BytesIO
from xml.etree.ElementTree import fromstring

import pytest
from msgspec.structs import replace
from pypdf import PdfReader
from rich.console import Console
from support import Classroom

from autograder import api
from autograder.authoring.pictures import Plan, picture
from autograder.document import Equation, Formula, Paragraph, Table
from autograder.formats.html import html, page
from autograder.formats.mathml import mathml
from autograder.formats.terminal import terminal
from autograder.pgm import DAG, UndirectedGraph
from autograder.question import Cover, Variant
from autograder.workflow.audit import write_audit
from autograder.workflow.simulate import simulated_answers

NARROW = {"width": 320, "height": 640}
# axe-core's time goes by the element. It has no rule for the inside of a formula or a picture,
# and one item of a list or row of a table is like the next.
WITHOUT_REPEATS = """() => {
  for (const e of document.querySelectorAll("math")) e.textContent = e.textContent.slice(0, 1);
  const repeats = "svg > *, li + li, tr + tr, p + p, p > :not(:first-child), .ask ~ .ask ~ .ask";
  for (const e of document.querySelectorAll(repeats)) e.remove();
}"""
# Contrast is the slowest rule by far, and depends on the style alone.
ONE_OF_EACH_STYLE = """() => {
  const seen = new Set();
  for (const section of document.querySelectorAll("section")) {
    const before = seen.size;
    for (const e of section.querySelectorAll("[class]")) seen.add(e.getAttribute("class"));
    if (seen.size == before) section.remove();
  }
}"""
ON_A_MODEL = '[[question]]\nkind = "posterior"\nmodel = "house_alarm"\n'


@pytest.fixture(scope="module")
def bank(tmp_path_factory):
    """One student's handout, key and feedback, with a question of every kind."""
    room = Classroom(tmp_path_factory.mktemp("bank") / "course")
    room.enrol("s1")
    questions = [f'[[question]]\nkind = "{kind.name}"\n' for kind in api.all_kinds()]
    room.hw1.file.write_text(f'title = "All"\n{"".join(questions)}{ON_A_MODEL}')
    room.generate("notebook", "html")
    variant = room.variant()
    answers = dict.fromkeys(variant.answers, "...") | simulated_answers(variant, 30)
    code = {name: "..." for name, answer in variant.answers.items() if answer.shape == "function"}
    room.marks(room.notebook(**answers | code))
    return room


def show(browser, document, **options):
    """The document with the style of every page."""
    variant = Variant(2, "CODE", "hw", 1, "s1", [])
    cover = Cover("Course", "Title", None, "UTC", document)
    shown = browser.new_page(**options)
    shown.set_content(page("handout.html", None, cover=cover, variant=variant))
    return shown


def overflow(shown):
    return shown.evaluate("document.documentElement.scrollWidth - innerWidth")


@pytest.mark.parametrize("sheet", ["handout", "key", "feedback"])
def test_every_kind_passes_axe_on_a_phone(browser, axe, bank, sheet):
    place = getattr(bank.hw1, sheet)
    shown = browser.new_page(viewport=NARROW)
    shown.goto((place("s1") if sheet == "feedback" else place("s1", ".html")).as_uri())
    shown.evaluate("document.querySelectorAll('details').forEach(d => d.open = true)")
    assert shown.locator("h2").count() > len(api.all_kinds())
    assert shown.locator("svg").count() == shown.locator("svg + .edges").count() > 40
    assert overflow(shown) == 0
    shown.evaluate(WITHOUT_REPEATS)
    assert axe(shown, rules={"color-contrast": {"enabled": False}}) == []
    shown.evaluate(ONE_OF_EACH_STYLE)
    assert axe(shown, runOnly=["color-contrast"]) == []


def test_the_audit_passes_axe_and_says_in_words_what_is_red(browser, axe, tmp_path):
    (report,) = api.audit_kind("parameters", variants=20)
    report = replace(report, distinct=1)
    write_audit(tmp_path / "audit.html", "parameters", [report])
    shown = browser.new_page(viewport=NARROW)
    shown.goto((tmp_path / "audit.html").as_uri())
    assert "5% unfair" in shown.get_by_role("row", name="As printed").inner_text()
    assert overflow(shown) == 0
    assert axe(shown) == []
    shown.evaluate("document.querySelector('main').append(document.createElement('input'))")
    assert axe(shown) == ["label: <input>"]


def test_an_exam_has_its_version_instructions_points_and_fields(browser, axe, room):
    room.hw1.file.write_text(
        'title = "Final"\nversions = 2\nintro = "### Rules\\n\\nNo calculators."\n'
        '[[question]]\nkind = "independence"\npoints = 6\n[[question]]\nkind = "open_path"\n'
    )
    room.generate("html")
    shown = browser.new_page(viewport={"width": 640, "height": 480})
    shown.goto(room.hw1.handout("B", ".html").as_uri())
    shown.add_style_tag(content="html { font-size: 200% }")
    assert "Version B" in shown.get_by_role("banner").inner_text()
    assert "No calculators." in shown.get_by_role("main").inner_text()
    rows = [row.split("\t") for row in shown.locator(".points tr").all_inner_texts()]
    assert [(row[0].partition(":")[0], row[2]) for row in rows[1:]] == [
        ("Question 1", "6"),
        ("Question 2", "1"),
        ("Total", "7"),
    ]
    assert shown.get_by_label("Answer to question").count() == int(rows[-1][1])
    shown.get_by_label("Answer to question 1, part b").get_by_label("False").check()
    shown.get_by_role("textbox", name="Answer to question 2").fill("maybe")
    assert overflow(shown) == 0
    assert axe(shown) == []
    printed = [sheet.extract_text() for sheet in PdfReader(BytesIO(shown.pdf())).pages]
    assert "maybe" in "".join(printed)
    assert f"Page 2 of {len(printed)}" in printed[1]


def words(figure):
    edges = str(html([figure])).partition('<div class="edges">')[2]
    return re.findall("<li>(.*?)</li>", edges), re.findall("<p>(.*?)</p>", edges)


def test_a_graph_is_also_a_list_of_its_edges():
    graph = DAG(["mu", "x_n", "G"], [("mu", "x_n"), ("G", "x_n")])
    plan = Plan({"mu": (0, 0), "x_n": (1, 0), "G": (2, 0)}, {"N": ["x_n"]}, ["G"], ["mu"])
    edges, facts = words(picture(graph, ["x_n"], plan=plan, dashed=[("G", "x_n")]))
    assert edges == ["μ to x<sub>n</sub>", "G to x<sub>n</sub>"]
    assert facts[1:] == [
        "In the plate N: x<sub>n</sub>.",
        "Constants: μ.",
        "Observed (shaded): x<sub>n</sub>.",
        "Drawn as squares: G.",
    ]
    assert words(picture(DAG(["A", "B"], []))) == ([], ["Nodes: A, B.", "No edges."])
    awkward = UndirectedGraph(["St. Paul, MN", "<b>"], [("St. Paul, MN", "<b>")])
    (edge,) = words(picture(awkward))[0]
    assert sorted(edge.split(" and ")) == ["&lt;b&gt;", "St. Paul,\xa0MN"]


@pytest.mark.parametrize(
    ("rows", "headers"),
    [
        (["A B p", "0 0 5", "0 1 6", "1 0 7", "1 1 8"], "0 0 0 1 1 0 1 1"),
        (["k x y", "1 5 5", "2 5 6"], "1 2"),
        (["p q", "3 7"], ""),
    ],
)
def test_the_columns_that_name_a_row_are_its_headers(rows, headers):
    header, *body = [[[Formula(cell)] for cell in row.split()] for row in rows]
    table = fromstring(html([Table(header, body)]))
    assert len(table.findall(".//th[@scope='col']")) == len(header)
    assert [
        "".join(th.itertext()) for th in table.findall(".//th[@scope='row']")
    ] == headers.split()


@pytest.mark.parametrize(
    ("tex", "text"),
    [
        ("a < b > c", "a<b>c"),
        (r"\begin{pmatrix} a & b \\ c & d \end{pmatrix}", "(abcd)"),
        (r"\begin{cases} 1 & x<0 \\ 2 & \text{else} \end{cases}", "{1x<02else"),
        (r"a \& b", "a&b"),
        (r"\text{<script>alert(1)</script>}", "<script>alert(1)</script>"),
        (r"\textbf{<img>}\mbox{A&2}", "A&2"),
        (r"\operatorname{<b>}x", "<b>x"),
        (r"\href{javascript:x}{y}", "y"),
        (r"\style{color:red}{y}\class{unseen}{z}", "yz"),
        (r'\hspace{2em" onclick="x}A', "A"),
        (r"\boldsymbol{\mu}_1 \boldsymbol{X}", "𝝁1𝑿"),
        (r"\frac{900000}{\text{a}} + \mbox{B}", "900000a+B"),
    ],
)
def test_a_formula_is_well_formed_and_inert(tex, text):
    math = fromstring(mathml(tex))
    assert "".join(math.itertext()).endswith(text)
    assert "900001" not in mathml(tex)
    for element in math.iter():
        assert element.tag.startswith("m")
        assert not {"href", "style", "onclick"} & set(element.attrib)
        assert element.get("class") in (None, "long")


def test_formulas_are_spaced_as_in_tex_and_fit_a_phone(browser):
    pairs = [
        (r"6 \ln 4", r"6\text{ln}4"),
        (r"\text{Age} \leftarrow \text{Sick}", r"\text{Age}\text{←}\text{Sick}"),
        (r"\text{Lung flow}, \text{Age now}", r"\text{Lung flow,Age now}"),
        ("x = y - 2", "x = y{-2}"),
    ]
    terms = " + ".join(
        [r"p(\text{Alarm} \mid \text{Burglary}, \text{Earthquake}, \text{Radio})"] * 3
    )
    document = [Paragraph([Formula(tex)]) for pair in pairs for tex in pair]
    shown = show(
        browser, [*document, Paragraph([Formula(terms)]), Equation(terms)], viewport=NARROW
    )
    widths = [math.bounding_box()["width"] for math in shown.locator("math").all()]
    assert all(widths[n] > widths[n + 1] + 2 for n in range(0, 2 * len(pairs), 2)), widths
    assert overflow(shown) == 0
    assert shown.locator(".equation").evaluate("e => e.scrollWidth == e.clientWidth")


def test_a_prime_keeps_its_size():
    math = fromstring(mathml("x'' + y_1'"))
    assert math.find(".//msup") is math.find(".//msubsup") is None
    assert "".join(math.itertext()) == "x″+y′1"


def test_the_terminal_sets_formulas_on_one_line():
    console = Console(width=80)
    with console.capture() as captured:
        console.print(terminal([Paragraph([Formula(r"6 \ln 4 < x' \times (-2) / 3")])]))
    assert captured.get() == "6 ln 4 < x′ × (−2) / 3\n"


def test_labels_fit_their_nodes_in_a_wide_font(browser):
    names = ["W23", "M_mm", "x_new", "X1", "omega_WWW"]
    shown = show(browser, [picture(DAG(names, []))])
    shown.add_style_tag(content=".graph text { font-family: 'DejaVu Serif', Verdana }")
    for node, label in zip(shown.locator("rect").all(), shown.locator("text").all(), strict=True):
        assert label.evaluate("e => e.getBBox().width") < 0.85 * float(node.get_attribute("width"))
