"""Quizzes are read back by other people's readers, and marked by each system's own rule."""

import re
from base64 import b64decode
from collections import Counter
from fractions import Fraction
from html import unescape
from itertools import combinations
from urllib.parse import unquote
from xml.etree import ElementTree
from zipfile import ZipFile

import pytest
import qti2latex
from moodle_xml_parser.cloze_logic import parse_cloze_gap_content
from qti2latex import findall_anyns as find
from support import Classroom, autograder

from autograder import api
from autograder.answers import Count, Function, Matrix, NodeSet, Number, Written
from autograder.errors import InputError
from autograder.exact import rounded
from autograder.formats.quiz.gaps import Abilities
from autograder.formats.quiz.gaps import gap as gap_for
from autograder.question import Part
from autograder.workflow.course.plan import plan
from autograder.workflow.course.toml_files import MOST_QUESTIONS
from autograder.workflow.export.quizzes import draw_pools

TARGETS = ("moodle-xml", "qti")


def ask(room, *questions, head=""):
    tables = "".join(f"[[question]]\n{question}\n" for question in questions)
    room.hw1.file.write_text(f"{head}\n{tables}", encoding="utf-8")


def export(room, to, variants=2):
    return api.export(room.hw1, api.Request(to, variants=variants)).files["Quiz"]


def pools(room, variants=2):
    return draw_pools(room.hw1, plan(room.hw1).revision, variants)


def moodle(room, variants=2):
    """The questions of each pool's category."""
    categories = {}
    for question in ElementTree.parse(export(room, "moodle-xml", variants)).getroot():
        if question.get("type") == "category":
            listed = categories[question.findtext("category/text")] = []
        else:
            listed.append(question)
    return {name: listed for name, listed in categories.items() if "/Question " in name}


def gaps(question):
    found = re.findall(r"\{.*?\}", question.findtext("questiontext/text"), re.S)
    # That reader knows no escapes.
    return [parse_cloze_gap_content(gap.replace(r"\#", "\0")) for gap in found]


def visible(in_gap):
    return unescape(re.sub("<.*?>", "", unescape(in_gap or "").replace("\0", "#")))


def moodle_number(gap, typed):
    """The first answer within its tolerance counts, in floats, with some allowance for noise."""
    for option in gap.options:
        centre, margin = map(float, option.answer.split(":"))
        if abs(float(typed) - centre) <= margin + 1e-14 * max(abs(centre), margin):
            return option.score / 100, option.feedback
    return 0, None


def moodle_ticks(gap, ticked):
    right, total = sum(option.score == 100 for option in gap.options), 0
    for option in gap.options:
        cost, text = re.fullmatch(r"(?:%(.*?)%)?(.*)", option.answer).groups()
        if visible(text) in (ticked or ["None of these"]):
            total += float(cost) / 100 if cost else 1 / right
    return max(total, 0)


def canvas(room, variants=2):
    """Each group's points and items."""
    with ZipFile(export(room, "qti", variants)) as archive:
        resources = find(ElementTree.fromstring(archive.read("imsmanifest.xml")), "resource")
        listed = {resource.get("href"): resource.get("type") for resource in resources}
        assert sorted([*listed, "imsmanifest.xml"]) == sorted(archive.namelist())
        quiz = archive.read(next(name for name in listed if listed[name] == "imsqti_xmlv1p2"))
        for source in re.findall(r'img src="(.*?)" alt="[^"]', quiz.decode()):
            picture = archive.read(unquote(source).removeprefix("$IMS-CC-FILEBASE$/"))
            assert picture.startswith(b"\x89PNG")
    groups = find(ElementTree.fromstring(quiz), "section")[1:]
    assert {find(group, "selection_number")[0].text for group in groups} == {"1"}
    return [(float(find(g, "points_per_item")[0].text), find(g, "item")) for g in groups]


def canvas_type(item):
    return qti2latex.get_qti_metadata(item)["question_type"].removesuffix("_question")


def canvas_number(item, typed):
    """Every listed answer is right, within the upper end less the exact value."""
    (exact,), (upper,) = qti2latex.get_correct_idents(item), find(item, "varlte")
    return abs(Fraction(typed) - Fraction(exact)) <= Fraction(upper.text) - Fraction(exact)


def canvas_choices(item):
    """For each response, whether each option's text scores."""
    scoring = [c for c in find(item, "respcondition") if find(c, "setvar")]
    right = {(t.get("respident"), t.text) for c in scoring for t in find(c, "varequal")}
    return [
        [(text, (lid.get("ident"), label) in right) for label, text in qti2latex.get_choices(lid)]
        for lid in find(item, "response_lid")
    ]


def text_of(item, tag):
    return " ".join(text.text for found in find(item, tag) for text in find(found, "mattext"))


def slips(part):
    return [part.answer.read(text) for m in part.mistakes.values() for text in m.values]


def probes(part):
    """Decimals at and around the ends of the tolerance, and each mistake's."""
    key, places = part.answer.key_value(), getattr(part.answer, "decimals", 0)
    near = [key + Fraction(n, 10 ** (places + 1)) for n in (-20, -11, -10, -9, 0, 9, 10, 11, 20)]
    return [rounded(v, places + more) for v in [*near, 0, *slips(part)] for more in (0, 1, 3)]


def check_number(part, is_right):
    assert is_right(rounded(part.answer.key_value(), 9))
    for typed in probes(part):
        assert is_right(typed) == (part.answer.mark(Fraction(typed)).credit == 1), typed


def check_choice(part, options):
    """Typing an option into a notebook gives the same verdict."""
    assert sum(right for _, right in options) == 1
    assert len(dict(options)) == len(options) > 1
    for text, right in options:
        assert (part.answer.mark(part.answer.read(text)).credit == 1) == right, text


@pytest.fixture(scope="module")
def bank(tmp_path_factory):
    """Assignments that hold every kind but those that ask for code."""
    kinds = [
        f'kind = "{kind.name}"\npoints = 3'
        for kind in api.all_kinds()
        if not isinstance(api.sample(kind.name)[0].parts[0].answer, Function)
    ]
    rooms = []
    for start in range(0, len(kinds), MOST_QUESTIONS):
        rooms.append(Classroom(tmp_path_factory.mktemp("bank") / "course"))
        ask(rooms[-1], *kinds[start : start + MOST_QUESTIONS])
    return [(room, pools(room)) for room in rooms]


def test_moodle_marks_every_kind_as_we_do(bank):
    for room, drawn in bank:
        for (name, listed), pool in zip(moodle(room).items(), drawn, strict=True):
            assert name.endswith("(3 points)")
            for exported, question in zip(listed, pool, strict=True):
                check_moodle(exported, question)


def check_moodle(exported, question):
    assert exported.findtext("generalfeedback/text")
    assert "exactly, or" not in exported.findtext("questiontext/text")
    for field in exported.iterfind("*[@format]"):
        linked = re.findall(r'<img src="@@PLUGINFILE@@/(.*?)" alt="[^"]', field.findtext("text"))
        files = {file.get("name"): b64decode(file.text) for file in field.iter("file")}
        assert set(linked) == set(files)
        assert all(content.startswith(b"\x89PNG") for content in files.values())
    if isinstance(question.parts[0].answer, Written):
        assert exported.get("type") == "essay"
        assert exported.findtext("graderinfo/text")
        return
    assert len({gap.sub_grade for gap in gaps(exported)}) == 1
    for gap, part in zip(gaps(exported), question.parts, strict=True):
        if isinstance(part.answer, Number | Count):
            check_number(part, lambda typed, gap=gap: moodle_number(gap, typed)[0] == 1)
            for slip in slips(part):
                credit, feedback = moodle_number(gap, slip)
                assert credit == 0 and feedback
        elif gap.sub_type == "MRH":
            nodes = part.answer.details()
            for ticked in [part.answer.key, nodes, (), *slips(part), *combinations(nodes, 2)]:
                ours = part.answer.mark(ticked).credit
                assert moodle_ticks(gap, ticked) == pytest.approx(float(ours), abs=1e-6)
        else:
            check_choice(part, [(visible(o.answer), o.score == 100) for o in gap.options])
            for option in gap.options:
                named = part.answer.read(visible(option.answer)) in slips(part)
                assert isinstance(part.answer, Matrix) or bool(option.feedback) == named


def test_canvas_marks_every_kind_as_we_do(bank):
    for room, drawn in bank:
        points = Counter()
        for worth, items in canvas(room):
            number, letters = re.match(r"q(\d+)(\w*)", items[0].get("title")).groups()
            points[number] += worth
            for item, question in zip(items, drawn[int(number) - 1], strict=True):
                parts = [part for part in question.parts if part.letter in letters or not letters]
                assert worth == pytest.approx(float(sum(map(question.points, parts))))
                assert "general_fb" in [shown.get("ident") for shown in find(item, "itemfeedback")]
                check_canvas(item, parts)
        assert list(points.values()) == pytest.approx([3] * len(drawn))


def check_canvas(item, parts):
    if canvas_type(item) == "numerical":
        (part,) = parts
        check_number(part, lambda typed: canvas_number(item, typed))
        assert text_of(item, "itemfeedback").count("If you answered") == len(set(slips(part)))
    elif canvas_type(item) == "essay":
        assert isinstance(parts[0].answer, Written)
    else:
        for part, options in zip(parts, canvas_choices(item), strict=True):
            check_choice(part, options)
        for response in find(item, "response_lid") * (len(parts) > 1):
            blank = response.get("ident").removeprefix("response_")
            assert qti2latex.get_item_stem(item).count(f"[{blank}]") == 1


def test_a_part_that_stands_alone_shows_the_earlier_ones(room):
    ask(room, 'kind = "explaining_away"')
    stems = [qti2latex.get_item_stem(items[0]) for _, items in canvas(room)]
    assert [stem.count("Not asked here") for stem in stems] == [0, 1, 2]
    assert "(b)" not in stems[0] and "<img" in stems[2]


@pytest.mark.parametrize(
    ("key", "decimals", "in_canvas"),
    [
        ("0.25", 3, "numerical"),
        ("0.0004", 3, "numerical"),
        ("-0.0004", 3, "numerical"),
        ("0", 3, "numerical"),
        ("-2/3", 4, "numerical"),
        ("1/30000", 6, "multiple_choice"),
        ("1/3", 5, "multiple_choice"),
    ],
)
def test_ends_of_the_tolerance_and_small_numbers(room, key, decimals, in_canvas):
    ask(room, f'kind = "number"\ntext = "What?"\nkey = "{key}"\ndecimals = {decimals}')
    (((exported,),), ((_, (item,)),)) = moodle(room).values(), canvas(room)
    (part,), (gap,) = pools(room)[0][0].parts, gaps(exported)
    check_number(part, lambda typed: moodle_number(gap, typed)[0] == 1)
    assert canvas_type(item) == in_canvas
    check_canvas(item, [part])


def test_the_empty_set_is_ticked_as_none():
    part = Part("", [], NodeSet((), ("A", "B")), {})
    ticks = gap_for(api.sample("relatives")[0], part, Abilities(ticks=True), None)
    assert [option[:2] for option in ticks.options] == [("A", -1), ("B", -1), ("None of these", 1)]


def test_options_do_not_give_the_key_away(room):
    ask(room, 'kind = "factorisation"', 'kind = "graph_from_factors"', 'kind = "open_path"')
    *sets, paths = [[canvas_choices(i)[0] for i in items] for _, items in canvas(room, 50)]
    assert all("none" in dict(options) for options in paths)
    for place in range(5):
        for order in (list, lambda options: sorted(options, key=lambda option: len(option[0]))):
            assert 8 <= sum(order(options)[place][1] for pool in sets for options in pool) <= 33


def test_kinds_with_different_parts_share_a_group(room):
    ask(room, 'kind = ["posterior", "joint_probability", "independence"]\npoints = 2')
    ((worth, items),), (pool,) = canvas(room, 12), pools(room, 12)
    assert worth == 2
    assert {canvas_type(item) for item in items} == {"numerical", "multiple_dropdowns"}
    for item, question in zip(items, pool, strict=True):
        check_canvas(item, question.parts)


def test_text_stays_text(room):
    nasty = "{1:SA:=x} ~ # } & <b> ]]> {#1}"
    ask(
        room,
        f"kind = 'number'\ntext = 'Say `{nasty}` $\\frac{{1}}{{2}}$'\nkey = 0.5\n"
        f"mistakes.m = {{ answer = 0.25, feedback = '`{nasty}` $\\{{a\\}} < b$' }}",
        'kind = "markov_blanket"\ngraph = "dog-out -> bark, ill -> dog-out, away -> dog-out, '
        'away -> light, bark -> woken"',
        head='title = "A </title> & \\u0001"',
    )
    (exported,), _ = moodle(room).values()
    (gap,) = gaps(exported)
    assert nasty in unescape(exported.findtext("questiontext/text"))
    assert visible(moodle_number(gap, 0.25)[1]) == nasty + r" \(\{a\} < b\)"
    assert nasty in unescape(qti2latex.get_item_stem(canvas(room)[0][1][0]))


@pytest.mark.parametrize("to", TARGETS)
def test_pools_need_no_roster_and_hold_no_secret(room, to):
    room.generate()
    handed_out = [q.given for who in ("s1", "s2", "s3") for q in room.variant(who).questions]
    assert not [q for pool in pools(room, 6) for q in pool if q.given in handed_out]
    first = export(room, to, 6).read_bytes()
    (room.root / "roster.csv").unlink()
    command = ("export", "hw1", "--to", to, "--variants", 6, "--jobs", 2, "--out", "again")
    said = autograder(*command, cwd=room.root, env={"PYTHONHASHSEED": "7"}).stdout
    assert "choice, for all or nothing: q2." in said and "earlier slip: q3." in said
    assert next((room.root / "again").iterdir()).read_bytes() == first
    (room.root / "seed.txt").write_text("0ther-s3cret")
    other = export(room, to, 6)
    assert other.read_bytes() != first
    texts = [other.read_bytes()] if to != "qti" else map((z := ZipFile(other)).read, z.namelist())
    assert not any(b"0ther-s3cret" in text for text in texts)


@pytest.mark.parametrize("to", TARGETS)
def test_refusals(room, to):
    ask(room, 'kind = "parameters"', 'kind = "code_moralise"')
    with pytest.raises(InputError, match=r"hw1.toml, question 2 \(code_moralise\).*run code"):
        export(room, to, 1)
    assert not list(room.hw1.folder("exports").glob("*"))
    with pytest.raises(InputError, match="from 1 to 1000"):
        export(room, to, 0)
    ask(room, 'kind = "parameters"', head="exam = true")
    with pytest.raises(InputError, match="is an exam"):
        export(room, to)


def test_a_text_that_canvas_would_drop_is_refused(room):
    ask(room, f'kind = "number"\ntext = "{"Word. " * 2800}"\nkey = 1')
    with pytest.raises(InputError, match=r"question 1 \(number\).*16,384"):
        export(room, "qti")
